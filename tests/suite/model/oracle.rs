//! The plain way to sort a tree: recursion, a comparator and a stable sort.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use super::plan::{Key, Plan, Transaction};
use super::tree::{Node, Part};

pub struct Sorted {
    pub text: String,
    /// One for each transaction.
    pub tallies: Vec<Tally>,
}

#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub read: u64,
    pub moved: u64,
    pub dropped: u64,
    /// The most records in a list that has keys.
    pub longest: u64,
    /// The keys that have a value in some record.
    pub found_keys: BTreeSet<usize>,
    /// In some list, another sibling follows each record, as a value follows its key in a property list.
    pub looks_paired: bool,
}

#[derive(Clone, Debug, PartialEq, PartialOrd)]
enum Value {
    Number(f64),
    Text(String),
}

pub fn sort(plan: &Plan, mut document: Node) -> Sorted {
    let mut tallies = vec![Tally::default(); plan.transactions.len()];
    sort_below(plan, &mut document, &[], &mut tallies);
    Sorted { text: document.to_string(), tallies }
}

/// `trail` has the names from the top down to `parent`.
fn sort_below(plan: &Plan, parent: &mut Node, trail: &[&str], tallies: &mut [Tally]) {
    let mut lists: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (place, part) in parent.parts.iter_mut().enumerate() {
        let Part::Child(child) = part else { continue };
        let name = child.name.clone();
        let trail = [trail, &[&name]].concat();
        sort_below(plan, child, &trail, tallies);
        if let Some(index) = plan.transactions.iter().position(|transaction| selects(&transaction.path, &trail)) {
            lists.entry((index, child.list)).or_default().push(place);
        }
    }
    for ((index, _), places) in lists {
        sort_list(plan, &plan.transactions[index], &mut parent.parts, &places, &mut tallies[index]);
    }
}

fn sort_list(plan: &Plan, transaction: &Transaction, parts: &mut [Part], places: &[usize], tally: &mut Tally) {
    let next_sibling = |place: &usize| (place + 1..parts.len()).find(|&next| matches!(parts[next], Part::Child(_)));
    tally.looks_paired |=
        places.len() > 1 && places.iter().all(|place| next_sibling(place).is_some_and(|next| !places.contains(&next)));
    let mut records = Vec::new();
    for &place in places {
        let Part::Child(record) = std::mem::replace(&mut parts[place], Part::Fixed(String::new())) else { panic!() };
        let values: Vec<_> = transaction.keys.iter().map(|key| value(plan, key, &record)).collect();
        let has_value = |key: &Key| !all_values(plan, key, &record).is_empty();
        tally.found_keys.extend((0..values.len()).filter(|&index| has_value(&transaction.keys[index])));
        records.push((values, place, record));
    }
    records.sort_by(|(left, ..), (right, ..)| {
        let orders = transaction.keys.iter().enumerate().map(|(index, key)| compare(key, &left[index], &right[index]));
        orders.fold(Ordering::Equal, Ordering::then)
    });
    if transaction.unique {
        records.dedup_by(|(later, ..), (earlier, ..)| later == earlier && !later.contains(&None));
    }
    records.truncate(transaction.limit.unwrap_or(usize::MAX));

    tally.read += places.len() as u64;
    tally.dropped += (places.len() - records.len()) as u64;
    if !transaction.keys.is_empty() {
        tally.longest = tally.longest.max(records.len() as u64);
    }
    for &place in &places[records.len()..] {
        if let Part::Separator(separator) = &mut parts[place - 1] {
            separator.clear();
        }
    }
    for ((_, old_place, record), &place) in records.into_iter().zip(places) {
        tally.moved += u64::from(old_place != place);
        parts[place] = Part::Child(record);
    }
}

fn compare(key: &Key, left: &Option<Value>, right: &Option<Value>) -> Ordering {
    let is_descending = key.has("desc");
    let nulls_last = key.has("nulls=last") || (!key.has("nulls=first") && key.has("nulls=largest") != is_descending);
    match (left, right) {
        (Some(left), Some(right)) if is_descending => right.partial_cmp(left).unwrap(),
        (Some(left), Some(right)) => left.partial_cmp(right).unwrap(),
        _ if nulls_last => left.is_none().cmp(&right.is_none()),
        _ => left.is_some().cmp(&right.is_some()),
    }
}

