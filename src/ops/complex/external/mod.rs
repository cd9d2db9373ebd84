//! Links that do not fit in memory, to each record's fate, in a number of passes that does not depend on depth.
//!
//! One sort brings each id together with the children that name it. That gives every step of a [`tour`] round the
//! hierarchy, which enters a record, visits its children and leaves it. [`ranking`] then finds how far along the tour
//! each stop is.

mod buckets;
mod faults;
mod mentions;
mod ranking;
mod tour;

use super::fate::{BadId, Cause, Fate};
use super::key_log::KeyLog;
use super::rules::Rules;
use crate::error::Result;
use crate::order::store::Store;
use buckets::Bucketing;
use faults::OwnFaults;
use ranking::Spots;
use tour::{START, entry, exit};

/// The fate of each record.
pub(super) struct SpilledFates<'s> {
    spots: Spots<'s>,
    faults: OwnFaults<'s>,
    is_children_first: bool,
}

impl<'s> SpilledFates<'s> {
    /// Links the `count` records that have these `keys`.
    pub fn link(keys: &KeyLog<'_>, count: u64, rules: &Rules, store: &'s Store) -> Result<Result<Self, BadId>> {
        let bucketing = Bucketing::new(entry(count), ranking::BYTES_PER_STOP, store);
        Ok(match tour::build(keys, rules, bucketing)? {
            Ok((steps, faults)) => {
                Ok(Self { spots: ranking::rank(steps, bucketing)?, faults, is_children_first: rules.is_children_first })
            }
            Err(bad) => Err(bad),
        })
    }

    /// The most memory that this takes from now on.
    pub fn held(&self) -> usize {
        self.spots.held()
    }

    /// Records must be asked for in ascending order.
    #[inline]
    pub fn of(&mut self, record: u64) -> Result<Fate> {
        let (entered, left) = (self.spots.of(entry(record))?, self.spots.of(exit(record))?);
        let own_fault = self.faults.of(record)?;
        if entered.circuit == START && entered.distance.misplaced == 0 && own_fault.is_none() {
            return Ok(Fate::Matched { rank: if self.is_children_first { left } else { entered }.distance.steps });
        }
        // A cycle has an inside and an outside, and each is a circuit of its own.
        Ok(Fate::Unmatched(Cause::of(own_fault, entered.circuit != left.circuit)))
    }
}
