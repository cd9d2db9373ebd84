//! What holds for all values of a key, through whole runs and at any size of batch.

use std::fs;

use nestsort::{Dataset, Error, ErrorCode, Input, Job, PartSummary, Report};

/// The outcome, checked to be the same wherever the input is cut.
fn sort(job: &Job, input: &str) -> Result<(String, Report), Error> {
    let run = |job: &Job| {
        let mut output = Vec::new();
        let report = nestsort::sort(job, input.as_bytes(), &mut output)?;
        Ok((String::from_utf8(output).unwrap(), report))
    };
    let shown = |outcome: &Result<(String, Report), Error>| match outcome {
        Ok((output, report)) => format!("{output} {:?}", report.invalid),
        Err(error) => format!("{error:#}"),
    };
    let whole = run(job);
    for size in [1, 7, 23] {
        assert_eq!(shown(&run(&job.clone().with_batch_size(size))), shown(&whole));
    }
    whole
}

fn by(keys: &str) -> Job {
    Job::builder().by(keys).build().unwrap()
}

#[test]
fn a_verdict_has_its_code_record_and_value() {
    for (keys, input, code, record, value) in [
        ("v", "v,n\nMay,1\nMay,2\nJune,3\nJuly,4\n", ErrorCode::AmbiguousValue, Some(3), "June"),
        ("v", "v,n\n$5,1\n6,2\n7 USD,3\n8 CAD,4\n", ErrorCode::MixedValues, Some(4), "8 CAD"),
        ("v", "v;n\n950;1\n6.200;2\n", ErrorCode::AmbiguousValue, Some(2), "6.200"),
        ("v", "v,n\n3.10,1\n3.12,2\n3.9,3\n", ErrorCode::AmbiguousValue, None, "3.10"),
        ("v(number,invalid=null)", "v,n\nten,1\nten,2\ntwo,3\n", ErrorCode::InvalidValue, Some(3), "two"),
        ("v(default=none)", r#"[{"v":1},{"w":[2,3]},{"v":2}]"#, ErrorCode::MixedValues, Some(2), "none"),
        ("v(integer,invalid=null)", "v,n\n950,1\n6.200,2\n", ErrorCode::AmbiguousValue, Some(2), "6.200"),
    ] {
        let error = sort(&by(keys), input).unwrap_err();
        assert_eq!(
            (error.code(), error.record(), error.field(), error.value()),
            (code, record, Some("v"), Some(value))
        );
        assert!(error.hint().is_some() && error.place().is_some(), "{error}");
        assert_eq!(Dataset::read(&by(keys), input.as_bytes()).unwrap_err().message(), error.message());
    }
}

#[test]
fn one_name_at_the_end_makes_months_names() {
    assert_eq!(sort(&by("."), r#"["May","April","June","Bob"]"#).unwrap().0, r#"["April","Bob","June","May"]"#);
}

#[test]
fn invalid_values_are_counted_for_each_key() {
    let job = Job::builder().by("a(number,invalid=null)").at("l").by(".(date,invalid=null,optional)").build().unwrap();
    let (_, report) = sort(&job, r#"[{"a":"n/a","l":["x","y"]},{"a":5},{"a":"?","l":["z"]},{"a":null}]"#).unwrap();
    let counts: Vec<_> =
        report.invalid.iter().map(|key| (&*key.transaction, &*key.field, key.count, &*key.first)).collect();
    assert_eq!(counts, [(".", "a", 2, "n/a"), ("l", ".", 3, "x")]);
    assert_eq!(report.notices()[0].message, "sorted 2 invalid values of field a as null, such as \"n/a\"");
}

#[test]
fn parts_are_judged_as_a_whole() {
    let judge = |keys: &str, parts: &[&str]| {
        let mut whole = PartSummary::default();
        for (index, part) in parts.iter().enumerate() {
            let input = Input::reader(format!("part-{index}"), part.as_bytes());
            let (_, summaries) = nestsort::emit_keys_of_part(&by(keys), [input], Vec::new()).unwrap();
            whole.merge(&serde_json::from_str(&serde_json::to_string(&summaries).unwrap()).unwrap()).unwrap();
        }
        whole.judge(&by(keys)).map_err(|error| error.to_string())
    };
    let marks = "part-1:1:1: record 1, field .: \"2,5\" and \"1.5\" (part-0, line 2) show different decimal marks";
    assert_eq!(judge(".(number)", &["1\n\"1.5\"\n", "\"2,5\"\n"]), Err(marks.into()));
    // Alone, the first part would be refused.
    assert_eq!(judge(".(number)", &["\"$6.200\"\n\"$950\"\n", "\"$1.5\"\n"]), Ok(()));
    assert_eq!(judge(".(number,invalid=null)", &["\"a\"\n\"b\"\n", "1\n"]), Ok(()));
    assert!(judge(".(number,invalid=null)", &["\"a\"\n", "\"b\"\n"]).is_err());
    // No part has both fields.
    let parts = ["{\"price\":1}\n", "{\"qty\":1}\n"];
    assert_eq!(judge("price(number);qty(number)", &parts), Ok(()));
    let misspelt = judge("price(number);qtty(number)", &parts).unwrap_err();
    assert!(
        misspelt.starts_with("part-0:1:1: ") && misspelt.contains("qtty") && misspelt.contains("qty"),
        "{misspelt}"
    );
}

#[test]
fn an_order_file_starts_at_the_folder_of_its_job() {
    let folder = tempfile::tempdir().unwrap();
    let (job, order) = (folder.path().join("job.toml"), folder.path().join("ids.txt"));
    let text = "[transactions.Id]\npath = '.'\nfields.'.' = { sort-key = 1, type = 'text', order-file = 'ids.txt' }";
    fs::write(&job, text).unwrap();
    let far: String = (0..300).rev().map(|number| format!("{number}\n")).collect();
    fs::write(&order, format!("\u{feff}z\r\n\r\n{far}last")).unwrap();
    let sorted = sort(&Job::from_file(&job).unwrap(), r#"["a","last",0,299,"z",1]"#).unwrap().0;
    assert_eq!(sorted, r#"["z",299,1,0,"last","a"]"#);
    for (content, says) in [
        (&b"a\nb\na\n"[..], "twice (line 3)"),
        (b"a\n\xe9\n", "not UTF-8 in line 2"),
        (b"a\rb\r", "CR"),
        (b"a\nb \n", "blanks around the text of line 2"),
        (b" \n", "is empty"),
    ] {
        fs::write(&order, content).unwrap();
        assert!(Job::from_file(&job).unwrap_err().problems()[0].message.contains(says), "{says}");
    }
}
