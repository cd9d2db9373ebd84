//! Joins the outermost lists of several inputs into one.

use std::io::{self, Read, Write};

use super::SortOutputs;
use crate::engine::{Reading, Remains, Run};
use crate::error::text::{excerpt, printable};
use crate::error::{Error, ErrorCode, Result};
use crate::format::envelope::Fingerprint;
use crate::format::json::Dialect;
use crate::io::Input;
use crate::job::{Envelope, Format, RecordOrdering};
use crate::order::Body;
use crate::order::store::{Destination, Rope, RopeReader};
use crate::read::program::{Asides, Program, Purpose};
use crate::read::{CharacterSet, Document, Position, Repertoire, has_second_value};
use crate::report::Report;
use crate::write::assemble::{Arrival, Collector, List, RecordQueue, Surroundings};

/// The program that joins inputs of which this is the first. Fails if the job cannot order the joined list.
fn program<'a>(run: &'a Run<'_>, first: &mut Document<'a>, asides: Asides) -> Result<Program> {
    let job = run.job;
    let purpose = if has_top_list(run, first)? { Purpose::JoinTop } else { Purpose::JoinOutermost };
    let program = Program::with_asides(job.plan(), first.format, purpose, asides, purpose == Purpose::JoinTop)?;
    let plan = &program.transactions[program.mode.extracted().unwrap_or(0)].plan;
    match job.input().record_ordering {
        Some(ordering) if ordering != RecordOrdering::Ordered && !plan.keys.is_empty() => Err(Error::job(format!(
            "the record ordering {ordering} sets the order of the joined list, so {} takes no keys",
            excerpt(&plan.name)
        ))
        .with_hint("remove its keys, or ⟦record-ordering⟧")),
        _ => Ok(program),
    }
}

/// Fails as a join would, so that a job that is wrong for several files does not pass on a day with only one.
pub(super) fn check_ordering<'a>(run: &'a Run<'_>, only: &mut Document<'a>) -> Result<()> {
    run.job.input().record_ordering.map_or(Ok(()), |_| program(run, only, Asides::default()).map(drop))
}

/// Whether the outermost records are those of the top list. An XML root or a single object only surrounds them.
pub(super) fn has_top_list<'a>(run: &'a Run<'_>, first: &mut Document<'a>) -> Result<bool> {
    let plan = run.job.plan();
    if !first.begins_with_object() || plan.transactions.iter().any(|transaction| transaction.is_top_list()) {
        return Ok(first.format != Format::Xml);
    }
    // The first object may be of any size and come from a pipe, so it is stored to be read again.
    let mut stored = Rope::new(&run.store);
    let is_series = has_second_value(first, run.job, |bytes| stored.put(bytes))?;
    first.put_back(Replay(stored.into_reader()));
    Ok(is_series)
}

struct Replay<'s>(RopeReader<'s>);

impl Read for Replay<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.fill().map_err(io::Error::other)?.read(buffer)?;
        self.0.consume(length);
        Ok(length)
    }
}

/// Sorts `first` and the `others` into one output. Empty inputs that show no format take that of the first that does.
pub(super) fn sort<'a>(
    run: &'a Run<'_>,
    mut first: Document<'a>,
    others: impl ExactSizeIterator<Item = Input<'a>>,
    mut outputs: SortOutputs<'_>,
) -> Result<Report> {
    let (settings, last) = (run.job.input(), others.len());
    let (mut others, mut formless) = (others.map(|input| Document::open(input, settings)), Vec::new());
    while first.is_formless
        && let Some(next) = others.next()
    {
        formless.push(Ok(std::mem::replace(&mut first, next?)));
    }
    let (program, dialect, leader) =
        (program(run, &mut first, outputs.asides(run.job)?)?, first.dialect, first.name.clone());
    let joined = program.mode.extracted().unwrap_or(0);
    let plan = &program.transactions[joined].plan;
    let joins_within_object = first.format == Format::Json && !plan.path.steps.is_empty();

    let mut reading = Reading::new(run, &program);
    reading.validator.may_drop_envelopes = settings.envelope == Some(Envelope::First);
    let takes_turns = settings.record_ordering == Some(RecordOrdering::FirstRecord);
    let mut list = JoinedList { list: List::new(&run.store, joined), takes_turns, before_input: 0 };
    reading.reasons = outputs.reasons.is_some().then(|| Rope::new(&run.store));
    let mut base = None::<Base<'_>>;
    let documents = formless.into_iter().chain([Ok(first)]).chain(others);
    for (index, document) in documents.enumerate() {
        let mut document = document?;
        document.conform(program.format, dialect);
        document.joined_width = base.as_ref().and_then(Base::width);
        expect_format(&mut document, &leader, program.format, joins_within_object)?;
        reading.validator.repertoire =
            (CharacterSet::of(&document) == CharacterSet::AnyBytes).then(Repertoire::default);
        list.before_input = list.list.count;
        let remains = reading.extract(&mut document, &mut list, index == last)?;
        let next =
            Base::new(document.name, remains, reading.validator.repertoire, settings.envelope.unwrap_or_default())?;
        base = Some(if let Some(base) = base { base.merge(next)? } else { next });
    }

    let Some(mut surroundings) = base.map(|base| base.remains.surroundings) else { return Ok(reading.report()) };
    surroundings.encoding = surroundings.encoding.for_joined_records();
    let (count, (mut sorted, set_aside)) = (list.list.count, list.list.finish(&program, 1)?);
    let copy = |writer: &Option<_>| writer.as_ref().map(|_| surroundings.duplicate()).transpose();
    let (around_dropped, around_errors) = (copy(&outputs.dropped)?, copy(&outputs.errors)?);
    surroundings.write_many(outputs.sorted, count, |separator, most, output| sorted.write(separator, most, output))?;
    write_aside(around_dropped.zip(outputs.dropped.take()), sorted.finish(&mut reading.changes)?)?;
    write_aside(around_errors.zip(outputs.errors.take()), set_aside)?;
    outputs.write_reasons(reading.reasons.take())?;
    Ok(reading.report())
}

