//! An outline as a job file.

use std::collections::HashSet;

use super::outline::{Outline, TransactionOutline};
use super::toml_text::{key, stated, string};
use crate::job::TransactionSpec;

const INTRODUCTION: &str = "\
# In each transaction that is to be sorted, number the keys 1, 2, 3 and so on.
# Add direction = \"descending\" to a key for the largest first.
";

const DOUBT: &str = "\
# Some values of the next field look like numbers or dates, and text puts 10 before 9. With the type auto,
# validate --against says which setting they need.
";

const OPEN_PARENTS: &str = "\
# A row moves only with its parent, and the order of the rows does not prove every parent. Replace each parent = \"?\".
# For rows that only continue the row above them, remove their transaction, and add with = \"TYPE\" to the others.
";

const MEMBERS: &str = "
# To sort these members, remove the # at the start of each line below. Without keys, they sort by name.";

/// Stands for a parent that the user has to state. No transaction gets this name, so the job does not validate.
const OPEN_PARENT: &str = "?";

impl Outline {
    /// A job file in TOML to start from: the settings for input, and every field with its type and `sort-key = 0`.
    ///
    /// Where the file does not prove what rows of some type belong to, the job has `parent = "?"`, and is refused until
    /// that is replaced.
    pub fn to_job(&self) -> String {
        let mut file = JobFile { text: String::new(), names: [OPEN_PARENT.to_owned()].into(), has_open_parents: false };
        let settings = stated(self.input());
        if !settings.is_empty() {
            file.text += &format!("\n[input]\n{}\n", settings.join("\n"));
        }
        match self.transactions() {
            [only] => file.add(only, None),
            several => several.iter().for_each(|transaction| file.offer(transaction, None)),
        }
        [INTRODUCTION, if file.has_open_parents { OPEN_PARENTS } else { "" }, &file.text].concat()
    }
}

struct JobFile {
    text: String,
    /// Of the transactions so far.
    names: HashSet<String>,
    has_open_parents: bool,
}

impl JobFile {
    /// Members are sorted even without keys, so their transaction is a comment until the user wants it.
    fn offer(&mut self, transaction: &TransactionOutline, parent: Option<&str>) {
        let start = self.text.len();
        self.add(transaction, parent);
        if transaction.members {
            let table = self.text.split_off(start);
            self.line(MEMBERS);
            table.lines().filter(|line| !line.is_empty()).for_each(|line| self.line(format!("#{line}")));
        }
    }

    fn add(&mut self, transaction: &TransactionOutline, parent: Option<&str>) {
        let (mut name, mut number) = (transaction.name.clone(), 1);
        while !self.names.insert(name.clone()) {
            number += 1;
            name = format!("{}-{number}", transaction.name);
        }
        let table = format!("transactions.{}", key(&name));
        self.line(format!("\n[{table}]"));
        self.add_parent(&transaction.possible_parents, parent);
        let spec = TransactionSpec {
            path: Some(transaction.relative_path.clone()),
            optional: transaction.is_tentative,
            members: transaction.members,
            with: transaction.with.clone(),
            ..TransactionSpec::default()
        };
        stated(&spec).into_iter().for_each(|setting| self.line(setting));
        if !transaction.fields.is_empty() {
            self.line(format!("\n[{table}.fields]"));
        }
        for field in &transaction.fields {
            self.text += if field.is_doubtful { DOUBT } else { "" };
            self.line(format!("{} = {{ sort-key = 0, {} }}", key(&field.path), stated(&field.settings).join(", ")));
        }
        if transaction.is_incomplete {
            self.line("# It has more names than can be listed.");
        }
        transaction.transactions.iter().for_each(|child| self.offer(child, Some(&name)));
    }

    fn add_parent(&mut self, others: &[String], parent: Option<&str>) {
        if others.is_empty() {
            return parent.into_iter().for_each(|parent| self.line(format!("parent = {}", string(parent))));
        }
        let choices: Vec<_> = parent.into_iter().chain(others.iter().map(String::as_str)).map(string).collect();
        let or_none = if parent.is_none() { ", or remove the line if they belong to none" } else { "" };
        self.line(format!("parent = {}  # Write {}{or_none}.", string(OPEN_PARENT), choices.join(" or ")));
        self.has_open_parents = true;
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend([line.as_ref(), "\n"]);
    }
}
