//! What was found at each distinct path of an input.

use foldhash::HashMap;

use super::toml_text;
use crate::format::same_bytes;
use crate::job::InputSettings;
use crate::job::path::Select;
use crate::key::{Encoder, Guess, LONGEST_VALUE, Value, ValueKind};
use crate::monitor::Monitor;

/// The node of the input itself. In JSON and CSV it stands for the records of the top list.
pub(super) const TOP: usize = 0;

/// The most children that one node can have, so that an object used as a map leaves room for other names.
pub(super) const MOST_CHILDREN: usize = 2000;

/// An element with more kinds of sibling directly after it than this does not alternate with them.
const MOST_FOLLOWERS: usize = 16;

/// How many bytes of a value are kept to be shown.
const SAMPLE_LENGTH: usize = 400;

/// The most bytes that the nodes may need in a job file, whose limit is 1 MiB. This also bounds their memory.
const ROOM: usize = 1_000_000;

/// One distinct path.
#[derive(Default)]
pub(super) struct PathSummary {
    /// Its last step. Only [`TOP`] has none.
    pub select: Option<Select>,
    pub children: Vec<usize>,
    /// How often it occurs.
    pub count: u64,
    /// It is an array, or one parent has it twice.
    pub repeats: bool,
    /// It is sometimes an object or an array, or has child elements.
    pub is_container: bool,
    /// Some of its children found no room.
    pub is_incomplete: bool,
    pub values: ValueSummary,
    /// The elements that have come directly after it.
    pub followers: Vec<usize>,
    /// It is sometimes the last element in its parent, or has too many followers to list.
    pub ends_parent: bool,
    /// The row types that it may belong to instead of the node above it.
    pub possible_parents: Vec<usize>,
    /// What tells it from its siblings, as the input spells that.
    key: Box<[u8]>,
    by_key: HashMap<Box<[u8]>, usize>,
    /// The sibling that last came after it, and the child that last came first.
    next: usize,
    first: usize,
    path_length: usize,
}

impl PathSummary {
    /// The name of an element, a member or a row type.
    pub fn name(&self) -> Option<&str> {
        if let Some(Select::Name(name)) = &self.select { Some(name) } else { None }
    }

    pub fn has_type_of(&self, other: &Self) -> bool {
        self.values.is_json_number == other.values.is_json_number
    }

    #[inline(always)]
    pub fn add_follower(&mut self, follower: usize) {
        if self.followers.len() > MOST_FOLLOWERS || self.followers.contains(&follower) {
            return;
        }
        self.followers.push(follower);
        self.ends_parent |= self.followers.len() > MOST_FOLLOWERS;
    }
}

/// The values at one path.
#[derive(Default)]
pub(super) struct ValueSummary {
    /// How many are not null.
    pub filled: u64,
    pub guess: Guess,
    /// The start of the first that is not null.
    pub sample: Option<String>,
    /// That one is a JSON number.
    is_json_number: bool,
    /// One is too long or unreadable, so they cannot be keys.
    pub is_unfit: bool,
}

impl ValueSummary {
    #[inline(always)]
    pub fn offer_sample(&mut self, value: Value<'_>) {
        if self.sample.is_none() {
            self.sample =
                Some(String::from_utf8_lossy(&value.bytes[..value.bytes.len().min(SAMPLE_LENGTH)]).into_owned());
            self.is_json_number = value.kind == ValueKind::JsonNumber;
        }
    }
}

pub(super) struct Survey {
    pub nodes: Vec<PathSummary>,
    pub monitor: Monitor,
    room: usize,
    nulls: Encoder,
}

impl Survey {
    pub fn new(settings: &InputSettings, monitor: &Monitor) -> Self {
        Self {
            nodes: vec![PathSummary::default()],
            monitor: monitor.clone(),
            room: ROOM,
            nulls: Encoder::label(settings.null.clone()),
        }
    }

    /// Whether a job file could list each field many times over, as tentative lists make it.
    pub fn has_room_for_repeats(&self) -> bool {
        self.room > ROOM - ROOM / 10
    }

    /// The child of `parent` with this key, which follows the child `previous`. A new one gets the step `select`.
    #[inline(always)]
    pub fn child(
        &mut self,
        parent: usize,
        previous: Option<usize>,
        key: &[u8],
        select: impl FnOnce() -> Select,
    ) -> Option<usize> {
        let expected = previous.map_or(self.nodes[parent].first, |previous| self.nodes[previous].next);
        if expected != TOP && same_bytes(&self.nodes[expected].key, key) {
            return Some(expected);
        }
        let child = self.nodes[parent].by_key.get(key).copied().or_else(|| self.add(parent, key, select))?;
        match previous {
            Some(previous) => self.nodes[previous].next = child,
            None => self.nodes[parent].first = child,
        }
        Some(child)
    }

    /// Adds a child, if there is room. What is refused once is refused always, so no node misses a value.
    #[cold]
    pub fn add(&mut self, parent: usize, key: &[u8], select: impl FnOnce() -> Select) -> Option<usize> {
        // A job file spells a path up to four times, besides the words around it.
        let cost = |path_length: usize| 100 + 4 * path_length;
        let (index, above) = (self.nodes.len(), &mut self.nodes[parent]);
        let may_fit = above.children.len() < MOST_CHILDREN && cost(above.path_length + key.len()) <= self.room;
        let measured = may_fit
            .then(select)
            .map(|select| (above.path_length + toml_text::string(&select.to_string()).len(), select));
        let Some((path_length, select)) = measured.filter(|&(path_length, _)| cost(path_length) <= self.room) else {
            above.is_incomplete = true;
            return None;
        };
        self.room -= cost(path_length);
        above.children.push(index);
        above.by_key.insert(key.into(), index);
        self.nodes.push(PathSummary { select: Some(select), key: key.into(), path_length, ..PathSummary::default() });
        Some(index)
    }

    #[inline(always)]
    pub fn add_value(&mut self, node: usize, value: Value<'_>) {
        if self.nulls.takes_as_null(value) {
            return;
        }
        let values = &mut self.nodes[node].values;
        values.filled += 1;
        values.offer_sample(value);
        if value.bytes.len() > LONGEST_VALUE {
            values.is_unfit = true;
        } else {
            values.guess.add(value);
        }
    }

    pub fn add_unreadable(&mut self, node: usize) {
        let values = &mut self.nodes[node].values;
        (values.filled, values.is_unfit) = (values.filled + 1, true);
    }
}
