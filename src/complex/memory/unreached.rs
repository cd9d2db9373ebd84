//! The records that the walk did not reach, and why.

use super::MISSING;
use crate::complex::reason::Reason;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Matched,
    Unseen,
    /// On the way up from the record at hand.
    Climbed,
    OnCycle,
    OffCycle,
}

pub(super) fn explain(order: &[u32], parents: &[u32], misplaced: &[bool]) -> Vec<(u32, Reason)> {
    let mut unmatched = Vec::with_capacity(parents.len() - order.len());
    if order.len() == parents.len() {
        return unmatched;
    }
    let mut states = vec![State::Unseen; parents.len()];
    order.iter().for_each(|&record| states[record as usize] = State::Matched);
    for record in 0..parents.len() {
        if states[record] == State::Matched {
            continue;
        }
        // A climb that ends on its own trail has gone round a cycle.
        let end = climb(record, parents, &mut states, State::Unseen, State::Climbed);
        climb(end, parents, &mut states, State::Climbed, State::OnCycle);
        climb(record, parents, &mut states, State::Climbed, State::OffCycle);
        let reason = Reason::of(parents[record] == MISSING, states[record] == State::OnCycle, misplaced[record]);
        unmatched.push((record as u32, reason));
    }
    unmatched
}

/// Goes up from `record` while the state is `old`, leaving `new` behind. Returns where it stopped.
fn climb(mut record: usize, parents: &[u32], states: &mut [State], old: State, new: State) -> usize {
    while let Some(state) = states.get_mut(record).filter(|state| **state == old) {
        *state = new;
        record = parents[record] as usize;
    }
    record
}
