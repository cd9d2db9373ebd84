//! One run of a job, over one input or several.

use std::time::Instant;

use super::budget::Shares;
use super::reading::Reading;
use crate::error::Result;
use crate::io::Input;
use crate::job::Job;
use crate::order::store::Store;
use crate::read::Document;
use crate::read::program::{Program, Purpose};
use crate::report::Report;
use crate::write::assemble::{Collector, Surroundings};

pub(crate) struct Run<'j> {
    pub job: &'j Job,
    pub store: Store,
    pub threads: usize,
    pub(crate) batch_size: usize,
    started: Instant,
}

/// The outcome of [`Run::collect`].
pub(crate) struct Collected<'s> {
    pub surroundings: Surroundings<'s>,
    /// With the records read. [`Run::stamp`] brings it up to date.
    pub report: Report,
}

impl<'j> Run<'j> {
    pub fn new(job: &'j Job) -> Self {
        let started = Instant::now();
        let Shares { allowance, threads, batch_size } = Shares::of(job.plan());
        Self { job, store: Store::new(allowance).with_monitor(job.monitor()), threads, batch_size, started }
    }

    /// Reads the only input of a Complex Sort, and hands its records to `collector`: if it `sets_aside`, bad ones too.
    pub fn collect(&self, input: Input<'_>, collector: &mut dyn Collector, sets_aside: bool) -> Result<Collected<'_>> {
        let mut document = Document::open(input, self.job.input())?;
        let mut program = Program::new(self.job.plan(), document.format, Purpose::Sort)?;
        // They count among the unmatched, which have their own limit.
        program.max_errors = sets_aside.then_some(u64::MAX);
        let mut reading = Reading::new(self, &program);
        let surroundings = reading.extract(&mut document, collector, true)?.surroundings;
        Ok(Collected { surroundings, report: reading.report() })
    }

    /// `report` with the time and the spilled runs up to now.
    pub fn stamp(&self, report: Report) -> Report {
        Report { spilled_runs: self.store.spilled_runs(), seconds: self.started.elapsed().as_secs_f64(), ..report }
    }
}
