//! Paths to records and fields, as users write them.

mod cursor;
mod display;
mod parse;

pub(crate) use cursor::Cursor;

/// The most steps in a path: no document nests deeper.
pub(crate) const MOST_STEPS: usize = 1000;

/// A parsed path. `.` has no steps.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Path {
    /// Written with one leading `/`, which only XML allows.
    pub rooted: bool,
    pub steps: Vec<Step>,
}

/// What stands between two slashes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Step {
    /// Written after `//`.
    pub any_depth: bool,
    pub select: Select,
    pub filter: Option<Filter>,
}

/// The children that a step chooses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Select {
    /// An element, member, column or line type.
    Name(String),
    /// `*`
    Any,
    /// `@name`, without the `@`.
    Attribute(String),
    /// `#3`, from 1.
    Index(usize),
}

/// What stands in square brackets after a step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Filter {
    /// `[1]`, from 1.
    Position(usize),
    /// `[name=value]` or `[@name=value]`.
    Equals { select: Select, value: String },
}
