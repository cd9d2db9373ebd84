//! Bad records that are set aside, groups, and the output for dropped records.

use nestsort::{Dataset, ErrorCode, InputSettings, Job, Reason, SortOutputs};

use crate::model::run::{File, Setup, files, job, shown};

/// The result, the errors, the dropped records and the reasons without their header.
type Written = [String; 4];

fn run(
    setup: &Setup,
    flags: &str,
    inputs: &[File],
    sets_aside: bool,
    keeps_dropped: bool,
) -> nestsort::Result<Written> {
    let builder =
        if sets_aside && !flags.contains("max-errors") { job(flags).max_errors(u64::MAX) } else { job(flags) };
    let job = setup.job(&builder)?;
    let write = |sort: &dyn Fn(SortOutputs<'_>) -> nestsort::Result<()>| {
        let mut written = <[Vec<u8>; 4]>::default();
        let [sorted, errors, dropped, reasons] = &mut written;
        let outputs = SortOutputs::new(sorted).reasons(reasons);
        let outputs = if sets_aside { outputs.errors(errors) } else { outputs };
        sort(if keeps_dropped { outputs.dropped(dropped) } else { outputs })?;
        let mut written = written.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        written[3] = written[3].strip_prefix("file,line,record,field,value,reason\n").unwrap().to_owned();
        Ok(written)
    };
    let streamed =
        write(&|outputs| nestsort::sort_apart(&job, inputs.iter().map(|file| setup.input(file)), outputs).map(drop))?;
    if let [only] = inputs {
        let mut dataset = Dataset::from_input(&job, setup.input(only)).unwrap();
        let report = dataset.sort().unwrap();
        assert_eq!(write(&|outputs| dataset.write_outputs(outputs)).unwrap(), streamed);
        assert_eq!(dataset.unmatched().len() as u64, report.set_aside());
    }
    Ok(streamed)
}

/// The outcome, which must be the same by default and at every extreme.
#[track_caller]
fn outcome(
    extension: &str,
    flags: &str,
    inputs: &[impl AsRef<[u8]>],
    (errors, dropped): (bool, bool),
) -> Result<Written, (ErrorCode, String)> {
    let inputs = files(extension, inputs);
    let outcome = |setup| run(setup, flags, &inputs, errors, dropped).map_err(|error| (error.code(), shown(&error)));
    let (usual, extremes) = (Setup::default(), Setup::extremes(inputs.iter().map(|file| file.bytes.0.len()).sum()));
    let usual = outcome(&usual);
    extremes.iter().for_each(|setup| assert_eq!(outcome(setup), usual, "{flags}\n{setup:?}"));
    usual
}

#[track_caller]
fn assert_sets_aside(extension: &str, flags: &str, input: impl AsRef<[u8]>, [sorted, errors, reasons]: [&str; 3]) {
    assert_eq!(outcome(extension, flags, &[input], (true, false)).unwrap(), [sorted, errors, "", reasons]);
}

#[test]
fn bad_rows_leave_with_their_reasons() {
    assert_sets_aside(
        "csv",
        "--by n(number)",
        "id,n\r\na,7\r\nb,=1+x\r\nc,2\r\nd,x,slipped\r\ne,\"3,400\"",
        [
            "id,n\r\nc,2\r\na,7",
            "id,n\r\nb,=1+x\r\nd,x,slipped\r\ne,\"3,400\"",
            "1.csv,3,2,n,'=1+x,invalid-value\n1.csv,5,4,,,malformed\n1.csv,6,5,n,\"3,400\",ambiguous-value\n",
        ],
    );
}

#[test]
fn a_line_that_is_no_json_leaves_whole() {
    for bad in
        ["{\"n\":2,\"na", "{\"n\":[{\"a\":", "{\"n\":1} x", "{\"n\":1}{\"n\":2}", "n=1", "7 8", "tru", "]", "\"a"]
    {
        for end in ["\n", "\r\n"] {
            let (sorted, errors) = (format!("{{\"n\":1}}{end}{{\"n\":3}}"), bad.to_owned());
            let middle = format!("{{\"n\":3}}{end}{bad}{end}{{\"n\":1}}{end}");
            let expected = [&(sorted.clone() + end)[..], &(errors.clone() + end), "1.jsonl,2,2,,,malformed\n"];
            assert_sets_aside("jsonl", "--by n(integer)", middle, expected);
            let last = format!("{{\"n\":3}}{end}{{\"n\":1}}{end}{bad}");
            assert_sets_aside("jsonl", "--by n(integer)", last, [&sorted, &errors, "1.jsonl,3,3,,,malformed\n"]);
        }
    }
}

