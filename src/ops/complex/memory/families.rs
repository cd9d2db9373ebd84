//! The children of each record, in the order in which they are visited.

use std::cell::Cell;
use std::mem;
use std::ops::Range;

use super::{ROOT, in_parallel, sibling_key};
use crate::ops::complex::column::{BATCH, Column};
use crate::ops::complex::rules::Rules;
use crate::order::KeySorter;

/// A record, after the first four bytes of its sibling key. Those are all of a sequence of up to six digits, so that
/// most families are ordered without fetching a key.
type Member = [u32; 2];

/// Family `n` is the children of record `n`. The roots are one more.
pub(super) struct Families {
    /// Each thread gathers a stretch of families, so that no two write to the same memory.
    stretches: Vec<Stretch>,
    stretch_length: u32,
    roots: u32,
}

struct Stretch {
    members: Vec<u32>,
    /// Where each family starts among the members, and where the last ends.
    starts: Vec<u32>,
}

impl Families {
    /// A record that is misplaced or lacks its parent is in no family.
    pub fn new(parents: &[u32], misplaced: &[bool], keys: &Column, rules: &Rules, threads: usize) -> Self {
        let roots = parents.len() as u32;
        let stretch_length = (roots + 1).div_ceil(threads as u32);
        let stretches = in_parallel(threads, (0..=roots).step_by(stretch_length as usize), |first| {
            let selection = Selection { parents, misplaced, families: first..(first + stretch_length).min(roots + 1) };
            let (mut members, starts) = selection.group(|record| prefix(rules.link(keys.get(record)).sibling_key));
            if rules.has_sibling_keys {
                sort_families(&mut members, &starts, keys, rules);
            }
            if rules.is_children_first {
                starts.array_windows().for_each(|&[start, end]| members[start as usize..end as usize].reverse());
            }
            Stretch { members: without_prefixes(members), starts }
        });
        Self { stretches, stretch_length, roots }
    }

    pub fn roots(&self) -> &[u32] {
        self.children(self.roots)
    }

    #[inline]
    pub fn children(&self, record: u32) -> &[u32] {
        let Stretch { members, starts } = &self.stretches[(record / self.stretch_length) as usize];
        let family = (record % self.stretch_length) as usize;
        &members[starts[family] as usize..starts[family + 1] as usize]
    }
}

#[inline]
fn prefix(key: &[u8]) -> u32 {
    u32::from_be_bytes([0, 1, 2, 3].map(|at| key.get(at).copied().unwrap_or(0)))
}

/// Works in place, because memory is at its peak here.
fn without_prefixes(members: Vec<Member>) -> Vec<u32> {
    let (count, mut records) = (members.len(), members.into_flattened());
    (0..count).for_each(|at| records[at] = records[2 * at + 1]);
    records.truncate(count);
    records.shrink_to_fit();
    records
}

/// The records that belong to a stretch of families.
struct Selection<'a> {
    parents: &'a [u32],
    misplaced: &'a [bool],
    families: Range<u32>,
}

impl Selection<'_> {
    /// Sorts them into families by counting. Returns the members, and where the families start.
    fn group(&self, prefix: impl Fn(u32) -> u32) -> (Vec<Member>, Vec<u32>) {
        // Filling a family moves its entry from its start to its end, which is the start of the next.
        let mut starts = vec![0; self.families.len() + 2];
        self.each_batch(|batch| batch.iter().for_each(|&(family, _)| starts[family as usize + 2] += 1));
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let (mut members, mut places) = (vec![Member::default(); total as usize], [0; BATCH]);
        self.each_batch(|batch| {
            for (place, &(family, _)) in places.iter_mut().zip(batch) {
                *place = starts[family as usize + 1];
                starts[family as usize + 1] += 1;
            }
            for (&place, &(_, record)) in places.iter().zip(batch) {
                members[place as usize] = [prefix(record), record];
            }
        });
        starts.pop();
        (members, starts)
    }

    /// Passes on pairs of a family, counted within the stretch, and a record. A branch could not predict which.
    fn each_batch(&self, mut receive: impl FnMut(&[(u32, u32)])) {
        let (mut batch, roots, length) = ([(0, 0); BATCH], self.parents.len() as u32, self.families.len() as u32);
        let chunks = self.parents.chunks(BATCH).zip(self.misplaced.chunks(BATCH));
        for ((parents, misplaced), first) in chunks.zip((0..).step_by(BATCH)) {
            let mut count = 0;
            for ((&parent, &misplaced), record) in parents.iter().zip(misplaced).zip(first..) {
                let family = if parent == ROOT { roots } else { parent }.wrapping_sub(self.families.start);
                batch[count] = (family, record);
                count += usize::from((family < length) & !misplaced);
            }
            receive(&batch[..count]);
        }
    }
}

fn sort_families(members: &mut [Member], starts: &[u32], keys: &Column, rules: &Rules) {
    let mut ties = Ties { keys, rules, order: KeySorter::default(), upcoming: Vec::new(), warmed: 0 };
    let mut next = 0;
    for &end in &starts[1..] {
        let end = end as usize;
        let mut start = mem::replace(&mut next, end);
        if end - start < 2 {
            continue;
        }
        members[start..end].sort_unstable_by_key(|&[prefix, record]| u64::from(prefix) << 32 | u64::from(record));
        while start < end {
            let tied = members[start..end].iter().take_while(|member| member[0] == members[start][0]).count();
            if tied > 1 {
                ties.settle(members, start..start + tied);
            }
            start += tied;
        }
    }
}

/// Orders members that have the same prefix by their whole keys.
struct Ties<'a> {
    keys: &'a Column,
    rules: &'a Rules,
    order: KeySorter,
    upcoming: Vec<u32>,
    /// The members before this one have had their keys fetched.
    warmed: usize,
}

impl Ties<'_> {
    fn settle(&mut self, members: &mut [Member], tied: Range<usize>) {
        let (keys, rules) = (self.keys, self.rules);
        if tied.end > self.warmed {
            self.warmed = members.len().min(tied.start + BATCH);
            self.upcoming.clear();
            self.upcoming.extend(members[tied.start..self.warmed].iter().map(|member| member[1]));
            keys.warm(&self.upcoming);
        }
        let sibling_key = |record| sibling_key(record, keys, rules);
        let tied = Cell::from_mut(&mut members[tied]).as_slice_of_cells();
        let sorted = self.order.sort(tied.iter().map(|member| member.get()[1]), keys.bytes(), sibling_key);
        tied.iter().zip(sorted).for_each(|(member, record)| member.update(|[prefix, _]| [prefix, record]));
    }
}
