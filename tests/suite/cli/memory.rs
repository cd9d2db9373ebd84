//! The program's peak memory stays within the bound that docs/large-files.md promises.

use std::fs;
use std::io::Read;
use std::process::Stdio;

use crate::common::Folder;

const MIB: usize = 1 << 20;
const BUDGET: usize = MIB;
/// 1.25 times the budget, plus 32 MiB. No token here is long enough to count.
const BOUND: usize = BUDGET / 4 * 5 + 32 * MIB;
/// What the code of a release build takes. That of the build under test is larger, and is not counted.
const RELEASED_CODE: usize = 7 * MIB;

/// `count` records of about `length` bytes, in descending order, each with its key for `KEY` and padding for `PAD`.
fn records(pattern: &str, count: usize, length: usize) -> String {
    let pattern = pattern.replace("PAD", &"x".repeat(length));
    let (before, after) = pattern.split_once("KEY").unwrap();
    (1..=count).rev().map(|key| format!("{before}{key}{after}")).collect()
}

/// Records that are more than the bound. They are long, so that an unoptimised build reads them quickly.
fn bulk(pattern: &str) -> String {
    records(pattern, BOUND / 8000, 8000)
}

/// The most memory that the command held, and how many bytes it printed.
fn peak(input: &str, arguments: &str, budget: usize) -> (usize, usize) {
    let folder = Folder::new(&[("in", input)]);
    let script = format!("exec nestsort {arguments} --memory {budget} --threads 4 --temp-dir . < in");
    let mut child = folder.shell(&script).stdout(Stdio::piped()).spawn().unwrap();
    let (mut output, status_file) = (child.stdout.take().unwrap(), format!("/proc/{}/status", child.id()));
    let (mut peak, mut printed, mut buffer) = (0, 0, vec![0; MIB]);
    // The system forgets the peak when the program ends, which it cannot do while its output is unread.
    while let count @ 1.. = output.read(&mut buffer).unwrap() {
        let status = fs::read_to_string(&status_file).unwrap();
        let bytes = |name| {
            let line = status.lines().find_map(|line| line.strip_prefix(name))?;
            Some(line.trim_end_matches("kB").trim().parse::<usize>().unwrap() << 10)
        };
        peak = bytes("VmHWM:").zip(bytes("RssFile:")).map_or(peak, |(all, code)| all - code + RELEASED_CODE);
        printed += count;
    }
    assert!(child.wait().unwrap().success() && peak > 0, "{script}");
    (peak, printed)
}

#[track_caller]
fn assert_bounded(input: &str, arguments: &str) {
    let (peak, printed) = peak(input, arguments, BUDGET);
    assert_eq!(printed, input.len(), "{arguments}");
    assert!(peak <= BOUND, "{arguments} held {} MiB", peak / MIB);
}

#[test]
fn many_records_fit_only_because_of_the_budget() {
    let (input, arguments) = (bulk("<a k='KEY'>PAD</a>\n"), "sort --at r/a --by @k");
    let input = format!("<r>{input}</r>");
    assert_bounded(&input, arguments);
    assert!(peak(&input, arguments, 1000 * MIB).0 > BOUND);
}

#[test]
fn one_record_with_all_the_children() {
    let input = format!("<r><o k='2'>{}</o><o k='1'/></r>", bulk("<a k='KEY'>PAD</a>"));
    assert_bounded(&input, "sort --at r/o --by @k --at r/o/a --by @k");
}

#[test]
fn text_between_two_records() {
    let input = format!("<r><a k='2'/>{}<a k='1'/><a k='3'/></r>", bulk("<b k='KEY'>PAD</b>"));
    assert_bounded(&input, "sort --at r/a --by @k");
}

#[test]
fn linked_records() {
    let input = format!("<r>{}</r>", bulk("<a id='KEY' up='0'>PAD</a>"));
    assert_bounded(&input, "complex --id @id --parent @up");
}

#[test]
fn many_lists_in_one_parent() {
    let list = |list| records(&format!("<a{list} k='KEY'>PAD</a{list}>"), 20, 5000);
    let (input, paths): (String, String) = (0..400).map(|own| (list(own), format!(" --at r/a{own} --by @k"))).collect();
    assert_bounded(&format!("<r>{input}</r>"), &format!("sort{paths}"));
}

#[test]
fn long_keys_of_nested_records_are_refused_until_the_budget_holds_them() {
    let input = format!("<r>{}{}</r>", records("<a k='PADKEY'>", 100, 60_000), "</a>".repeat(100));
    let (folder, command) = (Folder::new(&[("in.xml", &input)]), "nestsort sort in.xml --at //a --by @k --memory");
    folder.run(&format!("{command} 1M")).exits(4, &["keys of the records that are open", "--memory"]);
    folder.run(&format!("{command} 64M")).prints(&input);
}
