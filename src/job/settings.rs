//! Settings for input and resources, which flags and job files share.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Columns, Delimiter, Size, words};
use crate::error::{Error, Result};
use crate::format::Format;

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
    /// CSV: whether cells may be quoted.
    pub quote: Option<Quote>,
    /// CSV: whether there is a header row.
    pub header: Option<bool>,
    /// CSV and fixed width: how many rows stay in place above the header or data.
    pub skip: Option<usize>,
    /// CSV and fixed width: how many rows stay in place at the end.
    pub footer: Option<usize>,
    /// Header and detail lines: the column, from 1, that holds each row's type. In fixed width it is the first
    /// character of the type, and a job file may give the first and the last, as in `"1-3"`.
    #[schemars(with = "Option<Columns>")]
    pub type_column: Option<usize>,
    /// Fixed width: how many characters a row's type has. The default is 1.
    #[schemars(range(min = 1))]
    pub type_width: Option<usize>,
    /// Fixed width without line ends: how many characters each record has.
    #[schemars(range(min = 1))]
    pub record_length: Option<usize>,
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
            quote: self.quote.or(below.quote),
            header: self.header.or(below.header),
            skip: self.skip.or(below.skip),
            footer: self.footer.or(below.footer),
            type_column: self.type_column.or(below.type_column),
            type_width: self.type_width.or(below.type_width.filter(|_| self.type_column.is_none())),
            record_length: self.record_length.or(below.record_length),
            null: if self.null.is_empty() { below.null } else { self.null },
            namespaces: below.namespaces.into_iter().chain(self.namespaces).collect(),
            comments: self.comments.or(below.comments),
            record_ordering: self.record_ordering.or(below.record_ordering),
            envelope: self.envelope.or(below.envelope),
        }
    }

    /// Whether rows have types, as far as the settings show.
    pub(crate) fn has_row_types(&self) -> bool {
        self.type_column.is_some() || self.format.is_some_and(|format| format.descriptor().has_row_types)
    }

    /// Whether CSV is read with a header row.
    pub(crate) fn has_header(&self) -> bool {
        self.type_column.is_none() && self.header != Some(false)
    }

    /// Those of the settings that only some formats have which are stated.
    pub(crate) fn for_some_formats(&self) -> impl Iterator<Item = &'static str> {
        let settings = [
            ("delimiter", self.delimiter.is_some()),
            ("quote", self.quote.is_some()),
            ("header", self.header.is_some()),
            ("skip", self.skip.is_some()),
            ("footer", self.footer.is_some()),
            ("type-column", self.type_column.is_some()),
            ("record-length", self.record_length.is_some()),
            ("namespaces", !self.namespaces.is_empty()),
            ("comments", self.comments.is_some()),
        ];
        settings.into_iter().filter_map(|(name, is_stated)| is_stated.then_some(name))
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

/// What a double quote at the start of a CSV cell means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Quote {
    /// It opens a quoted cell, in which a quote is written twice.
    Double,
    /// It is plain text.
    None,
}

/// What becomes of the XML comments next to a record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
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
#[non_exhaustive]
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
#[non_exhaustive]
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
                words::parse(word).map_err(|error| Error::job(error.to_line()))
            }
        }

        impl fmt::Display for $choice {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.serialize(f)
            }
        }
    )*};
}

as_words!(super::Orphans, Format, Quote, Comments, RecordOrdering, Envelope);
