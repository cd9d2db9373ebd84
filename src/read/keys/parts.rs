//! Key parts that are more than one field's value: alternatives, signs and `#position`.

use super::{PartValues, Point, Site, ValueReader};
use crate::error::{Error, ErrorCode};
use crate::format::Text;
use crate::key::{Encoder, LONGEST_VALUE, Traits, Value, ValueKind};
use crate::read::Position;
use crate::read::batch::{Batch, FieldValue, Found, HELD_OVERHEAD, MOST_HELD, Node};
use crate::read::program::{KeyPart, PartSource, Program};

/// The values that earlier batches had for a field which can be read only when its record is whole.
#[derive(Default)]
pub(in crate::read) struct CarriedValues {
    values: Vec<(Found, Box<[u8]>, Position)>,
    weight: usize,
}

impl CarriedValues {
    /// The memory of the values.
    pub fn held(&self) -> usize {
        self.weight
    }

    /// Keeps the values in a slot of the batch that begins at `start`.
    ///
    /// Past the limit, those that it has are enough to show that.
    pub fn take_from(&mut self, batch: &Batch, bytes: &[u8], start: Position, node: usize, slot: usize) {
        let mut locate = batch.locator(bytes, start);
        let values: Vec<_> = batch.values(&batch.nodes[node], slot).collect();
        for value in values.into_iter().rev() {
            if self.weight <= MOST_HELD {
                let text = batch.text(value, bytes);
                self.weight += weight(text);
                self.values.push((
                    value.found,
                    text[..text.len().min(LONGEST_VALUE + 1)].into(),
                    locate(value.origin()),
                ));
            }
        }
    }

    /// Puts them before the values of the batch that closes their record.
    pub fn give_to(&mut self, batch: &mut Batch, node: usize, slot: usize) {
        let values = std::mem::take(self).values;
        batch.prepend_values(
            node,
            slot,
            values.iter().map(|(found, text, position)| (*found, Text::Decoded(text), *position)),
        );
    }
}

fn weight(text: &[u8]) -> usize {
    HELD_OVERHEAD + text.len().min(LONGEST_VALUE + 1)
}

impl KeyPart {
    /// The fields that can be read only when their record is whole.
    pub(in crate::read) fn carried_fields(&self) -> impl Iterator<Item = usize> + use<> {
        let sign = if let PartSource::Several { sign, .. } = self.source { Some(sign) } else { None };
        sign.map(|sign| self.alternatives().chain(sign)).into_iter().flatten()
    }

    /// The slot of the first alternative that is not null in a record.
    #[inline]
    pub(crate) fn chosen_slot(&self, program: &Program, batch: &Batch, bytes: &[u8], record: &Node) -> Option<usize> {
        let is_null = |value: &FieldValue| match value.found {
            Found::Null => true,
            Found::Text => self.encoder.takes_as_null(Value { kind: ValueKind::Text, bytes: batch.text(value, bytes) }),
            Found::Number => {
                self.encoder.takes_as_null(Value { kind: ValueKind::JsonNumber, bytes: batch.text(value, bytes) })
            }
            Found::Container | Found::Unreadable | Found::Undecided => false,
        };
        let mut slots = self.alternatives().map(|field| program.fields[field].slot);
        slots.find(|&slot| !batch.values(record, slot).all(is_null))
    }
}

