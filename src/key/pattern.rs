//! Reads dates by a strptime pattern.

use jiff::civil::{Date, Weekday};
use jiff::fmt::strtime::{self, BrokenDownTime};
use jiff::tz::{Offset, TimeZone};

use super::directives::{self, Directives};
use super::instant::Moment;
use super::offset;
use super::settings::SettingProblem;
use super::value_error::ValueError;
use crate::error::text::{excerpt, quoted};

/// Stands in for a missing year. It has a 29 February and 53 ISO weeks.
const SOME_YEAR: i16 = 2004;

#[derive(Clone, Debug)]
pub(super) struct Pattern {
    /// The pattern, less an offset at its end.
    head: String,
    /// jiff reads one spelling of an offset per directive, and never `Z`. Data has all of them.
    ends_in_offset: bool,
    directives: Directives,
}

impl Pattern {
    /// Fails if the pattern cannot read what it would write, or is unlikely to mean what it says.
    pub(super) fn new(format: &str) -> Result<Self, SettingProblem> {
        let bad = |why: &str, mend: &str| {
            SettingProblem::new("format", format!("{} is not a date pattern: {why}", quoted(format)), mend)
        };
        let head = ["%z", "%:z", "%Z", "Z"].iter().find_map(|offset| format.trim().strip_suffix(offset));
        let ends_in_offset = head.is_some();
        let head = head.unwrap_or(format).trim();
        let directives = Directives::of(head).map_err(|(why, mend)| bad(&why, mend))?;
        let sample = Date::constant(2024, 11, 23).at(13, 45, 56, 789_000_000).to_zoned_datetime(TimeZone::UTC);
        sample
            .and_then(|sample| strtime::format(head, &sample))
            .and_then(|written| strtime::parse(head, written.trim()))
            .map_err(|error| bad(&excerpt(error.to_string()), directives::EXAMPLE))?;
        Ok(Self { head: head.into(), ends_in_offset, directives })
    }

    /// Reads a trimmed value.
    pub(super) fn read(&self, text: &[u8]) -> Result<Moment, ValueError> {
        let (mut parts, used) = BrokenDownTime::parse_prefix(&self.head, text).map_err(|_| {
            if self.head.is_ascii() || str::from_utf8(text).is_ok() {
                ValueError::NotDate
            } else {
                ValueError::NeedsEncoding
            }
        })?;
        let offset = match text[used..].trim_ascii_start() {
            rest if self.ends_in_offset => Some(offset::read(rest).ok_or(ValueError::NotDate)?),
            [] => parts.offset().map(Offset::seconds),
            _ => return Err(ValueError::NotDate),
        };
        if !self.directives.has_full_widths(&text[..used]) {
            return Err(ValueError::ShortPart);
        }
        if let Some(ends) = self.directives.century_and_year {
            // jiff lets the later of the two replace the earlier, so each is read as the last of its own pattern.
            let [century, year] = ends.map(|end| BrokenDownTime::parse_prefix(&self.head[..end], text).ok()?.0.year());
            let year = century.zip(year).map(|(century, year)| century + year % 100);
            parts.set_year(year).map_err(|_| ValueError::NoSuchDate)?;
        }
        let mut moment = match parts.timestamp() {
            Some(timestamp) => {
                let utc = Offset::UTC.to_datetime(timestamp);
                let seconds = seconds(utc.hour(), utc.minute(), utc.second());
                let nanoseconds = utc.subsec_nanosecond().unsigned_abs();
                Moment { seconds, nanoseconds, offset: Some(0), complete: true, ..Moment::start_of(utc.date()) }
            }
            None => Moment {
                date: date_of(&parts).ok_or(ValueError::NoSuchDate)?,
                seconds: seconds(parts.hour().unwrap_or(0), parts.minute().unwrap_or(0), parts.second().unwrap_or(0)),
                nanoseconds: parts.subsec_nanosecond().unwrap_or(0).unsigned_abs(),
                offset,
                abbreviation: [0; 4],
                complete: parts.year().is_some() && parts.hour().is_some(),
            },
        };
        moment.complete &= parts.day().is_some() || parts.day_of_year().is_some();
        match moment.date.year() {
            ..=0 => Err(ValueError::NoSuchDate),
            // `%Y` would take the 24 of 31/01/24 for a year in the first century.
            year @ ..1000 if self.directives.has_full_year && !has_four_digits(text, year) => {
                Err(ValueError::ShortYear)
            }
            _ => Ok(moment),
        }
    }
}

fn seconds(hour: i8, minute: i8, second: i8) -> i32 {
    (i32::from(hour) * 60 + i32::from(minute)) * 60 + i32::from(second)
}

fn has_four_digits(text: &[u8], year: i16) -> bool {
    let digits = [1000, 100, 10, 1].map(|place| b'0' + (year / place % 10) as u8);
    text.windows(4).any(|window| window == digits)
}

/// The first day that fits the parts which the pattern has.
fn date_of(parts: &BrokenDownTime) -> Option<Date> {
    let year = parts.year().or(parts.iso_week_year()).unwrap_or(SOME_YEAR);
    if let (Some(month), Some(day)) = (parts.month(), parts.day()) {
        return Date::new(year, month, day).ok();
    }
    let new_year = Date::new(year, 1, 1).ok()?;
    if let Some(day) = parts.day_of_year() {
        return new_year.with().day_of_year(day).build().ok();
    }
    if let Some(week) = parts.iso_week() {
        let year = parts.iso_week_year().unwrap_or(year);
        return jiff::civil::ISOWeekDate::new(year, week, parts.weekday().unwrap_or(Weekday::Monday))
            .ok()
            .map(Date::from);
    }
    let (week, first_weekday) = match (parts.sunday_based_week(), parts.monday_based_week()) {
        (Some(week), _) => (week, Weekday::Sunday),
        (_, Some(week)) => (week, Weekday::Monday),
        _ if parts.weekday().is_some() && parts.month().is_none() && parts.day().is_none() => (1, Weekday::Monday),
        _ => return Date::new(year, parts.month().unwrap_or(1), parts.day().unwrap_or(1)).ok(),
    };
    let into_week = parts.weekday().map_or(0, |weekday| weekday.since(first_weekday));
    let day = i16::from(first_weekday.since(new_year.weekday()) + into_week) + 7 * (i16::from(week) - 1) + 1;
    new_year.with().day_of_year(day.max(1)).build().ok()
}
