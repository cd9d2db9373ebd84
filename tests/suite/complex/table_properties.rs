//! Irregular tables under every option, against the literal walk.

use nestsort::{Dataset, Format, Record};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use tempfile::NamedTempFile;

use crate::complex::model::{FORMATS, SCHEMA};
use crate::complex::properties::resources;
use crate::complex::table_model::{Entry, LinkTable, MOST_PARENTS, Options};
use crate::complex::{in_memory, named, run};

fn options() -> impl Strategy<Value = Options> {
    (any::<[bool; 6]>(), prop::bool::weighted(0.25)).prop_map(|(switches, with_schema)| {
        let [graph, children_first, orphans_are_roots, self_root, optional_id, two_parts] = switches;
        Options { graph, children_first, orphans_are_roots, self_root, optional_id, two_parts, with_schema }
    })
}

/// Shuffled entries that mostly name earlier ones. Each kind of irregularity strikes about `odd` in forty.
fn tables(options: impl Strategy<Value = Options>, odd: u32) -> impl Strategy<Value = LinkTable> {
    let choice = || (0..40_u32, any::<Index>());
    let parents = prop::collection::vec(choice(), 0..=MOST_PARENTS);
    let entry = (choice(), parents, (0..80_u32, 0..4), select(&[0, 0, 0, 0, 0, 0, 1, 2][..]), any::<u32>());
    (options, prop::collection::vec(entry, 0..24)).prop_map(move |(options, drawn)| {
        let companies = 1 + usize::from(options.two_parts);
        let anyone = |index: Index| 1 + index.index(drawn.len() / companies + 2);
        let entries = drawn.iter().enumerate().map(|(born, (id, parents, sequence, record_type, place))| {
            let own = 1 + born / companies;
            let parent = |&(roll, index): &(u32, Index)| match roll {
                roll if roll < odd => anyone(index),
                roll if roll < 2 * odd => own,
                _ => index.index(own),
            };
            let entry = Entry {
                company: born % companies,
                id: (id.0 >= odd).then(|| if id.0 < 3 * odd { anyone(id.1) } else { own }),
                parents: parents.iter().take(if options.graph { MOST_PARENTS } else { 1 }).map(parent).collect(),
                sequence: (sequence.0 >= odd).then_some(sequence.1),
                record_type: *record_type,
            };
            (place, entry)
        });
        let mut entries: Vec<_> = entries.collect();
        entries.sort_by_key(|&(place, _)| place);
        LinkTable { entries: entries.into_iter().map(|(_, entry)| entry).collect(), options }
    })
}

fn any_tables() -> impl Strategy<Value = LinkTable> {
    prop_oneof![tables(options(), 0), tables(options(), 1), tables(options(), 5)]
}

fn schema_file() -> NamedTempFile {
    let file = NamedTempFile::with_suffix(".toml").unwrap();
    std::fs::write(&file, SCHEMA).unwrap();
    file
}

fn row_of(record: Record<'_>) -> usize {
    record.field("row").unwrap().unwrap().parse().unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..Default::default() })]

    #[test]
    fn order_errors_and_reasons_are_those_of_the_literal_walk(
        table in any_tables(), format in select(&FORMATS[..]), resources in resources(), batch_size in 1..900_usize,
    ) {
        let (schema, rows) = (schema_file(), 0..table.entries.len());
        let job = table.job(format, schema.path(), resources).with_batch_size(batch_size);
        let input = table.document(format, rows.clone());
        let (report, written) = run(&job, &input);
        report.unwrap();

        // The two documents hold every row once between them.
        let order: Vec<_> = table.walk().into_iter().map(|(row, _)| row).collect();
        let unmatched = rows.filter(|row| !order.contains(row));
        prop_assert_eq!(&written.sorted, &table.document(format, order.iter().copied()));
        prop_assert_eq!(&written.errors, &table.document(format, unmatched.clone()));
        let given = written.reasons.lines().skip(1).map(|line| {
            (line.split(',').next().unwrap().parse::<usize>().unwrap() - 1, line.rsplit(',').next().unwrap())
        });
        prop_assert_eq!(given.collect::<Vec<_>>(), unmatched.map(|row| (row, table.reason(row))).collect::<Vec<_>>());

        for (place, &row) in order.iter().enumerate() {
            let side = if table.options.children_first { &order[place + 1..] } else { &order[..place] };
            prop_assert!(table.parents(row).iter().all(|parent| side.contains(parent)));
        }
        prop_assert_eq!(&run(&table.job(format, schema.path(), in_memory(1)), &input).1, &written);
        prop_assert_eq!(&run(&job, &written.sorted).1.sorted, &written.sorted);
        nestsort::check(&job, named(&written.sorted)).unwrap();
    }

    #[test]
    fn a_tree_comes_out_the_same_as_a_graph(
        mut table in tables(options().prop_map(|options| Options { graph: false, ..options }), 2),
    ) {
        let mut seen = Vec::new();
        table.entries.retain(|entry| {
            seen.push((entry.company, entry.id));
            entry.id.is_none() || !seen[..seen.len() - 1].contains(&(entry.company, entry.id))
        });
        let (schema, input) = (schema_file(), table.document(Format::Jsonl, 0..table.entries.len()));
        let as_tree = run(&table.job(Format::Jsonl, schema.path(), in_memory(1)), &input).1;
        table.options.graph = true;
        prop_assert_eq!(run(&table.job(Format::Jsonl, schema.path(), in_memory(1)), &input).1, as_tree);
    }

    #[test]
    fn a_dataset_has_the_same_walk_as_a_tree(table in any_tables(), format in select(&FORMATS[..])) {
        let (schema, input) = (schema_file(), table.document(format, 0..table.entries.len()));
        let (job, walk) = (table.job(format, schema.path(), in_memory(1)), table.walk());
        let mut dataset = Dataset::read(&job, &input).unwrap();
        dataset.sort().unwrap();

        let visited_by = |visitor| walk.iter().filter(|step| step.1 == visitor).map(|step| step.0).collect::<Vec<_>>();
        let expected: Vec<_> = walk.iter().map(|&(row, visitor)| (row, visitor, visited_by(Some(row)))).collect();
        let links = |record: Record<'_>| {
            (row_of(record), record.parent().map(row_of), record.all_children().map(row_of).collect::<Vec<_>>())
        };
        prop_assert_eq!(dataset.records().map(links).collect::<Vec<_>>(), expected);
        prop_assert_eq!(dataset.roots().map(row_of).collect::<Vec<_>>(), visited_by(None));
        for (record, reason) in dataset.unmatched() {
            prop_assert_eq!(reason.as_str(), table.reason(row_of(record)));
        }

        let (mut sorted, mut errors) = (Vec::new(), Vec::new());
        dataset.write_apart(&mut sorted, &mut errors).unwrap();
        let written = run(&job, &input).1;
        prop_assert_eq!((sorted, errors), (written.sorted.into_bytes(), written.errors.into_bytes()));
    }
}
