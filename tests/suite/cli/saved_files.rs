//! The files of `examples/`, saved again as Windows, spreadsheets and people save them.
//!
//! Saving and then sorting must give the bytes that sorting and then saving gives.

use crate::common::Folder;

const LEDGER: (&str, &str) = ("ledger.csv", "--by 'Account;Date(d);Amount'");
const BANK: (&str, &str) = (
    "bank.csv",
    "--type-column 1 --at FILE --at BATCH --by '#2(natural)' --at BATCH/PAY --by '#3(d)' --at BATCH/PAY/NOTE --at END",
);
const XML: (&str, &str) = ("orders.xml", "--job examples/orders.toml");
const JSON: (&str, &str) = ("orders.json", "--at orders --by 'customer;total(d)' --at orders/lines --by 'qty(d);sku'");
const JSON_LINES: (&str, &str) = ("orders.jsonl", "--by placed --at lines --by 'qty(d)'");

type Save = fn(&str) -> Vec<u8>;

#[track_caller]
fn assert_commutes((name, flags): (&str, &str), more_flags: &str, saves: &[(&str, Save)]) {
    let folder = Folder::with_examples();
    let clean = folder.read(&format!("examples/{name}"));
    let ran = folder.run(&format!("nestsort sort examples/{name} {flags}"));
    let sorted = ran.succeeds().stdout();
    assert_ne!(sorted, clean);
    for (way, save) in saves {
        folder.write(name, save(&clean));
        for input in [name.to_owned(), format!("< {name}")] {
            let ran = folder.run(&format!("nestsort sort {input} {flags} {more_flags} # {way}"));
            assert!(ran.succeeds().output.stdout == save(sorted), "{input}, {way}");
        }
    }
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{}", text.replace("UTF-8", "UTF-16")).encode_utf16().flat_map(unit).collect()
}

fn windows_1252(text: &str) -> Vec<u8> {
    encoding_rs::WINDOWS_1252.encode(&text.replace("UTF-8", "windows-1252")).0.into_owned()
}

/// Rewrites each cell, and parts the cells with `delimiter`.
fn cells(text: &str, delimiter: &str, rewrite: fn(&str) -> String) -> Vec<u8> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.as_bytes());
    let rows = reader.records().map(|row| row.unwrap().iter().map(rewrite).collect::<Vec<_>>().join(delimiter) + "\n");
    rows.collect::<String>().into()
}

#[test]
fn any_format_in_any_editor() {
    let saves: [(&str, Save); 6] = [
        ("CRLF", |text| text.replace('\n', "\r\n").into()),
        ("a BOM", |text| format!("\u{feff}{text}").into()),
        ("no final line end", |text| text.trim_end().into()),
        ("blank lines at the end", |text| format!("{text}\n\n").into()),
        ("UTF-16LE and CRLF", |text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes)),
        ("UTF-16BE", |text| utf16(text, u16::to_be_bytes)),
    ];
    for sample in [LEDGER, BANK, XML, JSON, JSON_LINES] {
        assert_commutes(sample, "", &saves);
        assert_commutes(sample, "--encoding windows-1252", &[("windows-1252", windows_1252)]);
    }
    assert_commutes(XML, "", &[("a declared encoding", |text| windows_1252(&text.replace("Fern", "Färn")))]);
}

#[test]
fn delimited_files_from_spreadsheets() {
    let saves: [(&str, Save); 8] = [
        ("CR", |text| text.replace('\n', "\r").into()),
        ("an unnamed encoding", windows_1252),
        ("tabs", |text| cells(text, "\t", str::to_owned)),
        ("bars", |text| cells(text, "|", str::to_owned)),
        ("semicolons", |text| cells(text, ";", str::to_owned)),
        ("every cell quoted", |text| cells(text, ",", |cell| format!("\"{cell}\""))),
        ("empty columns", |text| text.replace('\n', ",,\n").into()),
        ("empty rows", |text| format!("{text},,,\n,,,\n").into()),
    ];
    assert_commutes(LEDGER, "", &saves);
    assert_commutes(BANK, "", &saves);
}

