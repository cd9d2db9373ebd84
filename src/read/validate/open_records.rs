//! The records that span batches, whose keys are put together batch by batch.

use super::Location;
use crate::read::Position;
use crate::read::batch::{Batch, Verdict};
use crate::read::keys::{CarriedValues, Keyed, Keys, PartValues, ValueReader, write_key, write_position};
use crate::read::program::{KeyPart, PartSource, Program};

/// A record or list parent that spans batches.
#[derive(Default)]
struct OpenNode {
    number: u64,
    position: Position,
    /// Where it begins, through all inputs.
    offset: u64,
    /// Both have one for each slot.
    drafts: Vec<PartValues>,
    carried: Vec<CarriedValues>,
    /// Set in the batch that closes it.
    key: Vec<u8>,
}

impl OpenNode {
    /// Carries the values that can be read only in a whole record on to the batch that closes it.
    fn carry(&mut self, program: &Program, bytes: &[u8], start: Position, batch: &mut Batch, node: usize) {
        let Some(transaction) = batch.nodes[node].role.transaction() else { return };
        for field in program.transactions[transaction].parts.iter().flat_map(KeyPart::carried_fields) {
            let slot = program.fields[field].slot;
            if batch.nodes[node].is_closed {
                self.carried[slot].give_to(batch, node, slot);
            } else {
                self.carried[slot].take_from(batch, bytes, start, node, slot);
            }
        }
    }
}

/// Answers for any record of the current batch, also one that began in an earlier batch.
#[derive(Default)]
pub(crate) struct OpenRecords {
    /// The nodes that were open when the current batch began. They are its first nodes.
    continued: Vec<OpenNode>,
    /// The nodes that began in it and stay open.
    opened: Vec<OpenNode>,
    /// The positions of the values that the scanner held at the end of the last batch.
    held: Vec<Position>,
}

impl OpenRecords {
    /// Adds the batch's values to the records that it has a part of, and finishes the keys of those that it closes.
    pub(super) fn enter(
        &mut self,
        program: &Program,
        location: &Location,
        bytes: &[u8],
        batch: &mut Batch,
        keys: &mut Keys,
    ) {
        // These lists can be long, so no worker keeps one.
        batch.earlier = std::mem::take(&mut self.held);
        self.held = std::mem::take(&mut batch.held).into_iter().map(batch.locator(bytes, location.position)).collect();
        self.opened.resize_with(keys.opened.len(), OpenNode::default);
        let opened_nodes = &batch.open[batch.open.len() - keys.opened.len()..];
        for ((open, &node), &(number, position)) in self.opened.iter_mut().zip(opened_nodes).zip(&keys.opened) {
            let Some(transaction) = batch.nodes[node].role.transaction() else { continue };
            (open.number, open.position) = (location.records[transaction] + number, location.position.then(position));
            open.drafts.resize_with(program.fields_of(transaction).len(), PartValues::default);
            open.carried.resize_with(open.drafts.len(), CarriedValues::default);
            open.offset = batch.offset + batch.nodes[node].start() as u64;
        }
        let nodes: Vec<_> = (0..batch.continued).chain(opened_nodes.iter().copied()).collect();
        for (open, &node) in self.continued.iter_mut().chain(&mut self.opened).zip(&nodes) {
            open.carry(program, bytes, location.position, batch, node);
        }
        let batch = &*batch;
        let spanning = keys.findings.spanning.clone();
        let mut reader = ValueReader { program, bytes, batch, findings: &mut keys.findings };
        for (open, node) in self.continued.iter_mut().chain(&mut self.opened).zip(nodes) {
            let Some(transaction) = batch.nodes[node].role.transaction() else { continue };
            let outermost = [&spanning.continued, &spanning.opened].into_iter().find(|nodes| nodes.contains(&node));
            reader.findings.turn_to(outermost.map(|nodes| nodes.start), batch, bytes);
            for part in &program.transactions[transaction].parts {
                if let PartSource::Field = part.source {
                    reader.add(node, part, part.slot, &mut open.drafts[part.slot]);
                }
            }
            if batch.nodes[node].is_closed && batch.nodes[node].verdict != Verdict::Stay {
                write_key(program, transaction, &mut open.key, |part, out| {
                    let draft = &mut open.drafts[part.slot];
                    match part.source {
                        PartSource::Field => reader.finish(node, part.field, &part.encoder, draft, out),
                        PartSource::Position => write_position(&part.encoder, open.offset, out),
                        PartSource::Several { .. } => reader.write_part((node, &batch.nodes[node]), part, draft, out),
                    }
                });
                open.drafts.clear();
            }
        }
        reader.findings.turn_to(None, batch, bytes);
    }

    /// The memory of the keys that stay open after a batch. The largest set of carried values has a limit of its own.
    pub(super) fn held(&self) -> usize {
        let carried = || self.continued.iter().flat_map(|open| &open.carried).map(CarriedValues::held);
        let drafts = self.continued.iter().flat_map(|open| &open.drafts).map(PartValues::held);
        drafts.chain(carried()).sum::<usize>() - carried().max().unwrap_or(0)
    }

    pub(super) fn leave(&mut self, batch: &mut Batch) {
        batch.earlier = Vec::new();
        self.continued.truncate(batch.open.iter().take_while(|&&node| node < batch.continued).count());
        self.continued.append(&mut self.opened);
    }

    /// The key of a record that the batch closes.
    #[inline]
    pub fn key<'a>(&'a self, keys: &'a Keys, node: usize) -> &'a [u8] {
        self.continued.get(node).map_or_else(|| keys.of(node), |open| &open.key)
    }

    /// Where a record begins.
    pub fn position(&self, location: &Location, keyed: Keyed<'_>, node: usize) -> Position {
        let within = || location.position.after(&keyed.bytes[..keyed.batch.nodes[node].start()]);
        self.continued.get(node).map_or_else(within, |open| open.position)
    }

    /// The number of a record among those of its transaction in its input, from 1.
    pub fn number(&self, location: &Location, batch: &Batch, node: usize) -> u64 {
        let transaction = batch.nodes[node].role.transaction().unwrap_or(0);
        let within = || location.records[transaction] + batch.number_of(node);
        self.continued.get(node).map_or_else(within, |open| open.number)
    }
}
