//! The walk from the roots, without recursion.
//!
//! A walk down one deep tree would wait for memory at every step. So the hierarchy is cut below evenly spaced records,
//! the *joints*; the pieces are walked side by side, and then spliced (after Helman and JáJá, 1999).

use std::mem;
use std::ops::Range;

use super::families::Families;
use super::{Linker, SHARE};
use crate::error::Result;
use crate::machine::prefetch;
use crate::ops::complex::column::BATCH;
use crate::ops::complex::pace::Pace;

const JOINT_SPACING: u32 = 256;

/// The records that the roots reach, each directly followed by its descendants.
pub(super) fn walk(linker: Linker<'_>, families: Families) -> Result<Vec<u32>> {
    let joints: Vec<_> = (0..linker.keys.len() as u32).step_by(JOINT_SPACING as usize).collect();
    let tops = linker.in_parallel(families.roots().chunks(SHARE / 4), |roots, levels: &mut Levels| {
        let (mut order, mut pace) = (Vec::new(), linker.pace());
        for roots in roots.chunks(BATCH) {
            levels.fill(roots, 0, &families, &mut pace)?;
            levels.walk(0..roots.len() as u32, &mut order);
        }
        Ok(order)
    })?;
    let pieces = linker.in_parallel(joints.chunks(BATCH), |joints, levels: &mut Levels| {
        let (mut order, mut bounds) = (Vec::new(), vec![0]);
        levels.fill(joints, joints.len(), &families, &mut linker.pace())?;
        for joint in 0..joints.len() as u32 {
            levels.walk(levels.children(joint), &mut order);
            bounds.push(order.len());
        }
        Ok((order, bounds))
    })?;
    let below =
        pieces.iter().flat_map(|(order, bounds)| bounds.array_windows().map(|&[start, end]| &order[start..end]));
    splice(linker, &tops, &below.collect::<Vec<_>>(), families.into_buffer())
}

fn is_joint(record: u32) -> bool {
    record.is_multiple_of(JOINT_SPACING)
}

/// Inserts the piece `below` each joint after it. Pieces that no root reaches, as on a cycle, are never met.
fn splice(linker: Linker<'_>, tops: &[Vec<u32>], below: &[&[u32]], mut order: Vec<u32>) -> Result<Vec<u32>> {
    let mut pace = linker.pace();
    let mut waiting: Vec<_> = tops.iter().rev().map(Vec::as_slice).collect();
    while let Some(piece) = waiting.pop() {
        let Some(joint) = piece.iter().position(|&record| is_joint(record)) else {
            order.extend_from_slice(piece);
            continue;
        };
        order.extend_from_slice(&piece[..=joint]);
        pace.advance(JOINT_SPACING as usize)?;
        waiting.extend([&piece[joint + 1..], below[(piece[joint] / JOINT_SPACING) as usize]]);
    }
    Ok(order)
}

/// Some pieces, level by level. A level's records can be fetched at once, where a depth-first walk waits for each.
#[derive(Default)]
struct Levels<'a> {
    records: Vec<u32>,
    /// Where each record's children start among the records, and where the last one's end.
    child_starts: Vec<u32>,
    families: Vec<&'a [u32]>,
    /// The later siblings of each ancestor that has some.
    waiting: Vec<Range<u32>>,
}

impl<'a> Levels<'a> {
    /// Goes down from `tops` as far as the next joints. The first `opened` records are passed even if they are joints.
    fn fill(&mut self, tops: &[u32], opened: usize, families: &'a Families, pace: &mut Pace<'_>) -> Result<()> {
        self.records.clear();
        self.records.extend_from_slice(tops);
        self.child_starts.clear();
        self.child_starts.push(tops.len() as u32);
        while self.child_starts.len() <= self.records.len() {
            let unvisited = self.records.iter().enumerate().skip(self.child_starts.len() - 1).take(BATCH);
            unvisited.clone().for_each(|(_, &record)| families.warm(record));
            let family = |(at, &record)| if at >= opened && is_joint(record) { &[] } else { families.children(record) };
            self.families.extend(unvisited.map(family));
            self.families.iter().for_each(|family| prefetch(family, 0));
            pace.advance(self.families.len())?;
            for family in self.families.drain(..) {
                // Most families are too small to be worth a call that copies them.
                family.iter().for_each(|&child| self.records.push(child));
                self.child_starts.push(self.records.len() as u32);
            }
        }
        Ok(())
    }

    #[inline]
    fn children(&self, at: u32) -> Range<u32> {
        self.child_starts[at as usize]..self.child_starts[at as usize + 1]
    }

    /// Appends the records at `tops`, each directly followed by its descendants.
    fn walk(&mut self, tops: Range<u32>, order: &mut Vec<u32>) {
        self.waiting.push(tops);
        while let Some(mut siblings) = self.waiting.pop() {
            while let Some(at) = siblings.next() {
                order.push(self.records[at as usize]);
                let children = self.children(at);
                if !children.is_empty() {
                    let later = mem::replace(&mut siblings, children);
                    self.waiting.extend((!later.is_empty()).then_some(later));
                }
            }
        }
    }
}
