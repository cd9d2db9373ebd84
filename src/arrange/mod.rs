//! Does all the sorting that one batch allows, on any thread.
//!
//! A *settled* node lies whole in the batch and is small: its lists are sorted on the spot, by an [`Arrangement`].
//! What is around such nodes becomes a [`Script`] for the assembler.

mod arrangement;
mod cut;
mod script;

pub(crate) use arrangement::{Arrangement, Changes, Smallness};
pub(crate) use cut::Cut;
pub(crate) use script::{Instruction, Script};
