//! Tells whether a sort would change an input, without sorting it.

use super::{complex, join};
use crate::engine::{Consumer, Prepared, Reading, Run};
use crate::error::{Error, ErrorCode, Result};
use crate::io::Input;
use crate::job::Job;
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
        Some((position, problem)) => Err(Error::new(ErrorCode::Unsorted, problem).at(position.in_file(&document.name))),
        None => Ok(reading.report()),
    }
}

/// A list as far as it has been read.
struct List<K> {
    transaction: usize,
    last_key: K,
    cut: Cut,
}

struct Checker<'a> {
    program: &'a Program,
    /// The lists in each open node.
    open: Vec<Vec<List<Vec<u8>>>>,
    first: Option<(Position, String)>,
}

impl Consumer for Checker<'_> {
    fn sorts(&self) -> bool {
        false
    }

    fn absorb(&mut self, prepared: Prepared<'_>, validator: &Validator<'_>) -> Result<()> {
        let Keyed { batch, keys, .. } = prepared.keyed;
        let (before, mut lists) = (std::mem::take(&mut self.open), Vec::new());
        let mut first = None::<(usize, &str)>;
        for (index, node) in batch.nodes.iter().enumerate() {
            lists.clear();
            let continued = before.get(index).into_iter().flatten();
            lists.extend(continued.map(|list| List {
                transaction: list.transaction,
                last_key: &list.last_key[..],
                cut: list.cut.clone(),
            }));
            for child in batch
                .children(index)
                .filter(|&child| batch.nodes[child].is_closed && batch.nodes[child].verdict == Verdict::Sort)
            {
                let Some(transaction) = batch.nodes[child].role.transaction() else { continue };
                if let Some(fault) = self.add(&mut lists, transaction, validator.key(keys, child)) {
                    first = first.filter(|&(node, _)| node < child).or(Some((child, fault)));
                }
            }
            if !node.is_closed {
                let owned = |list: &List<&[u8]>| List {
                    transaction: list.transaction,
                    last_key: list.last_key.to_vec(),
                    cut: list.cut.clone(),
                };
                self.open.push(lists.iter().map(owned).collect());
            }
        }
        // Only a record that was open all along can come before one that an earlier batch found.
        if let Some((node, fault)) = first.filter(|&(node, _)| self.first.is_none() || node < batch.continued) {
            let found =
                (validator.position_of(prepared.keyed, node), format!("{} {fault}", validator.record(batch, node).1));
            self.first = self.first.take().into_iter().chain([found]).min();
        }
        Ok(())
    }
}

impl Checker<'_> {
    /// Adds a record to its list, and returns why it cannot stay there.
    #[inline]
    fn add<'k>(&self, lists: &mut Vec<List<&'k [u8]>>, transaction: usize, key: &'k [u8]) -> Option<&'static str> {
        let Some(list) = lists.iter_mut().find(|list| list.transaction == transaction) else {
            let mut cut = Cut::new(&self.program.transactions[transaction].plan);
            cut.keeps(key, || false);
            lists.push(List { transaction, last_key: key, cut });
            return None;
        };
        let (order, was_full) = (key.cmp(std::mem::replace(&mut list.last_key, key)), list.cut.is_full());
        match list.cut.keeps(key, || order.is_eq()) {
            _ if order.is_lt() => Some("sorts before the record before it"),
            true => None,
            false if was_full => Some("is past the limit of its list"),
            false => Some("has the same key as the record before it"),
        }
    }
}
