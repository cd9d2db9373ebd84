//! How far along its circuit each stop is, given the steps between stops in any order.
//!
//! From the last bucket to the first, the stops of one bucket are cut out in memory: each chain of them becomes one
//! longer step between stops of earlier buckets. Every stop that is cut out is anchored to the stop before its chain.
//! Then, from the first bucket to the last, anchors pass on their own spots. A stop causes at most four notes in all,
//! whatever the shape of the circuits.

use std::mem;
use std::ops::Add;

use super::buckets::{Buckets, Plan};
use crate::error::Result;

pub(super) const BYTES_PER_STOP: usize = size_of::<Onward>() + size_of::<Step>();

#[derive(Clone, Copy, Default)]
pub(super) struct Distance {
    pub steps: u64,
    /// The misplaced records that were entered, less those that were left.
    pub misplaced: i64,
}

impl Add for Distance {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { steps: self.steps + other.steps, misplaced: self.misplaced + other.misplaced }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub from: u64,
    pub to: u64,
    pub distance: Distance,
}

impl Step {
    #[inline]
    fn to_note(self) -> [u64; 4] {
        [self.from, self.to, self.distance.steps, self.distance.misplaced.cast_unsigned()]
    }

    #[inline]
    fn from_note([from, to, steps, misplaced]: [u64; 4]) -> Self {
        Self { from, to, distance: Distance { steps, misplaced: misplaced.cast_signed() } }
    }
}

/// Steps that form circuits: one leads to each stop, and one from it.
pub(super) struct Steps<'s>(Buckets<'s, 4>);

impl<'s> Steps<'s> {
    pub fn new(plan: Plan<'s>) -> Self {
        Self(Buckets::new(plan))
    }

    /// Files a step under the end that is cut out first.
    #[inline]
    pub fn add(&mut self, step: Step) -> Result<()> {
        self.0.file(step.from.max(step.to), step.to_note())
    }
}

/// The step from a stop that is yet to be cut out.
#[derive(Clone, Copy)]
struct Onward {
    to: u64,
    distance: Distance,
}

impl Onward {
    const NONE: Self = Self { to: u64::MAX, distance: Distance { steps: 0, misplaced: 0 } };
}

pub(super) fn rank<'s>(mut steps: Steps<'s>, plan: Plan<'s>) -> Result<Spots<'s>> {
    let (mut anchored, mut located) = (Buckets::new(plan), Buckets::new(plan));
    let (mut onward, mut arrivals) = (vec![Onward::NONE; plan.span()], Vec::new());
    for bucket in (0..plan.buckets).rev() {
        steps.0.drain(bucket, |note| {
            match Step::from_note(note) {
                Step { from, to, distance } if plan.bucket(from) == bucket => {
                    onward[plan.index(from)] = Onward { to, distance };
                }
                arrival => arrivals.push(arrival),
            }
            Ok(())
        })?;
        for mut step in arrivals.drain(..) {
            while plan.bucket(step.to) == bucket {
                anchored.file(step.from, step.to_note())?;
                step = cut_out(step, &mut onward[plan.index(step.to)]);
            }
            steps.add(step)?;
        }
        // What is left are circuits that no earlier bucket has a part in.
        for index in 0..onward.len() {
            let first = plan.stop(bucket, index);
            let mut step = Step { from: first, to: first, distance: Distance::default() };
            while onward[plan.index(step.to)].to != Onward::NONE.to {
                located.file(step.to, step.to_note())?;
                step = cut_out(step, &mut onward[plan.index(step.to)]);
            }
        }
    }
    drop((onward, arrivals));
    Ok(Spots { plan, anchored, located, current: vec![Spot::default(); plan.span()], next_bucket: 0 })
}

/// Extends a step past the stop that it leads to.
#[inline]
fn cut_out(step: Step, onward: &mut Onward) -> Step {
    let Onward { to, distance } = mem::replace(onward, Onward::NONE);
    Step { from: step.from, to, distance: step.distance + distance }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Spot {
    /// The circuit's stop with the lowest number.
    pub circuit: u64,
    /// The way from there.
    pub distance: Distance,
}

pub(super) struct Spots<'s> {
    plan: Plan<'s>,
    /// Steps from an anchor, filed under it.
    anchored: Buckets<'s, 4>,
    /// Steps from the start of a circuit, filed under their ends.
    located: Buckets<'s, 4>,
    current: Vec<Spot>,
    next_bucket: usize,
}

impl Spots<'_> {
    pub fn held(&self) -> usize {
        size_of_val(&self.current[..]) + 2 * self.plan.buffers()
    }

    /// Stops must be asked for in ascending order.
    #[inline]
    pub fn of(&mut self, stop: u64) -> Result<Spot> {
        while self.next_bucket <= self.plan.bucket(stop) {
            self.open_next_bucket()?;
        }
        Ok(self.current[self.plan.index(stop)])
    }

    fn open_next_bucket(&mut self) -> Result<()> {
        let bucket = self.next_bucket;
        self.next_bucket += 1;
        self.located.drain(bucket, |note| {
            let Step { from, to, distance } = Step::from_note(note);
            self.current[self.plan.index(to)] = Spot { circuit: from, distance };
            Ok(())
        })?;
        self.anchored.drain(bucket, |note| {
            let Step { from, to, distance } = Step::from_note(note);
            let anchor = self.current[self.plan.index(from)];
            self.located.file(to, Step { from: anchor.circuit, to, distance: anchor.distance + distance }.to_note())
        })
    }
}
