//! For each type, keys order every pair as a comparator that shares no code with them does.

use std::cmp::Ordering;

use icu_collator::{Collator, CollatorPreferences};
use jiff::Timestamp;
use jiff::tz::{Offset, TimeZoneDatabase};
use proptest::collection::vec;
use proptest::prelude::*;

use super::*;

/// Spellings with their meanings, some of them null, each with a second key.
type Rows<T> = Vec<(Option<(String, T)>, String)>;

fn rows<T: std::fmt::Debug>(value: impl Strategy<Value = (String, T)>) -> impl Strategy<Value = Rows<T>> {
    vec((proptest::option::weighted(0.9, value), "[\\x00a\u{10ffff}]{0,2}"), 16)
}

fn texts(pattern: &'static str) -> impl Strategy<Value = Rows<String>> {
    rows(pattern.prop_map(|text| (text.clone(), text)))
}

fn check<T>(words: &str, rows: &Rows<T>, compare: impl Fn(&T, &T) -> Ordering) {
    use {Direction::*, Nulls::*};
    let second = encoder("text");
    let placements = [
        (Ascending, Smallest, true),
        (Ascending, Largest, false),
        (Ascending, First, true),
        (Ascending, Last, false),
        (Descending, Smallest, false),
        (Descending, Largest, true),
        (Descending, First, true),
        (Descending, Last, false),
    ];
    for (direction, nulls, nulls_first) in placements {
        let first = Encoder::new(FieldSpec { direction, nulls, ..spec(words) }, &NullTexts::default()).unwrap();
        let encode = |(value, tail): &(Option<(String, T)>, String)| {
            let mut key = Vec::new();
            match value {
                Some((spelling, _)) => drop(first.encode(text(spelling), &mut key).expect(spelling)),
                None => assert_eq!(first.encode_null(&mut key), Traits::NONE),
            }
            assert_eq!(first.is_null(&key), value.is_none());
            second.encode(text(tail), &mut key).unwrap();
            key
        };
        let keyed: Vec<_> = rows.iter().map(|row| (row, encode(row))).collect();
        for ((left, left_tail), left_key) in &keyed {
            for ((right, right_tail), right_key) in &keyed {
                let expected = match (left, right) {
                    (Some(left), Some(right)) if direction == Ascending => compare(&left.1, &right.1),
                    (Some(left), Some(right)) => compare(&right.1, &left.1),
                    _ if nulls_first => left.is_some().cmp(&right.is_some()),
                    _ => left.is_none().cmp(&right.is_none()),
                };
                let spellings = [left, right].map(|value| value.as_ref().map(|value| &value.0));
                assert_eq!(left_key.cmp(right_key), expected.then(left_tail.cmp(right_tail)), "{words}: {spellings:?}");
            }
        }
    }
}

/// A number as a sign and a fixed row of 300 digits.
fn fixed_point() -> impl Strategy<Value = (String, (bool, String))> {
    let exponent = prop_oneof![-2..3_i32, -45..-35, 75..88];
    (any::<bool>(), "[019]{1,3}|[0-9]{40}", "[019]{1,3}", exponent).prop_map(|(negative, whole, fraction, exponent)| {
        let spelling = format!("{}{whole}.{fraction}e{exponent}", if negative { "-" } else { "" });
        let row = format!("{whole:0>width$}{fraction}", width = (150 - exponent) as usize);
        (spelling, (negative && row.contains(|digit| digit != '0'), format!("{row:0<300}")))
    })
}

fn by_sign_and_digits(left: &(bool, String), right: &(bool, String)) -> Ordering {
    right.0.cmp(&left.0).then(if left.0 { right.1.cmp(&left.1) } else { left.1.cmp(&right.1) })
}

/// Characters, with each run of digits as a `0` and its value.
fn natural_parts(text: &str) -> Vec<(char, u128)> {
    let mut parts: Vec<(char, u128)> = Vec::new();
    for character in text.chars() {
        match (character.to_digit(10), parts.last_mut()) {
            (Some(digit), Some(('0', value))) => *value = *value * 10 + u128::from(digit),
            (Some(digit), _) => parts.push(('0', digit.into())),
            (None, _) => parts.push((character, 0)),
        }
    }
    parts
}

fn timestamps() -> impl Strategy<Value = Timestamp> {
    let seconds = prop_oneof![0..3_i64, 0..200_000_i64, -62_135_000_000..253_402_000_000_i64];
    (seconds, prop_oneof![Just(0), 0..1_000_000_000]).prop_map(|(whole, part)| Timestamp::new(whole, part).unwrap())
}

