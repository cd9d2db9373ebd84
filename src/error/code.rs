//! What went wrong, in words that programs can rely on.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

/// Who has to act on an [`Error`](crate::Error).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A check found records out of order.
    Unsorted,
    /// The call or the job is wrong, whatever the data.
    Job,
    /// The input is malformed or does not fit the job.
    Data,
    /// The system failed, or the run was cancelled.
    System,
}

/// What went wrong. A code displays and serialises as its name in kebab case, which later releases keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ErrorCode {
    /// A check found records out of order.
    Unsorted,
    /// The job is wrong, whatever the data.
    InvalidJob,
    /// The call does not fit the job, or its files clash.
    InvalidCall,
    /// The input breaks the syntax of its format, or is cut short.
    Malformed,
    /// The input is of a kind that nestsort does not read.
    UnsupportedFormat,
    /// The bytes are not text in the input's encoding, or that encoding must be named.
    BadEncoding,
    /// The header, delimiter, quoting or last row could be read in two ways.
    AmbiguousLayout,
    /// A transaction's path matches nothing.
    PathNotFound,
    /// No record has a field that the job needs.
    FieldNotFound,
    /// It is not certain which records form a list, or what belongs to them.
    AmbiguousList,
    /// A value is not of its key's type.
    InvalidValue,
    /// A value has two readings.
    AmbiguousValue,
    /// A field has several values in one record.
    SeveralValues,
    /// The values of one key cannot be compared with each other.
    MixedValues,
    /// A second sort would differ from the first.
    UnrepeatableSort,
    /// Inputs cannot be joined without loss.
    InputsDiffer,
    /// A record of a Complex Sort lacks an id, or has one that it may not.
    BadId,
    /// No root reaches some records of a Complex Sort.
    Unmatched,
    /// More records would be set aside than the job allows.
    TooManyErrors,
    /// The input is past a stated limit.
    LimitExceeded,
    /// A Rust value and the data do not fit each other.
    TypeMismatch,
    /// A file, reader or writer failed.
    Io,
    /// An input changed while the run used it.
    InputChanged,
    /// The job needs more memory than it may have.
    OutOfMemory,
    /// The run was cancelled.
    Cancelled,
    /// nestsort has a bug.
    Internal,
}

impl ErrorCode {
    /// Who has to act on an error with this code.
    pub fn kind(self) -> ErrorKind {
        use ErrorCode::*;
        match self {
            Unsorted => ErrorKind::Unsorted,
            InvalidJob | InvalidCall => ErrorKind::Job,
            Malformed | UnsupportedFormat | BadEncoding | AmbiguousLayout | PathNotFound | FieldNotFound
            | AmbiguousList | InvalidValue | AmbiguousValue | SeveralValues | MixedValues | UnrepeatableSort
            | InputsDiffer | BadId | Unmatched | TooManyErrors | LimitExceeded | TypeMismatch => ErrorKind::Data,
            Io | InputChanged | OutOfMemory | Cancelled | Internal => ErrorKind::System,
        }
    }
}

impl fmt::Display for ErrorCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
