//! `--at // --members` orders every object, at any depth, and moves nothing else.

use nestsort::ErrorKind;

use crate::model::dice::{Dice, for_all, for_large};
use crate::model::run::{Bytes, Setup, files, job};

/// Each name with one way to spell it, in the order of the names.
const NAMES: [(u8, &str); 10] = [
    (0, ""),
    (1, r#"\"}"#),
    (2, "10"),
    (3, "9"),
    (4, "B"),
    (5, "a"),
    (5, r"\u0061"),
    (6, "ab"),
    (7, "é"),
    (8, r"\ud83d\ude00"),
];

/// A value as it is, and as it must become.
fn value(dice: &mut Dice, depth: usize, has_sections: bool) -> [String; 2] {
    if depth == 0 || dice.one_in(4) {
        return [dice.pick(&["1.50", "null", "\"{\\\"b\\\":1,\"", "true", "[]", "{ }"]); 2].map(str::to_owned);
    }
    let is_object = !dice.one_in(3);
    let (mut items, mut separators, mut section) = (Vec::new(), Vec::new(), 0);
    for index in 0..if depth == 3 { dice.length(6) } else { dice.below(5) } {
        let separator = if index == 0 {
            dice.pick(&["", "\n "])
        } else {
            dice.pick(&[",", ", ", "\n,", ",\n ", ",\n\n", ",\r\n \r\n"])
        };
        section += usize::from(has_sections && separator.matches('\n').count() > 1);
        separators.push(separator);
        let ((rank, name), colon) = (dice.pick(&NAMES), dice.pick(&[":", ": ", " :\n\n"]));
        let start = if is_object { format!("\"{name}\"{colon}") } else { String::new() };
        items.push(((section, rank), value(dice, depth - 1, has_sections).map(|value| format!("{start}{value}"))));
    }
    [0, 1].map(|stage| {
        items.sort_by_key(|(key, _)| (is_object && stage == 1).then_some(*key));
        let inside: String =
            separators.iter().zip(&items).map(|(before, (_, item))| format!("{before}{}", item[stage])).collect();
        if is_object { format!("{{{inside}}}") } else { format!("[{inside}]") }
    })
}

#[test]
fn every_object_is_ordered_by_its_names() {
    let test = |dice: &mut Dice| {
        let (setup, has_sections) = (dice.setup(), dice.one_in(3));
        let [input, output] = value(dice, 3, has_sections);
        let flags = format!("--at // --members --optional{}", if has_sections { " --sections" } else { "" });
        let (job, files) = (job(&flags), files("json", &[&input]));
        for setup in [Setup::batches(1 << 20, 1), setup] {
            let sorted = setup.outcome(&job, &files).map(|(bytes, _)| bytes);
            assert_eq!(sorted, Ok(Bytes(output.clone().into())), "{flags}\n{input:?}\n{setup:?}");
            let verdict = setup.check(&job, &files[0]).err().map(|error| error.kind());
            assert_eq!(verdict, (input != output).then_some(ErrorKind::Unsorted), "{flags}\n{input:?}\n{setup:?}");
        }
    };
    for_all(100, test);
    for_large(2, test);
}
