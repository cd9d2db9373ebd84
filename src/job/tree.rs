//! TOML and JSON as one tree that remembers where each name and value was written.

use std::fmt;
use std::ops::Range;

use indexmap::IndexMap;
use serde::de::{Deserializer as _, MapAccess, Visitor};
use serde_json::value::RawValue;
use toml::de::{DeTable, DeValue};

use crate::error::Error;
use crate::error::text::{excerpt, printable, quoted};

pub(super) type Span = Range<usize>;
pub(super) type SettingTable = IndexMap<String, SettingNode>;

pub(super) struct SettingNode {
    /// Where its name is; for an item of a list, where its value is.
    pub name_span: Span,
    pub span: Span,
    pub value: SettingValue,
}

pub(super) enum SettingValue {
    Null,
    Boolean(bool),
    Integer(i128),
    Text(String),
    /// A fraction or a date, as written. No setting takes one.
    Other(String),
    List(Vec<SettingNode>),
    Table(SettingTable),
}

impl SettingNode {
    fn new(span: Span, value: SettingValue) -> Self {
        Self { name_span: span.clone(), span, value }
    }

    pub fn table(&mut self) -> Option<&mut SettingTable> {
        match &mut self.value {
            SettingValue::Table(table) => Some(table),
            _ => None,
        }
    }

    /// The node that `names` lead to.
    pub fn find(&mut self, names: &[impl AsRef<str>]) -> Option<&mut SettingNode> {
        names.iter().try_fold(self, |node, name| node.table()?.get_mut(name.as_ref()))
    }
}

/// What a parser made of a text.
pub(super) struct Parsed {
    /// `None` if the text is too broken for further checks to mean anything.
    pub root: Option<SettingNode>,
    pub errors: Vec<(Span, Error)>,
}

fn given_twice(name: &str) -> Error {
    Error::job(format!("{} is given twice", quoted(name))).with_hint("remove or rename one")
}

pub(super) fn from_toml(text: &str) -> Parsed {
    const DUPLICATE: &str = "duplicate key";
    let (table, errors) = DeTable::parse_recoverable(text);
    let sound = errors.iter().all(|error| error.message() == DUPLICATE);
    let mut errors: Vec<_> = errors.iter().map(|error| (error.span().unwrap_or(0..0), error.message())).collect();
    // Further errors on a line follow from its first.
    errors.sort_by_key(|(span, _)| span.start);
    errors.dedup_by(|(later, message), (first, _)| {
        *message != DUPLICATE && text.get(first.start..later.start).is_some_and(|between| !between.contains('\n'))
    });
    let explain = |(span, message): (Span, &str)| match message {
        DUPLICATE => (span.clone(), given_twice(text.get(span).unwrap_or_default())),
        _ => {
            let error = Error::job(format!("this is not TOML: {}", printable(message)));
            (span, toml_hint(message).into_iter().fold(error, Error::with_hint))
        }
    };
    Parsed {
        root: sound.then(|| toml_node(text, 0..0, DeValue::Table(table.into_inner()))),
        errors: errors.into_iter().map(explain).collect(),
    }
}

/// The mend for the slips whose cause the parser's message does not name.
fn toml_hint(message: &str) -> Option<&'static str> {
    if message.contains("escape") || message.contains("unicode value") {
        Some("put a text with backslashes in single quotes")
    } else if message.starts_with("invalid boolean") || message.starts_with("invalid float") {
        Some("a text goes in quotes")
    } else {
        None
    }
}

fn toml_node(text: &str, span: Span, value: DeValue) -> SettingNode {
    let other = || SettingValue::Other(text.get(span.clone()).unwrap_or_default().to_owned());
    let child = |value: toml::Spanned<DeValue>| toml_node(text, value.span(), value.into_inner());
    let value = match value {
        DeValue::String(string) => SettingValue::Text(string.into_owned()),
        DeValue::Integer(number) => {
            i128::from_str_radix(number.as_str(), number.radix()).map_or_else(|_| other(), SettingValue::Integer)
        }
        DeValue::Boolean(value) => SettingValue::Boolean(value),
        DeValue::Float(_) | DeValue::Datetime(_) => other(),
        DeValue::Array(items) => SettingValue::List(items.into_iter().map(child).collect()),
        DeValue::Table(table) => {
            let member = |(name, value): (toml::Spanned<_>, _)| {
                let name_span = name.span();
                (String::from(name.into_inner()), SettingNode { name_span, ..child(value) })
            };
            let mut table: SettingTable = table.into_iter().map(member).collect();
            // The parser gives the names in the order of the alphabet.
            table.sort_by(|_, left, _, right| left.name_span.start.cmp(&right.name_span.start));
            SettingValue::Table(table)
        }
    };
    SettingNode::new(span, value)
}

pub(super) fn from_json(text: &str) -> Parsed {
    let mut errors = Vec::new();
    // A plain parse comes first: it places every error within the whole text, and it limits the depth.
    let root = serde_json::from_str::<serde_json::Value>(text)
        .and_then(|_| json_node(text, serde_json::from_str(text)?, &mut errors))
        .map_err(|error| errors.push(json_error(text, &error)));
    Parsed { root: root.ok(), errors }
}

fn json_error(text: &str, error: &serde_json::Error) -> (Span, Error) {
    let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let at = line_start + error.column().saturating_sub(1);
    let message = error.to_string();
    let what = message.rsplit_once(" at line ").map_or(&*message, |(what, _)| what);
    (at..at, Error::job(format!("this is not JSON: {}", excerpt(what))))
}

fn json_node(text: &str, raw: &RawValue, errors: &mut Vec<(Span, Error)>) -> serde_json::Result<SettingNode> {
    let span_of = |raw: &RawValue| {
        let start = raw.get().as_ptr().addr() - text.as_ptr().addr();
        start..start + raw.get().len()
    };
    let written = raw.get();
    let value = match written.as_bytes().first() {
        Some(b'{') => {
            let mut table = SettingTable::new();
            for (raw_name, value) in serde_json::Deserializer::from_str(written).deserialize_map(Members)? {
                let name: String = serde_json::from_str(raw_name.get())?;
                if table.contains_key(&name) {
                    errors.push((span_of(raw_name), given_twice(&name)));
                } else {
                    table.insert(name, SettingNode { name_span: span_of(raw_name), ..json_node(text, value, errors)? });
                }
            }
            SettingValue::Table(table)
        }
        Some(b'[') => {
            let items: Vec<&RawValue> = serde_json::from_str(written)?;
            SettingValue::List(items.into_iter().map(|item| json_node(text, item, errors)).collect::<Result<_, _>>()?)
        }
        Some(b'"') => SettingValue::Text(serde_json::from_str(written)?),
        Some(b't' | b'f') => SettingValue::Boolean(written == "true"),
        Some(b'n') => SettingValue::Null,
        _ => written.parse().map_or_else(|_| SettingValue::Other(written.to_owned()), SettingValue::Integer),
    };
    Ok(SettingNode::new(span_of(raw), value))
}

/// An object's members as they are written. A map would hide a name that is given twice.
struct Members;

impl<'de> Visitor<'de> for Members {
    type Value = Vec<(&'de RawValue, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| members.next_entry().transpose()).collect()
    }
}
