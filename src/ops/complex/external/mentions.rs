//! Each record twice, sorted by id: under its own, and under its parent's.
//!
//! ```text
//! key    the id | 00 for a record that has it; or 01 and the sibling key, for a child
//! body   nothing for a plain record without a schema; else 01 if it is rejected or 00, and its type
//! ```
//!
//! The roots have an id of nulls, so they come first.

use super::buckets::Bucketing;
use crate::error::Reason;
use crate::error::Result;
use crate::ops::complex::column::Column;
use crate::ops::complex::fate::BadId;
use crate::ops::complex::key_log::KeyLog;
use crate::ops::complex::link::split_labels;
use crate::ops::complex::rules::Rules;
use crate::ops::complex::sorting::{BlockSorter, keep_to_budget, sort_in_blocks};
use crate::order::store::Page;
use crate::order::{Body, Item, Merge, Sorter};

const HOLDER: u8 = 0;
const CHILD: u8 = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MentionKind {
    Holder,
    RejectedHolder,
    Child,
}

#[derive(Clone, Copy)]
pub(super) struct Mention<'a> {
    pub id: &'a [u8],
    pub kind: MentionKind,
    pub record: u64,
    pub record_type: &'a [u8],
    sibling_key: &'a [u8],
}

impl<'a> Mention<'a> {
    #[inline]
    pub fn of(item: Item<'a>, rules: &Rules) -> Self {
        let (id, rest) = split_labels(item.key, rules.shape.id_parts);
        let (is_rejected, record_type) = match item.body {
            Body::Bytes([is_rejected, record_type @ ..]) => (*is_rejected == 1, record_type),
            _ => (false, &[][..]),
        };
        let (kind, sibling_key) = match rest {
            [CHILD, sibling_key @ ..] => (MentionKind::Child, sibling_key),
            _ => (if is_rejected { MentionKind::RejectedHolder } else { MentionKind::Holder }, &[][..]),
        };
        Self { id, kind, record: item.ordinal, record_type, sibling_key }
    }
}

/// A rejected record is no child, and a record without an id no holder. `left_out` is told of those: the record, why it
/// is rejected, and whether it has an id.
///
/// Also returns the earliest record whose id is refused.
pub(super) fn sort<'s>(
    keys: &KeyLog<'_>,
    rules: &Rules,
    bucketing: Bucketing<'s>,
    mut left_out: impl FnMut(u64, Option<Reason>, bool) -> Result<()>,
) -> Result<(Merge<'s>, Option<BadId>)> {
    let null_id = vec![0; rules.shape.id_parts];
    let make = |&(first, page): &(u64, Page), sorter: &mut BlockSorter| {
        let keys = Column::load(page, bucketing.store)?;
        let (mut mentions, mut irregular, mut refused) = (Vec::with_capacity(2 * keys.len()), Vec::new(), None);
        for (index, record) in (0..keys.len() as u32).zip(first..) {
            let link = rules.link(keys.get(index));
            let (rejection, has_id) = (rules.rejection(link), !rules.marks_root(link.id));
            let mut mention = |id: &[u8], kind, sibling_key: &[u8]| {
                sorter.keys.push(|key| [id, &[kind], sibling_key].iter().for_each(|part| key.extend_from_slice(part)));
                mentions.push((record, rejection.is_some(), link.record_type));
            };
            if has_id {
                mention(link.id, HOLDER, &[]);
            } else if refused.is_none() && rules.refuses(link) {
                refused = Some(BadId { record, id: link.id.to_vec(), first_holder: None });
            }
            if rejection.is_none() {
                let parent = if rules.is_no_parent(link.id, link.parents) { &null_id } else { link.parents };
                mention(parent, CHILD, link.sibling_key);
            }
            irregular.extend((rejection.is_some() || !has_id).then_some((record, rejection, has_id)));
        }
        let block = sorter.finish(|index, key, block| {
            let (record, is_rejected, record_type) = mentions[index];
            block.push(key, record, |body| {
                if is_rejected || rules.has_schema() {
                    body.push(is_rejected.into());
                    body.extend_from_slice(record_type);
                }
            });
        });
        Ok((block, (irregular, refused)))
    };
    let (tasks, mut earliest) = (keys.pages().iter().map(Ok), None);
    let mentions =
        sort_in_blocks(bucketing.store, Some(2 * bucketing.buffers()), tasks, make, |(irregular, refused)| {
            earliest = earliest.take().or(refused);
            irregular.into_iter().try_for_each(|(record, rejection, has_id)| left_out(record, rejection, has_id))
        })?;
    Ok((mentions, earliest))
}

/// Roots that arrive in any order.
pub(super) struct Roots<'s> {
    bucketing: Bucketing<'s>,
    sorter: Sorter<'s>,
    key: Vec<u8>,
}

impl<'s> Roots<'s> {
    pub fn new(bucketing: Bucketing<'s>) -> Self {
        Self { bucketing, sorter: Sorter::new(bucketing.store), key: Vec::new() }
    }

    pub fn push(&mut self, root: Mention<'_>) -> Result<()> {
        root.sibling_key.clone_into(&mut self.key);
        self.key.extend_from_slice(&root.record.to_be_bytes());
        let item = Item { key: &self.key, ordinal: root.record, body: Body::Bytes(root.record_type) };
        self.sorter.push(item)?;
        // The mentions, which are still being read, may hold all of the budget.
        keep_to_budget(&mut self.sorter, self.bucketing.store.allowance.budget)
    }

    /// Passes on each record with its type, in sibling order.
    pub fn each(self, mut receive: impl FnMut(u64, &[u8]) -> Result<()>) -> Result<()> {
        let mut roots = self.sorter.finish(1)?;
        while let Some((Item { ordinal, body, .. }, _)) = roots.next()? {
            receive(ordinal, if let Body::Bytes(record_type) = body { record_type } else { &[] })?;
        }
        Ok(())
    }
}
