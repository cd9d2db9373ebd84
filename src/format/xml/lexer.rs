//! Finds the ends of text and of markup. Markup is delimited by quick-xml.

use quick_xml::events::Event;
use quick_xml::parser::{ElementParser, Parser};
use quick_xml::{Error, Reader};
use wide::u8x16;

use super::rules::{self, Entities};
use crate::error::Fault;
use crate::format::{Halt, Text};
use crate::key::LONGEST_VALUE;

pub(super) const CDATA_START: &[u8] = b"<![CDATA[";
pub(super) const CDATA_END: &[u8] = b"]]>";

/// The text between two pieces of markup, which may be empty.
#[derive(Clone, Copy)]
pub(super) struct CharacterData {
    pub start: usize,
    /// The offset of the `<` after it.
    pub end: usize,
    /// It holds neither `&` nor `]`, so it needs no further check.
    pub is_plain: bool,
    /// It holds a carriage return, which its value lacks.
    pub has_return: bool,
}

impl CharacterData {
    #[inline]
    pub fn of(self, bytes: &[u8]) -> &[u8] {
        &bytes[self.start..self.end]
    }

    #[inline]
    pub fn decode<'a>(self, bytes: &[u8], entities: &Entities, decoded: &'a mut Vec<u8>) -> Text<'a> {
        if self.is_plain && !self.has_return {
            return Text::Plain(self.start..self.end);
        }
        decoded.clear();
        entities
            .decode_text(self.of(bytes), LONGEST_VALUE, decoded)
            .map_or_else(Text::Unreadable, |()| Text::Decoded(decoded))
    }
}

/// The bytes that end character data, or make it need a check or decoding.
#[inline(always)]
pub(super) fn is_special(bytes: u8x16) -> u8x16 {
    let is = |byte| bytes.simd_eq(u8x16::splat(byte));
    is(b'<') | is(b'&') | is(b']') | is(b'\r')
}

#[inline(always)]
pub(super) fn character_data(bytes: &[u8], start: usize) -> Result<CharacterData, Halt> {
    let (mut at, mut is_plain, mut has_return) = (start, true, false);
    while let Some(&chunk) = bytes[at..].first_chunk() {
        let chunk = u8x16::from_array(chunk);
        let markup = chunk.simd_eq(u8x16::splat(b'<')).to_bitmask();
        let special = (chunk.simd_eq(u8x16::splat(b'&')) | chunk.simd_eq(u8x16::splat(b']'))).to_bitmask();
        let before_markup = markup ^ markup.wrapping_sub(1);
        is_plain &= special & before_markup == 0;
        has_return |= chunk.simd_eq(u8x16::splat(b'\r')).to_bitmask() & before_markup != 0;
        if markup != 0 {
            return Ok(CharacterData { start, end: at + markup.trailing_zeros() as usize, is_plain, has_return });
        }
        at += 16;
    }
    let length = bytes[at..].iter().position(|&byte| byte == b'<').ok_or(Halt::Starved)?;
    is_plain &= !bytes[at..at + length].iter().any(|byte| matches!(byte, b'&' | b']'));
    has_return |= bytes[at..at + length].contains(&b'\r');
    Ok(CharacterData { start, end: at + length, is_plain, has_return })
}

/// The offset of the first `>` from `at` on.
#[inline(always)]
pub(super) fn first_bracket(bytes: &[u8], at: usize) -> Option<usize> {
    if bytes.get(at) == Some(&b'>') { Some(at) } else { memchr::memchr(b'>', &bytes[at..]).map(|length| at + length) }
}

/// The offset of the `>` of a tag whose name ends at `at`.
pub(super) fn tag_end(bytes: &[u8], at: usize, entities: &Entities) -> Result<usize, Halt> {
    let length = ElementParser::Outside.feed(&bytes[at..]);
    length.map(|length| at + length).ok_or_else(|| unclosed_tag(bytes, at, entities))
}

/// A tag holds no `<`, so one shows that more input will not mend it. The fault is that which the whole tag would have.
#[cold]
fn unclosed_tag(bytes: &[u8], at: usize, entities: &Entities) -> Halt {
    let rest = memchr::memchr(b'<', &bytes[at..]).map(|length| &bytes[at..=at + length]);
    let fault = rest.and_then(|rest| rules::read_attributes(rest, entities, &mut Vec::new()).err());
    fault.map_or(Halt::Starved, |fault| fault.after(at).into())
}

/// Markup that is no tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Aside {
    Comment,
    Cdata,
    Instruction,
    Declaration(rules::Declaration),
    Doctype,
}

/// The checked markup that begins with the `<!` or `<?` at `at`, and its end.
pub(super) fn aside(bytes: &[u8], at: usize) -> Result<(Aside, usize), Halt> {
    let rest = &bytes[at..];
    let openings = ["<?", "<!--", "<![CDATA[", "<!DOCTYPE"].map(str::as_bytes);
    if !openings.iter().any(|opening| rest.starts_with(opening) || opening.starts_with(rest)) {
        return Err(Fault::malformed(at, "malformed XML: \"<!\" must begin a comment, CDATA or the DOCTYPE").into());
    }
    let mut reader = Reader::from_reader(rest);
    let event = reader.read_event();
    let length = reader.buffer_position() as usize;
    let aside = match event {
        Ok(Event::Comment(_)) => {
            rules::check_comment(&rest[4..length - 3]).map_err(|fault| fault.after(at + 4))?;
            Aside::Comment
        }
        Ok(Event::PI(_)) => {
            rules::check_instruction(&rest[2..length - 2]).map_err(|fault| fault.after(at + 2))?;
            Aside::Instruction
        }
        Ok(Event::Decl(_)) => {
            Aside::Declaration(rules::check_declaration(&rest[2..length - 2]).map_err(|fault| fault.after(at + 2))?)
        }
        Ok(Event::CData(_)) => Aside::Cdata,
        Ok(_) => Aside::Doctype,
        Err(Error::Syntax(_)) if length == rest.len() || rest.len() < "<![CDATA[".len() => return Err(Halt::Starved),
        // The check of the encoding finds the same byte, and names the mend.
        Err(Error::Encoding(_)) => return Err(Fault::malformed(at + length, "the markup is not UTF-8").into()),
        Err(error) => return Err(Fault::malformed(at, format!("malformed XML: {error}")).into()),
    };
    Ok((aside, at + length))
}
