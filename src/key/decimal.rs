//! Exact numbers as keys. A positive number is `0.DIGITS × 10^exponent`, with no zero at either end of its digits.
//!
//! ```text
//! zero                80
//! exponent -40..=83   82..=FD                 digits
//! smaller, larger     81 or FE, 8 bytes of it digits
//! negative            the bytes of its magnitude, inverted
//!
//! digits              two a byte: twice their value, plus 1 if more follow
//! 803.05              AD A1 3D 64             exponent 3, then 80 30 50
//! ```

use std::ops::RangeInclusive;

use super::bytes::invert;

pub(super) const ZERO: u8 = 0x80;
const SHORT_EXPONENTS: RangeInclusive<i64> = -40..=83;

/// The first byte of a positive number with one of the short exponents.
#[inline(always)]
pub(super) fn short_exponent(exponent: i64) -> u8 {
    (0x82 + exponent - SHORT_EXPONENTS.start()) as u8
}

/// A number that borrows its digits from the text that it was read from.
#[derive(Clone, Copy, Debug)]
pub(super) struct Decimal<'a> {
    pub negative: bool,
    /// From the first to the last digit that is not 0, with any marks between them. Empty for zero.
    span: &'a [u8],
    pub exponent: i64,
}

impl<'a> Decimal<'a> {
    /// The number `0.DIGITS × 10^exponent`. Bytes of `digits` that are no digits are skipped.
    #[inline]
    pub(super) fn new(negative: bool, digits: &'a [u8], mut exponent: i64) -> Self {
        let mut span = digits;
        while let [first, rest @ ..] = span
            && !matches!(first, b'1'..=b'9')
        {
            exponent -= i64::from(*first == b'0');
            span = rest;
        }
        while let [rest @ .., last] = span
            && !matches!(last, b'1'..=b'9')
        {
            span = rest;
        }
        Self { negative, span, exponent }
    }

    pub(super) fn is_zero(&self) -> bool {
        self.span.is_empty()
    }

    pub(super) fn is_whole(&self) -> bool {
        self.is_zero() || self.exponent >= self.span.len() as i64 || self.last_place() >= 0
    }

    /// The values of the significant digits.
    pub(super) fn digits(&self) -> impl Iterator<Item = u8> + 'a {
        self.span.iter().map(|byte| byte.wrapping_sub(b'0')).filter(|&digit| digit < 10)
    }

    /// The power of ten that the last significant digit stands for.
    pub(super) fn last_place(&self) -> i64 {
        self.exponent - self.digits().count() as i64
    }

    #[inline(always)]
    pub(super) fn write(&self, out: &mut Vec<u8>) {
        if self.is_zero() {
            return out.push(ZERO);
        }
        let sign = if self.negative { 0xFF } else { 0 };
        if SHORT_EXPONENTS.contains(&self.exponent) {
            out.push(short_exponent(self.exponent) ^ sign);
        } else {
            self.write_long_exponent(out);
        }
        let mut digits = self.digits();
        let mut next = digits.next();
        while let Some(tens) = next {
            let pair = 10 * tens + digits.next().unwrap_or(0);
            next = digits.next();
            out.push((2 * pair + u8::from(next.is_some())) ^ sign);
        }
    }

    #[cold]
    fn write_long_exponent(&self, out: &mut Vec<u8>) {
        let start = out.len();
        out.push(if self.exponent < 0 { 0x81 } else { 0xFE });
        // The first byte has told the signs apart, and within one sign two's complement is in order.
        out.extend_from_slice(&self.exponent.to_be_bytes());
        if self.negative {
            invert(&mut out[start..]);
        }
    }
}
