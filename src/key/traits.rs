//! What one value shows that must agree with the key's other values.

use std::ops::{BitOr, BitOrAssign};

use serde::{Deserialize, Serialize};

/// One thing that a value can show. Kinds come first, so that a mix of kinds is the first conflict found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Trait {
    /// What `auto` took the value for.
    Number,
    Date,
    Time,
    Text,
    /// The decimal mark, where none is stated.
    Point,
    Comma,
    /// Where no decimal mark is stated: a point that could group thousands, one that could not, and none.
    DoubtfulPoint,
    SurePoint,
    NoPoint,
    /// A currency or `%`. The detail says which.
    Unit,
    Money,
    /// Whether a date or time has an offset from UTC, where no zone is stated.
    Offset,
    Local,
    /// A time such as `1:02`, one such as `1:02:10` under `auto`, and one such as `1:02.5`.
    TwoParts,
    ThreeParts,
    NoHours,
    /// Under `invalid=null`.
    Valid,
    Invalid,
    /// The value is null, and the other traits are those of the default.
    Defaulted,
    /// A number that could be a version. The detail has its digits.
    Fraction,
    /// The value may have a [`TextPattern`](super::shape::TextPattern). A summary looks, and notes some of the next four.
    Unexamined,
    Shapeless,
    Shape,
    Layout,
    Measure,
}

impl Trait {
    const ALL: [Self; 25] = {
        use Trait::*;
        [
            Number,
            Date,
            Time,
            Text,
            Point,
            Comma,
            DoubtfulPoint,
            SurePoint,
            NoPoint,
            Unit,
            Money,
            Offset,
            Local,
            TwoParts,
            ThreeParts,
            NoHours,
            Valid,
            Invalid,
            Defaulted,
            Fraction,
            Unexamined,
            Shapeless,
            Shape,
            Layout,
            Measure,
        ]
    };
}

/// A set of traits in the low half, and in the high half the detail of the one that has any. It fits a register, as
/// every value makes one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Traits(u64);

impl Traits {
    pub(crate) const NONE: Self = Self(0);

    pub(super) fn detailed(single: Trait, detail: u32) -> Self {
        Self(u64::from(detail) << 32) | single
    }

    pub(super) fn detail(self) -> u32 {
        (self.0 >> 32) as u32
    }

    pub(super) fn has(self, single: Trait) -> bool {
        self.0 & Self::from(single).0 != 0
    }

    /// Whether all traits of `other` are in this set, whatever the detail.
    pub(crate) fn contains(self, other: Self) -> bool {
        (other.0 & !self.0) as u32 == 0
    }

    pub(super) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub(super) fn each(self) -> impl Iterator<Item = Trait> {
        let mut bits = self.0 as u32;
        std::iter::from_fn(move || {
            let lowest = Trait::ALL.get(bits.trailing_zeros() as usize)?;
            bits &= bits - 1;
            Some(*lowest)
        })
    }
}

impl From<Trait> for Traits {
    fn from(single: Trait) -> Self {
        Self(1 << single as u32)
    }
}

impl<T: Into<Traits>> BitOr<T> for Traits {
    type Output = Self;

    fn bitor(self, other: T) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<T: Into<Traits>> BitOrAssign<T> for Traits {
    fn bitor_assign(&mut self, other: T) {
        *self = *self | other;
    }
}

#[test]
fn every_trait_is_listed_in_its_place() {
    assert!(Trait::ALL.iter().enumerate().all(|(place, &single)| place == single as usize));
    assert_eq!(Trait::ALL.last(), Some(&Trait::Measure));
}
