//! The fields that a Complex Sort reads.

use std::sync::Arc;

use super::Field;
use super::compile::{field, key_field};
use crate::job::path::Path;
use crate::job::{ComplexPlan, LinkField};
use crate::key::Encoder;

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
