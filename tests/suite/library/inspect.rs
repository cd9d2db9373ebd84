//! `inspect`: the tree that it draws, and the job that it prints.

use std::io::Read;
use std::path::Path;

use nestsort::{Error, ErrorKind, Format, Input, InputSettings, Job, Outline, ProblemCode};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

fn outline_with(settings: &InputSettings, name: &str, data: &[u8]) -> Result<Outline, Error> {
    nestsort::inspect(settings, Input::reader(name, data))
}

fn outline(name: &str, data: impl AsRef<[u8]>) -> Outline {
    outline_with(&InputSettings::default(), name, data.as_ref()).unwrap()
}

fn sort(job: &Job, name: &str, data: &[u8]) -> Result<Vec<u8>, Error> {
    let mut sorted = Vec::new();
    nestsort::sort_inputs(job, [Input::reader(name, data)], &mut sorted).map(|_| sorted)
}

/// Numbers each field of the printed job in turn, and returns what each of those jobs makes of the data.
fn sorted_by_each(outline: &Outline, name: &str, data: impl AsRef<[u8]>) -> Vec<Vec<u8>> {
    let lines: Vec<_> = outline.to_job().lines().filter(|line| !line.starts_with('#')).map(str::to_owned).collect();
    // The type of the first row is always a possible parent.
    let first = format!("parent = {:?}", outline.transactions()[0].name);
    let (printed, unnumbered) = (lines.join("\n").replace("parent = \"?\"", &first), "{ sort-key = 0");
    let keys = printed
        .match_indices(unnumbered)
        .filter(|(at, _)| !printed[*at..].starts_with("{ sort-key = 0, type = \"binary"));
    let sorted_by = |(at, _)| {
        let numbered = format!("{}{{ sort-key = 1{}", &printed[..at], &printed[at + unnumbered.len()..]);
        let sorted = Job::from_toml(&numbered).and_then(|job| sort(&job, name, data.as_ref()));
        sorted.unwrap_or_else(|error| panic!("{error}\n{numbered}"))
    };
    keys.map(sorted_by).collect()
}

#[track_caller]
fn assert_drawn(outline: &Outline, lines: &[&str]) {
    assert_eq!(outline.to_string().lines().collect::<Vec<_>>(), lines);
}

const ORDERS: &str = r#"<Orders xmlns:p="urn:p">
  <Order id="2"><p:Total cur="EUR">1.234,50</p:Total><Ship><On>2024-01-31</On></Ship><Line>b</Line><Line>a</Line></Order>
  <Order id="1"><p:Total xsi:nil="true"/><Note>see <b>this</b></Note></Order>
</Orders>"#;

#[test]
fn elements_that_repeat_are_transactions_and_the_rest_are_fields() {
    let outline = outline("in.xml", ORDERS);
    let lines = [
        "Orders/Order  (2 records)",
        "├─ @id         integer   0 null  \"2\"",
        "├─ Total       number    1 null  \"1.234,50\"",
        "├─ Total/@cur  text      1 null  \"EUR\"",
        "├─ Total/@nil  boolean   1 null  \"true\"",
        "├─ Ship/On     datetime  1 null  \"2024-01-31\"",
        "├─ Note        text      1 null  \"see \"",
        "├─ Note/b      text      1 null  \"this\"",
        "└─ Orders/Order/Line  (2 records)",
        "   └─ .  text  0 null  \"b\"",
    ];
    assert_drawn(&outline, &lines);
    let sorted = sorted_by_each(&outline, "in.xml", ORDERS);
    assert_eq!(sorted.len(), 8);
    assert_eq!(sorted[7], ORDERS.replace("b</Line><Line>a", "a</Line><Line>b").as_bytes());
}

