//! Splits many rows at once, as long as they are *regular*: nothing about them needs a closer look.
//!
//! A regular row is one line, and ends in LF or CRLF. It begins with text, and so does the next. Its quotes stand
//! directly around whole cells, with no quote between them. Any other row is left to [`CsvRows`](super::CsvRows), which
//! would make the same of these, and alone reports faults.

use std::ops::{Range, RangeInclusive};

use crate::format::rows::{Row, marks_at};
use crate::machine::find_in_32;

const BLOCK: usize = 64;
/// The most bytes and about the most rows in one go.
const MOST_BYTES: usize = 8192;
const MOST_ROWS: usize = 128;

/// Which rows a reader can take.
#[derive(Clone, Debug)]
pub(crate) struct RowLimits {
    /// How many cells a row may have.
    pub widths: RangeInclusive<usize>,
    /// The line end before it begins before this offset.
    pub until: usize,
}

/// The syntax of regular rows.
#[derive(Clone, Copy)]
pub(super) struct RegularSyntax {
    pub delimiter: u8,
    pub has_quotes: bool,
    pub is_only_ascii: bool,
}

/// The rows of one go, and buffers for the next.
#[derive(Default)]
pub(crate) struct RegularRows {
    /// Each with the index of the mark before it.
    rows: Vec<(Row, usize)>,
    /// The offsets of delimiters and line feeds, counted from `base`.
    marks: Vec<u16>,
    /// The indexes of the line feeds among them.
    line_feeds: Vec<u16>,
    base: usize,
    has_quotes: bool,
}

/// What the last byte of a block says about the first of the next, in the lowest bit.
#[derive(Clone, Copy, Default)]
struct Carry {
    is_mark: u64,
    is_return: u64,
    is_closing_quote: u64,
    is_quoted: u64,
}

impl RegularRows {
    #[inline(always)]
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row> + DoubleEndedIterator {
        self.rows.iter().map(|&(row, _)| row)
    }

    /// For each row: where a cell that all have begins, and where its text is.
    #[inline(always)]
    pub fn column(&self, bytes: &[u8], column: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
        let (marks, base, has_quotes) = (&self.marks[column..], self.base, self.has_quotes);
        self.rows.iter().map(move |&(row, mark)| {
            let (start, end) = (base + usize::from(marks[mark]) + 1, row.end.min(base + usize::from(marks[mark + 1])));
            let quote = usize::from(has_quotes && bytes[start] == b'"');
            (start, start + quote..end - quote)
        })
    }

    /// Finds the regular rows that follow the row which ends at `at`.
    #[inline(always)]
    pub(super) fn split(&mut self, bytes: &[u8], at: usize, syntax: RegularSyntax, limits: &RowLimits) {
        self.rows.clear();
        let count = self.find_marks(bytes, at, syntax);
        // A byte order mark begins with one of the highest bytes.
        let begins_with_text = |feed: usize| matches!(bytes[feed + 1], byte @ b'!'..0xEF if byte != syntax.delimiter);
        let feeds = self.line_feeds[..count]
            .iter()
            .map(|&mark| (usize::from(mark), at + usize::from(self.marks[usize::from(mark)])));
        let mut feeds = feeds.take_while(|&(_, feed)| begins_with_text(feed));
        let Some((mut first_mark, mut feed)) = feeds.next() else { return };
        let mut lead = at;
        for (last_mark, next_feed) in feeds {
            if lead >= limits.until || !limits.widths.contains(&(last_mark - first_mark)) {
                break;
            }
            let end = next_feed - usize::from(bytes[next_feed - 1] == b'\r');
            self.rows.push((Row { lead, start: feed + 1, end }, first_mark));
            (first_mark, feed, lead) = (last_mark, next_feed, end);
        }
    }

    /// Fills the marks up to the first byte that is not regular, and returns the number of line feeds among them.
    #[inline(always)]
    fn find_marks(&mut self, bytes: &[u8], at: usize, syntax: RegularSyntax) -> usize {
        self.marks.resize(MOST_BYTES + 2 * BLOCK, 0);
        self.line_feeds.resize(MOST_ROWS + 2 * BLOCK, 0);
        let (marks, line_feeds) = (&mut self.marks[..], &mut self.line_feeds[..]);
        let (mut mark_count, mut feed_count, mut carry, mut has_quotes) = (0, 0, Carry::default(), false);
        let quote = if syntax.has_quotes { b'"' } else { b'\r' };
        // The byte after each line feed must be at hand.
        let stretch = &bytes[at..bytes.len().saturating_sub(1).clamp(at, at + MOST_BYTES)];
        for (block, offset) in stretch.as_chunks::<BLOCK>().0.iter().zip((0_u16..).step_by(BLOCK)) {
            let mut feeds = marks_at::<BLOCK>(block, 0, b"\n");
            let mut found = feeds | marks_at::<BLOCK>(block, 0, &[syntax.delimiter]);
            let mut irregular = if syntax.is_only_ascii { outside_ascii(block) } else { 0 };
            if marks_at::<BLOCK>(block, 0, &[quote, b'\r']) | carry.is_return | carry.is_closing_quote | carry.is_quoted
                != 0
            {
                let quotes = if syntax.has_quotes { marks_at::<BLOCK>(block, 0, b"\"") } else { 0 };
                has_quotes |= quotes != 0;
                irregular |= carry.pass(quotes, marks_at::<BLOCK>(block, 0, b"\r"), feeds, &mut found);
            }
            carry.is_mark = found >> 63;
            found &= irregular.wrapping_sub(1) & !irregular;
            feeds &= found;
            let rank = |feeds: u64| mark_count as u16 + (found & feeds.wrapping_sub(1) & !feeds).count_ones() as u16;
            feed_count += write_bits::<2>(feeds, &mut line_feeds[feed_count..], rank);
            mark_count +=
                write_bits::<6>(found, &mut marks[mark_count..], |found| offset + found.trailing_zeros() as u16);
            if irregular != 0 || feed_count >= MOST_ROWS {
                break;
            }
        }
        (self.base, self.has_quotes) = (at, has_quotes);
        feed_count
    }
}

