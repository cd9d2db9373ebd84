//! The files in `schemas/` are the ones that the serde types give.

use std::path::Path;
use std::{env, fs};

use nestsort::{FieldSpec, Job};
use serde_json::{Value, json};

use super::schema_generator::json_schemas;

fn job_schema() -> Value {
    json_schemas().into_iter().find(|(name, _)| *name == "job.schema.json").unwrap().1
}

fn words_of(choice: &str) -> Vec<String> {
    let schema = job_schema();
    let choices = schema["definitions"][choice]["oneOf"].as_array().unwrap();
    choices.iter().map(|choice| choice["const"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_files_have_not_drifted() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("schemas");
    for (name, schema) in json_schemas() {
        let text = format!("{schema:#}\n");
        if env::var_os("UPDATE_SCHEMAS").is_some() {
            fs::write(folder.join(name), &text).unwrap();
        }
        let committed = fs::read_to_string(folder.join(name)).unwrap();
        assert!(committed == text, "schemas/{name} has drifted: run UPDATE_SCHEMAS=1 cargo test --test suite schemas");
    }
    assert_eq!(fs::read_dir(folder).unwrap().count(), json_schemas().len(), "schemas/ has a file that nothing makes");
}

#[test]
fn every_property_has_a_description() {
    for (name, schema) in json_schemas() {
        let definitions = schema["definitions"].as_object().into_iter().flat_map(|definitions| definitions.values());
        for table in definitions.chain([&schema]) {
            for (property, about) in table["properties"].as_object().into_iter().flatten() {
                assert!(about["description"].is_string(), "{name}: {property}");
            }
        }
    }
}

#[test]
fn the_schema_has_exactly_the_words_that_the_parser_offers() {
    for (setting, choice) in [
        ("type", "KeyType"),
        ("direction", "Direction"),
        ("nulls", "Nulls"),
        ("decimal", "DecimalMark"),
        ("invalid", "Invalid"),
        ("aggregate", "Aggregate"),
    ] {
        let job = json!({ "transactions": { "A": { "limit": 1, "fields": { "x": { setting: "?" } } } } });
        let error = Job::from_json(&job.to_string()).unwrap_err();
        let mut offered: Vec<_> =
            error.problems()[0].hint.as_ref().unwrap().split_once("one of ").unwrap().1.split(", ").collect();
        let mut words = words_of(choice);
        offered.sort();
        words.sort();
        assert_eq!(words, offered);
        for word in words {
            serde_json::from_value::<FieldSpec>(json!({ setting: word })).unwrap();
        }
    }
    assert!(words_of("KeyType").contains(&"bigdecimal".to_owned()));
}