#[test]
fn the_job_has_the_given_settings_and_every_field() {
    let settings = InputSettings { format: Some(Format::Jsonl), null: vec!["n/a".into()], ..InputSettings::default() };
    let data = br#"{"qty": "n/a", "lines": [{"net (EUR)": "1,5", "lines": []}]}
{"qty": 3, "lines": null}"#;
    let job = outline_with(&settings, "in", data).unwrap().to_job();
    let expected = r#"
[input]
format = "jsonl"
null = ["n/a"]

[transactions."."]
path = "."

[transactions.".".fields]
qty = { sort-key = 0, type = "integer" }

[transactions.lines]
parent = "."
path = "lines"

[transactions.lines.fields]
"\"net (EUR)\"" = { sort-key = 0, type = "number", decimal = "comma" }

[transactions.lines-2]
parent = "lines"
path = "lines"
"#;
    assert!(job.ends_with(expected), "{job}");
}

#[test]
fn the_job_warns_where_text_would_misorder_numbers_or_dates() {
    let job = outline("in.csv", "name;day;qty;price;id\na;03/04/2024;NULL;1,234;1\nb;04/03/2024;9;;2\n").to_job();
    let after_warnings = job.split("which setting they need.\n").skip(1);
    let warned: Vec<_> = after_warnings.filter_map(|rest| rest.split(' ').next()).collect();
    assert_eq!(warned, ["day", "qty", "price"], "{job}");
}

#[test]
fn arrays_are_transactions_whatever_they_hold() {
    let data =
        r#"{"data": {"tags": ["b", null], "points": [[2, 0.5], [1, 3, {}]], "odd": [{"x": 1}, {"x": {"y": 1}}]}}"#;
    let outline = outline("in.json", data);
    let lines = [
        "data/tags  (2 records)",
        "└─ .  text  1 null  \"b\"",
        "data/points  (2 records)",
        "├─ #1  integer  0 null  \"2\"",
        "└─ #2  number   0 null  \"0.5\"",
        "data/odd  (2 records)",
        "├─ x    binary   1 null  \"1\"",
        "└─ x/y  integer  1 null  \"1\"",
    ];
    assert_drawn(&outline, &lines);
    assert_eq!(sorted_by_each(&outline, "in.json", data).len(), 4);
}

#[test]
fn the_header_is_found_below_titles_and_columns_without_a_name_of_their_own_are_numbered() {
    let data = "Stock report\r\n\r\nsku;qty;qty;\r\nnut;9;1;x\r\nbolt;10;;y\r\n";
    let outline = outline("in.csv", data);
    let lines = [
        ".  (2 records)",
        "├─ sku  text     0 null  \"nut\"",
        "├─ #2   integer  0 null  \"9\"",
        "├─ #3   integer  1 null  \"1\"",
        "└─ #4   text     0 null  \"x\"",
    ];
    assert_drawn(&outline, &lines);
    let swapped = "Stock report\r\n\r\nsku;qty;qty;\r\nbolt;10;;y\r\nnut;9;1;x\r\n";
    assert_eq!(sorted_by_each(&outline, "in.csv", data), [swapped, data, swapped, data].map(str::as_bytes));
}

#[test]
fn a_footer_is_no_record() {
    let settings = InputSettings { header: Some(false), footer: Some(1), ..InputSettings::default() };
    let outline = outline_with(&settings, "in.csv", b"2\n1\ntotal\n").unwrap();
    assert_drawn(&outline, &[".  (2 records)", "└─ #1  integer  0 null  \"2\""]);
    assert_eq!(sorted_by_each(&outline, "in.csv", "2\n1\ntotal\n"), [b"1\n2\ntotal\n"]);
}

fn typed_rows() -> InputSettings {
    InputSettings { type_column: Some(1), ..InputSettings::default() }
}

/// The first line of each transaction.
fn headings(outline: &Outline) -> Vec<String> {
    outline.to_string().lines().filter(|line| line.ends_with(')')).map(str::to_owned).collect()
}

