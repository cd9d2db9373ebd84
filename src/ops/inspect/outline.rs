//! The transactions and fields of a survey, and their drawing.

use std::fmt;

use super::job_file;
use super::survey::{Node, Survey, TOP};
use crate::error::text::printable;
use crate::job::path::Select;
use crate::job::{FieldSpec, Format, InputSettings};
use crate::key::{Aggregate, KeyType};

/// A longer path does not widen the column of the others.
const WIDEST_COLUMN: usize = 40;

/// What [`inspect`](crate::inspect()) found.
///
/// It displays as a tree of transactions, each with its path and its number of records. A field has its path, the
/// narrowest type that fits all of its values, the number of records in which it is null, and its first value.
#[derive(Clone, Debug)]
pub struct Outline {
    settings: InputSettings,
    transactions: Vec<Transaction>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Transaction {
    /// The last name in its path, or `.`.
    pub name: String,
    /// From the records of the transaction around it.
    pub path: String,
    pub fields: Vec<Field>,
    pub children: Vec<Transaction>,
    /// Some names in it were left out.
    pub is_incomplete: bool,
    count: u64,
}

#[derive(Clone, Debug)]
pub(super) struct Field {
    pub path: String,
    pub spec: FieldSpec,
    /// It is text only because its numbers or dates are mixed or ambiguous.
    pub is_doubtful: bool,
    nulls: u64,
    sample: String,
}

impl Outline {
    pub(super) fn new(survey: &Survey, format: Format, settings: InputSettings) -> Self {
        let reader = Reader { nodes: &survey.nodes, is_xml: format == Format::Xml };
        // The XML root, like a JSON document, is a list of one.
        let root = survey.nodes[TOP].children.first().copied().filter(|_| reader.is_xml).unwrap_or(TOP);
        let mut top =
            reader.transaction(root, survey.nodes[root].select.as_ref().map_or(".".to_owned(), Select::to_string));
        let is_envelope = top.count <= 1 && top.fields.is_empty() && !top.is_incomplete && !top.children.is_empty();
        if !is_envelope {
            return Self { settings, transactions: vec![top] };
        }
        top.children.iter_mut().for_each(|child| child.path = joined(&top.path, &child.path));
        Self { settings, transactions: top.children }
    }

    /// A job file in TOML to start from: the settings for input, and every field with its type and `sort-key = 0`.
    pub fn to_job(&self) -> String {
        job_file::write(&self.settings, &self.transactions)
    }
}

fn joined(path: &str, rest: &str) -> String {
    if path == "." { rest.to_owned() } else { format!("{path}/{rest}") }
}

struct Reader<'a> {
    nodes: &'a [Node],
    is_xml: bool,
}

impl Reader<'_> {
    fn transaction(&self, index: usize, path: String) -> Transaction {
        let node = &self.nodes[index];
        let name = if let Some(Select::Name(name)) = &node.select { name.clone() } else { ".".to_owned() };
        let mut transaction = Transaction { name, path, count: node.count, ..Transaction::default() };
        self.gather(node, ".", &mut transaction);
        transaction
    }

    /// Adds a node, which lies at `path` from the records of `owner`, and all below it.
    fn gather(&self, node: &Node, path: &str, owner: &mut Transaction) {
        owner.is_incomplete |= node.is_incomplete;
        let is_bare = path != "." && !node.is_container && node.children.is_empty();
        if is_bare || node.values.sample.is_some() {
            owner.fields.push(self.field(node, path, owner.count));
        }
        for (&index, child) in node.children.iter().map(|index| (index, &self.nodes[*index])) {
            let Some(select) = &child.select else { continue };
            let path = joined(path, &select.to_string());
            if child.repeats && matches!(select, Select::Name(_)) {
                owner.children.push(self.transaction(index, path));
            } else {
                self.gather(child, &path, owner);
            }
        }
    }

    fn field(&self, node: &Node, path: &str, records: u64) -> Field {
        let guessed = node.values.guess.spec();
        let (key_type, decimal) = match node.is_container {
            _ if node.values.is_unfit => (KeyType::Binary, None),
            true => (if self.is_xml { KeyType::Text } else { KeyType::Binary }, None),
            false => (guessed.key_type.unwrap_or_default(), guessed.decimal),
        };
        // One element can have an attribute in several namespaces.
        let has_several = node.repeats && path != "." && key_type != KeyType::Binary;
        let aggregate = has_several.then_some(Aggregate::Min);
        Field {
            path: path.to_owned(),
            spec: FieldSpec { key_type: Some(key_type), decimal, aggregate, ..FieldSpec::default() },
            is_doubtful: key_type == KeyType::Text && node.values.guess.is_doubtful(),
            nulls: records.saturating_sub(node.values.filled),
            sample: node.values.sample.clone().unwrap_or_default(),
        }
    }
}

impl fmt::Display for Outline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.transactions.iter().try_for_each(|transaction| transaction.draw(".", "", f))
    }
}

impl Transaction {
    /// Draws the rest of its first line, and below that its fields and children, each line after `margin`.
    fn draw(&self, outer_path: &str, margin: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = joined(outer_path, &self.path);
        writeln!(f, "{}  ({} record{})", printable(&path), self.count, if self.count == 1 { "" } else { "s" })?;
        let mut lines = self.field_lines();
        lines.extend(self.is_incomplete.then(|| "… and more names than can be shown".to_owned()));
        let mut left = lines.len() + self.children.len();
        let mut next_branch = || {
            left -= 1;
            if left == 0 { ("└─ ", "   ") } else { ("├─ ", "│  ") }
        };
        for line in &lines {
            writeln!(f, "{margin}{}{}", next_branch().0, line.trim_end())?;
        }
        self.children.iter().try_for_each(|child| {
            let (branch, below) = next_branch();
            write!(f, "{margin}{branch}")?;
            child.draw(&path, &format!("{margin}{below}"), f)
        })
    }

    fn field_lines(&self) -> Vec<String> {
        let cells = |field: &Field| {
            let key_type = serde_json::json!(field.spec.key_type);
            [printable(&field.path), key_type.as_str().unwrap_or_default().to_owned(), field.nulls.to_string()]
        };
        let rows: Vec<_> = self.fields.iter().map(cells).collect();
        let [path_width, type_width, nulls_width] = [0, 1, 2].map(|column| {
            let widths = rows.iter().map(|row| row[column].chars().count());
            widths.filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or(0)
        });
        let line = |([path, key_type, nulls], field): (&[String; 3], &Field)| {
            format!("{path:path_width$}  {key_type:type_width$}  {nulls:>nulls_width$} null  {}", field.sample)
        };
        rows.iter().zip(&self.fields).map(line).collect()
    }
}
