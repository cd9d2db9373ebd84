//! Splits bytes into segments, elements and components.
//!
//! A row is a segment with its terminator. Line breaks stay in place, also where they are the terminator.

use std::cell::Cell;
use std::ops::Range;

use super::Standard;
use super::envelope::Envelopes;
use super::separators::{Separators, wrapped};
use crate::error::Fault;
use crate::error::text::quoted;
use crate::format::rows::{Pick, Row, Rows, Standing, Symbol, check_trail_bytes, may_be_trail_byte, next_mark};
use crate::format::{Halt, Text};

/// How many bytes are checked for UTF-8 at once, which is much quicker than segment by segment.
const UTF8_LOOKAHEAD: usize = 8 << 10;

/// All that is remembered between two segments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interchange {
    pub standard: Standard,
    is_encoding_named: bool,
    separators: Separators,
    envelopes: Envelopes,
}

impl Interchange {
    /// The state at the start of an input.
    pub fn new(standard: Standard, is_encoding_named: bool) -> Self {
        Self { standard, is_encoding_named, separators: Separators::usual(standard), envelopes: Envelopes::default() }
    }

    /// The first bytes of the separators that an unnamed encoding could have within its characters.
    fn doubtful_bytes(&self) -> Vec<u8> {
        let bytes = self.separators.all().map(Symbol::first);
        bytes.filter(|&byte| !self.is_encoding_named && may_be_trail_byte(byte)).collect()
    }
}

#[derive(Clone)]
pub(crate) struct Segments<'a> {
    bytes: &'a [u8],
    is_last: bool,
    /// The end of the last segment.
    at: usize,
    /// The state after the last segment that was read.
    state: Interchange,
    /// The state after the last segment that was accepted.
    pub accepted: Interchange,
    doubtful_bytes: Vec<u8>,
    /// The segments up to here are UTF-8, in which no separator is part of a character.
    utf8_end: Cell<usize>,
    /// Of the last segment: where its tag ends, where its terminator begins, and where it stands.
    tag_end: usize,
    content_end: usize,
    standing: Standing,
}

impl<'a> Segments<'a> {
    pub fn new(bytes: &'a [u8], state: Interchange, is_last: bool) -> Self {
        Self {
            bytes,
            is_last,
            at: 0,
            state,
            accepted: state,
            doubtful_bytes: state.doubtful_bytes(),
            utf8_end: Cell::new(0),
            tag_end: 0,
            content_end: 0,
            standing: Standing::Envelope,
        }
    }

    #[inline(always)]
    fn read(&mut self, start: usize) -> Result<usize, Halt> {
        let (bytes, standard, envelopes) = (self.bytes, self.state.standard, self.state.envelopes);
        let declared_end = if envelopes.are_closed() { self.begin_afresh(start)? } else { None };
        self.tag_end = if declared_end.is_some() { start + 3 } else { self.end_of_tag(start)? };
        let tag = &bytes[start..self.tag_end];
        self.content_end = match (declared_end, standard, tag) {
            (Some(end), ..) => end,
            (_, Standard::X12, b"BIN") => self.end_of_binary(1)?,
            (_, Standard::X12, b"BDS") => self.end_of_binary(2)?,
            _ => self.find_terminator(start)?,
        };
        self.standing = self.state.envelopes.enter(standard, tag, start)?;
        if self.standing == Standing::Envelope && tag == b"UNB" {
            let mut version = 0..0;
            self.pick(0, 0..0, Pick::Nth(0), |syntax| self.pick(1, syntax, Pick::Nth(1), |found| version = found));
            self.state.separators.set_syntax_version(&bytes[version], envelopes.is_advised);
        }
        let terminator = self.state.separators.terminator;
        Ok(self.content_end + if terminator.is_line_break() { 0 } else { terminator.length() })
    }

    /// Takes on the separators of the segment at `start`. Returns where its terminator is, if it declares them.
    fn begin_afresh(&mut self, start: usize) -> Result<Option<usize>, Halt> {
        let (separators, end) = self.state.separators.renewed(self.state.standard, self.bytes, start)?;
        if separators != self.state.separators {
            self.state.separators = separators;
            self.doubtful_bytes = self.state.doubtful_bytes();
        }
        Ok(end)
    }

    #[inline(always)]
    fn end_of_tag(&self, start: usize) -> Result<usize, Halt> {
        let (bytes, element) = (self.bytes, self.state.separators.element);
        if let Some(&[first, second, third]) = bytes[start..].first_chunk()
            && is_in_tag(first)
            && is_in_tag(second)
        {
            let end = start + 2 + usize::from(is_in_tag(third) && third != element.first());
            if element.is_at(bytes, end) {
                return Ok(end);
            }
        }
        self.end_of_unusual_tag(start)
    }