#[test]
fn rows_that_only_one_type_can_own_are_its_details() {
    let data = "H,2\nD,2\nD,1\nS,3\nH,1\nS,0\n";
    let outline = outline_with(&typed_rows(), "in.csv", data.as_bytes()).unwrap();
    assert_eq!(headings(&outline), ["H  (2 records)", "├─ H/D  (2 records)", "└─ H/S  (2 records)"]);
    assert_eq!(sorted_by_each(&outline, "in.csv", data)[1], b"H,1\nS,0\nH,2\nD,2\nD,1\nS,3\n");
}

#[test]
fn a_parent_that_is_not_proved_must_be_stated() {
    // P could as well be a detail of C, which continues A, and T could belong to the last of any.
    let data = "A,2\nC,x\nP,2\nC,y\nP,1\nA,1\nC,z\nP,3\nT,9\n";
    let outline = outline_with(&typed_rows(), "in.csv", data.as_bytes()).unwrap();
    let expected = [
        "A  (2 records)",
        "└─ A/C  (3 records)",
        "P  (3 records, perhaps under A or C)",
        "T  (1 record, perhaps under A or C or P)",
    ];
    assert_eq!(headings(&outline), expected);

    let job = outline.to_job().replacen("\"#2\" = { sort-key = 0", "\"#2\" = { sort-key = 1", 1);
    let codes: Vec<_> = Job::from_toml(&job).unwrap_err().problems().iter().map(|problem| problem.code).collect();
    assert_eq!(codes, [ProblemCode::UnknownParent; 2]);
    let job = job.replacen("\nparent = \"?\"", "\nparent = \"A\"", 1).replace("\nparent = \"?\"", "\n");
    let sorted = sort(&Job::from_toml(&job).unwrap(), "in.csv", data.as_bytes()).unwrap();
    assert_eq!(sorted, b"A,1\nC,z\nP,3\nA,2\nC,x\nP,2\nC,y\nP,1\nT,9\n");
}

#[test]
fn a_single_header_proves_nothing() {
    let outline = outline_with(&typed_rows(), "in.csv", b"F,1\nH,2\nH,1\n").unwrap();
    assert_eq!(headings(&outline), ["F  (1 record)", "H  (2 records, perhaps under F)"]);
}

#[test]
fn a_job_from_a_file_with_one_record_sorts_the_next_file() {
    for (open, record, close, heading) in [
        ("<r><Entries>", "Entry", "</Entries></r>", "r/Entries/Entry  (1 record)"),
        ("<r><ArrayOfLine>", "Line", "</ArrayOfLine></r>", "r/ArrayOfLine/Line  (1 record)"),
        ("<r><Id>7</Id>", "Ntry", "</r>", "└─ r/Ntry  (1 record, perhaps a list)"),
    ] {
        let file = |amounts: &[u8]| {
            let records = amounts.iter().map(|amount| format!("<{record}><Amt>{amount}</Amt><Ref>x</Ref></{record}>"));
            format!("{open}{}{close}", records.collect::<String>())
        };
        let outline = outline("in.xml", file(&[5]));
        assert_eq!(headings(&outline).last().unwrap(), heading);
        let job =
            Job::from_toml(&outline.to_job().replace("\nAmt = { sort-key = 0", "\nAmt = { sort-key = 1")).unwrap();
        assert_eq!(sort(&job, "next.xml", file(&[10, 9]).as_bytes()).unwrap(), file(&[9, 10]).as_bytes());
    }
}

