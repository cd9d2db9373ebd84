//! The strings, numbers and literals of RFC 8259.

use wide::u8x16;

use crate::error::Fault;
use crate::error::text::quoted;
use crate::format::Halt;

/// The end of the string whose opening quote is at `start`, and whether it has escapes.
#[inline(always)]
pub(super) fn string(bytes: &[u8], start: usize) -> Result<(usize, bool), Halt> {
    let (mut at, mut has_escapes) = (start + 1, false);
    loop {
        at = next_special(bytes, at).ok_or(Halt::Starved)?;
        match bytes[at] {
            b'"' => return Ok((at + 1, has_escapes)),
            b'\\' => at = escape(bytes, at)?,
            _ => return Err(control_character(at, bytes[at])),
        }
        has_escapes = true;
    }
}

/// The bytes that cannot simply be passed in a string.
#[inline(always)]
pub(super) fn is_special(bytes: u8x16) -> u8x16 {
    let is_control = bytes.min(u8x16::splat(0x1f)).simd_eq(bytes);
    bytes.simd_eq(u8x16::splat(b'"')) | bytes.simd_eq(u8x16::splat(b'\\')) | is_control
}

#[inline(always)]
fn next_special(bytes: &[u8], mut at: usize) -> Option<usize> {
    while let Some(&chunk) = bytes.get(at..)?.first_chunk() {
        let found = is_special(u8x16::from_array(chunk)).to_bitmask();
        if found != 0 {
            return Some(at + found.trailing_zeros() as usize);
        }
        at += 16;
    }
    Some(at + bytes[at..].iter().position(|&byte| matches!(byte, b'"' | b'\\' | ..0x20))?)
}

#[inline(always)]
fn escape(bytes: &[u8], at: usize) -> Result<usize, Halt> {
    match bytes.get(at + 1).ok_or(Halt::Starved)? {
        b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't' => Ok(at + 2),
        b'u' if bytes.get(at + 2..at + 6).ok_or(Halt::Starved)?.iter().all(u8::is_ascii_hexdigit) => Ok(at + 6),
        _ => Err(Fault::malformed(at, "this is no JSON escape; a backslash of its own is written \\\\").into()),
    }
}

#[cold]
fn control_character(at: usize, byte: u8) -> Halt {
    let problem = match byte {
        b'\n' | b'\r' => "the line ends inside a string; close its quote, or write the line end as \\n".to_owned(),
        _ => format!("a control character in a string must be written as \\u{byte:04x}"),
    };
    Fault::malformed(at, problem).into()
}

/// The end of the number at `start`. One that touches the end of `bytes` is whole only if the input ends there.
#[inline(always)]
pub(super) fn number(bytes: &[u8], start: usize, is_last: bool) -> Result<usize, Halt> {
    let whole = start + usize::from(bytes.get(start) == Some(&b'-'));
    let mut at = digits(bytes, whole)?;
    if bytes[whole] == b'0' && at > whole + 1 {
        return Err(Fault::malformed(start, "a JSON number cannot begin with 0").with_hint("put it in quotes").into());
    }
    if bytes.get(at) == Some(&b'.') {
        at = digits(bytes, at + 1)?;
    }
    if matches!(bytes.get(at), Some(b'e' | b'E')) {
        at = digits(bytes, at + 1 + usize::from(matches!(bytes.get(at + 1), Some(b'+' | b'-'))))?;
    }
    if at == bytes.len() && !is_last { Err(Halt::Starved) } else { Ok(at) }
}

#[inline(always)]
fn digits(bytes: &[u8], start: usize) -> Result<usize, Halt> {
    let mut at = start;
    while let Some(&chunk) = bytes[at..].first_chunk() {
        // Only in a digit does adding 0x76 leave the high bit clear. A word gives its answer sooner than a vector.
        let values = u64::from_le_bytes(chunk) ^ u64::from_le_bytes([b'0'; 8]);
        let others = (values.wrapping_add(u64::from_le_bytes([0x76; 8])) | values) & u64::from_le_bytes([0x80; 8]);
        at += others.trailing_zeros() as usize / 8;
        if others != 0 {
            return if at > start { Ok(at) } else { Err(unexpected(bytes, at, "a digit")) };
        }
    }
    at += bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    if at > start { Ok(at) } else { Err(unexpected(bytes, at, "a digit")) }
}

/// The end of `word`, which must stand at `start`.
#[inline]
pub(super) fn literal(bytes: &[u8], start: usize, word: &[u8]) -> Result<usize, Halt> {
    match &bytes[start..] {
        rest if rest.starts_with(word) => Ok(start + word.len()),
        rest if word.starts_with(rest) => Err(Halt::Starved),
        _ => Err(unexpected(bytes, start, "a value")),
    }
}

#[cold]
pub(super) fn unexpected(bytes: &[u8], at: usize, expected: &str) -> Halt {
    let Some(&first) = bytes.get(at) else { return Halt::Starved };
    let length = first.leading_ones().clamp(1, 4) as usize;
    let advice = match first {
        b'/' | b'#' => "; JSON has no comments",
        b'\'' => "; JSON strings take double quotes",
        b']' | b'}' if bytes[..at].trim_ascii_end().ends_with(b",") => "; remove the comma before it",
        _ => "",
    };
    let found = quoted(&bytes[at..bytes.len().min(at + length)]);
    Fault::malformed(at, format!("malformed JSON: expected {expected}, found {found}{advice}")).into()
}

/// Resolves the escapes in the content of a string that [`string`] has passed. Fails on half a surrogate pair.
pub(super) fn decode(mut content: &[u8], out: &mut Vec<u8>) -> Option<()> {
    let unit = |hex: &[u8]| u16::from_str_radix(str::from_utf8(hex.get(..4)?).ok()?, 16).ok();
    out.clear();
    while let Some(at) = content.iter().position(|&byte| byte == b'\\') {
        out.extend_from_slice(&content[..at]);
        let (letter, rest) = (content[at + 1], &content[at + 2..]);
        let (character, length) = match letter {
            b'b' => ('\u{8}', 0),
            b'f' => ('\u{c}', 0),
            b'n' => ('\n', 0),
            b'r' => ('\r', 0),
            b't' => ('\t', 0),
            b'u' => {
                let second = std::iter::once_with(|| unit(rest[4..].strip_prefix(b"\\u")?)).flatten();
                let character = char::decode_utf16(unit(rest).into_iter().chain(second)).next()?.ok()?;
                (character, 6 * character.len_utf16() - 2)
            }
            other => (char::from(other), 0),
        };
        out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        content = &rest[length..];
    }
    out.extend_from_slice(content);
    Some(())
}
