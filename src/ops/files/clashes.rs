//! Runs whose files contradict each other, or would destroy one another.

use std::collections::HashMap;

use super::{Files, Operation};
use crate::error::text::printable;
use crate::error::{Error, ErrorCode, Result};
use crate::io::{Identity, Input};
use crate::job::{Job, TransactionPlan};

impl Files<'_> {
    /// Two names for one new file are left to [`Outputs`](crate::Outputs), which knows where each leads.
    pub(super) fn refuse_clashes(&self, job: &Job, operation: Operation) -> Result<()> {
        self.refuse_unfit(job, operation)?;
        self.refuse_shared_streams()?;
        self.refuse_overwriting(job)
    }

    /// Refuses what the operation has no use for.
    fn refuse_unfit(&self, job: &Job, operation: Operation) -> Result<()> {
        let sets_aside = self.errors.is_some() || self.reasons.is_some() || self.dropped.is_some();
        let (message, hint) = match operation {
            _ if self.inputs.is_empty() => ("there is no input", "name at least one"),
            _ if self.is_in_place && !self.outputs.is_empty() => {
                ("⟦in-place⟧ takes no ⟦output⟧", "leave out one of them")
            }
            _ if self.is_in_place && job.plan().lists().any(TransactionPlan::uses_position) => (
                "a second sort by #position may differ from the first, so ⟦in-place⟧ refuses it",
                "write the result to a file with ⟦output⟧",
            ),
            Operation::EmitKeys if sets_aside || self.is_in_place => {
                ("keys can only be emitted to an output", "leave out the other files")
            }
            Operation::Sort if self.is_in_place && self.errors.is_some() => (
                "⟦errors⟧ with ⟦in-place⟧ would take records out of the input",
                "write the result to a file with ⟦output⟧",
            ),
            Operation::Complex if self.dropped.is_some() => ("a Complex Sort drops no record", "leave out ⟦dropped⟧"),
            Operation::Complex if self.inputs.len() > 1 && !self.is_in_place => {
                ("a Complex Sort reads one input", "join them first, by a sort with ⟦record-ordering all-records⟧")
            }
            _ if sets_aside && self.is_in_place && self.inputs.len() > 1 => {
                ("with ⟦in-place⟧, records can be set aside from only one input", "run once for each file")
            }
            _ => return Ok(()),
        };
        Err(clash(message, hint))
    }

    fn refuse_shared_streams(&self) -> Result<()> {
        if self.inputs.iter().filter(|input| input.is_stdin()).count() > 1 {
            return Err(clash("standard input can be read only once", "name it once"));
        }
        if self.sinks().filter(|sink| sink.is_stdout()).count() > 1 {
            let hint = "name a file for the others, as with ⟦output FILE⟧";
            return Err(clash("only one output can go to standard output", hint));
        }
        let stream = self.inputs.iter().find(|input| self.is_in_place && input.replaceable_path().is_none());
        stream.map_or(Ok(()), |stream| Err(not_replaceable(stream)))
    }

    fn refuse_overwriting(&self, job: &Job) -> Result<()> {
        let named_input = |input: &Input<'_>| Some((input.identity()?, name_of(input)));
        let inputs: HashMap<_, _> = self.inputs.iter().filter_map(named_input).collect();
        let sinks: Vec<_> = self.sinks().filter_map(|sink| Some((sink.identity()?, sink))).collect();

        for (index, (file, stream)) in sinks.iter().enumerate().filter(|(_, (_, sink))| sink.is_stream()) {
            let other_output = sinks.iter().enumerate().find(|(other, (same, _))| *other != index && same == file);
            if let Some(used) = inputs.get(file).map(String::as_str).or(other_output.map(|(_, (_, sink))| sink.name()))
            {
                let message = format!("{} is redirected to {used}, which this run uses", stream.name());
                return Err(clash(message, "name the file with ⟦output⟧ instead"));
            }
        }
        if let Some(sink) =
            self.side_sinks().find(|sink| sink.identity().is_some_and(|file| inputs.contains_key(&file)))
        {
            return Err(clash(
                format!("{} is an input, which only its result may replace", sink.name()),
                "name another file",
            ));
        }
        for path in &job.plan().files {
            let Some(file) = Identity::at(path) else { continue };
            let as_output = sinks.iter().find(|(same, _)| *same == file).map(|(_, sink)| sink.name());
            if let Some(name) = as_output.or(inputs.get(&file).filter(|_| self.is_in_place).map(String::as_str)) {
                let message = format!("{name} is the job or a file of it, which an output would replace");
                return Err(clash(message, "name another file"));
            }
        }
        Ok(())
    }
}

pub(super) fn not_replaceable(input: &Input<'_>) -> Error {
    clash(
        format!("⟦in-place⟧ cannot replace {}", name_of(input)),
        "name a regular file, or write to one with ⟦output FILE⟧",
    )
}

fn name_of(input: &Input<'_>) -> String {
    if input.is_stdin() { "standard input".to_owned() } else { printable(input.name()) }
}

fn clash(message: impl Into<String>, hint: &str) -> Error {
    Error::new(ErrorCode::InvalidCall, message).with_hint(hint)
}
