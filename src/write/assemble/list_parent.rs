//! The frame of a list parent: its text, and the records of each list in it.

use super::{Outlet, Template};
use crate::error::{Error, Result};
use crate::job::TransactionPlan;
use crate::order::store::{Destination, Store};
use crate::order::{Merge, Sorter};
use crate::read::program::Program;
use crate::write::arrange::{Changes, Cut};

pub(super) struct List<'s> {
    transaction: usize,
    pub sorter: Sorter<'s>,
    /// The records that were read, kept or not.
    pub count: u64,
}

pub(super) struct ListParent<'s> {
    store: &'s Store,
    /// How many list parents were open when it was, itself included.
    pub depth: usize,
    pub template: Template<'s>,
    lists: Vec<List<'s>>,
}

impl<'s> ListParent<'s> {
    pub fn new(store: &'s Store, depth: usize) -> Self {
        Self { store, depth, template: Template::new(store), lists: Vec::new() }
    }

    pub fn list(&mut self, transaction: usize) -> &mut List<'s> {
        let index = self.lists.iter().position(|list| list.transaction == transaction).unwrap_or_else(|| {
            self.lists.push(List { transaction, sorter: Sorter::new(self.store), count: 0 });
            self.lists.len() - 1
        });
        &mut self.lists[index]
    }

    pub fn held(&self) -> usize {
        self.template.held() + self.lists.iter().map(|list| list.sorter.held()).sum::<usize>()
    }

    /// Spills the largest of its parts.
    pub fn spill(&mut self) -> Result<()> {
        match self.lists.iter_mut().max_by_key(|list| list.sorter.held()) {
            Some(list) if list.sorter.held() > self.template.held() => list.sorter.spill(),
            _ => self.template.spill(),
        }
    }

    /// Writes the text with the sorted records in their places.
    pub fn weave(self, program: &Program, changes: &mut [Changes], outlet: &mut impl Outlet) -> Result<()> {
        let (sharers, mut lists) = (self.lists.len(), Vec::new());
        for List { transaction, sorter, count } in self.lists {
            lists.push((transaction, count, Survivors::new(sorter, sharers, &program.transactions[transaction].plan)?));
        }
        lists.iter().for_each(|(.., survivors)| survivors.merge.expect_separator(self.template.last_separator()));
        let mut template = self.template.into_reader()?;
        while let Some(places) = template.next(outlet)? {
            let Some((.., survivors)) = lists.iter_mut().find(|list| list.0 == places.transaction) else {
                outlet.put_places(places.transaction, &places.separator, places.count)?;
                continue;
            };
            survivors.write_many(&places.separator, places.count, outlet)?;
        }
        for (transaction, count, survivors) in lists {
            changes[transaction].add(survivors.finish(count)?);
        }
        Ok(())
    }
}

/// The records of a list that are kept, in order.
pub(crate) struct Survivors<'s> {
    store: &'s Store,
    merge: Merge<'s>,
    cut: Cut,
    may_drop: bool,
    kept: u64,
    moved: u64,
}

impl<'s> Survivors<'s> {
    /// `sharers` is the number of lists that are read side by side.
    pub fn new(sorter: Sorter<'s>, sharers: usize, plan: &TransactionPlan) -> Result<Self> {
        let (store, merge) = (sorter.store(), sorter.finish(sharers)?);
        Ok(Self { store, merge, cut: Cut::new(plan), may_drop: plan.cuts(), kept: 0, moved: 0 })
    }

    /// Writes up to `most` records, each after `separator`, and returns how many there were.
    #[inline]
    pub fn write_many(&mut self, separator: &[u8], most: u64, destination: &mut impl Destination) -> Result<u64> {
        let before = self.kept;
        while let wanted @ 1.. = most - (self.kept - before) {
            let stretch = self.merge.next_stretch(separator, wanted.min(self.cut.room()), self.cut.is_unique())?;
            let count = stretch.ordinals.len() as u64;
            self.moved +=
                stretch.ordinals.iter().zip(self.kept..).map(|(&from, to)| u64::from(from != to)).sum::<u64>();
            self.kept += count;
            self.cut.keep_all(count);
            destination.put(stretch.text)?;
            if count < wanted && !self.write_next(separator, destination)? {
                break;
            }
        }
        Ok(self.kept - before)
    }

    /// Writes `separator` and the next record, unless there is none.
    #[inline(always)]
    fn write_next(&mut self, separator: &[u8], destination: &mut impl Destination) -> Result<bool> {
        while let Some((item, repeats)) = self.merge.next()? {
            if self.cut.keeps(item.key, || repeats) {
                self.moved += u64::from(item.ordinal != self.kept);
                self.kept += 1;
                destination.put(separator)?;
                return item.body.write_to(destination, self.store).map(|()| true);
            }
            item.body.release(self.store);
        }
        Ok(false)
    }

    /// What happened to the list, which had `count` records. Fails unless all that were to be kept have been written.
    pub fn finish(mut self, count: u64) -> Result<Changes> {
        let dropped = count.checked_sub(self.kept).filter(|&dropped| dropped == 0 || self.may_drop);
        match (dropped, self.merge.next()?) {
            (Some(dropped), None) => Ok(Changes { moved: self.moved, dropped }),
            _ => Err(Error::defect("the records written are not those that were read")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::order::store::Allowance;
    use crate::order::{Body, Item};

    #[test]
    fn a_list_cannot_end_with_records_missing_or_unwritten() {
        let (page_size, max_records, fan_in) = (1 << 10, 9, 9);
        let store = Store::new(Allowance {
            budget: 1 << 20,
            page_size,
            max_records,
            fan_in,
            compress: false,
            ..Allowance::small()
        });
        let dropped = |limit, read, written| {
            let mut sorter = Sorter::new(&store);
            (0..2).for_each(|ordinal| sorter.push(Item { key: b"k", ordinal, body: Body::Bytes(b"") }).unwrap());
            let mut survivors = Survivors::new(sorter, 1, &TransactionPlan { limit, ..Default::default() }).unwrap();
            (0..written).for_each(|_| assert!(survivors.write_next(b"", &mut Vec::new()).unwrap()));
            survivors.finish(read).ok().map(|changes| changes.dropped)
        };
        assert_eq!(dropped(None, 2, 2), Some(0));
        assert_eq!(dropped(Some(2), 3, 2), Some(1));
        assert_eq!(dropped(None, 3, 2), None);
        assert_eq!(dropped(Some(2), 2, 1), None);
    }
}
