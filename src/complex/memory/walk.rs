//! The walk from the roots, without recursion.

use std::hint::black_box;
use std::mem;
use std::ops::Range;

use super::families::Families;
use super::{in_parallel, share};
use crate::complex::column::BATCH;

/// The records that the roots reach, each directly followed by its descendants.
pub(super) fn walk(families: Families, threads: usize) -> Vec<u32> {
    let roots = families.roots();
    let parts = in_parallel(threads, roots.chunks(share(roots.len(), threads)), |roots| {
        let (mut levels, mut order) = (Levels::default(), Vec::new());
        for roots in roots.chunks(BATCH) {
            levels.fill(roots, &families);
            levels.walk(roots.len(), &mut order);
        }
        order
    });
    drop(families);
    parts.concat()
}

/// Some trees, level by level. A level's records can be fetched at once, where a depth-first walk waits for each.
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
    fn fill(&mut self, roots: &[u32], families: &'a Families) {
        self.records.clear();
        self.records.extend_from_slice(roots);
        self.child_starts.clear();
        self.child_starts.push(roots.len() as u32);
        while let unvisited @ [_, ..] = &self.records[self.child_starts.len() - 1..] {
            self.families.clear();
            self.families.extend(unvisited.iter().take(BATCH).map(|&record| families.children(record)));
            black_box(self.families.iter().fold(0, |seen, family| seen ^ family.first().unwrap_or(&0)));
            for family in &self.families {
                if !family.is_empty() {
                    self.records.extend_from_slice(family);
                }
                self.child_starts.push(self.records.len() as u32);
            }
        }
    }

    fn walk(&mut self, roots: usize, order: &mut Vec<u32>) {
        self.waiting.push(0..roots as u32);
        while let Some(mut siblings) = self.waiting.pop() {
            while let Some(at) = siblings.next() {
                order.push(self.records[at as usize]);
                let children = self.child_starts[at as usize]..self.child_starts[at as usize + 1];
                if !children.is_empty() {
                    let later = mem::replace(&mut siblings, children);
                    self.waiting.extend((!later.is_empty()).then_some(later));
                }
            }
        }
    }
}
