//! From a tree to the serde types. Each setting is tried alone, so that one mistake hides no other.

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, Error as _, IntoDeserializer, Unexpected, Visitor};

use super::findings::{Findings, Pointer};
use super::tree::{Node, Value};
use super::words::{self, Complaint};
use super::{Columns, ComplexSettings, FieldSpec, InputSettings, JobSpec, Resources, TransactionSpec};
use crate::error::ProblemCode;
use crate::error::text::excerpt;

/// The job in `root`, without the settings that it reports as misspelt or of the wrong kind.
pub(super) fn job(root: &mut Node, findings: &mut Findings) -> JobSpec {
    let top = Pointer::default();
    within(root, &top, "input", |node, at| {
        split_type_columns(node);
        settings::<InputSettings>(node, at, findings);
    });
    within(root, &top, "resources", |node, at| settings::<Resources>(node, at, findings));
    within(root, &top, "complex", |node, at| {
        split_parents(node);
        with_fields::<ComplexSettings>(node, at, findings);
    });
    within(root, &top, "transactions", |node, at| named(node, at, findings, with_fields::<TransactionSpec>));
    whole(root, findings)
}

/// Reads `type-column = "1-3"` as the two settings that it stands for.
fn split_type_columns(input: &mut Node) {
    let Some(table) = input.table().filter(|table| !table.contains_key("type-width")) else { return };
    if let Some(column) = table.get_mut("type-column")
        && let Value::Text(text) = &column.value
        && let Ok(Columns { first, width }) = text.parse()
    {
        column.value = Value::Integer(first as _);
        let (span, name_span) = (column.span.clone(), column.name_span.clone());
        table.insert("type-width".to_owned(), Node { value: Value::Integer(width as _), span, name_span });
    }
}

/// Reads `parent = ["sire", "dam"]` as the two settings that it stands for.
fn split_parents(complex: &mut Node) {
    let Some(table) = complex.table().filter(|table| !table.contains_key("more-parents")) else { return };
    if let Some(parent) = table.get_mut("parent")
        && let Value::List(parents) = &mut parent.value
        && !parents.is_empty()
    {
        let first = Node { name_span: parent.name_span.clone(), ..parents.remove(0) };
        let others = std::mem::replace(parent, first);
        table.insert("more-parents".to_owned(), others);
    }
}

/// The `T` in `root`, without the settings that it reports.
pub(super) fn whole<T: DeserializeOwned + Default>(root: &mut Node, findings: &mut Findings) -> T {
    settings::<T>(root, &Pointer::default(), findings);
    T::deserialize(&*root).unwrap_or_else(|complaint| {
        findings.at_span(ProblemCode::BadValue, root.span.clone(), complaint.message);
        findings.spoil(Pointer::default());
        T::default()
    })
}

pub(super) fn within(node: &mut Node, at: &Pointer, name: &str, deserialize: impl FnOnce(&mut Node, &Pointer)) {
    if let Some(child) = node.find(&[name]) {
        deserialize(child, &at.join(name));
    }
}

fn with_fields<T: DeserializeOwned>(node: &mut Node, at: &Pointer, findings: &mut Findings) {
    within(node, at, "fields", |fields, at| named(fields, at, findings, settings::<FieldSpec>));
    settings::<T>(node, at, findings);
}

/// Sifts each member of a table whose names are the user's. A member that is no table is left as an empty one.
fn named(node: &mut Node, at: &Pointer, findings: &mut Findings, deserialize: fn(&mut Node, &Pointer, &mut Findings)) {
    for (name, member) in node.table().into_iter().flatten() {
        let at = at.join(name);
        if member.table().is_none() {
            let complaint = member.misfit(A_TABLE);
            findings.at_span(ProblemCode::BadValue, member.span.clone(), format!("{}: {complaint}", excerpt(name)));
            findings.spoil(at.clone());
            member.value = Value::Table(Default::default());
        }
        deserialize(member, &at, findings);
    }
}

/// Reports and removes each member of a table that a `T` cannot hold.
pub(super) fn settings<T: DeserializeOwned>(node: &mut Node, at: &Pointer, findings: &mut Findings) {
    let Some(table) = node.table() else { return };
    table.retain(|name, member| {
        let Err(complaint) = T::deserialize(MapDeserializer::new([(name.as_str(), &*member)].into_iter())) else {
            return true;
        };
        if let Some(settings) = complaint.settings {
            findings.at_span(ProblemCode::UnknownSetting, member.name_span.clone(), complaint.message);
            if let Some(meant) = words::meant(name, settings.iter().copied()) {
                findings.spoil(at.join(meant));
            }
        } else {
            findings.at_span(ProblemCode::BadValue, member.span.clone(), format!("{}: {complaint}", excerpt(name)));
            findings.spoil(at.join(name));
        }
        false
    });
}

impl Node {
    /// The complaint that this value is not what is `expected`.
    fn misfit(&self, expected: &str) -> Complaint {
        let number;
        let found = match &self.value {
            Value::Null => Unexpected::Unit,
            Value::Boolean(value) => Unexpected::Bool(*value),
            Value::Integer(value) => {
                number = value.to_string();
                Unexpected::Other(&number)
            }
            Value::Text(text) => Unexpected::Str(text),
            Value::Other(written) => Unexpected::Other(written),
            Value::List(_) => Unexpected::Seq,
            Value::Table(_) => Unexpected::Map,
        };
        Complaint::invalid_type(found, &expected)
    }
}

const A_TABLE: &str = "a table of settings, in { }";

impl<'de> Deserializer<'de> for &Node {
    type Error = Complaint;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Complaint> {
        match &self.value {
            Value::Boolean(value) => visitor.visit_bool(*value),
            &Value::Integer(number) if let Ok(number) = u64::try_from(number) => visitor.visit_u64(number),
            Value::Text(text) => visitor.visit_str(text),
            Value::List(items) => visitor.visit_seq(SeqDeserializer::new(items.iter())),
            Value::Table(table) => {
                visitor.visit_map(MapDeserializer::new(table.iter().map(|(name, node)| (name.as_str(), node))))
            }
            _ => Err(self.misfit(&(&visitor as &dyn serde::de::Expected).to_string())),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Complaint> {
        match self.value {
            Value::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        choices: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Complaint> {
        match &self.value {
            Value::Text(word) => visitor.visit_enum(word.as_str().into_deserializer()),
            _ => Err(self.misfit(&format!("one of \"{}\"", choices.join("\", \"")))),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Complaint> {
        match self.value {
            Value::Table(_) => self.deserialize_any(visitor),
            _ => Err(self.misfit(A_TABLE)),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct newtype_struct seq
        tuple tuple_struct map identifier ignored_any
    }
}

impl IntoDeserializer<'_, Complaint> for &Node {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
