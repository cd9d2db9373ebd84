//! Sorts `orders.xml` in memory and prints a picking list from it: `cargo run --example walk_orders`.

use std::error::Error;
use std::io::{self, Write};

use nestsort::{Dataset, Input, Job};

fn main() -> Result<(), Box<dyn Error>> {
    run(&mut io::stdout())
}

/// Prints each order, and below it its lines.
pub fn run(out: &mut impl Write) -> Result<(), Box<dyn Error>> {
    let job = Job::from_file("examples/orders.toml")?;
    let mut dataset = Dataset::from_input(&job, Input::file("examples/orders.xml"))?;
    dataset.sort()?;
    for order in dataset.transaction("Order")?.records() {
        // Customer is a field of the job; @id is a path.
        writeln!(out, "{} for {}", order.field("@id")?.unwrap_or("?"), order.field("Customer")?.unwrap_or("?"))?;
        for line in order.children("Line")? {
            writeln!(out, "{:>5} {}", line.field("Qty")?.unwrap_or("?"), line.field("Sku")?.unwrap_or("?"))?;
        }
    }
    Ok(())
}
