//! The stack of frames, and the budget.

use super::extracted::OneList;
use super::list::List;
use super::list_parent::ListParent;
use super::{Arrival, Collector, Outlet};
use crate::error::{Error, Result};
use crate::order::store::{Destination, Rope, Store};
use crate::order::{Block, Body, Item};
use crate::read::batch::Verdict;
use crate::read::program::{Mode, Program};
use crate::read::{Keyed, Validator};
use crate::write::arrange::{Arrangement, Changes, OutputOp, OutputOps, Places, RecordChunk};
use crate::write::reasons;

enum Frame<'s> {
    Record(OpenRecord<'s>),
    ListParent(ListParent<'s>),
}

/// A record that moves, with the lists that have ended in it sorted. Its place is given once its verdict is known.
struct OpenRecord<'s> {
    body: Rope<'s>,
    separator: Vec<u8>,
    is_lone: bool,
}

impl Frame<'_> {
    fn held(&self) -> usize {
        match self {
            Self::Record(record) => record.body.held(),
            Self::ListParent(parent) => parent.held(),
        }
    }

    fn spill(&mut self) -> Result<()> {
        match self {
            Self::Record(record) => record.body.spill(),
            Self::ListParent(parent) => parent.spill(),
        }
    }
}

/// Evaluates `$action` with `$outlet` as the innermost frame's text, or else the assembler's outlet.
macro_rules! innermost {
    ($assembler:ident, $outlet:ident => $action:expr) => {
        match $assembler.frames.last_mut() {
            Some(Frame::Record(OpenRecord { body: $outlet, .. })) => $action,
            Some(Frame::ListParent(ListParent { template: $outlet, .. })) => $action,
            None => {
                let $outlet = &mut *$assembler.outlet;
                $action
            }
        }
    };
}

/// An outermost record that spans batches, and so may yet turn out bad.
struct Undecided<'s> {
    /// Its bytes from earlier batches.
    as_read: Rope<'s>,
    /// Where it begins in the current batch.
    start: usize,
}

pub(crate) struct Assembler<'a, 's, O> {
    program: &'a Program,
    store: &'s Store,
    outlet: &'a mut O,
    collector: Option<&'a mut dyn Collector>,
    /// Receives a row for each record that is set aside.
    reasons: Option<&'a mut Rope<'s>>,
    frames: Vec<Frame<'s>>,
    /// The open list parents, with a frame or not.
    depth: usize,
    open_records: usize,
    extracted: OneList,
    is_in_extracted_record: bool,
    undecided: Option<Undecided<'s>>,
    /// For each transaction.
    pub changes: Vec<Changes>,
    /// The same within the undecided record, which count only if that is sound.
    undecided_changes: Vec<Changes>,
}

impl<'a, 's, O: Outlet> Assembler<'a, 's, O> {
    /// A program that extracts a list needs a `collector`, and an outlet that can keep places.
    pub fn new(
        program: &'a Program,
        store: &'s Store,
        outlet: &'a mut O,
        collector: Option<&'a mut dyn Collector>,
        reasons: Option<&'a mut Rope<'s>>,
    ) -> Self {
        let changes = vec![Changes::default(); program.transactions.len()];
        Self {
            program,
            store,
            outlet,
            collector,
            reasons,
            frames: Vec::new(),
            depth: 0,
            open_records: 0,
            extracted: OneList::default(),
            is_in_extracted_record: false,
            undecided: None,
            undecided_changes: changes.clone(),
            changes,
        }
    }