#[test]
fn a_line_may_be_cut_inside_a_character_but_a_file_must_be_utf8() {
    let expected = ["1\n2\n", "\"caf\u{fffd}\n", "1.jsonl,2,2,,,malformed\n"];
    assert_sets_aside("jsonl", "--by .(integer)", b"2\n\"caf\xc3\n1\n", expected);
    let refused = outcome("jsonl", "--by .(text)", &[b"\"caf\xe9 \"\n"], (true, false));
    assert_eq!(refused.unwrap_err().0, ErrorCode::BadEncoding);
}

#[test]
fn a_fault_at_the_end_of_a_huge_record_sets_all_of_it_aside_as_it_was() {
    let lines: String = (0..20_000).rev().map(|line| format!("<l>{line},5</l>")).collect();
    let bad = format!("<o>{lines}<l>x</l></o>");
    // The decimal commas of the bad record do not clash with the points of the sound one.
    assert_sets_aside(
        "xml",
        "--at r/o --at r/o/l --by .(number)",
        format!("<r>{bad}<o><l>2.5</l><l>1.5</l></o></r>"),
        ["<r><o><l>1.5</l><l>2.5</l></o></r>", &format!("<r>{bad}</r>"), "1.xml,1,1,.,x,invalid-value\n"],
    );
}

