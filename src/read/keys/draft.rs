//! The values of one field of one record, on their way into its key.

use super::{Findings, Point, Site};
use crate::error::text::{EXCERPT_BYTES, quoted};
use crate::error::{Error, ErrorCode};
use crate::format::{Family, Format};
use crate::key::{Aggregate, Encoder, LONGEST_VALUE, Tally, Traits, Value, ValueError, ValueKind};
use crate::read::batch::{Batch, FieldValue, Found};
use crate::read::program::{KeyPart, Program, Take};

/// Reads the values of one batch.
pub(in crate::read) struct ValueReader<'a> {
    pub program: &'a Program,
    pub bytes: &'a [u8],
    pub batch: &'a Batch,
    pub findings: &'a mut Findings,
}

/// A field that may get more values.
#[derive(Default)]
pub(in crate::read) struct PartValues {
    tally: Tally,
    /// The terms of a sum that one batch has.
    terms: Vec<FieldValue>,
    /// Without an aggregate: the key of the one value, and enough of its text for a message.
    key: Vec<u8>,
    text: Vec<u8>,
}

impl PartValues {
    /// The memory that it takes.
    pub fn held(&self) -> usize {
        size_of::<Self>()
            + self.terms.capacity() * size_of::<FieldValue>()
            + self.tally.held()
            + self.key.len()
            + self.text.len()
    }
}

impl ValueReader<'_> {
    /// Appends the key of a field's only value. After a fault, which is noted, that is the key of a null.
    #[inline]
    pub fn encode(&mut self, node: usize, field: usize, encoder: &Encoder, value: &FieldValue, out: &mut Vec<u8>) {
        if !self.read(Site::of(self.batch, value, node, field), encoder, value, |value| encoder.encode(value, out)) {
            encoder.encode_null(out);
        }
    }

    /// Adds the values that this batch has in a slot.
    pub fn add(&mut self, node: usize, part: &KeyPart, slot: usize, draft: &mut PartValues) {
        let (field, encoder, values) = (part.field, &*part.encoder, self.batch.values(&self.batch.nodes[node], slot));
        if encoder.takes_several() {
            let mut add = |value| {
                self.read(Site::of(self.batch, value, node, field), encoder, value, |value| {
                    encoder.add(&mut draft.tally, value)
                });
            };
            if encoder.spec().aggregate == Some(Aggregate::Sum) {
                // A batch gives the latest value first. Which term a sum refuses depends on those before it.
                draft.terms.extend(values.copied());
                draft.terms.iter().rev().for_each(&mut add);
                draft.terms.clear();
            } else {
                values.for_each(add);
            }
            return;
        }
        let (first, second) = values.fold((None, None), |(later, _), value| (Some(value), later));
        for value in first.into_iter().chain(second) {
            let text = self.batch.text(value, self.bytes);
            if draft.key.is_empty() {
                self.encode(node, field, encoder, value, &mut draft.key);
                draft.text = text[..text.len().min(EXCERPT_BYTES)].to_vec();
                continue;
            }
            self.findings.refuse(Site::of(self.batch, value, node, field), ErrorCode::SeveralValues, text, || {
                let message = format!("it has several values, {} and {}", quoted(&draft.text), quoted(text));
                let error = Error::new(ErrorCode::SeveralValues, message).with_value(text);
                error.with_hint(self.program.fields[field].if_several)
            });
        }
    }

    /// Gives a value to `take`, and notes what that shows. Returns whether it was taken.
    #[inline(always)]
    fn read(
        &mut self,
        site: Site,
        encoder: &Encoder,
        value: &FieldValue,
        take: impl FnOnce(Value<'_>) -> Result<Traits, ValueError>,
    ) -> bool {
        let bytes = self.batch.text(value, self.bytes);
        let kind = match value.found {
            Found::Text if bytes.len() <= LONGEST_VALUE => ValueKind::Text,
            Found::Number if bytes.len() <= LONGEST_VALUE => ValueKind::JsonNumber,
            Found::Null => ValueKind::Null,
            found if found != Found::Undecided && self.program.fields[site.field].take == Take::Presence => {
                ValueKind::Container
            }
            _ => {
                self.refuse(site, value);
                return false;
            }
        };
        match take(Value { kind, bytes }) {
            Ok(traits) => self.findings.observe(site, traits, Some(value), bytes),
            Err(fault) => {
                self.findings.refuse(site, fault.code(), bytes, || encoder.explain(fault, bytes));
                return false;
            }
        }
        true
    }

    /// Notes something that was found in place of a value.
    #[cold]
    pub(super) fn refuse(&mut self, site: Site, value: &FieldValue) {
        let (found, bytes) = (value.found, self.batch.text(value, self.bytes));
        let code = if found == Found::Undecided { ErrorCode::LimitExceeded } else { ErrorCode::InvalidValue };
        let shown = if matches!(found, Found::Text | Found::Number) { &bytes[..LONGEST_VALUE] } else { b"" };
        self.findings.refuse(site, code, shown, || found.why_no_value(code, bytes, self.program.format));
    }

    /// Appends the field's key, and empties the draft.
    pub fn finish(&mut self, node: usize, field: usize, encoder: &Encoder, draft: &mut PartValues, out: &mut Vec<u8>) {
        let of_default = match draft.key.is_empty() {
            _ if encoder.takes_several() => encoder.finish(&mut draft.tally, out),
            true => encoder.encode_null(out),
            false => Traits::NONE,
        };
        out.append(&mut draft.key);
        if of_default != Traits::NONE {
            // Only at its end is a record known to lack the field. That is its last byte, which this batch has.
            let at = self.batch.nodes[node].end().saturating_sub(1);
            self.findings.observe(Site { at: Point::Here(at), node, field }, of_default, None, b"");
        }
    }
}

impl Found {
    /// The error for what is no value, or too long for one.
    #[cold]
    pub(crate) fn why_no_value(self, code: ErrorCode, text: &[u8], format: Format) -> Error {
        let (notes, error) = (String::from_utf8_lossy(text), |message: &str| Error::new(code, message));
        match self {
            Self::Container if format.family() == Family::Xml => error(&format!("it has child elements ({notes})"))
                .with_hint("name one of them, or add text to compare all the text inside"),
            Self::Container if text.is_empty() => {
                error("it is an empty object, which is no value").with_hint("write null instead")
            }
            Self::Container => {
                error("it is an object, which is no value").with_hint(format!("name one of its fields ({notes})"))
            }
            Self::Unreadable | Self::Undecided => error(&format!("it {notes}")),
            _ => error(&format!("{} is longer than the limit of 64 KiB for one key value", quoted(text)))
                .with_hint("sort by a shorter field"),
        }
    }
}
