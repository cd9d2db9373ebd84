//! The records' bytes: kept in input order, and given back in another.

use super::budget::push_within_budget;
use super::column::Column;
use super::fate::Fate;
use crate::error::{Error, Result};
use crate::order::store::{Destination, Store};
use crate::order::{Body, Item, Merge, Sorter};

/// The records, in ascending order, that are so large that only a reference to their pages is in the log.
#[derive(Default)]
pub(super) struct References(Vec<u64>);

impl References {
    /// What to put in the log.
    #[inline]
    pub fn encode<'a>(&mut self, record: u64, body: Body<'a>) -> &'a [u8] {
        match body {
            Body::Bytes(bytes) => bytes,
            Body::Pages(pages) => {
                self.0.push(record);
                pages
            }
        }
    }

    #[inline]
    pub fn decode<'a>(&self, record: u64, entry: &'a [u8]) -> Body<'a> {
        if self.0.binary_search(&record).is_ok() { Body::Pages(entry) } else { Body::Bytes(entry) }
    }
}

/// Sorts spilled bodies by their fates.
pub(super) struct BodySorter<'s> {
    sorter: Sorter<'s>,
    store: &'s Store,
    held_elsewhere: usize,
}

impl<'s> BodySorter<'s> {
    pub fn new(store: &'s Store, held_elsewhere: usize) -> Self {
        Self { sorter: Sorter::new(store), store, held_elsewhere }
    }

    #[inline]
    pub fn push(&mut self, record: u64, fate: Fate, body: Body<'_>) -> Result<()> {
        let rank = if let Fate::Matched { rank } = fate { rank } else { u64::MAX };
        let item = Item { key: &rank.to_be_bytes(), ordinal: record, body };
        push_within_budget(&mut self.sorter, item, self.held_elsewhere, self.store)
    }

    pub fn finish(self) -> Result<Bodies<'s>> {
        self.sorter.finish(1).map(Bodies::Merged)
    }
}

/// The matched records in their new order, then the unmatched in input order.
pub(super) enum Bodies<'a> {
    Resident { column: &'a Column, references: &'a References, order: Vec<u32>, written: usize },
    Merged(Merge<'a>),
}

impl Bodies<'_> {
    /// Writes the next record, and returns its number in the input.
    #[inline(always)]
    pub fn write_next(&mut self, destination: &mut impl Destination, store: &Store) -> Result<u64> {
        let next = match self {
            Self::Resident { column, references, order, written } => {
                let rest = &order[*written..];
                if let (Some(&soon), Some(&later)) = (rest.get(24), rest.get(48)) {
                    column.warm_bounds(later);
                    column.warm_bytes(soon);
                }
                *written += 1;
                rest.first().map(|&record| (record.into(), references.decode(record.into(), column.get(record))))
            }
            Self::Merged(merge) => merge.next()?.map(|(item, _)| (item.ordinal, item.body)),
        };
        let (record, body) = next.ok_or_else(|| Error::defect("a linked record is missing"))?;
        body.write_to(destination, store).map(|()| record)
    }
}
