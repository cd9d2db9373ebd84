//! The children of each record, in the order in which they are visited.
//!
//! Records are sorted by their parents in two passes that each stay in the cache: into *buckets* of consecutive
//! families, and then within each bucket.

use std::ops::Range;

use super::siblings::MOST_ON_ONE_THREAD;
use super::{Linker, ROOT, SHARE, accumulate};
use crate::error::Result;
use crate::machine::prefetch;
use crate::order::KeySorter;

/// There are at most about this many buckets, and as many tasks that fill them.
const MOST_BUCKETS: usize = 2048;

/// Family `n` is the children of record `n`. The roots are one more.
pub(super) struct Families {
    members: Vec<u32>,
    /// Where each family starts among the members, and where the last ends.
    starts: Vec<u32>,
}

/// A record's [`prefix`], its family and itself. Of those numbers it has only the part within their span of `bits`.
type Child = [u32; 2];

#[inline(always)]
fn pack(prefix: u32, family: u32, record: usize, bits: u32) -> Child {
    let within = (1 << bits) - 1;
    // Only with hundreds of millions of records does the prefix lose its end.
    let word = (u64::from(prefix) << 32) >> (2 * bits) << (2 * bits)
        | (u64::from(family) & within) << bits
        | record as u64 & within;
    [word as u32, (word >> 32) as u32]
}

/// Undoes [`pack`], as far as that goes.
#[inline(always)]
fn unpack([low, high]: Child, bits: u32) -> (u32, usize, u32) {
    let (word, within) = (u64::from(high) << 32 | u64::from(low), (1 << bits) - 1);
    ((word >> (2 * bits) << (2 * bits) >> 32) as u32, (word >> bits & within) as usize, (word & within) as u32)
}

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
    ///
    /// `spare` has two numbers for each record. It and `prefixes` are used again, as new memory costs more than filling it.
    pub fn new(
        linker: Linker<'_>,
        parents: &[u32],
        misplaced: &[bool],
        prefixes: Vec<u32>,
        mut spare: Vec<u32>,
    ) -> Result<Self> {
        let roots = parents.len() as u32;
        let span = (parents.len() / MOST_BUCKETS).max(2 * SHARE).next_power_of_two();
        let (span_bits, buckets) = (span.ilog2(), parents.len() / span + 1);
        let family = |record: usize| match parents[record] {
            _ if misplaced[record] => None,
            ROOT => Some(roots),
            parent => (parent < roots).then_some(parent),
        };

        // Each task sorts its own records by bucket, and tells where each bucket starts.
        let children = &mut spare.as_chunks_mut().0[..parents.len()];
        let tasks = children.chunks_mut(span).zip((0..).step_by(span));
        let bounds = linker.in_parallel(tasks, |(children, first), _: &mut ()| {
            let own = (first..first + children.len()).filter_map(|record| Some((family(record)?, record)));
            let mut starts = vec![0; buckets + 2];
            own.clone().for_each(|(family, _)| starts[(family >> span_bits) as usize + 2] += 1);
            accumulate(&mut starts);
            for (family, record) in own {
                let next = &mut starts[(family >> span_bits) as usize + 1];
                children[*next as usize] = pack(prefixes[record], family, record, span_bits);
                *next += 1;
            }
            Ok(starts)
        })?;

        let pieces = |bucket: usize| {
            let tasks = children.chunks(span).zip(&bounds);
            tasks.map(move |(children, starts)| &children[starts[bucket] as usize..starts[bucket + 1] as usize])
        };
        let total = bounds.iter().map(|starts| starts[buckets] as usize).sum();
        let (mut members, mut starts) = (prefixes, vec![0; parents.len() + 2]);
        members.truncate(total);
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
        let large = linker
            .in_parallel(tasks, |(index, bucket), buffers| bucket.fill(linker, pieces(index), span_bits, buffers))?;
        drop(spare);
        for family in large.into_iter().flatten() {
            linker.sort_many(&mut members[family.clone()])?;
            if linker.rules.is_children_first {
                members[family].reverse();
            }
        }
        Ok(Self { members, starts })
    }

    /// An empty array with room for every record.
    pub fn into_buffer(mut self) -> Vec<u32> {
        self.members.clear();
        self.members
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
        span_bits: u32,
        buffers: &mut BucketBuffers,
    ) -> Result<Vec<Range<usize>>> {
        let (Self { members, ends, offset }, mut pace) = (self, linker.pace());
        for piece in pieces.clone() {
            piece.iter().for_each(|&child| ends[unpack(child, span_bits).1] += 1);
            pace.advance(piece.len())?;
        }
        // Filling a family moves its entry from its start to its end.
        let mut total = 0;
        ends.iter_mut().for_each(|end| total += std::mem::replace(end, total));
        buffers.members.resize(members.len(), 0);
        for (task, piece) in (0..).zip(pieces) {
            for &child in piece {
                let (prefix, family, record) = unpack(child, span_bits);
                let (next, record) = (&mut ends[family], task << span_bits | record);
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

#[test]
fn a_wide_span_takes_only_the_end_of_the_prefix() {
    assert_eq!(unpack(pack(0xABCD_EF12, 0x7_3456, 0x9_1234, 14), 14), (0xABCD_EF12, 0x3456, 0x1234));
    assert_eq!(unpack(pack(0xABCD_EF12, 0x17_3456, 0x29_1234, 20), 20), (0xABCD_EF00, 0x7_3456, 0x9_1234));
}
