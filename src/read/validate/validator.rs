//! The earliest fault of a run.

use super::absence::{self, Absence};
use super::agreement::KeySummaries;
use super::bad_records::{BadRecords, SetAside};
use super::cdata_end::CdataEndCheck;
use super::elsewhere::SEARCHED_BYTES;
use super::location::Location;
use super::open_records::OpenRecords;
use super::part_summary::{PartSummary, Shown};
use crate::error::text::excerpt;
use crate::error::{Error, ErrorCode, Fault, Place, Reason, Result};
use crate::read::batch::{Batch, MatchStats, Spanning, UnlikeChildren, Verdict};
use crate::read::keys::{Keyed, Keys, Point, Site};
use crate::read::program::Program;
use crate::read::{Position, Repertoire};

pub(crate) struct Validator<'p> {
    program: &'p Program,
    pub location: Location,
    /// What surrounds an input's joined list may be left out of the output unseen.
    pub may_drop_envelopes: bool,
    /// Of the current input, if that is to be found out.
    pub repertoire: Option<Repertoire>,
    /// For each transaction, the records of all inputs.
    pub read: Vec<u64>,
    first_records: Vec<Option<Place>>,
    open: OpenRecords,
    bad: BadRecords,
    pub summaries: KeySummaries,
    /// The inputs are only part of the data, so others will judge the whole.
    pub is_partial: bool,
    /// While an outermost record that may turn out bad spans batches: the summaries before it, and its first conflict.
    before_open_record: Option<(KeySummaries, Option<Error>)>,
    input_stats: MatchStats,
    stats: MatchStats,
    /// The start of the first input, while some name has not been found.
    head: Vec<u8>,
    cdata_end: CdataEndCheck,
    /// This fault is reported only at the end, when all the names to choose from are known.
    unlike_children: Option<(UnlikeChildren, Place)>,
}

impl<'p> Validator<'p> {
    pub fn new(program: &'p Program) -> Self {
        let transactions = program.transactions.len();
        Self {
            program,
            location: Location::new("", transactions),
            may_drop_envelopes: false,
            repertoire: None,
            read: vec![0; transactions],
            first_records: vec![None; transactions],
            open: OpenRecords::default(),
            bad: BadRecords::new(program),
            summaries: KeySummaries::new(program),
            is_partial: false,
            before_open_record: None,
            input_stats: MatchStats::new(program),
            stats: MatchStats::new(program),
            head: Vec::new(),
            cdata_end: CdataEndCheck::default(),
            unlike_children: None,
        }
    }

    pub fn begin_input(&mut self, file: &str) {
        self.location = Location::new(file, self.program.transactions.len());
        self.cdata_end = CdataEndCheck::default();
        self.bad.begin_input();
    }

    /// Says which delimiter an input has, if it is CSV.
    pub fn note_delimiter(&mut self, delimiter: Option<u8>) {
        self.summaries.has_semicolons |= delimiter == Some(b';');
    }

    /// Takes in the next batch. Until [`Self::leave`], questions about nodes are about this batch's.
    ///
    /// The error of a fault has its place, and the records that end by its offset are sound.
    pub fn enter(&mut self, bytes: &[u8], batch: &mut Batch, keys: &mut Keys) -> Result<(), Fault> {
        self.input_stats.absorb(self.program, &mut batch.stats);
        let fault = if self.is_doomed() { batch.fault.clone() } else { self.examine(bytes, batch, keys) };
        keys.findings.lacked.iter().for_each(|&field| self.input_stats.lacked[field] = true);
        if self.input_stats.is_waiting() && batch.offset == self.head.len() as u64 {
            self.head.extend_from_slice(&bytes[..batch.length.min(SEARCHED_BYTES - self.head.len())]);
        }
        if let Some(fault) = fault {
            let at = fault.at;
            let error = self.unlike_children().unwrap_or_else(|| fault.into_error());
            return Err(error.or_at(|| self.location.place(bytes, at)).at_offset(at));
        }
        self.repertoire = self.repertoire.map(|known| known.max(Repertoire::of(&bytes[..batch.length])));
        for transaction in stayed(batch) {
            self.read[transaction] -= 1;
            self.location.records[transaction] -= 1;
        }
        for (transaction, &count) in keys.counts.iter().enumerate() {
            if count > 0 && self.read[transaction] == 0 {
                let first =
                    batch.nodes[batch.continued..].iter().find(|node| node.role.transaction() == Some(transaction));
                self.first_records[transaction] = first.map(|node| self.location.place(bytes, node.start()));
            }
            self.read[transaction] += count;
        }
        Ok(())
    }

