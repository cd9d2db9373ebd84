//! Runs the library in the many ways that must all give one result.

use std::fmt;
use std::io::{self, Read};

use nestsort::{ErrorKind, Input, Job, JobBuilder, Report, Resources, Result, Size};
use serde_json::{Map, Value, json};

/// An input, whose name tells its format.
#[derive(Clone)]
pub struct File {
    pub name: String,
    pub bytes: Bytes,
}

/// Bytes that a failed assertion shows as text.
#[derive(Clone, PartialEq, Eq)]
pub struct Bytes(pub Vec<u8>);

impl File {
    pub fn new(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.to_owned(), bytes: Bytes(bytes.into()) }
    }
}

impl fmt::Debug for File {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {:?}", self.name, self.bytes)
    }
}

impl fmt::Debug for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = &self.0[..self.0.len().min(4000)];
        write!(f, "{:?} ({} bytes)", String::from_utf8_lossy(shown), self.0.len())
    }
}

/// All that may differ between two runs of one job.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    pub resources: Resources,
    pub batch_size: Option<usize>,
    pub read_size: Option<usize>,
}

/// All that may not differ: the output with each transaction's read, moved and dropped records, or else the error.
pub type Outcome = std::result::Result<(Bytes, Vec<[u64; 3]>), (ErrorKind, String)>;

impl Setup {
    pub fn batches(bytes: usize, threads: usize) -> Self {
        // With a stated budget, no run spends time asking the system for its memory.
        let resources = Resources { threads: Some(threads), memory: Some(Size(1 << 30)), ..Resources::default() };
        Self { resources, batch_size: Some(bytes), read_size: None }
    }

    pub fn memory(mut self, bytes: u64) -> Self {
        self.resources.memory = Some(Size(bytes));
        self
    }

    pub fn max_records(mut self, records: u64) -> Self {
        self.resources.max_records = Some(records);
        self
    }

    pub fn reads(self, bytes: usize) -> Self {
        Self { read_size: Some(bytes), ..self }
    }

    /// The extremes that suit an input of `length` bytes.
    pub fn extremes(length: usize) -> Vec<Self> {
        let small = 1 + length / 500;
        vec![
            Self::batches(small, 1).reads(small),
            Self::batches(small * 5, 3),
            Self::batches(1 + length / 3, 2).max_records(1 + length as u64 / 2000),
            Self::batches(small * 11, 2).memory(1 + length as u64 / 20),
        ]
    }

    pub fn job(&self, job: &JobBuilder) -> Result<Job> {
        let job = job.clone().resources(self.resources.clone()).build()?;
        Ok(self.batch_size.into_iter().fold(job, Job::with_batch_size))
    }

    pub fn input<'a>(&self, file: &'a File) -> Input<'a> {
        match self.read_size {
            Some(size) => Input::reader(&file.name, Trickle { rest: &file.bytes.0, size }),
            None => Input::bytes(&file.name, file.bytes.0.clone()),
        }
    }

    pub fn sort(&self, job: &JobBuilder, files: &[File]) -> Result<(Bytes, Report)> {
        let mut output = Vec::new();
        let report = nestsort::sort_inputs(&self.job(job)?, files.iter().map(|file| self.input(file)), &mut output)?;
        Ok((Bytes(output), report))
    }

    pub fn check(&self, job: &JobBuilder, file: &File) -> Result<Report> {
        nestsort::check(&self.job(job)?, self.input(file))
    }

    pub fn outcome(&self, job: &JobBuilder, files: &[File]) -> Outcome {
        match self.sort(job, files) {
            Ok((output, report)) => Ok((output, counts(&report))),
            Err(error) => Err((error.kind(), shown(&error))),
        }
    }
}

/// An error with its hint, and with settings spelt as flags.
pub fn shown(error: &nestsort::Error) -> String {
    let as_flag = |name: &str, value: Option<&str>| match (name, value) {
        ("header", Some("false")) => "--no-header".to_owned(),
        ("namespaces", _) => "--ns".to_owned(),
        (_, None | Some("true")) => format!("--{name}"),
        (_, Some(value)) => format!("--{name} {value}"),
    };
    format!("{:#}", error.with_spelling(as_flag))
}

