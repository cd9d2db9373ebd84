//! The tree of a dataset, against the literal algorithm and the stream.

use nestsort::{ComplexSettings, Dataset, Job, Record};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::complex::model::{FORMATS, Naming, SCHEMA, Table, literally};
use crate::complex::properties::rows;
use crate::complex::{in_memory, named, run};

fn id(record: Record<'_>) -> String {
    record.field("__ID").unwrap().unwrap().to_owned()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_tree_has_the_links_and_is_written_as_the_stream_writes_it(
        rows in prop_oneof![rows(1), rows(4), rows(17)], format in select(&FORMATS[..]), with_schema: bool,
    ) {
        let schema = tempfile::NamedTempFile::with_suffix(".toml").unwrap();
        std::fs::write(&schema, SCHEMA).unwrap();
        let settings = ComplexSettings { schema: with_schema.then(|| schema.path().into()), ..Default::default() };
        let (table, outcome) = (Table { rows: &rows, format, naming: Naming::Text }, literally(&rows, with_schema));
        let (job, name) = (table.job(settings, in_memory(1)), |row| table.naming.name(row));
        let mut dataset = Dataset::read(&job, table.input()).unwrap();
        let report = dataset.sort().unwrap();

        let family = |parent| outcome.order.iter().filter(|&&row| rows[row].parent == parent).map(|&row| name(row)).collect();
        let expected: Vec<(_, _, Vec<_>)> =
            outcome.order.iter().map(|&row| (name(row), rows[row].parent.map(name), family(Some(row)))).collect();
        let links = |record: Record<'_>| (id(record), record.parent().map(id), record.all_children().map(id).collect());
        prop_assert_eq!(dataset.records().map(links).collect::<Vec<_>>(), expected);
        prop_assert_eq!(dataset.roots().map(id).collect::<Vec<_>>(), family(None));
        let unmatched: Vec<_> = dataset.unmatched().map(|(record, reason)| (id(record), reason.as_str())).collect();
        prop_assert_eq!(unmatched, outcome.unmatched.iter().map(|&(row, reason)| (name(row), reason)).collect::<Vec<_>>());

        let (mut sorted, mut errors) = (Vec::new(), Vec::new());
        dataset.write_apart(&mut sorted, &mut errors).unwrap();
        let (streamed, written) = run(&job, &table.input());
        let streamed = streamed.unwrap();
        prop_assert_eq!((sorted, errors), (written.sorted.into_bytes(), written.errors.into_bytes()));
        prop_assert_eq!((report.transactions, report.unmatched), (streamed.transactions, streamed.unmatched));
    }

    #[test]
    fn bad_ids_and_second_lists_are_refused_as_in_the_stream(
        lists in prop::collection::vec(prop::collection::vec(0..40_u32, 1..9), 1..3),
    ) {
        let list = |ids: &Vec<u32>| ids.iter().map(|id| format!("<o id='{id}' in=''/>\n")).collect::<String>();
        let input = format!("<r><l>{}</l></r>", lists.iter().map(list).collect::<Vec<_>>().join("</l><l>"));
        let links = ComplexSettings { id: Some("@id".into()), parent: Some("@in".into()), ..Default::default() };
        let job = Job::complex(links).at("r/l/o").build().unwrap();
        let refusal = Dataset::from_input(&job, named(&input)).and_then(|mut dataset| dataset.sort()).err();
        let expected = run(&job, &input).0.err();
        prop_assert_eq!(refusal.map(|error| error.to_string()), expected.map(|error| error.to_string()));
    }
}
