//! The values that keys meet, each with its known place in the order, and what a key's words make of them.

use super::features::Features;
use crate::model::dice::NULL;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Text,
    Natural,
    Number,
    Integer,
    Date,
    Time,
    Boolean,
    Version,
}

/// What a value compares as: its rank, and then for a text its parts. A part has its place in [`ORDER`],
/// and a pair for each character or number.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub struct Value {
    pub rank: f64,
    parts: Vec<(usize, Vec<(char, u64)>)>,
}

/// The texts of `order=`, and the lines of order.txt.
pub const ORDER: [&str; 3] = ["b", "x10", "ea"];
/// Each is a name in XML too.
pub const NAMES: [&str; 8] = ["b", "a", "B", "é", "e", "x10", "x9", "x09"];
/// In these, a language orders the first letters as ASCII does.
const PLAIN_TEXTS: [&str; 7] = ["a/z", "a b", "a/b/c", "b/a", "É", "E", "ea"];
const ODD_TEXTS: [&str; 10] = ["a-1/x", " a", "a ", " ", "it's", "a+b:c?", "a,b;c", "\"x\"y", "<&>", "a\nb"];

type Table = &'static [(&'static str, f64)];

const INTEGERS: Table = &[("2", 2.0), ("1", 1.0), ("10", 10.0), ("-3", -3.0), ("0", 0.0), ("+2", 2.0), ("009", 9.0)];
const FRACTIONS: Table = &[("-1.5", -1.5), ("0.5", 0.5), ("9.0", 9.0), ("2.5e1", 25.0), ("(2.25)", -2.25)];
const COMMA_FRACTIONS: Table = &[("-1,5", -1.5), ("1.000,25", 1000.25), ("1,250", 1.25)];
const UNITS: Table = &[("$5", 5.0), ("3 EUR", 3.0), ("£2", 2.0)];
/// In hours.
const DATES: Table = &[
    ("2024-03-02", 24.0),
    ("2024-03-01", 0.0),
    ("1 Mar 2024", 0.0),
    ("2024-03-01T10:00:00", 10.0),
    ("29.02.2024", -24.0),
    ("2024/04/01", 744.0),
];
const DATES_WITH_OFFSETS: Table = &[("2024-03-01T08:00:00Z", 10.0), ("2024-03-01T23:00:00-01:00", 26.0)];
const PATTERN_DATES: Table = &[("02/03/2024", 2.0), ("01/04/2024", 3.0), ("29/02/2024", 1.0), ("31/12/2023", 0.0)];
const TIMES: Table = &[("10:00:00", 10.0), ("9:30:00", 9.5), ("2:30 PM", 14.5), ("14:30:00", 14.5), ("0:15:00", 0.25)];
const PATTERN_TIMES: Table = &[("30.10", 10.5), ("00.11", 11.0), ("45.09", 9.75)];
const BOOLEANS: Table = &[("true", 1.0), ("false", 0.0), ("Y", 1.0), ("no", 0.0), ("1", 1.0), ("0", 0.0)];
const VERSIONS: Table =
    &[("1.10.0", 1.5), ("1.2", 1.2), ("v1.2.0+b7", 1.2), ("1.2.0-rc.10", 1.1), ("1.2.0-rc.2", 1.05), ("0.9.9.1", 0.9)];

pub const INVALID: &str = "invalid-value";
pub const AMBIGUOUS: &str = "ambiguous-value";

impl Kind {
    pub const ALL: [Self; 8] =
        [Self::Text, Self::Number, Self::Natural, Self::Integer, Self::Date, Self::Time, Self::Boolean, Self::Version];

    pub fn word(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Natural => "natural",
            Self::Number => "number",
            Self::Integer => "integer",
            Self::Date => "date",
            Self::Time => "time",
            Self::Boolean => "boolean",
            Self::Version => "version",
        }
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Text | Self::Natural)
    }
}

impl Value {
    pub fn number(rank: f64) -> Self {
        Self { rank, parts: Vec::new() }
    }
}

/// How one key reads a text.
#[derive(Clone, Debug)]
pub struct Reading {
    pub kind: Kind,
    pub words: Features,
    /// The job has `--null`.
    pub names_null: bool,
}

impl Reading {
    fn table(&self) -> Vec<(&'static str, f64)> {
        let only_if = |word, table: Table| if self.words.has(word) { table } else { &[] };
        let fractions = if self.words.has("decimal") { COMMA_FRACTIONS } else { FRACTIONS };
        match self.kind {
            Kind::Text | Kind::Natural => Vec::new(),
            Kind::Number => [INTEGERS, fractions, only_if("any-unit", UNITS)].concat(),
            Kind::Integer => [INTEGERS, only_if("any-unit", UNITS)].concat(),
            Kind::Date if self.words.has("format") => PATTERN_DATES.into(),
            Kind::Date => [DATES, only_if("zone", DATES_WITH_OFFSETS)].concat(),
            Kind::Time if self.words.has("format") => PATTERN_TIMES.into(),
            Kind::Time => TIMES.into(),
            Kind::Boolean => BOOLEANS.into(),
            Kind::Version => VERSIONS.into(),
        }
    }

