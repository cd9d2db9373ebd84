//! A Complex Sort from its input to its outputs.

use std::io::Write;

use super::fate::Fate;
use super::messages::Tolerance;
use super::ordered::Ordered;
use super::pace::Pace;
use super::records::{Linked, Records};
use super::rules::Rules;
use super::unmatched::Unmatched;
use crate::engine::{Collected, Run};
use crate::error::{Error, ErrorCode, Result};
use crate::io::Input;
use crate::job::{ComplexPlan, Job};
use crate::report::Report;

const NO_ERRORS_FILE: Tolerance = Tolerance::Nowhere("⟦errors FILE⟧");

/// Where a Complex Sort writes.
pub struct ComplexOutputs<'a> {
    /// Receives the matched records in their new order, inside the input's header or envelope.
    pub sorted: &'a mut (dyn Write + Send),
    /// Receives the unmatched records in input order, inside the same header or envelope. Without it, an unmatched
    /// record is an error.
    pub errors: Option<&'a mut (dyn Write + Send)>,
    /// Receives a CSV table, `record,line,id,parent,reason`, with a row for each unmatched record.
    pub reasons: Option<&'a mut (dyn Write + Send)>,
}

/// Orders a flat list so that every record is directly followed by its children, in bounded memory.
///
/// Nothing is written unless the whole input fits the job.
///
/// # Errors
///
/// Those of [`sort`](crate::sort()). Without [`errors`](ComplexOutputs::errors), [`ErrorCode::BadId`] for a missing or
/// repeated id and [`ErrorCode::Unmatched`] if no root reaches a record; with it, [`ErrorCode::TooManyErrors`] past
/// `max-errors`. [`ErrorCode::OutOfMemory`] if the links of a graph do not fit the budget.
///
/// # Example
///
/// ```
/// use nestsort::{ComplexOutputs, ComplexSettings, Input, Job};
///
/// let links = ComplexSettings { id: Some("part".into()), parent: Some("in".into()), ..Default::default() };
/// let job = Job::complex(links).by("part").build()?;
/// let parts = "part,in\nwheel,bike\nspoke,wheel\nbike,\nsail,boat\nbell,bike\n";
///
/// let (mut sorted, mut errors) = (Vec::new(), Vec::new());
/// let outputs = ComplexOutputs { sorted: &mut sorted, errors: Some(&mut errors), reasons: None };
/// let report = nestsort::complex(&job, Input::reader("parts.csv", parts.as_bytes()), outputs)?;
///
/// assert_eq!(sorted, b"part,in\nbike,\nbell,bike\nwheel,bike\nspoke,wheel\n");
/// assert_eq!(errors, b"part,in\nsail,boat\n");
/// assert_eq!(report.unmatched, Some(1));
/// # Ok::<(), nestsort::Error>(())
/// ```
pub fn complex(job: &Job, input: Input<'_>, outputs: ComplexOutputs<'_>) -> Result<Report> {
    let (plan, run, sets_aside) = (plan_of(job)?, Run::new(job), outputs.errors.is_some());
    let (records, Collected { surroundings, mut report }, linked) = read(&run, Rules::new(plan, sets_aside), input)?;
    let tolerance = if sets_aside { Tolerance::AtMost(plan.max_errors.unwrap_or(u64::MAX)) } else { NO_ERRORS_FILE };
    let mut unmatched = Unmatched::new(&records, tolerance, outputs.reasons.is_some());
    let mut ordered = Ordered::new(&records, linked, &mut unmatched)?;

    let errors = outputs.errors.map(|writer| surroundings.duplicate().map(|copy| (copy, writer))).transpose()?;
    let moved = ordered.write(records.count - unmatched.count, surroundings, outputs.sorted, &run.store)?;
    if let Some((surroundings, writer)) = errors {
        ordered.write(unmatched.count, surroundings, writer, &run.store)?;
    }
    count_in(moved, unmatched.count, &mut report);
    if let Some(writer) = outputs.reasons {
        unmatched.write_reasons(writer)?;
    }
    Ok(run.stamp(report))
}

/// Fails if [`complex`](complex()) would change the input, or would need somewhere to put unmatched records.
pub(crate) fn check(job: &Job, input: Input<'_>) -> Result<Report> {
    let (plan, run) = (plan_of(job)?, Run::new(job));
    let (records, collected, linked) = read(&run, Rules::new(plan, false), input)?;
    let mut unmatched = Unmatched::new(&records, NO_ERRORS_FILE, false);
    let (mut last_rank, mut first_descent) = (0, None);
    let (mut fates, mut pace) = (linked.into_fates(&run.store)?, Pace::new(&run.store.monitor));
    for record in 0..records.count {
        match fates.of(record)? {
            Fate::Unmatched(cause) => unmatched.add(record, cause)?,
            Fate::Matched { rank } => {
                if rank < std::mem::replace(&mut last_rank, rank) {
                    first_descent.get_or_insert(record);
                }
            }
        }
        pace.advance(1)?;
    }
    unmatched.expect_tolerable()?;
    let Some(record) = first_descent else { return Ok(run.stamp(Report { unmatched: Some(0), ..collected.report })) };
    let message = format!("record {} is out of order: its links put it before record {record}", record + 1);
    Err(Error::new(ErrorCode::Unsorted, message).in_record(record + 1).at(records.place(record)?))
}

/// Adds the outcome of linking to the report of reading.
pub(crate) fn count_in(moved: u64, unmatched: u64, report: &mut Report) {
    // Bad records count as unmatched.
    report.transactions.values_mut().for_each(|counts| (counts.moved, counts.set_aside) = (moved, 0));
    report.unmatched = Some(unmatched);
}

fn plan_of(job: &Job) -> Result<&ComplexPlan> {
    job.plan().complex.as_ref().ok_or_else(|| {
        Error::new(ErrorCode::InvalidCall, "this job sorts transactions")
            .with_hint("run it with sort, or describe the links in a [complex] table")
    })
}

/// Reads and links the list. Of a fault that stops the reading and one among the ids, the earlier is returned.
fn read<'s>(run: &'s Run<'_>, rules: Rules, input: Input<'_>) -> Result<(Records<'s>, Collected<'s>, Linked<'s>)> {
    let sets_aside = rules.sets_aside;
    let mut records = Records::new(&run.store, rules, input.name().to_owned());
    match run.collect(input, &mut records, sets_aside) {
        Ok(collected) => records.link().map(|linked| (records, collected, linked)),
        Err(fault) if fault.place().is_none() => Err(fault),
        Err(fault) => Err(fault.or_earlier(records.link().err())),
    }
}
