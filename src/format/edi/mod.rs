//! X12 and EDIFACT: segments, the separators that each interchange declares, and the envelopes around messages.

mod envelope;
mod segments;
mod separators;

pub(crate) use envelope::Standard;
pub(crate) use segments::{Interchange, Segments};
pub(super) use separators::recognise;
