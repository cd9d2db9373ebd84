//! Reading markup piece by piece.

use std::ops::Range;

use super::characters::{first_character, name_length};
use crate::error::Fault;
use crate::error::text::quoted;
use crate::format::is_blank;

pub(super) struct MarkupCursor<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
}

impl<'a> MarkupCursor<'a> {
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0 }
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    #[inline]
    pub fn peek(&self) -> Option<u8> {
        self.bytes.get(self.at).copied()
    }

    #[inline]
    pub fn is_done(&self) -> bool {
        self.at >= self.bytes.len()
    }

    /// Passes `text` if it comes next.
    #[inline]
    pub fn skip(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text.as_bytes());
        if found {
            self.at += text.len();
        }
        found
    }

    /// Passes any blanks, and says whether there were some.
    #[inline]
    pub fn skip_blanks(&mut self) -> bool {
        let start = self.at;
        while self.peek().is_some_and(is_blank) {
            self.at += 1;
        }
        self.at > start
    }

    pub fn blanks(&mut self) -> Result<(), Fault> {
        if self.skip_blanks() { Ok(()) } else { Err(self.expected("a blank")) }
    }

    pub fn token(&mut self, text: &str) -> Result<(), Fault> {
        if self.skip(text) { Ok(()) } else { Err(self.expected(&quoted(text))) }
    }

    /// A name, which a message would call `what`.
    #[inline]
    pub fn name(&mut self, what: &str) -> Result<&'a [u8], Fault> {
        let name = &self.rest()[..name_length(self.rest())];
        self.at += name.len();
        if name.is_empty() { Err(self.expected(what)) } else { Ok(name) }
    }

    /// An equals sign, with any blanks around it.
    #[inline]
    pub fn equals(&mut self) -> Result<(), Fault> {
        self.skip_blanks();
        if !self.skip("=") {
            return Err(self.expected("= and a value in quotes"));
        }
        self.skip_blanks();
        Ok(())
    }

    /// Where the text inside a pair of quotes is.
    pub fn literal(&mut self) -> Result<Range<usize>, Fault> {
        let quote = if self.skip("'") {
            "'"
        } else if self.skip("\"") {
            "\""
        } else {
            return Err(self.expected("a value in quotes"));
        };
        self.until(quote)
    }

    /// Passes the next `end`, and says where the text before it is.
    pub fn until(&mut self, end: &str) -> Result<Range<usize>, Fault> {
        let start = self.at;
        let length = memchr::memmem::find(self.rest(), end.as_bytes())
            .ok_or_else(|| Fault::malformed(start, format!("the closing {end} is missing")))?;
        self.at += length + end.len();
        Ok(start..start + length)
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Fault {
        let found = first_character(self.rest()).map(|found| format!(", but found {}", quoted(found.to_string())));
        Fault::malformed(self.at, format!("expected {what}{}", found.unwrap_or_default()))
    }
}
