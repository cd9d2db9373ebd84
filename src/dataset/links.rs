//! Complex Sort of a dataset. The records of its one list are neighbours in the batch.

use std::io::Write;

use super::content::Content;
use crate::engine::Run;
use crate::error::{Error, Result};
use crate::io::TextEncoding;
use crate::job::{ComplexPlan, Job};
use crate::ops::complex::{Column, Forest, Rules, Tolerance};
use crate::order::store::Destination;
use crate::read::batch::Node;
use crate::report::Report;
use crate::write::assemble::{OneList, Outlet, Surroundings, Template};

impl Content {
    /// Gives the node of each record of the list, which are counted from 0.
    pub fn list(&self) -> impl Fn(u32) -> usize + Copy + use<> {
        let first = self.listed().next().map_or(0, |(index, _)| index);
        move |record| first + record as usize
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
    let (rules, mut keys) = (Rules::new(plan, true), Column::default());
    gather_keys(content, &rules, &mut keys)?;
    let forest = Forest::link(&keys, &rules, Run::new(job).threads)
        .map_err(|_| Error::defect("a repeated id was not set aside"))?;
    let count = forest.unmatched.len() as u64;
    let excess = |tolerance: Tolerance| {
        let &(record, cause) =
            forest.unmatched.iter().find(|(_, cause)| cause.is_own()).filter(|_| tolerance.is_exceeded_by(count))?;
        let error = rules.too_many_unmatched((record.into(), keys.get(record), cause), count, tolerance);
        Some(error.at(content.place_of(content.list()(record))))
    };
    if let Some(error) = plan.max_errors.and_then(|most| excess(Tolerance::AtMost(most))) {
        return Err(error);
    }
    report.transactions.values_mut().for_each(|counts| counts.moved = forest.moved());
    report.unmatched = Some(count);
    Ok(Links { if_not_set_aside: excess(Tolerance::Nowhere("`write_apart`")), forest })
}

fn gather_keys(content: &Content, rules: &Rules, keys: &mut Column) -> Result<()> {
    let mut list = OneList::default();
    for (index, _) in content.listed() {
        if content.batch.nodes[index - 1].role.transaction().is_none() {
            list.add_places(index, false).map_err(|error| error.at(content.place_of(index)))?;
        }
        let key = content.keys.of(index);
        if rules.refuses(key) {
            return Err(rules.refusal(keys.len() as u64, key).at(content.place_of(index)));
        }
        keys.push(|entry| entry.extend_from_slice(key));
    }
    Ok(())
}

/// Writes a whole file with these records in the list.
pub(super) fn write(
    job: &Job,
    content: &Content,
    records: &[u32],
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
    let node_of = content.list();
    let mut bodies = records.iter().map(|&record| content.bytes_of(node_of(record)));
    Surroundings::new(template, content.syntax, encoding, 1)
        .write(writer, records.len() as u64, |output| output.put(bodies.next().unwrap_or_default()))
}