fn write_aside(output: Option<(Surroundings<'_>, &mut (dyn Write + Send))>, records: RecordQueue<'_>) -> Result<()> {
    let Some((surroundings, writer)) = output else { return Ok(()) };
    let (count, mut records) = (records.count, records.into_reader());
    surroundings.write_many(writer, count, |separator, most, output| records.write(separator, most, output))
}

/// Checks an input against the `leader`, from which the format and the joined list were judged.
fn expect_format(next: &mut Document<'_>, leader: &str, format: Format, joins_within_object: bool) -> Result<()> {
    if next.format != format {
        return Err(differs(
            &next.name,
            leader,
            &format!("its format ({})", next.format),
            "if it does not, give ⟦format⟧",
        ));
    }
    if joins_within_object {
        if !next.begins_with_object() {
            let mend = "if the inputs are JSON Lines, add ⟦format jsonl⟧";
            return Err(differs(&next.name, leader, "being no single object", mend));
        }
        next.dialect = Dialect::OneObject;
    }
    Ok(())
}

fn differs(name: &str, other: &str, what: &str, mend: &str) -> Error {
    let problem = format!("this input differs from {} in {what}", printable(other));
    Error::new(ErrorCode::InputsDiffer, problem).with_hint(mend).at(Position::default().in_file(name))
}

struct JoinedList<'s> {
    list: List<'s>,
    /// The key of each record is its place in its own input.
    takes_turns: bool,
    before_input: u64,
}

impl Collector for JoinedList<'_> {
    fn take(&mut self, Arrival { mut block, count }: Arrival) -> Result<()> {
        if self.takes_turns {
            block = block.rekeyed(|ordinal| (self.list.count - self.before_input + ordinal).to_be_bytes());
        }
        self.list.add(block, count)
    }

    fn set_aside(&mut self, record: Body<'_>) -> Result<()> {
        self.list.set_aside.push(record)
    }

    fn held(&self) -> usize {
        self.list.held()
    }

    fn spill(&mut self) -> Result<()> {
        self.list.spill()
    }
}

/// The input whose surroundings the output gets: the first with records, or else the first.
struct Base<'s> {
    name: String,
    remains: Remains<'s>,
    /// Of all the records so far. A named encoding counts as UTF-8, which is what it is read into.
    repertoire: Repertoire,
    /// `None` if the surroundings need not agree.
    fingerprint: Option<Fingerprint>,
}

impl Base<'_> {
    fn new(name: String, remains: Remains<'_>, repertoire: Option<Repertoire>, envelope: Envelope) -> Result<Base<'_>> {
        let make = || remains.surroundings.duplicate()?.fingerprint(remains.scanner.delimiter().unwrap_or(0));
        let fingerprint = (envelope == Envelope::Same).then(make).transpose()?;
        let repertoire = if remains.has_records() { repertoire.unwrap_or(Repertoire::Utf8) } else { Repertoire::Ascii };
        Ok(Base { name, remains, repertoire, fingerprint })
    }

    /// The number of columns in the output's header, once that is settled.
    fn width(&self) -> Option<usize> {
        self.remains.scanner.layout().filter(|_| self.remains.has_records())?.width()
    }

    /// Checks that the next input can be joined to those so far, and returns the base of all.
    fn merge(self, next: Self) -> Result<Self> {
        let (own, other) = (&self.remains.surroundings, &next.remains.surroundings);
        let (had_records, adds_records) = (self.remains.has_records(), next.remains.has_records());
        let refuse = |what: &str, mend| Err(differs(&next.name, &self.name, what, mend));
        if had_records && adds_records && !own.encoding.same_characters(other.encoding) {
            let encoding = format!("its encoding ({}, not {})", other.encoding.name(), own.encoding.name());
            return refuse(&encoding, "convert one of them first");
        }
        let repertoire = joint_repertoire(self.repertoire, &next)?;
        if let Some(difference) = self.remains.scanner.difference(&next.remains.scanner, had_records && adds_records) {
            return refuse(difference, "its records would change their meaning, so sort it on its own");
        }
        if own.is_series_of_objects() && adds_records && !other.is_series_of_objects() {
            return refuse("being no series of objects", "name this input first");
        }
        if self.fingerprint.zip(next.fingerprint).is_some_and(|(own, other)| !own.agrees_with(other)) {
            let mend = "add ⟦envelope first⟧ to keep that of the first input with records, and drop the others";
            return refuse("what surrounds its records", mend);
        }
        let base = if adds_records && !had_records { next } else { self };
        Ok(Self { repertoire, ..base })
    }
}

/// The repertoire of the records so far together with those of `next`, unless that would mix two encodings.
fn joint_repertoire(so_far: Repertoire, next: &Base<'_>) -> Result<Repertoire> {
    let mix = match (so_far, next.repertoire) {
        (Repertoire::SingleByte, Repertoire::Utf8) => "this input is UTF-8, while an earlier one is not",
        (Repertoire::Utf8, Repertoire::SingleByte) => "this input is not UTF-8, while an earlier one is",
        (so_far, own) => return Ok(so_far.max(own)),
    };
    let problem = format!("{mix}, so the output would mix two encodings");
    Err(Error::new(ErrorCode::InputsDiffer, problem)
        .with_hint("convert one of them first")
        .at(Position::default().in_file(&next.name)))
}
