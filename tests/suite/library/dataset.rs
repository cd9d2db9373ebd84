//! Walking a dataset, making one from values, and the tree of a Complex Sort.

use std::io::{self, Write};

use nestsort::{ComplexSettings, Dataset, ErrorKind, Format, InputSettings, Job, JobBuilder, Reason, Record, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

fn sorted(job: JobBuilder, input: impl AsRef<[u8]>) -> Dataset {
    let mut dataset = Dataset::read(&job.build().unwrap(), input).unwrap();
    dataset.sort().unwrap();
    dataset
}

fn written(dataset: &Dataset) -> Vec<u8> {
    let mut bytes = Vec::new();
    dataset.write(&mut bytes).unwrap();
    bytes
}

/// One field of each record, with `-` for null.
fn column<'a>(records: impl Iterator<Item = Record<'a>>, name: &str) -> String {
    records.map(|record| record.field(name).unwrap().unwrap_or("-")).collect::<Vec<_>>().join(" ")
}

fn in_format(format: Format) -> InputSettings {
    InputSettings { format: Some(format), ..InputSettings::default() }
}

#[track_caller]
fn assert_fails<T>(outcome: Result<T>, kind: ErrorKind, words: &str) {
    let error = outcome.err().expect("an error");
    assert!(error.kind() == kind && format!("{error:#}").contains(words), "{error:?}");
}

const JOB: &str = r#"
input.null = ["n/a"]

[transactions.Order]
path = "r/o"
fields.Id = { path = "@id", sort-key = 1, type = "integer" }
fields.First = { path = "box/l[1]/q" }

[transactions.Line]
parent = "Order"
path = "box/l"
limit = 2
fields.q = { sort-key = 1, type = "integer", direction = "descending" }
fields.Name = { path = "@n" }

[transactions.Note]
parent = "Order"
path = "note"
"#;

const ORDERS: &str = r#"<r>
<o id="2"><note>a <b>&lt;<![CDATA[b]]></b></note><box><l n="x"><q>1</q></l><l n="n/a"><q>3</q></l><l n="z"><q>2</q></l></box></o>
<!-- first -->
<o id="1"><box><l><q>7</q></l></box><box><l n=" "><q>8</q></l></box></o>
</r>"#;

#[test]
fn a_walk_follows_the_current_order() {
    let mut dataset = Dataset::read(&Job::from_toml(JOB).unwrap(), ORDERS).unwrap();
    assert_eq!(column(dataset.transaction("Line").unwrap().records(), "q"), "1 3 2 7 8");
    assert_eq!(written(&dataset), ORDERS.as_bytes());

    let report = dataset.sort().unwrap();
    assert_eq!((report.transactions["Line"].read, report.dropped()), (5, 1));
    assert_eq!(column(dataset.transaction("Line").unwrap().records(), "q"), "7 8 3 2");
    assert_eq!(column(dataset.roots(), "Id"), "1 2");
    let names: Vec<_> = dataset.records().map(|record| record.transaction().name()).collect();
    assert_eq!(names, ["Order", "Line", "Line", "Order", "Note", "Line", "Line"]);

    let order = dataset.roots().last().unwrap();
    assert_eq!(column(order.children("Line").unwrap(), "Name"), "- z");
    assert_eq!(order.all_children().map(Record::parent).collect::<Vec<_>>(), [Some(order); 3]);
    assert_eq!(order.parent(), None);
    assert_eq!(order.transaction().field_names().collect::<Vec<_>>(), ["Id", "First"]);
    assert!(dataset.roots().next().unwrap().bytes().starts_with(b"<!-- first -->\n<o id=\"1\">"));
    assert_eq!(dataset.sort().unwrap().transactions, report.transactions);
}

