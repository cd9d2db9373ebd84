//! Flags, their clashes, and the commands that read no data.

use crate::common::Folder;
use serde_json::{Value, json};

const JOB: &str = "transactions.'.'.fields.k = { sort-key = 1, type = 'number' }\n";

fn folder() -> Folder {
    Folder::new(&[("a.csv", "k\n2\n1\n"), ("b.csv", "k\n3\n"), ("job.toml", JOB)])
}

#[test]
fn key_flags_belong_to_the_at_before_them() {
    let folder = Folder::new(&[("in.json", r#"[{"a":[2,1,2],"b":[1,2,1],"c":[1,1]},{"a":[5]},{"a":[0]}]"#)]);
    let flags = "--limit 1 --at a --unique --by '.(number)' --at x --optional --by . --at b --by '.(number,d)' --unique \
                 --at c --by .";
    folder
        .run(&format!("nestsort sort in.json {flags}"))
        .prints(r#"[{"a":[1,2],"b":[2,1],"c":[1,1]}]"#)
        .exits(0, &["dropped 2 of 3 records\n", "dropped 1 of 5 records at a\n", "dropped 1 of 3 records at b\n"]);
    folder.run("nestsort sort in.json --at a --optional --by . --at x --by .").exits(3, &["--optional"]);
}

#[test]
fn a_wrong_call_is_exit_2_and_touches_nothing() {
    let folder = folder();
    for (call, word) in [
        ("", "Examples:"),
        ("sort a.csv", "--by"),
        ("sort a.csv --by k --at x", "--at x"),
        ("sort a.csv --by 'k(upward)'", "descending"),
        ("sort a.csv --job job.toml --by k", "--job"),
        ("sort a.csv --job job.toml --at .", "--job"),
        ("sort a.csv --job job.toml --unique", "--job"),
        ("sort a.csv --job job.toml --job job.toml", "--job"),
        ("sort a.csv --by k --limit 0", "--limit"),
        ("sort a.csv --by k -i -o out.csv", "--in-place"),
        ("sort a.csv --by k --check -o out.csv", "--check"),
        ("sort a.csv --by k --check -i", "--check"),
        ("sort a.csv --by k --check --report out.json", "--check"),
        ("sort a.csv --by k --header --no-header", "--no-header"),
        ("sort a.csv --by k --format xml --skip 1", "--skip"),
        ("sort a.csv --by k --format yaml", "jsonl"),
        ("sort a.csv --by k --delimiter '||'", "one ASCII character"),
        ("sort a.csv --by k --encoding klingon", "utf-8"),
        ("sort a.csv --by k --ns p", "PREFIX=URI"),
        ("sort a.csv --by k --memory lots", "512M"),
        ("sort a.csv --by k --max-temp-files 1", "at least 2"),
        ("sort a.csv --by k --threads 0", "--threads"),
        ("sort a.csv b.csv --by k --record-ordering all-records", "takes no keys"),
        ("sort --by k -i", "standard input"),
        ("sort a.csv /dev/null --by k -i", "regular file"),
        ("sort - - --by k", "only once"),
        ("sort a.csv ./a.csv --by k -i", "one file"),
        ("sort a.csv --by k -o out.csv -o ./out.csv", "one file"),
        ("sort a.csv --by k -o out.csv --report out.csv", "one file"),
        ("sort a.csv --by k --report -", "standard output"),
        ("sort a.csv --by k --report ./a.csv", "is an input"),
        ("sort --by k --report a.csv < a.csv", "is an input"),
        ("sort a.csv --job job.toml -o job.toml", "is the job"),
        ("sort a.csv --by k >> a.csv", "--output"),
        ("sort a.csv --by k --report b.csv >> b.csv", "--output"),
        ("emit-keys a.csv --by 'k(number)' -i", "-i"),
        ("man shuffle", "validate"),
    ] {
        folder.run(&format!("nestsort {call}")).exits(2, &[word]).prints("");
        assert_eq!(folder.names(), ["a.csv", "b.csv", "job.toml"], "{call}");
        assert_eq!([folder.read("a.csv"), folder.read("job.toml")], ["k\n2\n1\n", JOB], "{call}");
    }
}

#[test]
fn a_missing_file_is_exit_4_and_its_name_stays_text() {
    let folder = folder();
    folder.run("nestsort sort a.csv --job gone.toml").exits(4, &["gone.toml"]);
    folder.run("nestsort sort . --by k").exits(4, &["cannot read ."]);
    folder.run(r"nestsort sort $'\e[2Jgone.csv' --by k").exits(4, &[r"cannot read \u{1b}[2Jgone.csv"]);
}

#[test]
fn every_input_flag_reaches_the_reader() {
    for (flags, input, sorted) in [
        ("--format jsonl --by '#1'", "[2]\n[1]\n", "[1]\n[2]\n"),
        ("--null -1 --null - --by '.(nulls=last)'", r#"[-1,"-",5]"#, r#"[5,-1,"-"]"#),
        ("--delimiter : --header --by '#2'", "z:z\na:2\nb:1\n", "z:z\nb:1\na:2\n"),
        ("--no-header --skip 1 --footer 1 --by '#1'", "9\n3\n2\n1\n", "9\n2\n3\n1\n"),
        ("--type-column 2 --at H --by '#1' --at H/D", "2,H\nx,D\n1,H\n", "1,H\n2,H\nx,D\n"),
        (
            "--ns p=u --at r/p:i --by .",
            "<r xmlns:q='u'><q:i>2</q:i><i>0</i><q:i>1</q:i></r>",
            "<r xmlns:q='u'><q:i>1</q:i><i>0</i><q:i>2</q:i></r>",
        ),
        (
            "--comments stay --by .",
            "<r>\n<!--c-->\n<i>2</i>\n<i>1</i>\n</r>",
            "<r>\n<!--c-->\n<i>1</i>\n<i>2</i>\n</r>",
        ),
    ] {
        Folder::new(&[("in", input)]).run(&format!("nestsort sort {flags} < in")).succeeds().prints(sorted);
    }
}

#[test]
fn flags_outrank_the_job_which_outranks_the_environment() {
    let rows: String = (0..20_000).rev().map(|row| format!("{row}\n")).collect();
    let roomy = format!("resources.memory = '1G'\n{JOB}");
    let folder = Folder::new(&[("in.csv", &format!("k\n{rows}")), ("job.toml", JOB), ("roomy.toml", &roomy)]);
    for (memory, flags, spills) in [
        ("", "--by k", false),
        ("64K", "--by k", true),
        ("64K", "--job job.toml", true),
        ("64K", "--by k --memory 1G", false),
        ("64K", "--job roomy.toml", false),
        ("1G", "--job roomy.toml --memory 1G --memory 64K", true),
        ("1G", "--by k --max-records 5000 --max-temp-files 2 --compress-temp --threads 2 --temp-dir .", true),
    ] {
        let ran = folder.run(&format!("NESTSORT_MEMORY={memory} nestsort sort in.csv {flags} -o out.csv --report -"));
        let report: Value = serde_json::from_str(ran.succeeds().stdout()).unwrap();
        assert_eq!(report["spilled-runs"].as_u64().unwrap() > 0, spills, "{memory} {flags}");
        assert!(folder.read("out.csv").starts_with("k\n0\n1\n2\n"));
    }
    for setting in ["NESTSORT_MEMORY=lots", "NESTSORT_THREADS=0"] {
        folder.run(&format!("{setting} nestsort sort in.csv --by k")).exits(2, &[setting.split('=').next().unwrap()]);
    }
}

#[test]
fn the_report_counts_each_transaction() {
    let folder = Folder::with_examples();
    let flags = "--at orders --by id --at orders/lines --by 'qty(d)' --limit 2";
    folder.run(&format!("nestsort sort examples/orders.json {flags} --report report.json")).exits(0, &["dropped 2"]);
    let report: Value = serde_json::from_str(&folder.read("report.json")).unwrap();
    assert_eq!(report["transactions"]["orders"], json!({ "read": 3, "moved": 0, "dropped": 0, "set-aside": 0 }));
    let lines = &report["transactions"]["orders/lines"];
    assert_eq!([&lines["read"], &lines["dropped"]], [8, 2]);
    assert!(report["seconds"].is_number());
}

#[test]
fn check_judges_each_input_and_ends_with_the_worst() {
    let folder = folder();
    folder.write("broken.json", "[{\"k\":2},{\"k\":1},");
    folder.run("nestsort sort --check b.csv b.csv --by k").succeeds().prints("");
    folder.run("nestsort sort --check a.csv b.csv --by k").exits(1, &["a.csv:3:"]).prints("");
    folder.run("nestsort sort --check broken.json a.csv --by k").exits(3, &["broken.json:1:", "a.csv:3:"]);
}

#[test]
fn emitted_keys_order_records_as_sort_does() {
    let folder = Folder::with_examples();
    let call = "examples/orders.jsonl --by 'customer(text);total(number,d)' --at lines --by 'qty(number,d)'";
    let sorted = folder.run(&format!("nestsort sort {call}"));
    folder.run(&format!("nestsort emit-keys {call} | sort -s -k1,1 | cut -f2-")).succeeds().prints(sorted.stdout());
    folder.run("nestsort emit-keys examples/orders.jsonl --by total").exits(2, &["type"]);
}

#[test]
fn validate_reports_for_people_and_for_programs() {
    let folder = folder();
    folder.write("gap.toml", JOB.replace('1', "2"));
    folder.run("nestsort validate job.toml").exits(0, &["valid"]).prints("");
    folder.run("nestsort validate job.toml --json").succeeds().prints("[]\n");
    folder.run("nestsort validate gap.toml").exits(2, &["gap.toml:1:", "error[key-gap]", "^"]).prints("");
    let ran = folder.run("nestsort validate gap.toml --json");
    let problems: Value = serde_json::from_str(ran.exits(2, &[]).stdout()).unwrap();
    assert_eq!((&problems[0]["code"], &problems[0]["line"]), (&json!("key-gap"), &json!(1)));
}

#[test]
fn validate_tries_a_job_on_data() {
    let folder = folder();
    folder.write("other.csv", "key\n1\n");
    folder.write(
        "optional.toml",
        format!("{JOB}transactions.'.'.fields.rank = {{ sort-key = 2, type = 'text', optional = true }}"),
    );
    folder.run("nestsort validate job.toml --against a.csv").exits(0, &["fits a.csv"]).prints("");
    folder.run("nestsort validate job.toml --against other.csv").exits(3, &["\"key\""]);
    folder.run("nestsort validate optional.toml --against - < a.csv").exits(0, &["optional", "rank"]);
}

#[test]
fn help_pages_and_completions_come_from_the_flags() {
    let folder = folder();
    for command in ["", "sort", "complex", "emit-keys", "validate", "inspect"] {
        let ran = folder.run(&format!("nestsort {command} --help"));
        assert_eq!(ran.succeeds().stdout().lines().nth(2), Some("Examples:"));
        let page = folder.run(&format!("nestsort man {command}"));
        assert!(page.succeeds().stdout().contains(".SH EXAMPLES"));
        assert_eq!(page.stdout().contains(r"\-\-type\-column"), !command.is_empty());
    }
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(folder.run(&format!("nestsort completions {shell}")).succeeds().stdout().contains("record-ordering"));
    }
    folder.run("nestsort --version").succeeds().prints(concat!("nestsort ", env!("CARGO_PKG_VERSION"), "\n"));
}

#[test]
fn the_manual_names_every_flag() {
    let manual = std::fs::read_to_string(crate::common::project().join("docs/command-line.md")).unwrap();
    let script = folder().run("nestsort completions fish | grep ^complete");
    let flags: Vec<_> = script.stdout().split(" -l ").skip(1).filter_map(|rest| rest.split(' ').next()).collect();
    assert!(flags.contains(&"by"));
    for flag in flags {
        assert!(manual.contains(&format!("`--{flag}")), "--{flag}");
    }
}

#[test]
fn a_newcomers_mistake_is_told_its_mend() {
    for (input, flags, mend) in [
        ("a,b\n1,10\n1,9\n", "--by a,b", "--by 'a;b'"),
        (r#"{"orders":[{"id":2},{"id":1}]}"#, "--by id", "--at orders"),
        ("H,2\nH,1\n", "--type-column 3 --at H --by '#2'", "no type in column 3"),
        ("March\nH,2\nH,1\n", "--type-column 1 --at H --by '#2'", "--skip"),
    ] {
        Folder::new(&[("in", input)]).run(&format!("nestsort sort in {flags}")).exits(3, &[mend]);
    }
}

#[test]
fn a_lone_column_may_have_a_comma_in_its_name() {
    for (input, flags, sorted) in [
        ("\"a,b\"\n\"2,x\"\n\"1,x\"\n", "", "\"a,b\"\n\"1,x\"\n\"2,x\"\n"),
        ("a,b\n2\n1\n", "", "a,b\n1\n2\n"),
        ("a,b\n2,x\n1,x\n", "--delimiter ';'", "a,b\n1,x\n2,x\n"),
    ] {
        Folder::new(&[("in", input)]).run(&format!("nestsort sort in --by a,b {flags}")).succeeds().prints(sorted);
    }
}
