//! Scans the rows of CSV into a batch. A token is a row with the line end before it.

use std::collections::VecDeque;
use std::sync::Arc;

use super::table::{Cells, Table};
use crate::error::Fault;
use crate::error::text::{excerpt, quoted};
use crate::format::csv::{Row, Rows};
use crate::format::{Halt, Scanned, Start, Stop, Text, Window};
use crate::read::batch::{Batch, Found};
use crate::read::program::Program;

#[derive(Clone, PartialEq)]
pub(in crate::read) struct TableScanner {
    pub table: Arc<Table>,
    is_past_preamble: bool,
}

/// One call of the scanner.
struct Pass<'a> {
    table: &'a Table,
    program: &'a Program,
    batch: &'a mut Batch,
    rows: Rows<'a>,
    decoded: Vec<u8>,
}

impl TableScanner {
    pub fn new(table: Arc<Table>) -> Self {
        Self { table, is_past_preamble: false }
    }

    pub fn scan(&mut self, program: &Program, window: Window<'_>, batch: &mut Batch) -> Scanned {
        let table = &*self.table;
        let mut at = if self.is_past_preamble { 0 } else { table.layout.preamble };
        if at > window.bytes.len() {
            return Ok((0, Stop::Starved));
        }
        if !std::mem::replace(&mut self.is_past_preamble, true) {
            table.headed.iter().for_each(|&field| batch.stats.fields[field] = true);
        }
        let rows = || Rows::new(window.bytes, at, table.layout.delimiter, window.is_last);
        let footer = if table.footer > 0 { start_of_footer(rows(), at, table.footer) } else { usize::MAX };
        let mut pass = Pass { table, program, batch, rows: rows(), decoded: Vec::new() };
        loop {
            let row = match pass.rows.next() {
                Ok(Some(row)) if row.lead < footer => row,
                Err(Halt::Fault(fault)) => return Err(fault),
                _ if !window.is_last => return Ok((at, Stop::Starved)),
                _ => {
                    pass.close_down_to(0, at);
                    return Ok((window.bytes.len(), Stop::Finished));
                }
            };
            let is_blank = pass.rows.is_blank(row);
            // Whether blank rows move with the record above them shows only at the next row.
            if is_blank && pass.batch.open.len() > 1 {
                continue;
            }
            // Closing records before a pause makes the state there the same for all rows of one type.
            let transaction = match table.type_column {
                _ if is_blank => None,
                Some(column) => Some(pass.find_parent(row, column, at)?),
                None => table.top.first().copied(),
            };
            if at >= window.until || pass.batch.is_full() {
                return Ok((at, Stop::Paused));
            }
            if !is_blank {
                pass.check(row)?;
            }
            if let Some(transaction) = transaction {
                pass.record(row, transaction);
            }
            at = row.end;
        }
    }
}

/// Where the last `count` rows begin, not counting blank rows at the very end. More input can only move that on.
fn start_of_footer(mut rows: Rows<'_>, mut start: usize, count: usize) -> usize {
    let mut leads = VecDeque::new();
    loop {
        match rows.next() {
            Ok(Some(row)) => {
                if leads.len() == count {
                    leads.pop_front();
                }
                leads.push_back(row.lead);
                if !rows.is_blank(row) {
                    start = leads[0];
                }
            }
            Err(Halt::Fault(_)) => return usize::MAX,
            Ok(None) | Err(Halt::Starved) => return start,
        }
    }
}

