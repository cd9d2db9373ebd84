//! The parts of a key, and the fields that feed them.

use std::ops::Range;
use std::sync::Arc;

use super::route::{RouteBuilder, RouteEnd};
use super::step::NameTest;
use super::{Axis, Field, Need, Step, Take, Target, Then};

use crate::job::path::{Path, Select, Test};
use crate::key::{Aggregate, Encoder, KeyType};

/// One part of a record's key.
pub(crate) struct KeyPart {
    /// Its first field, which stands for it in messages and checks.
    pub field: usize,
    pub slot: usize,
    pub encoder: Arc<Encoder>,
    pub source: PartSource,
}

/// Where the value of a key part comes from.
pub(crate) enum PartSource {
    /// Its field alone.
    Field,
    /// `#position`
    Position,
    Several {
        /// The fields that stand in for a null, in their order.
        fallbacks: Range<usize>,
        /// The field that has a value if the number changes its sign.
        sign: Option<usize>,
    },
}

impl KeyPart {
    /// The fields of which the first that is not null counts.
    pub fn alternatives(&self) -> impl Iterator<Item = usize> + use<> {
        let fallbacks = if let PartSource::Several { fallbacks, .. } = &self.source { fallbacks.clone() } else { 0..0 };
        std::iter::once(self.field).chain(fallbacks)
    }
}

impl RouteBuilder<'_> {
    /// Adds the fields of the transaction. Their fallbacks and signs follow them all, so that each keeps its slot.
    pub fn fields(&mut self, fields: Vec<Field>, is_member: bool) -> Vec<KeyPart> {
        let first = self.program.fields.len();
        for field in &fields {
            let path = Path { fallbacks: Vec::new(), ..field.path.clone() };
            self.field(field, path, self.take(field), first, is_member);
        }
        let mut parts = Vec::new();
        for (slot, field) in fields.iter().enumerate() {
            let Some(encoder) = field.encoder.clone() else { continue };
            let fallbacks = self.program.fields.len()..self.program.fields.len() + field.path.fallbacks.len();
            for path in &field.path.fallbacks {
                self.field(field, path.clone(), self.take(field), first, is_member);
            }
            // The job's checks have parsed it once already.
            let test = encoder.spec().negative_if.as_deref().and_then(|text| Test::parse(text).ok());
            let sign = test.map(|test| {
                let path = Path { start_test: Some(Box::new(test)), ..Path::default() };
                self.field(field, path, Take::Mark, first, is_member)
            });
            let source = match field.path.only_select() {
                _ if sign.is_some() || !fallbacks.is_empty() => PartSource::Several { fallbacks, sign },
                Some(Select::OwnPosition) => PartSource::Position,
                _ => PartSource::Field,
            };
            parts.push(KeyPart { field: first + slot, slot, encoder, source });
        }
        parts
    }

    fn take(&self, field: &Field) -> Take {
        match field.encoder.as_deref() {
            None => Take::Presence,
            Some(encoder) if encoder.spec().aggregate == Some(Aggregate::Count) => Take::Presence,
            Some(encoder) if encoder.key_type() == KeyType::Text && self.rules().has_elements => Take::AllText,
            Some(_) => Take::Value,
        }
    }

    /// Adds one `path` of the field that the job wrote. `first` is the first field of the transaction.
    fn field(&mut self, written: &Field, path: Path, take: Take, first: usize, is_member: bool) -> usize {
        let index = self.program.fields.len();
        let need = if written.optional { Need::Nothing } else { Need::Always };
        let is_alternative = take != Take::Mark && !written.path.fallbacks.is_empty();
        let need = if is_alternative { need.of_alternative() } else { need };
        let (target, spread) = (Target::Field(index as u32), self.program.steps.len());
        self.program.steps.push(Step { then: Then::Value(target), ..Step::new(Axis::Item, NameTest::Any) });
        let route = self.route(&path, is_member, RouteEnd { target, take, need, field: Some(index) });
        let (optional, slot) = (need != Need::Always, index - first);
        self.program.fields.push(Field { path, optional, need, take, slot, route, spread, ..written.clone() });
        index
    }
}
