//! Notes about numbered stops, filed by ranges of numbers that are short enough for an array in memory.

use crate::error::Result;
use crate::monitor::Phase;
use crate::order::store::{Page, Store};

/// Once the input has been read, the workers' allowance above the budget is free for these.
const SPARE_FOR_ARRAYS: usize = 4 << 20;
const SPARE_FOR_BUFFERS: usize = 2 << 20;

/// The most buckets that `--max-records` alone leads to.
const MOST_FORCED_BUCKETS: u64 = 256;

const SMALLEST_BUFFER: usize = 512;

/// Buckets are kept this short, as long as that leaves each a buffer of this size.
const STOPS_IN_CACHE: u64 = 1 << 15;
const ROOMY_BUFFER: usize = 32 << 10;

/// How stops are divided into buckets.
#[derive(Clone, Copy)]
pub(super) struct Bucketing<'s> {
    pub store: &'s Store,
    /// The number of stops in a bucket is 2 to this power.
    span_bits: u32,
    pub buckets: usize,
    buffer_size: usize,
    /// Every number fits 32 bits with its sign, so notes take half the room.
    is_narrow: bool,
}

impl<'s> Bucketing<'s> {
    /// Gives a quarter of the budget to the arrays of one bucket, and a sixteenth to the buffers of each [`Buckets`].
    pub fn new(stops: u64, bytes_per_stop: usize, store: &'s Store) -> Self {
        let (arrays, buffers) =
            (store.allowance.budget / 4 + SPARE_FOR_ARRAYS, store.allowance.budget / 16 + SPARE_FOR_BUFFERS);
        let forced = (store.allowance.max_records as u64).max(stops / MOST_FORCED_BUCKETS).saturating_mul(2);
        let in_cache = STOPS_IN_CACHE.max(stops / (buffers / ROOMY_BUFFER) as u64);
        let span_bits = ((arrays / bytes_per_stop) as u64).min(in_cache).min(forced).min(2 * stops).ilog2();
        let buckets = stops.div_ceil(1 << span_bits) as usize;
        let buffer_size = (buffers / buckets).max(SMALLEST_BUFFER).min(store.allowance.page_size);
        Self { store, span_bits, buckets, buffer_size, is_narrow: stops <= i32::MAX as u64 }
    }

    pub fn span(self) -> usize {
        1 << self.span_bits
    }

    #[inline]
    pub fn bucket(self, stop: u64) -> usize {
        (stop >> self.span_bits) as usize
    }

    /// A stop's index within its bucket.
    #[inline]
    pub fn index(self, stop: u64) -> usize {
        stop as usize & (self.span() - 1)
    }

    #[inline]
    pub fn stop(self, bucket: usize, index: usize) -> u64 {
        (bucket as u64) << self.span_bits | index as u64
    }

    /// The most of the budget that one [`Buckets`] takes.
    pub fn buffers(self) -> usize {
        (self.buckets * self.buffer_size).saturating_sub(SPARE_FOR_BUFFERS)
    }
}

#[derive(Clone, Default)]
struct Bucket {
    /// Each page ends with the handle of the one before, so memory does not grow with the notes.
    last: Option<Page>,
    pages: u64,
    buffer: Vec<u8>,
}

/// Notes of `WORDS` numbers each.
pub(super) struct Buckets<'s, const WORDS: usize> {
    bucketing: Bucketing<'s>,
    buckets: Vec<Bucket>,
}

impl<'s, const WORDS: usize> Buckets<'s, WORDS> {
    pub fn new(bucketing: Bucketing<'s>) -> Self {
        Self { bucketing, buckets: vec![Bucket::default(); bucketing.buckets] }
    }

    /// Files a note in the bucket of `stop`.
    #[inline]
    pub fn file(&mut self, stop: u64, note: [u64; WORDS]) -> Result<()> {
        let Bucket { last, pages, buffer } = &mut self.buckets[self.bucketing.bucket(stop)];
        if buffer.capacity() - buffer.len() < size_of_val(&note) + Page::ENCODED_LENGTH {
            if !buffer.is_empty() {
                self.bucketing.store.monitor.advance(Phase::Linking, 0)?;
                buffer.extend(last.iter().flat_map(|page| page.to_bytes()));
                (*last, *pages) = (Some(self.bucketing.store.put_on_disk(buffer)?), *pages + 1);
            }
            buffer.reserve_exact(self.bucketing.buffer_size);
        }
        if self.bucketing.is_narrow {
            buffer.extend_from_slice(note.map(|word| (word as u32).to_le_bytes()).as_flattened());
        } else {
            buffer.extend_from_slice(note.map(u64::to_le_bytes).as_flattened());
        }
        Ok(())
    }

    /// Empties a bucket into `receive`.
    #[inline]
    pub fn drain(&mut self, bucket: usize, mut receive: impl FnMut([u64; WORDS]) -> Result<()>) -> Result<()> {
        let Bucket { mut last, mut pages, mut buffer } = std::mem::take(&mut self.buckets[bucket]);
        loop {
            let length = size_of::<[u64; WORDS]>() >> u32::from(self.bucketing.is_narrow);
            for note in buffer.chunks_exact(length) {
                receive(if self.bucketing.is_narrow {
                    std::array::from_fn(|word| i64::from(i32::from_le_bytes(note.as_chunks().0[word])).cast_unsigned())
                } else {
                    std::array::from_fn(|word| u64::from_le_bytes(note.as_chunks().0[word]))
                })?;
            }
            self.bucketing.store.monitor.advance(Phase::Linking, buffer.len() / length)?;
            let Some(page) = last else { return Ok(()) };
            self.bucketing.store.take(page, &mut buffer)?;
            pages -= 1;
            last = buffer.last_chunk().filter(|_| pages > 0).map(|&handle| Page::from_bytes(handle));
            buffer.truncate(buffer.len() - last.map_or(0, |_| Page::ENCODED_LENGTH));
        }
    }
}
