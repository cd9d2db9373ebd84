//! Refuses keys and tests that the job itself would change, where only the data shows that.

use super::{Owner, Pass};
use crate::error::text::{excerpt, quoted};
use crate::error::{ErrorCode, Fault};
use crate::read::program::{Take, Target};

/// A step with a position that has counted the node which is being opened.
#[derive(Clone, Copy)]
pub(super) struct Counter {
    pub step: usize,
    /// It has chosen the node, or still may.
    pub has_chosen: bool,
}

impl Pass<'_> {
    /// Refuses a node whose moving or dropping with `transaction` would change the key of a record around it.
    pub(super) fn expect_repeatable(&mut self, transaction: usize, counter: Option<Counter>, at: usize) {
        let (program, list) = (self.program, &self.program.transactions[transaction]);
        let mut around = self.state.captures[..self.state.level.captures as usize].iter();
        let text_around = around.find(|capture| capture.take == Take::AllText).map(|capture| capture.target);
        let counting = counter.filter(|counter| counter.has_chosen || list.plan.cuts());
        let (target, reason, hint) = match (text_around, counting.and_then(|counter| program.steps[counter.step].feeds))
        {
            _ if !list.moves => return,
            (Some(target), _) => (target, "is the text around", "name a field outside that list"),
            (_, Some(target)) => (target, "uses a position in", "use min or max instead, or a second run"),
            _ => return,
        };
        let reason = format!("{reason} {}, which the job changes", excerpt(&list.plan.name));
        self.refuse_unrepeatable(target, &reason, hint, at);
    }

    /// Refuses a value from inside a record that may be dropped.
    pub(super) fn expect_uncut(&mut self, target: Target, owner: Owner, at: usize) {
        let inner = self.batch.open[owner.record as usize + 1..].iter();
        let lists = inner.filter_map(|&node| self.batch.nodes[node].role.transaction());
        if let Some(list) = lists.map(|index| &self.program.transactions[index]).find(|list| list.plan.cuts()) {
            let reason = format!("reads {}, which the job cuts with unique or limit", excerpt(&list.plan.name));
            self.refuse_unrepeatable(target, &reason, "do that in a second run", at);
        }
    }

    #[cold]
    fn refuse_unrepeatable(&mut self, target: Target, reason: &str, hint: &str, at: usize) {
        let message = format!("a second sort would differ from the first: {} {reason}", self.name_of(target));
        self.batch.refuse(Fault::new(ErrorCode::UnrepeatableSort, at, message).with_hint(hint));
    }

    /// How messages name the key, or the transaction's test, that a value is for.
    pub(super) fn name_of(&self, target: Target) -> String {
        let key = |field: usize| format!("the key {}", quoted(&self.program.fields[field].name));
        match target {
            Target::Field(field) => key(field as usize),
            Target::Test { test, .. } => {
                let test = &self.program.tests[test as usize];
                test.field.map_or_else(|| format!("the test {}", excerpt(test.written.to_string())), key)
            }
        }
    }
}
