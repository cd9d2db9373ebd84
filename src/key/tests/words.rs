use proptest::collection::vec;
use proptest::prelude::*;

use super::*;

#[test]
fn extract_takes_the_first_group_or_the_match() {
    assert_order("integer;extract=\\d+", "B-2 = 2 of 9 < A-10");
    assert_order("integer;extract=INV(\\d+)|CR(\\d+)", "CR2 < INV10");
    assert_order("extract=^(\\S+);format=%m/%d/%Y", "09/16/2020 as of 09/15/2020 < 01/02/2021");
    assert_refused("integer;extract=\\d+", "draft", "\"draft\" does not match");
    assert_refused("integer;extract=-(.*)", "A-1x", "\"1x\" in \"A-1x\" is not a number");
    assert_refused("text;extract=.", b"\xe9", "`encoding =");
    assert!(is_null("extract=\\d+", "") && is_null("extract=a(.*)", "a") && is_null("extract=\\d;invalid=null", "a"));
}

#[test]
fn a_default_stands_for_every_kind_of_null() {
    assert_order("integer;desc;null=-;invalid=null;extract=#(.*);default=5", "#6 < #5 =  = - = #x = none < #4");
    let (lowest, mut key) = (encoder("number;min;default=5"), Vec::new());
    lowest.finish(&mut Tally::default(), &mut key);
    assert_eq!(key, super::key("number", "5"));
}

#[test]
fn split_compares_part_by_part() {
    assert_order("split=/", "/a < a < a/ < a//z < a/b/c < a/z < a b < a-1/x");
    assert_order("natural;split=::;trim;ignore-case", "a::9 = A :: 09 < a::10 < a:b");
    assert_order("split=/;order=src|docs", "src < src/docs < src/a < docs < a");
}

#[test]
fn accents_are_ignored_but_not_case_or_other_scripts_marks() {
    assert_order("ignore-accents", "Levi < Levy = Lévy = Le\u{301}vy < Lodz = Łódź < levy < か < が");
    assert_order("ignore-accents;ignore-case", "ECOLE = école < STRASSE = Stráße");
    assert_order("ignore-accents;locale=sv", "cafe = café < Cafe = Café < z < ä");
    assert_order("ignore-accents;ignore-case;locale=de;order=Zoe", "zoë < ÄRGER = arger < Bär");
}

#[test]
fn versions_have_any_number_of_parts() {
    assert_order(
        "version",
        "0 = 0.0 < 0.0.1 < 1.2.0-2 < 1.2-beta < 1.2.0-rc.2 < 1.2.0-rc.10 < 1.2 = v1.2.0+b7 < 1.2.0.1 < V1.10",
    );
    for value in ["1.", "1..2", "v", "1.2-", "1.2+", "1.2-a..b", "1.2b", "1.2-ä"] {
        assert_refused("version", value, "is not a version");
    }
}

#[test]
fn negating_a_key_gives_that_of_the_negative() {
    for words in ["number", "number;desc", "double", "float;desc"] {
        for (value, negative) in [("5", "-5"), ("-1e200", "1e200"), ("1e-44", "-1e-44"), ("0", "0"), ("", "")] {
            let mut negated = key(words, value);
            encoder(words).negate(&mut negated);
            assert_eq!(negated, key(words, negative), "{words}: {value}");
        }
    }
}

const SEMVER: &str = "(0|1|2|10)\\.[01]\\.(0|9|10)(-(0|2|10|a|a-|B|1a|-)(\\.(0|2|10|a|ab)){0,2})?(\\+b[12])?";

/// The parts that `split=/` gives of the value after the other words, or `None` for a null.
fn model(value: &str, [extract, default, split, accents, case, _]: [bool; 6]) -> Option<Vec<String>> {
    let value = if extract { value.split_once('#').map_or("", |(_, after)| after) } else { value };
    let value = if value.is_empty() { default.then_some("É/a")? } else { value };
    let value = if case { value.to_lowercase() } else { value.to_owned() };
    let value = if accents { value.replace('é', "e").replace('É', "E") } else { value };
    Some(if split { value.split('/').map(String::from).collect() } else { vec![value] })
}

proptest! {
    #![proptest_config(Config { cases: 200, ..config() })]

    #[test]
    fn versions_are_in_the_order_of_the_semver_crate(versions in vec(SEMVER, 8)) {
        let encoder = encoder("version");
        let read = |version: &String| (semver::Version::parse(version).unwrap(), encoded(&encoder, text(version)).unwrap().0);
        let versions: Vec<_> = versions.iter().map(read).collect();
        for ((left, left_key), (right, right_key)) in versions.iter().flat_map(|left| versions.iter().map(move |right| (left, right))) {
            prop_assert_eq!(left_key.cmp(right_key), left.cmp_precedence(right), "{} {}", left, right);
        }
    }

    #[test]
    fn words_combine_as_in_a_plain_model(values in vec("a?#?[aeEéÉ/\\x00\\x01 ]{0,4}", 8), chosen in any::<[bool; 6]>()) {
        let words = ["extract=#(.*)", "default=É/a", "split=/", "ignore-accents", "ignore-case", "desc"];
        let words = words.iter().zip(chosen).filter(|(_, is_chosen)| *is_chosen).map(|(word, _)| *word);
        let words = ["text", "invalid=null"].into_iter().chain(words).collect::<Vec<_>>().join(";");
        let encoder = encoder(&words);
        // The byte after each key shows that none is a prefix of another.
        let key = |value: &String, next: u8| [encoded(&encoder, text(value)).unwrap().0, vec![next]].concat();
        for (left, right) in values.iter().flat_map(|left| values.iter().map(move |right| (left, right))) {
            let order = model(left, chosen).cmp(&model(right, chosen));
            let expected = if chosen[5] { order.reverse() } else { order }.then(std::cmp::Ordering::Greater);
            prop_assert_eq!(key(left, 0xFF).cmp(&key(right, 0)), expected, "{}: {:?} {:?}", words, left, right);
        }
    }
}
