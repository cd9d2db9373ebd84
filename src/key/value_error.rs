//! Why a value has no place in the order.

use super::{FieldSpec, KeyType};
use crate::error::text::quoted;

/// A value that stops the run.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Reject {
    /// Follows the quoted value in a message, and says what to type.
    pub reason: String,
}

/// What a reader found wrong. It costs nothing to make, as `auto` and `invalid=null` discard most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
// As a single byte it makes the compiler copy results in unaligned pieces, which stalls the processor at every value.
#[repr(u64)]
pub(super) enum ValueError {
    NotNumber,
    NotWhole,
    NotBoolean,
    NotDate,
    NoSuchDate,
    SkippedTime,
    AmbiguousComma,
    AmbiguousDate,
    ShortYear,
    ZoneAbbreviation,
    RepeatedTime,
    HugeExponent,
    HugeTerm,
    NeedsEncoding,
    Container,
}

impl ValueError {
    /// Whether the value is certainly not of the type, so that `invalid=null` covers it.
    pub(super) fn is_invalid(self) -> bool {
        use ValueError::*;
        matches!(self, NotNumber | NotWhole | NotBoolean | NotDate | NoSuchDate | SkippedTime)
    }

    #[cold]
    pub(super) fn reject(self, spec: &FieldSpec) -> Reject {
        let mut reason = self.describe(spec);
        if self.is_invalid() {
            let stated = match (spec.evident_type().unwrap_or_default(), self) {
                (KeyType::Auto, ValueError::NotNumber) => "number,",
                (KeyType::Auto, _) => "datetime,",
                _ => "",
            };
            reason += &format!("; add {stated}invalid=null to sort such values as null");
        }
        Reject { reason }
    }

    fn describe(self, spec: &FieldSpec) -> String {
        let zone = || quoted(spec.zone.as_deref().unwrap_or_default());
        let or_text =
            if spec.evident_type().unwrap_or_default() == KeyType::Auto { ", or text if it is no date" } else { "" };
        match self {
            ValueError::NotNumber => match spec.decimal {
                Some(super::DecimalMark::Point) => "is not a number with decimal=point".into(),
                Some(super::DecimalMark::Comma) => "is not a number with decimal=comma".into(),
                None => "is not a number".into(),
            },
            ValueError::NotWhole => "is not a whole number; the type number allows fractions".into(),
            ValueError::NotBoolean => "is not a boolean (true/false, 1/0, yes/no, y/n or t/f)".into(),
            ValueError::NotDate => match &spec.format {
                Some(format) => format!("is not a date in the format {}", quoted(format)),
                None => "is not a date in a known shape; format= gives another, as in format=%Y%m%d".into(),
            },
            ValueError::NoSuchDate => "is a date or time that does not exist".into(),
            ValueError::SkippedTime => format!("is a time that the clocks of zone {} skipped", zone()),
            ValueError::AmbiguousComma => {
                "could be read in two ways; add decimal=point if its comma groups thousands, \
                                      or decimal=comma if it starts a fraction"
                    .into()
            }
            ValueError::AmbiguousDate => format!(
                "has a shape of date that could be read in two ways; add a pattern such as format=%d/%m/%Y, \
                 format=%m-%d-%Y or format=%d.%m.%y{or_text}"
            ),
            ValueError::ShortYear => format!(
                "has a year without a century; add a pattern in which %y stands for 1969 to 2068, such as \
                 format=%d-%b-%y{or_text}"
            ),
            ValueError::ZoneAbbreviation => format!(
                "ends in a zone abbreviation, which different places share; add a format= that spells it out and \
                 a zone= that says what it means{or_text}"
            ),
            ValueError::RepeatedTime => format!(
                "happened twice in zone {}, as the clocks went back; write the value with its offset, or state a \
                 fixed one, as in zone=+01:00",
                zone()
            ),
            ValueError::HugeExponent => "has an exponent of more than 18 digits; add text if it is no number".into(),
            ValueError::HugeTerm => "has an exponent beyond ±10,000, the limit in a sum".into(),
            ValueError::NeedsEncoding => "is not UTF-8, and this key needs its characters; name the encoding, as in \
                                     --encoding windows-1252"
                .into(),
            ValueError::Container => "holds other fields; name one of them, or add count".into(),
        }
    }
}
