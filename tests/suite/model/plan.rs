//! Random jobs. In every generated tree `a` and `b` hold other nodes, `k` and `m` are texts, `n` is a number, `v` is
//! any count of numbers, and each `p` has a label `t` and a number `n`.

use super::dice::{Dice, NULL};
use super::oracle::Tally;

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// The flags about input.
    settings: Vec<String>,
    pub transactions: Vec<Transaction>,
    pub is_xml: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Transaction {
    pub path: String,
    pub keys: Vec<Key>,
    pub unique: bool,
    pub limit: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Key {
    pub path: &'static str,
    pub is_number: bool,
    /// The words in its brackets.
    pub words: Vec<&'static str>,
}

/// A field's path, and its type or aggregate.
pub type Field = (&'static str, &'static str);

const SHARED_FIELDS: [Field; 19] = [
    ("k", "text"),
    ("n", "number"),
    ("k", "text"),
    ("n", "number"),
    ("v", "min"),
    ("v", "max"),
    ("v", "sum"),
    ("v", "count"),
    ("v[2]", "number"),
    ("a/n", "max"),
    ("//n", "sum"),
    ("v[-1]", "number"),
    ("v[-2]|n", "number"),
    ("n|a/n", "max"),
    (".[k=a]/n", "number"),
    ("a[k!=b]/n", "sum"),
    ("a[a/k=b]/n", "min"),
    ("//a[n]/v", "count"),
    ("a[b[k=a]/n]/n", "max"),
];

impl Key {
    pub fn has(&self, word: &str) -> bool {
        self.words.contains(&word)
    }

    fn roll(dice: &mut Dice, (path, reading): Field, must_state_type: bool) -> Self {
        let is_number = reading != "text";
        let mut words = vec![dice.pick(&["asc", "desc"])];
        if !matches!(reading, "text" | "number") {
            words.push(reading);
        }
        if must_state_type || path == "m" || dice.one_in(2) {
            words.push(if is_number { "number" } else { "text" });
            words.extend((!is_number && dice.one_in(4)).then_some("trim"));
        }
        if dice.one_in(3) {
            words.push(dice.pick(&["nulls=first", "nulls=last", "nulls=largest"]));
        }
        Self { path, is_number, words }
    }
}

impl Transaction {
    /// One with no keys yet, which may cut its lists.
    pub fn roll(dice: &mut Dice, path: &str) -> Self {
        let limit = dice.one_in(6).then(|| 1 + dice.below(3));
        Self { path: path.to_owned(), keys: Vec::new(), unique: dice.one_in(6), limit }
    }

    pub fn roll_keys(&mut self, dice: &mut Dice, fields: &[Field]) {
        for _ in 0..=dice.below(3) {
            let field = dice.pick(fields);
            self.keys.push(Key::roll(dice, field, self.unique));
        }
    }

    pub fn cuts(&self) -> bool {
        self.unique || self.limit.is_some()
    }

    fn last_step(&self) -> &str {
        self.path.rsplit('/').next().unwrap()
    }

    fn may_match(&self, name: &str) -> bool {
        [name, "*"].contains(&self.last_step())
    }

    fn may_overlap(&self, other: &Self) -> bool {
        let depth = |path: &str| (!path.contains("//")).then(|| path.trim_start_matches('/').split('/').count());
        let is_apart = depth(&self.path).zip(depth(&other.path)).is_some_and(|(left, right)| left != right);
        let has_top = self.path == "." || other.path == ".";
        !is_apart && !has_top && (self.may_match(other.last_step()) || other.may_match(self.last_step()))
    }

    /// Whether this transaction would change what a key reads, so that a second sort would differ.
    fn disturbs(&self, path: &str) -> bool {
        match path {
            "v[2]" | "v[-1]" | "v[-2]|n" => self.may_match("v"),
            "m" => self.last_step() == "*",
            "//n" | "//a[n]/v" | "a[b[k=a]/n]/n" => self.cuts() && self.path != ".",
            "v" | "a/n" => self.cuts() && self.may_match(&path[..1]),
            "n|a/n" | "a[k!=b]/n" | "a[a/k=b]/n" => self.cuts() && self.may_match("a"),
            _ => false,
        }
    }
}

impl Plan {
    pub fn roll(dice: &mut Dice) -> Self {
        let mut plan = Self::default();
        plan.settings.extend(dice.one_in(3).then(|| format!("--null {NULL}")));
        plan
    }

    /// Adds up to three transactions, whose paths begin with one of `starts`.
    pub fn roll_paths(&mut self, dice: &mut Dice, starts: &[&str]) {
        for _ in 0..=dice.below(3) {
            let between = dice.pick(&["", "", "", "a/", "a/", "b/", "*/", "a//", "a/a/"]);
            let last = dice.pick(&["a", "a", "a", "b", "b", "v", "v", "*"]);
            let path = format!("{}{between}{last}", dice.pick(starts));
            // A cut of every name would take the keys too.
            let new =
                if last == "*" { Transaction { path, ..Default::default() } } else { Transaction::roll(dice, &path) };
            if !self.transactions.iter().any(|old| old.may_overlap(&new)) {
                self.transactions.push(new);
            }
        }
    }

    /// Gives keys to the transactions of a tree, from the fields that all formats have and the format's `own`.
    pub fn roll_keys(&mut self, dice: &mut Dice, own: &[Field]) {
        let is_safe = |(path, _): &Field| !self.transactions.iter().any(|transaction| transaction.disturbs(path));
        let fields: Vec<_> = SHARED_FIELDS.iter().chain(own).copied().filter(is_safe).collect();
        for transaction in &mut self.transactions {
            let is_value = transaction.last_step() == "v";
            transaction.roll_keys(dice, if is_value { &[(".", "number")] } else { &fields });
        }
    }

    pub fn cuts(&self) -> bool {
        self.transactions.iter().any(Transaction::cuts)
    }

    /// The job as flags. `optional` stands where `tallies` show that the data lacks a name, or else everywhere.
    pub fn flags(&self, tallies: &[Tally]) -> String {
        let mut flags = self.settings.clone();
        for (index, transaction) in self.transactions.iter().enumerate() {
            let tally = tallies.get(index).cloned().unwrap_or_default();
            flags.push(format!("--at {}", transaction.path));
            for (index, key) in transaction.keys.iter().enumerate() {
                // A fallback or a test may name what no record has.
                let is_found = tally.found_keys.contains(&index) && !key.path.contains(['|', '!']);
                let optional = if self.has("--header") || is_found { "" } else { ",optional" };
                flags.push(format!("--by {}({}{optional})", key.path, key.words.join(",")));
            }
            flags.extend((tally.read == 0).then(|| "--optional".to_owned()));
            flags.extend((self.is_xml && (tally.looks_paired || tallies.is_empty())).then(|| "--with none".to_owned()));
            flags.extend(transaction.unique.then(|| "--unique".to_owned()));
            flags.extend(transaction.limit.map(|limit| format!("--limit {limit}")));
        }
        flags.join(" ")
    }

    pub fn has(&self, setting: &str) -> bool {
        self.settings.iter().any(|own| own == setting)
    }

    pub fn set(&mut self, setting: impl Into<String>) {
        self.settings.push(setting.into());
    }
}