impl ValueReader<'_> {
    /// Appends a part of the key of a record whose values are all in the batch. `draft` is empty, and stays so.
    #[inline(always)]
    pub fn write_part(
        &mut self,
        (node, record): (usize, &Node),
        part: &KeyPart,
        draft: &mut PartValues,
        out: &mut Vec<u8>,
    ) {
        if !(matches!(part.source, PartSource::Field) && self.write_short((node, record), part, part.slot, out)) {
            self.write_other(node, part, draft, out);
        }
    }

    /// Appends the key of a short and plain value, and tells whether the slot has such a one.
    #[inline(always)]
    fn write_short(&mut self, (node, record): (usize, &Node), part: &KeyPart, slot: usize, out: &mut Vec<u8>) -> bool {
        let Some((value, padded)) = self.batch.short_value(record, slot, self.bytes) else { return false };
        let kind = if value.found == Found::Number { ValueKind::JsonNumber } else { ValueKind::Text };
        let Some(traits) = part.encoder.encode_short(padded, kind, out) else { return false };
        if !self.findings.is_settled(part.field, traits, value.at()) {
            self.observe(Site::of(self.batch, value, node, part.field), traits, value);
        }
        true
    }

    #[inline(never)]
    fn observe(&mut self, site: Site, traits: Traits, value: &FieldValue) {
        self.findings.observe(site, traits, Some(value), self.batch.text(value, self.bytes));
    }

    #[inline(never)]
    fn write_other(&mut self, node: usize, part: &KeyPart, draft: &mut PartValues, out: &mut Vec<u8>) {
        match part.source {
            PartSource::Field => self.write_slot(node, part, part.slot, draft, out),
            PartSource::Position => {
                write_position(&part.encoder, self.batch.offset + self.batch.nodes[node].start() as u64, out);
            }
            PartSource::Several { sign, .. } => self.write_several(node, part, sign, draft, out),
        }
    }

    #[inline(always)]
    fn write_slot(&mut self, node: usize, part: &KeyPart, slot: usize, draft: &mut PartValues, out: &mut Vec<u8>) {
        match self.batch.values(&self.batch.nodes[node], slot).next() {
            Some(value) if value.is_first() && !part.encoder.takes_several() => {
                self.encode(node, part.field, &part.encoder, value, out)
            }
            _ => {
                self.add(node, part, slot, draft);
                self.finish(node, part.field, &part.encoder, draft, out);
            }
        }
    }

    fn write_several(
        &mut self,
        node: usize,
        part: &KeyPart,
        sign: Option<usize>,
        draft: &mut PartValues,
        out: &mut Vec<u8>,
    ) {
        let (program, batch, bytes, start) = (self.program, self.batch, self.bytes, out.len());
        let values = |field: usize| batch.values(&batch.nodes[node], program.fields[field].slot);
        let is_too_heavy = |field: usize| {
            values(field).next().is_some_and(|last| !last.is_first())
                && values(field).map(|value| weight(batch.text(value, bytes))).sum::<usize>() > MOST_HELD
        };
        if part.alternatives().any(is_too_heavy) {
            let (site, code) =
                (Site { at: Point::Here(batch.nodes[node].end()), node, field: part.field }, ErrorCode::LimitExceeded);
            let message = "it has more than the limit of 8 MiB of values for a key with alternatives or a sign";
            self.findings.refuse(site, code, b"", || Error::new(code, message));
            part.encoder.encode_null(out);
            return;
        }
        let slot = part.chosen_slot(program, batch, bytes, &batch.nodes[node]);
        if slot.is_none() && !self.findings.lacked.contains(&part.field) {
            self.findings.lacked.push(part.field);
        }
        let slot = slot.unwrap_or(part.slot);
        if !self.write_short((node, &batch.nodes[node]), part, slot, out) {
            self.write_slot(node, part, slot, draft, out);
        }
        if let Some(mark) = sign.and_then(|sign| values(sign).next()) {
            if mark.found == Found::Undecided {
                self.refuse(Site::of(self.batch, mark, node, part.field), mark);
            }
            part.encoder.negate(&mut out[start..]);
        }
    }
}

/// Appends the key of `#position`. The offset of a record rises with its position, and is known on every thread.
#[inline]
pub(in crate::read) fn write_position(encoder: &Encoder, offset: u64, out: &mut Vec<u8>) {
    // The first byte keeps it from looking like a null.
    let start = out.len();
    out.push(0x80);
    out.extend_from_slice(&offset.to_be_bytes()[1..]);
    encoder.direct(&mut out[start..]);
}
