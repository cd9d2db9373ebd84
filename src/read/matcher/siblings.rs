//! What depends on the siblings of a record: followers, sections, and tests that a start tag decides.
//!
//! A record that can have followers stays open in the batch after its own end, until a sibling comes that does not
//! follow it. It is *pending* between its own end, or a follower's, and the next sibling.

use std::ops::Range;

use super::layout::Alternation;
use super::{Level, Pass};
use crate::error::text::{excerpt, quoted};
use crate::error::{ErrorCode, Fault};
use crate::format::{Name, Shape, Sibling, Start, Text, line_end_length};
use crate::read::program::{Evidence, TagField, Then, Transaction, own_name};

/// The most bytes of a sibling before its test shows whether it is a record or a follower. All of them are kept.
const LONGEST_UNDECIDED: usize = 16 << 20;

/// What one scan knows of siblings. It matters only until the scanner may pause, so it can hold offsets.
#[derive(Default)]
pub(super) struct Siblings {
    /// Where the pending record ends. A scan that begins with one begins there.
    pending_end: usize,
    /// The threads whose test the next child has failed.
    pub failed: Vec<usize>,
    /// Where the next child begins without its comments, if it is at the top of a section.
    pub start_at_top: Option<Start>,
    /// Outermost first.
    undecided: Vec<UndecidedRecord>,
}

impl Siblings {
    /// For a scan that begins at `start`.
    pub fn new(start: usize) -> Self {
        Self { pending_end: start, ..Self::default() }
    }
}

/// A record that follows the one before it instead if it fails its test.
struct UndecidedRecord {
    /// Its index among the batch's open nodes.
    depth: usize,
    start: usize,
    /// The node of the record before it, and where that ends if this is a record too.
    previous: usize,
    previous_end: usize,
}

impl<'a> Pass<'a> {
    /// The offset back to which a scan must go if it cannot go on from `at`, since a record's end is not known yet.
    #[inline]
    pub(super) fn hold(&self, at: usize) -> Option<usize> {
        let pending = Some(self.siblings.pending_end).filter(|&end| self.state.level.is_pending && end < at);
        self.siblings.undecided.first().map(|record| record.previous_end).or(pending)
    }

    /// Takes the bytes before a child. `is_text` says that they are more than a separator.
    pub(super) fn note_gap(&mut self, gap: Range<usize>, is_text: bool) {
        if is_text {
            self.close_pending();
            self.state.level.note_text();
        }
        if self.program.has_sections && has_blank_line(&self.bytes[gap.clone()]) {
            self.state.level.is_past_top = false;
            if self.state.level.has_sectioned_records && self.state.level.is_list_parent {
                self.close_pending();
                self.batch.close(gap.start);
                self.state.level.is_list_parent = false;
            }
        }
    }

    /// Takes the start of a child, before it is opened.
    #[inline]
    pub(super) fn note_sibling(&mut self, sibling: Sibling<'_>) {
        if self.state.level.always_watches {
            let is_top = !std::mem::replace(&mut self.state.level.is_past_top, true);
            self.siblings.start_at_top = Some(sibling.start).filter(|_| is_top);
            let record = self.decide_tag_tests(sibling);
            if self.state.level.is_pending {
                self.decide_follower(sibling, record);
            }
        }
        self.state.level.count_child();
    }

    /// Returns the transaction of which the child is a record, unless a test inside it fails.
    #[inline]
    fn decide_tag_tests(&mut self, sibling: Sibling<'_>) -> Option<usize> {
        self.siblings.failed.clear();
        let mut record = None;
        for thread in self.state.level.threads as usize..self.state.threads.len() {
            let step = &self.program.steps[self.state.threads[thread].step as usize];
            if !step.accepts(sibling.name) {
                continue;
            }
            if step.tag_test.is_some_and(|test| !self.passes_tag_test(test, sibling)) {
                self.batch.stats.choose(self.program, self.state.threads[thread].step as usize);
                self.siblings.failed.push(thread);
            } else if let Then::Record(transaction) = step.then {
                record = Some(transaction as usize);
            }
        }
        record
    }

