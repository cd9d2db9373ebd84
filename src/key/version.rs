//! Versions in the order of Semantic Versioning, with any number of parts. Numbers are written as `natural` writes them.
//!
//! ```text
//! the numbers, less any zeros at the end
//! a release       03
//! a pre-release   02, then each identifier: a number, or 40, its text and 00; then 00
//! 1.2.0-rc.1      31 0A  31 14  02  40 72 63 00  31 0A  00
//! ```

use super::bytes::END;
use super::natural;
use super::value_error::ValueError;

const PRE_RELEASE: u8 = 0x02;
const RELEASE: u8 = 0x03;
const WORD: u8 = 0x40;

/// Writes a trimmed value.
pub(super) fn write(text: &[u8], out: &mut Vec<u8>) -> Result<(), ValueError> {
    let text = text.strip_prefix(b"v").or_else(|| text.strip_prefix(b"V")).unwrap_or(text);
    let (text, build) = split_at_first(text, b'+');
    let (numbers, pre_release) = split_at_first(text, b'-');
    let is_identifier =
        |part: &[u8]| !part.is_empty() && part.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'-');
    if !pre_release.into_iter().chain(build).flat_map(parts).all(is_identifier) {
        return Err(ValueError::NotVersion);
    }
    let mut end = out.len();
    for number in parts(numbers) {
        if !is_number(number) {
            return Err(ValueError::NotVersion);
        }
        natural::write_run(number, out);
        if number.iter().any(|&digit| digit != b'0') {
            end = out.len();
        }
    }
    out.truncate(end);
    let Some(pre_release) = pre_release else {
        out.push(RELEASE);
        return Ok(());
    };
    out.push(PRE_RELEASE);
    for identifier in parts(pre_release) {
        if is_number(identifier) {
            natural::write_run(identifier, out);
        } else {
            out.push(WORD);
            out.extend_from_slice(identifier);
            out.push(END);
        }
    }
    out.push(END);
    Ok(())
}

fn split_at_first(text: &[u8], mark: u8) -> (&[u8], Option<&[u8]>) {
    text.iter().position(|&byte| byte == mark).map_or((text, None), |at| (&text[..at], Some(&text[at + 1..])))
}

fn parts(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'.')
}

fn is_number(part: &[u8]) -> bool {
    !part.is_empty() && part.iter().all(u8::is_ascii_digit)
}
