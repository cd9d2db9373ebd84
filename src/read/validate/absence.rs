//! Tells a misspelt path or field from a batch that is merely empty.

use std::ops::Range;

use crate::error::text::{excerpt, nearest, quoted};
use crate::job::Format;
use crate::job::path::Path;
use crate::read::batch::{MatchStats, UnlikeChildren};
use crate::read::program::{Axis, Program, Transaction, local_name};

const MOST_SUGGESTED: usize = 5;
const MOST_LISTED: usize = 20;

/// The first path or field that is mistaken, with the transaction if it is a field.
pub(super) fn first_fault(program: &Program, stats: &MatchStats, read: &[u64]) -> Option<(Option<usize>, String)> {
    let transactions = || program.transactions.iter().enumerate();
    let is_below_nothing = |transaction: &Transaction| {
        let steps = &transaction.plan.path.steps;
        transactions().any(|(index, other)| {
            let above = &other.plan.path.steps;
            read[index] == 0 && above.len() < steps.len() && steps.starts_with(above)
        })
    };
    let path = transactions()
        .find_map(|(index, transaction)| of_path(program, stats, index).filter(|_| !is_below_nothing(transaction)));
    path.map(|problem| (None, problem)).or_else(|| {
        transactions().filter(|&(index, _)| read[index] > 0).find_map(|(index, transaction)| {
            let problem = transaction.fields.clone().find_map(|field| of_field(program, stats, transaction, field))?;
            Some((Some(index), problem))
        })
    })
}

pub(super) fn of_path(program: &Program, stats: &MatchStats, transaction: usize) -> Option<String> {
    let transaction = &program.transactions[transaction];
    let step = first_idle(program, stats, &transaction.steps)?;
    stats.steps[step].had_choice.then(|| {
        let (path, nearest) = (excerpt(transaction.plan.path.to_string()), suggestions(program, stats, step));
        let is_root = program.format == Format::Xml && step == transaction.steps.start && !program.steps[step].any_depth;
        let start = if is_root { " A path starts with the root's name, or with // for any depth." } else { "" };
        format!(
            "the path {path} matches nothing{nearest}.{start} If it may be absent, add --optional, or optional in a job \
             file"
        )
    })
}

fn of_field(program: &Program, stats: &MatchStats, transaction: &Transaction, index: usize) -> Option<String> {
    let field = &program.fields[index];
    if field.optional || stats.fields[index] {
        return None;
    }
    let nearest = match first_idle(program, stats, &field.steps) {
        Some(step) => {
            let ends_in_emptiness = !stats.steps[step].had_choice && program.steps[step].axis != Axis::Attribute;
            if ends_in_emptiness && step > field.steps.start {
                return None;
            }
            suggestions(program, stats, step)
        }
        // Each step chose something, but perhaps only under nodes that failed a test.
        None if program.steps[field.steps.clone()].iter().rev().skip(1).any(|step| step.equals.is_some()) => {
            String::new()
        }
        None => return None,
    };
    let record =
        if transaction.plan.name == "." { String::new() } else { format!(" of {}", excerpt(&transaction.plan.name)) };
    Some(format!("no record{record} has the field {}{nearest}. {}", excerpt(&field.name), field.if_absent))
}

/// The first step that could be misspelt and never chose anything.
fn first_idle(program: &Program, stats: &MatchStats, steps: &Range<usize>) -> Option<usize> {
    steps.clone().find(|&step| program.steps[step].spelling.is_some() && !stats.steps[step].has_chosen)
}

fn suggestions(program: &Program, stats: &MatchStats, step: usize) -> String {
    let wanted = program.steps[step].spelling.as_deref().unwrap_or_default();
    let names: Vec<_> = stats.steps[step].names.iter().map(|name| String::from_utf8_lossy(name)).collect();
    let near: Vec<_> = nearest(wanted, names.iter().map(AsRef::as_ref), MOST_SUGGESTED);
    let is_filtered = program.steps[step].has_filter() && !wanted.starts_with('#');
    let local = local_name(wanted.as_bytes());
    let has_namesake = local.len() < wanted.len() && names.iter().any(|name| local_name(name.as_bytes()) == local);
    match near.first() {
        _ if is_filtered && near.first().is_none_or(|name| local_name(name.as_bytes()) == wanted.as_bytes()) => {
            format!(": no {} has that position or passes that test", quoted(wanted))
        }
        None => String::new(),
        Some(_) if program.format == Format::Xml && has_namesake => {
            format!(": {} is there in another namespace; drop the prefix, or bind it with --ns", quoted(local))
        }
        Some(_) => {
            let is_dotted = wanted.split('.').any(|part| part != wanted && names.iter().any(|name| name == part));
            let dots = if is_dotted { "; steps are parted by /, not by dots" } else { "" };
            let near: Vec<_> = near.into_iter().map(quoted).collect();
            format!(": the nearest names to {} are {}{dots}", quoted(wanted), near.join(", "))
        }
    }
}

/// The optional paths and fields that were never found.
pub(super) fn optional(program: &Program, stats: &MatchStats, read: &[u64]) -> Vec<String> {
    let mut names = Vec::new();
    for (transaction, &read) in
        program.transactions.iter().zip(read).filter(|(transaction, _)| !transaction.is_implicit)
    {
        if read == 0 {
            names.extend(transaction.plan.optional.then(|| transaction.plan.name.clone()));
            continue;
        }
        let absent = transaction.fields.clone().filter(|&field| program.fields[field].optional && !stats.fields[field]);
        names.extend(absent.map(|field| program.fields[field].name.clone()));
    }
    names
}

pub(super) fn of_top_list(unlike: &UnlikeChildren, stats: &MatchStats) -> String {
    let step = |name: &[u8]| excerpt(Path::quote_name(&String::from_utf8_lossy(local_name(name))));
    let names = std::iter::once(&unlike.first).chain(&stats.steps[unlike.step].names);
    let root = step(&unlike.root);
    let paths: Vec<_> = names.take(MOST_LISTED).map(|name| format!("{root}/{}", step(name))).collect();
    format!(
        "the root has children of different names; say which to sort with --at: {}, or {root}/* for all",
        paths.join(", ")
    )
}
