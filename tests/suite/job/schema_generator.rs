//! The JSON Schemas in `schemas/`, generated from the serde types.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use nestsort::{Direction, JobSpec, KeyType, Message, Nesting, Outline, Problem, Report};

/// The JSON Schema of each file that nestsort reads or prints, with its name in `schemas/`.
pub fn json_schemas() -> Vec<(&'static str, Value)> {
    let mut job = read::<JobSpec>();
    add_aliases::<KeyType>(&mut job);
    add_aliases::<Direction>(&mut job);
    let mut nesting = read::<Nesting>();
    nesting["title"] = "nestsort Complex Sort schema".into();
    nesting["properties"]["$schema"] = job["properties"]["$schema"].clone();
    let mut problems = printed::<Vec<Problem>>();
    problems["title"] = "nestsort problems".into();
    problems["description"] = "What `nestsort validate --json` prints: every mistake in a job.".into();
    vec![
        ("job.schema.json", job),
        ("complex-schema.schema.json", nesting),
        ("outline.schema.json", printed::<Outline>()),
        ("problems.schema.json", problems),
        ("message.schema.json", printed::<Message>()),
        ("report.schema.json", printed::<Report>()),
    ]
}

fn read<T: JsonSchema>() -> Value {
    settings().into_generator().into_root_schema_for::<T>().to_value()
}

fn printed<T: JsonSchema>() -> Value {
    settings().for_serialize().into_generator().into_root_schema_for::<T>().to_value()
}

/// Draft 7 is the one that editors and validators follow most widely.
fn settings() -> SchemaSettings {
    SchemaSettings::draft07().with_transform(RecursiveTransform(|schema: &mut Schema| {
        // Strict validators refuse formats such as `uint64`.
        schema.remove("format");
        // An editor would complete a setting with its default, and TOML has no null.
        if schema.get("default").is_some_and(Value::is_null) {
            schema.remove("default");
        }
    }))
}

/// Lists the other words for each choice of `T`, which schemars leaves out.
fn add_aliases<T: JsonSchema + Serialize + DeserializeOwned>(schema: &mut Value) {
    let Some(choices) = schema["definitions"][&*T::schema_name()]["oneOf"].as_array_mut() else { return };
    // Only serde's message for a wrong word has them all.
    let message = serde_json::from_value::<T>(json!("")).err().unwrap().to_string();
    for word in message.split('`').skip(3).step_by(2) {
        let main = json!(serde_json::from_value::<T>(json!(word)).unwrap());
        if main != word {
            choices.push(json!({ "description": format!("The same as {main}."), "type": "string", "const": word }));
        }
    }
}
