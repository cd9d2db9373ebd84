//! The links of a graph as numbers, in both directions.

use foldhash::{HashMap, HashSet};

use crate::error::Reason;
use crate::machine::prefetch;
use crate::ops::complex::column::{BATCH, Column};
use crate::ops::complex::memory::ids::Ids;
use crate::ops::complex::memory::{MISSING, REJECTED, ROOT, in_parallel, share};
use crate::ops::complex::rules::Rules;

pub(super) struct Edges {
    /// Each record's id. A record without one has an id that nobody names.
    pub ids: Vec<u32>,
    /// For each record, what it names, in the order of its key: an id, [`ROOT`], [`MISSING`] or [`REJECTED`].
    pub parents: Lists,
    /// For each id, the records that name it, in input order.
    pub children: Lists,
    /// What is wrong with each record or with its own links.
    pub faults: Vec<Option<Reason>>,
    /// Under a schema, one record of each type for each id that records share.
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
    fn transposed(&self) -> Self {
        let count = self.starts.len() as u32 - 1;
        // Filling a list moves its entry from its start to its end, which is the start of the next.
        let mut starts = vec![0; count as usize + 2];
        self.members.iter().filter(|&&id| id < count).for_each(|&id| starts[id as usize + 2] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut members = vec![0; total as usize];
        for owner in 0..count {
            for &id in self.of(owner).iter().filter(|&&id| id < count) {
                members[starts[id as usize + 1] as usize] = owner;
                starts[id as usize + 1] += 1;
            }
        }
        starts.pop();
        Self { starts, members }
    }
}

impl Edges {
    pub fn new(keys: &Column, rules: &Rules, threads: usize) -> Self {
        let table = Ids::index(keys, rules, threads);
        let mut ids: Vec<_> = (0..keys.len() as u32).collect();
        table.repeats.iter().for_each(|&record| ids[record as usize] = table.first_holder(record));
        let (parents, faults) = find_parents(&table, keys, rules, threads);
        drop(table);
        let mut edges = Self { ids, children: parents.transposed(), parents, faults, shared_types: HashMap::default() };
        if rules.has_schema() {
            edges.check_types(keys, rules);
        }
        edges
    }

    fn check_types(&mut self, keys: &Column, rules: &Rules) {
        let type_of = |record| rules.link(keys.get(record)).record_type;
        let mut seen = HashSet::default();
        for (record, &id) in (0..).zip(&self.ids) {
            if record != id && !is_rejected(record, keys, rules) && seen.insert((id, type_of(record))) {
                self.shared_types.entry(id).or_default().push(record);
            }
        }
        for record in 0..keys.len() as u32 {
            let mut named = self.parents.of(record).iter().filter(|&&id| id != ROOT).peekable();
            if self.faults[record as usize].is_none() {
                let is_allowed = match named.peek() {
                    None => rules.allows(None, type_of(record)),
                    Some(_) => named.all(|&id| self.allows(id, record, keys, rules)),
                };
                self.faults[record as usize] = (!is_allowed).then_some(Reason::Schema);
            }
        }
    }

    /// Whether the schema allows `child` under every record of `id`. It looks at no more types than the schema has.
    pub fn allows(&self, id: u32, child: u32, keys: &Column, rules: &Rules) -> bool {
        let type_of = |record| rules.link(keys.get(record)).record_type;
        let first = Some(&id).filter(|&&first| !is_rejected(first, keys, rules));
        let mut holders = first.into_iter().chain(self.shared_types.get(&id).into_iter().flatten());
        holders.all(|&holder| rules.allows(Some(type_of(holder)), type_of(child)))
    }
}

fn is_rejected(record: u32, keys: &Column, rules: &Rules) -> bool {
    rules.rejection(rules.link(keys.get(record))).is_some()
}

fn find_parents(table: &Ids<'_>, keys: &Column, rules: &Rules, threads: usize) -> (Lists, Vec<Option<Reason>>) {
    let (mut faults, share) = (vec![None; keys.len()], share(keys.len(), threads));
    let mut starts = vec![0; keys.len() + 1];
    let parts = faults.chunks_mut(share).zip(starts[1..].chunks_mut(share)).zip((0..).step_by(share));
    let members = in_parallel(threads, parts, |((faults, lengths), start)| {
        let (mut members, mut named) = (Vec::new(), Column::default());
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
                    resolve(&mut members, &mut named);
                }
            });
        }
        resolve(&mut members, &mut named);
        let mut rest = &members[..];
        for (fault, &length) in faults.iter_mut().zip(&*lengths) {
            if rest.split_off(..length as usize).is_some_and(|own| own.contains(&MISSING)) {
                *fault = Some(Reason::MissingParent);
            }
        }
        members
    });
    let mut total = 0;
    for start in &mut starts {
        total += *start;
        *start = total;
    }
    (Lists { starts, members: members.concat() }, faults)
}
