//! The keys of short, plain numbers and texts, made with vectors. They are what [`Encoder::encode`] would write.
//!
//! Lengths and digits cannot be predicted, so this has no loop over them. It reads and writes a fixed number of bytes.
//!
//! [`Encoder::encode`]: super::Encoder::encode

use wide::{i16x8, u8x16};

use super::bytes::ESCAPE;
use super::decimal::{self, ZERO};
use super::spec::DecimalMark;
use super::traits::{Trait, Traits};
use super::value::{Value, ValueKind};
use super::{date, fractions, number};
use crate::machine::find_in_32;

const LONGEST_NUMBER: usize = 15;
const LONGEST_TEXT: usize = 31;

/// A value at the start of bytes that may all be read.
#[derive(Clone, Copy)]
pub(crate) struct Padded<'a> {
    bytes: &'a [u8; 48],
    length: usize,
}

impl<'a> Padded<'a> {
    /// The first `length` of `bytes`, if they are few, and enough others follow.
    #[inline(always)]
    pub(crate) fn new(bytes: &'a [u8], length: usize) -> Option<Self> {
        Some(Self { bytes: bytes.first_chunk()?, length }).filter(|_| (1..=LONGEST_TEXT).contains(&length))
    }

    #[inline(always)]
    pub(crate) fn text(self) -> &'a [u8] {
        &self.bytes[..self.length]
    }

    #[inline(always)]
    fn first(self) -> u8 {
        self.bytes[0]
    }

    #[inline(always)]
    fn last(self) -> u8 {
        self.bytes[(self.length - 1) % 32]
    }

    #[inline(always)]
    fn vector(self, at: usize) -> u8x16 {
        vector(&self.bytes[at % 32..])
    }

    /// A bit for each byte of the value that passes `test`.
    #[inline(always)]
    fn find(self, test: impl Fn(u8x16) -> u8x16) -> u32 {
        self.bytes.first_chunk().map_or(0, |bytes| find_in_32(bytes, test)) & ((1 << self.length) - 1)
    }
}

#[inline(always)]
fn vector(bytes: &[u8]) -> u8x16 {
    u8x16::from_array(bytes.first_chunk().copied().unwrap_or_default())
}

/// Ones in the first `count` bytes, of up to 32, from the byte `at` on.
#[inline(always)]
fn ones(count: usize, at: usize) -> u8x16 {
    static EDGE: [[u8; 32]; 2] = [[0xFF; 32], [0; 32]];
    vector(&EDGE.as_flattened()[32 - count % 32 + at..])
}

#[inline(always)]
fn is(bytes: u8x16, byte: u8) -> u8x16 {
    bytes.simd_eq(u8x16::splat(byte))
}

/// Which short values a key takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum ShortType {
    /// Each value needs more steps than its type's.
    #[default]
    None,
    Number,
    Integer,
    Text,
    /// With whether its texts compare by code point.
    Auto {
        takes_texts: bool,
    },
    Label,
}

/// What of an encoder's settings matters to short values.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ShortEncoder {
    pub(super) short_type: ShortType,
    /// What each byte of an ascending key is xored with.
    pub(super) flip: u8,
    pub(super) decimal: Option<DecimalMark>,
    /// A bit for each length that a null text may have.
    pub(super) null_lengths: u32,
    /// What every valid value shows.
    pub(super) traits: Traits,
}

impl ShortEncoder {
    /// Appends the key of a text or number and gives its traits, if it is of the commonest kinds.
    #[inline(always)]
    pub fn encode(
        &self,
        value: Padded<'_>,
        kind: ValueKind,
        is_null: impl Fn(&[u8]) -> bool,
        out: &mut Vec<u8>,
    ) -> Option<Traits> {
        if self.null_lengths >> value.length & 1 != 0 && is_null(value.text()) {
            return None;
        }
        let traits = match self.short_type {
            ShortType::Auto { takes_texts } if value.first() > b'9' => {
                (takes_texts && is_bare(value) && value.first().is_ascii_alphabetic() && is_word(value))
                    .then_some(())?;
                write_text(value, self.flip, out);
                Traits::from(Trait::Text) | Trait::Unexamined
            }
            ShortType::Auto { .. } | ShortType::Number | ShortType::Integer => self.encode_number(value, kind, out)?,
            ShortType::Text if is_bare(value) => {
                write_text(value, self.flip, out);
                Traits::NONE
            }
            ShortType::Label if has_bare_ends(value) && value.find(|bytes| is(bytes, b'.')) == 0 => {
                write_label(value, out);
                Traits::NONE
            }
            _ => return None,
        };
        Some(traits | self.traits)
    }

