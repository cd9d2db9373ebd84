//! Sorts the records inside XML, JSON, JSON Lines, CSV, fixed-width and EDI files, changing no byte.
//!
//! Records are exchanged among their own places, each list within its parent, and all else stays as it was. What cannot
//! be ordered with certainty is an [`Error`] with its place. The library never prints, exits or panics on any input.
//!
//! ```
//! use nestsort::Job;
//!
//! let job = Job::builder().at("orders").by("customer").at("orders/lines").by("qty(d)").build()?;
//! let input = r#"{"orders": [{"customer": "Moss", "lines": [{"qty": 9.0}, {"qty": 10}]}, {"customer": "Alder"}]}"#;
//!
//! let mut output = Vec::new();
//! let report = nestsort::sort(&job, input.as_bytes(), &mut output)?;
//!
//! let sorted = r#"{"orders": [{"customer": "Alder"}, {"customer": "Moss", "lines": [{"qty": 10}, {"qty": 9.0}]}]}"#;
//! assert_eq!(output, sorted.as_bytes());
//! assert_eq!(report.transactions["orders/lines"].moved, 2);
//! # Ok::<(), nestsort::Error>(())
//! ```
//!
//! # Say what to sort
//!
//! A [`Job`] names *transactions*, the kinds of record such as Order and Line, each with a path and keys. It is checked
//! once, with all of its [problems](Error::problems) reported together, and can then run on any number of inputs.
//!
//! | From | Call |
//! |---|---|
//! | Paths and keys, as on the command line | [`Job::builder`], or [`Job::complex`] for a list linked by ids |
//! | A job file | [`Job::from_file`], [`Job::from_toml`], [`Job::from_json`] |
//! | The types of a job file | [`Job::new`] with a [`JobSpec`] |
//! | An unknown file | [`inspect`](inspect()), whose [`Outline`] prints a job to start from |
//!
//! [`InputSettings`] say what cannot be recognised from an input, and [`Resources`] limit memory and threads.
//!
//! # Stream it
//!
//! These calls use all cores, and take an input of any size in bounded memory. Each returns a [`Report`].
//!
//! | Call | Does |
//! |---|---|
//! | [`sort`](sort()) | Sorts from a reader to a writer |
//! | [`sort_inputs`] | The same for named [`Input`]s, which may be files or gzip. Several are joined |
//! | [`sort_apart`] | The same, with [outputs](SortOutputs) for the records that are bad or dropped |
//! | [`check`](check()) | Fails if a sort would change the input |
//! | [`complex`](complex()) | Orders a flat list so that every record is followed by its children, and sets aside the unmatched |
//! | [`emit_keys`] | Prints each record with its key, for another system to sort |
//!
//! [`Files`] runs these on named files as the program does: in place, or to [`Sink`]s that appear whole or not at all.
//! A [`Monitor`], given to [`Job::with_monitor`], shows the progress of a run and cancels it from another thread.
//!
//! # Or hold it in memory
//!
//! [`sort_slice`] sorts Rust values in place, and [`sorted_indices`] gives their order.
//!
//! A [`Dataset`] is [read](Dataset::read) from bytes, made [from any `Serialize` value](Dataset::from_value) or
//! [built](Dataset::builder) record by record. Then it is [sorted](Dataset::sort), walked through its [`Transaction`]s
//! and [`Record`]s, and [written](Dataset::write) or [turned into a type](Dataset::deserialize).
//!
//! # Features
//!
//! `cli`, which is on by default, builds the `nestsort` program. For the library alone, set `default-features = false`.
//!
//! `overlapped-lists` lets [`Dataset::deserialize`] read XML whose lists are interleaved. It is off because it turns on
//! quick-xml's feature of that name for the whole program.

mod dataset;
mod engine;
mod error;
mod format;
mod io;
mod job;
mod key;
mod machine;
mod message;
mod monitor;
mod ops;
mod order;
mod read;
mod report;
mod write;

pub use dataset::{Dataset, DatasetBuilder, Record, Transaction, sort_slice, sorted_indices};
pub use error::{Error, ErrorCode, ErrorKind, Place, Problem, ProblemCode, Result};
pub use io::{Input, OutputFile, Outputs, Sink};
pub use job::{
    Columns, Comments, ComplexSettings, Delimiter, Envelope, Field, FieldSpec, FieldTest, Format, InputSettings, Job,
    JobBuilder, JobSpec, Key, Nesting, Orphans, Overrides, Quote, RecordOrdering, Resources, Size, TransactionSpec,
};
pub use key::{Aggregate, DecimalMark, Direction, Invalid, KeyType, Nulls};
pub use message::{Level, Message, MessageCode, NoticeCode};
pub use monitor::{Monitor, Phase, Progress};
pub use ops::{
    ComplexOutputs, FieldOutline, Files, Outcome, Outline, Reason, SortOutputs, TransactionOutline, check, complex,
    emit_keys, emit_keys_of_part, inspect, inspect_with_monitor, sort, sort_apart, sort_inputs,
};
pub use read::PartSummary;
pub use report::{Counts, InvalidValues, Report};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[allow(rustdoc::invalid_codeblock_attributes, reason = "tests/suite/cli/docs.rs reads file=NAME after a language")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryManual;

#[cfg(doctest)]
#[doc = include_str!("../tests/data/0.1.0/library.md")]
struct ReleasedLibraryManual;
