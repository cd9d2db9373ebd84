//! Finds the open row that the next row belongs to.

use super::advice;
use super::cells::Cells;
use super::row_types::Candidate;
use super::table::Table;
use super::type_name::RowName;
use crate::error::Fault;
use crate::format::Halt;
use crate::format::rows::{Row, Rows, Standing};
use crate::job::path::Followers;
use crate::read::program::{Program, Transaction};

/// The depth of an open message.
pub(super) const MESSAGE: usize = 1;

/// A row that later rows may belong to. The one at depth 0 is the input itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct OpenRow {
    pub row_type: usize,
    pub transaction: Option<usize>,
    /// A bit for each test of its type that it passes.
    pub passed: u64,
    /// How many nodes of the batch were open before it.
    pub outer_nodes: usize,
    /// In EDI: the type of the sorted records that its last child is one of.
    pub sorted_list: Option<usize>,
}

impl OpenRow {
    /// How many nodes of the batch are open up to its record. The next is the parent of its lists.
    #[inline(always)]
    pub fn nodes(&self) -> usize {
        self.outer_nodes + usize::from(self.transaction.is_some())
    }
}

/// Where a row belongs.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Placement {
    /// The depth of the open row that has it.
    pub parent: usize,
    /// `None` if no path has it.
    pub row_type: Option<usize>,
    pub transaction: Option<usize>,
    pub passed: u64,
    /// The test of its transaction, if only later rows decide that.
    pub late_test: Option<usize>,
    /// The job does not say whose segment it is.
    pub is_unnamed: bool,
}

impl Placement {
    fn under(parent: usize) -> Self {
        Self { parent, ..Self::default() }
    }
}

/// The last row, and what is open above it.
pub(super) struct Placer<'p, R> {
    pub table: &'p Table,
    pub program: &'p Program,
    pub open: &'p [OpenRow],
    pub rows: &'p R,
    pub row: &'p Row,
    pub name: RowName<'p>,
    /// Blank rows are directly above it.
    pub is_after_blank: bool,
}

