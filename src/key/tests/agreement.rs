use proptest::collection::vec;
use proptest::prelude::*;

use super::*;

/// The summary of `values`, the first of which is in line `first`.
fn summary(encoder: &Encoder, values: &[&str], first: usize) -> Summary<usize> {
    let mut summary = Summary::default();
    for (line, value) in (first..).zip(values) {
        summary.observe(encoder, value.as_bytes(), encoded(encoder, text(value)).expect(value).1, line);
    }
    summary
}

fn said(summary: &Summary<usize>, context: Context) -> Option<String> {
    summary.verdict(context).map(|verdict| format!("{:#}", verdict.to_error(|line| format!("line {line}"))))
}

/// What is said of values parted by `|`.
fn verdict(words: &str, values: &str) -> Option<String> {
    said(&summary(&encoder(words), &values.split('|').collect::<Vec<_>>(), 1), Context::default())
}

#[track_caller]
fn assert_says(words: &str, values: &str, says: &str) {
    let verdict = verdict(words, values);
    assert!(verdict.as_ref().is_some_and(|verdict| verdict.contains(says)), "{values}: {verdict:?}");
}

#[test]
fn values_of_one_shape_are_refused_with_words_that_order_them() {
    for (values, says, words) in [
        ("January|February|April", "format=%B", "format=%B"),
        ("Mon|Tue|Fri", "format=%a", "format=%a"),
        ("Januar|März|Dezember", "order=", "order=Januar|März|Dezember"),
        ("Dec-23|Jan-24|Feb-24", "format=%b-%y if", "format=%b-%y"),
        ("5 Jan|4 Feb", "format=%d %b if", "format=%d %b"),
        ("31DEC23|01JAN24", "format=%d%b%y", "format=%d%b%y"),
        ("DEC2023|APR2024", "format=%b%Y", "format=%b%Y"),
        ("Jan 5 10:00:00|Feb 1 09:00:00", "format=%b %d %H:%M:%S", "format=%b %d %H:%M:%S"),
        ("11/2023|01/2024", "format=%m/%Y", "format=%m/%Y"),
        ("11.2023|01.2024", "format=%m.%Y", "format=%m.%Y"),
        ("11/23|01/24", "format=%m/%y", "format=%m/%y"),
        ("2024-W9|2024-W10", "natural", "natural"),
        ("Q4 2023|Q1 2024", "extract=\\d{2}$", "extract=\\d{2}$"),
        ("-5 kg|1.25 kg|1.5 kg|12 kg", "number,extract=^[^\\pL°]+", "number;extract=^[^\\pL°]+"),
        ("1 box|9 boxes|12 boxes", "if all have one unit", "number;extract=^[^\\pL°]+"),
        ("5 EUR/h|10 EUR/h", "extract=", "number;extract=^[^\\pL°]+"),
        ("2nd|10th", "extract=", "number;extract=^[^\\pL°]+"),
        ("EUR 99|EUR 100", "add number", "number"),
        ("1.2.9|1.2.10|1.10.0", "add version", "version"),
        ("9.2.10|1.12.11", "format=%d.%m.%y", "format=%d.%m.%y"),
        ("v1.9|v1.10", "add version", "version"),
        ("1.0.0-rc.1|1.0.0", "add version", "version"),
        ("9.1.1.1|10.0.0.9|10.0.0.12", "natural", "natural"),
        ("9.0.0.0/8|10.0.0.0/8", "natural", "natural"),
        ("false|TRUE", "add boolean", "boolean"),
        ("no|Yes", "add boolean", "boolean"),
        ("20250301090000 +0100|20250301083000 +0000", "add datetime", "datetime"),
        ("20250301T090000+0100|20250301T083000Z", "add datetime", "datetime"),
        ("PT9M|PT1H", "add time", "time"),
    ] {
        assert_says("auto", values, says);
        assert_order(words, &values.replace('|', " < "));
        assert_eq!(verdict(words, values), None);
    }
    assert_says("auto", "900 g|12 kg", "different units");
    assert_says("auto", "900 B|12 KB", "different units");
}

#[test]
fn ordinary_text_and_text_in_the_expected_order_pass() {
    for values in [
        "May|April|Bob",
        "May|May",
        "May|Mon",
        "12 Monkeys|9 Lives",
        "12 Main St|221 Baker Street",
        "B2|B10",
        "12A|9B",
        "R5|R10",
        "R10.13|J45.90",
        "CAD 101|MAT 20",
        "12BBD|9F3A7",
        "1E1020000|2E100000",
        "/usr/1.2.3|/var",
        "true|false",
        "Yes|No",
        "1.2.3|1.4.0",
        "555.123.4567|212.555.0100",
        "01/2024|11/2024",
        "Q3 2024|Q1 2024",
        "2024-01|2023-11",
        "12 kg|30 kg",
        "20250301T090000Z|20250301T083000Z",
    ] {
        assert_eq!(verdict("auto", values), None, "{values}");
        assert!(values.split('|').all(|value| kind(value) == Trait::Text), "{values}");
    }
}

#[test]
fn a_mix_of_kinds_offers_null_only_for_what_may_be_a_placeholder() {
    assert_says("auto", "5|n/a", "\"n/a\" and \"5\" (line 1) are a text and a number");
    assert_says("auto", "5|n/a", "`null = \"n/a\"`, or add number,invalid=null");
    for (values, says) in [
        ("150|80DV8O", "natural"),
        ("5|-INF", "state double"),
        ("5|１２", "extract="),
        ("5|12 kg", "extract="),
        ("EUR 9.50|EUR 99", "add number"),
        ("1.2|1.2.3", "add version"),
        ("192.168.100.200|10.0.0.1", "natural"),
        ("2024-01-31|20240201", "datetime"),
        ("9:05|2024-01-31", "a date and a time"),
    ] {
        assert_says("auto", values, says);
        assert!(!verdict("auto", values).unwrap().contains("null"), "{values}");
    }
    assert!(!verdict("auto", "1984|Emma").unwrap().contains("invalid=null"));
    assert_says("auto;default=none", "5|", "\"none\" and \"5\"");
    assert_says("auto;extract=v(.*)", "v1.2.9 |v1.2.10", "\"1.2.10\" and \"1.2.9\"");
}

