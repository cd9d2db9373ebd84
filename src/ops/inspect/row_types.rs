//! Tells which types of header and detail lines belong to which, as far as their order proves it.
//!
//! It proves little. In `H D N D N H D N`, a row `N` may be a note on the row `D` above it, or `D` may continue `H` and
//! `N` be its detail. So a type gets a parent only if no other could be, and the rest is left to the user.

use super::survey::{Survey, TOP};
use crate::error::Result;
use crate::error::text::quoted;
use crate::job::path::Select;

/// A bit for each type.
type TypeSet = u128;

/// The type of the first row, which belongs to no other.
const FIRST: TypeSet = 1;

/// Types are numbered as they first occur.
#[derive(Default)]
pub(super) struct RowTypeSurvey {
    nodes: Vec<usize>,
    /// For each type, those that were open before every row of it.
    possible_parents: Vec<TypeSet>,
    /// The types since the last row of the first type, which ends all rows before it.
    open: TypeSet,
    /// The types that occur between two rows of the first type.
    enclosed: TypeSet,
    last_node: Option<usize>,
}

impl RowTypeSurvey {
    /// Notes the next row, and returns the node of its type.
    #[inline]
    pub fn add(&mut self, name: &[u8], survey: &mut Survey) -> Result<usize, String> {
        let select = || Select::Name(String::from_utf8_lossy(name).into_owned());
        let node = survey.child(TOP, self.last_node, name, select);
        let Some(node) = node.filter(|_| survey.nodes[TOP].children.len() <= TypeSet::BITS as usize) else {
            let problem =
                format!("{} is one row type too many: inspect describes up to {}", quoted(name), TypeSet::BITS);
            return Err(problem);
        };
        let own = self.nodes.binary_search(&node).unwrap_or_else(|new| {
            survey.nodes[node].repeats = true;
            self.nodes.push(node);
            self.possible_parents.push(self.open);
            new
        });
        if 1 << own == FIRST {
            self.enclosed |= std::mem::take(&mut self.open);
        }
        self.possible_parents[own] &= self.open;
        (self.open, self.last_node) = (self.open | 1 << own, Some(node));
        Ok(node)
    }

    /// Moves the node of each type under that of its parent, or else notes which types that could be.
    pub fn nest(self, survey: &mut Survey) {
        for (own, (&node, &parents)) in self.nodes.iter().zip(&self.possible_parents).enumerate() {
            if parents == FIRST && self.enclosed & 1 << own != 0 {
                survey.nodes[TOP].children.retain(|&other| other != node);
                survey.nodes[self.nodes[0]].children.push(node);
            } else {
                let possible = (0..own).filter(|parent| parents & 1 << parent != 0);
                survey.nodes[node].possible_parents = possible.map(|parent| self.nodes[parent]).collect();
            }
        }
    }
}
