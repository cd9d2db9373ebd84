//! One value of a field, as the scanners hand it over.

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

impl<'a> Value<'a> {
    pub(super) fn text(bytes: &'a [u8]) -> Self {
        Self { kind: ValueKind::Text, bytes }
    }
}
