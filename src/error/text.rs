//! Users' text in messages: short, and unable to act on a terminal.

/// The most characters of one name or value that a message shows.
const SHOWN: usize = 80;

/// An [`excerpt`] depends on no more bytes than these.
pub(crate) const EXCERPT_BYTES: usize = 4 * SHOWN + 4;

/// Whether it is neither a control or direction character, nor one that marks a [setting](super::setting).
pub(crate) fn is_printable(character: char) -> bool {
    !character.is_control() && !matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '⟦' | '⟧')
}

/// `text` with control and direction characters spelt as escapes, so that it is safe to show on a terminal.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_printable(character) {
            shown.push(character);
        } else {
            shown.extend(character.escape_default());
        }
    }
    shown
}

/// The printable start of a name or value, which need not be UTF-8.
pub(crate) fn excerpt(bytes: impl AsRef<[u8]>) -> String {
    let bytes = bytes.as_ref();
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(EXCERPT_BYTES)]);
    match text.char_indices().nth(SHOWN) {
        Some((end, _)) => printable(&text[..end]) + "…",
        None => printable(&text),
    }
}

/// An [`excerpt`] in double quotes.
pub(crate) fn quoted(bytes: impl AsRef<[u8]>) -> String {
    format!("\"{}\"", excerpt(bytes))
}

/// How alike two names are, from 0 to 1.
pub(crate) fn likeness(left: &str, right: &str) -> f64 {
    let folded = |name: &str| name.chars().take(SHOWN).collect::<String>().to_lowercase();
    strsim::jaro_winkler(&folded(left), &folded(right))
}

/// Up to `most` of `names`, the one most like `wanted` first.
pub(crate) fn nearest<'a>(wanted: &str, names: impl IntoIterator<Item = &'a str>, most: usize) -> Vec<&'a str> {
    let mut scored: Vec<_> = names.into_iter().map(|name| (likeness(wanted, name), name)).collect();
    scored.sort_by(|left, right| right.0.total_cmp(&left.0));
    scored.into_iter().take(most).map(|(_, name)| name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_cut_and_cannot_steer_a_terminal() {
        assert_eq!(quoted(b"a\x1b[2J\n\xff"), "\"a\\u{1b}[2J\\n\u{fffd}\"");
        assert_eq!(excerpt("é".repeat(500)), "é".repeat(SHOWN) + "…");
    }

    #[test]
    fn the_nearest_name_comes_first() {
        assert_eq!(nearest("prise", ["sku", "Price", "pie"], 1), ["Price"]);
    }
}
