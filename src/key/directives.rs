//! What the directives of a date pattern stand for, and the slips that can be seen in them.

use super::bytes::split_digits;

pub(super) const EXAMPLE: &str = "write one such as %d/%m/%Y";
const MONTH_OR_MINUTE: &str = "%m is the month and %M the minute, as in %Y-%m-%d %H:%M";

/// Each part of a date, and the letters of the directives that hold it.
const PARTS: [(&str, &str); 13] = [
    ("century", "CYF"),
    ("year", "YyFD"),
    ("ISO year", "Gg"),
    ("month", "mbBhFD"),
    ("day", "deFD"),
    ("day of the year", "j"),
    ("week", "UVW"),
    ("weekday", "aAuw"),
    ("hour", "HkIlTR"),
    ("minute", "MTR"),
    ("second", "ST"),
    ("fraction", "fN"),
    ("AM or PM", "pP"),
];

/// A run of digits that a value has for the pattern.
#[derive(Clone, Copy, Debug, Default)]
struct DigitRun {
    /// How many directives and literal digits share it, and the sum of their full widths.
    parts: usize,
    width: usize,
    /// It is the fraction of `%.f`, which a value may lack.
    is_optional: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Directives {
    pub has_full_year: bool,
    /// Where `%C` and `%y` end in the pattern, if it has both.
    pub century_and_year: Option<[usize; 2]>,
    /// Up to the last one in which parts touch.
    runs: Vec<DigitRun>,
}

impl Directives {
    /// Fails with what is wrong, and the mend.
    pub(super) fn of(pattern: &str) -> Result<Self, (String, &'static str)> {
        let (mut letters, mut runs) = (Vec::new(), vec![DigitRun::default()]);
        let mut characters = pattern.char_indices();
        while let Some((start, character)) = characters.next() {
            let directive =
                (character == '%').then(|| characters.find(|&(_, next)| next.is_alphabetic() || next == '%'));
            let layout = match directive.flatten() {
                Some((at, letter)) => {
                    letters.push((letter, at + letter.len_utf8()));
                    layout(letter, &pattern[start..at])
                }
                None if character.is_ascii_digit() => "1",
                None => " ",
            };
            for item in layout.chars() {
                match (item.to_digit(10), runs.last_mut()) {
                    (Some(width), Some(run)) => (run.parts, run.width) = (run.parts + 1, run.width + width as usize),
                    _ => runs.push(DigitRun { is_optional: item == '?', ..DigitRun::default() }),
                }
            }
        }
        runs.retain(|run| run.parts > 0);
        runs.truncate(runs.iter().rposition(|run| run.parts > 1).map_or(0, |last| last + 1));
        check(&letters.iter().map(|&(letter, _)| letter).collect::<String>())?;
        let end_of = |wanted| letters.iter().find(|&&(letter, _)| letter == wanted).map(|&(_, end)| end);
        Ok(Self {
            has_full_year: end_of('Y').or(end_of('F')).is_some(),
            century_and_year: end_of('C').zip(end_of('y').or(end_of('D'))).map(<[usize; 2]>::from),
            runs,
        })
    }

    /// Whether the parts that touch have all their digits in `text`. Otherwise `13000` could be 01:30:00 or 13:00:00.
    #[inline]
    pub(super) fn has_full_widths(&self, mut text: &[u8]) -> bool {
        self.runs.iter().all(|run| {
            if run.is_optional && !text.starts_with(b".") {
                return true;
            }
            let digits;
            (digits, text) = split_digits(&text[text.iter().position(u8::is_ascii_digit).unwrap_or(text.len())..]);
            run.parts == 1 || digits.len() >= run.width
        })
    }
}

/// What a directive reads: a digit for each number, which is its full width; `?` before an optional one; else a blank.
fn layout(letter: char, flags: &str) -> &'static str {
    match letter {
        'f' if flags.contains('.') => "?1",
        'z' if flags.contains(':') => " 2 2",
        'z' => " 4",
        'Y' | 'G' => "4",
        'j' => "3",
        'C' | 'y' | 'g' | 'm' | 'd' | 'e' | 'H' | 'k' | 'I' | 'l' | 'M' | 'S' | 'U' | 'V' | 'W' => "2",
        'u' | 'w' | 'f' | 'N' | 's' => "1",
        'F' => "4 2 2",
        'D' | 'T' => "2 2 2",
        'R' => "2 2",
        _ => " ",
    }
}

fn check(letters: &str) -> Result<(), (String, &'static str)> {
    if letters.chars().all(|letter| "%nt".contains(letter)) {
        return Err(("it has no part of a date or time".into(), EXAMPLE));
    }
    if let Some(zone) = letters.chars().find(|letter| "QZ".contains(*letter)) {
        return Err((format!("%{zone} cannot be read there"), "spell the name out, and add zone="));
    }
    let count = |holders: &str| letters.chars().filter(|letter| holders.contains(*letter)).count();
    let repeated = PARTS.iter().rev().find(|(_, holders)| count(holders) > 1);
    if let Some((part, _)) = repeated {
        let mend = if matches!(*part, "month" | "minute") {
            MONTH_OR_MINUTE
        } else {
            "keep one, or cut the value with extract="
        };
        return Err((format!("it has the {part} twice"), mend));
    }
    let has = |wanted: &str| PARTS.iter().any(|(part, holders)| *part == wanted && count(holders) > 0);
    let has_year = has("year") || has("ISO year");
    let slip = if has_year && has("day") && !has("month") {
        "it has a year and a day, but no month"
    } else if has("minute") && !has("hour") && (has_year || has("day")) {
        "it has a date and a minute, but no hour"
    } else if has("month") && has("hour") && !has("day") && !has("minute") {
        "it has a month and an hour, but no day"
    } else if has("ISO year") && !has("week") && (has("month") || has("day of the year")) {
        return Err(("%G and %g are the year of an ISO week, and it has no week".into(), "write %Y or %y"));
    } else {
        return Ok(());
    };
    Err((slip.into(), MONTH_OR_MINUTE))
}
