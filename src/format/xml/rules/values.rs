//! From the bytes of text and attributes to their values.

use super::characters::decode_cdata;
use super::entities::{Entities, EntityPiece};
use super::references::{Reference, ReferenceSite, read_reference};
use crate::format::is_blank;

impl Entities {
    /// Appends the value of character data, but stops soon after `out` is longer than `limit`.
    ///
    /// The reason for a failure is worded to follow the name of a field.
    pub fn decode_text(&self, raw: &[u8], limit: usize, out: &mut Vec<u8>) -> Result<(), String> {
        ValueDecoder { entities: self, context: ReferenceSite::Text, limit, out }.decode(raw)
    }

    /// Like [`Self::decode_text`], but a tab or line end becomes a space unless it is written as a reference.
    pub fn decode_attribute(&self, raw: &[u8], limit: usize, out: &mut Vec<u8>) -> Result<(), String> {
        ValueDecoder { entities: self, context: ReferenceSite::Attribute, limit, out }.decode(raw)
    }
}

struct ValueDecoder<'a> {
    entities: &'a Entities,
    context: ReferenceSite,
    limit: usize,
    out: &'a mut Vec<u8>,
}

impl ValueDecoder<'_> {
    fn decode(&mut self, mut raw: &[u8]) -> Result<(), String> {
        loop {
            let (literal, rest) = raw.split_at(memchr::memchr(b'&', raw).unwrap_or(raw.len()));
            // Two bytes of a line end can shrink to one.
            let most = self.room().saturating_mul(2);
            self.push_literal(&literal[..literal.len().min(most)], decode_cdata);
            if rest.is_empty() || self.room() == 0 {
                return Ok(());
            }
            let (reference, end) =
                read_reference(rest, 0).map_err(|fault| format!("is malformed: {}", fault.error().marked_text()))?;
            match reference {
                Reference::Number(character) | Reference::Predefined(character) => self.push_character(character),
                Reference::Entity(name) => {
                    self.push_entity(self.entities.resolve(name).map_err(|fault| format!("uses the entity {fault}"))?);
                }
            }
            raw = &rest[end..];
        }
    }

    /// How many more bytes take the output past its limit.
    fn room(&self) -> usize {
        self.limit.saturating_add(1).saturating_sub(self.out.len())
    }

    fn push_entity(&mut self, index: usize) {
        let (text, pieces) = self.entities.value(index);
        for piece in pieces {
            match piece {
                _ if self.room() == 0 => return,
                EntityPiece::Literal(place) => {
                    let literal = &text[place.clone()][..place.len().min(self.room())];
                    self.push_literal(literal, |bytes, out| out.extend_from_slice(bytes));
                }
                EntityPiece::Character(character) => self.push_character(*character),
                EntityPiece::Entity(index) => self.push_entity(*index),
            }
        }
    }

    fn push_literal(&mut self, literal: &[u8], append: impl Fn(&[u8], &mut Vec<u8>)) {
        let start = self.out.len();
        append(literal, self.out);
        if self.context == ReferenceSite::Attribute {
            self.out[start..].iter_mut().for_each(|byte| *byte = if is_blank(*byte) { b' ' } else { *byte });
        }
    }

    fn push_character(&mut self, character: char) {
        self.out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
    }
}
