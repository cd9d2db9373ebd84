//! What a run did.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

/// What a run did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(title = "nestsort report")]
#[non_exhaustive]
pub struct Report {
    /// The records of each transaction, by its name.
    pub transactions: IndexMap<String, Counts>,
    /// How many sorted runs went to disk.
    pub spilled_runs: u64,
    /// The time that it took.
    pub seconds: f64,
    /// In a Complex Sort, the records that no root reaches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unmatched: Option<u64>,
    /// The optional paths and keys that were never found.
    pub absent: Vec<String>,
    /// The keys in which `invalid=null` turned values into null.
    pub invalid: Vec<InvalidValues>,
}

/// The values of one key that `invalid=null` turned into null.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct InvalidValues {
    /// The name of the key's transaction.
    pub transaction: String,
    /// The name of the key.
    pub field: String,
    /// How many there were.
    pub count: u64,
    /// The first of them, cut after 400 bytes.
    pub first: String,
}

/// The records of one transaction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub struct Counts {
    /// How many there were.
    pub read: u64,
    /// How many were kept, but in another place of their list.
    pub moved: u64,
    /// How many `unique` or `limit` left out.
    pub dropped: u64,
    /// How many were bad, and went to the errors.
    pub set_aside: u64,
}

impl Report {
    /// Adds the report of the same job on another input.
    pub fn add(&mut self, other: &Self) {
        if self.transactions.is_empty() {
            self.absent.clone_from(&other.absent);
        }
        self.absent.retain(|name| other.absent.contains(name));
        for (name, counts) in &other.transactions {
            let own = self.transactions.entry(name.clone()).or_default();
            own.read += counts.read;
            own.moved += counts.moved;
            own.dropped += counts.dropped;
            own.set_aside += counts.set_aside;
        }
        for key in &other.invalid {
            match self.invalid.iter_mut().find(|own| (&own.transaction, &own.field) == (&key.transaction, &key.field)) {
                Some(own) => own.count += key.count,
                None => self.invalid.push(key.clone()),
            }
        }
        self.spilled_runs += other.spilled_runs;
        self.seconds += other.seconds;
        self.unmatched = self.unmatched.into_iter().chain(other.unmatched).reduce(|own, other| own + other);
    }

    /// Whether any record was moved, dropped, set aside or unmatched.
    pub fn changed(&self) -> bool {
        self.unmatched > Some(0)
            || self.transactions.values().any(|counts| counts.moved + counts.dropped + counts.set_aside > 0)
    }

    /// The bad records of all transactions, which were set aside.
    pub fn set_aside(&self) -> u64 {
        self.transactions.values().map(|counts| counts.set_aside).sum()
    }

    /// The dropped records of all transactions.
    pub fn dropped(&self) -> u64 {
        self.transactions.values().map(|counts| counts.dropped).sum()
    }
}
