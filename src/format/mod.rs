//! The formats: a descriptor and a scanner for each. They know nothing of keys or order.
//!
//! In: bytes. Out: names, values and byte ranges. It may use `io`, `key` and `error`.
//!
//! A scanner reads whole *tokens*: a separator with the tag, value or row after it. It stops only between tokens, and
//! all that it remembers is in its own state, so it can go on in another buffer, or be cloned to start from a guess.

pub(crate) mod csv;
mod descriptor;
pub(crate) mod edi;
pub(crate) mod envelope;
pub(crate) mod fixed;
pub(crate) mod json;
pub(crate) mod outline;
mod recognise;
pub(crate) mod rows;
pub(crate) mod xml;

use std::ops::Range;

use crate::error::{Error, ErrorCode, Fault};
pub use descriptor::Format;
pub(crate) use descriptor::{CharacterSet, Family, Separator};
pub(crate) use recognise::unread_format;

/// The most levels of nesting in XML or JSON.
pub(crate) const DEEPEST: usize = 1000;

/// The bytes that one call of a scanner may read. Only the last window can end inside a character.
#[derive(Clone, Copy)]
pub(crate) struct Window<'a> {
    pub bytes: &'a [u8],
    /// The scanner pauses before the first token that begins here or later.
    pub until: usize,
    /// The input ends with these bytes.
    pub is_last: bool,
}

/// Why a scanner stopped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Stop {
    /// It reached [`Window::until`], or its sink is full.
    #[default]
    Paused,
    /// The next token does not end within the window.
    Starved,
    /// The input has ended, and is complete.
    Finished,
}

/// The bytes that a scanner consumed, and why it stopped.
pub(crate) type Scanned = Result<(usize, Stop), Fault>;

/// Why a token could not be read.
pub(crate) enum Halt {
    Starved,
    Fault(Fault),
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

/// What a node of a document is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Element,
    Attribute,
    /// A JSON member. Its children are the items of its array, or else its one value.
    Member,
    Object,
    /// An array that is an item of another.
    Array,
    Text,
    Number,
    Null,
}

impl Shape {
    /// Whether this is a JSON value, which has no name of its own.
    #[inline]
    pub fn is_item(self) -> bool {
        !matches!(self, Self::Element | Self::Attribute | Self::Member)
    }
}

/// A node's shape, and its name as the document spells it.
#[derive(Clone, Copy)]
pub(crate) struct Name<'a> {
    pub shape: Shape,
    pub bytes: &'a [u8],
    /// The namespaces in scope, in XML.
    pub scope: Option<&'a xml::Scope>,
    /// It is an attribute with a prefix, and its tag has the same name without one.
    pub is_shadowed: bool,
}

impl<'a> Name<'a> {
    #[inline(always)]
    pub fn new(shape: Shape, bytes: &'a [u8]) -> Self {
        Self { shape, bytes, scope: None, is_shadowed: false }
    }
}

/// An element, member or item that is about to be offered to a sink.
#[derive(Clone, Copy)]
pub(crate) struct Sibling<'a> {
    pub name: Name<'a>,
    /// Where it begins without the comments above it.
    pub start: Start,
    pub tag: Option<&'a xml::StartTag<'a>>,
}

/// Where a node begins.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Start {
    /// The start of the separator before the node.
    pub lead: usize,
    /// The start of the node, with the comments that it takes along.
    pub at: usize,
    /// The node stands alone where no second one could: a JSON value outside an array, or XML's root.
    pub is_lone: bool,
}

impl Start {
    pub fn bare(at: usize) -> Self {
        Self { lead: at, at, is_lone: false }
    }
}

/// All or part of a value.
#[derive(Clone, Debug)]
pub(crate) enum Text<'a> {
    /// Bytes of the window that need no decoding.
    Plain(Range<usize>),
    Decoded(&'a [u8]),
    /// Text that cannot be known, and why.
    Unreadable(String),
}

impl<'a> Text<'a> {
    /// Its bytes, given those of the window. Unreadable text has none.
    #[inline(always)]
    pub fn bytes(&self, window: &'a [u8]) -> &'a [u8] {
        match *self {
            Self::Plain(ref range) => &window[range.clone()],
            Self::Decoded(bytes) => bytes,
            Self::Unreadable(_) => &[],
        }
    }
}

/// What a sink wants of a child.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Interest {
    Nothing,
    /// Only what is inside it, if it has children.
    Children,
    /// If it is a plain value, a call of [`Sink::value`] with this handle is as good as opening it.
    Value(u32),
    /// If it is a member with a plain value, a call of [`Sink::member`] with this handle is as good as opening it.
    Member(u32),
    Everything,
}

