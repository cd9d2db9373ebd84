//! Finds the settings of one key that do not go together.

use super::spec::{Aggregate, FieldSpec, Invalid, KeyType};

/// A setting that is wrong, whatever the data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SettingProblem {
    /// Its name in a job file.
    pub setting: &'static str,
    pub message: String,
    pub hint: String,
}

impl SettingProblem {
    pub(super) fn new(setting: &'static str, what: impl AsRef<str>, mend: impl AsRef<str>) -> Self {
        Self { setting, message: what.as_ref().to_owned(), hint: mend.as_ref().to_owned() }
    }
}

pub(super) fn clashes(spec: &FieldSpec) -> Vec<SettingProblem> {
    use KeyType::*;
    let key_type = spec.evident_type().unwrap_or_default();
    if key_type == Binary {
        let mend = "sort by another field, or state text to compare its characters";
        return vec![SettingProblem::new("type", "a binary field cannot be a key", mend)];
    }
    let texts = matches!(key_type, Auto | Text | Natural);
    let numbers = matches!(key_type, Auto | Number | Integer | Double | Float);
    let dates = matches!(key_type, Auto | Datetime);
    let misfits = [
        ("ignore-case", spec.ignore_case && !texts && key_type != Boolean, "text"),
        ("ignore-accents", spec.ignore_accents && !texts, "text"),
        ("locale", spec.locale.is_some() && !texts, "text"),
        ("order", !spec.order.is_empty() && !texts, "text"),
        ("order-file", spec.order_file.is_some() && !texts, "text"),
        ("split", spec.split.is_some() && !texts, "text or natural"),
        ("format", spec.format.is_some() && !dates && key_type != Time, "datetime"),
        ("zone", spec.zone.is_some() && !dates, "datetime"),
        ("decimal", spec.decimal.is_some() && !numbers, "number"),
        ("any-unit", spec.any_unit && !numbers, "number"),
        ("negative-if", spec.negative_if.is_some() && !numbers, "number"),
        ("aggregate", spec.aggregate == Some(Aggregate::Sum) && !numbers, "number"),
    ];
    let misfits = misfits.into_iter().filter(|&(_, is_broken, _)| is_broken).map(|(setting, _, needed)| {
        let word = if setting == "aggregate" { "sum" } else { setting };
        let note = if setting == "locale" && numbers { " (decimal=comma sets a number's decimal mark)" } else { "" };
        let what = format!("{word} does not apply to the type {}", format!("{key_type:?}").to_lowercase());
        SettingProblem::new(setting, what, format!("remove it, or make the type {needed}{note}"))
    });
    let others = [
        (
            "negative-if",
            spec.negative_if.is_some() && spec.aggregate.is_some(),
            "negative-if tests the record, not each of its values, so it takes no min, max, sum or count",
            "remove one of them",
        ),
        (
            "invalid",
            spec.invalid == Invalid::Null && key_type == Auto && spec.extract.is_none(),
            "invalid=null needs a stated type, as no value is invalid under auto",
            "add one such as number or datetime",
        ),
        (
            "default",
            spec.default.is_some() && spec.aggregate == Some(Aggregate::Count),
            "default stands for a null, and a count is never null",
            "remove it",
        ),
        (
            "order-file",
            spec.order_file.is_some() && !spec.order.is_empty(),
            "order and order-file both give the order",
            "keep one",
        ),
        ("split", spec.split.as_deref() == Some(""), "split has an empty separator", "write one, as in split=/"),
    ];
    let others = others.into_iter().filter(|&(_, is_broken, ..)| is_broken);
    misfits.chain(others.map(|(setting, _, what, mend)| SettingProblem::new(setting, what, mend))).collect()
}
