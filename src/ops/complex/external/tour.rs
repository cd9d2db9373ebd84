//! The steps of an Euler tour.
//!
//! Each record has two stops. Its entry leads to its first child's entry, else to its own exit; its exit leads to its
//! next sibling's entry, else to its parent's exit. The roots form one circuit with [`START`], and each record that
//! lacks its parent forms another. So does each child of a record that is rejected.

use super::buckets::Bucketing;
use super::faults::OwnFaults;
use super::mentions::{self, Mention, MentionKind, Roots};
use super::ranking::{Distance, TourStep, TourSteps};
use crate::error::Reason;
use crate::error::{Error, Result};
use crate::ops::complex::fate::BadId;
use crate::ops::complex::key_log::KeyLog;
use crate::ops::complex::rules::Rules;

/// The stop before the first root and after the last.
pub(super) const START: u64 = 0;

pub(super) fn entry(record: u64) -> u64 {
    2 * record + 1
}

pub(super) fn exit(record: u64) -> u64 {
    2 * record + 2
}

/// The id whose mentions are being read.
#[derive(Default)]
struct CurrentId {
    id: Vec<u8>,
    /// The first record that has it.
    holder: Option<u64>,
    holder_type: Vec<u8>,
    /// Its records are unmatched for their own sake.
    is_rejected: bool,
    is_repeated: bool,
}

pub(super) fn build<'s>(
    keys: &KeyLog<'_>,
    rules: &Rules,
    bucketing: Bucketing<'s>,
) -> Result<Result<(TourSteps<'s>, OwnFaults<'s>), BadId>> {
    let mut tour = Tour { steps: TourSteps::new(bucketing), faults: OwnFaults::new(bucketing), family: None };
    let (mut mentions, refused) = mentions::sort(keys, rules, bucketing, |record, rejection, has_id| {
        rejection.map_or(Ok(()), |reason| tour.isolate(record, Some(reason)))?;
        if has_id { Ok(()) } else { tour.add_leaf(record) }
    })?;
    let (mut family, mut repeat) = (CurrentId::default(), None::<BadId>);
    // Orphans can join the roots only once all ids are known.
    let mut late_roots = rules.orphans_are_roots.then(|| Roots::new(bucketing));
    if late_roots.is_none() {
        tour.open_family(START, START)?;
    }
    while let Some((item, _)) = mentions.next()? {
        let mention = Mention::of(item, rules);
        let Mention { id, kind, record, record_type, .. } = mention;
        match (kind, family.holder.filter(|_| id == family.id)) {
            (MentionKind::Child, Some(_)) if family.is_rejected => tour.isolate(record, None)?,
            (MentionKind::Child, Some(_)) => {
                tour.visit(record, !rules.allows(Some(&family.holder_type), record_type))?
            }
            (MentionKind::Child, None) => match &mut late_roots {
                Some(roots) => roots.push(mention)?,
                None if rules.marks_root(id) => tour.visit(record, !rules.allows(None, record_type))?,
                None => tour.isolate(record, Some(Reason::MissingParent))?,
            },
            (_, Some(first)) => {
                if repeat.as_ref().is_none_or(|earlier| record < earlier.record) {
                    repeat = Some(BadId { record, id: id.to_vec(), first_holder: Some(first) });
                }
                if !std::mem::replace(&mut family.is_repeated, true) {
                    tour.faults.note(first, Reason::DuplicateId)?;
                }
                tour.faults.note(record, Reason::DuplicateId)?;
                tour.add_leaf(record)?;
                family.is_rejected = true;
            }
            (_, None) => {
                tour.open_family(entry(record), exit(record))?;
                (family.holder, family.is_repeated) = (Some(record), false);
                family.is_rejected = kind == MentionKind::RejectedHolder;
                id.clone_into(&mut family.id);
                record_type.clone_into(&mut family.holder_type);
            }
        }
    }
    drop(mentions);
    if let Some(roots) = late_roots {
        tour.open_family(START, START)?;
        roots.each(|record, record_type| tour.visit(record, !rules.allows(None, record_type)))?;
    }
    tour.close_family()?;
    Ok(BadId::earlier(refused, repeat.filter(|_| rules.refuses_repeats())).map_or(Ok((tour.steps, tour.faults)), Err))
}

/// The tour so far.
struct Tour<'s> {
    steps: TourSteps<'s>,
    faults: OwnFaults<'s>,
    family: Option<Passage>,
}

/// The way through the children of one record.
#[derive(Clone, Copy)]
struct Passage {
    at: u64,
    leaves_misplaced: bool,
    /// The stop after the last child.
    end: u64,
}

impl Tour<'_> {
    fn open_family(&mut self, at: u64, end: u64) -> Result<()> {
        self.close_family()?;
        self.family = Some(Passage { at, leaves_misplaced: false, end });
        Ok(())
    }

    /// A misplaced record stays on the tour, so that a cycle through it is still seen as one.
    fn visit(&mut self, child: u64, is_misplaced: bool) -> Result<()> {
        if is_misplaced {
            self.faults.note(child, Reason::Schema)?;
        }
        let Some(passage) = self.family else { return Err(Error::defect("a child came before any parent")) };
        self.family = Some(Passage { at: exit(child), leaves_misplaced: is_misplaced, ..passage });
        self.step(passage, entry(child), is_misplaced)
    }

    fn close_family(&mut self) -> Result<()> {
        self.family.take().map_or(Ok(()), |passage| self.step(passage, passage.end, false))
    }

    /// Gives a record no children.
    fn add_leaf(&mut self, record: u64) -> Result<()> {
        self.steps.add(TourStep {
            from: entry(record),
            to: exit(record),
            distance: Distance { steps: 1, misplaced: 0 },
        })
    }

    /// Gives a record no parent and no siblings.
    fn isolate(&mut self, record: u64, fault: Option<Reason>) -> Result<()> {
        fault.map_or(Ok(()), |reason| self.faults.note(record, reason))?;
        self.steps.add(TourStep { from: exit(record), to: entry(record), distance: Distance::default() })
    }

    fn step(&mut self, passage: Passage, to: u64, enters_misplaced: bool) -> Result<()> {
        let misplaced = i64::from(enters_misplaced) - i64::from(passage.leaves_misplaced);
        self.steps.add(TourStep { from: passage.at, to, distance: Distance { steps: 1, misplaced } })
    }
}