#[test]
fn units_must_go_together() {
    for values in
        ["$5|6", "5 €|6 EUR|7 Euro", "$5|6 USD|US$7", "$5|6 CAD", "5 kr|6 SEK", "£5|6 GBP", "5 zł|6 PLN", "₡5|6 CRC"]
    {
        assert_eq!(verdict("number", values), None, "{values}");
    }
    for values in ["$5|5 €", "$5|6 USD|7 CAD", "5%|$5", "$5|R$ 5", "5 kr|6 SEK|7 NOK", "$5|50¢", "$5 CAD|US$5"] {
        assert_says("number", values, "any-unit");
        assert_eq!(verdict("number;any-unit", values), None);
    }
}

#[test]
fn marks_offsets_and_times_must_agree() {
    assert_says("number", "1.5|2,5", "decimal=");
    assert_says("datetime", "2024-01-31|2024-01-31T10:00Z", "zone=");
    assert_says("auto", "1:02:10|59:30", "add time");
    assert_says("time", "1:02.5|1:03", "format=%M:%S%.f");
    assert_eq!(verdict("time", "1:02:10|59:30"), None);
    assert_eq!(verdict("auto", "1:02:10|9:30 PM"), None);
}

#[test]
fn points_may_group_in_money_and_beside_semicolons() {
    assert_says("number;any-unit", "6.200 €|950", "decimal=comma");
    for values in ["6.200|950", "6.200 €|12.500 €", "6.200 €|950 €|0.500 €", "6.200 €|950 €|1.5 €", "6.200%|950%"]
    {
        assert_eq!(verdict("auto", values), None, "{values}");
    }
    let beside_semicolons = Context { has_semicolons: true, ..Context::default() };
    assert!(said(&summary(&encoder("number"), &["6.200", "950"], 1), beside_semicolons).is_some());
    assert_eq!(said(&summary(&encoder("decimal=point"), &["6.200", "950"], 1), beside_semicolons), None);
}

#[test]
fn invalid_values_are_counted_and_some_value_must_be_valid() {
    let encoder = encoder("number;invalid=null");
    assert_eq!(summary(&encoder, &["5", "n/a", "", "?", "n/a"], 1).invalid(), Some((3, "n/a")));
    assert_eq!(verdict("number;invalid=null", "n/a| n/a|"), None);
    assert_says("number;invalid=null;default=0", "ten||two", "order nothing");
    assert_eq!(said(&summary(&encoder, &["ten", "two"], 1), Context { is_optional: true, ..Context::default() }), None);
}

#[test]
fn two_fractions_are_refused_exactly_if_versions_would_differ() {
    let encoder = encoder("auto");
    let shorts = (0..10).map(|digit| format!("{digit}")).chain((0..100).map(|pair| format!("{pair:02}")));
    for short in shorts {
        for long in (0..10).map(|tens| format!("{tens}0")).chain((10..100).step_by(7).map(|tens| format!("{tens}0"))) {
            let [left, right] = [&short, &long].map(|fraction| format!("3.{fraction}"));
            let as_numbers = left.parse::<f64>().unwrap().total_cmp(&right.parse().unwrap());
            let differs =
                long.len() > short.len() && as_numbers != short.parse::<u32>().unwrap().cmp(&long.parse().unwrap());
            let verdict = said(&summary(&encoder, &[&left, &right], 1), Context::default());
            assert_eq!(verdict.is_some(), differs, "{left} {right}");
        }
    }
    for values in ["3.9|4.10", "3.9|3.12", "-3.9|-3.10", "$3.9|$3.10", "1000.9|1000.10", "3.9|3.1000"] {
        assert_eq!(verdict("auto", values), None, "{values}");
    }
    assert_says("auto", "3.12|3.8|3.10|3.9", "\"3.10\" and \"3.9\"");
}

proptest! {
    #![proptest_config(Config { cases: 400, ..config() })]

    #[test]
    fn a_verdict_is_the_same_wherever_the_values_are_cut(
        values in prop_oneof![
            vec("[12]\\.[159]0?|[1-9]|[12]\\.500 €", 1..7),
            vec("\\$5|5 USD|5 CAD|5|5,5|x|y", 1..7),
            vec("May|June|Bob|1\\.2\\.1?0|[19]1? k?g", 1..5),
        ],
        words in prop::sample::select(&["auto", "number;invalid=null"][..]),
        length in 1..4_usize,
    ) {
        let (encoder, values) = (encoder(words), values.iter().map(String::as_str).collect::<Vec<_>>());
        let (whole, mut merged, mut backwards) = (summary(&encoder, &values, 0), Summary::default(), Summary::default());
        for (index, part) in values.chunks(length).enumerate() {
            let sent = serde_json::to_string(&summary(&encoder, part, index * length)).unwrap();
            merged.merge(&serde_json::from_str(&sent).unwrap(), |&line| line);
        }
        for (line, value) in values.iter().enumerate().rev() {
            backwards.observe(&encoder, value.as_bytes(), traits(words, value), line);
        }
        for other in [merged, backwards] {
            prop_assert_eq!(said(&other, Context::default()), said(&whole, Context::default()));
            prop_assert_eq!(other.invalid(), whole.invalid());
        }
    }
}
