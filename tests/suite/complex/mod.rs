//! Complex Sort through the library, in memory and beyond it.

mod cases;
mod dataset;
mod graph_shapes;
mod links;
mod model;
mod properties;
mod shapes;
mod table_model;
mod table_properties;

use nestsort::{ComplexOutputs, Input, Job, Report, Resources, Size};

/// All that a run wrote.
#[derive(Debug, Default, PartialEq, Eq)]
struct Written {
    sorted: String,
    errors: String,
    reasons: String,
}

/// Runs a job with all three outputs.
fn run(job: &Job, input: &str) -> (nestsort::Result<Report>, Written) {
    run_on(job, named(input))
}

fn run_on(job: &Job, input: Input<'_>) -> (nestsort::Result<Report>, Written) {
    let (mut sorted, mut errors, mut reasons) = (Vec::new(), Vec::new(), Vec::new());
    let outputs = ComplexOutputs { sorted: &mut sorted, errors: Some(&mut errors), reasons: Some(&mut reasons) };
    let outcome = nestsort::complex(job, input, outputs);
    let [sorted, errors, reasons] = [sorted, errors, reasons].map(|bytes| String::from_utf8(bytes).unwrap());
    (outcome, Written { sorted, errors, reasons })
}

/// Runs a job that has nowhere to set records aside.
fn run_strictly(job: &Job, input: &str) -> nestsort::Result<String> {
    let mut sorted = Vec::new();
    nestsort::complex(job, named(input), ComplexOutputs { sorted: &mut sorted, errors: None, reasons: None })?;
    Ok(String::from_utf8(sorted).unwrap())
}

fn named(input: &str) -> Input<'_> {
    Input::bytes("in", input.to_owned())
}

fn in_memory(threads: usize) -> Resources {
    Resources { threads: Some(threads), ..Resources::default() }
}

fn within(bytes: u64) -> Resources {
    Resources { memory: Some(Size(bytes)), ..Resources::default() }
}

fn past(records: u64) -> Resources {
    Resources { max_records: Some(records), max_temp_files: Some(3), compress_temp: Some(true), ..Resources::default() }
}
