//! A batch as a few operations: text, places, and sorted blocks of the records that fill them.

use std::cell::LazyCell;
use std::ops::Range;

use super::arrangement::{kept_in_order, lists};
use super::{Arrangement, Cut, RecordChunk};
use crate::format::same_bytes;
use crate::machine::prefetch;
use crate::order::store::{Reference, Referrer, Slabs, Store, Views};
use crate::order::{Block, BlockBuilder, KeySorter};
use crate::read::Keyed;
use crate::read::Position;
use crate::read::batch::Verdict;
use crate::read::program::Program;

/// Text up to this length is copied next to its neighbours, to save an operation.
const LONGEST_COPIED: usize = 1024;

/// So many records of a block show whether it is worth referring to them.
const SAMPLED_RECORDS: usize = 32;

/// Places that follow each other.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Places {
    pub transaction: usize,
    pub count: u64,
    /// The one place stands where no second could.
    pub is_lone: bool,
}

pub(crate) enum OutputOp {
    /// Bytes of the batch that stay where they are.
    Input(Range<usize>),
    /// Bytes of [`OutputOps::made`] that do.
    Made(Range<usize>),
    OpenParent,
    CloseParent,
    /// Places of records in the innermost list parent, each after a separator like that in this range.
    Places(Places, Range<usize>),
    /// What is left of the next `count` records of a list in the innermost list parent.
    Records {
        transaction: usize,
        block: Block,
        count: u64,
    },
    /// The next records of a list that is extracted in input order. Its origin counts from the batch's start.
    Chunk {
        chunk: RecordChunk,
        /// The index in the chunk, and the node, of each bad record.
        bad: Vec<(usize, usize)>,
    },
    /// A bad record of any other list. Its place has been given.
    SetAside {
        transaction: usize,
        record: Range<usize>,
    },
    /// A record that moves, and is not settled. The separator before it is part of this.
    OpenRecord {
        node: usize,
    },
    CloseRecord {
        node: usize,
    },
}

#[derive(Default)]
pub(crate) struct OutputOps {
    pub ops: Vec<OutputOp>,
    pub made: Vec<u8>,
    /// The settled records of the innermost list parent that are in no block yet.
    waiting: Vec<u32>,
    order: KeySorter,
    /// The node and the ordinal of each record of the next block.
    kept: Vec<(u32, u32)>,
    block: BlockBuilder,
    slabs: Slabs,
}

/// The view that an input has in a store.
#[derive(Clone, Copy)]
pub(crate) struct ViewOfInput<'s> {
    pub views: &'s Views,
    pub number: usize,
    /// The [offset](crate::read::batch::Batch::offset) at which the input begins.
    pub start: u64,
}

/// Writes the operations of one batch.
struct OutputOpsBuilder<'a> {
    output_ops: &'a mut OutputOps,
    program: &'a Program,
    keyed: Keyed<'a>,
    arrangement: &'a Arrangement,
    /// Asking for it makes the batch's part of the view count against the budget.
    referrer: &'a dyn Fn() -> Option<Referrer>,
    /// The bytes before this are accounted for.
    at: usize,
    /// The last offset whose position within the batch was needed.
    located: (usize, Position),
}

impl OutputOps {
    pub fn new(store: &Store) -> Self {
        Self { slabs: Slabs::new(store), ..Self::default() }
    }

    /// Lists the operations for the records that end by the offset `sound`, which is past all unless there is a fault.
    pub fn fill(
        &mut self,
        program: &Program,
        keyed: Keyed<'_>,
        arrangement: &Arrangement,
        sound: usize,
        view: Option<ViewOfInput<'_>>,
    ) {
        self.ops.clear();
        self.made.clear();
        let referrer = LazyCell::new(|| {
            let ViewOfInput { views, number, start } = view?;
            let start = usize::try_from(keyed.batch.offset - start).ok()?;
            views.referrer(number, start..start + keyed.batch.length)
        });
        OutputOpsBuilder {
            output_ops: self,
            program,
            keyed,
            arrangement,
            referrer: &|| *referrer,
            at: 0,
            located: Default::default(),
        }
        .write(sound);
    }
}

