//! What `inspect` found, and its drawing. The doc comments of fields are the JSON Schema's descriptions.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::error::text::{printable, quoted};
use crate::job::{FieldSpec, Format, InputSettings};
use crate::key::KeyType;

/// A longer path does not widen the column of the others.
const WIDEST_COLUMN: usize = 40;

/// The transactions and fields of an input.
///
/// It displays as a tree of transactions, each with its path and its number of records. A field has its path, the
/// narrowest type that fits all of its values, the number of records in which it is null, and its first value.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(title = "nestsort outline")]
pub struct Outline {
    /// The input's format.
    pub(super) format: Format,
    #[serde(skip)]
    pub(super) input: InputSettings,
    /// The outermost transactions.
    pub(super) transactions: Vec<TransactionOutline>,
}

/// One kind of record.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct TransactionOutline {
    /// The last name in its path, or `.`.
    pub name: String,
    /// Where its records are, from the top of the input.
    pub path: String,
    /// Where its records are, from those of the transaction around it.
    pub relative_path: String,
    /// How many records it has.
    pub records: u64,
    /// The records are the members of the objects at its path.
    pub members: bool,
    /// The siblings that follow its records, such as `Note|Tax`.
    pub with: Option<String>,
    /// It may be a list in other files. Here it is also a part of the record around it.
    #[serde(rename = "tentative")]
    pub is_tentative: bool,
    /// The row types that it may belong to, if the order of the rows leaves that open.
    pub possible_parents: Vec<String>,
    /// It has more names than can be listed.
    #[serde(rename = "incomplete")]
    pub is_incomplete: bool,
    /// The values of its records.
    pub fields: Vec<FieldOutline>,
    /// The lists inside its records.
    pub transactions: Vec<TransactionOutline>,
}

/// One value of a record.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct FieldOutline {
    /// Where it is, from the record.
    pub path: String,
    /// The narrowest type that fits all of its values.
    #[serde(rename = "type")]
    pub key_type: KeyType,
    /// The type, with the other settings that a key on this field needs.
    #[serde(skip)]
    pub settings: FieldSpec,
    /// It is text only because its numbers or dates are mixed or ambiguous.
    #[serde(rename = "doubtful")]
    pub is_doubtful: bool,
    /// In how many records it is null.
    pub nulls: u64,
    /// The start of its first value that is not null.
    pub sample: Option<String>,
}

impl Outline {
    /// The input's format.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The settings that were given, and any others that a job needs in order to find the same fields.
    pub fn input(&self) -> &InputSettings {
        &self.input
    }

    /// The outermost transactions. Each has those inside it.
    pub fn transactions(&self) -> &[TransactionOutline] {
        &self.transactions
    }
}

impl fmt::Display for Outline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.transactions.iter().try_for_each(|transaction| transaction.draw("", f))
    }
}

impl TransactionOutline {
    /// Draws the rest of its first line, and below that its fields and transactions, each line after `margin`.
    fn draw(&self, margin: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}  ({})", printable(&self.path), printable(&self.summary()))?;
        // Its fields are drawn with those of the record around it.
        let mut lines = if self.is_tentative { Vec::new() } else { self.field_lines() };
        lines.extend(self.is_incomplete.then(|| "… and more names than can be shown".to_owned()));
        let mut left = lines.len() + self.transactions.len();
        let mut next_branch = || {
            left -= 1;
            if left == 0 { ("└─ ", "   ") } else { ("├─ ", "│  ") }
        };
        for line in &lines {
            writeln!(f, "{margin}{}{}", next_branch().0, line.trim_end())?;
        }
        self.transactions.iter().try_for_each(|child| {
            let (branch, below) = next_branch();
            write!(f, "{margin}{branch}")?;
            child.draw(&format!("{margin}{below}"), f)
        })
    }

    fn summary(&self) -> String {
        let (noun, ending) = (if self.members { "member" } else { "record" }, if self.records == 1 { "" } else { "s" });
        let mut summary = format!("{} {noun}{ending}", self.records);
        summary.extend(self.with.iter().map(|names| format!(", each with {names}")));
        if self.is_tentative {
            summary += ", perhaps a list";
        }
        if !self.possible_parents.is_empty() {
            summary += &format!(", perhaps under {}", self.possible_parents.join(" or "));
        }
        summary
    }

    fn field_lines(&self) -> Vec<String> {
        let cells = |field: &FieldOutline| {
            let key_type = serde_json::json!(field.key_type);
            [printable(&field.path), key_type.as_str().unwrap_or_default().to_owned(), field.nulls.to_string()]
        };
        let rows: Vec<_> = self.fields.iter().map(cells).collect();
        let [path_width, type_width, nulls_width] = [0, 1, 2].map(|column| {
            let widths = rows.iter().map(|row| row[column].chars().count());
            widths.filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or(0)
        });
        let line = |([path, key_type, nulls], field): (&[String; 3], &FieldOutline)| {
            let sample = field.sample.as_ref().map(quoted).unwrap_or_default();
            format!("{path:path_width$}  {key_type:type_width$}  {nulls:>nulls_width$} null  {sample}")
        };
        rows.iter().zip(&self.fields).map(line).collect()
    }
}
