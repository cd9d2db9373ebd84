//! A job as it is written, in a file or in code. The doc comments are the JSON Schema's descriptions.

use std::path::PathBuf;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{InputSettings, Resources};
use crate::key::{Aggregate, DecimalMark, Direction, Invalid, KeyType, Nulls};

/// Which records to sort, and by what.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "nestsort job")]
pub struct JobSpec {
    /// Where an editor finds the JSON Schema of this file. It has no effect on the job.
    #[serde(rename = "$schema", skip_serializing_if = "Option::is_none")]
    pub json_schema: Option<String>,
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
    /// The values of a record, by name.
    pub fields: IndexMap<String, FieldSpec>,
}

/// One value of a record, and how it compares.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct FieldSpec {
    /// Where the value is, from the record, such as `Price/@currency`. The default is the field's name.
    pub path: Option<String>,
    /// Its rank among the keys, which are numbered 1, 2, 3 and so on. With 0 it takes no part.
    pub sort_key: u64,
    /// How its values compare. Every key must state one.
    #[serde(rename = "type")]
    pub key_type: Option<KeyType>,
    /// Which values come first.
    pub direction: Direction,
    /// Where nulls go.
    pub nulls: Nulls,
    /// Ignore blanks around a text.
    pub trim: bool,
    /// Compare texts with their case folded. Accents still count.
    pub ignore_case: bool,
    /// Compare texts as this language does, such as `de` or `fr-CA`.
    pub locale: Option<String>,
    /// These texts first and in this order, then all others.
    pub order: Vec<String>,
    /// The strptime pattern of its dates, such as `%d/%m/%Y`.
    pub format: Option<String>,
    /// Where dates without an offset were written, such as `Europe/Berlin`.
    pub zone: Option<String>,
    /// The mark before a number's fraction.
    pub decimal: Option<DecimalMark>,
    /// What becomes of a value that is not of the type.
    pub invalid: Invalid,
    /// How several values of one record become one.
    pub aggregate: Option<Aggregate>,
    /// It is no mistake if no record has this field.
    pub optional: bool,
}

impl FieldSpec {
    /// The stated type, or else the one that another setting implies.
    pub(super) fn evident_type(&self) -> Option<KeyType> {
        let implied = if self.format.is_some() || self.zone.is_some() {
            Some(KeyType::Datetime)
        } else if self.decimal.is_some() {
            Some(KeyType::Number)
        } else {
            (self.ignore_case || self.locale.is_some() || !self.order.is_empty()).then_some(KeyType::Text)
        };
        self.key_type.or(implied)
    }
}

/// Complex Sort: every record is followed directly by its children.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ComplexSettings {
    /// Where the flat list is. The default is `.`, the top list.
    pub path: Option<String>,
    /// The field with a record's id, instead of `__ID`. Implies `links-only`.
    pub id: Option<String>,
    /// The field with its parent's id, instead of `__ParentID`. Implies `links-only`.
    pub parent: Option<String>,
    /// The parent ids that mark a root, instead of `0`. A null parent always does.
    pub root: Vec<String>,
    /// Records need no `__Type`, `__Name` or `__Variant`.
    pub links_only: bool,
    /// Fail if more records than this are unmatched.
    pub max_errors: Option<u64>,
    /// A file that says which `__Type` may stand where. In a job file, the path starts at that file's folder.
    pub schema: Option<PathBuf>,
    /// The keys that order siblings, instead of `__Sequence`.
    pub fields: IndexMap<String, FieldSpec>,
}

impl ComplexSettings {
    /// These settings, with those of `below` wherever they say nothing.
    pub fn or(self, below: Self) -> Self {
        Self {
            path: self.path.or(below.path),
            id: self.id.or(below.id),
            parent: self.parent.or(below.parent),
            root: if self.root.is_empty() { below.root } else { self.root },
            links_only: self.links_only || below.links_only,
            max_errors: self.max_errors.or(below.max_errors),
            schema: self.schema.or(below.schema),
            fields: if self.fields.is_empty() { below.fields } else { self.fields },
        }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
