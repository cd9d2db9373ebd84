//! What tokens that differ only in their values have in common, so that such a token can be passed without lexing it.

use std::ops::Range;

use super::Text;

/// A kind of value. Any valid one can stand for another of its kind without changing what the scanner does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hole {
    /// The rest of a JSON string, from after its opening quote.
    String,
    Number,
    /// XML's character data.
    Text,
    /// The value of an attribute, without its quotes.
    Attribute {
        quote: u8,
    },
    /// The content of a CDATA section that no sink wants.
    Cdata,
}

impl Hole {
    /// How many bytes at its end are no part of the value's text.
    #[inline(always)]
    pub fn closing_length(self) -> usize {
        usize::from(self == Self::String)
    }
}

/// The values in one token.
#[derive(Default)]
pub(crate) struct Outline {
    /// In order, and none of them empty.
    pub holes: Vec<(Range<usize>, Hole)>,
    /// The scanner may look at how the line goes on after the token.
    pub looks_ahead: bool,
}

impl Outline {
    /// The outline of this token and the `next` together. The bytes that it looks ahead at are then its own.
    pub fn then(mut self, next: Self) -> Self {
        self.holes.extend(next.holes);
        Self { looks_ahead: next.looks_ahead, ..self }
    }
}

/// A scanner whose tokens have outlines.
pub(crate) trait Outlined {
    /// Roughly the memory of its state, unless its next token depends on more than an outline shows.
    fn state_size(&self) -> Option<usize>;

    /// The outline of what it has just read from this state, if that is a single token of a common kind.
    /// `watches_siblings` is what the sink said of that before the token.
    fn outline(&self, bytes: &[u8], token: Range<usize>, watches_siblings: bool) -> Option<Outline>;

    /// The length of the value that `bytes` begin with, if they show that it is sound and needs no decoding.
    fn pass_short(hole: Hole, bytes: &[u8; 32]) -> Option<usize>;

    /// Checks the value at `at`, and gives its end and whether its text needs no decoding.
    fn pass_hole(&self, hole: Hole, bytes: &[u8], at: usize) -> Option<(usize, bool)>;

    /// The text of a value that [`Self::pass_hole`] has passed, and that needs decoding.
    fn decode_hole<'a>(&self, hole: Hole, bytes: &[u8], range: Range<usize>, decoded: &'a mut Vec<u8>) -> Text<'a>;
}
