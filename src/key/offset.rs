//! Reads offsets from UTC.

use super::clock::pair;
use super::number;

pub(super) const HOUR: i32 = 3600;

/// The seconds ahead of UTC, if all of `text` is like `Z`, `UTC`, `+01`, `+0100`, `-05:30` or `GMT+01:00`.
#[inline]
pub(super) fn read(text: &[u8]) -> Option<i32> {
    let signed = match text {
        b"Z" | b"z" | b"UT" | b"UTC" | b"GMT" => return Some(0),
        [b'U', b'T', b'C', rest @ ..] | [b'G', b'M', b'T', rest @ ..] => rest,
        _ => text,
    };
    let (negative, digits) = number::strip_sign(signed)?;
    let (hours, minutes) = match *digits {
        [a, b] => (pair(a, b)?, 0),
        [a, b, c, d] | [a, b, b':', c, d] => (pair(a, b)?, pair(c, d)?),
        _ => return None,
    };
    let seconds = hours * HOUR + minutes * 60;
    (hours < 24 && minutes < 60).then_some(if negative { -seconds } else { seconds })
}
