//! The records of a graph that the walk did not reach, why, and through which parent.

use super::cycles::components;
use super::edges::Edges;
use crate::error::{Reason, Result};
use crate::ops::complex::fate::Cause;
use crate::ops::complex::memory::{Linker, MISSING, REJECTED, ROOT};

/// `unwritten` tells for each id how many of its records are not in `order`.
pub(super) fn explain(
    linker: Linker<'_>,
    order: &[u32],
    edges: &Edges,
    unwritten: &[u32],
) -> Result<Vec<(u32, Cause)>> {
    let (Linker { keys, rules, .. }, mut pace) = (linker, linker.pace());
    let count = keys.len() as u32;
    if order.len() == keys.len() {
        return Ok(Vec::new());
    }
    let mut is_matched = vec![false; keys.len()];
    for &record in order {
        is_matched[record as usize] = true;
        pace.advance(1)?;
    }
    let unmatched = || (0..count).filter(|&record| !is_matched[record as usize]);
    // The nodes are the records, and after them the ids.
    let components = components(2 * keys.len(), unmatched(), &mut pace, |node, edge| match node.checked_sub(count) {
        None => (edge == 0).then(|| count + edges.ids[node as usize]),
        Some(id) => edges.children.of(id).get(edge as usize).copied(),
    })?;
    let cause = |record: u32| {
        let parents = edges.parents.of(record);
        let closes_cycle = |id: u32| id < count && components[(count + id) as usize] == components[record as usize];
        let cause = Cause::of(edges.faults[record as usize], parents.iter().any(|&id| closes_cycle(id)));
        let is_to_blame = |id: u32| match (cause.reason, id) {
            (_, REJECTED) => true,
            (Reason::MissingParent, _) => id == MISSING,
            (_, ROOT | MISSING) => false,
            (Reason::Cycle, _) => closes_cycle(id),
            (Reason::Schema, _) => !edges.allows(linker, id, record),
            _ => unwritten[id as usize] > 0,
        };
        if parents.len() < 2 {
            return cause;
        }
        // The order of one field's values depends on how the input was cut into batches, so the least id is named.
        let (mut least, mut named) = (None, (0..).zip(parents));
        rules.shape.each_parent(rules.link(keys.get(record)), |pieces| {
            if let Some((index, &id)) = named.next() {
                let candidate = (!is_to_blame(id), pieces, index);
                least = Some(least.map_or(candidate, |least| candidate.min(least)));
            }
        });
        Cause { parent: least.map_or(0, |(.., index)| index), ..cause }
    };
    unmatched().map(|record| pace.advance(1).map(|()| (record, cause(record)))).collect()
}
