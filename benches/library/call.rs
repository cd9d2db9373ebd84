//! One job of `benches/run.py --via library`, given with the program's flags.
//!
//! The clock covers the calls alone, from bytes in memory to bytes in memory. The median time goes to the file that
//! `BENCH_SECONDS` names, and the outputs go where the program would put them, so that the suite can check them.

use std::collections::HashMap;
use std::error::Error;
use std::io::{Write, stdout};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, fs};

use nestsort::{ComplexOutputs, Dataset, Input, Job, JobBuilder, SortOutputs};
use serde_json::{Map, Value, from_value, json};

/// A call on a small input is repeated for this long.
const PATIENCE: Duration = Duration::from_millis(20);
const SWITCHES: [&str; 7] = ["header", "unique", "members", "sections", "graph", "self-root", "children-first"];

type Writer<'a> = &'a mut (dyn Write + Send);
type Outcome<T> = Result<T, Box<dyn Error>>;
/// The name without its dashes, and the value, which is empty for a switch.
type Flag<'a> = (&'a str, &'a str);

fn flags(words: &[String]) -> Vec<Flag<'_>> {
    let mut words = words.iter().map(String::as_str);
    let next = || {
        let name = words.next()?.trim_start_matches('-');
        Some((name, if SWITCHES.contains(&name) { "" } else { words.next()? }))
    };
    std::iter::from_fn(next).collect()
}

/// Those of the flags that `names` lists, as a table of a job file.
fn table(flags: &[Flag], names: &[&str]) -> Value {
    let mut table = Map::new();
    for &(name, text) in flags.iter().filter(|(name, _)| names.contains(name)) {
        let (name, value) = match (name, text.parse::<u64>()) {
            ("null", _) => (name, json!([text])),
            ("parent", _) if table.contains_key(name) => ("more-parents", json!([text])),
            (_, Ok(number)) => (name, json!(number)),
            _ if text.is_empty() => (name, json!(true)),
            _ => (name, json!(text)),
        };
        table.insert(name.into(), value);
    }
    table.into()
}

fn job(command: &str, flags: &[Flag]) -> Outcome<Job> {
    const INPUT: [&str; 6] = ["header", "format", "encoding", "null", "type-column", "record-length"];
    const LINKS: [&str; 6] = ["id", "parent", "orphans", "graph", "self-root", "children-first"];
    let start = if command == "complex" { Job::complex(from_value(table(flags, &LINKS))?) } else { Job::builder() };
    let add = |builder: JobBuilder, &(name, text): &Flag| -> Outcome<JobBuilder> {
        Ok(match name {
            "at" => builder.at(text),
            "by" => builder.by(text),
            "group-by" => builder.group_by(text),
            "limit" => builder.limit(text.parse()?),
            "unique" => builder.unique(),
            "members" => builder.members(),
            "with" => builder.with(text),
            "sections" => builder.sections(),
            "errors" if command == "sort" => builder.max_errors(u64::MAX),
            _ => builder,
        })
    };
    Ok(flags.iter().try_fold(start.input(from_value(table(flags, &INPUT))?), add)?.build()?)
}

fn outputs<'a>(sorted: Writer<'a>, [errors, reasons, dropped]: [Option<Writer<'a>>; 3]) -> SortOutputs<'a> {
    let outputs = errors.into_iter().fold(SortOutputs::new(sorted), SortOutputs::errors);
    let outputs = reasons.into_iter().fold(outputs, SortOutputs::reasons);
    dropped.into_iter().fold(outputs, SortOutputs::dropped)
}

/// Takes the words `sort` or `complex`, the input's path, and flags.
pub fn run(command: &str, path: &str, words: &[String]) -> Outcome<()> {
    let flags = flags(words);
    let job = job(command, &flags)?;
    let bytes: Arc<[u8]> = fs::read(path)?.into();
    let paths: HashMap<_, _> = flags.iter().copied().collect();
    let targets = ["errors", "reasons", "dropped"].map(|name| paths.get(name));
    let through_dataset = env::var("BENCH_VIA")? == "dataset";

    // Filling the buffer keeps its page faults, which are the caller's, off the clock.
    let (mut sorted, mut aside) = (vec![1; bytes.len()], targets.map(|target| target.map(|_| Vec::new())));
    let (started, mut times) = (Instant::now(), Vec::new());
    while times.is_empty() || started.elapsed() < PATIENCE {
        aside.iter_mut().flatten().chain([&mut sorted]).for_each(Vec::clear);
        let [errors, reasons, dropped] = aside.each_mut().map(|kept| kept.as_mut().map(|kept| kept as Writer));
        let start = Instant::now();
        let input = Input::bytes(path, bytes.clone());
        if through_dataset {
            let mut dataset = Dataset::from_input(&job, input)?;
            dataset.sort()?;
            match errors {
                Some(unmatched) if job.is_complex() => dataset.write_apart(&mut sorted, unmatched)?,
                None if job.is_complex() => dataset.write(&mut sorted)?,
                _ => dataset.write_outputs(outputs(&mut sorted, [errors, reasons, dropped]))?,
            }
        } else if job.is_complex() {
            nestsort::complex(&job, input, ComplexOutputs { sorted: &mut sorted, errors, reasons })?;
        } else {
            nestsort::sort_apart(&job, [input], outputs(&mut sorted, [errors, reasons, dropped]))?;
        }
        times.push(start.elapsed());
    }

    times.sort();
    fs::write(env::var("BENCH_SECONDS")?, times[times.len() / 2].as_secs_f64().to_string())?;
    for (target, kept) in targets.into_iter().flatten().zip(aside.into_iter().flatten()) {
        fs::write(target, kept)?;
    }
    Ok(stdout().write_all(&sorted)?)
}
