//! Fields and tests as they apply to rows: steps down to detail rows, and then steps into one row.

use super::row_format::RowFormat;
use super::type_name::TypeName;
use crate::error::text::excerpt;
use crate::error::{Error, ErrorCode, Result};
use crate::format::Format;
use crate::format::rows::Pick;
use crate::job::path::{Filter, Path, Select, Step, Test};

/// What a path chooses, starting at one row.
#[derive(Debug)]
pub(super) struct Selector {
    /// The test of the row at which it starts.
    pub start_test: Option<usize>,
    pub rows: Vec<RowStep>,
    pub target: RowPart,
    /// If a column that it names must exist: what to do if there is none.
    pub if_absent: Option<&'static str>,
}

/// A step to the rows that belong to a row.
#[derive(Debug)]
pub(super) struct RowStep {
    /// `None` for any type.
    pub name: Option<TypeName>,
    pub any_depth: bool,
    pub keep: Keep,
}

/// What is taken of the row that the steps arrive at.
#[derive(Debug)]
pub(super) enum RowPart {
    Whole,
    Type,
    /// A cell, and in EDI perhaps a component of that.
    Cells(Vec<CellStep>),
    Nothing,
}

/// A cell, and in EDI perhaps a component of that.
#[derive(Clone, Copy, Debug)]
pub(super) struct PlainPicks {
    pub cell: Pick,
    pub component: Option<Pick>,
}

