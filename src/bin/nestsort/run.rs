//! The commands that read data and deliver a result.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::slice;

use nestsort::{ComplexOutputs, Input, Job, Report, Result, Tee};
use serde_json::json;

use super::commands::{Complex, EmitKeys, Inspect, Sort};
use super::console::{self, Exit, refuse};
use super::delivery::{Delivery, Sink, write_error};
use super::flags::{JobFlags, ModeFlags, OutputFlags};
use super::progress::Progress;
use super::streams::{self, is_stdout};

pub fn sort(command: Sort) -> Result<Exit> {
    let job = command.job.sort_job(&command.keys)?;
    let files = Files::new(&command.inputs, &command.output, &command.mode, &command.job);
    files.run(&job, |inputs, writers| nestsort::sort_inputs(&job, inputs, writers.sorted))
}

pub fn emit_keys(command: EmitKeys) -> Result<Exit> {
    let (job, mode) = (command.job.sort_job(&command.keys)?, ModeFlags::default());
    let files = Files::new(&command.inputs, &command.output, &mode, &command.job);
    files.run(&job, |inputs, writers| nestsort::emit_keys(&job, inputs, writers.sorted))
}

pub fn complex(command: Complex) -> Result<Exit> {
    let job = command.job.complex_job(&command.links)?;
    let files = Files {
        errors: command.errors.as_deref(),
        reasons: command.reasons.as_deref(),
        ..Files::new(&command.inputs, &command.output, &command.mode, &command.job)
    };
    if files.inputs.len() > 1 && !(files.mode.in_place || files.mode.check) {
        return refuse(
            "complex reads one input: join them first, as in \
             `nestsort sort a.csv b.csv --record-ordering all-records | nestsort complex`",
        );
    }
    if files.inputs.len() > 1 && files.errors.or(files.reasons).is_some() {
        return refuse("--errors and --reasons belong to one input: run complex once for each file");
    }
    files.run(&job, |mut inputs, writers| nestsort::complex(&job, inputs.remove(0), writers))
}

pub fn inspect(command: Inspect) -> Result<Exit> {
    let progress = Progress::start(slice::from_ref(&command.file), false);
    let outline = nestsort::inspect(&command.input.settings(), progress.input(&command.file))?;
    drop(progress);
    streams::print(if command.print_job { outline.to_job() } else { outline.to_string() })
}

/// What a run reads and writes.
pub struct Files<'a> {
    pub inputs: &'a [PathBuf],
    pub job: Option<&'a Path>,
    pub mode: &'a ModeFlags,
    outputs: Vec<&'a Path>,
    errors: Option<&'a Path>,
    pub reasons: Option<&'a Path>,
    pub report: Option<&'a Path>,
}

/// The library call that makes one result of some inputs.
trait Work: Fn(Vec<Input<'static>>, ComplexOutputs<'_>) -> Result<Report> {}

impl<F: Fn(Vec<Input<'static>>, ComplexOutputs<'_>) -> Result<Report>> Work for F {}

impl<'a> Files<'a> {
    fn new(inputs: &'a [PathBuf], output: &'a OutputFlags, mode: &'a ModeFlags, job: &'a JobFlags) -> Self {
        let mut outputs: Vec<_> = output.output.iter().map(PathBuf::as_path).collect();
        if outputs.is_empty() && !mode.in_place && !mode.check {
            outputs.push(Path::new("-"));
        }
        let (job, report) = (job.job.as_deref(), output.report.as_deref());
        Self { inputs, job, mode, outputs, errors: None, reasons: None, report }
    }

    /// Every output but the inputs that are sorted in place.
    pub fn written(&self) -> impl Iterator<Item = &'a Path> {
        self.outputs.iter().copied().chain(self.errors).chain(self.reasons).chain(self.report)
    }

    pub fn prints(&self) -> bool {
        self.written().any(is_stdout)
    }

    fn run(&self, job: &Job, work: impl Work) -> Result<Exit> {
        self.refuse_clashes()?;
        if self.mode.check {
            return Ok(self.check(job));
        }
        let has_files = self.mode.in_place || !self.written().all(is_stdout);
        match self.deliver(Delivery::new(has_files), work) {
            Ok(report) => console::losses(&report),
            Err(error) if !has_files && error.io_kind() == Some(ErrorKind::BrokenPipe) => {}
            Err(error) => return Err(error),
        }
        Ok(Exit::Done)
    }

    /// Goes on after any failure but the job's, so that one run names every input that needs attention.
    fn check(&self, job: &Job) -> Exit {
        let progress = Progress::start(self.inputs, false);
        let mut worst = Exit::Done;
        for path in self.inputs {
            if let Err(error) = nestsort::check(job, progress.input(path)) {
                match progress.suspend(|| console::failure(&error)) {
                    Exit::Job => return Exit::Job,
                    exit => worst = worst.max(exit),
                }
            }
        }
        worst
    }

    /// Opens every output before it reads, so that a long run cannot end at a misspelt folder.
    fn deliver(&self, mut delivery: Delivery, work: impl Work) -> Result<Report> {
        let mut sorted = self.outputs.iter().map(|path| delivery.open(path)).collect::<Result<Vec<_>>>()?;
        let mut open = |path: Option<&Path>| path.map(|path| delivery.open(path)).transpose();
        let (mut errors, mut reasons, mut summary) = (open(self.errors)?, open(self.reasons)?, open(self.report)?);

        let progress = Progress::start(self.inputs, self.prints());
        let mut write = |paths: &[PathBuf], sinks: &mut [Sink]| {
            let mut writers: Vec<_> = sinks.iter_mut().map(Sink::writer).collect();
            let (errors, reasons) = (errors.as_mut().map(Sink::writer), reasons.as_mut().map(Sink::writer));
            let inputs = paths.iter().map(|path| progress.input(path)).collect();
            work(inputs, ComplexOutputs { sorted: &mut Tee(&mut writers), errors, reasons })
        };
        let mut report = Report::default();
        if self.mode.in_place {
            for path in self.inputs {
                let mut replacement = [delivery.open(path)?];
                let own = write(slice::from_ref(path), &mut replacement)?;
                if own.changed() {
                    delivery.finish(replacement)?;
                }
                report.add(&own);
            }
        } else {
            report = write(self.inputs, &mut sorted)?;
        }

        if let Some(summary) = &mut summary {
            summary.writer().write_all(format!("{:#}\n", json!(report)).as_bytes()).map_err(write_error)?;
        }
        delivery.finish(errors.into_iter().chain(reasons).chain(sorted).chain(summary))?;
        delivery.commit()?;
        Ok(report)
    }
}
