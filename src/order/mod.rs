//! Orders one list of records by their key bytes: in memory, or as runs and a merge.
//!
//! In: records with keys, one by one or in sorted blocks. Out: the same records in order of key, and equal keys in the
//! order of their arrival. It may use `io`, `error` and `machine`.
//!
//! A [`Sorter`] keeps sorted *runs*, in memory or on disk. A [`Merge`] cuts all runs at the same *fences* into ranges of
//! keys, each of which any thread can put in order on its own.
//!
//! No key of a list may be a proper prefix of another. Every key encoding ends itself, so this holds for records.

mod block;
mod in_order;
mod item;
mod key_range;
mod key_sort;
mod merge;
mod run;
mod sorter;
pub(crate) mod store;
#[cfg(target_arch = "x86_64")]
mod vector_sort;

pub(crate) use block::{Block, BlockBuilder};
pub(crate) use in_order::in_order;
pub(crate) use item::{Body, BodyKind, Item};
pub(crate) use key_sort::{KeySorter, MOST_RANKED, ranks};
pub(crate) use merge::Merge;
pub(crate) use sorter::Sorter;
