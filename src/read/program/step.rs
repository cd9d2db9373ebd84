//! One step of a path, as the matcher runs it.

use std::ops::Range;

use indexmap::IndexMap;

use crate::format::{Name, Shape, same_bytes};

/// The kind of child that a step looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Axis {
    /// An element or a member.
    Named,
    Attribute,
    /// A JSON value. Each name of a JSON path is followed by such a step.
    Item,
}

impl Axis {
    #[inline(always)]
    pub fn of(shape: Shape) -> Self {
        match shape {
            Shape::Element | Shape::Member => Self::Named,
            Shape::Attribute => Self::Attribute,
            _ => Self::Item,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum NameTest {
    Any,
    Nothing,
    Exact(Box<[u8]>),
    /// With any prefix or none. Of attributes, the one without a prefix hides the others.
    Local(Box<[u8]>),
    Bound {
        uri: Box<[u8]>,
        local: Box<[u8]>,
    },
}

impl NameTest {
    pub fn is_any(&self) -> bool {
        matches!(self, Self::Any)
    }

    pub fn xml(name: &str, namespaces: &IndexMap<String, String>) -> Self {
        let Some((prefix, local)) = name.split_once(':') else { return Self::Local(name.as_bytes().into()) };
        match namespaces.get(prefix) {
            Some(uri) => Self::Bound { uri: uri.as_bytes().into(), local: local.as_bytes().into() },
            None => Self::Exact(name.as_bytes().into()),
        }
    }

    #[inline(always)]
    pub fn accepts(&self, name: Name<'_>) -> bool {
        match self {
            Self::Exact(wanted) => same_bytes(name.bytes, wanted),
            Self::Local(wanted) => prefix_of(name.bytes, wanted).is_some() && !name.is_shadowed,
            Self::Any => true,
            Self::Nothing => false,
            Self::Bound { uri, local } => {
                prefix_of(name.bytes, local).is_some_and(|prefix| is_bound(name, prefix, uri))
            }
        }
    }
}

/// The prefix of `name`, which may be empty, if its local part is `local`.
#[inline(always)]
fn prefix_of<'a>(name: &'a [u8], local: &[u8]) -> Option<&'a [u8]> {
    match name.split_at(name.len().checked_sub(local.len())?) {
        (prefix @ [], rest) | ([prefix @ .., b':'], rest) if same_bytes(rest, local) => Some(prefix),
        _ => None,
    }
}

fn is_bound(name: Name<'_>, prefix: &[u8], uri: &[u8]) -> bool {
    // The default namespace does not apply to attributes.
    let scope = name.scope.filter(|_| !(prefix.is_empty() && name.shape == Shape::Attribute));
    scope.and_then(|scope| scope.uri(prefix)).unwrap_or_default() == uri
}

/// An XML name without its prefix.
#[inline]
pub(crate) fn local_name(name: &[u8]) -> &[u8] {
    name.iter().position(|&byte| byte == b':').map_or(name, |colon| &name[colon + 1..])
}

/// What `#name` is for a node. A JSON item has none.
#[inline]
pub(crate) fn own_name(name: Name<'_>) -> Option<&[u8]> {
    match name.shape {
        Shape::Element | Shape::Attribute => Some(local_name(name.bytes)),
        Shape::Member => Some(name.bytes),
        _ => None,
    }
}

/// What a value is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Field(u32),
    Test { test: u32, alternative: u8 },
}

/// What a node is that a step has chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Then {
    /// The parent for the next step.
    Next,
    Record(u32),
    Value(Target),
}

/// When it is a mistake that a step, field or test never finds anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    Nothing,
    /// If some record has none of its alternatives.
    Alternative,
    Always,
}

impl Need {
    /// The need for each alternative of something that has this one.
    pub(super) fn of_alternative(self) -> Self {
        if self == Self::Nothing { self } else { Self::Alternative }
    }
}

/// The shape that a JSON path must find somewhere, if it finds values at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Expected {
    Array,
    Object,
}

/// The way from a record, or a tested node, to the values of one path.
#[derive(Clone, Debug, Default)]
pub(crate) struct Route {
    /// The test of that node itself.
    pub test: Option<u32>,
    pub steps: Range<usize>,
    /// What is taken from that node itself, if there are no steps.
    pub own: Option<Own>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Own {
    Value,
    Name,
    /// Nothing, since the key has the record's offset.
    Position,
    /// A null, to show that the test has passed.
    Mark,
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub axis: Axis,
    pub(super) name: NameTest,
    pub any_depth: bool,
    pub then: Then,
    /// Where a child that is a plain value goes, if nothing else needs to be known of it.
    pub shortcut: Option<Target>,
    /// It chooses every child that it accepts, and the next six settings are unset.
    pub is_plain: bool,
    /// Which of the children that it accepts it chooses, from 1.
    pub position: Option<u64>,
    pub from_end: Option<u64>,
    /// A test that is decided inside the child.
    pub test: Option<u32>,
    /// A test that is decided before the child is opened.
    pub tag_test: Option<u32>,
    pub expects: Option<Expected>,
    /// The next step finds more records below each that this one chooses.
    pub goes_below: bool,
    /// What it chooses depends on, or affects, the child's siblings or start tag.
    pub watches_siblings: bool,
    /// It chooses XML records, and the job does not say what follows them.
    pub may_alternate: bool,
    /// It chooses members, of which nothing but the name is needed.
    pub needs_only_name: bool,
    /// The name as the job spells it, if the job could have misspelt this step.
    pub spelling: Option<String>,
    /// Unless this is nothing, the names that it passes over are worth noting.
    pub need: Need,
    /// What its path leads to, unless that is records.
    pub feeds: Option<Target>,
    /// All that it chooses must have one name: this is its level in the XML path `.`.
    pub uniform_level: Option<usize>,
}

impl Step {
    pub(super) fn new(axis: Axis, name: NameTest) -> Self {
        Self {
            axis,
            name,
            any_depth: false,
            then: Then::Next,
            shortcut: None,
            is_plain: false,
            position: None,
            from_end: None,
            test: None,
            tag_test: None,
            expects: None,
            goes_below: false,
            watches_siblings: false,
            may_alternate: false,
            needs_only_name: false,
            spelling: None,
            need: Need::Nothing,
            feeds: None,
            uniform_level: None,
        }
    }

    #[inline(always)]
    pub fn accepts(&self, name: Name<'_>) -> bool {
        self.axis == Axis::of(name.shape) && self.name.accepts(name)
    }

    pub(super) fn has_filter(&self) -> bool {
        self.position.or(self.from_end).is_some() || self.test.or(self.tag_test).is_some()
    }

    /// Sets what follows from its other settings.
    pub(super) fn finish(&mut self) {
        let is_deep_item = self.any_depth && self.axis == Axis::Item;
        self.is_plain = !(self.has_filter() || self.expects.is_some() || self.goes_below || is_deep_item);
    }
}
