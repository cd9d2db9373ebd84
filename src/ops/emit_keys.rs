//! Prints each record of JSON Lines with its key, for another system to sort.

use std::io::Write;

use crate::engine::{Reading, Run};
use crate::error::text::printable;
use crate::error::{Error, Result};
use crate::format::Family;
use crate::io::{Input, TextEncoding};
use crate::job::{Format, InputSettings, Job, Plan};
use crate::order::store::{Destination, Store};
use crate::read::program::{Program, Purpose};
use crate::read::{Document, PartSummary};
use crate::report::Report;
use crate::write::arrange::RecordChunk;
use crate::write::assemble::{Collector, Output, write_out};

/// Reads JSON Lines, and writes for each record its key in hexadecimal, a tab, the record with its children sorted, and
/// a line feed, in UTF-8.
///
/// A stable sort of such lines by their first column gives the order of [`sort`](crate::sort()), also across runs of one
/// version of this crate. As no run sees all values, every key must state its type.
///
/// # Errors
///
/// Those of [`sort`](crate::sort()). [`InvalidJob`](crate::ErrorCode::InvalidJob) for another format, a key without a
/// type, or a test, `unique` or `limit` on the top list.
pub fn emit_keys<'a>(
    job: &Job,
    inputs: impl IntoIterator<Item = Input<'a>>,
    mut writer: impl Write + Send,
) -> Result<Report> {
    emit_all(job, inputs.into_iter().collect(), &mut writer, false).map(|(report, _)| report)
}

/// As [`emit_keys`], for one part of the data. It leaves the faults that only the whole can show to
/// [`PartSummary::judge`], which must be called once the summaries of all parts are merged.
///
/// ```
/// use nestsort::{ErrorCode, Input, Job, PartSummary};
///
/// let job = Job::builder().by("price(number)").build()?;
/// let mut whole = PartSummary::default();
/// for part in [r#"{"price":"$5"}"#, r#"{"price":"4 €"}"#] {
///     let (_, summaries) = nestsort::emit_keys_of_part(&job, [Input::reader("part", part.as_bytes())], Vec::new())?;
///     whole.merge(&summaries)?;
/// }
/// assert_eq!(whole.judge(&job).unwrap_err().code(), ErrorCode::MixedValues);
/// # Ok::<(), nestsort::Error>(())
/// ```
///
/// # Errors
///
/// Those of [`emit_keys`] that this part proves alone.
pub fn emit_keys_of_part<'a>(
    job: &Job,
    inputs: impl IntoIterator<Item = Input<'a>>,
    mut writer: impl Write + Send,
) -> Result<(Report, PartSummary)> {
    emit_all(job, inputs.into_iter().collect(), &mut writer, true)
}

fn emit_all(
    job: &Job,
    inputs: Vec<Input<'_>>,
    writer: &mut (dyn Write + Send),
    is_partial: bool,
) -> Result<(Report, PartSummary)> {
    job.refuse_complex()?;
    refuse_unfit(job.plan())?;
    let (run, count) = (Run::new(job), inputs.len());
    let settings = InputSettings { format: Some(Format::Jsonl), ..job.input().clone() };
    let program = Program::new(job.plan(), Format::Jsonl, Purpose::ListTop)?;
    let mut reading = Reading::new(&run, &program);
    reading.validator.is_partial = is_partial;
    write_out(writer, TextEncoding::UTF8, job.monitor(), |output| {
        let mut printer = Printer { output, store: &run.store, hexadecimal: Vec::new() };
        for (index, input) in inputs.into_iter().enumerate() {
            let stated = input.extension().as_deref().and_then(Format::of_extension);
            let is_other_format = stated.is_some_and(|format| format.family() != Family::Json);
            if is_other_format && job.input().format.is_none() {
                let name = printable(input.name());
                return Err(Error::job("emit-keys reads JSON Lines")
                    .with_hint(format!("if {name} is that, add ⟦format jsonl⟧")));
            }
            let mut document = Document::open(input, &settings)?;
            reading.extract(&mut document, &mut printer, index + 1 == count)?;
        }
        Ok(())
    })?;
    Ok((reading.report(), reading.validator.into_part_summary()))
}

fn refuse_unfit(plan: &Plan) -> Result<()> {
    if let Some(format) = plan.input.format.filter(|&format| format != Format::Jsonl) {
        return Err(Error::job(format!("emit-keys reads JSON Lines, not {format}")).with_hint("remove ⟦format⟧"));
    }
    for transaction in &plan.transactions {
        if transaction.is_top_list() && transaction.test.is_some() {
            return Err(Error::job("emit-keys gives each line a key, so the top list takes no test")
                .with_hint("remove the test, and mark the keys optional"));
        }
        if transaction.is_top_list() && transaction.cuts() {
            return Err(Error::job("emit-keys sees only part of the top list, so that takes no ⟦unique⟧ or ⟦limit⟧")
                .with_hint("cut the list once it is sorted"));
        }
    }
    plan.expect_types("emit-keys sees only part of the data")
}

struct Printer<'a, 'o> {
    output: &'a mut Output<'o>,
    store: &'a Store,
    hexadecimal: Vec<u8>,
}

impl Collector for Printer<'_, '_> {
    fn take_chunk(&mut self, chunk: RecordChunk) -> Result<()> {
        for (index, key) in chunk.keys().enumerate() {
            self.hexadecimal.clear();
            self.hexadecimal.extend(
                key.iter().flat_map(|byte| [byte >> 4, byte & 15].map(|half| b"0123456789abcdef"[usize::from(half)])),
            );
            self.hexadecimal.push(b'\t');
            self.output.put(&self.hexadecimal)?;
            chunk.text().body(index).write_to(self.output, self.store)?;
            self.output.put(b"\n")?;
        }
        Ok(())
    }

    fn held(&self) -> usize {
        0
    }

    fn spill(&mut self) -> Result<()> {
        Ok(())
    }
}
