//! What the steps of a path mean in each family of formats.

use crate::format::Family;

/// A new family must answer each of these, and the matches on [`Family`] in [`route`](super::route).
#[derive(Clone, Copy)]
pub(super) struct PathRules {
    /// One root holds all else. It is no list, and a path that starts at it may begin with `/`.
    pub has_root: bool,
    /// Children are elements: they have attributes and namespaces, and those of different names may alternate.
    pub has_elements: bool,
    /// A name leads to a member, whose values are items one level further down. Members can be records.
    pub has_members: bool,
    /// The scanner follows paths itself, and needs their steps and tests only to note what they meet.
    pub is_matched_by_scanner: bool,
}

impl PathRules {
    pub fn of(family: Family) -> Self {
        match family {
            Family::Xml => {
                Self { has_root: true, has_elements: true, has_members: false, is_matched_by_scanner: false }
            }
            Family::Json => {
                Self { has_root: false, has_elements: false, has_members: true, is_matched_by_scanner: false }
            }
            Family::Rows => {
                Self { has_root: false, has_elements: false, has_members: false, is_matched_by_scanner: true }
            }
        }
    }
}
