//! The records' bytes, in the chunks in which they were read: all in memory, or all on disk.
//!
//! A chunk keeps the text between its records, so the line of any record can be counted when it is needed.
//!
//! ```text
//! a page    for each of its chunks: length | records | kind of body | line | column, as u64 each; then its bytes
//! ```

use crate::error::{Error, Result};
use crate::machine::{BURST, prefetch_all};
use crate::monitor::Phase;
use crate::order::store::{KeptBytes, Page, Store};
use crate::order::{Body, BodyKind};
use crate::read::Position;
use crate::write::arrange::{ChunkText, RecordChunk};

const HEADER_WORDS: usize = 5;

/// A page is also a task for one thread, so a small budget does not make it smaller than this.
const PAGE_SIZE: usize = 96 << 10;

/// The directory has an entry for this many records.
const DIRECTORY_STEP: u64 = 1024;

pub(super) struct Bodies<'s> {
    store: &'s Store,
    resident: Vec<ResidentChunk>,
    /// For every [`DIRECTORY_STEP`]th record, its resident chunk.
    directory: Vec<u32>,
    resident_bytes: usize,
    /// About the length of the records that resident chunks only refer to.
    referred_bytes: usize,
    is_spilling: bool,
    /// Each with the number of its first record.
    pages: Vec<(u64, Page)>,
    /// The next page, and the number of its first record.
    tail: (u64, Vec<u8>),
    count: u64,
}

struct ResidentChunk {
    first: u64,
    count: usize,
    kind: BodyKind,
    origin: Position,
    bytes: KeptBytes,
}

/// A chunk, wherever it is kept.
#[derive(Clone, Copy)]
pub(super) struct StoredChunk<'a> {
    /// The number of its first record.
    pub first: u64,
    /// Where its first record begins.
    origin: Position,
    pub text: ChunkText<'a>,
}

impl ResidentChunk {
    #[inline(always)]
    fn stored(&self) -> StoredChunk<'_> {
        let text = ChunkText { bytes: &self.bytes, count: self.count, kind: self.kind };
        StoredChunk { first: self.first, origin: self.origin, text }
    }
}

impl<'s> Bodies<'s> {
    pub fn new(store: &'s Store) -> Self {
        let (resident, directory, pages, tail) = Default::default();
        Self {
            store,
            resident,
            directory,
            resident_bytes: 0,
            referred_bytes: 0,
            is_spilling: false,
            pages,
            tail,
            count: 0,
        }
    }

    pub fn push(&mut self, chunk: RecordChunk) -> Result<()> {
        let (count, RecordChunk { bytes, kind, origin, .. }) = (chunk.key_ends.len(), chunk);
        let chunk = ResidentChunk { first: self.count, count, kind, origin, bytes };
        self.count += count as u64;
        if self.is_spilling {
            return self.write(&chunk);
        }
        self.directory.resize(self.count.div_ceil(DIRECTORY_STEP) as usize, self.resident.len() as u32);
        self.resident_bytes += chunk.bytes.len() + 2 * size_of::<ResidentChunk>();
        if kind == BodyKind::Reference {
            self.referred_bytes += chunk.stored().text.between(0, count - 1, &self.store.views).len();
        }
        self.resident.push(chunk);
        Ok(())
    }

    pub fn held(&self) -> usize {
        self.resident_bytes
    }

    pub fn is_resident(&self) -> bool {
        !self.is_spilling
    }

    /// Makes all chunks go to disk, those to come too.
    pub fn spill(&mut self) -> Result<()> {
        if !std::mem::replace(&mut self.is_spilling, true) {
            self.store.count_spilled_run();
        }
        (self.directory, self.resident_bytes) = Default::default();
        std::mem::take(&mut self.resident).into_iter().try_for_each(|chunk| self.write(&chunk))
    }

    /// Must be called after the last chunk.
    pub fn finish(&mut self) -> Result<()> {
        if !self.tail.1.is_empty() {
            self.store.monitor.advance(Phase::Merging, self.tail.1.len())?;
            self.pages.push((self.tail.0, self.store.put_on_disk(&mut self.tail.1)?));
        }
        Ok(())
    }