impl Carry {
    /// Takes the delimiters within quotes out of `marks`, and gives a bit for each byte of a block that is not regular.
    #[inline(always)]
    fn pass(&mut self, quotes: u64, returns: u64, feeds: u64, marks: &mut u64) -> u64 {
        // From an opening quote up to its closing one, an odd number of quotes has come.
        let quoted = [1, 2, 4, 8, 16, 32].into_iter().fold(quotes ^ self.is_quoted, |bits, shift| bits ^ bits << shift);
        *marks &= !quoted;
        let (opening, closing) = (quotes & quoted, quotes & !quoted);
        let irregular = quoted & (returns | feeds)
            | opening & !(*marks << 1 | self.is_mark)
            | (closing << 1 | self.is_closing_quote) & !(*marks | returns)
            | (returns << 1 | self.is_return) & !feeds;
        (self.is_return, self.is_closing_quote, self.is_quoted) = (returns >> 63, closing >> 63, quoted >> 63);
        irregular
    }
}

#[inline(always)]
fn outside_ascii(block: &[u8; BLOCK]) -> u64 {
    let halves = block.as_chunks().0;
    u64::from(find_in_32(&halves[0], |bytes| bytes)) | u64::from(find_in_32(&halves[1], |bytes| bytes)) << 32
}

/// Writes a `value` for each of the `bits`, which is given that bit with all above it. Returns how many they are.
///
/// It writes `STEP` values at a time, whether they count or not, since their number is hard to predict.
#[inline(always)]
fn write_bits<const STEP: usize>(mut bits: u64, out: &mut [u16], value: impl Fn(u64) -> u16) -> usize {
    let count = bits.count_ones() as usize;
    for step in out.as_chunks_mut::<STEP>().0 {
        for place in step {
            *place = value(bits);
            bits &= bits.wrapping_sub(1);
        }
        if bits == 0 {
            break;
        }
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::csv::{CsvRows, CsvSyntax};
    use crate::format::rows::{Rows, Symbol};

    #[test]
    fn regular_rows_are_split_as_all_others_are() {
        let usual = ["a", "17", "", "two words", ",", ",", ",", "\",x,\",", "\n1", "\r\n2", "\n\"\",", "é"];
        let rare = [
            "\"",
            "\"\"",
            "\r",
            "\n",
            "\n ",
            "\n,",
            "\n\u{feff}",
            "\" ,",
            ",,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,",
        ];
        let (mut random, mut found, mut taken) = (1_u64, RegularRows::default(), 0);
        let mut below = |limit: usize| {
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (random >> 33) as usize % limit
        };
        for round in 0..600 {
            let mut text = String::from("first");
            for _ in 0..400 {
                let part = if below(60) == 0 { rare[below(rare.len())] } else { usual[below(usual.len())] };
                text += if part.starts_with("\",") && below(30) > 0 { "," } else { "" };
                text += part;
            }
            let syntax = CsvSyntax::new(Some(Symbol::byte(b',')), round % 4 > 0);
            let limits =
                RowLimits { widths: 1 + round % 2..=[6, 99, 99][round % 3], until: text.len() - round % 5 * 40 };
            let mut rows = CsvRows::new(text.as_bytes(), 0, syntax, true);
            while let Ok(Some(_)) = rows.next() {
                let mut single = rows.clone();
                rows.regular_rows(&limits, &mut found);
                for (index, row) in found.rows().enumerate() {
                    let Ok(Some(own)) = single.next() else { panic!("{text:?}") };
                    assert_eq!((row.lead, row.start, row.end), (own.lead, own.start, own.end), "{text:?}");
                    assert!(
                        single.check(own).is_ok()
                            && !single.is_blank(own)
                            && matches!(single.is_final_total(own), Ok(false))
                    );
                    assert!(limits.widths.contains(&single.width()) && own.lead < limits.until);
                    for column in 0..*limits.widths.start() {
                        let (at, cell) = found.column(text.as_bytes(), column).nth(index).unwrap();
                        assert_eq!(at, single.cell(column).start);
                        assert_eq!(
                            &text.as_bytes()[cell],
                            single.value(single.cell(column), &mut Vec::new()),
                            "{text:?}"
                        );
                    }
                    taken += 1;
                }
            }
        }
        assert!(taken > 20_000, "{taken}");
    }
}
