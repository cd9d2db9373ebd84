//! The commands and their arguments. The doc comments are the help.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::flags::{InputFlags, JobFlags, ModeFlags, OutputFlags, one_of};
use crate::help;
use crate::key_flags::KeyFlags;

/// Sorts the records inside nested XML, JSON, JSON Lines, CSV, fixed width and EDI, changing no byte
#[derive(Parser)]
#[command(name = "nestsort", version, max_term_width = 110, before_help = help::EXAMPLES, after_help = help::EXIT_CODES)]
#[command(help_template = help::TEMPLATE, mut_subcommands = |command| command.help_template(help::TEMPLATE))]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print errors and notices as text, or each as one line of JSON
    #[arg(long, value_name = "HOW", default_value = "text", global = true, overrides_with = "message_format")]
    pub message_format: MessageFormat,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum MessageFormat {
    Text,
    Json,
}

#[derive(Subcommand)]
pub enum Command {
    /// Sort records within their parents, at any level
    #[command(before_help = help::SORT_EXAMPLES, after_help = help::KEY_WORDS)]
    Sort(Sort),
    /// Order a flat list from its links, so that each record's children follow it
    #[command(before_help = help::COMPLEX_EXAMPLES, after_help = help::KEY_WORDS)]
    Complex(Complex),
    /// Print each JSON Lines record after its key in hexadecimal, for another sorter
    #[command(before_help = help::EMIT_KEYS_EXAMPLES, after_help = help::KEY_WORDS)]
    EmitKeys(EmitKeys),
    /// Report every problem of a job file
    #[command(before_help = help::VALIDATE_EXAMPLES)]
    Validate(Validate),
    /// Show the records and fields of a file, or print a job to start from
    #[command(before_help = help::INSPECT_EXAMPLES)]
    Inspect(Inspect),
    /// Print a shell's completion script
    #[command(before_help = help::COMPLETIONS_EXAMPLES)]
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
    /// Print a manual page
    #[command(before_help = help::MAN_EXAMPLES)]
    Man {
        /// The command whose page to print, instead of the overview
        command: Option<String>,
    },
}

impl Command {
    pub fn has_job_file(&self) -> bool {
        match self {
            Self::Sort(Sort { job, .. })
            | Self::Complex(Complex { job, .. })
            | Self::EmitKeys(EmitKeys { job, .. })
            | Self::Validate(Validate { job, .. }) => job.job.is_some(),
            Self::Inspect(_) | Self::Completions { .. } | Self::Man { .. } => false,
        }
    }
}

#[derive(Args)]
pub struct Sort {
    /// The files to read, which are joined into one result. None, or -, is standard input
    #[arg(value_name = "FILE", default_value = "-", hide_default_value = true)]
    pub inputs: Vec<PathBuf>,
    #[command(flatten)]
    pub keys: KeyFlags,
    #[command(flatten)]
    pub output: OutputFlags,
    #[command(flatten)]
    pub mode: ModeFlags,
    #[command(flatten)]
    pub set_aside: SetAsideFlags,
    /// Write the outermost records that --unique or --limit dropped here
    #[arg(long, value_name = "FILE", conflicts_with = "check")]
    pub dropped: Option<PathBuf>,
    #[command(flatten)]
    pub job: JobFlags,
}

#[derive(Args)]
pub struct EmitKeys {
    /// The JSON Lines files to read. None, or -, is standard input
    #[arg(value_name = "FILE", default_value = "-", hide_default_value = true)]
    pub inputs: Vec<PathBuf>,
    #[command(flatten)]
    pub keys: KeyFlags,
    #[command(flatten)]
    pub output: OutputFlags,
    #[command(flatten)]
    pub job: JobFlags,
}

#[derive(Args)]
pub struct Complex {
    /// The file to read; several with --in-place or --check. None, or -, is standard input
    #[arg(value_name = "FILE", default_value = "-", hide_default_value = true)]
    pub inputs: Vec<PathBuf>,
    #[command(flatten)]
    pub links: LinkFlags,
    #[command(flatten)]
    pub output: OutputFlags,
    #[command(flatten)]
    pub mode: ModeFlags,
    #[command(flatten)]
    pub set_aside: SetAsideFlags,
    #[command(flatten)]
    pub job: JobFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Links")]
pub struct LinkFlags {
    /// Where the flat list is [default: the top list]
    #[arg(long, value_name = "PATH", conflicts_with = "job")]
    pub at: Option<String>,
    /// The field with a record's id, instead of __ID; or its parts, as in 'company;account'. With 'id(optional)', a
    /// record may lack one. Implies --links-only
    #[arg(long, value_name = "FIELD")]
    pub id: Option<String>,
    /// The field with its parent's id, instead of __ParentID; or its parts. Repeatable with --graph. Implies --links-only
    #[arg(long, value_name = "FIELD")]
    pub parent: Vec<String>,
    /// Allow several parents for one record, and several records for one id. Each record follows all of its parents
    #[arg(long)]
    pub graph: bool,
    /// Put every record after its children, as for deleting or rolling up
    #[arg(long)]
    pub children_first: bool,
    /// What records are whose parent is no record's id [default: unmatched]
    #[arg(long, value_name = "WHAT", value_parser = one_of::<nestsort::Orphans>(&["unmatched", "roots"]))]
    pub orphans: Option<nestsort::Orphans>,
    /// Take a record that names itself as its parent for a root
    #[arg(long)]
    pub self_root: bool,
    /// The keys that order siblings, instead of __Sequence
    #[arg(long, value_name = "KEYS", conflicts_with = "job")]
    pub by: Vec<String>,
    /// A parent id that marks a root, instead of 0. Repeatable. A null parent always does
    #[arg(long, value_name = "TEXT", allow_negative_numbers = true)]
    pub root: Vec<String>,
    /// Do not require __Type, __Name and __Variant
    #[arg(long)]
    pub links_only: bool,
    /// A TOML or JSON file that says which __Type may stand where
    #[arg(long, value_name = "FILE")]
    pub schema: Option<PathBuf>,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Setting records aside")]
pub struct SetAsideFlags {
    /// Write bad or unmatched records here, unchanged. Without this, they stop the run
    #[arg(long, value_name = "FILE", conflicts_with = "check")]
    pub errors: Option<PathBuf>,
    /// Write a CSV that says why each of those records was set aside
    #[arg(long, value_name = "FILE", conflicts_with = "check")]
    pub reasons: Option<PathBuf>,
    /// Fail, changing no file, if more than N records would be set aside
    #[arg(long, value_name = "N")]
    pub max_errors: Option<u64>,
}

#[derive(Args)]
#[command(mut_arg("job", |job| job.long(None).value_name("JOB").required(true).help_heading(None).help("The job file")))]
pub struct Validate {
    /// Print the problems to standard output, as a JSON list
    #[arg(long)]
    pub json: bool,
    /// Also run the job on this file, writing nothing
    #[arg(long, value_name = "FILE")]
    pub against: Option<PathBuf>,
    #[command(flatten)]
    pub job: JobFlags,
}

#[derive(Args)]
pub struct Inspect {
    /// The file to read. None, or -, is standard input
    #[arg(value_name = "FILE", default_value = "-", hide_default_value = true)]
    pub file: PathBuf,
    /// Print a job with every field and its type, in which only the keys have to be numbered
    #[arg(long)]
    pub print_job: bool,
    /// Print the outline as JSON
    #[arg(long, conflicts_with = "print_job")]
    pub json: bool,
    #[command(flatten)]
    pub input: InputFlags,
}

#[test]
fn the_flags_are_consistent() {
    <Cli as clap::CommandFactory>::command().debug_assert();
}
