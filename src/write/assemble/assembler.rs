//! The stack of frames, and the budget.

use super::extracted::OneList;
use super::list_parent::ListParent;
use super::{Arrival, Collector, Outlet};
use crate::error::{Error, Result};
use crate::order::store::{Destination, Rope, Store};
use crate::order::{Block, Body, Item};
use crate::read::Position;
use crate::read::program::Program;
use crate::read::{Keyed, Validator};
use crate::write::arrange::{Changes, OutputOp, OutputOps};

enum Frame<'s> {
    Record(Rope<'s>),
    ListParent(ListParent<'s>),
}

impl Frame<'_> {
    fn held(&self) -> usize {
        match self {
            Self::Record(rope) => rope.held(),
            Self::ListParent(list_parent) => list_parent.held(),
        }
    }

    fn spill(&mut self) -> Result<()> {
        match self {
            Self::Record(rope) => rope.spill(),
            Self::ListParent(list_parent) => list_parent.spill(),
        }
    }
}

/// Evaluates `$action` with `$outlet` as the innermost frame's text, or else the assembler's outlet.
macro_rules! innermost {
    ($assembler:ident, $outlet:ident => $action:expr) => {
        match $assembler.frames.last_mut() {
            Some(Frame::Record($outlet)) => $action,
            Some(Frame::ListParent(ListParent { template: $outlet, .. })) => $action,
            None => {
                let $outlet = &mut *$assembler.outlet;
                $action
            }
        }
    };
}

pub(crate) struct Assembler<'a, 's, O> {
    program: &'a Program,
    store: &'s Store,
    outlet: &'a mut O,
    collector: Option<&'a mut dyn Collector>,
    frames: Vec<Frame<'s>>,
    /// The open list parents, with a frame or not.
    depth: usize,
    extracted: OneList,
    is_in_extracted_record: bool,
    /// For each transaction.
    pub changes: Vec<Changes>,
}

impl<'a, 's, O: Outlet> Assembler<'a, 's, O> {
    /// A program that extracts a list needs a `collector`, and an outlet that can keep places.
    pub fn new(
        program: &'a Program,
        store: &'s Store,
        outlet: &'a mut O,
        collector: Option<&'a mut dyn Collector>,
    ) -> Self {
        let changes = vec![Changes::default(); program.transactions.len()];
        let (frames, extracted) = Default::default();
        Self { program, store, outlet, collector, frames, depth: 0, extracted, is_in_extracted_record: false, changes }
    }

    /// Follows a output_ops, as far as the records go that end by the offset `sound`.
    pub fn follow(
        &mut self,
        output_ops: &mut OutputOps,
        keyed: Keyed<'_>,
        validator: &Validator<'_>,
        sound: usize,
    ) -> Result<()> {
        for op in output_ops.ops.drain(..) {
            match op {
                OutputOp::Input(range) => self.text(&keyed.bytes[range])?,
                OutputOp::Made(range) => self.text(&output_ops.made[range])?,
                OutputOp::OpenParent => self.depth += 1,
                OutputOp::CloseParent => self.close_list_parent()?,
                OutputOp::Places { transaction, separator, count } => {
                    let at = separator.end;
                    let placed = |error: Error| error.or_at(|| validator.location.place(keyed.bytes, at));
                    self.places(transaction, &keyed.bytes[separator], count).map_err(placed)?;
                }
                OutputOp::Records { transaction, block, count } => {
                    self.records(transaction, Arrival { block, origin: validator.location.position, count })?;
                }
                OutputOp::OpenRecord { node } => {
                    let transaction = keyed.batch.nodes[node].role.transaction();
                    self.is_in_extracted_record |= transaction.is_some_and(|index| self.program.extracts(index));
                    self.frames.push(Frame::Record(Rope::new(self.store)));
                }
                OutputOp::CloseRecord { node } if keyed.batch.nodes[node].end() > sound => break,
                OutputOp::CloseRecord { node } => self.close_record(keyed, validator, node)?,
            }
        }
        self.keep_to_budget()
    }

