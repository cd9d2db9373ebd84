//! Complex Sort: a flat list, ordered by the hierarchy that its links describe.
//!
//! In: a job with links, and an input. Out: the matched records in their new order, the unmatched, and their reasons.
//! It may use `engine` and all that it may.
//!
//! [`records`] keeps the keys and the bodies apart as they are read, so that either can go to disk. Links are followed
//! in [`memory`] if they fit, and else by the [`external`] method. Both give every record the same [`fate`].

mod bodies;
mod column;
mod external;
mod fate;
mod graph_size;
mod key_log;
mod link;
mod memory;
mod messages;
mod ordered;
mod pace;
mod records;
mod rules;
mod run;
mod sorting;
mod unmatched;

pub use crate::error::Reason;
pub(crate) use column::Column;
pub(crate) use link::write_key;
pub(crate) use memory::{Forest, Linker, moved};
pub(crate) use messages::Tolerance;
pub(crate) use ordered::write_resident;
pub(crate) use rules::Rules;
pub use run::{ComplexOutputs, complex};
pub(crate) use run::{check, count_in};
