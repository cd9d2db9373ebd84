use super::*;

#[test]
fn blanks_count_in_text_unless_trimmed() {
    assert_order("auto", "  pear < fig < fig ");
    assert_order("text;trim", "fig = fig\u{3000} = \u{a0}fig\n <   pear");
    assert!(!is_null("text", " "));
    assert!(is_null("text", "") && is_null("text;trim", " ") && is_null("auto", " \t") && is_null("boolean", " "));
}

#[test]
fn named_texts_are_null() {
    assert!(is_null("auto;null=n/a", " n/a ") && is_null("number;null=-999", "-999"));
    assert!(!is_null("text;null=n/a", " n/a") && !is_null("text;null=n/a", "N/A"));
}

#[test]
fn case_is_folded_by_the_language() {
    assert_order("text;ignore-case", "_ < A = a < STRASSE = Straße < É = é");
    assert_order("text;ignore-case;locale=de", "a = A < ä = Ä < Straße = STRASSE");
    assert_order("text;ignore-case;locale=tr", "I = ı < İ = i");
    assert_order("natural;ignore-case", "b2 = B02 < B10");
}

#[test]
fn locales_have_several_spellings_and_put_lower_case_first() {
    for name in ["fr", "fr.FR", "fr_FR", "fr-FR", "fr_FR.UTF-8"] {
        assert_order(&format!("text;locale={name}"), "aller < être < Être < parler");
    }
    assert_order("text;locale=da", "bo < Bo < zo < æ");
    assert_order("text;locale=de-u-co-phonebk", "Müller < Muffler");
    assert_order("natural;locale=sv", "a9 < a10 < z1 < ä1");
}

#[test]
fn an_order_follows_the_other_settings() {
    assert_order("text;ignore-case;trim;order=Rush| slow", "rush = RUSH < slow  < other");
    assert_order("auto;order=3|1", "3 < 1 < 10 < 2");
    assert_order("natural;order=z", "z < a9 < a10");
}

#[test]
fn unknown_bytes_sort_as_they_are_unless_characters_matter() {
    let plain = encoder("text");
    let keys = [&b"\x00"[..], b"z", b"\xfd", b"\xfe", b"\xfe\xff", b"\xff"]
        .map(|value| encoded(&plain, text(value)).unwrap().0);
    assert!(keys.is_sorted_by(|left, right| left < right) && keys.iter().all(|key| !matches!(key[0], 0x00 | 0xFF)));
    for words in ["text;locale=fr", "text;ignore-case", "text;order=été", "text;null=–"] {
        assert_refused(words, b"\xeatre", "`encoding =");
    }
}

#[test]
fn a_long_run_of_marks_is_refused_under_a_locale() {
    let marked = |marks: usize| format!("a{}", "\u{301}\u{316}".repeat(marks / 2));
    assert!(key("text;locale=fr", &marked(256).repeat(3)) > key("text;locale=fr", "aaa"));
    assert_refused("text;locale=fr", marked(258), "256 combining marks");
}

#[test]
fn labels_are_trimmed_text_less_a_zero_fraction() {
    let labels = Encoder::label(vec!["NULL".into()]);
    let long = "x".repeat(254);
    let cases = [(" 5.00 ", Some("5")), ("-5.0", Some("-5")), ("NULL", None), (" ", None)];
    let kept = ["05", "1.10", "5.", ".0", "a.0", "1.0.0", &long, &long[1..]].map(|label| (label, Some(label)));
    for (value, expected) in cases.into_iter().chain(kept) {
        let (mut key, _) = encoded(&labels, text(value)).unwrap();
        assert_eq!(labels.is_null(&key), expected.is_none());
        key.extend(b"next");
        assert_eq!(split_label(&key), (expected.map(str::as_bytes), &b"next"[..]));
    }
}
