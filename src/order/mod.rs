//! Orders one list of records by their key bytes: in memory, or as runs and a merge.
//!
//! No key of a list may be a proper prefix of another. Every key encoding ends itself, so this holds for records.

mod in_order;
mod item;
mod key_sort;
mod merge;
mod sorter;
pub(crate) mod store;

pub(crate) use in_order::in_order;
pub(crate) use item::{Block, Body, Item};
pub(crate) use key_sort::KeySorter;
pub(crate) use merge::Merge;
pub(crate) use sorter::Sorter;
