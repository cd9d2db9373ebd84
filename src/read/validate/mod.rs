//! Takes batches in input order, and does the checks that need the batches before.

mod absence;
mod cdata_end;
mod ledger;

pub(crate) use ledger::{Ledger, Refusal};
