//! Gzip, as inputs and outputs whose names end in `.gz` have it.

mod reader;
mod writer;

pub(super) use reader::GzipReader;
pub(super) use writer::GzipWriter;
