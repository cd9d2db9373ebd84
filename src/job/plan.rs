//! A job after its checks: what the engine runs.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Format, InputSettings, Nesting, Orphans, Resources};
use crate::error::{Error, Result};
use crate::job::path::{Followers, Path, Select, Test};
use crate::key::Encoder;

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    /// In the job's order, so a parent may follow its children. Empty for Complex Sort.
    pub transactions: Vec<TransactionPlan>,
    pub complex: Option<ComplexPlan>,
    pub input: InputSettings,
    pub resources: Resources,
    /// Replaces the number of bytes that are scanned at a time.
    pub batch_size: Option<usize>,
    /// The job, schema and order files that it was read from. No output may replace them.
    pub files: Vec<PathBuf>,
}

impl Plan {
    /// The transactions, or the one list of a Complex Sort.
    pub fn lists(&self) -> impl Iterator<Item = &TransactionPlan> {
        self.transactions.iter().chain(self.complex.iter().map(|complex| &complex.transaction))
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct TransactionPlan {
    pub name: String,
    /// The parent's steps, then its own, without the last step's test.
    pub path: Path,
    /// The test of the last step. What fails it is no record.
    pub test: Option<Test>,
    /// The records are the members of the JSON objects at the path.
    pub members: bool,
    /// `None` if the job does not say.
    pub with: Option<Followers>,
    /// Blank lines part its lists.
    pub sections: bool,
    /// It is `.`, or its chain of parents starts at `.`: the steps begin at the top list's records in XML too.
    pub from_top: bool,
    /// The parent that the job states. Flags state none.
    pub parent: Option<usize>,
    pub optional: bool,
    pub unique: bool,
    pub limit: Option<u64>,
    /// How many of the first keys make a group.
    pub group_keys: usize,
    /// In key order.
    pub keys: Vec<KeyPlan>,
    /// Every declared field, keys too.
    pub fields: Vec<FieldPlan>,
}

impl TransactionPlan {
    /// Whether it is the whole top list, `.`.
    pub fn is_top_list(&self) -> bool {
        self.path.steps.is_empty() && !self.path.and_below && !self.members
    }

    /// Whether a key is `#position`, so that a second sort may differ from the first.
    pub fn uses_position(&self) -> bool {
        self.keys.iter().any(|key| key.path.only_select() == Some(&Select::OwnPosition))
    }

    /// Whether its limit counts within each group.
    pub fn limits_groups(&self) -> bool {
        self.limit.is_some() && self.group_keys > 0
    }

    /// Refuses what a format that counts its records cannot have.
    pub fn check_keeps_counts(&self, format: Format) -> Result<()> {
        let title = format.descriptor().title;
        let (problem, hint) = match self {
            _ if !format.descriptor().has_control_counts => return Ok(()),
            Self { unique: true, .. } => {
                (format!("⟦unique⟧ would falsify the control counts of {title}"), "leave it out")
            }
            Self { limit: Some(_), .. } => {
                (format!("⟦limit⟧ would falsify the control counts of {title}"), "leave it out")
            }
            Self { sections: true, .. } => (format!("{title} has no blank rows for ⟦sections⟧"), "leave it out"),
            Self { with: Some(Followers::Any), .. } => (
                format!("in {title} only a guide can tell where a loop ends, so ⟦with *⟧ could take too much"),
                "name the segments, as in ⟦with PID|REF⟧. Without ⟦with⟧, the run lists them",
            ),
            _ => return Ok(()),
        };
        Err(Error::job(problem).with_hint(hint))
    }

    /// Whether siblings may move with its records.
    pub fn has_followers(&self) -> bool {
        matches!(self.with, Some(Followers::Any | Followers::Named(_)))
    }

    /// Whether it may drop records.
    pub fn cuts(&self) -> bool {
        self.unique || self.limit.is_some()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct KeyPlan {
    pub name: String,
    pub path: Path,
    pub optional: bool,
    pub encoder: Arc<Encoder>,
}

#[derive(Clone, Debug)]
pub(crate) struct FieldPlan {
    pub name: String,
    pub path: Path,
}

/// One part of an id or of a parent.
#[derive(Clone, Debug)]
pub(crate) struct LinkField {
    pub name: String,
    pub path: Path,
    pub optional: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct ComplexPlan {
    /// The flat list, and the keys that order siblings.
    pub transaction: TransactionPlan,
    /// The parts of a record's id.
    pub id: Vec<LinkField>,
    /// As many parts for each parent. Only a graph has more than one.
    pub parents: Vec<Vec<LinkField>>,
    pub graph: bool,
    pub children_first: bool,
    pub orphans: Orphans,
    pub self_root: bool,
    /// The parents that mark a root, besides null.
    pub roots: Vec<String>,
    pub links_only: bool,
    pub max_errors: Option<u64>,
    pub schema: Option<Nesting>,
}
