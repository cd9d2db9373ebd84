//! Single behaviours and messages. Each is the same in memory and on disk.

use std::io::{self, Write};

use nestsort::{ComplexOutputs, ComplexSettings, ErrorKind, Job, JobBuilder};

use crate::complex::{Written, in_memory, named, past, run, run_strictly};

fn links() -> ComplexSettings {
    ComplexSettings { id: Some("id".into()), parent: Some("up".into()), ..ComplexSettings::default() }
}

fn both_ways<T: PartialEq + std::fmt::Debug>(builder: impl Fn() -> JobBuilder, observe: impl Fn(&Job) -> T) -> T {
    let [resident, spilled] =
        [in_memory(2), past(1)].map(|resources| observe(&builder().resources(resources).build().unwrap()));
    assert_eq!(resident, spilled);
    resident
}

fn written(builder: impl Fn() -> JobBuilder, input: &str) -> Written {
    both_ways(builder, |job| {
        let (report, written) = run(job, input);
        report.unwrap();
        written
    })
}

/// The message of a run that fails on its data, having written nothing.
fn failure(builder: impl Fn() -> JobBuilder, input: &str) -> String {
    both_ways(builder, |job| {
        let (report, written) = run(job, input);
        let error = report.unwrap_err();
        assert_eq!((error.kind(), written), (ErrorKind::Data, Written::default()));
        format!("{error:#}")
    })
}

/// The message of a run that has nowhere to set records aside.
fn strict_failure(builder: impl Fn() -> JobBuilder, input: &str) -> String {
    both_ways(builder, |job| format!("{:#}", run_strictly(job, input).unwrap_err()))
}

fn by_links() -> JobBuilder {
    Job::complex(links())
}

