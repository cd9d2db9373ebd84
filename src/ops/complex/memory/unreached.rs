//! The records that the walk did not reach, and why.

use super::{Linker, SHARE};
use crate::error::{Reason, Result};
use crate::ops::complex::fate::Cause;
use crate::ops::complex::pace::Pace;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Matched,
    Unseen,
    OnCycle,
    OffCycle,
}

/// `own_fault` tells what is wrong with a record itself or with its link.
pub(super) fn explain(
    linker: Linker<'_>,
    order: &[u32],
    parents: &[u32],
    own_fault: impl Fn(usize) -> Option<Reason>,
) -> Result<Vec<(u32, Cause)>> {
    let mut unmatched = Vec::with_capacity(parents.len() - order.len());
    if order.len() == parents.len() {
        return Ok(unmatched);
    }
    let (mut reaches, mut trail) = (vec![Reach::Unseen; parents.len()], Vec::new());
    let mut pace = linker.pace();
    for records in order.chunks(SHARE) {
        records.iter().for_each(|&record| reaches[record as usize] = Reach::Matched);
        pace.advance(records.len())?;
    }
    for record in 0..parents.len() {
        if reaches[record] == Reach::Matched {
            continue;
        }
        climb(record as u32, parents, &mut reaches, &mut trail, &mut pace)?;
        unmatched.push((record as u32, Cause::of(own_fault(record), reaches[record] == Reach::OnCycle)));
    }
    Ok(unmatched)
}

/// Goes up from `record` as far as records are unseen, and notes for each whether it is on a cycle.
fn climb(
    mut record: u32,
    parents: &[u32],
    reaches: &mut [Reach],
    trail: &mut Vec<u32>,
    pace: &mut Pace<'_>,
) -> Result<()> {
    trail.clear();
    while let Some(reach @ Reach::Unseen) = reaches.get_mut(record as usize) {
        *reach = Reach::OffCycle;
        trail.push(record);
        record = parents[record as usize];
        pace.advance(1)?;
    }
    // A climb that ends on its own trail has gone round a cycle.
    for &member in trail.iter().skip_while(|&&passed| passed != record) {
        reaches[member as usize] = Reach::OnCycle;
    }
    pace.advance(1)
}
