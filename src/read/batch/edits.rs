//! What one token did to a batch, read off the batch afterwards.

use std::ops::Range;

use super::{Batch, Found, NO_VALUE, Role};
use crate::format::Start;

/// How far a batch had come before a token.
pub(in crate::read) struct Checkpoint {
    nodes: usize,
    values: usize,
    open: Vec<usize>,
}

/// One call that filled a batch.
pub(in crate::read) enum Edit {
    Open { role: Role, start: Start },
    Value { owner: usize, slot: usize, found: Found, text: Range<usize>, at: usize },
    Close { end: usize },
}

impl Batch {
    pub(in crate::read) fn checkpoint(&self) -> Checkpoint {
        Checkpoint { nodes: self.nodes.len(), values: self.values.len(), open: self.open.clone() }
    }

    /// The edits since `before`, if all that happened is that nodes opened inside each other, got values that stand
    /// in the input as they are, and closed.
    pub(in crate::read) fn edits_since(&self, before: &Checkpoint) -> Option<Vec<Edit>> {
        let new = before.nodes..self.nodes.len();
        let nested: Vec<_> = before.open.iter().copied().chain(new.clone()).collect();
        let closed = nested.strip_prefix(&self.open[..])?;
        if self.fault.is_some()
            || self.unlike_children.is_some()
            || closed.iter().any(|&node| self.nodes[node].after() != new.end)
        {
            return None;
        }
        let mut values = Vec::new();
        for (owner, &node) in nested.iter().enumerate() {
            let end = self.nodes.get(node + 1).map_or(self.slots.len(), |next| next.slots as usize);
            for (slot, &last) in self.slots[self.nodes[node].slots as usize..end].iter().enumerate() {
                let mut index = last;
                while index != NO_VALUE && index as usize >= before.values {
                    let value = Some(self.values[index as usize]).filter(|value| !value.is_decoded)?;
                    let text = value.start as usize..value.end as usize;
                    values.push((index, Edit::Value { owner, slot, found: value.found, text, at: value.at() }));
                    index = value.previous;
                }
            }
        }
        values.sort_by_key(|&(index, _)| index);
        let opens = self.nodes[new].iter().map(|node| Edit::Open {
            role: node.role,
            start: Start { lead: node.lead(), at: node.start(), is_lone: node.is_lone },
        });
        let closes = closed.iter().rev().map(|&node| Edit::Close { end: self.nodes[node].end() });
        Some(opens.chain(values.into_iter().map(|(_, value)| value)).chain(closes).collect())
    }
}
