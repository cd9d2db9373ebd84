//! A hash table from ids to records, which all threads fill at once.

use std::hash::{BuildHasher, Hasher};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use foldhash::quality::RandomState;

use super::{Linker, MISSING, ROOT, SHARE};
use crate::error::Result;
use crate::format::same_bytes;
use crate::machine::prefetch;
use crate::ops::complex::column::BATCH;
use crate::ops::complex::fate::BadId;

const VACANT: u32 = 0;
const SLOTS_PER_PAGE: usize = 1024;

pub(super) struct Ids<'a> {
    linker: Linker<'a>,
    /// The earliest record that may not have the id that it has, or none.
    refused: Option<u32>,
    /// The records whose id an earlier one has, in no order.
    repeats: Vec<u32>,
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
    pub fn index(linker: Linker<'a>) -> Result<Self> {
        let count = linker.keys.len();
        let slots = vec![0; 2 * count + 1].into_iter().map(AtomicU32::new).collect();
        let record_mask = ((count + 1).next_power_of_two() - 1) as u32;
        let mut ids =
            Self { linker, refused: None, repeats: Vec::new(), hasher: RandomState::default(), slots, record_mask };
        // Zeroed memory that is read before it is written must be mapped twice, which interrupts every core.
        linker.in_parallel(ids.slots.chunks(64 * SHARE), |slots, _: &mut ()| {
            slots.iter().step_by(SLOTS_PER_PAGE).for_each(|slot| slot.store(VACANT, Relaxed));
            Ok(())
        })?;
        let insert = |start, _: &mut ()| Ok(ids.insert_all(start, count.min(start + SHARE)));
        for (repeats, refused) in linker.in_parallel((0..count).step_by(SHARE), insert)? {
            ids.repeats.extend(repeats);
            ids.refused = ids.refused.or(refused);
        }
        Ok(ids)
    }

    /// The memory of the table, with room for two numbers for each record.
    pub fn into_buffer(mut self) -> Vec<u32> {
        std::mem::take(&mut self.slots).into_iter().map(AtomicU32::into_inner).collect()
    }

    /// The earliest record whose id stops the run.
    pub fn first_bad(&self) -> Option<BadId> {
        let bad =
            |record: u32, first_holder| BadId { record: record.into(), id: self.id(record).to_vec(), first_holder };
        let repeat = self.repeats.iter().min().filter(|_| self.linker.rules.refuses_repeats());
        let repeat = repeat.map(|&record| bad(record, Some(self.first_holder(record).into())));
        BadId::earlier(repeat, self.refused.map(|record| bad(record, None)))
    }

    /// Passes on each record whose id an earlier one has, and the first that has it.
    pub fn each_repeat(&self, mut receive: impl FnMut(u32, u32)) -> Result<()> {
        let mut pace = self.linker.pace();
        self.repeats.iter().try_for_each(|&record| {
            receive(record, self.first_holder(record));
            pace.advance(1)
        })
    }

    /// The earliest record with the id of `record`.
    fn first_holder(&self, record: u32) -> u32 {
        self.find(self.id(record), self.probe(self.id(record)))
    }

    /// Replaces each [`MISSING`] among at most [`BATCH`] parents by the first record with the id that is `named` there.
    ///
    /// Without such a record it stays, or becomes [`ROOT`] if orphans are roots.
    #[inline]
    pub fn resolve<'n>(&self, parents: &mut [u32], named: impl Fn(usize) -> &'n [u8]) {
        let (mut searches, mut count) = ([(0, Probe::default()); BATCH], 0);
        for (index, &parent) in parents.iter().enumerate() {
            searches[count].0 = index;
            count += usize::from(parent == MISSING);
        }
        let (searches, mut candidates) = (&mut searches[..count], [0; BATCH]);
        searches.iter_mut().for_each(|(index, probe)| *probe = self.probe(named(*index)));
        searches.iter().for_each(|(_, probe)| prefetch(&self.slots, probe.slot));
        for ((_, probe), candidate) in searches.iter_mut().zip(&mut candidates) {
            *candidate = self.candidate(probe).unwrap_or(0);
        }
        self.linker.keys.warm(candidates[..count].iter().copied());
        for (&mut (index, probe), candidate) in searches.iter_mut().zip(candidates) {
            let id = named(index);
            parents[index] = match if same_bytes(self.id(candidate), id) { candidate } else { self.find(id, probe) } {
                MISSING if self.linker.rules.orphans_are_roots => ROOT,
                parent => parent,
            };
        }
    }

    /// Returns the records that were found to repeat an id, and the first that is refused.
    fn insert_all(&self, start: usize, end: usize) -> (Vec<u32>, Option<u32>) {
        let Linker { keys, rules, .. } = self.linker;
        let (mut probes, mut repeats, mut refused) = (Vec::with_capacity(BATCH), Vec::new(), None);
        for first in (start..end).step_by(BATCH) {
            for record in first as u32..end.min(first + BATCH) as u32 {
                let id = self.id(record);
                if !rules.marks_root(id) {
                    let probe = self.probe(id);
                    prefetch(&self.slots, probe.slot);
                    probes.push((record, probe));
                } else if refused.is_none() && rules.refuses(rules.link(keys.get(record))) {
                    refused = Some(record);
                }
            }
            repeats.extend(probes.drain(..).filter_map(|(record, probe)| self.insert(record, probe)));
        }
        (repeats, refused)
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

    #[inline]
    fn record_in(&self, entry: u32) -> u32 {
        (entry & self.record_mask) - 1
    }

    #[inline]
    fn id(&self, record: u32) -> &'a [u8] {
        self.linker.rules.shape.id(self.linker.keys.get(record))
    }
}

impl Drop for Ids<'_> {
    /// Freeing the table whole would teach glibc to keep all later arrays of its size after they are freed.
    fn drop(&mut self) {
        self.slots.clear();
        self.slots.shrink_to(1);
    }
}
