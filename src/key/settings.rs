//! Finds the settings of one key that do not go together.

use super::{Aggregate, FieldSpec, Invalid, KeyType};

/// A setting that is wrong, whatever the data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct BadSetting {
    /// Its name in a job file.
    pub setting: &'static str,
    pub message: String,
}

pub(super) fn clashes(spec: &FieldSpec) -> Vec<BadSetting> {
    use KeyType::*;
    let key_type = spec.evident_type().unwrap_or_default();
    if key_type == Binary {
        let message = "a binary field cannot be a key; sort by another field, or state text to compare its characters";
        return vec![BadSetting { setting: "type", message: message.into() }];
    }
    let texts = matches!(key_type, Auto | Text | Natural);
    let numbers = matches!(key_type, Auto | Number | Integer | Double | Float);
    let dates = matches!(key_type, Auto | Datetime);
    let rules = [
        ("ignore-case", "ignore-case", spec.ignore_case && !texts && key_type != Boolean, "text"),
        ("locale", "locale", spec.locale.is_some() && !texts, "text"),
        ("order", "order", !spec.order.is_empty() && !texts, "text"),
        ("format", "format", spec.format.is_some() && !dates, "datetime"),
        ("zone", "zone", spec.zone.is_some() && !dates, "datetime"),
        ("decimal", "decimal", spec.decimal.is_some() && !numbers, "number"),
        ("negative-if", "negative-if", spec.negative_if.is_some() && !numbers, "number"),
        ("aggregate", "sum", spec.aggregate == Some(Aggregate::Sum) && !numbers, "number"),
    ];
    let mut found = Vec::new();
    for (setting, word, _, needed) in rules.into_iter().filter(|&(_, _, broken, _)| broken) {
        let hint = if setting == "locale" && numbers { " (decimal=comma sets a number's decimal mark)" } else { "" };
        let message = format!(
            "{word} does not apply to the type {}; remove it, or make the type {needed}{hint}",
            type_name(key_type)
        );
        found.push(BadSetting { setting, message });
    }
    if spec.negative_if.is_some() && spec.aggregate.is_some() {
        let message = "negative-if tests the record, not each of its values, so it takes no min, max, sum or count; \
                       remove one of them";
        found.push(BadSetting { setting: "negative-if", message: message.into() });
    }
    if spec.invalid == Invalid::Null && key_type == Auto {
        let message = "invalid=null needs a stated type, as no value is invalid under auto; add one such as number \
                       or datetime";
        found.push(BadSetting { setting: "invalid", message: message.into() });
    }
    found
}

fn type_name(key_type: KeyType) -> String {
    format!("{key_type:?}").to_lowercase()
}
