//! Surveys XML and JSON.

use super::survey::{Survey, TOP};
use crate::format::{Interest, Name, Shape, Sink, Start, Text};
use crate::job::path::Select;
use crate::key::{LONGEST_VALUE, Value, ValueKind};
use crate::read::program::local_name;

/// How many items of a record that is an array are taken for fields.
const MOST_POSITIONS: usize = 100;

/// An open element, member, object or array.
struct OpenPath {
    node: usize,
    shape: Shape,
    /// Tells it from every other level that there has been.
    serial: u64,
    last_child: Option<usize>,
    /// The items of an array so far.
    items: usize,
    /// It is an element with child elements.
    has_children: bool,
    is_nil: bool,
    is_unreadable: bool,
}

/// What is remembered from one window to the next.
pub(super) struct Surveyor {
    level: OpenPath,
    outer: Vec<OpenPath>,
    serials: u64,
    /// For each node, the serial of the level that last had it.
    last_parents: Vec<u64>,
    /// The node of the child that was last asked about.
    chosen: usize,
    /// The text of the innermost level since its last child.
    text: Vec<u8>,
    key: Vec<u8>,
}

impl OpenPath {
    #[inline(always)]
    fn new(node: usize, shape: Shape, serial: u64) -> Self {
        Self {
            node,
            shape,
            serial,
            last_child: None,
            items: 0,
            has_children: false,
            is_nil: false,
            is_unreadable: false,
        }
    }
}

impl Default for Surveyor {
    fn default() -> Self {
        let (outer, last_parents, text, key) = Default::default();
        Self { level: OpenPath::new(TOP, Shape::Member, 1), outer, serials: 1, last_parents, chosen: TOP, text, key }
    }
}

impl Surveyor {
    /// The sink for one scan of `bytes`.
    pub fn sink<'a>(&'a mut self, survey: &'a mut Survey, bytes: &'a [u8]) -> impl Sink + 'a {
        SurveySink { state: self, survey, bytes }
    }
}

struct SurveySink<'a> {
    state: &'a mut Surveyor,
    survey: &'a mut Survey,
    bytes: &'a [u8],
}

#[inline(always)]
fn kind_of(shape: Shape) -> ValueKind {
    match shape {
        Shape::Number => ValueKind::JsonNumber,
        Shape::Null => ValueKind::Null,
        _ => ValueKind::Text,
    }
}

/// The name by which a path finds an XML node in any namespace.
#[inline(always)]
fn path_name(name: &[u8]) -> &[u8] {
    match local_name(name) {
        local if local.len() < name.len() && (local.is_empty() || local.contains(&b':')) => name,
        local => local,
    }
}

impl SurveySink<'_> {
    /// Notes that the open element has a child, and that any text before it makes mixed content.
    #[inline(always)]
    fn part_text(&mut self) {
        let Surveyor { level, text, .. } = &mut *self.state;
        let node = &mut self.survey.nodes[level.node];
        (node.is_container, level.has_children) = (true, true);
        if !text.trim_ascii().is_empty() {
            node.values.offer_sample(Value { kind: ValueKind::Text, bytes: text });
        }
        text.clear();
    }

    /// The node of the next item of the open member or array.
    #[inline(always)]
    fn item(&mut self, shape: Shape, start: Start) -> Option<usize> {
        let level = &mut self.state.level;
        let is_container = matches!(shape, Shape::Object | Shape::Array);
        level.items += 1;
        if level.shape == Shape::Member {
            let node = &mut self.survey.nodes[level.node];
            node.count += u64::from(!(start.is_lone && shape == Shape::Null));
            node.repeats |= !start.is_lone;
            node.is_container |= is_container;
            return Some(level.node);
        }
        let position = level.items;
        if position > MOST_POSITIONS {
            self.survey.nodes[level.node].is_incomplete = true;
            return None;
        }
        // No name has this key, which is not UTF-8.
        let node =
            self.survey.child(level.node, level.last_child, &[0xFF, position as u8], || Select::Index(position))?;
        level.last_child = Some(node);
        // A path to records cannot go through a position, so what is inside is left out.
        self.survey.nodes[node].is_container |= is_container;
        (!is_container).then_some(node)
    }
}

