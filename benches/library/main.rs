//! Times the ways into the library on the same orders, at 5 KB and 100 MB: `cargo bench --bench library`.

mod call;

use std::hint::black_box;
use std::io::sink;
use std::time::{Duration, Instant};

use nestsort::{ComplexOutputs, ComplexSettings, Dataset, Input, InputSettings, Job, JobBuilder, Resources, Result};
use serde::{Deserialize, Serialize};

const SIZES: [(&str, usize); 2] = [("5 KB", 5_000), ("100 MB", 100_000_000)];

/// Each case runs at least this long and this often, and the fastest run counts.
const PATIENCE: Duration = Duration::from_millis(300);
const FEWEST_RUNS: usize = 3;

#[derive(Serialize, Deserialize)]
struct Order {
    id: u64,
    customer: String,
    total: f64,
    lines: Vec<Line>,
}

#[derive(Serialize, Deserialize)]
struct Line {
    sku: String,
    description: String,
    qty: u64,
}

#[derive(Serialize)]
struct Orders<'a> {
    orders: &'a [Order],
}

/// A number that seems random, and is the same in every run.
fn scrambled(seed: u64) -> u64 {
    let mixed = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 32).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 24
}

fn order(id: u64) -> Order {
    let line = |number| {
        let roll = scrambled(id * 8 + number);
        Line {
            sku: format!("SKU-{:06}", roll % 999_983),
            description: format!("valve {} mm", roll % 89),
            qty: roll % 120,
        }
    };
    let (roll, total) = (scrambled(!id), (scrambled(id) % 10_000_000) as f64 / 100.0);
    Order { id, customer: format!("Customer {}", roll % 5003), total, lines: (0..=roll % 7).map(line).collect() }
}

/// The number of orders that makes a text of about `size` bytes.
fn count_for(size: usize, spell: impl Fn(&[Order]) -> String) -> u64 {
    (size * 1000 / spell(&(0..1000).map(order).collect::<Vec<_>>()).len()) as u64
}

fn as_json(orders: &[Order]) -> String {
    serde_json::to_string(&Orders { orders }).expect("orders are JSON")
}

fn as_xml(orders: &[Order]) -> String {
    quick_xml::se::to_string(&Orders { orders }).expect("orders are XML")
}

/// Each order links to one with a smaller id.
fn as_csv(orders: &[Order]) -> String {
    let row = |Order { id, customer, total, lines }: &Order| {
        format!("{},{},{customer},{total},{}\n", id + 1, scrambled(*id) % (id + 1), lines[0].description)
    };
    std::iter::once("id,parent,customer,total,memo\n".to_owned()).chain(orders.iter().map(row)).collect()
}

fn time<T>(case: &str, bytes: usize, mut run: impl FnMut() -> Result<T>) -> Result<()> {
    let (started, mut times) = (Instant::now(), Vec::new());
    while times.len() < FEWEST_RUNS || started.elapsed() < PATIENCE {
        let start = Instant::now();
        black_box(run()?);
        times.push(start.elapsed().as_secs_f64());
    }
    let fastest = times.into_iter().fold(f64::INFINITY, f64::min);
    println!("  {case:<34}{:>10.3} ms{:>7.0} MB/s", fastest * 1e3, bytes as f64 / fastest / 1e6);
    Ok(())
}

fn sorted(dataset: Result<Dataset>) -> Result<Dataset> {
    dataset.and_then(|mut dataset| dataset.sort().map(|_| dataset))
}

fn stream(job: &Job, text: &str) -> Result<nestsort::Report> {
    if !job.is_complex() {
        return nestsort::sort(job, text.as_bytes(), sink());
    }
    let outputs = ComplexOutputs { sorted: &mut sink(), errors: None, reasons: None };
    nestsort::complex(job, Input::reader("input", text.as_bytes()), outputs)
}

fn time_text(title: &str, builder: &JobBuilder, text: &str) -> Result<()> {
    println!("{title}");
    let one_thread = Resources { threads: Some(1), ..Resources::default() };
    let (job, alone) = (builder.clone().build()?, builder.clone().resources(one_thread).build()?);
    time("stream", text.len(), || stream(&job, text))?;
    time("stream on one thread", text.len(), || stream(&alone, text))?;
    time("Dataset: read, sort, write", text.len(), || sorted(Dataset::read(&alone, text))?.write(sink()))?;
    time("Dataset: read, sort, walk a field", text.len(), || {
        let dataset = sorted(Dataset::read(&alone, text))?;
        dataset.roots().map(|order| Ok(order.field("id")?.map_or(0, str::len))).sum::<Result<usize>>()
    })?;
    time("inspect", text.len(), || {
        nestsort::inspect(&InputSettings::default(), Input::reader("input", text.as_bytes()))
    })
}

fn time_values(title: &str, orders: &[Order]) -> Result<()> {
    println!("{title}");
    let job = Job::builder().by("customer;total(d)").at("lines").by("qty(d);sku").build()?;
    let bytes = as_json(orders).len();
    time("from_value, sort, deserialize", bytes, || {
        sorted(Dataset::from_value(&job, orders))?.deserialize::<Vec<Order>>()
    })?;
    let (flat, mut values) = (Job::builder().by("customer;total(d)").build()?, Vec::new());
    time("sort_slice, without the lines", bytes, || {
        values.splice(.., orders);
        nestsort::sort_slice(&flat, &mut values)
    })?;
    time("serde_json alone, there and back", bytes, || {
        Ok(serde_json::to_string(orders).and_then(|text| serde_json::from_str::<Vec<Order>>(&text)))
    })
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    match std::env::args().skip(1).collect::<Vec<_>>().as_slice() {
        [command, path, flags @ ..] if ["sort", "complex"].contains(&command.as_str()) => {
            call::run(command, path, flags)
        }
        _ => Ok(time_all()?),
    }
}

fn time_all() -> Result<()> {
    let flat = Job::builder().by("customer;total(d)");
    let nested =
        |path: &str| Job::builder().at(path).by("customer;total(d)").at(&format!("{path}/lines")).by("qty(d);sku");
    let links = ComplexSettings { id: Some("id".into()), parent: Some("parent".into()), ..ComplexSettings::default() };
    for (label, size) in SIZES {
        let orders = |spell: fn(&[Order]) -> String| (0..count_for(size, spell)).map(order).collect::<Vec<_>>();
        time_text(&format!("XML, {label}"), &nested("Orders/orders"), &as_xml(&orders(as_xml)))?;
        time_text(&format!("JSON, {label}"), &nested("orders"), &as_json(&orders(as_json)))?;
        let rows = as_csv(&orders(as_csv));
        time_text(&format!("CSV, {label}"), &flat, &rows)?;
        time_text(&format!("Complex Sort of CSV, {label}"), &Job::complex(links.clone()).by("total"), &rows)?;
        time_values(&format!("Rust values, {label} as JSON"), &orders(as_json))?;
    }
    Ok(())
}
