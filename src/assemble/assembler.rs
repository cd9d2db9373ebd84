//! The stack of frames, and the budget.

use super::claim::OneList;
use super::holder::Holder;
use super::{Arrival, Collector, Outlet};
use crate::arrange::{Changes, Instruction, Script};
use crate::error::{Error, Result};
use crate::keying::{Keyed, Ledger};
use crate::program::Program;
use crate::scan::Position;
use crate::sort::{Block, Body, Item};
use crate::store::{Destination, Rope, Store};

enum Frame<'s> {
    Record(Rope<'s>),
    Holder(Holder<'s>),
}

impl Frame<'_> {
    fn held(&self) -> usize {
        match self {
            Self::Record(rope) => rope.held(),
            Self::Holder(holder) => holder.held(),
        }
    }

    fn spill(&mut self) -> Result<()> {
        match self {
            Self::Record(rope) => rope.spill(),
            Self::Holder(holder) => holder.spill(),
        }
    }
}

/// Evaluates `$action` with `$outlet` as the innermost frame's text, or else the assembler's outlet.
macro_rules! innermost {
    ($assembler:ident, $outlet:ident => $action:expr) => {
        match $assembler.frames.last_mut() {
            Some(Frame::Record($outlet)) => $action,
            Some(Frame::Holder(Holder { tape: $outlet, .. })) => $action,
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
    /// The open holders, with a frame or not.
    depth: usize,
    claimed: OneList,
    is_in_claimed_record: bool,
    /// For each transaction.
    pub changes: Vec<Changes>,
}

impl<'a, 's, O: Outlet> Assembler<'a, 's, O> {
    /// A program that claims a list needs a `collector`, and an outlet that can keep places.
    pub fn new(
        program: &'a Program,
        store: &'s Store,
        outlet: &'a mut O,
        collector: Option<&'a mut dyn Collector>,
    ) -> Self {
        let changes = vec![Changes::default(); program.transactions.len()];
        let (frames, claimed) = Default::default();
        Self { program, store, outlet, collector, frames, depth: 0, claimed, is_in_claimed_record: false, changes }
    }

    /// Follows a script, as far as the records go that end by the offset `sound`.
    pub fn follow(&mut self, script: &mut Script, keyed: Keyed<'_>, ledger: &Ledger<'_>, sound: usize) -> Result<()> {
        for instruction in script.instructions.drain(..) {
            match instruction {
                Instruction::Input(range) => self.text(&keyed.bytes[range])?,
                Instruction::Made(range) => self.text(&script.made[range])?,
                Instruction::OpenHolder => self.depth += 1,
                Instruction::CloseHolder => self.close_holder()?,
                Instruction::Places { transaction, separator, count } => {
                    let at = separator.end;
                    let placed = |error: Error| error.or_at(|| ledger.place(keyed.bytes, at));
                    self.places(transaction, &keyed.bytes[separator], count).map_err(placed)?;
                }
                Instruction::Records { transaction, block, count } => {
                    self.records(transaction, Arrival { block, origin: ledger.position, count })?;
                }
                Instruction::OpenRecord { node } => {
                    let transaction = keyed.batch.nodes[node].role.transaction();
                    self.is_in_claimed_record |= transaction.is_some_and(|index| self.program.claims(index));
                    self.frames.push(Frame::Record(Rope::new(self.store)));
                }
                Instruction::CloseRecord { node } if keyed.batch.nodes[node].end() > sound => break,
                Instruction::CloseRecord { node } => self.close_record(keyed, ledger, node)?,
            }
        }
        self.keep_to_budget()
    }

    fn text(&mut self, text: &[u8]) -> Result<()> {
        if !self.is_in_claimed_record {
            self.claimed.add_text(text, self.program);
        }
        innermost!(self, outlet => outlet.put(text))
    }

    fn places(&mut self, transaction: usize, separator: &[u8], count: u64) -> Result<()> {
        if let Some(claim) = self.program.claim.filter(|claim| claim.transaction == transaction) {
            self.claimed.add_places(self.depth, claim.is_joined)?;
            return innermost!(self, outlet => outlet.put_places(transaction, separator, count));
        }
        if !self.is_in_claimed_record {
            self.claimed.add_other_record();
        }
        if !matches!(self.frames.last(), Some(Frame::Holder(holder)) if holder.depth == self.depth) {
            self.frames.push(Frame::Holder(Holder::new(self.store, self.depth)));
        }
        innermost!(self, outlet => outlet.put_places(transaction, separator, count))
    }

    fn records(&mut self, transaction: usize, arrival: Arrival) -> Result<()> {
        match (&mut self.collector, self.frames.last_mut()) {
            (Some(collector), _) if self.program.claims(transaction) => collector.take(arrival),
            (_, Some(Frame::Holder(holder))) => {
                let list = holder.list(transaction);
                list.count += arrival.count;
                list.sorter.push_block(arrival.block, list.count - arrival.count)
            }
            _ => Err(Error::defect("records arrived outside any list")),
        }
    }

    fn close_record(&mut self, keyed: Keyed<'_>, ledger: &Ledger<'_>, node: usize) -> Result<()> {
        let transaction = keyed.batch.nodes[node].role.transaction();
        let (Some(Frame::Record(rope)), Some(transaction)) = (self.frames.pop(), transaction) else {
            return Err(Error::defect("a record ended that had not begun"));
        };
        let claim = self.program.claim.filter(|claim| claim.transaction == transaction);
        let (ordinal, origin) = match claim {
            Some(claim) if !claim.is_joined => (Position::default().to_ordinal(), ledger.position_of(keyed, node)),
            _ => (0, Position::default()),
        };
        self.is_in_claimed_record &= claim.is_none();
        let key = ledger.key(keyed.keys, node);
        let block = Body::of_rope(rope, |body| Ok(Block::of(Item { key, ordinal, body })))?;
        self.records(transaction, Arrival { block, origin, count: 1 })?;
        self.keep_to_budget()
    }

    fn close_holder(&mut self) -> Result<()> {
        let depth = self.depth;
        self.depth -= 1;
        self.claimed.close_holder(depth);
        match self.frames.pop_if(|frame| matches!(frame, Frame::Holder(holder) if holder.depth == depth)) {
            Some(Frame::Holder(holder)) => {
                innermost!(self, outlet => holder.weave(self.program, &mut self.changes, outlet))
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
