//! Why a value has no place in the order, and the mend.

use super::spec::{DecimalMark, FieldSpec, KeyType};
use crate::error::text::{excerpt, quoted};
use crate::error::{Error, ErrorCode};

/// What a reader found wrong. It costs nothing to make, as `auto` and `invalid=null` discard most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
// As a single byte it makes the compiler copy results in unaligned pieces, which stalls the processor at every value.
#[repr(u64)]
pub(crate) enum ValueError {
    NotNumber,
    NotWhole,
    NotBoolean,
    NotDate,
    NotTime,
    NotVersion,
    NoMatch,
    NoSuchDate,
    SkippedTime,
    AmbiguousComma,
    AmbiguousPoint,
    AmbiguousDate,
    ShortYear,
    ShortPart,
    ZoneAbbreviation,
    RepeatedTime,
    HugeExponent,
    DistantTerm,
    TooManyMarks,
    NeedsEncoding,
    Container,
}

impl ValueError {
    /// Whether the value is certainly not of the type, so that `invalid=null` covers it.
    pub(super) fn is_invalid(self) -> bool {
        use ValueError::*;
        matches!(self, NotNumber | NotWhole | NotBoolean | NotDate | NotTime | NotVersion | NoMatch)
            || matches!(self, NoSuchDate | SkippedTime)
    }

    pub(crate) fn code(self) -> ErrorCode {
        use ValueError::*;
        match self {
            AmbiguousComma | AmbiguousPoint | AmbiguousDate | ShortYear | ShortPart | ZoneAbbreviation
            | RepeatedTime => ErrorCode::AmbiguousValue,
            NeedsEncoding => ErrorCode::BadEncoding,
            _ => ErrorCode::InvalidValue,
        }
    }

    /// The error for `value`, of which `part` is what the type read.
    #[cold]
    pub(super) fn to_error(self, spec: &FieldSpec, value: &[u8], part: &[u8]) -> Error {
        let is_part = spec.extract.is_some() && part != value.trim_ascii() && part != value;
        let subject = if is_part { format!("{} in {}", quoted(part), quoted(value)) } else { quoted(value) };
        let error = Error::new(self.code(), format!("{subject} {}", self.reason(spec)));
        error.with_hint(self.hint(spec, value, part)).with_value(value)
    }

    pub(super) fn reason(self, spec: &FieldSpec) -> String {
        let stated = |setting: &Option<String>| quoted(setting.as_deref().unwrap_or_default());
        match self {
            Self::NotNumber => match spec.decimal {
                Some(DecimalMark::Point) => "is not a number with decimal=point",
                Some(DecimalMark::Comma) => "is not a number with decimal=comma",
                None => "is not a number",
            },
            Self::NotWhole => "is not a whole number",
            Self::NotBoolean => "is not a boolean (true/false, 1/0, yes/no, y/n or t/f)",
            Self::NotDate if spec.format.is_some() => {
                return format!("does not have the format {}", stated(&spec.format));
            }
            Self::NotDate => "is not a date in a known shape",
            Self::NotTime => "is not a time, such as 9:05, 2:30 PM or 24:04:00",
            Self::NotVersion => "is not a version, such as 1.2.10 or v2.0.0-rc.1",
            Self::NoMatch => return format!("does not match {}", stated(&spec.extract)),
            Self::NoSuchDate => "is a date or time that does not exist",
            Self::SkippedTime => return format!("is a time that the clocks of zone {} skipped", stated(&spec.zone)),
            Self::AmbiguousComma => "could be read in two ways",
            Self::AmbiguousPoint => "is a whole number only if its point groups thousands",
            Self::AmbiguousDate => "has a shape of date that could be read in two ways",
            Self::ShortYear => "has a year without a century",
            Self::ShortPart => {
                return format!("has too few digits for the parts that touch in {}", stated(&spec.format));
            }
            Self::ZoneAbbreviation if spec.zone.is_some() => {
                return format!("has an abbreviation that zone {} did not use at that time", stated(&spec.zone));
            }
            Self::ZoneAbbreviation => "has a zone abbreviation, which different places share",
            Self::RepeatedTime => {
                return format!("happened twice in zone {}, as the clocks went back", stated(&spec.zone));
            }
            Self::HugeExponent => "has an exponent of more than 18 digits",
            Self::DistantTerm => "has an exponent more than 1,000 from that of another term, the limit in a sum",
            Self::TooManyMarks => "has more than 256 combining marks in a row, the limit under a locale",
            Self::NeedsEncoding => "is not UTF-8, and this key needs its characters",
            Self::Container => "holds other fields",
        }
        .into()
    }

