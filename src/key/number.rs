//! Reads numbers as people write them.

use super::decimal::Decimal;
use super::value_error::ValueError;
use super::{DecimalMark, Traits, Value, ValueKind, blank, split_digits};

const MINUS: &[u8] = "−".as_bytes();

/// What may stand between thousands, besides the mark that is not the decimal mark.
const GROUP_MARKS: [&str; 6] = [" ", "\u{a0}", "\u{202f}", "\u{2009}", "'", "’"];

/// A number and how it was written.
#[derive(Clone, Copy, Debug)]
pub(super) struct Number<'a> {
    pub decimal: Decimal<'a>,
    /// The decimal mark that it shows, unless that was known.
    pub traits: Traits,
    /// What follows its `e`.
    pub written_exponent: i64,
}

/// Reads a trimmed value.
#[inline(always)]
pub(super) fn read(value: Value<'_>, stated: Option<DecimalMark>) -> Result<Number<'_>, ValueError> {
    let mark = mark_of(value, stated);
    match read_plain(value, stated) {
        Some(number) => Ok(number),
        None => read_adorned(value.bytes, mark).map_err(|fault| blame_encoding(fault, value.bytes, mark)),
    }
}

#[inline(always)]
fn mark_of(value: Value<'_>, stated: Option<DecimalMark>) -> Option<DecimalMark> {
    if value.kind == ValueKind::JsonNumber { Some(DecimalMark::Point) } else { stated }
}

/// Whether a number can start with this byte.
#[inline]
pub(super) fn can_start(byte: u8) -> bool {
    matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.' | b',' | b'(' | b'$' | b'%' | 0x80..)
}

/// The common case: `12`, `-12.50`.
#[inline(always)]
pub(super) fn read_plain(value: Value<'_>, stated: Option<DecimalMark>) -> Option<Number<'_>> {
    let (text, mark) = (value.bytes, mark_of(value, stated));
    let negative = text.first() == Some(&b'-');
    let digits = &text[usize::from(negative)..];
    let (whole, rest) = split_digits(digits);
    let traits = match rest {
        [] if !whole.is_empty() => Traits::NONE,
        [b'.', fraction @ ..] if !fraction.is_empty() && fraction.iter().all(u8::is_ascii_digit) => match mark {
            None => Traits::POINT,
            Some(DecimalMark::Point) => Traits::NONE,
            Some(DecimalMark::Comma) => return None,
        },
        _ => return None,
    };
    Some(Number { decimal: Decimal::new(negative, digits, whole.len() as i64), traits, written_exponent: 0 })
}

fn read_adorned(text: &[u8], stated: Option<DecimalMark>) -> Result<Number<'_>, ValueError> {
    let (negative, body) = strip_sign_and_unit(text);
    let (mantissa, exponent) = match body.iter().position(u8::is_ascii_alphabetic) {
        Some(at) if body[at].eq_ignore_ascii_case(&b'e') => (&body[..at], Some(&body[at + 1..])),
        Some(_) => return Err(ValueError::NotNumber),
        None => (body, None),
    };
    let mark = stated.or_else(|| shown_mark(mantissa));
    let (point, group) = if mark == Some(DecimalMark::Comma) { (b',', b'.') } else { (b'.', b',') };
    let (whole, fraction) = match mantissa.iter().position(|&byte| byte == point) {
        Some(at) => (&mantissa[..at], Some(&mantissa[at + 1..])),
        None => (mantissa, None),
    };
    let whole_digits = count_grouped(whole, group).ok_or(ValueError::NotNumber)?;
    let well_formed = match fraction {
        None => whole_digits > 0,
        // `5.` is a number, but `5.-` and `5,-` are round prices, not negative ones.
        Some([]) => whole_digits > 0 && point == b'.' && !text.windows(2).any(|pair| pair == b".-"),
        Some(fraction) => fraction.iter().all(u8::is_ascii_digit),
    };
    if !well_formed {
        return Err(ValueError::NotNumber);
    }
    let written_exponent = exponent.map_or(Ok(0), read_exponent)?;
    let traits = match mark {
        _ if stated.is_some() => Traits::NONE,
        Some(DecimalMark::Comma) if fraction.is_some() && count_grouped(mantissa, b',').is_some() => {
            return Err(ValueError::AmbiguousComma);
        }
        Some(DecimalMark::Comma) => Traits::COMMA,
        Some(DecimalMark::Point) => Traits::POINT,
        None => Traits::NONE,
    };
    let decimal = Decimal::new(negative, mantissa, whole_digits as i64 + written_exponent);
    Ok(Number { decimal, traits, written_exponent })
}

/// The last mark is the decimal mark, unless it repeats: then it groups, and the other one is.
fn shown_mark(mantissa: &[u8]) -> Option<DecimalMark> {
    let at = mantissa.iter().rposition(|byte| matches!(byte, b'.' | b','))?;
    let groups = mantissa[..at].contains(&mantissa[at]);
    Some(if (mantissa[at] == b'.') != groups { DecimalMark::Point } else { DecimalMark::Comma })
}

/// How many digits `whole` has, if it is bare digits or rightly grouped: in threes, or as India does (`12,34,567`).
fn count_grouped(whole: &[u8], mark: u8) -> Option<usize> {
    let (first, mut rest) = split_digits(whole);
    if rest.is_empty() {
        return Some(first.len());
    }
    let separator = &rest[..rest.iter().position(u8::is_ascii_digit)?];
    let known = separator == [mark] || GROUP_MARKS.iter().any(|known| known.as_bytes() == separator);
    if !known || !matches!(first, [b'1'..=b'9', ..]) {
        return None;
    }
    let (mut count, mut in_threes, mut in_twos) =
        (first.len(), first.len() <= 3, first.len() <= 2 && separator == b",");
    while !rest.is_empty() {
        let group;
        (group, rest) = split_digits(rest.strip_prefix(separator)?);
        count += group.len();
        in_threes &= group.len() == 3;
        in_twos &= group.len() == if rest.is_empty() { 3 } else { 2 };
    }
    (in_threes || in_twos).then_some(count)
}

fn read_exponent(text: &[u8]) -> Result<i64, ValueError> {
    let (negative, digits) = strip_sign(text).unwrap_or((false, text));
    if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
        return Err(ValueError::NotNumber);
    }
    if digits.iter().skip_while(|&&digit| digit == b'0').count() > 18 {
        return Err(ValueError::HugeExponent);
    }
    let size = digits.iter().fold(0, |size, digit| 10 * size + i64::from(digit - b'0'));
    Ok(if negative { -size } else { size })
}

/// Whether a leading sign is a minus, and what follows it.
pub(super) fn strip_sign(text: &[u8]) -> Option<(bool, &[u8])> {
    match text {
        [sign @ (b'+' | b'-'), rest @ ..] => Some((*sign == b'-', rest)),
        _ => text.strip_prefix(MINUS).map(|rest| (true, rest)),
    }
}

/// Takes off at most one sign and one unit, whichever is outside: `-$5`, `$-5`, `(5 €)`, `5- €`.
fn strip_sign_and_unit(text: &[u8]) -> (bool, &[u8]) {
    let outer = strip_unit(text);
    let text = outer.unwrap_or(text);
    let (negative, text) = match text {
        [b'(', inner @ .., b')'] => (true, blank::trim(inner)),
        _ => strip_sign(text)
            .or_else(|| text.strip_suffix(b"-").or_else(|| text.strip_suffix(MINUS)).map(|rest| (true, rest)))
            .unwrap_or((false, text)),
    };
    (negative, if outer.is_some() { text } else { strip_unit(text).unwrap_or(text) })
}

/// `text` without the currency sign or `%` at one of its ends.
fn strip_unit(text: &[u8]) -> Option<&[u8]> {
    let rest = match text {
        [b'$' | b'%', rest @ ..] | [rest @ .., b'$' | b'%'] => rest,
        [0x80..=0xFF, ..] | [.., 0x80..=0xFF] => {
            let text = str::from_utf8(text).ok()?;
            text.strip_prefix(is_currency).or_else(|| text.strip_suffix(is_currency))?.as_bytes()
        }
        _ => return None,
    };
    Some(blank::trim(rest))
}

fn is_currency(character: char) -> bool {
    matches!(character, '¢'..='¥' | '\u{20a0}'..='\u{20cf}' | '֏' | '\u{60b}' | '৳' | '฿' | '៛' | '\u{fdfc}')
        || matches!(character, '＄' | '￠' | '￡' | '￥' | '￦')
}

/// Bytes of an unknown encoding may be a currency sign, a minus or a blank, so a number among them is not just text.
fn blame_encoding(fault: ValueError, text: &[u8], mark: Option<DecimalMark>) -> ValueError {
    let has_words = || text.iter().any(|byte| byte.is_ascii_alphabetic() && !byte.eq_ignore_ascii_case(&b'e'));
    if fault != ValueError::NotNumber || text.is_ascii() || has_words() || str::from_utf8(text).is_ok() {
        return fault;
    }
    let ascii: Vec<u8> = text.iter().copied().filter(u8::is_ascii).collect();
    match read_adorned(ascii.trim_ascii(), mark) {
        Err(ValueError::NotNumber) => fault,
        _ => ValueError::NeedsEncoding,
    }
}
