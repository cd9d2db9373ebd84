//! What holds for every job and document, tried on random ones.

use std::cell::Cell;

use crate::model::dice::{Dice, for_all, for_large};
use crate::model::run::{Bytes, File, Setup, counts, shown};
use crate::model::{Case, csv, joined, json, xml};
use nestsort::ErrorKind;

const CASES: u32 = 32;
const SINGLE_INPUTS: [fn(&mut Dice) -> Case; 5] = [csv::case, csv::typed_case, json::case, json::lines_case, xml::case];

/// What a failed assertion must show for the case to be repeated.
fn describe(case: &Case, setup: &Setup) -> String {
    format!("\n{}\n{:?}\n{setup:?}", case.flags, case.inputs)
}

fn agrees_with_the_oracle(generate: fn(&mut Dice) -> Case) {
    let with_moves = Cell::new(0);
    let test = |dice: &mut Dice| {
        let setups = [Setup::default(), dice.setup(), dice.setup()];
        let case = generate(dice);
        let job = crate::model::run::job(&case.flags);
        with_moves.set(with_moves.get() + u32::from(case.sorted.tallies.iter().any(|tally| tally.moved > 0)));
        let mut usual_counts = None;
        for setup in &setups {
            let about = describe(&case, setup);
            let (output, report) = setup.sort(&job, &case.inputs).unwrap_or_else(|error| panic!("{error}{about}"));
            assert_eq!(output, Bytes(case.output.clone()), "{about}");
            assert_eq!(usual_counts.get_or_insert_with(|| counts(&report)), &counts(&report), "{about}");
            for (counts, tally) in report.transactions.values().zip(&case.sorted.tallies) {
                assert_eq!((counts.read, counts.dropped), (tally.read, tally.dropped), "{about}");
                assert!(case.inputs.len() > 1 || counts.moved == tally.moved, "{} moved{about}", counts.moved);
                let must_spill = setup.resources.max_records.is_some_and(|most| tally.longest > most);
                assert!(report.spilled_runs > 0 || !must_spill, "nothing was spilled{about}");
            }
        }
        if let [input] = &case.inputs[..] {
            let (setup, about) = (&setups[1], describe(&case, &setups[1]));
            let wanted = (input.bytes.0 != case.output).then_some(ErrorKind::Unsorted);
            let verdict = |setup: &Setup| setup.check(&job, input).err().map(|error| (error.kind(), error.to_string()));
            assert_eq!(verdict(setup).map(|(kind, _)| kind), wanted, "check{about}");
            assert_eq!(verdict(setup), verdict(&setups[0]), "check{about}");

            let (job, sorted) = (crate::model::run::job(&case.lenient_flags), [File::new(&input.name, case.output)]);
            let (again, report) = setup.sort(&job, &sorted).unwrap_or_else(|error| panic!("again: {error}{about}"));
            assert_eq!(again, sorted[0].bytes, "a second sort{about}");
            assert!(!report.changed() && setup.check(&job, &sorted[0]).is_ok(), "a second sort{about}");
        }
    };
    for_all(CASES, test);
    for_large(1, test);
    assert!(with_moves.get() > CASES / 3, "only {with_moves:?} cases had anything to sort");
}

#[test]
fn xml_agrees_with_the_oracle() {
    agrees_with_the_oracle(xml::case);
}

#[test]
fn json_agrees_with_the_oracle() {
    agrees_with_the_oracle(json::case);
}

#[test]
fn json_lines_agree_with_the_oracle() {
    agrees_with_the_oracle(json::lines_case);
}

#[test]
fn csv_agrees_with_the_oracle() {
    agrees_with_the_oracle(csv::case);
}

#[test]
fn header_and_detail_lines_agree_with_the_oracle() {
    agrees_with_the_oracle(csv::typed_case);
}

#[test]
fn joined_inputs_agree_with_the_oracle() {
    agrees_with_the_oracle(joined::case);
}

