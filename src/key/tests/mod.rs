//! Tests of keys through the interface that the rest of the crate uses.

mod aggregates;
mod agreement;
mod dates;
mod numbers;
mod orders;
mod settings;
mod texts;
mod times;
mod words;

use proptest::test_runner::{Config, RngSeed};

use super::traits::Trait;
use super::*;

fn config() -> Config {
    Config { cases: 48, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() }
}

/// Settings written much as in `--by`, parted by `;`.
fn spec(words: &str) -> FieldSpec {
    fn named<T: serde::de::DeserializeOwned>(name: &str) -> T {
        serde_json::from_value(name.into()).unwrap()
    }
    let mut spec = FieldSpec::default();
    for word in words.split(';') {
        match word.split_once('=').unwrap_or((word, "")) {
            ("desc", _) => spec.direction = Direction::Descending,
            ("trim", _) => spec.trim = true,
            ("ignore-case", _) => spec.ignore_case = true,
            ("ignore-accents", _) => spec.ignore_accents = true,
            ("any-unit", _) => spec.any_unit = true,
            ("extract", pattern) => spec.extract = Some(pattern.into()),
            ("default", text) => spec.default = Some(text.into()),
            ("split", separator) => spec.split = Some(separator.into()),
            ("min" | "max" | "sum" | "count", _) => spec.aggregate = Some(named(word)),
            ("locale", name) => spec.locale = Some(name.into()),
            ("format", pattern) => spec.format = Some(pattern.into()),
            ("zone", name) => spec.zone = Some(name.into()),
            ("order", list) => spec.order = list.split('|').map(String::from).collect(),
            ("null", _) => {}
            ("decimal", mark) => spec.decimal = Some(named(mark)),
            ("invalid", policy) => spec.invalid = named(policy),
            _ => spec.key_type = Some(named(word)),
        }
    }
    spec
}

fn encoder(words: &str) -> Encoder {
    let nulls: Vec<_> = words.split(';').filter_map(|word| word.strip_prefix("null=")).map(String::from).collect();
    Encoder::new(spec(words), &NullTexts::new(&nulls)).unwrap()
}

fn text(bytes: &(impl AsRef<[u8]> + ?Sized)) -> Value<'_> {
    Value { kind: ValueKind::Text, bytes: bytes.as_ref() }
}

fn encoded(encoder: &Encoder, value: Value<'_>) -> Result<(Vec<u8>, Traits), String> {
    let mut out = Vec::new();
    match encoder.encode(value, &mut out) {
        Ok(traits) => Ok((out, traits)),
        Err(fault) => {
            assert_eq!(out, [0_u8; 0], "a rejected value wrote bytes");
            Err(format!("{:#}", encoder.explain(fault, value.bytes)))
        }
    }
}

#[track_caller]
fn key(words: &str, value: &str) -> Vec<u8> {
    encoded(&encoder(words), text(value)).unwrap_or_else(|reason| panic!("{words}: {value:?} {reason}")).0
}

fn traits(words: &str, value: &str) -> Traits {
    encoded(&encoder(words), text(value)).unwrap_or_else(|reason| panic!("{words}: {value:?} {reason}")).1
}

/// What `auto` takes a value for.
fn kind(value: &str) -> Trait {
    traits("auto", value).each().next().unwrap()
}

fn is_null(words: &str, value: &str) -> bool {
    encoder(words).is_null(&key(words, value))
}

#[track_caller]
fn assert_refused(words: &str, value: impl AsRef<[u8]>, says: &str) {
    let outcome = encoded(&encoder(words), text(&value));
    assert!(
        outcome.as_ref().is_err_and(|reason| reason.contains(says)),
        "{}: {outcome:?}",
        value.as_ref().escape_ascii()
    );
}

/// Checks a chain such as `a < b = c`.
#[track_caller]
fn assert_order(words: &str, chain: &str) {
    let mut previous = Vec::new();
    for ties in chain.split(" < ") {
        let keys: Vec<_> = ties.split(" = ").map(|value| key(words, value)).collect();
        assert!(keys.iter().all(|key| *key == keys[0]), "{words}: {ties} do not tie");
        assert!(previous < keys[0], "{words}: {ties} is out of place");
        previous.clone_from(&keys[0]);
    }
}
