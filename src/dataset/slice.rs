//! Sorts Rust values where they are. They are serialised only to find their keys.

use serde::Serialize;

use super::Dataset;
use crate::error::text::quoted;
use crate::error::{Error, ErrorCode, Result};
use crate::job::{Format, Job};
use crate::report::Report;

/// Sorts `values` in place. They only change places, so fields that serde skips are kept too.
///
/// The values are the job's top list, and keys use the names that serde gives in JSON. A key may reach into a value's
/// own lists, as `lines/qty(sum)` does. To sort such a list, call this on it, with a job of its own.
///
/// ```
/// #[derive(serde::Serialize)]
/// struct Order {
///     customer: &'static str,
///     total: f64,
/// }
///
/// let mut orders = [Order { customer: "Moss", total: 9.5 }, Order { customer: "Alder", total: 12.0 }];
/// nestsort::sort_slice(&nestsort::Job::builder().by("total(d)").build()?, &mut orders)?;
/// assert_eq!(orders.map(|order| order.customer), ["Alder", "Moss"]);
/// # Ok::<(), nestsort::Error>(())
/// ```
///
/// # Errors
///
/// Those of [`sorted_indices`], and [`ErrorCode::InvalidCall`] for a job with `unique` or `limit`, as a slice cannot
/// shrink. After an error, `values` are as they were.
pub fn sort_slice<T: Serialize>(job: &Job, values: &mut [T]) -> Result<Report> {
    if job.plan().transactions.iter().any(|transaction| transaction.cuts()) {
        return Err(Error::new(ErrorCode::InvalidCall, "the job drops records, but a slice cannot shrink")
            .with_hint("call sorted_indices, or remove ⟦unique⟧ and ⟦limit⟧"));
    }
    let (mut sources, report) = order(job, values)?;
    // Each cycle of the permutation is followed once. A place that is done becomes its own source.
    for start in 0..sources.len() {
        let mut place = start;
        while sources[place] != start {
            let source = std::mem::replace(&mut sources[place], place);
            values.swap(place, source);
            place = source;
        }
        sources[place] = place;
    }
    Ok(report)
}

/// The indices of `values` in the job's order, without those that `unique` or `limit` drop.
///
/// ```
/// let job = nestsort::Job::builder().by(".(natural,d)").limit(2).build()?;
/// assert_eq!(nestsort::sorted_indices(&job, &["3.9", "3.12", "2.7"])?, [1, 0]);
/// # Ok::<(), nestsort::Error>(())
/// ```
///
/// # Errors
///
/// [`ErrorCode::InvalidCall`] if the job names another list than the top one. [`ErrorCode::TypeMismatch`] if a value
/// cannot be written as JSON, as NaN cannot. [`ErrorCode::Unmatched`] if a Complex Sort cannot place a value. A bad key
/// is the error that it is in a file, and its [`record`](Error::record) is the value's index plus 1.
pub fn sorted_indices<T: Serialize>(job: &Job, values: &[T]) -> Result<Vec<usize>> {
    order(job, values).map(|(indices, _)| indices)
}

fn order<T: Serialize>(job: &Job, values: &[T]) -> Result<(Vec<usize>, Report)> {
    let plan = job.plan();
    let mut lists = plan.transactions.iter().chain(plan.complex.iter().map(|complex| &complex.transaction));
    if let Some(inner) = lists.find(|transaction| !transaction.is_top_list()) {
        let problem = format!("only the values themselves can be moved, not the list {}", quoted(&inner.name));
        return Err(Error::new(ErrorCode::InvalidCall, problem)
            .with_hint("sort each such list with a job that has no path, or use Dataset::from_value"));
    }
    let mut dataset = Dataset::from_value_as(job, Format::Json, values)?;
    let nodes: Vec<_> = dataset.records().map(|record| record.node()).collect();
    if nodes.len() != values.len() {
        return Err(Error::new(ErrorCode::InvalidCall, "the records of this job are not the values of the slice"));
    }
    let report = dataset.sort()?;
    dataset.expect_all_matched()?;
    let indices: Vec<_> = dataset.records().map(|record| nodes.partition_point(|&node| node < record.node())).collect();
    if indices.len() as u64 + report.dropped() != values.len() as u64 {
        return Err(Error::new(ErrorCode::InvalidCall, "the job sets values aside, but a slice cannot shrink"));
    }
    Ok((indices, report))
}
