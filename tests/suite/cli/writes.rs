//! Several inputs and outputs, and writes that fail or are cut short.

#![cfg(target_os = "linux")]

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use crate::common::Folder;

const UNSORTED: &str = "k\n2\n1\n";
const SORTED: &str = "k\n1\n2\n";

fn rows(keys: impl Iterator<Item = usize>) -> String {
    keys.fold("k,text\n".to_owned(), |rows, key| rows + &format!("{key},{:90}\n", "x"))
}

/// Holds `big.csv`, which is larger than any pipe, and `old.csv`.
fn big_folder() -> Folder {
    Folder::new(&[("big.csv", &rows((0..20_000).rev())), ("old.csv", "old")])
}

#[track_caller]
fn assert_untouched(folder: &Folder) {
    assert_eq!(folder.names(), ["big.csv", "old.csv"]);
    assert_eq!(folder.read("old.csv"), "old");
    assert!(folder.read("big.csv") == rows((0..20_000).rev()));
}

#[test]
fn every_output_gets_all_inputs() {
    let folder = Folder::new(&[("a.csv", UNSORTED), ("b.csv", "k\n0\n")]);
    let joined = "k\n0\n1\n2\n3\n";
    let call = "nestsort sort a.csv - b.csv --by k -o copy.csv -o - -o a.csv -o packed.csv.gz";
    folder.run(&format!("printf 'k\\n3\\n' | {call}")).succeeds().prints(joined);
    assert_eq!([folder.read("copy.csv"), folder.read("a.csv")], [joined; 2]);
    folder.run("gunzip < packed.csv.gz").succeeds().prints(joined);
}

#[test]
fn a_thousand_inputs_need_few_descriptors() {
    let folder = Folder::new(&[]);
    (0..1000).for_each(|file| folder.write(&format!("{file}.csv"), rows([file + 1000, file].into_iter())));
    folder.run("ulimit -n 128; nestsort sort *.csv --by k").succeeds().prints(&rows(0..2000));
    folder
        .run("ulimit -n 128; nestsort sort *.csv --by k -i 2> /dev/null && nestsort sort *.csv --by k --check")
        .succeeds();
    assert_eq!(folder.read("999.csv"), rows([999, 1999].into_iter()));
    assert_eq!(folder.names().len(), 1000);
}

#[test]
fn in_place_keeps_links_and_permissions_and_spares_a_sorted_file() {
    let folder = Folder::new(&[("real.csv", UNSORTED), ("done.csv", SORTED)]);
    folder.run("chmod 640 real.csv && ln -s real.csv link.csv && touch -d @5 done.csv").succeeds();
    let before = fs::metadata(folder.path("done.csv")).unwrap();
    let ran = folder.run("nestsort sort -i link.csv done.csv --by k");
    assert_eq!(ran.exits(0, &[]).prints("").stderr(), "nestsort: changed link.csv\n");

    assert!(folder.path("link.csv").is_symlink());
    assert_eq!(folder.read("real.csv"), SORTED);
    assert_eq!(fs::metadata(folder.path("real.csv")).unwrap().mode() & 0o777, 0o640);
    let after = fs::metadata(folder.path("done.csv")).unwrap();
    assert_eq!((after.ino(), after.mtime()), (before.ino(), 5));
    assert_eq!(folder.names(), ["done.csv", "link.csv", "real.csv"]);
}

