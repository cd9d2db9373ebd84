//! A scan from a guessed state changes no result, so only a count shows that guesses are of any use.

use std::fmt::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::{Format, Input, InputSettings, Job, JobBuilder, Resources};

thread_local! {
    /// How many guesses were right in the runs that this thread started.
    pub(super) static RIGHT_GUESSES: Arc<AtomicUsize> = Arc::default();
}

const BATCH_SIZE: usize = 8192;

/// Sorts records in which `KEY` stands for a number, and asserts that most chunks were scanned from a guess.
#[track_caller]
fn assert_guessed(name: &str, path: &str, key: &str, parts: [&str; 4]) {
    assert_guessed_by(name, Job::builder().at(path).by(key), parts);
}

#[track_caller]
fn assert_guessed_by(name: &str, job: JobBuilder, [head, record, separator, tail]: [&str; 4]) {
    let mut text = head.to_owned();
    for number in 0..5000 {
        let separator = if number > 0 { separator } else { "" };
        write!(text, "{separator}{}", record.replace("KEY", &format!("{}", 1000 + number * 7919 % 5000))).unwrap();
    }
    text += tail;
    let resources = Resources { threads: Some(2), ..Resources::default() };
    let job = job.resources(resources).build().unwrap().with_batch_size(BATCH_SIZE);
    crate::sort_inputs(&job, [Input::reader(name, text.as_bytes())], std::io::sink()).unwrap();
    let (right, chunks) = (RIGHT_GUESSES.with(|count| count.swap(0, Relaxed)), text.len() / BATCH_SIZE);
    assert!(right > chunks * 3 / 4, "{name}: {right} guesses were right in {chunks} chunks");
}

#[test]
fn most_chunks_are_scanned_from_a_guess() {
    let object = r#"{"k": KEY, "note": "},{", "lines": [{"k": 1}]}"#;
    assert_guessed("in.csv", ".", "k", ["k,note,more\n", "KEY,\"a, b\",some more text", "\r\n", "\n"]);
    assert_guessed("in.jsonl", ".", "k", ["", object, "\n", "\n"]);
    assert_guessed("in.json", "orders", "k", ["{\"orders\": [\n  ", object, ",\n  ", "\n]}"]);
    assert_guessed("in.xml", "r/o", "@k", ["<r>\n  ", "<o k='KEY'><line>1</line></o>", "\n  ", "\n</r>"]);
}

#[test]
fn so_are_those_of_members_and_of_records_with_followers_or_sections() {
    let (all_members, lines) = (|| Job::builder().at("//").members(), || Job::builder().at("r/o").by("@k"));
    let object = r#"{"k": KEY, "c": "x", "b": 1, "lines": [{"z": 1, "y": 2, "x": 3}]}"#;
    assert_guessed_by("all.json", all_members(), ["{\"orders\": [", object, ",", "]}"]);
    assert_guessed_by("one.json", all_members(), ["{\n", r#""nameKEY": "some text""#, ",\n", "\n}"]);
    assert_guessed_by("with.xml", lines().with("n"), ["<r>", "<o k='KEY'/><n>a note</n>", "", "</r>"]);
    assert_guessed_by("bare.xml", lines(), ["<r>", "<o k='KEY'>a line</o>", "", "</r>"]);
    let section = "<o k='KEY'/>\n".repeat(12);
    assert_guessed_by("sections.xml", lines().sections(), ["<r>\n", &section, "\n", "</r>"]);
}

#[test]
fn so_are_those_of_bank_and_edi_files() {
    let fixed = |type_column, record_length| {
        Job::builder().input(InputSettings {
            format: Some(Format::Fixed),
            type_column,
            record_length,
            ..Default::default()
        })
    };
    assert_guessed_by("lines", fixed(None, None).by("#1-4"), ["", "KEY and some more text", "\n", "\n"]);
    assert_guessed_by("length", fixed(None, Some(22)).by("#1-4"), ["", "KEY and sôme möre téx", "", ""]);
    let entries = fixed(Some(1), None).at("5/6").by("#2-5").with("7");
    assert_guessed_by("nacha", entries, ["5batch\n", "6KEY entry\n7one\n7two", "\n", "\n"]);
    assert_guessed("in.x12", "ST", "BEG/#1", ["", "ST*850~BEG*KEY~N1*ST*Depot~PO1*1~PO1*2~SE*6~", "", ""]);
    let lines = || Job::builder().at("UNH/LIN").by("#1").with("FTX");
    assert_guessed_by("one.edi", lines(), ["UNH+1'", "LIN+KEY'FTX+it?'LIN+1?''", "", "UNT'"]);
    assert_guessed_by("many.edi", lines(), ["", "UNB+A'UNH+1'LIN+KEY'LIN+1'FTX+a'LIN+2'UNT'UNZ'", "\n", ""]);
}
