//! Turns a survey into transactions: the paths that are lists, each with the other paths inside it as its fields.

use super::clues;
use super::outline::{FieldOutline, TransactionOutline};
use super::survey::{PathSummary, Survey, TOP};
use crate::format::Family;
use crate::job::FieldSpec;
use crate::job::path::Select;
use crate::key::{Aggregate, KeyType};

/// With more names than this, an object whose names are data is described only by its members as records.
const MOST_LISTED_MEMBERS: usize = 12;

/// The outermost transactions of an input.
pub(super) fn find(survey: &Survey, family: Family) -> Vec<TransactionOutline> {
    let finder = ListFinder { nodes: &survey.nodes, family, offers_tentative: survey.has_room_for_repeats() };
    // The XML root, like a JSON document, is a list of one.
    let root = survey.nodes[TOP].children.first().copied().filter(|_| family == Family::Xml).unwrap_or(TOP);
    let root = &survey.nodes[root];
    let mut top = finder.transaction(root, root.select.as_ref().map_or(".".to_owned(), Select::to_string));
    let only_surrounds = top.records <= 1 && top.fields.is_empty() && !top.is_incomplete;
    let mut outermost = if only_surrounds && !top.transactions.is_empty() {
        top.transactions
            .iter_mut()
            .for_each(|child| child.relative_path = joined(&top.relative_path, &child.relative_path));
        top.transactions
    } else {
        vec![top]
    };
    complete_paths(&mut outermost, ".");
    outermost
}

fn complete_paths(transactions: &mut [TransactionOutline], outer: &str) {
    for transaction in transactions {
        transaction.path = joined(outer, &transaction.relative_path);
        complete_paths(&mut transaction.transactions, &transaction.path);
    }
}

fn joined(path: &str, rest: &str) -> String {
    match (path, rest) {
        (".", only) | (only, ".") => only.to_owned(),
        _ => format!("{path}/{rest}"),
    }
}

#[derive(Clone, Copy)]
struct ListFinder<'a> {
    nodes: &'a [PathSummary],
    family: Family,
    offers_tentative: bool,
}

