//! The one error type, and the problems that a job can have.

use std::fmt;
use std::io;
use std::ops::Range;

use schemars::JsonSchema;
use serde::Serialize;

use crate::message::printable;

/// The result of any call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Who has to act on an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// A check found records out of order.
    Unsorted,
    /// The call or the job is wrong, whatever the data.
    Job,
    /// The input is malformed or does not fit the job.
    Data,
    /// The system failed: a missing file, a full disk.
    System,
}

/// A position in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The file's name as it was given.
    pub file: String,
    /// The line, from 1.
    pub line: u64,
    /// The character within the line, from 1.
    pub column: u64,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", printable(&self.file), self.line, self.column)
    }
}

/// The kinds of mistake that a job can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ProblemCode {
    /// A transaction's sort keys are not 1, 2, 3 and so on.
    KeyGap,
    /// Two fields share a sort key.
    KeyDuplicate,
    /// A binary field has a sort key.
    KeyBinary,
    /// A key has no type.
    KeyUntyped,
    /// The job would do nothing.
    NoKeys,
    /// A transaction's parent is not in the job.
    UnknownParent,
    /// Transactions are each other's parents.
    ParentCycle,
    /// A setting is misspelt.
    UnknownSetting,
    /// A setting has a wrong value, or clashes with another.
    BadValue,
    /// The file is not TOML or JSON, or gives a name twice.
    Syntax,
}

impl fmt::Display for ProblemCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// One mistake in a job.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Problem {
    /// The kind of mistake.
    pub code: ProblemCode,
    /// What is wrong, and how to mend it.
    pub message: String,
    /// The line in the job file, from 1. Null for a job that was not read from text.
    pub line: Option<u64>,
    /// The character within that line, from 1.
    pub column: Option<u64>,
    /// The bytes of the job file that are at fault.
    #[serde(skip)]
    pub span: Option<Range<usize>>,
}

/// Why a call failed: a kind, a place where there is one, and a message that says what to do.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(Box<Details>);

#[derive(Debug, thiserror::Error)]
#[error("{}{message}", place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default())]
struct Details {
    kind: ErrorKind,
    place: Option<Place>,
    message: String,
    problems: Vec<Problem>,
    cause: Option<io::ErrorKind>,
}

impl Error {
    /// An error of the given kind, with no place.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, place: None, message: message.into(), problems: Vec::new(), cause: None }))
    }

    pub(crate) fn job(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Job, message)
    }

    pub(crate) fn data(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Data, message)
    }

    /// A broken assumption of this crate, which must stop the run rather than lose data.
    #[cold]
    pub(crate) fn defect(what: &str) -> Self {
        Self::new(ErrorKind::System, format!("internal error: {what}; discard the output, and report this as a bug"))
    }

    /// A failure of the system while `doing` something, such as "cannot read orders.xml".
    pub fn system(doing: impl fmt::Display, cause: &io::Error) -> Self {
        let mut error = Self::new(ErrorKind::System, format!("{doing}: {cause}"));
        error.0.cause = Some(cause.kind());
        error
    }

    /// Recovers the error that a reader or writer of this crate put into `cause`, or else makes a system error.
    pub(crate) fn from_io(doing: impl fmt::Display, cause: io::Error) -> Self {
        cause.downcast().unwrap_or_else(|cause| Self::system(doing, &cause))
    }

    pub(crate) fn at(mut self, place: Place) -> Self {
        self.0.place = Some(place);
        self
    }

    /// Gives a fault of the data a place, unless it has one.
    pub(crate) fn or_at(self, place: impl FnOnce() -> Place) -> Self {
        if self.kind() == ErrorKind::Data && self.place().is_none() { self.at(place()) } else { self }
    }

    /// Of two faults of one input, the earlier. Unless both have a place, that is this one.
    pub(crate) fn or_earlier(self, other: Option<Self>) -> Self {
        let position = |error: &Self| error.place().map(|place| (place.line, place.column));
        other.filter(|other| position(other).is_some() && position(other) < position(&self)).unwrap_or(self)
    }

    pub(crate) fn with_problems(mut self, problems: Vec<Problem>) -> Self {
        self.0.problems = problems;
        self
    }

    /// Who has to act.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Where in the input the fault is.
    pub fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }

    /// What is wrong, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Every mistake of a job that was refused.
    pub fn problems(&self) -> &[Problem] {
        &self.0.problems
    }

    /// What the system reported, for an error of [`ErrorKind::System`].
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.0.cause
    }
}

/// A fault at an offset into the bytes at hand, before its line is known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Flaw {
    pub at: usize,
    pub message: String,
}

impl Flaw {
    #[cold]
    pub fn new(at: usize, message: impl Into<String>) -> Self {
        Self { at, message: message.into() }
    }

    /// The same fault, for bytes that begin at `start`.
    #[cold]
    pub fn after(mut self, start: usize) -> Self {
        self.at += start;
        self
    }
}
