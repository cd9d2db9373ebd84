//! Guesses where a record begins in bytes that have not been scanned, so that scanning can start there.
//!
//! A wrong guess costs time only: its work is used only if the scan before it arrives at that very offset and state.

use memchr::memmem;

use crate::format::{Stop, Window, line_end_length};
use crate::read::Scanner;
use crate::read::batch::Batch;
use crate::read::program::Program;

const LONGEST_PATTERN: usize = 48;
const SAMPLED_RECORDS: usize = 64;
/// How many bytes must scan well after a guess, at the least.
const SHORTEST_TRIAL: usize = 1024;
const MOST_TRIALS: usize = 256;

/// What the scanner is like before the records of one list, and how those begin.
pub(super) struct Hint {
    pub scanner: Scanner,
    pattern: Vec<u8>,
    /// How far apart they usually are.
    stride: usize,
}

impl Hint {
    /// Learns from the list that spans most of a batch. `scanner` is as it was when the batch began.
    pub fn learn(
        program: &Program,
        mut scanner: Scanner,
        window: Window<'_>,
        batch: &Batch,
        spare: &mut Batch,
    ) -> Option<Self> {
        // The first record of a list may lack its separator.
        let leads = |list_parent: usize| {
            let mut records = batch
                .children(list_parent)
                .map(|child| &batch.nodes[child])
                .filter(|node| node.role.transaction().is_some());
            let role = records.next().map(|first| first.role);
            records.filter(move |node| Some(node.role) == role).map(|node| node.lead())
        };
        let list_parents = (0..batch.nodes.len()).filter(|&index| batch.nodes[index].role.transaction().is_none());
        let span = |list_parent: usize| Some((leads(list_parent).last()? - leads(list_parent).next()?, list_parent));
        let (span, list_parent) = list_parents.filter_map(span).max().filter(|&(span, _)| span > 0)?;
        let first = leads(list_parent).next()?;
        scanner.scan(program, Window { until: first, ..window }, spare);

        let mut pattern = &window.bytes[first..window.bytes.len().min(first + LONGEST_PATTERN)];
        for lead in leads(list_parent).take(SAMPLED_RECORDS) {
            let is_shared = |&(own, other): &(&u8, &u8)| own == other && !own.is_ascii_digit();
            pattern = &pattern[..pattern.iter().zip(&window.bytes[lead..]).take_while(is_shared).count()];
        }
        if scanner.has_plain_rows() {
            pattern = &pattern[..line_end_length(pattern)];
        }
        let stride = span / (leads(list_parent).count() - 1);
        (spare.length == first && !pattern.is_empty()).then(|| Self { scanner, pattern: pattern.to_vec(), stride })
    }

    /// A likely start of a record near the end of `bytes`.
    pub fn find(&self, program: &Program, bytes: &[u8], spare: &mut Batch) -> Option<usize> {
        let reach = (2 * self.stride).max(SHORTEST_TRIAL).min(bytes.len() / 4);
        let mut scans_well = |&at: &usize| {
            let window = Window { bytes: &bytes[at..], until: reach, is_last: false };
            let stop = self.scanner.clone().scan(program, window, spare);
            spare.fault.is_none() && stop != Stop::Finished
        };
        // Records differ in size, so the search widens.
        [2 * reach, 8 * reach].into_iter().find_map(|back| {
            let from = bytes.len() - back.min(bytes.len() / 2);
            let candidates = memmem::find_iter(&bytes[from..bytes.len() - reach], &self.pattern);
            candidates.map(|offset| from + offset).take(MOST_TRIALS).find(&mut scans_well)
        })
    }
}
