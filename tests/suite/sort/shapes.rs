//! Shapes of input that break a plain implementation. Those that strain memory or time are small here, and are only
//! checked for the right answer.

use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering};

use crate::model::Saving;
use crate::model::run::{Bytes, Setup, assert_refuses, assert_sorts, files, job, outcome};

/// The numbers below `count`, which must have no factor 7,919, in a scattered order.
fn scattered(count: usize) -> impl Iterator<Item = usize> + Clone {
    (1..=count).map(move |index| index * 7919 % count)
}

fn each(numbers: impl Iterator<Item = usize>, spell: impl Fn(usize) -> String) -> String {
    numbers.map(spell).collect()
}

/// Sorts with a budget far below the input's size, in several merge passes.
#[track_caller]
fn assert_spills(extension: &str, flags: &str, input: &str, output: &str) {
    assert_sorts(extension, flags, input, output);
    let mut setup = Setup::batches(1 + input.len() / 100, 2).memory(input.len() as u64 / 20);
    (setup.resources.max_temp_files, setup.resources.compress_temp) = (Some(2), Some(true));
    let (sorted, report) = setup.sort(&job(flags), &files(extension, &[input])).unwrap();
    assert_eq!(sorted, Bytes(output.into()));
    assert!(report.spilled_runs > 1, "{} runs were spilled", report.spilled_runs);
}

/// Sorts with the first batch, and the first read, ending at each byte in turn.
#[track_caller]
fn assert_sorts_at_every_cut(extension: &str, flags: &str, input: &str, output: &str) {
    for saving in [Saving::Utf8, Saving::Utf16Le] {
        let inputs = files(extension, &[saving.bytes(input)]);
        for size in 1..=inputs[0].bytes.0.len() {
            let sorted = Setup::batches(size, 1 + size % 2).reads(size).outcome(&job(flags), &inputs);
            assert_eq!(sorted.map(|(bytes, _)| bytes), Ok(Bytes(saving.bytes(output))), "cut at {size}");
        }
    }
}

#[test]
fn kinds_that_conflict_only_in_the_first_and_last_batch() {
    for (first, last, mend) in
        [("1", "one", "natural"), ("1.5", "2,5", "decimal="), ("2024-01-01T00:00Z", "2024-01-01", "zone=")]
    {
        let input = format!("k;j\n{first};\n{}{last};\n", ";null\n".repeat(3000));
        assert_refuses("csv", "--by k", input, &["1.csv:3003:1", first, last, mend]);
    }
}

#[test]
fn cuts_inside_line_ends_and_doubled_quotes() {
    let [first, second] = ["\"b\"\"\r\n\"\"\",😀", "\"b\"\"\",\"\""];
    assert_sorts_at_every_cut(
        "csv",
        "--by k",
        &format!("k,j\r\n{first}\r\n\r\n{second}\r\n"),
        &format!("k,j\r\n{second}\r\n\r\n{first}\r\n"),
    );
    assert_sorts_at_every_cut("csv", "--by k --limit 1", "k\r\n2\r\n1\r\n3\r\n", "k\r\n1\r\n");
    assert_sorts_at_every_cut("jsonl", "--by . --limit 2", "200\r\n30\r\n1000\r\n", "30\r\n200\r\n");
    assert_sorts_at_every_cut("xml", "--by .", "<r><i>a\nc</i><i>a\r\nb</i></r>", "<r><i>a\r\nb</i><i>a\nc</i></r>");
}

#[test]
fn cuts_inside_a_surrogate_pair() {
    assert_sorts_at_every_cut(
        "json",
        "--by .",
        r#"["😂","\ud83d\ude01","😀","\uffff"]"#,
        r#"["\uffff","😀","\ud83d\ude01","😂"]"#,
    );
}

#[test]
fn cuts_inside_the_end_of_cdata() {
    let [first, second] = ["<i><![CDATA[]]]]><![CDATA[>b]]></i>", "<i>]]&gt;a</i>"];
    assert_sorts_at_every_cut("xml", "--by .", &format!("<r>{first}{second}</r>"), &format!("<r>{second}{first}</r>"));
    let stray = files("xml", &["<r><i>some text ]]> more</i></r>"]);
    for size in 1..stray[0].bytes.0.len() {
        let (_, message) = Setup::batches(size, 1).reads(size).outcome(&job("--by ."), &stray).unwrap_err();
        assert!(message.starts_with("1.xml:1:17:"), "{message}");
    }
}

#[test]
fn cuts_between_a_record_and_its_comments() {
    let [first, second] = ["<!-- b -->\r\n  <!-- c -->\r\n  <i><k>2</k></i>  <!-- d -->", "<i><k>1</k></i><!-- a -->"];
    let document =
        |first, second| format!("<r>\r\n  <!-- stays -->\r\n\r\n  {first}\r\n  {second}\r\n  <!-- stays -->\r\n</r>");
    assert_sorts_at_every_cut("xml", "--by k", &document(first, second), &document(second, first));
}

