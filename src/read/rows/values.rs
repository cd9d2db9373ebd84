//! Reads the values of fields from rows.
//!
//! A field that reaches into later rows leaves a *watch* on the open row, which each row below it is shown to. Values
//! that count only if a later row says so, as under `[-1]` or a test of a detail, wait in a *hold* until their row closes.

use std::collections::VecDeque;
use std::ops::Range;

use super::cells::{Cells, TestedValues};
use super::selector::{Keep, PlainPicks, RowPart};
use super::table::{FieldSource, Table};
use super::type_name::{RowName, TypeName};
use crate::format::Text;
use crate::format::rows::{Row, Rows};
use crate::key::LONGEST_VALUE;
use crate::read::batch::{Batch, Found, Origin};
use crate::read::program::Program;

/// Where the values of a selector go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Receiver {
    /// A field of the record that is number `owner` among the open nodes.
    Field { field: usize, owner: usize },
    /// No values, but the record with this number among the open nodes is none unless the hold's test passes.
    Record(usize),
    /// The values of a hold.
    Held(usize),
    /// One alternative of a hold's test.
    Tested { hold: usize, alternative: usize },
}

/// A step that waits for the rows below the open row at `depth`.
#[derive(Clone, Copy, PartialEq)]
struct Watch {
    depth: usize,
    selector: usize,
    step: usize,
    /// Of the type that the step names, so that most rows are passed over without a look at the step.
    name_code: Option<u32>,
    /// How many rows it has found, up to one past the position that it wants.
    seen: usize,
    receiver: Receiver,
}

/// Values that wait for the open row at `depth` to close.
#[derive(Clone, PartialEq)]
struct Hold {
    depth: usize,
    /// [`Keep::FromEnd`] or [`Keep::Passing`].
    keep: Keep,
    /// The values of each of the last rows, or under a test of the one row.
    rows: VecDeque<Vec<(Vec<u8>, Origin)>>,
    evidence: Vec<TestedValues>,
    receiver: Receiver,
}

/// What is remembered of fields between two rows. Both lists are in order of depth.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Pending {
    watches: Vec<Watch>,
    holds: Vec<Hold>,
}

impl Pending {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.watches.is_empty() && self.holds.is_empty()
    }

    /// Hands the origins of the values that are held on to the next batch.
    pub fn end_batch(&mut self, batch: &mut Batch) {
        let values = self.holds.iter_mut().flat_map(|hold| &mut hold.rows).flatten();
        values.for_each(|(_, origin)| *origin = batch.hold_over(*origin));
    }
}

/// Adds the values of the last row to a batch.
pub(super) struct FieldReader<'p, R> {
    pub table: &'p Table,
    pub program: &'p Program,
    pub rows: &'p R,
    pub batch: &'p mut Batch,
    pub pending: &'p mut Pending,
    pub decoded: &'p mut Vec<u8>,
}

