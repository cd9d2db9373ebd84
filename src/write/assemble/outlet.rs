//! Where the assembler's text goes.

use crate::error::{Error, ErrorCode, Result};
use crate::order::store::{Destination, Rope};
use crate::order::{Block, Body};
use crate::write::arrange::{Changes, Places};

/// A destination that may be able to keep places free for records.
pub(crate) trait Outlet: Destination {
    fn put_places(&mut self, _transaction: usize, _separator: &[u8], _count: u64) -> Result<()> {
        Err(Error::new(ErrorCode::AmbiguousList, "the list that is joined lies inside a record that moves")
            .with_hint("write out its whole path"))
    }

    /// Itself, if it sorts and writes the outermost lists.
    fn outermost_lists(&mut self) -> Option<&mut dyn OutermostLists> {
        None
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

/// Takes the lists that lie in no record. `depth` tells their parents apart, and records go to the innermost.
pub(crate) trait OutermostLists {
    fn add_places(&mut self, depth: usize, places: Places, separator: &[u8]) -> Result<()>;

    /// Adds a sorted block, which is what a cut has left of the next `count` sound records.
    fn add_records(&mut self, transaction: usize, block: Block, count: u64) -> Result<()>;

    fn set_aside(&mut self, transaction: usize, record: Body<'_>) -> Result<()>;

    /// Writes the parent at `depth`, if it has places.
    fn close_parent(&mut self, depth: usize, changes: &mut [Changes]) -> Result<()>;
}