fn value(plan: &Plan, key: &Key, record: &Node) -> Option<Value> {
    let mut values = all_values(plan, key, record);
    values.sort_by(|left, right| left.partial_cmp(right).unwrap());
    if key.has("count") {
        Some(Value::Number(values.len() as f64))
    } else if key.has("sum") {
        values.into_iter().reduce(|total, term| match (total, term) {
            (Value::Number(total), Value::Number(term)) => Value::Number(total + term),
            _ => panic!("a sum of texts"),
        })
    } else if key.has("max") {
        values.pop()
    } else {
        assert!(key.has("min") || values.len() <= 1, "the generator repeated {}", key.path);
        values.into_iter().next()
    }
}

/// The values of a field that are not null.
fn all_values(plan: &Plan, key: &Key, record: &Node) -> Vec<Value> {
    let read = |text: &str| {
        let kept = if key.is_number || key.has("trim") { text.trim() } else { text };
        let is_empty = if key.has("text") { kept.is_empty() } else { kept.trim().is_empty() };
        if is_empty || plan.has(&format!("--null {kept}")) {
            return None;
        }
        Some(if key.is_number { Value::Number(kept.parse().unwrap()) } else { Value::Text(kept.to_owned()) })
    };
    let values = |path| reached(record, path).into_iter().filter_map(|node| read(node.value.as_deref()?)).collect();
    key.path.split('|').map(values).find(|values: &Vec<_>| !values.is_empty()).unwrap_or_default()
}

/// The steps of a path, of which an empty one stands for any depth.
fn steps(path: &str) -> Vec<&str> {
    let mut depth = 0;
    let ends_step = |letter| {
        depth += i32::from(letter == '[') - i32::from(letter == ']');
        letter == '/' && depth == 0
    };
    path.strip_prefix('/').unwrap_or(path).split(ends_step).collect()
}

fn reached<'a>(start: &'a Node, path: &str) -> Vec<&'a Node> {
    steps(path)
        .into_iter()
        .fold(vec![start], |nodes, step| nodes.into_iter().flat_map(|node| follow(node, step)).collect())
}

fn follow<'a>(node: &'a Node, step: &str) -> Vec<&'a Node> {
    let (name, filter) = step.strip_suffix(']').and_then(|step| step.split_once('[')).unwrap_or((step, ""));
    let named = match name {
        "." => vec![node],
        "" => node.descendants(),
        _ => node.children().filter(|child| child.name == name).collect(),
    };
    match filter.parse::<isize>() {
        Ok(position @ 1..) => named.into_iter().skip(position.unsigned_abs() - 1).take(1).collect(),
        Ok(position) => named.into_iter().rev().skip(position.unsigned_abs() - 1).take(1).collect(),
        Err(_) => named.into_iter().filter(|node| filter.is_empty() || passes(node, filter)).collect(),
    }
}

fn passes(node: &Node, test: &str) -> bool {
    let texts = |path| reached(node, path).into_iter().filter_map(|node| node.value.as_deref()).map(str::trim);
    match test.rsplit_once('=').filter(|(_, wanted)| !wanted.contains(']')) {
        Some((field, wanted)) => texts(field.trim_end_matches('!')).any(|text| text == wanted) != field.ends_with('!'),
        None => texts(test).any(|text| !text.is_empty()),
    }
}

fn selects(path: &str, trail: &[&str]) -> bool {
    match trail {
        ["."] => path == ".",
        [".", below @ ..] => matches(&steps(path), below),
        _ => matches(&steps(path), trail),
    }
}

fn matches(steps: &[&str], trail: &[&str]) -> bool {
    match (steps, trail) {
        (["", rest @ ..], _) => (0..trail.len()).any(|skipped| matches(rest, &trail[skipped..])),
        ([step, rest @ ..], [name, below @ ..]) => {
            (step == name || (*step == "*" && !name.starts_with(['@', '#']))) && matches(rest, below)
        }
        _ => steps.is_empty() && trail.is_empty(),
    }
}