    fn passes_tag_test(&mut self, index: u32, sibling: Sibling<'_>) -> bool {
        let (program, bytes, mut had_value) = (self.program, self.bytes, false);
        let (test, mut evidence, mut unreadable) = (&program.tests[index as usize], Evidence::NONE, None);
        for (alternative, field) in (0..).zip(&test.in_tag) {
            let mut add = |text: &[u8]| evidence.add(test, alternative, Some(text), program.is_null(text));
            match (field, sibling.tag) {
                (TagField::Name, _) => {
                    had_value = true;
                    add(own_name(sibling.name).unwrap_or_default());
                }
                (TagField::Attribute(_), Some(tag)) => {
                    tag.read_attributes(&|name| field.is_attribute(name), &mut |text| {
                        had_value = true;
                        self.batch.note_tested(index, &text);
                        match text {
                            Text::Unreadable(reason) => unreadable = Some(reason),
                            text => add(text.bytes(bytes)),
                        }
                    })
                }
                (TagField::Attribute(_), None) => {}
            }
        }
        let stats = &mut self.batch.stats.tests[index as usize];
        stats.had_value |= had_value;
        if let Some(tag) = sibling.tag.filter(|_| !stats.had_value) {
            tag.attribute_names().for_each(|name| stats.note(&[b"@", name].concat()));
        }
        let passes = evidence.passes(test);
        (stats.was_tried, stats.has_passed) = (true, stats.has_passed || passes);
        if let Some(reason) = unreadable {
            self.refuse_undecided(index, &reason, sibling.start.at);
        }
        passes
    }

    /// The innermost open node, which is a record, and its transaction.
    #[inline]
    fn open_record(&self) -> (usize, usize) {
        let node = self.batch.open.last().copied().unwrap_or(0);
        (node, self.batch.nodes[node].role.transaction().unwrap_or(0))
    }

    /// The transaction of the record that the child which is being opened follows.
    pub(super) fn followed(&self) -> usize {
        self.open_record().1
    }

    #[inline]
    fn decide_follower(&mut self, sibling: Sibling<'_>, record: Option<usize>) {
        let ((previous, leader), transactions) = (self.open_record(), &self.program.transactions);
        let followers = &transactions[leader].followers;
        match record {
            _ if !followers.iter().any(|follower| follower.accepts(sibling.name)) => {}
            None => {
                (self.state.level.is_pending, self.state.level.opens_next) = (false, true);
                return;
            }
            Some(own) if transactions[own].test.is_some() => {
                let (depth, start) = (self.batch.open.len() - 1, sibling.start.at);
                let previous_end = self.siblings.pending_end;
                self.siblings.undecided.push(UndecidedRecord { depth, start, previous, previous_end });
            }
            Some(own) if own != leader && !followers[0].is_any() => {
                self.batch.refuse(follower_is_record(&transactions[leader], &transactions[own], sibling));
            }
            Some(_) => {}
        }
        self.close_pending();
    }

    #[inline]
    pub(super) fn close_pending(&mut self) {
        if std::mem::take(&mut self.state.level.is_pending) {
            self.batch.close(self.siblings.pending_end);
        }
    }

    /// Notes that the open node at `depth` has passed its transaction's test.
    pub(super) fn confirm_record(&mut self, depth: usize, at: usize) {
        if let Some(index) = self.siblings.undecided.iter().rposition(|record| record.depth == depth) {
            self.expect_decided_by(at);
            self.siblings.undecided.remove(index);
        }
    }

