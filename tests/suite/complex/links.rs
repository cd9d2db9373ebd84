//! The settings for irregular links: their messages, their checks, and how job files write them.

use nestsort::{ComplexSettings, Dataset, Error, ErrorCode, Job, Monitor, Orphans, Phase, Resources};

use crate::complex::{in_memory, named, past, run, run_strictly, within};

fn links(id: &str, parent: &str) -> ComplexSettings {
    ComplexSettings { id: Some(id.into()), parent: Some(parent.into()), ..ComplexSettings::default() }
}

fn job(settings: ComplexSettings, resources: Resources) -> Job {
    Job::complex(settings).resources(resources).build().unwrap()
}

/// A run that has nowhere to set records aside. It is the same in memory and on disk.
fn strictly(settings: &ComplexSettings, input: &str) -> Result<String, Error> {
    let [resident, spilled] =
        [in_memory(2), past(1)].map(|resources| run_strictly(&job(settings.clone(), resources), input));
    let shown = |outcome: &Result<String, Error>| outcome.clone().map_err(|error| format!("{error:#}"));
    assert_eq!(shown(&resident), shown(&spilled));
    resident
}

#[test]
fn each_hint_names_the_setting_that_mends_the_run() {
    let plain = || links("id", "up");
    let graph = || ComplexSettings { graph: true, ..plain() };
    let orphans = ComplexSettings { orphans: Some(Orphans::Roots), ..plain() };
    for (input, code, says, mended) in [
        ("id,up\n1,\n1,\n", ErrorCode::BadId, "`graph`", graph()),
        ("id,up\n1,\n,1\n", ErrorCode::BadId, "\"id(optional)\"", links("id(optional)", "up")),
        ("id,up\n1,9\n", ErrorCode::Unmatched, "`orphans = \"roots\"`", orphans),
        ("id,up\n2,1\n1,1\n", ErrorCode::Unmatched, "`self-root`", ComplexSettings { self_root: true, ..plain() }),
        (r#"[{"id":3,"up":[1,2]},{"id":1},{"id":2}]"#, ErrorCode::SeveralValues, "`graph`", graph()),
    ] {
        let error = strictly(&plain(), input).unwrap_err();
        assert!(error.code() == code && error.hint().unwrap().contains(says), "{error:#}");
        assert_eq!(strictly(&mended, input).unwrap().len(), input.len());
    }
}

#[test]
fn a_longer_cycle_is_not_told_to_be_a_root() {
    let error = strictly(&links("id", "up"), "id,up\n1,2\n2,1\n").unwrap_err();
    assert!(!error.hint().unwrap().contains("self-root"), "{error:#}");
}

#[test]
fn parts_neither_run_together_nor_mark_roots_before_the_last() {
    let input = "a,b,up\n12,4,3\n1,23,\n0,2,1\n,6,5\n0,1,0\n,5,\n12,3,\n";
    let sorted = "a,b,up\n1,23,\n0,1,0\n0,2,1\n,5,\n,6,5\n12,3,\n12,4,3\n";
    assert_eq!(strictly(&links("a;b", "a;up"), input).unwrap(), sorted);
}

#[test]
fn the_reasons_show_all_parts_and_the_parent_that_is_the_cause() {
    let settings = ComplexSettings { graph: true, more_parents: vec!["co;dam".into()], ..links("co;id", "co;sire") };
    let input = "co,id,sire,dam\nA,a,,\nA,b,a,x\nA,c,a,b\nA,,,\n";
    let rows = "2,3,\"A;b\",\"A;x\",missing-parent\n3,4,\"A;c\",\"A;b\",unmatched-ancestor\n4,5,,,no-id\n";
    assert_eq!(run(&job(settings, in_memory(1)), input).1.reasons, format!("record,line,id,parent,reason\n{rows}"));
}

#[test]
fn bad_records_are_unmatched_and_so_are_their_children() {
    let csv = "id,up,day\n1,,2024-01-05\n2,1,2024-01-06,extra\n3,2,2024-01-07\n4,1,03/04/2024\n5,1,soon\n";
    let csv_rows = "2,3,2,1,malformed\n3,4,3,2,unmatched-ancestor\n4,5,4,1,ambiguous-value\n5,6,5,1,invalid-value\n";
    let lines = "{\"id\":1,\"day\":null}\n{\"id\":2,\"up\":[1,1]}\n{\"id\":3,\"up\":2}\n{\"id\":{\"a\":1},\"up\":1}\n";
    let line_rows = "2,2,2,1,several-values\n3,3,3,2,unmatched-ancestor\n4,4,,1,invalid-value\n";
    for (input, rows) in [(csv, csv_rows), (lines, line_rows)] {
        for (resources, batch_size) in [(in_memory(2), 1 << 20), (past(1), 7)] {
            let builder = Job::complex(links("id", "up")).by("day(datetime)").resources(resources);
            let (report, written) = run(&builder.build().unwrap().with_batch_size(batch_size), input);
            assert_eq!(report.unwrap().unmatched, Some(rows.lines().count() as u64));
            assert_eq!(written.reasons, format!("record,line,id,parent,reason\n{rows}"));
        }
    }
}

#[test]
fn a_dataset_that_must_write_all_says_what_the_stream_says() {
    let (settings, input) = (links("id", "up"), "id,up\n1,\n3,2\n2,9\n");
    let mut dataset = Dataset::from_input(&job(settings.clone(), in_memory(1)), named(input)).unwrap();
    dataset.sort().unwrap();
    let error = dataset.write(Vec::new()).unwrap_err();
    assert_eq!(error.to_string(), strictly(&settings, input).unwrap_err().to_string());
    assert!(error.hint().unwrap().contains("write_apart"));
}

#[test]
fn what_fails_the_test_of_the_path_stays_in_its_place() {
    let job = Job::complex(links("id", "up")).at("l[id]").build().unwrap();
    let input = r#"{"l":[{"id":2,"up":1},{"note":"a"},{"id":1},{"note":"b"},{"id":3,"up":2}]}"#;
    let sorted = r#"{"l":[{"id":1},{"note":"a"},{"id":2,"up":1},{"note":"b"},{"id":3,"up":2}]}"#;
    assert_eq!(run(&job, input).1.sorted, sorted);

    let (mut dataset, mut written) = (Dataset::read(&job, input).unwrap(), Vec::new());
    dataset.sort().unwrap();
    dataset.write(&mut written).unwrap();
    assert_eq!(written, sorted.as_bytes());
    assert_eq!(dataset.records().map(|record| record.field("id").unwrap().unwrap()).collect::<String>(), "123");
}

#[test]
fn a_job_file_lists_parents() {
    let job = Job::from_toml("[complex]\nid = 'id'\nparent = ['a', 'b']\ngraph = true\nchildren-first = true").unwrap();
    assert_eq!(run(&job, "id,a,b\n1,,\n3,1,2\n2,1,\n").1.sorted, "id,a,b\n3,1,2\n2,1,\n1,,\n");
}

#[test]
fn links_that_cannot_work_are_refused() {
    for (settings, says) in [
        (links("a;b", "up"), "number of parts"),
        (links("a;b", "a;b"), "both"),
        (links("id(desc)", "up"), "no word but optional"),
        (links("id", "up("), "does not name fields"),
        (links("#position", "up"), "#position"),
        (ComplexSettings { more_parents: vec!["b".into()], ..links("id", "a") }, "graph"),
    ] {
        let error = Job::complex(settings).build().unwrap_err();
        assert!(error.problems().len() == 1 && error.message().contains(says), "{error}");
    }
}

#[test]
fn more_siblings_than_one_thread_sorts() {
    const COUNT: usize = 132_000;
    let row = |nth: usize| format!("{},1,n{:05}\n", nth + 2, nth * 7919 % COUNT / 2);
    let input = format!("id,up,name\n1,,top\n{}", (0..COUNT).map(row).collect::<String>());
    let mut rows: Vec<_> = (0..COUNT).collect();
    rows.sort_by_key(|nth| nth * 7919 % COUNT / 2);
    let rows: String = rows.into_iter().map(row).collect();
    for (graph, children_first) in [(false, false), (false, true), (true, true)] {
        let job = Job::complex(ComplexSettings { graph, children_first, ..links("id", "up") }).by("name(text)");
        let (before, after) = if children_first { ("", "1,,top\n") } else { ("1,,top\n", "") };
        assert!(run(&job.build().unwrap(), &input).1.sorted == format!("id,up,name\n{before}{rows}{after}"));
    }
}

#[test]
fn linking_reports_progress_and_can_be_cancelled() {
    let input = format!("id,up\n{}", (1..20_000).map(|id| format!("{id},{}\n", id / 2)).collect::<String>());
    for (graph, resources) in [(false, in_memory(2)), (true, in_memory(2)), (false, within(1 << 18))] {
        let own = std::sync::Arc::new(std::sync::OnceLock::<Monitor>::new());
        let handle = own.clone();
        let monitor = own.get_or_init(|| {
            Monitor::with_listener(move |progress| {
                handle.get().filter(|_| progress.phase == Phase::Linking).into_iter().for_each(Monitor::cancel);
            })
        });
        let job = job(ComplexSettings { graph, ..links("id", "up") }, resources).with_monitor(monitor);
        let (report, written) = run(&job, &input);
        assert_eq!((report.unwrap_err().code(), written.sorted.as_str()), (ErrorCode::Cancelled, ""));
        assert!(monitor.progress().linked > 0);
    }
}
