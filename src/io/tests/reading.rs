use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicU64, Ordering};

use flate2::{Compression, write::GzEncoder};

use crate::io::{Input, Tee, TextEncoding, check_encoding};
use crate::{Error, ErrorKind};

/// Gives one byte at a time, and is interrupted before each.
struct Trickle<'a>(&'a [u8], bool);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1 = !self.1;
        if self.1 { Err(io::ErrorKind::Interrupted.into()) } else { (&mut self.0).take(1).read(buffer) }
    }
}

/// Accepts this many bytes, one at a time.
struct Cramped(usize);

impl Write for Cramped {
    fn write(&mut self, _: &[u8]) -> io::Result<usize> {
        self.0 = self.0.checked_sub(1).ok_or(io::ErrorKind::StorageFull)?;
        Ok(1)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn little(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn big(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_be_bytes).collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// The text that was read, and how the reading ended.
fn read(input: Input, flag: Option<&str>) -> (Vec<u8>, Result<TextEncoding, Error>) {
    let mut text = Vec::new();
    let end = input.open(flag).and_then(|mut source| {
        source.reader.read_to_end(&mut text).map_err(|cause| Error::from_io("reading", cause))?;
        Ok(source.encoding)
    });
    (text, end)
}

#[track_caller]
fn comes_back(bytes: &[u8], flag: Option<&str>, name: &str, expected: &str) -> TextEncoding {
    let (text, encoding) = read(Input::reader("in", bytes), flag);
    let encoding = encoding.unwrap();
    assert_eq!((encoding.name(), str::from_utf8(&text).unwrap()), (name, expected));
    assert_eq!(read(Input::reader("in", Trickle(bytes, false)), flag).0, text);
    assert_eq!(read(Input::reader("in.GZ", Trickle(&gzip(bytes), false)), flag).0, text);
    for size in [1, 2, 3, usize::MAX] {
        let mut writer = encoding.writer(Vec::new());
        text.chunks(size).for_each(|piece| writer.write_all(piece).unwrap());
        assert_eq!(writer.finish().unwrap(), bytes);
    }
    encoding
}

#[track_caller]
fn is_refused(name: &str, bytes: &[u8], flag: Option<&str>, good_text: &str, says: &str) {
    for input in [Input::reader(name, bytes), Input::reader(name, Trickle(bytes, false))] {
        let (text, end) = read(input, flag);
        let error = end.unwrap_err();
        assert_eq!((error.kind(), &*text), (ErrorKind::Data, good_text.as_bytes()));
        assert!(error.message().contains(says), "{error}");
    }
}

#[test]
fn a_byte_order_mark_names_the_encoding_and_comes_back() {
    for text in ["", "a", "é上😀\r\n", "\u{feff}twice"] {
        let marked = format!("\u{feff}{text}");
        for flag in [None, Some("utf-16"), Some("latin1")] {
            assert!(comes_back(marked.as_bytes(), flag, "UTF-8", text).is_named());
            comes_back(&little(&marked), flag, "UTF-16LE", text);
            comes_back(&big(&marked), flag, "UTF-16BE", text);
        }
    }
}

#[test]
fn text_longer_than_a_block_comes_back() {
    let text = "a上😀".repeat(9000);
    comes_back(&big(&text), Some("UTF-16-BE"), "UTF-16BE", &text);
}

#[test]
fn unnamed_bytes_pass_unchecked() {
    for bytes in [&b""[..], b"a", b"k\nZo\xeb\n", b"<?xml version='1.0'?><r encoding='koi8-r'/>"] {
        let (text, encoding) = read(Input::reader("in", Trickle(bytes, false)), None);
        assert_eq!((&*text, encoding.unwrap()), (bytes, TextEncoding::UTF8));
    }
}

#[test]
fn a_declaration_names_the_encoding_unless_something_surer_does() {
    let declaring = |label| format!("<?xml version='1.0' encoding = \"{label}\"?><r>");
    let latin = [declaring("ISO-8859-1").as_bytes(), b"\xe9"].concat();
    comes_back(&latin, None, "windows-1252", &(declaring("ISO-8859-1") + "é"));
    comes_back(&latin, Some("cp1251"), "windows-1251", &(declaring("ISO-8859-1") + "й"));
    let wide = declaring("utf-16") + "é";
    assert!(comes_back(wide.as_bytes(), None, "UTF-8", &wide).same_characters(TextEncoding::UTF8));
    comes_back(&little(&wide), None, "UTF-16LE", &wide);
    comes_back(&big(&wide), Some("utf-16"), "UTF-16BE", &wide);
    is_refused("in", declaring("Shift_JIS").as_bytes(), None, "", "byte for byte");
    is_refused("in", declaring("klingon").as_bytes(), None, "", "klingon");
}

#[test]
fn every_character_of_every_single_byte_encoding_comes_back() {
    let iso = [2, 3, 4, 5, 6, 7, 8, 10, 13, 14, 15, 16].map(|part| format!("iso-8859-{part}"));
    let windows = (1250..=1258).chain([874]).map(|page| format!("windows-{page}"));
    let others = ["koi8-r", "koi8-u", "ibm866", "macintosh", "x-mac-cyrillic"].map(String::from);
    for label in iso.into_iter().chain(windows).chain(others) {
        let encoding = encoding_rs::Encoding::for_label(label.as_bytes()).unwrap();
        let bytes: Vec<u8> = (0..=255).filter(|&byte| !encoding.decode_without_bom_handling(&[byte]).1).collect();
        comes_back(&bytes, Some(&label), encoding.name(), &encoding.decode_without_bom_handling(&bytes).0);
    }
}

#[test]
fn labels_are_checked() {
    for label in ["UTF8", "utf-8-sig", "latin-1", "Windows1252", "utf_16_le", "ISO8859_15", "US-ASCII"] {
        assert_eq!(check_encoding(label), Ok(()));
    }
    for label in ["", "utf-32", "gbk", "iso-2022-kr"] {
        assert!(check_encoding(label).is_err(), "{label}");
    }
    assert_eq!(read(Input::reader("in", io::empty()), Some("gbk")).1.unwrap_err().kind(), ErrorKind::Job);
}

#[test]
fn a_fault_follows_the_good_text_and_names_its_cause() {
    is_refused("in", b"\xff\xfea\0b", None, "a", "truncated");
    is_refused("in", b"\xff\xfea\0\x3d\xd8", None, "a", "truncated");
    is_refused("in", b"\xff\xfea\0\x3d\xd8b\0", None, "a", "surrogate");
    is_refused("in", b"\xff\xfea\0\x00\xdcb\0", None, "a", "surrogate");
    is_refused("in", b"ab\xaac", Some("windows-1253"), "ab", "0xAA");
    is_refused("in", b"\xff\xfe\0\0a\0\0\0", None, "", "UTF-32");
    is_refused("in", &little("id\n"), None, "", "--encoding utf-16le");
    is_refused("in", &big("id\n"), Some("utf-16"), "", "--encoding utf-16be");
    is_refused("in", &gzip(b"id\n"), None, "", ".gz");
    is_refused("in.gz", b"id,name\n1,Ann\n", None, "", "not gzip");
    is_refused("in.xlsx", b"PK\x03\x04", None, "", "workbook");
}

#[test]
fn gzip_is_read_to_its_last_byte() {
    let text = "id\n3\n1\n2\n";
    let mut packed = gzip(text.as_bytes());
    assert_eq!(read(Input::reader("in.gz", &*packed.repeat(2)), None).0, text.repeat(2).as_bytes());
    for cut in 0..packed.len() {
        let (start, end) = read(Input::reader("in.gz", &packed[..cut]), None);
        assert!(text.as_bytes().starts_with(&start));
        assert!(end.unwrap_err().message().contains("truncated"), "cut at {cut}");
    }
    is_refused("in.gz", &packed[..packed.len() - 1], None, text, "truncated");
    *packed.last_mut().unwrap() ^= 1;
    is_refused("in.gz", &packed, None, text, "damaged");
}

#[test]
fn a_failed_read_is_the_systems_fault_at_every_byte() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::UnexpectedEof.into())
        }
    }
    let packed = gzip(&little("\u{feff}id\n1\n"));
    for cut in 0..=packed.len() {
        let error = read(Input::reader("in.gz", packed[..cut].chain(Broken)), None).1.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::System);
        assert!(error.message().starts_with("cannot read in.gz"), "{error}");
    }
    assert_eq!(read(Input::file("no/such.csv"), None).1.unwrap_err().io_kind(), Some(io::ErrorKind::NotFound));
}

