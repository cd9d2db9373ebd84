//! What has been read so far, and the earliest fault in it.

use super::absence;
use super::cdata_end::CdataEndCheck;
use crate::error::text::{excerpt, printable};
use crate::error::{Error, Fault, Place, Result};
use crate::job::Format;
use crate::key::{Traits, conflict};
use crate::read::batch::{Batch, MatchStats, UnlikeChildren};
use crate::read::keys::{Draft, Keyed, Keys, Site, ValueReader, Witness, write_key};
use crate::read::program::Program;
use crate::read::{Position, Repertoire};

/// A node that spans batches.
#[derive(Default)]
struct OpenNode {
    number: u64,
    position: Position,
    drafts: Vec<Draft>,
    /// Set in the batch that closes it.
    key: Vec<u8>,
}

/// Why a batch was not accepted.
pub(crate) struct Refusal {
    pub error: Error,
    /// The records that end by this offset are sound.
    pub at: usize,
}

pub(crate) struct Ledger<'p> {
    program: &'p Program,
    pub file: String,
    /// What surrounds an input's joined list may be left out of the output unseen.
    pub may_drop_envelopes: bool,
    /// Of the current input, if that is to be found out.
    pub repertoire: Option<Repertoire>,
    /// Where the current batch begins.
    pub position: Position,
    /// For each transaction: the records of this input before the current batch, and those of all inputs.
    numbers: Vec<u64>,
    pub read: Vec<u64>,
    first_records: Vec<Option<Place>>,
    /// The nodes that were open when the current batch began, and those that began in it and stay open.
    continued: Vec<OpenNode>,
    opened: Vec<OpenNode>,
    /// For each field, the first value to show each trait.
    witnesses: Vec<Vec<(Traits, String, Place)>>,
    input_stats: MatchStats,
    stats: MatchStats,
    cdata_end: CdataEndCheck,
    /// This fault is reported only at the end, when all the names to choose from are known.
    unlike_children: Option<(UnlikeChildren, Place)>,
}

impl<'p> Ledger<'p> {
    pub fn new(program: &'p Program) -> Self {
        let transactions = program.transactions.len();
        Self {
            program,
            file: String::new(),
            may_drop_envelopes: false,
            repertoire: None,
            position: Position::default(),
            numbers: vec![0; transactions],
            read: vec![0; transactions],
            first_records: vec![None; transactions],
            continued: Vec::new(),
            opened: Vec::new(),
            witnesses: vec![Vec::new(); program.fields.len()],
            input_stats: MatchStats::new(program),
            stats: MatchStats::new(program),
            cdata_end: CdataEndCheck::default(),
            unlike_children: None,
        }
    }

    pub fn begin_input(&mut self, file: &str) {
        (self.file, self.position) = (file.to_owned(), Position::default());
        self.numbers.fill(0);
        self.cdata_end = CdataEndCheck::default();
    }

    /// Takes in the next batch. Until [`Self::leave`], questions about nodes are about this batch's.
    pub fn enter(&mut self, bytes: &[u8], batch: &mut Batch, keys: &mut Keys) -> Result<(), Refusal> {
        self.input_stats.absorb(self.program, &mut batch.stats);
        let fault = if self.is_doomed() { batch.fault.clone() } else { self.examine(bytes, batch, keys) };
        if let Some(fault) = fault {
            let at = fault.at;
            let error = self.unlike_children().unwrap_or_else(|| fault.into_error().at(self.place(bytes, at)));
            return Err(Refusal { error, at });
        }
        self.repertoire = self.repertoire.map(|known| known.max(Repertoire::of(&bytes[..batch.length])));
        for (transaction, &count) in keys.counts.iter().enumerate() {
            if count > 0 && self.read[transaction] == 0 {
                let first = batch.nodes.iter().find(|node| node.role.transaction() == Some(transaction));
                self.first_records[transaction] = first.map(|node| self.place(bytes, node.start()));
            }
            self.read[transaction] += count;
        }
        Ok(())
    }

