//! The children of each record, in the order in which they are visited.
//!
//! Records are sorted by their parents in two passes that each stay in the cache: into *buckets* of consecutive
//! families, and then within each bucket.

use std::ops::Range;

use super::siblings::MOST_ON_ONE_THREAD;
use super::{Linker, ROOT, SHARE, accumulate};
use crate::error::Result;
use crate::machine::prefetch;
use crate::ops::complex::huge_pages;
use crate::order::KeySorter;

/// There are at most about this many buckets, and as many tasks that fill them.
const MOST_BUCKETS: usize = 2048;

/// Family `n` is the children of record `n`. The roots are one more.
pub(super) struct Families {
    members: Vec<u32>,
    /// Where each family starts among the members, and where the last ends.
    starts: Vec<u32>,
}

/// A family, a record's [`prefix`], and the record.
type Child = [u32; 3];

/// The first four bytes of a sibling key. Those are all of a sequence of up to six digits, so that most families are
/// ordered without fetching a key.
#[inline(always)]
pub(super) fn prefix(sibling_key: &[u8]) -> u32 {
    u32::from_be_bytes(match *sibling_key {
        [a, b, c, d, ..] => [a, b, c, d],
        [a, b, c] => [a, b, c, 0],
        [a, b] => [a, b, 0, 0],
        [a] => [a, 0, 0, 0],
        [] => [0; 4],
    })
}

impl Families {
    /// A record that is misplaced, is rejected or lacks its parent is in no family.
    pub fn new(linker: Linker<'_>, parents: &[u32], misplaced: &[bool], prefixes: Vec<u32>) -> Result<Self> {
        let roots = parents.len() as u32;
        let span = (parents.len() / MOST_BUCKETS).max(2 * SHARE).next_power_of_two();
        let (span_bits, buckets) = (span.ilog2(), parents.len() / span + 1);
        let family = |record: usize| match parents[record] {
            _ if misplaced[record] => None,
            ROOT => Some(roots),
            parent => (parent < roots).then_some(parent),
        };

        // Each task sorts its own records by bucket, and tells where each bucket starts.
        let mut children = huge_pages::zeroed::<Child>(parents.len());
        let tasks = children.chunks_mut(span).zip((0..).step_by(span));
        let bounds = linker.in_parallel(tasks, |(children, first), _: &mut ()| {
            let own = (first..first + children.len()).filter_map(|record| Some((family(record)?, record)));
            let mut starts = vec![0; buckets + 2];
            own.clone().for_each(|(family, _)| starts[(family >> span_bits) as usize + 2] += 1);
            accumulate(&mut starts);
            for (family, record) in own {
                let next = &mut starts[(family >> span_bits) as usize + 1];
                children[*next as usize] = [family, prefixes[record], record as u32];
                *next += 1;
            }
            Ok(starts)
        })?;
        drop(prefixes);

        let pieces = |bucket: usize| {
            let tasks = children.chunks(span).zip(&bounds);
            tasks.map(move |(children, starts)| &children[starts[bucket] as usize..starts[bucket + 1] as usize])
        };
        let total = bounds.iter().map(|starts| starts[buckets] as usize).sum();
        let (mut members, mut starts) = (huge_pages::zeroed(total), huge_pages::zeroed(parents.len() + 2));
        let (mut unfilled, mut filled) = (&mut members[..], 0);
        let tasks = starts[1..].chunks_mut(span).enumerate().map(|(index, ends)| {
            let count = pieces(index).map(<[Child]>::len).sum();
            filled += count;
            (
                index,
                FamilyBucket {
                    members: unfilled.split_off_mut(..count).unwrap_or_default(),
                    ends,
                    offset: filled - count,
                },
            )
        });
        let large =
            linker.in_parallel(tasks, |(index, bucket), buffers| bucket.fill(linker, pieces(index), span, buffers))?;
        drop(children);
        for family in large.into_iter().flatten() {
            linker.sort_many(&mut members[family.clone()])?;
            if linker.rules.is_children_first {
                members[family].reverse();
            }
        }
        Ok(Self { members, starts })
    }

    pub fn roots(&self) -> &[u32] {
        self.children(self.starts.len() as u32 - 2)
    }