    /// Carries out the operations of a batch, as far as the records go that end by the offset `sound`.
    pub fn follow(
        &mut self,
        (ops, arrangement): (&mut OutputOps, &Arrangement),
        keyed: Keyed<'_>,
        validator: &Validator<'_>,
        sound: usize,
    ) -> Result<()> {
        let Keyed { bytes, batch, .. } = keyed;
        let [continued, whole, opened] = &arrangement.changes;
        Changes::add_all(&mut self.changes, whole);
        Changes::add_all(&mut self.undecided_changes, continued);
        for op in ops.ops.drain(..) {
            match op {
                OutputOp::Input(range) => self.text(&bytes[range])?,
                OutputOp::Made(range) => self.text(&ops.made[range])?,
                OutputOp::OpenParent => self.depth += 1,
                OutputOp::CloseParent => self.close_list_parent()?,
                OutputOp::Places(places, separator) => {
                    let at = separator.end;
                    let placed = |error: Error| error.or_at(|| validator.location.place(bytes, at));
                    self.places(places, &bytes[separator]).map_err(placed)?;
                }
                OutputOp::Records { transaction, block, count } => {
                    self.records(transaction, Arrival { block, count })?
                }
                OutputOp::Chunk { chunk, bad } => {
                    let bad =
                        bad.into_iter().filter_map(|(index, node)| Some((index, validator.reason(node)?))).collect();
                    self.chunk(RecordChunk { origin: validator.location.position.then(chunk.origin), bad, ..chunk })?;
                }
                OutputOp::SetAside { transaction, record } => {
                    self.set_aside(transaction, Body::Bytes(&bytes[record]))?
                }
                OutputOp::OpenRecord { node } => self.open_record(keyed, node),
                OutputOp::CloseRecord { node } if batch.nodes[node].end() > sound => break,
                OutputOp::CloseRecord { node } => self.close_record(keyed, validator, node)?,
            }
        }
        Changes::add_all(&mut self.undecided_changes, opened);
        if let Some(Undecided { as_read, start }) = &mut self.undecided {
            as_read.put(&bytes[std::mem::take(start)..batch.length])?;
        }
        if let Some(rows) = &mut self.reasons {
            reasons::write_bad_records(self.program, validator, rows)?;
        }
        self.keep_to_budget()
    }

    fn text(&mut self, text: &[u8]) -> Result<()> {
        if !self.is_in_extracted_record {
            self.extracted.add_text(text, self.program);
        }
        innermost!(self, outlet => outlet.put(text))
    }

    fn places(&mut self, places: Places, separator: &[u8]) -> Result<()> {
        let Places { transaction, count, .. } = places;
        if self.program.mode.extracted() == Some(transaction) {
            self.extracted.add_places(self.depth, self.program.mode.handed_over().is_none())?;
            return innermost!(self, outlet => outlet.put_places(transaction, separator, count));
        }
        if let Some(lists) = self.outlet.outermost_lists().filter(|_| self.frames.is_empty()) {
            return lists.add_places(self.depth, places, separator);
        }
        if !self.is_in_extracted_record {
            self.extracted.add_other_record();
        }
        if !matches!(self.frames.last(), Some(Frame::ListParent(parent)) if parent.depth == self.depth) {
            self.frames.push(Frame::ListParent(ListParent::new(self.store, self.depth)));
        }
        innermost!(self, outlet => outlet.put_places(transaction, separator, count))
    }

    fn records(&mut self, transaction: usize, arrival: Arrival) -> Result<()> {
        match (&mut self.collector, self.frames.last_mut(), self.outlet.outermost_lists()) {
            (Some(collector), ..) if self.program.extracts(transaction) => collector.take(arrival),
            (_, Some(Frame::ListParent(parent)), _) => {
                List::among(&mut parent.lists, self.store, transaction).add(arrival.block, arrival.count)
            }
            (_, None, Some(lists)) => lists.add_records(transaction, arrival.block, arrival.count),
            _ => Err(Error::defect("records arrived outside any list")),
        }
    }

    fn chunk(&mut self, chunk: RecordChunk) -> Result<()> {
        self.collector.as_mut().ok_or_else(|| Error::defect("an extracted list has no collector"))?.take_chunk(chunk)
    }

    fn set_aside(&mut self, transaction: usize, record: Body<'_>) -> Result<()> {
        match (&mut self.collector, self.outlet.outermost_lists()) {
            (Some(collector), _) if self.program.extracts(transaction) => collector.set_aside(record),
            (_, Some(lists)) => lists.set_aside(transaction, record),
            _ => Err(Error::defect("a bad record has nowhere to go")),
        }
    }

