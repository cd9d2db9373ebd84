//! Which characters may stand in a document, which in a name, and which end a line.

use memchr::memmem;

use crate::error::Fault;
use crate::machine::with_avx2;

/// Appends `raw` with each line end as one line feed.
pub(crate) fn decode_cdata(raw: &[u8], out: &mut Vec<u8>) {
    let mut start = 0;
    for at in memchr::memchr_iter(b'\r', raw) {
        out.extend_from_slice(&raw[start..at]);
        if raw.get(at + 1) != Some(&b'\n') {
            out.push(b'\n');
        }
        start = at + 1;
    }
    out.extend_from_slice(&raw[start..]);
}

/// The first character that ends a line in XML 1.1, and is plain text in 1.0.
pub(crate) fn first_line_end_of_1_1(bytes: &[u8]) -> Option<usize> {
    ["\u{85}", "\u{2028}"].into_iter().filter_map(|character| memmem::find(bytes, character.as_bytes())).min()
}

/// The first control character, U+FFFE or U+FFFF.
pub(crate) fn first_bad_character(bytes: &[u8]) -> Option<Fault> {
    let control = with_avx2(
        #[inline(always)]
        || first_control(bytes),
    );
    let before = &bytes[..control.unwrap_or(bytes.len())];
    let noncharacter = memmem::find_iter(before, b"\xef\xbf").find_map(|at| match before.get(at + 2) {
        Some(0xbe) => Some((at, 0xfffe)),
        Some(0xbf) => Some((at, 0xffff)),
        _ => None,
    });
    let (at, code) = noncharacter.or(control.map(|at| (at, u32::from(bytes[at]))))?;
    Some(Fault::malformed(at, format!("the character U+{code:04X} is not allowed in XML")).with_hint("remove it"))
}

#[inline(always)]
fn first_control(bytes: &[u8]) -> Option<usize> {
    const BLOCK: usize = 128;
    // Neither the test nor the fold may branch, or they would not be vectorised.
    let is_control = |byte: u8| (byte < b' ') & (byte != b'\t') & (byte != b'\n') & (byte != b'\r');
    let is_clean = |block: &[u8; BLOCK]| block.iter().fold(0, |found, &byte| found | u8::from(is_control(byte))) == 0;
    let mut start = 0;
    while bytes[start..].first_chunk().is_some_and(is_clean) {
        start += BLOCK;
    }
    bytes[start..].iter().position(|&byte| is_control(byte)).map(|at| start + at)
}

pub(super) fn is_allowed(character: char) -> bool {
    matches!(character, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..)
}

const fn starts_name(character: char) -> bool {
    matches!(character,
        ':' | 'A'..='Z' | '_' | 'a'..='z' | '\u{c0}'..='\u{d6}' | '\u{d8}'..='\u{f6}' | '\u{f8}'..='\u{2ff}'
        | '\u{370}'..='\u{37d}' | '\u{37f}'..='\u{1fff}' | '\u{200c}'..='\u{200d}' | '\u{2070}'..='\u{218f}'
        | '\u{2c00}'..='\u{2fef}' | '\u{3001}'..='\u{d7ff}' | '\u{f900}'..='\u{fdcf}' | '\u{fdf0}'..='\u{fffd}'
        | '\u{10000}'..='\u{effff}')
}

const fn continues_name(character: char) -> bool {
    starts_name(character)
        || matches!(character, '-' | '.' | '0'..='9' | '\u{b7}' | '\u{300}'..='\u{36f}' | '\u{203f}'..='\u{2040}')
}

/// For each byte, whether it is an ASCII character that continues a name.
static IN_ASCII_NAME: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte.is_ascii() {
        table[byte as usize] = continues_name(byte as char);
        byte += 1;
    }
    table
};

/// The length of the longest prefix that is a name; 0 if there is none.
#[inline]
pub(crate) fn name_length(bytes: &[u8]) -> usize {
    // The ASCII characters that continue a name but cannot start one all lie below the colon.
    if bytes.first().is_none_or(|&first| first < b':') {
        return 0;
    }
    match bytes.iter().position(|&byte| !IN_ASCII_NAME[usize::from(byte)]) {
        None => bytes.len(),
        Some(length) if bytes[length].is_ascii() => length,
        Some(length) => length_beyond_ascii(bytes, length),
    }
}

#[inline(never)]
fn length_beyond_ascii(bytes: &[u8], mut length: usize) -> usize {
    while let Some(character) = first_character(&bytes[length..])
        && (if length == 0 { starts_name(character) } else { continues_name(character) })
    {
        length += character.len_utf8();
    }
    length
}

/// None at the end, and where the bytes are not UTF-8.
pub(super) fn first_character(bytes: &[u8]) -> Option<char> {
    let width = bytes.first()?.leading_ones().max(1) as usize;
    str::from_utf8(bytes.get(..width)?).ok()?.chars().next()
}
