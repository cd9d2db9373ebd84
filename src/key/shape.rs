//! Texts that people would not read as plain text, if all values of a key were like them.
//!
//! `May` is a name among names, and a month among months. Each value is encoded alone, so `auto` encodes it as text,
//! and the run's [verdict](super::verdict) refuses a key whose values all have one shape.

use super::bytes::split_digits;
use super::value::Value;
use super::{boolean, date, number, time};

/// No longer text has a shape.
pub(super) const LONGEST: usize = 400;

/// The words that read the number of a quantity.
pub(super) const AMOUNT: &str = "number,extract=^[^\\pL°]+";

/// Units that may touch their number or have capitals. Those of two letters or more count in any case.
const MEASURES: &str = "g m l L s h d t k K M G W V x mg kg lb lbs oz mm cm km in ft yd mi ml cl dl hl gal qt ms ns us µs µm \
    sec secs min mins hr hrs kb mb gb tb kib mib gib tib ki gi bytes kbps mbps gbps hz khz mhz ghz kw mw wh kwh mwh mah \
    ma kv px pt dpi rpm mph km/h psi bar °c °f ° m2 m3 m² m³ pc pcs ea each stk stück units st nd rd th cr dr \
    second seconds minute minutes hour hours day days week weeks month months year years tag tage";

/// Months and weekdays in German, French, Spanish, Italian and Dutch, where they differ from the English ones.
const OTHER_MONTHS: &str = "januar februar märz mär mai juni juli oktober okt dezember dez janvier février mars avril juin \
    juillet août septembre octobre novembre décembre enero febrero marzo abril mayo junio julio agosto septiembre octubre \
    noviembre diciembre gennaio febbraio aprile maggio giugno luglio settembre ottobre dicembre januari februari maart \
    mei augustus";
const OTHER_WEEKDAYS: &str = "montag dienstag mittwoch donnerstag freitag samstag sonntag lundi mardi mercredi jeudi \
    vendredi samedi dimanche lunes martes miércoles jueves viernes sábado domingo lunedì martedì mercoledì giovedì \
    venerdì sabato domenica maandag dinsdag woensdag donderdag vrijdag zaterdag zondag";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TextPattern {
    /// `March`
    Month,
    /// `Tue`
    Weekday,
    /// `Jan-24`, `31JAN24`, `Jan 5 10:00:00`
    NamedDate,
    /// `01/2024`, `01/24`
    MonthAndYear,
    /// `2024-1`, `2024-W5`
    YearAndPart,
    /// `Q1 2024`
    PartAndYear,
    /// `12 kg`
    Quantity,
    /// `EUR 99`
    Money,
    /// `1.2.10`, `v1.9`
    Version,
    /// `10.0.0.9`, `10.0.0.0/8`, `3.4.90.`
    Address,
    /// `TRUE`
    Boolean,
    /// `20250301083000 +0100`
    Stamp,
    /// `PT1H30M`
    Duration,
}

pub(super) struct Shaped {
    pub shape: TextPattern,
    /// Among values with the same layout, text order is the order that people expect.
    pub layout: u64,
    /// Tells the units of quantities apart.
    pub measure: u64,
}

/// FNV-1a. Summaries from different processes are merged, so the hash must have no seed.
pub(super) fn fingerprint(bytes: impl IntoIterator<Item = u8>) -> u64 {
    bytes.into_iter().fold(0xCBF2_9CE4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3))
}

