//! The flags and words that a job can combine, and which combinations must be refused.

use std::collections::BTreeSet;

use super::values::Kind;

/// A format, and where its records stand in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Csv,
    TypedCsv,
    Fixed,
    TypedFixed,
    JsonArray,
    JsonObject,
    JsonLines,
    Xml,
    X12,
    Edifact,
}

pub type Feature = &'static str;

/// `auto` stands for stating none.
pub const TYPES: [Feature; 11] =
    ["auto", "text", "natural", "number", "integer", "double", "float", "date", "time", "boolean", "version"];
pub const AGGREGATES: [Feature; 4] = ["min", "max", "sum", "count"];
pub const NULL_ORDERS: [Feature; 3] = ["nulls=first", "nulls=last", "nulls=largest"];
pub const TEXT_WORDS: [Feature; 6] = ["ignore-case", "ignore-accents", "locale", "order", "order-file", "split"];
pub const NUMBER_WORDS: [Feature; 3] = ["decimal", "any-unit", "negative-if"];
pub const DATE_WORDS: [Feature; 2] = ["format", "zone"];
pub const OTHER_WORDS: [Feature; 6] = ["desc", "trim", "invalid=null", "extract", "default", "optional"];
/// The fields that choose among a record's details.
pub const FILTERS: [Feature; 3] = ["[2]", "[-1]", "[test]"];
pub const OWN_FIELDS: [Feature; 2] = ["#name", "#position"];
const POSITION_WORDS: [Feature; 13] = [
    "auto",
    "integer",
    "number",
    "desc",
    "nulls=first",
    "nulls=last",
    "nulls=largest",
    "optional",
    "trim",
    "invalid=null",
    "default",
    "decimal",
    "any-unit",
];
const OTHER_FIELDS: [Feature; 2] = ["a|b", ".[test]"];
const LIST_FLAGS: [Feature; 7] =
    ["--unique", "--limit", "--group-by", "--members", "--with", "--sections", "--at[test]"];
pub const JOINS: [Feature; 3] = ["ordered", "all-records", "first-record"];
const RUN_FLAGS: [Feature; 7] = ["--errors", "--max-errors", "--dropped", "--null", "utf-16", "windows-1252", "gzip"];

impl Layout {
    pub const ALL: [Self; 10] = [
        Self::Csv,
        Self::TypedCsv,
        Self::Fixed,
        Self::TypedFixed,
        Self::JsonArray,
        Self::JsonObject,
        Self::JsonLines,
        Self::Xml,
        Self::X12,
        Self::Edifact,
    ];

    /// Its records hold no lists and no details.
    pub fn is_flat(self) -> bool {
        matches!(self, Self::Csv | Self::Fixed)
    }

    pub fn is_json(self) -> bool {
        matches!(self, Self::JsonArray | Self::JsonObject | Self::JsonLines)
    }

    pub fn is_fixed(self) -> bool {
        matches!(self, Self::Fixed | Self::TypedFixed)
    }

    pub fn is_edi(self) -> bool {
        matches!(self, Self::X12 | Self::Edifact)
    }

    pub fn has_row_types(self) -> bool {
        matches!(self, Self::TypedCsv | Self::TypedFixed) || self.is_edi()
    }

    /// Its outer list is the file's top list, `.`.
    pub fn has_top_list(self) -> bool {
        self.is_flat() || matches!(self, Self::JsonArray | Self::JsonLines)
    }

    /// All that a job may have, with the settings that only this format takes.
    pub fn features(self) -> Vec<Feature> {
        let own: &[Feature] = match self {
            Self::Csv | Self::TypedCsv => &["--skip", "--footer", "--quote"],
            Self::Fixed | Self::TypedFixed => &["--skip", "--footer", "--record-length"],
            Self::Xml => &["--comments", "--ns"],
            _ => &[],
        };
        [&key_features()[..], &LIST_FLAGS, &JOINS, &RUN_FLAGS, own].concat()
    }
}

pub fn words() -> Vec<Feature> {
    [&TYPES[..], &AGGREGATES, &NULL_ORDERS, &TEXT_WORDS, &NUMBER_WORDS, &DATE_WORDS, &OTHER_WORDS].concat()
}

pub fn key_features() -> Vec<Feature> {
    [&words()[..], &FILTERS, &OWN_FIELDS, &OTHER_FIELDS].concat()
}

/// The features of one job. All of its words and fields meet in one key.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Features(pub BTreeSet<Feature>);

impl Features {
    pub fn has(&self, feature: Feature) -> bool {
        self.0.contains(feature)
    }

    pub fn count(&self, features: &[Feature]) -> usize {
        features.iter().filter(|feature| self.has(feature)).count()
    }

