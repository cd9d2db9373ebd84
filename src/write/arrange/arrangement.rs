//! The order of the lists inside settled nodes.

use std::ops::Range;

use super::Cut;
use crate::machine::{append_part, prefetch};
use crate::order::{KeySorter, MOST_RANKED, ranks};
use crate::read::batch::{Batch, Verdict};
use crate::read::program::Program;
use crate::read::{Keyed, Keys};

const EMPTIED: u32 = u32::MAX;

/// The records of a node with more bytes than this are probably not in the cache. Only a dataset settles one.
const LARGEST_CACHED: usize = 1 << 20;

/// What sorting did to the records of one transaction.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Changes {
    pub moved: u64,
    pub dropped: u64,
}

impl Changes {
    pub fn add(&mut self, other: Self) {
        self.moved += other.moved;
        self.dropped += other.dropped;
    }

    /// Adds those of each transaction.
    pub fn add_all(all: &mut [Self], others: &[Self]) {
        all.iter_mut().zip(others).for_each(|(own, other)| own.add(*other));
    }
}

/// How small a settled node is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SmallListLimits {
    pub most_bytes: usize,
    /// Each of its lists is shorter than this.
    pub too_many_records: usize,
    /// The lists that lie in no record are left to the assembler, which shares them out among several outputs.
    pub leaves_outermost: bool,
}

impl SmallListLimits {
    /// Every node is small.
    pub const NONE: Self = Self { most_bytes: usize::MAX, too_many_records: usize::MAX, leaves_outermost: false };
}

#[derive(Default)]
pub(crate) struct Arrangement {
    /// For each node, the node that takes its place.
    placed: Vec<u32>,
    is_settled: Vec<bool>,
    /// For each [part](crate::read::batch::Spanning::part) of the batch, and each transaction.
    pub changes: [Vec<Changes>; 3],
    order: KeySorter,
    siblings: Vec<u32>,
    sound: Vec<u32>,
}

impl Arrangement {
    pub fn fill(&mut self, program: &Program, keyed: Keyed<'_>, small: SmallListLimits) {
        let batch = keyed.batch;
        self.placed.clear();
        self.placed.extend(0..batch.nodes.len() as u32);
        self.is_settled.clear();
        self.is_settled.resize(batch.nodes.len(), false);
        for changes in &mut self.changes {
            changes.clear();
            changes.resize(program.transactions.len(), Changes::default());
        }
        let (spanning, mut rest) = (batch.spanning(program), batch.nodes.len());
        let settle = |this: &mut Self, nodes: Range<usize>, has_lists: bool| {
            for (index, node) in
                batch.nodes[nodes.clone()].iter().enumerate().rev().map(|(offset, node)| (nodes.start + offset, node))
            {
                let is_small = batch.is_whole(index) && node.end() - node.start() <= small.most_bytes;
                let is_leaf = node.after() == index + 1;
                this.is_settled[index] = is_small
                    && (is_leaf
                        || has_lists
                            && this.settle(program, keyed, (index, spanning.part(index)), small.too_many_records));
            }
        };
        if keyed.keys.has_bad_records || small.leaves_outermost {
            for record in batch.outermost_records(program).collect::<Vec<_>>().into_iter().rev() {
                let nodes = record..batch.nodes[record].after();
                settle(self, nodes.end..std::mem::replace(&mut rest, record), !small.leaves_outermost);
                if batch.nodes[record].verdict == Verdict::SetAside && batch.is_whole(record) {
                    // It is written as it was read.
                    self.is_settled[record] = true;
                } else {
                    settle(self, nodes, true);
                }
            }
        }
        settle(self, 0..rest, !small.leaves_outermost);
    }

    /// Sorts the lists directly in `parent`, unless something keeps it from being settled.
    fn settle(&mut self, program: &Program, keyed: Keyed<'_>, (parent, part): (usize, usize), too_many: usize) -> bool {
        self.siblings.clear();
        let mut is_one_list = true;
        for child in keyed.batch.children(parent) {
            let transaction = keyed.batch.nodes[child].role.transaction();
            if !self.is_settled[child] || transaction.is_some_and(|transaction| program.extracts(transaction)) {
                return false;
            }
            if transaction.is_some_and(|transaction| program.transactions[transaction].moves) {
                self.siblings.push(child as u32);
                is_one_list &= keyed.batch.nodes[self.siblings[0] as usize].role.transaction() == transaction;
            }
        }
        if self.siblings.len() >= too_many {
            return false;
        }
        let batch = keyed.batch;
        if is_one_list && self.siblings.len() <= MOST_RANKED && self.settle_few(program, keyed, part) {
            return true;
        }
        for (transaction, places) in
            lists(batch, &mut self.siblings).filter(|(_, places)| places.len() > 1 || batch.sets_aside)
        {
            let records = if batch.sets_aside {
                self.sound.clear();
                self.sound
                    .extend(places.iter().filter(|&&record| batch.nodes[record as usize].verdict == Verdict::Sort));
                &self.sound
            } else {
                places
            };
            let cut = Cut::new(&program.transactions[transaction].plan);
            let mut kept = kept_in_order(&mut self.order, cut, keyed.keys, records);
            let changes = &mut self.changes[part][transaction];
            for (index, &place) in places.iter().enumerate() {
                let ordinal = kept.next();
                self.placed[place as usize] = ordinal.map_or(EMPTIED, |ordinal| records[ordinal]);
                changes.dropped += u64::from(ordinal.is_none() && index < records.len());
                changes.moved += u64::from(ordinal.is_some_and(|ordinal| ordinal != index));
            }
        }
        true
    }

