//! Does all the sorting that one batch allows, on any thread.
//!
//! A *settled* node lies whole in the batch and is small: its lists are sorted on the spot, by an [`Arrangement`].
//! What is around such nodes becomes [`OutputOps`] for the assembler.

mod arrangement;
mod block;
mod chunk;
mod cut;
mod ops;

pub(crate) use arrangement::{Arrangement, Changes, SmallListLimits};
pub(crate) use chunk::{ChunkText, RecordChunk};
pub(crate) use cut::Cut;
pub(crate) use ops::{OutputOp, OutputOps, Places, ViewOfInput};
