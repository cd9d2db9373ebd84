//! Joins the outermost lists of several inputs into one.

use std::io::Write;

use super::run::Remains;
use super::{Report, Run};
use crate::assemble::{Arrival, Collector, Survivors};
use crate::error::{Error, Result};
use crate::io::Input;
use crate::job::{Envelope, RecordOrdering};
use crate::keying::Ledger;
use crate::message::{excerpt, printable};
use crate::program::{Program, Purpose};
use crate::scan::{Document, Position};
use crate::sort::Sorter;

pub(super) fn sort<'a>(
    run: &Run<'_>,
    first: Document<'a>,
    others: impl ExactSizeIterator<Item = Input<'a>>,
    writer: &mut (dyn Write + Send),
) -> Result<Report> {
    let (settings, last) = (run.job.input(), others.len());
    let purpose = if first.has_top_list() { Purpose::JoinTop } else { Purpose::JoinOutermost };
    let program = Program::new(run.job.plan(), first.format, purpose)?;
    let joined = program.claim.map_or(0, |claim| claim.transaction);
    let (plan, ordering) = (&program.transactions[joined].plan, settings.record_ordering.unwrap_or_default());
    if ordering != RecordOrdering::Ordered && !plan.keys.is_empty() {
        return Err(Error::job(format!(
            "the record ordering {ordering} sets the order of the joined list, so {} takes no keys: remove one",
            excerpt(&plan.name)
        )));
    }

    let (mut ledger, mut changes) = (Ledger::new(&program), Vec::new());
    ledger.may_drop_envelopes = settings.envelope == Some(Envelope::First);
    let takes_turns = ordering == RecordOrdering::FirstRecord;
    let mut list = JoinedList { sorter: Sorter::new(&run.store), takes_turns, count: 0, before_input: 0 };
    let mut base = None::<Base<'_>>;
    let documents = std::iter::once(Ok(first)).chain(others.map(|input| Document::open(input, settings)));
    for (index, document) in documents.enumerate() {
        let mut document = document?;
        if let Some(base) = base.as_ref().filter(|_| document.format != program.format) {
            return Err(base.differs(
                &document.name,
                &format!("its format ({})", document.format),
                "give --format if it does not",
            ));
        }
        list.before_input = list.count;
        let remains = run.claim(&mut document, &program, &mut ledger, &mut list, &mut changes, index == last)?;
        let next = Base::new(document.name, remains, settings.envelope.unwrap_or_default())?;
        base = Some(if let Some(base) = base { base.merge(next)? } else { next });
    }

    let mut survivors = Survivors::new(list.sorter, 1, plan)?;
    if let Some(base) = base {
        base.remains
            .surroundings
            .write_up_to(writer, list.count, |separator, output| survivors.write_next(separator, output))?;
    }
    changes[joined] = survivors.changes(list.count);
    Ok(run.report(&program, &ledger, &changes))
}

struct JoinedList<'s> {
    sorter: Sorter<'s>,
    /// The key of each record is its place in its own input.
    takes_turns: bool,
    count: u64,
    before_input: u64,
}

impl Collector for JoinedList<'_> {
    fn take(&mut self, Arrival { mut block, count, .. }: Arrival) -> Result<()> {
        let first = self.count;
        self.count += count;
        if self.takes_turns {
            block = block.rekeyed(|ordinal| (first - self.before_input + ordinal).to_be_bytes());
        }
        self.sorter.push_block(block, first)
    }

    fn held(&self) -> usize {
        self.sorter.held()
    }

    fn spill(&mut self) -> Result<()> {
        self.sorter.spill()
    }
}

/// The input whose surroundings the output gets: the first with records, or else the first.
struct Base<'s> {
    name: String,
    remains: Remains<'s>,
    /// `None` if the surroundings need not agree.
    fingerprint: Option<(u128, Option<u128>)>,
}

impl Base<'_> {
    fn new(name: String, remains: Remains<'_>, envelope: Envelope) -> Result<Base<'_>> {
        let fingerprint = || remains.surroundings.duplicate()?.fingerprint(remains.scanner.delimiter().unwrap_or(0));
        Ok(Base { fingerprint: (envelope == Envelope::Same).then(fingerprint).transpose()?, name, remains })
    }

    /// Checks that the next input can be joined to those so far, and returns the base of all.
    fn merge(self, next: Self) -> Result<Self> {
        let (own, other) = (&self.remains.surroundings, &next.remains.surroundings);
        if own.places() > 0 && other.places() > 0 && !own.encoding.same_characters(other.encoding) {
            let encoding = format!("its encoding ({}, not {})", other.encoding.name(), own.encoding.name());
            return Err(self.differs(&next.name, &encoding, "convert one of them first"));
        }
        if let Some(difference) =
            self.remains.scanner.difference(&next.remains.scanner, own.places().min(other.places()) > 0)
        {
            return Err(self.differs(
                &next.name,
                difference,
                "its records would change their meaning, so sort it on its own",
            ));
        }
        if own.is_series_of_objects() && other.places() > 0 && !other.is_series_of_objects() {
            return Err(self.differs(&next.name, "being no series of objects", "name this input first"));
        }
        // Records that stand elsewhere in the same surroundings would change their parent.
        if let Some(((own, own_start), (other, other_start))) = self.fingerprint.zip(next.fingerprint)
            && (own != other || own_start.zip(other_start).is_some_and(|(own, other)| own != other))
        {
            let mend = "add --envelope first to keep that of the first input with records, and drop the others";
            return Err(self.differs(&next.name, "what surrounds its records", mend));
        }
        Ok(if own.places() == 0 && other.places() > 0 { next } else { self })
    }

    fn differs(&self, name: &str, what: &str, mend: &str) -> Error {
        let problem = format!("this input differs from {} in {what}; {mend}", printable(&self.name));
        Error::data(problem).at(Position::default().in_file(name))
    }
}
