//! The links of a graph as numbers, in both directions.

use foldhash::{HashMap, HashSet};

use crate::error::{Reason, Result};
use crate::machine::prefetch;
use crate::ops::complex::column::{BATCH, Column};
use crate::ops::complex::memory::ids::Ids;
use crate::ops::complex::memory::{Linker, MISSING, REJECTED, ROOT, SHARE, accumulate, shares};

pub(super) struct Edges {
    /// Each record's id. A record without one has an id that nobody names.
    pub ids: Vec<u32>,
    /// For each record, what it names, in the order of its key: an id, [`ROOT`], [`MISSING`] or [`REJECTED`].
    pub parents: Lists,
    /// For each id, the records that name it, in input order.
    pub children: Lists,
    /// What is wrong with each record or with its own links.
    pub faults: Vec<Option<Reason>>,
    /// Under a schema, one record of each further type for each id that records share.
    shared_types: HashMap<u32, Vec<u32>>,
}

/// A list of numbers for each record or id.
pub(super) struct Lists {
    /// Where each list starts, and where the last ends.
    starts: Vec<u32>,
    members: Vec<u32>,
}

impl Lists {
    #[inline]
    pub fn of(&self, owner: u32) -> &[u32] {
        &self.members[self.starts[owner as usize] as usize..self.starts[owner as usize + 1] as usize]
    }

    #[inline]
    pub fn warm(&self, owner: u32) {
        prefetch(&self.starts, owner as usize);
    }

    /// For each number that could be an owner, the owners of the lists that it is in.
    fn transposed(&self, linker: Linker<'_>) -> Result<Self> {
        let (count, mut pace) = (self.starts.len() as u32 - 1, linker.pace());
        // Filling a list moves its entry from its start to its end, which is the start of the next.
        let mut starts = vec![0; count as usize + 2];
        for members in self.members.chunks(SHARE) {
            members.iter().filter(|&&id| id < count).for_each(|&id| starts[id as usize + 2] += 1);
            pace.advance(members.len())?;
        }
        accumulate(&mut starts);
        let mut members = vec![0; starts[count as usize + 1] as usize];
        for owner in 0..count {
            for &id in self.of(owner).iter().filter(|&&id| id < count) {
                members[starts[id as usize + 1] as usize] = owner;
                starts[id as usize + 1] += 1;
            }
            pace.advance(1)?;
        }
        starts.pop();
        Ok(Self { starts, members })
    }
}

impl Edges {
    pub fn new(linker: Linker<'_>, table: Ids<'_>) -> Result<Self> {
        let mut ids = Vec::with_capacity(linker.keys.len());
        ids.extend(0..linker.keys.len() as u32);
        table.each_repeat(|record, first| ids[record as usize] = first)?;
        let (parents, faults) = find_parents(linker, &table)?;
        drop(table);
        let children = parents.transposed(linker)?;
        let mut edges = Self { ids, children, parents, faults, shared_types: HashMap::default() };
        if linker.rules.has_schema() {
            edges.check_types(linker)?;
        }
        Ok(edges)
    }

    fn check_types(&mut self, linker: Linker<'_>) -> Result<()> {
        let (mut seen, mut pace) = (HashSet::default(), linker.pace());
        for (record, &id) in (0..).zip(&self.ids) {
            let record_type = || linker.record_type(record);
            let is_new = |seen: &mut HashSet<_>| {
                let is_like_first = record_type() == linker.record_type(id) && !linker.is_rejected(id);
                !is_like_first && seen.insert((id, record_type()))
            };
            if record != id && !linker.is_rejected(record) && is_new(&mut seen) {
                self.shared_types.entry(id).or_default().push(record);
            }
            pace.advance(1)?;
        }
        for record in 0..self.ids.len() as u32 {
            let mut named = self.parents.of(record).iter().filter(|&&id| id != ROOT).peekable();
            if self.faults[record as usize].is_none() {
                let is_allowed = match named.peek() {
                    None => linker.rules.allows(None, linker.record_type(record)),
                    Some(_) => named.all(|&id| self.allows(linker, id, record)),
                };
                self.faults[record as usize] = (!is_allowed).then_some(Reason::Schema);
            }
            pace.advance(1)?;
        }
        Ok(())
    }

    /// Whether the schema allows `child` under every record of `id`. It looks at no more types than the schema has.
    pub fn allows(&self, linker: Linker<'_>, id: u32, child: u32) -> bool {
        let first = Some(&id).filter(|&&first| !linker.is_rejected(first));
        let mut holders = first.into_iter().chain(self.shared_types.get(&id).into_iter().flatten());
        holders.all(|&holder| linker.rules.allows(Some(linker.record_type(holder)), linker.record_type(child)))
    }
}

fn find_parents(linker: Linker<'_>, table: &Ids<'_>) -> Result<(Lists, Vec<Option<Reason>>)> {
    let Linker { keys, rules, .. } = linker;
    let (mut faults, mut starts) = (vec![None; keys.len()], vec![0; keys.len() + 1]);
    let tasks = shares(&mut faults).zip(starts[1..].chunks_mut(SHARE));
    let members = linker.in_parallel(tasks, |((faults, start), lengths), named: &mut Column| {
        let mut members = Vec::new();
        let resolve = |members: &mut Vec<u32>, named: &mut Column| {
            let first = members.len() - named.len();
            table.resolve(&mut members[first..], |index| named.get(index as u32));
            named.clear();
        };
        for ((fault, length), record) in faults.iter_mut().zip(lengths.iter_mut()).zip(start..) {
            let link = rules.link(keys.get(record));
            *fault = rules.rejection(link);
            rules.shape.each_parent(link, |pieces| {
                named.push(|id| pieces.iter().for_each(|piece| id.extend_from_slice(piece)));
                members.push(match *fault {
                    Some(_) => REJECTED,
                    None if rules.is_no_parent(link.id, named.get(named.len() as u32 - 1)) => ROOT,
                    None => MISSING,
                });
                *length += 1;
                if named.len() == BATCH {
                    resolve(&mut members, named);
                }
            });
        }
        resolve(&mut members, named);
        let mut rest = &members[..];
        for (fault, &length) in faults.iter_mut().zip(&*lengths) {
            if rest.split_off(..length as usize).is_some_and(|own| own.contains(&MISSING)) {
                *fault = Some(Reason::MissingParent);
            }
        }
        Ok(members)
    })?;
    accumulate(&mut starts);
    Ok((Lists { starts, members: members.concat() }, faults))
}
