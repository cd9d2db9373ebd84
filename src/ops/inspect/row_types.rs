//! Tells which types of header and detail lines belong to which, from the order in which they follow each other.

use super::survey::{Survey, TOP};
use crate::error::text::quoted;
use crate::job::path::Select;

/// A bit for each type.
type Types = u128;

/// Types are numbered as they first occur, so a parent's number is below its children's.
#[derive(Default)]
pub(super) struct RowTypes {
    /// The types that directly follow each.
    followers: Vec<Types>,
    parents: Vec<Option<usize>>,
    nodes: Vec<usize>,
    last: Option<usize>,
}

impl RowTypes {
    /// Notes the next row, and returns the node of its type.
    #[inline]
    pub fn add(&mut self, name: &[u8], survey: &mut Survey) -> Result<usize, String> {
        let select = || Select::Name(String::from_utf8_lossy(name).into_owned());
        let node = survey.child(TOP, self.last.map(|last| self.nodes[last]), name, select);
        let Some(node) = node.filter(|_| survey.nodes[TOP].children.len() <= Types::BITS as usize) else {
            let (name, most) = (quoted(name), Types::BITS);
            return Err(format!(
                "{name} is one row type too many: inspect describes up to {most}. Is --type-column right?"
            ));
        };
        let own = self.nodes.binary_search(&node).unwrap_or_else(|new| {
            survey.nodes[node].repeats = true;
            self.nodes.push(node);
            self.followers.push(0);
            self.parents.push(self.last);
            new
        });
        if let Some(last) = self.last.replace(own) {
            self.followers[last] |= 1 << own;
        }
        Ok(node)
    }

    /// Moves the node of each type under that of its parent.
    pub fn nest(mut self, survey: &mut Survey) {
        while let Some((child, parent)) = self.misplaced() {
            self.parents[child] = self.parents[parent];
        }
        for (&node, parent) in self.nodes.iter().zip(&self.parents) {
            if let Some(parent) = *parent {
                survey.nodes[TOP].children.retain(|&other| other != node);
                survey.nodes[self.nodes[parent]].children.push(node);
            }
        }
    }

    /// A type that cannot belong to its parent, with that parent.
    fn misplaced(&self) -> Option<(usize, usize)> {
        let mut families = self.parents.iter().enumerate().filter_map(|(child, parent)| Some((child, (*parent)?)));
        families.find(|&(child, parent)| !(self.recurs_after(parent, child) && self.is_always_within(child, parent)))
    }

    /// Whether every row of type `child` follows a row of type `parent`, or one that belongs to that.
    fn is_always_within(&self, child: usize, parent: usize) -> bool {
        let is_within =
            |own| std::iter::successors(Some(own), |&own: &usize| self.parents[own]).any(|own| own == parent);
        (0..self.nodes.len()).filter(|&before| self.followers[before] & 1 << child != 0).all(is_within)
    }

    /// Whether the list of `parent` goes on after a row of type `child`. A trailer ends that list instead.
    fn recurs_after(&self, parent: usize, child: usize) -> bool {
        let mut seen: Types = self.parents[parent].map_or(0, |outer| 1 << outer);
        let mut waiting = self.followers[child] & !seen;
        while waiting != 0 {
            let next = waiting.trailing_zeros() as usize;
            seen |= 1 << next;
            waiting = (waiting | self.followers[next]) & !seen;
        }
        seen & 1 << parent != 0
    }
}