    #[inline(always)]
    pub fn children(&self, record: u32) -> &[u32] {
        &self.members[self.starts[record as usize] as usize..self.starts[record as usize + 1] as usize]
    }

    #[inline(always)]
    pub fn warm(&self, record: u32) {
        prefetch(&self.starts, record as usize);
    }
}

/// The part of [`Families`] that one task fills.
struct FamilyBucket<'a> {
    members: &'a mut [u32],
    ends: &'a mut [u32],
    /// Of its first member among all.
    offset: usize,
}

#[derive(Default)]
struct BucketBuffers {
    /// Each member, below its prefix.
    members: Vec<u64>,
    /// Those with several members.
    families: Vec<Range<u32>>,
    /// Members with equal prefixes.
    ties: Vec<Range<usize>>,
    sorter: KeySorter,
}

impl FamilyBucket<'_> {
    /// Returns the families that are too large for one task, which it leaves in input order.
    fn fill<'c>(
        self,
        linker: Linker<'_>,
        pieces: impl Iterator<Item = &'c [Child]> + Clone,
        span: usize,
        buffers: &mut BucketBuffers,
    ) -> Result<Vec<Range<usize>>> {
        let (Self { members, ends, offset }, mut pace) = (self, linker.pace());
        for piece in pieces.clone() {
            piece.iter().for_each(|&[family, ..]| ends[family as usize & (span - 1)] += 1);
            pace.advance(piece.len())?;
        }
        // Filling a family moves its entry from its start to its end.
        let mut total = 0;
        ends.iter_mut().for_each(|end| total += std::mem::replace(end, total));
        buffers.members.resize(members.len(), 0);
        for piece in pieces {
            for &[family, prefix, record] in piece {
                let next = &mut ends[family as usize & (span - 1)];
                buffers.members[*next as usize] = u64::from(prefix) << 32 | u64::from(record);
                *next += 1;
            }
            pace.advance(piece.len())?;
        }

        // Most records have no children, and a branch could not predict which.
        let (mut start, mut count) = (0, 0);
        buffers.families.resize(ends.len() + 1, 0..0);
        for end in ends {
            buffers.families[count] = start..*end;
            count += usize::from(*end - std::mem::replace(&mut start, *end) > 1);
            *end += offset as u32;
        }
        let BucketBuffers { members: sorted, families, ties, .. } = buffers;
        let (families, mut large) = (&mut families[..count], Vec::new());
        for family in families.iter_mut().filter(|_| linker.rules.has_sibling_keys) {
            let own = family.start as usize..family.end as usize;
            if own.len() > MOST_ON_ONE_THREAD {
                large.push(offset + own.start..offset + own.end);
                *family = 0..0;
            } else {
                pace.advance(own.len())?;
                sort_by_prefix(sorted, own, ties);
            }
        }
        members.iter_mut().zip(&*sorted).for_each(|(member, &sorted)| *member = sorted as u32);
        buffers.settle_ties(linker, members)?;
        if linker.rules.is_children_first {
            buffers.families[..count].iter().for_each(|own| members[own.start as usize..own.end as usize].reverse());
        }
        Ok(large)
    }
}

/// Adds to `ties` where prefixes are equal.
#[inline]
fn sort_by_prefix(members: &mut [u64], family: Range<usize>, ties: &mut Vec<Range<usize>>) {
    let (mut start, family) = (family.start, &mut members[family]);
    family.sort_unstable();
    for tied in family.chunk_by(|one, next| one >> 32 == next >> 32) {
        if tied.len() > 1 {
            ties.push(start..start + tied.len());
        }
        start += tied.len();
    }
}

impl BucketBuffers {
    fn settle_ties(&mut self, linker: Linker<'_>, members: &mut [u32]) -> Result<()> {
        let mut pace = linker.pace();
        for ties in self.ties.chunks(64) {
            linker.keys.warm(ties.iter().flat_map(|tied| members[tied.clone()].iter().copied().take(16)));
            for tied in ties {
                linker.sort_few(&mut members[tied.clone()], &mut self.sorter);
                pace.advance(tied.len())?;
            }
        }
        self.ties.clear();
        Ok(())
    }
}
