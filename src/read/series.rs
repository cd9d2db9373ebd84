//! Tells one JSON object from a series of them.

use super::batch::Batch;
use super::program::{Program, Purpose};
use super::{Document, Reader, Scanner};
use crate::error::{ErrorCode, Result};
use crate::format::json::Dialect;
use crate::job::Plan;

/// Scans the object with which `document` begins, and tells whether a second value follows it. `keep` is given all the
/// bytes that this takes from the document.
pub(crate) fn has_second_value(
    document: &mut Document<'_>,
    plan: &Plan,
    mut keep: impl FnMut(&[u8]) -> Result<()>,
) -> Result<bool> {
    let no_records = Plan { transactions: Vec::new(), complex: None, ..plan.clone() };
    let program = Program::new(&no_records, document.format, Purpose::Sort)?;
    let dialect = std::mem::replace(&mut document.dialect, Dialect::OneObject);
    let mut scanner = Scanner::new(document, &program, &plan.input)?;
    document.dialect = dialect;

    let (mut reader, mut batch) = (Reader::new(document), Batch::new(&program, usize::MAX));
    loop {
        match reader.next_batch(&mut scanner, &program, &mut batch) {
            Ok(Some(bytes)) => keep(bytes)?,
            Ok(None) => return Ok(false),
            Err(error) if error.code() == ErrorCode::InputsDiffer => return keep(reader.unscanned()).map(|()| true),
            Err(error) => return Err(error),
        }
    }
}
