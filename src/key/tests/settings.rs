use proptest::collection::vec;
use proptest::prelude::*;

use super::*;

fn refused(words: &str) -> Vec<&'static str> {
    Encoder::new(spec(words), &NullTexts::default()).err().unwrap_or_default().iter().map(|bad| bad.setting).collect()
}

#[test]
fn bad_settings_are_named() {
    for (setting, cases) in [
        ("type", &["binary"][..]),
        ("invalid", &["auto;invalid=null"]),
        ("aggregate", &["text;sum", "date;sum", "boolean;sum"]),
        ("decimal", &["text;decimal=comma"]),
        ("ignore-case", &["number;ignore-case"]),
        ("order", &["date;order=a", "text;order=a|a", "text;ignore-case;order=a|A", "text;order=a|"]),
        ("locale", &["number;locale=de", "text;locale=", "text;locale=dk", "text;locale=french", "text;locale=fr FR"]),
        ("zone", &["text;zone=UTC", "date;zone=", "date;zone=Mars/Olympus", "date;zone=Etc/Unknown"]),
        (
            "format",
            &["number;format=%Y", "date;format=", "date;format=dd/MM/yyyy", "date;format=%Y%", "date;format=%K"],
        ),
        ("format", &["date;format=%Y-%M-%d", "date;format=%F %H:%m", "date;format=%Y %d", "date;format=%Y-%M"]),
        ("format", &["date;format=%Y%y", "date;format=%C%Y", "date;format=%Y-%m-%D", "date;format=%G-%m-%d"]),
        ("locale", &["locale=se", "locale=kl", "locale=fa-AF", "locale=de-u-co-phonbk", "locale=fr-u-co-phonebk"]),
        ("locale", &["locale=de-u-ks-level1", "locale=de-phonebk", "locale=de-x-a", "natural;locale=de-u-kn-false"]),
        ("extract", &["extract=(", "extract=", "extract=\\w{999}", "extract=(?=a)"]),
        ("default", &["number;default=x", "default=", "count;default=1", "double;default=NaN", "default=1,234"]),
        ("split", &["number;split=/", "split="]),
        ("order", &["split=/;order=a/b"]),
        ("ignore-accents", &["version;ignore-accents"]),
        ("any-unit", &["text;any-unit"]),
        ("zone", &["time;zone=UTC"]),
        ("format", &["date;format=%c", "date;format=%F %Q", "date;format=%Z %Y", "date;format=%é"]),
    ] {
        for words in cases {
            assert_eq!(refused(words), [setting], "{words}");
        }
    }
}

#[test]
fn all_bad_settings_are_found_at_once() {
    assert_eq!(refused("date;sum;format=x;zone=Berlin"), ["aggregate", "format", "zone"]);
    assert!(
        Encoder::new(spec("date;zone=Berlin"), &NullTexts::default()).unwrap_err()[0].hint.contains("Europe/Berlin")
    );
}

#[test]
fn a_zone_with_a_short_offset_is_told_the_long_one() {
    for (zone, offset) in [("GMT+1", "+01:00"), ("UTC-3:30", "-03:30"), ("+9", "+09:00")] {
        let problems = Encoder::new(spec(&format!("zone={zone}")), &NullTexts::default()).unwrap_err();
        assert!(problems[0].hint.ends_with(&format!("write {offset}")), "{problems:?}");
    }
}

#[test]
fn an_encoder_can_be_shared_between_threads() {
    let shared = encoder("text;locale=fr;ignore-case");
    let there = std::thread::scope(|scope| scope.spawn(|| encoded(&shared, text("Été"))).join().unwrap());
    assert_eq!(there, encoded(&shared, text("été")));
}

fn guess(values: &[impl AsRef<[u8]>]) -> Guess {
    let mut guess = Guess::default();
    values.iter().for_each(|value| guess.add(text(value)));
    guess
}

#[test]
fn a_guess_is_the_narrowest_type() {
    for (values, words) in [
        (&[""][..], "text"),
        (&["0", "1", " "], "integer"),
        (&["10.00", "25"], "number"),
        (&["10,00", "1.250,00"], "number;decimal=comma"),
        (&["1", "2.5"], "number"),
        (&["1.234", "24,95"], "number;decimal=comma"),
        (&["1.234.567", "1.234"], "integer;decimal=comma"),
        (&["1,234", "2.5"], "number;decimal=point"),
        (&["1,234", "5"], "text"),
        (&["2.5", "2,5"], "text"),
        (&["2024-01-31", "1 Feb 2024"], "datetime"),
        (&["2024-01-31", "2024-01-31T10:00Z"], "text"),
        (&["03/04/2024"], "text"),
        (&["true", "FALSE"], "boolean"),
        (&["F", "T"], "text"),
        (&["9:05", "2:30 PM"], "time"),
        (&["1:02:10", "59:30"], "text"),
        (&["9.50 USD", "$3"], "number"),
        (&["9.50 USD", "3 €"], "text"),
        (&["CAD 101", "CAD 20"], "text"),
    ] {
        assert_eq!(guess(values).spec(), spec(words), "{values:?}");
    }
}

proptest! {
    #![proptest_config(Config { cases: 500, ..config() })]

    #[test]
    fn a_guess_accepts_what_it_saw(values in vec("[1-9]([.,]([0-9]|[0-9]{3})){0,2}|2024-01-31Z?|true", 1..4)) {
        let encoder = Encoder::new(guess(&values).spec(), &NullTexts::default()).unwrap();
        let mut summary = Summary::default();
        for (place, value) in values.iter().enumerate() {
            summary.observe(&encoder, value.as_bytes(), encoded(&encoder, text(value)).unwrap().1, place);
        }
        prop_assert!(summary.verdict(Context::default()).is_none());
    }
}
