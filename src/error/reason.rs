//! Why a record was set aside.

use std::fmt;

use super::ErrorCode;

/// Why a record was set aside: it is bad, or no root of a Complex Sort reaches it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// It is a row with too many cells, or a line of JSON Lines that is no JSON.
    Malformed,
    /// A key value in it is not of its type.
    InvalidValue,
    /// A key value in it has two readings.
    AmbiguousValue,
    /// A key field in it has several values.
    SeveralValues,
    /// It has no id.
    NoId,
    /// Another record has its id.
    DuplicateId,
    /// No record has the id that it names as its parent.
    MissingParent,
    /// It is its own ancestor.
    Cycle,
    /// The schema does not allow its type under its parent's, or as a root.
    Schema,
    /// Nothing is wrong with it, but its parent is unmatched.
    UnmatchedAncestor,
}

impl Reason {
    /// The word for it in a file of reasons, such as `missing-parent`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Malformed => "malformed",
            Self::InvalidValue => "invalid-value",
            Self::AmbiguousValue => "ambiguous-value",
            Self::SeveralValues => "several-values",
            Self::NoId => "no-id",
            Self::DuplicateId => "duplicate-id",
            Self::MissingParent => "missing-parent",
            Self::Cycle => "cycle",
            Self::Schema => "schema",
            Self::UnmatchedAncestor => "unmatched-ancestor",
        }
    }

    /// The reason of a record whose value has this error, unless the error concerns the whole input.
    pub(crate) fn of_value(code: ErrorCode) -> Option<Self> {
        match code {
            ErrorCode::InvalidValue => Some(Self::InvalidValue),
            ErrorCode::AmbiguousValue => Some(Self::AmbiguousValue),
            ErrorCode::SeveralValues => Some(Self::SeveralValues),
            _ => None,
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