impl ListFinder<'_> {
    fn transaction(self, node: &PathSummary, relative_path: String) -> TransactionOutline {
        let name = |node: &PathSummary| node.name().unwrap_or(".").to_owned();
        let possible_parents = node.possible_parents.iter().map(|&parent| name(&self.nodes[parent])).collect();
        let mut transaction = TransactionOutline {
            name: name(node),
            relative_path,
            records: node.count,
            possible_parents,
            ..TransactionOutline::default()
        };
        self.gather(node, ".", &mut transaction);
        transaction
    }

    /// Adds a node, which lies at `path` from the records of `owner`, and all below it.
    fn gather(self, node: &PathSummary, path: &str, owner: &mut TransactionOutline) {
        // The objects of a list are its records already, so their members cannot be.
        let is_record = path == "." && (node.select.is_some() || node.count > 1);
        if self.family == Family::Json && !is_record && clues::has_data_as_names(self.nodes, node) {
            let (members, has_lists) = self.members(node, path);
            if !has_lists && (node.is_incomplete || node.children.len() > MOST_LISTED_MEMBERS) {
                return owner.transactions.push(members);
            }
            if path != "." && self.offers_tentative {
                owner.transactions.push(TransactionOutline { is_tentative: true, ..members });
            }
        }
        owner.is_incomplete |= node.is_incomplete;
        let is_bare = path != "." && !node.is_container && node.children.is_empty();
        if is_bare || node.values.sample.is_some() {
            owner.fields.push(self.field(node, path, owner.records));
        }
        let (leader, followers) = clues::alternation(self.nodes, node).unzip();
        let followers = followers.unwrap_or_default();
        for (index, child) in node.children.iter().map(|&index| (index, &self.nodes[index])) {
            let Some(select) = &child.select else { continue };
            let path = joined(path, &select.to_string());
            let is_element = self.family == Family::Xml && child.name().is_some();
            if followers.contains(&index) {
                // It is part of the record before it, so only the lists inside it are offered.
                let mut inside = TransactionOutline::default();
                Self { offers_tentative: false, ..self }.gather(child, &path, &mut inside);
                owner.transactions.append(&mut inside.transactions);
            } else if (child.repeats && child.name().is_some()) || (is_element && clues::is_named_as_list(node, child))
            {
                let with = (leader == Some(index)).then(|| self.names(&followers));
                owner.transactions.push(TransactionOutline { with, ..self.transaction(child, path) });
            } else if is_element && self.offers_tentative && clues::may_be_record(self.nodes, node, child) {
                self.gather_tentative(child, path, owner);
            } else {
                self.gather(child, &path, owner);
            }
        }
    }

    /// Adds an element both as fields of `owner` and as a list of its own. One that holds a list only leads to that.
    fn gather_tentative(self, node: &PathSummary, path: String, owner: &mut TransactionOutline) {
        let before = owner.transactions.len();
        self.gather(node, &path, owner);
        if owner.transactions[before..].iter().all(|inner| inner.is_tentative) {
            let transaction = Self { offers_tentative: false, ..self }.transaction(node, path);
            owner.transactions.insert(before, TransactionOutline { is_tentative: true, ..transaction });
        }
    }

    fn names(self, nodes: &[usize]) -> String {
        let selects = nodes.iter().filter_map(|&node| self.nodes[node].select.as_ref());
        selects.map(Select::to_string).collect::<Vec<_>>().join("|")
    }

    /// The members of an object as records, with the fields that any of them has, and whether they hold lists.
    fn members(self, object: &PathSummary, path: &str) -> (TransactionOutline, bool) {
        let nodes = || object.children.iter().map(|&member| &self.nodes[member]);
        let records = nodes().map(|member| member.count.max(1)).sum();
        let by_name = FieldSpec { path: Some("#name".to_owned()), ..typed(KeyType::Text) };
        let mut fields = vec![field_outline("#name", by_name, nodes().find_map(PathSummary::name))];
        let mut has_lists = false;
        for node in nodes() {
            let member = Self { offers_tentative: false, ..self }.transaction(node, String::new());
            has_lists |= node.repeats || !member.transactions.is_empty();
            for field in member.fields.into_iter().filter(|_| !node.repeats) {
                let filled = member.records - field.nulls;
                match fields.iter_mut().find(|known| known.path == field.path) {
                    Some(known) => widen(known, &field, filled),
                    None => fields.push(FieldOutline { nulls: records - filled, ..field }),
                }
            }
        }
        let (name, relative_path) = (object.name().unwrap_or(".").to_owned(), path.to_owned());
        let is_incomplete = object.is_incomplete;
        let members = TransactionOutline { name, relative_path, records, fields, is_incomplete, ..Default::default() };
        (TransactionOutline { members: true, ..members }, has_lists)
    }

    fn field(self, node: &PathSummary, path: &str, records: u64) -> FieldOutline {
        let mut settings = match (node.is_container, self.family) {
            _ if node.values.is_unfit => typed(KeyType::Binary),
            (true, Family::Xml) => typed(KeyType::Text),
            (true, Family::Json | Family::Rows) => typed(KeyType::Binary),
            (false, _) => node.values.guess.spec(),
        };
        // One element can have an attribute in several namespaces.
        if node.repeats && path != "." && settings.key_type != Some(KeyType::Binary) {
            settings.aggregate = Some(Aggregate::Min);
        }
        FieldOutline {
            is_doubtful: settings.key_type == Some(KeyType::Text) && node.values.guess.is_doubtful(),
            nulls: records.saturating_sub(node.values.filled),
            ..field_outline(path, settings, node.values.sample.as_deref())
        }
    }
}

fn typed(key_type: KeyType) -> FieldSpec {
    FieldSpec { key_type: Some(key_type), ..FieldSpec::default() }
}

fn field_outline(path: &str, settings: FieldSpec, sample: Option<&str>) -> FieldOutline {
    let (path, key_type, sample) = (path.to_owned(), settings.key_type.unwrap_or_default(), sample.map(str::to_owned));
    FieldOutline { path, key_type, settings, is_doubtful: false, nulls: 0, sample }
}

/// Makes a field also fit the `filled` values that `other` describes.
fn widen(field: &mut FieldOutline, other: &FieldOutline, filled: u64) {
    use KeyType::{Binary, Integer, Number, Text};
    field.nulls = field.nulls.saturating_sub(filled);
    field.is_doubtful |= other.is_doubtful;
    field.settings = match (field.key_type, other.key_type) {
        _ if other.sample.is_none() || field.settings == other.settings => return,
        _ if field.sample.is_none() => other.settings.clone(),
        (Binary, _) | (_, Binary) => typed(Binary),
        (Integer | Number, Integer | Number) if field.settings.decimal == other.settings.decimal => {
            FieldSpec { key_type: Some(Number), ..field.settings.clone() }
        }
        _ => {
            field.is_doubtful = true;
            typed(Text)
        }
    };
    field.key_type = field.settings.key_type.unwrap_or_default();
    field.sample = field.sample.take().or_else(|| other.sample.clone());
}
