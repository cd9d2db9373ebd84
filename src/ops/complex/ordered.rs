//! The records in their new order, and their way into a file.

use std::io::Write;

use super::bodies::{Bodies, chunks_of};
use super::fate::Fate;
use super::memory::moved;
use super::records::{Linked, Records};
use super::sorting::{BlockSorter, sort_in_blocks};
use super::unmatched::Unmatched;
use crate::error::{Error, Result};
use crate::order::store::{Destination, Page, Store};
use crate::order::{Body, Item, Merge};
use crate::write::assemble::{Surroundings, write_records};

/// The matched records in their new order, then the unmatched in input order.
pub(super) enum Ordered<'a> {
    Resident { bodies: &'a Bodies<'a>, order: Vec<u32>, written: usize },
    Merged(Box<Merge<'a>>),
}

impl<'a> Ordered<'a> {
    /// Also counts the unmatched, and fails if they are too many.
    pub fn new(records: &'a Records<'a>, linked: Linked<'_>, unmatched: &mut Unmatched<'_>) -> Result<Self> {
        let ordered = match linked {
            Linked::Resident(forest) if records.bodies.is_resident() => {
                let (mut order, causes) = forest.into_parts();
                for (record, cause) in causes {
                    unmatched.add(record.into(), cause)?;
                    order.push(record);
                }
                Self::Resident { bodies: &records.bodies, order, written: 0 }
            }
            linked => Self::Merged(Box::new(sort_by_rank(records, linked, unmatched)?)),
        };
        unmatched.expect_tolerable().map(|()| ordered)
    }

    /// Writes a whole file with the next `count` records. Returns how many have another place there than in the input.
    pub fn write(
        &mut self,
        count: u64,
        surroundings: Surroundings<'_>,
        writer: &mut (dyn Write + Send),
        store: &Store,
    ) -> Result<u64> {
        match self {
            Self::Resident { bodies, order, written } => {
                let records = &order[*written..][..count as usize];
                *written += records.len();
                write_resident(
                    records,
                    |records, found| bodies.find(records, found),
                    bodies.usual_length(),
                    surroundings,
                    writer,
                    store,
                )?;
                Ok(moved(records))
            }
            Self::Merged(merge) => write_merged(merge, count, surroundings, writer, store),
        }
    }
}

/// Writes a whole file with these `records`, which are in memory, on all threads.
///
/// `find` replaces the content of a list by the bodies of a few records.
pub(crate) fn write_resident<'a>(
    records: &[u32],
    find: impl Fn(&[u32], &mut Vec<Body<'a>>) + Sync,
    usual_length: usize,
    surroundings: Surroundings<'_>,
    writer: &mut (dyn Write + Send),
    store: &Store,
) -> Result<()> {
    let (count, mut rest) = (records.len() as u64, records);
    surroundings.write_many(writer, count, |separator, wanted, output| {
        let taken = rest.split_off(..wanted.min(rest.len() as u64) as usize).unwrap_or_default();
        write_records(output, store, (taken, separator), usual_length, &find).map(|()| taken.len() as u64)
    })
}

fn write_merged(
    merge: &mut Merge<'_>,
    count: u64,
    surroundings: Surroundings<'_>,
    writer: &mut (dyn Write + Send),
    store: &Store,
) -> Result<u64> {
    let (mut place, mut moved) = (0, 0);
    surroundings.write_many(writer, count, |separator, wanted, output| {
        let first = place;
        let mut count_in = |record| {
            moved += u64::from(record != place);
            place += 1;
        };
        if first == count {
            return Ok(0);
        }
        let stretch = merge.next_stretch(separator, wanted.min(count - first), false)?;
        if stretch.ordinals.is_empty() {
            let (item, _) = merge.next()?.ok_or_else(|| Error::defect("a linked record is missing"))?;
            output.put(separator)?;
            item.body.write_to(output, store)?;
            count_in(item.ordinal);
        } else {
            output.put(stretch.text)?;
            stretch.ordinals.iter().copied().for_each(count_in);
        }
        Ok(place - first)
    })?;
    Ok(moved)
}

/// Sorts spilled bodies by their fates.
fn sort_by_rank<'a>(records: &'a Records<'a>, linked: Linked<'_>, unmatched: &mut Unmatched<'_>) -> Result<Merge<'a>> {
    let (store, mut fates) = (records.store, linked.into_fates(records.store)?);
    let held = records.keys.held() + fates.held();
    // No rank reaches twice the number of records, so the unmatched can count on from there.
    let past_ranks = 2 * records.count + 1;
    let width = (2 * past_ranks).ilog2() as usize / 8 + 1;
    let tasks = records.bodies.pages().map(|(numbers, page)| {
        let rank = |record| match fates.of(record)? {
            Fate::Matched { rank } => Ok(rank),
            Fate::Unmatched(cause) => unmatched.add(record, cause).map(|()| past_ranks + record),
        };
        let ranks = numbers.clone().map(rank).collect::<Result<Vec<_>>>()?;
        Ok((!unmatched.is_too_many()).then_some((numbers.start, page, ranks)))
    });
    let make = |(first, page, ranks): (u64, Page, Vec<u64>), sorter: &mut BlockSorter| {
        let mut bytes = Vec::new();
        store.read(page, &mut bytes)?;
        let mut bodies = Vec::with_capacity(ranks.len());
        chunks_of(&bytes, first).for_each(|chunk| bodies.extend((0..chunk.text.count).map(|at| chunk.text.body(at))));
        ranks.iter().for_each(|rank| sorter.keys.push(|key| key.extend_from_slice(&rank.to_be_bytes()[8 - width..])));
        let block = sorter.finish(|index, key, block| {
            block.push_item(Item { key, ordinal: first + index as u64, body: bodies[index] });
        });
        Ok((block, ()))
    };
    sort_in_blocks(store, Some(held), tasks.filter_map(Result::transpose), make, Ok)
}
