//! Memory for sorted blocks, which are most of what a sort holds.
//!
//! Several blocks share a *slab*, which is empty again after the last of them. Taking 128 MB from Linux in large steps
//! and giving it back was measured at 50 ms, and page by page at 58 ms. A sort that spills takes its slabs only once.
//!
//! Huge pages are not asked for. They can take 7 ms, but 250 ms where a virtual machine must get them from its host.

use std::ops::{Deref, Range};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

use memmap2::{MmapMut, MmapRaw};

use super::Store;
use crate::machine::lock;
use crate::monitor::Monitor;

/// How much memory is taken from the system at once.
const STEP: usize = 2 << 20;
const LARGEST_SLAB: usize = 32 << 20;
/// The allocator finds room for less without asking the system.
const SMALLEST_IN_SLAB: usize = 64 << 10;

/// What the slabs of one store share.
#[derive(Default)]
pub(super) struct SlabPool {
    /// The bytes that no block uses, in slabs that are not empty.
    idle: AtomicUsize,
    empty: Mutex<EmptySlabs>,
    /// Once the run is cancelled, no slab is freed before the pool is.
    monitor: Monitor,
}

/// A sort that spills fills the same slabs again and again, without the cost of new memory.
#[derive(Default)]
struct EmptySlabs {
    mappings: Vec<Arc<MmapRaw>>,
    /// How many [`Slabs`] may want them. With none, none is kept.
    users: usize,
    /// Slabs that a thread left partly filled, with how much is given out. Joined inputs each have new threads, and
    /// would otherwise start slabs of their own, however small they are.
    unfinished: Vec<(Weak<Slab>, usize)>,
}

impl SlabPool {
    pub fn new(monitor: &Monitor) -> Self {
        Self { monitor: monitor.clone(), ..Self::default() }
    }

    pub fn idle(&self) -> usize {
        self.idle.load(Relaxed)
    }

    /// Frees empty slabs until they take no more than `room`.
    pub fn trim(&self, room: usize) {
        let mappings = &mut lock(&self.empty).mappings;
        mappings.truncate(mappings.first().map_or(0, |mapping| room / mapping.len()));
    }
}

/// One use of a mapping, from empty to empty.
struct Slab {
    memory: Arc<MmapRaw>,
    is_new: bool,
    pool: Arc<SlabPool>,
}

impl Drop for Slab {
    fn drop(&mut self) {
        self.pool.idle.fetch_sub(self.memory.len(), Relaxed);
        let mut empty = lock(&self.pool.empty);
        if empty.users > 0 || self.pool.monitor.is_cancelled() {
            empty.mappings.push(self.memory.clone());
        }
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
        // SAFETY: the range lies in the mapping, which `slab` keeps from being freed or used again. `Slabs::copy` wrote
        // it before it made this value, and afterwards writes only behind it.
        unsafe { std::slice::from_raw_parts(self.slab.memory.as_ptr().add(self.range.start), self.range.len()) }
    }
}

impl Drop for SlabBytes {
    fn drop(&mut self) {
        self.slab.pool.idle.fetch_add(self.range.len(), Relaxed);
    }
}

/// One thread's supply of slabs. The default has none.
#[derive(Default)]
pub(crate) struct Slabs {
    size: usize,
    /// With how much of it has been given out.
    current: Option<(Arc<Slab>, usize)>,
    pool: Option<Arc<SlabPool>>,
}

impl Slabs {
    /// Slabs whose idle bytes count against the budget of `store`. There are none if that would take much of it.
    pub fn new(store: &Store) -> Self {
        let share = store.allowance.budget / store.allowance.threads;
        let size = (share / 8 / STEP * STEP).clamp(STEP, LARGEST_SLAB);
        let pool = (cfg!(target_os = "linux") && size <= share / 4).then(|| store.slabs.clone());
        let current = pool.as_ref().and_then(|pool| {
            let mut empty = lock(&pool.empty);
            empty.users += 1;
            std::iter::from_fn(|| empty.unfinished.pop()).find_map(|(slab, used)| Some((slab.upgrade()?, used)))
        });
        Self { size, current, pool }
    }

