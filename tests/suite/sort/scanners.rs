//! Our JSON and CSV scanners agree with serde_json and csv, on valid inputs and on damaged ones.

use std::cell::Cell;

use crate::model::dice::{Dice, for_all};
use crate::model::{agreement, jobs, json, xml};

/// The bytes of `generate`, which half of the time are damaged.
fn often_damaged(dice: &mut Dice, generate: impl Fn(&mut Dice) -> Vec<u8>) -> (Vec<u8>, bool) {
    let damage = dice.one_in(2).then(|| dice.damage());
    let mut bytes = generate(dice);
    damage.iter().for_each(|damage| damage(&mut bytes));
    (bytes, damage.is_some())
}

fn from_pieces(dice: &mut Dice, pieces: &[&str], most: usize) -> String {
    (0..dice.below(most)).map(|_| dice.pick(pieces)).collect()
}

#[test]
fn json_documents_agree_with_serde_json() {
    for_all(40, |dice| {
        let (setup, generate) = (dice.setup(), dice.pick(&[json::case, json::lines_case]));
        let (bytes, _) = often_damaged(dice, |dice| generate(dice).inputs.remove(0).bytes.0);
        agreement::with_serde_json(&bytes, &setup);
    });
}

#[test]
fn json_numbers_and_words_agree_with_serde_json() {
    let pieces =
        ["0", "1", "12", "-", "+", ".", "e", "E", "true", "nul", "null", ",", " ", "\n", "[", "]", "{}", "\"\""];
    for_all(250, |dice| {
        let (setup, (before, after)) = (dice.setup(), dice.pick(&[("", ""), ("[", "]"), ("{\"a\":", "}")]));
        agreement::with_serde_json(format!("{before}{}{after}", from_pieces(dice, &pieces, 5)).as_bytes(), &setup);
    });
}

#[test]
fn json_strings_agree_with_serde_json() {
    let valid =
        ["a", "é", "😀", "\x7f", r"\n", r"\/", r"\\", r#"\""#, r"\b", r"\u0000", r"\u00E9", r"\ud83d\ude00", "/"];
    for_all(120, |dice| {
        let setup = dice.setup();
        let (bytes, _) = often_damaged(dice, |dice| {
            let strings: Vec<_> = (0..dice.below(6)).map(|_| from_pieces(dice, &valid, 12)).collect();
            format!("[\"{}\"]", strings.join("\", \"")).into()
        });
        agreement::with_serde_json(&bytes, &setup);
    });
}

#[test]
fn rows_agree_with_the_csv_crate() {
    let refusals = Cell::new(0);
    for_all(250, |dice| {
        let setup = dice.setup();
        let (bytes, is_damaged) = often_damaged(dice, |dice| {
            let quoting = dice.pick(&[csv::QuoteStyle::Necessary, csv::QuoteStyle::Always]);
            let line_end = dice.pick(&[csv::Terminator::CRLF, csv::Terminator::Any(b'\n')]);
            let mut writer =
                csv::WriterBuilder::new().flexible(true).quote_style(quoting).terminator(line_end).from_writer(vec![]);
            for _ in 0..dice.below(8) {
                let cell = |dice: &mut Dice| {
                    from_pieces(dice, &["a", "b", "é", "\"", ",", "\n", "\r\n", " ", "0123456789"], 6)
                };
                writer.write_record((0..=dice.below(4)).map(|_| cell(dice))).unwrap();
            }
            writer.into_inner().unwrap()
        });
        let is_valid = agreement::with_csv(&bytes, &setup);
        assert!(is_valid || is_damaged, "{}", bytes.escape_ascii());
        refusals.set(refusals.get() + u32::from(!is_valid));
    });
    assert!(refusals.get() > 0);
}

#[test]
fn every_job_of_the_fuzz_targets_keeps_all_bytes() {
    type Generator = fn(&mut Dice) -> crate::model::Case;
    let formats: [(_, _, Generator); 5] = [
        ("csv", jobs::CSV, crate::model::csv::case),
        ("csv", jobs::CSV, crate::model::csv::typed_case),
        ("json", jobs::JSON, json::case),
        ("jsonl", jobs::JSON, json::lines_case),
        ("xml", jobs::XML, xml::case),
    ];
    for (extension, jobs, generate) in formats {
        for_all(4, |dice| {
            let setup = dice.setup();
            let (bytes, _) = often_damaged(dice, |dice| generate(dice).inputs.remove(0).bytes.0);
            for flags in jobs {
                agreement::sound(extension, flags, &bytes, &setup);
            }
        });
    }
}
