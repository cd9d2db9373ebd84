//! Settings for input and resources, which flags and job files share.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Delimiter, Size, words};
use crate::error::{Error, Result};

/// More threads than this are a typing mistake.
pub(super) const MOST_THREADS: usize = 1024;

/// How to read the input. What is not stated is recognised from the input itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct InputSettings {
    /// The input's format, whatever its extension.
    pub format: Option<Format>,
    /// The input's encoding, such as `windows-1252` or `utf-16le`.
    pub encoding: Option<String>,
    /// CSV: the character between cells.
    pub delimiter: Option<Delimiter>,
    /// CSV: whether there is a header row.
    pub header: Option<bool>,
    /// CSV: how many rows stay in place above the header or data.
    pub skip: Option<usize>,
    /// CSV: how many rows stay in place at the end.
    pub footer: Option<usize>,
    /// CSV with header and detail lines: the column, from 1, that holds each row's type.
    #[schemars(range(min = 1))]
    pub type_column: Option<usize>,
    /// Texts that count as null, such as `NULL` or `n/a`.
    pub null: Vec<String>,
    /// XML: the namespace URI of each prefix that paths use.
    pub namespaces: IndexMap<String, String>,
    /// XML: whether comments move with their records.
    pub comments: Option<Comments>,
    /// How the outermost lists of several inputs become one.
    pub record_ordering: Option<RecordOrdering>,
    /// Which of several inputs gives what surrounds the joined list.
    pub envelope: Option<Envelope>,
}

impl InputSettings {
    /// These settings, with those of `below` wherever they say nothing. Namespaces are taken prefix by prefix.
    pub fn or(self, below: Self) -> Self {
        Self {
            format: self.format.or(below.format),
            encoding: self.encoding.or(below.encoding),
            delimiter: self.delimiter.or(below.delimiter),
            header: self.header.or(below.header),
            skip: self.skip.or(below.skip),
            footer: self.footer.or(below.footer),
            type_column: self.type_column.or(below.type_column),
            null: if self.null.is_empty() { below.null } else { self.null },
            namespaces: below.namespaces.into_iter().chain(self.namespaces).collect(),
            comments: self.comments.or(below.comments),
            record_ordering: self.record_ordering.or(below.record_ordering),
            envelope: self.envelope.or(below.envelope),
        }
    }

    /// Whether CSV is read with a header row.
    pub(crate) fn has_header(&self) -> bool {
        self.type_column.is_none() && self.header != Some(false)
    }
}

/// What a run may use. These never change the result.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Resources {
    /// The budget past which lists spill to disk. The default is a quarter of what the machine or container allows.
    pub memory: Option<Size>,
    /// Also spill a list once it holds this many records.
    #[schemars(range(min = 1))]
    pub max_records: Option<u64>,
    /// Use no more temporary files, and merge no more runs, at once.
    #[schemars(range(min = 2))]
    pub max_temp_files: Option<usize>,
    /// Compress what is spilled.
    pub compress_temp: Option<bool>,
    /// The folder to spill to. In a job file, the path starts at that file's folder.
    pub temp_dir: Option<PathBuf>,
    /// How many threads to use. The default is one per core.
    #[schemars(range(min = 1, max = MOST_THREADS))]
    pub threads: Option<usize>,
}

impl Resources {
    /// These settings, with those of `below` wherever they say nothing.
    pub fn or(self, below: Self) -> Self {
        Self {
            memory: self.memory.or(below.memory),
            max_records: self.max_records.or(below.max_records),
            max_temp_files: self.max_temp_files.or(below.max_temp_files),
            compress_temp: self.compress_temp.or(below.compress_temp),
            temp_dir: self.temp_dir.or(below.temp_dir),
            threads: self.threads.or(below.threads),
        }
    }
}

/// The syntax of an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// One XML document.
    Xml,
    /// One JSON value, or a series of objects.
    Json,
    /// One JSON value per line.
    Jsonl,
    /// Delimited rows.
    Csv,
}

/// What becomes of the XML comments next to a record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Comments {
    /// A record takes along the comments directly above it, and the one that ends its last line.
    #[default]
    Move,
    /// Every comment stays where it is.
    Stay,
}

/// How the outermost lists of several inputs become one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum RecordOrdering {
    /// One stable sort of all records.
    #[default]
    Ordered,
    /// Input after input.
    AllRecords,
    /// One record from each input in turn.
    FirstRecord,
}

/// Which of several inputs gives what surrounds the joined list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Envelope {
    /// All inputs must agree in it.
    #[default]
    Same,
    /// The first input with records gives it.
    First,
}

/// Reads and prints each type as the word that a job file has for it.
macro_rules! as_words {
    ($($choice:ty),*) => {$(
        impl FromStr for $choice {
            type Err = Error;

            fn from_str(word: &str) -> Result<Self> {
                words::parse(word).map_err(|complaint| Error::job(complaint.message))
            }
        }

        impl fmt::Display for $choice {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.serialize(f)
            }
        }
    )*};
}

as_words!(Format, Comments, RecordOrdering, Envelope);
