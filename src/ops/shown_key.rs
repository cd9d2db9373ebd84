//! A record's key as a message shows it, since key bytes cannot be turned back into values.

use crate::error::text::quoted;
use crate::read::Keyed;
use crate::read::batch::Found;
use crate::read::program::{KeyPart, PartSource, Program};

/// The most values of one field that are shown.
const MOST_VALUES: usize = 4;

/// For each slot of a record, its first values that are not null, in quotes.
#[derive(Clone, Default)]
pub(super) struct ShownKey(Vec<Vec<String>>);

impl ShownKey {
    /// Adds the values that a batch has for the record at `node`.
    pub fn with(mut self, program: &Program, keyed: Keyed<'_>, node: usize) -> Self {
        let (Keyed { bytes, batch, .. }, node) = (keyed, &keyed.batch.nodes[node]);
        self.0
            .resize(node.role.transaction().map_or(0, |transaction| program.fields_of(transaction).len()), Vec::new());
        if let Some(transaction) = node.role.transaction().filter(|_| node.is_closed) {
            // The batch that closes a record has all the values of these fields again.
            let parts = program.transactions[transaction].parts.iter();
            let carried =
                parts.filter(|part| matches!(part.source, PartSource::Several { .. })).flat_map(KeyPart::alternatives);
            carried.for_each(|field| self.0[program.fields[field].slot].clear());
        }
        for (slot, shown) in self.0.iter_mut().enumerate() {
            let values = batch.values(node, slot).filter(|value| matches!(value.found, Found::Text | Found::Number));
            let texts: Vec<_> = values.map(|value| batch.text(value, bytes)).filter(|text| !text.is_empty()).collect();
            shown.extend(texts.into_iter().rev().take((MOST_VALUES + 1).saturating_sub(shown.len())).map(quoted));
        }
        self
    }

    /// The value of each part, such as `"Moss"; sum("5", "2"); null`.
    pub fn describe(&self, program: &Program, transaction: usize) -> String {
        let part = |part: &KeyPart| {
            let mut slots = part.alternatives().map(|field| &self.0[program.fields[field].slot]);
            let Some(values) = slots.find(|values| !values.is_empty()) else { return "null".to_owned() };
            let more = if values.len() > MOST_VALUES { ", …" } else { "" };
            let list = values[..values.len().min(MOST_VALUES)].join(", ") + more;
            part.encoder
                .spec()
                .aggregate
                .map_or(list.clone(), |how| format!("{}({list})", format!("{how:?}").to_lowercase()))
        };
        program.transactions[transaction].parts.iter().map(part).collect::<Vec<_>>().join("; ")
    }
}