#[test]
fn in_place_notices_every_kind_of_change() {
    for (flags, before, after) in [
        ("--by '.(number)' --unique", "[1,1,2]", "[1,2]"),
        ("--limit 1", "[1,2]", "[1]"),
        ("--by k --at v --by .", r#"[{"k":1,"v":[2,1]}]"#, r#"[{"k":1,"v":[1,2]}]"#),
        ("--by . --max-records 2", "[3,4,1,2]", "[1,2,3,4]"),
    ] {
        let folder = Folder::new(&[("a.json", before)]);
        folder.run(&format!("nestsort sort -i a.json {flags}")).exits(0, &[]);
        assert_eq!(folder.read("a.json"), after);
    }
}

#[test]
fn in_place_changes_no_file_if_one_fails() {
    let folder = Folder::new(&[("z.csv", "k\n\"2")]);
    (0..20).for_each(|file| folder.write(&format!("{file}.csv"), UNSORTED));
    folder.run("nestsort sort -i *.csv --by k --report report.json").exits(3, &["z.csv:2:"]);
    folder.run("nestsort sort -i 0.csv gone.csv --by k").exits(4, &["gone.csv"]);
    assert_eq!(folder.names().len(), 21);
    assert!((0..20).all(|file| folder.read(&format!("{file}.csv")) == UNSORTED));
}

#[test]
fn a_failed_write_is_exit_4_and_changes_no_file() {
    let folder = big_folder();
    let sort = "nestsort sort big.csv --by k";
    for (script, word) in [
        (format!("{sort} > /dev/full"), "standard output"),
        (format!("{sort} --report old.csv > /dev/full"), "standard output"),
        (format!("{sort} -o old.csv -o /dev/full"), "/dev/full"),
        (format!("{sort} -o old.csv -o new.csv --report /dev/full"), "/dev/full"),
        (format!("{sort} -o old.csv -o nowhere/new.csv"), "nowhere/new.csv"),
        (format!("{sort} -o old.csv -o ."), "folder"),
        (format!("{sort} -o old.csv -o >(true)"), "Broken pipe"),
        (format!("ulimit -f 100; {sort} -o old.csv"), "old.csv"),
        (format!("ulimit -f 1; {sort} -o new.csv.gz"), "new.csv.gz"),
        (format!("ulimit -f 100; {sort} -o big.csv"), "big.csv"),
        (format!("ulimit -f 100; {sort} -i"), "big.csv"),
        (format!("ulimit -f 100; {sort} -o old.csv --max-records 100 --temp-dir ."), "--temp-dir"),
        (format!("{sort} -o old.csv --max-records 100 --temp-dir nowhere"), "nowhere"),
        (format!("NESTSORT_TEMP_DIR=old.csv {sort} -o new.csv --max-records 100"), "--temp-dir"),
        ("nestsort --help > /dev/full".to_owned(), "standard output"),
        ("nestsort man > /dev/full".to_owned(), "standard output"),
    ] {
        folder.run(&script).exits(4, &[word]);
        assert_untouched(&folder);
    }
}

#[test]
fn a_failing_standard_error_does_not_change_the_exit_code() {
    Folder::new(&[("a.csv", UNSORTED)]).run("nestsort sort a.csv --by k --check 2> /dev/full").exits(1, &[]);
}

#[test]
fn a_kill_leaves_nothing_behind() {
    let folder = big_folder();
    let script = "exec nestsort sort --by k -o old.csv -o new.csv --report report.json --max-records 100 --temp-dir .";
    let mut child = folder.shell(script).stdin(Stdio::piped()).spawn().unwrap();
    // This is more than the pipe holds, so the run is under way once it is written.
    child.stdin.as_mut().unwrap().write_all(rows(0..50_000).as_bytes()).unwrap();
    assert_untouched(&folder);
    child.kill().unwrap();
    child.wait().unwrap();
    assert_untouched(&folder);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = big_folder();
    folder.run("nestsort sort big.csv --by k | head -n 1").succeeds().prints("k,text\n");
    folder.run("nestsort sort big.csv --by k -o /dev/stdout | head -n 1").succeeds().prints("k,text\n");
    for call in ["--help", "man", "completions bash", "inspect old.csv"] {
        let (_, closed) = io::pipe().unwrap();
        let output = folder.shell(&format!("nestsort {call}")).stdout(closed).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()), "{call}");
    }
}

#[test]
fn a_closed_pipe_loses_no_named_output() {
    let folder = big_folder();
    folder.run("nestsort sort big.csv --by k -o - -o old.csv | head -n 1").succeeds();
    assert!(folder.read("old.csv") == rows(0..20_000));
    folder.run("nestsort sort big.csv --by k --report report.json | head -n 1").succeeds();
    assert!(folder.read("report.json").contains("20000"));
}

#[cfg(target_os = "linux")]
#[test]
fn an_open_quote_that_exhausts_memory_is_an_error_not_an_abort() {
    let folder = Folder::new(&[("old.csv", SORTED)]);
    let endless =
        "(printf 'k\\n\"'; yes 'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx' || true)";
    let sort = "(ulimit -d 24000; nestsort sort --by k --threads 1 -o old.csv)";
    folder.run(&format!("{endless} | {sort}")).exits(3, &["memory ran out", "quote"]);
    assert_eq!(folder.read("old.csv"), SORTED);
}

#[test]
fn a_signal_leaves_no_hidden_file() {
    for (name, number) in [("INT", 2), ("TERM", 15)] {
        let folder = big_folder();
        // Past the sixteenth, drafts have names, as all do on a file system with no unnamed files.
        let script = "exec env --default-signal nestsort sort --by k -o old.csv -o{1..20}.csv";
        let mut child = folder.shell(script).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.as_mut().unwrap().write_all(rows(0..50_000).as_bytes()).unwrap();
        assert!(folder.names().iter().any(|name| name.starts_with(".nestsort-")));
        folder.run(&format!("kill -{name} {}", child.id())).succeeds();
        // This also ends the input, as Ctrl-C does in a pipeline.
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.signal(), Some(number));
        assert!(String::from_utf8(output.stderr).unwrap().contains("no file has changed"));
        assert_untouched(&folder);
    }
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let folder = big_folder();
    let mut child =
        folder.shell("trap '' HUP; exec nestsort sort --by k -o old.csv").stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(rows(0..50_000).as_bytes()).unwrap();
    folder.run(&format!("kill -HUP {}", child.id())).succeeds();
    assert!(child.wait().unwrap().success());
    assert!(folder.read("old.csv") == rows(0..50_000));
}

