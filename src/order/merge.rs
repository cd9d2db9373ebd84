//! Merges sorted runs with a tree of losers and offset-value codes (Conner, 1977).
//!
//! Each key in the tree is coded by where it first differs from the key that beat it, and by its bytes there. Most
//! matches are then decided by comparing two integers, however long a prefix the keys share.

use std::hint::select_unpredictable;

use super::item::{Item, Layout};
use super::key_sort::common_prefix;
use crate::error::Result;
use crate::machine::prefetch;
use crate::order::store::{Page, Store};

/// Keys are coded in columns of this many bytes.
const COLUMN: usize = 6;
const CODED_COLUMNS: usize = 0xFFFE;
const SAME_KEY: u64 = 0;
/// A difference past the coded columns. Two such keys tie, and are then compared in full.
const LATE_DIFFERENCE: u64 = 1;
const EXHAUSTED: u64 = u64::MAX;

/// Items in key order: some in memory, the rest in pages.
pub(super) struct Run {
    bytes: Vec<u8>,
    pages: std::vec::IntoIter<Page>,
    /// Added to the stored ordinals, which a block counts from its own start.
    first_ordinal: u64,
    head: Layout,
}

impl Run {
    pub fn new(bytes: Vec<u8>, pages: Vec<Page>, first_ordinal: u64) -> Self {
        Self { bytes, pages: pages.into_iter(), first_ordinal, head: Layout::default() }
    }

    /// The memory that reading this run's pages takes.
    pub fn largest_page(&self) -> usize {
        self.pages.as_slice().iter().map(|page| page.len()).max().unwrap_or(0)
    }

    #[inline]
    fn key(&self) -> &[u8] {
        &self.bytes[self.head.key()]
    }

    /// Moves to the next item, and returns its code against the one before.
    #[inline(always)]
    fn advance(&mut self, store: &Store) -> Result<u64> {
        let Some(next) = Layout::at(&self.bytes, self.head.end) else { return self.turn_page(store) };
        let code = code_after(self.key(), &self.bytes[next.key()]);
        self.head = next;
        // The processor cannot follow hundreds of runs by itself.
        prefetch(&self.bytes, next.end + 64);
        prefetch(&self.bytes, next.end + 128);
        Ok(code)
    }

    #[cold]
    fn turn_page(&mut self, store: &Store) -> Result<u64> {
        let Some(page) = self.pages.next() else {
            self.bytes = Vec::new();
            return Ok(EXHAUSTED);
        };
        let previous = self.key().to_vec();
        store.take(page, &mut self.bytes)?;
        self.head = Layout::default();
        self.advance(store)?;
        Ok(code_after(&previous, self.key()))
    }
}

#[inline]
fn code_after(previous: &[u8], key: &[u8]) -> u64 {
    code_at(key, common_prefix(previous, key))
}

/// The code of a key that shares `shared` bytes with a key that is not larger. A later difference is a smaller code.
#[inline]
fn code_at(key: &[u8], shared: usize) -> u64 {
    if shared == key.len() {
        return SAME_KEY;
    }
    let column = shared / COLUMN;
    if column >= CODED_COLUMNS {
        return LATE_DIFFERENCE;
    }
    let rest = &key[column * COLUMN..];
    let value = match rest.first_chunk() {
        Some(&bytes) => u64::from_be_bytes(bytes) >> 16,
        None => rest.iter().zip([40, 32, 24, 16, 8, 0]).map(|(&byte, shift)| u64::from(byte) << shift).sum(),
    };
    ((CODED_COLUMNS - column) as u64) << 48 | value
}

#[derive(Clone, Copy)]
struct Player {
    code: u64,
    run: usize,
}

/// A cursor over the items of several runs, in order of key and then ordinal.
pub(crate) struct Merge<'s> {
    store: &'s Store,
    runs: Vec<Run>,
    /// The loser of each match. The children of match `n` are `2n` and `2n + 1`; the runs follow the matches.
    losers: Vec<Player>,
    winner: Player,
    started: bool,
}

impl<'s> Merge<'s> {
    pub(super) fn new(mut runs: Vec<Run>, store: &'s Store) -> Result<Self> {
        let (count, nobody) = (runs.len(), Player { code: EXHAUSTED, run: 0 });
        let mut winners = vec![nobody; 2 * count.max(1)];
        for (index, run) in runs.iter_mut().enumerate() {
            winners[count + index] = Player { code: run.advance(store)?, run: index };
        }
        let mut losers = vec![nobody; count];
        for game in (1..count).rev() {
            (winners[game], losers[game]) = play(&runs, winners[2 * game], winners[2 * game + 1]);
        }
        Ok(Self { store, runs, losers, winner: winners[1], started: false })
    }

    /// The next item, and whether its key equals that of the item before.
    #[inline(always)]
    pub fn next(&mut self) -> Result<Option<(Item<'_>, bool)>> {
        let is_first = !std::mem::replace(&mut self.started, true);
        if !is_first && self.winner.code != EXHAUSTED {
            let mut winner = self.winner;
            winner.code = self.runs[winner.run].advance(self.store)?;
            let mut game = (self.runs.len() + winner.run) / 2;
            while game > 0 {
                (winner, self.losers[game]) = play(&self.runs, winner, self.losers[game]);
                game /= 2;
            }
            self.winner = winner;
        }
        if self.winner.code == EXHAUSTED {
            return Ok(None);
        }
        let run = &self.runs[self.winner.run];
        Ok(Some((run.head.item(&run.bytes, run.first_ordinal), !is_first && self.winner.code == SAME_KEY)))
    }
}

/// The winner and the loser of two players that are coded against the same key.
#[inline(always)]
fn play(runs: &[Run], left: Player, right: Player) -> (Player, Player) {
    let (left_wins, losing_code) = if left.code == right.code && left.code != EXHAUSTED {
        break_tie(&runs[left.run], &runs[right.run], left.code)
    } else {
        (left.code < right.code, left.code.max(right.code))
    };
    let winner = select_unpredictable(left_wins, left.run, right.run);
    let loser = left.run ^ right.run ^ winner;
    (Player { code: left.code.min(right.code), run: winner }, Player { code: losing_code, run: loser })
}

/// Whether the left of two runs whose keys have the same `code` wins, and the loser's code against the winner.
#[inline]
fn break_tie(left: &Run, right: &Run, code: u64) -> (bool, u64) {
    let (left_key, right_key) = (left.key(), right.key());
    let shared = if code == SAME_KEY { left_key.len() } else { common_prefix(left_key, right_key) };
    let left_wins = match (left_key.get(shared), right_key.get(shared)) {
        (None, None) => left.first_ordinal + left.head.ordinal() < right.first_ordinal + right.head.ordinal(),
        (left_byte, right_byte) => left_byte < right_byte,
    };
    (left_wins, code_at(select_unpredictable(left_wins, right_key, left_key), shared))
}
