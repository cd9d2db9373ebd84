//! From a tree to the serde types. Each setting is tried alone, so that one mistake hides no other.

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, Error as _, IntoDeserializer, Unexpected, Visitor};

use super::problems::{Anchor, Pointer, ProblemList};
use super::tree::{SettingNode, SettingValue};
use super::words::{self, SettingError};
use super::{Columns, ComplexSettings, FieldSpec, InputSettings, JobSpec, Resources, TransactionSpec};
use crate::error::ProblemCode;
use crate::error::text::excerpt;

/// The job in `root`, without the settings that it reports as misspelt or of the wrong kind.
pub(super) fn job(root: &mut SettingNode, problems: &mut ProblemList) -> JobSpec {
    let top = Pointer::default();
    within(root, &top, "input", |node, at| {
        split_type_columns(node);
        settings::<InputSettings>(node, at, problems);
    });
    within(root, &top, "resources", |node, at| settings::<Resources>(node, at, problems));
    within(root, &top, "complex", |node, at| {
        split_parents(node);
        with_fields::<ComplexSettings>(node, at, problems);
    });
    within(root, &top, "transactions", |node, at| named(node, at, problems, with_fields::<TransactionSpec>));
    whole(root, problems)
}

/// Reads `type-column = "1-3"` as the two settings that it stands for.
fn split_type_columns(input: &mut SettingNode) {
    let Some(table) = input.table().filter(|table| !table.contains_key("type-width")) else { return };
    if let Some(column) = table.get_mut("type-column")
        && let SettingValue::Text(text) = &column.value
        && let Ok(Columns { first, width }) = text.parse()
    {
        column.value = SettingValue::Integer(first as _);
        let (span, name_span) = (column.span.clone(), column.name_span.clone());
        table
            .insert("type-width".to_owned(), SettingNode { value: SettingValue::Integer(width as _), span, name_span });
    }
}

/// Reads `parent = ["sire", "dam"]` as the two settings that it stands for.
fn split_parents(complex: &mut SettingNode) {
    let Some(table) = complex.table().filter(|table| !table.contains_key("more-parents")) else { return };
    if let Some(parent) = table.get_mut("parent")
        && let SettingValue::List(parents) = &mut parent.value
        && !parents.is_empty()
    {
        let first = SettingNode { name_span: parent.name_span.clone(), ..parents.remove(0) };
        let others = std::mem::replace(parent, first);
        table.insert("more-parents".to_owned(), others);
    }
}

/// The `T` in `root`, without the settings that it reports.
pub(super) fn whole<T: DeserializeOwned + Default>(root: &mut SettingNode, problems: &mut ProblemList) -> T {
    settings::<T>(root, &Pointer::default(), problems);
    T::deserialize(&*root).unwrap_or_else(|error| {
        problems.add_error(ProblemCode::BadValue, Anchor::Span(root.span.clone()), &error.to_error());
        problems.mark_unreadable(Pointer::default());
        T::default()
    })
}

pub(super) fn within(
    node: &mut SettingNode,
    at: &Pointer,
    name: &str,
    deserialize: impl FnOnce(&mut SettingNode, &Pointer),
) {
    if let Some(child) = node.find(&[name]) {
        deserialize(child, &at.join(name));
    }
}

fn with_fields<T: DeserializeOwned>(node: &mut SettingNode, at: &Pointer, problems: &mut ProblemList) {
    within(node, at, "fields", |fields, at| named(fields, at, problems, settings::<FieldSpec>));
    settings::<T>(node, at, problems);
}

/// Checks each member of a table whose names the user chose. A member that is no table is reported, and replaced by an
/// empty one so that the checks can go on.
fn named(
    node: &mut SettingNode,
    at: &Pointer,
    problems: &mut ProblemList,
    deserialize: fn(&mut SettingNode, &Pointer, &mut ProblemList),
) {
    for (name, member) in node.table().into_iter().flatten() {
        let at = at.join(name);
        if member.table().is_none() {
            let error = member.mismatch(A_TABLE);
            let error = error.to_error().within(excerpt(name));
            problems.add_error(ProblemCode::BadValue, Anchor::Span(member.span.clone()), &error);
            problems.mark_unreadable(at.clone());
            member.value = SettingValue::Table(Default::default());
        }
        deserialize(member, &at, problems);
    }
}

/// Reports and removes each member of a table that a `T` cannot hold.
pub(super) fn settings<T: DeserializeOwned>(node: &mut SettingNode, at: &Pointer, problems: &mut ProblemList) {
    let Some(table) = node.table() else { return };
    table.retain(|name, member| {
        let Err(error) = T::deserialize(MapDeserializer::new([(name.as_str(), &*member)].into_iter())) else {
            return true;
        };
        if let Some(settings) = error.settings {
            problems.add_error(ProblemCode::UnknownSetting, Anchor::Span(member.name_span.clone()), &error.to_error());
            if let Some(meant) = words::meant(name, settings.iter().copied()) {
                problems.mark_unreadable(at.join(meant));
            }
        } else {
            let error = error.to_error().within(excerpt(name));
            problems.add_error(ProblemCode::BadValue, Anchor::Span(member.span.clone()), &error);
            problems.mark_unreadable(at.join(name));
        }
        false
    });
}

impl SettingNode {
    /// The error for a value that is not what is `expected`.
    fn mismatch(&self, expected: &str) -> SettingError {
        let number;
        let found = match &self.value {
            SettingValue::Null => Unexpected::Unit,
            SettingValue::Boolean(value) => Unexpected::Bool(*value),
            SettingValue::Integer(value) => {
                number = value.to_string();
                Unexpected::Other(&number)
            }
            SettingValue::Text(text) => Unexpected::Str(text),
            SettingValue::Other(written) => Unexpected::Other(written),
            SettingValue::List(_) => Unexpected::Seq,
            SettingValue::Table(_) => Unexpected::Map,
        };
        SettingError::invalid_type(found, &expected)
    }
}

const A_TABLE: &str = "a table of settings, in { }";

impl<'de> Deserializer<'de> for &SettingNode {
    type Error = SettingError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SettingError> {
        match &self.value {
            SettingValue::Boolean(value) => visitor.visit_bool(*value),
            &SettingValue::Integer(number) if let Ok(number) = u64::try_from(number) => visitor.visit_u64(number),
            SettingValue::Text(text) => visitor.visit_str(text),
            SettingValue::List(items) => visitor.visit_seq(SeqDeserializer::new(items.iter())),
            SettingValue::Table(table) => {
                visitor.visit_map(MapDeserializer::new(table.iter().map(|(name, node)| (name.as_str(), node))))
            }
            _ => Err(self.mismatch(&(&visitor as &dyn serde::de::Expected).to_string())),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, SettingError> {
        match self.value {
            SettingValue::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        choices: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, SettingError> {
        match &self.value {
            SettingValue::Text(word) => visitor.visit_enum(word.as_str().into_deserializer()),
            _ => Err(self.mismatch(&format!("one of \"{}\"", choices.join("\", \"")))),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, SettingError> {
        match self.value {
            SettingValue::Table(_) => self.deserialize_any(visitor),
            _ => Err(self.mismatch(A_TABLE)),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct newtype_struct seq
        tuple tuple_struct map identifier ignored_any
    }
}

impl IntoDeserializer<'_, SettingError> for &SettingNode {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
