//! Scans rows into a batch. A token is a row with the line end before it.

use std::sync::Arc;

use super::advice;
use super::footer::Footer;
use super::nesting::{MESSAGE, OpenRow, Placement, Placer};
use super::regular::RegularReader;
use super::row_types::ROOT;
use super::table::{RowSyntax, Table};
use super::type_name::TypeName;
use super::values::{FieldReader, Pending};
use crate::error::{ErrorCode, Fault};
use crate::format::csv::CsvRows;
use crate::format::edi::{Interchange, Segments};
use crate::format::fixed::FixedRows;
use crate::format::rows::{LONGEST_GAP, Row, Rows, Standing, before_ctrl_z};
use crate::format::{Halt, Scanned, Start, Stop, Window};
use crate::machine::with_avx2;
use crate::read::batch::Batch;
use crate::read::program::{Program, Transaction};

#[derive(Clone)]
pub(in crate::read) struct TableScanner {
    pub table: Arc<Table>,
    /// In EDI, the separators and envelopes once scanning has begun.
    interchange: Option<Interchange>,
    state: RowState,
}

impl PartialEq for TableScanner {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.table, &other.table) && self.interchange == other.interchange && self.state == other.state
    }
}

/// The part of the input that scanning is in.
#[derive(Clone, Copy, Default, PartialEq)]
enum Part {
    #[default]
    Preamble,
    Data,
    /// After so many blank rows that all open rows were closed.
    LongGap,
    /// After a footer that was taken to be one because so many blank rows follow it.
    End,
}

/// A sorted list of segments that has ended, and so may not go on.
#[derive(Clone, PartialEq)]
struct EndedList {
    /// The depth of the open row that has it.
    parent: usize,
    row_type: usize,
    /// The tag of the segment after it, padded with blanks.
    next: [u8; 3],
}

#[derive(Clone, Default, PartialEq)]
struct RowState {
    part: Part,
    open: Vec<OpenRow>,
    ended_lists: Vec<EndedList>,
    pending: Pending,
    /// After a full batch, how many more bytes are known to be above the footer. That keeps the time linear.
    above_footer: usize,
}

/// One call of the scanner.
struct RowPass<'p, R> {
    table: &'p Table,
    program: &'p Program,
    batch: &'p mut Batch,
    state: &'p mut RowState,
    rows: &'p mut R,
    decoded: Vec<u8>,
}

impl TableScanner {
    pub fn new(table: Table) -> Self {
        let state = RowState { open: vec![OpenRow::default()], ..RowState::default() };
        Self { table: Arc::new(table), interchange: None, state }
    }

    pub fn scan(&mut self, program: &Program, window: Window<'_>, batch: &mut Batch) -> Scanned {
        let (table, state, bytes) = (&*self.table, &mut self.state, before_ctrl_z(window.bytes));
        let at = if state.part == Part::Preamble { table.preamble() } else { 0 };
        if at > bytes.len() {
            return Ok((0, Stop::Starved));
        }
        if state.part == Part::Preamble {
            state.part = Part::Data;
            table.known_fields.iter().for_each(|&field| batch.stats.fields[field] = true);
        }
        let scanned = match &table.shown.syntax {
            RowSyntax::Csv(layout) => {
                let rows = &mut CsvRows::new(bytes, at, layout.syntax, window.is_last);
                RowPass { table, program, batch, state, rows, decoded: Vec::new() }.scan(at, window)
            }
            RowSyntax::Fixed { record_end, .. } => {
                let rows = &mut FixedRows::new(bytes, at, *record_end, window.is_last);
                RowPass { table, program, batch, state, rows, decoded: Vec::new() }.scan(at, window)
            }
            RowSyntax::Edi(first) => {
                let rows = &mut Segments::new(bytes, self.interchange.unwrap_or(*first), window.is_last);
                let scanned = RowPass { table, program, batch, state, rows, decoded: Vec::new() }.scan(at, window);
                self.interchange = Some(rows.accepted);
                scanned
            }
        };
        state.pending.end_batch(batch);
        scanned
    }
}