fn floating() -> impl Strategy<Value = (String, String)> {
    "-?([0-9]\\.[0-9]e-?(0|1|38|39|45|46|307|308|309|323|324)|1677721[5-9]|900719925474099[1-5]|INF|0)"
        .prop_map(|text| (text.clone(), text))
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn text_is_by_code_point(rows in texts("(abcdefg|é{6})?[\\x00-\\x02aé\u{ffff}😀]{1,3}(abcdefgh)?")) {
        check("text", &rows, |left, right| left.chars().cmp(right.chars()));
        check("auto", &rows, |left, right| left.chars().cmp(right.chars()));
    }

    #[test]
    fn ignore_case_is_by_folded_text(rows in texts("[aAsSßéÉ_]{1,3}")) {
        let fold = |text: &String| text.to_uppercase().to_lowercase();
        check("text;ignore-case", &rows, |left, right| fold(left).cmp(&fold(right)));
    }

    #[test]
    fn natural_is_by_runs(rows in texts("([\\x00\\x01.:aé]|[019]{1,2}|[019]{8,10}){1,3}")) {
        check("natural", &rows, |left, right| natural_parts(left).cmp(&natural_parts(right)));
    }

    #[test]
    fn a_locale_is_as_its_collator_compares(rows in texts("[\\x00aAäåzô \u{301}\u{ffff}019я中-]{1,4}")) {
        let cases = [("text;locale=sv", "sv"), ("text;locale=fr_CA", "fr-CA"), ("natural;locale=ru", "ru-u-kn")];
        for (words, tag) in cases {
            let preferences = CollatorPreferences::from(tag.parse::<icu_locale_core::Locale>().unwrap());
            let collator = Collator::try_new(preferences, Default::default()).unwrap();
            check(words, &rows, |left, right| collator.compare(left, right));
        }
    }

    #[test]
    fn an_order_comes_before_other_texts(rows in texts("[\\x00a-c]{1,2}|2[45][0-9]")) {
        let list: Vec<_> = ["c".into(), "ab".into()].into_iter().chain((0..256).map(|n| n.to_string())).collect();
        let place = |text: &String| list.iter().position(|listed| listed == text).unwrap_or(list.len());
        let words = format!("text;order={}", list.join("|"));
        check(&words, &rows, |left, right| (place(left), left).cmp(&(place(right), right)));
    }

    #[test]
    fn numbers_are_exact(rows in rows(fixed_point())) {
        check("number", &rows, by_sign_and_digits);
        check("auto", &rows, by_sign_and_digits);
    }

    #[test]
    fn integers_are_by_value(
        rows in rows(prop_oneof![-120..120_i128, any::<i128>()].prop_map(|number| (number.to_string(), number)))
    ) {
        check("integer", &rows, Ord::cmp);
    }

    #[test]
    fn floats_are_rounded_first(rows in rows(floating())) {
        check("double", &rows, |left, right| left.parse::<f64>().unwrap().partial_cmp(&right.parse().unwrap()).unwrap());
        check("float", &rows, |left, right| left.parse::<f32>().unwrap().partial_cmp(&right.parse().unwrap()).unwrap());
    }

    #[test]
    fn datetimes_are_instants(
        rows in rows((timestamps(), -48..56).prop_map(|(instant, quarters)| {
            (instant.display_with_offset(Offset::from_seconds(quarters * 900).unwrap()).to_string(), instant)
        }))
    ) {
        check("datetime", &rows, Ord::cmp);
        check("auto", &rows, Ord::cmp);
        check("datetime;format=%Y-%m-%dT%H:%M:%S%.f%z", &rows, Ord::cmp);
    }

    #[test]
    fn local_times_meet_offsets_in_their_zone(
        rows in rows((1_711_840_000..1_711_855_000_i64, any::<bool>()).prop_map(|(seconds, local)| {
            let instant = Timestamp::from_second(seconds).unwrap();
            let zone = TimeZoneDatabase::bundled().get("Europe/Berlin").unwrap();
            (if local { zone.to_datetime(instant).to_string() } else { instant.to_string() }, instant)
        }))
    ) {
        check("datetime;zone=Europe/Berlin", &rows, Ord::cmp);
    }

    #[test]
    fn false_comes_before_true(
        rows in rows(prop_oneof![("true|1|YES|y|T", Just(true)), ("False|0|no|N|f", Just(false))])
    ) {
        check("boolean", &rows, Ord::cmp);
    }

    #[test]
    fn no_value_upsets_any_type(
        values in vec(proptest::string::bytes_regex("(?-u)([-+.,:/ ()$%eTZ\\x80\\xff]|[0-9]{1,4}|Jan|2024-01-31){0,9}").unwrap(), 200)
    ) {
        for words in ["auto", "natural", "integer", "double", "date;zone=Asia/Tehran", "date;format=%Y %U", "date;format=%s"] {
            let encoder = encoder(words);
            for value in &values {
                if let Ok((key, _)) = encoded(&encoder, text(value)) {
                    prop_assert!(key == [0] || (0x01..=0xFE).contains(&key[0]), "{words}: {}", value.escape_ascii());
                }
            }
        }
    }
}