    #[inline(always)]
    fn encode_number(&self, value: Padded<'_>, kind: ValueKind, out: &mut Vec<u8>) -> Option<Traits> {
        let (number, is_auto) = (ShortNumber::read(value)?, matches!(self.short_type, ShortType::Auto { .. }));
        let mark = number::mark_of(Value { kind, bytes: &[] }, self.decimal);
        // Whole numbers take a branch of their own, in which most of the work on a point falls away.
        if number.point == value.length {
            number.write::<false>(self.flip, out);
            return Some(with_auto(is_auto, number::plain_traits(&[], &[], mark)?, || Traits::NONE));
        }
        let (whole, fraction) = value.text().split_at(number.point);
        let traits = number::plain_traits(&whole[usize::from(number.negative)..], &fraction[1..], mark)?;
        (self.short_type != ShortType::Integer).then_some(())?;
        number.write::<true>(self.flip, out);
        let as_version = || if number.negative { Traits::NONE } else { fractions::traits(value.text(), whole.len()) };
        Some(with_auto(is_auto, traits, as_version))
    }
}

/// Adds what `auto` notes of a plain number to what that shows of the decimal mark.
#[inline(always)]
pub(super) fn with_auto(is_auto: bool, traits: Traits, as_version: impl FnOnce() -> Traits) -> Traits {
    if !is_auto {
        return traits;
    }
    traits | Trait::Number | Trait::Unexamined | if traits.has(Trait::Point) { as_version() } else { Traits::NONE }
}

/// Digits, perhaps with a minus before them and a point between them.
#[derive(Clone, Copy)]
struct ShortNumber<'a> {
    value: Padded<'a>,
    negative: bool,
    /// The offset of the point, or else the length.
    point: usize,
    /// A bit for each digit that is not 0.
    significant: u32,
}

impl<'a> ShortNumber<'a> {
    #[inline(always)]
    fn read(value: Padded<'a>) -> Option<Self> {
        let (bytes, negative, end) = (value.vector(0), value.first() == b'-', 1 << value.length);
        let (values, first) = (bytes - u8x16::splat(b'0'), 1 << u32::from(negative));
        let digits = values.min(u8x16::splat(9)).simd_eq(values).to_bitmask() & (end - 1);
        let point = (is(bytes, b'.').to_bitmask() | end).trailing_zeros();
        let outer = first | end >> 1;
        let is_plain = (digits | 1 << point | end == (end - first) | end) & (digits & outer == outer);
        let significant = digits & !is(bytes, b'0').to_bitmask();
        (is_plain & (value.length <= LONGEST_NUMBER)).then_some(Self {
            value,
            negative,
            point: point as usize,
            significant,
        })
    }

    /// Appends its key, with each byte xored with `flip`.
    #[inline(always)]
    fn write<const HAS_POINT: bool>(self, flip: u8, out: &mut Vec<u8>) {
        let Self { value, negative, point, significant } = self;
        if significant == 0 {
            return out.push(ZERO ^ flip);
        }
        let (first, last) = (significant.trailing_zeros() as usize, significant.ilog2() as usize);
        let count = last + 1 - first - usize::from(HAS_POINT & (first < point) & (point < last));
        // The digits after the point move up to those before it.
        let unmoved = ones(point.wrapping_sub(first).min(16), 0);
        let digits = if HAS_POINT {
            value.vector(first) & unmoved | value.vector(first + 1) & !unmoved
        } else {
            value.vector(first)
        };
        let digits = digits & ones(count, 0);
        let pairs: i16x8 = wide::bytemuck::cast(digits & u8x16::splat(0x0F));
        let pairs = (pairs & i16x8::splat(0xFF)) * i16x8::splat(20) + (pairs >> 8) * i16x8::splat(2);
        let length = count.div_ceil(2);
        let flip = flip ^ if negative { 0xFF } else { 0 };
        let key = (u8x16::narrow_i16x8(pairs, pairs) - ones(length - 1, 0)) ^ u8x16::splat(flip);
        let exponent = point as i64 - first as i64 + i64::from(HAS_POINT & (first > point));
        let (start, mut bytes) = (out.len(), [decimal::short_exponent(exponent) ^ flip; 9]);
        bytes[1..].copy_from_slice(&key.to_array()[..8]);
        out.extend_from_slice(&bytes);
        out.truncate(start + 1 + length);
    }
}