    pub(super) fn expect_decided_by(&mut self, at: usize) {
        if let Some(record) = self.siblings.undecided.first().filter(|record| at > record.start + LONGEST_UNDECIDED) {
            let message = "the test that tells a record from a follower is not decided within the limit of 16 MiB";
            let fault = Fault::new(ErrorCode::LimitExceeded, record.start, message);
            self.batch.refuse(fault.with_hint("test an attribute, or a field that comes earlier"));
        }
    }

    /// Ends a child that is a record, a follower, or neither after all. Its parent is the open node again.
    #[inline]
    pub(super) fn end_sibling(&mut self, child: Level, has_failed: bool, end: usize) {
        let (node, transaction) = self.open_record();
        if has_failed {
            self.batch.leave_in_place(node);
            self.batch.close(end);
            self.expect_decided_by(end);
            let Some(record) = self.siblings.undecided.pop_if(|record| record.depth == self.batch.open.len()) else {
                return;
            };
            self.batch.reopen(record.previous, node);
        } else if child.is_record {
            let own = &self.program.transactions[transaction];
            let may_alternate = child.shape == Shape::Element && own.moves && own.plan.with.is_none();
            self.state.level.count_record(Some(transaction).filter(|_| may_alternate));
            if own.followers.is_empty() {
                return self.batch.close(end);
            }
        }
        (self.state.level.is_pending, self.siblings.pending_end) = (true, end);
    }

    /// Ends the children of the open node, whose last token begins at `at`.
    #[inline]
    pub(super) fn end_siblings(&mut self, at: usize) {
        self.close_pending();
        if let Alternation::Alternating { transaction, records: 2, since_record: 1.. } = self.state.level.alternation {
            let list = excerpt(&self.program.transactions[usize::from(transaction)].plan.name);
            let message = format!(
                "in the list that ends here, each record of {list} is followed by another element, which would not \
                 move with it"
            );
            let hint = "add ⟦with *⟧ to move those elements too, or ⟦with none⟧ if they are to stay";
            self.batch.refuse(Fault::new(ErrorCode::AmbiguousList, at, message).with_hint(hint));
        }
    }

    /// Where a record begins in a parent that may have sections. The comments at the top of one stay there.
    pub(super) fn start_in_section(&mut self, transaction: usize, start: Start) -> Start {
        let (own, at_top) = (&self.program.transactions[transaction], self.siblings.start_at_top.take());
        let Some(parent) = self.state.outer.last_mut() else { return start };
        parent.has_sectioned_records |= own.plan.sections;
        parent.has_unsectioned_records |= own.moves && !own.plan.sections;
        if parent.has_sectioned_records && parent.has_unsectioned_records {
            let message = "the records in this parent are sorted both with and without sections";
            let hint = "add ⟦sections⟧ to each of their transactions, or to none";
            self.batch.refuse(Fault::new(ErrorCode::AmbiguousList, start.at, message).with_hint(hint));
        }
        at_top.filter(|_| own.plan.sections && !start.is_lone).unwrap_or(start)
    }
}

/// Whether some whole line in `text` has only blanks.
#[inline]
fn has_blank_line(mut text: &[u8]) -> bool {
    let mut is_line_blank = false;
    while let Some(&byte) = text.first() {
        let line_end = line_end_length(text);
        if line_end > 0 && is_line_blank {
            return true;
        }
        is_line_blank = line_end > 0 || (is_line_blank && matches!(byte, b' ' | b'\t'));
        text = &text[line_end.max(1)..];
    }
    false
}

#[cold]
fn follower_is_record(leader: &Transaction, own: &Transaction, Sibling { name, start, .. }: Sibling<'_>) -> Fault {
    let Name { bytes, .. } = name;
    let (leader, own) = (excerpt(&leader.plan.name), excerpt(&own.plan.name));
    let message = format!("{} follows a record of {leader}, and is also a record of {own}", quoted(bytes));
    Fault::new(ErrorCode::AmbiguousList, start.at, message).with_hint("name it in only one of ⟦with⟧ and ⟦at⟧")
}
