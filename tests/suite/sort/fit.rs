//! Well-formed data that does not fit the job: misspelt names, values that cannot be ordered, and keys that a sort
//! would change.

use crate::model::run::{Setup, assert_fails, assert_refuses, assert_sorts, files, job};
use nestsort::ErrorKind;

#[test]
fn a_misspelling_is_refused_with_the_nearest_name() {
    for (extension, flags, input, nearest) in [
        ("xml", "--at Rot/Item --by .", "<Root><Item>1</Item></Root>", "Root"),
        ("xml", "--at Root/Itme --by .", "<Root><Head/><Item>1</Item></Root>", "Item"),
        ("xml", "--at Root/Lsit/Item --by .", "<Root><List><Item>1</Item></List></Root>", "List"),
        ("xml", "--at //Itme --by .", "<Root><List><Item>1</Item></List></Root>", "Item"),
        ("xml", "--at r/o/Lnie --by .", "<r><o/><o><Line>1</Line></o><o/></r>", "Line"),
        ("xml", "--by Totl", "<r><o><Total>1</Total></o></r>", "Total"),
        ("xml", "--by code", "<r><o code='1'/></r>", "@code"),
        ("xml", "--by @code", "<r><o><code>1</code></o></r>", "code"),
        ("xml", "--by Item/Nmae", "<r><o><Item><Name>1</Name></Item></o></r>", "Name"),
        ("xml", "--by Totl(count)", "<r><o><Total>1</Total></o></r>", "Total"),
        ("json", "--at ordres --by .", r#"{"orders":[1]}"#, "orders"),
        ("json", "--at ordres --by .", r#"{"orders":[]}"#, "orders"),
        ("json", "--at o/lnies --by .", r#"{"o":[{},{"lines":[1]}]}"#, "lines"),
        ("json", "--by id;Name", r#"[{"id":1},{"id":2,"name":"a"}]"#, "name"),
        ("json", "--by #3", "[[1,2],[3,4]]", "#3"),
        ("json", "--by @id", r#"[{"id":1}]"#, "id"),
        ("jsonl", "--by totl", "{\"total\":1}\n", "total"),
        ("csv", "--no-header --by #3", "a,b\nc,d\n", "#3"),
        ("csv", "--type-column 1 --at H --by #2 --at H/D --by #9", "H,1\nD,2\n", "#9"),
    ] {
        assert_refuses(extension, flags, input, &[nearest]);
    }
}

#[test]
fn a_name_in_the_wrong_place_is_refused_with_its_mend() {
    for (extension, flags, input, words) in [
        ("csv", "--by k", "Account;123\n\nk;j\n2;1\n", &["row 3", "--skip 2"][..]),
        ("csv", "--by Sales", "Sales\n\nRegion,Sales\nN,b\nS,a\n", &["1.csv:3:1", "--skip 2", "--skip 0"]),
        ("csv", "--by Account", "Account;Main;\n;;\nDate;Account;Sum\nx;b;1\n", &["1.csv:3:1", "--skip 2"]),
        ("csv", "--header --by #1", "Title\nk,j\n2,1\n", &["--skip 1"]),
        ("csv", "--by In / Out", "In / Out,j\n2,1\n", &["in quotes"]),
        ("json", "--by price.net", r#"[{"price":{"net":1}}]"#, &["parted by /"]),
        ("xml", "--at o --by .", "<r><o>1</o></r>", &["--at r/o"]),
        ("xml", "--at x --by .", "<r><o>1</o></r>", &["root's name", "//", "--optional"]),
        ("xml", "--at r/p:o --by .", "<r xmlns='u'><o>1</o></r>", &["namespace", "--ns"]),
    ] {
        assert_refuses(extension, flags, input, words);
    }
}

#[test]
fn an_empty_batch_or_an_optional_name_passes() {
    for (extension, flags, input) in [
        ("xml", "--by k", "<r/>"),
        ("xml", "--at r/o --by k", "<r> <!-- none --> </r>"),
        ("xml", "--at r/o --by k", "<r day='1'/>"),
        ("xml", "--at r/o/l --by k", "<r><o/><o></o></r>"),
        ("xml", "--at r/list/o --by k --at r/list/o/l --by k", "<r><head/><list/></r>"),
        ("xml", "--at r/o --optional --by k --at r/o/l --by k", "<r><head/></r>"),
        ("xml", "--by k", "<r><o><k/></o></r>"),
        ("xml", "--by k(optional)", "<r><o><j/></o></r>"),
        ("json", "--by k", "[]"),
        ("json", "--at o --by k", "[]"),
        ("json", "--at o --by k", "{}"),
        ("json", "--at o --by k", r#"{"day":1,"o":null}"#),
        ("json", "--at o/l --by k", r#"{"day":1,"o":[]}"#),
        ("json", "--at o/l --by k", r#"{"o":[{"id":1},{"id":2,"l":[]}]}"#),
        ("json", "--at //o --by k", r#"{"a":{"o":[]}}"#),
        ("json", "--by k", r#"[{"j":1},{"k":null}]"#),
        ("json", "--by k(sum)", r#"[{"k":[]},{"k":[]}]"#),
        ("jsonl", "--by k", ""),
        ("jsonl", "--at o --by k", "\n\n"),
        ("csv", "--by k", "j,k"),
        ("csv", "--by k", "j,k\n1\n2\n"),
        ("csv", "--by j;k(optional)", "j,l\n1,2\n"),
        ("csv", "--type-column 1 --at H --by #2 --at H/D --by #2", ""),
        ("csv", "--type-column 1 --at H --by #2 --at H/D --by #2", "H,1\nH,2\n"),
    ] {
        assert_sorts(extension, flags, input, input);
    }
}

#[test]
fn the_report_names_what_was_optional_and_absent() {
    let job = job("--by id(optional);rank(optional) --at notes --optional --by .");
    let (_, report) = Setup::default().sort(&job, &files("json", &[r#"[{"id":1}]"#])).unwrap();
    let mentions = |name| report.absent.iter().any(|absent| absent.contains(name));
    assert_eq!(["id", "rank", "notes"].map(mentions), [false, true, true], "{:?}", report.absent);
}

#[test]
fn a_value_that_cannot_be_ordered_is_shown_with_its_mend() {
    for (extension, flags, input, words) in [
        ("csv", "--by qty", "qty\n1\nmany\n", &["1.csv:3:1", "qty", "many", "natural", "--null many"][..]),
        ("csv", "--by qty", "qty,j\n1,a\nTotal,1\n", &["1.csv:3:1", "--footer 1"]),
        ("csv", "--by qty(integer)", "j,qty\né,1.5\n", &["1.csv:2:3", "qty", "1.5"]),
        ("csv", "--by qty", "qty;j\n1,234;a\n", &["1.csv:2:1", "1,234", "decimal="]),
        ("csv", "--by qty", "qty;j\n1.5;a\n2,5;b\n", &["1.csv:3:1", "1.5", "2,5", "decimal="]),
        ("csv", "--by day", "day\n03/04/2024\n", &["1.csv:2:1", "format="]),
        ("csv", "--by day", "day\n2024-01-01T00:00Z\n2024-01-02\n", &["1.csv:3:1", "zone="]),
        ("json", "--by qty", "[{\"qty\":1},\n{\"qty\":[1,2]}]", &["1.json:2:", "qty", "min", "max"]),
        ("json", "--by qty", "[{\"qty\":1,\n\"qty\":1}]", &["1.json:", "qty", "min"]),
        ("json", "--by price", "[\n{\"price\":{\"net\":1,\"tax\":2}}]", &["1.json:2:", "price", "net", "tax"]),
        ("json", "--by .(text)", "[{\"net\":1}]", &["1.json:1:", "net"]),
        ("json", "--by .", r#"["\ud800"]"#, &["1.json:1:"]),
        ("xml", "--by k", "<r><o><k>1</k>\n<k>2</k></o></r>", &["1.xml:", "min"]),
        ("xml", "--by k(number)", "<r>\n<o><k><net>1</net></k></o></r>", &["1.xml:2:", "net"]),
        ("xml", "--by .", "<!DOCTYPE r SYSTEM 'r.dtd'><r>\n<o>&nbsp;</o></r>", &["1.xml:2:", "nbsp"]),
        ("xml", "--by @k", "<!DOCTYPE r [<!ATTLIST o k CDATA '1'>]><r><o/></r>", &["@k", "optional"]),
    ] {
        assert_refuses(extension, flags, input, words);
    }
}

#[test]
fn each_key_is_judged_over_all_lists_of_its_transaction() {
    assert_refuses("json", "--at v --by .", "[{\"v\":[1]},\n{\"v\":[\"a\"]}]", &["1.json:2:"]);
    assert_sorts(
        "json",
        "--at a --by . --at b --by .",
        r#"{"a":[10,9],"b":["y","x"]}"#,
        r#"{"a":[9,10],"b":["x","y"]}"#,
    );
    assert_refuses("json", "--by .(number) --limit 1", "[1,2,\n\"dropped\"]", &["1.json:2:", "dropped"]);
    assert_refuses("json", "--by .(number)", "[\"alone\"]", &["alone"]);
}

#[test]
fn a_key_that_the_job_would_change_is_refused_once_the_data_shows_it() {
    let xml = "<r><o><x><l>2</l><l>1</l></x></o><o><x><l>3</l></x></o></r>";
    let json = r#"[{"x":{"l":[2,1]}},{"x":{"l":[3]}}]"#;
    for (extension, flags, input) in [
        ("xml", "--at r/o --by x(text) --at //l --by .", xml),
        ("xml", "--at r/o --by .(text) --at //l --limit 1", xml),
        ("xml", "--at r/o --by */l[1] --at r/o/x/l --by .", xml),
        ("xml", "--at r/o --by //l(sum) --at r/o/x/l --limit 1", xml),
        ("xml", "--at r/o --by x/*[2] --at r/o/x/l --by .", xml),
        ("xml", "--by x/l[1] --at r/o/x/l --by .", xml),
        ("xml", "--at //o --by x/l(count) --at r/o/x/l --by .(number) --unique", xml),
        ("xml", "--at r/o --by *[l=2]/@k --at r/o/x/l --limit 1", "<r><o><x k='1'><l>1</l><l>2</l></x></o></r>"),
        ("json", "--by */l[1] --at x/l --by .", json),
        ("json", "--by //l(max) --at x/l --limit 1", json),
    ] {
        assert_refuses(extension, flags, input, &[&format!("1.{extension}:1:"), "second"]);
    }
    assert_fails(ErrorKind::Job, "--at r/o --by x/l[1] --at r/o/x/l --by .", &files("xml", &[xml]), &["second"]);
}

#[test]
fn a_key_beside_a_changed_list_is_allowed() {
    for (flags, input, output) in [
        (
            "--at r/o --by k(text) --at //l --by .",
            "<o><k>b</k><l>2</l><l>1</l></o><o><k>a</k></o>",
            "<o><k>a</k></o><o><k>b</k><l>1</l><l>2</l></o>",
        ),
        (
            "--at r/o --by */l[1] --at r/o/y/l --by .",
            "<o><x><l>2</l></x></o><o><x><l>1</l></x><y/></o>",
            "<o><x><l>1</l></x><y/></o><o><x><l>2</l></x></o>",
        ),
        (
            "--at r/o --by l(min) --at r/o/l --by .",
            "<o><l>3</l></o><o><l>4</l><l>2</l></o>",
            "<o><l>2</l><l>4</l></o><o><l>3</l></o>",
        ),
    ] {
        assert_sorts("xml", flags, format!("<r>{input}</r>"), format!("<r>{output}</r>"));
    }
}

#[test]
fn check_names_the_first_record_out_of_order() {
    for (extension, flags, input, place) in [
        ("csv", "--by k", "k\n1\n3\n2\n0\n", "1.csv:4:1"),
        ("csv", "--by k(number) --unique", "k\n1\n1.0\n", "1.csv:3:1"),
        ("csv", "--limit 2", "k\n1\n2\n3\n", "1.csv:4:1"),
        ("json", "--by k --at v --by .", "[{\"k\":2},\n {\"v\":[2,\n1],\"k\":1}]", "1.json:2:2"),
        ("xml", "--at r/a --by . --at r/b --by .", "<r><a>2</a><b>2</b>\n<b>1</b>\n<a>1</a></r>", "1.xml:2:1"),
    ] {
        for setup in Setup::extremes(input.len()).into_iter().chain([Setup::default()]) {
            let error = setup.check(&job(flags), &files(extension, &[input])[0]).unwrap_err();
            let found = (error.kind(), error.place().map(ToString::to_string));
            assert_eq!(found, (ErrorKind::Unsorted, Some(place.to_owned())), "{flags} {input:?} {setup:?}");
        }
    }
}

#[test]
fn check_reads_on_to_a_fault_after_the_disorder() {
    let error = Setup::batches(1, 1).check(&job("--by ."), &files("json", &["[2,1,3,"])[0]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Data);
}
