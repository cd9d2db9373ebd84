//! Numbers, dates and the other types of key. The first byte chooses the type, and each line is a value.

#![no_main]

use libfuzzer_sys::fuzz_target;
use nestsort_fuzz::agreement::sound;
use nestsort_fuzz::run::{Setup, job};

const TYPES: [&str; 26] = [
    "auto",
    "number",
    "number,invalid=null",
    "decimal=comma",
    "decimal=point",
    "integer",
    "double",
    "float",
    "datetime",
    "zone=Europe/Berlin",
    "datetime,invalid=null",
    "natural,ignore-case",
    "natural,locale=de",
    "boolean",
    "sum",
    "format=",
    "time",
    "version",
    "number,any-unit",
    "ignore-accents",
    "natural,split=/",
    "text,split=/,locale=sv",
    "number,default=0,negative-if=[.=1]",
    "integer,extract='[0-9]+',invalid=null",
    "text,extract=",
    "default=",
];

fuzz_target!(|text: &str| {
    let Some((choice, text)) = text.split_at_checked(1) else { return };
    let mut values: Vec<_> = text.split('\n').collect();
    let mut words = TYPES[usize::from(choice.as_bytes()[0]) % TYPES.len()].to_owned();
    if words.ends_with('=') {
        words += &format!("'{}'", values.remove(0).replace('\'', "''"));
        if words.contains(" --") || job(&format!("--by .({words})")).build().is_err() {
            return;
        }
    }
    // Which kind `auto` finds must not depend on the order of the values either.
    let ascending = sorted(&values, &words);
    // A stable sort is its own mirror image only if the keys are in one total order.
    values.reverse();
    let mirrored = sorted(&values, &format!("{words},desc")).map(|values| values.into_iter().rev().collect());
    assert_eq!(ascending, mirrored, "{words}");

    let Some(ascending) = ascending else { return };
    if matches!(&*words, "auto" | "number" | "integer" | "decimal=point" | "double" | "sum") {
        assert_ordered(&ascending, |value| value.parse::<f64>().ok().filter(|number| number.is_finite()));
    }
    if words == "datetime" {
        // jiff reads a leap second as the second before it.
        assert_ordered(&ascending, |value| value.parse::<jiff::Timestamp>().ok().filter(|_| !value.contains("60")));
    }
});

fn sorted(values: &[&str], words: &str) -> Option<Vec<String>> {
    let input = serde_json::to_vec(values).unwrap();
    let output = sound("json", &format!("--by .({words})"), &input, &Setup::batches(9, 1))?;
    Some(serde_json::from_slice(&output).unwrap())
}

/// The values that another parser can read are in its order too.
fn assert_ordered<T: PartialOrd>(values: &[String], read: impl Fn(&str) -> Option<T>) {
    assert!(values.iter().filter_map(|value| read(value)).is_sorted(), "{values:?}");
}
