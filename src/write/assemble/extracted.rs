//! The one list of an input whose records are handed to a collector.

use crate::error::{Error, ErrorCode, Result};
use crate::format::{Family, is_blank};
use crate::order::{Block, Body};
use crate::read::program::Program;
use crate::write::arrange::RecordChunk;

/// Some records of a list that is sorted.
pub(crate) struct Arrival {
    /// Sorted, cut, and with ordinals from 0.
    pub block: Block,
    /// How many records it stands for.
    pub count: u64,
}

/// Receives the records of the extracted list, in input order, on whichever worker's turn it is.
pub(crate) trait Collector: Send {
    /// Takes records of a joined list.
    fn take(&mut self, _arrival: Arrival) -> Result<()> {
        Err(Error::defect("a joined list has nowhere to go"))
    }

    /// Takes records of any other list, bad ones too. Their bad key parts are null.
    fn take_chunk(&mut self, _chunk: RecordChunk) -> Result<()> {
        Err(Error::defect("a list in input order has nowhere to go"))
    }

    /// Takes a bad record of a joined list, as it was read.
    fn set_aside(&mut self, _record: Body<'_>) -> Result<()> {
        Err(Error::defect("a bad record has nowhere to go"))
    }

    /// The memory that [`Self::spill`] would free.
    fn held(&self) -> usize;

    fn spill(&mut self) -> Result<()>;
}

/// Checks that the extracted records are one list.
#[derive(Default)]
pub(crate) struct OneList {
    /// The depth of its list parent, once it has begun.
    depth: Option<usize>,
    is_closed: bool,
    /// Something that is no separator has followed its last record.
    is_interrupted: bool,
}

impl OneList {
    /// Notes places of the list in the list parent at `depth`.
    pub fn add_places(&mut self, depth: usize, is_joined: bool) -> Result<()> {
        if self.is_closed || *self.depth.get_or_insert(depth) != depth {
            let purpose = if is_joined { "inputs are joined at" } else { "Complex Sort orders" };
            let problem = format!("the path matches a second list here, but {purpose} one list");
            return Err(Error::new(ErrorCode::AmbiguousList, problem).with_hint("give a path that matches one"));
        }
        if is_joined && self.is_interrupted {
            let problem =
                "something stands between this record and the one before it, and has no place in a joined list";
            let hint = "sort each input on its own, give a path that matches it too, or add ⟦with *⟧ to move it with the record above";
            return Err(Error::new(ErrorCode::AmbiguousList, problem).with_hint(hint));
        }
        Ok(())
    }

    /// Notes text that is outside all extracted records.
    pub fn add_text(&mut self, text: &[u8], program: &Program) {
        let is_delimiter = |byte| program.format.family() == Family::Rows && program.delimiters.contains(&byte);
        let is_filler = |&byte: &u8| is_blank(byte) || is_delimiter(byte);
        if self.depth.is_some() && !self.is_interrupted {
            self.is_interrupted = !text.iter().all(is_filler);
        }
    }

    /// Notes a record of another list that is outside all extracted records.
    pub fn add_other_record(&mut self) {
        self.is_interrupted = self.depth.is_some();
    }

    pub fn close_list_parent(&mut self, depth: usize) {
        self.is_closed |= self.depth == Some(depth);
    }
}
