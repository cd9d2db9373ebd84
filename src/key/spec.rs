//! What a job can say about one field. The doc comments are the JSON Schema's descriptions.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One value of a record, and how it compares.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct FieldSpec {
    /// Where the value is, from the record, such as `Price/@currency`. The default is the field's name.
    pub path: Option<String>,
    /// Its rank among the keys, which are numbered 1, 2, 3 and so on. With 0 it takes no part.
    pub sort_key: u64,
    /// It is one of the first keys, which make a group: `limit` counts within each group.
    pub group: bool,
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
    /// Compare texts without their accents.
    pub ignore_accents: bool,
    /// Compare texts as this language does, such as `de` or `fr-CA`.
    pub locale: Option<String>,
    /// These texts first and in this order, then all others.
    pub order: Vec<String>,
    /// A UTF-8 file with the texts of `order`, one on each line. In a job file, the path starts at that file's folder.
    pub order_file: Option<PathBuf>,
    /// Compare texts part by part, as this separator divides them, such as `/`.
    pub split: Option<String>,
    /// The strptime pattern of its dates, such as `%d/%m/%Y`.
    pub format: Option<String>,
    /// Where dates without an offset were written, such as `Europe/Berlin`.
    pub zone: Option<String>,
    /// The mark before a number's fraction.
    pub decimal: Option<DecimalMark>,
    /// Compare numbers whatever their units, which are never converted.
    pub any_unit: bool,
    /// A regular expression. The value is the first group of its first match, or else the whole match.
    pub extract: Option<String>,
    /// The text that stands for a null.
    pub default: Option<String>,
    /// A test, such as `[Ind=DBIT]`. The number changes its sign in records that pass it.
    pub negative_if: Option<String>,
    /// What becomes of a value that is not of the type.
    pub invalid: Invalid,
    /// How several values of one record become one.
    pub aggregate: Option<Aggregate>,
    /// It is no mistake if no record has this field.
    pub optional: bool,
}

impl FieldSpec {
    /// Whether its type follows from all of its values, so that a part of them does not show it.
    pub(crate) fn leaves_type_open(&self) -> bool {
        let is_counted = matches!(self.aggregate, Some(Aggregate::Sum | Aggregate::Count));
        !is_counted && self.evident_type().is_none_or(|evident| evident == KeyType::Auto)
    }

    /// The type that reads the values: the stated one, or else the one that another setting implies.
    pub(crate) fn evident_type(&self) -> Option<KeyType> {
        let is_listed = !self.order.is_empty() || self.order_file.is_some();
        // The first three leave `auto` nothing to choose. The others only apply to one of its choices.
        let implied = match self.key_type {
            Some(stated) if stated != KeyType::Auto => stated,
            _ if self.format.is_some() => KeyType::Datetime,
            _ if self.negative_if.is_some() => KeyType::Number,
            _ if is_listed || self.split.is_some() => KeyType::Text,
            Some(auto) => auto,
            None if self.zone.is_some() => KeyType::Datetime,
            None if self.decimal.is_some() || self.any_unit => KeyType::Number,
            None if self.ignore_case || self.ignore_accents || self.locale.is_some() => KeyType::Text,
            None => return None,
        };
        Some(implied)
    }
}

/// How a field's values compare.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum KeyType {
    /// Numbers, dates, times or text, whichever all values of the run are.
    #[default]
    Auto,
    /// By code point.
    #[serde(alias = "string")]
    Text,
    /// As text, but runs of digits by value.
    Natural,
    /// An exact number of any length.
    #[serde(alias = "decimal", alias = "bigdecimal")]
    Number,
    /// A number that must be whole.
    #[serde(alias = "long")]
    Integer,
    /// A number rounded to 64-bit floating point.
    Double,
    /// A number rounded to 32-bit floating point.
    Float,
    /// An instant.
    #[serde(alias = "date")]
    Datetime,
    /// A time of day or a duration, such as `2:30 PM` or `24:04:00`.
    Time,
    /// A version in the order of Semantic Versioning, with any number of parts.
    Version,
    /// False before true.
    Boolean,
    /// Describes a field that cannot be a key.
    Binary,
}

/// Which values come first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Direction {
    /// The smallest first.
    #[default]
    #[serde(alias = "a", alias = "asc")]
    Ascending,
    /// The largest first.
    #[serde(alias = "d", alias = "desc")]
    Descending,
}

/// Where nulls go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Nulls {
    /// Below every value, so they turn with the direction.
    #[default]
    Smallest,
    /// Above every value, so they turn with the direction.
    Largest,
    /// First, whatever the direction.
    First,
    /// Last, whatever the direction.
    Last,
}

/// The mark before a number's fraction. The other mark groups thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DecimalMark {
    /// `1,234.50`
    Point,
    /// `1.234,50`
    Comma,
}

/// What becomes of a value that is not of the stated type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Invalid {
    /// It stops the run.
    #[default]
    Error,
    /// It sorts as null.
    Null,
}

/// How several values of one record become one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Aggregate {
    /// The smallest value.
    Min,
    /// The largest value.
    Max,
    /// The exact sum.
    Sum,
    /// The number of values that are not null.
    Count,
}
