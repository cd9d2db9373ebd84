//! The separators of one interchange.
//!
//! X12 shows them in `ISA`: the element separator follows the tag, element 16 is the component separator, and the
//! terminator follows that. From version 00402, element 11 is the repetition separator. EDIFACT may list them in `UNA`:
//! component, element, decimal mark, release character, repetition (from syntax version 4), terminator.

use std::ops::Range;

use super::Standard;
use crate::error::Fault;
use crate::format::rows::{Symbol, next_mark};
use crate::format::{Format, Halt};

/// An `ISA` has 106 characters. This leaves room for senders that pad it wrongly.
const LONGEST_ISA: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Separators {
    pub terminator: Symbol,
    pub element: Symbol,
    pub component: Symbol,
    pub repetition: Option<Symbol>,
    pub release: Option<Symbol>,
    /// EDIFACT allows both marks unless `UNA` chooses one.
    pub decimal_marks: [u8; 2],
}

impl Separators {
    /// Those of a message that has no interchange to declare any.
    pub fn usual(standard: Standard) -> Self {
        let (bytes, release, decimal_marks) = match standard {
            Standard::X12 => (b"~*:", None, *b".."),
            Standard::Edifact => (b"'+:", Some(Symbol::byte(b'?')), *b".,"),
        };
        let [terminator, element, component] = bytes.map(Symbol::byte);
        Self { terminator, element, component, repetition: None, release, decimal_marks }
    }

    /// The separators that hold from the segment at `start`, which is in no envelope. For a segment that declares
    /// them, also where its terminator is: it cannot be split as others are.
    pub fn renewed(self, standard: Standard, bytes: &[u8], start: usize) -> Result<(Self, Option<usize>), Halt> {
        let usual = Self::usual(standard);
        let (separators, end) = match (standard, &bytes[start..]) {
            (Standard::X12, [b'I', b'S', b'A', ..]) => of_isa(bytes, start)?,
            (Standard::Edifact, [b'U', b'N', b'A', ..]) => of_una(bytes, start)?,
            // Syntax level B has the information separators of ASCII.
            (Standard::Edifact, [b'U', b'N', b'B', 0x1d, ..]) => {
                let [terminator, element, component] = [0x1c, 0x1d, 0x1f].map(Symbol::byte);
                return Ok((Self { terminator, element, component, release: None, ..usual }, None));
            }
            (Standard::Edifact, [b'U', b'N', b'B', ..]) => return Ok((usual, None)),
            _ => return Ok((self, None)),
        };
        let all: Vec<_> = separators.all().collect();
        if (1..all.len()).any(|next| all[..next].contains(&all[next])) {
            return Err(Fault::malformed(start, "this segment gives one character to two separators").into());
        }
        Ok((separators, Some(end)))
    }

    pub fn all(self) -> impl Iterator<Item = Symbol> {
        [self.terminator, self.element, self.component].into_iter().chain(self.repetition).chain(self.release)
    }

    /// Settles the repetition separator by the syntax version in `UNB`. Before version 4 its place is reserved.
    pub fn set_syntax_version(&mut self, version: &[u8], is_advised: bool) {
        let usual = Some(Symbol::byte(b'*')).filter(|_| !is_advised);
        self.repetition = self.repetition.or(usual).filter(|_| version == b"4");
    }

    /// The offset of the first `separator` in a range of `bytes` that is not released, or else the end of the range.
    #[inline(always)]
    pub fn find(&self, separator: Symbol, bytes: &[u8], Range { mut start, end }: Range<usize>) -> usize {
        let release = self.release.unwrap_or(separator);
        while let Some(at) = next_mark::<16>(bytes, start..end, &[separator.first(), release.first()]) {
            if separator.is_at(&bytes[..end], at) {
                return at;
            }
            start = at + 1 + if release.is_at(bytes, at) { release.length() } else { 0 };
        }
        end
    }

    /// Whether the character after `text` is released. Release characters release each other in pairs.
    #[inline(always)]
    pub fn releases_next(&self, mut text: &[u8]) -> bool {
        let Some(release) = self.release else { return false };
        let mut is_released = false;
        while let Some(before) = text.len().checked_sub(release.length()).filter(|&at| release.is_at(text, at)) {
            (text, is_released) = (&text[..before], !is_released);
        }
        is_released
    }
}

