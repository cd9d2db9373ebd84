//! The outline of an XML token: the values of attributes may vary, and the text before an end tag.

use std::ops::Range;

use super::lexer::{self, CDATA_END, CDATA_START, CharacterData};
use super::rules::{self, Attribute};
use super::{XmlScanner, attributes, tags};
use crate::format::outline::{Hole, Outline, Outlined};
use crate::format::{Text, is_blank};
use crate::machine::find_in_32;

impl Outlined for XmlScanner {
    fn state_size(&self) -> Option<usize> {
        let size = self.names.len() + size_of_val(&self.name_starts[..]) + self.scope.size();
        (self.depth() > 0 && !self.declaration.is_version_1_1).then_some(size)
    }

    fn outline(&self, bytes: &[u8], token: Range<usize>, watches_siblings: bool) -> Option<Outline> {
        let (text, mut holes) = (lexer::character_data(bytes, token.start).ok()?, Vec::new());
        if !text.of(bytes).iter().all(|&byte| is_blank(byte)) {
            // To a sink it matters whether text between children is blank.
            let is_between_children = self.is_watched() && (watches_siblings || bytes[text.end + 1] != b'/');
            (!is_between_children).then(|| holes.push((text.start..text.end, Hole::Text)))?;
        }
        match bytes[text.end + 1] {
            b'!' if bytes[text.end..].starts_with(CDATA_START) && !self.is_watched() => {
                let content = text.end + CDATA_START.len()..token.end - CDATA_END.len();
                holes.extend((!content.is_empty()).then_some((content, Hole::Cdata)));
                return Some(Outline { holes, looks_ahead: false });
            }
            b'!' | b'?' => return None,
            b'/' => {
                let is_single = lexer::first_bracket(bytes, text.end)? + 1 == token.end;
                return is_single.then_some(Outline { holes, looks_ahead: self.is_watched() });
            }
            _ => {}
        }
        let name_end = text.end + 1 + rules::name_length(&bytes[text.end + 1..]);
        let bracket = lexer::tag_end(bytes, name_end, &self.entities).ok()?;
        let (rest, is_empty) = (&bytes[name_end..bracket], bytes[bracket - 1] == b'/');
        let mut attributes = Vec::new();
        rules::read_attributes(&rest[..rest.len() - usize::from(is_empty)], &self.entities, &mut attributes).ok()?;
        for Attribute { name, value, .. } in attributes {
            if !value.is_empty() && !tags::is_reserved(&rest[name]) {
                holes.push((name_end + value.start..name_end + value.end, Hole::Attribute { quote: rest[value.end] }));
            }
        }
        if bracket + 1 < token.end {
            let content = lexer::character_data(bytes, bracket + 1).ok().filter(|_| !is_empty)?;
            holes.extend((content.start < content.end).then_some((content.start..content.end, Hole::Text)));
        }
        Some(Outline { holes, looks_ahead: is_empty && self.is_watched() })
    }

    #[inline(always)]
    fn pass_short(hole: Hole, bytes: &[u8; 32]) -> Option<usize> {
        let (found, end) = match hole {
            Hole::Text => (find_in_32(bytes, lexer::is_special), b'<'),
            Hole::Attribute { quote } => (find_in_32(bytes, |bytes| rules::is_special_in_value(bytes, quote)), quote),
            _ => return None,
        };
        let length = found.trailing_zeros() as usize;
        (*bytes.get(length)? == end).then_some(length)
    }

    #[inline]
    fn pass_hole(&self, hole: Hole, bytes: &[u8], at: usize) -> Option<(usize, bool)> {
        if let Hole::Attribute { .. } = hole {
            return rules::pass_value(bytes, at - 1, &self.entities);
        }
        if hole == Hole::Cdata {
            let mut brackets = memchr::memchr_iter(b']', &bytes[at..]).map(|length| at + length);
            return brackets.find(|&end| bytes[end..].starts_with(CDATA_END)).map(|end| (end, true));
        }
        let text = lexer::character_data(bytes, at).ok()?;
        let is_sound = text.is_plain || rules::check_text(text.of(bytes), &self.entities).is_ok();
        is_sound.then_some((text.end, text.is_plain && !text.has_return))
    }

    fn decode_hole<'a>(&self, hole: Hole, bytes: &[u8], range: Range<usize>, decoded: &'a mut Vec<u8>) -> Text<'a> {
        if let Hole::Attribute { .. } = hole {
            let attribute = Attribute { name: 0..0, value: range, plain: false };
            return attributes::value(&attribute, bytes, 0, &self.entities, decoded);
        }
        let text = CharacterData { start: range.start, end: range.end, is_plain: false, has_return: true };
        text.decode(bytes, &self.entities, decoded)
    }
}
