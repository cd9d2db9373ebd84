//! One list that is too large for a batch: its records as they arrive, and then in order.

use super::queue::RecordQueue;
use crate::error::{Error, Result};
use crate::order::store::{Destination, Store};
use crate::order::{Block, Merge, Sorter};
use crate::read::program::Program;
use crate::write::arrange::{Changes, Cut};

pub(crate) struct List<'s> {
    pub transaction: usize,
    sorter: Sorter<'s>,
    /// The sound records that were read, kept or not.
    pub count: u64,
    pub set_aside: RecordQueue<'s>,
}

impl<'s> List<'s> {
    pub fn new(store: &'s Store, transaction: usize) -> Self {
        Self { transaction, sorter: Sorter::new(store), count: 0, set_aside: RecordQueue::new(store) }
    }

    /// The list of `transaction` among the `lists` of one parent, to which it is added if it is new.
    ///
    /// They are kept in the order of their transactions.
    pub fn among<'l>(lists: &'l mut Vec<Self>, store: &'s Store, transaction: usize) -> &'l mut Self {
        let index = lists.binary_search_by_key(&transaction, |list| list.transaction).unwrap_or_else(|index| {
            lists.insert(index, Self::new(store, transaction));
            index
        });
        &mut lists[index]
    }

    /// Adds a sorted block, which is what a cut has left of the next `count` records.
    pub fn add(&mut self, block: Block, count: u64) -> Result<()> {
        self.count += count;
        self.sorter.push_block(block, self.count - count)
    }

    pub fn held(&self) -> usize {
        self.sorter.held() + self.set_aside.held()
    }

    pub fn spill(&mut self) -> Result<()> {
        if self.sorter.held() >= self.set_aside.held() { self.sorter.spill() } else { self.set_aside.spill() }
    }

    /// Spills the list that holds `most`, and those that come near it, as looking for each of a thousand would be slow.
    pub fn spill_largest<'l>(lists: impl Iterator<Item = &'l mut Self>, most: usize) -> Result<()>
    where
        's: 'l,
    {
        lists.filter(|list| list.held() > most / 2).try_for_each(Self::spill)
    }

    /// The sound records in order, and the others. `sharers` is the number of lists that are read side by side.
    pub fn finish(self, program: &Program, sharers: usize) -> Result<(SortedList<'s>, RecordQueue<'s>)> {
        let Self { transaction, sorter, count, set_aside } = self;
        let (store, plan) = (sorter.store(), &program.transactions[transaction].plan);
        let dropped = program.keeps_dropped.then(|| RecordQueue::new(store));
        let (merge, cut, may_drop) = (sorter.finish(sharers)?, Cut::new(plan), plan.cuts());
        Ok((SortedList { transaction, store, merge, cut, may_drop, dropped, count, kept: 0, moved: 0 }, set_aside))
    }
}

/// The records of a list that are kept, in order.
pub(crate) struct SortedList<'s> {
    pub transaction: usize,
    store: &'s Store,
    merge: Merge<'s>,
    cut: Cut,
    may_drop: bool,
    /// The others so far, if the run wants them.
    dropped: Option<RecordQueue<'s>>,
    count: u64,
    kept: u64,
    moved: u64,
}

impl<'s> SortedList<'s> {
    /// Writes up to `most` records, each after `separator`, and returns how many. That is fewer only at the list's end.
    #[inline]
    pub fn write(&mut self, separator: &[u8], most: u64, destination: &mut impl Destination) -> Result<u64> {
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

    /// Tells which separator [`Self::write`] will probably be given.
    pub fn expect_separator(&self, separator: &[u8]) {
        self.merge.expect_separator(separator);
    }

    /// Writes `separator` and the next record that is kept, unless there is none.
    #[inline(always)]
    fn write_next(&mut self, separator: &[u8], destination: &mut impl Destination) -> Result<bool> {
        while let Some((item, repeats)) = self.merge.next()? {
            if self.cut.keeps(item.key, || repeats) {
                self.moved += u64::from(item.ordinal != self.kept);
                self.kept += 1;
                destination.put(separator)?;
                return item.body.write_to(destination, self.store).map(|()| true);
            }
            match &mut self.dropped {
                Some(dropped) => dropped.push(item.body)?,
                None => item.body.release(self.store),
            }
        }
        Ok(false)
    }

    /// Adds what happened to the list to `changes`, and returns the dropped records if the run wants them. Fails unless
    /// all that were to be kept have been written.
    pub fn finish(mut self, changes: &mut [Changes]) -> Result<RecordQueue<'s>> {
        let dropped = self.count.checked_sub(self.kept).filter(|&dropped| dropped == 0 || self.may_drop);
        let (Some(dropped), None) = (dropped, self.merge.next()?) else {
            return Err(Error::defect("the records written are not those that were read"));
        };
        changes[self.transaction].add(Changes { moved: self.moved, dropped });
        Ok(self.dropped.unwrap_or_else(|| RecordQueue::new(self.store)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::order::store::Allowance;
    use crate::order::{Body, Item};
    use crate::read::program::Purpose;
    use crate::{Format, Job};

    #[test]
    fn a_list_cannot_end_with_records_missing_or_unwritten() {
        let store = Store::new(Allowance::small());
        let dropped = |limit: Option<u64>, read: u64, written| {
            let job = limit.into_iter().fold(Job::builder().by("."), |job, limit| job.limit(limit)).build().unwrap();
            let program = Program::new(job.plan(), Format::Jsonl, Purpose::Sort).unwrap();
            let (mut list, mut changes) = (List::new(&store, 0), [Changes::default()]);
            for count in [1, read - 1] {
                list.add(Block::of(Item { key: b"k", ordinal: 0, body: Body::Bytes(b"") }), count).unwrap();
            }
            let mut sorted = list.finish(&program, 1).unwrap().0;
            assert_eq!(sorted.write(b"", written, &mut Vec::new()).unwrap(), written);
            sorted.finish(&mut changes).ok().map(|_| changes[0].dropped)
        };
        assert_eq!(dropped(None, 2, 2), Some(0));
        assert_eq!(dropped(Some(2), 3, 2), Some(1));
        assert_eq!(dropped(None, 3, 2), None);
        assert_eq!(dropped(Some(2), 2, 1), None);
    }
}