impl<'a, R: Rows<'a>> Placer<'_, R> {
    #[inline(always)]
    pub fn place(&self, decoded: &mut Vec<u8>) -> Result<Placement, Halt> {
        let placement = match self.rows.standing() {
            Standing::Envelope => return Ok(Placement::under(0)),
            Standing::MessageEnd => return Ok(Placement::under(MESSAGE)),
            Standing::Summary => self.by_name(decoded).unwrap_or(Placement::under(MESSAGE)),
            Standing::MessageStart | Standing::Free => match self.by_name(decoded) {
                Some(placement) => placement,
                None if R::HAS_MESSAGES => return self.unnamed_segment(),
                None => self.unplaced_row()?,
            },
        };
        if let Some(row_type) = placement.row_type.filter(|&own| self.table.types[own].has_rivals) {
            self.expect_one_transaction(row_type, placement.passed)?;
        }
        match self.open.get(placement.parent + 1).map(|above| &self.table.types[above.row_type]) {
            Some(above) if self.name.is_among(&above.captured) => {
                Err(advice::may_change_parent(*self.row, &self.name, &above.name).into())
            }
            _ => Ok(placement),
        }
    }

    /// The innermost place that a path or `with` gives the row's type.
    #[inline(always)]
    fn by_name(&self, decoded: &mut Vec<u8>) -> Option<Placement> {
        let types = &self.table.types;
        for (depth, open) in self.open.iter().enumerate().rev() {
            if let Some(row_type) = types.child(open.row_type, self.name) {
                return Some(self.of_type(depth, row_type, decoded));
            }
            let own = &types[open.row_type];
            if self.name.is_among(&own.followers)
                && (own.tests.is_empty() && !self.is_after_blank || self.may_follow(open))
            {
                return Some(Placement::under(depth));
            }
        }
        None
    }

    #[inline(always)]
    fn of_type(&self, parent: usize, row_type: usize, decoded: &mut Vec<u8>) -> Placement {
        let own = &self.table.types[row_type];
        let cells = || Cells { table: self.table, rows: self.rows, row: *self.row };
        let passed =
            own.tests.iter().rev().fold(0, |passed, &test| passed << 1 | u64::from(cells().row_passes(test, decoded)));
        let candidate = self.candidates(row_type, passed).next();
        let transaction = candidate.map(|candidate| candidate.transaction);
        let late_test = candidate.and_then(|candidate| candidate.late_test);
        let placement =
            Placement { parent, row_type: Some(row_type), transaction, late_test, passed, is_unnamed: false };
        let has_failed =
            !own.tests.is_empty() && transaction.is_none_or(|own| self.program.transactions[own].is_implicit);
        match self.open.get(parent + 1) {
            Some(above) if has_failed && self.named_transaction(above).is_some() && self.may_follow(above) => {
                Placement { parent: parent + 1, transaction: None, late_test: None, ..placement }
            }
            _ => placement,
        }
    }

    /// The candidates whose conditions hold for a row that has `passed` these tests of its type.
    #[inline(always)]
    fn candidates(&self, row_type: usize, passed: u64) -> impl Iterator<Item = &Candidate> {
        let holds = move |&(tested, bit): &(usize, u64)| {
            let above = || self.open.iter().rfind(|open| open.row_type == tested).map_or(0, |open| open.passed);
            bit & (if tested == row_type { passed } else { above() }) != 0
        };
        self.table.types[row_type].candidates.iter().filter(move |candidate| candidate.conditions.iter().all(holds))
    }

    #[inline(never)]
    fn expect_one_transaction(&self, row_type: usize, passed: u64) -> Result<(), Fault> {
        let mut changed = self.candidates(row_type, passed).filter(|own| own.is_changed(self.program));
        match changed.next().zip(changed.next()) {
            Some((first, second)) => Err(advice::shared_record(self.program, *self.row, [first, second])),
            None => Ok(()),
        }
    }

    /// The transaction of an open row, if the job names that.
    #[inline(always)]
    fn named_transaction(&self, open: &OpenRow) -> Option<&Transaction> {
        open.transaction.map(|own| &self.program.transactions[own]).filter(|own| !own.is_implicit)
    }

    /// Whether an open row takes the row along. One that is no record takes any, as it stays in place.
    fn may_follow(&self, open: &OpenRow) -> bool {
        self.named_transaction(open).is_none_or(|Transaction { plan, .. }| match &plan.with {
            _ if plan.sections && self.is_after_blank => false,
            Some(Followers::Any) => true,
            Some(Followers::Named(names)) => names.iter().any(|own| own.trim().as_bytes() == &*self.name),
            Some(Followers::None) | None => false,
        })
    }

    /// The place of a row that no open row takes by name.
    fn unplaced_row(&self) -> Result<Placement, Fault> {
        let (types, depths) = (&self.table.types, || (0..self.open.len()).rev());
        if self.table.type_pick.is_none() {
            return Ok(Placement::under(0));
        }
        let is_free = !types.is_in_a_path(&self.name);
        let takes_any =
            |transaction: usize| is_free && self.program.transactions[transaction].plan.with == Some(Followers::Any);
        let is_leader =
            |&depth: &usize| self.open[depth].transaction.is_some_and(takes_any) && self.may_follow(&self.open[depth]);
        // A follower with no record directly above it stays in place among the records.
        let has_leaders = |&depth: &usize| {
            types[self.open[depth].row_type].children.iter().map(|&child| &types[child]).any(|child| {
                self.name.is_among(&child.followers) || child.candidates.iter().any(|own| takes_any(own.transaction))
            })
        };
        let parent = depths().find(is_leader).or_else(|| depths().find(has_leaders));
        parent.map(Placement::under).ok_or_else(|| advice::unplaced_row(self.table, *self.row, &self.name))
    }

    /// A segment that the job does not name belongs to the innermost loop, which must not move.
    #[inline(always)]
    fn unnamed_segment(&self) -> Result<Placement, Halt> {
        let takes_none =
            |open: &OpenRow| self.named_transaction(open).is_some_and(|own| own.plan.with == Some(Followers::None));
        let loops = &self.open[MESSAGE + 1..];
        let loops = &loops[..loops.iter().rposition(|open| !takes_none(open)).map_or(0, |last| last + 1)];
        if loops.iter().any(|open| self.named_transaction(open).is_some_and(|own| own.moves)) {
            return Err(advice::unnamed_segment(self.table, self.rows, *self.row, loops[loops.len() - 1].row_type));
        }
        Ok(Placement { is_unnamed: true, ..Placement::under(MESSAGE + loops.len()) })
    }
}
