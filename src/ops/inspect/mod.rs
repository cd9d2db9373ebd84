//! Describes an unknown input: its transactions, their fields, and a job to start from.
//!
//! One pass gathers a [`survey`] of every distinct path, through [`nested`], [`rows`] or [`segments`]. The paths that are [`lists`]
//! become the transactions of an [`Outline`], and the others their fields.

mod clues;
mod job_file;
mod lists;
mod nested;
mod outline;
mod row_types;
mod rows;
mod segments;
mod survey;
mod toml_text;

pub use outline::{FieldOutline, Outline, TransactionOutline};

use crate::error::Result;
use crate::format::Family;
use crate::format::json::JsonScanner;
use crate::format::xml::XmlScanner;
use crate::io::Input;
use crate::job::{InputSettings, Job, JobSpec, TransactionSpec};
use crate::monitor::Monitor;
use crate::read::{Document, Reader};
use nested::Surveyor;
use survey::Survey;

/// Reads an input to its end, in bounded memory, and describes its records and fields.
///
/// ```
/// use nestsort::{Input, InputSettings, Job, KeyType};
///
/// let parts = "sku,qty\nnut,9\nbolt,\n";
/// let outline = nestsort::inspect(&InputSettings::default(), Input::reader("parts.csv", parts.as_bytes()))?;
/// let qty = &outline.transactions()[0].fields[1];
/// assert_eq!((&*qty.path, qty.key_type, qty.nulls), ("qty", KeyType::Integer, 1));
///
/// let job = Job::from_toml(&outline.to_job().replacen("sort-key = 0", "sort-key = 1", 1))?;
/// let mut sorted = Vec::new();
/// nestsort::sort(&job, parts.as_bytes(), &mut sorted)?;
/// assert_eq!(sorted, b"sku,qty\nbolt,\nnut,9\n");
/// # Ok::<(), nestsort::Error>(())
/// ```
///
/// # Errors
///
/// Settings that clash, and an input that is malformed or cannot be read, are refused as [`sort`](crate::sort()) refuses
/// them.
pub fn inspect(settings: &InputSettings, input: Input<'_>) -> Result<Outline> {
    inspect_with_monitor(settings, input, &Monitor::new())
}

/// As [`inspect`](inspect()), while `monitor` can watch and cancel it.
///
/// # Errors
///
/// Those of [`inspect`](inspect()), and [`Cancelled`](crate::ErrorCode::Cancelled).
pub fn inspect_with_monitor(settings: &InputSettings, input: Input<'_>, monitor: &Monitor) -> Result<Outline> {
    // Settings are checked as part of a job. A path of one name suits them all.
    let transactions = [("record".to_owned(), TransactionSpec::default())].into();
    Job::keyless(JobSpec { input: settings.clone(), transactions, ..JobSpec::default() })?;

    let mut document = Document::open(input, settings)?;
    let (mut survey, mut settings) = (Survey::new(settings, monitor), settings.clone());
    let mut surveyor = Surveyor::default();
    match document.format.family() {
        Family::Rows => rows::survey(&mut document, &mut settings, &mut survey)?,
        Family::Xml => {
            let mut scanner = XmlScanner::new(false);
            let mut reader = Reader::new(&mut document, monitor.clone());
            while reader.next(|window| scanner.scan(window, &mut surveyor.sink(&mut survey, window.bytes)))?.is_some() {
            }
        }
        Family::Json => {
            let mut scanner = JsonScanner::new(document.dialect);
            let mut reader = Reader::new(&mut document, monitor.clone());
            while reader.next(|window| scanner.scan(window, &mut surveyor.sink(&mut survey, window.bytes)))?.is_some() {
            }
        }
    }
    let transactions = lists::find(&survey, document.format.family());
    Ok(Outline { format: document.format, input: settings, transactions })
}
