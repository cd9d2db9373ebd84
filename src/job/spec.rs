//! A job as it is written, in a file or in code. The doc comments are the JSON Schema's descriptions.

use std::path::PathBuf;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{InputSettings, Nesting, Resources};
pub use crate::key::FieldSpec;

/// Which records to sort, and by what.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "nestsort job")]
pub struct JobSpec {
    /// Where an editor finds the JSON Schema of this file. It has no effect on the job.
    #[serde(rename = "$schema", skip_serializing_if = "Option::is_none")]
    pub json_schema: Option<String>,
    /// Set aside up to this many bad records, if the run has an output for them. Every key must state its type.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_errors: Option<u64>,
    /// How to read the input.
    #[serde(skip_serializing_if = "is_default")]
    pub input: InputSettings,
    /// What a run may use. These never change the result.
    #[serde(skip_serializing_if = "is_default")]
    pub resources: Resources,
    /// The kinds of record, by name.
    #[serde(skip_serializing_if = "is_default")]
    pub transactions: IndexMap<String, TransactionSpec>,
    /// Orders one flat list from its links, instead of sorting transactions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub complex: Option<ComplexSettings>,
}

/// One kind of record, such as Order or Line.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct TransactionSpec {
    /// Where its records are, such as `Orders/Order`. The default is the transaction's name.
    pub path: Option<String>,
    /// The transaction at whose records the path starts.
    pub parent: Option<String>,
    /// The path may match nothing.
    pub optional: bool,
    /// Within each list, keep only the first of records with equal keys.
    pub unique: bool,
    /// Within each list, keep only this many records.
    #[schemars(range(min = 1))]
    pub limit: Option<u64>,
    /// JSON: the records are the members of each object that the path chooses. Without keys, they sort by `#name`.
    #[serde(skip_serializing_if = "is_default")]
    pub members: bool,
    /// The siblings that move with the record directly above them: names such as `Note|Tax`, or `*` for any that is no
    /// record of the job, or `none`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub with: Option<String>,
    /// Blank lines part each list into sections, which are sorted on their own.
    #[serde(skip_serializing_if = "is_default")]
    pub sections: bool,
    /// The values of a record, by name.
    pub fields: IndexMap<String, FieldSpec>,
}

/// Complex Sort: every record is followed directly by its children.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ComplexSettings {
    /// Where the flat list is. The default is `.`, the top list.
    pub path: Option<String>,
    /// The field with a record's id, instead of `__ID`; or the fields of its parts, as in `company;account`. With
    /// `(optional)` after it, a record may lack an id. Implies `links-only`.
    pub id: Option<String>,
    /// The field or fields with its parent's id, instead of `__ParentID`. Implies `links-only`.
    #[schemars(extend("type" = ["string", "array", "null"], "items" = { "type": "string" }, "minItems" = 1))]
    pub parent: Option<String>,
    /// In a graph, the fields of further parents. A job file may also list all of them in `parent`.
    #[serde(skip_serializing_if = "is_default")]
    pub more_parents: Vec<String>,
    /// A record may have several parents, and records may share an id. Each follows all of its parents.
    #[serde(skip_serializing_if = "is_default")]
    pub graph: bool,
    /// Every record comes after its children.
    #[serde(skip_serializing_if = "is_default")]
    pub children_first: bool,
    /// What becomes of a record whose parent is no record's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub orphans: Option<Orphans>,
    /// A record that names itself as its parent is a root.
    #[serde(skip_serializing_if = "is_default")]
    pub self_root: bool,
    /// The parent ids that mark a root, instead of `0`. A null parent always does.
    pub root: Vec<String>,
    /// Records need no `__Type`, `__Name` or `__Variant`.
    pub links_only: bool,
    /// Fail if more records than this are unmatched.
    pub max_errors: Option<u64>,
    /// A file that says which `__Type` may stand where. In a job file, the path starts at that file's folder.
    pub schema: Option<PathBuf>,
    /// What a schema file says, without the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nesting: Option<Nesting>,
    /// The keys that order siblings, instead of `__Sequence`.
    pub fields: IndexMap<String, FieldSpec>,
}

/// What becomes of a record whose parent is no record's id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Orphans {
    /// It is unmatched.
    #[default]
    Unmatched,
    /// Such a parent counts as none, since it may exist elsewhere.
    Roots,
}

impl ComplexSettings {
    /// These settings, with those of `below` wherever they say nothing.
    pub fn or(self, below: Self) -> Self {
        let has_schema = self.schema.is_some() || self.nesting.is_some();
        let (schema, nesting) = if has_schema { (self.schema, self.nesting) } else { (below.schema, below.nesting) };
        let names_parents = self.parent.is_some() || !self.more_parents.is_empty();
        Self {
            path: self.path.or(below.path),
            id: self.id.or(below.id),
            parent: self.parent.or(below.parent),
            more_parents: if names_parents { self.more_parents } else { below.more_parents },
            graph: self.graph || below.graph,
            children_first: self.children_first || below.children_first,
            orphans: self.orphans.or(below.orphans),
            self_root: self.self_root || below.self_root,
            root: if self.root.is_empty() { below.root } else { self.root },
            links_only: self.links_only || below.links_only,
            max_errors: self.max_errors.or(below.max_errors),
            schema,
            nesting,
            fields: if self.fields.is_empty() { below.fields } else { self.fields },
        }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
