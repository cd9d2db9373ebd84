//! Adds regular rows of CSV to a batch many at a time, column by column.

use super::table::Table;
use crate::format::Start;
use crate::format::csv::{RegularRows, RowLimits};
use crate::format::rows::{Pick, Rows};
use crate::read::batch::Batch;

/// With more fields, one go could overfill a batch.
const MOST_FIELDS: usize = 16;
/// After a go that finds fewer rows than the first, the second number of rows is read one by one.
const FEWEST_ROWS: usize = 3;
const ROWS_IN_BREAK: usize = 32;

pub(super) struct RegularReader {
    transaction: usize,
    field_count: usize,
    /// For each field that is read: itself, its slot and its column.
    columns: Vec<[usize; 3]>,
    limits: RowLimits,
    found: RegularRows,
    /// How many more rows must come before the next go.
    wait: usize,
}

impl RegularReader {
    /// For the rows that begin before `until`, which are all records of one transaction. None unless each field is a cell.
    pub fn new(table: &Table, transaction: usize, field_count: usize, until: usize) -> Option<Self> {
        let sources = table.read_fields[transaction].iter();
        // Only CSV has regular rows, and its cells have no components.
        let columns = sources.map(|source| match source.picks?.cell {
            Pick::Nth(column) => Some([source.field, source.slot, column]),
            Pick::Each | Pick::Characters(..) => None,
        });
        let columns: Vec<_> = (field_count <= MOST_FIELDS).then(|| columns.collect::<Option<_>>())??;
        let widths = columns.iter().map(|[.., column]| column + 1).max().unwrap_or(1)..=table.width;
        Some(Self {
            transaction,
            field_count,
            columns,
            limits: RowLimits { widths, until },
            found: RegularRows::default(),
            wait: 0,
        })
    }

    /// Goes on after a record, and returns where the last row that it has added ends.
    #[inline(always)]
    pub fn read<'a>(&mut self, rows: &mut impl Rows<'a>, batch: &mut Batch) -> Option<usize> {
        let mut end = None;
        self.wait = self.wait.saturating_sub(1);
        while self.wait == 0 && !batch.is_full() {
            rows.regular_rows(&self.limits, &mut self.found);
            if self.found.rows().len() < FEWEST_ROWS {
                self.wait = if end.is_some() { 1 } else { ROWS_IN_BREAK };
            }
            let Some(last) = self.found.rows().next_back() else { break };
            end = Some(last.end);
            let records = self.found.rows().map(|row| (Start { lead: row.lead, ..Start::bare(row.start) }, row.end));
            let first_slot = batch.add_leaves(self.transaction, self.field_count, records);
            for &[field, slot, column] in &self.columns {
                batch.stats.fields[field] = true;
                batch.add_texts(first_slot + slot, self.field_count, self.found.column(rows.bytes(), column));
            }
        }
        end
    }
}
