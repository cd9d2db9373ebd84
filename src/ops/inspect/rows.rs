//! Surveys CSV and fixed width, through the scanner of a job that takes every cell.

use super::row_types::RowTypeSurvey;
use super::survey::{MOST_CHILDREN, Survey, TOP};
use crate::error::{Error, ErrorCode, Result};
use crate::format::csv::{Header, Layout};
use crate::format::edi::Standard;
use crate::job::path::Select;
use crate::job::{Format, InputSettings, Job};
use crate::key::{Value, ValueKind};
use crate::read::batch::Batch;
use crate::read::program::{Program, Purpose};
use crate::read::{Document, Position, Reader, Scanner};

const HEAVIEST_BATCH: usize = 512 << 10;
const LONGEST_USUAL_NAME: usize = 40;

/// Also adds to `settings` what a job would need in order to find the same columns.
pub(super) fn survey(document: &mut Document<'_>, settings: &mut InputSettings, survey: &mut Survey) -> Result<()> {
    if let Some(standard) = Standard::of(document.format) {
        settings.format = Some(document.format);
        return super::segments::survey(document, standard, survey);
    }
    // Nothing shows where the fields of fixed width are, so its cells are the whole row and the row's type.
    let is_fixed = document.format == Format::Fixed;
    let (cells, type_cell) = match settings.type_column {
        Some(first) if is_fixed => {
            let last = first.saturating_add(settings.type_width.unwrap_or(1) - 1);
            (format!(".(count);#{first}-{last}(count)"), Some(1))
        }
        None if is_fixed => (".(count)".to_owned(), None),
        column => ("*(count)".to_owned(), column.map(|number| number - 1)),
    };
    let has_header = settings.has_header() && !is_fixed;
    let header = Some(has_header).filter(|_| !is_fixed);
    let mut plain = InputSettings {
        type_width: None,
        type_column: None,
        header,
        footer: settings.footer.or(Some(0)),
        ..settings.clone()
    };
    let job = Job::builder().input(plain.clone()).by(&cells).build()?;
    let program = Program::new(job.plan(), document.format, Purpose::Sort)?;
    let mut scanner = Scanner::new(document, &program, &plain)?;
    if let Some(&Layout { titles: Some(titles), .. }) = scanner.layout().filter(|_| has_header && plain.skip.is_none())
    {
        plain.skip = Some(titles);
        scanner = Scanner::new(document, &program, &plain)?;
    }
    if let Some(header) = scanner.layout().and_then(|layout| layout.header.as_ref()) {
        if settings.format.is_none() && is_fixed_record(header, document) {
            let error = Error::new(ErrorCode::AmbiguousLayout, "this looks like fixed width, not like CSV").with_hint(
                "add ⟦format fixed⟧, and ⟦type-column 1⟧ if each line starts with its type; or ⟦format csv⟧ for one column",
            );
            return Err(error.at(Position::default().in_file(&document.name)));
        }
        name_columns(header, survey);
        if survey.nodes.iter().any(|node| matches!(node.select, Some(Select::Index(_)))) {
            (settings.header, settings.skip) = (plain.header, plain.skip);
        }
    }

    let (mut batch, mut types) = (Batch::new(&program, HEAVIEST_BATCH), RowTypeSurvey::default());
    let mut reader = Reader::new(document, survey.monitor.clone());
    while let Some(bytes) = reader.next_batch(&mut scanner, &program, &mut batch)? {
        let mut cells = Vec::new();
        for row in batch.nodes.iter().filter(|node| node.role.transaction().is_some()) {
            cells.clear();
            let values = (0..program.fields.len()).rev().flat_map(|slot| batch.values(row, slot));
            cells.extend(values.map(|value| batch.text(value, bytes)));
            cells.reverse();
            let name = type_cell.map(|column| cells.get(column).map_or(&[][..], |cell| cell.trim_ascii()));
            match name.map_or(Ok(TOP), |name| types.add(name, survey)) {
                Ok(node) if is_fixed => {
                    survey.nodes[node].count += 1;
                    survey.add_value(node, Value { kind: ValueKind::Text, bytes: cells[0] });
                }
                Ok(node) => add_row(node, &cells, has_header, survey),
                Err(problem) => {
                    let error = Error::new(ErrorCode::LimitExceeded, problem).with_hint("check ⟦type-column⟧");
                    return Err(error.at(reader.place(row.start())));
                }
            }
        }
    }
    types.nest(survey);
    Ok(())
}

/// Whether what was taken for a header is one cell that is too long for a name, above lines that look like fixed width.
fn is_fixed_record(header: &Header, document: &Document<'_>) -> bool {
    header.width() == 1
        && header.names().any(|name| name.len() > LONGEST_USUAL_NAME)
        && Format::mistaken_for_csv(document.head().0) == Some(Format::Fixed)
}

/// A column goes by its name if that finds it alone, and else by its position.
fn name_columns(header: &Header, survey: &mut Survey) {
    for (column, name) in header.names().enumerate().take(MOST_CHILDREN + 1) {
        let is_unique = || header.names().filter(|other| *other == name).count() == 1;
        let usable = str::from_utf8(name).ok().filter(|name| !name.trim().is_empty() && is_unique());
        let named = usable.and_then(|name| survey.add(TOP, name.as_bytes(), || Select::Name(name.to_owned())));
        if named.or_else(|| add_position(TOP, column, survey)).is_none() {
            return;
        }
    }
}

fn add_position(row: usize, column: usize, survey: &mut Survey) -> Option<usize> {
    survey.add(row, &[], || Select::Index(column + 1))
}

#[inline]
fn add_row(row: usize, cells: &[&[u8]], has_header: bool, survey: &mut Survey) {
    survey.nodes[row].count += 1;
    for (column, &bytes) in cells.iter().enumerate() {
        let known = survey.nodes[row].children.get(column).copied();
        let Some(node) = known.or_else(|| if has_header { None } else { add_position(row, column, survey) }) else {
            return;
        };
        survey.add_value(node, Value { kind: ValueKind::Text, bytes });
    }
}
