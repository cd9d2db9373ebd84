//! From batches with keys to output.
//!
//! In: checked batches, in input order. Out: the document's bytes with every list in order. [`arrange`] does what one
//! batch allows, on any thread, and [`assemble`] does the rest. It may use `order`, `read` and all that those may.

pub(crate) mod arrange;
pub(crate) mod assemble;
pub(crate) mod reasons;