#[test]
fn damaged_inputs_have_one_outcome_however_they_are_run() {
    for_all(CASES * 3, |dice| {
        let setups = [dice.setup(), dice.setup()];
        let damages: Vec<_> = (0..=dice.below(3)).map(|_| dice.damage()).collect();
        let mut case = if dice.one_in(6) { joined::case(dice) } else { dice.pick(&SINGLE_INPUTS)(dice) };
        for (damage, index) in damages.into_iter().zip((0..case.inputs.len()).rev().cycle()) {
            damage(&mut case.inputs[index].bytes.0);
        }
        let job = crate::model::run::job(&case.flags);
        let usual = Setup::default().outcome(&job, &case.inputs);
        let about = describe(&case, &Setup::default());
        assert!(matches!(usual, Ok(_) | Err((ErrorKind::Data, _))), "{usual:?}{about}");
        for setup in &setups {
            assert_eq!(setup.outcome(&job, &case.inputs), usual, "{}", describe(&case, setup));
        }
        if let ([input], Err((_, message))) = (&case.inputs[..], usual) {
            let checked = setups[0].check(&job, input).err().map(|error| shown(&error));
            assert_eq!(checked, Some(message), "check{}", describe(&case, &setups[0]));
        }
    });
}

#[test]
fn emitted_keys_sort_as_the_records_do() {
    for_all(CASES, |dice| {
        let setup = dice.setup();
        let case = json::keyed_lines_case(dice);
        let (job, about) = (setup.job(&crate::model::run::job(&case.flags)).unwrap(), describe(&case, &setup));
        let mut emitted = Vec::new();
        nestsort::emit_keys(&job, [setup.input(&case.inputs[0])], &mut emitted)
            .unwrap_or_else(|error| panic!("{error}{about}"));
        let emitted = String::from_utf8(emitted).unwrap();
        let mut lines: Vec<_> = emitted.lines().map(|line| line.split_once('\t').unwrap()).collect();
        assert!(lines.iter().all(|(key, _)| key.bytes().all(|digit| digit.is_ascii_hexdigit())), "{emitted}{about}");
        lines.sort_by_key(|(key, _)| *key);
        let records = case.sorted.text.lines().map(str::trim).filter(|line| !line.is_empty());
        assert!(lines.iter().map(|(_, record)| *record).eq(records), "{emitted}{about}");
    });
}

/// A job whose keys may well read what its other transactions change.
fn reckless_flags(dice: &mut Dice, is_xml: bool) -> String {
    let mut flags = Vec::new();
    for (path, cuts) in [
        (dice.pick(&["a", "a", "b", "*"]), &[""][..]),
        (
            dice.pick(&["a/a", "a/v", "*/b", "a//v", "*/*", "a/p", "a/a/*", "a//n", "a/m/*"]),
            &["", " --limit 1", " --unique"],
        ),
    ] {
        let mut step =
            || dice.pick(&["a", "b", "*", "v", "n", "a[1]", "*[2]", "v[1]", "*[n=1]", "//a", "//v", "//*[1]"]);
        let steps = [step(), step()];
        let field = if dice.one_in(8) { ".".to_owned() } else { steps[dice.below(2)..].join("/").replace("///", "//") };
        let words = dice.pick(&["count", "text,max", "text,min,desc", "text,count,desc"]);
        let (root, cut) = (if is_xml { "r/" } else { "" }, dice.pick(cuts));
        flags.push(format!("--at {root}{path} --optional --by {field}({words},optional){cut}"));
    }
    flags.join(" ")
}

#[test]
fn a_job_that_is_not_refused_gives_an_output_that_it_leaves_alone() {
    let changes = Cell::new(0);
    for_all(CASES * 6, |dice| {
        let (setup, is_xml) = (dice.setup(), dice.one_in(2));
        let flags = reckless_flags(dice, is_xml);
        let mut inputs = if is_xml { xml::case(dice) } else { json::case(dice) }.inputs;
        let (job, about) = (crate::model::run::job(&flags), format!("\n{flags}\n{inputs:?}\n{setup:?}"));
        let outcome = Setup::default().outcome(&job, &inputs);
        assert_eq!(setup.outcome(&job, &inputs), outcome, "{about}");
        let Ok((output, _)) = outcome else { return };
        changes.set(changes.get() + u32::from(output != inputs[0].bytes));
        inputs[0].bytes = output.clone();
        assert_eq!(setup.outcome(&job, &inputs).map(|(again, _)| again), Ok(output), "a second sort{about}");
    });
    assert!(changes.get() > CASES / 2, "only {changes:?} cases had anything to sort");
}
