//! Sorted runs, and how they are read as *pieces* whose last keys are known in advance.
//!
//! A run in memory is one block, and any stretch of it can be a piece. A run on disk has a block in each page, which is
//! a piece. The list of those pages is on disk too, so that a run takes little memory however long it is:
//!
//! ```text
//! index   page: 16 bytes | weight: u32 | length of the last key: u32 | last key      for each page
//! ```

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::block::{Block, ItemColumns};
use super::store::{Page, TempFile};
use crate::error::Result;

/// The weight of a piece of a run in memory. Smaller ones cut more evenly, and take longer to hand out.
const RESIDENT_PIECE: usize = 32 << 10;

/// A run in memory has at least this many pieces, so that one piece of each run is a small part of all.
const FEWEST_PIECES: usize = 16;

/// A page of the index is no larger than this, or than the pages that it lists, until the run is very long.
const INDEX_PAGE: usize = 2 << 10;
/// An index, or its end, stays in memory if it is no longer.
const LONGEST_KEPT_INDEX: usize = 128;
const INDEX_ENTRY: usize = Page::ENCODED_LENGTH + 8;

/// Items in key order. A run is never empty.
pub(super) enum SortedRun {
    /// `first_ordinal` is added to the ordinals, which a block counts from its own start.
    Resident {
        block: Block,
        first_ordinal: u64,
    },
    Spilled(SpilledRun),
}

impl SortedRun {
    pub fn weight(&self) -> u64 {
        match self {
            Self::Resident { block, .. } => block.columns().weight(0..block.columns().len()) as u64,
            Self::Spilled(run) => run.weight,
        }
    }
}

/// A run on disk.
#[derive(Default)]
pub(super) struct SpilledRun {
    index_pages: Vec<Page>,
    index_tail: Vec<u8>,
    weight: u64,
    /// The memory that reading it takes.
    pub reading_memory: usize,
    /// How many merges of runs on disk its items have been through.
    pub level: u32,
}

impl SpilledRun {
    /// Appends a page whose items have this `weight`.
    pub fn add(&mut self, page: Page, weight: usize, last_key: &[u8], file: &TempFile) -> Result<()> {
        self.index_tail.extend(page.to_bytes());
        self.index_tail.extend([weight, last_key.len()].map(|word| (word as u32).to_le_bytes()).as_flattened());
        self.index_tail.extend(last_key);
        self.weight += weight as u64;
        self.reading_memory = self.reading_memory.max(weight + self.index_tail.len() + last_key.len());
        // Index pages grow once the list of them is as large as one of them.
        if self.index_tail.len() >= INDEX_PAGE.min(weight).max(size_of_val(&self.index_pages[..])) {
            self.write_index_tail(file)?;
        }
        Ok(())
    }

    /// Follows the last page.
    pub fn finish(mut self, file: &TempFile) -> Result<Self> {
        if self.index_tail.len() > LONGEST_KEPT_INDEX {
            self.write_index_tail(file)?;
        }
        // Shrunk in place, these would stay among the large buffers of the merge and split their memory.
        Ok(Self { index_pages: self.index_pages.clone(), index_tail: self.index_tail.clone(), ..self })
    }

    fn write_index_tail(&mut self, file: &TempFile) -> Result<()> {
        self.index_pages.extend(file.write(&self.index_tail, &[self.index_tail.len()])?);
        self.index_tail.clear();
        Ok(())
    }
}

/// A block that several ranges of keys may need. The first to ask reads it, and it is freed after the last.
struct SharedBlock {
    block: OnceLock<Result<Block>>,
    page: Option<Page>,
    first_ordinal: u64,
}

/// Consecutive items of one run.
#[derive(Clone)]
pub(super) struct Piece {
    shared: Arc<SharedBlock>,
    /// It ends past the block if that has yet to be read.
    items: Range<usize>,
    pub weight: usize,
}

