use proptest::collection::vec;
use proptest::prelude::*;

use super::*;

fn refused(words: &str) -> Vec<&'static str> {
    Encoder::new(spec(words), &[]).err().unwrap_or_default().iter().map(|bad| bad.setting).collect()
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
    assert!(Encoder::new(spec("date;zone=Berlin"), &[]).unwrap_err()[0].message.contains("Europe/Berlin"));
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
    ] {
        assert_eq!(guess(values).spec(), spec(words), "{values:?}");
    }
}

proptest! {
    #![proptest_config(Config { cases: 500, ..config() })]

    #[test]
    fn a_guess_accepts_what_it_saw(values in vec("[1-9]([.,]([0-9]|[0-9]{3})){0,2}|2024-01-31Z?|true", 1..4)) {
        let encoder = Encoder::new(guess(&values).spec(), &[]).unwrap();
        let shown = values.iter().fold(Traits::NONE, |shown, value| shown | encoded(&encoder, text(value)).unwrap().1);
        prop_assert!(shown.each().all(|earlier| shown.each().all(|later| conflict(earlier, later).is_none())));
    }
}