impl RowPart {
    /// Its picks, if each step has only one, and keeps all that it finds.
    #[inline(always)]
    pub fn plain_picks(&self) -> Option<PlainPicks> {
        let only =
            |step: &CellStep| if let ([pick], Keep::All) = (&step.picks[..], step.keep) { Some(*pick) } else { None };
        match if let Self::Cells(steps) = self { &steps[..] } else { &[] } {
            [cell] => Some(PlainPicks { cell: only(cell)?, component: None }),
            [cell, component] => Some(PlainPicks { cell: only(cell)?, component: Some(only(component)?) }),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub(super) struct CellStep {
    /// The name of a column. It has picks once the header is known.
    pub name: Option<String>,
    pub picks: Vec<Pick>,
    pub keep: Keep,
}

/// Which of the rows or cells that a step finds it keeps. Positions count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Keep {
    All,
    Position(usize),
    FromEnd(usize),
    Passing(usize),
}

#[derive(Debug)]
pub(super) struct RowTest {
    /// The selectors of its field, of which the first with a value counts.
    pub alternatives: Vec<usize>,
    pub written: Test,
    /// The row itself decides it, without those that follow.
    pub is_local: bool,
    /// The header shows that its field exists.
    pub is_known: bool,
    /// If one of the columns that it names must exist: what to do if none does.
    pub if_absent: Option<&'static str>,
    /// If it stands in a key: its index among the program's tests, under which a misspelling is found.
    pub in_program: Option<usize>,
}

/// All selectors and tests of a table. They refer to each other by index, as a scanner's state does.
#[derive(Debug)]
pub(super) struct Selectors {
    format: Format,
    has_types: bool,
    pub all: Vec<Selector>,
    pub tests: Vec<RowTest>,
}

impl Selectors {
    pub fn new(format: Format, has_types: bool) -> Self {
        Self { format, has_types, all: Vec::new(), tests: Vec::new() }
    }

    /// Adds a field of a row.
    pub fn add(&mut self, path: &Path, if_absent: Option<&'static str>) -> Result<usize> {
        self.add_at(0, path, if_absent)
    }

    /// Adds a test of a row.
    pub fn add_test(&mut self, test: &Test, if_absent: Option<&'static str>) -> Result<usize> {
        self.add_test_at(0, test, if_absent)
    }

    pub fn is_local(&self, selector: usize) -> bool {
        let Selector { start_test, rows, .. } = &self.all[selector];
        rows.is_empty() && start_test.is_none_or(|test| self.tests[test].is_local)
    }

    /// The picks of a selector that has nothing else, and stays in its row.
    pub fn plain_picks(&self, selector: usize) -> Option<PlainPicks> {
        let own = &self.all[selector];
        own.target.plain_picks().filter(|_| own.start_test.is_none() && own.rows.is_empty())
    }

    /// `depth` is 0 for a path that starts at a row, and 1 for one that starts at a cell.
    fn add_at(&mut self, depth: usize, path: &Path, if_absent: Option<&'static str>) -> Result<usize> {
        let start_test = path.start_test.as_ref().map(|test| self.add_test_at(depth, test, if_absent)).transpose()?;
        let is_row_step = |&(index, step): &(usize, &Step)| match step.select {
            Select::Name(_) => true,
            Select::Any => index + 1 < path.steps.len(),
            _ => false,
        };
        let count = path.steps.iter().enumerate().take_while(is_row_step).count();
        let (row_steps, cell_steps) = path.steps.split_at(if self.has_types && depth == 0 { count } else { 0 });
        let mut rows = Vec::new();
        for step in row_steps {
            let name =
                if let Select::Name(name) = &step.select { Some(TypeName::new(name.trim().into())) } else { None };
            rows.push(RowStep { name, any_depth: step.any_depth, keep: self.keep(0, step, if_absent)? });
        }
        let target = match cell_steps {
            [] => RowPart::Whole,
            [Step { select: Select::OwnPosition, .. }] => RowPart::Nothing,
            [Step { select: Select::OwnName, .. }] if self.has_types => RowPart::Type,
            [Step { select: Select::OwnName, .. }] => {
                return Err(Error::job("#name is a row's type, and these rows have none")
                    .with_hint("add ⟦type-column⟧, or name a column"));
            }
            // A cell of CSV has no parts, so this can only be a name that lacks its quotes.
            _ if self.format == Format::Csv && !self.has_types && !is_one_cell(cell_steps) => {
                let name = Some(Path::of_steps(cell_steps.to_vec()).to_string());
                RowPart::Cells(vec![CellStep { name, picks: Vec::new(), keep: Keep::All }])
            }
            _ => {
                let steps = (depth..).zip(cell_steps).map(|(depth, step)| self.cell_step(depth, step, path, if_absent));
                RowPart::Cells(steps.collect::<Result<_>>()?)
            }
        };
        self.all.push(Selector { start_test, rows, target, if_absent });
        Ok(self.all.len() - 1)
    }

    fn cell_step(
        &mut self,
        depth: usize,
        step: &Step,
        path: &Path,
        if_absent: Option<&'static str>,
    ) -> Result<CellStep> {
        let format = RowFormat::of(self.format)?;
        let (deepest, examples) = match format {
            RowFormat::Edi(_) => (1, "an element is #2, a component #2/#1, and either in a segment BEG/#2"),
            RowFormat::Fixed => (0, "a field is a range of characters, such as #5-12, or #5 for one"),
            RowFormat::Csv => (0, "a field is a column, such as #2, or one of a detail row, such as D/#2"),
        };
        let refuse = |hint: &str| {
            let (field, title) = (excerpt(path.to_string()), self.format.descriptor().title);
            Err(Error::new(ErrorCode::FieldNotFound, format!("{title} has no field such as {field}")).with_hint(hint))
        };
        let (name, pick) = match (format, &step.select) {
            _ if depth > deepest => return refuse(examples),
            (RowFormat::Fixed, &Select::Index(only)) => (None, Some(Pick::Characters(only - 1, only))),
            (RowFormat::Fixed, &Select::Span(first, last)) => (None, Some(Pick::Characters(first - 1, last))),
            (RowFormat::Fixed, _) => return refuse(examples),
            (RowFormat::Csv | RowFormat::Edi(_), Select::Index(number)) => (None, Some(Pick::Nth(number - 1))),
            (RowFormat::Csv | RowFormat::Edi(_), Select::Any) => (None, Some(Pick::Each)),
            (RowFormat::Csv, Select::Name(name)) if !self.has_types => (Some(name.clone()), None),
            (RowFormat::Csv, Select::Span(..)) => return refuse("for a range of characters, add ⟦format fixed⟧"),
            (RowFormat::Csv | RowFormat::Edi(_), _) => return refuse(examples),
        };
        Ok(CellStep { name, picks: pick.into_iter().collect(), keep: self.keep(depth + 1, step, if_absent)? })
    }

    fn keep(&mut self, depth: usize, step: &Step, if_absent: Option<&'static str>) -> Result<Keep> {
        Ok(match &step.filter {
            None => Keep::All,
            Some(Filter::Position(position)) => Keep::Position(*position),
            Some(Filter::FromEnd(position)) => Keep::FromEnd(*position),
            Some(Filter::Test(test)) => Keep::Passing(self.add_test_at(depth, test, if_absent)?),
        })
    }

    fn add_test_at(&mut self, depth: usize, test: &Test, if_absent: Option<&'static str>) -> Result<usize> {
        let if_one_is_absent = if_absent.filter(|_| test.field.fallbacks.is_empty());
        let paths = test.field.alternatives();
        let alternatives =
            paths.iter().map(|path| self.add_at(depth, path, if_one_is_absent)).collect::<Result<Vec<_>>>()?;
        let is_local = alternatives.iter().all(|&selector| self.is_local(selector));
        self.tests.push(RowTest {
            alternatives,
            written: test.clone(),
            is_local,
            is_known: false,
            if_absent,
            in_program: None,
        });
        Ok(self.tests.len() - 1)
    }
}

/// Whether steps choose cells of CSV, and test nothing but their values.
fn is_one_cell(steps: &[Step]) -> bool {
    let [step] = steps else { return false };
    !matches!(step.select, Select::Attribute(_)) && step.test().is_none_or(|test| test.field == Path::default())
}
