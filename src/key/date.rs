//! Reads dates as people write them, without a pattern.

use jiff::civil::Date;

use super::instant::Moment;
use super::value_error::ValueError;
use super::{number, split_digits};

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

const HOUR: i32 = 3600;
const NANOSECONDS: u32 = 1_000_000_000;

/// The year, month and day as written, not yet known to exist.
struct Day {
    year: i32,
    month: i32,
    day: i32,
    /// Whether it is spelt as in RFC 2822.
    mail: bool,
}

/// Reads a trimmed value.
pub(super) fn read(text: &[u8]) -> Result<Moment, ValueError> {
    let mut rest = Rest(text);
    let day = match rest.iso_day().or_else(|| rest.day()).ok_or(ValueError::NotDate)? {
        Ok(day) => day,
        Err(fault) if rest.0.is_empty() || rest.time_follows() => return Err(fault),
        Err(_) => return Err(ValueError::NotDate),
    };
    let date = Date::new(day.year as i16, day.month as i8, day.day as i8).ok().filter(|_| day.year > 0);
    let mut moment = Moment::start_of(date.ok_or(ValueError::NoSuchDate)?);
    if rest.time_follows() {
        (moment.seconds, moment.nanoseconds) = rest.time().ok_or(ValueError::NotDate)??;
        moment.complete = true;
    } else if matches!(rest.0, [b'-', tail @ ..] if !tail.contains(&b':')) {
        // `2024-01-31-0500` is more likely a document number than a day with an offset.
        return Err(ValueError::NotDate);
    }
    if !rest.0.is_empty() {
        moment.offset = Some(read_zone(rest.0.trim_ascii_start(), day.mail, moment.complete)?);
    }
    Ok(moment)
}

/// Whether a date can start like `text`. Most words are turned down here.
#[inline]
pub(super) fn can_start(text: &[u8]) -> bool {
    match *text {
        [b'0'..=b'9', ..] => true,
        // Without an early exit, as the first letters of names cannot be predicted.
        [a, b, c, _, _, _, _, ..] => {
            let start = u32::from_le_bytes([a, b, c, 0]) | u32::from_le_bytes(*b"    ");
            let names = b"jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun ";
            names.as_chunks().0.iter().fold(false, |found, &name| found | (u32::from_le_bytes(name) == start))
        }
        _ => false,
    }
}

fn read_zone(text: &[u8], mail: bool, after_time: bool) -> Result<i32, ValueError> {
    if let Some(offset) = read_offset(text) {
        return Ok(offset);
    }
    // A zone's name may follow the offset: `+0100 (CET)`, `+01:00[Europe/Berlin]`.
    let text = match text.iter().position(|byte| matches!(byte, b'(' | b'[')) {
        Some(at) if matches!(text.last(), Some(b')' | b']')) => text[..at].trim_ascii_end(),
        _ => text,
    };
    let named = MAIL_ZONES.iter().find(|(name, _)| mail && text.eq_ignore_ascii_case(name.as_bytes()));
    let abbreviation = after_time && matches!(text, [_, _, b'T'] | [_, _, b'S' | b'D', b'T']);
    match named.map(|(_, hours)| hours * HOUR).or_else(|| read_offset(text)) {
        Some(offset) => Ok(offset),
        None if abbreviation && text.iter().all(u8::is_ascii_uppercase) => Err(ValueError::ZoneAbbreviation),
        None => Err(ValueError::NotDate),
    }
}