impl<'a, R: Rows<'a>> FieldReader<'_, R> {
    /// Reads the fields of the innermost open record, which is `row` and is open at `depth`.
    #[inline(always)]
    pub fn read_record(&mut self, transaction: usize, row: Row, depth: usize) {
        let (table, owner) = (self.table, self.batch.open.len() - 1);
        let first_slot = self.batch.first_slot(owner);
        for source in &table.read_fields[transaction] {
            match source.picks {
                Some(picks) => self.read_cells(picks, row, source, first_slot),
                None => self.start(source.selector, Receiver::Field { field: source.field, owner }, row, depth),
            }
        }
    }

    /// Gives the parts of `row` that `picks` find to a field. Its record's slots begin at `first_slot`.
    #[inline(always)]
    fn read_cells(&mut self, picks: PlainPicks, row: Row, source: &FieldSource, first_slot: usize) {
        let (rows, batch, decoded) = (self.rows, &mut *self.batch, &mut *self.decoded);
        rows.pick(
            0,
            row.start..row.end,
            picks.cell,
            #[inline(always)]
            |cell| match picks.component.filter(|_| R::HAS_MESSAGES) {
                Some(component) => rows.pick(
                    1,
                    cell,
                    component,
                    #[inline(always)]
                    |part| add_part(batch, rows, (source, first_slot), part, decoded),
                ),
                None => add_part(batch, rows, (source, first_slot), cell, decoded),
            },
        );
    }

    /// Makes the innermost open record, which is `row`, stay in place unless the rows below it pass `test`.
    pub fn test_record(&mut self, test: usize, row: Row, depth: usize) {
        self.guard(test, Receiver::Record(self.batch.open.len() - 1), row, depth);
    }

    /// Shows a row of type `name`, which opens at `depth`, to the watches above it. A row that the job does not place
    /// could belong to any open row, so all of them see it.
    #[inline(always)]
    pub fn show(&mut self, row: Row, name: RowName<'_>, depth: usize, is_placed: bool) {
        for index in 0..self.pending.watches.len() {
            let (table, watch) = (self.table, &self.pending.watches[index]);
            let news = match watch.receiver {
                Receiver::Field { field, .. } if !self.batch.stats.fields[field] => Some(field),
                _ => None,
            };
            if news.is_none() && watch.name_code.is_some_and(|code| code != name.code()) {
                continue;
            }
            let step = &table.selectors.all[watch.selector].rows[watch.step];
            if watch.depth + 1 != depth && is_placed && !step.any_depth {
                continue;
            }
            let is_match = step.name.as_ref().is_none_or(|own| own.is(name));
            if let Some(field) = news {
                self.note_step(field, watch.step, &name, is_match);
            }
            if is_match && let Some(receiver) = self.keep(index, step.keep, row, depth) {
                let Watch { selector, step, .. } = self.pending.watches[index];
                self.follow(selector, step + 1, receiver, row, depth);
            }
        }
    }

    /// Counts a row that a watch has found. Returns where its values go, unless it is not kept.
    #[inline(always)]
    fn keep(&mut self, watch: usize, keep: Keep, row: Row, depth: usize) -> Option<Receiver> {
        let watch = &mut self.pending.watches[watch];
        match (keep, watch.receiver) {
            (Keep::Position(wanted), receiver) => {
                watch.seen = watch.seen.min(wanted) + 1;
                (watch.seen == wanted).then_some(receiver)
            }
            (Keep::Passing(test), receiver) => self.guard(test, receiver, row, depth),
            (Keep::FromEnd(count), Receiver::Held(hold)) => {
                let rows = &mut self.pending.holds[hold].rows;
                rows.drain(..usize::from(rows.len() == count));
                rows.push_back(Vec::new());
                Some(watch.receiver)
            }
            (Keep::All | Keep::FromEnd(_), receiver) => Some(receiver),
        }
    }

    /// Ends the watches and holds of the rows at `depth` and below.
    #[inline(always)]
    pub fn close(&mut self, depth: usize) {
        let watches = &mut self.pending.watches;
        watches.truncate(watches.iter().rposition(|watch| watch.depth < depth).map_or(0, |last| last + 1));
        if !self.pending.holds.is_empty() {
            self.release(depth);
        }
    }

    fn release(&mut self, depth: usize) {
        while let Some(mut hold) = self.pending.holds.pop_if(|hold| hold.depth >= depth) {
            let counts = match hold.keep {
                Keep::Passing(test) => self.decide(test, TestedValues::deciding(hold.evidence.into_iter())),
                keep => keep == Keep::FromEnd(hold.rows.len()),
            };
            if let (Receiver::Record(owner), false) = (hold.receiver, counts) {
                self.batch.leave_in_place(self.batch.open[owner]);
            }
            for (value, origin) in hold.rows.pop_front().filter(|_| counts).unwrap_or_default() {
                self.deliver(hold.receiver, Text::Decoded(&value), origin);
            }
        }
    }

    #[inline(always)]
    fn start(&mut self, selector: usize, receiver: Receiver, row: Row, depth: usize) {
        let receiver = match self.table.selectors.all[selector].start_test {
            Some(test) => self.guard(test, receiver, row, depth),
            None => Some(receiver),
        };
        if let Some(receiver) = receiver {
            self.follow(selector, 0, receiver, row, depth);
        }
    }

    /// Where the values from a row that must pass `test` go, unless it is known to fail.
    fn guard(&mut self, test: usize, receiver: Receiver, row: Row, depth: usize) -> Option<Receiver> {
        let (table, hold) = (self.table, self.pending.holds.len());
        let own = &table.selectors.tests[test];
        if own.is_local {
            let evidence = Cells { table, rows: self.rows, row }.evidence(test, 0, row.start..row.end, self.decoded);
            return self.decide(test, evidence).then_some(receiver);
        }
        let evidence = vec![TestedValues::default(); own.alternatives.len()];
        self.pending.holds.push(Hold {
            depth,
            keep: Keep::Passing(test),
            rows: [Vec::new()].into(),
            evidence,
            receiver,
        });
        for (alternative, &selector) in own.alternatives.iter().enumerate() {
            self.start(selector, Receiver::Tested { hold, alternative }, row, depth);
        }
        Some(Receiver::Held(hold))
    }

    /// Whether a test passes. Notes if its field exists, so that a misspelt one can be told.
    fn decide(&mut self, test: usize, evidence: TestedValues) -> bool {
        let (own, passes) = (&self.table.selectors.tests[test], evidence.passes(self.table, test));
        if let Some(stats) = own.in_program.map(|index| &mut self.batch.stats.tests[index]) {
            stats.was_tried = true;
            stats.had_value |= own.is_known || evidence.is_found;
            stats.has_passed |= passes;
        }
        passes
    }

    /// Goes on with a selector whose steps before `step` have led to `row`.
    #[inline(always)]
    fn follow(&mut self, selector: usize, step: usize, receiver: Receiver, row: Row, depth: usize) {
        let table = self.table;
        let own = &table.selectors.all[selector];
        let Some(next) = own.rows.get(step) else { return self.read_target(&own.target, receiver, row) };
        let receiver = match next.keep {
            keep @ Keep::FromEnd(_) => {
                self.pending.holds.push(Hold { depth, keep, rows: VecDeque::new(), evidence: Vec::new(), receiver });
                Receiver::Held(self.pending.holds.len() - 1)
            }
            _ => receiver,
        };
        let name_code = next.name.as_ref().map(TypeName::code);
        self.pending.watches.push(Watch { depth, selector, step, name_code, seen: 0, receiver });
    }

    #[inline(always)]
    fn read_target(&mut self, target: &RowPart, receiver: Receiver, row: Row) {
        if let (Receiver::Field { field, owner }, Some(picks)) = (receiver, target.plain_picks()) {
            return self.read_cells(picks, row, &self.table.sources[field], self.batch.first_slot(owner));
        }
        self.read_any_target(target, receiver, row);
    }

    #[inline(never)]
    fn read_any_target(&mut self, target: &RowPart, receiver: Receiver, row: Row) {
        let (table, rows, mut decoded) = (self.table, self.rows, std::mem::take(self.decoded));
        let deliver = &mut |text: Text<'_>, at| self.deliver(receiver, text, Origin::here(at));
        Cells { table, rows, row }.values(target, 0, row.start..row.end, &mut decoded, deliver);
        *self.decoded = decoded;
    }

    fn deliver(&mut self, receiver: Receiver, text: Text<'_>, origin: Origin) {
        match receiver {
            Receiver::Field { field, owner } => {
                let first_slot = self.batch.first_slot(owner);
                add(self.batch, self.rows, (&self.table.sources[field], first_slot), text, origin)
            }
            Receiver::Record(_) => {}
            Receiver::Held(hold) => {
                let value = text.bytes(self.rows.bytes());
                let values = self.pending.holds[hold].rows.back_mut();
                values
                    .into_iter()
                    .for_each(|values| values.push((value[..value.len().min(LONGEST_VALUE + 1)].to_vec(), origin)));
            }
            Receiver::Tested { hold, alternative } => {
                if let Hold { keep: Keep::Passing(test), evidence, .. } = &mut self.pending.holds[hold] {
                    evidence[alternative].add(self.table, *test, text.bytes(self.rows.bytes()));
                }
            }
        }
    }

    /// Notes what a step of a field that no record has yet has met, for the message if none ever does.
    #[cold]
    fn note_step(&mut self, field: usize, step: usize, name: &[u8], is_match: bool) {
        let (program, stats) = (self.program, &mut self.batch.stats);
        let mut steps = program.fields[field].route.steps.clone().skip(step);
        let Some(own) = steps.next() else { return };
        if let Some(own) = stats.of_waiting(program, own) {
            own.had_choice = true;
            own.note(name);
        }
        if let Some(next) = steps.next().filter(|_| is_match) {
            stats.choose(program, own);
            stats.steps[next].had_choice = true;
        }
    }
}

