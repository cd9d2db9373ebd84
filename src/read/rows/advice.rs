//! The faults of rows that do not fit the job, with their mends.

use std::ops::Range;

use super::row_types::{Candidate, ROOT};
use super::table::Table;
use super::type_name::TypeName;
use crate::error::text::{excerpt, quoted};
use crate::error::{Error, ErrorCode, Fault};
use crate::format::Halt;
use crate::format::rows::{Pick, Row, Rows, Standing};
use crate::read::program::Program;

/// How many segments are read ahead for the names that a job lacks.
const SEGMENTS_AHEAD: usize = 2000;
const MOST_NAMES: usize = 40;

/// Common segments that open a loop, outermost first. None belongs to a later one, or to a segment such as `SVC`.
const LOOP_OPENERS: [&[u8]; 7] = [b"HL", b"CLM", b"CLP", b"INS", b"PO1", b"IT1", b"LIN"];
/// Segments whose loops may hold those.
const OUTER_OPENERS: [&[u8]; 6] = [b"LX", b"ENT", b"CPS", b"SEQ", b"PAC", b"LOC"];

#[cold]
pub(super) fn beyond_header<'a>(table: &Table, rows: &impl Rows<'a>, column: usize, cell: Range<usize>) -> Fault {
    let (at, width, layout) = (cell.start, table.width, table.layout());
    let value = rows.value(cell, &mut Vec::new()).to_vec();
    let cell = format!("the cell {} is in column {}", quoted(&value), column + 1);
    if Some(column) < layout.and_then(|layout| layout.width()) {
        let problem = format!("{cell}, but the header that it is joined under has {width}");
        return Fault::new(ErrorCode::InputsDiffer, at, problem).with_hint("name this input first");
    }
    let titles = layout.and_then(|layout| layout.titles).filter(|_| width == 1);
    let titles = titles.map(|rows| format!(", or add ⟦skip {rows}⟧ if the first row is a title"));
    let error = Error::new(ErrorCode::Malformed, format!("{cell}, but the header has {width}"));
    let mend = format!("put a cell that holds the delimiter in quotes{}", titles.unwrap_or_default());
    error.with_hint(mend).with_value(&value).at_offset(at)
}

#[cold]
pub(super) fn total(row: Row) -> Fault {
    Fault::new(
        ErrorCode::AmbiguousLayout,
        row.start,
        "the last row looks like a total, and would be sorted among the data",
    )
    .with_hint("add ⟦footer 1⟧ to keep it last, or ⟦footer 0⟧ to sort it")
}

#[cold]
pub(super) fn byte_order_mark(row: Row) -> Fault {
    let problem = "this row begins with a byte order mark, which a sort could turn into that of the file";
    Fault::new(ErrorCode::BadEncoding, row.start, problem)
        .with_hint("remove the mark. If this is several files in one, give each as an input of its own")
}

#[cold]
pub(super) fn after_long_gap(row: Row) -> Fault {
    let problem =
        "the blank rows above this row are past the limit of 4 MiB, so the rows above them were taken to be complete";
    Fault::new(ErrorCode::LimitExceeded, row.start, problem).with_hint("remove the blank rows")
}

#[cold]
pub(super) fn shared_record(program: &Program, row: Row, both: [&Candidate; 2]) -> Fault {
    let [first, second] = both.map(|own| quoted(&program.transactions[own.transaction].plan.name));
    let hint = if both.iter().any(|own| own.late_test.is_some()) {
        "a test of later rows cannot tell two transactions apart: sort them in two runs"
    } else {
        "make one path narrower"
    };
    Fault::new(ErrorCode::AmbiguousList, row.start, format!("{first} and {second} both match this record"))
        .with_hint(hint)
}

#[cold]
pub(super) fn may_change_parent(row: Row, own_type: &[u8], type_above: &[u8]) -> Fault {
    let (own_type, type_above) = (quoted(own_type), quoted(type_above));
    let problem = format!(
        "this row of type {own_type} could change its parent: the job sorts the {type_above} above it, which may \
         then end in a row that takes rows of type {own_type}"
    );
    Fault::new(ErrorCode::AmbiguousList, row.start, problem).with_hint("give the two kinds of row different types")
}

