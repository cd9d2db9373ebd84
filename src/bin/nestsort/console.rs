//! What goes to standard error, and the exit codes.

use std::fmt::Display;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use clap::builder::styling::{AnsiColor, Style};
use nestsort::{Error, ErrorCode, ErrorKind, Report, Result, printable};

use super::streams;

const ALARM: Style = AnsiColor::Red.on_default().bold();

/// How the process ends. Of several outcomes, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Done = 0,
    Unsorted = 1,
    Job = 2,
    Data = 3,
    System = 4,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// Tells the user what failed.
pub fn failure(error: &Error) -> Exit {
    let error = error.with_spelling(as_flag);
    let message = error.message();
    match error.place() {
        // Each of a job's problems has a place and a label of its own.
        _ if !error.problems().is_empty() => say(message.split("\n\n").map(highlight).collect::<Vec<_>>().join("\n\n")),
        Some(place) => say(format_args!("{place}: {ALARM}error{ALARM:#}: {message}")),
        None => note(format_args!("{ALARM}error{ALARM:#}: {message}")),
    }
    if let Some(hint) = error.hint() {
        say(format_args!("help: {hint}"));
    }
    match error.kind() {
        ErrorKind::Unsorted => Exit::Unsorted,
        ErrorKind::Job => Exit::Job,
        ErrorKind::Data => Exit::Data,
        _ => Exit::System,
    }
}

/// A setting as the flag that states it, ready to paste into a shell.
fn as_flag(setting: &str, value: Option<&str>) -> String {
    let is_plain = |value: &str| value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/.,:=_-+@".contains(&byte));
    let flag = match (setting, value) {
        ("header", Some("true")) => return "--header".to_owned(),
        ("header", Some("false")) => return "--no-header".to_owned(),
        ("namespaces", _) => "ns",
        _ => setting,
    };
    match value {
        None => format!("--{flag}"),
        Some(value) if is_plain(value) && !value.is_empty() => format!("--{flag} {value}"),
        Some(value) => format!("--{flag} '{}'", value.replace('\'', r"'\''")),
    }
}

fn highlight(problem: &str) -> String {
    problem.replacen("error[", &format!("{ALARM}error{ALARM:#}["), 1)
}

/// Prints the help, the version, or what is wrong with the arguments.
pub fn usage(answer: &clap::Error) -> Result<Exit> {
    let printed = answer.print();
    if answer.use_stderr() { Ok(Exit::Job) } else { streams::printed(printed) }
}

/// Counts the records that the result lacks.
pub fn losses(report: &Report) {
    for (name, counts) in report.transactions.iter().filter(|(_, counts)| counts.dropped > 0) {
        let at = if name == "." { String::new() } else { format!(" at {}", printable(name)) };
        note(format_args!("dropped {} of {}{at}", counts.dropped, records(counts.read)));
    }
    if let Some(unmatched @ 1..) = report.unmatched {
        note(format_args!("{} unmatched", records(unmatched)));
    }
}

fn records(count: u64) -> String {
    format!("{count} record{}", if count == 1 { "" } else { "s" })
}

pub fn note(message: impl Display) {
    say(format_args!("nestsort: {message}"));
}

fn say(message: impl Display) {
    // There is nowhere to report that standard error fails.
    let _ = anstream::stderr().write_all(format!("{message}\n").as_bytes());
}

/// A file's name, as messages show it.
pub fn name(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

/// The error of a call that is wrong, whatever the data.
pub fn refuse<T>(message: impl Into<String>) -> Result<T> {
    Err(Error::new(ErrorCode::InvalidCall, message))
}