impl Pass<'_> {
    #[inline(always)]
    fn check(&self, row: Row) -> Result<(), Fault> {
        if let Some(at) = row.stray_text {
            return Err(Fault::malformed(
                at,
                "text follows a closing quote; a quote inside a quoted cell is written twice",
            ));
        }
        let width = self.table.width;
        match (width..self.rows.width()).find(|&column| self.rows.is_filled(column)) {
            Some(column) => Err(self.beyond_header(column, width)),
            None => Ok(()),
        }
    }

    #[cold]
    fn beyond_header(&self, column: usize, width: usize) -> Fault {
        let value = quoted(self.rows.value(column, &mut Vec::new()));
        let at = self.rows.cell(column).start;
        if Some(column) < self.table.layout.width() {
            let problem = format!(
                "the cell {value} is in column {}, but the header that it is joined under has {width}; name this input first",
                column + 1
            );
            return Fault::malformed(at, problem);
        }
        let titles = self.table.layout.titles.filter(|_| width == 1);
        let titles = titles.map(|rows| format!(", or add --skip {rows} if the first row is a title"));
        let problem = format!(
            "the cell {value} is in column {}, but the header has {width}; put a cell that holds the delimiter in quotes{}",
            column + 1,
            titles.unwrap_or_default()
        );
        Fault::malformed(at, problem)
    }

    #[inline(always)]
    fn record(&mut self, row: Row, transaction: usize) {
        let (kind, batch) = (&self.table.kinds[transaction], &mut *self.batch);
        // Open nodes are list parents and records by turns.
        if batch.open.len().is_multiple_of(2) {
            batch.open_list_parent(row.lead);
        }
        let (owner, width) = (batch.open.len(), self.rows.width());
        let start = Start { lead: row.lead, at: row.start, is_lone: false };
        batch.open_record(transaction, start, self.program.transactions[transaction].fields.len());
        for &(field, slot, cells) in &kind.cells {
            let columns = match cells {
                Cells::One(column) => column..width.min(column + 1),
                Cells::WholeRow if width > 1 => {
                    batch.add_value(owner, slot, Found::Text, Text::Plain(row.start..row.end), row.start);
                    continue;
                }
                Cells::Each | Cells::WholeRow => 0..width,
            };
            for column in columns {
                batch.stats.fields[field] = true;
                let text = self.rows.text(column, &mut self.decoded);
                batch.add_value(owner, slot, Found::Text, text, self.rows.cell(column).start);
            }
        }
        if kind.children.is_empty() {
            batch.close(row.end);
        }
    }

    /// The transaction of a typed row. Closes, at `end`, the records that it does not belong to.
    fn find_parent(&mut self, row: Row, column: usize, end: usize) -> Result<usize, Fault> {
        let (table, mut decoded) = (self.table, std::mem::take(&mut self.decoded));
        let type_name =
            if column < self.rows.width() { self.rows.value(column, &mut decoded).trim_ascii() } else { b"" };
        for depth in (0..=self.batch.open.len() / 2).rev() {
            let parent = depth.checked_sub(1).and_then(|outer| self.open_record(outer));
            let siblings = parent.map_or(&table.top, |parent| &table.kinds[parent].children);
            if let Some(&transaction) = siblings.iter().find(|&&kind| table.kinds[kind].type_name == type_name) {
                if let Some(rival) =
                    self.open_record(depth).filter(|kind| table.kinds[transaction].rivals.contains(kind))
                {
                    return Err(may_change_parent(row, type_name, &table.kinds[rival].type_name));
                }
                self.note_type(transaction, siblings, type_name);
                self.close_down_to(2 * depth + 1, end);
                self.decoded = decoded;
                return Ok(transaction);
            }
        }
        let shown = quoted(type_name);
        let problem = match table
            .kinds
            .iter()
            .find(|kind| kind.children.iter().any(|&child| table.kinds[child].type_name == type_name))
        {
            Some(parent) => format!(
                "this row of type {shown} belongs to no row of type {}: there is none above it, or an unrelated row stands between",
                quoted(&parent.type_name)
            ),
            None if type_name.is_empty() => {
                format!("this row has no type in column {}; check --type-column and --delimiter", column + 1)
            }
            None => format!(
                "no path names the row type {shown}; add --at {0} if such rows stand alone, or --at PARENT/{0} if they \
                 belong to another. A title or a total needs --skip or --footer",
                excerpt(type_name)
            ),
        };
        Err(Fault::malformed(row.start, problem))
    }

    /// The transaction of the record that is open at this depth.
    fn open_record(&self, depth: usize) -> Option<usize> {
        self.batch.nodes[*self.batch.open.get(2 * depth + 1)?].role.transaction()
    }

    fn note_type(&mut self, transaction: usize, siblings: &[usize], type_name: &[u8]) {
        let (program, stats) = (self.program, &mut self.batch.stats);
        program.transactions[transaction].steps.clone().for_each(|step| stats.choose(program, step));
        for &sibling in siblings {
            if let Some(step_stats) = stats.of_waiting(program, program.transactions[sibling].steps.start) {
                step_stats.had_choice = true;
                step_stats.note(type_name);
            }
        }
    }

    fn close_down_to(&mut self, open: usize, end: usize) {
        while self.batch.open.len() > open {
            self.batch.close(end);
        }
    }
}

#[cold]
fn may_change_parent(row: Row, own_type: &[u8], type_above: &[u8]) -> Fault {
    let (own_type, type_above) = (quoted(own_type), quoted(type_above));
    let problem = format!(
        "this row of type {own_type} could change its parent: the job sorts the {type_above} above it, which may \
         then end in a row that takes rows of type {own_type}. Give the two kinds of row different types"
    );
    Fault::malformed(row.start, problem)
}
