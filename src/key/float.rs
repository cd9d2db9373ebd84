//! Numbers rounded to binary floating point.
//!
//! ```text
//! positive, zero  the IEEE 754 bits, high byte first, with the sign bit set: 4 or 8 bytes
//! negative        the bytes of its magnitude, inverted
//! ```

use super::bytes::{avoid_null_bytes, invert};
use super::decimal::Decimal;
use super::number;

/// Beyond this power of ten every number is infinite or zero.
const WIDEST_EXPONENT: i64 = 999;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Precision {
    Single,
    Double,
}

/// Reads `INF`, `Infinity` and `NaN`, with any sign and in any case.
pub(super) fn read_special(text: &[u8]) -> Option<f64> {
    if !text.last()?.is_ascii_alphabetic() {
        return None;
    }
    let (negative, word) = number::strip_sign(text).unwrap_or((false, text));
    if word.eq_ignore_ascii_case(b"inf") || word.eq_ignore_ascii_case(b"infinity") {
        Some(if negative { f64::NEG_INFINITY } else { f64::INFINITY })
    } else {
        word.eq_ignore_ascii_case(b"nan").then_some(f64::NAN)
    }
}

impl Precision {
    pub(super) fn write_rounded(self, decimal: Decimal<'_>, out: &mut Vec<u8>) {
        // The end of `out` briefly holds the number in the one spelling that the standard library rounds correctly.
        let start = out.len();
        out.extend_from_slice(b"0.");
        out.extend(decimal.digits().map(|digit| b'0' + digit));
        let size = decimal.exponent.abs().min(WIDEST_EXPONENT);
        let [hundreds, tens, ones] = [size / 100, size / 10 % 10, size % 10].map(|digit| b'0' + digit as u8);
        out.extend_from_slice(&[b'e', if decimal.exponent < 0 { b'-' } else { b'+' }, hundreds, tens, ones]);
        let spelt = str::from_utf8(&out[start..]).unwrap_or_default();
        let magnitude = match self {
            Precision::Single => spelt.parse::<f32>().map(f64::from),
            Precision::Double => spelt.parse(),
        };
        let magnitude = magnitude.unwrap_or_default();
        out.truncate(start);
        self.write(if decimal.negative { -magnitude } else { magnitude }, out);
    }

    /// Writes a number that this precision holds exactly, and that is not NaN.
    pub(super) fn write(self, number: f64, out: &mut Vec<u8>) {
        let start = out.len();
        let with_sign_bit = -number.abs();
        match self {
            Precision::Single => out.extend_from_slice(&(with_sign_bit as f32).to_be_bytes()),
            Precision::Double => out.extend_from_slice(&with_sign_bit.to_be_bytes()),
        }
        if number < 0.0 {
            invert(&mut out[start..]);
        }
        avoid_null_bytes(out, start);
    }
}
