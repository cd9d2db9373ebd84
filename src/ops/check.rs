//! Tells whether a sort would change an input, without sorting it.

use std::borrow::Cow;

use super::shown_key::ShownKey;
use super::{complex, join};
use crate::engine::{Consumer, Prepared, Reading, Run};
use crate::error::{Error, ErrorCode, Result};
use crate::io::Input;
use crate::job::{Job, TransactionPlan};
use crate::read::batch::Verdict;
use crate::read::program::{Program, Purpose};
use crate::read::{Document, Position};
use crate::read::{Keyed, Validator};
use crate::report::Report;
use crate::write::arrange::Cut;

/// Reads an input to its end, and fails with [`ErrorKind::Unsorted`](crate::ErrorKind::Unsorted) if the job would change it.
///
/// ```
/// use nestsort::{ErrorKind, Input, Job};
///
/// let job = Job::builder().by(".").build()?;
/// nestsort::check(&job, Input::reader("good.json", &b"[9, 10]"[..]))?;
/// let error = nestsort::check(&job, Input::reader("bad.json", &b"[10, 9]"[..])).unwrap_err();
/// assert_eq!((error.kind(), error.place().unwrap().column), (ErrorKind::Unsorted, 6));
/// # Ok::<(), nestsort::Error>(())
/// ```
///
/// # Errors
///
/// [`ErrorCode::Unsorted`] names the first record that is out of order. Any error that [`sort`](crate::sort()) would
/// have comes before it.
pub fn check(job: &Job, input: Input<'_>) -> Result<Report> {
    if job.plan().lists().any(TransactionPlan::uses_position) {
        let message = "⟦check⟧ cannot tell whether an input is in order by #position, which each sort changes";
        return Err(Error::new(ErrorCode::InvalidCall, message).with_hint("check by the other keys"));
    }
    if job.is_complex() { complex::check(job, input) } else { check_transactions(job, input) }
}

fn check_transactions(job: &Job, input: Input<'_>) -> Result<Report> {
    let run = Run::new(job);
    let mut document = Document::open(input, job.input())?;
    join::check_ordering(&run, &mut document)?;
    let program = Program::new(job.plan(), document.format, Purpose::Sort)?;
    let (mut reading, mut checker) =
        (Reading::new(&run, &program), Checker { program: &program, open: Vec::new(), first: None });
    reading.read(&mut document, &mut checker, true)?;
    match checker.first {
        Some((position, error)) => Err(error.at(position.in_file(&document.name))),
        None => Ok(reading.report()),
    }
}

/// A list as far as it has been read.
struct CheckedList<'k> {
    transaction: usize,
    last_key: Cow<'k, [u8]>,
    last: Predecessor,
    cut: Cut,
}

#[derive(Clone)]
enum Predecessor {
    /// A node of the current batch.
    Node(usize),
    Earlier(ShownKey),
}

/// What is known of a node that goes on in the next batch.
#[derive(Default)]
struct CarriedNode {
    lists: Vec<CheckedList<'static>>,
    key: ShownKey,
}

struct Checker<'a> {
    program: &'a Program,
    open: Vec<CarriedNode>,
    first: Option<(Position, Error)>,
}

impl Consumer for Checker<'_> {
    fn sorts(&self) -> bool {
        false
    }

    fn absorb(&mut self, prepared: Prepared<'_>, validator: &Validator<'_>) -> Result<()> {
        let (program, keyed @ Keyed { batch, keys, .. }) = (self.program, prepared.keyed);
        let (mut continued_lists, continued_keys): (Vec<_>, Vec<_>) =
            self.open.drain(..).map(|open| (open.lists, open.key)).unzip();
        let shown = |record: Predecessor| match record {
            Predecessor::Node(node) => continued_keys.get(node).cloned().unwrap_or_default().with(program, keyed, node),
            Predecessor::Earlier(key) => key,
        };
        let (mut lists, mut first) = (Vec::new(), None::<(usize, &str, Predecessor)>);
        for (index, node) in batch.nodes.iter().enumerate() {
            lists.clear();
            lists.extend(continued_lists.get_mut(index).into_iter().flat_map(std::mem::take));
            for (child, record) in batch.children(index).map(|child| (child, &batch.nodes[child])) {
                if let Some(transaction) =
                    record.role.transaction().filter(|_| record.is_closed && record.verdict == Verdict::Sort)
                    && let Some((fault, before)) =
                        add(program, &mut lists, transaction, child, validator.key(keys, child))
                    && first.as_ref().is_none_or(|(earliest, ..)| child < *earliest)
                {
                    first = Some((child, fault, before));
                }
            }
            if !node.is_closed {
                let owned = |list: CheckedList<'_>| CheckedList {
                    transaction: list.transaction,
                    last_key: list.last_key.into_owned().into(),
                    last: Predecessor::Earlier(shown(list.last)),
                    cut: list.cut,
                };
                self.open.push(CarriedNode {
                    lists: lists.drain(..).map(owned).collect(),
                    key: shown(Predecessor::Node(index)),
                });
            }
        }
        // Only a record that was open all along can come before one that an earlier batch found.
        let Some((node, fault, before)) = first.filter(|(node, ..)| self.first.is_none() || *node < batch.continued)
        else {
            return Ok(());
        };
        let (position, (number, record)) = (validator.position_of(keyed, node), validator.record(batch, node));
        let describe = |record| shown(record).describe(program, batch.nodes[node].role.transaction().unwrap_or(0));
        let (own, before) = (describe(Predecessor::Node(node)), describe(before));
        let values = if own.is_empty() { String::new() } else { format!(": {own} follows {before}") };
        if self.first.as_ref().is_none_or(|(earliest, _)| position < *earliest) {
            self.first = Some((
                position,
                Error::new(ErrorCode::Unsorted, format!("{record} {fault}{values}")).in_record(number),
            ));
        }
        Ok(())
    }
}

/// Adds the record at `node` to its list. If it cannot stay there, returns why, and the record before it.
#[inline]
fn add<'k>(
    program: &Program,
    lists: &mut Vec<CheckedList<'k>>,
    transaction: usize,
    node: usize,
    key: &'k [u8],
) -> Option<(&'static str, Predecessor)> {
    let Some(list) = lists.iter_mut().find(|list| list.transaction == transaction) else {
        let mut cut = Cut::new(&program.transactions[transaction].plan);
        cut.keeps(key, || false);
        lists.push(CheckedList { transaction, last_key: key.into(), last: Predecessor::Node(node), cut });
        return None;
    };
    let (order, was_full) = (key.cmp(&std::mem::replace(&mut list.last_key, key.into())), list.cut.is_full());
    let before = std::mem::replace(&mut list.last, Predecessor::Node(node));
    let fault = match list.cut.keeps(key, || order.is_eq()) {
        _ if order.is_lt() => "sorts before the record before it",
        true => return None,
        false if was_full => "is past the limit of its list",
        false => "has the same key as the record before it",
    };
    Some((fault, before))
}
