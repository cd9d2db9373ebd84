//! Text, with `ignore-case`, `locale`, `natural` and `order`.
//!
//! ```text
//! by code point   its UTF-8, with 00 as 01 01 and 01 as 01 02; then 00
//! under `order`   a listed text: 01..=FC for the first 252, else FD and its place in 4 bytes
//!                 any other:     FE, then as without `order`
//! ```

use std::cell::RefCell;

use foldhash::HashMap;
use icu_casemap::CaseMapper;
use writeable::Writeable;

use super::collation::Collation;
use super::value_error::ValueError;
use super::{avoid_null_bytes, natural};

/// Ends a text, and sorts before all that could continue it.
pub(super) const END: u8 = 0x00;
const ESCAPE: u8 = 0x01;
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
    collation: Option<Collation>,
    /// The place of each text of `order`, by its key, so that texts which tie share a place.
    listed: HashMap<Vec<u8>, u32>,
}

impl TextOrder {
    pub(super) fn new(natural: bool, ignore_case: bool, collation: Option<Collation>) -> Self {
        Self { natural, ignore_case, collation, listed: HashMap::default() }
    }

    /// Gives `text` the next place in `order`. False if it has one already.
    pub(super) fn list(&mut self, text: &[u8]) -> bool {
        let (mut key, place) = (Vec::new(), self.listed.len() as u32);
        self.write_unlisted(text, &mut key).is_ok() && *self.listed.entry(key).or_insert(place) == place
    }

    #[inline]
    pub(super) fn write(&self, text: &[u8], out: &mut Vec<u8>) -> Result<(), ValueError> {
        let start = out.len();
        if self.listed.is_empty() {
            self.write_unlisted(text, out)?;
            avoid_null_bytes(out, start);
            return Ok(());
        }
        out.push(UNLISTED);
        self.write_unlisted(text, out)?;
        if let Some(&place) = self.listed.get(&out[start + 1..]) {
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
        if self.ignore_case { self.write_folded(text, out) } else { self.write_as_is(text, out) }
    }

    fn write_folded(&self, text: &[u8], out: &mut Vec<u8>) -> Result<(), ValueError> {
        let text = characters(text)?;
        FOLDED.with_borrow_mut(|folded| {
            folded.clear();
            // Writing to a string cannot fail.
            if self.collation.as_ref().is_some_and(Collation::has_dotless_i) {
                let _ = CaseMapper::new().fold_turkic(text).write_to(folded);
            } else if text.is_ascii() {
                folded.push_str(text);
                folded.make_ascii_lowercase();
            } else {
                let _ = CaseMapper::new().fold(text).write_to(folded);
            }
            let Some(collation) = &self.collation else { return self.write_as_is(folded.as_bytes(), out) };
            collation.write(folded, out);
            Ok(())
        })
    }

    #[inline]
    fn write_as_is(&self, text: &[u8], out: &mut Vec<u8>) -> Result<(), ValueError> {
        match &self.collation {
            Some(collation) => collation.write(characters(text)?, out),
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

#[inline]
pub(super) fn push_escaped(byte: u8, out: &mut Vec<u8>) {
    if byte <= ESCAPE { out.extend_from_slice(&[ESCAPE, byte + 1]) } else { out.push(byte) }
}