/// The shape of a trimmed value that `auto` took for a text or for a number.
pub(super) fn of(text: &[u8], is_number: bool) -> Option<Shaped> {
    if text.len() > LONGEST {
        return None;
    }
    // Only the digits before `free` may differ between values that text order gets right.
    let shaped = |shape, free: usize| {
        let blanked =
            text.iter().enumerate().map(|(at, &byte)| if at < free && byte.is_ascii_digit() { b'0' } else { byte });
        Shaped { shape, layout: fingerprint(blanked), measure: 0 }
    };
    let all_unless_signed = if text.iter().any(|byte| b"-(".contains(byte)) { 0 } else { text.len() };
    if let Some(month) = month_and_year(text, is_number) {
        return Some(shaped(TextPattern::MonthAndYear, month));
    }
    if is_number {
        return None;
    }
    if let Some(shape) = dotted(text) {
        return Some(shaped(shape, if text.contains(&b'+') { 0 } else { all_unless_signed }));
    }
    if let Some(unit) = measure(text) {
        let stem = unit.strip_suffix(b"s").filter(|stem| stem.len() > 1).unwrap_or(unit);
        let stem = stem.strip_suffix(b"e").unwrap_or(stem);
        let is_ordinal = matches!(unit, b"st" | b"nd" | b"rd" | b"th");
        let measure = if is_ordinal { 0 } else { fingerprint(stem.iter().map(u8::to_ascii_lowercase)) };
        let free = all_unless_signed.min(text.len() - unit.len());
        return Some(Shaped { measure, ..shaped(TextPattern::Quantity, free) });
    }
    if boolean::is_word(text) {
        let case = [text.first(), text.last()].map(|letter| u8::from(letter.is_some_and(u8::is_ascii_uppercase)));
        return Some(Shaped { shape: TextPattern::Boolean, layout: fingerprint(case), measure: 0 });
    }
    let (digits, rest) = split_digits(text);
    Some(if is_month(text) {
        shaped(TextPattern::Month, 0)
    } else if date::weekday_named(text).is_some() || is_among(text, OTHER_WEEKDAYS) {
        shaped(TextPattern::Weekday, 0)
    } else if is_named_date(text) {
        shaped(TextPattern::NamedDate, 0)
    } else if digits.len() >= 8 && date::read_compact(text).is_some_and(|read| read.is_ok()) {
        let zone = text.iter().position(|byte| b"+-Z[ ".contains(byte));
        // A blank may also part the date from its time.
        let zone = if matches!(rest, [b' ', b'0'..=b'9', ..]) {
            text.iter().rposition(|byte| b"+-".contains(byte))
        } else {
            zone
        };
        shaped(TextPattern::Stamp, zone.unwrap_or(text.len()))
    } else if is_year(digits) && matches!(period(skip_separator(rest), b"WPM"), Some((_, []))) {
        shaped(TextPattern::YearAndPart, text.len())
    } else if let Some(part) = part_and_year(text) {
        shaped(TextPattern::PartAndYear, part)
    } else if text.starts_with(b"P") && text.contains(&b'T') && time::read_iso_duration(text).is_some() {
        shaped(TextPattern::Duration, text.len())
    } else if number::is_doubtful_money(Value::text(text)) {
        shaped(TextPattern::Money, all_unless_signed)
    } else {
        return None;
    })
}

fn is_year(digits: &[u8]) -> bool {
    matches!(digits, [b'1', b'9', b'0'..=b'9', b'0'..=b'9'] | [b'2', b'0', b'0'..=b'9', b'0'..=b'9'])
}

fn skip_separator(text: &[u8]) -> &[u8] {
    match text {
        [b' ' | b'-' | b'/' | b'.' | b'_' | b'\'', rest @ ..] => rest,
        _ => text,
    }
}

fn is_among(word: &[u8], list: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|known| known.eq_ignore_ascii_case(word))
}

fn is_month(word: &[u8]) -> bool {
    let word = word.strip_suffix(b".").unwrap_or(word);
    date::month_named(word).is_some() || is_among(word, OTHER_MONTHS)
}

/// The width of the month in `01/2024` or `01/24`. As a number, only `01.2024` is likely to be one.
fn month_and_year(text: &[u8], is_number: bool) -> Option<usize> {
    let (month, [separator, year @ ..]) = split_digits(text) else { return None };
    let is_month = matches!(month, [b'1'..=b'9'] | [b'0', b'1'..=b'9'] | [b'1', b'0'..=b'2']);
    let fits = match (is_number, separator) {
        (true, b'.') => month.len() == 2 && is_year(year),
        (false, b'/') => is_year(year) || (month.len() == 2 && matches!(split_digits(year), ([_, _], []))),
        (false, b'-' | b' ') => is_year(year),
        _ => false,
    };
    (is_month && fits).then_some(month.len())
}

