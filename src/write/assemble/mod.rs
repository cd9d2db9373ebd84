//! Carries out the operations of batches in input order, and puts together the nodes that are too large for one.
//!
//! Each open record that moves has a *frame* with its bytes so far. So has each parent of such records: a [`Template`]
//! of its text and places, and a sorter for each list. A frame that closes is written into the one around it. With no
//! frame open, bytes go straight to the outlet.

mod assembler;
mod extracted;
mod list;
mod list_parent;
mod outlet;
mod output;
mod queue;
mod separator;
mod splitter;
mod surroundings;
mod template;

pub(crate) use assembler::Assembler;
pub(crate) use extracted::{Arrival, Collector, OneList};
pub(crate) use list::List;
pub(crate) use outlet::Outlet;
pub(crate) use output::{Output, write_all_out, write_out, write_records};
pub(crate) use queue::RecordQueue;
pub(crate) use splitter::{Share, Splitter};
pub(crate) use surroundings::{ListSyntax, Surroundings};
pub(crate) use template::Template;