#[cold]
pub(super) fn wrapped(at: usize) -> Fault {
    Fault::malformed(at, "a line ends within this segment: the file is wrapped, or the segment lacks its terminator")
        .with_hint("take all line breaks out of a wrapped file first, as tr -d '\\r\\n' does")
}

/// Reads the character at `at`, and goes past it.
fn take(bytes: &[u8], at: &mut usize) -> Result<Symbol, Halt> {
    let symbol = Symbol::read(&bytes[*at..]).ok_or(Halt::Starved)?;
    *at += symbol.length();
    Ok(symbol)
}

/// As [`take`], for a character that only the terminator's place may give to a line break.
fn take_inner(bytes: &[u8], at: &mut usize) -> Result<Symbol, Halt> {
    let symbol = take(bytes, at)?;
    if symbol.is_line_break() { Err(wrapped(*at - 1).into()) } else { Ok(symbol) }
}

fn of_isa(bytes: &[u8], start: usize) -> Result<(Separators, usize), Halt> {
    let mut at = start + 3;
    let element = take_inner(bytes, &mut at)?;
    let mut starts = vec![at];
    while starts.len() < 16 {
        if take_inner(bytes, &mut at)? == element {
            starts.push(at);
        } else if at - start > LONGEST_ISA {
            return Err(Fault::malformed(start, "this ISA does not have its 16 elements").into());
        }
    }
    let value = |number: usize| &bytes[starts[number - 1]..starts[number] - element.length()];
    let is_separator = |own: &Symbol| value(12) >= &b"00402"[..] && !matches!(own.first(), b'U' | b' ');
    let (component, end) = (take_inner(bytes, &mut at)?, at);
    let terminator = take(bytes, &mut at)?;
    // Some senders repeat another separator here, and then repeat no element.
    let repetition = Symbol::read(value(11)).filter(is_separator).filter(|own| ![component, terminator].contains(own));
    Ok((Separators { terminator, element, component, repetition, ..Separators::usual(Standard::X12) }, end))
}

fn of_una(bytes: &[u8], start: usize) -> Result<(Separators, usize), Halt> {
    let mut at = start + 3;
    let mut next = || take_inner(bytes, &mut at);
    let (component, element, decimal, release, repetition) = (next()?, next()?, next()?, next()?, next()?);
    let end = at;
    let terminator = take(bytes, &mut at)?;
    let [release, repetition] = [release, repetition].map(|own| Some(own).filter(|own| own.first() != b' '));
    let decimal_marks = [if decimal.first() == b',' { b',' } else { b'.' }; 2];
    Ok((Separators { terminator, element, component, repetition, release, decimal_marks }, end))
}

/// The standard that `text` begins as. A bare message counts only if `may_be_bare`.
pub(in crate::format) fn recognise(text: &[u8], may_be_bare: bool) -> Option<Format> {
    let characters = || {
        let mut at = 0;
        std::iter::from_fn(move || take(text, &mut at).ok())
    };
    let is_punctuation = |own: &Symbol| !own.first().is_ascii_alphanumeric();
    let is_isa = || characters().nth(3).is_some_and(|own| [6, 17].iter().all(|&at| characters().nth(at) == Some(own)));
    // A header row may begin with UNAME.
    let is_una = || {
        let mut rest = characters().skip(9).skip_while(|own| own.first().is_ascii_whitespace()).map(Symbol::first);
        characters().skip(3).take(6).all(|own| is_punctuation(&own)) || rest.by_ref().take(3).eq(*b"UNB")
    };
    match text {
        [b'I', b'S', b'A', ..] if is_isa() => Some(Format::X12),
        [b'U', b'N', b'A', _, ..] if is_una() => Some(Format::Edifact),
        [b'U', b'N', b'B', b'+' | 0x1d, ..] => Some(Format::Edifact),
        [b'S', b'T', b'*', ..] | [b'G', b'S', b'*', ..] | [b'I', b'S', b'A', b'*', ..] if may_be_bare => {
            Some(Format::X12)
        }
        [b'U', b'N', b'H' | b'G', b'+', ..] if may_be_bare => Some(Format::Edifact),
        _ => None,
    }
}