    fn text(&mut self, text: &[u8]) -> Result<()> {
        if !self.is_in_extracted_record {
            self.extracted.add_text(text, self.program);
        }
        innermost!(self, outlet => outlet.put(text))
    }

    fn places(&mut self, transaction: usize, separator: &[u8], count: u64) -> Result<()> {
        if let Some(extracted) = self.program.extracted.filter(|extracted| extracted.transaction == transaction) {
            self.extracted.add_places(self.depth, extracted.is_joined)?;
            return innermost!(self, outlet => outlet.put_places(transaction, separator, count));
        }
        if !self.is_in_extracted_record {
            self.extracted.add_other_record();
        }
        if !matches!(self.frames.last(), Some(Frame::ListParent(list_parent)) if list_parent.depth == self.depth) {
            self.frames.push(Frame::ListParent(ListParent::new(self.store, self.depth)));
        }
        innermost!(self, outlet => outlet.put_places(transaction, separator, count))
    }

    fn records(&mut self, transaction: usize, arrival: Arrival) -> Result<()> {
        match (&mut self.collector, self.frames.last_mut()) {
            (Some(collector), _) if self.program.extracts(transaction) => collector.take(arrival),
            (_, Some(Frame::ListParent(list_parent))) => {
                let list = list_parent.list(transaction);
                list.count += arrival.count;
                list.sorter.push_block(arrival.block, list.count - arrival.count)
            }
            _ => Err(Error::defect("records arrived outside any list")),
        }
    }

    fn close_record(&mut self, keyed: Keyed<'_>, validator: &Validator<'_>, node: usize) -> Result<()> {
        let transaction = keyed.batch.nodes[node].role.transaction();
        let (Some(Frame::Record(rope)), Some(transaction)) = (self.frames.pop(), transaction) else {
            return Err(Error::defect("a record ended that had not begun"));
        };
        let extracted = self.program.extracted.filter(|extracted| extracted.transaction == transaction);
        let (ordinal, origin) = match extracted {
            Some(extracted) if !extracted.is_joined => {
                (Position::default().to_ordinal(), validator.position_of(keyed, node))
            }
            _ => (0, Position::default()),
        };
        self.is_in_extracted_record &= extracted.is_none();
        let key = validator.key(keyed.keys, node);
        let block = Body::of_rope(rope, |body| Ok(Block::of(Item { key, ordinal, body })))?;
        self.records(transaction, Arrival { block, origin, count: 1 })?;
        self.keep_to_budget()
    }

    fn close_list_parent(&mut self) -> Result<()> {
        let depth = self.depth;
        self.depth -= 1;
        self.extracted.close_list_parent(depth);
        match self.frames.pop_if(|frame| matches!(frame, Frame::ListParent(list_parent) if list_parent.depth == depth))
        {
            Some(Frame::ListParent(list_parent)) => {
                innermost!(self, outlet => list_parent.weave(self.program, &mut self.changes, outlet))
            }
            _ => Ok(()),
        }
    }

    /// Spills whatever holds the most, until all fits or nothing is left to spill.
    fn keep_to_budget(&mut self) -> Result<()> {
        let mut before = usize::MAX;
        loop {
            let (collected, kept) =
                (self.collector.as_ref().map_or(0, |collector| collector.held()), self.outlet.held());
            let held = collected + kept + self.frames.iter().map(Frame::held).sum::<usize>();
            if self.store.fits(held) || held >= std::mem::replace(&mut before, held) {
                return Ok(());
            }
            match (self.frames.iter_mut().max_by_key(|frame| frame.held()), &mut self.collector) {
                (Some(frame), _) if frame.held() >= collected.max(kept) => frame.spill()?,
                (_, Some(collector)) if collected > kept => collector.spill()?,
                _ => self.outlet.spill()?,
            }
        }
    }
}
