//! Scans the formats that are made of rows. They need no matcher: a field is a cell, and a path is made of row types.
//!
//! In: a program and the rows of an input. Out: batches. A [`Table`] binds the program to one input, and a
//! [`TableScanner`] finds each row's place among the open rows and reads its fields.

mod advice;
mod cells;
mod columns;
mod footer;
mod nesting;
mod regular;
mod row_format;
mod row_types;
mod scanner;
mod selector;
mod table;
mod type_name;
mod values;

pub(super) use scanner::TableScanner;
pub(super) use table::Table;
