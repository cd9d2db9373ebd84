//! Readers and writers that panic, and inputs whose first record is longer than what is read to recognise them.

use std::io::{self, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use nestsort::{Input, Job};

use crate::model::run::{Bytes, Setup, files, job};

/// More than is read at first to recognise an input.
const LONG: usize = 300 << 10;

/// Passes on `left` bytes, and then panics.
struct Fuse<T> {
    inner: T,
    left: usize,
}

impl<T> Fuse<T> {
    fn pass(&mut self, wanted: usize) -> usize {
        assert!(self.left > 0, "the caller's own panic");
        let count = wanted.min(self.left);
        self.left -= count;
        count
    }
}

impl<T: Read> Read for Fuse<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.pass(buffer.len().min(4096));
        self.inner.read(&mut buffer[..count])
    }
}

impl<T: Write> Write for Fuse<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.pass(bytes.len());
        self.inner.write(&bytes[..count])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Asserts that the panic reaches the caller, that no thread waits for ever, and that the job can be used again.
fn assert_panic_reaches_the_caller(reader_lasts: usize, writer_lasts: usize) {
    let line = |key| format!("{{\"k\":{key},\"v\":[2,1],\"pad\":\"{}\"}}\n", "x".repeat(1000));
    let input: String = (0..600).rev().map(line).collect();
    let sort = |job: &Job, input: &str, reader_lasts, writer_lasts| {
        let reader = Input::reader("in.jsonl", Fuse { inner: input.as_bytes(), left: reader_lasts });
        nestsort::sort_inputs(job, [reader], Fuse { inner: io::sink(), left: writer_lasts }).map(|_| ())
    };
    let (finished, has_finished) = mpsc::channel::<()>();
    let runs = thread::spawn(move || {
        let _finished = finished;
        // With no keys at the top, the output is written while the input is read.
        for flags in ["--by k", "--at v --by ."] {
            for setup in [Setup::batches(8000, 1), Setup::batches(8000, 4), Setup::batches(8000, 4).memory(50_000)] {
                let job = setup.job(&job(flags)).unwrap();
                let outcome = catch_unwind(AssertUnwindSafe(|| sort(&job, &input, reader_lasts, writer_lasts)));
                assert!(outcome.is_err(), "{flags} {setup:?} gave {outcome:?}");
                sort(&job, &line(1), usize::MAX, usize::MAX).unwrap();
            }
        }
    });
    assert_eq!(has_finished.recv_timeout(Duration::from_secs(600)), Err(RecvTimeoutError::Disconnected), "a run hangs");
    runs.join().unwrap();
}

#[test]
fn a_reader_that_panics() {
    for lasts in [0, LONG + 100_000] {
        assert_panic_reaches_the_caller(lasts, usize::MAX);
    }
}

#[test]
fn a_writer_that_panics() {
    for lasts in [0, LONG + 100_000] {
        assert_panic_reaches_the_caller(usize::MAX, lasts);
    }
}

/// Joins inputs in which `PAD` stands for a long text, and `GAP` for as many blanks.
#[track_caller]
fn assert_long(extension: &str, flags: &str, inputs: &[&str], output: &str) {
    let long = |text: &&str| text.replace("PAD", &"x".repeat(LONG)).replace("GAP", &" ".repeat(LONG));
    let files = files(extension, &inputs.iter().map(long).collect::<Vec<_>>());
    let outcome = Setup::batches(50_000, 2).outcome(&job(flags), &files).map(|(bytes, _)| bytes);
    assert_eq!(outcome, Ok(Bytes(long(&output).into())), "{flags} {inputs:?}");
}

#[test]
fn a_long_first_record_is_sorted_like_any_other() {
    let (long, short) = (r#"{"p":"PAD","k":2}"#, r#"{"k":1}"#);
    assert_long("txt", "--by k", &[&format!("{long}\n{short}\n")], &format!("{short}\n{long}\n"));
    assert_long("txt", "--by k", &[&format!("GAP[{long},{short}]")], &format!("GAP[{short},{long}]"));
    assert_long("txt", "--by @k", &["<r><a p='PAD' k='2'/><a k='1'/></r>"], "<r><a k='1'/><a p='PAD' k='2'/></r>");
    assert_long("txt", "--by k", &["PAD;k\r\nb;2\r\na;1\r\n"], "PAD;k\r\na;1\r\nb;2\r\n");
    assert_long("txt", "--no-header --by #2", &["\"PAD\n\";2\na;1\n"], "a;1\n\"PAD\n\";2\n");
}

#[test]
fn a_long_first_record_is_joined_like_any_other() {
    let [long, short, other] = [r#"{"p":"PAD","k":2}"#, r#"{"k":1}"#, r#"{"k":3}"#];
    for (extension, end) in [("json", "\n"), ("txt", "\n"), ("jsonl", "\r\n")] {
        let inputs = [&*format!("{long}{end}{short}{end}"), &format!("{other}{end}{short}{end}")];
        assert_long(extension, "--by k", &inputs, &format!("{short}{end}{short}{end}{long}{end}{other}{end}"));
    }
    assert_long("csv", "--no-header --by #2", &["PAD,2\r\n", "a,1\r\n"], "a,1\r\nPAD,2\r\n");
    let inputs = ["<r h='PAD'><a k='2'/></r>", "<r h='PAD'><a k='1'/></r>"];
    assert_long("xml", "--by @k", &inputs, "<r h='PAD'><a k='1'/><a k='2'/></r>");
}

#[test]
fn a_series_of_objects_is_the_joined_list_however_long_the_first_is() {
    let [long, short] = [r#"{"p":"PAD","v":[2,1]}"#, r#"{"v":[4,3]}"#];
    let inputs = [&*format!("{long}\n{short}\n"), &format!("{short}\n{short}\n")];
    let output = "{\"p\":\"PAD\",\"v\":[1,2]}\n".to_owned() + &"{\"v\":[3,4]}\n".repeat(3);
    assert_long("json", "--record-ordering all-records --at v --by .", &inputs, &output);
}