#[test]
fn an_object_whose_names_are_data_is_offered_by_its_members() {
    let package = r#"{"name": "app", "size": 3, "dependencies": {"zod": "^3", "axios": "^1"}}"#;
    let offered = outline("in.json", package);
    assert_eq!(headings(&offered), [".  (1 record)", "└─ dependencies  (2 members, perhaps a list)"]);
    assert_eq!(sorted_by_each(&offered, "in.json", package), [package.as_bytes(); 4]);
    let job = Job::from_toml(&offered.to_job().replace("\n# ", "\n## ").replace("\n#", "\n")).unwrap();
    let sorted = r#"{"name": "app", "size": 3, "dependencies": {"axios": "^1", "zod": "^3"}}"#;
    assert_eq!(sort(&job, "in.json", package.as_bytes()).unwrap(), sorted.as_bytes());

    let stock: Vec<_> = (0..20).map(|id| format!(r#""p{id}": {{"qty": {}}}"#, 30.0 - f64::from(id) / 2.0)).collect();
    let stock = format!("{{{}}}", stock.join(","));
    let lines = [".  (20 members)", "├─ #name  text    0 null  \"p0\"", "└─ qty    number  0 null  \"30\""];
    assert_drawn(&outline("in.json", &stock), &lines);
    assert!(sorted_by_each(&outline("in.json", &stock), "in.json", &stock)[1].starts_with(b"{\"p19\""));

    let people = r#"[{"home": {"street": "a", "town": "b"}}, {"home": {"street": "c", "town": "d"}}]"#;
    assert_eq!(headings(&outline("in.json", people)), [".  (2 records)"]);
}

#[test]
fn siblings_that_alternate_are_offered_as_records_with_followers() {
    let file = |first, second| format!("<dict>{first}{second}<key>c</key><true/></dict>");
    let (a, b) = ("<key>a</key><string>x</string>", "<key>b</key><integer>1</integer>");
    let offered = outline("in.xml", file(b, a));
    assert_eq!(headings(&offered), ["dict/key  (3 records, each with integer|string|true)"]);
    assert_eq!(sorted_by_each(&offered, "in.xml", file(b, a)), [file(a, b).as_bytes()]);

    let with_total = outline("in.xml", "<r><l/><n/><t/><l/><n/><t/><sum>1</sum></r>");
    assert_eq!(with_total.transactions()[0].transactions[0].with.as_deref(), Some("n|t"));
    assert!(!outline("in.xml", "<r><l/><l/><sum/></r>").to_job().contains("with ="));
}

#[test]
fn the_types_of_keys_are_suggested() {
    let outline =
        outline("in.csv", "price,at,release,day\n9.50 USD,9:05,1.2.10,1.2.10\n10.00 USD,14:30,v1.2.9,3.2.11\n");
    let types: Vec<_> = outline.transactions()[0].fields.iter().map(|field| json!(field.key_type)).collect();
    assert_eq!(types, ["number", "time", "version", "text"]);
}

#[test]
fn an_outline_is_data() {
    let data = json!(outline("in.json", r#"{"l": [{"k": "\u001b"}, {}]}"#));
    let field = json!({"path": "k", "type": "text", "doubtful": false, "nulls": 1, "sample": "\u{1b}"});
    assert_eq!((&data["format"], &data["transactions"][0]["records"]), (&json!("json"), &json!(2)));
    assert_eq!(data["transactions"][0]["fields"], json!([field]));
}

#[test]
fn a_column_of_ids_is_refused_as_the_type_column() {
    let data: String = (0..500).map(|id| format!("{id},x\n")).collect();
    let error = outline_with(&typed_rows(), "in.csv", data.as_bytes()).unwrap_err();
    assert!(error.to_string().starts_with("in.csv:129:1: \"128\" is one row type too many"), "{error}");
}

#[test]
fn wrong_settings_are_a_wrong_job() {
    let settings = InputSettings { type_column: Some(0), ..InputSettings::default() };
    assert_eq!(outline_with(&settings, "in.csv", b"a\n").unwrap_err().kind(), ErrorKind::Job);
}

#[test]
fn malformed_input_is_refused_as_a_sort_refuses_it() {
    let many = |record: &str| record.repeat(300_000 / record.len());
    let cases: [(&str, Vec<u8>); 9] = [
        ("in.xml", format!("<r>{}<o><a>1</b></o></r>", many("<o><a>é</a></o>\r\n")).into()),
        ("in.xml", b"<r><o><a>1</a></o><o><a>\x01</a></o></r>".into()),
        ("in.xml", format!("<r>{}", "<a>".repeat(1000)).into()),
        ("in.json", format!("[{}", many("{\"a\":1},\n")).into()),
        ("in.jsonl", [many("{\"a\":1}\n").as_bytes(), b"{\"b\":\"\xff\"}\n"].concat()),
        ("in.json", Vec::new()),
        ("in.csv", format!("a,b\n{}1,\"2\n", many("1,2\n")).into()),
        ("in.csv", b"a,b\n1,2,3\n1,2,3\n".into()),
        ("in.csv.gz", b"\x1f\x8b\x08".into()),
    ];
    let job = Job::builder().by("a").build().unwrap();
    for (name, data) in cases {
        let error = outline_with(&InputSettings::default(), name, &data).unwrap_err();
        assert_eq!(
            (error.kind(), error.to_string()),
            (ErrorKind::Data, sort(&job, name, &data).unwrap_err().to_string())
        );
    }
}

#[test]
fn damaged_documents_are_refused_as_a_sort_refuses_them() {
    let job =
        crate::model::run::job("--at //* --optional --by absent(count,optional) --comments stay").build().unwrap();
    crate::model::dice::for_all(300, |dice| {
        let damage = dice.damage();
        let generate = dice.pick(&[crate::model::xml::case, crate::model::json::case, crate::model::json::lines_case]);
        let mut file = generate(dice).inputs.remove(0);
        damage(&mut file.bytes.0);
        let refusal = outline_with(&InputSettings::default(), &file.name, &file.bytes.0).err();
        let expected = sort(&job, &file.name, &file.bytes.0).err();
        assert_eq!(refusal.map(|error| error.to_string()), expected.map(|error| error.to_string()), "{file:?}");
    });
}

#[test]
fn a_failed_read_is_no_outline() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
            Err(std::io::ErrorKind::ConnectionReset.into())
        }
    }
    let rows = "a,b\n".repeat(100_000);
    let error = nestsort::inspect(&InputSettings::default(), Input::reader("in.csv", rows.as_bytes().chain(Broken)));
    assert_eq!(error.unwrap_err().io_kind(), Some(std::io::ErrorKind::ConnectionReset));
}

#[test]
fn odd_names_and_control_characters_stay_text() {
    let names = ["\u{1b}[2J", "a\n[input]", "\u{202e}\u{9b}", "a/b", "", ".", "#1", "@x", " \"'\\"];
    let record = |value: &str| Value::Object(names.iter().map(|&name| (name.to_owned(), json!(value))).collect());
    let data = json!({ "\u{7}\"]\n": [record("z\u{1b}\r"), record("y")] }).to_string();
    let outline = outline("in.json", &data);
    for text in [outline.to_string(), outline.to_job()] {
        assert!(
            !text.contains(|character: char| character != '\n' && (character.is_control() || character == '\u{202e}'))
        );
    }
    let swapped = json!({ "\u{7}\"]\n": [record("y"), record("z\u{1b}\r")] }).to_string();
    assert_eq!(sorted_by_each(&outline, "in.json", &data), vec![swapped.as_bytes(); names.len()]);
}

#[test]
fn what_is_too_much_to_show_is_left_out_and_the_job_still_loads() {
    let many_names: String =
        (0..30_000).map(|number| format!("{{\"k\":1,\"m{}\":{{\"n{number}\":1}}}}\n", number % 9)).collect();
    let deep = format!("{}{}", "<a k='1'>".repeat(1000), "</a>".repeat(1000));
    let deep_lists = format!("{}{}", "{\"k\":1,\"a\":[".repeat(500), "]}".repeat(500));
    let long_name = format!("{{\"k\":1,\"{}\":1}}", "n".repeat(2 << 20));
    for (name, data) in [("a.jsonl", many_names), ("b.xml", deep), ("c.json", deep_lists), ("d.json", long_name)] {
        let outline = outline(name, &data);
        assert!(outline.to_string().contains("more names than can be shown"), "{name}");
        let job = Job::from_toml(&outline.to_job().replacen("sort-key = 0", "sort-key = 1", 1)).unwrap();
        assert_eq!(sort(&job, name, data.as_bytes()).unwrap(), data.as_bytes());
    }
}

#[test]
fn a_value_that_is_too_long_for_a_key_is_binary() {
    let long = "9".repeat(1 << 20);
    let files = [
        ("in.csv", format!("a\n{long}")),
        ("in.xml", format!("<r><a>{long}</a></r>")),
        ("in.json", format!("{{\"a\":{long}}}")),
    ];
    for (name, data) in files {
        let drawn = outline(name, data).to_string();
        assert!(drawn.contains("a  binary  0 null  \"999") && drawn.len() < 200, "{drawn}");
    }
}

#[test]
fn the_job_of_every_example_sorts_it() {
    let mut keys = 0;
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path
            .extension()
            .is_some_and(|extension| ["xml", "json", "jsonl", "csv"].iter().any(|data| extension == *data))
        {
            let (name, data) = (path.to_str().unwrap(), std::fs::read(&path).unwrap());
            keys += sorted_by_each(&outline(name, &data), name, &data).len();
        }
    }
    assert!(keys > 0);
}

