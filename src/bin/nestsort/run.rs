//! The commands that read data and deliver a result.

use std::path::{Path, PathBuf};
use std::slice;

use nestsort::{Error, ErrorCode, Files, Job, Message, Monitor, NoticeCode, Outcome, Result};

use crate::commands::{Complex, EmitKeys, Inspect, SetAsideFlags, Sort};
use crate::console::{Console, Exit};
use crate::flags::{ModeFlags, OutputFlags};
use crate::progress::ProgressBar;
use crate::signals;
use crate::streams::{self, is_dash, sink};

pub fn sort(command: &Sort, console: Console) -> Result<Exit> {
    let job = command.job.sort_job(&command.keys, Some(&command.set_aside))?;
    let Sort { inputs, output, mode, set_aside, dropped, .. } = command;
    Call { inputs, output, mode, set_aside, dropped: dropped.as_deref(), console }.run(&job, Files::sort)
}

pub fn complex(command: &Complex, console: Console) -> Result<Exit> {
    let job = command.job.complex_job(&command.links, command.set_aside.max_errors)?;
    let Complex { inputs, output, mode, set_aside, .. } = command;
    Call { inputs, output, mode, set_aside, dropped: None, console }.run(&job, Files::complex)
}

pub fn emit_keys(command: &EmitKeys, console: Console) -> Result<Exit> {
    let job = command.job.sort_job(&command.keys, None)?;
    let (EmitKeys { inputs, output, .. }, mode, set_aside) =
        (command, &ModeFlags::default(), &SetAsideFlags::default());
    Call { inputs, output, mode, set_aside, dropped: None, console }.run(&job, Files::emit_keys)
}

pub fn inspect(command: &Inspect, console: Console) -> Result<Exit> {
    let bar = ProgressBar::start(slice::from_ref(&command.file), &Monitor::new(), console.is_for_people());
    let outline = nestsort::inspect(&command.input.settings(), bar.input(&command.file))?;
    drop(bar);
    match (command.print_job, command.json) {
        (true, _) => streams::print(outline.to_job())?,
        (_, true) => streams::print_json(&outline)?,
        _ => streams::print(outline.to_string())?,
    }
    Ok(Exit::Done)
}

/// The flags that say what a run reads and writes.
struct Call<'a> {
    inputs: &'a [PathBuf],
    output: &'a OutputFlags,
    mode: &'a ModeFlags,
    set_aside: &'a SetAsideFlags,
    dropped: Option<&'a Path>,
    console: Console,
}

impl Call<'_> {
    fn run(&self, job: &Job, operation: fn(Files<'static>, &Job) -> Result<Outcome>) -> Result<Exit> {
        if self.mode.check {
            return self.check(job);
        }
        let mut outputs: Vec<_> = self.output.output.iter().map(PathBuf::as_path).collect();
        if outputs.is_empty() && !self.mode.in_place {
            outputs.push(Path::new("-"));
        }
        let (errors, reasons) = (self.set_aside.errors.as_deref(), self.set_aside.reasons.as_deref());
        let others = [errors, reasons, self.dropped, self.output.report.as_deref()];
        let written = || outputs.iter().copied().chain(others.into_iter().flatten());

        let writes_files = self.mode.in_place || !written().all(is_dash);
        let monitor = if writes_files { signals::stop_cleanly(self.console)? } else { Monitor::new() };
        let shows_bar = self.console.is_for_people() && !written().any(streams::is_terminal);
        let bar = ProgressBar::start(self.inputs, &monitor, shows_bar);

        let mut files = Files::new(self.inputs.iter().map(|path| bar.input(path))).map_inputs();
        files = outputs.iter().copied().map(sink).fold(files, Files::output);
        for (path, add) in others.into_iter().zip([Files::errors, Files::reasons, Files::dropped, Files::report]) {
            files = path.map(sink).into_iter().fold(files, add);
        }
        let outcome =
            operation(if self.mode.in_place { files.in_place() } else { files }, &job.with_monitor(&monitor))?;
        drop(bar);

        let changed =
            |path: &PathBuf| Message::notice(NoticeCode::Changed, format!("changed {}", path.display())).about(path);
        self.console.notices(outcome.changed.iter().map(changed).chain(outcome.report.notices()));
        Ok(Exit::Done)
    }

    /// Goes on after any failure but the job's, so that one run names every input that needs attention.
    fn check(&self, job: &Job) -> Result<Exit> {
        if self.inputs.iter().filter(|path| is_dash(path) || *path == "/dev/stdin").count() > 1 {
            return Err(
                Error::new(ErrorCode::InvalidCall, "standard input can be read only once").with_hint("name it once")
            );
        }
        let monitor = Monitor::new();
        let bar = ProgressBar::start(self.inputs, &monitor, self.console.is_for_people());
        let (job, mut worst) = (job.with_monitor(&monitor), Exit::Done);
        for path in self.inputs {
            match nestsort::check(&job, bar.input(path)) {
                Ok(report) => bar.suspend(|| self.console.notices(report.notices())),
                Err(error) => match bar.suspend(|| self.console.failure(&error)) {
                    Exit::Job => return Ok(Exit::Job),
                    exit => worst = worst.max(exit),
                },
            }
        }
        Ok(worst)
    }
}
