//! The flags that commands share. The doc comments are the help.

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::LazyLock;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueHint};
use nestsort::{Columns, Comments, Delimiter, Envelope, Format, InputSettings, Quote, RecordOrdering, Resources, Size};

/// clap wants words that last as long as the program.
static FORMATS: LazyLock<Vec<&str>> =
    LazyLock::new(|| Format::ALL.iter().map(|format| &*format.to_string().leak()).collect());

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// Write to this file, which appears whole or not at all. Repeatable; - is standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Vec<PathBuf>,
    /// Write the counts of records read, moved and dropped to this file, as JSON
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
}

#[derive(Args, Default)]
pub struct ModeFlags {
    /// Replace each input with its own result. A file that is in order is not touched
    #[arg(short, long, conflicts_with = "output")]
    pub in_place: bool,
    /// Write nothing; exit with 1 if an input is out of order
    #[arg(long, conflicts_with_all = ["output", "report", "in_place"])]
    pub check: bool,
}

#[derive(Args)]
pub struct JobFlags {
    /// Take the keys and settings from this TOML or JSON file. Other flags override its settings
    #[arg(long, value_name = "FILE", help_heading = "Job")]
    pub job: Option<PathBuf>,
    #[command(flatten)]
    pub input: InputFlags,
    #[command(flatten)]
    pub resources: ResourceFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Input")]
pub struct InputFlags {
    /// The format, if neither the extension nor the first character shows it
    #[arg(long, value_parser = one_of::<Format>(&FORMATS))]
    format: Option<Format>,
    /// The encoding of an input with no byte order mark, such as windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// A text that counts as null, such as NULL. Repeatable
    #[arg(long, value_name = "TEXT", allow_negative_numbers = true)]
    null: Vec<String>,
    /// CSV: the character between cells, or the word tab
    #[arg(long, value_name = "CHAR")]
    delimiter: Option<Delimiter>,
    /// CSV: whether a quote opens a quoted cell, or is plain text [default: double]
    #[arg(long, value_name = "HOW", value_parser = one_of::<Quote>(&["double", "none"]))]
    quote: Option<Quote>,
    /// CSV: there is a header row
    #[arg(long, conflicts_with = "no_header")]
    header: bool,
    /// CSV: there is no header row; fields are #1, #2 and so on
    #[arg(long)]
    no_header: bool,
    /// CSV, fixed: leave N rows in place above the header or data
    #[arg(long, value_name = "N")]
    skip: Option<usize>,
    /// CSV, fixed: leave the last N rows in place
    #[arg(long, value_name = "N")]
    footer: Option<usize>,
    /// CSV, fixed: column N, or the characters N-M, hold each row's type, and paths are made of types
    #[arg(long, value_name = "N")]
    type_column: Option<Columns>,
    /// Fixed width without line ends: each record has N characters
    #[arg(long, value_name = "N")]
    record_length: Option<usize>,
    /// XML: bind a prefix that paths use to a namespace. Repeatable
    #[arg(long, value_name = "PREFIX=URI", value_parser = binding)]
    ns: Vec<(String, String)>,
    /// XML: whether comments move with their records [default: move]
    #[arg(long, value_name = "WHAT", value_parser = one_of::<Comments>(&["move", "stay"]))]
    comments: Option<Comments>,
    /// Several inputs: one sort of all records, input after input, or one from each in turn [default: ordered]
    #[arg(long, value_name = "HOW")]
    #[arg(value_parser = one_of::<RecordOrdering>(&["ordered", "all-records", "first-record"]))]
    record_ordering: Option<RecordOrdering>,
    /// Several inputs: whether all must agree in what surrounds the records, or the first gives it [default: same]
    #[arg(long, value_name = "WHOSE", value_parser = one_of::<Envelope>(&["same", "first"]))]
    envelope: Option<Envelope>,
}

// The last of a repeated flag counts, so that a wrapper script can add its own.
#[derive(Args)]
#[command(next_help_heading = "Resources")]
pub struct ResourceFlags {
    /// Spill to disk past this size, such as 512M [default: NESTSORT_MEMORY, or a quarter of the memory]
    #[arg(long, value_name = "SIZE", overrides_with = "memory")]
    memory: Option<Size>,
    /// Also spill a list once it holds N records
    #[arg(long, value_name = "N", overrides_with = "max_records")]
    max_records: Option<u64>,
    /// Use no more temporary files, and merge no more runs, at once
    #[arg(long, value_name = "N", overrides_with = "max_temp_files")]
    max_temp_files: Option<usize>,
    /// Compress what is spilled
    #[arg(long, overrides_with = "compress_temp")]
    compress_temp: bool,
    /// The folder to spill to [default: NESTSORT_TEMP_DIR, or the system's]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, overrides_with = "temp_dir")]
    temp_dir: Option<PathBuf>,
    /// How many threads to use [default: NESTSORT_THREADS, or one per core]
    #[arg(long, value_name = "N", overrides_with = "threads")]
    threads: Option<usize>,
}

/// Lists the words, so that help and completions offer them.
pub fn one_of<T>(words: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = nestsort::Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words).try_map(|word| word.parse::<T>())
}

fn binding(text: &str) -> Result<(String, String), &'static str> {
    let (prefix, uri) = text.split_once('=').ok_or("write PREFIX=URI, as in inv=urn:example:invoice")?;
    Ok((prefix.to_owned(), uri.to_owned()))
}

impl InputFlags {
    pub fn settings(&self) -> InputSettings {
        InputSettings {
            format: self.format,
            encoding: self.encoding.clone(),
            delimiter: self.delimiter,
            header: (self.header || self.no_header).then_some(self.header),
            skip: self.skip,
            footer: self.footer,
            type_column: self.type_column.map(|columns| columns.first),
            type_width: self.type_column.map(|columns| columns.width).filter(|&width| width > 1),
            record_length: self.record_length,
            quote: self.quote,
            null: self.null.clone(),
            namespaces: self.ns.iter().cloned().collect(),
            comments: self.comments,
            record_ordering: self.record_ordering,
            envelope: self.envelope,
        }
    }
}

impl ResourceFlags {
    pub fn settings(&self) -> Resources {
        Resources {
            memory: self.memory,
            max_records: self.max_records,
            max_temp_files: self.max_temp_files,
            compress_temp: self.compress_temp.then_some(true),
            temp_dir: self.temp_dir.clone(),
            threads: self.threads,
        }
    }
}
