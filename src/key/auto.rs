//! Tells numbers, dates, times and text apart, one value at a time.

use super::date;
use super::instant::Moment;
use super::number::{self, Number};
use super::spec::DecimalMark;
use super::time::{self, Time};
use super::value::Value;
use super::value_error::ValueError;

pub(super) enum Kind<'a> {
    Number(Number<'a>),
    Date(Moment),
    Time(Time),
    Text,
}

/// Reads a trimmed value that is no plain number. One that is a number or a date, but not clearly which, is a fault
/// rather than text.
#[inline(always)]
pub(super) fn read(value: Value<'_>, mark: Option<DecimalMark>) -> Result<Kind<'_>, ValueError> {
    let text = value.bytes;
    let like_iso_date = matches!(text, [_, _, _, b'0'..=b'9', b'-', _, _, b'-', ..]);
    if !like_iso_date && number::can_start(text) {
        if time::can_start(text)
            && let Ok(time) = time::read(text, false)
        {
            return Ok(Kind::Time(time));
        }
        match number::read_unless_code(value, mark) {
            Err(fault) if fault.is_invalid() => {}
            read => return read.map(Kind::Number),
        }
    }
    if date::can_start(text) {
        match date::read(text) {
            Err(fault) if fault.is_invalid() => {}
            read => return read.map(Kind::Date),
        }
    }
    Ok(Kind::Text)
}
