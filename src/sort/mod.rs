//! Orders one list of records by their key bytes: in memory, or as runs and a merge.
//!
//! No key of a list may be a proper prefix of another. Every key encoding ends itself, so this holds for records.

mod item;
mod merge;
mod order;
mod sorter;

pub(crate) use item::{Block, Body, Item};
pub(crate) use merge::Merge;
pub(crate) use order::Order;
pub(crate) use sorter::Sorter;
