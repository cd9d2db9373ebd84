//! What a record's key says: its id, its parents, its type and its place among siblings.
//!
//! ```text
//! FF, a reason     only for a bad record
//! id               a label for each part
//! parents          the same for each parent field; in a graph, the last label of each holds a list of labels
//! type             a label, only with a schema
//! sibling key      the rest
//! ```
//!
//! An id stays encoded, so that its parts cannot run together.

use crate::error::Reason;
use crate::key::split_label;

/// No label starts with this byte.
const BAD_RECORD: u8 = 0xFF;

/// The reasons that a key can hold.
const BAD_REASONS: [Reason; 4] =
    [Reason::Malformed, Reason::InvalidValue, Reason::AmbiguousValue, Reason::SeveralValues];

/// The parts of a record's key.
#[derive(Clone, Copy)]
pub(super) struct Link<'a> {
    /// Why reading found the record bad.
    pub defect: Option<Reason>,
    pub id: &'a [u8],
    /// Outside a graph, this is one id.
    pub parents: &'a [u8],
    /// Its text. Empty without a schema.
    pub record_type: &'a [u8],
    pub sibling_key: &'a [u8],
}

/// How many labels of each kind a key has.
#[derive(Clone, Copy)]
pub(super) struct KeyShape {
    pub id_parts: usize,
    pub parent_fields: usize,
    pub has_parent_lists: bool,
    pub has_type: bool,
}

impl KeyShape {
    #[inline(always)]
    pub fn link(self, key: &[u8]) -> Link<'_> {
        let (defect, rest) = split_defect(key);
        let (id, rest) = split_labels(rest, self.id_parts);
        let (parents, rest) = split_labels(rest, self.id_parts * self.parent_fields);
        let (record_type, sibling_key) = if self.has_type { split_text(rest) } else { (&[][..], rest) };
        Link { defect, id, parents, record_type, sibling_key }
    }

    #[inline(always)]
    pub fn id(self, key: &[u8]) -> &[u8] {
        split_labels(split_defect(key).1, self.id_parts).0
    }

    /// The text of an id's last part, which is empty if that is null.
    #[inline(always)]
    pub fn last_part(self, id: &[u8]) -> &[u8] {
        split_text(split_labels(id, self.id_parts - 1).1).0
    }

    /// Passes on each id that a record names as a parent, as two pieces to be joined.
    #[inline]
    pub fn each_parent<'a>(self, link: Link<'a>, mut receive: impl FnMut([&'a [u8]; 2])) {
        if !self.has_parent_lists {
            return receive([&[], link.parents]);
        }
        let mut fields = link.parents;
        while !fields.is_empty() {
            let (first_parts, rest) = split_labels(fields, self.id_parts - 1);
            let mut list;
            (list, fields) = split_text(rest);
            while !list.is_empty() {
                let last_part;
                (last_part, list) = split_labels(list, 1);
                receive([first_parts, last_part]);
            }
        }
    }

    /// The parent with this index among those of [`Self::each_parent`]. Empty if there is none.
    pub fn parent(self, link: Link<'_>, index: u32) -> Vec<u8> {
        let (mut parent, mut indices) = (Vec::new(), 0..);
        self.each_parent(link, |pieces| {
            if indices.next() == Some(index) {
                parent = pieces.concat();
            }
        });
        parent
    }
}

/// An id as users read it: its parts with `;` between them.
pub(super) fn spell(mut id: &[u8]) -> Vec<u8> {
    let mut parts = Vec::new();
    while !id.is_empty() {
        let part;
        (part, id) = split_text(id);
        parts.push(part);
    }
    parts.join(&b';')
}

/// Appends a record's key, with the `defect` that reading found in it.
pub(crate) fn write_key(defect: Option<Reason>, key: &[u8], out: &mut Vec<u8>) {
    if defect.is_some() {
        let index = BAD_REASONS.iter().position(|&known| Some(known) == defect).unwrap_or(0);
        out.extend_from_slice(&[BAD_RECORD, index as u8]);
    }
    out.extend_from_slice(key);
}

#[inline(always)]
fn split_defect(key: &[u8]) -> (Option<Reason>, &[u8]) {
    match *key {
        [BAD_RECORD, index, ref rest @ ..] => (Some(BAD_REASONS[usize::from(index)]), rest),
        _ => (None, key),
    }
}

/// The first `count` labels, still encoded, and the bytes after them.
#[inline(always)]
pub(super) fn split_labels(bytes: &[u8], count: usize) -> (&[u8], &[u8]) {
    let rest = match count {
        0 => bytes,
        1 => split_label(bytes).1,
        _ => (0..count).fold(bytes, |rest, _| split_label(rest).1),
    };
    bytes.split_at(bytes.len() - rest.len())
}

/// The text of the first label, which is empty if that is null, and the bytes after it.
#[inline(always)]
pub(super) fn split_text(bytes: &[u8]) -> (&[u8], &[u8]) {
    let (text, rest) = split_label(bytes);
    (text.unwrap_or_default(), rest)
}