    pub fn any(&self, features: &[Feature]) -> bool {
        self.count(features) > 0
    }

    /// These and `feature`, with any other that it needs to make sense in `layout`.
    pub fn with(&self, feature: Feature, layout: Layout) -> Self {
        let mut more = self.clone();
        more.0.insert(feature);
        let needed = match feature {
            "--max-errors" => "--errors",
            "--dropped" if !self.has("--unique") => "--limit",
            // Only a test tells a follower from a record where siblings have no names.
            "--with" if layout.is_flat() || layout.is_json() => "--at[test]",
            "#name" if layout.is_json() => "--members",
            _ => return more,
        };
        more.with(needed, layout)
    }

    /// The kinds of value to which all of the words apply.
    pub fn kinds(&self) -> Vec<Kind> {
        let applies = |kind: Kind, word: Feature| match word {
            "auto" => matches!(kind, Kind::Text | Kind::Number | Kind::Date | Kind::Time),
            "ignore-case" if self.has("boolean") => true,
            "format" if self.has("time") => true,
            "double" | "float" => kind == Kind::Number,
            _ if TYPES.contains(&word) => kind.word() == word,
            _ if TEXT_WORDS.contains(&word) => kind.is_text(),
            _ if NUMBER_WORDS.contains(&word) || word == "sum" => matches!(kind, Kind::Number | Kind::Integer),
            _ if DATE_WORDS.contains(&word) => kind == Kind::Date,
            _ => true,
        };
        Kind::ALL.into_iter().filter(|&kind| self.0.iter().all(|word| applies(kind, word))).collect()
    }

    /// No word says or implies what the key's type is.
    pub fn is_untyped(&self) -> bool {
        let implying = ["ignore-case", "ignore-accents", "locale", "order", "order-file", "split", "count", "sum"];
        let implies = self.any(&implying) || self.any(&NUMBER_WORDS) || self.any(&DATE_WORDS) || self.any(&OWN_FIELDS);
        self.has("auto") && !implies
    }

    /// The key reads a name as a type that no name is of.
    pub fn always_fails(&self) -> bool {
        self.has("#name") && !self.kinds().iter().any(|kind| kind.is_text())
    }

    /// No job can have all of these, as one input cannot be in two encodings.
    pub fn are_impossible(&self) -> bool {
        self.count(&JOINS) > 1 || self.count(&["utf-16", "windows-1252"]) > 1
    }

    /// Why the job must be refused, if it must.
    pub fn refusal(&self, layout: Layout) -> Option<&'static str> {
        let (has, any) = (|feature| self.has(feature), |features: &[Feature]| self.any(features));
        let rules = [
            (self.count(&TYPES[1..]) > 1, "two types"),
            (has("auto") && any(&TYPES[1..]), "two types"),
            (self.count(&AGGREGATES) > 1, "two aggregates"),
            (self.count(&NULL_ORDERS) > 1, "two places for nulls"),
            (self.count(&["order", "order-file"]) > 1, "two orders"),
            (self.kinds().is_empty(), "a word that does not apply to the type"),
            (has("count") && has("default"), "a default for a count"),
            (has("--dropped") && has("--unique") && any(&JOINS[1..]), "keys for a list in a stated order"),
            (has("negative-if") && any(&AGGREGATES), "a sign for an aggregate"),
            (layout == Layout::Fixed && any(&FILTERS[..2]), "a position in a cell"),
            (self.count(&FILTERS[..if layout.is_flat() { 2 } else { 3 }]) > 1, "two filters for one step"),
            (any(&OWN_FIELDS) && self.count(&FILTERS) + self.count(&OWN_FIELDS) > 1, "a step with a whole field"),
            (has("#position") && any(&[".[test]", "a|b"]), "a step with a whole field"),
            (
                has("#position") && words().iter().any(|word| has(word) && !POSITION_WORDS.contains(word)),
                "a word for a position",
            ),
            (has("#name") && layout.is_flat(), "rows without names"),
            (has("--sections") && layout.is_edi(), "no blank lines"),
            (self.is_untyped() && any(&["--errors", "--unique", "invalid=null"]), "no stated type"),
            (has("--members") && !layout.is_json(), "members outside JSON"),
            (
                layout.is_flat() && any(&JOINS[1..]) && (any(&key_features()) || any(&["--unique", "--group-by"])),
                "keys for a list in a stated order",
            ),
            (any(&JOINS) && has("--sections") && (layout.is_flat() || layout == Layout::JsonLines), "joined sections"),
            (layout.is_edi() && (any(&["--unique", "--limit", "--errors"]) || any(&JOINS)), "a false control count"),
        ];
        rules.into_iter().find_map(|(holds, why)| holds.then_some(why))
    }
}
