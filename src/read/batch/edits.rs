//! What one token did to a batch, read off the batch afterwards.

use std::ops::Range;

use super::{Batch, Found, NO_VALUE, Role, Verdict};
use crate::format::{Start, Text};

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
    Close { end: usize, stays: bool },
}

/// A value on which it depends what a token does.
pub(in crate::read) struct TestedValue {
    pub test: u32,
    /// None unless it stands in the input as it is.
    pub text: Option<Range<usize>>,
}

impl Batch {
    pub(in crate::read) fn checkpoint(&mut self) -> Checkpoint {
        self.tested = Some(Vec::new());
        Checkpoint { nodes: self.nodes.len(), values: self.values.len(), open: self.open.clone() }
    }

    /// Notes that a test reads `text`.
    #[inline(always)]
    pub(in crate::read) fn note_tested(&mut self, test: u32, text: &Text<'_>) {
        if let Some(tested) = &mut self.tested {
            tested.push(TestedValue {
                test,
                text: if let Text::Plain(range) = text { Some(range.clone()) } else { None },
            });
        }
    }

    /// The edits since `before` and the values that were tested, unless there was a fault or a value needed decoding.
    ///
    /// No node may have been opened again.
    pub(in crate::read) fn edits_since(&mut self, before: Checkpoint) -> Option<(Vec<Edit>, Vec<TestedValue>)> {
        let tested = self.tested.take().filter(|_| self.fault.is_none() && self.unlike_children.is_none())?;
        let (mut edits, mut open) = (Vec::new(), before.open);
        for next in before.nodes..=self.nodes.len() {
            while let Some(node) = open.pop_if(|node| self.nodes[*node].is_closed && self.nodes[*node].after() <= next)
            {
                self.add_values_since(before.values, node, open.len(), &mut edits)?;
                edits.push(Edit::Close {
                    end: self.nodes[node].end(),
                    stays: self.nodes[node].verdict == Verdict::Stay,
                });
            }
            if let Some(node) = self.nodes.get(next) {
                let start = Start { lead: node.lead(), at: node.start(), is_lone: node.is_lone };
                edits.push(Edit::Open { role: node.role, start });
                open.push(next);
            }
        }
        for (owner, node) in open.into_iter().enumerate() {
            self.add_values_since(before.values, node, owner, &mut edits)?;
        }
        Some((edits, tested))
    }

    /// Adds the edits that gave a node its values from number `first` on. It is number `owner` among the open nodes.
    fn add_values_since(&self, first: usize, node: usize, owner: usize, edits: &mut Vec<Edit>) -> Option<()> {
        let end = self.nodes.get(node + 1).map_or(self.slots.len(), |next| next.slots as usize);
        for (slot, &last) in self.slots[self.nodes[node].slots as usize..end].iter().enumerate() {
            let (mut index, known) = (last, edits.len());
            while index != NO_VALUE && index as usize >= first {
                let value = Some(self.values[index as usize]).filter(|value| !value.is_decoded)?;
                let text = value.start as usize..value.end as usize;
                edits.push(Edit::Value { owner, slot, found: value.found, text, at: value.at() });
                index = value.previous;
            }
            edits[known..].reverse();
        }
        Some(())
    }
}
