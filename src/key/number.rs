//! Reads numbers as people write them.

use super::blank;
use super::bytes::split_digits;
use super::decimal::Decimal;
use super::spec::DecimalMark;
use super::traits::{Trait, Traits};
use super::unit::{self, Affix};
use super::value::{Value, ValueKind};
use super::value_error::ValueError;

const MINUS: &[u8] = "−".as_bytes();

/// What may stand between thousands, besides the mark that is not the decimal mark.
const GROUP_MARKS: [&str; 6] = [" ", "\u{a0}", "\u{202f}", "\u{2009}", "'", "’"];

/// A number and how it was written.
#[derive(Clone, Copy, Debug)]
pub(super) struct Number<'a> {
    pub decimal: Decimal<'a>,
    /// Its unit, and what it shows of the decimal mark unless that was known.
    pub traits: Traits,
    /// What follows its `e`.
    pub written_exponent: i64,
}

/// Reads a trimmed value.
#[inline(always)]
pub(super) fn read(value: Value<'_>, stated: Option<DecimalMark>) -> Result<Number<'_>, ValueError> {
    let mark = mark_of(value, stated);
    match read_plain(value, stated) {
        Some((number, _)) => Ok(number),
        None => read_adorned(&Adorned::of(value.bytes), mark).map_err(|fault| blame_encoding(fault, value.bytes, mark)),
    }
}

#[inline(always)]
pub(super) fn mark_of(value: Value<'_>, stated: Option<DecimalMark>) -> Option<DecimalMark> {
    if value.kind == ValueKind::JsonNumber { Some(DecimalMark::Point) } else { stated }
}

/// Reads a trimmed value that is not plain, for `auto`. What could as well be a code is no number here.
pub(super) fn read_unless_code(value: Value<'_>, stated: Option<DecimalMark>) -> Result<Number<'_>, ValueError> {
    let (adorned, mark) = (Adorned::of(value.bytes), mark_of(value, stated));
    if value.kind == ValueKind::Text && adorned.may_be_code() {
        return Err(ValueError::NotNumber);
    }
    read_adorned(&adorned, mark).map_err(|fault| blame_encoding(fault, value.bytes, mark))
}

/// Whether a trimmed value is a number under some decimal mark.
pub(super) fn is_readable(value: Value<'_>) -> bool {
    matches!(read(value, None), Ok(_) | Err(ValueError::AmbiguousComma))
}

/// Whether a value that `auto` takes for text would be money among others like it: `EUR 99`, but not `R5`.
pub(super) fn is_doubtful_money(value: Value<'_>) -> bool {
    let adorned = Adorned::of(value.bytes);
    adorned.affix.is_some_and(|affix| affix.is_code() || affix.is_apart || adorned.has_cents()) && is_readable(value)
}

/// Whether `auto` should try to read a trimmed text as a number. Most words and codes are turned down here.
#[inline]
pub(super) fn can_start(text: &[u8]) -> bool {
    match text {
        [b'0'..=b'9' | b'+' | b'-' | b'.' | b',' | b'(' | b'$' | b'%', ..] => true,
        // A sign, a unit and blanks may come before the digits. C3 to D5 start Latin, Greek and Cyrillic letters.
        [0x80..=0xC2 | 0xD6..=0xFF, ..] => text.iter().take(16).any(u8::is_ascii_digit),
        // After letters, money has a sign among them, as `R$ 5` has, or else a fraction.
        [_, rest @ .., last] if can_end(*last) => {
            rest.iter().take(4).any(|&byte| byte == b'$' || !byte.is_ascii())
                || matches!(rest.iter().rfind(|byte| !byte.is_ascii_digit()), Some(b'.' | b','))
        }
        _ => text.ends_with("–".as_bytes()),
    }
}

/// Whether money that begins with a letter can end in this ASCII character.
#[inline(always)]
pub(super) fn can_end(last: u8) -> bool {
    last.is_ascii_digit() | (last == b')') | (last == b'-')
}

/// The common case, `12` or `-12.50`, and how many digits precede its point.
#[inline(always)]
pub(super) fn read_plain(value: Value<'_>, stated: Option<DecimalMark>) -> Option<(Number<'_>, usize)> {
    let text = value.bytes;
    let negative = text.first() == Some(&b'-');
    let digits = &text[usize::from(negative)..];
    let (whole, rest) = split_digits(digits);
    let fraction = match rest {
        [] if !whole.is_empty() => rest,
        [b'.', fraction @ ..] if !fraction.is_empty() && fraction.iter().all(u8::is_ascii_digit) => fraction,
        _ => return None,
    };
    let traits = plain_traits(whole, fraction, mark_of(value, stated))?;
    Some((
        Number { decimal: Decimal::new(negative, digits, whole.len() as i64), traits, written_exponent: 0 },
        whole.len(),
    ))
}

/// What plain digits show of the decimal mark. None if they have a point, and the mark is known to be the comma.
#[inline(always)]
pub(super) fn plain_traits(whole: &[u8], fraction: &[u8], mark: Option<DecimalMark>) -> Option<Traits> {
    match mark {
        None if fraction.is_empty() => Some(Trait::NoPoint.into()),
        None => Some(point_traits(whole, fraction)),
        Some(DecimalMark::Comma) if !fraction.is_empty() => None,
        Some(_) => Some(Traits::NONE),
    }
}

/// What a decimal point between these digits shows.
#[inline(always)]
fn point_traits(whole: &[u8], fraction: &[u8]) -> Traits {
    let may_group = fraction.len() == 3 && whole.len() <= 3 && matches!(whole, [b'1'..=b'9', ..]);
    Traits::from(Trait::Point) | if may_group { Trait::DoubtfulPoint } else { Trait::SurePoint }
}

/// A text, taken apart into what may stand around a number and the rest.
struct Adorned<'a> {
    negative: bool,
    affix: Option<Affix<'a>>,
    /// It ends as a round price does: `5.-`, `5,–`. The body keeps the mark.
    is_round: bool,
    body: &'a [u8],
}

impl<'a> Adorned<'a> {
    /// Takes off at most one sign and one unit, whichever is outside: `-$5`, `$-5`, `(5 €)`, `5- €`.
    fn of(text: &'a [u8]) -> Self {
        let mut adorned = Self { negative: false, affix: None, is_round: false, body: text };
        adorned.strip_units();
        let text = adorned.body;
        let before_dash = ["-", "−", "–", "--"].into_iter().filter_map(|dash| text.strip_suffix(dash.as_bytes()));
        let round = before_dash.into_iter().find(|rest| matches!(rest, [.., b'0'..=b'9', b'.' | b',']));
        let text = round.unwrap_or(text);
        let (negative, body) = match text {
            [b'(', inner @ .., b')'] => (true, inner),
            _ => strip_sign(text)
                .or_else(|| text.strip_suffix(b"-").or_else(|| text.strip_suffix(MINUS)).map(|rest| (true, rest)))
                .unwrap_or((false, text)),
        };
        adorned = Self { negative, is_round: round.is_some(), body: blank::trim(body), ..adorned };
        if body.len() < text.len() {
            adorned.strip_units();
        }
        adorned
    }

    /// A code may say which currency a sign means, as in `$5 CAD`. Then the code is the unit.
    fn strip_units(&mut self) {
        while !matches!(self.body, [b'0'..=b'9', .., b'0'..=b'9'])
            && let Some((affix, rest)) = unit::strip(self.body)
        {
            self.affix = Some(match self.affix {
                None => affix,
                Some(first) if first.is_word() == affix.is_word() || !first.unit.goes_with(affix.unit) => return,
                Some(first) if first.is_word() => Affix { unit: first.unit, ..affix },
                Some(first) => Affix { unit: affix.unit, ..first },
            });
            self.body = rest;
        }
    }

    fn has_cents(&self) -> bool {
        matches!(self.body, [.., b'.' | b',', b'0'..=b'9', b'0'..=b'9'])
    }

    /// Whether it is like `CAD 101`, `12BBD`, `R10.13` or `2E1000000`.
    fn may_be_code(&self) -> bool {
        let digits_at_end = self.body.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        let before = &self.body[..self.body.len() - digits_at_end];
        let has_fraction = self.is_round || matches!(before, [.., b'.' | b',']);
        let has_long_exponent =
            digits_at_end >= 4 && matches!(before, [.., b'e' | b'E'] | [.., b'e' | b'E', b'+' | b'-']);
        has_long_exponent
            || self.affix.filter(Affix::is_word).is_some_and(|affix| match affix.spelling {
                [_] => !(affix.is_apart && self.has_cents()),
                _ => !has_fraction && (affix.is_leading || !affix.is_apart),
            })
    }
}

fn read_adorned<'a>(adorned: &Adorned<'a>, stated: Option<DecimalMark>) -> Result<Number<'a>, ValueError> {
    let &Adorned { negative, affix, is_round, body } = adorned;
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
        Some([]) => whole_digits > 0 && (point == b'.' || is_round),
        Some(fraction) => fraction.iter().all(u8::is_ascii_digit),
    };
    if !well_formed {
        return Err(ValueError::NotNumber);
    }
    let written_exponent = exponent.map_or(Ok(0), read_exponent)?;
    let mut traits = match mark {
        _ if stated.is_some() => Traits::NONE,
        Some(DecimalMark::Comma) if fraction.is_some() && count_grouped(mantissa, b',').is_some() => {
            return Err(ValueError::AmbiguousComma);
        }
        Some(DecimalMark::Comma) => Trait::Comma.into(),
        Some(DecimalMark::Point) => point_traits(whole, fraction.filter(|_| exponent.is_none()).unwrap_or_default()),
        None => Trait::NoPoint.into(),
    };
    if let Some(Affix { unit, .. }) = affix {
        traits |= Traits::detailed(Trait::Unit, unit.0) | if unit.is_money() { Trait::Money } else { Trait::Unit };
    }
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

/// Bytes of an unknown encoding may be a currency sign, a minus or a blank, so a number among them is not just text.
fn blame_encoding(fault: ValueError, text: &[u8], mark: Option<DecimalMark>) -> ValueError {
    if fault != ValueError::NotNumber || text.is_ascii() || str::from_utf8(text).is_ok() {
        return fault;
    }
    // `z` and `K` are what is left of `zł` and `Kč`.
    let ascii: Vec<u8> = text.iter().copied().filter(|byte| byte.is_ascii() && !b"zK".contains(byte)).collect();
    match read_adorned(&Adorned::of(ascii.trim_ascii()), mark) {
        Err(ValueError::NotNumber) => fault,
        _ => ValueError::NeedsEncoding,
    }
}
