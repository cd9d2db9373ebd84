//! Random links with orphans and cycles, against the literal algorithm.

use nestsort::{ComplexSettings, ErrorKind, Format, Resources};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::complex::model::{FORMATS, Naming, Row, SCHEMA, Table, literally};
use crate::complex::{in_memory, named, past, run, run_strictly, within};

/// A shuffled forest, in which about `broken` links in twenty lead anywhere or nowhere.
pub fn rows(broken: u32) -> impl Strategy<Value = Vec<Row>> {
    // The long numbers differ only beyond the part of a key that is compared first.
    let sequence = prop_oneof![-2..12, 123_456_780..123_456_789];
    let link = (0..20_u32, any::<Index>(), prop::option::weighted(0.9, sequence), select(&[0, 0, 0, 0, 1, 2][..]));
    let links = prop::collection::vec(link, 0..48).prop_flat_map(|links| {
        let places = Just((0..links.len()).collect::<Vec<_>>()).prop_shuffle();
        (Just(links), places)
    });
    links.prop_map(move |(links, places)| {
        let mut rows = vec![Row { parent: None, sequence: None, record_type: 0 }; links.len()];
        for (born, (roll, choice, sequence, record_type)) in links.into_iter().enumerate() {
            let parent = match roll {
                roll if roll < broken => Some(choice.index(rows.len() * 3 / 2)),
                18.. => None,
                _ => (born > 0).then(|| places[born - 1 - choice.index(born.min(6))]),
            };
            rows[places[born]] = Row { parent, sequence, record_type };
        }
        rows
    })
}

pub fn resources() -> impl Strategy<Value = Resources> {
    prop_oneof![(1..4_usize).prop_map(in_memory), (1..9_u64).prop_map(past), (1..6000_u64).prop_map(within)]
}

fn namings() -> impl Strategy<Value = Naming> {
    select(&[Naming::Rising, Naming::Falling, Naming::Text, Naming::Long][..])
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

    /// The model knows no names, formats or budgets, so none of them can matter.
    #[test]
    fn order_errors_and_reasons_are_those_of_the_literal_algorithm(
        rows in prop_oneof![rows(1), rows(4), rows(17)],
        (format, naming, resources) in (select(&FORMATS[..]), namings(), resources()),
        (with_schema, batch_size) in (any::<bool>(), 1..2000_usize),
    ) {
        let schema = tempfile::NamedTempFile::with_suffix(".toml").unwrap();
        std::fs::write(&schema, SCHEMA).unwrap();
        let settings = ComplexSettings { schema: with_schema.then(|| schema.path().into()), ..Default::default() };
        let (table, outcome) = (Table { rows: &rows, format, naming }, literally(&rows, with_schema));
        let job = table.job(settings, resources.clone()).with_batch_size(batch_size);

        let (report, written) = run(&job, &table.input());
        let report = report.unwrap();
        prop_assert_eq!(written, table.expected(&outcome));
        prop_assert_eq!(report.unmatched, Some(outcome.unmatched.len() as u64));
        let moved = outcome.order.iter().enumerate().filter(|&(place, &row)| place != row).count();
        let counts = &report.transactions[0];
        prop_assert_eq!((counts.read, counts.moved), (rows.len() as u64, moved as u64));
        if resources.max_records.or(resources.memory.map(|size| size.0 / 40 + 1)).is_some_and(|most| rows.len() as u64 > most) {
            prop_assert!(report.spilled_runs > 0);
        }
    }

    #[test]
    fn a_check_passes_the_output_and_names_the_first_descent_of_anything_else(
        rows in rows(0), format in select(&FORMATS[..]), resources in resources(),
    ) {
        let (table, order) = (Table { rows: &rows, format, naming: Naming::Text }, literally(&rows, false).order);
        let job = table.job(ComplexSettings::default(), resources);
        nestsort::check(&job, named(&table.document(order.iter().copied()))).unwrap();

        let rank = |row| order.iter().position(|&other| other == row);
        let descent = (1..rows.len()).find(|&row| rank(row) < rank(row - 1));
        let error = nestsort::check(&job, named(&table.input())).err();
        prop_assert_eq!(error.as_ref().map(|error| error.kind()), descent.map(|_| ErrorKind::Unsorted));
        if let Some((error, row)) = error.zip(descent) {
            let start = format!("record {} ", row + 1);
            prop_assert!(error.message().starts_with(&start), "{error}");
        }
    }

    #[test]
    fn the_earliest_bad_id_is_named(ids in prop::collection::vec(0..120_u32, 1..40), resources in resources()) {
        let input: String = ids.iter().map(|id| format!("{{\"__ID\":{id},\"__ParentID\":0,\"__Sequence\":1}}\n")).collect();
        let table = Table { rows: &[], format: Format::Jsonl, naming: Naming::Rising };
        let job = table.job(ComplexSettings { links_only: true, ..Default::default() }, resources);
        let error = run_strictly(&job, &input).err();

        let bad = (0..ids.len()).find(|&row| ids[row] == 0 || ids[..row].contains(&ids[row]));
        prop_assert_eq!(error.as_ref().map(|error| error.place().unwrap().line), bad.map(|row| row as u64 + 1));
        if let Some((error, row)) = error.zip(bad) {
            let first = ids.iter().position(|&id| id == ids[row]).unwrap() + 1;
            let clue = if ids[row] == 0 { "marks a root".to_owned() } else { format!("on line {first} ") };
            prop_assert!(error.message().contains(&clue), "{error}");
        }
    }
}
