//! How far along its circuit each stop is, given the steps between stops in any order.
//!
//! From the last bucket to the first, the stops of one bucket are cut out in memory: each chain of them becomes one
//! longer step between stops of earlier buckets. Every stop that is cut out is anchored to the stop before its chain.
//! Then, from the first bucket to the last, anchors pass on their own spots. A stop causes at most four notes in all,
//! whatever the shape of the circuits.

use std::mem;
use std::ops::Add;

use super::buckets::{Bucketing, Buckets};
use crate::error::Result;

pub(super) const BYTES_PER_STOP: usize = size_of::<Onward>() + size_of::<TourStep>();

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
pub(super) struct TourStep {
    pub from: u64,
    pub to: u64,
    pub distance: Distance,
}

impl TourStep {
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
pub(super) struct TourSteps<'s>(Buckets<'s, 4>);

impl<'s> TourSteps<'s> {
    pub fn new(bucketing: Bucketing<'s>) -> Self {
        Self(Buckets::new(bucketing))
    }

    /// Files a step under the end that is cut out first.
    #[inline]
    pub fn add(&mut self, step: TourStep) -> Result<()> {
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

pub(super) fn rank<'s>(mut steps: TourSteps<'s>, bucketing: Bucketing<'s>) -> Result<Spots<'s>> {
    let (mut anchored, mut located) = (Buckets::new(bucketing), Buckets::new(bucketing));
    let (mut onward, mut arrivals) = (vec![Onward::NONE; bucketing.span()], Vec::new());
    for bucket in (0..bucketing.buckets).rev() {
        steps.0.drain(bucket, |note| {
            match TourStep::from_note(note) {
                TourStep { from, to, distance } if bucketing.bucket(from) == bucket => {
                    onward[bucketing.index(from)] = Onward { to, distance };
                }
                arrival => arrivals.push(arrival),
            }
            Ok(())
        })?;
        for mut step in arrivals.drain(..) {
            while bucketing.bucket(step.to) == bucket {
                anchored.file(step.from, step.to_note())?;
                step = cut_out(step, &mut onward[bucketing.index(step.to)]);
            }
            steps.add(step)?;
        }
        // What is left are circuits that no earlier bucket has a part in.
        for index in 0..onward.len() {
            let first = bucketing.stop(bucket, index);
            let mut step = TourStep { from: first, to: first, distance: Distance::default() };
            while onward[bucketing.index(step.to)].to != Onward::NONE.to {
                located.file(step.to, step.to_note())?;
                step = cut_out(step, &mut onward[bucketing.index(step.to)]);
            }
        }
    }
    drop((onward, arrivals));
    Ok(Spots { bucketing, anchored, located, current: vec![Spot::default(); bucketing.span()], next_bucket: 0 })
}

/// Extends a step past the stop that it leads to.
#[inline]
fn cut_out(step: TourStep, onward: &mut Onward) -> TourStep {
    let Onward { to, distance } = mem::replace(onward, Onward::NONE);
    TourStep { from: step.from, to, distance: step.distance + distance }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Spot {
    /// The circuit's stop with the lowest number.
    pub circuit: u64,
    /// The way from there.
    pub distance: Distance,
}

pub(super) struct Spots<'s> {
    bucketing: Bucketing<'s>,
    /// Steps from an anchor, filed under it.
    anchored: Buckets<'s, 4>,
    /// Steps from the start of a circuit, filed under their ends.
    located: Buckets<'s, 4>,
    current: Vec<Spot>,
    next_bucket: usize,
}

impl Spots<'_> {
    pub fn held(&self) -> usize {
        size_of_val(&self.current[..]) + 2 * self.bucketing.buffers()
    }

    /// Stops must be asked for in ascending order.
    #[inline]
    pub fn of(&mut self, stop: u64) -> Result<Spot> {
        while self.next_bucket <= self.bucketing.bucket(stop) {
            self.open_next_bucket()?;
        }
        Ok(self.current[self.bucketing.index(stop)])
    }

    fn open_next_bucket(&mut self) -> Result<()> {
        let bucket = self.next_bucket;
        self.next_bucket += 1;
        self.located.drain(bucket, |note| {
            let TourStep { from, to, distance } = TourStep::from_note(note);
            self.current[self.bucketing.index(to)] = Spot { circuit: from, distance };
            Ok(())
        })?;
        self.anchored.drain(bucket, |note| {
            let TourStep { from, to, distance } = TourStep::from_note(note);
            let anchor = self.current[self.bucketing.index(from)];
            self.located.file(to, TourStep { from: anchor.circuit, to, distance: anchor.distance + distance }.to_note())
        })
    }
}