#[test]
fn a_field_is_a_name_in_the_job_or_any_path() {
    let mut dataset = Dataset::read(&Job::from_toml(JOB).unwrap(), ORDERS).unwrap();
    dataset.sort().unwrap();
    let order = dataset.roots().last().unwrap();
    let fields = ["First", "note", "box/l[@n=z]/q", "absent"].map(|name| order.field(name).unwrap());
    assert_eq!(fields, [Some("1"), Some("a <b"), Some("2"), None]);
    assert_eq!(order.values("//@n").unwrap(), ["x", "z"]);

    assert_fails(
        order.field("box/l/q"),
        ErrorKind::Data,
        "<input>:2:111: record 1 of Order, field box/l/q: it has several",
    );
    assert_fails(order.field("box[0]"), ErrorKind::Job, "positions count from 1");
    assert_fails(order.field("/r"), ErrorKind::Job, "leading /");
    assert_fails(order.children("Lines"), ErrorKind::Job, "the nearest are \"Line\"");
}

#[test]
fn what_is_no_text_is_an_error() {
    let long = "\\n".repeat(300_000);
    let dataset =
        sorted(Job::builder().by("k(count)"), format!(r#"[{{"k": {{}}, "half": "\ud800", "long": "{long}"}}]"#));
    let record = dataset.records().next().unwrap();
    assert_fails(record.field("k"), ErrorKind::Data, "an empty object");
    assert_fails(record.field("half"), ErrorKind::Data, "surrogate");
    assert_fails(record.field("long"), ErrorKind::Data, "64 KiB");
}

#[test]
fn other_columns_come_from_the_same_header() {
    let rows = b"name\nk;name\n2;caf\xe9\n1;\"a;\"\"b\"\n";
    let dataset = sorted(Job::builder().by("k"), rows);
    assert_eq!(column(dataset.records().take(1), "NAME"), "a;\"b");
    assert_fails(dataset.records().last().unwrap().field("name"), ErrorKind::Data, "name the encoding");

    let encoding = InputSettings { encoding: Some("windows-1252".into()), ..InputSettings::default() };
    let dataset = sorted(Job::builder().input(encoding).by("k"), rows);
    assert_eq!(column(dataset.records(), "#2"), "a;\"b café");
    assert_eq!(written(&dataset), b"name\nk;name\n1;\"a;\"\"b\"\n2;caf\xe9\n");
}

#[test]
fn detail_lines_are_children_of_their_header() {
    let typed = InputSettings { type_column: Some(1), ..InputSettings::default() };
    let dataset = sorted(Job::builder().input(typed).at("H/D").by("#2"), "H,a\nD,2,x\nD,1,y\nH,b\nD,0,z\n");
    let details = dataset.transaction("H/D").unwrap();
    assert_eq!(column(details.records(), "#3"), "y x z");
    assert_eq!(column(details.records().filter_map(Record::parent), "#2"), "a a b");
}

#[test]
fn the_deepest_document_is_written_on_a_small_stack() {
    let nested = |level: &str| format!("{}{}", format!("<a k='1'>{level}").repeat(999), "</a>".repeat(999));
    let input = nested("<a k='2'/>");
    let work = move || {
        let dataset = sorted(Job::builder().at("//a").by("@k"), input);
        (written(&dataset), dataset.records().count())
    };
    let (output, records) = std::thread::Builder::new().stack_size(1 << 20).spawn(work).unwrap().join().unwrap();
    let expected = format!("{}<a k='2'/></a>{}", "<a k='1'>".repeat(999), "<a k='2'/></a>".repeat(998));
    assert_eq!((output, records), (expected.into_bytes(), 1998));
}

#[test]
fn a_list_larger_than_the_cache_is_cut_walked_and_written() {
    let row = |key: usize| format!("{key},{}\n", "x".repeat(200));
    let rows: String = (0..6000).rev().map(|number| row(number / 2)).collect();
    let dataset = sorted(Job::builder().by("k(integer)").unique(), format!("k,a\n{rows}"));
    assert!(dataset.records().map(|record| record.field("#1").unwrap().unwrap().parse()).eq((0..3000).map(Ok)));
    assert!(written(&dataset) == format!("k,a\n{}", (0..3000).map(row).collect::<String>()).as_bytes());
}

#[test]
fn threads_can_share_a_dataset() {
    let dataset = sorted(Job::builder().by("k"), "k,a\n2,x\n1,y\n");
    std::thread::scope(|scope| {
        let walks = [(); 2].map(|()| scope.spawn(|| column(dataset.records(), "a")));
        assert_eq!(walks.map(|walk| walk.join().unwrap()), ["y x"; 2]);
    });
}

#[test]
fn a_failed_write_is_reported() {
    /// Refuses only its first write.
    struct Flaky(bool);
    impl Write for Flaky {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            if std::mem::take(&mut self.0) { Err(io::ErrorKind::StorageFull.into()) } else { Ok(bytes.len()) }
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let dataset = sorted(Job::builder().by("k"), format!("k,a\n{}", format!("1,{}\n", "x".repeat(999)).repeat(600)));
    assert_eq!(dataset.write(Flaky(true)).unwrap_err().io_kind(), Some(io::ErrorKind::StorageFull));
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Order {
    #[serde(rename = "@id")]
    id: u128,
    weight: f64,
    #[serde(default)]
    tags: Vec<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Orders {
    order: Vec<Order>,
}

/// Before and after a sort by id and tag. The numbers do not survive a careless reader.
fn orders() -> [Vec<Order>; 2] {
    let order = |id, tags: &[&str]| Order {
        id,
        weight: 1.0715660391465826e-75,
        tags: tags.iter().map(|&tag| tag.into()).collect(),
    };
    [vec![order(u128::MAX, &["é", "<"]), order(1, &[])], vec![order(1, &[]), order(u128::MAX, &["<", "é"])]]
}

#[test]
fn values_come_back_sorted_and_unchanged() {
    let [before, after] = orders();
    for format in [Format::Json, Format::Jsonl] {
        let settings = InputSettings { encoding: Some("windows-1252".into()), ..in_format(format) };
        let job = Job::builder().input(settings).by("@id").at("tags").by(".").build().unwrap();
        let mut dataset = Dataset::from_value(&job, &before).unwrap();
        dataset.sort().unwrap();
        assert_eq!(dataset.deserialize::<Vec<Order>>().unwrap(), after);
        assert_eq!(dataset.roots().last().unwrap().deserialize::<Order>().unwrap(), after[1]);
        assert_eq!(written(&dataset).ends_with(b"}\n"), format == Format::Jsonl);
    }

    let job = Job::builder().input(in_format(Format::Xml)).by("@id").at("Orders/order/tags").by(".").build().unwrap();
    let mut dataset = Dataset::from_value(&job, &Orders { order: before }).unwrap();
    dataset.sort().unwrap();
    assert_eq!(dataset.roots().last().unwrap().deserialize::<Order>().unwrap(), after[1]);
    assert_eq!(dataset.deserialize::<Orders>().unwrap(), Orders { order: after });
}

#[test]
fn a_series_of_objects_is_a_sequence_however_few_are_kept() {
    let value = |input: &str| sorted(Job::builder().by("k").limit(1), input).deserialize::<Value>().unwrap();
    assert_eq!(value("\u{feff}{\"k\": 2}\n{\"k\": 1}"), json!([{"k": 1}]));
    assert_eq!(value("{\"k\": 2}"), json!({"k": 2}));
}

#[test]
fn what_serde_cannot_do_is_an_error() {
    let job = |format| Job::builder().input(in_format(format)).by("k").build().unwrap();
    assert_fails(Dataset::from_value(&job(Format::Csv), &[1]), ErrorKind::Job, "CSV");
    assert_fails(Dataset::from_value(&job(Format::Jsonl), &json!({"k": 1})), ErrorKind::Data, "expected a sequence");
    assert_fails(sorted(Job::builder().by("k"), "k\n1\n").deserialize::<Value>(), ErrorKind::Job, "CSV");
    let dataset = sorted(Job::builder().by("k"), "[\n{\"k\": 1}]");
    assert_fails(
        dataset.records().next().unwrap().deserialize::<Order>(),
        ErrorKind::Data,
        ":2:1: the data does not fit",
    );
}

#[test]
fn a_record_is_pushed_under_the_last_of_its_parent() {
    let job = Job::from_toml(JOB).unwrap();
    let mut builder = Dataset::builder(&job).unwrap();
    assert_eq!(written(&builder.clone().build().unwrap()), br#"{"r":{"o":[]}}"#);
    assert_fails(builder.push("Line", json!({"q": 1})), ErrorKind::Data, "push a record of \"Order\" first");
    assert_fails(builder.push("Order", json!({"box": 5})), ErrorKind::Data, "an array at \"box/l\"");
    assert_fails(builder.push("Ordre", ()), ErrorKind::Job, "\"Order\"");
    builder.push("Order", json!({"@id": 2, "box": {"l": [{"q": 1}]}})).unwrap();
    builder.push("Line", json!({"q": 2})).unwrap();
    builder.push("Order", json!({"@id": 1})).unwrap();
    builder.push("Note", "rush").unwrap();

    let mut dataset = builder.build().unwrap();
    dataset.sort().unwrap();
    let orders = json!([{"@id": 1, "box": {"l": []}, "note": ["rush"]}, {"@id": 2, "box": {"l": [{"q": 2}, {"q": 1}]}, "note": []}]);
    assert_eq!(dataset.deserialize::<Value>().unwrap(), json!({"r": {"o": orders}}));
    assert_fails(Dataset::builder(&Job::builder().at("//o").by("k").build().unwrap()), ErrorKind::Job, "//o");
}

fn links(max_errors: Option<u64>) -> JobBuilder {
    Job::complex(ComplexSettings { id: Some("#2".into()), parent: Some("#3".into()), max_errors, ..Default::default() })
        .input(InputSettings { header: Some(false), ..InputSettings::default() })
}

#[test]
fn unmatched_records_are_never_lost_unnoticed() {
    let rows = "x,4,3\nx,2,1\nx,3,9\nx,1,0\nx,5,5\n";
    let dataset = sorted(links(Some(3)), rows);
    assert_eq!(column(dataset.records(), "#2"), "1 2");
    let unmatched: Vec<_> = dataset.unmatched().map(|(record, reason)| (record.bytes(), reason)).collect();
    let reasons =
        [(&b"x,4,3"[..], Reason::UnmatchedAncestor), (b"x,3,9", Reason::MissingParent), (b"x,5,5", Reason::Cycle)];
    assert_eq!(unmatched, reasons);
    assert_fails(dataset.write(io::sink()), ErrorKind::Data, ":3:1: record 3, with the id \"3\", has the parent \"9\"");
    assert_fails(dataset.deserialize::<Value>(), ErrorKind::Data, "write_apart");

    let mut dataset = Dataset::read(&links(Some(2)).build().unwrap(), rows).unwrap();
    assert_fails(dataset.sort(), ErrorKind::Data, "max-errors");
    assert_fails(dataset.write_apart(io::sink(), io::sink()), ErrorKind::Job, "call sort");
    assert_eq!(written(&dataset), rows.as_bytes());
}

#[test]
fn linked_detail_lines_keep_their_header() {
    let job = links(None).at("H/D").input(InputSettings { type_column: Some(1), ..InputSettings::default() });
    let dataset = sorted(job, "H,a\nH,b\nD,2,1\nD,1,0\nH,c\n");
    assert_eq!(column(dataset.roots(), "#2"), "1");
    assert_eq!(written(&dataset), b"H,a\nH,b\nD,1,0\nD,2,1\nH,c\n");
}

#[test]
fn a_chain_can_be_a_million_deep() {
    const DEPTH: usize = 1_000_000;
    let row = |id: usize| format!(",{id},{}\n", id - 1);
    let dataset = sorted(links(None), (1..=DEPTH).rev().map(row).collect::<String>());
    let down = std::iter::successors(dataset.roots().next(), |record| record.all_children().next());
    assert_eq!(std::iter::successors(down.last(), |record| record.parent()).count(), DEPTH);
    assert!(written(&dataset) == (1..=DEPTH).map(row).collect::<String>().as_bytes());
}