/// The seconds ahead of UTC, if all of `text` is like `Z`, `UTC`, `+01`, `+0100`, `-05:30` or `GMT+01:00`.
#[inline]
pub(super) fn read_offset(text: &[u8]) -> Option<i32> {
    let signed = match text {
        b"Z" | b"z" | b"UT" | b"UTC" | b"GMT" => return Some(0),
        [b'U', b'T', b'C', rest @ ..] | [b'G', b'M', b'T', rest @ ..] => rest,
        _ => text,
    };
    let (negative, digits) = number::strip_sign(signed)?;
    let (hours, minutes) = match *digits {
        [a, b] => (pair(a, b)?, 0),
        [a, b, c, d] | [a, b, b':', c, d] => (pair(a, b)?, pair(c, d)?),
        _ => return None,
    };
    let seconds = hours * HOUR + minutes * 60;
    (hours < 24 && minutes < 60).then_some(if negative { -seconds } else { seconds })
}

#[inline]
fn pair(tens: u8, ones: u8) -> Option<i32> {
    (tens.is_ascii_digit() && ones.is_ascii_digit()).then(|| i32::from(10 * (tens - b'0') + (ones - b'0')))
}

fn could_be(day: i32, month: i32) -> bool {
    (1..=31).contains(&day) && (1..=12).contains(&month)
}

/// What remains to be read. Its readers give `None` for another shape, and a fault for the right shape gone wrong.
struct Rest<'a>(&'a [u8]);