#[inline(always)]
fn add_part<'a>(
    batch: &mut Batch,
    rows: &impl Rows<'a>,
    field: (&FieldSource, usize),
    part: Range<usize>,
    decoded: &mut Vec<u8>,
) {
    let origin = Origin::here(part.start);
    add(batch, rows, field, rows.text(part, decoded), origin);
}

/// Adds a value to a field of the record whose slots begin at `first_slot`.
#[inline(always)]
fn add<'a, R: Rows<'a>>(
    batch: &mut Batch,
    rows: &R,
    (source, first_slot): (&FieldSource, usize),
    text: Text<'_>,
    origin: Origin,
) {
    batch.stats.fields[source.field] = true;
    if !(R::HAS_MESSAGES && source.is_numeric) {
        return batch.add_to_slot(first_slot + source.slot, Found::Text, text, origin);
    }
    let value = text.bytes(rows.bytes());
    match decimal_mark(value) {
        // As a number of JSON, it has only one reading.
        Some(mark) if rows.is_decimal_mark(value[mark]) => {
            let with_point;
            let text = if value[mark] == b'.' {
                text
            } else {
                with_point = [&value[..mark], b".", &value[mark + 1..]].concat();
                Text::Decoded(&with_point)
            };
            batch.add_to_slot(first_slot + source.slot, Found::Number, text, origin);
        }
        _ => batch.add_to_slot(first_slot + source.slot, Found::Text, text, origin),
    }
}

/// Where the one mark of a number such as `-12,5` is.
#[inline]
fn decimal_mark(value: &[u8]) -> Option<usize> {
    let sign = usize::from(value.first() == Some(&b'-'));
    let mark = sign + value[sign..].iter().position(|byte| !byte.is_ascii_digit())?;
    (mark + 1 < value.len() && value[mark + 1..].iter().all(u8::is_ascii_digit)).then_some(mark)
}
