//! The attributes of a checked start tag, as a sink sees them.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::Scope;
use super::rules::{Attribute, Entities};
use crate::format::{Name, Shape, Text};
use crate::key::LONGEST_VALUE;

/// With more attributes than this, names are looked up in a set.
const MOST_SEARCHED: usize = 16;

pub(crate) struct StartTag<'a> {
    bytes: &'a [u8],
    /// The offset from which the attributes' ranges count.
    start: usize,
    attributes: &'a [Attribute],
    entities: &'a Entities,
    scope: &'a Scope,
    names: OnceCell<HashSet<Vec<u8>>>,
}

impl<'a> StartTag<'a> {
    #[inline(always)]
    pub(super) fn new(
        bytes: &'a [u8],
        start: usize,
        attributes: &'a [Attribute],
        scanner: &'a super::XmlScanner,
    ) -> Self {
        Self { bytes, start, attributes, entities: &scanner.entities, scope: &scanner.scope, names: OnceCell::new() }
    }

    #[inline(always)]
    pub(super) fn name_of(&self, attribute: &Attribute) -> Name<'a> {
        let bytes = &self.bytes[self.start..][attribute.name.clone()];
        Name { scope: Some(self.scope), ..Name::new(Shape::Attribute, bytes) }
    }

    /// The names of the attributes, without the bindings of namespaces.
    pub fn attribute_names(&self) -> impl Iterator<Item = &'a [u8]> {
        let names = self.attributes.iter().map(|attribute| self.name_of(attribute).bytes);
        names.filter(|name| Scope::bound_by(name).is_none())
    }

    /// Whether an attribute has a prefix, and the tag also has its name without one.
    #[inline(always)]
    pub(super) fn is_shadowed(&self, name: &[u8]) -> bool {
        name.iter().position(|&byte| byte == b':').is_some_and(|colon| self.has(&name[colon + 1..]))
    }

    fn has(&self, name: &[u8]) -> bool {
        if self.attributes.len() <= MOST_SEARCHED {
            return self.attribute_names().any(|other| other == name);
        }
        self.names.get_or_init(|| self.attribute_names().map(Vec::from).collect()).contains(name)
    }

    /// Gives `take` the value of each attribute that is wanted.
    pub fn read_attributes(&self, is_wanted: &impl Fn(Name<'_>) -> bool, take: &mut impl FnMut(Text<'_>)) {
        for attribute in self.attributes {
            let name = self.name_of(attribute);
            if is_wanted(name)
                && Scope::bound_by(name.bytes).is_none()
                && is_wanted(Name { is_shadowed: self.is_shadowed(name.bytes), ..name })
            {
                take(value(attribute, self.bytes, self.start, self.entities, &mut Vec::new()));
            }
        }
    }
}

/// The value of an attribute whose ranges count from `start`.
#[inline]
pub(super) fn value<'a>(
    attribute: &Attribute,
    bytes: &[u8],
    start: usize,
    entities: &Entities,
    decoded: &'a mut Vec<u8>,
) -> Text<'a> {
    let range = start + attribute.value.start..start + attribute.value.end;
    if attribute.plain {
        return Text::Plain(range);
    }
    decoded.clear();
    entities
        .decode_attribute(&bytes[range], LONGEST_VALUE, decoded)
        .map_or_else(Text::Unreadable, |()| Text::Decoded(decoded))
}
