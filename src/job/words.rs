//! Settings' names and choices, learnt from the serde types, and serde's errors in a user's words.

use std::fmt::Display;

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, Expected, Unexpected};

use crate::error::Error;
use crate::error::text::{excerpt, likeness, nearest, quoted};

/// Names less alike than this are not offered as what was meant.
const LEAST_LIKENESS: f64 = 0.8;

/// Why a setting does not fit its type.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub(super) struct SettingError {
    message: String,
    hint: Option<String>,
    /// The valid names, if it is the name that is wrong.
    pub settings: Option<&'static [&'static str]>,
    choices: &'static [&'static str],
}

impl SettingError {
    fn with_hint(message: String, hint: String) -> Self {
        Self { message, hint: Some(hint), settings: None, choices: &[] }
    }

    pub fn to_error(&self) -> Error {
        self.hint.iter().fold(Error::job(&self.message), Error::with_hint)
    }

    /// The message and the hint as one text, for callers that show no hints.
    pub fn to_line(&self) -> String {
        self.hint.iter().fold(self.message.clone(), |line, hint| format!("{line}: {hint}"))
    }
}

impl de::Error for SettingError {
    fn custom<T: Display>(message: T) -> Self {
        Self { message: message.to_string(), hint: None, settings: None, choices: &[] }
    }

    fn invalid_type(found: Unexpected, expected: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Str(text) => format!("the text {}", quoted(text)),
            Unexpected::Bool(value) => value.to_string(),
            Unexpected::Unsigned(number) => number.to_string(),
            Unexpected::Signed(number) => number.to_string(),
            Unexpected::Unit => "null".to_owned(),
            Unexpected::Seq => "a list".to_owned(),
            Unexpected::Map => "a table".to_owned(),
            other => excerpt(other.to_string()),
        };
        let expected = expected.to_string();
        let expected = match expected.as_str() {
            "u64" | "usize" => "a whole number that is not negative, without quotes",
            "a boolean" => "true or false, without quotes",
            "a string" | "path string" => "a text in quotes",
            "a sequence" => "a list of texts, such as [\"a\", \"b\"]",
            "a map" => "a table of names",
            other => other,
        };
        Self::with_hint(format!("{found} does not fit"), format!("write {expected}"))
    }

    fn invalid_value(found: Unexpected, expected: &dyn Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn unknown_variant(word: &str, choices: &'static [&'static str]) -> Self {
        Self { choices, ..Self::with_hint(format!("{} is not a choice", quoted(word)), offer(word, choices)) }
    }

    fn unknown_field(name: &str, settings: &'static [&'static str]) -> Self {
        let message = format!("{} is not a setting here", quoted(name));
        Self { settings: Some(settings), ..Self::with_hint(message, offer(name, settings)) }
    }
}

/// The choice of `T` that `word` names.
pub(super) fn parse<T: DeserializeOwned>(word: &str) -> Result<T, SettingError> {
    T::deserialize(StrDeserializer::new(word))
}

/// Every word that names a choice of `T`, aliases too.
pub(super) fn choices<T: DeserializeOwned>() -> &'static [&'static str] {
    parse::<T>("").err().map_or(&[], |error| error.choices)
}

/// The one of `names` that `written` is likely to be a misspelling of.
pub(super) fn meant<'a>(written: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    nearest(written, names, 1).pop().filter(|name| likeness(written, name) >= LEAST_LIKENESS)
}

/// What to write in place of `written`: the nearest of `names`, and all of them.
pub(super) fn offer(written: &str, names: &[&str]) -> String {
    let all = names.join(", ");
    match meant(written, names.iter().copied()) {
        Some(name) => format!("did you mean {name}? Write one of {all}"),
        None => format!("write one of {all}"),
    }
}