impl Sink for SurveySink<'_> {
    #[inline(always)]
    fn interest(&mut self, name: Name<'_>) -> Interest {
        let follows_element = self.state.level.has_children;
        if name.shape == Shape::Element {
            self.part_text();
        }
        let Surveyor { level, last_parents, key, chosen, .. } = &mut *self.state;
        let spelt = if name.shape == Shape::Member { name.bytes } else { path_name(name.bytes) };
        let text = || String::from_utf8_lossy(spelt).into_owned();
        let found = if name.shape == Shape::Attribute {
            key.clear();
            key.push(b'@');
            key.extend_from_slice(spelt);
            self.survey.child(level.node, level.last_child, key, || Select::Attribute(text()))
        } else {
            self.survey.child(level.node, level.last_child, spelt, || Select::Name(text()))
        };
        let Some(node) = found else { return Interest::Nothing };
        if last_parents.len() <= node {
            last_parents.resize(node + 1, 0);
        }
        self.survey.nodes[node].repeats |= std::mem::replace(&mut last_parents[node], level.serial) == level.serial;
        if let Some(previous) = level.last_child.filter(|_| follows_element) {
            self.survey.nodes[previous].add_follower(node);
        }
        (level.last_child, *chosen) = (Some(node), node);
        // An element's attributes are told only if it is opened.
        if name.shape == Shape::Element { Interest::Everything } else { Interest::Value(node as u32) }
    }

    #[inline(always)]
    fn value(&mut self, handle: u32, shape: Shape, text: Text<'_>, _: usize) {
        let node = handle as usize;
        self.survey.nodes[node].count += u64::from(shape != Shape::Null);
        let bytes = match text {
            Text::Plain(range) => &self.bytes[range],
            Text::Decoded(bytes) => bytes,
            Text::Unreadable(_) => return self.survey.add_unreadable(node),
        };
        self.survey.add_value(node, Value { kind: kind_of(shape), bytes });
    }

    #[inline(always)]
    fn open(&mut self, name: Name<'_>, start: Start) -> bool {
        let found = if name.shape.is_item() { self.item(name.shape, start) } else { Some(self.state.chosen) };
        let Some(node) = found else { return false };
        self.survey.nodes[node].count += u64::from(name.shape == Shape::Element);
        let state = &mut *self.state;
        state.serials += 1;
        state.outer.push(std::mem::replace(&mut state.level, OpenPath::new(node, name.shape, state.serials)));
        true
    }

    fn wants_text(&self) -> bool {
        true
    }

    #[inline(always)]
    fn text(&mut self, text: Text<'_>) {
        let bytes = match text {
            Text::Plain(range) => &self.bytes[range],
            Text::Decoded(bytes) => bytes,
            Text::Unreadable(_) => return self.state.level.is_unreadable = true,
        };
        let room = (LONGEST_VALUE + 1).saturating_sub(self.state.text.len());
        self.state.text.extend_from_slice(&bytes[..bytes.len().min(room)]);
    }

    fn nil(&mut self) {
        self.state.level.is_nil = true;
    }

    #[inline(always)]
    fn close(&mut self, _: usize, _: usize) {
        let OpenPath { node, shape, items, has_children, is_nil, is_unreadable, last_child, .. } = self.state.level;
        if let Some(last) = last_child.filter(|_| has_children) {
            self.survey.nodes[last].ends_parent = true;
        }
        match shape {
            // Only an array can have no item.
            Shape::Member => self.survey.nodes[node].repeats |= items == 0,
            Shape::Object | Shape::Array => {}
            _ if is_nil => {}
            _ if is_unreadable => self.survey.add_unreadable(node),
            _ if has_children => {
                self.part_text();
                self.survey.nodes[node].values.filled += 1;
            }
            _ => self.survey.add_value(node, Value { kind: kind_of(shape), bytes: &self.state.text }),
        }
        self.state.text.clear();
        if let Some(outer) = self.state.outer.pop() {
            self.state.level = outer;
        }
    }
}
