//! Broken inputs and failing readers and writers.

use std::io::{self, Read, Write};

use crate::model::run::{File, Setup, assert_refuses, assert_sorts, files, job, outcome};
use flate2::write::GzEncoder;
use nestsort::{ErrorKind, Input};

const ANY_KEY: &str = "--by absent(optional)";

/// Each input has a caret before its earliest fault.
#[track_caller]
fn refused_at_the_caret(extension: &str, flags: &str, inputs: &[&str]) {
    for input in inputs {
        let before = input.split_once('^').unwrap().0.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let lines: Vec<_> = before.split(['\n', '\r']).collect();
        let place = format!("1.{extension}:{}:{}:", lines.len(), lines[lines.len() - 1].chars().count() + 1);
        assert_refuses(extension, flags, input.replace('^', ""), &[&place]);
    }
}

#[test]
fn malformed_json() {
    let inputs = [
        "^",
        " \n^",
        "[1,^]",
        "[1 ^2]",
        "[1,\r\n^,2]",
        "\u{feff}[^x]",
        "[\"é😀\", ^'a']",
        "{\"a\":1,^}",
        "{^a:1}",
        "{\"a\" ^1}",
        "{\"a\":[1^}",
        "[1]^]",
        "[1] ^[2]",
        "{} ^1",
        "{}^,{}",
        "[\"a^\nb\"]",
        "[\"^\\x\"]",
        "[^NaN]",
        "[1]\n^// note",
        "[[[^",
    ];
    refused_at_the_caret("json", ANY_KEY, &inputs);
    refused_at_the_caret("jsonl", ANY_KEY, &["1\n2 ^3\n", "{}^{}\n", "1\r\n[1,^\n2]\n", "1^,\n2\n"]);
    refused_at_the_caret("dat", ANY_KEY, &["{}{}\n^5\n6", "{}\n5\n6\n{}^{}"]);
    for number in ["01", "1.", ".5", "+1", "1e", "-", "0x1", "1.e1", "tru", "nulll"] {
        assert_refuses("json", ANY_KEY, format!("[\n{number}]"), &["1.json:2:"]);
    }
}

#[test]
fn malformed_xml() {
    let inputs = [
        "^",
        "<!-- only -->^",
        "<r>\r\n<i>^</j></r>",
        "<r>\r<i/>^",
        "<r/>^<r/>",
        "<r/>\n^text",
        "^text<r/>",
        "<r/>^</r>",
        "<r>é ^& b</r>",
        "<r>^&nbsp;</r>",
        "<r>^&#0;</r>",
        "<r>^\u{1}</r>",
        "<r>^\u{ffff}</r>",
        "<r>^]]></r>",
        "<r>a ^< b</r>",
        "<r a='1' ^a='2'/>",
        "<r a='^<'/>",
        "<r a=^1/>",
        "<r a='1'^b='2'/>",
        "<r><!-- ^-- --></r>",
        "^<![CDATA[a]]><r/>",
        "<r/>^<!DOCTYPE r>",
        "<r>^<!DOCTYPE r></r>",
        "<!DOCTYPE r>^<!DOCTYPE r><r/>",
        "<r/>^&amp;",
    ];
    refused_at_the_caret("xml", ANY_KEY, &inputs);
    for declared_late in ["\n<?xml version='1.0'?><r/>", "<r>\n<?xml version='1.0'?></r>"] {
        assert_refuses("xml", ANY_KEY, declared_late, &["1.xml:2:"]);
    }
}

#[test]
fn malformed_csv() {
    let inputs =
        ["k,j\n1,^\"open\n2,b\n", "k,j\r1,\"a\rb\"\r2,b,^c\r", "k,j\r\né,b,,^c\r\n", "k,j\n\"a\"^b,c\n", "^", "\n\n^"];
    refused_at_the_caret("csv", "--by k", &inputs);
}

#[test]
fn bytes_that_are_not_of_the_encoding() {
    assert_refuses("json", ANY_KEY, b"[\n\"a\xff\"]", &["1.json:2:3"]);
    assert_refuses("json", ANY_KEY, b"[\n\"\xed\xa0\x80\"]", &["1.json:2:2"]);
    assert_refuses("xml", ANY_KEY, b"<r>\n<!-- \xe9 --></r>", &["1.xml:2:6"]);
    assert_refuses("json", ANY_KEY, b"\xff\xfe[\0\n\0\"\0\x00\xd8\"\0]\0", &["1.json:2:2"]);
    assert_refuses("csv", "--by k", b"\xff\xfek\0\n\0a\0b", &["1.csv:2:2"]);
    assert_refuses("csv", "--by k(ignore-case)", b"k\na\n\xe9\n", &["1.csv:3:1", "--encoding"]);
}

