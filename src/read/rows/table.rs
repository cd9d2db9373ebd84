//! Binds a program's transactions and fields to the rows and columns of one CSV file.

use crate::error::text::{excerpt, quoted};
use crate::error::{Error, Fault, Result};
use crate::format::Halt;
use crate::format::csv::{Layout, Wanted};
use crate::job::InputSettings;
use crate::job::path::{Filter, Path, Select, Step};
use crate::read::Document;
use crate::read::program::{Field, Program};

/// The part of a row that a field takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::read) enum Cells {
    One(usize),
    Each,
    WholeRow,
}

/// What one transaction makes of its rows.
#[derive(Debug, Default, PartialEq, Eq)]
pub(in crate::read) struct RowKind {
    /// The text in the type column.
    pub type_name: Vec<u8>,
    /// The transactions of the rows that belong to such a row.
    pub children: Vec<usize>,
    /// The sorted siblings that can end in a row to which a row of this type would belong.
    pub rivals: Vec<usize>,
    /// Each field's index in the program, its slot, and its cells.
    pub cells: Vec<(usize, usize, Cells)>,
}

#[derive(Debug, PartialEq, Eq)]
pub(in crate::read) struct Table {
    pub layout: Layout,
    /// No cell past this many may be filled.
    pub width: usize,
    pub footer: usize,
    /// From 0.
    pub type_column: Option<usize>,
    /// One for each transaction.
    pub kinds: Vec<RowKind>,
    /// The transactions of the rows that belong to no other.
    pub top: Vec<usize>,
    /// The fields that the header shows to exist.
    pub headed: Vec<usize>,
}

/// What a field's path means in a row.
enum Column {
    Named { name: String, position: Option<usize> },
    Unnamed(Cells),
}

impl Column {
    fn of(path: &Path) -> Self {
        let named = |name, position| Self::Named { name, position };
        match path.steps.as_slice() {
            [] => Self::Unnamed(Cells::WholeRow),
            [Step { select: Select::Any, filter: None, .. }] => Self::Unnamed(Cells::Each),
            [Step { select: Select::Index(number), filter: None, .. }] => Self::Unnamed(Cells::One(number - 1)),
            [Step { select: Select::Name(name), filter: None, .. }] => named(name.clone(), None),
            [Step { select: Select::Name(name), filter: Some(Filter::Position(at)), .. }] => {
                named(name.clone(), Some(at - 1))
            }
            // A row has no depth, so this can only be a name that lacks its quotes.
            _ => named(path.to_string(), None),
        }
    }

    fn name(&self) -> Option<&str> {
        if let Self::Named { name, .. } = self { Some(name) } else { None }
    }
}

impl Table {
    pub fn new(document: &mut Document<'_>, program: &Program, settings: &InputSettings) -> Result<Self> {
        let layout = detect(document, program, settings)?;
        let mut table = Self::with_layout(layout, program, settings).map_err(|fault| document.refuse(fault))?;
        // Headers may differ in unnamed columns at their ends. Any other difference is refused later, as such.
        if let Some((joined, header)) = document.joined_width.zip(table.layout.header.as_ref()) {
            table.width = table.width.min(joined.max(header.named().len()));
        }
        Ok(table)
    }

    pub fn with_layout(layout: Layout, program: &Program, settings: &InputSettings) -> Result<Self, Fault> {
        let type_column = settings.type_column.map(|number| number - 1);
        let kinds = program.transactions.iter().map(|_| RowKind::default()).collect();
        let (footer, top, headed) = (settings.footer.unwrap_or(0), Vec::new(), Vec::new());
        let width = layout.width().unwrap_or(usize::MAX);
        let mut table = Self { layout, width, footer, type_column, kinds, top, headed };
        for (index, transaction) in program.transactions.iter().enumerate() {
            table.place(program, index)?;
            for field in transaction.fields.clone() {
                table.bind(index, field, &program.fields[field])?;
            }
        }
        table.find_rivals(program);
        Ok(table)
    }

    /// A transaction and all below it.
    fn family(&self, transaction: usize) -> Vec<usize> {
        self.kinds[transaction].children.iter().flat_map(|&child| self.family(child)).chain([transaction]).collect()
    }

    fn find_rivals(&mut self, program: &Program) {
        let lists: Vec<_> = self.kinds.iter().map(|kind| kind.children.clone()).chain([self.top.clone()]).collect();
        for (siblings, &rival) in lists.iter().flat_map(|list| list.iter().map(move |rival| (list, rival))) {
            let family = self.family(rival);
            let moves = family.iter().any(|&kind| program.transactions[kind].moves);
            for &own in siblings {
                let is_namesake =
                    |&kind: &usize| kind != rival && self.kinds[kind].type_name == self.kinds[own].type_name;
                if moves && family.iter().any(is_namesake) {
                    self.kinds[own].rivals.push(rival);
                }
            }
        }
    }

