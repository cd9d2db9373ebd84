//! Complex Sort: a flat list, ordered by the hierarchy that its links describe.
//!
//! [`records`] keeps the keys and the bodies apart as they are read, so that either can go to disk. Links are followed
//! in [`memory`] if they fit, and else by the [`external`] method. Both give every record the same [`Fate`].

mod bodies;
mod budget;
mod column;
mod external;
mod log;
mod memory;
mod positions;
mod reason;
mod records;
mod rules;
mod run;
mod unmatched;

pub(crate) use column::Column;
pub(crate) use memory::Forest;
pub use reason::Reason;
pub(crate) use rules::Rules;
pub(crate) use run::check;
pub use run::{ComplexOutputs, complex};

/// Where a record goes.
#[derive(Clone, Copy)]
enum Fate {
    /// Matched records are written in the order of their ranks.
    Matched {
        rank: u64,
    },
    Unmatched(Reason),
}
