//! Small steps on bytes that several encodings share.

/// Ends a text, and sorts before all that could continue it.
pub(super) const END: u8 = 0x00;
pub(super) const ESCAPE: u8 = 0x01;

/// Reverses the order of keys.
pub(super) fn invert(bytes: &mut [u8]) {
    for byte in bytes {
        *byte = !*byte;
    }
}

/// Keeps the key at `start` from beginning like a null, without changing its order among others.
#[inline]
pub(super) fn avoid_null_bytes(out: &mut Vec<u8>, start: usize) {
    if let Some(&first @ (0x00 | 0x01 | 0xFE | 0xFF)) = out.get(start) {
        out.insert(start, first.clamp(0x01, 0xFE));
    }
}

/// The ASCII digits that `text` starts with, and the rest.
#[inline]
pub(super) fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().position(|byte| !byte.is_ascii_digit()).unwrap_or(text.len()))
}

/// Appends a byte of a text, so that it cannot be taken for [`END`].
#[inline]
pub(super) fn push_escaped(byte: u8, out: &mut Vec<u8>) {
    if byte <= ESCAPE { out.extend_from_slice(&[ESCAPE, byte + 1]) } else { out.push(byte) }
}