fn values() -> impl Strategy<Value = &'static str> {
    prop::sample::select(
        &["", " ", "7", "-1.5", "1,5", "1,234", "1.234,5", "2024-01-31", "2024-01-31T00:00Z", "true", "x"][..],
    )
}

fn elements() -> impl Strategy<Value = String> {
    let element = |content: BoxedStrategy<String>| {
        ("(p:)?[abc]", prop::sample::subsequence(&["k", "p:k", "a"][..], 0..3), values(), content).prop_map(
            |(name, attributes, value, content)| {
                let attributes: String = attributes.iter().map(|name| format!(" {name}='{value}'")).collect();
                format!("<{name}{attributes}>{content}</{name}>")
            },
        )
    };
    element(values().prop_map(str::to_owned).boxed()).prop_recursive(4, 30, 4, move |inner| {
        element((prop::collection::vec(inner, 0..5), values()).prop_map(|(all, text)| all.concat() + text).boxed())
    })
}

fn objects() -> impl Strategy<Value = Value> {
    let scalar = || prop_oneof![values().prop_map(Value::from), Just(Value::Null), (0..9).prop_map(Value::from)];
    let object = |member: BoxedStrategy<Value>| {
        prop::collection::btree_map("[abc]", member, 0..4).prop_map(|members| json!(members))
    };
    object(scalar().boxed()).prop_recursive(4, 30, 4, move |inner| {
        let row = prop::collection::vec(scalar(), 0..3).prop_map(Value::from);
        let list = prop::collection::vec(prop_oneof![4 => inner.clone(), 1 => scalar(), 1 => row], 0..4);
        object(prop_oneof![scalar(), inner, list.prop_map(Value::from)].boxed())
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_one_key_of_the_job_sorts_xml(data in elements()) {
        for sorted in sorted_by_each(&outline("in.xml", &data), "in.xml", &data) {
            prop_assert_eq!(sorted.len(), data.len());
        }
    }

    #[test]
    fn any_one_key_of_the_job_sorts_json(records in prop::collection::vec(objects(), 1..4)) {
        let data = json!(records).to_string();
        for sorted in sorted_by_each(&outline("in.json", &data), "in.json", &data) {
            prop_assert_eq!(sorted.len(), data.len());
        }
    }

    #[test]
    fn any_one_key_of_the_job_sorts_typed_rows(rows in prop::collection::vec(("[A-E]", values()), 1..16)) {
        let data: String = rows.iter().map(|(row_type, value)| format!("{row_type};{value}\n")).collect();
        let settings = InputSettings { delimiter: Some(";".parse().unwrap()), ..typed_rows() };
        for sorted in sorted_by_each(&outline_with(&settings, "in.csv", data.as_bytes()).unwrap(), "in.csv", &data) {
            prop_assert_eq!(sorted.len(), data.len());
        }
    }
}
