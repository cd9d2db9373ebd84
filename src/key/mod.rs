//! Values to bytes that compare with `memcmp`.

mod spec;

pub(crate) use spec::KeySpec;
pub use spec::{Aggregate, DecimalMark, Direction, Invalid, KeyType, Nulls};

/// The most bytes in one key value.
pub(crate) const LONGEST_VALUE: usize = 64 * 1024;
