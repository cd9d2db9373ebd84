//! Sorts the records of one input, or of several that are joined.

use std::io::{Read, Write};

use super::{SortOutputs, join};
use crate::engine::{Reading, Run};
use crate::error::{Error, Result};
use crate::io::Input;
use crate::job::Job;
use crate::order::store::Rope;
use crate::read::Document;
use crate::read::program::{Asides, Program, Purpose};
use crate::report::Report;
use crate::write::assemble::Splitter;

/// Sorts what `reader` gives into `writer`, within the job's memory budget. Neither needs a buffer.
///
/// The format is the job's, or else is recognised from the first character. After an error, `writer` may have been
/// given part of the output; [`Outputs`](crate::Outputs) makes files that appear whole.
///
/// ```
/// let job = nestsort::Job::builder().by("qty(d)").build()?;
/// let mut sorted = Vec::new();
/// let report = nestsort::sort(&job, &b"sku,qty\nnut,9\nbolt,10\n"[..], &mut sorted)?;
/// assert_eq!(sorted, b"sku,qty\nbolt,10\nnut,9\n");
/// assert_eq!(report.transactions["."].moved, 2);
/// # Ok::<(), nestsort::Error>(())
/// ```
///
/// # Errors
///
/// Fails at the first place where the input is malformed or does not fit the job, and if the reader, the writer or the
/// temporary file fails.
pub fn sort(job: &Job, reader: impl Read + Send, writer: impl Write + Send) -> Result<Report> {
    sort_inputs(job, [Input::reader("<input>", reader)], writer)
}

/// As [`sort`](sort()), for named inputs. The outermost lists of several are joined, as the job's
/// [`RecordOrdering`](crate::RecordOrdering) says.
///
/// # Errors
///
/// As those of [`sort`](sort()), and [`InputsDiffer`](crate::ErrorCode::InputsDiffer) if a join would lose something.
pub fn sort_inputs<'a>(
    job: &Job,
    inputs: impl IntoIterator<Item = Input<'a>>,
    mut writer: impl Write + Send,
) -> Result<Report> {
    sort_apart(job, inputs, SortOutputs::new(&mut writer))
}

/// As [`sort_inputs`], with outputs for the records that are bad or dropped. Together, the outputs hold every outermost
/// record once, and each has the input's header or envelope.
///
/// ```
/// use nestsort::{Input, Job, SortOutputs};
///
/// let job = Job::builder().by("qty(number)").build()?;
/// let input = Input::reader("stock.csv", &b"sku,qty\nnut,12\nbolt,many\ncog,3\n"[..]);
/// let (mut sorted, mut errors) = (Vec::new(), Vec::new());
/// let report = nestsort::sort_apart(&job, [input], SortOutputs::new(&mut sorted).errors(&mut errors))?;
///
/// assert_eq!(sorted, b"sku,qty\ncog,3\nnut,12\n");
/// assert_eq!(errors, b"sku,qty\nbolt,many\n");
/// assert_eq!(report.set_aside(), 1);
/// # Ok::<(), nestsort::Error>(())
/// ```
///
/// # Errors
///
/// A fault of the whole input still fails, as do more bad records than the job's
/// [`max_errors`](crate::JobBuilder::max_errors). With an output for errors, every key must state its type. With one
/// for dropped records, the job may cut only outermost lists.
pub fn sort_apart<'a>(
    job: &Job,
    inputs: impl IntoIterator<Item = Input<'a>>,
    outputs: SortOutputs<'_>,
) -> Result<Report> {
    sort_all(job, inputs.into_iter().collect(), outputs)
}

/// The program for the only input of a run.
pub(crate) fn sort_program<'a>(run: &'a Run<'_>, only: &mut Document<'a>, asides: Asides) -> Result<Program> {
    let has_top_list = asides.any() && join::has_top_list(run, only)?;
    Program::with_asides(run.job.plan(), only.format, Purpose::Sort, asides, has_top_list)
}

fn sort_all(job: &Job, inputs: Vec<Input<'_>>, mut outputs: SortOutputs<'_>) -> Result<Report> {
    job.refuse_complex()?;
    let asides = outputs.asides(job)?;
    let (run, mut inputs) = (Run::new(job), inputs.into_iter());
    let mut document =
        Document::open(inputs.next().ok_or_else(|| Error::job("there is no input to sort"))?, job.input())?;
    if inputs.len() > 0 {
        return join::sort(&run, document, inputs, outputs);
    }
    join::check_ordering(&run, &mut document)?;
    let program = sort_program(&run, &mut document, asides)?;
    let mut reading = Reading::new(&run, &program);
    reading.reasons = outputs.reasons.is_some().then(|| Rope::new(&run.store));
    outputs.write(document.encoding, &run.store.monitor, |mut outputs| {
        if let [(_, only)] = &mut outputs[..] {
            return reading.assemble(&mut document, *only, None, true).map(drop);
        }
        let mut splitter = Splitter::new(&program, &run.store, &document, outputs);
        reading.assemble(&mut document, &mut splitter, None, true)?;
        splitter.finish()
    })?;
    outputs.write_reasons(reading.reasons.take())?;
    Ok(reading.report())
}
