//! Layouts of XML in which moving records would tear something from what it belongs to.

use super::{Level, Pass};
use crate::error::{ErrorCode, Fault};
use crate::format::Start;
use crate::format::xml::next_on_line;

/// Whether the children of an element begin with a record, and every record is followed by another element.
///
/// The counts stop at 2, so that two scans of a long list come to the same state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Alternation {
    No,
    Alternating {
        /// That of the first record.
        transaction: u16,
        records: u8,
        /// The children that have begun since the last record ended.
        since_record: u8,
    },
}

impl Alternation {
    pub const POSSIBLE: Self = Self::Alternating { transaction: 0, records: 0, since_record: 0 };
}

impl Level {
    #[inline]
    fn rule_out_alternation(&mut self) {
        (self.alternation, self.watches) = (Alternation::No, self.always_watches);
    }

    #[inline]
    pub(super) fn count_child(&mut self) {
        match &mut self.alternation {
            Alternation::Alternating { records: 0, since_record: 1, .. } => self.rule_out_alternation(),
            Alternation::Alternating { since_record, .. } => *since_record = (*since_record + 1).min(2),
            Alternation::No => {}
        }
    }

    pub(super) fn note_text(&mut self) {
        if let Alternation::Alternating { records: 1.., since_record: 0, .. } = self.alternation {
            self.rule_out_alternation();
        }
    }

    /// Counts a record that has ended. `own` is its transaction, if the job leaves open what follows that.
    #[inline]
    pub(super) fn count_record(&mut self, own: Option<usize>) {
        let Alternation::Alternating { transaction, records, since_record } = self.alternation else { return };
        match own.and_then(|own| u16::try_from(own).ok()) {
            Some(own) if records == 0 || (since_record == 2 && own == transaction) => {
                let records = (records + 1).min(2);
                self.alternation = Alternation::Alternating { transaction: own, records, since_record: 0 };
            }
            _ if records > 0 && since_record == 2 => {}
            _ => self.rule_out_alternation(),
        }
    }
}

impl Pass<'_> {
    /// Notes what comes next on the line of an element that has ended, and moves with a record.
    #[inline(always)]
    pub(super) fn note_rest_of_line(&mut self, end: usize) {
        if !self.state.level.has_shared_line && self.program.moves_comments {
            self.state.next_on_line = next_on_line(self.bytes, end);
        }
    }

    /// Refuses a list in which the comment above one record could come to stand after another, on that one's line.
    #[inline(always)]
    pub(super) fn expect_room_for_comments(&mut self, transaction: usize, start: Start) {
        let (shares_line, has_comment) = (self.state.next_on_line == Some(start.at), self.bytes[start.at + 1] == b'!');
        if (shares_line || has_comment)
            && self.program.transactions[transaction].moves
            && let Some(parent) = self.state.outer.last_mut()
        {
            parent.has_shared_line |= shares_line;
            parent.has_comments |= has_comment;
            if parent.has_shared_line && parent.has_comments {
                self.batch.refuse(no_room_for_comments(start.at));
            }
        }
    }
}

#[cold]
fn no_room_for_comments(at: usize) -> Fault {
    let message = "this list has records that share a line, so the comment above one could end up after another";
    let hint = "put each record on a line of its own, or add ⟦comments stay⟧";
    Fault::new(ErrorCode::AmbiguousList, at, message).with_hint(hint)
}
