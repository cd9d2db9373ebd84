//! The values of fields. Those of keys are at hand; the others come from a further scan when first wanted.

use std::sync::{Arc, OnceLock};

use elsa::sync::FrozenMap;

use super::Dataset;
use super::content::{self, Content};
use crate::error::text::{excerpt, quoted};
use crate::error::{Error, ErrorCode, Fault, Result};
use crate::job::path::Path;
use crate::job::{FieldPlan, Job, KeyPlan, Plan, TransactionPlan};
use crate::key::{Encoder, LONGEST_VALUE, Value, ValueKind};
use crate::read::batch::{Batch, FieldValue, Found};
use crate::read::program::{KeyPart, PartSource, Program, Purpose, Take};

/// A program for other fields, and its batch, which has the same nodes as the dataset's own.
type Scan = Result<(Program, Batch), Fault>;

pub(super) struct Scans {
    /// Takes a field as text, and knows which texts are null.
    encoder: Arc<Encoder>,
    /// Of every field that the job declares.
    declared: OnceLock<Scan>,
    /// For each transaction, of each other path that has been asked for.
    others: Vec<FrozenMap<String, Box<Scan>>>,
}

impl Scans {
    pub fn new(job: &Job, content: &Content) -> Self {
        let others = content.program.transactions.iter().map(|_| FrozenMap::new()).collect();
        Self { encoder: Arc::new(Encoder::label(job.input().null.clone())), declared: OnceLock::new(), others }
    }
}

/// One field of one record.
pub(super) struct RecordField<'a, 'n> {
    dataset: &'a Dataset,
    name: &'n str,
    batch: &'a Batch,
    node: usize,
    slot: usize,
}

impl Dataset {
    /// A field of the record at `position`: the one that the job declares with this name, or else the one at this path.
    #[inline]
    pub(super) fn field<'n>(&self, position: usize, name: &'n str) -> Result<RecordField<'_, 'n>> {
        let tree = self.tree();
        let transaction = tree.transaction(position);
        let mut keys = self.content.program.fields_of(transaction).iter();
        let (program, batch, slot) = match keys.find(|key| key.name == name && key.take != Take::Presence) {
            Some(key) => (&self.content.program, &self.content.batch, key.slot),
            None => self.scanned(transaction, name)?,
        };
        // In their sorted order, records are scattered over the input.
        batch.prefetch_values(|distance| tree.node_ahead(position, distance), slot, &self.content.text);
        let node = tree.node(position);
        let slot = match program.transactions[transaction].parts.iter().find(|part| part.slot == slot) {
            Some(part @ KeyPart { source: PartSource::Several { .. }, .. }) => {
                part.chosen_slot(program, batch, &self.content.text, &batch.nodes[node]).unwrap_or(slot)
            }
            Some(KeyPart { source: PartSource::Position, .. }) => {
                return Err(Error::new(ErrorCode::InvalidCall, "#position is no text of a record")
                    .with_hint("count the records before you sort them"));
            }
            _ => slot,
        };
        Ok(RecordField { dataset: self, name, batch, node, slot })
    }

    /// The program, the batch and the slot of a field that is no key.
    fn scanned(&self, transaction: usize, name: &str) -> Result<(&Program, &Batch, usize)> {
        let declared = |index: usize| &self.content.program.transactions[index].plan.fields[..];
        let (slot, others) =
            (declared(transaction).iter().position(|field| field.name == name), &self.scans.others[transaction]);
        let scan = if slot.is_some() {
            self.scans.declared.get_or_init(|| self.scan(declared))
        } else if let Some(scan) = others.get(name) {
            scan
        } else {
            let wanted = [FieldPlan { name: name.to_owned(), path: field_path(name)? }];
            let scan = self.scan(|index| if index == transaction { &wanted } else { &[] });
            others.insert(name.to_owned(), Box::new(scan))
        };
        let (program, batch) = scan.as_ref().map_err(|fault| fault.error().clone().at(self.content.place(fault.at)))?;
        Ok((program, batch, slot.unwrap_or(0)))
    }

    /// Scans the input again, for the `wanted` fields of each transaction.
    #[cold]
    fn scan<'f>(&self, wanted: impl Fn(usize) -> &'f [FieldPlan]) -> Scan {
        let (content, encoder) = (&self.content, &self.scans.encoder);
        let key = |FieldPlan { name, path }| KeyPlan { name, path, optional: true, encoder: encoder.clone() };
        let transactions = content.program.transactions.iter().enumerate().map(|(index, transaction)| {
            let keys = wanted(index).iter().cloned().map(key).collect();
            TransactionPlan { keys, optional: true, unique: false, limit: None, ..transaction.plan.clone() }
        });
        let plan = Plan { transactions: transactions.collect(), complex: None, ..self.job.plan().clone() };
        let mut program =
            Program::new(&plan, content.program.format, Purpose::Sort).map_err(|error| error.at_offset(0))?;
        program.max_errors = content.program.max_errors;
        // These keys order nothing, so they may use positions in any list.
        program.transactions.iter_mut().for_each(|transaction| transaction.moves = false);
        let mut batch =
            content::scan(&mut content.scanner.for_program(&program, &plan.input)?, &program, &content.text, true);
        batch.fault.take().map_or(Ok((program, batch)), Err)
    }
}

