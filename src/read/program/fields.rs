//! The fields that a run reads: those of keys, and the links of a Complex Sort.

use std::sync::Arc;

use super::{Field, Need, Route, Take};
use crate::job::path::{Path, Select};
use crate::job::{ComplexPlan, KeyPlan, LinkField};
use crate::key::Encoder;

fn field(name: &str, path: &Path, encoder: Option<Arc<Encoder>>, if_absent: &'static str) -> Field {
    let (name, path) = (name.to_owned(), path.clone());
    let if_several = match path.steps.split_last() {
        Some((last, [])) if matches!(last.select, Select::Attribute(_)) && !last.any_depth => {
            "add min, max, sum or count, or write the attribute's prefix"
        }
        Some((last, _)) if matches!(last.select, Select::Attribute(_)) => {
            "add min, max, sum or count, or give the step before the attribute a position such as [1]"
        }
        Some(_) => "add min, max, sum or count, or give the step that repeats a position such as [1]",
        None => "add min, max, sum or count, or choose one, as #1 does of an array",
    };
    Field {
        name,
        path,
        optional: false,
        if_absent,
        if_several,
        encoder,
        take: Take::Value,
        slot: 0,
        need: Need::Always,
        route: Route::default(),
        spread: 0,
    }
}

pub(super) fn key_field(key: &KeyPlan, may_be_deeper: bool) -> Field {
    let if_absent = if may_be_deeper {
        "if the records lie deeper, say where with ⟦at⟧; if the field may be absent, mark the key optional"
    } else {
        "if it may be absent, mark the key optional"
    };
    Field { optional: key.optional, ..field(&key.name, &key.path, Some(key.encoder.clone()), if_absent) }
}

/// The key of a record is its id, its parents, its type if a schema needs that, and the keys among siblings.
pub(super) fn link_fields(plan: &ComplexPlan, null_texts: &[String]) -> Vec<Field> {
    let label = Arc::new(Encoder::label(null_texts.to_vec()));
    let last_label = if plan.graph { Arc::new(Encoder::labels(null_texts.to_vec())) } else { label.clone() };
    let link = |part: &LinkField, encoder: &Arc<Encoder>, if_absent, if_several| Field {
        optional: part.optional,
        if_several,
        ..field(&part.name, &part.path, Some(encoder.clone()), if_absent)
    };
    let id = |part| link(part, &label, "name the field that holds each id with ⟦id⟧", CHOOSE_ONE);
    let mut fields: Vec<_> = plan.id.iter().map(id).collect();
    for (last, first_parts) in plan.parents.iter().filter_map(|parts| parts.split_last()) {
        let if_absent = "name the parent's field with ⟦parent⟧";
        fields.extend(first_parts.iter().map(|part| link(part, &label, if_absent, CHOOSE_ONE)));
        fields.push(link(last, &last_label, if_absent, "if a record may have several parents, add ⟦graph⟧"));
    }
    for name in ["__Type", "__Name", "__Variant"] {
        let path = Path::of_name(name);
        if name == "__Type" && plan.schema.is_some() {
            fields
                .push(Field {
                    if_several: "keep one", ..field(name, &path, Some(label.clone()), "⟦schema⟧ needs it")
                });
        } else if !plan.links_only {
            fields.push(field(name, &path, None, "if the links are all there is, add ⟦links-only⟧"));
        }
    }
    fields.extend(plan.transaction.keys.iter().map(|key| match key.name.as_str() {
        "__Sequence" => Field { if_absent: "name the keys that order siblings with ⟦by⟧", ..key_field(key, false) },
        _ => key_field(key, false),
    }));
    fields
}

const CHOOSE_ONE: &str = "choose one with a position such as [1], or with a test";
