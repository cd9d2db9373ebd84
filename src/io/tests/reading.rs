use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicU64, Ordering};

use flate2::{Compression, write::GzEncoder};

use crate::io::{Input, TextEncoding, check_encoding};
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
    assert_eq!((&*encoding.name(), str::from_utf8(&text).unwrap()), (name, expected));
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
        assert!(format!("{error:#}").contains(says), "{error:#}");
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
    is_refused("in", declaring("ISO-2022-JP").as_bytes(), None, "", "byte for byte");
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
        assert!(check_encoding(label).is_ok());
    }
    for label in ["", "utf-32", "cp037", "hz-gb-2312", "iso-2022-kr"] {
        assert!(check_encoding(label).is_err(), "{label}");
    }
    assert_eq!(read(Input::reader("in", io::empty()), Some("utf-7")).1.unwrap_err().kind(), ErrorKind::Job);
}

#[test]
fn a_fault_follows_the_good_text_and_names_its_cause() {
    is_refused("in", b"\xff\xfea\0b", None, "a", "truncated");
    is_refused("in", b"\xff\xfea\0\x3d\xd8", None, "a", "truncated");
    is_refused("in", b"\xff\xfea\0\x3d\xd8b\0", None, "a", "surrogate");
    is_refused("in", b"\xff\xfea\0\x00\xdcb\0", None, "a", "surrogate");
    is_refused("in", b"ab\xaac", Some("windows-1253"), "ab", "0xAA");
    is_refused("in", b"\xff\xfe\0\0a\0\0\0", None, "", "UTF-32");
    is_refused("in", &little("id\n"), None, "", "utf-16le");
    is_refused("in", &big("id\n"), Some("utf-16"), "", "utf-16be");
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
            let mut writer = encoding.writer(Cramped(room));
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

#[test]
fn multi_byte_and_dos_encodings_come_back_under_their_usual_names() {
    let cases: [(&[&str], &str, &[u8], &str); 8] = [
        (&["Shift_JIS", "sjis", "cp932", "Windows-31J", "MS932"], "Shift_JIS", b"\x83\x5c,\xb1\\~", "ソ,ｱ\\~"),
        (&["gbk", "GB2312", "cp936", "euc-cn"], "GBK", b"\x96\x7c|", "東|"),
        (&["GB18030", "cp54936"], "gb18030", b"\x94\x39\xfc\x36\x81\x30\x89\x38", "😀ß"),
        (&["Big5", "cp950", "big5-hkscs"], "Big5", b"\xa5\x5c\x87\x40", "功䏰"),
        (&["EUC-JP", "euc_jp", "ujis"], "EUC-JP", b"\xa4\xa2\x8e\xb1\x8f\xab\xb1", "あｱé"),
        (&["EUC-KR", "cp949", "uhc", "x-windows-949"], "EUC-KR", b"\xb0\xa1\x81\x41", "가갂"),
        (&["cp850", "IBM850", "850", "dos-850"], "cp850", b"\x8erger\xff", "Ärger\u{a0}"),
        (&["cp437", "ibm-437"], "cp437", b"\x9b\x1a", "¢\x1a"),
    ];
    for (labels, name, bytes, text) in cases {
        labels.iter().for_each(|label| _ = comes_back(bytes, Some(label), name, text));
        comes_back(&bytes.repeat(20_000), Some(labels[0]), name, &text.repeat(20_000));
    }
}

#[test]
fn any_two_bytes_come_back_or_are_refused() {
    use crate::io::{charset::Charset, decode::DecodingReader, encode::ByteTable};
    for label in ["shift_jis", "gbk", "gb18030", "big5", "euc-jp", "euc-kr", "cp437", "cp857"] {
        let (charset, mut accepted) = (Charset::by_label(label).unwrap(), 0);
        let mut table = ByteTable::new(charset);
        for pair in (0x8000..=0xffff_u16).step_by(331).map(u16::to_be_bytes) {
            let (mut text, mut bytes) = (String::new(), Vec::new());
            if DecodingReader::new(&pair[..], charset).read_to_string(&mut text).is_ok() {
                table.encode(&text, &mut bytes).unwrap();
                assert_eq!(bytes, pair, "{label}");
                accepted += 1;
            }
        }
        assert!(accepted > 10, "{label}");
    }
}

#[test]
fn a_second_spelling_of_a_character_is_refused_where_it_stands() {
    is_refused("in", b"a\x81\xe0\x87\x90b", Some("shift_jis"), "a≒", "U+2252");
    is_refused("in", b"a\x81\x30\x89\x38", Some("gbk"), "a", "gb18030");
    is_refused("in", b"a\x80", Some("gb18030"), "a", "byte for byte");
    is_refused("in", b"a\x88\x62", Some("big5"), "a", "byte for byte");
    is_refused("in", b"a\x83,", Some("shift_jis"), "a", "no character");
    is_refused("in", b"a\x83", Some("shift_jis"), "a", "truncated");
    is_refused("in", b"a\xd5", Some("cp857"), "a", "0xD5");
}

#[test]
fn utf_16_without_a_mark_is_noticed_in_any_script() {
    for text in ["名前\r\n上田\r\n不破\r\n", "Имя\nЯков\n", "なまえ\nゆき\n", "a上\nb\n", "ગુજરાતીભાષાનામ\nઅમદાવાદશહેર\n"]
    {
        is_refused("in", &little(text), None, "", "utf-16le");
        is_refused("in", &big(text), None, "", "utf-16be");
        is_refused("in", &big(text), Some("utf-16"), "", "utf-16be");
        comes_back(&little(text), Some("utf-16"), "UTF-16LE", text);
    }
    for text in ["id,n\nab\0\n1,2\n3,4\n", "name,x\nab\0\0\0\0\ncd\0\0\0\0\n"] {
        comes_back(text.as_bytes(), None, "UTF-8", text);
    }
}

#[test]
fn records_that_join_an_ascii_document_must_be_ascii() {
    let text = "<?xml version='1.0' encoding='us-ascii'?><r/>";
    let joined = comes_back(text.as_bytes(), None, "UTF-8", text).for_joined_records();
    joined.writer(Vec::new()).write_all(b"<i>e</i>").unwrap();
    let refusal = joined.writer(Vec::new()).write_all("<i>é</i>".as_bytes()).unwrap_err();
    assert!(refusal.to_string().contains("US-ASCII"), "{refusal}");
}

#[test]
fn zeros_after_gzip_are_ignored_and_hide_nothing() {
    let (packed, zeros) = (gzip(b"id\n1\n"), vec![0; 100_000]);
    for (parts, text) in [(&[&packed[..], &zeros][..], "id\n1\n"), (&[&packed, &[0], &packed, &[0]], "id\n1\nid\n1\n")]
    {
        let (read, end) = read(Input::reader("in.gz", &*parts.concat()), None);
        assert_eq!((&*read, end.is_ok()), (text.as_bytes(), true));
    }
    is_refused("in.gz", &[&packed[..], &zeros, b"more rows follow"].concat(), None, "id\n1\n", "damaged");
}