    /// Joins `parts` in a slab, unless they are too short or too long for that, or the system gives none.
    #[allow(unsafe_code)]
    pub fn copy(&mut self, parts: &[&[u8]]) -> Option<SlabBytes> {
        let length = parts.iter().map(|part| part.len()).sum();
        if !(SMALLEST_IN_SLAB..=self.size / 3).contains(&length) {
            return None;
        }
        let current = self.current.take().filter(|(_, used)| used + length <= self.size);
        let (slab, start) = current.or_else(|| Some((self.next_slab()?, 0)))?;
        if slab.is_new {
            populate(&slab.memory, start..start + length);
        }
        // SAFETY: the mapping is `size` long and initialised, and no block holds any part of it from `start` on.
        let mut room = unsafe { std::slice::from_raw_parts_mut(slab.memory.as_mut_ptr().add(start), length) };
        for part in parts {
            room.split_off_mut(..part.len())?.copy_from_slice(part);
        }
        slab.pool.idle.fetch_sub(length, Relaxed);
        self.current = Some((slab.clone(), start + length));
        Some(SlabBytes { slab, range: start..start + length })
    }

    fn next_slab(&self) -> Option<Arc<Slab>> {
        let pool = self.pool.clone()?;
        let used = lock(&pool.empty).mappings.pop();
        let is_new = used.is_none();
        let memory = used.or_else(|| Some(Arc::new(MmapMut::map_anon(self.size).ok()?.into())))?;
        pool.idle.fetch_add(self.size, Relaxed);
        Some(Arc::new(Slab { memory, is_new, pool }))
    }
}

/// Gets the memory for `range` from the system. All before it is there.
#[cfg(target_os = "linux")]
fn populate(memory: &MmapRaw, range: Range<usize>) {
    for start in (range.start.next_multiple_of(STEP)..range.end).step_by(STEP) {
        // A system that does not know the advice gives each page when it is written.
        let _ = memory.advise_range(memmap2::Advice::PopulateWrite, start, STEP);
    }
}

#[cfg(not(target_os = "linux"))]
fn populate(_memory: &MmapRaw, _range: Range<usize>) {}

impl Drop for Slabs {
    fn drop(&mut self) {
        let Some(pool) = &self.pool else { return };
        let mut empty = lock(&pool.empty);
        empty.users -= 1;
        empty.unfinished.extend(self.current.as_ref().map(|(slab, used)| (Arc::downgrade(slab), *used)));
        if empty.users == 0 && !pool.monitor.is_cancelled() {
            empty.mappings.clear();
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;
    use crate::order::store::Allowance;

    #[test]
    fn the_next_thread_fills_an_unfinished_slab() {
        let store = Store::new(Allowance { budget: 4 * STEP, ..Allowance::small() });
        let [first, second] = [1, 2].map(|byte| Slabs::new(&store).copy(&[&vec![byte; SMALLEST_IN_SLAB]]).unwrap());
        assert!(Arc::ptr_eq(&first.slab, &second.slab));
        assert!(first.iter().all(|&byte| byte == 1) && second.iter().all(|&byte| byte == 2));
    }

    #[test]
    fn empty_slabs_are_used_again_while_nothing_else_needs_their_room() {
        let (budget, block) = (4 * STEP, vec![7; STEP / 4]);
        let store = Store::new(Allowance { budget, ..Allowance::small() });
        let (mut slabs, empty) = (Slabs::new(&store), || lock(&store.slabs.empty).mappings.len());
        drop((0..16).map(|_| slabs.copy(&[&block])).collect::<Vec<_>>());
        assert_eq!(empty(), 3);
        store.note_held(STEP);
        assert_eq!(empty(), 2);
        assert!(!slabs.copy(&[&block]).unwrap().slab.is_new);
        drop(slabs);
        assert_eq!(empty(), 0);
    }

    #[test]
    fn a_slab_counts_against_the_budget_until_its_last_block_is_freed() {
        let (budget, length) = (4 * STEP, STEP / 4);
        let store = Store::new(Allowance { budget, ..Allowance::small() });
        let mut slabs = Slabs::new(&store);
        let copy = |fill| slabs.copy(&[&[9], &vec![fill; length - 1]]).unwrap();
        let mut blocks: Vec<_> = (0..5).map(copy).collect();
        assert!(blocks.iter().zip(0..).all(|(block, fill)| block[0] == 9 && block[1..] == vec![fill; length - 1]));
        drop(slabs);
        blocks.truncate(1);
        assert!(store.fits(budget - 3 * length) && !store.fits(budget - 3 * length + 1));
        blocks.clear();
        assert!(store.fits(budget));
    }
}
