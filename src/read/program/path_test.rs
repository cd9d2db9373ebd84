//! A test in square brackets, as the matcher runs it.

use super::step::NameTest;
use super::{Need, Route, Target};
use crate::format::Name;
use crate::job::path::{Condition, Test};

pub(crate) struct PathTest {
    pub written: Test,
    /// The way to each alternative of its field, unless the start tag decides it.
    pub routes: Vec<Route>,
    /// Otherwise, where in the start tag each alternative is.
    pub in_tag: Vec<TagField>,
    /// The field in whose path it stands, or `None` if that is the transaction's.
    pub field: Option<usize>,
    /// Where the values go that depend on it. `None` if it decides what is a record.
    pub guards: Option<Target>,
    pub need: Need,
}

pub(crate) enum TagField {
    Name,
    Attribute(NameTest),
}

impl TagField {
    pub fn is_attribute(&self, name: Name<'_>) -> bool {
        matches!(self, Self::Attribute(wanted) if wanted.accepts(name))
    }
}

/// What the values of one tested node have shown so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Evidence {
    /// The first alternative that has had a value which counts.
    alternative: u8,
    is_met: bool,
}

impl Evidence {
    pub const NONE: Self = Self { alternative: u8::MAX, is_met: false };

    /// Takes in a value of an alternative. `text` is `None` for a null or a node with children.
    #[inline]
    pub fn add(&mut self, test: &PathTest, alternative: u8, text: Option<&[u8]>, is_null: bool) {
        let is_last = usize::from(alternative) == test.written.field.fallbacks.len();
        if alternative > self.alternative || (is_null && !is_last) {
            return;
        }
        let condition = &test.written.condition;
        let is_met = match text {
            Some(text) => condition.is_met_by(text, is_null),
            None => !is_null && *condition == Condition::NotNull,
        };
        *self = Self { alternative, is_met: is_met || (self.is_met && alternative == self.alternative) };
    }

    /// Whether the test passes if no more values come.
    #[inline]
    pub fn passes(self, test: &PathTest) -> bool {
        test.written.condition.passes(self.is_met)
    }

    /// Whether no further value can change that.
    #[inline]
    pub fn is_final(self, test: &PathTest) -> bool {
        self.is_met && (self.alternative == 0 || test.written.condition == Condition::NotNull)
    }
}
