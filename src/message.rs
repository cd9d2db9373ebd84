//! Errors and notices as they are shown to people and to programs.

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use crate::error::text::{printable, quoted};
use crate::error::{Error, ErrorCode, ProblemCode};
use crate::report::Report;

/// One error or notice. `--message-format json` prints each as one line of standard error.
///
/// `message` and `hint` are safe to show on a terminal. `file`, `field` and `value` are as the user gave them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(title = "nestsort message")]
#[non_exhaustive]
pub struct Message {
    /// Whether something failed.
    pub level: Level,
    /// What happened. Later releases keep these words, and may add others.
    pub code: MessageCode,
    /// What happened, in words that may change.
    pub message: String,
    /// What to do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// The file that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The line in that file, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    /// The character within that line, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u64>,
    /// The number of the record, among those of its transaction in its input, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub record: Option<u64>,
    /// The name of the field.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// The value at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// How many records or values a notice counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<u64>,
}

/// Whether a message tells of a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Level {
    /// The call failed.
    Error,
    /// The call did something that is worth knowing.
    Notice,
}

/// What a message is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(untagged)]
#[non_exhaustive]
pub enum MessageCode {
    /// An error.
    Error(ErrorCode),
    /// One mistake of a job.
    Problem(ProblemCode),
    /// A notice.
    Notice(NoticeCode),
}

/// What a notice is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum NoticeCode {
    /// `unique` or `limit` left records out.
    Dropped,
    /// Bad or unmatched records were set aside.
    SetAside,
    /// Invalid values were sorted as null.
    InvalidAsNull,
    /// A file was replaced in place.
    Changed,
    /// An optional path or key was never found.
    Absent,
    /// A job is valid.
    Valid,
}

impl Message {
    /// A notice. Control characters in `message` are escaped.
    pub fn notice(code: NoticeCode, message: impl AsRef<str>) -> Self {
        Self::new(Level::Notice, MessageCode::Notice(code), printable(message.as_ref()))
    }

    /// The same message, about `file`.
    #[must_use]
    pub fn about(self, file: &Path) -> Self {
        Self { file: Some(file.display().to_string()), ..self }
    }

    fn new(level: Level, code: MessageCode, message: String) -> Self {
        let (hint, file, line, column, record, field, value, count) = Default::default();
        Self { level, code, message, hint, file, line, column, record, field, value, count }
    }

    fn counting(count: u64, code: NoticeCode, message: String) -> Option<Self> {
        (count > 0).then(|| Self { count: Some(count), ..Self::notice(code, message) })
    }
}

impl Error {
    /// This error as one message, or as one for each of its [problems](Self::problems).
    pub fn messages(&self) -> Vec<Message> {
        if self.problems().is_empty() {
            return vec![Message {
                hint: self.hint().map(str::to_owned),
                file: self.place().map(|place| place.file.clone()),
                line: self.place().map(|place| place.line),
                column: self.place().map(|place| place.column),
                record: self.record(),
                field: self.field().map(str::to_owned),
                value: self.value().map(str::to_owned),
                ..Message::new(Level::Error, MessageCode::Error(self.code()), self.message().to_owned())
            }];
        }
        let messages = self.problems().iter().map(|problem| Message {
            hint: problem.hint.clone(),
            file: problem.file.clone(),
            line: problem.line,
            column: problem.column,
            ..Message::new(Level::Error, MessageCode::Problem(problem.code), problem.message.clone())
        });
        messages.collect()
    }
}

impl Report {
    /// What the result does not show: the records that it lacks, and the values that were not sorted by.
    pub fn notices(&self) -> Vec<Message> {
        let mut notices = Vec::new();
        for (name, counts) in &self.transactions {
            let at = if name == "." { String::new() } else { format!(" at {name}") };
            let dropped = format!("dropped {} of {}{at}", counts.dropped, counted(counts.read, "record"));
            notices.extend(Message::counting(counts.dropped, NoticeCode::Dropped, dropped));
            let set_aside = format!("set aside {} of {}{at}", counts.set_aside, counted(counts.read, "record"));
            notices.extend(Message::counting(counts.set_aside, NoticeCode::SetAside, set_aside));
        }
        for key in &self.invalid {
            let at = if key.transaction == "." { String::new() } else { format!(" at {}", key.transaction) };
            let (values, first) = (counted(key.count, "invalid value"), quoted(&key.first));
            let message = format!("sorted {values} of field {}{at} as null, such as {first}", key.field);
            let notice = Message::counting(key.count, NoticeCode::InvalidAsNull, message);
            notices.extend(notice.map(|notice| Message {
                field: Some(key.field.clone()),
                value: Some(key.first.clone()),
                ..notice
            }));
        }
        let unmatched = self.unmatched.unwrap_or(0);
        let message = format!("{} unmatched", counted(unmatched, "record"));
        notices.extend(Message::counting(unmatched, NoticeCode::SetAside, message));
        notices
    }
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
