//! Lines and columns.

use crate::error::Place;

/// A line and a character within it, both from 1. LF, CRLF and CR all end a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position {
    pub line: u64,
    pub column: u64,
}

impl Default for Position {
    fn default() -> Self {
        Self { line: 1, column: 1 }
    }
}

impl Position {
    /// The position past `bytes`, which begin here and do not end inside a CRLF.
    pub fn after(self, bytes: &[u8]) -> Self {
        let Some(last) = memchr::memrchr2(b'\n', b'\r', bytes) else {
            return Self { column: self.column + bytecount::num_chars(bytes) as u64, ..self };
        };
        let column = 1 + bytecount::num_chars(&bytes[last + 1..]) as u64;
        Self { line: self.line + 1 + line_ends_before_last(&bytes[..=last]), column }
    }

    /// The position that is `relative` when counted from here.
    #[inline]
    pub fn then(self, relative: Self) -> Self {
        let column = if relative.line == 1 { self.column - 1 } else { 0 };
        Self { line: self.line + relative.line - 1, column: column + relative.column }
    }

    pub fn in_file(self, file: &str) -> Place {
        Place { file: file.to_owned(), line: self.line, column: self.column }
    }
}

/// Sums of single bytes, without branches, compile to vector instructions.
fn line_ends_before_last(bytes: &[u8]) -> u64 {
    if memchr::memchr(b'\r', bytes).is_none() {
        return bytecount::count(bytes, b'\n') as u64 - 1;
    }
    let count = |(bytes, following): (&[u8], &[u8])| {
        let ends =
            bytes.iter().zip(following).map(|(&byte, &next)| (byte == b'\n') | (byte == b'\r') & (next != b'\n'));
        u64::from(ends.fold(0, |count: u8, is_end| count + u8::from(is_end)))
    };
    bytes.chunks(224).zip(bytes[1..].chunks(224)).map(count).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_end_counts_once_and_columns_are_characters() {
        let text = "a\r\n".repeat(200) + "b\rc\n\nd€";
        assert_eq!(Position::default().after(text.as_bytes()), Position { line: 204, column: 3 });
        assert_eq!(Position { line: 5, column: 4 }.after("é".as_bytes()), Position { line: 5, column: 5 });
    }
}
