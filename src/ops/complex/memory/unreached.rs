//! The records that the walk did not reach, and why.

use crate::error::Reason;
use crate::ops::complex::fate::Cause;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Matched,
    Unseen,
    OnCycle,
    OffCycle,
}

/// `own_fault` tells what is wrong with a record itself or with its link.
pub(super) fn explain(
    order: &[u32],
    parents: &[u32],
    own_fault: impl Fn(usize) -> Option<Reason>,
) -> Vec<(u32, Cause)> {
    let mut unmatched = Vec::with_capacity(parents.len() - order.len());
    if order.len() == parents.len() {
        return unmatched;
    }
    let (mut states, mut trail) = (vec![State::Unseen; parents.len()], Vec::new());
    order.iter().for_each(|&record| states[record as usize] = State::Matched);
    for record in 0..parents.len() {
        if states[record] == State::Matched {
            continue;
        }
        climb(record as u32, parents, &mut states, &mut trail);
        unmatched.push((record as u32, Cause::of(own_fault(record), states[record] == State::OnCycle)));
    }
    unmatched
}

/// Goes up from `record` as far as records are unseen, and notes for each whether it is on a cycle.
fn climb(mut record: u32, parents: &[u32], states: &mut [State], trail: &mut Vec<u32>) {
    trail.clear();
    while let Some(state @ State::Unseen) = states.get_mut(record as usize) {
        *state = State::OffCycle;
        trail.push(record);
        record = parents[record as usize];
    }
    // A climb that ends on its own trail has gone round a cycle.
    for &member in trail.iter().skip_while(|&&passed| passed != record) {
        states[member as usize] = State::OnCycle;
    }
}
