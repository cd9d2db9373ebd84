//! Checks of a Complex Sort, and its defaults.

use super::Checker;
use super::repeatable::Listing;
use crate::error::text::quoted;
use crate::job::findings::{Pointer, Site};
use crate::job::path::Path;
use crate::job::{ComplexPlan, ComplexSettings, FieldPlan, FieldSpec, TransactionPlan};
use crate::key::{KeyType, Nulls};

const ID: &str = "__ID";
const PARENT: &str = "__ParentID";
const SEQUENCE: &str = "__Sequence";

impl Checker<'_> {
    /// The plan without its schema, which is a file to read.
    pub(super) fn complex(&mut self, settings: &ComplexSettings) -> ComplexPlan {
        let at = Pointer::to("complex");
        let id = self.link(settings.id.as_deref(), ID, at.join("id"));
        let parent = self.link(settings.parent.as_deref(), PARENT, at.join("parent"));
        if id.path == parent.path {
            let setting = if settings.parent.is_some() { "parent" } else { "id" };
            let message =
                format!("{} cannot be both a record's id and its parent's: name two fields", quoted(&id.name));
            self.findings.bad_value(at.join(setting), message);
        }
        let names_links = settings.id.is_some() || settings.parent.is_some();

        let mut specs = settings.fields.clone();
        if id.name == ID && parent.name == PARENT && !self.may_have_keys(&specs, &at) {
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
            parent,
            roots: if settings.root.is_empty() { vec!["0".to_owned()] } else { settings.root.clone() },
            links_only: settings.links_only || names_links,
            max_errors: settings.max_errors,
            schema: None,
        }
    }

    fn link(&mut self, stated: Option<&str>, default: &str, at: Pointer) -> FieldPlan {
        let written = stated.unwrap_or(default);
        let path = self.path(written, &at).unwrap_or_else(|| Path::of_name(written));
        self.field_path(&path, true, Site::Value(at));
        FieldPlan { name: written.trim().to_owned(), path }
    }
}
