//! Sorts the records of one input, or of several that are joined.

use std::io::{Read, Write};

use super::join;
use crate::engine::{Reading, Run};
use crate::error::{Error, Result};
use crate::io::Input;
use crate::job::Job;
use crate::read::Document;
use crate::read::program::{Program, Purpose};
use crate::report::Report;
use crate::write::assemble::write_out;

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
pub fn sort(job: &Job, reader: impl Read + Send, writer: impl Write + Send) -> Result<Report> {
    sort_inputs(job, [Input::reader("<input>", reader)], writer)
}

/// As [`sort`](sort()), for named inputs. The outermost lists of several are joined, as the job's
/// [`RecordOrdering`](crate::RecordOrdering) says.
pub fn sort_inputs<'a>(
    job: &Job,
    inputs: impl IntoIterator<Item = Input<'a>>,
    mut writer: impl Write + Send,
) -> Result<Report> {
    sort_all(job, inputs.into_iter().collect(), &mut writer)
}

fn sort_all(job: &Job, inputs: Vec<Input<'_>>, writer: &mut (dyn Write + Send)) -> Result<Report> {
    job.refuse_complex()?;
    let (run, mut inputs) = (Run::new(job), inputs.into_iter());
    let mut document =
        Document::open(inputs.next().ok_or_else(|| Error::job("there is no input to sort"))?, job.input())?;
    if inputs.len() > 0 {
        return join::sort(&run, document, inputs, writer);
    }
    join::check_ordering(&run, &mut document)?;
    let program = Program::new(job.plan(), document.format, Purpose::Sort)?;
    let mut reading = Reading::new(&run, &program);
    write_out(writer, document.encoding, run.threads, |output| reading.assemble(&mut document, output, None, true))?;
    Ok(reading.report())
}
