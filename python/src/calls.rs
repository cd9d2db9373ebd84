//! The crate's operations. Each `progress` is called with a `Progress` in JSON.

use std::path::PathBuf;

use nestsort::{Files, Input, JobSpec, Report, Result};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::failure::{Origin, to_json};
use crate::files::{RunFiles, Source};
use crate::job::Job;
use crate::summary::PartSummary;
use crate::worker;

/// Gives the report, and the files that were replaced in place.
#[pyfunction]
pub fn run(
    py: Python<'_>,
    job: &Job,
    operation: &str,
    files: RunFiles,
    progress: Option<Bound<'_, PyAny>>,
) -> PyResult<(String, Vec<PathBuf>)> {
    let operation = match operation {
        "sort" => Files::sort,
        "complex" => Files::complex,
        "emit_keys" => Files::emit_keys,
        _ => return Err(PyValueError::new_err(format!("there is no operation {operation}"))),
    };
    let ready = job.ready.clone();
    worker::run(py, job.origin, progress, move |caller, monitor| {
        let outcome = operation(files.into_files(caller), &ready.with_monitor(monitor))?;
        Ok((with_notices(&outcome.report)?, outcome.changed))
    })
}

/// Sorts on the calling thread, for data so small that starting another would take longer. Gives the result, and the
/// report if that has notices.
#[pyfunction]
pub fn sort_message<'py>(
    py: Python<'py>,
    job: &Job,
    data: &[u8],
    name: &str,
) -> PyResult<(Bound<'py, PyBytes>, Option<String>)> {
    let mut sorted = Vec::with_capacity(data.len());
    let report = job.origin.attempt(py, || {
        let report = nestsort::sort_inputs(&job.ready, [Input::reader(name, data)], &mut sorted)?;
        (!report.notices().is_empty()).then(|| with_notices(&report)).transpose()
    })?;
    Ok((PyBytes::new(py, &sorted), report))
}

#[pyfunction]
pub fn check(py: Python<'_>, job: &Job, source: Source, progress: Option<Bound<'_, PyAny>>) -> PyResult<String> {
    let ready = job.ready.clone();
    worker::run(py, job.origin, progress, move |caller, monitor| {
        with_notices(&nestsort::check(&ready.with_monitor(monitor), source.into_input(caller))?)
    })
}

/// Gives the outline in JSON, as a drawing, and as a job file.
#[pyfunction]
pub fn inspect(
    py: Python<'_>,
    settings: String,
    source: Source,
    progress: Option<Bound<'_, PyAny>>,
) -> PyResult<(String, String, String)> {
    worker::run(py, Origin::Keywords, progress, move |caller, monitor| {
        let settings = JobSpec::from_json(&settings)?.input;
        let outline = nestsort::inspect_with_monitor(&settings, source.into_input(caller), monitor)?;
        Ok((to_json(&outline)?, outline.to_string(), outline.to_job()))
    })
}

#[pyfunction]
pub fn emit_keys_of_part<'py>(
    py: Python<'py>,
    job: &Job,
    source: Source,
) -> PyResult<(Bound<'py, PyBytes>, PartSummary)> {
    let ready = job.ready.clone();
    let (lines, summary) = worker::run(py, job.origin, None, move |caller, monitor| {
        let (job, mut lines) = (ready.with_monitor(monitor), Vec::new());
        let (_, summary) = nestsort::emit_keys_of_part(&job, [source.into_input(caller)], &mut lines)?;
        Ok((lines, summary))
    })?;
    Ok((PyBytes::new(py, &lines), PartSummary(summary)))
}

fn with_notices(report: &Report) -> Result<String> {
    to_json(&(report, report.notices()))
}
