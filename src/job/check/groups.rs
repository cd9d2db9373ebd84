//! Checks of groups, and of the types that a key must state if records are to be dropped or set aside by it.

use indexmap::IndexMap;

use super::JobChecker;
use crate::error::text::{excerpt, quoted};
use crate::error::{Error, Result};
use crate::job::problems::{Notation, Pointer};
use crate::job::{FieldSpec, JobSpec, Plan, TransactionSpec};

impl JobChecker<'_> {
    /// The number of keys that make a group.
    pub(super) fn groups(&mut self, spec: &TransactionSpec, at: &Pointer) -> usize {
        let count = spec.fields.values().filter(|field| field.group).count();
        for (name, field) in &spec.fields {
            if field.group && !(1..=count as u64).contains(&field.sort_key) {
                let message = format!("{} is part of the group, which the first keys must make", quoted(name));
                self.problems
                    .bad_value(at.join("fields").join(name).join("group"), message)
                    .hint(format!("give it a sort-key from 1 to {count}"));
            }
        }
        if spec.limit.is_some() && !spec.unique {
            let why = "⟦limit⟧ counts within groups";
            self.expect_types(&spec.fields, |field| field.group, (why, "whether 7 equals 007"), at);
        }
        count
    }

    /// Checks a job that sets bad records aside.
    pub(super) fn setting_aside(&mut self, spec: &JobSpec) {
        if spec.max_errors.is_none() {
            return;
        }
        if spec.complex.is_some() {
            self.problems
                .bad_value(Pointer::to("max-errors"), "Complex Sort has its own max-errors")
                .hint("move it into `complex`");
        }
        for (name, transaction) in &spec.transactions {
            let at = Pointer::to("transactions").join(name);
            self.expect_types(
                &transaction.fields,
                |_| true,
                ("bad records are set aside", "which values are bad"),
                &at,
            );
        }
    }

    /// Refuses each `chosen` key that leaves its type to the values.
    pub(super) fn expect_types(
        &mut self,
        fields: &IndexMap<String, FieldSpec>,
        chosen: impl Fn(&FieldSpec) -> bool,
        (why, says): (&str, &str),
        at: &Pointer,
    ) {
        for (name, field) in
            fields.iter().filter(|(_, field)| field.sort_key > 0 && chosen(field) && field.leaves_type_open())
        {
            // In a file, a missing type has been reported already.
            if field.key_type.is_some() || self.notation == Notation::Builder {
                let mend = if self.notation == Notation::Builder {
                    format!("{0}(text) or {0}(number)", excerpt(field.path.as_ref().unwrap_or(name)))
                } else {
                    format!("{} or \"number\"", self.notation.set("type", "\"text\""))
                };
                let key = quoted(name);
                let message = format!("{why}, so the key {key} must state a type that says {says}");
                self.problems
                    .bad_value(at.join("fields").join(name).join("type"), message)
                    .hint(format!("write {mend}, for example"));
            }
        }
    }
}

impl Plan {
    /// Refuses a key that leaves its type to the values, for a call that cannot have that. `why` says why.
    pub(crate) fn expect_types(&self, why: &str) -> Result<()> {
        let mut keys = self.transactions.iter().flat_map(|transaction| &transaction.keys);
        let Some(key) = keys.find(|key| key.encoder.spec().leaves_type_open()) else { return Ok(()) };
        let error = Error::job(format!("{why}, so the key {} must state its type", quoted(&key.name)));
        Err(error.with_hint(format!("write {0}(text) or {0}(number), for example", excerpt(key.path.to_string()))))
    }
}
