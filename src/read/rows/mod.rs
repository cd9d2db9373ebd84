//! Scans formats that are made of rows, which need no matcher: a field is a cell, and a path is made of row types.

mod scanner;
mod table;

pub(super) use scanner::TableScanner;
pub(super) use table::Table;
