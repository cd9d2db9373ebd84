//! Job and schema files from earlier releases mean what they meant then.
//!
//! Each folder of `tests/data/RELEASE/jobs` has a job, its inputs, and what that release wrote: `sorted`, and for a
//! Complex Sort `unmatched`. Do not edit them.

use std::fs;
use std::path::{Path, PathBuf};

use nestsort::{ComplexOutputs, Input, Job, Result};

fn entries(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    let named = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
    let mut paths: Vec<_> = named.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn outputs(job: &Job, folder: &Path) -> Result<[Vec<u8>; 2]> {
    let mut inputs = entries(folder, "input").into_iter().map(Input::file);
    let [mut sorted, mut unmatched] = Default::default();
    if job.is_complex() {
        let outputs = ComplexOutputs { sorted: &mut sorted, errors: Some(&mut unmatched), reasons: None };
        nestsort::complex(job, inputs.next().unwrap(), outputs)?;
    } else {
        nestsort::sort_inputs(job, inputs, &mut sorted)?;
    }
    Ok([sorted, unmatched])
}

#[test]
fn old_jobs_give_the_same_bytes_also_after_a_trip_through_json() {
    let folders = entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/0.1.0/jobs"), "");
    assert!(folders.len() > 20);
    let run = |folder: &PathBuf| {
        let job = Job::from_file(&entries(folder, "job.")[0])?;
        let restored = serde_json::from_str(&serde_json::to_string(&job).unwrap()).unwrap();
        Ok::<_, nestsort::Error>([outputs(&job, folder)?, outputs(&restored, folder)?])
    };
    let faults = folders.iter().filter_map(|folder| {
        let expected = ["sorted", "unmatched"].map(|name| fs::read(folder.join(name)).unwrap_or_default());
        match run(folder) {
            Ok(outputs) if outputs.iter().all(|output| *output == expected) => None,
            Ok(_) => Some(format!("{}: the output differs", folder.display())),
            Err(error) => Some(format!("{}: {error}", folder.display())),
        }
    });
    assert_eq!(faults.collect::<Vec<_>>(), [""; 0]);
}
