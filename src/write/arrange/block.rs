//! The records that one batch has of a long list, as a sorted block.

use std::ops::Range;

use super::arrangement::kept_in_order;
use super::{Arrangement, Cut};
use crate::machine::prefetch;
use crate::order::store::{Reference, Referrer};
use crate::order::{BlockBuilder, KeySorter};
use crate::read::Keyed;

/// So many records of a block show whether it is worth referring to them.
const SAMPLED_RECORDS: usize = 32;

/// Buffers that are used again for each block.
#[derive(Default)]
pub(super) struct BlockMaker {
    order: KeySorter,
    /// The ordinals of the records that are kept, in key order.
    kept: Vec<u32>,
    /// For each ordinal, if the block has references: that of the record, unless it is copied.
    references: Vec<Option<[u8; Reference::PLAIN_LENGTH]>>,
    builder: BlockBuilder,
}

impl BlockMaker {
    /// Fills the builder with what `cut` leaves of the settled records of `list`.
    pub fn make(
        &mut self,
        (keyed, arrangement): (Keyed<'_>, &Arrangement),
        list: &[u32],
        cut: Cut,
        referrer: &dyn Fn() -> Option<Referrer>,
    ) -> &mut BlockBuilder {
        let Keyed { bytes, batch, keys } = keyed;
        self.references.clear();
        // A cut may leave too few records to be worth it.
        if cut.is_none() {
            self.refer(keyed, list, referrer);
        }
        self.kept.clear();
        self.kept.extend(kept_in_order(&mut self.order, cut, keys, list).map(|ordinal| ordinal as u32));
        let Self { kept, references, builder, .. } = self;
        let (first, last) = (list[0] as usize, list[list.len() - 1] as usize);
        let has_inner_lists = batch.nodes[last].after() - first > list.len();
        for (place, &ordinal) in kept.iter().enumerate() {
            let index = list[ordinal as usize] as usize;
            let key = (&keys.arena[..], keys.range(index));
            if let Some(Some(reference)) = references.get(ordinal as usize) {
                builder.push_with(key, ordinal.into(), Reference(reference).original_length(), |out| {
                    out.extend_from_slice(reference);
                    if has_inner_lists && batch.nodes[index].after() > index + 1 {
                        let start = batch.nodes[index].start();
                        let add =
                            &mut |part: Range<usize>| Reference::add_part(part.start - start..part.end - start, out);
                        arrangement.write_parts(bytes, batch, index, add);
                    }
                });
                continue;
            }
            let ahead = |distance: usize| kept.get(place + distance).map_or(0, |&later| list[later as usize] as usize);
            prefetch(&batch.nodes, ahead(16));
            let soon = &batch.nodes[ahead(8)];
            [soon.start(), soon.end()].into_iter().for_each(|at| prefetch(bytes, at));
            builder.push_with(key, ordinal.into(), 0, |out| arrangement.write(bytes, batch, index, out));
        }
        builder
    }

    /// Makes the references, if that gains anything. It does so in input order, in which the records are read quickest.
    fn refer(&mut self, Keyed { bytes, batch, .. }: Keyed<'_>, list: &[u32], referrer: &dyn Fn() -> Option<Referrer>) {
        let suited_range = |&index: &u32| {
            let node = &batch.nodes[index as usize];
            Reference::suits(node.end() - node.start(), 2 * (node.after() - index as usize - 1))
                .then(|| node.start()..node.end())
        };
        // A list that ends soon is in memory only briefly, while a view stays there.
        let span = batch.nodes[list[list.len() - 1] as usize].end() - batch.nodes[list[0] as usize].lead();
        let sample = &list[..list.len().min(SAMPLED_RECORDS)];
        let gains = 2 * span > batch.length && 2 * sample.iter().filter_map(suited_range).count() > sample.len();
        if let Some(referrer) = gains.then(referrer).flatten() {
            self.references.extend(list.iter().map(|index| Some(referrer.refer(bytes, suited_range(index)?))));
        }
    }
}
