//! A dataset gives what the stream gives, tried on random jobs and documents.

use crate::model::dice::{Dice, for_all};
use crate::model::run::{Bytes, File, Outcome, Setup, counts, job, shown};
use crate::model::{Case, csv, json, xml};
use nestsort::{Dataset, JobBuilder, Record, Report, Result};

const GENERATORS: [fn(&mut Dice) -> Case; 5] = [csv::case, csv::typed_case, json::case, json::lines_case, xml::case];

fn read(job: &JobBuilder, file: &File) -> Result<Dataset> {
    Dataset::from_input(&job.clone().build()?, Setup::default().input(file))
}

fn written(dataset: &Dataset) -> Bytes {
    let mut bytes = Vec::new();
    dataset.write(&mut bytes).unwrap();
    Bytes(bytes)
}

fn sorted(job: &JobBuilder, file: &File) -> Result<(Dataset, Report)> {
    let mut dataset = read(job, file)?;
    assert_eq!(written(&dataset), file.bytes, "before the sort");
    dataset.sort().map(|report| (dataset, report))
}

fn outcome(job: &JobBuilder, file: &File) -> Outcome {
    let (dataset, report) = sorted(job, file).map_err(|error| (error.kind(), shown(&error)))?;
    Ok((written(&dataset), counts(&report)))
}

#[test]
fn bytes_counts_and_errors_are_those_of_the_stream() {
    for_all(120, |dice| {
        let (setup, damages): (_, Vec<_>) = (dice.setup(), (0..dice.below(3)).map(|_| dice.damage()).collect());
        let mut case = dice.pick(&GENERATORS)(dice);
        damages.into_iter().for_each(|damage| damage(&mut case.inputs[0].bytes.0));
        let (job, about) = (job(&case.flags), format!("{}\n{:?}", case.flags, case.inputs));
        assert_eq!(outcome(&job, &case.inputs[0]), setup.outcome(&job, &case.inputs), "{about}");
    });
}

/// Each record's transaction, depth and fields, and its bytes if it has no children. Checks the links on the way.
fn walk(dataset: &Dataset) -> Vec<String> {
    let (mut lines, mut waiting) = (Vec::new(), dataset.roots().map(|root| (root, 0)).collect::<Vec<_>>());
    waiting.reverse();
    for record in dataset.records() {
        let (next, depth) = waiting.pop().unwrap();
        assert_eq!(next, record);
        let children: Vec<_> = record.all_children().collect();
        assert!(children.iter().all(|child| child.parent() == Some(record)));
        waiting.extend(children.iter().rev().map(|&child| (child, depth + 1)));
        let fields: Vec<_> = record.transaction().field_names().map(|name| sorted_values(record, name)).collect();
        let leaf = if children.is_empty() { record.bytes() } else { &[] };
        lines.push(format!("{} {depth} {fields:?} {}", record.transaction().name(), leaf.escape_ascii()));
    }
    assert!(waiting.is_empty());
    lines
}

/// `None` for a field that is no text, such as an object that is counted.
fn sorted_values<'a>(record: Record<'a>, name: &str) -> Option<Vec<&'a str>> {
    let mut values = record.values(name).ok()?;
    values.sort_unstable();
    Some(values)
}

#[test]
fn a_walk_after_the_sort_sees_what_a_walk_of_the_output_sees() {
    for_all(100, |dice| {
        let case = dice.pick(&GENERATORS)(dice);
        let (dataset, _) = sorted(&job(&case.flags), &case.inputs[0]).unwrap();
        let output = read(&job(&case.lenient_flags), &File::new(&case.inputs[0].name, case.output)).unwrap();
        assert_eq!(walk(&dataset), walk(&output), "{}\n{:?}", case.flags, case.inputs);
    });
}

#[test]
fn a_further_scan_finds_the_values_that_the_first_found_for_keys() {
    for_all(100, |dice| {
        let case = dice.pick(&GENERATORS)(dice);
        let dataset = read(&job(&case.flags), &case.inputs[0]).unwrap();
        for record in dataset.records() {
            // With a blank before it, a key's name is not the job's, and is read as a path.
            for name in record.transaction().field_names().filter(|name| !name.contains(" (key ")) {
                let [key, other] = [name, &format!(" {name}")].map(|name| record.values(name).ok());
                assert_eq!(key, other, "{name} of {record:?}\n{}\n{:?}", case.flags, case.inputs);
            }
        }
    });
}

#[test]
fn an_input_that_breaks_off_is_refused_as_in_the_stream() {
    let rows = "k\n".to_owned() + &"1\n".repeat(1000);
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut packer, rows.as_bytes()).unwrap();
    let packed = packer.finish().unwrap();
    for length in 0..packed.len() {
        let files = [File::new("in.csv.gz", &packed[..length])];
        let refusal = Setup::default().outcome(&job("--by k"), &files).unwrap_err();
        assert_eq!(outcome(&job("--by k"), &files[0]), Err(refusal));
    }
}
