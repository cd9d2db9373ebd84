//! The ids of Complex Sort, which are only ever equal or not.
//!
//! ```text
//! null               00
//! up to 253 bytes    the length, the text
//! longer             FE, the length in 4 bytes, the text
//! ```

use super::bytes::split_digits;

const LONG: u8 = 0xFE;

/// Writes a trimmed text that is not empty.
#[inline]
pub(super) fn write(text: &[u8], out: &mut Vec<u8>) {
    write_whole(if matches!(text, [.., b'.' | b'0', b'0']) { without_zero_fraction(text) } else { text }, out);
}

/// Writes any bytes, of which there must be some.
#[inline]
pub(super) fn write_whole(text: &[u8], out: &mut Vec<u8>) {
    match u8::try_from(text.len()) {
        Ok(length) if length < LONG => out.push(length),
        _ => {
            out.push(LONG);
            out.extend_from_slice(&(text.len() as u32).to_be_bytes());
        }
    }
    out.extend_from_slice(text);
}

/// Spreadsheets and data frames turn the id `5` into `5.0`.
fn without_zero_fraction(text: &[u8]) -> &[u8] {
    match split_digits(text.strip_prefix(b"-").unwrap_or(text)) {
        ([_, ..], fraction @ [b'.', b'0', zeros @ ..]) if zeros.iter().all(|&digit| digit == b'0') => {
            &text[..text.len() - fraction.len()]
        }
        _ => text,
    }
}

/// The text of the label that `key` starts with (`None` if null), and the bytes after it.
#[inline]
pub(crate) fn split_label(key: &[u8]) -> (Option<&[u8]>, &[u8]) {
    let (length, rest) = match *key {
        [] => return (None, key),
        [0, ref rest @ ..] => return (None, rest),
        [LONG, a, b, c, d, ref rest @ ..] => (u32::from_be_bytes([a, b, c, d]) as usize, rest),
        [length, ref rest @ ..] => (usize::from(length), rest),
    };
    let (text, rest) = rest.split_at(length.min(rest.len()));
    (Some(text), rest)
}