/// A number of one or two digits, perhaps after one of `letters`: whether it has the letter, and what follows.
fn period<'a>(text: &'a [u8], letters: &[u8]) -> Option<(bool, &'a [u8])> {
    let bare = text.split_first().filter(|(first, _)| letters.contains(&first.to_ascii_uppercase()));
    let (digits, rest) = split_digits(bare.map_or(text, |(_, rest)| rest));
    matches!(digits.len(), 1 | 2).then_some((bare.is_some(), rest))
}

/// The width of what precedes the year in `Q1 2024`, `Q1 FY24`, `1Q24` or `W05/2024`.
fn part_and_year(text: &[u8]) -> Option<usize> {
    let (rest, may_be_short) = match text {
        [b'Q' | b'q', b'1'..=b'4', rest @ ..] | [b'1'..=b'4', b'Q', rest @ ..] => (rest, true),
        [b'H', b'1' | b'2', rest @ ..] => (rest, false),
        [b'K' | b'C', week @ ..] => (period(week, b"W").filter(|(lettered, _)| *lettered)?.1, false),
        _ => (period(text, b"W").filter(|(lettered, _)| *lettered)?.1, false),
    };
    let year = skip_separator(rest);
    let year = skip_separator(year.strip_prefix(b"FY").unwrap_or(year));
    // `Q124` is a code.
    let is_apart = year.len() < rest.len() || text[0].is_ascii_digit();
    let fits = is_year(year) || (may_be_short && is_apart && matches!(split_digits(year), ([_, _], [])));
    fits.then_some(text.len() - year.len())
}

/// Runs of digits, of letters, and of anything else.
fn runs(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_alphabetic() || !byte.is_ascii());
    text.chunk_by(move |left, right| class(left) == class(right))
}

/// One month's name, and otherwise only short numbers, years and separators.
fn is_named_date(text: &[u8]) -> bool {
    let (mut months, mut numbers) = (0, 0);
    let fits = runs(text).all(|run| match run[0] {
        b'0'..=b'9' => {
            numbers += 1;
            run.len() <= 2 || is_year(run)
        }
        _ if run.iter().all(|byte| b" -/.,:'".contains(byte)) => true,
        _ => {
            months += 1;
            is_month(run)
        }
    });
    fits && months == 1 && numbers > 0
}

/// Numbers parted by points: three or more, or two after a `v`.
fn dotted(text: &[u8]) -> Option<TextPattern> {
    let bare = text.strip_prefix(b"v").or_else(|| text.strip_prefix(b"V"));
    let (mut rest, mut parts) = (bare.unwrap_or(text), 0);
    while let ([_, ..], after) = split_digits(rest) {
        (rest, parts) = (after, parts + 1);
        match after {
            [b'.', b'0'..=b'9', ..] => rest = &after[1..],
            _ => break,
        }
    }
    match rest {
        [b'/' | b':', tail @ ..] if parts == 4 && matches!(split_digits(tail), ([_, ..], [])) => {
            Some(TextPattern::Address)
        }
        [b'.'] if parts >= 2 => Some(TextPattern::Address),
        [] | [b'-' | b'+', ..] if parts >= 3 || (parts == 2 && bare.is_some()) => {
            super::version::write(text, &mut Vec::new()).is_ok().then_some(TextPattern::Version)
        }
        _ => None,
    }
}

/// The unit of `12 kg` or `1.5GB`: a known one, or after a blank `B`, a word in lower case, or a rate such as `EUR/h`.
fn measure(text: &[u8]) -> Option<&[u8]> {
    let characters = str::from_utf8(text).ok()?;
    let (amount, unit) = characters.split_at(characters.find(|c: char| c.is_alphabetic() || c == '°')?);
    if !number::is_readable(Value::text(amount.trim_end().as_bytes())) {
        return None;
    }
    let word = unit.strip_suffix('.').unwrap_or(unit);
    let is_known = |known: &str| if known.len() == 1 { known == word } else { known.eq_ignore_ascii_case(word) };
    let is_rate = |character: char| character.is_alphabetic() && word.contains('/');
    let is_of_unit = |character: char| character.is_lowercase() || "/²³".contains(character) || is_rate(character);
    let is_word =
        amount.ends_with(char::is_whitespace) && (word == "B" || word.len() > 1 && word.chars().all(is_of_unit));
    ((is_word || MEASURES.split(' ').any(is_known)) && !is_month(word.as_bytes())).then_some(unit.as_bytes())
}

