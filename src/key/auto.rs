//! Tells numbers, dates and text apart, one value at a time.

use super::instant::Moment;
use super::number::{self, Number};
use super::value_error::ValueError;
use super::{DecimalMark, Value, date};

pub(super) enum Reading<'a> {
    Number(Number<'a>),
    Date(Moment),
    Text,
}

/// Reads a trimmed value. One that is a number or a date, but not clearly which, is a fault rather than text.
#[inline(always)]
pub(super) fn read(value: Value<'_>, mark: Option<DecimalMark>) -> Result<Reading<'_>, ValueError> {
    let text = value.bytes;
    let like_iso_date = matches!(text, [_, _, _, b'0'..=b'9', b'-', _, _, b'-', ..]);
    if !like_iso_date && text.first().is_some_and(|&first| number::can_start(first)) {
        match number::read(value, mark) {
            Err(fault) if fault.is_invalid() => {}
            read => return read.map(Reading::Number),
        }
    }
    if date::can_start(text) {
        match date::read(text) {
            Err(fault) if fault.is_invalid() => {}
            read => return read.map(Reading::Date),
        }
    }
    Ok(Reading::Text)
}
