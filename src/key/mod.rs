//! Values to bytes that compare with `memcmp`.
//!
//! In come a field's settings ([`FieldSpec`]) and its values. An [`Encoder`] takes each value through the same steps:
//! the test for null, `extract`, `default`, and the encoding of its type. Out go the key's bytes, and the value's
//! [`Traits`]. This module uses only `error`.
//!
//! ```text
//! null     00 or FF, as the direction and `nulls` place it
//! a value  01..=FE, then whatever its type writes; every byte inverted if descending
//! ```
//!
//! No key of one type is a prefix of another, so keys can be joined, and equal values have equal bytes. Types carry no
//! tag. Instead the traits of all values are gathered in a [`Summary`], whose verdict refuses a key that mixes kinds
//! or units, or has two possible orders.

mod accents;
mod aggregate;
mod auto;
mod blank;
mod boolean;
mod bytes;
mod clock;
mod collation;
mod date;
mod decimal;
mod directives;
mod encoder;
mod extract;
mod float;
mod fractions;
mod guess;
mod instant;
mod label;
mod latin;
mod listed;
mod locale;
mod natural;
mod null_texts;
mod number;
mod offset;
mod order_list;
mod pattern;
mod settings;
mod shape;
mod short;
mod spec;
mod sum;
mod summary;
#[cfg(test)]
mod tests;
mod text;
mod time;
mod traits;
mod unit;
mod value;
mod value_error;
mod verdict;
mod version;

pub(crate) use aggregate::Tally;
pub(crate) use encoder::Encoder;
pub(crate) use guess::Guess;
pub(crate) use label::split_label;
pub(crate) use null_texts::NullTexts;
pub(crate) use short::Padded;
pub use spec::{Aggregate, DecimalMark, Direction, FieldSpec, Invalid, KeyType, Nulls};
pub(crate) use summary::Summary;
pub(crate) use traits::Traits;
pub(crate) use value::{LONGEST_VALUE, Value, ValueKind};
pub(crate) use value_error::ValueError;
pub(crate) use verdict::{Context, Disagreement};
