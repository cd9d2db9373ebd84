//! Sorts the records inside nested XML, JSON, JSON Lines and CSV, changing no byte.

mod arrange;
mod assemble;
mod batch;
mod complex;
mod engine;
mod error;
mod format;
mod inspect;
mod io;
mod job;
mod key;
mod keying;
mod matcher;
mod message;
mod path;
mod program;
mod scan;
mod sort;
mod store;

pub use complex::{ComplexOutputs, Reason, complex};
pub use engine::{Counts, Report, check, emit_keys, sort, sort_inputs};
pub use error::{Error, ErrorKind, Place, Problem, ProblemCode, Result};
pub use inspect::{Outline, inspect};
pub use io::{Input, OutputFile, Outputs, Tee};
pub use job::{
    Comments, ComplexSettings, Delimiter, Envelope, FieldSpec, Format, InputSettings, Job, JobBuilder, JobSpec,
    Nesting, Overrides, RecordOrdering, Resources, Size, TransactionSpec, json_schemas,
};
pub use key::{Aggregate, DecimalMark, Direction, Invalid, KeyType, Nulls};
pub use message::printable;
