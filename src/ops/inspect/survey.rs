//! What was found at each distinct path of an input.

use foldhash::HashMap;

use super::job_file::toml_string;
use crate::error::text::quoted;
use crate::format::same_bytes;
use crate::job::InputSettings;
use crate::job::path::Select;
use crate::key::{Encoder, Guess, LONGEST_VALUE, Value};

/// The node of the input itself. In JSON and CSV it stands for the records of the top list.
pub(super) const TOP: usize = 0;

/// The most children that one node can have, so that an object used as a map leaves room for other names.
pub(super) const MOST_CHILDREN: usize = 2000;

/// The most bytes that the nodes may need in a job file, whose limit is 1 MiB. This also bounds their memory.
const ROOM: usize = 1_000_000;

/// One distinct path.
#[derive(Default)]
pub(super) struct Node {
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
    pub values: Values,
    /// What tells it from its siblings, as the input spells that.
    key: Box<[u8]>,
    by_key: HashMap<Box<[u8]>, usize>,
    /// The sibling that last came after it, and the child that last came first.
    next: usize,
    first: usize,
    path_length: usize,
}

/// The values at one path.
#[derive(Default)]
pub(super) struct Values {
    /// How many are not null.
    pub filled: u64,
    pub guess: Guess,
    /// The first that is not null, ready to be shown.
    pub sample: Option<String>,
    /// One is too long or unreadable, so they cannot be keys.
    pub is_unfit: bool,
}

pub(super) struct Survey {
    pub nodes: Vec<Node>,
    room: usize,
    nulls: Encoder,
}

impl Survey {
    pub fn new(settings: &InputSettings) -> Self {
        Self { nodes: vec![Node::default()], room: ROOM, nulls: Encoder::label(settings.null.clone()) }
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
        let measured =
            may_fit.then(select).map(|select| (above.path_length + toml_string(&select.to_string()).len(), select));
        let Some((path_length, select)) = measured.filter(|&(path_length, _)| cost(path_length) <= self.room) else {
            above.is_incomplete = true;
            return None;
        };
        self.room -= cost(path_length);
        above.children.push(index);
        above.by_key.insert(key.into(), index);
        self.nodes.push(Node { select: Some(select), key: key.into(), path_length, ..Node::default() });
        Some(index)
    }

    #[inline(always)]
    pub fn add_value(&mut self, node: usize, value: Value<'_>) {
        if self.nulls.takes_as_null(value) {
            return;
        }
        let values = &mut self.nodes[node].values;
        values.filled += 1;
        values.sample.get_or_insert_with(|| quoted(value.bytes));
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
