//! Each limit: the right answer just inside it, and a short refusal just past it.

use crate::model::run::{Setup, assert_refuses, assert_sorts, files};
use nestsort::{ErrorKind, Job};

const LONGEST_VALUE: usize = 64 * 1024;

fn nested(open: &str, levels: usize, inner: &str, close: &str) -> String {
    format!("{}{inner}{}", open.repeat(levels), close.repeat(levels))
}

#[test]
fn a_thousand_levels_of_xml() {
    let deep = |levels: usize, inner| nested("<a>", levels - 1, inner, "</a>");
    let (unsorted, sorted) = ("<i>2</i><i>1</i>", "<i>1</i><i>2</i>");
    assert_sorts("xml", "--at //i --by .", deep(1000, unsorted), deep(1000, sorted));
    assert_sorts("xml", "--by .(text)", deep(1000, unsorted), deep(1000, unsorted));
    for flags in ["--at //i --by .", "--by @k(optional)"] {
        assert_refuses("xml", flags, deep(1001, unsorted), &["1.xml:1:3001", "1,000"]);
        assert_refuses("xml", flags, "<a>".repeat(100_000), &["1,000"]);
    }
}

#[test]
fn a_thousand_levels_of_json() {
    let deep = |levels: usize, inner| nested("{\"a\":", levels - 1, inner, "}");
    for extension in ["json", "jsonl"] {
        assert_sorts(extension, "--at //a --by #1(optional)", deep(999, "[[2],[1]]"), deep(999, "[[1],[2]]"));
        assert_sorts(extension, "--by k(optional)", nested("[", 1000, "", "]"), nested("[", 1000, "", "]"));
        for flags in ["--at //a --by k(optional)", "--by k(optional)"] {
            assert_refuses(extension, flags, deep(1001, "[1]"), &[":1:5001", "1,000"]);
            assert_refuses(extension, flags, "[".repeat(100_000), &[":1:1001", "1,000"]);
        }
    }
}

#[test]
fn a_key_value_of_64_kib() {
    // The start, the separator and the end of two records, and one way to spell `x`.
    for (extension, key, [start, between, end], letter) in [
        ("csv", "k", ["k\n", "\n", "\n"], "x"),
        ("csv", "k(natural)", ["k\n\"", "\"\n\"", "\""], "\"\""),
        ("json", ".", ["[\"", "\",\"", "\"]"], "\\u0078"),
        ("json", ".(max)", ["[\"", "\",\"", "\"]"], "x"),
        ("xml", ".", ["<r><i>", "</i><i>", "</i></r>"], "&#120;"),
        ("xml", ".(text)", ["<r><i>", "</i><i>", "</i></r>"], "<b>x</b>"),
        ("xml", "@k", ["<r><i k='", "'/><i k='", "'/></r>"], "x"),
    ] {
        let flags = format!("--by {key}");
        let document = |length: usize, [first, second]: [char; 2]| {
            let stem = letter.repeat(100) + &"x".repeat(length - 101);
            format!("{start}{stem}{first}{between}{stem}{second}{end}")
        };
        assert_sorts(extension, &flags, document(LONGEST_VALUE, ['b', 'a']), document(LONGEST_VALUE, ['a', 'b']));
        assert_refuses(extension, &flags, document(LONGEST_VALUE + 1, ['b', 'a']), &["64 KiB"]);
    }
}

#[test]
fn a_longer_value_is_fine_outside_the_keys() {
    let long = "x".repeat(4 * LONGEST_VALUE);
    assert_sorts("csv", "--by k", format!("k,j\n2,{long}\n1,\n"), format!("k,j\n1,\n2,{long}\n"));
    let [first, second] = [format!("<i><p n='{long}'>0</p><p n='a'>2</p></i>"), "<i><p n='a'>1</p></i>".to_owned()];
    assert_sorts("xml", "--by p[@n=a]", format!("<r>{first}{second}</r>"), format!("<r>{second}{first}</r>"));
}

#[test]
fn entities_count_as_what_they_stand_for() {
    let doubling: String = (1..=40).map(|step| format!("<!ENTITY e{step} '&e{0};&e{0};'>", step - 1)).collect();
    let document = |records: &str| format!("<!DOCTYPE r [<!ENTITY e0 'x'>{doubling}]><r>{records}</r>");
    assert_sorts("xml", "--by .", document("<i>&e16;</i><i>x</i>"), document("<i>x</i><i>&e16;</i>"));
    assert_sorts("xml", "--by @k", document("<i k='2'>&e40;</i><i k='1'/>"), document("<i k='1'/><i k='2'>&e40;</i>"));
    assert_refuses("xml", "--by .", document("<i>&e16;x</i>"), &["64 KiB"]);
    assert_refuses("xml", "--by .(text)", document(&format!("<i>{}</i>", "<b>&e15;</b>".repeat(5000))), &["64 KiB"]);
    assert_refuses("xml", "--by @k", document("<i k='&e40;'/>"), &["64 KiB"]);
}

