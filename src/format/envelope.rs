//! Whether joined inputs agree in all that surrounds their lists.
//!
//! What is left of an input without its records goes through its format's scanner once more, and what that reports is
//! hashed. So blanks between tokens, line ends and the kind of quote make no difference.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::csv::{CsvRows, CsvSyntax};
use super::json::{Dialect, JsonScanner};
use super::rows::{Rows, Symbol, before_ctrl_z};
use super::xml::XmlScanner;
use super::{Format, Halt, Interest, Name, Scanned, Shape, Sink, Start, Stop, Verbatim, Window, is_blank};

/// The least that is gathered before it is scanned.
const SCAN_SIZE: usize = 64 << 10;

/// What inputs must share to be joined without loss. It holds only within one run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fingerprint {
    /// Of all but the records. A list without records may be `null` or `[]`, so these count as the same.
    whole: u128,
    /// Of where the records and any nulls stand, if there are records.
    places: Option<u128>,
}

impl Fingerprint {
    /// Records that stand elsewhere in the same surroundings would change their parent, so their places count too.
    pub fn agrees_with(self, other: Self) -> bool {
        self.whole == other.whole && self.places.zip(other.places).is_none_or(|(own, other)| own == other)
    }
}

/// Makes a [`Fingerprint`] from bytes that may be cut anywhere.
pub(crate) struct Fingerprinter {
    scanner: EnvelopeScanner,
    unscanned: Vec<u8>,
    /// How long that must grow before the next scan, so that a huge token does not take quadratic time.
    needed: usize,
    digest: Digest,
    nulls: Digest,
    before_list: Option<u128>,
}

enum EnvelopeScanner {
    Xml(XmlScanner),
    Json(JsonScanner),
    Delimited(u8),
    /// Lines that count as they are, but for blanks at their ends.
    Lines,
}

impl Fingerprinter {
    /// `delimiter` matters only to delimited rows.
    pub fn new(format: Format, delimiter: u8) -> Self {
        let scanner = match format {
            Format::Xml => EnvelopeScanner::Xml(XmlScanner::new(false)),
            Format::Json => EnvelopeScanner::Json(JsonScanner::new(Dialect::Either)),
            Format::Jsonl => EnvelopeScanner::Json(JsonScanner::new(Dialect::Lines)),
            Format::Csv => EnvelopeScanner::Delimited(delimiter),
            Format::Fixed | Format::X12 | Format::Edifact => EnvelopeScanner::Lines,
        };
        let (unscanned, digest, nulls) = Default::default();
        Self { scanner, unscanned, needed: SCAN_SIZE, digest, nulls, before_list: None }
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        self.unscanned.extend_from_slice(bytes);
        if self.unscanned.len() >= self.needed {
            self.scan(false);
        }
    }

    /// Notes that a record stood here. Only the first call counts.
    pub fn mark_list(&mut self) {
        if self.before_list.is_some() {
            return;
        }
        // The line end of the row above went with the first record.
        if matches!(self.scanner, EnvelopeScanner::Delimited(_)) {
            self.unscanned.push(b'\n');
        }
        self.scan(false);
        let mut before = self.digest.clone();
        before.add_lines(self.unscanned.trim_ascii());
        self.before_list = Some(before.finish());
    }

    pub fn finish(mut self) -> Fingerprint {
        self.scan(true);
        let places = self.before_list.map(|before_list| before_list ^ self.nulls.finish());
        Fingerprint { whole: self.digest.finish(), places }
    }

    fn scan(&mut self, is_last: bool) {
        let Self { scanner, unscanned: bytes, digest, nulls, .. } = self;
        let window = Window { bytes, until: usize::MAX, is_last };
        let mut sink = Hashing { bytes, digest, nulls, scalar: None };
        let scanned = match scanner {
            EnvelopeScanner::Xml(scanner) => scanner.scan(window, &mut sink),
            EnvelopeScanner::Json(scanner) => scanner.scan(window, &mut sink),
            EnvelopeScanner::Delimited(delimiter) => hash_rows(window, *delimiter, digest),
            EnvelopeScanner::Lines => Ok(hash_lines(window, digest)),
        };
        let Ok((length, _)) = scanned else {
            // Without its records a file may be malformed, as an XML file is without its root.
            digest.add("malformed");
            *scanner = EnvelopeScanner::Lines;
            return self.scan(is_last);
        };
        bytes.drain(..length);
        self.needed = SCAN_SIZE.max(2 * bytes.len());
    }
}