    /// Whether the input is known to be refused, although it is still being read.
    pub fn is_doomed(&self) -> bool {
        self.unlike_children.is_some()
    }

    pub fn leave(&mut self, batch: &mut Batch, keys: &Keys) {
        self.open.leave(batch);
        self.location.pass(keys);
    }

    /// Fails if, between two batches, the keys of the records that are open take more than `most` bytes.
    pub fn expect_open_keys_within(&self, most: usize) -> Result<()> {
        if self.open.held() <= most {
            return Ok(());
        }
        let message = format!("the keys of the records that are open here take more than {} MiB", most >> 20);
        let error = Error::new(ErrorCode::OutOfMemory, message).at(self.location.place(b"", 0));
        Err(error.with_hint("raise ⟦memory⟧, of which they may take a sixteenth, or sort by shorter fields"))
    }

    /// Judges an input whose last batch has been entered, and after the last input the whole run.
    pub fn end_input(&mut self, is_last: bool) -> Result<()> {
        if let Some(error) = self.unlike_children() {
            return Err(error);
        }
        let program = self.program;
        let mut stats = std::mem::replace(&mut self.input_stats, MatchStats::new(program));
        // Nothing else would show that the records of such an input were overlooked.
        if let Some(extracted) = program.mode.extracted().filter(|_| self.may_drop_envelopes)
            && let Some(error) = self.absence(&stats).of_path(extracted)
        {
            return Err(error.at(self.location.top()));
        }
        self.stats.absorb(program, &mut stats);
        let is_whole = is_last && !self.is_partial;
        if is_whole && let Some((transaction, error)) = self.absence(&self.stats).first_error() {
            let first_record = transaction.and_then(|index| self.first_records[index].clone());
            return Err(error.at(first_record.unwrap_or_else(|| self.location.top())));
        }
        if is_whole {
            self.summaries.judge().map_err(|error| error.or_at(|| self.location.top()))?;
        }
        Ok(())
    }

    pub fn into_part_summary(self) -> PartSummary {
        let places = self.first_records.into_iter();
        let first_records = places.map(|place| place.map(|place| (place.file, place.line, place.column))).collect();
        PartSummary(Some(Shown { keys: self.summaries, stats: self.stats, read: self.read, first_records }))
    }

    /// The optional paths and fields that were never found.
    pub fn absent(&self) -> Vec<String> {
        self.absence(&self.stats).optional()
    }

    fn absence<'a>(&'a self, stats: &'a MatchStats) -> Absence<'a> {
        Absence { program: self.program, stats, read: &self.read, head: &self.head }
    }

    /// The bad records that this batch closes, in input order.
    pub fn set_aside(&self) -> &[SetAside] {
        &self.bad.ended
    }

    /// Why a record that this batch closes is set aside, if it is.
    pub fn reason(&self, node: usize) -> Option<Reason> {
        let index = self.bad.ended.binary_search_by_key(&node, |bad| bad.record.node).ok()?;
        Some(self.bad.ended[index].record.reason)
    }

    /// For each transaction, the records of all inputs that were set aside.
    pub fn set_aside_counts(&self) -> &[u64] {
        &self.bad.counts
    }

    /// The key of a record that this batch closes.
    #[inline]
    pub fn key<'a>(&'a self, keys: &'a Keys, node: usize) -> &'a [u8] {
        self.open.key(keys, node)
    }

    /// Where a record begins.
    pub fn position_of(&self, keyed: Keyed<'_>, node: usize) -> Position {
        self.open.position(&self.location, keyed, node)
    }

    /// The number of a record, and how messages name it.
    pub fn record(&self, batch: &Batch, node: usize) -> (u64, String) {
        let number = self.open.number(&self.location, batch, node);
        (number, self.program.transactions[batch.nodes[node].role.transaction().unwrap_or(0)].record(number))
    }

