//! Finds the narrowest type that a job could state for the values of a field.

use super::number::{self, Number};
use super::value_error::ValueError;
use super::{DecimalMark, FieldSpec, KeyType, Traits, Value, ValueKind, blank, boolean, date};

/// What the values of one field have ruled out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Guess {
    /// How many values there were, up to 255.
    seen: u8,
    /// One of those could be a number or a date.
    has_figures: bool,
    /// As numbers with no `decimal` setting, with `decimal=point` and with `decimal=comma`.
    numbers: [AsNumbers; 3],
    not_dates: bool,
    not_booleans: bool,
    traits: Traits,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct AsNumbers {
    refused: bool,
    fractions: bool,
}

impl AsNumbers {
    /// A field that holds `10.00` today may hold `10.50` tomorrow, so a decimal mark counts as a fraction.
    fn of(read: Result<Number<'_>, ValueError>, text: &[u8], mark: DecimalMark) -> Self {
        let has_mark = text.contains(if mark == DecimalMark::Comma { &b',' } else { &b'.' });
        Self { refused: read.is_err(), fractions: read.is_ok_and(|number| has_mark || !number.decimal.is_whole()) }
    }

    fn merge(&mut self, other: Self) {
        self.refused |= other.refused;
        self.fractions |= other.fractions;
    }
}

impl Guess {
    /// Takes in one value. Nulls, blanks and containers say nothing about the type.
    pub(crate) fn add(&mut self, value: Value<'_>) {
        let value = Value { bytes: blank::trim(value.bytes), ..value };
        if value.bytes.is_empty() || matches!(value.kind, ValueKind::Null | ValueKind::Container) {
            return;
        }
        if self.seen < u8::MAX {
            self.seen += 1;
            self.has_figures = self.has_figures
                || matches!(number::read(value, None), Ok(_) | Err(ValueError::AmbiguousComma))
                || matches!(date::read(value.bytes), Ok(_) | Err(ValueError::AmbiguousDate | ValueError::ShortYear));
        }
        self.not_booleans = self.not_booleans || !boolean::is_spelt_out(value.bytes);
        if !self.not_dates {
            match date::read(value.bytes) {
                Ok(moment) => self.traits |= moment.traits(),
                Err(_) => self.not_dates = true,
            }
        }
        if self.numbers.iter().any(|numbers| !numbers.refused) {
            self.add_number(value);
        }
    }

    fn add_number(&mut self, value: Value<'_>) {
        let unstated = number::read(value, None);
        let shown = unstated.ok().map(|number| number.traits);
        self.traits |= shown.unwrap_or_default();
        let mark = if shown == Some(Traits::COMMA) { DecimalMark::Comma } else { DecimalMark::Point };
        let unstated = AsNumbers::of(unstated, value.bytes, mark);
        self.numbers[0].merge(unstated);
        for (index, mark, own) in [(1, DecimalMark::Point, Traits::POINT), (2, DecimalMark::Comma, Traits::COMMA)] {
            if shown.is_some_and(|shown| own.contains(shown)) {
                self.numbers[index].merge(unstated);
            } else if !self.numbers[index].refused {
                self.numbers[index].merge(AsNumbers::of(number::read(value, Some(mark)), value.bytes, mark));
            }
        }
    }

    /// Settings that accept every value seen: text, if there was none.
    pub(crate) fn spec(&self) -> FieldSpec {
        let (key_type, decimal) = match self.as_numbers() {
            _ if self.seen == 0 => (KeyType::Text, None),
            Some((numbers, decimal)) => (if numbers.fractions { KeyType::Number } else { KeyType::Integer }, decimal),
            None if !self.not_dates && !self.traits.contains(Traits::OFFSET | Traits::LOCAL) => {
                (KeyType::Datetime, None)
            }
            None if !self.not_booleans => (KeyType::Boolean, None),
            None => (KeyType::Text, None),
        };
        FieldSpec { key_type: Some(key_type), decimal, ..FieldSpec::default() }
    }

    /// Whether only text fits all values, although it is unlikely to be the order that some of them call for.
    pub(crate) fn is_doubtful(&self) -> bool {
        self.has_figures && self.spec().key_type == Some(KeyType::Text)
    }

    /// A mark is proved when the other one fails. A point is the default, so it is stated only where needed.
    fn as_numbers(&self) -> Option<(AsNumbers, Option<DecimalMark>)> {
        let [unstated, point, comma] = self.numbers;
        if point.refused && !comma.refused {
            Some((comma, Some(DecimalMark::Comma)))
        } else if !unstated.refused && !self.traits.contains(Traits::POINT | Traits::COMMA) {
            Some((unstated, None))
        } else {
            (comma.refused && !point.refused).then_some((point, Some(DecimalMark::Point)))
        }
    }
}
