//! Dates and times as keys.
//!
//! ```text
//! 5 bytes   twice the seconds since shortly before the year 1, in UTC; plus 1 if a fraction follows
//! 4 bytes   the nanoseconds, unless they are 0
//! ```

use jiff::SignedDuration;
use jiff::civil::Date;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone, TimeZoneDatabase};

use super::value_error::ValueError;
use super::{Traits, date};
use crate::error::text::{nearest, quoted};

const FIRST_DAY: Date = Date::constant(1, 1, 1);

/// Keeps the first byte above a null's, whatever the offset.
const BIAS: i64 = 1 << 32;

/// A date and time as written. jiff's own instants end before 9999-12-31, which often stands for "no end".
#[derive(Clone, Copy, Debug)]
pub(super) struct Moment {
    pub date: Date,
    /// Since midnight; a whole day for `24:00`.
    pub seconds: i32,
    /// A second or more within a leap second.
    pub nanoseconds: u32,
    /// Seconds ahead of UTC.
    pub offset: Option<i32>,
    /// Whether it names a reading of the clock on a known day, rather than leaving parts out.
    pub complete: bool,
}

impl Moment {
    pub(super) fn start_of(date: Date) -> Self {
        Self { date, seconds: 0, nanoseconds: 0, offset: None, complete: false }
    }

    /// What it shows when no zone is stated.
    pub(super) fn traits(&self) -> Traits {
        if self.offset.is_some() { Traits::OFFSET } else { Traits::LOCAL }
    }

    #[inline]
    pub(super) fn write(&self, zone: Option<&TimeZone>, out: &mut Vec<u8>) -> Result<Traits, ValueError> {
        let offset = match (self.offset, zone) {
            (Some(offset), _) => offset,
            (None, Some(zone)) => self.offset_in(zone)?.seconds(),
            (None, None) => 0,
        };
        let seconds = BIAS + self.date.duration_since(FIRST_DAY).as_secs() + i64::from(self.seconds - offset);
        out.extend_from_slice(&(2 * seconds + i64::from(self.nanoseconds != 0)).to_be_bytes()[3..]);
        if self.nanoseconds != 0 {
            out.extend_from_slice(&self.nanoseconds.to_be_bytes());
        }
        Ok(if zone.is_some() { Traits::NONE } else { self.traits() })
    }

    fn offset_in(&self, zone: &TimeZone) -> Result<Offset, ValueError> {
        let local = self.date.at(0, 0, 0, 0).saturating_add(SignedDuration::from_secs(self.seconds.into()));
        match zone.to_ambiguous_timestamp(local).offset() {
            AmbiguousOffset::Unambiguous { offset } => Ok(offset),
            AmbiguousOffset::Gap { .. } if self.complete => Err(ValueError::SkippedTime),
            AmbiguousOffset::Fold { .. } if self.complete => Err(ValueError::RepeatedTime),
            // Some zones change their clocks at midnight. The day still has one first instant.
            AmbiguousOffset::Gap { before, .. } | AmbiguousOffset::Fold { before, .. } => Ok(before),
        }
    }
}

/// A fixed offset, or a zone from the rules built into the program, so that every machine agrees.
pub(super) fn find_zone(name: &str) -> Result<TimeZone, String> {
    if let Some(offset) = date::read_offset(name.as_bytes()).and_then(|seconds| Offset::from_seconds(seconds).ok()) {
        return Ok(TimeZone::fixed(offset));
    }
    let zones = TimeZoneDatabase::bundled();
    zones.get(name).ok().filter(|zone| !zone.is_unknown()).ok_or_else(|| {
        let names: Vec<_> = zones.available().collect();
        let by_city = names
            .iter()
            .map(|known| known.as_str())
            .find(|known| known.rsplit_once('/').is_some_and(|(_, city)| city.eq_ignore_ascii_case(name)));
        let like = by_city.or_else(|| nearest(name, names.iter().map(|known| known.as_str()), 1).pop());
        format!(
            "{} is not a time zone; write a name such as {}, or an offset such as +01:00",
            quoted(name),
            like.unwrap_or("UTC")
        )
    })
}