impl<'a, R: Rows<'a>> RowPass<'_, R> {
    /// Scans the rows after `at`.
    fn scan(&mut self, mut at: usize, window: Window<'_>) -> Scanned {
        let known = std::mem::take(&mut self.state.above_footer);
        let footer = match self.table.footer {
            _ if known > 0 => Footer { start: known, presumed_end: None },
            count if count > 0 && self.state.part != Part::End => Footer::find(self.rows.clone(), at, count),
            _ => Footer { start: usize::MAX, presumed_end: None },
        };
        let scanned = match self.table.plain {
            Some(transaction) => with_avx2(
                #[inline(always)]
                || self.scan_data(Some(transaction), &mut at, footer.start, window.until),
            ),
            None => with_avx2(
                #[inline(always)]
                || self.scan_data(None, &mut at, footer.start, window.until),
            ),
        };
        match scanned {
            Ok(Stop::Paused) => {
                if self.table.footer > 0 && at < window.until {
                    self.state.above_footer = footer.start - at;
                }
                Ok((at, Stop::Paused))
            }
            Err(Halt::Fault(fault)) => Err(fault),
            // Only a new search tells whether this is the footer.
            Ok(_) if known > 0 => Ok((at, Stop::Paused)),
            Ok(_) if let Some(end) = footer.presumed_end => {
                self.close_all(at);
                self.state.part = Part::End;
                Ok((end, Stop::Paused))
            }
            Ok(_) if window.is_last => {
                self.close_all(at);
                Ok((window.bytes.len(), Stop::Finished))
            }
            Ok(_) | Err(Halt::Starved) => Ok((at, Stop::Starved)),
        }
    }

    /// Moves `at` past each row that is done, up to the `footer`. Returns [`Stop::Finished`] if no more rows are above that.
    ///
    /// `plain` is the table's. Each case gets a loop of its own.
    #[inline(always)]
    fn scan_data(&mut self, plain: Option<usize>, at: &mut usize, footer: usize, until: usize) -> Result<Stop, Halt> {
        let (table, mut name, steps) = (self.table, Vec::new(), &self.batch.stats.steps);
        let is_unmatched =
            |own: &Transaction| own.steps.clone().next_back().is_some_and(|last| !steps[last].has_chosen);
        let notes_types = plain.is_none() && self.program.transactions.iter().any(is_unmatched);
        let mut regular = plain.filter(|_| !R::HAS_MESSAGES).and_then(|own| {
            RegularReader::new(table, own, self.program.transactions[own].fields.len(), until.min(footer))
        });
        while let Some(row) = self.rows.next()?.filter(|row| row.lead < footer) {
            let must_pause = *at >= until || self.batch.is_full();
            if self.rows.is_blank(row) {
                // Whether blank rows move with the row above them shows only at the next row.
                if self.state.open.len() > 1 {
                    if row.end - *at <= LONGEST_GAP {
                        continue;
                    }
                    self.close_below(0, *at);
                    self.state.part = Part::LongGap;
                }
                if must_pause {
                    return Ok(Stop::Paused);
                }
                if table.types[ROOT].has_sections {
                    self.close_all(*at);
                }
            } else if let Some(transaction) = plain.filter(|_| !R::HAS_MESSAGES) {
                if must_pause {
                    return Ok(Stop::Paused);
                }
                self.check(row)?;
                self.open_record(transaction, row, 0);
                self.reader().read_record(transaction, row, 1);
                self.check_width(true);
                self.batch.close(row.end);
                if let Some(regular) = &mut regular
                    && let Some(end) = regular.read(self.rows, self.batch)
                {
                    *at = end;
                    continue;
                }
            } else if !self.nest(row, *at, (must_pause, notes_types), &mut name)? {
                return Ok(Stop::Paused);
            }
            *at = row.end;
        }
        Ok(Stop::Finished)
    }

    /// Refuses a row that makes the whole input doubtful.
    #[inline(always)]
    fn check(&self, row: Row) -> Result<(), Halt> {
        self.rows.check(row)?;
        if self.state.part == Part::End {
            return Err(advice::after_long_gap(row).into());
        }
        if self.table.refuses_marks
            && matches!(self.rows.bytes()[row.start..], [0xef, 0xbb, 0xbf, ..] | [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
        {
            return Err(advice::byte_order_mark(row).into());
        }
        if self.table.refuses_total && self.rows.is_final_total(row)? {
            return Err(advice::total(row).into());
        }
        Ok(())
    }

    /// Notes a row with too many cells, which makes the record around it bad.
    #[inline(always)]
    fn check_width(&mut self, is_in_record: bool) {
        if let Some((column, cell)) = self.rows.surplus(self.table.width) {
            let fault = advice::beyond_header(self.table, self.rows, column, cell);
            if is_in_record && fault.error().code() == ErrorCode::Malformed {
                self.batch.refuse_record(fault);
            } else {
                self.batch.refuse(fault);
            }
        }
    }

    /// Puts a row under the open row that it belongs to, and returns true. The rows that it ends are closed at `end`
    /// even if it `must_pause`, which makes the state at a pause the same before all records of one list.
    #[inline(always)]
    fn nest(
        &mut self,
        row: Row,
        end: usize,
        (must_pause, notes_types): (bool, bool),
        name: &mut Vec<u8>,
    ) -> Result<bool, Halt> {
        let (table, program, rows) = (self.table, self.program, &*self.rows);
        self.check(row)?;
        let name = TypeName::new(match table.type_pick {
            Some(pick) if R::HAS_MESSAGES => &rows.bytes()[rows.type_part(row, pick)],
            Some(pick) => rows.value(rows.type_part(row, pick), name).trim_ascii(),
            None => &[],
        });
        let (open, is_after_blank) = (&self.state.open[..], row.lead > end);
        let placed = Placer { table, program, open, rows, row: &row, name, is_after_blank }.place(&mut self.decoded);
        if self.state.part == Part::LongGap && !matches!(placed, Ok(Placement { transaction: Some(_), .. })) {
            return Err(advice::after_long_gap(row).into());
        }
        let (placement, standing) = (placed?, rows.standing());
        let Placement { parent, row_type, transaction, late_test, passed, is_unnamed } = placement;
        let sibling = self.state.open.get(parent + 1).map(|open| open.row_type);
        self.close_below(parent, end);
        let above = self.state.open[parent];
        if standing == Standing::Envelope || (is_after_blank && table.types[above.row_type].has_sections) {
            self.close_nodes(above.nodes(), end);
        }
        if must_pause {
            return Ok(false);
        }
        self.state.part = Part::Data;
        if R::HAS_MESSAGES && parent >= MESSAGE {
            self.check_contiguous(row, &name, placement, sibling)?;
        }
        if notes_types && standing != Standing::Envelope {
            self.note_type(above.row_type, row_type, &name);
        }
        for (bit, &test) in row_type.map_or(&[][..], |own| &table.types[own].program_tests).iter().enumerate() {
            self.batch.stats.tests[test].note_row(passed >> bit & 1 == 1);
        }
        let outer_nodes = match transaction {
            Some(transaction) => self.open_record(transaction, row, above.nodes()),
            None => self.batch.open.len(),
        };
        if !self.state.pending.is_empty() {
            self.reader().show(row, name, parent + 1, !is_unnamed);
        }
        if let Some(transaction) = transaction {
            self.reader().read_record(transaction, row, parent + 1);
        }
        if let Some((test, transaction)) = late_test.zip(transaction) {
            // It comes after the tests of the outer steps, and the count of records will show whether any passed.
            let own = &program.transactions[transaction];
            self.batch.stats.tests[own.tests.start + own.plan.path.tests().count()].note_row(false);
            self.reader().test_record(test, row, parent + 1);
        }
        self.check_width(transaction.is_some() || above.nodes() > 0);
        match row_type.filter(|&own| R::HAS_MESSAGES || table.types[own].stays_open) {
            Some(row_type) => {
                self.state.open.push(OpenRow { row_type, transaction, passed, outer_nodes, sorted_list: None })
            }
            None => self.close_row(parent + 1, outer_nodes, row.end),
        }
        if standing == Standing::MessageEnd {
            self.close_below(0, row.end);
        }
        self.rows.accept();
        Ok(true)
    }

    /// Opens a record in the list parent that comes after `parent_nodes` open nodes. Returns how many are around it.
    #[inline(always)]
    fn open_record(&mut self, transaction: usize, row: Row, parent_nodes: usize) -> usize {
        if self.batch.open.len() == parent_nodes {
            self.batch.open_list_parent(row.lead);
        }
        let start = Start { lead: row.lead, at: row.start, is_lone: false };
        self.batch.open_record(transaction, start, self.program.transactions[transaction].fields.len());
        parent_nodes + 1
    }

    #[inline(always)]
    fn reader(&mut self) -> FieldReader<'_, R> {
        let (table, program, pending) = (self.table, self.program, &mut self.state.pending);
        FieldReader { table, program, rows: self.rows, batch: self.batch, pending, decoded: &mut self.decoded }
    }

    /// Refuses a sorted segment whose list has ended. `sibling` is the type of the loop that it follows.
    #[inline(always)]
    fn check_contiguous(
        &mut self,
        row: Row,
        name: &[u8],
        placement: Placement,
        sibling: Option<usize>,
    ) -> Result<(), Fault> {
        let Placement { parent, row_type, transaction, .. } = placement;
        let RowState { open, ended_lists, .. } = &mut *self.state;
        let list = &mut open[parent].sorted_list;
        if *list == row_type {
            return Ok(());
        }
        if let Some(row_type) = list.take() {
            let next = std::array::from_fn(|at| name.get(at).copied().unwrap_or(b' '));
            ended_lists.push(EndedList { parent, row_type, next });
        }
        let Some(own) = row_type.filter(|_| transaction.is_some_and(|own| self.program.transactions[own].moves)) else {
            return Ok(());
        };
        if let Some(ended) = ended_lists.iter().find(|ended| ended.row_type == own) {
            let between = sibling.filter(|&sibling| sibling != own).map(|sibling| &self.table.types[sibling].name[..]);
            return Err(advice::parted_list(self.table, row, own, between.unwrap_or(ended.next.trim_ascii())));
        }
        *list = Some(own);
        Ok(())
    }

    /// Notes which paths a row of type `own` under one of type `parent` matches, so that a misspelt one can be told.
    #[inline(never)]
    fn note_type(&mut self, parent: usize, own: Option<usize>, name: &[u8]) {
        let (program, types, stats) = (self.program, &self.table.types, &mut self.batch.stats);
        for &sibling in &types[parent].children {
            for candidate in &types[sibling].candidates {
                let steps = &program.transactions[candidate.transaction].steps;
                let Some(last) = steps.clone().next_back().filter(|&last| !stats.steps[last].has_chosen) else {
                    continue;
                };
                (steps.start..last + usize::from(own == Some(sibling))).for_each(|step| stats.choose(program, step));
                if let Some(waiting) = stats.of_waiting(program, last) {
                    waiting.had_choice = true;
                    waiting.note(name);
                }
            }
        }
    }

    /// Closes, at `end`, the open rows below the one at `depth`.
    #[inline(always)]
    fn close_below(&mut self, depth: usize, end: usize) {
        if let Some(&OpenRow { outer_nodes, .. }) = self.state.open.get(depth + 1) {
            self.state.open.truncate(depth + 1);
            while self.state.ended_lists.pop_if(|ended| ended.parent > depth).is_some() {}
            self.close_row(depth + 1, outer_nodes, end);
        }
    }

    #[inline(always)]
    fn close_row(&mut self, depth: usize, outer_nodes: usize, end: usize) {
        if !self.state.pending.is_empty() {
            self.reader().close(depth);
        }
        self.close_nodes(outer_nodes, end);
    }

    #[inline(always)]
    fn close_nodes(&mut self, kept: usize, end: usize) {
        while self.batch.open.len() > kept {
            self.batch.close(end);
        }
    }

    fn close_all(&mut self, end: usize) {
        self.close_below(0, end);
        self.close_nodes(0, end);
    }
}
