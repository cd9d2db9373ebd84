//! Lists so long that several threads merge them by ranges of keys, in memory and from disk.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, OnceLock};

use nestsort::{Counts, ErrorCode, Input, Job, JobBuilder, Monitor, Phase, Progress, Resources, Size};

const RECORDS: usize = 9000;

/// The default budget and the smallest, on one thread and on several.
fn resources() -> [Resources; 3] {
    let on = |threads, memory: Option<u64>| Resources {
        threads: Some(threads),
        memory: memory.map(Size),
        compress_temp: Some(threads == 1),
        ..Default::default()
    };
    [on(3, None), on(4, Some(1 << 20)), on(1, Some(1 << 20))]
}

/// Each with its key. Keys repeat, some records are where they belong, and a few are larger than a page.
fn records() -> Vec<(usize, String)> {
    let record = |index: usize| {
        let key = if index < 50 { index } else { 50 + index * 7919 % 6007 };
        let padding = "x".repeat(if index % 4000 == 77 { 1_100_000 } else { 300 + index % 90 });
        (key, format!(r#"{{"k":{key},"n":{index},"p":"{padding}"}}"#))
    };
    (0..RECORDS).map(record).collect()
}

/// An array in which the separator is the same for long, then another, and then differs from place to place.
fn array<'a>(records: impl Iterator<Item = &'a str>) -> String {
    let separator = |place: usize| match place {
        0 => "",
        1..3000 => ",\n",
        3000..8000 => ",",
        _ => [", ", ",\t", ","][place % 3],
    };
    format!("[{}]", records.enumerate().map(|(place, record)| [separator(place), record].concat()).collect::<String>())
}

fn assert_sorts(job: impl Fn() -> JobBuilder, cut: impl Fn(&mut Vec<usize>, &[(usize, String)])) {
    let (records, mut order) = (records(), (0..RECORDS).collect::<Vec<_>>());
    order.sort_by_key(|&index| records[index].0);
    cut(&mut order, &records);
    let input = array(records.iter().map(|record| &*record.1));
    let expected = array(order.iter().map(|&index| &*records[index].1));
    let moved = order.iter().enumerate().filter(|&(place, &index)| place != index).count();
    for resources in resources() {
        let (job, mut sorted) = (job().resources(resources.clone()).build().unwrap(), Vec::new());
        let report = nestsort::sort(&job, input.as_bytes(), &mut sorted).unwrap();
        assert!(sorted == expected.as_bytes(), "{resources:?}");
        let Counts { moved: found, dropped, .. } = report.transactions["."];
        assert_eq!((found as usize, dropped as usize), (moved, RECORDS - order.len()), "{resources:?}");
        assert_eq!(report.spilled_runs > 0, resources.memory.is_some());
    }
}

#[test]
fn every_place_keeps_its_separator() {
    assert_sorts(|| Job::builder().by("k"), |_, _| {});
}

#[test]
fn unique_and_limit_count_across_ranges() {
    assert_sorts(
        || Job::builder().by("k(integer)").unique().limit(5000),
        |order, records| {
            order.dedup_by_key(|index| records[*index].0);
            order.truncate(5000);
        },
    );
}

#[test]
fn max_records_is_the_length_of_a_spilled_run() {
    let input: String = (0..2005).rev().map(|number| format!("{number}\n")).collect();
    let resources = Resources { max_records: Some(10), ..Default::default() };
    let (job, mut sorted) = (Job::builder().by("n").resources(resources).build().unwrap(), Vec::new());
    assert_eq!(nestsort::sort(&job, format!("n\n{input}").as_bytes(), &mut sorted).unwrap().spilled_runs, 200);
    assert!(String::from_utf8(sorted).unwrap().lines().skip(1).eq(input.lines().rev()));
}

/// Counts what it is given.
struct Counter(u64);

impl Write for Counter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn merging_and_writing_report_progress_and_can_be_cancelled() {
    let input = array(records().iter().map(|record| &*record.1));
    for (resources, phase) in
        resources().into_iter().flat_map(|own| [(own.clone(), Phase::Merging), (own, Phase::Writing)])
    {
        let job = Job::builder().by("k").resources(resources).build().unwrap();
        let (own, seen) = (Arc::new(OnceLock::<Monitor>::new()), Arc::new(Mutex::new(None::<Progress>)));
        let (handle, first) = (Arc::downgrade(&own), seen.clone());
        let monitor = own.get_or_init(|| {
            Monitor::with_listener(move |progress| {
                if (phase == Phase::Merging && progress.merged > 0) || progress.written > 0 {
                    first.lock().unwrap().get_or_insert(progress);
                    handle.upgrade().unwrap().get().unwrap().cancel();
                }
            })
        });
        let mut output = Counter(0);
        let error = nestsort::sort(&job.with_monitor(monitor), input.as_bytes(), &mut output).unwrap_err();
        assert_eq!(error.code(), ErrorCode::Cancelled);
        assert_eq!(Some(output.0), seen.lock().unwrap().map(|first| first.written), "nothing is written after that");

        let monitor = Monitor::new();
        nestsort::sort(&job.with_monitor(&monitor), input.as_bytes(), Counter(0)).unwrap();
        assert_eq!(monitor.progress().written, input.len() as u64);
    }
}

#[test]
fn a_file_that_shrinks_while_it_is_read_is_an_error() {
    // The cut falls after a row, or within a quoted cell, which must not pass for a fault of the data.
    for length in [1_000_002, 1_000_006] {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(format!("n\n{}", "\"1234567\"\n".repeat(300_000)).as_bytes()).unwrap();
        let input = Input::file(file.path()).on_progress(|_| file.as_file().set_len(length).unwrap());
        let error = nestsort::sort_inputs(&Job::builder().by("n").build().unwrap(), [input], Counter(0)).unwrap_err();
        assert_eq!(error.code(), ErrorCode::InputChanged);
    }
}