#[test]
fn progress_counts_stored_bytes() {
    let (packed, total) = (gzip(&[b'a'; 5000]), AtomicU64::new(0));
    let input = Input::reader("in.gz", &*packed).on_progress(|count| _ = total.fetch_add(count, Ordering::Relaxed));
    assert_eq!(read(input, None).0.len(), 5000);
    assert_eq!(total.into_inner(), packed.len() as u64);
}

#[test]
fn the_extension_looks_past_gzip() {
    for (name, extension) in [("a.b/IN.CSV", Some("csv")), ("in.Xml.GZ", Some("xml")), ("a.b/in.gz", None)] {
        assert_eq!(Input::file(name).extension().as_deref(), extension);
    }
}

#[test]
fn every_failed_write_is_passed_on() {
    for bytes in [little("\u{feff}a😀"), "\u{feff}aé".into()] {
        let (text, encoding) = read(Input::reader("in", &*bytes), None);
        let encoding = encoding.unwrap();
        for room in 0..=bytes.len() {
            let mut writers = [Cramped(usize::MAX), Cramped(room)];
            let mut writer = encoding.writer(Tee(&mut writers));
            assert_eq!(writer.write_all(&text).and_then(|()| writer.finish()).is_ok(), room == bytes.len());
        }
    }
}

#[test]
fn what_an_encoding_cannot_spell_is_refused() {
    let latin = comes_back(b"\xe9", Some("latin1"), "windows-1252", "é");
    for text in ["上".as_bytes(), "ā".as_bytes(), b"\xff", b"\xc3"] {
        let mut writer = latin.writer(Vec::new());
        assert!(writer.write_all(text).and_then(|()| writer.finish()).is_err());
    }
}
