//! The writers of a sort.

use std::fmt;
use std::io::Write;

use crate::error::Result;
use crate::io::TextEncoding;
use crate::job::Job;
use crate::monitor::Monitor;
use crate::order::store::Rope;
use crate::read::program::Asides;
use crate::write::assemble::{Output, Share, write_all_out};
use crate::write::reasons;

type Writer<'a> = &'a mut (dyn Write + Send);

/// Where [`sort_apart`](crate::sort_apart) writes. No writer needs a buffer.
#[must_use]
pub struct SortOutputs<'a> {
    pub(super) sorted: Writer<'a>,
    pub(super) dropped: Option<Writer<'a>>,
    pub(super) errors: Option<Writer<'a>>,
    pub(super) reasons: Option<Writer<'a>>,
}

impl<'a> SortOutputs<'a> {
    /// `sorted` receives the result.
    pub fn new(sorted: &'a mut (dyn Write + Send)) -> Self {
        Self { sorted, dropped: None, errors: None, reasons: None }
    }

    /// Sets bad records aside instead of failing. `writer` receives the outermost record around each fault, unchanged
    /// and in input order.
    pub fn errors(self, writer: &'a mut (dyn Write + Send)) -> Self {
        Self { errors: Some(writer), ..self }
    }

    /// `writer` receives a CSV table, `file,line,record,field,value,reason`, with a row for each record set aside.
    pub fn reasons(self, writer: &'a mut (dyn Write + Send)) -> Self {
        Self { reasons: Some(writer), ..self }
    }

    /// `writer` receives the records that `unique` or `limit` drop, sorted.
    pub fn dropped(self, writer: &'a mut (dyn Write + Send)) -> Self {
        Self { dropped: Some(writer), ..self }
    }

    pub(super) fn asides(&self, job: &Job) -> Result<Asides> {
        let max_errors = self.errors.as_ref().map(|_| allowed_errors(job)).transpose()?;
        Ok(Asides { max_errors, keeps_dropped: self.dropped.is_some() })
    }

    /// Calls `produce` with an output for each share of the records that has a writer. The kept records come first.
    pub(super) fn write(
        &mut self,
        encoding: TextEncoding,
        monitor: &Monitor,
        produce: impl for<'o, 'w> FnOnce(Vec<(Share, &'o mut Output<'w>)>) -> Result<()>,
    ) -> Result<()> {
        let writers = [
            (Share::Kept, Some(&mut self.sorted)),
            (Share::Dropped, self.dropped.as_mut()),
            (Share::SetAside, self.errors.as_mut()),
        ];
        let (shares, writers): (Vec<_>, Vec<Writer<'_>>) =
            writers.into_iter().filter_map(|(share, writer)| Some((share, &mut **writer? as Writer<'_>))).unzip();
        write_all_out(writers, encoding, monitor, |outputs| produce(shares.into_iter().zip(outputs).collect()))
    }

    pub(super) fn write_reasons(self, rows: Option<Rope<'_>>) -> Result<()> {
        let wanted = self.reasons.zip(rows);
        wanted.map_or(Ok(()), |(writer, rows)| reasons::write_file(reasons::BAD_RECORDS_HEADER, rows, writer))
    }
}

/// How many records a job may set aside. Under `auto` no value would be bad, but only unlike the others.
fn allowed_errors(job: &Job) -> Result<u64> {
    job.plan().expect_types("bad records are set aside")?;
    Ok(job.spec().max_errors.unwrap_or(u64::MAX))
}

impl fmt::Debug for SortOutputs<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SortOutputs").finish_non_exhaustive()
    }
}
