//! Job files: what is accepted, and how each mistake is reported.

use std::fs;

use nestsort::ProblemCode::{self, *};
use nestsort::{
    ComplexSettings, Error, ErrorKind, FieldSpec, InputSettings, Job, JobSpec, Nesting, Overrides, Resources, Size,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const KEY: &str = "transactions.A.fields.x = { sort-key = 1, type = 'text' }\n";

const FULL: &str = r#"#:schema ../schemas/job.schema.json
[input]
format = "csv"
encoding = "windows-1252"
delimiter = "tab"
null = ["NULL"]

[resources]
memory = "1.5G"
threads = 2

[transactions.Line]
parent = "Order"
limit = 3
fields.Qty = { sort-key = 1, type = "long", direction = "d" }

[transactions.Order]
path = "Orders/Order"

[transactions.Order.fields]
Customer = { sort-key = 2, type = "text", trim = true, locale = "de" }
"Net (EUR)" = { sort-key = 1, type = "decimal", nulls = "last" }
Scan = { type = "binary" }
"#;

fn places(error: &Error) -> Vec<(ProblemCode, u64, u64)> {
    assert_eq!(error.kind(), ErrorKind::Job);
    error.problems().iter().map(|problem| (problem.code, problem.line.unwrap(), problem.column.unwrap())).collect()
}

fn codes(error: &Error) -> Vec<ProblemCode> {
    error.problems().iter().map(|problem| problem.code).collect()
}

#[test]
fn toml_json_and_code_are_one_model() {
    let spec: JobSpec = toml::from_str(FULL).unwrap();
    let json = serde_json::to_string_pretty(&JobSpec { json_schema: Some("job.schema.json".into()), ..spec.clone() });
    let jobs = [
        Job::from_toml(FULL),
        Job::from_toml(&toml::to_string(&spec).unwrap()),
        Job::from_json(&json.unwrap()),
        Job::new(spec),
    ];
    for job in jobs.map(Result::unwrap) {
        assert_eq!(job.resources().memory, Some(Size(3 << 29)));
        assert_eq!(job.input().delimiter.unwrap().byte(), b'\t');
    }
}

#[test]
fn a_gap_is_shown_under_its_line_with_the_mend() {
    let job = "[transactions.Order.fields]\n\
               a = { sort-key = 1, type = 'text' }\n\
               b = { sort-key = 2, type = 'text' }\n\
               late = { sort-key = 4, type = 'text' }\n";
    let report = "\
<job>:4:21: error[key-gap]: sort key 3 is missing from \"Order\"
  |
4 | late = { sort-key = 4, type = 'text' }
  |                     ^
help: renumber \"late\" from 4 to 3";
    assert_eq!(Job::from_toml(job).unwrap_err().to_string(), report);
}

#[test]
fn all_problems_come_at_once_in_the_order_of_the_file() {
    let job = "[resources]\n\
               threads = 0\n\
               [transactions.Order.fields]\n\
               a = { sort-key = 1 }\n\
               b = { sort-key = 1, type = 'binary' }\n\
               c = { sort-key = 5, type = 'text', trimm = true, nulls = 'mid' }\n\
               [transactions.Line]\n\
               parent = 'Ordr'\n";
    let expected = [
        (BadValue, 2, 11),
        (KeyUntyped, 4, 1),
        (KeyDuplicate, 5, 18),
        (KeyBinary, 5, 28),
        (KeyGap, 6, 18),
        (UnknownSetting, 6, 36),
        (BadValue, 6, 58),
        (UnknownParent, 8, 10),
    ];
    for text in [job.to_owned(), format!("\u{feff}{}", job.replace('\n', "\r\n"))] {
        let error = Job::from_toml(&text).unwrap_err();
        assert_eq!(places(&error), expected);
        assert_eq!(&text[error.problems()[5].span.clone().unwrap()], "trimm");
        for mend in ["did you mean trim?", "did you mean \"Order\"?", "\"b\" from 1 to 2, \"c\" from 5 to 3"] {
            assert!(error.message().contains(mend), "{error}");
        }
    }
}

#[test]
fn json_problems_have_places_and_mends_in_json() {
    let job = "{\"transactions\": {\"É\": {\"fields\": {\n  \"é\": {\"sort-key\": 1}, \"é\": {}\n}}}}";
    let error = Job::from_json(job).unwrap_err();
    assert_eq!(places(&error), [(KeyUntyped, 2, 3), (Syntax, 2, 25)]);
    assert!(error.message().contains("add \"type\": \"text\""), "{error}");
    assert_eq!(places(&Job::from_json("{\n \"input\": {,}\n}").unwrap_err()), [(Syntax, 2, 12)]);
}

#[test]
fn one_mistake_is_one_problem() {
    let field = |settings: &str| format!("transactions.A.fields.x = {{ {settings} }}");
    let key = |settings: &str| field(&format!("sort-key = 1, {settings}"));
    let with_key = |line: &str| format!("{KEY}{line}");
    for (job, code, says) in [
        (String::new(), NoKeys, "add a transaction"),
        (field("type = 'text'"), NoKeys, "sort-key = 1"),
        (field("sort_key = 1, type = 'text'"), UnknownSetting, "did you mean sort-key?"),
        (field("sort-key = '1', type = 'text'"), BadValue, "without quotes"),
        (field("sort-key = -1, type = 'text'"), BadValue, "not negative"),
        (field("sort-key = 1.5, type = 'text'"), BadValue, "1.5 does not fit"),
        (key("type = 'txet'"), BadValue, "did you mean text?"),
        (key("type = 3"), BadValue, "\"natural\""),
        (key("typ = 'text'"), UnknownSetting, "did you mean type?"),
        (key("zone = 'UTC'"), KeyUntyped, "type = \"datetime\""),
        (key("invalid = 'null'"), KeyUntyped, "type = "),
        (key("type = 'auto', invalid = 'null'"), BadValue, "invalid"),
        (key("type = 'text', locale = '!'"), BadValue, "locale"),
        (key("type = 'date', zone = 'Mars/Olympus'"), BadValue, "Mars/Olympus"),
        (key("type = 'text', order = 'a|b'"), BadValue, "a list"),
        (key("type = 'text', path = 'a[0]'"), BadValue, "from 1"),
        (key("type = 'text', path = '/a'"), BadValue, "leading /"),
        (with_key("transactions.A.fields.y = { locale = '!' }"), BadValue, "locale"),
        ("transactions.A.fields.x = 1".into(), BadValue, "a table"),
        ("transactions.A.fields = ['x']".into(), BadValue, "a table"),
        ("[[transactions]]\npath = 'a'".into(), BadValue, "a table"),
        ("[transaction.A]".into(), UnknownSetting, "did you mean transactions?"),
        (with_key("transactions.A.limit = 0"), BadValue, "at least 1"),
        (with_key("transactions.A.parent = 'A'"), ParentCycle, "\"A\" -> \"A\""),
        (with_key("transactions.B.path = '/A'"), BadValue, "both have the path"),
        (with_key("transactions.B = { parent = 'A', path = '.' }"), BadValue, "both have the path"),
        (with_key("transactions.B = { parent = 'A', path = '/b' }"), BadValue, "leading /"),
        (with_key("transactions.B.unique = true"), BadValue, "has none"),
        (with_key("transactions.x = { parent = 'A', limit = 1 }"), BadValue, "second sort"),
        (with_key("resources.memory = '5 parsecs'"), BadValue, "512M"),
        (with_key("resources.max-temp-files = 1"), BadValue, "at least 2"),
        (with_key("input.delimiter = '||'"), BadValue, "one ASCII character"),
        (with_key("input.encoding = 'klingon'"), BadValue, "klingon"),
        (with_key("input = { format = 'xml', skip = 1 }"), BadValue, "only for csv"),
        (with_key("[complex]"), BadValue, "no transactions"),
        (with_key(KEY), Syntax, "given twice"),
        (key("type = text"), Syntax, "goes in quotes"),
        (with_key(r#"resources.temp-dir = "C:\spill""#), Syntax, "single quotes"),
        (with_key("oops"), Syntax, "not TOML"),
        ("#".repeat((1 << 20) + 1), Syntax, "1 MiB"),
    ] {
        let error = Job::from_toml(&job).unwrap_err();
        assert!(matches!(places(&error)[..], [(found, ..)] if found == code), "{error}");
        let problem = &error.problems()[0];
        assert!(problem.hint.iter().chain([&problem.message]).any(|text| text.contains(says)), "{error}");
    }
}

#[test]
fn a_report_stays_short_and_printable() {
    let members: Vec<_> = (0..5000).map(|number| format!("\"\\u001b[2J\u{202e}{number}\": 1")).collect();
    let error = Job::from_json(&format!("{{\"input\": {{{}}}}}", members.join(","))).unwrap_err();
    assert_eq!(codes(&error).iter().filter(|&&code| code == UnknownSetting).count(), 5000);
    assert!(error.message().len() < 100_000 && !error.message().contains(['\u{1b}', '\u{202e}']));
}

#[test]
fn deep_jobs_are_refused() {
    assert_eq!(codes(&Job::from_json(&"[".repeat(100_000)).unwrap_err()), [Syntax]);
    assert_eq!(codes(&Job::from_toml(&format!("a = {}", "[".repeat(100_000))).unwrap_err()), [Syntax]);
    assert_eq!(codes(&Job::from_toml(&format!("{}a = 1", "a.".repeat(100_000))).unwrap_err()), [Syntax]);
    let chain: String = (1..3000).map(|depth| format!("transactions.A{depth}.parent = 'A{}'\n", depth - 1)).collect();
    let error = Job::from_toml(&format!("transactions.A0.limit = 1\n{chain}")).unwrap_err();
    assert!(codes(&error) == [BadValue] && error.message().contains("1000 levels"), "{error}");
}

#[test]
fn flags_lie_over_the_file_and_defaults_under_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("job.toml");
    let file = "resources = { threads = 0, memory = 5, temp-dir = 'spill' }\ninput = { null = ['-'], skip = 1 }";
    fs::write(&path, format!("{KEY}{file}")).unwrap();
    let threads = |threads| Resources { threads: Some(threads), ..Resources::default() };
    let mut overrides = Overrides {
        max_errors: None,
        input: InputSettings { null: vec!["n/a".into()], ..InputSettings::default() },
        resources: threads(2),
        default_resources: Resources { memory: Some(Size(9)), max_records: Some(7), ..threads(3) },
        complex: None,
    };
    let job = Job::from_file_with(&path, &overrides).unwrap();
    let temp_dir = Some(folder.path().join("spill"));
    assert_eq!(*job.resources(), Resources { memory: Some(Size(5)), max_records: Some(7), temp_dir, ..threads(2) });
    assert_eq!((&job.input().null[..], job.input().skip), (&["n/a".to_owned()][..], Some(1)));

    overrides.resources = threads(1_000_000);
    let error = Job::from_file_with(&path, &overrides).unwrap_err();
    assert_eq!((codes(&error), error.problems()[0].line), (vec![BadValue], None));
}

#[test]
fn a_file_is_recognised_by_its_bom_and_first_character() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("job");
    assert_eq!(Job::from_file(&path).unwrap_err().kind(), ErrorKind::System);
    let json = "\u{feff} {\"transactions\": {\"é\": {\"limit\": 1}}}\r\n";
    for bytes in [json.as_bytes().to_vec(), json.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        fs::write(&path, bytes).unwrap();
        assert!(!Job::from_file(&path).unwrap().is_complex());
    }
    fs::write(&path, b"[transactions]\n# caf\xe9\n").unwrap();
    assert_eq!(places(&Job::from_file(&path).unwrap_err()), [(Syntax, 2, 6)]);
}

#[test]
fn a_complex_schema_is_found_beside_its_job_and_checked() {
    let folder = tempfile::tempdir().unwrap();
    let (job, schema) = (folder.path().join("job.toml"), folder.path().join("shape.toml"));
    fs::write(&job, "[complex]\nschema = 'shape.toml'\n").unwrap();
    assert_eq!(Job::from_file(&job).unwrap_err().kind(), ErrorKind::System);

    fs::write(&schema, "roots = ['Order']\n[children]\nOrder = ['Line']\n").unwrap();
    assert!(Job::from_file(&job).unwrap().is_complex());
    assert_eq!(Nesting::from_file(&schema).unwrap().children["Order"], ["Line"]);

    fs::write(&schema, "root = ['Order']\n[children]\nOrder = 'Line'\n").unwrap();
    let error = Job::from_file(&job).unwrap_err();
    assert_eq!(places(&error), [(UnknownSetting, 2, 10), (BadValue, 2, 10)]);
    assert!(error.message().contains("shape.toml:3:9"), "{error}");
    let flags = Job::complex(ComplexSettings { schema: Some(schema.clone()), ..ComplexSettings::default() });
    assert_eq!(places(&flags.build().unwrap_err()), [(UnknownSetting, 1, 1), (BadValue, 3, 9)]);

    fs::write(&schema, "[children]\n").unwrap();
    assert_eq!(places(&Nesting::from_file(&schema).unwrap_err()), [(BadValue, 1, 1)]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn a_numbering_is_accepted_exactly_when_it_runs_from_one(numbers in prop::collection::vec(0..5u64, 0..6)) {
        let mut spec: JobSpec = toml::from_str("transactions.A.limit = 1").unwrap();
        let text: FieldSpec = toml::from_str("type = 'text'").unwrap();
        for (index, &sort_key) in numbers.iter().enumerate() {
            spec.transactions[0].fields.insert(format!("f{index}"), FieldSpec { sort_key, ..text.clone() });
        }
        let uses = |number| numbers.iter().filter(|&&other| other == number).count();
        let keys = (numbers.len() - uses(0)) as u64;
        let highest = numbers.iter().copied().max().unwrap_or(0);
        for job in [
            Job::from_toml(&toml::to_string(&spec).unwrap()),
            Job::from_json(&serde_json::to_string(&spec).unwrap()),
            Job::new(spec),
        ] {
            prop_assert_eq!(job.is_ok(), (1..=keys).all(|number| uses(number) == 1));
            let codes = job.err().as_ref().map(codes).unwrap_or_default();
            prop_assert_eq!(codes.contains(&KeyGap), (1..=highest).any(|number| uses(number) == 0));
            prop_assert_eq!(codes.contains(&KeyDuplicate), (1..=highest).any(|number| uses(number) > 1));
        }
    }

    #[test]
    fn every_problem_of_a_damaged_job_has_a_place(
        is_json: bool,
        at: prop::sample::Index,
        removed in 0..12usize,
        inserted in "[\\[\\]{}\"'=.,:#é\u{301}\t\r\n 0a\\\\]{0,3}",
    ) {
        let spec: JobSpec = toml::from_str(FULL).unwrap();
        let mut text = if is_json { serde_json::to_string_pretty(&spec).unwrap() } else { FULL.to_owned() };
        let at = at.index(text.len());
        text.replace_range(at..text.len().min(at + removed), &inserted);
        if let Err(error) = if is_json { Job::from_json(&text) } else { Job::from_toml(&text) } {
            prop_assert!(!places(&error).is_empty());
            prop_assert!(error.problems().iter().all(|problem| text.get(problem.span.clone().unwrap()).is_some()));
        }
    }
}

#[test]
fn a_problem_spans_whole_characters() {
    for text in ["{\"a\": \"é", "{\"a\": \"\\ué\"}", "{\"a\": \"é\\é\"}"] {
        let error = Job::from_json(text).unwrap_err();
        assert!(text.get(error.problems()[0].span.clone().unwrap()).is_some(), "{text}");
    }
}