impl TextPattern {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Month => "months",
            Self::Weekday => "weekdays",
            Self::NamedDate | Self::MonthAndYear => "dates",
            Self::YearAndPart | Self::PartAndYear => "parts of a year",
            Self::Quantity => "quantities",
            Self::Money => "money",
            Self::Version | Self::Address => "versions or addresses",
            Self::Boolean => "booleans",
            Self::Stamp => "timestamps",
            Self::Duration => "durations",
        }
    }

    /// How to get the order that people expect of values like `example`.
    pub(super) fn mend(self, example: &str) -> String {
        const LISTED: &str = "list the names in order=, as in order=first|second|third";
        let example = example.as_bytes();
        match self {
            Self::Month if date::month_named(example).is_some() => {
                format!("add format=%B for whole English names or format=%b for three letters, or {LISTED}")
            }
            Self::Weekday if date::weekday_named(example).is_some() => {
                format!("add format=%A for whole English names or format=%a for three letters, or {LISTED}")
            }
            Self::Month | Self::Weekday => LISTED.into(),
            Self::NamedDate | Self::MonthAndYear => date_patterns(example, self == Self::MonthAndYear),
            Self::YearAndPart | Self::Address => "add natural".into(),
            Self::PartAndYear => {
                "give the field twice: with extract=\\d{2}$ for the year, or \\d{4}$ if it has four digits, then as natural"
                    .into()
            }
            Self::Quantity => format!("add {AMOUNT} if all have one unit"),
            Self::Money => "add number".into(),
            Self::Version if date::may_be_short_date(example) => {
                "add version or natural, or format=%d.%m.%y if they are dates".into()
            }
            Self::Version if example.iter().all(|byte| byte.is_ascii_digit() || *byte == b'.') => {
                "add version, or natural if no value has a suffix such as -rc.1".into()
            }
            Self::Version => "add version".into(),
            Self::Boolean => "add boolean".into(),
            Self::Stamp => "add datetime".into(),
            Self::Duration => "add time".into(),
        }
    }
}

/// The patterns that `example` may have. It `starts_with_month` in digits, or else names it.
fn date_patterns(example: &[u8], starts_with_month: bool) -> String {
    let has_year = runs(example).any(is_year);
    let pattern = |unclear: [&str; 2]| -> String {
        let (mut month, mut unclear, mut clock) =
            (starts_with_month, unclear.into_iter(), ["%H", "%M", "%S"].into_iter());
        let all: Vec<_> = runs(example).collect();
        let is_colon = |index: usize| all.get(index).is_some_and(|run| *run == b":");
        let directive = |(index, run): (usize, &&[u8])| match run[0] {
            b'0'..=b'9' if std::mem::take(&mut month) => "%m".to_owned(),
            b'0'..=b'9' if run.len() == 4 => "%Y".to_owned(),
            b'0'..=b'9' if is_colon(index + 1) || is_colon(index.wrapping_sub(1)) => {
                clock.next().unwrap_or("").to_owned()
            }
            b'0'..=b'9' => unclear.next().unwrap_or("").to_owned(),
            byte if byte.is_ascii_alphabetic() => if run.len() == 3 { "%b" } else { "%B" }.to_owned(),
            _ => String::from_utf8_lossy(run).into_owned(),
        };
        let pattern: String = all.iter().enumerate().map(directive).collect();
        if pattern.contains(',') { format!("format=\"{pattern}\"") } else { format!("format={pattern}") }
    };
    let (day_first, year_first) = (pattern(["%d", "%y"]), pattern(["%y", "%d"]));
    if runs(example).any(|run| is_among(run, OTHER_MONTHS)) {
        "give the field several times with extract=, for the year, the month with its names in order=, and the day"
            .into()
    } else if has_year || day_first == year_first {
        format!("add {day_first}")
    } else {
        let number = if day_first.contains("%y") {
            "first number"
        } else if starts_with_month {
            "last number"
        } else {
            "number"
        };
        format!("add {year_first} if the {number} is a year, or {day_first} if it is a day")
    }
}
