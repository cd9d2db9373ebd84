//! Memory in huge pages for sorted blocks, which are most of what a sort holds.
//!
//! Taking 128 MB from Linux in small pages and giving it back was measured at 58 ms, and in huge pages at 7 ms. A block
//! is smaller than a huge page, so several share a *slab*, which is freed with the last of them.
//!
//! Huge pages can also be several times slower than small ones: when the system must first compact its memory, or a
//! virtual machine must get it back from its host. So their cost is timed, and while it is high the heap is used.

use std::ops::{Deref, Range};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use memmap2::{MmapMut, MmapRaw};

use super::Store;

const HUGE_PAGE: usize = 2 << 20;
const LARGEST_SLAB: usize = 32 << 20;
/// The allocator finds room for less without asking the system.
const SMALLEST_IN_SLAB: usize = 64 << 10;

/// In small pages, the memory of a huge page takes about half of this.
const SLOWEST_HUGE_PAGE: Duration = Duration::from_millis(2);
/// After a slow huge page, so many bytes go to the heap before another is tried.
const PAUSE: usize = 64 << 20;

struct Slab {
    memory: MmapRaw,
    /// The store's count of the bytes of slabs that no block uses.
    idle: Arc<AtomicUsize>,
}

impl Drop for Slab {
    fn drop(&mut self) {
        self.idle.fetch_sub(self.memory.len(), Relaxed);
    }
}

/// Bytes in a slab. They never change.
pub(crate) struct SlabBytes {
    slab: Arc<Slab>,
    range: Range<usize>,
}

impl Deref for SlabBytes {
    type Target = [u8];

    #[inline]
    #[allow(unsafe_code)]
    fn deref(&self) -> &[u8] {
        // SAFETY: the range lies in the mapping, which `slab` keeps alive. `Slabs::copy` wrote it before it made this
        // value, and afterwards writes only behind it.
        unsafe { std::slice::from_raw_parts(self.slab.memory.as_ptr().add(self.range.start), self.range.len()) }
    }
}

impl Drop for SlabBytes {
    fn drop(&mut self) {
        self.slab.idle.fetch_add(self.range.len(), Relaxed);
    }
}

/// One thread's supply of slabs. The default has none.
#[derive(Default)]
pub(crate) struct Slabs {
    size: usize,
    /// With how much of it has been given out.
    current: Option<(Arc<Slab>, usize)>,
    /// What is left of a pause.
    paused: usize,
    idle: Arc<AtomicUsize>,
}

impl Slabs {
    /// Slabs whose idle bytes count against the budget of `store`. There are none if that would take much of it.
    pub fn new(store: &Store) -> Self {
        let share = store.allowance.budget / store.allowance.threads;
        let size = (share / 8 / HUGE_PAGE * HUGE_PAGE).clamp(HUGE_PAGE, LARGEST_SLAB);
        let is_useful = cfg!(target_os = "linux") && size <= share / 4;
        Self { size: if is_useful { size } else { 0 }, current: None, paused: 0, idle: store.idle_slab_bytes.clone() }
    }

    /// Joins `parts` in a slab, unless they are too short or too long for that, or the system gives none.
    #[allow(unsafe_code)]
    pub fn copy(&mut self, parts: &[&[u8]]) -> Option<SlabBytes> {
        let length = parts.iter().map(|part| part.len()).sum();
        if !(SMALLEST_IN_SLAB..=self.size / 3).contains(&length) {
            return None;
        }
        if self.paused > 0 {
            self.paused = self.paused.saturating_sub(length);
            return None;
        }
        let current = self.current.take().filter(|(_, used)| used + length <= self.size);
        let (slab, start) = current.or_else(|| Some((self.new_slab()?, 0)))?;
        // SAFETY: the mapping is `size` long and zeroed, and no part of it from `start` on has been given out.
        let mut room = unsafe { std::slice::from_raw_parts_mut(slab.memory.as_mut_ptr().add(start), length) };
        let started = Instant::now();
        for part in parts {
            room.split_off_mut(..part.len())?.copy_from_slice(part);
        }
        if started.elapsed() > SLOWEST_HUGE_PAGE * length.div_ceil(HUGE_PAGE) as u32 {
            self.paused = PAUSE;
        }
        self.idle.fetch_sub(length, Relaxed);
        self.current = Some((slab.clone(), start + length));
        Some(SlabBytes { slab, range: start..start + length })
    }

    fn new_slab(&self) -> Option<Arc<Slab>> {
        let memory = MmapRaw::from(MmapMut::map_anon(self.size).ok()?);
        // A system without huge pages uses small ones.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        self.idle.fetch_add(self.size, Relaxed);
        Some(Arc::new(Slab { memory, idle: self.idle.clone() }))
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;
    use crate::order::store::Allowance;

    #[test]
    fn a_slab_counts_against_the_budget_until_its_last_block_is_freed() {
        let (budget, length) = (4 * HUGE_PAGE, HUGE_PAGE / 4);
        let store = Store::new(Allowance { budget, ..Allowance::small() });
        let mut slabs = Slabs::new(&store);
        let copy = |fill| {
            slabs.paused = 0;
            slabs.copy(&[&[9], &vec![fill; length - 1]]).unwrap()
        };
        let mut blocks: Vec<_> = (0..5).map(copy).collect();
        assert!(blocks.iter().zip(0..).all(|(block, fill)| block[0] == 9 && block[1..] == vec![fill; length - 1]));
        drop(slabs);
        blocks.truncate(1);
        assert!(store.fits(budget - 3 * length) && !store.fits(budget - 3 * length + 1));
        blocks.clear();
        assert!(store.fits(budget));
    }
}
