//! What a job can say about one key.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How a field's values compare.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum KeyType {
    /// Numbers, dates or text, whichever all values of the run are.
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
    /// False before true.
    Boolean,
    /// Describes a field that cannot be a key.
    Binary,
}

/// Which values come first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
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
pub enum DecimalMark {
    /// `1,234.50`
    Point,
    /// `1.234,50`
    Comma,
}

/// What becomes of a value that is not of the stated type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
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

/// One key's settings, with implied types already resolved.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct KeySpec {
    pub key_type: KeyType,
    pub direction: Direction,
    pub nulls: Nulls,
    pub trim: bool,
    pub ignore_case: bool,
    pub locale: Option<String>,
    pub order: Vec<String>,
    pub format: Option<String>,
    pub zone: Option<String>,
    pub decimal: Option<DecimalMark>,
    pub invalid: Invalid,
    pub aggregate: Option<Aggregate>,
    /// Texts that count as null.
    pub null_texts: Vec<String>,
}
