//! Text, with `ignore-case`, `ignore-accents`, `locale`, `natural`, `order` and `split`.
//!
//! ```text
//! by code point   its UTF-8, with 00 as 01 01 and 01 as 01 02; then 00
//! under `order`   a listed text: 01..=FC for the first 252, else FD and its place in 4 bytes
//!                 any other:     FE, then as without `order`
//! under `split`   each part as above, then 01 if another follows, else 00
//! ```

use std::cell::RefCell;

use icu_casemap::CaseMapper;
use memchr::memmem::Finder;
use writeable::Writeable;

use super::bytes::{END, ESCAPE, avoid_null_bytes, push_escaped};
use super::collation::Collation;
use super::listed::ListedTexts;
use super::spec::{FieldSpec, KeyType};
use super::value_error::ValueError;
use super::{accents, blank, natural};

const MORE_PARTS: u8 = 0x01;
const FAR_PLACE: u8 = 0xFD;
const UNLISTED: u8 = 0xFE;

thread_local! {
    /// Holds a text between folding and encoding, so that no value allocates.
    static FOLDED: RefCell<String> = const { RefCell::new(String::new()) };
}

/// How texts compare.
#[derive(Clone, Debug, Default)]
pub(super) struct TextOrder {
    natural: bool,
    ignore_case: bool,
    /// Never with a collation, which knows better what its language takes for an accent.
    strips_accents: bool,
    collation: Option<Collation>,
    separator: Option<Finder<'static>>,
    trims_parts: bool,
    /// The separator or a listed text is not ASCII.
    pub has_non_ascii: bool,
    /// The place of each text of `order`, by its key, so that texts which tie share a place.
    listed: ListedTexts,
}

impl TextOrder {
    pub(super) fn new(spec: &FieldSpec, collation: Option<Collation>) -> Self {
        Self {
            natural: spec.key_type == Some(KeyType::Natural),
            ignore_case: spec.ignore_case,
            strips_accents: spec.ignore_accents && collation.is_none(),
            collation,
            separator: spec.split.as_ref().filter(|text| !text.is_empty()).map(|text| Finder::new(text).into_owned()),
            trims_parts: spec.trim,
            has_non_ascii: spec.split.as_ref().is_some_and(|text| !text.is_ascii()),
            listed: ListedTexts::default(),
        }
    }

    /// Whether texts compare by code point, and nothing else.
    pub(super) fn is_plain(&self) -> bool {
        !(self.natural || self.ignore_case || self.strips_accents)
            && self.collation.is_none()
            && self.separator.is_none()
            && self.listed.is_empty()
    }

    /// Gives `text` the next place in `order`. False if it has one already.
    pub(super) fn list(&mut self, text: &[u8]) -> Result<bool, ValueError> {
        let mut key = Vec::with_capacity(2 * text.len() + 8);
        self.has_non_ascii |= !text.is_ascii();
        self.write_unlisted(text, &mut key).map(|()| self.listed.insert(&key))
    }

    #[inline]
    pub(super) fn write(&self, text: &[u8], out: &mut Vec<u8>) -> Result<(), ValueError> {
        let start = out.len();
        match &self.separator {
            None => self.write_whole(text, out)?,
            Some(separator) => self.write_parts(text, separator, out)?,
        }
        if self.listed.is_empty() {
            avoid_null_bytes(out, start);
        }
        Ok(())
    }

    #[inline(never)]
    fn write_parts(&self, mut text: &[u8], separator: &Finder<'_>, out: &mut Vec<u8>) -> Result<(), ValueError> {
        loop {
            let end = separator.find(text);
            let part = &text[..end.unwrap_or(text.len())];
            self.write_whole(if self.trims_parts { blank::trim(part) } else { part }, out)?;
            out.push(if end.is_some() { MORE_PARTS } else { END });
            let Some(end) = end else { return Ok(()) };
            text = &text[end + separator.needle().len()..];
        }
    }

