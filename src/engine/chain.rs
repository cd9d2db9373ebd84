//! How far scanning is confirmed, and the bytes that one chunk leaves to the next.

use std::borrow::Cow;

use super::feed::Chunk;
use crate::format::too_long_for_memory;
use crate::read::Scanner;
use crate::read::batch::{Batch, LONGEST_BATCH};

pub(super) struct Chain {
    pub scanner: Scanner,
    /// The start of a token that the chunks so far do not finish.
    unread: Vec<u8>,
    /// How long that must grow before it is scanned again, so that a huge token does not take quadratic time.
    needed: usize,
    /// How many bytes of the next chunk the last scan went into.
    overrun: usize,
    batches: u64,
    #[cfg(test)]
    right_guesses: std::sync::Arc<std::sync::atomic::AtomicUsize>,
    /// The bytes of all batches so far, and of earlier inputs.
    pub offset: u64,
}

/// A chunk after what the one before left.
pub(super) struct Stretch<'a> {
    pub bytes: Cow<'a, [u8]>,
    /// Where scanning goes on.
    pub start: usize,
    /// Where the next chunk begins.
    pub cut: usize,
}

impl Chain {
    pub fn new(scanner: Scanner) -> Self {
        Self {
            scanner,
            unread: Vec::new(),
            needed: 0,
            overrun: 0,
            batches: 0,
            offset: 0,
            #[cfg(test)]
            right_guesses: super::tests::RIGHT_GUESSES.with(Clone::clone),
        }
    }

    /// Whether scanning has arrived exactly at the start of the next chunk, in the state `guessed`.
    pub fn confirms(&self, guessed: &Scanner) -> bool {
        let is_right = self.unread.is_empty() && self.overrun == 0 && self.scanner == *guessed;
        #[cfg(test)]
        self.right_guesses.fetch_add(is_right.into(), std::sync::atomic::Ordering::Relaxed);
        is_right
    }

    /// Takes the next batch, tells it its offset, and returns its number.
    pub fn count_batch(&mut self, batch: &mut Batch) -> u64 {
        batch.offset = self.offset;
        self.offset += batch.length as u64;
        self.batches += 1;
        self.batches - 1
    }

    /// Takes the bytes of the next chunk, and returns what to scan unless that should wait for more.
    pub fn extend<'a>(&mut self, chunk: &mut Chunk, bytes: &'a [u8]) -> Option<Stretch<'a>> {
        let (start, mut cut) = (std::mem::take(&mut self.overrun), self.unread.len() + chunk.cut);
        if self.unread.is_empty() {
            return Some(Stretch { bytes: Cow::Borrowed(bytes), start, cut });
        }
        if self.unread.try_reserve_exact(self.needed.saturating_sub(self.unread.len()) + bytes.len()).is_ok() {
            self.unread.extend_from_slice(bytes);
        } else {
            (chunk.is_final, chunk.failure, cut) = (true, Some(too_long_for_memory()), self.unread.len());
        }
        if self.unread.len() < self.needed && !chunk.is_final {
            self.unread.truncate(cut);
            return None;
        }
        Some(Stretch { bytes: Cow::Owned(std::mem::take(&mut self.unread)), start, cut })
    }

    /// Keeps what has not been scanned of a stretch. The buffer of an owned one is used again, as it may be huge.
    pub fn keep_rest(&mut self, Stretch { bytes, start, cut }: Stretch<'_>) {
        self.overrun = start.saturating_sub(cut);
        self.needed = ((bytes.len() - start) / 4 * 5).min(LONGEST_BATCH);
        self.unread = match bytes {
            Cow::Borrowed(bytes) => bytes[start.min(cut)..cut].to_vec(),
            Cow::Owned(mut bytes) => {
                bytes.truncate(cut);
                bytes.drain(..start.min(cut));
                bytes.shrink_to_fit();
                bytes
            }
        };
    }
}
