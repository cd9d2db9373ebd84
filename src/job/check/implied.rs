//! What a job need not state: the key of members, and the types of `#name` and `#position`.

use crate::job::path::{Path, Select};
use crate::job::{FieldSpec, JobSpec};
use crate::key::KeyType;

pub(super) fn with_implied_keys(spec: &JobSpec) -> JobSpec {
    let mut spec = spec.clone();
    for transaction in spec.transactions.values_mut().filter(|transaction| transaction.members) {
        if transaction.fields.values().all(|field| field.sort_key == 0) {
            let path = Select::OwnName.to_string();
            let mut name = path.clone();
            while transaction.fields.contains_key(&name) {
                name += " (key 1)";
            }
            transaction.fields.insert(name, FieldSpec { path: Some(path), sort_key: 1, ..FieldSpec::default() });
        }
    }
    for field in all_fields(&mut spec).filter(|field| field.key_type.is_none()) {
        let path = field.path.as_deref().and_then(|text| Path::parse(text).ok());
        field.key_type = match path.as_ref().and_then(Path::only_select) {
            Some(Select::OwnName) => field.evident_type().or(Some(KeyType::Text)),
            Some(Select::OwnPosition) => field.evident_type().or(Some(KeyType::Integer)),
            _ => None,
        };
    }
    spec
}

/// A checked job with the type of every key written out. The builder needs none, but a job that is read as data does.
pub(in crate::job) fn with_stated_types(spec: &JobSpec) -> JobSpec {
    let mut spec = with_implied_keys(spec);
    for key in all_fields(&mut spec).filter(|field| field.sort_key > 0) {
        key.key_type = key.key_type.or(key.evident_type()).or(Some(KeyType::Auto));
    }
    spec
}

fn all_fields(spec: &mut JobSpec) -> impl Iterator<Item = &mut FieldSpec> {
    let of_transactions = spec.transactions.values_mut().map(|transaction| &mut transaction.fields);
    let tables = of_transactions.chain(spec.complex.as_mut().map(|complex| &mut complex.fields));
    tables.flat_map(|fields| fields.values_mut())
}