    /// Texts that are valid. The first is the key's `default`.
    pub fn sound_texts(&self) -> Vec<&'static str> {
        if !self.kind.is_text() {
            return self.table().into_iter().map(|(text, _)| text).collect();
        }
        [&NAMES[..], &PLAIN_TEXTS, if self.words.has("locale") { &[] } else { &ODD_TEXTS }].concat()
    }

    /// A text with two readings, if the key has any.
    pub fn ambiguous_text(&self) -> Option<&'static str> {
        match self.kind {
            Kind::Number if !self.words.has("decimal") => Some("1,200"),
            Kind::Date if !self.words.has("format") => Some("06/07/2025"),
            _ => None,
        }
    }

    pub fn is_null(&self, text: Option<&str>) -> bool {
        let keeps_blanks = self.kind.is_text() && !self.words.has("trim") && !self.words.is_untyped();
        text.is_none_or(|text| if keeps_blanks { text } else { text.trim() }.is_empty())
            || (self.names_null && text == Some(NULL))
    }

    /// The regular expression of `extract`. A name or a position gives its last character.
    pub fn pattern(&self) -> &'static str {
        if self.words.any(&["#name", "#position"]) { "(.)$" } else { "=([^!]*)!" }
    }

    /// The value of a text that is not null, or the reason why it has none.
    pub fn read(&self, text: &str) -> Result<Option<Value>, &'static str> {
        let extracted = match (self.words.has("extract"), self.pattern()) {
            (false, _) => Some(text),
            (true, "(.)$") => text.char_indices().last().map(|(at, _)| &text[at..]),
            (true, _) => text.split_once('=').and_then(|(_, rest)| rest.split_once('!')).map(|(inner, _)| inner),
        };
        match extracted.ok_or(INVALID).and_then(|text| self.value(text)) {
            Err(INVALID) if self.words.has("invalid=null") => Ok(None),
            other => other.map(Some),
        }
    }

    pub fn value(&self, text: &str) -> Result<Value, &'static str> {
        if self.kind.is_text() {
            let order = if self.words.any(&["order", "order-file"]) { &ORDER[..] } else { &[] };
            let place = |part: &Vec<_>| order.iter().take_while(|entry| self.parts(entry)[0] != *part).count();
            let parts = self.parts(text).into_iter().map(|part| (place(&part), part)).collect();
            return Ok(Value { rank: 0.0, parts });
        }
        let known = self.table().into_iter().find(|(spelling, _)| *spelling == text).map(|(_, rank)| rank);
        let takes_counts = matches!(self.kind, Kind::Number | Kind::Integer | Kind::Version);
        let rank = known.or_else(|| text.parse::<u32>().ok().filter(|_| takes_counts).map(f64::from));
        rank.map(Value::number).ok_or(if self.ambiguous_text() == Some(text) { AMBIGUOUS } else { INVALID })
    }

    fn parts(&self, text: &str) -> Vec<Vec<(char, u64)>> {
        let has = |word| self.words.has(word);
        let without_accents = |text: &str| text.replace('é', "e").replace('É', "E");
        let mut text = if has("trim") { text.trim() } else { text }.to_owned();
        if has("ignore-case") {
            text = text.to_lowercase();
        }
        if has("ignore-accents") {
            text = without_accents(&text);
        }
        let part = |part: &str| {
            if !has("locale") {
                return self.characters(part);
            }
            // A language compares letters, then accents, then case.
            let letters = || part.chars().filter(|letter| letter.is_alphabetic());
            let mut levels = self.characters(&without_accents(part).to_lowercase());
            levels.extend(letters().map(|letter| ('\0', u64::from(!letter.is_ascii()))));
            levels.extend(letters().map(|letter| ('\0', u64::from(letter.is_uppercase()))));
            levels
        };
        text.split(|letter| letter == '/' && has("split")).map(part).collect()
    }

    /// Under `natural`, a run of digits is one `0` with its value.
    fn characters(&self, text: &str) -> Vec<(char, u64)> {
        let mut characters = Vec::new();
        for letter in text.chars() {
            match (letter.to_digit(10).filter(|_| self.kind == Kind::Natural).map(u64::from), characters.last_mut()) {
                (Some(digit), Some(('0', number))) => *number = *number * 10 + digit,
                (Some(digit), _) => characters.push(('0', digit)),
                (None, _) => characters.push((letter, 0)),
            }
        }
        characters
    }
}
