//! The flat list as it is read, and its way to being linked.

use super::Fate;
use super::bodies::References;
use super::external::Fates;
use super::log::Log;
use super::memory::{Forest, MOST_RECORDS, WORKING_BYTES};
use super::positions::Positions;
use super::rules::Rules;
use crate::error::{Error, Place, Result};
use crate::order::store::Store;
use crate::write::assemble::{Arrival, Collector};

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
}

impl<'s> Records<'s> {
    pub fn new(store: &'s Store, rules: Rules, file: String) -> Self {
        let (keys, bodies, positions) = (Log::new(store), Log::new(store), Positions::new(store));
        Self { store, rules, keys, bodies, references: References::default(), positions, count: 0, file, refusal: None }
    }

    /// Fails with the earliest fault among the ids.
    pub fn link(&mut self, threads: usize) -> Result<Linked<'s>> {
        self.store.fits(self.held());
        let linked = match self.keys.resident() {
            Some(keys) => Forest::link(keys, &self.rules, threads).map(Linked::Resident),
            None => Fates::link(&self.keys, self.count, &self.rules, self.store)?.map(Box::new).map(Linked::Spilled),
        };
        match linked {
            Ok(linked) => self.refusal.take().map_or(Ok(linked), Err),
            Err(repeat) => {
                let message = self.rules.repetition(&repeat, self.place(repeat.first)?.line);
                Err(Error::data(message).at(self.place(repeat.second)?))
            }
        }
    }

    pub fn place(&self, record: u64) -> Result<Place> {
        Ok(self.positions.reader().get(record)?.in_file(&self.file))
    }

    /// The memory of the links, with what it will take to follow them.
    fn held_by_links(&self) -> usize {
        self.keys.held() + self.positions.held() + self.keys.resident().map_or(0, |keys| WORKING_BYTES * keys.len())
    }

    fn spill_all(&mut self) -> Result<()> {
        self.bodies.spill()?;
        self.keys.spill()?;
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
            if let Some(message) = self.rules.refusal(self.count, item.key) {
                self.refusal = Some(Error::data(message).at(position.in_file(&self.file)));
                break;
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
            Some((_, reason)) => receive(record.into(), Fate::Unmatched(reason)),
            None => receive(record.into(), Fate::Matched { rank: rank.into() }),
        })
    }
}
