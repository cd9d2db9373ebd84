//! The steps of an Euler tour.
//!
//! Each record has two stops. Its entry leads to its first child's entry, else to its own exit; its exit leads to its
//! next sibling's entry, else to its parent's exit. The roots form one circuit with [`START`], and each record that
//! lacks its parent forms another.

use super::buckets::{Buckets, Plan};
use super::ranking::{Distance, Step, Steps};
use crate::error::Result;
use crate::ops::complex::budget::push_within_budget;
use crate::ops::complex::log::Log;
use crate::ops::complex::rules::{Repeat, Rules, split};
use crate::order::{Body, Item, Merge, Sorter};

/// The stop before the first root and after the last.
pub(super) const START: u64 = 0;

/// After a label in a sort key: the record has this id. It sorts before the children.
const HOLDER: u8 = 0;
/// After a label in a sort key: the record names this id as its parent. Its sibling key follows.
const CHILD: u8 = 1;

/// The label under which roots are sorted.
const NULL_LABEL: &[u8] = &[0];

pub(super) fn entry(record: u64) -> u64 {
    2 * record + 1
}

pub(super) fn exit(record: u64) -> u64 {
    2 * record + 2
}

/// What is wrong with a record's own link.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Blemish {
    Orphan,
    Misplaced,
}

pub(super) struct Blemishes<'s> {
    plan: Plan<'s>,
    noted: Buckets<'s, 2>,
    current: Vec<Option<Blemish>>,
    bucket: Option<usize>,
}

impl Blemishes<'_> {
    fn note(&mut self, record: u64, blemish: Blemish) -> Result<()> {
        self.noted.file(entry(record), [entry(record), blemish as u64])
    }

    /// Records must be asked for in ascending order.
    pub fn of(&mut self, record: u64) -> Result<Option<Blemish>> {
        let bucket = self.plan.bucket(entry(record));
        if self.bucket.replace(bucket) != Some(bucket) {
            self.current = vec![None; self.plan.span()];
            self.noted.drain(bucket, |[stop, blemish]| {
                let is_orphan = blemish == Blemish::Orphan as u64;
                self.current[self.plan.index(stop)] =
                    Some(if is_orphan { Blemish::Orphan } else { Blemish::Misplaced });
                Ok(())
            })?;
        }
        Ok(self.current[self.plan.index(entry(record))])
    }
}

pub(super) fn build<'s>(
    keys: &Log<'_>,
    count: u64,
    rules: &Rules,
    plan: Plan<'s>,
) -> Result<Result<(Steps<'s>, Blemishes<'s>), Repeat>> {
    let mut mentions = sort_mentions(keys, count, rules, plan)?;
    let mut tour = Tour {
        steps: Steps::new(plan),
        blemishes: Blemishes { plan, noted: Buckets::new(plan), current: Vec::new(), bucket: None },
        at: START,
        leaves_misplaced: false,
        end: START,
    };
    let (mut holder, mut holder_id, mut holder_type) = (None, Vec::new(), Vec::new());
    let mut repeat = None::<Repeat>;
    while let Some((Item { key, ordinal: record, body }, _)) = mentions.next()? {
        let (label, role) = split(key);
        let record_type = if let Body::Bytes(record_type) = body { record_type } else { &[] };
        match (role == [HOLDER], holder) {
            (false, _) if label == holder_id => {
                tour.visit(record, !rules.allows(holder.map(|_| &holder_type[..]), record_type))?;
            }
            (false, _) => tour.isolate(record)?,
            (true, Some(first)) if label == holder_id => {
                if repeat.as_ref().is_none_or(|earlier| record < earlier.second) {
                    repeat = Some(Repeat { first, second: record, id: label.to_vec() });
                }
            }
            (true, _) => {
                tour.close_family()?;
                (holder, tour.at, tour.end) = (Some(record), entry(record), exit(record));
                label.clone_into(&mut holder_id);
                record_type.clone_into(&mut holder_type);
            }
        }
    }
    tour.close_family()?;
    Ok(repeat.map_or(Ok((tour.steps, tour.blemishes)), Err))
}

/// Each record twice, with its type as the body: under its own id, and under its parent's. The roots come first.
fn sort_mentions<'s>(keys: &Log<'_>, count: u64, rules: &Rules, plan: Plan<'s>) -> Result<Merge<'s>> {
    let (mut sorter, mut keys, mut mention) = (Sorter::new(plan.store), keys.reader(), Vec::new());
    for record in 0..count {
        let key = keys.get(record)?;
        let link = rules.link(key);
        let (id, rest) = first_label(key);
        let parent = if rules.marks_root(link.parent) { NULL_LABEL } else { first_label(rest).0 };
        for (label, role, sibling_key) in [(id, HOLDER, &[][..]), (parent, CHILD, link.sibling_key)] {
            label.clone_into(&mut mention);
            mention.push(role);
            mention.extend_from_slice(sibling_key);
            let item = Item { key: &mention, ordinal: record, body: Body::Bytes(link.record_type) };
            push_within_budget(&mut sorter, item, 2 * plan.buffers(), plan.store)?;
        }
    }
    sorter.finish(1)
}

/// The label that `key` starts with, still encoded, and the bytes after it.
#[inline]
fn first_label(key: &[u8]) -> (&[u8], &[u8]) {
    key.split_at(key.len() - split(key).1.len())
}

/// The tour so far, and the family that it is passing through.
struct Tour<'s> {
    steps: Steps<'s>,
    blemishes: Blemishes<'s>,
    at: u64,
    leaves_misplaced: bool,
    /// The stop after the family.
    end: u64,
}

impl Tour<'_> {
    /// A misplaced record stays on the tour, so that a cycle through it is still seen as one.
    fn visit(&mut self, child: u64, is_misplaced: bool) -> Result<()> {
        if is_misplaced {
            self.blemishes.note(child, Blemish::Misplaced)?;
        }
        self.step(entry(child), Distance { records: 1, misplaced: is_misplaced.into() })?;
        (self.at, self.leaves_misplaced) = (exit(child), is_misplaced);
        Ok(())
    }

    fn close_family(&mut self) -> Result<()> {
        self.step(self.end, Distance::default())
    }

    fn isolate(&mut self, orphan: u64) -> Result<()> {
        self.blemishes.note(orphan, Blemish::Orphan)?;
        self.steps.add(Step { from: exit(orphan), to: entry(orphan), distance: Distance::default() })
    }

    fn step(&mut self, to: u64, mut distance: Distance) -> Result<()> {
        distance.misplaced -= i64::from(std::mem::take(&mut self.leaves_misplaced));
        self.steps.add(Step { from: self.at, to, distance })
    }
}
