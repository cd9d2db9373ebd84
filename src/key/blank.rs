//! Blanks around a value: Unicode white space, or ASCII white space where the text is not UTF-8.

#[inline]
pub(super) fn trim(text: &[u8]) -> &[u8] {
    match text {
        [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] => text,
        _ => trim_slowly(text),
    }
}

fn trim_slowly(text: &[u8]) -> &[u8] {
    let text = text.trim_ascii();
    // All other white space is the vertical tab, or has one of these lead bytes.
    let suspect =
        matches!(text, [0x0B | 0xC2 | 0xE1..=0xE3, ..] | [.., 0x0B] | [.., 0xC2, _] | [.., 0xE1..=0xE3, _, _]);
    if suspect { str::from_utf8(text).map_or(text, |text| text.trim().as_bytes()) } else { text }
}
