//! Errors and notices, for people and for programs, and the help.

use serde_json::{Value, json};

use crate::common::{Folder, project};

fn folder() -> Folder {
    Folder::new(&[
        ("good.csv", "item,qty\nnut,12\nbolt,3\ncog,3\n"),
        ("bad.csv", "item,qty\nnut,12\nbolt,m\u{9b}any\n"),
        ("links.csv", "id,up\na,\nx,gone\n"),
        ("orders.json", r#"{"orders":[{"id":2},{"id":1}]}"#),
        ("job.toml", "[transactions.lines]\nfields.id = { sort-key = 1, type = 'integer' }\n"),
        ("wrong.toml", "[transactions.'.']\nlimit = 0\nuniqe = true\nfields.a = { sort-key = 1, type = 'text' }\n"),
    ])
}

/// Every line of standard error, each checked against the schema.
#[track_caller]
fn messages(call: &str, exit_code: i32) -> Vec<Value> {
    let (mut schemas, path) = (boon::Schemas::new(), project().join("schemas/message.schema.json"));
    let schema = boon::Compiler::new().compile(path.to_str().unwrap(), &mut schemas).unwrap();
    let ran = folder().run(&format!("nestsort {call} --message-format json"));
    assert!(ran.exits(exit_code, &[]).stderr().is_ascii());
    let messages: Vec<Value> = ran.stderr().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    messages.iter().for_each(|message| schemas.validate(message, schema).unwrap());
    messages
}

fn members(message: &Value, names: &str) -> Value {
    names.split(' ').map(|name| message[name].clone()).collect()
}

#[test]
fn every_command_gives_its_errors_and_notices_as_json() {
    for (call, exit_code, codes) in [
        ("sort good.csv --by qty", 0, &[][..]),
        ("sort good.csv --by 'qty(number)' --unique -i", 0, &["changed", "dropped"]),
        ("sort good.csv gone.csv --by qty --check", 4, &["unsorted", "io"]),
        ("sort good.csv --by qty --report good.csv", 2, &["invalid-call"]),
        ("sort good.csv --by qty --check -i", 2, &["invalid-call"]),
        ("sort good.csv --job wrong.toml", 2, &["bad-value", "unknown-setting"]),
        ("complex links.csv --id id --parent up --errors lost.csv", 0, &["set-aside"]),
        ("emit-keys gone.jsonl --by 'a(text)'", 4, &["io"]),
        ("validate job.toml", 0, &["valid"]),
        ("inspect gone.csv", 4, &["io"]),
        ("man shuffle", 2, &["invalid-call"]),
        ("completions tin", 2, &["invalid-call"]),
        ("shuffle", 2, &["invalid-call"]),
        ("", 2, &["invalid-call"]),
    ] {
        let messages = messages(call, exit_code);
        assert_eq!(messages.iter().map(|message| &message["code"]).collect::<Vec<_>>(), codes, "{call}");
        let level = if exit_code == 0 { "notice" } else { "error" };
        assert!(messages.iter().all(|message| message["level"] == level), "{call}");
    }
}

#[test]
fn a_message_has_what_a_program_needs() {
    let value = &messages("sort bad.csv --by 'qty(number)'", 3)[0];
    let expected = json!(["invalid-value", "bad.csv", 3, 6, 2, "qty", "m\u{9b}any"]);
    assert_eq!(members(value, "code file line column record field value"), expected);

    let problem = &messages("validate wrong.toml", 2)[1];
    assert_eq!(
        members(problem, "file line column message"),
        json!(["wrong.toml", 3, 1, "\"uniqe\" is not a setting here"])
    );
    assert!(problem["hint"].as_str().unwrap().starts_with("did you mean unique?"));

    let flag = &messages("sort --uniqe", 2)[0];
    assert_eq!(flag["message"], "unexpected argument '--uniqe' found");
    assert!(flag["hint"].as_str().unwrap().contains("--unique"));

    let notices = messages("sort good.csv --limit 1 -i", 0);
    assert_eq!([&notices[0]["file"], &notices[1]["count"]], [&json!("good.csv"), &json!(2)]);
}

#[test]
fn the_mend_has_a_line_of_its_own() {
    for (call, exit_code, mend) in [
        ("sort gone.csv --by qty", 4, "check the spelling"),
        ("sort good.csv --by qty --limit 0", 2, "remove it"),
        ("sort good.csv --by 'qty(upward)'", 2, "write one of"),
        ("validate wrong.toml", 2, "did you mean unique"),
        ("sort orders.json --at lines --by id", 3, "--optional"),
        ("sort orders.json --job job.toml", 3, "`optional = true`"),
    ] {
        let ran = folder().run(&format!("nestsort {call}"));
        let mut help = ran.exits(exit_code, &[]).stderr().lines().filter(|line| line.starts_with("help: "));
        assert!(help.any(|line| line.contains(mend)), "{call}: {}", ran.stderr());
    }
}

#[test]
fn short_help_has_the_common_flags_and_long_help_has_all() {
    for command in ["sort", "complex", "emit-keys", "validate"] {
        let [short, long] = ["-h", "--help"].map(|flag| folder().run(&format!("nestsort {command} {flag}")));
        assert!(short.succeeds().stdout().contains("--format") && !short.stdout().contains("--max-temp-files"));
        assert!(short.stdout().lines().count() <= 45, "{}", short.stdout());
        assert!(long.succeeds().stdout().contains("--max-temp-files"));
    }
}
