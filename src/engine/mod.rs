//! The threads and the memory budget of a run.
//!
//! In: an open input, a program and a [`Consumer`]. Out: every batch of the input, prepared on any core and handed to
//! the consumer in input order. It may use `write`, `order`, `read` and all that those may.

mod budget;
mod chain;
mod feed;
mod pipeline;
mod reading;
mod record_pattern;
mod run;
#[cfg(test)]
mod tests;
mod turns;
mod worker;

pub(crate) use reading::{Reading, Remains, report_of};
pub(crate) use run::{Collected, Run};
pub(crate) use worker::{Consumer, Prepared};
