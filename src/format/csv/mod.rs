//! Delimited text: rows, cells, and where the header is.

mod layout;
mod rows;

pub(crate) use layout::{DELIMITERS, Layout, Wanted};
pub(crate) use rows::{Row, Rows};
