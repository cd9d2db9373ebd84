use proptest::collection::vec;
use proptest::prelude::*;

use super::*;

/// The key of `values`, checked to be the same from a tally that has served before.
fn total(words: &str, values: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let (encoder, mut tally) = (encoder(words), Tally::default());
    let [first, again] = [(); 2].map(|()| {
        let mut key = Vec::new();
        for value in values {
            encoder.add(&mut tally, text(value)).unwrap();
        }
        encoder.finish(&mut tally, &mut key);
        key
    });
    assert_eq!(first, again);
    first
}

#[test]
fn aggregates_skip_nulls() {
    let values = ["9", "", "10", "x", "-1.5"];
    for (aggregate, expected) in [("min", "-1.5"), ("max", "10"), ("sum", "17.5"), ("count", "3")] {
        for words in ["number;invalid=null", "number;invalid=null;desc"] {
            assert_eq!(total(&format!("{words};{aggregate}"), &values), key(words, expected));
        }
    }
}

#[test]
fn over_no_values_only_a_count_is_not_null() {
    for (words, expected) in [("min", ""), ("max", ""), ("sum", ""), ("count", "0")] {
        assert_eq!(total(words, &[""; 0]), key("number", expected));
    }
}

#[test]
fn a_count_takes_values_of_any_kind() {
    assert_eq!(total("integer;count", &["a", "1,234", "03/04/2024", " "]), key("number", "3"));
    let (counter, mut tally, mut counted) = (encoder("count"), Tally::default(), Vec::new());
    for kind in [ValueKind::Container, ValueKind::Null] {
        assert_eq!(counter.add(&mut tally, Value { kind, bytes: b"" }), Ok(Traits::NONE));
    }
    counter.finish(&mut tally, &mut counted);
    assert_eq!(counted, key("number", "1"));
}

#[test]
fn sums_are_exact_at_any_size() {
    for (terms, expected) in [
        (&["0.1", "0.2"][..], "0.3"),
        (&["1e500", "1e-500", "-1e500"], "1e-500"),
        (&["1e99999", "0", "1e99999"], "2e99999"),
        (&["-1e30", "0.000000000001"], "-999999999999999999999999999999.999999999999"),
        (&["9999999999", "9999999999", "9999999999"], "29999999997"),
        (&["-1e18"], "-1e18"),
        (&["1e40", "-1e40"], "0"),
    ] {
        assert_eq!(total("sum", terms), key("number", expected), "{terms:?}");
    }
}

#[test]
fn a_sum_of_floats_is_rounded_once() {
    for (terms, expected) in [(["1e20", "1", "-1e20"], "1"), (["INF", "NaN", "1"], "INF"), (["INF", "-INF", "1"], "")] {
        assert_eq!(total("double;sum", &terms), key("double", expected));
    }
}

#[test]
fn a_sum_refuses_what_it_cannot_add() {
    let (adder, mut tally) = (encoder("sum"), Tally::default());
    assert!(adder.add(&mut tally, text("1,5")).unwrap().has(Trait::Comma));
    assert_eq!(adder.add(&mut tally, text("1e1001")), Err(ValueError::DistantTerm));
    assert_eq!(adder.add(&mut tally, text("1e-1001")), Err(ValueError::DistantTerm));
    assert_eq!(adder.add(&mut tally, text("pear")), Err(ValueError::NotNumber));
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_sum_is_that_of_whole_numbers(terms in vec((any::<i64>(), 0..19_u32, 0..17_u32), 1..12), scale in -40..10) {
        let terms: Vec<_> = terms.iter().map(|&(bits, cut, zeros)| i128::from(bits / 10_i64.pow(cut)) * 10_i128.pow(zeros)).collect();
        let spelt: Vec<_> = terms.iter().map(|term| format!("{term}e{scale}")).collect();
        prop_assert_eq!(total("sum", &spelt), key("number", &format!("{}e{scale}", terms.iter().sum::<i128>())));
    }
}