    fn write(&mut self, chunk: &ResidentChunk) -> Result<()> {
        let (ResidentChunk { count, kind, origin, bytes, .. }, (first, page)) = (chunk, &mut self.tail);
        if page.is_empty() {
            *first = chunk.first;
        }
        let header = [bytes.len() as u64, *count as u64, *kind as u64, origin.line, origin.column];
        page.extend_from_slice(header.map(u64::to_le_bytes).as_flattened());
        page.extend_from_slice(bytes);
        if page.len() >= PAGE_SIZE { self.finish() } else { Ok(()) }
    }

    /// The pages of spilled bodies, each with the numbers of its records. [`chunks_of`] reads one.
    pub fn pages(&self) -> impl Iterator<Item = (std::ops::Range<u64>, Page)> {
        let ends = self.pages.iter().skip(1).map(|&(first, _)| first).chain([self.count]);
        self.pages.iter().zip(ends).map(|(&(first, page), end)| (first..end, page))
    }

    /// The mean length of resident records.
    pub fn usual_length(&self) -> usize {
        (self.resident_bytes + self.referred_bytes) / self.count.max(1) as usize
    }

    /// Replaces `bodies` by those of up to [`BURST`] resident records.
    #[inline(always)]
    pub fn find<'a>(&'a self, records: &[u32], bodies: &mut Vec<Body<'a>>) {
        let (mut places, mut entries) = ([(0, 0); BURST], [&[][..]; BURST]);
        for ((place, entry), &record) in places.iter_mut().zip(&mut entries).zip(records) {
            let chunk = self.resident_index(record.into());
            let StoredChunk { first, text, .. } = self.resident[chunk].stored();
            *place = (chunk, (u64::from(record) - first) as usize);
            *entry = text.entry(place.1);
        }
        prefetch_all(&entries[..records.len()]);
        bodies.clear();
        bodies.extend(
            places[..records.len()].iter().map(|&(chunk, index)| self.resident[chunk].stored().text.body(index)),
        );
    }

    #[inline(always)]
    fn resident_index(&self, record: u64) -> usize {
        let mut index = self.directory[(record / DIRECTORY_STEP) as usize] as usize;
        while record - self.resident[index].first >= self.resident[index].count as u64 {
            index += 1;
        }
        index
    }

    pub fn positions(&self) -> Positions<'_> {
        Positions { bodies: self, page: (usize::MAX, Vec::new()), last: None }
    }
}

/// The chunks in the bytes of a page whose first record has the number `first`.
pub(super) fn chunks_of(mut page: &[u8], mut first: u64) -> impl Iterator<Item = StoredChunk<'_>> {
    std::iter::from_fn(move || {
        let header = page.split_off(..8 * HEADER_WORDS)?.as_chunks().0;
        let [length, count, kind, line, column] = std::array::from_fn(|word| u64::from_le_bytes(header[word]));
        let text = ChunkText {
            bytes: page.split_off(..length as usize)?,
            count: count as usize,
            kind: BodyKind::numbered(kind),
        };
        first += count;
        Some(StoredChunk { first: first - count, origin: Position { line, column }, text })
    })
}

/// Counts where records begin.
pub(super) struct Positions<'a> {
    bodies: &'a Bodies<'a>,
    /// The page at hand, after its index.
    page: (usize, Vec<u8>),
    /// The record that was asked for last.
    last: Option<(u64, Position)>,
}

impl Positions<'_> {
    /// It is quickest to ask for records in ascending order.
    pub fn get(&mut self, record: u64) -> Result<Position> {
        let Bodies { store, pages, is_spilling, .. } = self.bodies;
        let chunk = if *is_spilling {
            let index = pages.partition_point(|&(first, _)| first <= record) - 1;
            if std::mem::replace(&mut self.page.0, index) != index {
                store.read(pages[index].1, &mut self.page.1)?;
            }
            let chunks = chunks_of(&self.page.1, pages[index].0).take_while(|chunk| chunk.first <= record);
            chunks.last().ok_or_else(|| Error::defect("a stored record is missing"))?
        } else {
            self.bodies.resident[self.bodies.resident_index(record)].stored()
        };
        let known = self.last.filter(|(last, _)| (chunk.first..=record).contains(last));
        let (from, position) = known.unwrap_or((chunk.first, chunk.origin));
        let position = position.after(chunk.text.between(
            (from - chunk.first) as usize,
            (record - chunk.first) as usize,
            &store.views,
        ));
        self.last = Some((record, position));
        Ok(position)
    }
}
