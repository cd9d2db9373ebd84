//! What a job says about links: which parents mark a root, and which type may stand where.

use foldhash::{HashMap, HashMapExt, HashSet};

use crate::error::text::quoted;
use crate::job::ComplexPlan;
use crate::key::{Encoder, Value, ValueKind, split_label};

/// The parts of a record's key. Labels are empty where they are null.
#[derive(Clone, Copy)]
pub(super) struct Link<'a> {
    pub id: &'a [u8],
    pub parent: &'a [u8],
    /// Empty without a schema.
    pub record_type: &'a [u8],
    pub sibling_key: &'a [u8],
}

pub(crate) struct Rules {
    id_name: String,
    root_markers: Vec<Vec<u8>>,
    schema: Option<Schema>,
}

struct Schema {
    roots: HashSet<Vec<u8>>,
    children: HashMap<Vec<u8>, HashSet<Vec<u8>>>,
}

impl Rules {
    pub fn new(plan: &ComplexPlan) -> Self {
        let schema = plan.schema.as_ref().map(|nesting| {
            let mut children = HashMap::<_, HashSet<_>>::new();
            for (parent, types) in &nesting.children {
                children.entry(label(parent)).or_default().extend(labels(types));
            }
            Schema { roots: labels(&nesting.roots).collect(), children }
        });
        Self { id_name: plan.id.name.clone(), root_markers: labels(&plan.roots).collect(), schema }
    }

    #[inline]
    pub(super) fn link<'a>(&self, key: &'a [u8]) -> Link<'a> {
        let (id, rest) = split(key);
        let (parent, rest) = split(rest);
        let (record_type, sibling_key) = if self.has_schema() { split(rest) } else { (&[][..], rest) };
        Link { id, parent, record_type, sibling_key }
    }

    #[inline]
    pub(super) fn marks_root(&self, label: &[u8]) -> bool {
        label.is_empty() || self.root_markers.iter().any(|marker| marker == label)
    }

    #[inline]
    pub(super) fn has_schema(&self) -> bool {
        self.schema.is_some()
    }

    /// Whether a record of a type may stand under a parent of `parent_type`, or as a root if that is `None`.
    #[inline]
    pub(super) fn allows(&self, parent_type: Option<&[u8]>, record_type: &[u8]) -> bool {
        self.schema.as_ref().is_none_or(|schema| {
            let allowed = parent_type.map_or(Some(&schema.roots), |parent| schema.children.get(parent));
            allowed.is_some_and(|types| types.contains(record_type))
        })
    }

    /// What is wrong with the id of the record, counted from 0, that has this key.
    #[inline]
    pub fn refusal(&self, record: u64, key: &[u8]) -> Option<String> {
        let id = split(key).0;
        self.marks_root(id).then(|| self.refuse(record, id))
    }

    #[cold]
    fn refuse(&self, record: u64, id: &[u8]) -> String {
        let (number, field) = (record + 1, quoted(&self.id_name));
        if id.is_empty() {
            return format!(
                "record {number} has no value in {field}: give every record an id, or name the field that holds it \
                 with --id"
            );
        }
        format!(
            "record {number} has {} in {field}, which as a parent marks a root: give it another id, or name another \
             marker with --root, as in --root=-1",
            quoted(id)
        )
    }

    /// The message for a repeated id, given where its first holder is.
    pub fn repetition(&self, repeat: &Repeat, first_line: u64) -> String {
        format!(
            "record {} has {} in {}, as record {} on line {first_line} does: give each record an id of its own",
            repeat.second + 1,
            quoted(&repeat.id),
            quoted(&self.id_name),
            repeat.first + 1,
        )
    }
}

/// The earliest record whose id an earlier one has. Both are counted from 0.
#[derive(Debug)]
pub(crate) struct Repeat {
    pub first: u64,
    pub second: u64,
    pub id: Vec<u8>,
}

/// The text of the label that `key` starts with, and the bytes after it.
#[inline]
pub(super) fn split(key: &[u8]) -> (&[u8], &[u8]) {
    let (text, rest) = split_label(key);
    (text.unwrap_or_default(), rest)
}

fn labels(texts: &[String]) -> impl Iterator<Item = Vec<u8>> {
    texts.iter().map(|text| label(text))
}

/// A text of the job, spelt as the same text in the data would be.
fn label(text: &str) -> Vec<u8> {
    let (mut key, value) = (Vec::new(), Value { kind: ValueKind::Text, bytes: text.as_bytes() });
    Encoder::label(Vec::new()).encode(value, &mut key).map(|_| split(&key).0.to_vec()).unwrap_or_default()
}
