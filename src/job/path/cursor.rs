//! A place in a path or a `--by` string, and the quoting that both share.

use crate::error::Fault;

/// Reads a text from left to right, ignoring blanks between its parts.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    /// The text that is left, from its first character that is not blank.
    pub fn rest(&self) -> &'a str {
        self.text[self.at..].trim_start()
    }

    /// Where [`Self::rest`] begins.
    pub fn offset(&self) -> usize {
        self.text.len() - self.rest().len()
    }

    /// What has been read since `start`, without outer blanks.
    pub fn since(&self, start: usize) -> &'a str {
        self.text.get(start..self.at).unwrap_or_default().trim()
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    /// Passes `token` if it comes next.
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        if found {
            self.at = self.offset() + token.len();
        }
        found
    }

    /// Reads up to the first of `stops`, or the end.
    pub fn until(&mut self, stops: &[char]) -> &'a str {
        self.take(self.rest().find(stops).unwrap_or(self.rest().len()))
    }

    /// Reads up to the first of `stops`, or to `token` if that ends with it.
    pub fn until_either(&mut self, stops: &[char], token: &str) -> &'a str {
        let rest = self.rest();
        let stop = rest.find(stops).unwrap_or(rest.len());
        self.take(rest.get(..=stop).and_then(|read| read.strip_suffix(token)).map_or(stop, str::len))
    }

    fn take(&mut self, length: usize) -> &'a str {
        let rest = self.rest();
        self.at = self.offset() + length;
        rest[..length].trim_end()
    }

    /// Reads a text in single or double quotes, if one comes next.
    pub fn quoted(&mut self) -> Result<Option<String>, Fault> {
        let Some(quote @ ('"' | '\'')) = self.peek() else { return Ok(None) };
        let mut text = String::new();
        let mut rest = &self.rest()[1..];
        while let Some((part, after)) = rest.split_once(quote) {
            text.push_str(part);
            let Some(after) = after.strip_prefix(quote) else {
                self.at = self.text.len() - after.len();
                return Ok(Some(text));
            };
            text.push(quote);
            rest = after;
        }
        Err(self
            .fault("a quote is not closed")
            .with_hint(format!("add {quote} after the text, and double any {quote} inside it")))
    }

    /// Reads a quoted text, or else a bare one up to the first of `stops`. With neither, the fault is `missing`.
    pub fn value(&mut self, stops: &[char], [missing, hint]: [&str; 2]) -> Result<String, Fault> {
        if let Some(text) = self.quoted()? {
            return Ok(text);
        }
        match self.until(stops) {
            "" => Err(self.fault(missing).with_hint(hint)),
            text => Ok(text.to_owned()),
        }
    }

    /// A fault at the next character.
    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::malformed(self.offset(), message)
    }
}