impl Rest<'_> {
    /// The common case, at fixed places.
    #[inline]
    fn iso_day(&mut self) -> Option<Result<Day, ValueError>> {
        let [a, b, c, d, b'-', e, f, b'-', g, h, ref rest @ ..] = *self.0 else { return None };
        let day = Day { year: 100 * pair(a, b)? + pair(c, d)?, month: pair(e, f)?, day: pair(g, h)?, mail: false };
        self.0 = rest;
        Some(Ok(day))
    }

    fn day(&mut self) -> Option<Result<Day, ValueError>> {
        if self.name(&WEEKDAYS).is_some() {
            self.take(b",");
            self.blanks();
        }
        if let Some(month) = self.name(&MONTHS) {
            self.blanks();
            let (day, _) = self.number(2)?;
            self.take(b",");
            self.blanks();
            return self.year(month, day, false);
        }
        let (first, width) = self.number(4)?;
        let separator = self.take(b"-/. ")?;
        if width == 4 && matches!(separator, b'-' | b'/') {
            let (month, _) = self.number(2)?;
            self.take(&[separator])?;
            return Some(Ok(Day { year: first, month, day: self.number(2)?.0, mail: false }));
        }
        if width > 2 {
            return None;
        }
        let spaced = self.blanks() || separator == b' ';
        if let Some(month) = self.name(&MONTHS) {
            self.take(&[separator, b',']);
            self.blanks();
            return self.year(month, first, separator == b' ');
        }
        if spaced { None } else { self.numeric_day(first, width, separator) }
    }

    /// The rest of three numbers of which the first is no year of four digits.
    fn numeric_day(&mut self, first: i32, first_width: usize, separator: u8) -> Option<Result<Day, ValueError>> {
        let (second, second_width) = self.number(2)?;
        self.take(&[separator])?;
        let (third, third_width) = self.number(4)?;
        let (day_first, month_first) = (could_be(first, second), could_be(second, first));
        let year_first = first_width == 2 && could_be(third, second);
        let ambiguous = match (separator, third_width) {
            // A value that only works month first shows that its neighbours would be misread.
            (b'.', 4) if month_first && !day_first => true,
            (b'.', 4) => return Some(Ok(Day { year: third, month: second, day: first, mail: false })),
            // Version numbers, such as 1.2.10 and 10.20.30, are text.
            (b'.', 2) => first_width == 2 && second_width == 2 && (day_first || year_first),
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
        let rest = match self.0 {
            [b'T' | b't', rest @ ..] => rest,
            [b' ', rest @ ..] | [b',', b' ', rest @ ..] => rest.trim_ascii_start(),
            _ => return false,
        };
        let follows = rest.first().is_some_and(u8::is_ascii_digit);
        if follows {
            self.0 = rest;
        }
        follows
    }

    /// The seconds since midnight, and the nanoseconds.
    #[inline]
    fn time(&mut self) -> Option<Result<(i32, u32), ValueError>> {
        let (mut hour, _) = self.number(2)?;
        let minute = self.after_colon();
        let second = self.after_colon();
        let nanoseconds = if second.is_some() { self.fraction() } else { 0 };
        match self.meridiem() {
            Some(_) if !(1..=12).contains(&hour) => return Some(Err(ValueError::NoSuchDate)),
            Some(afternoon) => hour = hour % 12 + if afternoon { 12 } else { 0 },
            None if minute.is_none() => return None,
            None => {}
        }
        let minute = minute.unwrap_or(0);
        Some(match (hour, minute, second.unwrap_or(0)) {
            (0..24, 0..60, second @ 0..60) => Ok((hour * HOUR + minute * 60 + second, nanoseconds)),
            // A leap second lengthens the second before it.
            (0..24, 29 | 44 | 59, 60) => Ok((hour * HOUR + minute * 60 + 59, NANOSECONDS + nanoseconds)),
            (24, 0, 0) if nanoseconds == 0 => Ok((24 * HOUR, 0)),
            _ => Err(ValueError::NoSuchDate),
        })
    }

    #[inline]
    fn after_colon(&mut self) -> Option<i32> {
        let [b':', tens, ones, ref rest @ ..] = *self.0 else { return None };
        pair(tens, ones).inspect(|_| self.0 = rest)
    }

    #[inline]
    fn fraction(&mut self) -> u32 {
        let [b'.' | b',', b'0'..=b'9', ..] = self.0 else { return 0 };
        let digits;
        (digits, self.0) = split_digits(&self.0[1..]);
        (0..9).fold(0, |sum, place| 10 * sum + digits.get(place).map_or(0, |digit| u32::from(digit - b'0')))
    }

    /// Whether `PM` rather than `AM` comes next.
    #[inline]
    fn meridiem(&mut self) -> Option<bool> {
        let text = self.0.strip_prefix("\u{202f}".as_bytes()).unwrap_or(self.0).trim_ascii_start();
        let ([half @ (b'a' | b'A' | b'p' | b'P'), b'm' | b'M'], rest @ ([] | [b' ', ..])) = text.split_first_chunk()?
        else {
            return None;
        };
        self.0 = rest;
        Some(half.eq_ignore_ascii_case(&b'p'))
    }

    /// A run of up to `most` digits: its value and its width.
    #[inline]
    fn number(&mut self, most: usize) -> Option<(i32, usize)> {
        let (digits, rest) = split_digits(self.0);
        (1..=most).contains(&digits.len()).then(|| {
            self.0 = rest;
            (digits.iter().fold(0, |sum, digit| 10 * sum + i32::from(digit - b'0')), digits.len())
        })
    }

    /// Which of `names` comes next, from 1: whole, or cut to three letters or more and perhaps a point.
    fn name(&mut self, names: &[&str]) -> Option<i32> {
        let (word, rest) = self.0.split_at(self.0.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
        if word.len() < 3 {
            return None;
        }
        let starts = |name: &&str| name.as_bytes().get(..word.len()).is_some_and(|cut| cut.eq_ignore_ascii_case(word));
        let index = names.iter().position(starts)?;
        // `MAR12` is a code.
        if rest.first().is_some_and(u8::is_ascii_digit) {
            return None;
        }
        self.0 = rest;
        self.take(b".");
        Some(index as i32 + 1)
    }

    fn take(&mut self, any_of: &[u8]) -> Option<u8> {
        let (first, rest) = self.0.split_first().filter(|(first, _)| any_of.contains(first))?;
        self.0 = rest;
        Some(*first)
    }

    /// Passes blanks, and tells whether there were any.
    fn blanks(&mut self) -> bool {
        let before = self.0.len();
        self.0 = self.0.trim_ascii_start();
        self.0.len() < before
    }
}
