//! The values and the tests that one row alone decides.

use std::ops::Range;

use super::selector::{CellStep, Keep, RowPart};
use super::table::Table;
use crate::format::Text;
use crate::format::rows::{Row, Rows};
use crate::key::{Value, ValueKind};

/// What the values of one alternative of a test have shown.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct TestedValues {
    /// There is a value, if only a null.
    pub is_found: bool,
    has_value: bool,
    is_met: bool,
}

/// Evaluates what needs only the last row.
pub(super) struct Cells<'p, R> {
    pub table: &'p Table,
    pub rows: &'p R,
    pub row: Row,
}

impl<'a, R: Rows<'a>> Cells<'_, R> {
    /// Whether the row passes a local test.
    pub fn row_passes(&self, test: usize, decoded: &mut Vec<u8>) -> bool {
        self.passes(test, 0, self.row.start..self.row.end, decoded)
    }

    fn passes(&self, test: usize, depth: usize, within: Range<usize>, decoded: &mut Vec<u8>) -> bool {
        self.evidence(test, depth, within, decoded).passes(self.table, test)
    }

    pub fn evidence(&self, test: usize, depth: usize, within: Range<usize>, decoded: &mut Vec<u8>) -> TestedValues {
        let selectors = &self.table.selectors;
        let evidence = selectors.tests[test].alternatives.iter().map(|&alternative| {
            let (selector, mut evidence) = (&selectors.all[alternative], TestedValues::default());
            if selector.start_test.is_none_or(|inner| self.passes(inner, depth, within.clone(), decoded)) {
                self.values(&selector.target, depth, within.clone(), decoded, &mut |text, _| {
                    evidence.add(self.table, test, text.bytes(self.rows.bytes()));
                });
            }
            evidence
        });
        TestedValues::deciding(evidence)
    }

    /// Calls `found` with each value of a target, and where it is.
    pub fn values(
        &self,
        target: &RowPart,
        depth: usize,
        within: Range<usize>,
        decoded: &mut Vec<u8>,
        found: &mut dyn FnMut(Text<'_>, usize),
    ) {
        match (target, self.table.type_pick) {
            (RowPart::Whole, _) if depth == 0 => found(self.rows.whole(self.row, decoded), within.start),
            (RowPart::Whole, _) => self.parts(&[], depth, within, decoded, found),
            (RowPart::Cells(steps), _) => self.parts(steps, depth, within, decoded, found),
            (RowPart::Type, Some(pick)) => {
                let name = self.rows.value(self.rows.type_part(self.row, pick), decoded);
                found(Text::Decoded(name.trim_ascii()), self.row.start);
            }
            (RowPart::Type | RowPart::Nothing, _) => {}
        }
    }

    fn parts(
        &self,
        steps: &[CellStep],
        depth: usize,
        within: Range<usize>,
        decoded: &mut Vec<u8>,
        found: &mut dyn FnMut(Text<'_>, usize),
    ) {
        let Some((step, rest)) = steps.split_first() else {
            return found(self.rows.text(within.clone(), decoded), within.start);
        };
        let mut count = 0;
        if let Keep::FromEnd(_) = step.keep {
            step.picks.iter().for_each(|&pick| self.rows.pick(depth, within.clone(), pick, |_| count += 1));
        }
        let mut position = 0;
        for &pick in &step.picks {
            self.rows.pick(depth, within.clone(), pick, |part| {
                position += 1;
                let is_kept = match step.keep {
                    Keep::All => true,
                    Keep::Position(wanted) => position == wanted,
                    Keep::FromEnd(wanted) => count + 1 - position == wanted,
                    Keep::Passing(test) => self.passes(test, depth + 1, part.clone(), decoded),
                };
                if is_kept {
                    self.parts(rest, depth + 1, part, decoded, found);
                }
            });
        }
    }
}

impl TestedValues {
    pub fn add(&mut self, table: &Table, test: usize, bytes: &[u8]) {
        let is_null = table.nulls.takes_as_null(Value { kind: ValueKind::Text, bytes });
        self.is_found = true;
        self.has_value |= !is_null;
        self.is_met |= table.selectors.tests[test].written.condition.is_met_by(bytes, is_null);
    }

    /// That of the first alternative with a value, or else of the last.
    pub fn deciding(alternatives: impl Iterator<Item = Self>) -> Self {
        alternatives.fold(Self::default(), |first, next| {
            if first.has_value { first } else { Self { is_found: first.is_found || next.is_found, ..next } }
        })
    }

    pub fn passes(self, table: &Table, test: usize) -> bool {
        table.selectors.tests[test].written.condition.passes(self.is_met)
    }
}
