//! Spells names and values in TOML.
//!
//! A serialiser would give neither comments nor one line to a field, and leaves characters unescaped that can steer a
//! terminal.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

use crate::error::text::is_printable;

/// `name = value` for each of the `settings` that is not at its default, in the order of their declaration.
pub(super) fn stated<T: Serialize + Default>(settings: &T) -> Vec<String> {
    let members = |settings: &T| -> IndexMap<String, Value> {
        serde_json::to_string(settings).and_then(|text| serde_json::from_str(&text)).unwrap_or_default()
    };
    let defaults = members(&T::default());
    members(settings).iter().filter(|&(name, value)| defaults.get(name) != Some(value)).map(member).collect()
}

fn member((name, content): (&String, &Value)) -> String {
    format!("{} = {}", key(name), value(content))
}

fn value(content: &Value) -> String {
    match content {
        Value::String(text) => string(text),
        Value::Array(items) => format!("[{}]", items.iter().map(value).collect::<Vec<_>>().join(", ")),
        Value::Object(members) => format!("{{ {} }}", members.iter().map(member).collect::<Vec<_>>().join(", ")),
        plain => plain.to_string(),
    }
}

pub(super) fn key(name: &str) -> String {
    let is_bare = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if is_bare { name.to_owned() } else { string(name) }
}

pub(super) fn string(text: &str) -> String {
    let mut spelt = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => spelt.extend(['\\', character]),
            '\t' => spelt += "\\t",
            _ if is_printable(character) => spelt.push(character),
            _ => spelt += &format!("\\u{:04X}", u32::from(character)),
        }
    }
    spelt + "\""
}
