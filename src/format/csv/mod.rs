//! Delimited text: rows, cells, and where the header is.

mod header;
mod layout;
mod regular;
mod rows;
mod sample;
mod totals;

pub(crate) use header::Header;
pub(crate) use layout::{DELIMITERS, Layout, Wanted};
pub(crate) use regular::{RegularRows, RowLimits};
pub(crate) use rows::{CsvRows, CsvSyntax};
pub(super) use totals::hint_for_row;
