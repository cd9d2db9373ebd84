//! A job's plan bound to one format: its transactions, their fields, and the steps that find both.

mod asides;
mod compile;
mod fields;
mod key_part;
mod path_rules;
mod path_test;
mod route;
mod step;

use std::ops::Range;
use std::sync::Arc;

use crate::error::text::excerpt;
use crate::job::path::Path;
use crate::job::{Format, TransactionPlan};
use crate::key::{Encoder, NullTexts};
pub(crate) use asides::Asides;
pub(crate) use compile::Purpose;
pub(crate) use key_part::{KeyPart, PartSource};
pub(crate) use path_test::{Evidence, PathTest, TagField};
use step::NameTest;
pub(crate) use step::{Axis, Expected, Need, Own, Route, Step, Target, Then, local_name, own_name};

pub(crate) struct Program {
    pub format: Format,
    /// The delimiters that CSV may have.
    pub delimiters: Vec<u8>,
    pub transactions: Vec<Transaction>,
    pub fields: Vec<Field>,
    pub steps: Vec<Step>,
    pub tests: Vec<PathTest>,
    /// The texts that stand for a null.
    pub null_texts: NullTexts,
    /// XML comments move with their records.
    pub moves_comments: bool,
    /// Some transaction has sections, or followers.
    pub has_sections: bool,
    pub has_followers: bool,
    pub mode: Mode,
    /// Some transaction drops records.
    pub has_cuts: bool,
    /// How many bad records may be set aside. With `None`, the first stops the run.
    pub max_errors: Option<u64>,
    /// The records that are dropped go to an output of their own.
    pub keeps_dropped: bool,
}

pub(crate) struct Transaction {
    pub plan: TransactionPlan,
    /// The job does not name it, but it is needed: the top list of a join, or the parent of a row type.
    pub is_implicit: bool,
    /// Its records may leave their places.
    pub moves: bool,
    pub steps: Range<usize>,
    /// One for each key or link in the job's order, then their fallbacks and signs.
    pub fields: Range<usize>,
    pub parts: Vec<KeyPart>,
    /// All tests in its path and fields.
    pub tests: Range<usize>,
    /// The test of its records, if that is decided only inside them.
    pub test: Option<u32>,
    /// The names of the siblings that move with a record.
    pub followers: Vec<NameTest>,
}

impl Transaction {
    /// How messages name its record with this number.
    pub fn record(&self, number: u64) -> String {
        match self.plan.name.as_str() {
            "." => format!("record {number}"),
            name => format!("record {number} of {}", excerpt(name)),
        }
    }
}

/// One path whose values fill one slot of each record.
#[derive(Clone)]
pub(crate) struct Field {
    pub name: String,
    pub path: Path,
    /// Its absence alone is no mistake.
    pub optional: bool,
    pub need: Need,
    /// What to type if no record has it.
    pub if_absent: &'static str,
    /// What to type if a record has several values of it.
    pub if_several: &'static str,
    /// `None` for a field that only has to exist.
    pub encoder: Option<Arc<Encoder>>,
    pub take: Take,
    /// Its place among the fields of its transaction.
    pub slot: usize,
    pub route: Route,
    /// The step that takes the items of an array that stands where a value could.
    pub spread: usize,
}

/// What a field makes of a node that has children.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Take {
    /// A fault.
    Value,
    /// All the text inside.
    AllText,
    /// It counts, as does an element with attributes.
    Presence,
    /// Its path is `.` with a test, and any value shows that the test has passed.
    Mark,
}

/// What becomes of the lists of a run. A list that is joined or handed over is *extracted*: its records leave the
/// document, and come back into what surrounded them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Every list is ordered where it stands.
    InPlace,
    /// The list of this transaction is joined with those of other inputs, so it is extracted in sorted blocks.
    Join(usize),
    /// The list of this transaction is extracted in input order, for a Complex Sort or another sorter.
    HandOver(usize),
}

impl Mode {
    /// The transaction whose list is extracted.
    #[inline]
    pub fn extracted(self) -> Option<usize> {
        match self {
            Self::InPlace => None,
            Self::Join(transaction) | Self::HandOver(transaction) => Some(transaction),
        }
    }

    /// The transaction whose list another sorter orders.
    #[inline]
    pub fn handed_over(self) -> Option<usize> {
        match self {
            Self::InPlace | Self::Join(_) => None,
            Self::HandOver(transaction) => Some(transaction),
        }
    }
}

impl Program {
    /// Whether a test takes this text for a null.
    #[inline]
    pub fn is_null(&self, text: &[u8]) -> bool {
        let trimmed = text.trim_ascii();
        trimmed.is_empty() || self.null_texts.contains(trimmed) || self.null_texts.contains(text)
    }

    #[inline]
    pub fn extracts(&self, transaction: usize) -> bool {
        self.mode.extracted() == Some(transaction)
    }

    #[inline]
    pub fn fields_of(&self, transaction: usize) -> &[Field] {
        &self.fields[self.transactions[transaction].fields.clone()]
    }
}