#[cold]
pub(super) fn unplaced_row(table: &Table, row: Row, name: &[u8]) -> Fault {
    let (types, shown) = (&table.types, quoted(name));
    let fault = |problem: String| Fault::new(ErrorCode::AmbiguousList, row.start, problem);
    let is_below_root = |own: &usize| types[*own].parent != ROOT;
    let is_same = |own: &usize| *types[*own].name == *name || TypeName::new(name).is_among(&types[*own].followers);
    let parent = (1..types.0.len()).filter(is_below_root).find(is_same).map(|own| &types[types[own].parent].name);
    table.advised(match parent {
        Some(parent) => fault(format!(
            "this row of type {shown} belongs to no row of type {}: there is none above it, or an unrelated row stands between",
            quoted(parent)
        ))
        .with_hint("if the row above it belongs to that row too, name its type in the path below that one, or in that path's ⟦with⟧"),
        None if name.is_empty() => match table.type_pick {
            Some(Pick::Nth(column)) => fault(format!("this row has no type in column {}", column + 1))
                .with_hint("check ⟦type-column⟧ and ⟦delimiter⟧"),
            _ => fault("this row has no type".to_owned()).with_hint("check ⟦type-column⟧"),
        },
        None => fault(format!("no path names the row type {shown}")).with_hint(format!(
            "add ⟦at {0}⟧ if such rows stand alone, or ⟦at PARENT/{0}⟧ or ⟦with {0}⟧ if they belong to another. \
             A title or a total needs ⟦skip⟧ or ⟦footer⟧",
            excerpt(name)
        )),
    })
}

/// The fault of the last segment, which follows a record of type `above`. It names the others that will follow too.
#[cold]
pub(super) fn unnamed_segment<'a>(table: &Table, rows: &impl Rows<'a>, row: Row, above: usize) -> Halt {
    let (types, mut rows) = (&table.types, rows.clone());
    let bytes = rows.bytes();
    let own = &bytes[rows.type_part(row, Pick::Each)];
    // Those that another record of the list follows are surely not the end of it.
    let (mut names, mut inner, mut is_following) = (vec![own], 0, true);
    for _ in 0..SEGMENTS_AHEAD {
        let next = match rows.next() {
            Ok(Some(next)) if rows.standing() == Standing::Free => &bytes[rows.type_part(next, Pick::Each)],
            Err(Halt::Starved) => return Halt::Starved,
            _ => break,
        };
        if *next == *types[above].name {
            (inner, is_following) = (names.len(), true);
        } else if types.is_in_a_path(next) {
            is_following = false;
        } else if is_following && !names.contains(&next) && !types.is_named(next) && names.len() < MOST_NAMES {
            names.push(next);
        }
    }
    let with = |count: usize| {
        let names = types[above].followers.iter().map(|name| &name[..]).chain(names[..count].iter().copied());
        names.map(excerpt).collect::<Vec<_>>().join("|")
    };
    let (record, outer) = (excerpt(&types[above].name), types.path(types[above].parent));
    let ending = names.get(inner).map(|last| format!("⟦at {outer}/{}⟧", excerpt(last)));
    let openers = LOOP_OPENERS.iter().take_while(|&&opener| *opener != *types[above].name);
    let opener =
        openers.filter(|_| !OUTER_OPENERS.contains(&&types[above].name[..])).find(|own| names[..inner].contains(own));
    let mend = match ending {
        _ if let Some(opener) = opener.map(excerpt) => format!(
            "{opener} stands among the {record}, and opens a loop of its own: write ⟦at {outer}/{opener}/{record}⟧ for the {record} in it"
        ),
        Some(ending) if inner == 0 => {
            format!(
                "add {ending} if it comes after the {record} loops, or ⟦with {}⟧ if those belong to the {record}",
                with(names.len())
            )
        }
        _ => format!(
            "if they belong to each {record}, add ⟦with {}⟧{}. If one opens a loop around several {record}, put it in the path, as in ⟦at {outer}/{}/{record}⟧",
            with(inner),
            ending.map(|ending| format!(", and {ending} if that comes after the loops")).unwrap_or_default(),
            excerpt(own),
        ),
    };
    let problem = format!("this {} follows a sorted {record}, and could belong to it or not", excerpt(own));
    Fault::new(ErrorCode::AmbiguousList, row.start, problem).with_hint(mend).into()
}

/// The fault of a record of type `own`, which the segment `between` parts from the rest of its list.
#[cold]
pub(super) fn parted_list(table: &Table, row: Row, own: usize, between: &[u8]) -> Fault {
    let types = &table.types;
    let (record, outer, between) = (excerpt(&types[own].name), types.path(types[own].parent), excerpt(between));
    let problem =
        format!("a {between} parts this {record} from those above it, so a sort could move it into another loop");
    Fault::new(ErrorCode::AmbiguousList, row.start, problem).with_hint(format!(
        "if each {between} has its own {record} loops, use ⟦at {outer}/{between}/{record}⟧. If it belongs to the \
         {record} above it, name it in ⟦with⟧"
    ))
}
