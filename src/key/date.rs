//! Reads dates as people write them, without a pattern.

use jiff::civil::Date;

use super::bytes::split_digits;
use super::clock::{self, ClockReading, NANOSECONDS, pair};
use super::instant::Moment;
use super::offset::{self, HOUR};
use super::value_error::ValueError;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// The abbreviations that RFC 2822 defines, with their hours from UTC. Elsewhere `CST` may as well be China's.
const MAIL_ZONES: [(&str, i32); 8] =
    [("EST", -5), ("EDT", -4), ("CST", -6), ("CDT", -5), ("MST", -7), ("MDT", -6), ("PST", -8), ("PDT", -7)];

/// The year, month and day as written, not yet known to exist.
struct Day {
    year: i32,
    month: i32,
    day: i32,
    /// Whether it is spelt as in RFC 2822.
    mail: bool,
}

impl Day {
    fn start(&self) -> Result<Moment, ValueError> {
        let date = Date::new(self.year as i16, self.month as i8, self.day as i8).ok().filter(|_| self.year > 0);
        date.map(Moment::start_of).ok_or(ValueError::NoSuchDate)
    }
}

/// Reads a trimmed value of a key that is stated to hold dates, so that `20240131` is no number and `2024.01.31` no
/// version.
pub(super) fn read_stated(text: &[u8]) -> Result<Moment, ValueError> {
    match read_in(Rest { text, is_stated: true }) {
        Err(ValueError::NotDate) => read_compact(text).unwrap_or(Err(ValueError::NotDate)),
        read => read,
    }
}

/// Reads a trimmed value that can be nothing but a date.
pub(super) fn read(text: &[u8]) -> Result<Moment, ValueError> {
    read_in(Rest { text, is_stated: false })
}

fn read_in(mut rest: Rest<'_>) -> Result<Moment, ValueError> {
    let text = rest.text;
    let day = match rest.iso_day().or_else(|| rest.day()) {
        Some(Ok(day)) => day,
        Some(Err(fault)) if rest.text.is_empty() || rest.time_follows() => return Err(fault),
        _ => return read_with_year_last(text).unwrap_or(Err(ValueError::NotDate)),
    };
    let mut moment = day.start()?;
    if rest.time_follows() {
        let reading;
        (reading, rest.text) = clock::read(rest.text, 2).ok_or(ValueError::NotDate)?;
        set_time(&mut moment, reading)?;
    } else if matches!(rest.text, [b'-', tail @ ..] if !tail.contains(&b':')) {
        // `2024-01-31-0500` is more likely a document number than a day with an offset.
        return Err(ValueError::NotDate);
    }
    set_zone(&mut moment, rest.text, day.mail)?;
    Ok(moment)
}

/// Reads `Tue Mar 05 10:00:00 UTC 2024`, as Java, C and `date` print it.
fn read_with_year_last(text: &[u8]) -> Option<Result<Moment, ValueError>> {
    let (head, &[b' ', a, b, c, d]) = text.split_last_chunk()? else { return None };
    let year = 100 * pair(a, b)? + pair(c, d)?;
    let mut rest = Rest { text: head, is_stated: false };
    rest.weekday();
    let month = rest.name(&MONTHS)?;
    rest.blanks();
    let (day, _) = rest.number(2)?;
    rest.blanks();
    let (reading, zone) = clock::read(rest.text, 2)?;
    Some(Day { year, month, day, mail: false }.start().and_then(|mut moment| {
        set_time(&mut moment, reading)?;
        set_zone(&mut moment, zone, false).map(|()| moment)
    }))
}

/// Reads `20240131`, `20240131T093000Z`, `202401310930-0500` or `20240131093000.000[-5:EST]`.
pub(super) fn read_compact(text: &[u8]) -> Option<Result<Moment, ValueError>> {
    let (digits, rest) = split_digits(text);
    let (date, time) = digits.split_at_checked(8)?;
    let day = Day {
        year: clock::value(&date[..4]),
        month: clock::value(&date[4..6]),
        day: clock::value(&date[6..]),
        mail: false,
    };
    let rest = match rest {
        [b'T' | b' ' | b'_', b'0'..=b'9', ..] if time.is_empty() => &rest[1..],
        _ => &text[8..],
    };
    let (reading, zone) = match split_digits(rest) {
        ([], []) => return Some(day.start()),
        (time @ ([_, _, _, _] | [_, _, _, _, _, _]), rest) => {
            let part = |at: usize| time.get(at..at + 2).map(clock::value);
            let (nanoseconds, rest) = if time.len() == 6 { clock::fraction(rest) } else { (0, rest) };
            (ClockReading { hour: part(0)?, minute: part(2), second: part(4), nanoseconds, is_afternoon: None }, rest)
        }
        _ => clock::read(rest, 2).filter(|_| time.is_empty())?,
    };
    Some(day.start().and_then(|mut moment| {
        set_time(&mut moment, reading)?;
        match zone {
            [b'[', inner @ .., b']'] => moment.offset = Some(read_hours(inner).ok_or(ValueError::NotDate)?),
            _ => set_zone(&mut moment, zone, false)?,
        }
        Ok(moment)
    }))
}

