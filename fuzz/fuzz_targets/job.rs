//! Job text: paths, keys, names of followers, TOML and JSON.

#![no_main]

use libfuzzer_sys::fuzz_target;
use nestsort::{ErrorKind, Job, JobSpec, ProblemCode, Result};

fuzz_target!(|text: &str| {
    // A job that names a schema or an order file would read it. An escape could spell those names too.
    if ["schema", "file", "\\u", "\\x"].iter().any(|word| text.to_ascii_lowercase().contains(word)) {
        return;
    }
    match text.trim_start().chars().next() {
        Some('{') => as_file(text, Job::from_json(text), serde_json::from_str(text).ok()),
        _ if text.contains(['\n', '=']) && !text.contains('(') => {
            as_file(text, Job::from_toml(text), toml::from_str(text).ok());
        }
        _ => as_flags(text),
    }
});

/// `spec` is what serde alone makes of the text.
fn as_file(text: &str, outcome: Result<Job>, spec: Option<JobSpec>) {
    check_refusal(&outcome);
    let problems = outcome.as_ref().err().map_or(&[][..], |error| error.problems());
    for span in problems.iter().filter_map(|problem| problem.span.clone()) {
        assert!(text.get(span).is_some(), "a problem lies outside the text");
    }
    let Some(spec) = spec else { return };
    // serde reads a table from an array, and a map with a name twice. A job file may do neither.
    if outcome.is_ok() {
        let json = serde_json::to_string(&spec).unwrap();
        Job::from_json(&json).expect("the same job in JSON");
        Job::new(spec).expect("the same job in code");
    } else if !text.trim_start().starts_with('{') {
        assert!(problems.iter().all(|problem| problem.code != ProblemCode::Syntax), "valid TOML was refused");
    }
}

fn as_flags(text: &str) {
    let builder = text.split('\t').enumerate().fold(Job::builder(), |builder, (index, argument)| match index % 6 {
        0 | 2 => builder.by(argument),
        1 => builder.at(argument),
        3 => builder.with(argument),
        4 => builder.group_by(argument).limit(1),
        _ => builder.at(argument).members().sections(),
    });
    check_refusal(&builder.build());
    if !text.is_empty() {
        let name = format!("'{}'", text.replace('\'', "''"));
        Job::builder().at(&name).by(&name).build().expect("any name can be quoted");
    }
}

fn check_refusal(outcome: &Result<Job>) {
    let Err(error) = outcome else { return };
    assert_eq!(error.kind(), ErrorKind::Job);
    assert!(!error.problems().is_empty());
    let message = error.to_string();
    assert!(!message.contains(|letter: char| letter.is_control() && letter != '\n'), "{message:?}");
}
