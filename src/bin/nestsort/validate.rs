//! `validate`: a job's problems, and how it fits a file.

use std::io;
use std::path::PathBuf;
use std::slice;

use nestsort::{Files, Job, Message, Monitor, NoticeCode, Report, Result, Sink};

use crate::commands::Validate;
use crate::console::{Console, Exit};
use crate::progress::ProgressBar;
use crate::streams;

pub fn validate(command: &Validate, console: Console) -> Result<Exit> {
    let job = match command.job.file_job() {
        Err(error) if command.json && !error.problems().is_empty() => {
            return streams::print_json(&console.spelt(&error).problems()).map(|()| Exit::Job);
        }
        checked => checked?,
    };
    if command.json {
        streams::print("[]\n")?;
    }
    let mut verdict = "the job is valid".to_owned();
    if let Some(file) = &command.against {
        let report = rehearse(&job, file, console)?;
        let absent = |name| Message::notice(NoticeCode::Absent, format!("not found, but optional: {name}"));
        console.notices(report.absent.iter().map(absent).chain(report.notices()));
        verdict += &format!(" and fits {}", file.display());
    }
    console.notices((!command.json).then(|| Message::notice(NoticeCode::Valid, verdict)));
    Ok(Exit::Done)
}

/// Runs the job and discards the result.
fn rehearse(job: &Job, file: &PathBuf, console: Console) -> Result<Report> {
    let monitor = Monitor::new();
    let bar = ProgressBar::start(slice::from_ref(file), &monitor, console.is_for_people());
    let (job, files) = (job.with_monitor(&monitor), Files::new([bar.input(file)]));
    let outcome = if job.is_complex() {
        files.errors(Sink::writer("nowhere", io::sink())).complex(&job)
    } else {
        files.sort(&job)
    };
    Ok(outcome?.report)
}
