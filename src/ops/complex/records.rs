//! The flat list as it is read, and its way to being linked.

use super::bodies::References;
use super::external::Fates;
use super::fate::Fate;
use super::log::Log;
use super::memory::{BYTES_PER_LINK, BYTES_PER_RECORD, Forest, MOST_RECORDS, WORKING_BYTES};
use super::positions::Positions;
use super::rules::Rules;
use crate::error::{Error, ErrorCode, Place, Result};
use crate::order::store::Store;
use crate::write::assemble::{Arrival, Collector};

/// The links of a graph may take this much under any budget. It is part of the allowance above the budget.
const SMALLEST_GRAPH_BUDGET: usize = 1 << 20;

pub(super) struct Records<'s> {
    pub store: &'s Store,
    pub rules: Rules,
    pub keys: Log<'s>,
    pub bodies: Log<'s>,
    pub references: References,
    pub positions: Positions<'s>,
    pub count: u64,
    file: String,
    /// The first record with an id that cannot be one. It and all later records are left out.
    refusal: Option<Error>,
    graph: GraphSize,
}

/// What the links of a graph take, since they cannot go to disk.
#[derive(Default)]
struct GraphSize {
    links: usize,
    bytes: usize,
    /// They do not fit. Records are then only measured, so that the error can say what is needed.
    is_too_large: bool,
}

impl<'s> Records<'s> {
    pub fn new(store: &'s Store, rules: Rules, file: String) -> Self {
        let (keys, bodies, positions) = (Log::new(store), Log::new(store), Positions::new(store));
        Self {
            store,
            rules,
            keys,
            bodies,
            references: References::default(),
            positions,
            count: 0,
            file,
            refusal: None,
            graph: GraphSize::default(),
        }
    }

    /// Fails with the earliest fault among the ids.
    pub fn link(&mut self, threads: usize) -> Result<Linked<'s>> {
        if self.graph.is_too_large {
            return Err(self.refusal.take().unwrap_or_else(|| self.graph_too_large()));
        }
        self.store.fits(self.held());
        let linked = match self.keys.resident() {
            Some(keys) => Forest::link(keys, &self.rules, threads).map(Linked::Resident),
            None => Fates::link(&self.keys, self.count, &self.rules, self.store)?.map(Box::new).map(Linked::Spilled),
        };
        match linked {
            Ok(linked) => self.refusal.take().map_or(Ok(linked), Err),
            Err(repeat) => {
                Err(self.rules.repetition(&repeat, self.place(repeat.first)?.line).at(self.place(repeat.second)?))
            }
        }
    }

    pub fn place(&self, record: u64) -> Result<Place> {
        Ok(self.positions.reader().get(record)?.in_file(&self.file))
    }

    /// The memory of the links, with what it will take to follow them.
    fn held_by_links(&self) -> usize {
        let working = self.keys.resident().map_or(0, |keys| WORKING_BYTES * keys.len());
        self.positions.held() + if self.rules.is_graph { self.graph.bytes } else { self.keys.held() + working }
    }

    /// Counts a record of a graph, and tells whether the links still fit.
    fn measure(&mut self, key: &[u8]) -> bool {
        let mut links = 0;
        self.rules.shape.each_parent(self.rules.link(key), |_| links += 1);
        let graph = &mut self.graph;
        graph.links += links;
        graph.bytes += key.len() + BYTES_PER_RECORD + links * BYTES_PER_LINK;
        graph.is_too_large |= graph.bytes > self.store.allowance.budget.max(SMALLEST_GRAPH_BUDGET)
            || graph.links.max(self.count as usize) >= MOST_RECORDS;
        !graph.is_too_large
    }

    fn graph_too_large(&self) -> Error {
        if self.graph.links.max(self.count as usize) >= MOST_RECORDS {
            let message = format!("a graph must have fewer than {MOST_RECORDS} records, and as few links");
            return Error::new(ErrorCode::OutOfMemory, message);
        }
        let (needed, count) = (self.graph.bytes.div_ceil(1 << 20), self.count);
        let message = format!("the links of these {count} records need {needed} MiB, which is more than the budget");
        Error::new(ErrorCode::OutOfMemory, message)
            .with_hint(format!("add ⟦memory {needed}M⟧ or more: under ⟦graph⟧, only the records can wait on disk"))
    }

    fn spill_all(&mut self) -> Result<()> {
        self.bodies.spill()?;
        if !self.rules.is_graph {
            self.keys.spill()?;
        }
        self.positions.spill()
    }
}

impl Collector for Records<'_> {
    fn take(&mut self, arrival: Arrival) -> Result<()> {
        let most_resident = self.store.allowance.max_records.min(MOST_RECORDS) as u64;
        if self.refusal.is_some() {
            return Ok(());
        }
        for item in arrival.block.items() {
            let position = arrival.origin.then_ordinal(item.ordinal);
            // Reading goes on, since it may yet show that no record has the field, which is the better message.
            if self.rules.refuses(item.key) {
                self.refusal = Some(self.rules.refusal(self.count, item.key).at(position.in_file(&self.file)));
                break;
            }
            if self.rules.is_graph && !self.measure(item.key) {
                item.body.release(self.store);
                self.count += 1;
                continue;
            }
            self.keys.push(item.key)?;
            self.bodies.push(self.references.encode(self.count, item.body))?;
            self.positions.push(position)?;
            self.count += 1;
            if self.count == most_resident {
                self.spill_all()?;
            }
        }
        Ok(())
    }

    fn held(&self) -> usize {
        self.bodies.held() + self.held_by_links()
    }

    /// Links are worth more in memory than bodies, so they stay if the bodies alone make room.
    fn spill(&mut self) -> Result<()> {
        if self.bodies.resident().is_some() && self.held_by_links() < self.store.allowance.budget {
            return self.bodies.spill();
        }
        self.spill_all()
    }
}

pub(super) enum Linked<'s> {
    Resident(Forest),
    Spilled(Box<Fates<'s>>),
}

impl Linked<'_> {
    /// The memory that [`Self::each_fate`] takes for `count` records.
    pub fn held(&self, count: u64) -> usize {
        match self {
            Self::Resident(forest) => size_of::<u32>() * count as usize + size_of_val(&forest.unmatched[..]),
            Self::Spilled(fates) => fates.held(),
        }
    }

    /// Tells the fate of each of the `count` records, in input order.
    pub fn each_fate(self, count: u64, mut receive: impl FnMut(u64, Fate) -> Result<()>) -> Result<()> {
        let (order, unmatched) = match self {
            Self::Resident(forest) => forest.into_parts(),
            Self::Spilled(mut fates) => return (0..count).try_for_each(|record| receive(record, fates.next()?)),
        };
        let mut ranks = vec![0_u32; count as usize];
        order.into_iter().zip(0..).for_each(|(record, rank)| ranks[record as usize] = rank);
        let mut unmatched = unmatched.into_iter().peekable();
        (0..).zip(ranks).try_for_each(|(record, rank)| match unmatched.next_if(|next| next.0 == record) {
            Some((_, cause)) => receive(record.into(), Fate::Unmatched(cause)),
            None => receive(record.into(), Fate::Matched { rank: rank.into() }),
        })
    }
}
