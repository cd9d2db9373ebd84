//! The checks that need the batches before, and so run on batches in input order.
//!
//! The [`Validator`] finds the earliest fault of a run. On the way it keeps the [`Location`] and the records that span
//! batches, which those who take the batches after it need too.

mod absence;
mod agreement;
mod bad_records;
mod cdata_end;
mod elsewhere;
mod location;
mod open_records;
mod part_summary;
mod validator;

pub(crate) use bad_records::SetAside;
pub(crate) use location::Location;
pub use part_summary::PartSummary;
pub(crate) use validator::Validator;
