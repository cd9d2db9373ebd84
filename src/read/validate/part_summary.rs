//! What one part of the data has shown, for a verdict on the whole that no part can give alone.

use serde::{Deserialize, Serialize};

use super::absence::Absence;
use super::agreement::KeySummaries;
use crate::error::{Error, ErrorCode, Place, Result};
use crate::job::{Format, Job};
use crate::read::batch::MatchStats;
use crate::read::program::{Program, Purpose};

/// What some parts of the data have shown: which paths and fields occur, and the kinds, units and decimal marks of each
/// key, with a few examples.
///
/// Some faults show only in the whole, such as a field that no record has, or `$5` in one part and `5 €` in another. So
/// each part gives a summary through [`emit_keys_of_part`](crate::emit_keys_of_part), which has an example. Merged,
/// they are judged as one run over the whole would be. A summary does not grow with the data, and can be serialised,
/// for the same version of this crate to read. The default value stands for no part.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PartSummary(pub(super) Option<Shown>);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Shown {
    pub keys: KeySummaries,
    pub stats: MatchStats,
    /// For each transaction, its records.
    pub read: Vec<u64>,
    /// For each transaction, the file, line and column of its first record.
    pub first_records: Vec<Option<(String, u64, u64)>>,
}

impl PartSummary {
    /// Adds the summary of the part that follows those merged so far.
    ///
    /// # Errors
    ///
    /// [`ErrorCode::InvalidCall`] if it comes from a job with other keys.
    pub fn merge(&mut self, later: &Self) -> Result<()> {
        let (Some(own), Some(later)) = (&mut self.0, &later.0) else {
            self.0 = self.0.take().or_else(|| later.0.clone());
            return Ok(());
        };
        later.expect_shape(&own.keys, &own.stats, own.read.len())?;
        own.keys.merge(&later.keys);
        own.stats.merge(&mut later.stats.clone());
        own.read.iter_mut().zip(&later.read).for_each(|(own, later)| *own += later);
        for (own, later) in own.first_records.iter_mut().zip(&later.first_records) {
            *own = own.take().or_else(|| later.clone());
        }
        Ok(())
    }

    /// Judges the data that `job` ran on, given that no part is missing.
    ///
    /// # Errors
    ///
    /// The error that [`sort`](crate::sort()) would give for a misspelt name, or for values that cannot be compared or
    /// have two orders. [`ErrorCode::InvalidCall`] if the summary comes from a job with other keys.
    pub fn judge(&self, job: &Job) -> Result<()> {
        job.refuse_complex()?;
        let Some(shown) = &self.0 else { return Ok(()) };
        let program = Program::new(job.plan(), Format::Jsonl, Purpose::ListTop)?;
        shown.expect_shape(&KeySummaries::new(&program), &MatchStats::new(&program), program.transactions.len())?;
        let absence = Absence { program: &program, stats: &shown.stats, read: &shown.read, head: b"" };
        let Some((transaction, error)) = absence.first_error() else { return shown.keys.judge() };
        Err(match transaction.and_then(|index| shown.first_records.get(index)?.clone()) {
            Some((file, line, column)) => error.at(Place { file, line, column }),
            None => error,
        })
    }
}

impl Shown {
    fn expect_shape(&self, keys: &KeySummaries, stats: &MatchStats, transactions: usize) -> Result<()> {
        let shape = |stats: &MatchStats| [stats.steps.len(), stats.tests.len(), stats.fields.len(), stats.lacked.len()];
        if self.keys.has_keys_of(keys) && shape(&self.stats) == shape(stats) && self.read.len() == transactions {
            return Ok(());
        }
        let error = Error::new(ErrorCode::InvalidCall, "the summaries are of different jobs");
        Err(error.with_hint("run the same job on every part"))
    }
}
