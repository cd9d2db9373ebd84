//! A hash table from ids to records, which all threads fill at once.

use std::hash::{BuildHasher, Hasher};
use std::hint::black_box;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use foldhash::quality::RandomState;

use super::{MISSING, ROOT, in_parallel, share};
use crate::format::same_bytes;
use crate::machine::prefetch;
use crate::ops::complex::column::{BATCH, Column};
use crate::ops::complex::rules::{Repeat, Rules, split};

const VACANT: u32 = 0;

pub(super) struct Ids<'a> {
    keys: &'a Column,
    hasher: RandomState,
    /// A record's number plus one, below as many bits of its id's hash as there is room for. Probing is linear.
    slots: Vec<AtomicU32>,
    record_mask: u32,
}

/// Where a search stands, and the bits of the hash that it looks for.
#[derive(Clone, Copy, Default)]
struct Probe {
    slot: usize,
    tag: u32,
}

impl<'a> Ids<'a> {
    pub fn index(keys: &'a Column, threads: usize) -> Result<Self, Repeat> {
        let count = keys.len();
        let ids = Self {
            keys,
            hasher: RandomState::default(),
            // Really written: zeroed memory that is read first must be mapped twice, which interrupts every core.
            slots: std::iter::repeat_n(black_box(VACANT), 2 * count + 1).map(AtomicU32::new).collect(),
            record_mask: ((count + 1).next_power_of_two() - 1) as u32,
        };
        let share = share(count, threads);
        let repeats =
            in_parallel(threads, (0..count).step_by(share), |start| ids.insert_all(start, count.min(start + share)));
        let Some(second) = repeats.into_iter().flatten().min() else { return Ok(ids) };
        let id = ids.id(second);
        Err(Repeat { first: ids.find(id, ids.probe(id)).into(), second: second.into(), id: id.to_vec() })
    }

    /// Each record's parent, and whether the schema forbids it there.
    pub fn parents(mut self, rules: &Rules, threads: usize) -> (Vec<u32>, Vec<bool>) {
        let (mut parents, mut misplaced) = (vec![0; self.keys.len()], vec![false; self.keys.len()]);
        let share = share(self.keys.len(), threads);
        let parts = parents.chunks_mut(share).zip(misplaced.chunks_mut(share)).zip((0..).step_by(share));
        in_parallel(threads, parts, |((parents, misplaced), start)| {
            let batches = parents.chunks_mut(BATCH).zip(misplaced.chunks_mut(BATCH)).zip((start..).step_by(BATCH));
            for ((parents, misplaced), first) in batches {
                self.find_parents(first as u32, parents, rules);
                if rules.has_schema() {
                    self.check_types(first as u32, parents, misplaced, rules);
                }
            }
        });
        // Freeing the table whole would teach glibc to keep all later arrays of its size after they are freed.
        self.slots.clear();
        self.slots.shrink_to(1);
        (parents, misplaced)
    }

    /// Returns the earliest record that was found to repeat an id.
    fn insert_all(&self, start: usize, end: usize) -> Option<u32> {
        let (mut probes, mut repeat) = (Vec::with_capacity(BATCH), None);
        for first in (start..end).step_by(BATCH) {
            let records = first as u32..end.min(first + BATCH) as u32;
            probes.clear();
            probes.extend(records.clone().map(|record| self.probe(self.id(record))));
            self.warm(&probes);
            repeat = records.zip(&probes).filter_map(|(record, &probe)| self.insert(record, probe)).chain(repeat).min();
        }
        repeat
    }

    /// Of two records with one id the earlier keeps the slot, whichever thread comes first. The other is returned.
    #[inline]
    fn insert(&self, record: u32, mut probe: Probe) -> Option<u32> {
        let entry = probe.tag | (record + 1);
        loop {
            let Some(holder) = self.candidate(&mut probe) else {
                if self.slots[probe.slot].compare_exchange(VACANT, entry, Relaxed, Relaxed).is_ok() {
                    return None;
                }
                continue;
            };
            if self.id(holder) == self.id(record) {
                return Some(self.record_in(self.slots[probe.slot].fetch_min(entry, Relaxed)).max(record));
            }
            self.step(&mut probe);
        }
    }

    fn find_parents(&self, first: u32, parents: &mut [u32], rules: &Rules) {
        let (mut labels, mut probes) = ([&[][..]; BATCH], [Probe::default(); BATCH]);
        let probes = &mut probes[..parents.len()];
        for ((label, probe), record) in labels.iter_mut().zip(probes.iter_mut()).zip(first..) {
            *label = split(split(self.keys.get(record)).1).0;
            *probe = self.probe(label);
        }
        self.warm(probes);
        for (parent, probe) in parents.iter_mut().zip(probes.iter_mut()) {
            *parent = self.candidate(probe).unwrap_or(first);
        }
        self.keys.warm(parents);
        for ((parent, &mut probe), label) in parents.iter_mut().zip(probes).zip(labels) {
            if !same_bytes(self.id(*parent), label) {
                *parent = if rules.marks_root(label) { ROOT } else { self.find(label, probe) };
            }
        }
    }

    fn check_types(&self, first: u32, parents: &[u32], misplaced: &mut [bool], rules: &Rules) {
        let type_of = |record| rules.link(self.keys.get(record)).record_type;
        for ((&parent, misplaced), record) in parents.iter().zip(misplaced).zip(first..) {
            *misplaced = parent != MISSING && !rules.allows((parent != ROOT).then(|| type_of(parent)), type_of(record));
        }
    }

    fn find(&self, id: &[u8], mut probe: Probe) -> u32 {
        while let Some(record) = self.candidate(&mut probe) {
            if self.id(record) == id {
                return record;
            }
            self.step(&mut probe);
        }
        MISSING
    }

    /// Moves on to a slot that is vacant or has the probe's tag, and returns the record in it.
    #[inline]
    fn candidate(&self, probe: &mut Probe) -> Option<u32> {
        loop {
            match self.slots[probe.slot].load(Relaxed) {
                VACANT => return None,
                entry if entry & !self.record_mask == probe.tag => return Some(self.record_in(entry)),
                _ => self.step(probe),
            }
        }
    }

    #[inline]
    fn step(&self, probe: &mut Probe) {
        probe.slot = if probe.slot + 1 == self.slots.len() { 0 } else { probe.slot + 1 };
    }

    #[inline]
    fn probe(&self, id: &[u8]) -> Probe {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(id);
        let hash = hasher.finish();
        Probe { slot: (((hash >> 32) * self.slots.len() as u64) >> 32) as usize, tag: hash as u32 & !self.record_mask }
    }

    fn warm(&self, probes: &[Probe]) {
        probes.iter().for_each(|probe| prefetch(&self.slots, probe.slot));
    }

    #[inline]
    fn record_in(&self, entry: u32) -> u32 {
        (entry & self.record_mask) - 1
    }

    #[inline]
    fn id(&self, record: u32) -> &'a [u8] {
        split(self.keys.get(record)).0
    }
}
