//! Dates and times as keys.
//!
//! ```text
//! 5 bytes   twice the seconds since shortly before the year 1, in UTC; plus 1 if a fraction follows
//! 4 bytes   the nanoseconds, unless they are 0
//! ```

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime};
use jiff::tz::{AmbiguousOffset, Offset, TimeZone, TimeZoneDatabase};

use super::offset;
use super::settings::SettingProblem;
use super::traits::{Trait, Traits};
use super::value_error::ValueError;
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
    /// A name such as `CEST` in place of an offset, filled up with zeros. Only a stated zone says what it means.
    pub abbreviation: [u8; 4],
    /// Whether it names a reading of the clock on a known day, rather than leaving parts out.
    pub complete: bool,
}

impl Moment {
    pub(super) fn start_of(date: Date) -> Self {
        Self { date, seconds: 0, nanoseconds: 0, offset: None, abbreviation: [0; 4], complete: false }
    }

    /// What it shows when no zone is stated.
    pub(super) fn traits(&self) -> Traits {
        if self.offset.is_some() { Trait::Offset } else { Trait::Local }.into()
    }

    #[inline]
    pub(super) fn write(&self, zone: Option<&TimeZone>, out: &mut Vec<u8>) -> Result<Traits, ValueError> {
        let offset = match (self.offset, zone) {
            (Some(offset), _) => offset,
            (None, _) if self.is_abbreviated() => {
                self.offset_of_abbreviation(zone).ok_or(ValueError::ZoneAbbreviation)?
            }
            (None, Some(zone)) => self.offset_in(zone)?.seconds(),
            (None, None) => 0,
        };
        let seconds = BIAS + self.date.duration_since(FIRST_DAY).as_secs() + i64::from(self.seconds - offset);
        write_seconds(seconds, self.nanoseconds, out);
        Ok(if zone.is_some() { Traits::NONE } else { self.traits() })
    }

    pub(super) fn is_abbreviated(&self) -> bool {
        self.abbreviation[0] != 0
    }

    fn local(&self) -> DateTime {
        self.date.at(0, 0, 0, 0).saturating_add(SignedDuration::from_secs(self.seconds.into()))
    }

    /// The seconds ahead of UTC, if the zone's clocks showed this time under this name.
    #[cold]
    fn offset_of_abbreviation(&self, zone: Option<&TimeZone>) -> Option<i32> {
        let (zone, name) = (zone?, self.abbreviation.strip_suffix(&[0]).unwrap_or(&self.abbreviation));
        let readings = zone.to_ambiguous_timestamp(self.local());
        let mut offsets =
            [readings.earlier(), readings.later()].into_iter().flatten().map(|instant| zone.to_offset_info(instant));
        offsets.find(|offset| offset.abbreviation().as_bytes() == name).map(|offset| offset.offset().seconds())
    }

    fn offset_in(&self, zone: &TimeZone) -> Result<Offset, ValueError> {
        match zone.to_ambiguous_timestamp(self.local()).offset() {
            AmbiguousOffset::Unambiguous { offset } => Ok(offset),
            AmbiguousOffset::Gap { .. } if self.complete => Err(ValueError::SkippedTime),
            AmbiguousOffset::Fold { .. } if self.complete => Err(ValueError::RepeatedTime),
            // Some zones change their clocks at midnight. The day still has one first instant.
            AmbiguousOffset::Gap { before, .. } | AmbiguousOffset::Fold { before, .. } => Ok(before),
        }
    }
}

#[inline(always)]
pub(super) fn write_seconds(seconds: i64, nanoseconds: u32, out: &mut Vec<u8>) {
    out.extend_from_slice(&(2 * seconds + i64::from(nanoseconds != 0)).to_be_bytes()[3..]);
    if nanoseconds != 0 {
        out.extend_from_slice(&nanoseconds.to_be_bytes());
    }
}

/// A fixed offset, or a zone from the rules built into the program, so that every machine agrees.
pub(super) fn find_zone(name: &str) -> Result<TimeZone, SettingProblem> {
    if let Some(offset) = offset::read(name.as_bytes()).and_then(|seconds| Offset::from_seconds(seconds).ok()) {
        return Ok(TimeZone::fixed(offset));
    }
    let zones = TimeZoneDatabase::bundled();
    zones.get(name).ok().filter(|zone| !zone.is_unknown()).ok_or_else(|| {
        let mend = as_offset(name).map(|offset| format!("write {offset}")).unwrap_or_else(|| {
            let names: Vec<_> = zones.available().collect();
            // The signs of the zones in `Etc` are the reverse of what people mean.
            let names = || names.iter().map(|known| known.as_str()).filter(|known| !known.starts_with("Etc/"));
            let by_city =
                names().find(|known| known.rsplit_once('/').is_some_and(|(_, city)| city.eq_ignore_ascii_case(name)));
            let like = by_city.or_else(|| nearest(name, names(), 1).pop());
            format!("write a name such as {}, or an offset such as +01:00", like.unwrap_or("UTC"))
        });
        SettingProblem::new("zone", format!("{} is not a time zone", quoted(name)), mend)
    })
}

/// The offset that a name such as `GMT+1` or `UTC-3:30` means.
fn as_offset(name: &str) -> Option<String> {
    let (sign, rest) =
        name.trim_start_matches(|letter: char| letter.is_ascii_alphabetic() || letter == ' ').split_at_checked(1)?;
    let (hours, minutes) = rest.trim().split_once(':').unwrap_or((rest.trim(), "00"));
    let offset = format!("{sign}{hours:0>2}:{minutes}");
    offset::read(offset.as_bytes()).map(|_| offset)
}