    fn hint(self, spec: &FieldSpec, value: &[u8], part: &[u8]) -> String {
        let is_auto = spec.evident_type().unwrap_or_default() == KeyType::Auto;
        let unless_date = if is_auto { "; or natural if it is no date" } else { "" };
        if self == Self::NotNumber && is_infinity(part) {
            return FOR_INFINITY.into();
        }
        // A value with digits probably means something, and as null it would be silently out of place.
        if let Some(hint) = placeholder_hint(value).filter(|_| self.is_invalid()) {
            let stated = if is_auto && self != Self::NoMatch { "a type and " } else { "" };
            return format!("{hint}, or add {stated}invalid=null for all such values");
        }
        match self {
            Self::NotNumber if spec.decimal.is_some() && !part.iter().any(u8::is_ascii_alphabetic) => {
                "check decimal=, which holds for all values of the key"
            }
            Self::NotNumber => {
                "add extract= if the number is only part of it, or state natural if the values are codes"
            }
            Self::AmbiguousPoint => "add decimal=comma if it does; otherwise state number, with decimal=point",
            Self::NotWhole => "state number to allow fractions",
            Self::NotBoolean => "list the key's texts with order= instead",
            Self::NotDate if spec.format.is_some() => "mend format=, or add extract= if the date is only part of it",
            Self::NotDate => "give its shape, as in format=%d%m%Y, or add extract= if the date is only part of it",
            Self::NotTime => "give its shape, as in format=%H%M%S, or add extract= if the time is only part of it",
            Self::NotVersion => "add extract= if the version is only part of it, or state natural",
            Self::NoMatch => "widen the pattern, or add invalid=null if such values have nothing to sort by",
            Self::NoSuchDate => "correct the value, or add invalid=null if such values stand for no date",
            Self::SkippedTime => {
                "check zone=; clocks that keep one offset all year need a fixed one, as in zone=+01:00"
            }
            Self::AmbiguousComma => {
                "add decimal=point if its comma groups thousands, or decimal=comma if it starts a fraction"
            }
            Self::AmbiguousDate => {
                return format!(
                    "add its pattern, such as format=%d/%m/%Y, format=%m-%d-%Y or format=%d.%m.%y{unless_date}"
                );
            }
            Self::ShortYear => {
                return format!(
                    "add a pattern in which %y stands for 1969 to 2068, such as format=%d-%b-%y{unless_date}"
                );
            }
            Self::ShortPart => {
                "write the value with its leading zeros, or state integer if the largest part comes first"
            }
            Self::ZoneAbbreviation => {
                "say where the values were written, as in zone=Europe/Berlin or zone=America/Chicago"
            }
            Self::RepeatedTime => "write the value with its offset, or state a fixed one, as in zone=+01:00",
            Self::HugeExponent => "state text if it is no number",
            Self::DistantTerm => "round the terms, or sort by min or max",
            Self::TooManyMarks => "correct the value, or sort without locale=",
            Self::NeedsEncoding => "name the encoding, as in ⟦encoding windows-1252⟧",
            Self::Container => "name one of them, or add count",
        }
        .into()
    }
}

pub(super) const FOR_INFINITY: &str = "state double, which reads infinities";

pub(super) fn is_infinity(text: &[u8]) -> bool {
    let word = text.trim_ascii().strip_prefix(b"-").unwrap_or(text.trim_ascii());
    word.eq_ignore_ascii_case(b"inf") || word.eq_ignore_ascii_case(b"infinity")
}

/// The mend for a value that may stand for none, as `n/a` and `0000-00-00` do.
pub(super) fn placeholder_hint(value: &[u8]) -> Option<String> {
    let value = value.trim_ascii();
    let text = String::from_utf8_lossy(value);
    let is_code = text.contains('0') && text.contains(char::is_alphabetic);
    let is_spreadsheet_error = text.starts_with('#') && text.ends_with('!');
    if text.contains(|c: char| c.is_numeric() && c != '0') || (is_code && !is_spreadsheet_error) {
        return None;
    }
    // An excerpt that is cut or escaped would name another text.
    let shown = Some(excerpt(value)).filter(|shown| shown.as_bytes() == value);
    let setting = shown.map_or("⟦null⟧".into(), |text| format!("⟦null {text}⟧"));
    Some(format!("if {} stands for no value, name it with {setting}", quoted(value)))
}
