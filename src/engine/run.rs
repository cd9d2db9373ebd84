//! One run of a job, over one input or several.

use std::time::Instant;

use super::budget::Shares;
use super::pipeline::Pipeline;
use super::worker::Consumer;
use crate::error::Result;
use crate::io::Input;
use crate::job::Job;
use crate::order::store::Store;
use crate::read::Ledger;
use crate::read::program::{Program, Purpose};
use crate::read::{Document, Scanner};
use crate::report::{Counts, Report};
use crate::write::arrange::Changes;
use crate::write::assemble::{Assembler, Collector, Surroundings, Syntax, Template};

pub(crate) struct Run<'j> {
    pub job: &'j Job,
    pub store: Store,
    pub threads: usize,
    pub(crate) batch_size: usize,
    started: Instant,
}

/// What is left of an input whose extracted list has been collected.
pub(crate) struct Remains<'s> {
    pub surroundings: Surroundings<'s>,
    /// At the input's end.
    pub scanner: Scanner,
}

impl Remains<'_> {
    pub fn has_records(&self) -> bool {
        self.surroundings.places() > 0
    }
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
        Self { job, store: Store::new(allowance), threads, batch_size, started }
    }

    /// Reads the only input of a Complex Sort, and hands its records to `collector`.
    pub fn collect(&self, input: Input<'_>, collector: &mut dyn Collector) -> Result<Collected<'_>> {
        let mut document = Document::open(input, self.job.input())?;
        let program = Program::new(self.job.plan(), document.format, Purpose::Sort)?;
        let (mut ledger, mut changes) = (Ledger::new(&program), Vec::new());
        let remains = self.extract(&mut document, &program, &mut ledger, collector, &mut changes, true)?;
        Ok(Collected { surroundings: remains.surroundings, report: self.report(&program, &ledger, &changes) })
    }

    /// Reads an input of a program that extracts a list, and adds what happened to its other lists to `changes`.
    pub(crate) fn extract(
        &self,
        document: &mut Document<'_>,
        program: &Program,
        ledger: &mut Ledger<'_>,
        collector: &mut dyn Collector,
        changes: &mut Vec<Changes>,
        is_last: bool,
    ) -> Result<Remains<'_>> {
        let mut template = Template::new(&self.store);
        let mut assembler = Assembler::new(program, &self.store, &mut template, Some(collector));
        let scanner = self.read(document, program, ledger, &mut assembler, is_last)?;
        changes.resize(program.transactions.len(), Changes::default());
        changes.iter_mut().zip(assembler.changes).for_each(|(all, own)| all.add(own));
        let syntax = Syntax::of(document, &scanner.extracted_site());
        Ok(Remains { surroundings: Surroundings::new(template, syntax, document.encoding, self.threads), scanner })
    }

    /// Takes an input through `consumer`, and returns the scanner at its end. `is_last` says that no other follows.
    pub(crate) fn read(
        &self,
        document: &mut Document<'_>,
        program: &Program,
        ledger: &mut Ledger<'_>,
        consumer: &mut dyn Consumer,
        is_last: bool,
    ) -> Result<Scanner> {
        let scanner = Scanner::new(document, program, self.job.input())?;
        ledger.begin_input(&document.name);
        Pipeline::new(self, program, document, scanner, (ledger, consumer), is_last).run()
    }

    pub(crate) fn report(&self, program: &Program, ledger: &Ledger<'_>, changes: &[Changes]) -> Report {
        self.stamp(report_of(program, ledger, changes))
    }

    /// `report` with the time and the spilled runs up to now.
    pub fn stamp(&self, report: Report) -> Report {
        Report { spilled_runs: self.store.spilled_runs(), seconds: self.started.elapsed().as_secs_f64(), ..report }
    }
}

/// The counts of a run that has read all of its input.
pub(crate) fn report_of(program: &Program, ledger: &Ledger<'_>, changes: &[Changes]) -> Report {
    let named = program.transactions.iter().enumerate().filter(|(_, transaction)| !transaction.is_implicit);
    let transactions = named.map(|(index, transaction)| {
        let Changes { moved, dropped } = changes.get(index).copied().unwrap_or_default();
        (transaction.plan.name.clone(), Counts { read: ledger.read[index], moved, dropped })
    });
    Report { transactions: transactions.collect(), absent: ledger.absent(), ..Report::default() }
}
