//! Reads the digits of a clock, for dates and for times alone.

use super::bytes::split_digits;

pub(super) const NANOSECONDS: u32 = 1_000_000_000;

/// The parts as written, not yet known to be in range.
#[derive(Clone, Copy)]
pub(super) struct ClockReading {
    pub hour: i32,
    pub minute: Option<i32>,
    pub second: Option<i32>,
    pub nanoseconds: u32,
    /// What `AM` or `PM` says.
    pub is_afternoon: Option<bool>,
}

impl ClockReading {
    /// The hour without `AM` or `PM`, or `None` if it cannot have one.
    #[inline]
    pub(super) fn hour_of_day(&self) -> Option<i32> {
        match self.is_afternoon {
            Some(is_afternoon) => (1..=12).contains(&self.hour).then(|| self.hour % 12 + 12 * i32::from(is_afternoon)),
            None => Some(self.hour),
        }
    }
}

/// Reads `9:05`, `09:05:30.25`, `9:05 PM` or `9 PM`, and gives what follows.
#[inline(always)]
pub(super) fn read(text: &[u8], most_hour_digits: usize) -> Option<(ClockReading, &[u8])> {
    let (hour, rest) = split_digits(text);
    if !(1..=most_hour_digits).contains(&hour.len()) {
        return None;
    }
    let (minute, rest) = after_colon(rest);
    let (second, rest) = after_colon(rest);
    let (nanoseconds, rest) = if second.is_some() { fraction(rest) } else { (0, rest) };
    let (is_afternoon, rest) = meridiem(rest);
    let reading = ClockReading { hour: value(hour), minute, second, nanoseconds, is_afternoon };
    (minute.is_some() || is_afternoon.is_some()).then_some((reading, rest))
}

/// The value of up to nine digits.
#[inline]
pub(super) fn value(digits: &[u8]) -> i32 {
    digits.iter().fold(0, |sum, digit| 10 * sum + i32::from(digit - b'0'))
}

#[inline]
pub(super) fn pair(tens: u8, ones: u8) -> Option<i32> {
    (tens.is_ascii_digit() && ones.is_ascii_digit()).then(|| i32::from(10 * (tens - b'0') + (ones - b'0')))
}

#[inline]
fn after_colon(text: &[u8]) -> (Option<i32>, &[u8]) {
    match *text {
        [b':', tens, ones, ref rest @ ..] if let Some(part) = pair(tens, ones) => (Some(part), rest),
        _ => (None, text),
    }
}

/// The nanoseconds of any fraction that `text` starts with, and the rest.
#[inline]
pub(super) fn fraction(text: &[u8]) -> (u32, &[u8]) {
    let [b'.' | b',', b'0'..=b'9', ..] = text else { return (0, text) };
    let (digits, rest) = split_digits(&text[1..]);
    ((0..9).fold(0, |sum, place| 10 * sum + digits.get(place).map_or(0, |digit| u32::from(digit - b'0'))), rest)
}

#[inline]
fn meridiem(text: &[u8]) -> (Option<bool>, &[u8]) {
    let word = text.strip_prefix("\u{202f}".as_bytes()).or_else(|| text.strip_prefix("\u{a0}".as_bytes()));
    match word.unwrap_or(text).trim_ascii_start() {
        [half @ (b'a' | b'A' | b'p' | b'P'), b'm' | b'M', rest @ ..]
        | [half @ (b'a' | b'A' | b'p' | b'P'), b'.', b'm' | b'M', b'.', rest @ ..]
            if matches!(rest, [] | [b' ', ..]) =>
        {
            (Some(half.eq_ignore_ascii_case(&b'p')), rest)
        }
        _ => (None, text),
    }
}
