//! A batch as a few operations: text, places, and sorted blocks of the records that fill them.

use std::cell::LazyCell;
use std::ops::Range;

use super::arrangement::lists;
use super::block::BlockMaker;
use super::{Arrangement, Cut, RecordChunk};
use crate::format::same_bytes;
use crate::order::Block;
use crate::order::store::{Referrer, Slabs, Store, Views};
use crate::read::Keyed;
use crate::read::Position;
use crate::read::batch::{Node, Verdict};
use crate::read::program::Program;

/// Text up to this length is copied next to its neighbours, to save an operation.
const LONGEST_COPIED: usize = 1024;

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
    blocks: BlockMaker,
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
                next =
                    self.settled(next, (unsettled.last().map_or(nodes.len(), |&parent| nodes[parent].after()), sound));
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

    /// Takes a settled node, and any like it among the siblings that follow before `after`. Returns the next node.
    #[inline(always)]
    fn settled(&mut self, index: usize, (after, sound): (usize, usize)) -> usize {
        let (Keyed { bytes, batch, .. }, arrangement) = (self.keyed, self.arrangement);
        let node = &batch.nodes[index];
        let Some(transaction) = self.moving(index) else {
            if node.after() > index + 1 {
                self.text_up_to(node.start());
                self.make(|made| arrangement.write(bytes, batch, index, made));
                self.at = node.end();
            }
            return node.after();
        };
        let (separator, siblings) = (&bytes[node.lead()..node.start()], &batch.nodes[..after]);
        let (waiting, mut last) = (&mut self.output_ops.waiting, node);
        let before = waiting.len();
        waiting.push(index as u32);
        while let Some(next) = siblings.get(last.after())
            && next.role == node.role
            && next.lead() == last.end()
            && next.end() <= sound
            && arrangement.is_settled(last.after())
            && same_bytes(&bytes[next.lead()..next.start()], separator)
        {
            waiting.push(last.after() as u32);
            last = next;
        }
        let count = (waiting.len() - before) as u64;
        self.places(node, Places { transaction, count, is_lone: node.is_lone });
        self.at = last.end();
        last.after()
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

    /// Adds places that each have the separator of the `first` record.
    #[inline(always)]
    fn places(&mut self, first: &Node, places: Places) {
        let (bytes, own) = (self.keyed.bytes, first.lead()..first.start());
        self.text_up_to(first.lead());
        match self.output_ops.ops.last_mut() {
            Some(OutputOp::Places(earlier, separator))
                if earlier.transaction == places.transaction
                    && same_bytes(&bytes[separator.clone()], &bytes[own.clone()]) =>
            {
                earlier.count += places.count;
            }
            _ => self.output_ops.ops.push(OutputOp::Places(places, own)),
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
        let OutputOps { ops, waiting, blocks, slabs, .. } = &mut *self.output_ops;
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
            let block = blocks.make((self.keyed, arrangement), list, cut, self.referrer).finish_in(slabs);
            ops.push(OutputOp::Records { transaction, block, count: list.len() as u64 });
        }
        waiting.clear();
    }
}
