//! Fixed width.

use nestsort::{Input, InputSettings, Job};

use crate::model::run::{assert_joins, assert_refuses, assert_sorts};

#[test]
fn fields_count_characters_and_lose_their_blanks() {
    assert_sorts("txt", "--format fixed --by #4-6", "Åsa 10\n\n😀bc9  \nZ\n", "Z\n\n😀bc9  \nÅsa 10\n");
    assert_sorts("txt", "--format fixed --by #2;#1(desc)", "a2\nb1\nc1", "c1\nb1\na2");
    assert_sorts("txt", "--format fixed --encoding latin1 --by #2", b"\xe92\nb1\n", b"b1\n\xe92\n");
    assert_refuses("txt", "--format fixed --by #2", b"\xe92\nb1\n", &["--encoding"]);
    assert_refuses("txt", "--format fixed --by #20-30", "a2\nb1\n", &["#20-30"]);
    assert_refuses("txt", "--format fixed --by name", "a2\nb1\n", &["#5-12"]);
}

#[test]
fn records_of_a_stated_length() {
    for end in ["", "\n", "\r\n", "\r\n\u{1a}"] {
        let flags = "--record-length 3 --skip 1 --footer 1 --by #2-3";
        assert_sorts("txt", flags, format!("HDRé20b 3END{end}"), format!("HDRb 3é20END{end}"));
    }
    assert_sorts("txt", "--record-length 3 --by #2", "a2\nb1\n", "b1\na2\n");
    assert_refuses("txt", "--record-length 3 --by #2", "a20b1\n", &["1.txt:1:4", "2 of its 3"]);
    assert_refuses("txt", "--record-length 2 --by #2", "a2\nb1\nc0\n", &["--record-length"]);
    assert_refuses("txt", "--record-length 4 --by #4", b"BBB2\xa3AA1CCC0", &["1.txt:1:5", "UTF-8"]);
}

#[test]
fn inputs_are_joined() {
    assert_joins("txt", "--format fixed --skip 1 --by #2", &["H\r\na3", "H\r\nb1\r\nc2\r\n"], "H\r\nb1\r\nc2\r\na3");
    assert_joins("txt", "--record-length 2 --by #2", &["a3\n", "b1c2"], "b1c2a3\n");
    let flags = "--format fixed --type-column 1-2 --at HD --by #3 --with DT";
    assert_joins("txt", flags, &["HD2\nDTx\n", "HD1\nDTy\n"], "HD1\nDTy\nHD2\nDTx\n");
}

#[test]
fn a_job_file_takes_a_range_of_type_columns() {
    let text = "[input]\nformat = 'fixed'\ntype-column = '2-3'\n[transactions.HD]\nwith = 'DT'\n\
                fields.id = { path = '#4-5', sort-key = 1, type = 'integer' }";
    let mut sorted = Vec::new();
    nestsort::sort(&Job::from_toml(text).unwrap(), &b"aHD10\nbDT\ncHD 9\n"[..], &mut sorted).unwrap();
    assert_eq!(sorted, b"cHD 9\naHD10\nbDT\n");
}

#[test]
fn a_file_read_as_csv_is_told_its_format() {
    let input = "0007MOSS    12\n0009ALDE    30\n";
    for flags in ["--by #5-8", "--by name", "--type-column 1 --at 0 --by #2", "--no-header --by #5", "--at 6 --by #2"] {
        assert_refuses("txt", flags, input, &["--format fixed"]);
    }
}

#[test]
fn inspect_shows_the_types() {
    let settings = InputSettings { format: "fixed".parse().ok(), type_column: Some(1), ..InputSettings::default() };
    let outline = nestsort::inspect(&settings, Input::reader("in", &b"5one\n6a\n6b\n5two\n6c\n"[..])).unwrap();
    let batch = &outline.transactions()[0];
    assert_eq!((&*batch.path, batch.records, batch.fields[0].sample.as_deref()), ("5", 2, Some("5one")));
    assert_eq!((&*batch.transactions[0].path, batch.transactions[0].records), ("5/6", 3));
}
