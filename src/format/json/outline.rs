//! The outline of a JSON token: the scalar that ends it may vary.

use std::ops::Range;

use super::{JsonScanner, Lexeme, lexer};
use crate::format::outline::{Hole, Outline, Outlined};
use crate::format::{Shape, Text};
use crate::machine::find_in_32;

/// The end of the number at `at`. A value of another kind is common there, so no fault is made for it.
#[inline(always)]
fn number(bytes: &[u8], at: usize) -> Option<usize> {
    if matches!(bytes.get(at)?, b'0'..=b'9' | b'-') { lexer::number(bytes, at, false).ok() } else { None }
}

impl Outlined for JsonScanner {
    fn state_size(&self) -> Option<usize> {
        (self.bad_lines.is_empty() && !self.is_in_bad_line).then(|| size_of_val(&self.containers[..]))
    }

    fn outline(&self, bytes: &[u8], token: Range<usize>, _: bool) -> Option<Outline> {
        let (mut at, mut holes) = (token.start, Vec::new());
        while at < token.end {
            let (value, hole) = match bytes[at] {
                b'"' => (at + 1..lexer::string(bytes, at).ok()?.0, Hole::String),
                b'0'..=b'9' | b'-' => (at..lexer::number(bytes, at, false).ok()?, Hole::Number),
                _ => {
                    at += 1;
                    continue;
                }
            };
            at = value.end;
            holes.extend((at == token.end).then_some((value, hole)));
        }
        let ends_line = match self.containers.len() {
            0 => !matches!(bytes[token.end - 1], b'{' | b'['),
            depth => depth == 1 && matches!(bytes[token.end - 1], b'}' | b']'),
        };
        Some(Outline { holes, looks_ahead: ends_line && self.awaits_line_end() })
    }

    #[inline(always)]
    fn pass_short(hole: Hole, bytes: &[u8; 32]) -> Option<usize> {
        if matches!(hole, Hole::String) {
            let length = find_in_32(bytes, lexer::is_special).trailing_zeros() as usize;
            (*bytes.get(length)? == b'"').then_some(length + 1)
        } else {
            number(bytes, 0)
        }
    }

    #[inline]
    fn pass_hole(&self, hole: Hole, bytes: &[u8], at: usize) -> Option<(usize, bool)> {
        if hole == Hole::String {
            lexer::string(bytes, at - 1).ok().map(|(end, has_escapes)| (end, !has_escapes))
        } else {
            number(bytes, at).map(|end| (end, true))
        }
    }

    fn decode_hole<'a>(&self, _: Hole, bytes: &[u8], range: Range<usize>, decoded: &'a mut Vec<u8>) -> Text<'a> {
        let (start, end) = (range.start - 1, range.end);
        Lexeme { shape: Shape::Text, start, end, is_string: true, has_escapes: true }.text(bytes, decoded)
    }
}
