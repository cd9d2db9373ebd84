//! An outline as a job file.
//!
//! The TOML is put together here because a serialiser gives neither comments nor one line to a field, and leaves
//! characters unescaped that can steer a terminal.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::outline::Transaction;
use crate::error::text::is_printable;
use crate::job::{FieldSpec, InputSettings};

const INTRODUCTION: &str = "\
# In each transaction that is to be sorted, number the keys 1, 2, 3 and so on.
# Add direction = \"descending\" to a key for the largest first.
";

const DOUBT: &str = "\
# Some values of the next field look like numbers or dates, and text puts 10 before 9. With the type auto,
# validate --against says which setting they need.
";

pub(super) fn write(settings: &InputSettings, transactions: &[Transaction]) -> String {
    let mut file = JobFile { text: INTRODUCTION.to_owned(), names: HashSet::new() };
    if settings.type_column.is_some() {
        file.text +=
            "# Check each parent: it was guessed from the order of the rows, and a row moves only with its parent.\n";
    }
    let settings = stated(&json!(settings), &json!(InputSettings::default()));
    if !settings.is_empty() {
        file.text += &format!("\n[input]\n{}\n", settings.join("\n"));
    }
    transactions.iter().for_each(|transaction| file.add(transaction, None));
    file.text
}

struct JobFile {
    text: String,
    /// Of the transactions so far.
    names: HashSet<String>,
}

impl JobFile {
    fn add(&mut self, transaction: &Transaction, parent: Option<&str>) {
        let (mut name, mut number) = (transaction.name.clone(), 1);
        while !self.names.insert(name.clone()) {
            number += 1;
            name = format!("{}-{number}", transaction.name);
        }
        let table = format!("transactions.{}", toml_key(&name));
        self.text += &format!("\n[{table}]\n");
        self.text.extend(parent.map(|parent| format!("parent = {}\n", toml_string(parent))));
        self.text += &format!("path = {}\n", toml_string(&transaction.path));
        if !transaction.fields.is_empty() {
            self.text += &format!("\n[{table}.fields]\n");
        }
        let plain = json!(FieldSpec::default());
        for field in &transaction.fields {
            let settings = stated(&json!(field.spec), &plain).join(", ");
            self.text += if field.is_doubtful { DOUBT } else { "" };
            self.text += &format!("{} = {{ sort-key = 0, {settings} }}\n", toml_key(&field.path));
        }
        if transaction.is_incomplete {
            self.text += "# It has more names than can be listed.\n";
        }
        transaction.children.iter().for_each(|child| self.add(child, Some(&name)));
    }
}

/// `name = value` for each member of `table` that differs from that of `defaults`.
fn stated(table: &Value, defaults: &Value) -> Vec<String> {
    let members = table.as_object().into_iter().flatten().filter(|&(name, value)| defaults[name] != *value);
    members.map(|(name, value)| format!("{} = {}", toml_key(name), toml_value(value))).collect()
}

fn toml_value(value: &Value) -> String {
    match value {
        Value::String(text) => toml_string(text),
        Value::Array(items) => format!("[{}]", items.iter().map(toml_value).collect::<Vec<_>>().join(", ")),
        Value::Object(_) => format!("{{ {} }}", stated(value, &Value::Null).join(", ")),
        plain => plain.to_string(),
    }
}

fn toml_key(name: &str) -> String {
    let is_bare = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if is_bare { name.to_owned() } else { toml_string(name) }
}

pub(super) fn toml_string(text: &str) -> String {
    let mut spelt = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => spelt.extend(['\\', character]),
            '\t' => spelt += "\\t",
            _ if is_printable(character) => spelt.push(character),
            _ => spelt += &format!("\\u{:04X}", u32::from(character)),
        }
    }
    spelt + "\""
}
