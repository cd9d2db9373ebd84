//! Records that stay in their input while they are sorted.
//!
//! New memory costs the system more time than a scan of the bytes that fill it. So where the input has a view, a sort
//! keeps a *reference* in place of a record, and copies the record once, for the output.
//!
//! ```text
//! reference   offset: 40 bits | view: 8 bits | length: u16 | checksum: u32
//! parts       start: u16 | end: u16, within the record      for each piece of the result, if lists inside it are sorted
//! ```
//!
//! A file can change at any time. The checksum is taken from the bytes that were scanned, and the record must still
//! have it right after each copy.

use std::hash::{BuildHasher, Hasher};
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::sync::atomic::{AtomicUsize, fence};

use foldhash::quality::FixedState;

use crate::error::text::printable;
use crate::error::{Error, ErrorCode, Result};
use crate::io::InputView;
use crate::machine::append_part;

const PART: usize = 4;
const OFFSET_BITS: u32 = 40;
const MOST_VIEWS: usize = 64;

/// An encoded reference, with its parts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reference<'a>(pub &'a [u8]);

impl<'a> Reference<'a> {
    /// The length of one without parts.
    pub const PLAIN_LENGTH: usize = 12;

    /// Whether there can be one to a record of `length` bytes.
    #[inline(always)]
    pub fn can_span(length: usize) -> bool {
        (1..=u16::MAX.into()).contains(&length)
    }

    /// Whether one saves enough for a record of `length` bytes that is written in so many `parts`.
    #[inline(always)]
    pub fn suits(length: usize, parts: usize) -> bool {
        Self::can_span(length) && length >= 3 * (Self::PLAIN_LENGTH + PART * parts)
    }

    /// Adds the next part to the reference at the end of `out`.
    #[inline(always)]
    pub fn add_part(part: Range<usize>, out: &mut Vec<u8>) {
        out.extend_from_slice(&((part.end as u32) << 16 | part.start as u32).to_le_bytes());
    }

    /// The length of the record as it was read.
    #[inline(always)]
    pub fn original_length(self) -> usize {
        self.place().1.len()
    }

    /// The length of the record as it is written.
    pub fn length(self) -> usize {
        self.parts().map(|part| part.len()).reduce(|sum, length| sum + length).unwrap_or(self.original_length())
    }

    /// The view, and the record's range in its text.
    #[inline(always)]
    fn place(self) -> (usize, Range<usize>) {
        let word = u64::from_le_bytes(self.0.as_chunks().0[0]);
        let start = (word % (1 << OFFSET_BITS)) as usize;
        (usize::from((word >> OFFSET_BITS) as u8), start..start + (word >> 48) as usize)
    }

    #[inline(always)]
    fn parts(self) -> impl Iterator<Item = Range<usize>> + 'a {
        let words = self.0[Self::PLAIN_LENGTH..].as_chunks::<PART>().0.iter().map(|&part| u32::from_le_bytes(part));
        words.map(|word| usize::from(word as u16)..(word >> 16) as usize)
    }
}

#[inline(always)]
fn checksum(record: &[u8]) -> [u8; 4] {
    let mut hasher = FixedState::default().build_hasher();
    hasher.write(record);
    (hasher.finish() as u32).to_le_bytes()
}

/// Makes references to the records of one batch.
#[derive(Clone, Copy)]
pub(crate) struct Referrer {
    view: usize,
    /// Of the batch, in the view.
    offset: usize,
}

impl Referrer {
    /// A reference without parts to the record at `range` of the batch's `bytes`.
    #[inline(always)]
    pub fn refer(self, bytes: &[u8], range: Range<usize>) -> [u8; Reference::PLAIN_LENGTH] {
        let word = (range.len() as u64) << 48 | (self.view as u64) << OFFSET_BITS | (self.offset + range.start) as u64;
        let mut reference = [0; Reference::PLAIN_LENGTH];
        reference[..8].copy_from_slice(&word.to_le_bytes());
        reference[8..].copy_from_slice(&checksum(&bytes[range]));
        reference
    }
}

/// The views of a run's inputs, which any thread can read while more are added.
pub(crate) struct Views {
    views: [OnceLock<Box<InputView>>; MOST_VIEWS],
    /// The memory of the parts that records are referred to in.
    held: AtomicUsize,
}

impl Default for Views {
    fn default() -> Self {
        Self { views: [const { OnceLock::new() }; MOST_VIEWS], held: AtomicUsize::new(0) }
    }
}

impl Views {
    /// Takes the view of the next input and returns its number, unless all would take more than `room` bytes.
    pub fn add(&self, view: InputView, room: usize) -> Option<usize> {
        let (number, length) = (self.views.iter().position(|own| own.get().is_none())?, view.text().len());
        let fits = self.held() + view.memory_for(length) <= room && length as u64 >> OFFSET_BITS == 0;
        (fits && self.views[number].set(Box::new(view)).is_ok()).then_some(number)
    }

    pub fn held(&self) -> usize {
        self.held.load(Relaxed)
    }

    /// For a batch that has this `range` of a view. None if it lies past that, since the file has grown.
    pub fn referrer(&self, view: usize, range: Range<usize>) -> Option<Referrer> {
        let own = self.views[view].get().filter(|own| range.end <= own.text().len())?;
        self.held.fetch_add(own.memory_for(range.len()), Relaxed);
        own.prepare(range.clone());
        Some(Referrer { view, offset: range.start })
    }

    #[inline(always)]
    fn text(&self, view: usize) -> &[u8] {
        self.views[view % MOST_VIEWS].get().map_or(&[], |view| view.text())
    }

    /// The text from the start of one record to that of a later one. It is not checked, so it must not be written.
    pub fn between(&self, from: Reference<'_>, to: Reference<'_>) -> &[u8] {
        self.text(from.place().0).get(from.place().1.start..to.place().1.start).unwrap_or_default()
    }

    /// The record as its input has it now. It is not checked, so it must not be written.
    #[inline(always)]
    pub fn unchecked(&self, reference: Reference<'_>) -> &[u8] {
        let (view, range) = reference.place();
        self.text(view).get(range).unwrap_or_default()
    }

    /// Appends a record to `out`, and fails if that is not what was scanned.
    #[inline(always)]
    pub fn copy(&self, reference: Reference<'_>, out: &mut Vec<u8>) -> Result<()> {
        let (view, range) = reference.place();
        let (text, length) = (self.text(view).get(range.start..).unwrap_or_default(), range.len());
        let record = text.get(..length).ok_or_else(|| self.changed(view))?;
        if reference.0.len() == Reference::PLAIN_LENGTH {
            out.extend_from_slice(record);
        }
        for part in reference.parts() {
            append_part(text, part, out);
        }
        // Reading the copy would wait for its stores. The original shows a change just as well, if it is read later.
        fence(Acquire);
        if checksum(record) == reference.0.as_chunks().0[2] { Ok(()) } else { Err(self.changed(view)) }
    }

    #[cold]
    fn changed(&self, view: usize) -> Error {
        let name = printable(self.views[view].get().map_or("the input", |view| &view.name));
        Error::new(ErrorCode::InputChanged, format!("cannot read {name}: it changed while it was being sorted"))
            .with_hint("run again when nothing else writes to it")
    }
}
