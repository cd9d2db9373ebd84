//! Runs a job on named files, so that nothing is lost around a write.
//!
//! [`clashes`] are refused first. Then every output is opened, the job runs, and all files are committed together.

mod clashes;

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::{ComplexOutputs, SortOutputs, complex, emit_keys, sort_apart};
use crate::engine::Run;
use crate::error::{Error, Result};
use crate::io::{FanOut, Input, Outputs, Sink};
use crate::job::Job;
use crate::monitor::Phase;
use crate::order::store::Allowance;
use crate::report::Report;

/// The inputs and outputs of one run. This is what the `nestsort` program does with the files that it is given.
///
/// - Files that would destroy one another are refused before anything is read or written.
/// - Every output is opened before the work starts, and no file changes unless all are complete.
/// - An input is replaced last, and only if it has not changed since it was opened.
/// - If nobody reads [standard output](Sink::stdout) any more, that is no failure, unless records are set aside there.
///   A run with no other output then ends early, with an empty report.
///
/// ```
/// use nestsort::{Files, Input, Job, Sink};
/// # let folder = tempfile::tempdir()?;
/// # let (ledger, report) = (folder.path().join("ledger.csv"), folder.path().join("report.json"));
///
/// std::fs::write(&ledger, "amount\n10\n9\n")?;
/// let job = Job::builder().by("amount").build()?;
/// let outcome = Files::new([Input::file(&ledger)]).in_place().report(Sink::file(&report)).sort(&job)?;
///
/// assert_eq!(std::fs::read_to_string(&ledger)?, "amount\n9\n10\n");
/// assert_eq!(outcome.changed, [ledger]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
#[must_use = "nothing happens until a job runs on the files"]
pub struct Files<'a> {
    inputs: Vec<Input<'a>>,
    outputs: Vec<Sink<'a>>,
    is_in_place: bool,
    maps_inputs: bool,
    errors: Option<Sink<'a>>,
    reasons: Option<Sink<'a>>,
    dropped: Option<Sink<'a>>,
    report: Option<Sink<'a>>,
}

/// What a run on [`Files`] did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// The counts, summed over all inputs.
    pub report: Report,
    /// The inputs that were replaced [in place](Files::in_place).
    pub changed: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operation {
    Sort,
    Complex,
    EmitKeys,
}

/// The open outputs for the records that the result lacks.
struct SideOutputs<'a> {
    errors: Option<FanOut<'a>>,
    reasons: Option<FanOut<'a>>,
    dropped: Option<FanOut<'a>>,
}

impl<'a> Files<'a> {
    /// A run that reads `inputs`. Several are joined, unless they are sorted in place.
    pub fn new(inputs: impl IntoIterator<Item = Input<'a>>) -> Self {
        Self { inputs: inputs.into_iter().collect(), ..Self::default() }
    }

    /// Adds an output, which receives the whole result. It may be an input. With none, the result is discarded.
    pub fn output(mut self, sink: Sink<'a>) -> Self {
        self.outputs.push(sink);
        self
    }

    /// Replaces each input with its own result. A file that is in order is not touched.
    pub fn in_place(self) -> Self {
        Self { is_in_place: true, ..self }
    }

    /// Lets the run map large inputs into memory on Linux, so that it need not copy their records. That saves up to
    /// a sixth of the time. It is done only if every output is a regular file, and while the inputs fit the budget.
    ///
    /// A record that has changed by the time it is written is an error, and so is a file that has shrunk. To survive
    /// that, the first mapping installs a handler for `SIGBUS`, which passes on every signal that is not its own.
    pub fn map_inputs(self) -> Self {
        Self { maps_inputs: true, ..self }
    }

    /// Sets bad or unmatched records aside here, where they would otherwise stop the run.
    pub fn errors(self, sink: Sink<'a>) -> Self {
        Self { errors: Some(sink), ..self }
    }

    /// Writes a CSV table that says why each of those records was set aside.
    pub fn reasons(self, sink: Sink<'a>) -> Self {
        Self { reasons: Some(sink), ..self }
    }

    /// Writes the records that `unique` or `limit` dropped.
    pub fn dropped(self, sink: Sink<'a>) -> Self {
        Self { dropped: Some(sink), ..self }
    }

    /// Writes the [`Report`] as JSON.
    pub fn report(self, sink: Sink<'a>) -> Self {
        Self { report: Some(sink), ..self }
    }

    /// Sorts, as [`sort_apart`] does.
    ///
    /// # Errors
    ///
    /// Those of the sort, and:
    /// - [`InvalidCall`](crate::ErrorCode::InvalidCall) if the files clash with each other or with those of the job;
    /// - [`InputChanged`](crate::ErrorCode::InputChanged) if an input that is to be replaced, or is mapped, has changed;
    /// - [`Io`](crate::ErrorCode::Io) if an output cannot be delivered.
    ///
    /// No file has changed then, unless the message names it.
    pub fn sort(self, job: &Job) -> Result<Outcome> {
        self.run(job, Operation::Sort)
    }

