//! Streams `orders.xml` through its job file into a file that appears whole: `cargo run --example sort_file [OUTPUT]`.

use std::path::{Path, PathBuf};

use nestsort::{Input, Job, Outputs, Report};

fn main() -> nestsort::Result<()> {
    let output = std::env::args_os().nth(1).map_or_else(|| "sorted-orders.xml".into(), PathBuf::from);
    for (name, counts) in run(&output)?.transactions {
        println!("{name}: {} of {} records moved", counts.moved, counts.read);
    }
    println!("Wrote {}", output.display());
    Ok(())
}

/// Sorts the orders into the file `output`.
pub fn run(output: &Path) -> nestsort::Result<Report> {
    let job = Job::from_file("examples/orders.toml")?;
    let mut outputs = Outputs::new();
    let mut file = outputs.add(output)?;
    let report = nestsort::sort_inputs(&job, [Input::file("examples/orders.xml")], &mut file)?;
    outputs.finish(file)?;
    outputs.commit()?;
    Ok(report)
}