/// The seconds in an offset as OFX writes it: `-5:EST`, `+5.5`.
fn read_hours(text: &[u8]) -> Option<i32> {
    let hours: f64 = str::from_utf8(text).ok()?.split(':').next()?.parse().ok()?;
    // Some banks write `+5.30` for five and a half hours, so only quarters are certain.
    (hours.abs() < 24.0 && (4.0 * hours).fract() == 0.0).then_some((hours * f64::from(HOUR)) as i32)
}

#[inline]
fn set_time(moment: &mut Moment, reading: ClockReading) -> Result<(), ValueError> {
    let (hour, minute) = (reading.hour_of_day().ok_or(ValueError::NoSuchDate)?, reading.minute.unwrap_or(0));
    (moment.seconds, moment.nanoseconds) = match (hour, minute, reading.second.unwrap_or(0)) {
        (0..24, 0..60, second @ 0..60) => (hour * HOUR + minute * 60 + second, reading.nanoseconds),
        // A leap second lengthens the second before it.
        (0..24, 29 | 44 | 59, 60) => (hour * HOUR + minute * 60 + 59, NANOSECONDS + reading.nanoseconds),
        (24, 0, 0) if reading.nanoseconds == 0 => (24 * HOUR, 0),
        _ => return Err(ValueError::NoSuchDate),
    };
    moment.complete = true;
    Ok(())
}

/// Which month, from 1, has this English name: whole, or cut to three letters or more.
pub(super) fn month_named(word: &[u8]) -> Option<i32> {
    position(&MONTHS, word)
}

pub(super) fn weekday_named(word: &[u8]) -> Option<i32> {
    position(&WEEKDAYS, word.strip_suffix(b".").unwrap_or(word))
}

fn position(names: &[&str], word: &[u8]) -> Option<i32> {
    let starts = |name: &&str| name.as_bytes().get(..word.len()).is_some_and(|cut| cut.eq_ignore_ascii_case(word));
    if word.len() < 3 { None } else { names.iter().position(starts).map(|index| index as i32 + 1) }
}

/// Whether a date can start like `text`. Most words are turned down here.
#[inline(always)]
pub(super) fn can_start(text: &[u8]) -> bool {
    /// This factor gives each name a place of its own.
    const fn place(name: u32) -> usize {
        (name.wrapping_mul(0x414C_343D) >> 26) as usize
    }
    static NAMES: [u32; 64] = {
        let names = b"jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun ";
        let (mut table, mut rest) = ([0; 64], names.as_slice());
        while let Some((&name, others)) = rest.split_first_chunk() {
            let name = u32::from_le_bytes(name);
            assert!(table[place(name)] == 0);
            (table[place(name)], rest) = (name, others);
        }
        table
    };
    match *text {
        [b'0'..=b'9', ..] => true,
        [a, b, c, _, _, _, _, ..] => {
            let start = u32::from_le_bytes([a, b, c, 0]) | u32::from_le_bytes(*b"    ");
            NAMES[place(start)] == start
        }
        _ => false,
    }
}

/// Reads what follows a date or time.
#[inline]
fn set_zone(moment: &mut Moment, text: &[u8], mail: bool) -> Result<(), ValueError> {
    if text.is_empty() {
        return Ok(());
    }
    let text = text.trim_ascii_start();
    moment.offset = offset::read(text);
    if moment.offset.is_some() { Ok(()) } else { set_named_zone(moment, text, mail) }
}

