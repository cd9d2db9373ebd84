//! Finds two numbers that would be in another order as versions, such as 3.9 and 3.10.
//!
//! They share a whole part below 1,000, and the longer fraction has up to three digits and ends in 0. Such a pair
//! exists exactly if the largest short fraction and the smallest long one are one, so four bytes for each whole part
//! tell, however many values there were.

use serde::{Deserialize, Serialize};

use super::traits::{Trait, Traits};

const WHOLE_PARTS: usize = 1000;

/// For one whole part: the largest fraction of one digit and of two, then 100 less the smallest of two digits and of
/// three that end in 0, without that 0. So each only grows, and 0 stands for none.
type Extremes = [u8; 4];

/// What an unsigned number with `whole` digits, a point and a fraction shows.
#[inline(always)]
pub(super) fn traits(text: &[u8], whole: usize) -> Traits {
    let digit = |byte: u8| u32::from(byte & 0xF);
    let (head, tail) = text.split_at(whole);
    let whole = match *head {
        [a] => digit(a),
        [a, b] => 10 * digit(a) + digit(b),
        [a, b, c] => 100 * digit(a) + 10 * digit(b) + digit(c),
        _ => return Traits::NONE,
    };
    let (length, leading) = match *tail {
        [_, a] => (1, digit(a)),
        [_, a, b] => (2, 10 * digit(a) + digit(b)),
        [_, a @ b'1'..=b'9', b, b'0'] => (3, 10 * digit(a) + digit(b)),
        _ => return Traits::NONE,
    };
    Traits::detailed(Trait::Fraction, whole << 16 | length << 8 | leading)
}

/// The fractions seen with each whole part. Empty until there is one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<(usize, Extremes)>", into = "Vec<(usize, Extremes)>")]
pub(super) struct Fractions(Vec<Extremes>);

impl Fractions {
    /// Takes in the detail of a [`Trait::Fraction`].
    #[inline(always)]
    pub(super) fn add(&mut self, detail: u32) {
        let [_, _, length, leading] = detail.to_be_bytes();
        let seen = match length {
            1 => [leading, 0, 0, 0],
            2 => [0, leading, u8::from(leading % 10 == 0 && leading > 0) * (100 - leading / 10), 0],
            _ => [0, 0, 0, 100 - leading],
        };
        self.widen((detail >> 16) as usize, seen);
    }

    #[inline(always)]
    fn widen(&mut self, whole: usize, seen: Extremes) {
        if self.0.is_empty() {
            self.0 = vec![Extremes::default(); WHOLE_PARTS];
        }
        if let Some(known) = self.0.get_mut(whole) {
            *known = std::array::from_fn(|index| known[index].max(seen[index]));
        }
    }

    pub(super) fn merge(&mut self, other: &Self) {
        other.0.iter().enumerate().for_each(|(whole, &seen)| self.widen(whole, seen));
    }

    /// The pair with the smallest whole part, the shorter fraction first.
    pub(super) fn doubtful_pair(&self) -> Option<[String; 2]> {
        self.0.iter().enumerate().find_map(|(whole, extremes)| {
            let [one, two, long_two, long_three] = extremes.map(i32::from);
            let (long_two, long_three) = (100 - long_two, 100 - long_three);
            let (short, long) = if long_two < 100 && one >= long_two {
                (one.to_string(), long_two)
            } else if long_three < 100 && 10 * one >= long_three {
                (one.to_string(), long_three)
            } else if long_three < 100 && two >= long_three {
                (two.to_string(), long_three)
            } else {
                return None;
            };
            Some([format!("{whole}.{short}"), format!("{whole}.{long}0")])
        })
    }
}

impl From<Vec<(usize, Extremes)>> for Fractions {
    fn from(sparse: Vec<(usize, Extremes)>) -> Self {
        let mut fractions = Self::default();
        sparse.into_iter().for_each(|(whole, seen)| fractions.widen(whole, seen));
        fractions
    }
}

impl From<Fractions> for Vec<(usize, Extremes)> {
    fn from(fractions: Fractions) -> Self {
        fractions.0.into_iter().enumerate().filter(|(_, seen)| *seen != Extremes::default()).collect()
    }
}
