//! Exact sums, which therefore do not depend on the order of their terms.

use std::collections::VecDeque;

use super::decimal::Decimal;

const LIMB_DIGITS: i64 = 18;
const LIMB: i128 = 10_i128.pow(LIMB_DIGITS as u32);

/// The places after the point that the fast path holds.
const NEAR_PLACES: i64 = 9;

/// A running total. Its size is bounded by the longest value and the spread of the terms' exponents.
#[derive(Clone, Debug, Default)]
pub(super) struct Sum {
    /// The total of everyday terms, in units of `10^-NEAR_PLACES`. Each is below 2^64, so it cannot overflow.
    near: i128,
    /// The total of all others, lowest first, with signs and carries still unsettled.
    limbs: VecDeque<i128>,
    /// The power of `LIMB` that the first limb stands for.
    lowest: i64,
}

impl Sum {
    /// The memory of its limbs.
    pub fn held(&self) -> usize {
        size_of::<i128>() * self.limbs.len()
    }

    #[inline]
    pub(super) fn add(&mut self, term: Decimal<'_>) {
        if term.is_zero() {
            return;
        }
        let sign = if term.negative { -1 } else { 1 };
        let shift = term.last_place() + NEAR_PLACES;
        if shift >= 0 && term.exponent + NEAR_PLACES <= i64::from(u64::MAX.ilog10()) {
            let digits = term.digits().fold(0, |digits, digit| 10 * digits + u64::from(digit));
            self.near += sign * i128::from(digits * 10_u64.pow(shift as u32));
        } else {
            for (place, digit) in (i64::MIN..term.exponent).rev().zip(term.digits()) {
                self.add_at(place, sign * i128::from(digit));
            }
        }
    }

    /// Adds `amount × 10^place`, for an amount below `LIMB`.
    fn add_at(&mut self, place: i64, amount: i128) {
        let limb = place.div_euclid(LIMB_DIGITS);
        if self.limbs.is_empty() {
            self.lowest = limb;
        }
        while limb < self.lowest {
            self.limbs.push_front(0);
            self.lowest -= 1;
        }
        let index = (limb - self.lowest) as usize;
        if index >= self.limbs.len() {
            self.limbs.resize(index + 1, 0);
        }
        self.limbs[index] += amount * i128::from(10_u64.pow(place.rem_euclid(LIMB_DIGITS) as u32));
    }

    /// The total, spelt into `digits`. The sum starts again from zero.
    pub(super) fn take<'a>(&mut self, digits: &'a mut Vec<u8>) -> Decimal<'a> {
        digits.clear();
        let mut near = std::mem::take(&mut self.near);
        if self.limbs.is_empty()
            && let Ok(size) = u64::try_from(near.unsigned_abs())
        {
            spell(size, digits);
            return Decimal::new(near < 0, digits, digits.len() as i64 - NEAR_PLACES);
        }
        let mut place = -NEAR_PLACES;
        while near != 0 {
            self.add_at(place, near % LIMB);
            (near, place) = (near / LIMB, place + LIMB_DIGITS);
        }
        let negative = self.carry() < 0;
        if negative {
            self.limbs.iter_mut().for_each(|limb| *limb = -*limb);
            self.carry();
        }
        for &limb in self.limbs.iter().rev() {
            // The added 1 keeps the limb's leading zeros.
            let start = digits.len();
            spell((LIMB + limb) as u64, digits);
            digits.remove(start);
        }
        let exponent = (self.lowest + self.limbs.len() as i64) * LIMB_DIGITS;
        self.limbs.clear();
        Decimal::new(negative, digits, exponent)
    }

    /// Brings every limb into `0..LIMB`, but for a last one of -1 if the total is negative. Gives that -1, or 0.
    fn carry(&mut self) -> i128 {
        let mut carry = 0;
        for limb in &mut self.limbs {
            let total = *limb + carry;
            (*limb, carry) = (total.rem_euclid(LIMB), total.div_euclid(LIMB));
        }
        while !matches!(carry, 0 | -1) {
            self.limbs.push_back(carry.rem_euclid(LIMB));
            carry = carry.div_euclid(LIMB);
        }
        self.limbs.push_back(carry);
        carry
    }
}

/// Appends the decimal digits of `number`: none for zero.
pub(super) fn spell(mut number: u64, digits: &mut Vec<u8>) {
    let start = digits.len();
    while number != 0 {
        digits.push(b'0' + (number % 10) as u8);
        number /= 10;
    }
    digits[start..].reverse();
}