#[test]
fn a_message_does_not_depend_on_where_a_batch_ends() {
    assert_refuses("json", ANY_KEY, "{\"a\":1,😀}", &["1.json:1:8", "😀"]);
    assert_refuses("xml", ANY_KEY, "<r><×></r>", &["1.xml:1:4", "&lt;"]);
    assert_refuses("xml", ANY_KEY, "<r><i k='a></i><i k='b'/></r>", &["1.xml:1:12", "quote"]);
}

#[test]
fn the_earliest_of_several_faults_is_shown() {
    let json = [
        "[{\"k\":^\"x\"},{\"k\":1,]",
        "[{\"k\":^\"x\",\"j\":tru}]",
        "[{\"k\":^\"x\",\"v\":[\"y\"]}]",
        "[{\"v\":[1,^\"y\"],\"k\":\"x\"}]",
        "[{\"k\":1,\"j\":^\"x\"},{\"k\":\"y\"}]",
        "[{\"j\":^\"x\",\"k\":\"y\"}]",
        "[{\"k\":1},^,{\"k\":\"x\"}]",
        "[{\"k\":^\"x\"}",
        "[{\"misspelt\":1}^",
    ];
    refused_at_the_caret("json", "--by k(number);j(number) --at v --by .(number)", &json);
    refused_at_the_caret(
        "json",
        "--by .",
        &["[1,^\"a\",{}]", "[1,^\"a\",]", "[1,{^},\"a\"]", "[1,2,^\"a\",\"2024-01-01\"]"],
    );
    let xml =
        ["<r><i k='^x'/><i></r>", "<r><i k='1'>^&no;</i><i k='x'/></r>", "<r><i k='^x'/>\u{1}</r>", "<r>^\u{1}<i></r>"];
    refused_at_the_caret("xml", "--by @k(number)", &xml);
    let csv = ["j,k\n1,^x\n\"open", "j,k\n1,2,^3\n1,x\n", "j,k\n^x,y\n"];
    refused_at_the_caret("csv", "--by k(number);j(number)", &csv);
    assert_refuses("json", "--by .(number)", b"[\"x\",\n\"\xff\"]", &["1.json:1:2"]);
}

/// Documents of which no proper beginning is valid.
const WHOLE: [(&str, &str, &str); 2] = [
    (
        "xml",
        "--at r/o --by @k --at r/o/l --by .",
        "\u{feff}<?xml version='1.0'?><!DOCTYPE r [<!ENTITY e 'é'><!--c-->]>\r\n<r><?p ?>\n<!--c-->\n<o k='b'><l>&e;</l><l>\
         <![CDATA[😀]]></l></o> <!--c-->\n<o k=\"&#97;\"/></r >",
    ),
    (
        "json",
        "--at o --by k --at o/l --by .",
        r#"{"o": [{"l": [1.5e3, -2], "k": "é\ud83d\ude00\""}, {"k": null, "x": [true, {}]}]}"#,
    ),
];

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_document_cut_at_any_byte_is_refused() {
    for (extension, flags, text) in WHOLE {
        let utf16 = crate::model::Saving::Utf16Le.bytes(text.trim_start_matches('\u{feff}'));
        for whole in [text.as_bytes(), &utf16] {
            assert!(outcome(flags, &files(extension, &[whole])).is_ok());
            for length in 0..whole.len() {
                assert_refuses(extension, flags, &whole[..length], &[&format!("1.{extension}:")]);
            }
        }
    }
}

#[test]
fn lines_cut_at_any_byte_are_refused_unless_they_are_still_valid() {
    let lines = "{\"k\":\"b\"}\r\n{\"k\":\"a\"}\n";
    for length in 0..lines.len() {
        let cut = &lines[..length];
        let is_valid = cut.is_empty() || cut.trim_end().ends_with('}');
        assert_eq!(outcome("--by k", &files("jsonl", &[cut])).is_ok(), is_valid, "{cut:?}");
    }
    let rows = "k,j\r\nb,\"x\r\n\"\"y\"\r\n\"a\",z\r\n";
    for length in 1..rows.len() {
        let cut = &rows[..length];
        assert_eq!(
            outcome("--by k", &files("csv", &[cut])).is_ok(),
            cut.matches('"').count().is_multiple_of(2),
            "{cut:?}"
        );
    }
}

#[test]
fn gzip_cut_at_any_byte_or_with_a_wrong_checksum_is_refused() {
    let mut packed = gzip(b"k\n3\n1\n2\n");
    assert_sorts("csv.gz", "--by k", &packed, "k\n1\n2\n3\n");
    assert_sorts("csv.gz", "--by k", [packed.clone(), gzip(b"0\n")].concat(), "k\n0\n1\n2\n3\n");
    for length in 0..packed.len() {
        assert_refuses("csv.gz", "--by k", &packed[..length], &["1.csv.gz", "gzip"]);
    }
    let checksum = packed.len() - 8;
    packed[checksum] ^= 1;
    assert_refuses("csv.gz", "--by k", packed, &["1.csv.gz", "gzip"]);
}

