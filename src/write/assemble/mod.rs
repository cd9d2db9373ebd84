//! Follows the scripts of batches in input order, and puts together the nodes that are too large for one.
//!
//! Each open record that moves has a *frame* with its bytes so far. So has each list parent of such records: a [`Template`] of
//! its text and places, and a sorter for each list. A frame that closes is written into the one around it. With no
//! frame open, bytes go straight to the outlet.

mod assembler;
mod extracted;
mod list_parent;
mod output;
mod surroundings;
mod template;

pub(crate) use assembler::Assembler;
pub(crate) use extracted::{Arrival, Collector, OneList};
pub(crate) use list_parent::Survivors;
pub(crate) use output::{Output, write_by_rank, write_out};
pub(crate) use surroundings::{Surroundings, Syntax};
pub(crate) use template::Template;

use crate::error::{Error, Result};
use crate::order::store::{Destination, Rope};

/// A destination that may be able to keep places free for the extracted list.
pub(crate) trait Outlet: Destination {
    fn put_places(&mut self, _transaction: usize, _separator: &[u8], _count: u64) -> Result<()> {
        Err(Error::data("the list that is joined lies inside a record that moves; write out its whole path"))
    }

    /// The memory that [`Self::spill`] would free.
    fn held(&self) -> usize {
        0
    }

    fn spill(&mut self) -> Result<()> {
        Ok(())
    }
}

impl Outlet for Rope<'_> {}
