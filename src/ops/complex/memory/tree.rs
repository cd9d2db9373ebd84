//! Links where each record has one parent and each id one record.

use super::families::Families;
use super::ids::Ids;
use super::{Forest, MISSING, REJECTED, ROOT, in_parallel, share, unreached, walk};
use crate::error::Reason;
use crate::ops::complex::column::{BATCH, Column};
use crate::ops::complex::fate::Repeat;
use crate::ops::complex::rules::Rules;

pub(super) fn link(keys: &Column, rules: &Rules, threads: usize) -> Result<Forest, Repeat> {
    let ids = Ids::index(keys, rules, threads);
    if let Some(repeat) = ids.first_repeat().filter(|_| !rules.sets_aside) {
        return Err(repeat);
    }
    let mut parents = find_parents(&ids, keys, rules, threads);
    for &record in &ids.repeats {
        parents[record as usize] = REJECTED;
        parents[ids.first_holder(record) as usize] = REJECTED;
    }
    drop(ids);
    let misplaced = find_misplaced(&parents, keys, rules, threads);
    let mut order = walk::walk(Families::new(&parents, &misplaced, keys, rules, threads), keys.len(), threads);
    if rules.is_children_first {
        order.reverse();
    }
    let unmatched = unreached::explain(&order, &parents, |record| match parents[record] {
        REJECTED => rules.rejection(rules.link(keys.get(record as u32))).or(Some(Reason::DuplicateId)),
        MISSING => Some(Reason::MissingParent),
        _ => misplaced[record].then_some(Reason::Schema),
    });
    Ok(Forest { order, unmatched, parents })
}

fn find_parents(ids: &Ids<'_>, keys: &Column, rules: &Rules, threads: usize) -> Vec<u32> {
    let (mut parents, share) = (vec![0; keys.len()], share(keys.len(), threads));
    in_parallel(threads, parents.chunks_mut(share).zip((0..).step_by(share)), |(parents, start)| {
        let mut named = [&[][..]; BATCH];
        for (parents, first) in parents.chunks_mut(BATCH).zip((start..).step_by(BATCH)) {
            for ((parent, named), record) in parents.iter_mut().zip(&mut named).zip(first..) {
                let link = rules.link(keys.get(record));
                *named = link.parents;
                *parent = if rules.rejection(link).is_some() {
                    REJECTED
                } else if rules.is_no_parent(link.id, link.parents) {
                    ROOT
                } else {
                    MISSING
                };
            }
            ids.resolve(parents, |index| named[index]);
        }
    });
    parents
}

/// Whether the schema forbids each record under its parent. A parent that is rejected forbids nothing.
fn find_misplaced(parents: &[u32], keys: &Column, rules: &Rules, threads: usize) -> Vec<bool> {
    let (mut misplaced, share) = (vec![false; keys.len()], share(keys.len(), threads));
    if !rules.has_schema() {
        return misplaced;
    }
    let type_of = |record| rules.link(keys.get(record)).record_type;
    in_parallel(threads, misplaced.chunks_mut(share).zip((0..).step_by(share)), |(misplaced, start)| {
        for (misplaced, record) in misplaced.iter_mut().zip(start..) {
            *misplaced = match parents[record as usize] {
                MISSING | REJECTED => false,
                ROOT => !rules.allows(None, type_of(record)),
                parent => !rules.allows(Some(type_of(parent)), type_of(record)) && parents[parent as usize] != REJECTED,
            };
        }
    });
    misplaced
}