    /// Whether the input is known to be refused, although it is still being read.
    pub fn is_doomed(&self) -> bool {
        self.unlike_children.is_some()
    }

    pub fn leave(&mut self, batch: &Batch, keys: &Keys) {
        self.continued.truncate(batch.open.iter().take_while(|&&node| node < batch.continued).count());
        self.continued.append(&mut self.opened);
        self.position = self.position.then(keys.extent);
        self.numbers.iter_mut().zip(&keys.counts).for_each(|(number, count)| *number += count);
    }

    /// Judges an input whose last batch has been entered, and after the last input the whole run.
    pub fn end_input(&mut self, is_last: bool) -> Result<()> {
        if let Some(error) = self.unlike_children() {
            return Err(error);
        }
        let program = self.program;
        let mut stats = std::mem::replace(&mut self.input_stats, MatchStats::new(program));
        // Nothing else would show that the records of such an input were overlooked.
        if let Some(extracted) = program.extracted.filter(|_| self.may_drop_envelopes)
            && let Some(problem) = absence::of_path(program, &stats, extracted.transaction)
        {
            return Err(Error::data(problem).at(self.top()));
        }
        self.stats.absorb(program, &mut stats);
        if is_last && let Some((transaction, problem)) = absence::first_fault(program, &self.stats, &self.read) {
            let first_record = transaction.and_then(|index| self.first_records[index].clone());
            return Err(Error::data(problem).at(first_record.unwrap_or_else(|| self.top())));
        }
        Ok(())
    }

    fn top(&self) -> Place {
        Position::default().in_file(&self.file)
    }

    /// The optional paths and fields that were never found.
    pub fn absent(&self) -> Vec<String> {
        absence::optional(self.program, &self.stats, &self.read)
    }

    /// The key of a record that this batch closes.
    #[inline]
    pub fn key<'a>(&'a self, keys: &'a Keys, node: usize) -> &'a [u8] {
        self.continued.get(node).map_or_else(|| keys.of(node), |open| &open.key)
    }

    pub fn position_of(&self, keyed: Keyed<'_>, node: usize) -> Position {
        let within = || self.position.after(&keyed.bytes[..keyed.batch.nodes[node].start()]);
        self.continued.get(node).map_or_else(within, |open| open.position)
    }

    /// How messages name a record.
    pub fn record(&self, batch: &Batch, node: usize) -> String {
        let transaction = batch.nodes[node].role.transaction().unwrap_or(0);
        let within = || self.numbers[transaction] + batch.number_of(node);
        let number = self.continued.get(node).map_or_else(within, |open| open.number);
        self.program.transactions[transaction].record(number)
    }

    pub fn place(&self, bytes: &[u8], at: usize) -> Place {
        self.position.after(&bytes[..at]).in_file(&self.file)
    }

    /// The fault at which reading must stop. Once the root has unlike children, only a fault of the scan does that.
    fn examine(&mut self, bytes: &[u8], batch: &Batch, keys: &mut Keys) -> Option<Fault> {
        self.add_to_open_nodes(bytes, batch, keys);
        let keyed = Keyed { bytes, batch, keys };
        let of_values = keys.findings.fault.clone().into_iter().chain(self.cross_examine(keyed)).min();
        let of_values = of_values.map(|(site, problem)| self.fault_of_value(keyed, site, &problem));
        let of_cdata_end = self.cdata_end.check(self.program, bytes, batch);
        let earliest =
            [batch.fault.clone(), of_values, of_cdata_end].into_iter().flatten().min_by_key(|fault| fault.at);
        match &batch.unlike_children {
            Some(unlike) if earliest.as_ref().is_none_or(|fault| unlike.at <= fault.at) => {
                self.unlike_children = Some((unlike.clone(), self.place(bytes, unlike.at)));
                batch.fault.clone()
            }
            _ => earliest,
        }
    }

