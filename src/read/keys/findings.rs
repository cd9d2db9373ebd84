//! What the values of one batch showed: the fault that stops the run, the bad records, and what must agree.

use super::summaries::BatchSummaries;
use super::{Point, Site};
use crate::error::{Error, ErrorCode, Reason};
use crate::key::Traits;
use crate::read::batch::{Batch, FieldValue, Spanning};
use crate::read::program::Program;

/// An outermost record that is set aside, and the first fault in it.
#[derive(Clone, Debug)]
pub(crate) struct BadRecord {
    pub node: usize,
    /// Where the fault is.
    pub at: Point,
    pub reason: Reason,
    pub field: Option<usize>,
    pub value: Box<[u8]>,
}

#[derive(Default)]
pub(in crate::read) struct Findings {
    /// The earliest value that stops the run.
    pub fault: Option<(Site, Error)>,
    /// In the order in which they were found, which for records that span batches is not that of the input.
    pub bad: Vec<BadRecord>,
    pub spanning: Spanning,
    /// The first field of each key of which some record has no alternative.
    pub lacked: Vec<usize>,
    /// For each [part](Spanning::part) of the batch.
    pub summaries: [BatchSummaries; 3],
    /// The outermost record whose values are being read, if a fault in them would set it aside.
    outermost: Option<usize>,
    /// What its values have shown so far, which counts only if it is sound.
    waiting: Vec<(Site, Traits, Option<FieldValue>)>,
}

impl Findings {
    pub fn clear(&mut self, program: &Program, spanning: Spanning) {
        (self.fault, self.outermost, self.spanning) = (None, None, spanning);
        self.bad.clear();
        self.lacked.clear();
        self.summaries.iter_mut().for_each(|summaries| summaries.clear(program));
    }

    /// Ends the outermost record whose values were read, and starts on the values of the `next`.
    pub fn turn_to(&mut self, next: Option<usize>, batch: &Batch, bytes: &[u8]) {
        let Some(record) = std::mem::replace(&mut self.outermost, next) else { return };
        if self.bad.last().is_none_or(|bad| bad.node != record) {
            let summaries = &mut self.summaries[self.spanning.part(record)];
            self.waiting.iter().for_each(|(site, traits, value)| {
                summaries.observe(*site, *traits, value.as_ref().map_or(b"", |value| batch.text(value, bytes)))
            });
        }
        self.waiting.clear();
    }

    /// Whether a value need not be [observed](Self::observe).
    #[inline(always)]
    pub fn is_settled(&self, field: usize, traits: Traits, at: usize) -> bool {
        self.outermost.is_none() && self.summaries[Spanning::WHOLE].is_settled(field, traits, at)
    }

    /// Notes a value that was taken, or the default that stood in for none.
    #[inline(always)]
    pub fn observe(&mut self, site: Site, traits: Traits, value: Option<&FieldValue>, text: &[u8]) {
        if self.outermost.is_some() {
            self.waiting.push((site, traits, value.copied()));
        } else {
            self.summaries[Spanning::WHOLE].observe(site, traits, text);
        }
    }

    /// Notes a value that is no key. `error` has the same `code`, and is made only if it is to be shown.
    #[cold]
    pub fn refuse(&mut self, site: Site, code: ErrorCode, value: &[u8], error: impl FnOnce() -> Error) {
        if let Some((node, reason)) = self.outermost.zip(Reason::of_value(code)) {
            self.add_bad(BadRecord { node, at: site.at, reason, field: Some(site.field), value: value.into() });
        } else if self.fault.as_ref().is_none_or(|(known, _)| site < *known) {
            self.fault = Some((site, error()));
        }
    }

    pub fn add_bad(&mut self, bad: BadRecord) {
        match self.bad.last_mut().filter(|last| last.node == bad.node) {
            Some(last) if bad.rank() < last.rank() => *last = bad,
            Some(_) => {}
            None => self.bad.push(bad),
        }
    }
}

impl BadRecord {
    /// Of two faults in one record, the lower is its reason. A row that has slipped is the cause of its bad values.
    pub fn rank(&self) -> (bool, Point) {
        (self.reason != Reason::Malformed, self.at)
    }
}