/// A piece of XML as it is spelt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verbatim {
    Text,
    AttributeName,
    AttributeValue,
    Declaration,
    /// A comment, a CDATA section, a processing instruction or the DOCTYPE.
    Markup,
}

/// Receives the nodes of an XML or JSON document. By default it wants attributes and no text.
pub(crate) trait Sink {
    /// Asked of each element, attribute and member whose parent is open.
    fn interest(&mut self, name: Name<'_>) -> Interest;

    /// Takes the whole value of a child, which begins at `at`.
    fn value(&mut self, _handle: u32, _shape: Shape, _text: Text<'_>, _at: usize) {}

    /// Takes a whole member, which ends at `end`.
    #[inline(always)]
    fn member(&mut self, _handle: u32, _name: &[u8], _start: Start, _end: usize) {}

    /// Whether the open node wants the calls [`Self::gap`] and [`Self::sibling`].
    #[inline(always)]
    fn watches_siblings(&self) -> bool {
        false
    }

    /// Takes bytes between the children of the open node. `is_text` says that they are more than a separator.
    #[inline(always)]
    fn gap(&mut self, _gap: Range<usize>, _is_text: bool) {}

    /// Takes the start of a child, before anything else is told of it.
    #[inline(always)]
    fn sibling(&mut self, _sibling: Sibling<'_>) {}

    /// Whether the scanner may pause before the token at this offset.
    #[inline(always)]
    fn may_pause(&self, _at: usize) -> bool {
        true
    }

    /// Opens a child. After `false`, nothing more is told of it, not even its end.
    fn open(&mut self, name: Name<'_>, start: Start) -> bool;

    /// Whether the open node is a record, which takes its comments along.
    fn is_in_record(&self) -> bool {
        false
    }

    fn wants_attributes(&self) -> bool {
        true
    }

    fn wants_text(&self) -> bool {
        false
    }

    /// Whether the number of blanks in the open node's text matters.
    fn wants_blanks(&self) -> bool {
        self.wants_text()
    }

    /// Takes the next part of the open node's text.
    fn text(&mut self, _text: Text<'_>) {}

    /// Takes a piece of the open element, or of what is outside the root, whole and undecoded.
    #[inline(always)]
    fn verbatim(&mut self, _part: Verbatim, _bytes: &[u8]) {}

    /// Tells that the open element is `xsi:nil`.
    fn nil(&mut self) {}

    /// Closes the open node, whose last token begins at `last_token` and ends at `end`.
    fn close(&mut self, last_token: usize, end: usize);

    /// Whether the scanner should pause.
    fn is_full(&self) -> bool {
        false
    }
}

/// The length of the line end that `bytes` begin with, or 0.
#[inline]
pub(crate) fn line_end_length(bytes: &[u8]) -> usize {
    match bytes {
        [b'\r', b'\n', ..] => 2,
        [b'\r' | b'\n', ..] => 1,
        _ => 0,
    }
}

/// Whether XML and JSON take this byte for white space.
#[inline]
pub(crate) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
}

#[cold]
fn too_deep(at: usize) -> Fault {
    Fault::new(ErrorCode::LimitExceeded, at, "the document is nested too deeply: the limit is 1,000 levels")
}

/// The fault of a token that no batch can span.
#[cold]
pub(crate) fn too_long(at: usize) -> Fault {
    Fault::new(ErrorCode::LimitExceeded, at, "this value, tag or row is longer than the limit of 3 GiB")
}

/// The error of a token that there is no memory for.
#[cold]
pub(crate) fn too_long_for_memory() -> Error {
    Error::new(ErrorCode::LimitExceeded, "memory ran out in the middle of one value, tag or row")
        .with_hint("look for a quote that is left open")
}

/// Equality for short texts, where a call of `memcmp` would cost more than the comparison.
#[inline(always)]
pub(crate) fn same_bytes(left: &[u8], right: &[u8]) -> bool {
    fn ends_agree<const N: usize>(left: &[u8], right: &[u8]) -> bool {
        left.first_chunk::<N>() == right.first_chunk() && left.last_chunk::<N>() == right.last_chunk()
    }
    left.len() == right.len()
        && match left.len() {
            0 | 1 => left.first() == right.first(),
            2..4 => ends_agree::<2>(left, right),
            4..8 => ends_agree::<4>(left, right),
            8..=16 => ends_agree::<8>(left, right),
            _ => left == right,
        }
}