fn set_named_zone(moment: &mut Moment, text: &[u8], mail: bool) -> Result<(), ValueError> {
    // A zone's name may follow the offset: `+0100 (CET)`, `+01:00[Europe/Berlin]`.
    let text = match text.iter().position(|byte| matches!(byte, b'(' | b'[')) {
        Some(at) if matches!(text.last(), Some(b')' | b']')) => text[..at].trim_ascii_end(),
        _ => text,
    };
    let named = MAIL_ZONES.iter().find(|(name, _)| mail && text.eq_ignore_ascii_case(name.as_bytes()));
    moment.offset = named.map(|(_, hours)| hours * HOUR).or_else(|| offset::read(text));
    if moment.offset.is_none() {
        let is_abbreviation = matches!(text, [_, _, b'T'] | [_, _, b'S' | b'D', b'T'] | b"MSK");
        if !(moment.complete && is_abbreviation && text.iter().all(u8::is_ascii_uppercase)) {
            return Err(ValueError::NotDate);
        }
        moment.abbreviation[..text.len()].copy_from_slice(text);
    }
    Ok(())
}

/// Whether a text that [`read`] leaves to versions, such as `1.2.10`, may be a day, a month and a short year.
pub(super) fn may_be_short_date(text: &[u8]) -> bool {
    let mut rest = Rest { text, is_stated: false };
    let mut part = || rest.number(2).filter(|_| rest.pass(".")).map(|(number, _)| number);
    let is_day = part().zip(part()).is_some_and(|(day, month)| could_be(day, month));
    is_day && matches!(split_digits(rest.text), ([_, _], []))
}

fn could_be(day: i32, month: i32) -> bool {
    (1..=31).contains(&day) && (1..=12).contains(&month)
}

/// What remains to be read. Its readers give `None` for another shape, and a fault for the right shape gone wrong.
struct Rest<'a> {
    text: &'a [u8],
    is_stated: bool,
}