fn field_path(text: &str) -> Result<Path> {
    let mistake = match Path::parse(text) {
        Ok(path) if !path.rooted => return Ok(path),
        Ok(_) => "a field starts at its record: remove the leading /".to_owned(),
        Err(fault) => fault.error().marked_text(),
    };
    Err(Error::new(
        ErrorCode::InvalidCall,
        format!("{} is neither a field of the job nor a path: {mistake}", quoted(text)),
    ))
}

impl<'a> RecordField<'a, '_> {
    #[inline]
    pub fn only_value(&self) -> Result<Option<&'a str>> {
        match self.values().next() {
            Some(value) if value.is_first() => self.text(value),
            Some(value) => {
                let error = Error::new(ErrorCode::SeveralValues, "it has several values");
                Err(self.refuse(value, error.with_hint("call values, or add a position such as [1]")))
            }
            None => Ok(None),
        }
    }

    pub fn all_values(&self) -> Result<Vec<&'a str>> {
        let mut texts = self.values().filter_map(|value| self.text(value).transpose()).collect::<Result<Vec<_>>>()?;
        texts.reverse();
        Ok(texts)
    }

    #[inline]
    fn values(&self) -> impl Iterator<Item = &'a FieldValue> {
        self.batch.values(&self.batch.nodes[self.node], self.slot)
    }

    #[inline]
    fn text(&self, value: &FieldValue) -> Result<Option<&'a str>> {
        let bytes = self.batch.text(value, &self.dataset.content.text);
        let no_value = || value.found.why_no_value(ErrorCode::InvalidValue, bytes, self.dataset.content.program.format);
        let error = match value.found {
            Found::Null => return Ok(None),
            Found::Container | Found::Unreadable | Found::Undecided => no_value(),
            _ if bytes.len() > LONGEST_VALUE => no_value().with_hint("take it from the record's bytes"),
            _ if self.dataset.scans.encoder.takes_as_null(Value { kind: ValueKind::Text, bytes }) => return Ok(None),
            _ => match str::from_utf8(bytes) {
                Ok(text) => return Ok(Some(text)),
                Err(_) => Error::new(ErrorCode::BadEncoding, format!("{} is not UTF-8", quoted(bytes)))
                    .with_hint("name the encoding, such as ⟦encoding windows-1252⟧"),
            },
        };
        Err(self.refuse(value, error))
    }

    #[cold]
    fn refuse(&self, value: &FieldValue, error: Error) -> Error {
        let (content, role) = (&self.dataset.content, self.batch.nodes[self.node].role);
        let number = self.batch.number_of(self.node);
        let record = content.program.transactions[role.transaction().unwrap_or(0)].record(number);
        let error = error.within(format_args!("{record}, field {}", excerpt(self.name)));
        error.in_record(number).in_field(self.name).at(content.place(value.at()))
    }
}