/// Passes a few bytes in each call, and fails one call.
struct Faulty<T> {
    inner: T,
    calls_before_fault: Option<usize>,
    fault: io::ErrorKind,
}

impl<T> Faulty<T> {
    fn new(inner: T, calls: usize, fault: io::ErrorKind) -> Self {
        Self { inner, calls_before_fault: Some(calls), fault }
    }

    fn call(&mut self, wanted: usize) -> io::Result<usize> {
        let calls = self.calls_before_fault;
        self.calls_before_fault = calls.and_then(|calls| calls.checked_sub(1));
        if calls == Some(0) { Err(self.fault.into()) } else { Ok(wanted.min(7)) }
    }
}

impl Read for Faulty<&[u8]> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.call(buffer.len())?;
        self.inner.read(&mut buffer[..length])
    }
}

impl Write for Faulty<Vec<u8>> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = self.call(bytes.len())?;
        self.inner.write(&bytes[..length])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.call(0).map(drop)
    }
}

/// Calls `run` with each sample and setup, and a count of calls that grows until `run` says that none failed.
fn at_every_call(run: impl Fn(&nestsort::Job, &File, usize) -> bool) {
    let rows = "k,j\nb,\"x\ny\"\nc,2\na,3\n";
    let others = [
        ("--by k", File::new("1.csv", rows)),
        ("--by k", File::new("1.csv.gz", gzip(rows.as_bytes()))),
        ("--by k", File::new("1.csv", crate::model::Saving::Utf16Be.bytes(rows))),
        ("--at v --by .", File::new("1.jsonl", "{\"v\":[2,1]}\n".repeat(5))),
    ];
    let whole = WHOLE.map(|(extension, flags, text)| (flags, File::new(&format!("1.{extension}"), text)));
    for (flags, file) in whole.into_iter().chain(others) {
        for setup in [Setup::default(), Setup::batches(5, 3), Setup::batches(9, 1).max_records(1)] {
            let job = setup.job(&job(flags)).unwrap();
            assert!((0..).take_while(|&calls| run(&job, &file, calls)).count() > 2);
        }
    }
}

#[test]
fn each_read_may_fail() {
    at_every_call(|job, file, calls| {
        let mut reader = Faulty::new(&file.bytes.0[..], calls, io::ErrorKind::TimedOut);
        let result = nestsort::sort_inputs(job, [Input::reader(&file.name, &mut reader)], io::sink());
        let has_failed = reader.calls_before_fault.is_none();
        let found = result.err().map(|error| (error.kind(), error.io_kind(), error.to_string().contains(&file.name)));
        assert_eq!(found, has_failed.then_some((ErrorKind::System, Some(reader.fault), true)), "{file:?} {calls}");
        has_failed
    });
}

#[test]
fn each_write_may_fail() {
    at_every_call(|job, file, calls| {
        let fault = [io::ErrorKind::StorageFull, io::ErrorKind::BrokenPipe][calls % 2];
        let mut writer = Faulty::new(Vec::new(), calls, fault);
        let result = nestsort::sort_inputs(job, [Setup::default().input(file)], &mut writer);
        let has_failed = writer.calls_before_fault.is_none();
        let found = result.err().map(|error| (error.kind(), error.io_kind()));
        assert_eq!(found, has_failed.then_some((ErrorKind::System, Some(fault))), "{file:?} {calls}");
        has_failed
    });
}

#[test]
fn an_interrupted_read_is_repeated() {
    at_every_call(|job, file, calls| {
        let mut reader = Faulty::new(&file.bytes.0[..], calls, io::ErrorKind::Interrupted);
        let (mut output, mut wanted) = (Vec::new(), Vec::new());
        nestsort::sort_inputs(job, [Input::reader(&file.name, &mut reader)], &mut output).unwrap();
        nestsort::sort_inputs(job, [Setup::default().input(file)], &mut wanted).unwrap();
        assert_eq!(output, wanted);
        reader.calls_before_fault.is_none()
    });
}

#[test]
fn a_temporary_folder_that_cannot_be_used_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let mut setup = Setup::default().max_records(1);
    setup.resources.temp_dir = Some(folder.path().join("missing"));
    let (kind, message) = setup.outcome(&job("--by ."), &files("json", &["[3,2,1]"])).unwrap_err();
    assert!(kind == ErrorKind::System && message.contains("missing") && message.contains("--temp-dir"), "{message}");
}