/// Whether a text has no blank at either end, and no byte that its key escapes.
#[inline(always)]
fn is_bare(value: Padded<'_>) -> bool {
    let escaped = value.find(|bytes| bytes.min(u8x16::splat(ESCAPE)).simd_eq(bytes));
    has_bare_ends(value) && escaped == 0
}

#[inline(always)]
fn has_bare_ends(value: Padded<'_>) -> bool {
    value.first().is_ascii_graphic() && value.last().is_ascii_graphic()
}

/// Appends the key of an id that needs no trimming, and has no fraction to drop.
#[inline(always)]
fn write_label(value: Padded<'_>, out: &mut Vec<u8>) {
    let start = out.len();
    out.push(value.length as u8);
    out.extend_from_slice(&value.bytes[..32]);
    out.truncate(start + 1 + value.length);
}

/// Whether `auto` is sure to take a bare value that begins with a letter for text.
#[inline(always)]
fn is_word(value: Padded<'_>) -> bool {
    // Money has one of these, or a byte outside ASCII, whose high bit counts as found.
    let signs = value.find(|bytes| is(bytes, b'$') | is(bytes, b'.') | is(bytes, b',') | bytes);
    !((signs != 0) & number::can_end(value.last()) | date::can_start(value.text()))
}

/// Appends the key by code point of a bare text, with each byte xored with `flip`.
#[inline(always)]
fn write_text(value: Padded<'_>, flip: u8, out: &mut Vec<u8>) {
    let start = out.len();
    // The byte that ends a text is 0.
    let key = [0, 16].map(|at| ((value.vector(at) & ones(value.length, at)) ^ u8x16::splat(flip)).to_array());
    out.extend_from_slice(key.as_flattened());
    out.truncate(start + value.length + 1);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::key::spec::{Direction, Invalid};
    use crate::key::{Encoder, FieldSpec, KeyType, NullTexts};

    #[test]
    fn short_keys_are_those_of_the_general_path() {
        let typed = |key_type| FieldSpec { key_type: Some(key_type), ..FieldSpec::default() };
        let specs = [
            FieldSpec::default(),
            FieldSpec { direction: Direction::Descending, invalid: Invalid::Null, ..typed(KeyType::Number) },
            FieldSpec { direction: Direction::Descending, ..FieldSpec::default() },
            FieldSpec { decimal: Some(DecimalMark::Comma), ..FieldSpec::default() },
            FieldSpec { decimal: Some(DecimalMark::Point), ..FieldSpec::default() },
            FieldSpec { ignore_case: true, ..FieldSpec::default() },
            typed(KeyType::Integer),
            typed(KeyType::Text),
            typed(KeyType::Natural),
        ];
        let nulls = NullTexts::new(&["0".to_owned(), "R".to_owned()]);
        let encoders = specs.map(|spec| Encoder::new(spec, &nulls).unwrap());
        let encoders: Vec<_> = encoders.into_iter().chain([Encoder::label(vec!["1".to_owned()])]).collect();
        let digits = ["0", "0", "0", "1", "5", "9", "20", "3071", ".", "-"];
        let words = ["EUR", "R", "$", " ", "May", "1", "2024", ".", ",", "-", ")", "é", "–", "\u{1}", "50", "Acme"];
        let (mut random, mut taken) = (1_u64, 0);
        let mut below = |limit: usize| {
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (random >> 33) as usize % limit
        };
        for round in 0..40_000 {
            let parts = if round % 2 == 0 { &digits[..] } else { &words };
            let text: String = (0..=below(13)).map(|_| parts[below(parts.len())]).collect();
            let padded = format!("{text}{}", parts[below(parts.len())].repeat(48));
            let Some(value) = Padded::new(padded.as_bytes(), text.len()) else { continue };
            let kind = if round % 6 == 0 { ValueKind::JsonNumber } else { ValueKind::Text };
            for encoder in &encoders {
                let (mut short, mut general) = (Vec::new(), Vec::new());
                if let Some(traits) = encoder.encode_short(value, kind, &mut short) {
                    assert_eq!(
                        encoder.encode(Value { kind, bytes: text.as_bytes() }, &mut general),
                        Ok(traits),
                        "{text}"
                    );
                    taken += 1;
                }
                assert_eq!(short, general, "{text} as {:?}", encoder.spec());
            }
        }
        assert!(taken > 50_000, "{taken}");
    }
}
