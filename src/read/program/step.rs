//! One step of a path, as the matcher runs it.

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
pub(super) enum NameTest {
    Any,
    Exact(Box<[u8]>),
    /// With any prefix or none.
    Local(Box<[u8]>),
    Bound {
        uri: Box<[u8]>,
        local: Box<[u8]>,
    },
}

impl NameTest {
    pub fn xml(name: &str, namespaces: &IndexMap<String, String>) -> Self {
        let Some((prefix, local)) = name.split_once(':') else { return Self::Local(name.as_bytes().into()) };
        match namespaces.get(prefix) {
            Some(uri) => Self::Bound { uri: uri.as_bytes().into(), local: local.as_bytes().into() },
            None => Self::Exact(name.as_bytes().into()),
        }
    }

    #[inline(always)]
    fn accepts(&self, name: Name<'_>) -> bool {
        match self {
            Self::Exact(wanted) => same_bytes(name.bytes, wanted),
            Self::Local(wanted) => prefix_of(name.bytes, wanted).is_some(),
            Self::Any => true,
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

/// What a value is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Target {
    pub field: u32,
    /// It is for a test in the field's path, not for the field itself.
    pub is_test: bool,
}

/// What a node is that a step has chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Then {
    /// The parent for the next step.
    Next,
    Record(u32),
    Value(Target),
}

/// The test in `[name=value]`.
#[derive(Clone, Debug)]
pub(crate) struct Equals {
    /// The first step to the tested value.
    pub step: usize,
    pub value: Box<[u8]>,
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub axis: Axis,
    pub(super) name: NameTest,
    pub any_depth: bool,
    /// Which of the children that it accepts it chooses, from 1.
    pub position: Option<u64>,
    pub equals: Option<Equals>,
    pub then: Then,
    /// Where a child that is a plain value goes, if nothing else needs to be known of it.
    pub shortcut: Option<Target>,
    /// The name as the job spells it, if the job could have misspelt this step.
    pub spelling: Option<String>,
    /// It is an error if it never chooses anything, so the names that it passes over are worth noting.
    pub is_required: bool,
    pub is_of_field: bool,
    /// All that it chooses must have one name: this is its level in the XML path `.`.
    pub uniform_level: Option<usize>,
}

impl Step {
    pub(super) fn new(axis: Axis, name: NameTest) -> Self {
        Self {
            axis,
            name,
            any_depth: false,
            position: None,
            equals: None,
            then: Then::Next,
            shortcut: None,
            spelling: None,
            is_required: false,
            is_of_field: false,
            uniform_level: None,
        }
    }

    #[inline(always)]
    pub fn accepts(&self, name: Name<'_>) -> bool {
        self.axis == Axis::of(name.shape) && self.name.accepts(name)
    }

    pub fn has_filter(&self) -> bool {
        self.position.is_some() || self.equals.is_some()
    }
}