/// Hashes the cells that are filled, with their columns. So blank rows and empty cells at the end do not count.
fn hash_rows(window: Window<'_>, delimiter: u8, digest: &mut Digest) -> Scanned {
    let syntax = CsvSyntax::new(Some(Symbol::byte(delimiter)).filter(|_| delimiter != 0), true);
    let mut rows = CsvRows::new(before_ctrl_z(window.bytes), 0, syntax, window.is_last);
    let (mut decoded, mut at) = (Vec::new(), 0);
    loop {
        at = match rows.next() {
            Ok(Some(row)) => row.end,
            Ok(None) => return Ok((window.bytes.len(), Stop::Finished)),
            Err(Halt::Starved) => return Ok((at, Stop::Starved)),
            Err(Halt::Fault(fault)) => return Err(fault),
        };
        for (index, column) in (0..rows.width()).filter(|&column| rows.is_filled(column)).enumerate() {
            digest.add((index, column));
            digest.add_lines(rows.value(rows.cell(column), &mut decoded).trim_ascii());
            // Rows outside the list may have text after a closing quote.
            let cell = &window.bytes[rows.cell(column)];
            let stray = cell.strip_prefix(b"\"").and_then(|quoted| quoted.rsplit(|&byte| byte == b'"').next());
            digest.add(stray.unwrap_or_default().trim_ascii());
        }
    }
}

fn hash_lines(window: Window<'_>, digest: &mut Digest) -> (usize, Stop) {
    let last_end = || memchr::memrchr2(b'\n', b'\r', window.bytes).unwrap_or(0);
    let length = if window.is_last { window.bytes.len() } else { last_end() };
    let lines = window.bytes[..length].split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii_end);
    lines.filter(|line| !line.is_empty()).for_each(|line| digest.add(line));
    (length, Stop::Starved)
}

/// A hash of 128 bits.
#[derive(Clone)]
struct Digest([DefaultHasher; 2]);

impl Default for Digest {
    fn default() -> Self {
        let mut halves = <[DefaultHasher; 2]>::default();
        halves[1].write_u8(1);
        Self(halves)
    }
}

impl Digest {
    fn add(&mut self, part: impl Hash) {
        self.0.iter_mut().for_each(|half| part.hash(half));
    }

    /// Adds a text in which all line ends are the same.
    fn add_lines(&mut self, text: &[u8]) {
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            let content = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line);
            content.split(|&byte| byte == b'\r').for_each(|part| self.add(part));
        }
        if text.ends_with(b"\n") {
            self.add(&b""[..]);
        }
        self.add("end");
    }

    fn finish(&self) -> u128 {
        u128::from(self.0[0].finish()) << 64 | u128::from(self.0[1].finish())
    }
}

/// The sink that hashes every node of XML or JSON.
struct Hashing<'a> {
    bytes: &'a [u8],
    digest: &'a mut Digest,
    nulls: &'a mut Digest,
    /// The JSON scalar that is open, and whether it is a null that could stand for an empty list.
    scalar: Option<bool>,
}

impl Sink for Hashing<'_> {
    fn interest(&mut self, name: Name<'_>) -> Interest {
        // Attributes come verbatim, with the declarations of namespaces among them.
        if name.shape == Shape::Attribute { Interest::Nothing } else { Interest::Everything }
    }

    fn open(&mut self, name: Name<'_>, start: Start) -> bool {
        let is_empty_list = name.shape == Shape::Null && start.is_lone;
        self.scalar = matches!(name.shape, Shape::Text | Shape::Number | Shape::Null).then_some(is_empty_list);
        if is_empty_list {
            self.nulls.add(self.digest.finish());
        } else {
            self.digest.add(("open", name.shape as u8, name.bytes, start.is_lone));
        }
        true
    }

    fn verbatim(&mut self, part: Verbatim, bytes: &[u8]) {
        match part {
            Verbatim::Text if bytes.iter().all(|&byte| is_blank(byte)) => {}
            Verbatim::Declaration => {
                self.digest.add(bytes.iter().filter(|byte| byte.is_ascii_alphanumeric()).collect::<Vec<_>>());
            }
            _ => {
                self.digest.add(part as u8);
                self.digest.add_lines(bytes);
            }
        }
    }

    fn close(&mut self, last_token: usize, end: usize) {
        match self.scalar.take() {
            Some(true) => {}
            Some(false) => self.digest.add(&self.bytes[last_token..end]),
            None => self.digest.add("close"),
        }
    }
}

#[cfg(test)]
mod tests;
