//! Describes an unknown input: its transactions, their fields, and a job to start from.
//!
//! One pass gathers a [`survey`] of every distinct path, through [`nested`] or [`rows`]. The paths that repeat become
//! the transactions of an [`Outline`], and the others their fields.

mod job_file;
mod nested;
mod outline;
mod row_types;
mod rows;
mod survey;

pub use outline::Outline;

use crate::error::Result;
use crate::format::Family;
use crate::format::json::JsonScanner;
use crate::format::xml::XmlScanner;
use crate::io::Input;
use crate::job::{InputSettings, Job, JobSpec, TransactionSpec};
use crate::read::{Document, Reader};
use nested::Surveyor;
use survey::Survey;

/// Reads an input to its end, in bounded memory, and describes its records and fields.
///
/// A malformed input is refused as [`sort`](crate::sort()) refuses it.
///
/// ```
/// use nestsort::{Input, InputSettings, Job};
///
/// let parts = "sku,qty\nnut,9\nbolt,\n";
/// let outline = nestsort::inspect(&InputSettings::default(), Input::reader("parts.csv", parts.as_bytes()))?;
/// assert!(outline.to_string().contains("qty  integer  1 null  \"9\""));
///
/// let job = Job::from_toml(&outline.to_job().replacen("sort-key = 0", "sort-key = 1", 1))?;
/// let mut sorted = Vec::new();
/// nestsort::sort(&job, parts.as_bytes(), &mut sorted)?;
/// assert_eq!(sorted, b"sku,qty\nbolt,\nnut,9\n");
/// # Ok::<(), nestsort::Error>(())
/// ```
pub fn inspect(settings: &InputSettings, input: Input<'_>) -> Result<Outline> {
    // Settings are checked as part of a job. A path of one name suits them all.
    let transactions = [("record".to_owned(), TransactionSpec::default())].into();
    Job::keyless(JobSpec { input: settings.clone(), transactions, ..JobSpec::default() })?;

    let mut document = Document::open(input, settings)?;
    let (mut survey, mut settings) = (Survey::new(settings), settings.clone());
    let mut surveyor = Surveyor::default();
    match document.format.family() {
        Family::Rows => rows::survey(&mut document, &mut settings, &mut survey)?,
        Family::Xml => {
            let mut scanner = XmlScanner::new(false);
            let mut reader = Reader::new(&mut document);
            while reader.next(|window| scanner.scan(window, &mut surveyor.sink(&mut survey, window.bytes)))?.is_some() {
            }
        }
        Family::Json => {
            let mut scanner = JsonScanner::new(document.dialect);
            let mut reader = Reader::new(&mut document);
            while reader.next(|window| scanner.scan(window, &mut surveyor.sink(&mut survey, window.bytes)))?.is_some() {
            }
        }
    }
    Ok(Outline::new(&survey, document.format, settings))
}