#[test]
fn exponents_a_thousand_apart_in_a_sum() {
    let [more, less] = ["{\"v\":[1e10000,2e9000]}", "{\"v\":[1e9000,1e10000]}"];
    assert_sorts("jsonl", "--by v(sum)", format!("{more}\n{less}"), format!("{less}\n{more}"));
    for term in ["1e1001", "1e-1001", "1e999999999999"] {
        assert_refuses("jsonl", "--by v(sum)", format!("{{\"v\":[1,{term}]}}"), &["1.jsonl:1:9", "1,000"]);
    }
    assert_sorts("json", "--by .", "[2e999999999999,1e999999999999]", "[1e999999999999,2e999999999999]");
}

#[test]
fn a_job_file_of_one_mib() {
    let job = |length: usize| {
        let text = "transactions.'.'.fields.k = { sort-key = 1, type = 'text' }\n#";
        Job::from_toml(&format!("{text}{}", "x".repeat(length - text.len())))
    };
    let mut output = Vec::new();
    nestsort::sort_inputs(
        &job(1 << 20).unwrap(),
        [Setup::default().input(&files("csv", &["k\nb\na"])[0])],
        &mut output,
    )
    .unwrap();
    assert_eq!(output, b"k\na\nb");
    let error = job((1 << 20) + 1).unwrap_err();
    assert!(error.kind() == ErrorKind::Job && error.to_string().contains("1 MiB") && error.to_string().len() < 1000);
}

#[test]
fn comments_of_64_kib_move_with_a_record() {
    let comment = |length: usize| format!("<!--{}-->\n", "x".repeat(length - "<!---->\n".len()));
    let document = |above_first: &str, [first, second]: [u8; 2], above_second: &str| {
        format!("<r>\n{above_first}<i>{first}</i>\n{above_second}<i>{second}</i>\n</r>")
    };
    let (inside, past) = (comment(64 * 1024), comment(64 * 1024 + 2));
    assert_sorts("xml", "--by .", document(&inside, [2, 1], ""), document("", [1, 2], &inside));
    assert_sorts("xml", "--by .", document(&past, [2, 1], ""), document(&past, [1, 2], ""));
}

#[test]
fn the_header_is_among_the_first_hundred_rows() {
    let document = |titles: usize, rows: &str| format!("{}j,k\n{rows}", "title\n".repeat(titles));
    assert_sorts("csv", "--by k", document(99, "a,2\nb,1"), document(99, "b,1\na,2"));
    assert_refuses("csv", "--by k", document(100, "a,2\nb,1"), &["--skip"]);
    assert_sorts("csv", "--skip 100 --by k", document(100, "a,2\nb,1"), document(100, "b,1\na,2"));
}

#[test]
fn no_message_shows_all_of_a_huge_name_or_value() {
    let huge = "x".repeat(20_000);
    for (extension, flags, input) in [
        ("json", "--by .", format!("[1,\"{huge}\"]")),
        ("json", "--by .(date)", format!("[\"{huge}\"]")),
        ("json", "--by .", format!("[{{\"{huge}\":1}}]")),
        ("json", "--by k", format!("[{{\"{huge}\":1}}]")),
        ("json", "--by .", format!("[{huge}]")),
        ("xml", "--by .", format!("<r><{huge}/><{huge}y/></r>")),
        ("xml", "--by .", format!("<{huge}></{huge}y>")),
        ("xml", "--by .", format!("<r>&{huge};</r>")),
        ("xml", "--by .", format!("<r {huge}='' {huge}=''/>")),
        ("xml", "--at r/i --by .", format!("<{huge}><i/></{huge}>")),
        ("csv", "--by k", format!("{huge},j\n")),
        ("csv", "--by k", format!("k,j\n1,2,{huge}\n")),
        ("csv", "--type-column 1 --at H --by #2", format!("H,1\n{huge},2\n")),
    ] {
        assert_refuses(extension, flags, input, &[]);
    }
}

#[test]
fn a_quarter_of_a_million_cells_in_a_row() {
    let row = |cells: usize| format!("2{}", ",".repeat(cells - 1));
    assert_sorts("csv", "--by k", format!("k,t\n{}\n1\n", row(250_000)), format!("k,t\n1\n{}\n", row(250_000)));
    assert_refuses("csv", "--by k", format!("k,t\n{}\n1\n", row(250_001)), &["1.csv:2:", "250,000"]);
}

#[test]
fn eight_mib_of_values_that_wait_for_a_test() {
    let record = |values: usize, kind: &str| {
        let value = format!("\"{}\",", "x".repeat(LONGEST_VALUE - 64));
        format!("{{\"a\":{{\"v\":[{}],\"t\":\"{kind}\"}}}}", value.repeat(values).trim_end_matches(','))
    };
    let small = r#"{"a":{"t":"y","v":"a"}}"#;
    for flags in ["--by a[t=y]/v(max)", "--by a[t=y]/v(count)"] {
        let (inside, failing) = (record(128, "y"), record(129, "n"));
        assert_sorts("json", flags, format!("[{inside},{small},{failing}]"), format!("[{failing},{small},{inside}]"));
        assert_refuses("json", flags, format!("[{}]", record(129, "y")), &["8 MiB"]);
    }
}

#[test]
fn a_test_that_cannot_be_read_is_not_counted() {
    let input = r#"<!DOCTYPE r SYSTEM "r.dtd"><r><o><a t="&far;">1</a></o><o><a t="y">1</a></o></r>"#;
    assert_refuses("xml", "--by a[@t=y](count)", input, &["far"]);
}
