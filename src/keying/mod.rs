//! From the values in batches to the keys of records, and to the verdict on the input.
//!
//! [`Keys`] does what needs only one batch, so any thread can. The [`Ledger`] takes batches in input order, and does
//! what needs those before: lines, record numbers, records that span batches, and agreement across the run.

mod absence;
mod draft;
mod findings;
mod keys;
mod ledger;
mod seams;

pub(crate) use keys::{Keys, may_be_duplicate};
pub(crate) use ledger::{Ledger, Refusal};

use crate::batch::Batch;

/// A scanned batch with its bytes and keys.
#[derive(Clone, Copy)]
pub(crate) struct Keyed<'a> {
    pub bytes: &'a [u8],
    pub batch: &'a Batch,
    pub keys: &'a Keys,
}
