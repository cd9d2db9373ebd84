//! Spells the settings that the library's messages name, as the user of this call can type them.

use clap::CommandFactory;

use crate::commands::Cli;

/// As a flag, unless `--job` excludes that flag.
pub fn spell(setting: &str, value: Option<&str>, has_job_file: bool) -> String {
    if has_job_file && clashes_with_job(setting) { as_job_setting(setting, value) } else { as_flag(setting, value) }
}

fn clashes_with_job(setting: &str) -> bool {
    let program = Cli::command();
    program.get_subcommands().any(|command| {
        let flag = command.get_arguments().find(|flag| flag.get_long() == Some(setting));
        flag.is_some_and(|flag| command.get_arg_conflicts_with(flag).iter().any(|other| other.get_id() == "job"))
    })
}

/// Ready to paste into a shell.
fn as_flag(setting: &str, value: Option<&str>) -> String {
    let is_plain = |value: &str| value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/.,:=_-+@".contains(&byte));
    let flag = match (setting, value) {
        ("header", Some("true")) => return "--header".to_owned(),
        ("header", Some("false")) => return "--no-header".to_owned(),
        (_, Some("true")) if is_switch(setting) => return format!("--{setting}"),
        ("namespaces", _) => "ns",
        _ => setting,
    };
    match value {
        None => format!("--{flag}"),
        Some(value) if is_plain(value) && !value.is_empty() => format!("--{flag} {value}"),
        Some(value) => format!("--{flag} '{}'", value.replace('\'', r"'\''")),
    }
}

fn is_switch(setting: &str) -> bool {
    let mut program = Cli::command();
    program.build();
    let mut flags = program.get_subcommands().flat_map(clap::Command::get_arguments);
    flags.any(|flag| flag.get_long() == Some(setting) && flag.get_num_args().is_some_and(|count| !count.takes_values()))
}

fn as_job_setting(setting: &str, value: Option<&str>) -> String {
    let name = if setting == "at" { "path" } else { setting };
    match (setting, value) {
        ("by", None) => "`sort-key`".to_owned(),
        ("by", Some(keys)) => format!("the keys `{keys}`"),
        ("group-by", _) => "`group = true`".to_owned(),
        (_, None) if is_switch(setting) => format!("`{name} = true`"),
        (_, None) => format!("`{name}`"),
        (_, Some(value)) if setting == "limit" || is_switch(setting) => format!("`{name} = {value}`"),
        (_, Some(value)) => format!("`{name} = {}`", serde_json::Value::from(value)),
    }
}

#[test]
fn a_setting_is_spelt_as_it_can_be_given() {
    for (setting, value, flag, with_job) in [
        ("at", Some("a/b"), "--at a/b", r#"`path = "a/b"`"#),
        ("optional", None, "--optional", "`optional = true`"),
        ("members", Some("true"), "--members", "`members = true`"),
        ("with", Some("A|B's"), r"--with 'A|B'\''s'", r#"`with = "A|B's"`"#),
        ("limit", Some("3"), "--limit 3", "`limit = 3`"),
        ("skip", Some("2"), "--skip 2", "--skip 2"),
        ("header", Some("false"), "--no-header", "--no-header"),
    ] {
        assert_eq!([false, true].map(|has_job_file| spell(setting, value, has_job_file)), [flag, with_job]);
    }
}
