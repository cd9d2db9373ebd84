//! What follows an ampersand.

use super::characters::{is_allowed, name_length};
use crate::error::Fault;
use crate::error::text::excerpt;

pub(super) enum Reference<'a> {
    /// A character by its number.
    Number(char),
    /// One of the five entities that need no declaration.
    Predefined(char),
    Entity(&'a [u8]),
}

/// Where an entity is used, which decides what it may hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ReferenceSite {
    Text,
    Attribute,
}

/// The reference whose ampersand is at `at`, and the offset after it.
#[inline]
pub(super) fn read_reference(bytes: &[u8], at: usize) -> Result<(Reference<'_>, usize), Fault> {
    let rest = &bytes[at + 1..];
    let (reference, length) = match rest {
        [b'a', b'm', b'p', b';', ..] => (Reference::Predefined('&'), 3),
        [b'l', b't', b';', ..] => (Reference::Predefined('<'), 2),
        [b'g', b't', b';', ..] => (Reference::Predefined('>'), 2),
        [b'q', b'u', b'o', b't', b';', ..] => (Reference::Predefined('"'), 4),
        [b'a', b'p', b'o', b's', b';', ..] => (Reference::Predefined('\''), 4),
        [b'#', ..] => read_number(rest).map_err(|message| Fault::malformed(at, message))?,
        _ => match name_length(rest) {
            length @ 1.. if rest.get(length) == Some(&b';') => (Reference::Entity(&rest[..length]), length),
            _ => return Err(Fault::malformed(at, "this & starts no reference").with_hint("write it as &amp;")),
        },
    };
    Ok((reference, at + length + 2))
}

/// Reads from the `#` to before the semicolon.
fn read_number(bytes: &[u8]) -> Result<(Reference<'_>, usize), String> {
    let (radix, start) = if bytes.get(1) == Some(&b'x') { (16, 2) } else { (10, 1) };
    let (mut code, mut end) = (0u32, start);
    while let Some(digit) = bytes.get(end).and_then(|&byte| char::from(byte).to_digit(radix)) {
        code = code.saturating_mul(radix).saturating_add(digit);
        end += 1;
    }
    if end == start || bytes.get(end) != Some(&b';') {
        return Err("this character reference is malformed; write it like &#233; or &#xE9;".to_owned());
    }
    match char::from_u32(code) {
        Some(character) if is_allowed(character) => Ok((Reference::Number(character), end)),
        _ => Err(format!("&{}; is not a character that XML allows", excerpt(&bytes[..end]))),
    }
}

/// Checks the reference at `at`, asking `judge` about an entity, and gives the offset after it.
#[inline]
pub(super) fn check_reference<'a>(
    bytes: &'a [u8],
    at: usize,
    judge: impl FnOnce(&'a [u8]) -> Result<(), String>,
) -> Result<usize, Fault> {
    let (reference, end) = read_reference(bytes, at)?;
    if let Reference::Entity(name) = reference {
        judge(name).map_err(|message| Fault::malformed(at, message))?;
    }
    Ok(end)
}
