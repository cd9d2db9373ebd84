//! Sorts the records inside nested XML, JSON, JSON Lines and CSV, changing no byte.

mod error;
mod format;
mod io;
mod job;
mod key;
mod message;
mod path;

pub use error::{Error, ErrorKind, Place, Problem, ProblemCode, Result};
pub use io::{Input, OutputFile, Outputs, Tee};