#[test]
fn tables_from_people() {
    let saves: [(&str, Save); 7] = [
        ("a title", |text| format!("Ledger, March\n\n{text}").into()),
        ("Excel's first line", |text| format!("sep=,\n{text}").into()),
        ("names in capitals", |text| text.to_uppercase().into()),
        ("blanks after delimiters", |text| cells(text, "; ", str::to_owned)),
        ("decimal commas", |text| cells(text, ";", |cell| cell.replace('.', ","))),
        ("money", |text| text.replace("1250.00", "\"$1,250.00\"").replace("-310.00", "($310.00)").into()),
        ("written dates", |text| text.replace("2025-03-04", "4 Mar 2025").replace("2025-03-05", "05.03.2025").into()),
    ];
    assert_commutes(LEDGER, "", &saves);
    assert_commutes(LEDGER, "--footer 1", &[("a total", |text| format!("{text}Total,,,6513.60\n").into())]);
}

#[test]
fn job_files_from_windows() {
    let folder = Folder::with_examples();
    let expected = folder.run("nestsort sort examples/orders.xml --job examples/orders.toml");
    let job = folder.read("examples/orders.toml").replace('\n', "\r\n");
    for saved in [format!("\u{feff}{job}").into_bytes(), utf16(&job, u16::to_le_bytes)] {
        folder.write("JOB.TOML", saved);
        folder.run("nestsort sort examples/orders.xml --job JOB.TOML").succeeds().prints(expected.stdout());
    }
}

#[test]
fn gzip_is_read_and_written_by_name() {
    let folder = Folder::with_examples();
    for (name, flags) in [LEDGER, XML, JSON, JSON_LINES] {
        let expected = folder.run(&format!("nestsort sort examples/{name} {flags}"));
        let script =
            format!("gzip < examples/{name} > {name}.GZ && nestsort sort -i {name}.GZ {flags} && gunzip < {name}.GZ");
        folder.run(&script).exits(0, &["changed"]).prints(expected.stdout());
        folder.run(&format!("nestsort sort {flags} < {name}.GZ")).exits(3, &["gzip"]);
    }
}

#[test]
fn a_file_cut_at_any_byte_leaves_the_output_as_it_was() {
    let folder = Folder::new(&[("in.xml", "<r><i>2</i><i>1</i></r>"), ("in.json", "[2,\"1\"]"), ("out", "old")]);
    folder.run("gzip --keep --no-name in.json").succeeds();
    for name in ["in.xml", "in.json", "in.json.gz"] {
        let whole = std::fs::read(folder.path(name)).unwrap();
        for end in 0..whole.len() {
            folder.write(name, &whole[..end]);
            folder.run(&format!("nestsort sort {name} --by . -o out # {end} bytes")).exits(3, &[name]);
            assert_eq!((folder.read("out"), folder.names().len()), ("old".to_owned(), 4));
        }
    }
}

#[test]
fn xml_that_is_declared_ascii_takes_in_no_other_character() {
    let xml = |encoding, items| format!("<?xml version='1.0' encoding='{encoding}'?><r>{items}</r>");
    let (ascii, plain) = (xml("us-ascii", "<i>b</i>"), xml("utf-8", "<i>a</i>"));
    let folder = Folder::new(&[("ascii.xml", &ascii), ("plain.xml", &plain), ("wide.xml", &xml("utf-8", "<i>é</i>"))]);
    let join = |inputs| folder.run(&format!("nestsort sort {inputs} --by . --envelope first"));
    join("ascii.xml wide.xml").exits(3, &["US-ASCII", "U+00E9"]).prints("");
    join("wide.xml ascii.xml").succeeds().prints(&xml("utf-8", "<i>b</i><i>é</i>"));
    join("ascii.xml plain.xml").succeeds().prints(&xml("us-ascii", "<i>a</i><i>b</i>"));
}
