//! What the program prints fits the JSON Schemas in `schemas/`, as an independent validator judges it.

use crate::common::{Folder, entries, project};
use serde_json::Value;

fn judge(schema: &str, value: &Value) -> Result<(), String> {
    let (path, mut schemas) = (project().join("schemas").join(schema), boon::Schemas::new());
    let schema = boon::Compiler::new().compile(path.to_str().unwrap(), &mut schemas).unwrap();
    schemas.validate(value, schema).map_err(|error| format!("{error:#}"))
}

fn judge_job(job: &str) -> Result<(), String> {
    judge("job.schema.json", &toml::from_str(job).unwrap())
}

fn examples(extensions: &[&str]) -> Vec<String> {
    let names =
        entries(project().join("examples")).into_iter().map(|path| path.file_name().unwrap().display().to_string());
    let names: Vec<_> = names.filter(|name| extensions.iter().any(|extension| name.ends_with(extension))).collect();
    assert!(!names.is_empty());
    names
}

fn bytes_in_order(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.sort_unstable();
    bytes
}

#[test]
fn a_printed_job_sorts_its_file_by_any_one_key() {
    let folder = Folder::with_examples();
    for name in examples(&[".xml", ".json", ".jsonl", ".csv"]) {
        let flags = if name == "bank.csv" { "--type-column 1" } else { "" };
        let file = format!("examples/{name}");
        let ran = folder.run(&format!("nestsort inspect {file} {flags} --print-job"));
        // The rows of the bank file leave their parents to the user.
        let printed = ["", "\nparent = \"BATCH\"", "\nparent = \"PAY\"", ""]
            .iter()
            .fold(ran.succeeds().stdout().to_owned(), |job, parent| job.replacen("\nparent = \"?\"", parent, 1));
        let (original, mut changes) = (folder.read(&file), 0);
        for (at, unnumbered) in printed.match_indices("sort-key = 0") {
            let job = format!("{}sort-key = 1{}", &printed[..at], &printed[at + unnumbered.len()..]);
            assert_eq!(judge_job(&job), Ok(()), "{job}");
            folder.write("job.toml", &job);
            folder.run(&format!("nestsort sort {file} --job job.toml -o {name}")).succeeds();
            folder.run(&format!("nestsort sort {name} --job job.toml --check")).succeeds();
            assert_eq!(bytes_in_order(&folder.read(&name)), bytes_in_order(&original), "{job}");
            changes += usize::from(folder.read(&name) != original);
        }
        assert!(changes > 0, "{name}");
    }
}

#[test]
fn the_example_jobs_fit_and_a_misspelt_one_does_not() {
    let folder = Folder::with_examples();
    for name in examples(&[".toml"]) {
        let job = folder.read(&format!("examples/{name}"));
        assert_eq!(judge_job(&job), Ok(()), "{name}");
        assert!(judge_job(&job.replace("sort-key", "sortkey")).is_err(), "{name}");
    }
}

#[test]
fn reports_and_problems_fit() {
    let folder = Folder::with_examples();
    folder.write("wrong.toml", "transactions.A.fields.b = { sort-key = 2, typ = 'text' }");
    for (call, code, schema) in [
        ("sort examples/orders.xml --job examples/orders.toml -o out --report -", 0, "report.schema.json"),
        (
            "complex examples/parts.csv --job examples/parts.toml -o out --errors bad --report -",
            0,
            "report.schema.json",
        ),
        ("validate wrong.toml --json", 2, "problems.schema.json"),
        ("validate examples/orders.toml --json --threads 0", 2, "problems.schema.json"),
    ] {
        let printed = serde_json::from_str(folder.run(&format!("nestsort {call}")).exits(code, &[]).stdout()).unwrap();
        assert_eq!(judge(schema, &printed), Ok(()), "{call}");
    }
}
