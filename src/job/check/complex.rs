//! Checks of a Complex Sort, and its defaults.

use super::JobChecker;
use super::repeatable::Listing;
use crate::error::ProblemCode;
use crate::error::text::quoted;
use crate::job::path::{Path, Select};
use crate::job::problems::{Anchor, Notation, Pointer};
use crate::job::{ComplexPlan, ComplexSettings, FieldSpec, LinkField, TransactionPlan, by};
use crate::key::{KeyType, Nulls};

const ID: &str = "__ID";
const PARENT: &str = "__ParentID";
const SEQUENCE: &str = "__Sequence";

impl JobChecker<'_> {
    /// The plan without its schema, which is a file to read.
    pub(super) fn complex(&mut self, settings: &ComplexSettings) -> ComplexPlan {
        let at = Pointer::to("complex");
        let id = self.link(settings.id.as_deref().unwrap_or(ID), &at.join("id"));
        let parents = self.parents(settings, &id, &at);
        let names_links = settings.id.is_some() || settings.parent.is_some() || !settings.more_parents.is_empty();
        let is_only = |parts: &[LinkField], name| matches!(parts, [only] if only.name == name);

        let mut specs = settings.fields.clone();
        if is_only(&id, ID) && is_only(&parents[0], PARENT) && !self.may_have_keys(&specs, &at) {
            let sequence = specs.entry(SEQUENCE.to_owned()).or_insert_with(|| FieldSpec {
                nulls: Nulls::First,
                // Whoever names the links expects to need no other field.
                optional: names_links,
                ..FieldSpec::default()
            });
            sequence.sort_key = 1;
            sequence.key_type.get_or_insert(KeyType::Number);
        }
        let name = settings.path.as_deref().map_or(".", str::trim).to_owned();
        let mut path = self.record_path(settings.path.as_deref(), &name, false, &at).unwrap_or_default();
        let (keys, fields) = self.fields(&name, &specs, &at);
        let test = path.take_last_test();
        let from_top = path.steps.is_empty();
        let transaction = TransactionPlan { name, path, test, from_top, keys, fields, ..TransactionPlan::default() };
        self.repeatable(&[Listing { plan: &transaction, at, sorts: true }]);
        ComplexPlan {
            transaction,
            id,
            parents,
            graph: settings.graph,
            children_first: settings.children_first,
            orphans: settings.orphans.unwrap_or_default(),
            self_root: settings.self_root,
            roots: if settings.root.is_empty() { vec!["0".to_owned()] } else { settings.root.clone() },
            links_only: settings.links_only || names_links,
            max_errors: settings.max_errors,
            schema: None,
        }
    }

    /// The fields of at least one parent.
    fn parents(&mut self, settings: &ComplexSettings, id: &[LinkField], at: &Pointer) -> Vec<Vec<LinkField>> {
        let first = settings.parent.as_deref().or(settings.more_parents.is_empty().then_some(PARENT));
        let others = settings.more_parents.iter().map(|parent| (parent.as_str(), "more-parents"));
        let mut parents = Vec::new();
        for (written, setting) in first.map(|first| (first, "parent")).into_iter().chain(others) {
            let (parent, shown) = (self.link(written, &at.join(setting)), quoted(written));
            let is_default = settings.parent.is_none() && settings.more_parents.is_empty();
            let anchor = at.join(if is_default { "id" } else { setting });
            if parent.is_empty() || id.is_empty() {
                // Its mistake has been reported.
            } else if parent.len() != id.len() {
                let message = format!("the id and the parent {shown} differ in their number of parts");
                let hint = "name a field for each, as in ⟦id company;account⟧ and ⟦parent company;group⟧";
                self.problems.bad_value(anchor, message).hint(hint);
            } else if parent.iter().zip(id).all(|(parent, id)| parent.path == id.path) {
                let message = format!("{shown} cannot be both a record's id and its parent's");
                self.problems.bad_value(anchor, message).hint("name two fields");
            }
            parents.push(parent);
        }
        if parents.len() > 1 && !settings.graph && !self.problems.is_unreadable(&at.join("graph")) {
            let message = "only in a graph can a record have several parents";
            self.problems.bad_value(at.join("more-parents"), message).hint("add ⟦graph⟧, or name one parent");
        }
        parents
    }

    /// The parts of an id or a parent, which are written as keys are. Empty after a mistake.
    fn link(&mut self, written: &str, at: &Pointer) -> Vec<LinkField> {
        let (parts, faults) = by::parse(written);
        for fault in &faults {
            let is_flag = self.notation == Notation::Builder;
            let anchor = if is_flag { Anchor::Argument(written.into(), fault.at) } else { Anchor::Value(at.clone()) };
            let error = fault.error().clone().within(format_args!("{} does not name fields", quoted(written)));
            self.problems.add_error(ProblemCode::BadValue, anchor, &error);
        }
        let mut fields = Vec::new();
        for (name, spec) in parts.into_iter().filter(|_| faults.is_empty()) {
            let optional = spec.optional;
            if spec != (FieldSpec { path: spec.path.clone(), optional, ..FieldSpec::default() }) {
                let message = format!("ids only match or differ, so {} takes no word but optional", quoted(&name));
                self.problems.bad_value(at.clone(), message);
            }
            let path = spec.path.and_then(|path| self.path(&path, at)).unwrap_or_else(|| Path::of_name(&name));
            if path.only_select() == Some(&Select::OwnPosition) {
                self.problems
                    .bad_value(at.clone(), "#position cannot be a link, since the sort changes it")
                    .hint("name a field");
            }
            self.field_path(&path, true, Anchor::Value(at.clone()));
            fields.push(LinkField { name, path, optional });
        }
        fields
    }
}
