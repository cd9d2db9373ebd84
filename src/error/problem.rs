//! The problems that a job can have.

use std::fmt;
use std::ops::Range;

use schemars::JsonSchema;
use serde::Serialize;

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
    /// What is wrong.
    pub message: String,
    /// How to mend it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// The name of the job or schema file, if the problem has a place in one.
    #[serde(skip)]
    pub file: Option<String>,
    /// The line in the job file, from 1. Null for a job that was not read from text.
    pub line: Option<u64>,
    /// The character within that line, from 1.
    pub column: Option<u64>,
    /// The bytes of the job file that are at fault.
    #[serde(skip)]
    pub span: Option<Range<usize>>,
}