#[test]
fn rows_that_are_appended_during_a_run_are_not_overwritten() {
    let folder = Folder::new(&[("a.csv", UNSORTED)]);
    // The pipe is opened once a.csv has been read.
    let script = "mkfifo late.csv; (echo 7 >> a.csv; echo k) > late.csv & nestsort sort a.csv late.csv --by k -o a.csv";
    folder.run(script).exits(4, &["a.csv changed"]);
    assert_eq!(folder.read("a.csv"), format!("{UNSORTED}7\n"));
    assert_eq!(folder.names(), ["a.csv", "late.csv"]);
}

#[test]
fn descriptors_obey_the_rules_of_their_files() {
    let folder =
        Folder::new(&[("a.csv", UNSORTED), ("b.csv", UNSORTED), ("job.json", r#"{"transactions":{".":{"limit":1}}}"#)]);
    for (call, code, word) in [
        ("-i /dev/stdin --by k < a.csv", 2, "cannot replace"),
        ("-i /dev/fd/3 --by k 3<> a.csv", 2, "cannot replace"),
        ("- /dev/stdin --by k < a.csv", 2, "only once"),
        ("a.csv --by k -o /dev/fd/3 3>> a.csv", 2, "redirected to a.csv"),
        ("/dev/stdin --by k -o /dev/fd/1 < a.csv >> a.csv", 2, "redirected"),
        ("/dev/fd/3 --by k --report a.csv 3< a.csv", 2, "is an input"),
        ("b.csv --by k -o a.csv -o /dev/fd/3 3>> a.csv", 2, "redirected to a.csv"),
        ("b.csv --by k -o /dev/stdin < a.csv", 4, "read-only"),
        ("--by k -o a.csv <&-", 4, "cannot read"),
        ("/dev/stdin --by k -o a.csv 0>> b.csv", 4, "cannot read"),
        ("--by k -o a.csv < .", 4, "cannot read"),
        ("a.csv --by k >&-", 4, "standard output"),
        ("a.csv --job job.json >> job.json", 2, "is the job"),
        ("-i job.json --job job.json", 2, "is the job"),
    ] {
        folder.run(&format!("nestsort sort {call}")).exits(code, &[word]);
        assert_eq!([folder.read("a.csv"), folder.read("b.csv")], [UNSORTED; 2], "{call}");
    }
}

#[test]
fn records_that_are_set_aside_must_arrive() {
    let folder = Folder::new(&[("a.csv", "id,up\na,\nx,gone\n"), ("schema.toml", "roots = ['A']\n")]);
    let (_, closed) = io::pipe().unwrap();
    let output =
        folder.shell("nestsort complex -i a.csv --id id --parent up --errors -").stdout(closed).output().unwrap();
    assert_eq!(output.status.code(), Some(4));
    assert_eq!(folder.read("a.csv"), "id,up\na,\nx,gone\n");
    folder.run("nestsort complex a.csv --schema schema.toml --errors schema.toml").exits(2, &["is the job"]);
}

#[test]
fn a_limit_on_addresses_is_shared_among_fewer_threads() {
    let script = "ulimit -v 1000000; nestsort sort big.csv --by k --threads 16 -o out.csv.gz && gunzip < out.csv.gz";
    big_folder().run(script).succeeds().prints(&rows(0..20_000));
}

#[test]
fn the_deepest_records_need_no_large_stack() {
    let nested = |level: &str, end: &str| format!("<r>{}{}</r>", level.repeat(998), end.repeat(998));
    let folder = Folder::new(&[("deep.xml", &nested("<a k='2'/><a k='1'>", "</a>"))]);
    let sorted = nested("<a k='1'>", "</a><a k='2'/>");
    folder.run("ulimit -s 256; nestsort sort deep.xml --at //a --by @k").succeeds().prints(&sorted);
}

#[test]
fn many_gzip_outputs_are_compressed_once() {
    let folder = big_folder();
    folder.run("ulimit -d 60000; nestsort sort big.csv --by k --memory 1M --threads 2 -o{1..500}.gz").succeeds();
    folder.run("cmp 1.gz 500.gz && gunzip < 500.gz").succeeds().prints(&rows(0..20_000));
}

#[test]
fn a_link_to_standard_output_keeps_its_place_in_a_file() {
    let folder = Folder::new(&[("a.csv", UNSORTED)]);
    folder
        .run("ln -s /dev/stdout link; (echo before; nestsort sort a.csv --by k -o link; echo after) > log")
        .succeeds();
    assert_eq!(folder.read("log"), format!("before\n{SORTED}after\n"));
}