    #[inline]
    fn write_whole(&self, text: &[u8], out: &mut Vec<u8>) -> Result<(), ValueError> {
        if self.listed.is_empty() {
            return self.write_unlisted(text, out);
        }
        let start = out.len();
        out.push(UNLISTED);
        self.write_unlisted(text, out)?;
        if let Some(place) = self.listed.place(&out[start + 1..]) {
            out.truncate(start);
            match u8::try_from(place + 1) {
                Ok(near) if near < FAR_PLACE => out.push(near),
                _ => out.extend([FAR_PLACE].into_iter().chain(place.to_be_bytes())),
            }
        }
        Ok(())
    }

    #[inline]
    fn write_unlisted(&self, text: &[u8], out: &mut Vec<u8>) -> Result<(), ValueError> {
        let is_folded = self.ignore_case || (self.strips_accents && !text.is_ascii());
        if is_folded { self.write_folded(text, out) } else { self.write_as_is(text, out) }
    }

    fn write_folded(&self, text: &[u8], out: &mut Vec<u8>) -> Result<(), ValueError> {
        let has_dotless_i = self.collation.as_ref().is_some_and(Collation::has_dotless_i);
        let mut short = [0; 64];
        if let Some(lower) =
            short.get_mut(..text.len()).filter(|_| self.ignore_case && !has_dotless_i && text.is_ascii())
        {
            lower.copy_from_slice(text);
            lower.make_ascii_lowercase();
            return self.write_as_is(lower, out);
        }
        let text = characters(text)?;
        FOLDED.with_borrow_mut(|folded| {
            folded.clear();
            // Writing to a string cannot fail.
            if !self.ignore_case {
                folded.push_str(text);
            } else if has_dotless_i {
                let _ = CaseMapper::new().fold_turkic(text).write_to(folded);
            } else if text.is_ascii() {
                folded.push_str(text);
                folded.make_ascii_lowercase();
            } else {
                let _ = CaseMapper::new().fold(text).write_to(folded);
            }
            let mut start = 0;
            if self.strips_accents && !folded.is_ascii() {
                // The bare letters go after the folded ones, in the same buffer.
                let (end, mut at) = (folded.len(), 0);
                while let Some(character) = folded[at..end].chars().next() {
                    at += character.len_utf8();
                    folded.extend(accents::strip(character));
                }
                start = end;
            }
            match &self.collation {
                Some(collation) => collation.write(folded.as_bytes(), out),
                None => self.write_as_is(&folded.as_bytes()[start..], out),
            }
        })
    }

    #[inline]
    fn write_as_is(&self, text: &[u8], out: &mut Vec<u8>) -> Result<(), ValueError> {
        match &self.collation {
            Some(collation) => collation.write(text, out)?,
            None if self.natural => natural::write(text, out),
            None => write_code_points(text, out),
        }
        Ok(())
    }
}

pub(super) fn characters(text: &[u8]) -> Result<&str, ValueError> {
    str::from_utf8(text).map_err(|_| ValueError::NeedsEncoding)
}

#[inline]
fn write_code_points(text: &[u8], out: &mut Vec<u8>) {
    if needs_escapes(text) {
        text.iter().for_each(|&byte| push_escaped(byte, out));
    } else {
        out.extend_from_slice(text);
    }
    out.push(END);
}

/// Tests eight bytes at a time: subtracting 2 from each sets a high bit that was clear only if one is 00 or 01.
#[inline]
fn needs_escapes(text: &[u8]) -> bool {
    let Some(last) = text.last_chunk::<8>() else { return text.iter().any(|&byte| byte <= ESCAPE) };
    let borrows = |chunk: &[u8; 8]| {
        let word = u64::from_le_bytes(*chunk);
        word.wrapping_sub(u64::from_le_bytes([ESCAPE + 1; 8])) & !word & u64::from_le_bytes([0x80; 8]) != 0
    };
    borrows(last) || text.as_chunks().0.iter().any(borrows)
}