    /// Enters a transaction under its parent.
    fn place(&mut self, program: &Program, index: usize) -> Result<(), Fault> {
        let plan = &program.transactions[index].plan;
        let Some((last, above)) = plan.path.steps.split_last() else {
            self.top.push(index);
            return Ok(());
        };
        match (&last.select, self.type_column) {
            (Select::Name(name), Some(_)) => {
                self.kinds[index].type_name = name.trim().into();
                let parent = program.transactions.iter().position(|other| other.plan.path.steps == above);
                parent.map_or(&mut self.top, |parent| &mut self.kinds[parent].children).push(index);
                Ok(())
            }
            _ if plan.optional => Ok(()),
            _ => Err(Fault::malformed(
                0,
                format!(
                    "the path {} matches nothing: this is read as CSV, whose rows have the path \".\". For rows of several \
                 types, add --type-column; for another format, --format; if it may be absent, --optional",
                    excerpt(plan.path.to_string())
                ),
            )),
        }
    }

    fn bind(&mut self, transaction: usize, index: usize, field: &Field) -> Result<(), Fault> {
        let header = self.layout.header.as_ref();
        let (cells, is_headed) = match &Column::of(&field.path) {
            Column::Unnamed(Cells::One(at)) => {
                (vec![Cells::One(*at)], header.is_some_and(|header| *at < header.0.len()))
            }
            Column::Unnamed(cells) => (vec![*cells], true),
            Column::Named { name, position } => {
                let mut found = header.map(|header| header.find(name)).unwrap_or_default();
                if let Some(position) = position {
                    found = found.get(*position).into_iter().copied().collect();
                }
                if found.is_empty() && !field.optional {
                    let problem = format!("there is no column {}. {}", quoted(&field.name), field.if_absent);
                    return Err(Fault::malformed(0, problem));
                }
                (found.iter().copied().map(Cells::One).collect(), !found.is_empty())
            }
        };
        self.headed.extend(is_headed.then_some(index));
        let cells = cells.into_iter().filter(|_| field.encoder.is_some());
        self.kinds[transaction].cells.extend(cells.map(|cells| (index, field.slot, cells)));
        Ok(())
    }
}

fn detect(document: &mut Document<'_>, program: &Program, settings: &InputSettings) -> Result<Layout> {
    let columns: Vec<_> = program.fields.iter().map(|field| Column::of(&field.path)).collect();
    let has_header = settings.has_header();
    let names = |wanted: fn(&Field) -> bool| {
        let chosen = program.fields.iter().zip(&columns).filter(|(field, _)| wanted(field));
        chosen.filter_map(|(_, column)| column.name()).collect::<Vec<_>>()
    };
    if let Some(name) = names(|field| !field.optional).first().filter(|_| !has_header) {
        let name = quoted(name);
        return Err(Error::job(format!("with no header row there is no column {name}; name columns as #1, #2")));
    }
    let is_header_unsaid = has_header && settings.header.is_none() && !columns.is_empty() && names(|_| true).is_empty();
    let unsaid = || {
        Error::job("the job names no column, so it is not certain whether there is a header row")
            .with_hint("add ⟦header true⟧ or ⟦header false⟧")
    };
    if is_header_unsaid && columns.iter().all(|column| matches!(column, Column::Unnamed(Cells::One(_)))) {
        return Err(unsaid());
    }
    let has_tabs = document.is_named_tsv && document.head().0.contains(&b'\t');
    let is_key = |field: &Field| !field.optional && field.encoder.is_some();
    let named_keys =
        program.fields.iter().zip(&columns).filter(|(field, column)| is_key(field) && column.name().is_some());
    let wanted = Wanted {
        delimiter: settings.delimiter.map(|delimiter| delimiter.byte()).or(has_tabs.then_some(b'\t')),
        skip: settings.skip,
        has_header,
        required: names(is_key),
        if_absent: named_keys.map(|(field, _)| field.if_absent).collect(),
        optional: if has_header { names(|field| field.optional) } else { Vec::new() },
    };
    loop {
        let (head, is_last) = document.head();
        let fault = match Layout::detect(head, is_last, &wanted) {
            Ok(_) if is_header_unsaid => return Err(unsaid()),
            Ok(layout) => return Ok(layout),
            Err(Halt::Fault(fault)) => fault,
            Err(Halt::Starved) if document.grow_head() => continue,
            Err(Halt::Starved) => {
                Fault::malformed(0, "no row ends within the limit of 16 MiB for the first: is a quote left open?")
            }
        };
        return Err(document.refuse(fault));
    }
}
