//! Which comments travel with a record: those on lines of their own directly above it, and those that end its line.

use std::collections::VecDeque;

use super::lexer::{self, Aside, CharacterData};
use crate::format::{Halt, Start, is_blank, line_end_length};

/// The most bytes of comments that a record takes along on either side.
const LONGEST: usize = 64 * 1024;

/// The text before each comment that began a line, while a record may still follow directly below them.
#[derive(Default)]
pub(super) struct LeadingComments(VecDeque<CharacterData>);

impl LeadingComments {
    /// Where the token of the first comment begins.
    #[inline]
    pub fn first_token(&self) -> Option<usize> {
        self.0.front().map(|text| text.start)
    }

    #[inline]
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Notes a comment that follows `text_before` and ends at `end`.
    pub fn add(&mut self, bytes: &[u8], text_before: CharacterData, end: usize) {
        let text = text_before.of(bytes);
        if !matches!(line_ends(text), Some(0 | 1)) {
            self.clear();
        }
        if matches!(text.iter().rfind(|byte| !matches!(byte, b' ' | b'\t')), Some(b'\n' | b'\r')) {
            self.0.push_back(text_before);
        }
        self.keep_near(end);
    }

    /// Where an element that follows `text` begins if it is a record.
    #[inline]
    pub fn start_of_record(&mut self, bytes: &[u8], mut text: CharacterData) -> Start {
        if !self.0.is_empty() && line_ends(text.of(bytes)) == Some(1) {
            self.keep_near(text.end);
            text = self.0.front().copied().unwrap_or(text);
        }
        // Blanks that end a text are part of that text, so they are no separator.
        let lead = if text.of(bytes).iter().all(|&byte| is_blank(byte)) { text.start } else { text.end };
        Start { lead, at: text.end, is_lone: false }
    }

    fn keep_near(&mut self, at: usize) {
        while self.0.front().is_some_and(|text| at - text.end > LONGEST) {
            self.0.pop_front();
        }
    }
}

/// The number of line ends in `text`, if it is all blank.
fn line_ends(mut text: &[u8]) -> Option<usize> {
    let mut count = 0;
    while let Some(&byte) = text.first() {
        let length = line_end_length(text);
        count += usize::from(length > 0);
        text = is_blank(byte).then_some(&text[length.max(1)..])?;
    }
    Some(count)
}

/// The end of the comments that finish the line of a tag that ends at `tag_end`, or else `tag_end`.
#[inline]
pub(super) fn end_with_comments(bytes: &[u8], tag_end: usize, is_last: bool) -> Result<usize, Halt> {
    match bytes[tag_end..] {
        [b'\n' | b'\r', ..] => Ok(tag_end),
        [b'<', next, ..] if next != b'!' => Ok(tag_end),
        _ => {
            let near = &bytes[..bytes.len().min(tag_end + LONGEST)];
            match trailing_comments(near, tag_end) {
                Ok(Some(end)) => Ok(end),
                Err(Halt::Starved) if !is_last && near.len() < tag_end + LONGEST => Err(Halt::Starved),
                // A malformed comment is reported when the scanner comes to it.
                _ => Ok(tag_end),
            }
        }
    }
}

/// Where the next start tag begins, if only blanks and comments stand between `end` and it, all on one line.
#[inline(always)]
pub(crate) fn next_on_line(bytes: &[u8], mut end: usize) -> Option<usize> {
    let near = &bytes[..bytes.len().min(end + LONGEST)];
    loop {
        let at = end + near[end..].iter().position(|byte| !matches!(byte, b' ' | b'\t'))?;
        match near[at..] {
            [b'<', b'!', b'-', b'-', ..] => end = at + 4 + memchr::memmem::find(&near[at + 4..], b"-->")? + 3,
            [b'<', next, ..] if !matches!(next, b'/' | b'!' | b'?') => return Some(at),
            _ => return None,
        }
    }
}

fn trailing_comments(bytes: &[u8], mut end: usize) -> Result<Option<usize>, Halt> {
    loop {
        let at = end + bytes[end..].iter().position(|byte| !matches!(byte, b' ' | b'\t')).ok_or(Halt::Starved)?;
        match &bytes[at..] {
            [b'\n' | b'\r', ..] => return Ok(Some(end)),
            [b'<'] => return Err(Halt::Starved),
            [b'<', b'!'] | [b'<', b'!', b'-', ..] => {}
            _ => return Ok(None),
        }
        let (Aside::Comment, comment_end) = lexer::aside(bytes, at)? else { return Ok(None) };
        end = comment_end;
    }
}