#[test]
fn every_output_is_well_formed_when_its_first_places_are_emptied() {
    let flags = "--at a/l --by .(integer)";
    let expected = [r#"{"a":[{"l":[]},{"l":2},{"l":[]}]}"#, r#"{"a":[{"l":"x"},{"l":[]},{"l":["y"]}]}"#];
    let written = outcome("json", flags, &[r#"{"a":[{"l":"x"},{"l":2},{"l":["y"]}]}"#], (true, false)).unwrap();
    assert_eq!(written[..2], expected);
    assert_sets_aside("json", "--by n(integer)", "{\"n\":1}\n", ["{\"n\":1}\n", "[]", ""]);
    assert_sets_aside("csv", "--no-header --by #1(integer)", "x\n", ["", "x\n", "1.csv,1,1,#1,x,invalid-value\n"]);
}

#[test]
fn a_header_row_goes_with_all_of_its_details() {
    assert_sets_aside(
        "csv",
        "--type-column 1 --at H --at H/D --by #2(integer) --at T",
        "H,a\nD,2\nD,x\nD,1\nH,b\nD,4\nD,3\nT\n",
        ["H,b\nD,3\nD,4\nT\n", "H,a\nD,2\nD,x\nD,1\n", "1.csv,3,1,#2,x,invalid-value\n"],
    );
}

#[test]
fn the_xml_root_is_never_the_record_that_leaves() {
    let expected = ["<r><l>1</l></r>", "<r><l>x</l></r>", "1.xml,1,1,.,x,invalid-value\n"];
    assert_sets_aside("xml", "--at r --at r/l --by .(integer)", "<r><l>x</l><l>1</l></r>", expected);
}

#[test]
fn joined_inputs_share_their_errors_and_dropped_records() {
    let inputs = ["k,n\nb,1\na,x\n", "k,n\na,y\nb,2\na,3\n"];
    let written = outcome("csv", "--group-by k(text) --by n(integer,d) --limit 1", &inputs, (true, true)).unwrap();
    let reasons = "1.csv,3,2,n,x,invalid-value\n2.csv,2,1,n,y,invalid-value\n";
    assert_eq!(written, ["k,n\na,3\nb,2\n", "k,n\na,x\na,y\n", "k,n\nb,1\n", reasons]);
}

#[test]
fn dropped_records_are_sorted_inside_and_out() {
    let input = r#"[{"k":2,"l":[2,1]},{"l":[]},{"k":1,"l":[4,3]},{"k":2,"l":[6,5]},{"l":[0]},{"k":1,"l":[8,7]}]"#;
    let written = outcome("json", "--group-by k(integer) --limit 1 --at l --by .", &[input], (false, true)).unwrap();
    assert_eq!(written[0], r#"[{"l":[]},{"l":[0]},{"k":1,"l":[3,4]},{"k":2,"l":[1,2]}]"#);
    assert_eq!(written[2], r#"[{"k":1,"l":[7,8]},{"k":2,"l":[5,6]}]"#);
}

#[test]
fn what_would_lose_a_record_is_refused() {
    let code = |extension, flags, input: &str, outputs| outcome(extension, flags, &[input], outputs).unwrap_err().0;
    assert_eq!(code("json", "--at l --by . --limit 1", r#"[{"l":[1,2]}]"#, (false, true)), ErrorCode::InvalidCall);
    assert_eq!(code("json", "--by .", "[1]", (true, false)), ErrorCode::InvalidJob);
    assert_eq!(code("json", "--group-by . --limit 1", "[1]", (false, false)), ErrorCode::InvalidJob);
    assert_eq!(code("json", "--by .(integer)", "[1,", (true, false)), ErrorCode::Malformed);
    assert_eq!(code("json", "--by m(integer)", r#"[{"n":1}]"#, (true, false)), ErrorCode::FieldNotFound);
    assert_eq!(
        code("json", "--by .(integer) --max-errors 1", r#"["x",1,"y"]"#, (true, false)),
        ErrorCode::TooManyErrors
    );
    assert_eq!(code("json", "--by .(integer) --max-errors 9", r#"["x"]"#, (false, false)), ErrorCode::InvalidValue);
}

#[test]
fn a_dataset_gives_its_bad_records_and_does_not_lose_them() {
    let job = job("--by n(integer)").max_errors(5).build().unwrap();
    let mut dataset = Dataset::read(&job, "id,n\na,2\nb,x\nc,1\n").unwrap();
    dataset.sort().unwrap();
    let ids: Vec<_> = dataset.records().map(|record| record.field("id").unwrap()).collect();
    assert_eq!(ids, [Some("c"), Some("a")]);
    let bad: Vec<_> = dataset.unmatched().map(|(record, reason)| (record.bytes(), reason)).collect();
    assert_eq!(bad, [(&b"b,x"[..], Reason::InvalidValue)]);
    assert_eq!(dataset.write(Vec::new()).unwrap_err().code(), ErrorCode::Unmatched);
}

#[test]
fn a_fault_before_a_malformed_line_still_stops_the_run() {
    let input = files("jsonl", &["{\"a\":[{\"x\":1}]}\n{\"k\":\n{\"k\":2}\n"]);
    let error = run(&Setup::default(), "--at a --by x(number) --at * --by x(number)", &input, true, false).unwrap_err();
    assert_eq!((error.code(), error.place().unwrap().line), (ErrorCode::AmbiguousList, 1));
}

#[test]
fn an_output_without_records_cannot_be_malformed_xml() {
    let error = run(&Setup::default(), "--by .", &files("xml", &["<r>]]<i>1</i>></r>"]), false, true).unwrap_err();
    assert_eq!((error.code(), error.hint()), (ErrorCode::Malformed, Some("write this > as &gt;")));
}

#[test]
fn a_value_that_waits_for_later_input_is_named_on_its_own_line() {
    let typed = InputSettings { type_column: Some(1), ..Default::default() };
    let rows = Job::builder().input(typed).at("H").by("D[-1]/#2(number)").at("H/D").at("H/L");
    let nested = |key: &str| Job::builder().at("r/o").by(key);
    let xml = "<r>\n<o><p>\n<v>n/a</v>\n<n>x</n>\n</p>\n<q/>\n</o>\n<o/></r>";
    let json = "{\"r\":{\"o\":[{\n\"p\":[{\n\"v\":\"n/a\",\n\"n\":\"x\"\n}\n]\n},{}]}}";
    let mut cases = vec![(rows, "in.csv", "H,1\nD,1\nD,n/a\nL,1\nL,2\nH,2\n")];
    for key in ["p[-1]/v(number)", "p[n=x]/v(number)", "p[n!=y]/v|q(number)"] {
        cases.extend([(nested(key), "in.xml", xml), (nested(key), "in.json", json)]);
    }
    for (job, name, input) in cases {
        for batch_size in 1..=input.len() {
            let setup = Setup::batches(batch_size, 2);
            let error = setup.sort(&job, &[File::new(name, input)]).unwrap_err();
            assert_eq!((error.code(), error.place().unwrap().line), (ErrorCode::InvalidValue, 3), "{error}");
        }
    }
}

#[test]
fn of_two_values_that_waited_the_reason_is_the_first() {
    let input = "<r><o>\n<a><v>early</v></a>\n<b><v>late</v></b>\n<c>last</c><p/><p/>\n</o></r>";
    for key in ["b[-1]/v(number);a[-1]/v(number)", "c(number);a[-1]/v(number)"] {
        for batch_size in 1..=input.len() {
            let flags = format!("--at r/o --by {key}");
            let [.., reasons] =
                run(&Setup::batches(batch_size, 2), &flags, &files("xml", &[input]), true, false).unwrap();
            assert!(reasons.contains(",2,1,a[-1]/v,early,"), "{key} in batches of {batch_size}: {reasons}");
        }
    }
}
