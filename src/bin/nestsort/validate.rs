//! `validate`: a job's problems, and how it fits a file.

use std::io;
use std::path::PathBuf;
use std::slice;

use nestsort::{ComplexOutputs, Job, Report, Result, printable};
use serde_json::json;

use super::commands::Validate;
use super::console::{self, Exit};
use super::progress::Progress;
use super::streams;

pub fn validate(command: Validate) -> Result<Exit> {
    let checked = command.job.file_job();
    let job = match checked {
        Err(error) if command.json && !error.problems().is_empty() => {
            return streams::print(format!("{:#}\n", json!(error.problems()))).map(|_| Exit::Job);
        }
        checked => checked?,
    };
    if command.json {
        streams::print("[]\n")?;
    }
    let mut verdict = "the job is valid".to_owned();
    if let Some(file) = &command.against {
        let report = rehearse(&job, file)?;
        for name in &report.absent {
            console::note(format_args!("not found, but optional: {}", printable(name)));
        }
        console::losses(&report);
        verdict += &format!(" and fits {}", console::name(file));
    }
    if !command.json {
        console::note(verdict);
    }
    Ok(Exit::Done)
}

/// Runs the job and discards the result.
fn rehearse(job: &Job, file: &PathBuf) -> Result<Report> {
    let progress = Progress::start(slice::from_ref(file), false);
    let (input, sorted) = (progress.input(file), &mut io::sink());
    if job.is_complex() {
        nestsort::complex(job, input, ComplexOutputs { sorted, errors: Some(&mut io::sink()), reasons: None })
    } else {
        nestsort::sort_inputs(job, [input], sorted)
    }
}
