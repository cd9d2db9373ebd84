//! Collects the flat list as it is read, and links it in memory or beyond.

use super::bodies::Bodies;
use super::external::SpilledFates;
use super::fate::{BadId, Cause, Fate};
use super::graph_size::GraphSize;
use super::key_log::KeyLog;
use super::link::write_key;
use super::memory::{Forest, Linker, MOST_RECORDS, WORKING_BYTES};
use super::pace::Pace;
use super::rules::Rules;
use crate::error::{Place, Result};
use crate::order::store::Store;
use crate::write::arrange::RecordChunk;
use crate::write::assemble::Collector;

pub(super) struct Records<'s> {
    pub store: &'s Store,
    pub rules: Rules,
    pub keys: KeyLog<'s>,
    pub bodies: Bodies<'s>,
    pub count: u64,
    file: String,
    graph: GraphSize,
}

impl<'s> Records<'s> {
    pub fn new(store: &'s Store, rules: Rules, file: String) -> Self {
        let (keys, bodies) = (KeyLog::new(store), Bodies::new(store));
        Self { store, rules, keys, bodies, count: 0, file, graph: GraphSize::default() }
    }

    /// Fails with the earliest fault among the ids.
    pub fn link(&mut self) -> Result<Linked<'s>> {
        self.graph.expect_fitting(self.store)?;
        if self.keys.resident().is_none() {
            self.keys.spill()?;
        }
        self.bodies.finish()?;
        let (rules, store, held) = (&self.rules, self.store, self.held());
        store.note_held(held);
        let linked = match self.keys.resident() {
            Some(keys) => Linker::new(keys, rules, store, Some(held)).link()?.map(Linked::Resident),
            None => SpilledFates::link(&self.keys, self.count, rules, store)?.map(Box::new).map(Linked::Spilled),
        };
        linked.or_else(|bad: BadId| Err(rules.bad_id(&bad, |record| self.place(record))?))
    }

    pub fn place(&self, record: u64) -> Result<Place> {
        Ok(self.bodies.positions().get(record)?.in_file(&self.file))
    }

    /// The memory of the links, with what it will take to follow them.
    fn held_by_links(&self) -> usize {
        if self.rules.is_graph {
            return self.graph.bytes;
        }
        self.keys.held() + self.keys.resident().map_or(0, |keys| WORKING_BYTES * keys.len())
    }

    fn spill_all(&mut self) -> Result<()> {
        self.bodies.spill()?;
        if self.rules.is_graph || self.keys.resident().is_none() { Ok(()) } else { self.keys.spill() }
    }
}

impl Collector for Records<'_> {
    fn take_chunk(&mut self, chunk: RecordChunk) -> Result<()> {
        self.count += chunk.key_ends.len() as u64;
        if self.rules.is_graph {
            chunk.keys().for_each(|key| self.graph.add(key, &self.rules));
            // The rest is only measured, so that the error can say what is needed.
            if !self.graph.fits(self.store) {
                chunk.text().body(0).release(self.store);
                return Ok(());
            }
        }
        self.keys.append(|column| {
            if chunk.bad.is_empty() {
                return column.extend(&chunk.keys, &chunk.key_ends);
            }
            let mut bad = chunk.bad.iter().peekable();
            for (index, key) in chunk.keys().enumerate() {
                let defect = bad.next_if(|bad| bad.0 == index).map(|bad| bad.1);
                column.push(|out| write_key(defect, key, out));
            }
        })?;
        self.bodies.push(chunk)?;
        if self.count >= self.store.allowance.max_records.min(MOST_RECORDS) as u64 { self.spill_all() } else { Ok(()) }
    }

    fn held(&self) -> usize {
        self.bodies.held() + self.held_by_links()
    }

    /// Links are worth more in memory than bodies, so they stay if the bodies alone make room.
    fn spill(&mut self) -> Result<()> {
        if self.bodies.is_resident() && self.held_by_links() < self.store.allowance.budget {
            return self.bodies.spill();
        }
        self.spill_all()
    }
}

pub(super) enum Linked<'s> {
    Resident(Forest),
    Spilled(Box<SpilledFates<'s>>),
}

impl<'s> Linked<'s> {
    pub fn into_fates(self, store: &Store) -> Result<Fates<'s>> {
        let (order, unmatched) = match self {
            Self::Resident(forest) => forest.into_parts(),
            Self::Spilled(fates) => return Ok(Fates::Spilled(fates)),
        };
        let (mut ranks, mut pace) = (vec![0; order.len() + unmatched.len()], Pace::new(&store.monitor));
        for (record, rank) in order.into_iter().zip(0..) {
            ranks[record as usize] = rank;
            pace.advance(1)?;
        }
        Ok(Fates::Resident { ranks, unmatched, passed: 0 })
    }
}

/// The fate of each record.
pub(super) enum Fates<'s> {
    Resident { ranks: Vec<u32>, unmatched: Vec<(u32, Cause)>, passed: usize },
    Spilled(Box<SpilledFates<'s>>),
}

impl Fates<'_> {
    /// The most memory that this takes.
    pub fn held(&self) -> usize {
        match self {
            Self::Resident { ranks, unmatched, .. } => size_of_val(&ranks[..]) + size_of_val(&unmatched[..]),
            Self::Spilled(fates) => fates.held(),
        }
    }

    /// Every record must be asked for, in input order.
    #[inline]
    pub fn of(&mut self, record: u64) -> Result<Fate> {
        match self {
            Self::Resident { ranks, unmatched, passed } => Ok(match unmatched.get(*passed) {
                Some(&(next, cause)) if u64::from(next) == record => {
                    *passed += 1;
                    Fate::Unmatched(cause)
                }
                _ => Fate::Matched { rank: ranks[record as usize].into() },
            }),
            Self::Spilled(fates) => fates.of(record),
        }
    }
}
