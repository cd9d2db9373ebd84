//! Tells one JSON object from a series of them.

use super::batch::Batch;
use super::program::{Program, Purpose};
use super::{Document, Reader, Scanner};
use crate::error::{ErrorCode, Result};
use crate::format::json::Dialect;
use crate::job::{Job, Plan};
use crate::monitor::{Monitor, Phase};

/// Scans the object with which `document` begins, and tells whether a second value follows it. `keep` is given all the
/// bytes that this takes from the document.
pub(crate) fn has_second_value(
    document: &mut Document<'_>,
    job: &Job,
    mut keep: impl FnMut(&[u8]) -> Result<()>,
) -> Result<bool> {
    let no_records = Plan { transactions: Vec::new(), complex: None, ..job.plan().clone() };
    let program = Program::new(&no_records, document.format, Purpose::Sort)?;
    let dialect = std::mem::replace(&mut document.dialect, Dialect::OneObject);
    let mut scanner = Scanner::new(document, &program, job.input())?;
    document.dialect = dialect;

    // These bytes count as progress when they are read again.
    let (mut reader, mut batch) = (Reader::new(document, Monitor::new()), Batch::new(&program, usize::MAX));
    loop {
        job.monitor().advance(Phase::Reading, 0)?;
        match reader.next_batch(&mut scanner, &program, &mut batch) {
            Ok(Some(bytes)) => keep(bytes)?,
            Ok(None) => return Ok(false),
            Err(error) if error.code() == ErrorCode::InputsDiffer => return keep(reader.unscanned()).map(|()| true),
            Err(error) => return Err(error),
        }
    }
}
