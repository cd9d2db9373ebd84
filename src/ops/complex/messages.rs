//! The errors about ids and links, for a stream and a dataset alike. Records are counted from 0.

use super::fate::{BadId, Cause};
use super::link::spell;
use super::rules::Rules;
use crate::error::Reason;
use crate::error::text::quoted;
use crate::error::{Error, ErrorCode, Place, Result};

/// How many records may be unmatched.
#[derive(Clone, Copy)]
pub(crate) enum Tolerance {
    /// None, since they have nowhere to go. The text says how to set them aside.
    Nowhere(&'static str),
    AtMost(u64),
}

impl Tolerance {
    pub fn is_exceeded_by(self, count: u64) -> bool {
        count > if let Self::AtMost(most) = self { most } else { 0 }
    }
}

impl Rules {
    /// `place` tells where a record begins.
    pub fn bad_id(&self, bad: &BadId, place: impl Fn(u64) -> Result<Place>) -> Result<Error> {
        let (number, field, id) = (bad.record + 1, quoted(&self.id_name), spell(&bad.id));
        let or_set_aside = |mend: &str| format!("{mend}; or set such records aside with ⟦errors FILE⟧");
        let has_id = format!("record {number} has {} in {field}", quoted(&id));
        let (message, hint) = match bad.first_holder {
            Some(first) => {
                let line = place(first)?.line;
                (format!("{has_id}, as record {} on line {line} does", first + 1), or_set_aside(MEND_FOR_REPEATS))
            }
            None if self.shape.last_part(&bad.id).is_empty() => {
                (format!("record {number} has no value in {field}"), or_set_aside(&self.mend_for_no_id()))
            }
            None => (
                format!("{has_id}, which as a parent marks a root"),
                "give it another id, or name another marker, as with ⟦root -1⟧".to_owned(),
            ),
        };
        let error = Error::new(ErrorCode::BadId, message).with_hint(hint).in_record(number).in_field(&self.id_name);
        Ok(if id.is_empty() { error } else { error.with_value(&id) }.at(place(bad.record)?))
    }

    /// The error for `count` unmatched records, which names `record`: the earliest that is itself at fault.
    pub fn too_many_unmatched(&self, (record, key, cause): (u64, &[u8], Cause), count: u64, most: Tolerance) -> Error {
        let (what, mend) = self.explain(key, cause);
        let id = self.shape.id(key);
        let with_id = if self.marks_root(id) { String::new() } else { format!(", with the id {},", quoted(spell(id))) };
        let total = if count == 1 { "1 record is".to_owned() } else { format!("{count} records are") };
        let message = format!("record {}{with_id} {what}. {total} unmatched", record + 1);
        let error = match most {
            Tolerance::Nowhere(remedy) => Error::new(ErrorCode::Unmatched, message)
                .with_hint(format!("{mend}; or set such records aside with {remedy}")),
            Tolerance::AtMost(most) => {
                Error::new(ErrorCode::TooManyErrors, format!("{message}, and ⟦max-errors⟧ allows {most}"))
                    .with_hint(format!("{mend}; or allow more"))
            }
        };
        error.in_record(record + 1)
    }

    /// What is wrong with an unmatched record, and the likely mend.
    fn explain(&self, key: &[u8], Cause { reason, parent }: Cause) -> (String, String) {
        let link = self.link(key);
        let parent = self.shape.parent(link, parent);
        let (shown, record_type) = (quoted(spell(&parent)), quoted(link.record_type));
        let (what, mend) = match reason {
            Reason::NoId => return (format!("has no value in {}", quoted(&self.id_name)), self.mend_for_no_id()),
            Reason::DuplicateId => ("shares that id with another record".to_owned(), MEND_FOR_REPEATS),
            Reason::MissingParent => (
                format!("has the parent {shown}, which is no record's id"),
                "if such parents exist elsewhere, add ⟦orphans roots⟧; if that value marks a root, name it with ⟦root⟧",
            ),
            Reason::Cycle if parent == link.id => {
                ("names itself as its parent".to_owned(), "if that marks a root, add ⟦self-root⟧")
            }
            Reason::Cycle => (format!("is its own ancestor, through its parent {shown}"), "mend the links"),
            Reason::Schema => {
                let place = if self.is_no_parent(link.id, &parent) {
                    "as a root".to_owned()
                } else if self.orphans_are_roots {
                    format!("under {shown}, or as a root if no record has that id")
                } else {
                    format!("under {shown}")
                };
                let what = format!("is of type {record_type}, which the schema does not allow {place}");
                (what, "mend the links or the schema")
            }
            reason => (format!("is bad ({reason})"), "mend it"),
        };
        (what, mend.to_owned())
    }

    fn mend_for_no_id(&self) -> String {
        format!("if records without children need no id, write ⟦id {}(optional)⟧", self.id_text)
    }
}

const MEND_FOR_REPEATS: &str = "if records may share an id, add ⟦graph⟧; if an id has more parts, name all in ⟦id⟧ \
                                and ⟦parent⟧, as in 'a;b'";
