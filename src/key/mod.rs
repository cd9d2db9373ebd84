//! Values to bytes that compare with `memcmp`.
//!
//! ```text
//! null     00 or FF, as the direction and `nulls` place it
//! a value  01..=FE, then whatever its type writes; every byte inverted if descending
//! ```
//!
//! No key of one type is a prefix of another, so keys can be joined, and equal values have equal bytes. Types carry no
//! tag: a run that mixes kinds under `auto` is refused through its [`Traits`].

mod aggregate;
mod auto;
mod blank;
mod boolean;
mod collation;
mod date;
mod decimal;
mod encoder;
mod float;
mod guess;
mod instant;
mod label;
mod natural;
mod number;
mod pattern;
mod settings;
mod spec;
mod sum;
#[cfg(test)]
mod tests;
mod text;
mod traits;
mod value_error;

pub(crate) use aggregate::Tally;
pub(crate) use encoder::Encoder;
pub(crate) use guess::Guess;
pub(crate) use label::split_label;
pub(crate) use settings::BadSetting;
pub use spec::{Aggregate, DecimalMark, Direction, FieldSpec, Invalid, KeyType, Nulls};
pub(crate) use traits::{Traits, conflict};
pub(crate) use value_error::Reject;

/// The most bytes in one key value.
pub(crate) const LONGEST_VALUE: usize = 64 * 1024;

/// What the input's syntax says about a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ValueKind {
    /// Any text, and JSON's `true` and `false`.
    Text,
    /// A JSON number literal, which no `decimal` setting affects.
    JsonNumber,
    /// JSON `null` or `xsi:nil`.
    Null,
    /// An object, or an element with child elements. It can only be counted.
    Container,
}

/// One decoded value of a field.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Value<'a> {
    pub kind: ValueKind,
    /// At most [`LONGEST_VALUE`]. UTF-8, except from a CSV file whose encoding was not named.
    pub bytes: &'a [u8],
}

/// Reverses the order of keys.
fn invert(bytes: &mut [u8]) {
    for byte in bytes {
        *byte = !*byte;
    }
}

/// Keeps the key at `start` from beginning like a null, without changing its order among others.
#[inline]
fn avoid_null_bytes(out: &mut Vec<u8>, start: usize) {
    if let Some(&first @ (0x00 | 0x01 | 0xFE | 0xFF)) = out.get(start) {
        out.insert(start, first.clamp(0x01, 0xFE));
    }
}

/// The ASCII digits that `text` starts with, and the rest.
#[inline]
fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().position(|byte| !byte.is_ascii_digit()).unwrap_or(text.len()))
}
