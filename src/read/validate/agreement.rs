//! The check that the values of each key, through all inputs, have one certain order.

use serde::{Deserialize, Serialize};

use crate::error::text::{excerpt, printable};
use crate::error::{Error, Place, Result};
use crate::key::{Context, Disagreement, Summary};
use crate::read::keys::{BatchSummaries, Site};
use crate::read::program::Program;
use crate::report::InvalidValues;

/// What the values of each key have shown: their kinds, units and decimal marks, with a few examples.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct KeySummaries {
    /// One for each field of the program.
    keys: Vec<KeySummary>,
    pub(super) has_semicolons: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
struct KeySummary {
    transaction: String,
    field: String,
    is_optional: bool,
    values: Summary<ExamplePlace>,
}

/// Where an example is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct ExamplePlace {
    file: String,
    line: u64,
    column: u64,
    number: u64,
    /// How messages name the record.
    record: String,
}

impl ExamplePlace {
    /// The line, and the file unless it is that of the `other` value.
    fn describe(&self, other: Option<&Self>) -> String {
        let file = other.filter(|other| other.file != self.file).map(|_| format!("{}, ", printable(&self.file)));
        format!("{}line {}", file.unwrap_or_default(), self.line)
    }
}

fn to_error(disagreement: &Disagreement<'_, ExamplePlace>) -> Error {
    disagreement.to_error(|earlier| earlier.describe(disagreement.place()))
}

impl KeySummaries {
    pub(super) fn has_keys_of(&self, other: &Self) -> bool {
        let names = |key: &KeySummary| (key.transaction.clone(), key.field.clone());
        self.keys.iter().map(names).eq(other.keys.iter().map(names))
    }

    /// Adds the summaries of the same keys in data that follows.
    pub(super) fn merge(&mut self, later: &Self) {
        self.has_semicolons |= later.has_semicolons;
        for (own, other) in self.keys.iter_mut().zip(&later.keys) {
            own.values.merge(&other.values, ExamplePlace::clone);
        }
    }

    /// Fails for values that cannot be compared, or have two orders, given that no data is missing.
    pub fn judge(&self) -> Result<()> {
        for key in &self.keys {
            let context = Context { is_optional: key.is_optional, has_semicolons: self.has_semicolons };
            let Some(disagreement) = key.values.verdict(context) else { continue };
            let (error, field) = (to_error(&disagreement).in_field(&key.field), excerpt(&key.field));
            return Err(match disagreement.place() {
                Some(ExamplePlace { file, line, column, number, record }) => {
                    let place = Place { file: file.clone(), line: *line, column: *column };
                    error.within(format_args!("{record}, field {field}")).in_record(*number).at(place)
                }
                None if key.transaction == "." => error.within(format_args!("field {field}")),
                None => error.within(format_args!("field {field} of {}", excerpt(&key.transaction))),
            });
        }
        Ok(())
    }

    pub(super) fn new(program: &Program) -> Self {
        let keys = program.transactions.iter().flat_map(|transaction| {
            program.fields[transaction.fields.clone()].iter().map(|field| KeySummary {
                transaction: transaction.plan.name.clone(),
                field: field.name.clone(),
                is_optional: field.optional,
                values: Summary::default(),
            })
        });
        Self { keys: keys.collect(), has_semicolons: false }
    }

    /// Adds what some values of the current batch showed, and gives the first that contradicts an earlier value.
    /// `locate` gives a value's place, and the number and name of its record.
    pub(super) fn add(
        &mut self,
        summaries: &BatchSummaries,
        locate: impl Fn(Site) -> (Place, (u64, String)),
    ) -> Option<(Site, Error)> {
        let mut conflicts = Vec::new();
        for (field, summary) in summaries.iter() {
            let (values, mut added) = (&mut self.keys[field].values, Vec::new());
            values.merge(summary, |&site| {
                let (Place { file, line, column }, (number, record)) = locate(site);
                let example = ExamplePlace { file, line, column, number, record };
                added.push((site, example.clone()));
                example
            });
            if !added.is_empty()
                && let Some(conflict) = values.conflict()
                && let Some((site, _)) = added.iter().find(|(_, example)| conflict.place() == Some(example))
            {
                conflicts.push((*site, to_error(&conflict)));
            }
        }
        conflicts.into_iter().min_by_key(|(site, _)| *site)
    }

    /// The keys in which `invalid=null` turned values into null.
    pub(crate) fn invalid_values(&self) -> Vec<InvalidValues> {
        let of_key = |key: &KeySummary| {
            let (count, first) = key.values.invalid()?;
            Some(InvalidValues {
                transaction: key.transaction.clone(),
                field: key.field.clone(),
                count,
                first: first.into(),
            })
        };
        self.keys.iter().filter_map(of_key).collect()
    }
}
