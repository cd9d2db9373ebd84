//! The public calls, one file or folder for each.
//!
//! In: a job, inputs and writers. Out: the result and a report. It may use every module but `dataset`.

mod check;
pub(crate) mod complex;
mod emit_keys;
mod files;
mod inspect;
mod join;
mod shown_key;
mod sort;
mod sort_outputs;

pub use check::check;
pub use complex::{ComplexOutputs, Reason, complex};
pub use emit_keys::{emit_keys, emit_keys_of_part};
pub use files::{Files, Outcome};
pub use inspect::{FieldOutline, Outline, TransactionOutline, inspect, inspect_with_monitor};
pub(crate) use sort::sort_program;
pub use sort::{sort, sort_apart, sort_inputs};
pub use sort_outputs::SortOutputs;