pub fn counts(report: &Report) -> Vec<[u64; 3]> {
    report.transactions.values().map(|counts| [counts.read, counts.moved, counts.dropped]).collect()
}

struct Trickle<'a> {
    rest: &'a [u8],
    size: usize,
}

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let size = self.size.min(buffer.len());
        self.rest.read(&mut buffer[..size])
    }
}

/// The job that these flags describe. Each flag's value runs up to the next flag, and needs no shell quotes.
pub fn job(flags: &str) -> JobBuilder {
    let (mut job, mut input) = (Job::builder(), Map::new());
    for flag in format!(" {flags}").split(" --").skip(1) {
        let (name, value) = flag.split_once(' ').unwrap_or((flag, ""));
        let mut set = |name: &str, value: Value| drop(input.insert(name.to_owned(), value));
        match name {
            "at" => job = job.at(value),
            "by" => job = job.by(value),
            "unique" => job = job.unique(),
            "optional" => job = job.optional(),
            "members" => job = job.members(),
            "with" => job = job.with(value),
            "sections" => job = job.sections(),
            "type-column" if let Some((first, last)) = value.split_once('-') => {
                let [first, last] = [first, last].map(|column| column.parse::<u64>().unwrap());
                set(name, json!(first));
                set("type-width", json!(last + 1 - first));
            }
            "limit" => job = job.limit(value.parse().unwrap()),
            "group-by" => job = job.group_by(value),
            "max-errors" => job = job.max_errors(value.parse().unwrap()),
            "header" | "no-header" => set("header", json!(name == "header")),
            "null" => set(name, json!([value])),
            "ns" => set("namespaces", value.split_once('=').into_iter().collect()),
            _ => set(name, value.parse::<u64>().map_or(json!(value), |number| json!(number))),
        }
    }
    job.input(serde_json::from_value(input.into()).unwrap())
}

/// The inputs `1.EXTENSION`, `2.EXTENSION` and so on.
pub fn files(extension: &str, texts: &[impl AsRef<[u8]>]) -> Vec<File> {
    texts.iter().zip(1..).map(|(text, number)| File::new(&format!("{number}.{extension}"), text.as_ref())).collect()
}

/// The outcome, which must be the same by default and at every extreme.
#[track_caller]
pub fn outcome(flags: &str, files: &[File]) -> Outcome {
    let job = job(flags);
    let usual = Setup::default().outcome(&job, files);
    for setup in Setup::extremes(files.iter().map(|file| file.bytes.0.len()).sum()) {
        assert_eq!(setup.outcome(&job, files), usual, "{flags}\n{files:?}\n{setup:?}");
    }
    usual
}

#[track_caller]
pub fn assert_joins(extension: &str, flags: &str, inputs: &[impl AsRef<[u8]>], output: impl AsRef<[u8]>) {
    let files = files(extension, inputs);
    let sorted = outcome(flags, &files).map(|(bytes, _)| bytes);
    assert_eq!(sorted, Ok(Bytes(output.as_ref().to_vec())), "{flags}\n{files:?}");
}

#[track_caller]
pub fn assert_sorts(extension: &str, flags: &str, input: impl AsRef<[u8]>, output: impl AsRef<[u8]>) {
    assert_joins(extension, flags, &[input], output);
}

/// Asserts that the run fails with a short message that has all of `words`.
#[track_caller]
pub fn assert_fails(kind: ErrorKind, flags: &str, files: &[File], words: &[&str]) {
    let outcome = outcome(flags, files);
    let is_right = outcome.as_ref().is_err_and(|(found, message)| {
        *found == kind && message.len() < 1000 && words.iter().all(|word| message.contains(word))
    });
    assert!(is_right, "{flags}\n{files:?}\nwanted {kind:?} with {words:?}, got {outcome:?}");
}

/// Asserts that the input, which is named `1.EXTENSION`, is at fault.
#[track_caller]
pub fn assert_refuses(extension: &str, flags: &str, input: impl AsRef<[u8]>, words: &[&str]) {
    assert_fails(ErrorKind::Data, flags, &files(extension, &[input]), words);
}
