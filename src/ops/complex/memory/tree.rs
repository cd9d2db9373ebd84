//! Links where each record has one parent and each id one record.

use super::families::{Families, prefix};
use super::ids::Ids;
use super::{Forest, Linker, MISSING, REJECTED, ROOT, SHARE, shares, unreached, walk};
use crate::error::{Reason, Result};
use crate::ops::complex::column::BATCH;

/// The order is that of the visits, even with children first.
pub(super) fn link(linker: Linker<'_>, ids: Ids<'_>) -> Result<Forest> {
    let Linker { keys, rules, .. } = linker;
    let (mut parents, prefixes) = find_parents(linker, &ids)?;
    ids.each_repeat(|record, first| (parents[record as usize], parents[first as usize]) = (REJECTED, REJECTED))?;
    let misplaced = find_misplaced(linker, &parents)?;
    let order = walk::walk(linker, Families::new(linker, &parents, &misplaced, prefixes, ids.into_buffer())?)?;
    let unmatched = unreached::explain(linker, &order, &parents, |record| match parents[record] {
        REJECTED => rules.rejection(rules.link(keys.get(record as u32))).or(Some(Reason::DuplicateId)),
        MISSING => Some(Reason::MissingParent),
        _ => misplaced[record].then_some(Reason::Schema),
    })?;
    Ok(Forest { order, unmatched, parents })
}

/// Each record's parent, and the [`prefix`] of its sibling key.
fn find_parents(linker: Linker<'_>, ids: &Ids<'_>) -> Result<(Vec<u32>, Vec<u32>)> {
    let Linker { keys, rules, .. } = linker;
    let [mut parents, mut prefixes] = [(); 2].map(|()| vec![0; keys.len()]);
    let tasks = shares(&mut parents).zip(prefixes.chunks_mut(SHARE));
    linker.in_parallel(tasks, |((parents, mut record), prefixes), _: &mut ()| {
        let mut named = [&[][..]; BATCH];
        for (parents, prefixes) in parents.chunks_mut(BATCH).zip(prefixes.chunks_mut(BATCH)) {
            for ((parent, named), sibling_prefix) in parents.iter_mut().zip(&mut named).zip(prefixes) {
                let link = rules.link(keys.get(record));
                (*named, *sibling_prefix) = (link.parents, prefix(link.sibling_key));
                *parent = if rules.rejection(link).is_some() {
                    REJECTED
                } else if rules.is_no_parent(link.id, link.parents) {
                    ROOT
                } else {
                    MISSING
                };
                record += 1;
            }
            ids.resolve(parents, |index| named[index]);
        }
        Ok(())
    })?;
    Ok((parents, prefixes))
}

/// Whether the schema forbids each record under its parent. A parent that is rejected forbids nothing.
fn find_misplaced(linker: Linker<'_>, parents: &[u32]) -> Result<Vec<bool>> {
    let mut misplaced = vec![false; parents.len()];
    if !linker.rules.has_schema() {
        return Ok(misplaced);
    }
    let allows = |parent: Option<u32>, record| {
        linker.rules.allows(parent.map(|parent| linker.record_type(parent)), linker.record_type(record))
    };
    linker.in_parallel(shares(&mut misplaced), |(misplaced, first), _: &mut ()| {
        for (misplaced, first) in misplaced.chunks_mut(BATCH).zip((first..).step_by(BATCH)) {
            let own = &parents[first as usize..][..misplaced.len()];
            linker.keys.warm(own.iter().copied().filter(|&parent| parent < REJECTED));
            for ((misplaced, &parent), record) in misplaced.iter_mut().zip(own).zip(first..) {
                *misplaced = match parent {
                    MISSING | REJECTED => false,
                    ROOT => !allows(None, record),
                    parent => !allows(Some(parent), record) && parents[parent as usize] != REJECTED,
                };
            }
        }
        Ok(())
    })?;
    Ok(misplaced)
}