    fn open_record(&mut self, keyed: Keyed<'_>, node: usize) {
        let node = &keyed.batch.nodes[node];
        self.is_in_extracted_record |= node.role.transaction().is_some_and(|index| self.program.extracts(index));
        if keyed.batch.sets_aside && self.open_records == 0 && !node.is_closed {
            self.undecided = Some(Undecided { as_read: Rope::new(self.store), start: node.start() });
        }
        self.open_records += 1;
        let separator = keyed.bytes[node.lead()..node.start()].to_vec();
        self.frames.push(Frame::Record(OpenRecord { body: Rope::new(self.store), separator, is_lone: node.is_lone }));
    }

    fn close_record(&mut self, keyed: Keyed<'_>, validator: &Validator<'_>, index: usize) -> Result<()> {
        let node = &keyed.batch.nodes[index];
        let (Some(Frame::Record(record)), Some(transaction)) = (self.frames.pop(), node.role.transaction()) else {
            return Err(Error::defect("a record ended that had not begun"));
        };
        let OpenRecord { mut body, separator, is_lone } = record;
        self.is_in_extracted_record &= self.program.mode.extracted() != Some(transaction);
        self.open_records -= 1;
        if let Some(Undecided { mut as_read, start }) = self.undecided.take_if(|_| self.open_records == 0) {
            if node.verdict == Verdict::SetAside {
                as_read.put(&keyed.bytes[start..node.end()])?;
                body = as_read;
            } else {
                Changes::add_all(&mut self.changes, &self.undecided_changes);
            }
            self.undecided_changes.fill(Changes::default());
        }
        if node.verdict == Verdict::Stay {
            return self.keep_in_place(&separator, body);
        }
        let position = || validator.position_of(keyed, index);
        let placed = |error: Error| error.or_at(|| position().in_file(&validator.location.file));
        self.places(Places { transaction, count: 1, is_lone }, &separator).map_err(placed)?;
        let key = validator.key(keyed.keys, index);
        Body::of_rope(body, |body| match self.program.mode {
            Mode::HandOver(handed_over) if handed_over == transaction => {
                self.chunk(RecordChunk::of_one(key, body, validator.reason(index), position()))
            }
            _ if node.verdict == Verdict::SetAside => self.set_aside(transaction, body),
            _ => self.records(transaction, Arrival { block: Block::of(Item { key, ordinal: 0, body }), count: 1 }),
        })?;
        self.keep_to_budget()
    }

    /// Writes what failed its test as the text that it is.
    fn keep_in_place(&mut self, separator: &[u8], body: Rope<'_>) -> Result<()> {
        self.text(separator)?;
        if !self.is_in_extracted_record {
            self.extracted.add_other_record();
        }
        Body::of_rope(body, |body| innermost!(self, outlet => body.write_to(outlet, self.store)))
    }

    fn close_list_parent(&mut self) -> Result<()> {
        let depth = self.depth;
        self.depth -= 1;
        self.extracted.close_list_parent(depth);
        let changes = if self.undecided.is_some() { &mut self.undecided_changes } else { &mut self.changes };
        match self.frames.pop_if(|frame| matches!(frame, Frame::ListParent(parent) if parent.depth == depth)) {
            Some(Frame::ListParent(parent)) => innermost!(self, outlet => parent.write(self.program, changes, outlet)),
            _ => self.outlet.outermost_lists().map_or(Ok(()), |lists| lists.close_parent(depth, changes)),
        }
    }

    /// Spills whatever holds the most, until all fits or nothing is left to spill.
    fn keep_to_budget(&mut self) -> Result<()> {
        let mut before = usize::MAX;
        loop {
            let (collected, kept) =
                (self.collector.as_ref().map_or(0, |collector| collector.held()), self.outlet.held());
            let held = collected + kept + self.frames.iter().map(Frame::held).sum::<usize>();
            self.store.note_held(held);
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
