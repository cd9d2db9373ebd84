//! The check of characters, which is done apart from scanning so that it can be done on any thread.

use super::Document;
use crate::error::{ErrorCode, Fault};
pub(crate) use crate::format::CharacterSet;
use crate::format::xml::first_bad_character;
use crate::read::batch::Batch;

impl CharacterSet {
    pub fn of(document: &Document<'_>) -> Self {
        match document.format.descriptor().characters {
            // A named encoding is read into UTF-8.
            Self::AnyBytes if document.encoding.is_named() => Self::Utf8,
            characters => characters,
        }
    }

    /// Notes the first bad character among the `bytes` that were scanned into `batch`.
    pub fn check(self, bytes: &[u8], batch: &mut Batch) {
        // A line that is set aside for being cut short may be cut inside a character.
        let mut start = 0;
        for &end in &batch.record_faults {
            let mut fault = None;
            self.check_scanned(whole_characters(&bytes[start..end]), &mut fault);
            if let Some(fault) = fault {
                return batch.refuse(fault.after(start));
            }
            start = end;
        }
        if batch.fault.as_ref().is_some_and(|fault| fault.at < start) {
            return;
        }
        let mut fault = batch.fault.take().map(|fault| fault.clone().moved_to(fault.at - start));
        self.check_scanned(&bytes[start..batch.length], &mut fault);
        batch.fault = fault.map(|fault| fault.after(start));
    }

    /// Makes the first bad character the `known` fault, unless that is earlier.
    pub fn check_scanned(self, bytes: &[u8], known: &mut Option<Fault>) {
        if self == Self::AnyBytes {
            return;
        }
        let last = known.as_ref().map_or(usize::MAX, |fault| fault.at);
        let bytes = &bytes[..bytes.len().min(last.saturating_add(4))];
        let malformed = simdutf8::compat::from_utf8(bytes).err();
        let valid = malformed.map_or(bytes, |error| &bytes[..error.valid_up_to()]);
        let forbidden = if self == Self::Xml { first_bad_character(valid) } else { None };
        let not_utf8 = |_| {
            Fault::new(ErrorCode::BadEncoding, valid.len(), "this is not UTF-8")
                .with_hint("name the encoding, such as ⟦encoding windows-1252⟧")
        };
        if let Some(fault) = forbidden.or_else(|| malformed.map(not_utf8)).filter(|fault| fault.at <= last) {
            *known = Some(fault);
        }
    }
}

/// What the bytes of CSV show of an encoding that nothing names. Of two parts of one input, the greater holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Repertoire {
    #[default]
    Ascii,
    Utf8,
    SingleByte,
}

impl Repertoire {
    pub fn of(rows: &[u8]) -> Self {
        match rows {
            _ if rows.is_ascii() => Self::Ascii,
            _ if simdutf8::basic::from_utf8(rows).is_ok() => Self::Utf8,
            _ => Self::SingleByte,
        }
    }
}

/// `bytes` without a character that they only begin, so that a fault there is judged once the rest has come.
pub(super) fn whole_characters(bytes: &[u8]) -> &[u8] {
    let mut tail = (1..=3).zip(bytes.iter().rev());
    match tail.find(|(_, byte)| byte.leading_ones() != 1) {
        Some((length, first)) if first.leading_ones() as usize > length => &bytes[..bytes.len() - length],
        _ => bytes,
    }
}
