//! Complex Sort: a flat list, ordered by the hierarchy that its links describe.
//!
//! In: a job with links, and an input. Out: the matched records in their new order, the unmatched, and their reasons.
//! It may use `engine` and all that it may.
//!
//! [`records`] keeps the keys and the bodies apart as they are read, so that either can go to disk. Links are followed
//! in [`memory`] if they fit, and else by the [`external`] method. Both give every record the same [`fate`].

mod bodies;
mod budget;
mod column;
mod external;
mod fate;
mod link;
mod log;
mod memory;
mod messages;
mod positions;
mod records;
mod rules;
mod run;
mod unmatched;

pub use crate::error::Reason;
pub(crate) use column::Column;
pub(crate) use memory::Forest;
pub(crate) use messages::Tolerance;
pub(crate) use rules::Rules;
pub(crate) use run::check;
pub use run::{ComplexOutputs, complex};
