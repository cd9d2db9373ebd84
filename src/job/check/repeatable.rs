//! The check that sorting twice equals sorting once, as far as the paths alone show it.
//!
//! What only may happen, such as an `//item` inside some key's element, is left to the matcher. Rows have no matcher, so
//! for them it is refused here.

use super::JobChecker;
use crate::error::ProblemCode;
use crate::error::text::{excerpt, quoted};
use crate::job::path::{Filter, Select, Step};
use crate::job::problems::{Anchor, Pointer};
use crate::job::{KeyPlan, TransactionPlan};
use crate::key::{Aggregate, KeyType};

/// A transaction whose whole path is known.
pub(super) struct Listing<'a> {
    pub plan: &'a TransactionPlan,
    pub at: Pointer,
    pub sorts: bool,
}

impl JobChecker<'_> {
    pub(super) fn repeatable(&mut self, listings: &[Listing]) {
        let has_row_types = self.input.has_row_types();
        let changed: Vec<_> = listings.iter().filter(|list| list.sorts || list.plan.cuts()).collect();
        for owner in listings.iter().filter(|owner| !owner.plan.members) {
            for key in &owner.plan.keys {
                if let Some((reason, hint)) =
                    changed.iter().find_map(|list| conflict(&owner.plan.path.steps, key, list, has_row_types))
                {
                    let message =
                        format!("a second sort would differ from the first: the key {} {reason}", quoted(&key.name));
                    self.problems
                        .add(ProblemCode::BadValue, Anchor::Name(owner.at.join("fields").join(&key.name)), message)
                        .hint(hint);
                }
            }
        }
    }
}

/// Whether all that the steps of a transaction name is a record.
fn is_plain(plan: &TransactionPlan) -> bool {
    !plan.members && plan.test.is_none() && plan.path.tests().next().is_none()
}

/// How changing `list` changes the `key` of the records at `record`, and what to do instead.
fn conflict(record: &[Step], key: &KeyPlan, list: &Listing, has_row_types: bool) -> Option<(String, &'static str)> {
    // Only the data shows which nodes are the records of such a list.
    if !has_row_types && !is_plain(list.plan) {
        return None;
    }
    let pattern = &list.plan.path.steps;
    let shown = || excerpt(list.plan.path.to_string());
    // The text of a row has none of its details.
    if !has_row_types && is_text_around(record, key, pattern) {
        return Some((
            format!("is the text around {}, which the job changes", shown()),
            "name a field outside that list",
        ));
    }
    let positioned = |step: &Step| matches!(step.filter, Some(Filter::Position(_) | Filter::FromEnd(_)));
    if !list.plan.cuts() && !key.path.steps.iter().any(positioned) {
        return None;
    }
    let mut progress = record.iter().fold(vec![0], |progress, step| advance(pattern, &progress, step));
    for (index, step) in key.path.steps.iter().enumerate() {
        progress = match step.select {
            // Among rows, `*` stands for any type, but as the last step for any cell.
            Select::Any if has_row_types && index + 1 < key.path.steps.len() => {
                progress.iter().map(|matched| matched + 1).collect()
            }
            _ => advance(pattern, &progress, step),
        };
        let is_in_list = progress.contains(&pattern.len());
        let tests_list = step
            .test()
            .and_then(|test| test.field.steps.first())
            .is_some_and(|tested| advance(pattern, &progress, tested).contains(&pattern.len()));
        if list.plan.cuts() && (is_in_list || tests_list) {
            return Some((
                format!("reads {}, which the job cuts with unique or limit", shown()),
                "do that in a second run",
            ));
        }
        if is_in_list && positioned(step) {
            return Some((format!("uses a position in {}, which the job sorts", shown()), "use min or max instead"));
        }
    }
    None
}

/// Whether the key is all the text of an element, and every record of `pattern` lies inside such an element.
fn is_text_around(record: &[Step], key: &KeyPlan, pattern: &[Step]) -> bool {
    let spec = key.encoder.spec();
    key.encoder.key_type() == KeyType::Text
        && spec.aggregate != Some(Aggregate::Count)
        && pattern.len() > record.len() + key.path.steps.len()
        && record.iter().chain(&key.path.steps).zip(pattern).all(|(step, other)| step == other)
}

/// Given how many steps of `pattern` are sure to have matched, in ascending order, the same after one more `step`.
fn advance(pattern: &[Step], progress: &[usize], step: &Step) -> Vec<usize> {
    let mut next = Vec::new();
    for (matched, wanted) in progress.iter().filter_map(|&matched| Some((matched, pattern.get(matched)?))) {
        if wanted.any_depth {
            next.push(matched);
        }
        let is_named = matches!(step.select, Select::Name(_) | Select::Any);
        let fits = is_named && (wanted.select == Select::Any || wanted.select == step.select);
        if fits && (wanted.any_depth || !step.any_depth) {
            next.push(matched + 1);
        }
    }
    next.dedup();
    next
}
