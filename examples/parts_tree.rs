//! Rebuilds the bill of materials in `parts.csv` from its links: `cargo run --example parts_tree`.

use std::error::Error;
use std::io::{self, Write};
use std::iter::successors;

use nestsort::{Dataset, Input, Job};

fn main() -> Result<(), Box<dyn Error>> {
    run(&mut io::stdout())
}

/// Prints each part under its assembly, and then those that have none.
pub fn run(out: &mut impl Write) -> Result<(), Box<dyn Error>> {
    let job = Job::from_file("examples/parts.toml")?;
    let mut dataset = Dataset::from_input(&job, Input::file("examples/parts.csv"))?;
    dataset.sort()?;
    for part in dataset.records() {
        let depth = successors(part.parent(), |assembly| assembly.parent()).count();
        writeln!(out, "{}{}", "  ".repeat(depth), part.field("name")?.unwrap_or("?"))?;
    }
    for (part, reason) in dataset.unmatched() {
        writeln!(out, "{}: {reason}", part.field("name")?.unwrap_or("?"))?;
    }
    Ok(())
}