    /// As [`Self::end_of_tag`], where no element follows the tag.
    #[cold]
    fn end_of_unusual_tag(&self, start: usize) -> Result<usize, Halt> {
        let (bytes, Separators { terminator, element, component, .. }) = (self.bytes, self.state.separators);
        for end in start..=start + 3 {
            let byte = *bytes.get(end).ok_or(Halt::Starved)?;
            let is_break = matches!(byte, b'\r' | b'\n');
            let ends = || {
                terminator.is_at(bytes, end) || component.is_at(bytes, end) || is_break && terminator.is_line_break()
            };
            if end >= start + 2 && (element.is_at(bytes, end) || ends()) {
                return Ok(end);
            } else if is_break {
                return Err(wrapped(end).into());
            } else if !is_in_tag(byte) {
                break;
            }
        }
        Err(no_tag(bytes, start, element).into())
    }

    #[inline(always)]
    fn find_terminator(&self, start: usize) -> Result<usize, Halt> {
        let (bytes, separators, mut from) = (self.bytes, &self.state.separators, start);
        while let Some(at) = next_mark::<32>(bytes, from..bytes.len(), &[separators.terminator.first(), b'\r', b'\n']) {
            from = at + 1;
            if matches!(bytes[at], b'\r' | b'\n') {
                return if separators.terminator.is_line_break() { Ok(at) } else { Err(wrapped(at).into()) };
            }
            if separators.terminator.is_at(bytes, at) && !separators.releases_next(&bytes[start..at]) {
                return Ok(at);
            }
        }
        // Editors drop a file's last line end. The nine digits of its control number show that an IEA is whole.
        let control_number = bytes[start..].rsplit(|&byte| byte == separators.element.first()).next();
        let is_whole = bytes[start..].starts_with(b"IEA") && control_number.is_some_and(|number| number.len() == 9);
        (self.is_last && separators.terminator.is_line_break() && is_whole).then_some(bytes.len()).ok_or(Halt::Starved)
    }

    /// The end of a segment whose element `number` counts the bytes of the next, which may hold any separator.
    #[cold]
    fn end_of_binary(&self, number: usize) -> Result<usize, Halt> {
        let (bytes, separators) = (self.bytes, self.state.separators);
        let mut count = self.tag_end..self.tag_end;
        for _ in 0..number {
            let start = count.end + separators.element.length();
            count = start..separators.find(separators.element, bytes, start..bytes.len());
            if count.end == bytes.len() {
                return Err(Halt::Starved);
            }
        }
        let length = str::from_utf8(&bytes[count.clone()]).ok().and_then(|digits| digits.parse::<u32>().ok());
        match length.map(|length| count.end + separators.element.length() + length as usize) {
            Some(end) if end >= bytes.len() => Err(Halt::Starved),
            Some(end) if separators.terminator.is_at(bytes, end) => Ok(end),
            _ => Err(Fault::malformed(count.start, "this is not the length of the binary data that follows").into()),
        }
    }

    /// Calls `found` with the index and range of the parts of `within` between separators, or with only one of them.
    #[inline(always)]
    fn split(&self, within: Range<usize>, separator: Symbol, pick: Pick, mut found: impl FnMut(usize, Range<usize>)) {
        let mut start = within.start;
        for index in 0.. {
            if start > within.end {
                return;
            }
            let end = self.state.separators.find(separator, self.bytes, start..within.end);
            if pick == Pick::Each || pick == Pick::Nth(index) {
                found(index, start..end);
                if pick != Pick::Each {
                    return;
                }
            }
            start = end + separator.length();
        }
    }

    /// Finds elements of the last segment: each one's index, which of its repetitions this is, and where that is.
    #[inline(always)]
    pub fn each_element(&self, pick: Pick, mut found: impl FnMut(usize, usize, Range<usize>)) {
        let separators @ Separators { element, repetition, .. } = &self.state.separators;
        let after_tag = self.tag_end..self.content_end;
        let is_next = element.is_at(self.bytes, after_tag.start) && !after_tag.is_empty();
        let first =
            if is_next { after_tag.start } else { separators.find(*element, self.bytes, after_tag) } + element.length();
        self.split(
            first..self.content_end,
            *element,
            pick,
            #[inline(always)]
            |index, whole| match repetition {
                Some(repetition) => self.split(whole, *repetition, Pick::Each, |nth, part| found(index, nth, part)),
                None => found(index, 0, whole),
            },
        );
    }

