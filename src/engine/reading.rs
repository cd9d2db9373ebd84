//! Takes the inputs of a run through one program, and keeps what adds up across them.

use super::Run;
use super::pipeline::Pipeline;
use super::worker::{Consumer, IdleBuffers};
use crate::error::Result;
use crate::order::store::Rope;
use crate::read::program::Program;
use crate::read::{Document, Scanner, Validator};
use crate::report::{Counts, Report};
use crate::write::arrange::Changes;
use crate::write::assemble::{Assembler, Collector, ListSyntax, Outlet, Surroundings, Template};

pub(crate) struct Reading<'p, 's> {
    run: &'s Run<'s>,
    program: &'p Program,
    pub validator: Validator<'p>,
    /// For each transaction.
    pub changes: Vec<Changes>,
    /// The rows for the records that were set aside, if the run wants them.
    pub reasons: Option<Rope<'s>>,
    /// The bytes of the inputs that have been read.
    offset: u64,
    idle: IdleBuffers<'p>,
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

impl<'p, 's> Reading<'p, 's> {
    pub fn new(run: &'s Run<'s>, program: &'p Program) -> Self {
        let changes = vec![Changes::default(); program.transactions.len()];
        Self {
            run,
            program,
            validator: Validator::new(program),
            changes,
            reasons: None,
            offset: 0,
            idle: IdleBuffers::default(),
        }
    }

    /// Takes an input through `consumer`, and returns the scanner at its end. `is_last` says that no other follows.
    pub fn read(&mut self, document: &mut Document<'_>, consumer: &mut dyn Consumer, is_last: bool) -> Result<Scanner> {
        let scanner = Scanner::new(document, self.program, self.run.job.input())?;
        self.validator.begin_input(&document.name);
        self.validator.note_delimiter(scanner.delimiter());
        Pipeline::new(self.run, self.program, document, scanner, (&mut self.validator, consumer), is_last)
            .run(&mut self.offset, &self.idle)
    }

    /// Sorts an input into `outlet`. A program that extracts a list needs a `collector` for it.
    pub fn assemble(
        &mut self,
        document: &mut Document<'_>,
        outlet: &mut (impl Outlet + Send),
        collector: Option<&mut dyn Collector>,
        is_last: bool,
    ) -> Result<Scanner> {
        let mut reasons = self.reasons.take();
        let mut assembler =
            Assembler::new(self.program, &self.run.store, outlet, collector.map(|own| own as _), reasons.as_mut());
        let scanner = self.read(document, &mut assembler, is_last)?;
        Changes::add_all(&mut self.changes, &assembler.changes);
        self.reasons = reasons;
        Ok(scanner)
    }

    /// Hands the records of the extracted list to `collector`, and keeps the rest of the input.
    pub fn extract(
        &mut self,
        document: &mut Document<'_>,
        collector: &mut dyn Collector,
        is_last: bool,
    ) -> Result<Remains<'s>> {
        let mut template = Template::new(&self.run.store);
        let scanner = self.assemble(document, &mut template, Some(collector), is_last)?;
        let syntax = ListSyntax::of(document, &scanner.extracted_site());
        Ok(Remains {
            surroundings: Surroundings::new(template, syntax, document.encoding, &self.run.store.monitor),
            scanner,
        })
    }

    /// What the run has done so far.
    pub fn report(&self) -> Report {
        self.run.stamp(report_of(self.program, &self.validator, &self.changes))
    }
}

/// The counts of a run that has read all of its input.
pub(crate) fn report_of(program: &Program, validator: &Validator<'_>, changes: &[Changes]) -> Report {
    let named = program.transactions.iter().enumerate().filter(|(_, transaction)| !transaction.is_implicit);
    let transactions = named.map(|(index, transaction)| {
        let Changes { moved, dropped } = changes.get(index).copied().unwrap_or_default();
        let (read, set_aside) = (validator.read[index], validator.set_aside_counts()[index]);
        (transaction.plan.name.clone(), Counts { read, moved, dropped, set_aside })
    });
    Report {
        transactions: transactions.collect(),
        absent: validator.absent(),
        invalid: validator.summaries.invalid_values(),
        ..Report::default()
    }
}
