//! Guesses where a record begins in bytes that have not been scanned, so that scanning can start there.
//!
//! A wrong guess costs time only: its work is used only if the scan before it arrives at that very offset and state.

use memchr::memmem;

use crate::format::rows::{count_characters, starts_character};
use crate::format::{Stop, Window, line_end_length};
use crate::read::Scanner;
use crate::read::batch::{Batch, Role};
use crate::read::program::Program;

const LONGEST_PATTERN: usize = 48;
const SAMPLED_RECORDS: usize = 64;
/// How many bytes must scan well after a guess, at the least.
const SHORTEST_TRIAL: usize = 1024;
const MOST_TRIALS: usize = 256;

/// What the scanner is like before the records of one list, and how those begin.
pub(super) struct RecordPattern {
    pub scanner: Scanner,
    pattern: Vec<u8>,
    /// How far apart they usually are.
    stride: usize,
    /// What they are records of.
    role: Role,
}

impl RecordPattern {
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
        // By the third record, the matcher has learnt all that it keeps of a list's layout.
        let first = leads(list_parent).nth(1)?;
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
        let role = batch
            .children(list_parent)
            .map(|child| batch.nodes[child].role)
            .find(|role| role.transaction().is_some())?;
        let can_be_found = !pattern.is_empty() || scanner.record_length().is_some();
        (spare.length == first && can_be_found).then(|| Self { scanner, pattern: pattern.to_vec(), stride, role })
    }

    /// A likely start of a record near the end of `bytes`, which come after `characters` others if records have a
    /// stated length.
    pub fn find(&self, program: &Program, bytes: &[u8], characters: u64, spare: &mut Batch) -> Option<usize> {
        let reach = (2 * self.stride).max(SHORTEST_TRIAL).min(bytes.len() / 4);
        let mut try_from = |at: usize| {
            let window = Window { bytes: &bytes[at..], until: reach, is_last: false };
            let stop = self.scanner.clone().scan(program, window, spare);
            if spare.fault.is_some() || stop == Stop::Finished {
                None
            } else if self.scanner.has_rows() {
                self.second_record(spare).map(|lead| at + lead)
            } else {
                Some(at)
            }
        };
        // Records differ in size, so the search widens.
        [2 * reach, 8 * reach].into_iter().find_map(|back| {
            let from = bytes.len() - back.min(bytes.len() / 2);
            let searched = &bytes[from..bytes.len() - reach];
            let Some(length) = self.scanner.record_length() else {
                return memmem::find_iter(searched, &self.pattern).take(MOST_TRIALS).find_map(|at| try_from(from + at));
            };
            let past_start = (characters + count_characters(&bytes[..from])) % length as u64;
            let starts = (0..searched.len()).filter(|&at| starts_character(searched[at]));
            let records = starts.skip((length - past_start as usize) % length).step_by(length);
            records.take(MOST_TRIALS).find_map(|at| try_from(from + at))
        })
    }

    /// Where a record begins that follows another of its list. A row's first bytes prove little, but after one whole
    /// record even a scan from a wrong place is usually in step.
    fn second_record(&self, trial: &Batch) -> Option<usize> {
        let mut list_parents = (0..trial.nodes.len()).filter(|&index| trial.nodes[index].role.transaction().is_none());
        let is_new_record = |&child: &usize| child >= trial.continued && trial.nodes[child].role == self.role;
        let second = list_parents.find_map(|parent| trial.children(parent).filter(is_new_record).nth(1))?;
        Some(trial.nodes[second].lead())
    }
}