impl Rest<'_> {
    /// The common case, at fixed places.
    #[inline]
    fn iso_day(&mut self) -> Option<Result<Day, ValueError>> {
        let [a, b, c, d, b'-', e, f, b'-', g, h, ref rest @ ..] = *self.text else { return None };
        let day = Day { year: 100 * pair(a, b)? + pair(c, d)?, month: pair(e, f)?, day: pair(g, h)?, mail: false };
        self.text = rest;
        Some(Ok(day))
    }

    fn weekday(&mut self) {
        if self.name(&WEEKDAYS).is_some() {
            self.take(b",");
            self.blanks();
        }
    }

    fn day(&mut self) -> Option<Result<Day, ValueError>> {
        self.weekday();
        if let Some(month) = self.name(&MONTHS) {
            return self.after_month(month);
        }
        let (first, width) = self.number(4)?;
        if width == 4 {
            return self.after_year(first);
        }
        if width > 2 {
            return None;
        }
        self.ordinal();
        let Some(separator) = self.take(b"-/. ") else {
            // `31JAN2024`. With a shorter year it may be a code.
            let (name, rest) = self.text.split_at_checked(3)?;
            self.text = rest;
            return self.year(month_named(name)?, first, false).filter(Result::is_ok);
        };
        let spaced = self.blanks();
        if let Some(month) = self.name(&MONTHS) {
            self.take(&[separator, b',']);
            self.blanks();
            return self.year(month, first, separator == b' ');
        }
        if separator == b' ' || (spaced && separator != b'.') {
            None
        } else {
            self.numeric_day(first, width, separator)
        }
    }

    /// The rest of `March 5th, 2024`, `Mar-05-2024` or `Feb 2024`.
    fn after_month(&mut self, month: i32) -> Option<Result<Day, ValueError>> {
        let separator = self.take(b"-/,");
        self.blanks();
        match self.number(4)? {
            (year, 4) => self.text.is_empty().then_some(Ok(Day { year, month, day: 1, mail: false })),
            (day, 1 | 2) => {
                self.ordinal();
                self.take(&[separator.unwrap_or(b',')]);
                self.blanks();
                // In `Jan 5 10:00` the hour is no year.
                self.year(month, day, false).filter(|day| day.is_ok() || !self.text.starts_with(b":"))
            }
            _ => None,
        }
    }

    /// The rest of `2024/1/31`, `2024-Jan-31`, `2024 Feb`, `2024. 1. 31.` or `2024年1月31日`.
    fn after_year(&mut self, year: i32) -> Option<Result<Day, ValueError>> {
        let found = |month, day| Some(Ok(Day { year, month, day, mail: false }));
        if self.pass("年") {
            let (month, _) = self.number(2).filter(|_| self.pass("月"))?;
            return found(month, if self.text.is_empty() { 1 } else { self.number(2).filter(|_| self.pass("日"))?.0 });
        }
        let separator = self.take(b"-/. ")?;
        let spaced = separator == b'.' && self.blanks();
        let month = match self.name(&MONTHS) {
            Some(month) if self.text.is_empty() => return found(month, 1),
            Some(month) => month,
            None => self.number(2).filter(|_| separator != b' ')?.0,
        };
        self.take(&[separator])?;
        if spaced {
            self.blanks();
        }
        let (day, _) = self.number(2)?;
        if separator == b'.' {
            self.take(b".");
        }
        let may_be_version = separator == b'.' && !spaced && !self.text.starts_with(b" ");
        found(month, day).filter(|_| self.is_stated || !may_be_version)
    }

    /// The rest of three numbers of which the first is no year of four digits.
    fn numeric_day(&mut self, first: i32, first_width: usize, separator: u8) -> Option<Result<Day, ValueError>> {
        let (second, second_width) = self.number(2)?;
        self.take(&[separator])?;
        let spaced = separator == b'.' && self.blanks();
        let (third, third_width) = self.number(4)?;
        if separator == b'.' && third_width == 4 && matches!(self.text, [b'.'] | [b'.', b' ', ..]) {
            self.take(b".");
        }
        let (day_first, month_first) = (could_be(first, second), could_be(second, first));
        let year_first = first_width == 2 && could_be(third, second);
        let ambiguous = match (separator, third_width) {
            // A value that only works month first shows that its neighbours would be misread.
            (b'.', 4) if month_first && !day_first => true,
            (b'.', 4) => return Some(Ok(Day { year: third, month: second, day: first, mail: false })),
            // Version numbers, such as 1.2.10 and 10.20.30, are text.
            (b'.', 2) => (spaced || (first_width == 2 && second_width == 2)) && (day_first || year_first),
            (_, 4) => day_first || month_first,
            (_, 2) => day_first || month_first || year_first,
            _ => false,
        };
        ambiguous.then_some(Err(ValueError::AmbiguousDate))
    }

    fn year(&mut self, month: i32, day: i32, mail: bool) -> Option<Result<Day, ValueError>> {
        match self.number(4)? {
            (year, 4) => Some(Ok(Day { year, month, day, mail })),
            (_, 2) => Some(Err(ValueError::ShortYear)),
            _ => None,
        }
    }

    /// Passes what parts a date from its time, if a digit comes next.
    #[inline]
    fn time_follows(&mut self) -> bool {
        let rest = match self.text {
            [b'T' | b't', rest @ ..] => rest,
            // As in web server logs and SAS.
            [b':', rest @ ..] if matches!(rest, [_, _, b':', ..]) => rest,
            [b' ', b'a', b't', b' ', rest @ ..] => rest,
            [b' ', rest @ ..] | [b',', b' ', rest @ ..] => rest.trim_ascii_start(),
            _ => return false,
        };
        let follows = rest.first().is_some_and(u8::is_ascii_digit);
        if follows {
            self.text = rest;
        }
        follows
    }

    /// Passes the end of `1st` or `22nd`.
    fn ordinal(&mut self) {
        if let [b's', b't', b' ' | b',', ..] | [b'n' | b'r', b'd', b' ' | b',', ..] | [b't', b'h', b' ' | b',', ..] =
            self.text
        {
            self.text = &self.text[2..];
        }
    }

    fn pass(&mut self, token: &str) -> bool {
        self.text.strip_prefix(token.as_bytes()).map(|rest| self.text = rest).is_some()
    }

    /// A run of up to `most` digits: its value and its width.
    #[inline]
    fn number(&mut self, most: usize) -> Option<(i32, usize)> {
        let (digits, rest) = split_digits(self.text);
        (1..=most).contains(&digits.len()).then(|| {
            self.text = rest;
            (clock::value(digits), digits.len())
        })
    }

    /// Which of `names` comes next, from 1: whole, or cut to three letters or more and perhaps a point.
    fn name(&mut self, names: &[&str]) -> Option<i32> {
        let (word, rest) = self.text.split_at(self.text.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
        let index = position(names, word)?;
        // `MAR12` is a code.
        if rest.first().is_some_and(u8::is_ascii_digit) {
            return None;
        }
        self.text = rest;
        self.take(b".");
        Some(index)
    }

    fn take(&mut self, any_of: &[u8]) -> Option<u8> {
        let (first, rest) = self.text.split_first().filter(|(first, _)| any_of.contains(first))?;
        self.text = rest;
        Some(*first)
    }

    /// Passes blanks, and tells whether there were any.
    fn blanks(&mut self) -> bool {
        let before = self.text.len();
        self.text = self.text.trim_ascii_start();
        self.text.len() < before
    }
}
