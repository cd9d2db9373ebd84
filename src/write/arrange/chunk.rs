//! Consecutive records of a list that is extracted in input order, as they are handed over.
//!
//! Unless lists inside them are sorted, they are not taken apart. They are referred to where that can be done, and else
//! the text from the first to the last is copied at once.
//!
//! ```text
//! bytes    start: u32 | end: u32, from the text's start, for each record; then the text
//!          or a reference for each record
//! ```

use std::borrow::Cow;

use super::Arrangement;
use crate::error::Reason;
use crate::order::store::{KeptBytes, Reference, Referrer, Slabs, Views};
use crate::order::{Body, BodyKind};
use crate::read::{Keyed, Position};

const SPAN: usize = 8;

/// Records that lie further apart go into different chunks, so that little else is kept with them.
const LONGEST_GAP: usize = 2048;

pub(crate) struct RecordChunk {
    /// The keys end to end, and where each ends.
    pub keys: Vec<u8>,
    pub key_ends: Vec<u32>,
    /// The records that are bad, by their index here.
    pub bad: Vec<(usize, Reason)>,
    pub bytes: KeptBytes,
    /// Of all its records. One in pages is alone in its chunk.
    pub kind: BodyKind,
    /// Where the first record begins.
    pub origin: Position,
}

impl RecordChunk {
    /// Divides the nodes of whole records into those of chunks.
    pub(super) fn divide<'a>(keyed: Keyed<'a>, records: &'a [u32]) -> impl Iterator<Item = &'a [u32]> {
        let nodes = &keyed.batch.nodes;
        records.chunk_by(|&one, &next| nodes[next as usize].start() - nodes[one as usize].end() <= LONGEST_GAP)
    }

    /// The chunk of some `records` from [`Self::divide`].
    pub(super) fn of_nodes(
        keyed: Keyed<'_>,
        arrangement: &Arrangement,
        records: &[u32],
        origin: Position,
        (slabs, referrer): (&mut Slabs, &dyn Fn() -> Option<Referrer>),
    ) -> Self {
        let (nodes, keys) = (&keyed.batch.nodes, keyed.keys);
        let (first, last) = (records[0] as usize, records[records.len() - 1] as usize);
        let (start, key_start) = (nodes[first].start(), keys.range(first).start);
        let records = || records.iter().map(|&record| record as usize);
        let (spans, key_ends, own_keys, text): (Vec<_>, Vec<_>, _, Cow<'_, [u8]>);
        if nodes[last].after() - first == records().len() {
            key_ends = records().map(|record| (keys.range(record).end - key_start) as u32).collect();
            own_keys = keys.arena[key_start..keys.range(last).end].to_vec();
            let ranges = || records().map(|at| nodes[at].start()..nodes[at].end());
            // A few short records among longer ones do no harm.
            let suit = Reference::suits((nodes[last].end() - start) / ranges().len(), 0)
                && ranges().all(|range| Reference::can_span(range.len()));
            if let Some(referrer) = suit.then(referrer).flatten() {
                let references: Vec<_> = ranges().map(|range| referrer.refer(keyed.bytes, range)).collect();
                let bytes = slabs.keep(&[references.as_flattened()]);
                return Self { keys: own_keys, key_ends, bad: Vec::new(), bytes, kind: BodyKind::Reference, origin };
            }
            spans = ranges().map(|range| span(range.start - start, range.end - start)).collect();
            text = keyed.bytes[start..nodes[last].end()].into();
        } else {
            // Other nodes lie among them, whose keys are left out and whose lists are sorted.
            let (mut joined_keys, mut arranged, mut copied) = (Vec::new(), Vec::new(), start);
            (spans, key_ends) = records()
                .map(|record| {
                    arranged.extend_from_slice(&keyed.bytes[copied..nodes[record].start()]);
                    let own_start = arranged.len();
                    arrangement.write(keyed.bytes, keyed.batch, record, &mut arranged);
                    joined_keys.extend_from_slice(keys.of(record));
                    copied = nodes[record].end();
                    (span(own_start, arranged.len()), joined_keys.len() as u32)
                })
                .unzip();
            (own_keys, text) = (joined_keys, arranged.into());
        }
        let bytes = slabs.keep(&[spans.as_flattened(), &text]);
        Self { keys: own_keys, key_ends, bad: Vec::new(), bytes, kind: BodyKind::Bytes, origin }
    }

    /// The chunk of one record that was put together from several batches.
    pub fn of_one(key: &[u8], body: Body<'_>, defect: Option<Reason>, origin: Position) -> Self {
        let (text, kind) = body.stored();
        debug_assert!(!matches!(body, Body::Reference(_)), "only a record of one batch is referred to");
        Self {
            keys: key.to_vec(),
            key_ends: vec![key.len() as u32],
            bad: defect.map(|reason| (0, reason)).into_iter().collect(),
            bytes: Slabs::default().keep(&[&span(0, text.len()), text]),
            kind,
            origin,
        }
    }

    pub fn text(&self) -> ChunkText<'_> {
        ChunkText { bytes: &self.bytes, count: self.key_ends.len(), kind: self.kind }
    }

    pub fn keys(&self) -> impl Iterator<Item = &[u8]> {
        let mut start = 0;
        self.key_ends.iter().map(move |&end| &self.keys[std::mem::replace(&mut start, end as usize)..end as usize])
    }
}

#[inline(always)]
fn span(start: usize, end: usize) -> [u8; SPAN] {
    ((end as u64) << 32 | start as u64).to_le_bytes()
}

/// The bytes of a [`RecordChunk`].
#[derive(Clone, Copy, Default)]
pub(crate) struct ChunkText<'a> {
    pub bytes: &'a [u8],
    pub count: usize,
    pub kind: BodyKind,
}

impl<'a> ChunkText<'a> {
    #[inline(always)]
    pub fn body(self, index: usize) -> Body<'a> {
        let (start, end) = self.bounds(index);
        Body::from_stored(&self.bytes[start..end], self.kind)
    }

    /// The text from the start of one record to that of another.
    pub fn between(self, from: usize, to: usize, views: &'a Views) -> &'a [u8] {
        match (self.body(from), self.body(to)) {
            (Body::Reference(from), Body::Reference(to)) => views.between(from, to),
            _ => &self.bytes[self.bounds(from).0..self.bounds(to).0],
        }
    }

    /// The bytes that say where a record is.
    #[inline(always)]
    pub fn entry(self, index: usize) -> &'a [u8] {
        let length = if self.kind == BodyKind::Reference { Reference::PLAIN_LENGTH } else { SPAN };
        &self.bytes[length * index..][..length]
    }

    #[inline(always)]
    fn bounds(self, index: usize) -> (usize, usize) {
        if self.kind == BodyKind::Reference {
            return (Reference::PLAIN_LENGTH * index, Reference::PLAIN_LENGTH * (index + 1));
        }
        let (span, text) = (u64::from_le_bytes(self.bytes.as_chunks().0[index]), SPAN * self.count);
        (text + span as u32 as usize, text + (span >> 32) as usize)
    }
}