#[test]
fn text_that_looks_like_records() {
    let around = |start: &str, record: &str, end: &str| format!("{start}{}{end}", record.repeat(200));
    for (extension, flags, [start, between, end], decoy, plain) in [
        (
            "xml",
            "--by @k",
            ["<r>\n", "\n", "\n</r>"],
            around("<i k='#'><![CDATA[", "</i>\n<i k='0'>", "]]></i>"),
            "<i k='#'/>",
        ),
        (
            "xml",
            "--by @k",
            ["<r>\n", "\n", "\n</r>"],
            around("<i k='#'><!--", "</i>\n<i k='0'>", "--></i>"),
            "<i k='#'/>",
        ),
        ("xml", "--by @k", ["<r>\n", "\n", "\n</r>"], around("<i k='#'>", "\n<i k='0'/>", "</i>"), "<i k='#'/>"),
        ("json", "--by k", ["[", ",\n", "]"], around("{\"k\":#,\"t\":\"", r#"\"},{\"k\":0,\\"#, "\"}"), "{\"k\":#}"),
        ("json", "--by k", ["[", ",\n", "]"], around("{\"k\":#,\"t\":[", "{\"k\":0},\n", "0]}"), "{\"k\":#}"),
        ("csv", "--by k", ["k,t\n", "\n", "\n"], around("#,\"", "\n0,\"\"x\"\"", "\""), "#,3\" pipe"),
    ] {
        let record = |number: usize| if number % 10 == 3 { &decoy } else { plain }.replace('#', &number.to_string());
        let document = |numbers: Vec<usize>| {
            format!("{start}{}{end}", numbers.into_iter().map(record).collect::<Vec<_>>().join(between))
        };
        assert_sorts(extension, flags, document(scattered(100).collect()), document((0..100).collect()));
    }
}

#[test]
fn duplicates_that_span_runs() {
    let row = |index: usize| format!("{},{index}\n", 99 - index % 100);
    let (input, output) = (each(0..5000, row), each((0..100).rev(), row));
    assert_spills("csv", "--by k(number) --unique", &format!("k,j\n{input}"), &format!("k,j\n{output}"));
}

#[test]
fn faults_in_the_second_and_ninth_batch() {
    for (early, late) in [("\"x\"", "[,]"), ("[,]", "\"x\""), ("\"x\"", "\"y\"")] {
        let line = |index| {
            format!(
                "{:9}\n",
                [(15, early), (85, late)].iter().find(|(at, _)| *at == index).map_or("1", |(_, text)| text)
            )
        };
        let inputs = files("jsonl", &[each(1..101, line)]);
        for threads in [1, 2, 8, 8, 8] {
            let (_, message) = Setup::batches(100, threads).outcome(&job("--by .(number)"), &inputs).unwrap_err();
            assert!(message.starts_with("1.jsonl:15:"), "{message}");
        }
    }
}

#[test]
fn nul_in_a_descending_key() {
    let rows = ["a\x01,1", "a\0\x01,1", "a\0\0,0", "a\0,1", "a\0,2", "a,0", "\0,0"];
    let reversed: Vec<_> = rows.into_iter().rev().collect();
    assert_sorts(
        "csv",
        "--by k(text,desc);j",
        format!("k,j\n{}", reversed.join("\n")),
        format!("k,j\n{}", rows.join("\n")),
    );
}

#[test]
fn many_one_byte_items() {
    let input = each(scattered(20_000), |number| format!("{},", number % 10));
    assert_spills(
        "json",
        "--by .",
        &format!("[{input}9]"),
        &format!("[{}9]", each(0..20_000, |index| format!("{},", index / 2000))),
    );
}

#[test]
fn two_transactions_that_take_turns_with_distinct_gaps() {
    let document = |numbers: Vec<usize>| {
        format!(
            "<r>{}</r>",
            each(0..3000, |place| format!("<a>{0}</a>gap {place}<b>{0}</b><x n='{place}'/>", numbers[place]))
        )
    };
    assert_spills(
        "xml",
        "--at r/a --by . --at r/b --by .",
        &document(scattered(3000).collect()),
        &document((0..3000).collect()),
    );
}

#[test]
fn records_at_each_of_999_levels() {
    let [low, high] = [1, 3].map(|key| format!("<item k='{key}'>{}</item>", "x".repeat(40)));
    let document = |before: &str, after: &str| {
        format!("<r>{}{}</r>", format!("{before}<item k='2'>").repeat(999), format!("</item>{after}").repeat(999))
    };
    assert_spills("xml", "--at //item --by @k", &document(&high, &low), &document(&low, &high));
}

#[test]
fn a_huge_envelope() {
    let filler = each(0..10_000, |number| format!("{{\"n\":{number}}},"));
    let document = |list| format!("{{\"before\":[{filler}0],\"a\":{list},\"after\":[{filler}0]}}");
    assert_sorts("json", "--at a --by .", document("[2,1]"), document("[1,2]"));
}

#[test]
fn many_distinct_names_under_a_misspelt_key() {
    let names = each(0..10_000, |number| format!("{{\"name{number}\":1}}\n"));
    assert_refuses("jsonl", "--by totl", format!("{{\"total\":1}}\n{names}"), &["totl", "total"]);
}

#[test]
fn an_unclosed_quote_on_the_second_row() {
    assert_refuses("csv", "--by k", format!("k,j\n1,\"open\n{}", "2,b\n".repeat(50_000)), &["1.csv:2:3", "quote"]);
}

/// Notes how far the reading was ever ahead of the writing, and is slow.
struct Stalling<'a> {
    read: &'a AtomicU64,
    written: Vec<u8>,
    greatest_lead: u64,
}

impl Write for Stalling<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.written.is_empty() {
            std::thread::sleep(std::time::Duration::from_millis(300));
        }
        self.greatest_lead = self.greatest_lead.max(self.read.load(Ordering::Relaxed) - self.written.len() as u64);
        self.written.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_stalled_reader_of_the_output() {
    let document = |list: &str| format!("{{\"v\":{list},\"t\":\"{}\"}}\n", "x".repeat(2000)).repeat(4000);
    let (inputs, read) = (files("jsonl", &[document("[2,1]")]), AtomicU64::new(0));
    let setup = Setup::batches(16 << 10, 2).memory(1 << 20);
    let input = setup.input(&inputs[0]).on_progress(|bytes| _ = read.fetch_add(bytes, Ordering::Relaxed));
    let mut output = Stalling { read: &read, written: Vec::new(), greatest_lead: 0 };
    let report = nestsort::sort_inputs(&setup.job(&job("--at v --by .")).unwrap(), [input], &mut output).unwrap();
    assert_eq!(Bytes(output.written), Bytes(document("[1,2]").into()));
    assert!(output.greatest_lead < 4 << 20 || report.spilled_runs > 0, "{} bytes were held", output.greatest_lead);
}

#[test]
fn one_huge_token_in_small_reads() {
    let huge = "x".repeat(300_000);
    for (extension, [start, between, end], first, second) in [
        ("json", ["[", ",", "]"], format!("{{\"t\":\"{huge}\",\"k\":2}}"), "{\"k\":1}"),
        ("csv", ["t,k\n", "\n", ""], format!("\"{huge}\",2"), "x,1"),
        ("xml", ["<r>", "", "</r>"], format!("<i t='{huge}'>{huge}<!--{huge}--><k>2</k></i>"), "<i><k>1</k></i>"),
    ] {
        let inputs = files(extension, &[format!("{start}{first}{between}{second}{end}")]);
        let (output, _) = Setup::batches(64, 2).reads(3).sort(&job("--by k"), &inputs).unwrap();
        assert_eq!(output, Bytes(format!("{start}{second}{between}{first}{end}").into()));
    }
}

#[test]
fn a_huge_leaf_under_999_sorted_levels() {
    let leaf = "x".repeat(200_000);
    let input = format!("<r>{}{leaf}{}</r>", "<a k='2'>".repeat(999), "</a><a k='1'/>".repeat(999));
    let output = format!("<r>{}{leaf}{}</r>", "<a k='1'/><a k='2'>".repeat(999), "</a>".repeat(999));
    assert_sorts("xml", "--at //a --by @k", input, output);
}

#[test]
fn a_path_that_matches_in_many_ways() {
    let document =
        |inner: &str| format!("<a><a k='2'/><a k='1'>{}{inner}{}</a></a>", "<a>".repeat(300), "</a>".repeat(300));
    assert_sorts("xml", "--at //a//a//a --by @k", document("<a k='2'/><a k='1'/>"), document("<a k='1'/><a k='2'/>"));
    let chain = |leaf| format!("<i>{}<v>{leaf}</v>{}</i>", "<a>".repeat(100), "</a>".repeat(100));
    assert_sorts(
        "xml",
        "--by //a//a//v",
        format!("<r>{}{}</r>", chain(2), chain(1)),
        format!("<r>{}{}</r>", chain(1), chain(2)),
    );
}

#[test]
fn a_hundred_thousand_attributes() {
    let wide = format!("<i{} k='2'/>", each(0..100_000, |number| format!(" a{number}=''")));
    let (output, _) =
        Setup::default().sort(&job("--by @k"), &files("xml", &[format!("<r>{wide}<i k='1'/></r>")])).unwrap();
    assert_eq!(output, Bytes(format!("<r><i k='1'/>{wide}</r>").into()));
}

#[test]
fn keys_that_are_all_equal() {
    let input = format!("k,j\n{}", each(scattered(5000), |number| format!("same,{number}\n")));
    let (output, counts) = outcome("--by k(desc)", &files("csv", &[&input])).unwrap();
    assert_eq!((output, counts), (Bytes(input.into()), vec![[5000, 0, 0]]));
}

#[test]
fn keys_that_share_their_first_kib() {
    let row = |number| format!("{}{number:03}\n", "x".repeat(1024));
    assert_spills("csv", "--no-header --by #1", &each(scattered(500), row), &each(0..500, row));
}

#[test]
fn many_tiny_lists_under_a_nearly_full_budget() {
    let input = each(scattered(4000), |number| format!("{{\"v\":[2,1],\"k\":{number}}}\n"));
    let output = each(0..4000, |number| format!("{{\"v\":[1,2],\"k\":{number}}}\n"));
    assert_spills("jsonl", "--by k --at v --by .", &input, &output);
}
