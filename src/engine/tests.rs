//! A scan from a guessed state changes no result, so only a count shows that guesses are of any use.

use std::fmt::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::{Input, Job, Resources};

thread_local! {
    /// How many guesses were right in the runs that this thread started.
    pub(super) static RIGHT_GUESSES: Arc<AtomicUsize> = Arc::default();
}

const BATCH_SIZE: usize = 8192;

/// Sorts records in which `KEY` stands for a number, and asserts that most chunks were scanned from a guess.
#[track_caller]
fn assert_guessed(name: &str, path: &str, key: &str, [head, record, separator, tail]: [&str; 4]) {
    let mut text = head.to_owned();
    for number in 0..5000 {
        let separator = if number > 0 { separator } else { "" };
        write!(text, "{separator}{}", record.replace("KEY", &(number * 7919 % 5000).to_string())).unwrap();
    }
    text += tail;
    let resources = Resources { threads: Some(2), ..Resources::default() };
    let job = Job::builder().at(path).by(key).resources(resources).build().unwrap().with_batch_size(BATCH_SIZE);
    crate::sort_inputs(&job, [Input::reader(name, text.as_bytes())], std::io::sink()).unwrap();
    let (right, chunks) = (RIGHT_GUESSES.with(|count| count.swap(0, Relaxed)), text.len() / BATCH_SIZE);
    assert!(right > chunks / 2, "{name}: {right} guesses were right in {chunks} chunks");
}

#[test]
fn most_chunks_are_scanned_from_a_guess() {
    let object = r#"{"k": KEY, "note": "},{", "lines": [{"k": 1}]}"#;
    assert_guessed("in.csv", ".", "k", ["k,note,more\n", "KEY,\"a, b\",some more text", "\r\n", "\n"]);
    assert_guessed("in.jsonl", ".", "k", ["", object, "\n", "\n"]);
    assert_guessed("in.json", "orders", "k", ["{\"orders\": [\n  ", object, ",\n  ", "\n]}"]);
    assert_guessed("in.xml", "r/o", "@k", ["<r>\n  ", "<o k='KEY'><line>1</line></o>", "\n  ", "\n</r>"]);
}