#[track_caller]
fn assert_has(message: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

#[test]
fn siblings_keep_their_order_unless_keys_are_given() {
    let input = "id,up,name\n4,1,b\n3,1,c\n2,1,a\n1,,top\n";
    assert_eq!(written(by_links, input).sorted, "id,up,name\n1,,top\n4,1,b\n3,1,c\n2,1,a\n");
    assert_eq!(written(|| by_links().by("name(d)"), input).sorted, "id,up,name\n1,,top\n3,1,c\n4,1,b\n2,1,a\n");
}

#[test]
fn ids_match_as_trimmed_text_without_a_zero_fraction() {
    let output = written(by_links, "id,up\na, 7.00\nb,07\n7,0.0\nc,2.50\n2.5,7\n");
    assert_eq!(output.sorted, "id,up\n7,0.0\na, 7.00\n2.5,7\n");
    assert_eq!(output.errors, "id,up\nb,07\nc,2.50\n");
}

#[test]
fn root_markers_replace_zero_and_are_read_as_ids_are() {
    let builder = || Job::complex(ComplexSettings { root: vec!["-1.0".into(), " top ".into()], ..links() });
    assert_eq!(written(builder, "id,up\n5,0\n6,top\n0,-1\n7,\n").sorted, "id,up\n6,top\n0,-1\n5,0\n7,\n");
    assert_has(&failure(builder, "id,up\n1,\ntop,1\n"), &["in:3:1:", "\"top\"", "`root = "]);
}

#[test]
fn a_null_id_is_refused_but_a_misspelt_field_is_the_better_message() {
    assert_has(&strict_failure(by_links, "id,up\n1,\n ,1\n"), &["in:3:1:", "record 2", "no value in \"id\""]);
    assert_has(&strict_failure(by_links, "[{\"idd\":1,\"up\":0},{\"idd\":2,\"up\":1}]"), &["idd"]);
}

#[test]
fn a_repeated_id_names_both_places() {
    let input = "[{\"id\":5,\"up\":0},\n {\"id\":6,\"up\":5}, {\"id\":\"5.0\",\"up\":6}]";
    assert_has(&strict_failure(by_links, input), &["in:2:19:", "record 3 has \"5\"", "record 1 on line 1"]);
}

#[test]
fn the_earliest_fault_is_shown() {
    let builder = || by_links().by("n(number)");
    assert_has(&strict_failure(builder, "id,up,n\n1,,1\n1,,2\n2,,x\n,,3\n"), &["in:3:", "on line 2"]);
    assert_has(&strict_failure(builder, "id,up,n\n1,,1\n2,,x\n1,,2\n"), &["in:3:", "\"x\""]);
    assert_has(&strict_failure(builder, "id,up,n\n1,,1\n,,2\n1,,x\n"), &["in:3:", "no value"]);
}

#[test]
fn type_name_and_variant_must_be_there() {
    let input = "__ID,__ParentID,__Sequence,__Type,__Variant\n1,0,1,,\n";
    assert_has(&failure(|| Job::complex(ComplexSettings::default()), input), &["__Name", "`links-only`"]);
}

#[test]
fn max_errors_is_the_most_that_pass() {
    let input = "id,up\n1,0\n2,3\n3,9\n";
    let allowing = |most| move || Job::complex(ComplexSettings { max_errors: Some(most), ..links() });
    assert_eq!(written(allowing(2), input).errors, "id,up\n2,3\n3,9\n");
    assert_has(&failure(allowing(1), input), &["in:4:1:", "\"9\"", "2 records", "`max-errors` allows 1"]);
}

#[test]
fn unmatched_records_need_somewhere_to_go() {
    let input = "id,up\n1,0\n2,2\n";
    let message = both_ways(by_links, |job| {
        let (mut sorted, mut reasons) = (Vec::new(), Vec::new());
        let outputs = ComplexOutputs { sorted: &mut sorted, errors: None, reasons: Some(&mut reasons) };
        let error = nestsort::complex(job, named(input), outputs).unwrap_err();
        assert!(sorted.is_empty() && reasons.is_empty());
        assert_eq!(nestsort::check(job, named(input)).unwrap_err().to_string(), error.to_string());
        format!("{error:#}")
    });
    assert_has(&message, &["in:3:1:", "names itself", "1 record is unmatched", "`errors"]);
}

#[test]
fn removing_only_the_last_record_is_a_change() {
    assert!(run(&by_links().build().unwrap(), "id,up\n1,0\n2,9\n").0.unwrap().changed());
}

#[test]
fn ids_in_the_reasons_stay_text() {
    let input = "id,up\n=1+1,@x\n-7,-7+2\n\"\t+a,\"\"b\"\"\",\"c\nd\"\n";
    let rows =
        "1,2,'=1+1,'@x,missing-parent\n2,3,-7,'-7+2,missing-parent\n3,4,\"'+a,\"\"b\"\"\",\"c\nd\",missing-parent\n";
    assert_eq!(written(by_links, input).reasons, format!("record,line,id,parent,reason\n{rows}"));
}

#[test]
fn a_record_of_many_batches_moves_whole() {
    let record = |id, up| format!("{{\"id\":{id},\"up\":{up},\"data\":[{}0]}}", "1234567,".repeat(9000));
    let [child, orphan, root] = [record(2, 1), record(3, 9), record(1, 0)];
    let input = format!("[{child},{orphan},{root}]");
    let output = both_ways(by_links, |job| run(&job.clone().with_batch_size(4096), &input).1);
    assert!(output.sorted == format!("[{root},{child}]") && output.errors == format!("[{orphan}]"));
}

#[test]
fn a_failed_write_of_the_reasons_is_an_error() {
    struct Full;
    impl Write for Full {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            Err(io::ErrorKind::StorageFull.into())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let outputs = ComplexOutputs { sorted: &mut Vec::new(), errors: None, reasons: Some(&mut Full) };
    let error = nestsort::complex(&by_links().build().unwrap(), named("id,up\n1,0\n"), outputs).unwrap_err();
    assert_eq!(error.io_kind(), Some(io::ErrorKind::StorageFull));
}

#[test]
fn a_job_of_transactions_is_refused() {
    let job = Job::builder().by("id").build().unwrap();
    assert_eq!(run(&job, "id\n1\n").0.unwrap_err().kind(), ErrorKind::Job);
}
