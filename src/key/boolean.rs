//! Booleans.
//!
//! ```text
//! false  01
//! true   02
//! ```

use super::value_error::ValueError;

const SPELLINGS: [[&str; 2]; 5] = [["false", "true"], ["0", "1"], ["no", "yes"], ["n", "y"], ["f", "t"]];

pub(super) fn write(text: &[u8], out: &mut Vec<u8>) -> Result<(), ValueError> {
    let truth = SPELLINGS.iter().find_map(|pair| position(pair, text)).ok_or(ValueError::NotBoolean)?;
    out.push(1 + truth as u8);
    Ok(())
}

/// Whether `text` is `true` or `false`, the only spellings that can mean nothing else.
pub(super) fn is_spelt_out(text: &[u8]) -> bool {
    position(&SPELLINGS[0], text).is_some()
}

/// Whether `text` is a boolean in letters.
pub(super) fn is_word(text: &[u8]) -> bool {
    text.first().is_some_and(u8::is_ascii_alphabetic) && SPELLINGS.iter().any(|pair| position(pair, text).is_some())
}

fn position(pair: &[&str; 2], text: &[u8]) -> Option<usize> {
    pair.iter().position(|word| text.eq_ignore_ascii_case(word.as_bytes()))
}
