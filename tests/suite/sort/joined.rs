//! Several inputs that become one.

use crate::model::run::{File, Setup, assert_fails, assert_joins, files, job};
use nestsort::{ErrorCode, ErrorKind};

#[test]
fn extra_records_follow_the_first_list() {
    for (extension, flags, inputs, output) in [
        ("json", "--by .", &["[ 4,  2 ]", "[3,\n1]"][..], "[ 1,  2,  3,  4 ]"),
        ("json", "--by .", &["[ ]", "[]"], "[ ]"),
        ("json", "--by .", &["[]\n", "[ 2 ]", "[1]"], "[ 1,2 ]"),
        ("json", "--at o --by .", &[r#"{"o":null}"#, r#"{"o":[2]}"#, r#"{ "o" : [1] }"#], r#"{"o":[1,2]}"#),
        ("json", "--at o --by .", &[r#"{"o":2}"#, r#"{"o":1}"#], r#"{"o":[1,2]}"#),
        ("json", "--at o --by .", &[r#"{"o":[3]}"#, r#"{"o":1}"#], r#"{"o":[1,3]}"#),
        ("json", "--by .(number) --unique --limit 2", &["[3]", "[3,1]", "[1,9]"], "[1,3]"),
        ("json", "--by . --limit 1", &["[3, 2, 4]", "[1]"], "[1]"),
        ("json", "--record-ordering first-record --limit 4", &["[1,2,3]", "[]", "[7]", "[8,9]"], "[1,7,8,2]"),
        ("json", "--at o --by #1(desc) --limit 1", &[r#"{"o":{}}"#, r#"{"o":[[5,6]]}"#], r#"{"o":[[5,6]]}"#),
        ("json", "--by k", &[r#"[ {"k":3}]"#, r#"{"k":2}"#], r#"[ {"k":2},{"k":3}]"#),
        ("csv", "--by k", &["k,j\n2\n", "\nk,j\r\n,\r\n\r\n1"], "k,j\n1\n2\n"),
        ("csv", "--no-header --by #1", &["2\n", "\n\n1"], "1\n2\n"),
        (
            "xml",
            "--at r/i --by .",
            &["<r><h/><i>2</i></r>", "<r>\n <h></h>\n <i>1</i></r>"],
            "<r><h/><i>1</i><i>2</i></r>",
        ),
        ("jsonl", "--by .", &["", "2", "1"], "1\n2"),
        ("part", "--by k", &["", "\n", "{\"k\":2}\n", "", "{\"k\":1}\n"], "{\"k\":1}\n{\"k\":2}\n"),
        ("json", "--at o --by .", &[r#"{"o":[2],"d":null}"#, r#"{"o":1,"d":null}"#], r#"{"o":[1,2],"d":null}"#),
        ("jsonl", "--by .", &["3\r\n", "2\n\n1\n"], "1\r\n2\r\n3\r\n"),
        ("csv", "--by k", &["k,j", "k,j\r\n2,a\r\n", "\u{feff}k,j\n1,b"], "k,j\r\n1,b\r\n2,a\r\n"),
        ("csv", "--by k", &["k\n3\n\n2\n", "k\n1\n\n0\n"], "k\n0\n\n1\n2\n3\n"),
        ("csv", "--footer 1 --envelope first --by k", &["k\n2\nsum 2\n", "k\n1\nsum 1\n"], "k\n1\n2\nsum 2\n"),
        (
            "csv",
            "--type-column 1 --at H --by #2 --at H/D --by #2",
            &["H,2\nD,9\nD,8\n", "H,1\nD,7"],
            "H,1\nD,7\nH,2\nD,8\nD,9\n",
        ),
        ("xml", "--at r/i --by .", &["<r><h/></r>", "<r><h/><i>1</i></r>", "<r><h/></r>"], "<r><h/><i>1</i></r>"),
        ("xml", "--by .", &["<r/>", "<r>\n\t<i>2</i>\n</r>", "<r><i>1</i></r>"], "<r>\n\t<i>1</i>\n\t<i>2</i>\n</r>"),
        (
            "xml",
            "--by .",
            &["<r>\n<i>2</i>\n</r>", "<r>\n<!--1-->\n<i>1</i>\n</r>"],
            "<r>\n<!--1-->\n<i>1</i>\n<i>2</i>\n</r>",
        ),
        (
            "xml",
            "--envelope first --by .",
            &["<r d='1'/>", "<r d='2'><i>2</i></r>", "<r d='3'><i>1</i></r>"],
            "<r d='2'><i>1</i><i>2</i></r>",
        ),
    ] {
        assert_joins(extension, flags, inputs, output);
    }
}

#[test]
fn nothing_is_lost_silently() {
    for (extension, flags, inputs, words) in [
        ("json", "--at o --by .", [r#"{"d":1,"o":[1]}"#, r#"{"d":2,"o":[2]}"#], &["2.json", "--envelope first"][..]),
        (
            "json",
            "--at o --by .",
            [r#"{"o":[1],"d":"a b"}"#, r#"{"o":[2],"d":"a  b"}"#],
            &["2.json", "--envelope first"],
        ),
        ("json", "--at o --by .", [r#"{"o":[1]}"#, r#"{"o":[],"d":1}"#], &["2.json", "--envelope first"]),
        ("json", "--at o --by .", [r#"{"o":[],"d":1}"#, r#"{"o":[1]}"#], &["--envelope first"]),
        ("json", "--at o --by .", [r#"{"o":[1],"o":[2]}"#, r#"{"o":[3]}"#], &["1.json"]),
        ("json", "--by .", ["[1]", "[\"a\"]"], &["2.json:1:2"]),
        ("json", "--envelope first --by k", [r#"{"k":2}{"k":3}"#, "[5,6]"], &["2.json", "series"]),
        ("json", "--at * --by .", [r#"{"a":[2],"b":[]}"#, r#"{"a":[],"b":[1]}"#], &["2.json", "surrounds"]),
        (
            "xml",
            "--at r/o/i --by .",
            ["<r><o n='1'><i>1</i></o><o/></r>", "<r><o n='1'/><o><i>2</i></o></r>"],
            &["2.xml", "surrounds"],
        ),
        ("xml", "--by .", ["<r><order>1</order></r>", "<r><error>2</error></r>"], &["2.xml", "name"]),
        ("json", "--at o --by .", [r#"{"o":[1],"d":null}"#, r#"{"o":[2],"d":[]}"#], &["2.json", "surrounds"]),
        ("json", "--envelope first --at o --by .", ["{\"o\":[1]}", "{}\n{\"o\":[2]}"], &["2.json", "--format jsonl"]),
        ("part", "--at o --by .", ["", "{\"o\":[1]}"], &["1.part", "--format jsonl"]),
        ("part", "--by .", ["[1]", ""], &["2.part", "empty"]),
        ("json", "--by .", ["[1]", "[2"], &["2.json:1:3"]),
        ("xml", "--at r/i --by .", ["<r><i>1</i></r>", "<r><i>2</i><x/><i>3</i></r>"], &["2.xml"]),
        ("xml", "--at r/i --by .", ["<r><i>1</i></r>", "<r><i>2</i>text<i>3</i></r>"], &["2.xml"]),
        ("xml", "--at r/o/i --by .", ["<r><o><i>1</i></o></r>", "<r><o><i>2</i></o><o><i>3</i></o></r>"], &["2.xml"]),
        (
            "xml",
            "--envelope first --by .",
            ["<r xmlns:p='a'><p:i>1</p:i></r>", "<r xmlns:p='b'><p:i>2</p:i></r>"],
            &["2.xml"],
        ),
        (
            "xml",
            "--envelope first --by @k",
            ["<r><i k='1'/></r>", "<!DOCTYPE r [<!ENTITY e 'x'>]><r><i k='2'>&e;</i></r>"],
            &["2.xml"],
        ),
        ("xml", "--envelope first --at r/i --by .", ["<r><i>1</i></r>", "<r><j>2</j></r>"], &["2.xml", "optional"]),
        ("csv", "--envelope first --by k", ["k,j\n1,2\n", "k,l\n1,2\n"], &["2.csv"]),
        ("csv", "--envelope first --by k", ["k,j\n1,2\n", "k;j\n1;2\n"], &["2.csv"]),
        ("csv", "--by k", ["May\nk,j\n1,2\n", "June\nk,j\n1,2\n"], &["2.csv", "--envelope first"]),
        ("csv", "--footer 1 --by k", ["k\n2\nsum 2\n", "k\n1\nsum 1\n"], &["2.csv", "--envelope first"]),
        ("csv", "--type-column 1 --at H --by #2 --at T", ["H,1\nT,1\n", "H,2\nT,2\n"], &["2.csv", "--envelope first"]),
    ] {
        assert_fails(ErrorKind::Data, flags, &files(extension, &inputs), words);
    }
}

#[test]
fn inputs_of_different_formats_are_refused() {
    let inputs = [File::new("1.json", "[{\"k\":1}]"), File::new("2.csv", "k\n2\n")];
    assert_fails(ErrorKind::Data, "--envelope first --by k", &inputs, &["2.csv"]);
}

#[test]
fn csv_in_unnamed_encodings_is_not_mixed() {
    let [ascii, utf8, marked, latin] = [&b"k\na\n"[..], b"k\n\xc3\xa9\n", b"\xef\xbb\xbfk\nb\n", b"k\n\xe9\n"];
    for inputs in [[ascii, utf8, latin], [latin, ascii, utf8], [marked, ascii, latin]] {
        assert_fails(ErrorKind::Data, "--by k", &files("csv", &inputs), &["3.csv", "two encodings"]);
    }
    assert_joins("csv", "--by k", &[latin, ascii, latin], b"k\na\n\xe9\n\xe9\n");
    assert_joins("csv", "--by k", &[utf8, ascii, marked], "k\na\nb\né\n");
}

#[test]
fn a_record_ordering_refuses_keys_even_for_one_input() {
    assert_fails(ErrorKind::Job, "--record-ordering all-records --by k", &files("csv", &["k\n2\n1\n"]), &["no keys"]);
}

#[test]
fn a_field_need_only_be_in_one_input() {
    assert_joins("jsonl", "--by k", &["{\"j\":1}\n", "{\"k\":1}\n", "{}\n"], "{\"j\":1}\n{}\n{\"k\":1}\n");
}

#[test]
fn a_thousand_inputs_are_joined() {
    let texts: Vec<_> = (0..1000).rev().map(|number| format!("k\n{number}\n")).collect();
    let wanted: String = (0..1000).map(|number| format!("{number}\n")).collect();
    let (output, _) = Setup::default().sort(&job("--by k"), &files("csv", &texts)).unwrap();
    assert_eq!(output.0, format!("k\n{wanted}").as_bytes());
}

#[test]
fn an_unnamed_column_with_data_needs_a_place_in_the_header() {
    let [narrow, wide] = ["a,b\n2,x\n", "a,b,\n1,y,z\n"];
    assert_fails(ErrorKind::Data, "--by a", &files("csv", &[narrow, wide]), &["2.csv:2:5", "name this input first"]);
    assert_joins("csv", "--by a", &[wide, narrow], "a,b,\n1,y,z\n2,x\n");
    assert_joins("csv", "--by a", &["a,b\n", wide], wide);
    assert_joins("csv", "--by a", &[narrow, "a,b,\n1,y,\n"], "a,b\n1,y,\n2,x\n");
}

#[test]
fn a_row_of_any_bare_delimiter_does_not_interrupt_a_list() {
    assert_joins("csv", "--delimiter ^ --by k", &["k^j\n3^a\n^\n2^b\n", "k^j\n1^c\n"], "k^j\n1^c\n^\n2^b\n3^a\n");
}

#[test]
fn a_series_is_told_from_one_object_however_long_its_first_object_is() {
    let long = |list: &str| format!(r#"{{"pad":"{}","l":{list}}}"#, "x".repeat(300_000));
    let series = long("[4,3]") + "\n{\"m\":1}";
    for second in [series.clone(), format!("[{},{{\"m\":1}}]", long("[4,3]"))] {
        let inputs = files("json", &[long("[2,1]"), second]);
        let error = Setup::default().sort(&job("--at l --by . --envelope first"), &inputs).unwrap_err();
        assert_eq!((error.code(), &*error.place().unwrap().file), (ErrorCode::InputsDiffer, "2.json"));
    }
    let sorted = long("[3,4]") + "\n{\"m\":1}";
    for setup in [Setup::default(), Setup::default().memory(100_000).reads(999)] {
        let (output, _) = setup.sort(&job("--at l --by ."), &files("json", &[&series, &series])).unwrap();
        assert!(output.0 == format!("{sorted}\n{sorted}").as_bytes());
    }
}

#[test]
fn a_check_refuses_the_record_ordering_that_a_sort_refuses() {
    let file = File::new("1.csv", "k\n1\n2\n");
    let error = Setup::default().check(&job("--record-ordering all-records --by k"), &file).unwrap_err();
    assert_eq!(error.code(), ErrorCode::InvalidJob);
}
