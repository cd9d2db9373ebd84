//! Files whose records stay where they are during a sort, while others may write to them.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::sync::Once;

use nestsort::{
    ComplexSettings, ErrorCode, Files, Input, Job, JobBuilder, Monitor, Outcome, Phase, Resources, Result, Sink, Size,
};
use tempfile::TempDir;

type Operation = fn(Files<'static>, &Job) -> Result<Outcome>;

const ROWS: usize = 12_000;

/// Some megabytes of rows in which each is the parent of the next but one.
fn rows() -> String {
    let row = |index: usize| {
        let id = index * 7919 % ROWS + 1;
        format!("{id},{},{}\n", id.saturating_sub(2), "x".repeat(200 + index % 50))
    };
    format!("id,up,note\n{}", (0..ROWS).map(row).collect::<String>())
}

fn jobs() -> [(JobBuilder, Operation); 2] {
    let links = ComplexSettings { id: Some("id".into()), parent: Some("up".into()), ..Default::default() };
    [(Job::builder().by("id"), Files::sort), (Job::complex(links).by("id"), Files::complex)]
}

/// Runs a job on a file, which `change` is given once `phase` begins. Returns the output if that appeared.
fn run(
    (job, operation): (JobBuilder, Operation),
    content: &[u8],
    (phases, change): (&'static [Phase], fn(&File)),
    prepare: fn(Files<'static>) -> Files<'static>,
) -> (Result<()>, Option<Vec<u8>>) {
    let folder = TempDir::new().unwrap();
    let (input, output) = (folder.path().join("in.csv"), folder.path().join("out.csv"));
    fs::write(&input, content).unwrap();
    let (file, once) = (File::options().write(true).open(&input).unwrap(), Once::new());
    let monitor = Monitor::with_listener(move |progress| {
        if phases.contains(&progress.phase) {
            once.call_once(|| change(&file));
        }
    });
    let files = prepare(Files::new([Input::file(&input)]).output(Sink::file(&output)));
    let outcome = operation(files, &job.build().unwrap().with_batch_size(64 << 10).with_monitor(&monitor));
    (outcome.map(drop), fs::read(output).ok())
}

fn copied(job: (JobBuilder, Operation), content: &[u8]) -> Vec<u8> {
    run(job, content, (&[], |_| {}), |files| files).1.unwrap()
}

const AFTER_READING: &[Phase] = &[Phase::Merging, Phase::Linking];

fn empty(file: &File) {
    file.set_len(0).unwrap();
}

fn one_thread() -> Resources {
    Resources { threads: Some(1), memory: Some(Size(1 << 30)), ..Resources::default() }
}

#[test]
fn a_mapped_file_gives_the_same_bytes() {
    let utf16: Vec<u8> = format!("\u{feff}{}", rows()).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [rows().into_bytes(), format!("\u{feff}{}", rows().replace('\n', "\r\n")).into_bytes(), utf16] {
        for (job, operation) in jobs() {
            let expected = copied((job.clone(), operation), &content);
            assert!(expected.len() == content.len() && expected != content);
            for max_records in [None, Some(5000)] {
                let job = job.clone().resources(Resources { max_records, ..Resources::default() });
                assert!(run((job, operation), &content, (&[], |_| {}), Files::map_inputs).1.unwrap() == expected);
            }
        }
    }
}

#[test]
fn a_file_that_changes_before_its_records_are_written_is_an_error() {
    let changes: [fn(&File); 3] = [
        empty,
        |file| file.set_len(file.metadata().unwrap().len() / 2).unwrap(),
        |file| (1..200).for_each(|step| file.write_all_at(b"y", step * 10_000).unwrap()),
    ];
    for change in changes {
        for (job, operation) in jobs() {
            let job = (job.resources(one_thread()), operation);
            let (outcome, output) = run(job, rows().as_bytes(), (AFTER_READING, change), Files::map_inputs);
            assert_eq!(outcome.unwrap_err().code(), ErrorCode::InputChanged);
            assert!(output.is_none());
        }
    }
}

#[test]
fn rows_that_are_added_meanwhile_do_no_harm() {
    fn added() -> String {
        (1..3000).map(|index| format!("{},0,{}\n", ROWS + index, "z".repeat(99))).collect()
    }
    let append = |file: &File| file.write_all_at(added().as_bytes(), file.metadata().unwrap().len()).unwrap();
    for (phases, content) in [(&[Phase::Reading][..], rows() + &added()), (AFTER_READING, rows())] {
        for (job, operation) in jobs() {
            let job = (job.resources(one_thread()), operation);
            let (outcome, output) = run(job.clone(), rows().as_bytes(), (phases, append), Files::map_inputs);
            outcome.unwrap();
            assert!(output.unwrap() == copied(job, content.as_bytes()));
        }
    }
}

#[test]
fn a_file_is_copied_if_an_output_is_no_file_or_the_budget_is_small() {
    let with_stream = |files: Files<'static>| files.map_inputs().output(Sink::writer("pipe", std::io::sink()));
    let small = Resources { memory: Some(Size(5 << 20)), ..one_thread() };
    let [(job, operation), _] = jobs();
    let expected = copied((job.clone(), operation), rows().as_bytes());
    let change: (&[Phase], fn(&File)) = (&[Phase::Writing], empty);
    let streamed = run((job.clone().resources(one_thread()), operation), rows().as_bytes(), change, with_stream);
    assert!(streamed.1.unwrap() == expected);
    assert!(
        run((job.resources(small), operation), rows().as_bytes(), change, Files::map_inputs).1.unwrap() == expected
    );
}

#[cfg(feature = "cli")]
#[test]
fn standard_input_is_mapped_from_where_it_stands() {
    let folder = crate::common::Folder::new(&[]);
    folder.write("in.csv", format!("a title\n{}", rows()));
    folder.run("{ read -r title; nestsort sort --format csv --by id > out.csv; } < in.csv").succeeds();
    let [sort, _] = jobs();
    assert!(folder.read("out.csv").into_bytes() == copied(sort, rows().as_bytes()));
}