    /// The fault at which reading must stop. Once the root has unlike children, only a fault of the scan does that.
    fn examine(&mut self, bytes: &[u8], batch: &mut Batch, keys: &mut Keys) -> Option<Fault> {
        self.open.enter(self.program, &self.location, bytes, batch, keys);
        let too_many = self.program.max_errors.and_then(|most| {
            self.bad.enter(self.program, &self.location, bytes, batch, &mut keys.findings);
            self.bad.expect_at_most(most, self.program, &self.location.file).err()
        });
        let keyed = Keyed { bytes, batch, keys };
        let of_value = keys.findings.fault.clone().map(|(site, error)| self.fault_of_value(keyed, site, error));
        let faults =
            [batch.fault.clone(), of_value, self.agree(keyed), self.cdata_end.check(self.program, bytes, batch)];
        let earliest = faults.into_iter().flatten().min_by_key(|fault| fault.at);
        match &batch.unlike_children {
            Some(unlike) if earliest.as_ref().is_none_or(|fault| unlike.at <= fault.at) => {
                self.unlike_children = Some((unlike.clone(), self.location.place(bytes, unlike.at)));
                batch.fault.clone()
            }
            _ => match too_many {
                Some(error) => {
                    let placed = |fault: Fault| fault.error().clone().or_at(|| self.location.place(bytes, fault.at));
                    Some(error.or_earlier(earliest.map(placed)).at_offset(0))
                }
                None => earliest,
            },
        }
    }

    /// The first value that cannot be compared with an earlier one. The values of bad records do not count.
    fn agree(&mut self, keyed: Keyed<'_>) -> Option<Fault> {
        let Spanning { continued, opened } = &keyed.keys.findings.spanning;
        if !continued.is_empty() {
            self.agree_for_now(keyed, Spanning::CONTINUED);
            let record = &keyed.batch.nodes[continued.start];
            match self.before_open_record.take_if(|_| record.is_closed) {
                Some((before, _)) if record.verdict == Verdict::SetAside => self.summaries = before,
                Some((_, Some(conflict))) => return Some(conflict.at_offset(0)),
                _ => {}
            }
        }
        let conflict = self.conflict(keyed, Spanning::WHOLE);
        if !opened.is_empty() {
            self.before_open_record = Some((self.summaries.clone(), None));
            self.agree_for_now(keyed, Spanning::OPENED);
        }
        conflict
    }

    fn agree_for_now(&mut self, keyed: Keyed<'_>, part: usize) {
        let conflict = self.conflict(keyed, part);
        if let Some(((_, first @ None), fault)) = self.before_open_record.as_mut().zip(conflict) {
            let place = self.location.place(keyed.bytes, fault.at);
            *first = Some(fault.into_error().or_at(|| place));
        }
    }

    fn conflict(&mut self, keyed: Keyed<'_>, part: usize) -> Option<Fault> {
        let mut summaries = std::mem::take(&mut self.summaries);
        let locate = |site: Site| (self.place_of(keyed, site), self.record(keyed.batch, site.node));
        let conflict = summaries.add(&keyed.keys.findings.summaries[part], locate);
        self.summaries = summaries;
        let (site, error) = conflict?;
        Some(self.fault_of_value(keyed, site, error))
    }

    /// Adds the record and the field to the error of a value.
    fn fault_of_value(&self, keyed: Keyed<'_>, site: Site, mut error: Error) -> Fault {
        let (field, (number, record)) = (&self.program.fields[site.field].name, self.record(keyed.batch, site.node));
        let hint_for_record = self.program.format.descriptor().hint_for_record;
        let is_in_batch = site.node >= keyed.batch.continued;
        if is_in_batch && let Some(hint) = hint_for_record(&keyed.bytes[keyed.batch.nodes[site.node].start()..]) {
            error = error.with_hint(hint);
        }
        error
            .within(format_args!("{record}, field {}", excerpt(field)))
            .in_record(number)
            .in_field(field)
            .at(self.place_of(keyed, site))
            .at_offset(site.at.offset())
    }

    fn place_of(&self, keyed: Keyed<'_>, site: Site) -> Place {
        match site.at {
            Point::Earlier(position) => position.in_file(&self.location.file),
            Point::Here(at) => self.location.place(keyed.bytes, at),
        }
    }

    fn unlike_children(&self) -> Option<Error> {
        let (unlike, place) = self.unlike_children.as_ref()?;
        Some(absence::of_top_list(unlike, &self.input_stats).at(place.clone()))
    }
}

/// The transaction of each node that earlier batches counted as a record, and that this one shows to be none.
fn stayed(batch: &Batch) -> impl Iterator<Item = usize> {
    let continued = batch.nodes[..batch.continued].iter();
    continued.filter(|node| node.verdict == Verdict::Stay).filter_map(|node| node.role.transaction())
}
