//! Letters without their accents.

use icu_normalizer::properties::{CanonicalDecompositionBorrowed, Decomposed};

/// The marks that Latin, Greek and Cyrillic letters take, and the optional vowels of Hebrew and Arabic. In other
/// scripts a mark makes another letter.
fn is_accent(character: char) -> bool {
    matches!(character, '\u{300}'..='\u{36f}' | '\u{1ab0}'..='\u{1aff}' | '\u{1dc0}'..='\u{1dff}' | '\u{fe20}'..='\u{fe2f}')
        || matches!(character, '\u{591}'..='\u{5bd}' | '\u{5c1}' | '\u{5c2}' | '\u{64b}'..='\u{652}')
}

/// The bare letter, or `None` for an accent alone.
pub(super) fn strip(character: char) -> Option<char> {
    if character.is_ascii() {
        return Some(character);
    }
    match CanonicalDecompositionBorrowed::new().decompose(character) {
        Decomposed::Singleton(same) => strip(same),
        Decomposed::Expansion(base, mark) if is_accent(mark) && (base.is_alphabetic() || is_accent(base)) => {
            strip(base)
        }
        _ if is_accent(character) => None,
        // Unicode does not take these strokes for marks.
        _ => Some(match character {
            'ø' => 'o',
            'Ø' => 'O',
            'ł' => 'l',
            'Ł' => 'L',
            'đ' => 'd',
            'Đ' => 'D',
            'ħ' => 'h',
            'Ħ' => 'H',
            'ŧ' => 't',
            'Ŧ' => 'T',
            other => other,
        }),
    }
}