    fn add_to_open_nodes(&mut self, bytes: &[u8], batch: &Batch, keys: &mut Keys) {
        let program = self.program;
        self.opened.resize_with(keys.opened.len(), OpenNode::default);
        let opened_nodes = &batch.open[batch.open.len() - keys.opened.len()..];
        for ((open, &node), &(number, position)) in self.opened.iter_mut().zip(opened_nodes).zip(&keys.opened) {
            let Some(transaction) = batch.nodes[node].role.transaction() else { continue };
            (open.number, open.position) = (self.numbers[transaction] + number, self.position.then(position));
            open.drafts.resize_with(program.fields_of(transaction).len(), Draft::default);
        }
        let mut reader = ValueReader { program, bytes, batch, findings: &mut keys.findings };
        let nodes = (0..batch.continued).chain(opened_nodes.iter().copied());
        for (open, node) in self.continued.iter_mut().chain(&mut self.opened).zip(nodes) {
            let Some(transaction) = batch.nodes[node].role.transaction() else { continue };
            for (field, draft) in program.transactions[transaction].fields.clone().zip(&mut open.drafts) {
                if let Some(encoder) = &program.fields[field].encoder {
                    reader.add(node, field, encoder, draft);
                }
            }
            if batch.nodes[node].is_closed {
                write_key(program, transaction, &mut open.key, |_, slot, encoder, out| {
                    open.drafts[slot].finish(encoder, out)
                });
            }
        }
    }

    /// Adds the batch's witnesses to those of the run, up to the first that contradicts an earlier one.
    fn cross_examine(&mut self, keyed: Keyed<'_>) -> Option<(Site, String)> {
        let is_new =
            |witness: &&Witness| self.witnesses[witness.site.field].iter().all(|known| known.0 != witness.shows);
        let mut new: Vec<_> = keyed.keys.findings.witnesses.iter().filter(is_new).collect();
        new.sort_by_key(|witness| (witness.site, witness.shows));
        for Witness { site, shows, quoted } in new {
            for (earlier_shows, earlier, place) in &self.witnesses[site.field] {
                if let Some(reason) = conflict(*earlier_shows, *shows) {
                    let file =
                        if place.file == self.file { String::new() } else { format!("{}, ", printable(&place.file)) };
                    return Some((*site, format!("{quoted} and {earlier} ({file}line {}) {reason}", place.line)));
                }
            }
            let place = self.place(keyed.bytes, site.at);
            self.witnesses[site.field].push((*shows, quoted.clone(), place));
        }
        None
    }

    fn fault_of_value(&self, keyed: Keyed<'_>, site: Site, problem: &str) -> Fault {
        let field = excerpt(&self.program.fields[site.field].name);
        // The other mends would sort a row of totals in among the data.
        let is_row = self.program.format == Format::Csv && site.node >= keyed.batch.continued;
        let is_total = is_row && begins_as_total(&keyed.bytes[keyed.batch.nodes[site.node].start()..]);
        let footer = if is_total { ". If this is a row of totals, add --footer 1 instead" } else { "" };
        Fault::malformed(site.at, format!("{}, field {field}: {problem}{footer}", self.record(keyed.batch, site.node)))
    }

    fn unlike_children(&self) -> Option<Error> {
        let (unlike, place) = self.unlike_children.as_ref()?;
        Some(Error::data(absence::of_top_list(unlike, &self.input_stats)).at(place.clone()))
    }
}

fn begins_as_total(row: &[u8]) -> bool {
    let first_word =
        row.iter().skip_while(|byte| b"\",;|* \t".contains(byte)).take_while(|byte| byte.is_ascii_alphabetic());
    let word: Vec<_> = first_word.map(u8::to_ascii_lowercase).collect();
    matches!(&word[..], b"total" | b"totals" | b"grand" | b"sum" | b"summe" | b"gesamt")
}
