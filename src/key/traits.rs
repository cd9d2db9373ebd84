//! What single values show that must agree across a run.

use std::ops::{BitOr, BitOrAssign};

/// A set of things that values have shown. Empty where the settings leave nothing to agree on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Traits(u8);

impl Traits {
    pub(super) const NONE: Self = Self(0);
    // Kinds come first, so that a mix of kinds is the first conflict found.
    pub(super) const NUMBER: Self = Self(1);
    pub(super) const DATE: Self = Self(1 << 1);
    pub(super) const TEXT: Self = Self(1 << 2);
    pub(super) const POINT: Self = Self(1 << 3);
    pub(super) const COMMA: Self = Self(1 << 4);
    pub(super) const OFFSET: Self = Self(1 << 5);
    pub(super) const LOCAL: Self = Self(1 << 6);

    /// The single traits in this set, kinds first.
    pub(crate) fn each(self) -> impl Iterator<Item = Traits> {
        (0..u8::BITS).map(|bit| Self(1 << bit)).filter(move |&single| self.contains(single))
    }

    /// Whether all of `other` is in this set.
    pub(crate) fn contains(self, other: Traits) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for Traits {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Traits {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// Why two values that show these single traits cannot be ordered together, to follow `"later" and "earlier"`.
pub(crate) fn conflict(earlier: Traits, later: Traits) -> Option<&'static str> {
    macro_rules! mix {
        ($kinds:literal, $stated:literal) => {
            concat!(
                "are ",
                $kinds,
                "; add text or natural to compare all values as text, name a placeholder with --null TEXT, or add ",
                $stated,
                ",invalid=null to sort the other values as null"
            )
        };
    }
    Some(match (later, earlier) {
        (Traits::NUMBER, Traits::TEXT) => mix!("a number and a text", "number"),
        (Traits::TEXT, Traits::NUMBER) => mix!("a text and a number", "number"),
        (Traits::DATE, Traits::TEXT) => mix!("a date and a text", "datetime"),
        (Traits::TEXT, Traits::DATE) => mix!("a text and a date", "datetime"),
        (Traits::NUMBER, Traits::DATE) => mix!("a number and a date", "number,invalid=null or datetime"),
        (Traits::DATE, Traits::NUMBER) => mix!("a date and a number", "number,invalid=null or datetime"),
        (Traits::POINT, Traits::COMMA) | (Traits::COMMA, Traits::POINT) => {
            "show different decimal marks; add decimal=point or decimal=comma, or text if they are not numbers"
        }
        (Traits::OFFSET, Traits::LOCAL) | (Traits::LOCAL, Traits::OFFSET) => {
            "cannot be compared, as only one has an offset from UTC; say where values without one were written, \
             as in zone=UTC or zone=Europe/Berlin"
        }
        _ => return None,
    })
}
