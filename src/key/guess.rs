//! Finds the narrowest type that a job could state for the values of a field.

use super::number::{self, Number};
use super::spec::{DecimalMark, FieldSpec, KeyType};
use super::traits::{Trait, Traits};
use super::unit::Unit;
use super::value::{Value, ValueKind};
use super::value_error::ValueError;
use super::{blank, boolean, date, shape, time, version};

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
    not_times: bool,
    not_booleans: bool,
    not_versions: bool,
    /// Some value has three parts, and cannot be a date.
    shows_version: bool,
    /// One of the first values has no [shape](shape::TextPattern), or the last shape and layout, and whether they differed.
    is_shapeless: bool,
    shape: Option<(shape::TextPattern, u64)>,
    layouts_differ: bool,
    /// The latest unit, and whether it did not go with the one before.
    unit: Option<Unit>,
    units_differ: bool,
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
            self.add_shape(value.bytes);
            self.has_figures = self.has_figures
                || matches!(number::read_unless_code(value, None), Ok(_) | Err(ValueError::AmbiguousComma))
                || time::read(value.bytes, false).is_ok()
                || matches!(date::read(value.bytes), Ok(_) | Err(ValueError::AmbiguousDate | ValueError::ShortYear));
        }
        self.not_booleans = self.not_booleans || !boolean::is_spelt_out(value.bytes);
        if !self.not_dates {
            match date::read(value.bytes) {
                Ok(moment) if !moment.is_abbreviated() => self.traits |= moment.traits(),
                _ => self.not_dates = true,
            }
        }
        if !self.not_times {
            match time::read(value.bytes, false) {
                Ok(time) => self.traits |= time.traits,
                Err(_) => self.not_times = true,
            }
        }
        if !self.not_versions {
            self.add_version(value.bytes);
        }
        if self.numbers.iter().any(|numbers| !numbers.refused) {
            self.add_number(value);
        }
    }

    fn add_version(&mut self, text: &[u8]) {
        let parts = || text.split(|&byte| byte == b'.');
        // Years and padded numbers are signs of dates.
        let is_of_date = |part: &[u8]| part.iter().all(u8::is_ascii_digit) && matches!(part, [b'0', _] | [_, _, _, _]);
        self.not_versions = parts().any(is_of_date) || version::write(text, &mut Vec::new()).is_err();
        let is_day = |part: &[u8]| str::from_utf8(part).is_ok_and(|part| matches!(part.parse::<u8>(), Ok(1..=31)));
        let is_date =
            || matches!(parts().collect::<Vec<_>>()[..], [day, month, [_, _]] if is_day(day) && is_day(month));
        self.shows_version = self.shows_version || (!self.not_versions && parts().count() > 2 && !is_date());
    }

    fn add_shape(&mut self, text: &[u8]) {
        let found = shape::of(text, false).map(|found| (found.shape, found.layout));
        let earlier = std::mem::replace(&mut self.shape, found).or(found);
        self.is_shapeless |= found.zip(earlier).is_none_or(|(found, earlier)| found.0 != earlier.0);
        self.layouts_differ |= found != earlier;
    }

    fn add_number(&mut self, value: Value<'_>) {
        let read = |mark| {
            number::read_plain(value, mark)
                .map_or_else(|| number::read_unless_code(value, mark), |(number, _)| Ok(number))
        };
        let unstated = read(None);
        let shown = unstated.ok().map(|number| number.traits);
        let traits = unstated.or_else(|_| read(Some(DecimalMark::Point))).map_or(Traits::NONE, |number| number.traits);
        self.traits |= traits;
        if traits.has(Trait::Unit) {
            let unit = Unit(traits.detail());
            self.units_differ |= self.unit.replace(unit).is_some_and(|earlier| !earlier.goes_with(unit));
        }
        let mark = if traits.has(Trait::Comma) { DecimalMark::Comma } else { DecimalMark::Point };
        let unstated = AsNumbers::of(unstated, value.bytes, mark);
        self.numbers[0].merge(unstated);
        for (index, mark, other) in [(1, DecimalMark::Point, Trait::Comma), (2, DecimalMark::Comma, Trait::Point)] {
            if shown.is_some_and(|shown| !shown.has(other)) {
                self.numbers[index].merge(unstated);
            } else if !self.numbers[index].refused {
                self.numbers[index].merge(AsNumbers::of(read(Some(mark)), value.bytes, mark));
            }
        }
    }

    /// Settings that accept every value seen: text, if there was none.
    pub(crate) fn spec(&self) -> FieldSpec {
        let (key_type, decimal) = match self.as_numbers().filter(|_| !self.units_differ) {
            _ if self.seen == 0 => (KeyType::Text, None),
            Some((numbers, decimal)) => (if numbers.fractions { KeyType::Number } else { KeyType::Integer }, decimal),
            None if !self.not_dates && !self.has_both(Trait::Offset, Trait::Local) => (KeyType::Datetime, None),
            None if !self.not_times && !self.has_unlike_times() => (KeyType::Time, None),
            None if !self.not_booleans => (KeyType::Boolean, None),
            None if !self.not_versions && self.shows_version => (KeyType::Version, None),
            None => (KeyType::Text, None),
        };
        FieldSpec { key_type: Some(key_type), decimal, ..FieldSpec::default() }
    }

    /// Whether only text fits all values, although it is unlikely to be the order that some of them call for.
    pub(crate) fn is_doubtful(&self) -> bool {
        (self.has_figures || (self.layouts_differ && !self.is_shapeless)) && self.spec().key_type == Some(KeyType::Text)
    }

    fn has_both(&self, one: Trait, other: Trait) -> bool {
        self.traits.has(one) && self.traits.has(other)
    }

    fn has_unlike_times(&self) -> bool {
        self.has_both(Trait::Offset, Trait::Local)
            || self.has_both(Trait::TwoParts, Trait::ThreeParts)
            || self.has_both(Trait::TwoParts, Trait::NoHours)
    }

    /// A mark is proved when the other one fails. A point is the default, so it is stated only where needed.
    fn as_numbers(&self) -> Option<(AsNumbers, Option<DecimalMark>)> {
        let [unstated, point, comma] = self.numbers;
        if point.refused && !comma.refused {
            Some((comma, Some(DecimalMark::Comma)))
        } else if !unstated.refused && !self.has_both(Trait::Point, Trait::Comma) {
            Some((unstated, None))
        } else {
            (comma.refused && !point.refused).then_some((point, Some(DecimalMark::Point)))
        }
    }
}