    #[cold]
    fn cut_short(&self, at: usize) -> Halt {
        let terminator = quoted(self.state.separators.terminator.as_bytes());
        let lack = self.state.envelopes.lack(self.state.standard).map(|lack| format!(", and without {lack}"));
        let problem =
            format!("the input ends within this segment, before its {terminator}{}", lack.unwrap_or_default());
        Fault::malformed(at, problem).into()
    }
}

#[inline(always)]
fn is_in_tag(byte: u8) -> bool {
    const LETTERS_AND_DIGITS: u128 = ((1 << 26) - 1) << b'A' | ((1 << 10) - 1) << b'0';
    let index = byte.wrapping_sub(b'0');
    index < 64 && (LETTERS_AND_DIGITS >> b'0') as u64 >> index & 1 != 0
}

#[cold]
fn no_tag(bytes: &[u8], start: usize, element: Symbol) -> Fault {
    let element = quoted(element.as_bytes());
    let first = quoted(Symbol::read(&bytes[start..]).unwrap_or(Symbol::byte(b' ')).as_bytes());
    let problem =
        format!("what begins with {first} is no segment: that has two or three capitals or digits, and {element}");
    Fault::malformed(start, problem)
}

impl<'a> Rows<'a> for Segments<'a> {
    const HAS_MESSAGES: bool = true;

    #[inline(always)]
    fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    #[inline(always)]
    fn next(&mut self) -> Result<Option<Row>, Halt> {
        let (bytes, lead) = (self.bytes, self.at);
        let start =
            lead + bytes[lead..].iter().take_while(|byte| matches!(byte, b'\n' | b'\r' | b' ' | b'\t' | 0)).count();
        if start == bytes.len() {
            return match self.state.envelopes.lack(self.state.standard) {
                _ if !self.is_last => Err(Halt::Starved),
                Some(lack) => Err(Fault::malformed(start, format!("the input ends without {lack}")).into()),
                None => Ok(None),
            };
        }
        self.at = match self.read(start) {
            Err(Halt::Starved) if self.is_last => return Err(self.cut_short(start)),
            end => end?,
        };
        Ok(Some(Row { lead, start, end: self.at }))
    }

    #[inline(always)]
    fn is_blank(&self, _row: Row) -> bool {
        false
    }

    #[inline(always)]
    fn check(&self, row: Row) -> Result<(), Fault> {
        let is_binary = || matches!(&self.bytes[row.start..self.tag_end], b"BIN" | b"BDS");
        if self.doubtful_bytes.is_empty() || row.end <= self.utf8_end.get() || is_binary() {
            return Ok(());
        }
        let ahead = &self.bytes[row.start..self.bytes.len().min(row.start + UTF8_LOOKAHEAD)];
        let valid = simdutf8::compat::from_utf8(ahead).map_or_else(|error| error.valid_up_to(), str::len);
        self.utf8_end.set(row.start + valid);
        check_trail_bytes(self.bytes, row.start..row.end, &self.doubtful_bytes)
    }

    /// Each repetition of an element is a value of its own.
    #[inline(always)]
    fn pick(&self, depth: usize, within: Range<usize>, pick: Pick, mut found: impl FnMut(Range<usize>)) {
        if depth == 0 {
            self.each_element(
                pick,
                #[inline(always)]
                |_, _, part| found(part),
            );
        } else {
            self.split(
                within,
                self.state.separators.component,
                pick,
                #[inline(always)]
                |_, part| found(part),
            );
        }
    }

    #[inline(always)]
    fn text<'d>(&self, part: Range<usize>, decoded: &'d mut Vec<u8>) -> Text<'d> {
        let is_used = |own: &Symbol| next_mark::<16>(self.bytes, part.clone(), &[own.first()]).is_some();
        let Some(release) = self.state.separators.release.filter(is_used) else {
            return Text::Plain(part);
        };
        decoded.clear();
        let (text, mut at) = (&self.bytes[part], 0);
        while at < text.len() {
            at += if release.is_at(text, at) { release.length() } else { 0 };
            decoded.extend(text.get(at));
            at += 1;
        }
        Text::Decoded(decoded)
    }

    fn whole<'d>(&self, row: Row, _decoded: &'d mut Vec<u8>) -> Text<'d> {
        Text::Plain(row.start..self.content_end)
    }

    #[inline(always)]
    fn type_part(&self, row: Row, _pick: Pick) -> Range<usize> {
        row.start..self.tag_end
    }

    #[inline(always)]
    fn standing(&self) -> Standing {
        self.standing
    }

    #[inline(always)]
    fn accept(&mut self) {
        if !matches!(self.standing, Standing::Free | Standing::Summary) {
            self.accepted = self.state;
        }
    }

    #[inline(always)]
    fn is_decimal_mark(&self, byte: u8) -> bool {
        self.state.separators.decimal_marks.contains(&byte)
    }
}
