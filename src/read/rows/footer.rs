//! Finds the rows at the end of an input that stay in place.

use std::collections::VecDeque;

use crate::format::Halt;
use crate::format::rows::{LONGEST_GAP, Rows};

/// Where the footer begins if the input has no more rows than those at hand. More input can only move that on.
pub(super) struct Footer {
    pub start: usize,
    /// The end of its last row, if so many blank rows follow that the input is taken to end with them.
    pub presumed_end: Option<usize>,
}

impl Footer {
    /// The last `count` of the `rows` from `start` on, not counting blank rows at the very end.
    pub fn find<'a>(mut rows: impl Rows<'a>, mut start: usize, count: usize) -> Self {
        let (mut leads, mut end) = (VecDeque::new(), start);
        loop {
            match rows.next() {
                Ok(Some(row)) => {
                    if leads.len() == count {
                        leads.pop_front();
                    }
                    leads.push_back(row.lead as u32);
                    if !rows.is_blank(row) {
                        (start, end) = (leads[0] as usize, row.end);
                    } else if row.end - end > LONGEST_GAP {
                        return Self { start, presumed_end: Some(end) };
                    }
                }
                // The scan will come to the fault, or to an earlier one.
                Err(Halt::Fault(_)) => return Self { start: usize::MAX, presumed_end: None },
                Ok(None) | Err(Halt::Starved) => return Self { start, presumed_end: None },
            }
        }
    }
}
