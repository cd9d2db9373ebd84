//! What a job says about links: which parents mark a root, which ids are refused, and which type may stand where.

use foldhash::{HashMap, HashMapExt, HashSet};

use super::link::{KeyShape, Link, split_text};
use crate::error::Reason;
use crate::error::text::printable;
use crate::job::{ComplexPlan, Orphans};
use crate::key::{Encoder, Value, ValueKind};

pub(crate) struct Rules {
    pub(super) shape: KeyShape,
    /// The id's fields, for messages.
    pub(super) id_name: String,
    /// The same as a job would write them.
    pub(super) id_text: String,
    pub(super) is_graph: bool,
    pub(super) is_children_first: bool,
    pub(super) orphans_are_roots: bool,
    /// A record with no id or a repeated one is unmatched, and does not stop the run.
    pub(super) sets_aside: bool,
    pub(super) has_sibling_keys: bool,
    has_self_roots: bool,
    is_id_optional: bool,
    root_markers: HashSet<Vec<u8>>,
    /// Most ids are longer, which saves hashing them.
    longest_root_marker: usize,
    schema: Option<TypeRules>,
}

struct TypeRules {
    roots: HashSet<Vec<u8>>,
    children: HashMap<Vec<u8>, HashSet<Vec<u8>>>,
}

impl Rules {
    /// `sets_aside` says that unmatched records have somewhere to go.
    pub fn new(plan: &ComplexPlan, sets_aside: bool) -> Self {
        let schema = plan.schema.as_ref().map(|nesting| {
            let mut children = HashMap::<_, HashSet<_>>::new();
            for (parent, types) in &nesting.children {
                children.entry(label(parent)).or_default().extend(labels(types));
            }
            TypeRules { roots: labels(&nesting.roots).collect(), children }
        });
        let root_markers: HashSet<_> = labels(&plan.roots).collect();
        Self {
            shape: KeyShape {
                id_parts: plan.id.len(),
                parent_fields: plan.parents.len(),
                has_parent_lists: plan.graph,
                has_type: schema.is_some(),
            },
            id_name: plan.id.iter().map(|part| part.name.as_str()).collect::<Vec<_>>().join(";"),
            id_text: printable(&plan.id.iter().map(|part| part.path.to_string()).collect::<Vec<_>>().join(";")),
            is_graph: plan.graph,
            is_children_first: plan.children_first,
            orphans_are_roots: plan.orphans == Orphans::Roots,
            sets_aside,
            has_sibling_keys: !plan.transaction.keys.is_empty(),
            has_self_roots: plan.self_root,
            is_id_optional: plan.id.last().is_some_and(|part| part.optional),
            longest_root_marker: root_markers.iter().map(Vec::len).max().unwrap_or(0),
            root_markers,
            schema,
        }
    }

    #[inline(always)]
    pub(super) fn link<'a>(&self, key: &'a [u8]) -> Link<'a> {
        self.shape.link(key)
    }

    /// Whether an id is null or a root marker. No record can be named by such an id.
    #[inline(always)]
    pub(super) fn marks_root(&self, id: &[u8]) -> bool {
        let text = self.shape.last_part(id);
        text.len() <= self.longest_root_marker && (text.is_empty() || self.root_markers.contains(text))
    }

    /// Whether a record with `id` that names `parent` has no parent by that.
    #[inline(always)]
    pub(super) fn is_no_parent(&self, id: &[u8], parent: &[u8]) -> bool {
        self.marks_root(parent) || (self.has_self_roots && parent == id)
    }

    /// Why a record is unmatched whatever the other records are. Its links are not followed.
    #[inline(always)]
    pub(super) fn rejection(&self, link: Link<'_>) -> Option<Reason> {
        link.defect.or_else(|| self.lacks_id(link.id).then_some(Reason::NoId))
    }

    /// Whether a record whose id [marks a root](Self::marks_root) stops the run.
    pub(super) fn refuses(&self, link: Link<'_>) -> bool {
        let is_null = self.shape.last_part(link.id).is_empty();
        link.defect.is_none() && (!is_null || (self.lacks_id(link.id) && !self.sets_aside))
    }

    /// Whether a repeated id stops the run.
    pub(super) fn refuses_repeats(&self) -> bool {
        !self.is_graph && !self.sets_aside
    }

    #[inline(always)]
    fn lacks_id(&self, id: &[u8]) -> bool {
        !self.is_id_optional && self.shape.last_part(id).is_empty()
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
}

fn labels(texts: &[String]) -> impl Iterator<Item = Vec<u8>> {
    texts.iter().map(|text| label(text))
}

/// A text of the job, spelt as the same text in the data would be.
fn label(text: &str) -> Vec<u8> {
    let (mut key, value) = (Vec::new(), Value { kind: ValueKind::Text, bytes: text.as_bytes() });
    Encoder::label(Vec::new()).encode(value, &mut key).map(|_| split_text(&key).0.to_vec()).unwrap_or_default()
}
