//! Complex Sort of a dataset. The records of its one list are neighbours in the batch.

use std::io::Write;

use super::content::Content;
use crate::engine::Run;
use crate::error::{Error, Result};
use crate::io::TextEncoding;
use crate::job::{ComplexPlan, Job};
use crate::ops::complex::{Column, Forest, Reason, Rules};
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

/// Links the records, and adds the outcome to `report`.
pub(super) fn follow(job: &Job, plan: &ComplexPlan, content: &Content, report: &mut Report) -> Result<Forest> {
    let (rules, mut keys) = (Rules::new(plan), Column::default());
    // The records before a refused one are linked all the same, since they may have an earlier fault.
    let refusal = gather_keys(content, &rules, &mut keys);
    let forest = Forest::link(&keys, &rules, Run::new(job).threads).map_err(|repeat| {
        let [first, second] =
            [repeat.first, repeat.second].map(|record| content.place_of(content.list()(record as u32)));
        Error::data(rules.repetition(&repeat, first.line)).at(second)
    })?;
    refusal?;
    if let Some(most) = plan.max_errors {
        expect_at_most(most, &format!("mend the links, or allow more than {most} with max-errors"), &forest, content)?;
    }
    let moved = forest.order.iter().zip(0..).filter(|&(&record, place)| record != place).count();
    report.transactions.values_mut().for_each(|counts| counts.moved = moved as u64);
    report.unmatched = Some(forest.unmatched.len() as u64);
    Ok(forest)
}

fn gather_keys(content: &Content, rules: &Rules, keys: &mut Column) -> Result<()> {
    let mut list = OneList::default();
    for (index, _) in content.listed() {
        if content.batch.nodes[index - 1].role.transaction().is_none() {
            list.add_places(index, false).map_err(|error| error.at(content.place_of(index)))?;
        }
        let key = content.keys.of(index);
        if let Some(problem) = rules.refusal(keys.len() as u64, key) {
            return Err(Error::data(problem).at(content.place_of(index)));
        }
        keys.push(|entry| entry.extend_from_slice(key));
    }
    Ok(())
}

/// Fails if more than `most` records are unmatched, naming the first that is itself at fault.
pub(super) fn expect_at_most(most: u64, mend: &str, forest: &Forest, content: &Content) -> Result<()> {
    let count = forest.unmatched.len();
    let culprit = forest.unmatched.iter().find(|(_, reason)| *reason != Reason::UnmatchedAncestor);
    let Some(&(record, reason)) = culprit.filter(|_| count as u64 > most) else { return Ok(()) };
    let problem = format!("record {} is unmatched ({reason}), of {count} in all: {mend}", record + 1);
    Err(Error::data(problem).at(content.place_of(content.list()(record))))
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