impl OutputOpsBuilder<'_> {
    fn write(&mut self, sound: usize) {
        let nodes = &self.keyed.batch.nodes;
        let (mut unsettled, mut next) = (Vec::new(), 0);
        loop {
            while let Some(index) = unsettled.pop_if(|index: &mut usize| nodes[*index].after() <= next) {
                self.close(index);
            }
            let Some(node) = nodes.get(next) else { break };
            if !self.arrangement.is_settled(next) {
                self.open(next);
                unsettled.push(next);
                next += 1;
            } else if node.end() <= sound {
                self.settled(next);
                next = node.after();
            } else {
                return self.make_blocks();
            }
        }
        self.text_up_to(self.keyed.batch.length);
    }

    #[inline(always)]
    fn moving(&self, node: usize) -> Option<usize> {
        self.keyed.batch.nodes[node].role.transaction().filter(|&index| self.program.transactions[index].moves)
    }

    #[inline(always)]
    fn settled(&mut self, index: usize) {
        let Keyed { bytes, batch, .. } = self.keyed;
        let node = &batch.nodes[index];
        if let Some(transaction) = self.moving(index) {
            self.place(index, transaction);
            self.output_ops.waiting.push(index as u32);
            self.at = node.end();
        } else if node.after() > index + 1 {
            self.text_up_to(node.start());
            let arrangement = self.arrangement;
            self.make(|made| arrangement.write(bytes, batch, index, made));
            self.at = node.end();
        }
    }

    fn open(&mut self, index: usize) {
        self.make_blocks();
        let node = &self.keyed.batch.nodes[index];
        if index < self.keyed.batch.continued {
            return;
        }
        if self.moving(index).is_some() {
            self.text_up_to(node.lead());
            self.at = node.start();
            self.output_ops.ops.push(OutputOp::OpenRecord { node: index });
        } else if node.role.transaction().is_none() {
            self.text_up_to(node.start());
            self.output_ops.ops.push(OutputOp::OpenParent);
        }
    }

    fn close(&mut self, index: usize) {
        self.make_blocks();
        let node = &self.keyed.batch.nodes[index];
        let op = match node.role.transaction() {
            _ if !node.is_closed => return,
            None => OutputOp::CloseParent,
            Some(_) if self.moving(index).is_some() => OutputOp::CloseRecord { node: index },
            Some(_) => return,
        };
        self.text_up_to(node.end());
        self.output_ops.ops.push(op);
    }

    #[inline(always)]
    fn place(&mut self, index: usize, own: usize) {
        let (bytes, node) = (self.keyed.bytes, &self.keyed.batch.nodes[index]);
        self.text_up_to(node.lead());
        let before = node.lead()..node.start();
        self.at = node.start();
        match self.output_ops.ops.last_mut() {
            Some(OutputOp::Places(Places { transaction, count, .. }, separator))
                if *transaction == own && same_bytes(&bytes[separator.clone()], &bytes[before.clone()]) =>
            {
                *count += 1;
            }
            _ => self
                .output_ops
                .ops
                .push(OutputOp::Places(Places { transaction: own, count: 1, is_lone: node.is_lone }, before)),
        }
    }

    #[inline(always)]
    fn text_up_to(&mut self, end: usize) {
        if self.at < end {
            let (bytes, range) = (self.keyed.bytes, std::mem::replace(&mut self.at, end)..end);
            if range.len() > LONGEST_COPIED {
                self.output_ops.ops.push(OutputOp::Input(range));
            } else {
                self.make(|made| made.extend_from_slice(&bytes[range]));
            }
        }
    }

    #[inline]
    fn make(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        let OutputOps { made, ops, .. } = &mut *self.output_ops;
        let start = made.len();
        write(made);
        match ops.last_mut() {
            Some(OutputOp::Made(range)) => range.end = made.len(),
            _ => ops.push(OutputOp::Made(start..made.len())),
        }
    }

    fn make_blocks(&mut self) {
        let (Keyed { bytes, batch, keys }, arrangement) = (self.keyed, self.arrangement);
        let OutputOps { ops, waiting, order, kept, block, slabs, .. } = &mut *self.output_ops;
        let (program, is_bad) = (self.program, |record: u32| batch.nodes[record as usize].verdict == Verdict::SetAside);
        let in_input_order = program.mode.handed_over();
        if batch.sets_aside && in_input_order.is_none() {
            for record in waiting.extract_if(.., |record| is_bad(*record)).map(|record| &batch.nodes[record as usize]) {
                let transaction = record.role.transaction().unwrap_or(0);
                ops.push(OutputOp::SetAside { transaction, record: record.start()..record.end() });
            }
        }
        for (transaction, list) in lists(batch, waiting) {
            if in_input_order == Some(transaction) {
                for records in RecordChunk::divide(self.keyed, list) {
                    let start = batch.nodes[records[0] as usize].start();
                    self.located = (start, self.located.1.after(&bytes[self.located.0..start]));
                    let bad = records.iter().enumerate().filter(|&(_, &record)| keys.has_bad_records && is_bad(record));
                    let bad = bad.map(|(index, &record)| (index, record as usize)).collect();
                    ops.push(OutputOp::Chunk {
                        chunk: RecordChunk::of_nodes(
                            self.keyed,
                            arrangement,
                            records,
                            self.located.1,
                            (slabs, self.referrer),
                        ),
                        bad,
                    });
                }
                continue;
            }
            // What one batch would drop is dropped from the whole list too, so it need not be kept until then.
            let cut =
                if program.keeps_dropped { Cut::none() } else { Cut::new(&program.transactions[transaction].plan) };
            kept.clear();
            kept.extend(kept_in_order(order, cut, keys, list).map(|ordinal| (list[ordinal], ordinal as u32)));
            let suits = |index: usize| {
                let node = &batch.nodes[index];
                Reference::suits(node.end() - node.start(), 2 * (node.after() - index - 1))
            };
            // A list that ends soon is in memory only briefly, while a view stays there.
            let is_long = batch.nodes[list[list.len() - 1] as usize].end() - batch.nodes[list[0] as usize].lead()
                > batch.length / 2;
            let sample = kept.iter().take(SAMPLED_RECORDS);
            let gains =
                is_long && 2 * sample.clone().filter(|&&(index, _)| suits(index as usize)).count() > sample.len();
            let referrer = gains.then(self.referrer).flatten();
            for (place, &(index, ordinal)) in kept.iter().enumerate() {
                let ahead = |distance: usize| kept.get(place + distance).map_or(0, |&(index, _)| index as usize);
                prefetch(&batch.nodes, ahead(16));
                let soon = &batch.nodes[ahead(8)];
                [soon.start(), soon.end()].into_iter().for_each(|at| prefetch(bytes, at));
                let (index, key) = (index as usize, (&keys.arena[..], keys.range(index as usize)));
                let Some(referrer) = referrer.filter(|_| suits(index)) else {
                    block.push_reference(key, ordinal.into(), 0, |out| arrangement.write(bytes, batch, index, out));
                    continue;
                };
                let node = &batch.nodes[index];
                let (start, end) = (node.start(), node.end());
                block.push_reference(key, ordinal.into(), end - start, |out| {
                    out.extend_from_slice(&referrer.refer(bytes, start..end));
                    if node.after() > index + 1 {
                        let add =
                            &mut |part: Range<usize>| Reference::add_part(part.start - start..part.end - start, out);
                        arrangement.write_parts(bytes, batch, index, add);
                    }
                });
            }
            ops.push(OutputOp::Records { transaction, block: block.finish_in(slabs), count: list.len() as u64 });
        }
        waiting.clear();
    }
}
