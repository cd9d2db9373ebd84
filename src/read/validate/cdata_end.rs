//! Refuses XML whose text would close up into `]]>`, which is malformed, if records were taken out of it.
//!
//! Which records go is known only much later, so any that could go are assumed to.

use crate::error::Fault;
use crate::job::Format;
use crate::read::batch::Batch;
use crate::read::program::Program;

/// What one input has shown of the text beside the records that may be taken out.
#[derive(Default)]
pub(super) struct CdataEndCheck {
    /// Some such record came directly after a `]`.
    has_bracket: bool,
    /// Nothing has been scanned since such a record ended.
    is_after_record: bool,
}

impl CdataEndCheck {
    /// The first `>` or `]>` that directly follows such a record, once one has directly followed a `]`.
    pub fn check(&mut self, program: &Program, bytes: &[u8], batch: &Batch) -> Option<Fault> {
        // With an output for bad or dropped records, each record is missing from some output.
        let (any_may_go, handed_over) =
            (program.max_errors.is_some() || program.keeps_dropped, program.mode.handed_over());
        if program.format != Format::Xml
            || !(any_may_go || program.has_cuts || handed_over.is_some())
            || batch.length == 0
        {
            return None;
        }
        let may_go = |transaction| {
            any_may_go || handed_over == Some(transaction) || program.transactions[transaction].plan.cuts()
        };
        let records = || batch.nodes.iter().filter(|node| node.role.transaction().is_some_and(may_go));

        // A text is in one token with the markup after it, so no batch begins inside it or at its end.
        let bracket = self
            .has_bracket
            .then_some(0)
            .or_else(|| records().map(|node| node.lead()).find(|&lead| bytes[..lead].ends_with(b"]")))?;
        let ends = || records().filter(|node| node.is_closed).map(|node| node.end()).filter(|&end| end > bracket);
        let is_completed = |&end: &usize| matches!(bytes[end..batch.length], [b'>', ..] | [b']', b'>', ..]);
        let first = ends().chain(self.is_after_record.then_some(0)).filter(is_completed).min();
        (self.has_bracket, self.is_after_record) = (true, ends().any(|end| end == batch.length));

        let problem = "if the record before this text were left out, the text could close up into \"]]>\", which is \
               malformed XML";
        first.map(|at| Fault::malformed(at, problem).with_hint("write this > as &gt;"))
    }
}
