//! The children of each record, in order, and the walk over them.

use std::cell::Cell;
use std::mem;
use std::ops::Range;

use super::{MISSING, ROOT, in_parallel, share};
use crate::complex::column::{BATCH, Column};
use crate::complex::rules::Rules;
use crate::sort::Order;

/// Family `n` is the children of record `n`. The roots are one more.
pub(super) struct Families {
    members: Vec<u32>,
    /// Where each family starts among the members, and where the last ends.
    starts: Vec<u32>,
}

impl Families {
    /// Sorts by counting. A record that is misplaced or lacks its parent is in no family.
    pub fn group(parents: &[u32], misplaced: &[bool]) -> Self {
        let placed = || {
            let records = parents.iter().zip(misplaced).enumerate();
            records.filter(|&(_, (&parent, &misplaced))| parent != MISSING && !misplaced).map(
                |(record, (&parent, _))| (record as u32, if parent == ROOT { parents.len() } else { parent as usize }),
            )
        };
        let mut starts = vec![0; parents.len() + 2];
        placed().for_each(|(_, family)| starts[family] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut members = vec![0; total as usize];
        placed().rev().for_each(|(record, family)| {
            starts[family] -= 1;
            members[starts[family] as usize] = record;
        });
        Self { members, starts }
    }

    /// Orders each family by its members' sibling keys.
    pub fn sort(&mut self, keys: &Column, rules: &Rules, threads: usize) {
        if self.members.is_empty() || rules.link(keys.get(0)).sibling_key.is_empty() {
            return;
        }
        let share = share(self.members.len(), threads);
        let (mut members, mut starts) = (&mut self.members[..], &self.starts[..]);
        let parts = std::iter::from_fn(|| {
            let (&first, later) = starts.split_first().filter(|_| !members.is_empty())?;
            let last = later.partition_point(|&start| ((start - first) as usize) < share).min(later.len() - 1);
            starts = &later[last..];
            Some((members.split_off_mut(..(later[last] - first) as usize)?, first, &later[..=last]))
        });
        in_parallel(threads, parts, |(members, first, ends)| sort_families(members, first, ends, keys, rules));
    }

    /// The records that the roots reach, each directly followed by its descendants.
    pub fn walk(self, threads: usize) -> Vec<u32> {
        let roots = &self.members[self.family(self.starts.len() as u32 - 2)];
        let parts = in_parallel(threads, roots.chunks(share(roots.len(), threads)), |roots| {
            let (mut levels, mut order) = (Levels::default(), Vec::new());
            for roots in roots.chunks(BATCH) {
                levels.fill(roots, &self);
                levels.walk(roots.len(), &mut order);
            }
            order
        });
        drop(self);
        parts.concat()
    }

    #[inline]
    fn family(&self, record: u32) -> Range<usize> {
        self.starts[record as usize] as usize..self.starts[record as usize + 1] as usize
    }
}

/// Sorts neighbouring families, whose `members` begin at `first` and end at `ends`.
fn sort_families(members: &mut [u32], first: u32, ends: &[u32], keys: &Column, rules: &Rules) {
    let sibling_key = |record| {
        let range = keys.range(record);
        range.end - rules.link(&keys.bytes()[range.clone()]).sibling_key.len()..range.end
    };
    let (mut order, mut next, mut warmed) = (Order::default(), 0, 0);
    for &end in ends {
        let end = (end - first) as usize;
        let start = mem::replace(&mut next, end);
        if end - start < 2 {
            continue;
        }
        if end > warmed {
            warmed = members.len().min(start + BATCH);
            keys.warm(&members[start..warmed]);
        }
        let family = Cell::from_mut(&mut members[start..end]).as_slice_of_cells();
        let sorted = order.sort(family.iter().map(Cell::get), keys.bytes(), sibling_key);
        family.iter().zip(sorted).for_each(|(member, record)| member.set(record));
    }
}

/// Some trees, level by level. A level's records can be fetched at once, where a depth-first walk waits for each.
#[derive(Default)]
struct Levels {
    records: Vec<u32>,
    /// Where each record's children start among the records, and where the last one's end.
    child_starts: Vec<u32>,
    families: Vec<Range<usize>>,
    /// The later siblings of each ancestor that has some.
    waiting: Vec<Range<u32>>,
}

impl Levels {
    fn fill(&mut self, roots: &[u32], families: &Families) {
        self.records.clear();
        self.records.extend_from_slice(roots);
        self.child_starts.clear();
        self.child_starts.push(roots.len() as u32);
        while let unvisited @ [_, ..] = &self.records[self.child_starts.len() - 1..] {
            self.families.clear();
            self.families.extend(unvisited.iter().take(BATCH).map(|&record| families.family(record)));
            let first_member = |family: &Range<usize>| families.members.get(family.start).copied().unwrap_or(0);
            std::hint::black_box(self.families.iter().fold(0, |seen, family| seen ^ first_member(family)));
            for family in &self.families {
                if !family.is_empty() {
                    self.records.extend_from_slice(&families.members[family.clone()]);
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