    /// Orders the few records of one list, if it keeps them all. Setting up a sort would cost more.
    #[inline(always)]
    fn settle_few(&mut self, program: &Program, keyed: Keyed<'_>, part: usize) -> bool {
        let (batch, keys, records) = (keyed.batch, keyed.keys, &self.siblings[..]);
        let own = records.first().and_then(|&first| batch.nodes[first as usize].role.transaction());
        let Some(own) = own.filter(|&own| !batch.sets_aside && !program.transactions[own].plan.cuts()) else {
            return false;
        };
        let ranks = ranks(records.len(), &keys.arena, |index| keys.range(records[index] as usize));
        let mut moved = 0;
        for (&record, rank) in records.iter().zip(ranks) {
            let place = records[usize::from(rank)];
            self.placed[place as usize] = record;
            moved += u64::from(place != record);
        }
        self.changes[part][own].moved += moved;
        true
    }

    #[inline(always)]
    pub fn is_settled(&self, node: usize) -> bool {
        self.is_settled[node]
    }

    /// The node that takes the place of a child of a settled node, unless that place is emptied.
    #[inline(always)]
    pub fn placed(&self, node: usize) -> Option<usize> {
        Some(self.placed[node]).filter(|&placed| placed != EMPTIED).map(|placed| placed as usize)
    }

    /// Appends the bytes of a settled node, with all inside it in order.
    #[inline(always)]
    pub fn write(&self, bytes: &[u8], batch: &Batch, index: usize, out: &mut Vec<u8>) {
        self.write_parts(bytes, batch, index, &mut |part| append_part(bytes, part, out));
    }

    /// Gives `put` where those bytes are, part by part. It recurses once for each level of nodes, of which there are 2,000 at most.
    #[inline(always)]
    pub fn write_parts(&self, bytes: &[u8], batch: &Batch, index: usize, put: &mut impl FnMut(Range<usize>)) {
        let node = &batch.nodes[index];
        let rest = if node.after() == index + 1 { node.start() } else { self.write_children(bytes, batch, index, put) };
        put(rest..node.end());
    }

    /// Writes up to the end of the last child, and returns that offset.
    fn write_children(&self, bytes: &[u8], batch: &Batch, parent: usize, put: &mut impl FnMut(Range<usize>)) -> usize {
        let mut at = batch.nodes[parent].start();
        let is_large = batch.nodes[parent].end() - at > LARGEST_CACHED;
        for child in batch.children(parent) {
            let place = &batch.nodes[child];
            if is_large {
                self.prefetch_after(bytes, batch, child);
            }
            match self.placed(child) {
                Some(placed) => {
                    put(at..place.start());
                    self.write_parts(bytes, batch, placed, put);
                }
                None => put(at..place.lead()),
            }
            at = place.end();
        }
        at
    }

    /// Starts to fetch the records that take the places a little after `place`.
    #[inline]
    fn prefetch_after(&self, bytes: &[u8], batch: &Batch, place: usize) {
        let placed = |distance: usize| self.placed.get(place + distance).map_or(0, |&node| node as usize);
        prefetch(&batch.nodes, placed(16));
        if let Some(node) = batch.nodes.get(placed(8)) {
            prefetch(bytes, node.start());
            prefetch(bytes, node.end());
        }
    }
}

/// Groups sibling records by transaction, each group in input order.
pub(super) fn lists<'a>(batch: &'a Batch, records: &'a mut [u32]) -> impl Iterator<Item = (usize, &'a [u32])> {
    let transaction = |&record: &u32| batch.nodes[record as usize].role.transaction().unwrap_or(0);
    let is_one = records.iter().all(|record| transaction(record) == transaction(&records[0]));
    if !is_one {
        records.sort_by_key(transaction);
    }
    records
        .chunk_by(move |left, right| is_one || transaction(left) == transaction(right))
        .map(move |list| (transaction(&list[0]), list))
}

/// The indexes within `list` of the records that are kept, in key order.
#[inline]
pub(super) fn kept_in_order<'a>(
    order: &'a mut KeySorter,
    mut cut: Cut,
    keys: &'a Keys,
    list: &'a [u32],
) -> impl Iterator<Item = usize> + use<'a> {
    let (mut previous, keeps_all) = (None, cut.is_none());
    let sorted = order.sort(0..list.len() as u32, &keys.arena, |ordinal| keys.range(list[ordinal as usize] as usize));
    sorted.map(|ordinal| ordinal as usize).filter(move |&ordinal| {
        if keeps_all {
            return true;
        }
        let key = keys.of(list[ordinal] as usize);
        let before = previous.replace(key);
        cut.keeps(key, || before == Some(key))
    })
}
