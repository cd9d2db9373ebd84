//! Each record twice, sorted by id: under its own, and under its parent's.
//!
//! ```text
//! key    the id | 00 for a record that has it; or 01 and the sibling key, for a child
//! body   nothing for a plain record without a schema; else 01 if it is rejected or 00, and its type
//! ```
//!
//! The roots have an id of nulls, so they come first.

use super::buckets::Plan;
use crate::error::Reason;
use crate::error::Result;
use crate::ops::complex::budget::push_within_budget;
use crate::ops::complex::link::split_labels;
use crate::ops::complex::log::Log;
use crate::ops::complex::rules::Rules;
use crate::order::{Body, Item, Merge, Sorter};

const HOLDER: u8 = 0;
const CHILD: u8 = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Holder,
    RejectedHolder,
    Child,
}

#[derive(Clone, Copy)]
pub(super) struct Mention<'a> {
    pub id: &'a [u8],
    pub role: Role,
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
        let (role, sibling_key) = match rest {
            [CHILD, sibling_key @ ..] => (Role::Child, sibling_key),
            _ => (if is_rejected { Role::RejectedHolder } else { Role::Holder }, &[][..]),
        };
        Self { id, role, record: item.ordinal, record_type, sibling_key }
    }
}

/// A rejected record is no child, and a record without an id no holder. `left_out` is told of those: the record, why it
/// is rejected, and whether it has an id.
pub(super) fn sort<'s>(
    keys: &Log<'_>,
    count: u64,
    rules: &Rules,
    plan: Plan<'s>,
    mut left_out: impl FnMut(u64, Option<Reason>, bool) -> Result<()>,
) -> Result<Merge<'s>> {
    let (mut sorter, mut keys, null_id) = (Sorter::new(plan.store), keys.reader(), vec![0; rules.shape.id_parts]);
    let (mut key, mut body) = (Vec::new(), Vec::new());
    for record in 0..count {
        let link = rules.link(keys.get(record)?);
        let (rejection, has_id) = (rules.rejection(link), !rules.marks_root(link.id));
        if rejection.is_some() || !has_id {
            left_out(record, rejection, has_id)?;
        }
        body.clear();
        if rejection.is_some() || rules.has_schema() {
            body.push(rejection.is_some().into());
            body.extend_from_slice(link.record_type);
        }
        let parent = if rules.is_no_parent(link.id, link.parents) { &null_id } else { link.parents };
        let holder = has_id.then_some((link.id, HOLDER, &[][..]));
        let child = rejection.is_none().then_some((parent, CHILD, link.sibling_key));
        for (id, role, sibling_key) in holder.into_iter().chain(child) {
            id.clone_into(&mut key);
            key.push(role);
            key.extend_from_slice(sibling_key);
            let item = Item { key: &key, ordinal: record, body: Body::Bytes(&body) };
            push_within_budget(&mut sorter, item, 2 * plan.buffers(), plan.store)?;
        }
    }
    sorter.finish(1)
}

/// Roots that arrive in any order.
pub(super) struct Roots<'s> {
    plan: Plan<'s>,
    sorter: Sorter<'s>,
    key: Vec<u8>,
}

impl<'s> Roots<'s> {
    pub fn new(plan: Plan<'s>) -> Self {
        Self { plan, sorter: Sorter::new(plan.store), key: Vec::new() }
    }

    pub fn push(&mut self, root: Mention<'_>) -> Result<()> {
        root.sibling_key.clone_into(&mut self.key);
        self.key.extend_from_slice(&root.record.to_be_bytes());
        let item = Item { key: &self.key, ordinal: root.record, body: Body::Bytes(root.record_type) };
        // The mentions, which are still being read, may hold all of the budget.
        push_within_budget(&mut self.sorter, item, self.plan.store.allowance.budget, self.plan.store)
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
