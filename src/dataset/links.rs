//! Complex Sort of a dataset.

use std::io::Write;

use super::content::Content;
use crate::engine::Run;
use crate::error::{Error, Result};
use crate::io::TextEncoding;
use crate::job::{ComplexPlan, Job};
use crate::ops::complex::{Column, Forest, Linker, Rules, Tolerance, count_in, moved, write_key, write_resident};
use crate::order::Body;
use crate::order::store::{Allowance, Destination, Store};
use crate::read::batch::Node;
use crate::report::Report;
use crate::write::assemble::{OneList, Outlet, Surroundings, Template};

impl Content {
    /// Gives the node of each record of the list, which are counted from 0.
    pub fn list(&self) -> impl Fn(u32) -> usize + use<> {
        let nodes: Vec<_> = self.listed().map(|(index, _)| index as u32).collect();
        move |record| nodes[record as usize] as usize
    }

    /// The nodes of the list's transaction. The only other records are header lines around them.
    fn listed(&self) -> impl Iterator<Item = (usize, &Node)> {
        self.batch.nodes.iter().enumerate().filter(|(_, node)| node.role.transaction() == Some(0))
    }
}

/// The outcome of a Complex Sort.
pub(super) struct Links {
    pub forest: Forest,
    /// The error for a call that has nowhere to put the unmatched records, if there are any.
    pub if_not_set_aside: Option<Error>,
}

/// Links the records, and adds the outcome to `report`.
pub(super) fn follow(job: &Job, plan: &ComplexPlan, content: &Content, report: &mut Report) -> Result<Links> {
    let (rules, mut keys, run) = (Rules::new(plan, true), Column::default(), Run::new(job));
    let place = |record| {
        content.listed().nth(record as usize).map_or_else(|| content.place(0), |(_, node)| content.place(node.start()))
    };
    // The records before a second list are linked all the same, since they may have an earlier fault.
    let gathered = gather_keys(content, &mut keys);
    let store =
        Store::new(Allowance { max_records: usize::MAX, ..run.store.allowance.clone() }).with_monitor(job.monitor());
    let forest = Linker::new(&keys, &rules, &store, None)
        .link()?
        .or_else(|bad| Err(rules.bad_id(&bad, |record| Ok(place(record)))?))?;
    gathered?;
    let count = forest.unmatched.len() as u64;
    let excess = |tolerance: Tolerance| {
        let &(record, cause) =
            forest.unmatched.iter().find(|(_, cause)| cause.is_own()).filter(|_| tolerance.is_exceeded_by(count))?;
        let error = rules.too_many_unmatched((record.into(), keys.get(record), cause), count, tolerance);
        Some(error.at(place(record.into())))
    };
    if let Some(error) = plan.max_errors.and_then(|most| excess(Tolerance::AtMost(most))) {
        return Err(error);
    }
    count_in(moved(&forest.order), count, report);
    Ok(Links { if_not_set_aside: excess(Tolerance::Nowhere("`write_apart`")), forest })
}

fn gather_keys(content: &Content, keys: &mut Column) -> Result<()> {
    let (mut list, mut bad) = (OneList::default(), content.bad.iter().peekable());
    let (nodes, mut around) = (&content.batch.nodes, Vec::new());
    for (index, node) in nodes.iter().enumerate() {
        while around.pop_if(|outer: &mut usize| nodes[*outer].after() <= index).is_some() {}
        let parent = around.last().copied().unwrap_or(usize::MAX);
        around.push(index);
        if node.role.transaction() != Some(0) {
            continue;
        }
        list.add_places(parent, false).map_err(|error| error.at(content.place_of(index)))?;
        let defect = bad.next_if(|bad| bad.0 == index).map(|bad| bad.1);
        keys.push(|out| write_key(defect, content.keys.of(index), out));
    }
    Ok(())
}

/// Writes a whole file with these records in the list.
pub(super) fn write<'a>(
    job: &Job,
    content: &'a Content,
    records: &'a [u32],
    writer: &mut (dyn Write + Send),
    encoding: TextEncoding,
) -> Result<()> {
    let (run, text) = (Run::new(job), &content.text);
    let (mut template, mut at) = (Template::new(&run.store), 0);
    for (_, node) in content.listed() {
        template.put(&text[at..node.lead()])?;
        template.put_places(0, &text[node.lead()..node.start()], 1)?;
        at = node.end();
    }
    template.put(&text[at..])?;
    let node_of = &content.list();
    let bodies = |records: &[u32], found: &mut Vec<Body<'a>>| {
        found.clear();
        found.extend(records.iter().map(|&record| Body::Bytes(content.bytes_of(node_of(record)))));
    };
    let surroundings = Surroundings::new(template, content.syntax, encoding, job.monitor());
    write_resident(records, bodies, text.len() / content.batch.nodes.len().max(1), surroundings, writer, &run.store)
}
