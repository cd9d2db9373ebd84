//! Jobs built as flags build them.

use nestsort::{ComplexSettings, ErrorKind, Format, InputSettings, Job, JobBuilder, RecordOrdering};

fn at(path: &str) -> JobBuilder {
    Job::builder().at(path)
}

fn by(keys: &str) -> JobBuilder {
    Job::builder().by(keys)
}

fn typed_rows() -> InputSettings {
    InputSettings { type_column: Some(1), ..InputSettings::default() }
}

fn joined() -> InputSettings {
    InputSettings { record_ordering: Some(RecordOrdering::AllRecords), ..InputSettings::default() }
}

#[test]
fn sound_jobs_are_accepted() {
    for builder in [
        at("Orders/Order").named("Order").by("Customer;Total(d)").at("Orders/Order/Line").by("Qty(d)").by("Sku;"),
        by("price(min);price(max);name(ignore-case);name"),
        by("a(zone=UTC);b(decimal=comma);c(locale=fr);d(order=x|y);e(count)").unique(),
        Job::builder().limit(1),
        Job::builder().input(joined()),
        at("r/o").input(joined()),
        at("H").by("#2").at("H/D").by("#3").at("T").input(typed_rows()),
        at("r/o").by("l/x(max);l[@k=v]/x;note(text);m[1]").at("r/o/l").by("x"),
        at("r/o").by("l/x[1]").at("r/o/l").by("y"),
        at("r/o").by("*/x(max);//y(min)").at("r/o/l").limit(1),
        at("//item").by("name(text);.(text)").limit(2),
    ] {
        builder.build().unwrap();
    }
}

#[test]
fn each_mistake_says_what_to_type() {
    let headless = InputSettings { header: Some(false), ..InputSettings::default() };
    for (builder, says) in [
        (Job::builder(), "--by"),
        (by("id").at("lines"), "--at lines has nothing to do"),
        (at("a").optional(), "--at a has nothing to do"),
        (at("H").input(typed_rows()), "do nothing"),
        (at("a").by("x").at("a").by("y"), "opened twice"),
        (at("a").by("x").at("/ 'a'").by("y"), "both have the path"),
        (at("a[1]").by("x"), "square brackets"),
        (at("a/@id").by("x"), "\"@id\""),
        (at("#2").by("x"), "\"#2\""),
        (at("a/").by("x"), "name is missing"),
        (at("H/*").by("#2").input(typed_rows()), "--type-column"),
        (by("#2").input(typed_rows()), "H/D"),
        (by("name").input(headless.clone()), "#2"),
        (by("#1").input(InputSettings { format: Some(Format::Json), ..headless }), "--no-header"),
        (by("Net (EUR)"), "\"Net (EUR)\""),
        (by("k(r)"), "desc"),
        (by("k(binary)"), "key-binary"),
        (by("k(invalid=null)"), "invalid"),
        (by("n").unique(), "n(number)"),
        (by("n(auto)").unique(), "n(number)"),
        (Job::builder().unique(), "add --by"),
        (by("n").limit(0), "--limit must be at least 1"),
        (Job::complex(ComplexSettings::default()).limit(1), "takes no"),
        (Job::complex(ComplexSettings::default()).at("a").at("b"), "one list"),
        (Job::complex(ComplexSettings { id: Some("__ParentID".into()), ..ComplexSettings::default() }), "two fields"),
    ] {
        let error = builder.build().unwrap_err();
        assert_eq!((error.kind(), error.problems().len()), (ErrorKind::Job, 1), "{error}");
        assert!(crate::model::run::shown(&error).contains(says), "{error}");
        assert!(!error.message().replace("-->", "").contains("--"), "the library names a flag: {error}");
    }
}

#[test]
fn a_key_that_the_job_itself_would_change_is_refused() {
    for (builder, says) in [
        (at("r/o").by("l[1]").at("r/o/l").by("."), "a position"),
        (at("r/o").by("l[2]/x").at("r/*/l").by("x"), "a position"),
        (at("//item").by("item[1]/x"), "a position"),
        (by("lines[1]/x").at("lines").by("x"), "a position"),
        (by("a/lines[1]").at("//lines").by("."), "a position"),
        (at("r/o").by(".(text)").at("r/o/l").by("x"), "text around"),
        (at("r/o").by("ls(ignore-case)").at("r/o/ls//l").limit(1), "text around"),
        (at("r/o").by("l/x(sum)").at("r/o/l").limit(1), "cuts"),
        (by("l(count)").at("l").by(".(text)").unique(), "cuts"),
        (by("a[tag=x]/v").at("a/tag").limit(1), "cuts"),
    ] {
        let error = builder.build().unwrap_err();
        assert!(error.problems().len() == 1 && error.message().contains(says), "{error}");
    }
}

#[test]
fn a_caret_points_into_a_bad_key() {
    let error = by("name;age(d,nulls=middle)").build().unwrap_err();
    let lines: Vec<_> = error.message().lines().collect();
    let shown = lines.iter().position(|line| line.contains("name;age")).unwrap();
    assert_eq!(lines[shown + 1].find('^'), lines[shown].find("middle"), "{error}");
}

#[test]
fn a_choice_is_read_from_its_word() {
    assert_eq!("first-record".parse::<RecordOrdering>().unwrap(), RecordOrdering::FirstRecord);
    assert!("jsnol".parse::<Format>().unwrap_err().message().contains("did you mean jsonl?"));
}