    /// Runs a Complex Sort, as [`complex`](complex()) does. It takes several inputs only in place.
    ///
    /// # Errors
    ///
    /// As for [`sort`](Self::sort).
    pub fn complex(self, job: &Job) -> Result<Outcome> {
        self.run(job, Operation::Complex)
    }

    /// Prints each record after its key, as [`emit_keys`](emit_keys()) does.
    ///
    /// # Errors
    ///
    /// As for [`sort`](Self::sort).
    pub fn emit_keys(self, job: &Job) -> Result<Outcome> {
        self.run(job, Operation::EmitKeys)
    }

    /// The outputs that may not replace an input, as they do not hold its result.
    fn side_sinks(&self) -> impl Iterator<Item = &Sink<'a>> {
        [&self.errors, &self.reasons, &self.dropped, &self.report].into_iter().flatten()
    }

    fn sinks(&self) -> impl Iterator<Item = &Sink<'a>> {
        self.outputs.iter().chain(self.side_sinks())
    }

    fn run(self, job: &Job, operation: Operation) -> Result<Outcome> {
        self.refuse_clashes(job, operation)?;
        let only_prints = matches!(&self.outputs[..], [sink] if sink.is_stdout()) && self.sinks().count() == 1;
        match self.deliver(job, operation, !only_prints) {
            Err(error) if only_prints && error.io_kind() == Some(ErrorKind::BrokenPipe) => Ok(Outcome::default()),
            delivered => delivered,
        }
    }

    /// Opens every output before it reads, so that a long run cannot end at a misspelt folder.
    fn deliver(mut self, job: &Job, operation: Operation, outlives_reader: bool) -> Result<Outcome> {
        let Allowance { threads, view_memory, .. } = Run::new(job).store.allowance;
        // Whoever reads a pipe may write over the input as soon as the first bytes arrive.
        if self.maps_inputs && self.sinks().all(|sink| !sink.is_stream() || sink.identity().is_some()) {
            self.inputs = self.inputs.into_iter().map(|input| input.mapped_up_to(view_memory)).collect();
        }
        let mut outputs = Outputs::with_threads(threads);
        self.inputs.iter().filter_map(Input::identity).for_each(|input| outputs.guard_input(input));
        let mut sorted = outputs.open(self.outputs, outlives_reader)?;
        let mut open = |sink: Option<Sink<'a>>, outlives| sink.map(|sink| outputs.open([sink], outlives)).transpose();
        let (errors, reasons) = (open(self.errors, false)?, open(self.reasons, false)?);
        let mut side = SideOutputs { errors, reasons, dropped: open(self.dropped, false)? };
        let mut summary = open(self.report, outlives_reader)?;

        let mut outcome = Outcome::default();
        if self.is_in_place {
            for input in self.inputs {
                let path =
                    input.replaceable_path().map(Path::to_owned).ok_or_else(|| clashes::not_replaceable(&input))?;
                let mut replacement = outputs.open_in_place(&path)?;
                let own = operation.apply(job, vec![input], &mut replacement, &mut side)?;
                if own.changed() {
                    outputs.close(replacement)?;
                    outcome.changed.push(path);
                }
                outcome.report.add(&own);
            }
        } else {
            outcome.report = operation.apply(job, self.inputs, &mut sorted, &mut side)?;
        }

        if let Some(summary) = &mut summary {
            serde_json::to_writer_pretty(&mut *summary, &outcome.report)
                .map_err(Into::into)
                .and_then(|()| summary.write_all(b"\n"))
                .map_err(|cause| Error::from_io("cannot write the report", cause))?;
        }
        // Whoever waits for the result, or for the report, finds the other files in place.
        for writer in [side.errors, side.dropped, side.reasons, Some(sorted), summary].into_iter().flatten() {
            outputs.close(writer)?;
        }
        // This is the last moment at which cancelling leaves every file as it was.
        job.monitor().advance(Phase::Writing, 0)?;
        outputs.commit()?;
        Ok(outcome)
    }
}

impl Operation {
    fn apply(
        self,
        job: &Job,
        mut inputs: Vec<Input<'_>>,
        sorted: &mut FanOut<'_>,
        side: &mut SideOutputs<'_>,
    ) -> Result<Report> {
        let [errors, reasons, dropped] = [&mut side.errors, &mut side.reasons, &mut side.dropped]
            .map(|writer| writer.as_mut().map(|writer| writer as &mut (dyn Write + Send)));
        match self {
            Self::Sort => sort_apart(job, inputs, SortOutputs { sorted, errors, reasons, dropped }),
            Self::Complex => complex(job, inputs.remove(0), ComplexOutputs { sorted, errors, reasons }),
            Self::EmitKeys => emit_keys(job, inputs, sorted),
        }
    }
}
