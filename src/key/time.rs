//! Times of day and durations: `9:05`, `2:30 PM`, `24:04:00`, `-0:30`, `PT1H30M`. Their keys are those of instants.

use super::bytes::split_digits;
use super::clock::{self, ClockReading, NANOSECONDS};
use super::traits::{Trait, Traits};
use super::value_error::ValueError;
use super::{instant, offset};

/// The most digits in the hours, or in any part of an ISO duration.
const WIDEST_PART: usize = 7;

/// Keeps the longest negative duration above zero.
const BIAS: i64 = 1 << 38;

#[derive(Clone, Copy, Debug)]
pub(super) struct Time {
    seconds: i64,
    nanoseconds: u32,
    pub traits: Traits,
}

impl Time {
    pub(super) fn write(&self, out: &mut Vec<u8>) {
        instant::write_seconds(BIAS + self.seconds, self.nanoseconds, out);
    }

    fn negated(self) -> Self {
        let borrow = i64::from(self.nanoseconds > 0);
        Self { seconds: -self.seconds - borrow, nanoseconds: (NANOSECONDS - self.nanoseconds) % NANOSECONDS, ..self }
    }
}

/// Whether `text` starts like a time, after any sign. Most texts are turned down here.
#[inline]
pub(super) fn can_start(text: &[u8]) -> bool {
    let (digits, rest) = split_digits(text.strip_prefix(b"-").or_else(|| text.strip_prefix(b"+")).unwrap_or(text));
    !digits.is_empty() && (rest.first() == Some(&b':') || (digits.len() <= 2 && rest.len() <= 7))
}

/// Reads a trimmed value. `is_stated` says that the key's type is `time`.
pub(super) fn read(text: &[u8], is_stated: bool) -> Result<Time, ValueError> {
    let (sign, unsigned) = match text {
        [sign @ (b'-' | b'+'), rest @ ..] => (Some(*sign), rest),
        _ => (None, text),
    };
    let time = match unsigned {
        [b'P', ..] if is_stated => read_iso_duration(unsigned),
        _ => read_clock(unsigned, sign.is_some(), is_stated),
    };
    time.map(|time| if sign == Some(b'-') { time.negated() } else { time }).ok_or(ValueError::NotTime)
}

fn read_clock(text: &[u8], is_signed: bool, is_stated: bool) -> Option<Time> {
    let (reading, rest) = clock::read(text, WIDEST_PART)?;
    let ClockReading { hour, minute, second, nanoseconds, .. } = reading;
    if let (Some(second @ 0..60), None, [b'.' | b',', ..]) = (minute, second, rest) {
        let (nanoseconds, []) = clock::fraction(rest) else { return None };
        let seconds = i64::from(hour) * 60 + i64::from(second);
        return Some(Time { seconds, nanoseconds, traits: Traits::from(Trait::Local) | Trait::NoHours });
    }
    let mut traits = match (reading.is_afternoon, second) {
        (Some(_), _) if is_signed => return None,
        (None, None) => Trait::TwoParts.into(),
        (None, Some(_)) if !is_stated => Trait::ThreeParts.into(),
        _ => Traits::NONE,
    };
    let (minute, second) = (minute.unwrap_or(0), second.unwrap_or(0));
    // `10:00-11:00` is a span, so only a time with seconds may have an offset without a letter.
    let offset = match rest.trim_ascii_start() {
        [] => None,
        [b'-', ..] if reading.second.is_none() => return None,
        zone => Some(offset::read(zone).filter(|_| !is_signed && hour <= 24)?),
    };
    traits |= if offset.is_some() { Trait::Offset } else { Trait::Local };
    let seconds = i64::from(reading.hour_of_day()?) * 3600 + i64::from(minute * 60 + second - offset.unwrap_or(0));
    (minute < 60 && second < 60).then_some(Time { seconds, nanoseconds, traits })
}

/// Reads an ISO 8601 duration of days or less. Months and years have no fixed length.
pub(super) fn read_iso_duration(text: &[u8]) -> Option<Time> {
    let span = jiff::fmt::temporal::SpanParser::new().parse_span(text).ok()?;
    let duration = span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok()?;
    let (seconds, nanoseconds) = (duration.as_secs(), duration.subsec_nanos().unsigned_abs());
    (seconds < BIAS / 2).then_some(Time { seconds, nanoseconds, traits: Trait::Local.into() })
}