impl Piece {
    /// Its block, its items in that, and what to add to their ordinals.
    pub fn load(&self, file: &TempFile) -> Result<(ItemColumns<'_>, Range<usize>, u64)> {
        let SharedBlock { block, page, first_ordinal } = &*self.shared;
        let read = || page.map_or(Ok(Vec::new()), |page| file.take(page)).map(Block::from_bytes);
        let columns = block.get_or_init(read).as_ref().map_err(Clone::clone)?.columns();
        Ok((columns, self.items.start..self.items.end.min(columns.len()), *first_ordinal))
    }
}

/// Gives the pieces of a run in order.
pub(super) enum PieceReader {
    /// `first` is the weight to give the next piece, and `usual` that for the others.
    Resident {
        rest: Piece,
        first: usize,
        usual: usize,
    },
    Spilled {
        pages: std::vec::IntoIter<Page>,
        tail: Vec<u8>,
        index: Vec<u8>,
        at: usize,
    },
}

impl PieceReader {
    /// `number` is that of the run among those of its merge. A run in memory `is_whole` if it is to be one piece.
    pub fn new(run: SortedRun, number: usize, is_whole: bool) -> Self {
        let weight = run.weight() as usize;
        match run {
            SortedRun::Resident { block, first_ordinal } => {
                let items = 0..block.columns().len();
                let shared = Arc::new(SharedBlock { block: Ok(block).into(), page: None, first_ordinal });
                let usual = if is_whole { weight } else { RESIDENT_PIECE.min(weight / FEWEST_PIECES) };
                let first = if is_whole { weight } else { staggered(usual, number) };
                Self::Resident { rest: Piece { shared, items, weight }, first, usual }
            }
            SortedRun::Spilled(run) => {
                Self::Spilled { pages: run.index_pages.into_iter(), tail: run.index_tail, index: Vec::new(), at: 0 }
            }
        }
    }

    /// The next piece, whose last key replaces `last_key`.
    pub fn next(&mut self, last_key: &mut Vec<u8>, file: &TempFile) -> Result<Option<Piece>> {
        match self {
            Self::Resident { rest, .. } if rest.items.is_empty() => Ok(None),
            Self::Resident { rest, first, usual } => {
                let (columns, items, _) = rest.load(file)?;
                let items = items.start..end_of_piece(&columns, items, rest.weight, std::mem::replace(first, *usual));
                let weight = columns.weight(items.clone());
                columns.key(items.end - 1).clone_into(last_key);
                (rest.items.start, rest.weight) = (items.end, rest.weight - weight);
                Ok(Some(Piece { shared: rest.shared.clone(), items, weight }))
            }
            Self::Spilled { pages, tail, index, at } => {
                if *at == index.len() {
                    (*index, *at) = (pages.next().map_or_else(|| Ok(std::mem::take(tail)), |page| file.take(page))?, 0);
                }
                let Some((&page, rest)) = index[*at..].split_first_chunk() else { return Ok(None) };
                let [weight, length] = [0, 1].map(|word| u32::from_le_bytes(rest.as_chunks().0[word]) as usize);
                *at += INDEX_ENTRY + length;
                index[*at - length..*at].clone_into(last_key);
                let shared =
                    SharedBlock { block: OnceLock::new(), page: Some(Page::from_bytes(page)), first_ordinal: 0 };
                Ok(Some(Piece { shared: Arc::new(shared), items: 0..usize::MAX, weight }))
            }
        }
    }
}

/// The weight for a first piece: a part of the `usual` one that differs from `number` to `number`.
///
/// Runs are often alike. If their pieces ended together, most ranges would be empty and a few huge.
pub(super) fn staggered(usual: usize, number: usize) -> usize {
    usual * (1 + number % 61 * 37 % 61) / 61
}

/// Where to end a piece of about the weight `wanted` at the start of `items`, which weigh `total`.
///
/// Only its last item may make it much heavier. So a range of keys that takes part of a piece takes little.
fn end_of_piece(columns: &ItemColumns<'_>, items: Range<usize>, total: usize, wanted: usize) -> usize {
    let guess = (items.len() as u64 * wanted as u64).div_ceil(total as u64) as usize;
    let mut end = items.start + guess.clamp(1, items.len());
    while columns.weight(items.start..end - 1) > 2 * wanted {
        end = items.start + (end - items.start).div_ceil(2);
    }
    end
}
