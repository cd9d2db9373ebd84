//! Checks of one transaction's fields.

use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::json;

use super::JobChecker;
use crate::error::ProblemCode;
use crate::error::text::{excerpt, quoted};
use crate::job::path::{Path, Select, Test};
use crate::job::problems::{Anchor, Notation, Pointer};
use crate::job::{FieldPlan, FieldSpec, KeyPlan};
use crate::key::{Encoder, KeyType, NullTexts};

impl JobChecker<'_> {
    /// The keys of the transaction `at` in their order, and all of its fields.
    pub(super) fn fields(
        &mut self,
        transaction: &str,
        specs: &IndexMap<String, FieldSpec>,
        at: &Pointer,
    ) -> (Vec<KeyPlan>, Vec<FieldPlan>) {
        self.numbering(transaction, specs, at);
        let (mut keys, mut fields) = (Vec::new(), Vec::new());
        let null_texts = NullTexts::new(&self.input.null);
        for (name, spec) in specs {
            let at = at.join("fields").join(name);
            let is_key = spec.sort_key > 0;
            if is_key {
                self.key_type(name, spec, &at);
            }
            let encoder = self.encoder(name, spec, &null_texts, &at);
            let Some((path, anchor)) = self.path_or_name(spec.path.as_deref(), name, &at) else { continue };
            self.field_path(&path, is_key, anchor);
            self.field_form(name, spec, &path, &at);
            if let Some(encoder) = encoder.filter(|_| is_key) {
                let key = KeyPlan { name: name.clone(), path: path.clone(), optional: spec.optional, encoder };
                keys.push((spec.sort_key, key));
            }
            fields.push(FieldPlan { name: name.clone(), path });
        }
        keys.sort_by_key(|(number, _)| *number);
        (keys.into_iter().map(|(_, key)| key).collect(), fields)
    }

    /// Checks the path of a field. `is_read` says that the run needs its value.
    pub(super) fn field_path(&mut self, path: &Path, is_read: bool, anchor: Anchor) {
        let shown = excerpt(path.to_string());
        let headless = self.input.header == Some(false) && self.input.type_column.is_none();
        let any = |is_so: fn(&Path) -> bool| path.alternatives().iter().any(is_so);
        let named = any(|path| path.steps.first().is_some_and(|step| matches!(step.select, Select::Name(_))));
        let (message, hint) = if any(|path| path.and_below) {
            (format!("the field {shown} ends in //, which only a transaction's path can"), "add a name")
        } else if any(|path| path.rooted) {
            (format!("the field {shown} starts at its record"), "remove the leading /")
        } else if is_read && headless && named {
            (format!("without a header row, no column is named {shown}"), "write its position, such as #2")
        } else {
            return;
        };
        self.problems.add(ProblemCode::BadValue, anchor, message).hint(hint);
    }

    /// Checks the words that go with a field's path: `negative-if`, and those that `#position` cannot take.
    fn field_form(&mut self, name: &str, spec: &FieldSpec, path: &Path, at: &Pointer) {
        if let Some(text) = &spec.negative_if {
            self.parsed(Test::parse(text), text, "a test", &at.join("negative-if"));
        }
        if path.only_select() != Some(&Select::OwnPosition) {
            return;
        }
        // Its key keeps the order of positions, but is not their number, so nothing can be made of it.
        let is_whole = matches!(spec.evident_type(), None | Some(KeyType::Auto | KeyType::Integer | KeyType::Number));
        let clashes = [
            ("type", !is_whole),
            ("extract", spec.extract.is_some()),
            ("negative-if", spec.negative_if.is_some()),
            ("aggregate", spec.aggregate.is_some()),
        ];
        if let Some((setting, _)) = clashes.into_iter().find(|&(_, is_set)| is_set) {
            let message = format!("{} is an integer that takes only a direction", quoted(name));
            self.problems.bad_value(at.join(setting), message).hint(format!("remove its {setting}"));
        }
    }

    fn key_type(&mut self, name: &str, spec: &FieldSpec, at: &Pointer) {
        let (name, setting) = (quoted(name), at.join("type"));
        match spec.key_type {
            Some(KeyType::Binary) => {
                let mend = match self.notation {
                    Notation::Builder => "leave it out of the keys".to_owned(),
                    notation => format!("write {}", notation.set("sort-key", 0)),
                };
                let message = format!("{name} is binary, so it cannot be a key");
                self.problems
                    .add(ProblemCode::KeyBinary, Anchor::Value(setting), message)
                    .hint(mend + ", or give it another type");
            }
            None if self.notation != Notation::Builder && !self.problems.is_unreadable(&setting) => {
                let mend = match spec.evident_type() {
                    Some(implied) => self.notation.set("type", json!(implied)),
                    None => {
                        self.notation.set("type", "\"text\"") + ", or \"number\", \"datetime\", \"auto\" or another"
                    }
                };
                let message = format!("the key {name} has no type");
                self.problems
                    .add(ProblemCode::KeyUntyped, Anchor::Name(at.clone()), message)
                    .hint(format!("add {mend}"));
            }
            _ => {}
        }
    }

    /// Checks the settings of a field, key or not, so that numbering it later brings no surprise.
    fn encoder(&mut self, name: &str, spec: &FieldSpec, null_texts: &NullTexts, at: &Pointer) -> Option<Arc<Encoder>> {
        let key_type = spec.evident_type();
        if key_type == Some(KeyType::Binary) {
            return None;
        }
        match Encoder::new(spec.clone(), null_texts) {
            Ok(encoder) => return Some(Arc::new(encoder)),
            // In a file, a missing type is its own problem; what clashes with `auto` in its place is not.
            Err(_) if key_type.is_none() && self.notation != Notation::Builder => {}
            Err(problems) => {
                for problem in problems {
                    let message = format!("{}: {}", quoted(name), problem.message);
                    self.problems.bad_value(at.join(problem.setting), message).hint(problem.hint);
                }
            }
        }
        None
    }
}
