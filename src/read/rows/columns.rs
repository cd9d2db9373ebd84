//! Finds the columns of CSV that a job names.

use super::selector::{CellStep, Keep, RowPart, Selector, Selectors};
use crate::error::text::quoted;
use crate::error::{Error, ErrorCode, Fault, Result};
use crate::format::Halt;
use crate::format::csv::{Header, Layout, Wanted};
use crate::format::rows::Pick;
use crate::job::{InputSettings, Quote};
use crate::read::Document;

fn column(selector: &Selector) -> Option<&CellStep> {
    if let RowPart::Cells(steps) = &selector.target { steps.first() } else { None }
}

fn column_name(selector: &Selector) -> Option<&str> {
    column(selector)?.name.as_deref()
}

/// Reads the layout from the document's head. The selectors `unread` only have to exist, so they find no header.
pub(super) fn detect(
    document: &mut Document<'_>,
    selectors: &Selectors,
    unread: &[usize],
    settings: &InputSettings,
) -> Result<Layout> {
    let (all, has_header) = (&selectors.all, settings.has_header());
    let required = all.iter().enumerate().filter_map(|(at, own)| Some((at, column_name(own)?, own.if_absent?)));
    if let Some((_, name, _)) = required.clone().next().filter(|_| !has_header) {
        return Err(Error::job(format!("with no header row there is no column {}", quoted(name)))
            .with_hint("name columns as #1, #2"));
    }
    let names_nothing = !all.is_empty() && all.iter().all(|own| column_name(own).is_none());
    let is_header_unsaid = has_header && settings.header.is_none() && names_nothing;
    let unsaid = || {
        Error::job("the job names no column, so it is not certain whether there is a header row")
            .with_hint("add ⟦header true⟧ or ⟦header false⟧")
    };
    if is_header_unsaid && all.iter().all(|own| column(own).is_some_and(|step| step.picks != [Pick::Each])) {
        return Err(unsaid());
    }
    let has_tabs = document.is_named_tsv && document.head().0.contains(&b'\t');
    let optional = all.iter().filter(|own| has_header && own.if_absent.is_none());
    let wanted = Wanted {
        delimiter: settings.delimiter.map(|delimiter| delimiter.byte()).or(has_tabs.then_some(b'\t')),
        has_quotes: settings.quote.map(|quote| quote == Quote::Double),
        skip: settings.skip,
        has_header,
        is_encoding_named: document.encoding.is_named(),
        required: required.filter(|(at, ..)| !unread.contains(at)).map(|(_, name, mend)| (name, mend)).collect(),
        optional: optional.filter_map(column_name).collect(),
    };
    let layout = from_head(document, |head, is_last| Layout::detect(head, is_last, &wanted))?;
    if is_header_unsaid { Err(unsaid()) } else { Ok(layout) }
}

/// What `read` finds in the document's head, which grows for as long as it is too short.
pub(super) fn from_head<T>(document: &mut Document<'_>, read: impl Fn(&[u8], bool) -> Result<T, Halt>) -> Result<T> {
    loop {
        let (head, is_last) = document.head();
        let fault = match read(crate::format::rows::before_ctrl_z(head), is_last) {
            Ok(found) => return Ok(found),
            Err(Halt::Fault(fault)) => fault,
            Err(Halt::Starved) if document.grow_head() => continue,
            Err(Halt::Starved) => {
                Fault::new(ErrorCode::LimitExceeded, 0, "the rows above the data are past the limit of 16 MiB")
                    .with_hint("look for a quote that is left open")
            }
        };
        return Err(document.refuse(fault));
    }
}

/// Fails if a column after the first must exist.
pub(super) fn expect_one_column(selectors: &Selectors) -> Result<()> {
    let required = selectors.all.iter().filter(|own| own.if_absent.is_some()).filter_map(column);
    match required.flat_map(|step| &step.picks).find(|pick| matches!(pick, Pick::Nth(1..))) {
        Some(Pick::Nth(at)) => Err(Error::new(ErrorCode::FieldNotFound, format!("there is no column #{}", at + 1))),
        _ => Ok(()),
    }
}

/// Gives each column that is named its places in the header.
pub(super) fn bind(selectors: &mut Selectors, header: Option<&Header>) -> Result<(), Fault> {
    for Selector { target, if_absent, .. } in &mut selectors.all {
        let RowPart::Cells(steps) = target else { continue };
        let [CellStep { name: Some(name), picks, keep }] = &mut steps[..] else { continue };
        let found = header.map(|header| header.find(name)).unwrap_or_default();
        let chosen = match *keep {
            Keep::Position(position) => Some(found.get(position - 1)),
            Keep::FromEnd(position) => Some(found.iter().nth_back(position - 1)),
            Keep::All | Keep::Passing(_) => None,
        };
        *picks = found.iter().filter(|&at| chosen.is_none_or(|own| own == Some(at))).map(|&at| Pick::Nth(at)).collect();
        if chosen.is_some() {
            *keep = Keep::All;
        }
        if let Some(mend) = if_absent.filter(|_| picks.is_empty()) {
            let (name, count) = (quoted(name), found.len());
            return Err(match count {
                0 => Fault::new(ErrorCode::FieldNotFound, 0, format!("there is no column {name}")).with_hint(mend),
                _ => Fault::new(
                    ErrorCode::FieldNotFound,
                    0,
                    format!("the header has the column {name} only {count} times"),
                )
                .with_hint("leave out the position, or give a smaller one"),
            });
        }
    }
    Ok(())
}

/// Fails if a test has only alternatives that name columns, and the header has none of them.
pub(super) fn expect_tested(selectors: &Selectors) -> Result<(), Fault> {
    for test in selectors.tests.iter().filter(|test| !test.is_known) {
        let names: Option<Vec<_>> = test.alternatives.iter().map(|&own| column_name(&selectors.all[own])).collect();
        if let Some((names, mend)) = names.zip(test.if_absent) {
            let names = names.into_iter().map(quoted).collect::<Vec<_>>().join(" or ");
            return Err(Fault::new(ErrorCode::FieldNotFound, 0, format!("there is no column {names}")).with_hint(mend));
        }
    }
    Ok(())
}

/// Whether a field is known to exist before any row is read.
pub(super) fn is_known(selector: &Selector, header: Option<&Header>) -> bool {
    let is_in_header = |pick: &Pick| match *pick {
        Pick::Nth(at) => header.is_some_and(|header| at < header.width()),
        Pick::Each => true,
        Pick::Characters(..) => false,
    };
    selector.rows.is_empty() && column(selector).is_none_or(|step| step.picks.iter().any(is_in_header))
}
