//! Several values of one record as one key: `min`, `max`, `sum`, `count`, or a list of labels.

use super::decimal::Decimal;
use super::encoder::Reader;
use super::sum::{self, Sum};
use super::value_error::ValueError;
use super::{Aggregate, Encoder, Invalid, Reject, Traits, Value, ValueKind, float, label};

/// The widest exponent of a term in a sum, which bounds the sum's size.
const WIDEST_EXPONENT: i64 = 10_000;

/// The values of one field of one record so far. Its buffers serve record after record.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    /// The values that were not null.
    count: u64,
    /// The ascending key of the smallest or largest; or all the labels.
    best: Vec<u8>,
    sum: Sum,
    /// The total of the infinite terms: zero if there were none, NaN if they had both signs.
    infinite: f64,
    scratch: Vec<u8>,
}

impl Encoder {
    /// Takes in one value of a field with an aggregate.
    pub(crate) fn add(&self, tally: &mut Tally, value: Value<'_>) -> Result<Traits, Reject> {
        tally.scratch.clear();
        let added = match self.spec().aggregate {
            Some(Aggregate::Count) => self.add_to_count(tally, value),
            Some(Aggregate::Sum) => self.add_to_sum(tally, value),
            Some(Aggregate::Min | Aggregate::Max) => self.add_to_best(tally, value),
            None => self.write(value, &mut tally.best),
        };
        let traits = self.excuse(added)?;
        tally.count += u64::from(traits.is_some());
        Ok(traits.unwrap_or_default())
    }

    /// Appends the key of the values taken in, if any, and empties the tally.
    pub(crate) fn finish(&self, tally: &mut Tally, out: &mut Vec<u8>) {
        let start = out.len();
        let count = std::mem::take(&mut tally.count);
        match self.spec().aggregate {
            Some(Aggregate::Count) => {
                tally.scratch.clear();
                sum::spell(count, &mut tally.scratch);
                Decimal::new(false, &tally.scratch, tally.scratch.len() as i64).write(out);
            }
            _ if count == 0 => return self.encode_null(out),
            Some(Aggregate::Sum) => {
                let (total, infinite) = (tally.sum.take(&mut tally.scratch), std::mem::take(&mut tally.infinite));
                match self.reader {
                    _ if infinite.is_nan() => return self.encode_null(out),
                    Reader::Float(precision) if infinite.is_infinite() => precision.write(infinite, out),
                    Reader::Float(precision) => precision.write_rounded(total, out),
                    _ => total.write(out),
                }
            }
            Some(Aggregate::Min | Aggregate::Max) => out.extend_from_slice(&tally.best),
            None => label::write_whole(&tally.best, out),
        }
        tally.best.clear();
        self.direct(&mut out[start..]);
    }

    /// A count compares no values, so their type matters only where it makes them null.
    fn add_to_count(&self, tally: &mut Tally, value: Value<'_>) -> Result<Option<Traits>, ValueError> {
        let counts = if value.kind == ValueKind::Container {
            true
        } else if self.spec().invalid == Invalid::Null {
            self.write(value, &mut tally.scratch)?.is_some()
        } else {
            self.prepare(value)?.is_some_and(|value| !self.read_special(value).is_some_and(f64::is_nan))
        };
        Ok(counts.then_some(Traits::NONE))
    }

    fn add_to_sum(&self, tally: &mut Tally, value: Value<'_>) -> Result<Option<Traits>, ValueError> {
        let Some(value) = self.prepare(value)? else { return Ok(None) };
        match self.read_special(value) {
            Some(special) if special.is_nan() => return Ok(None),
            Some(infinity) => {
                tally.infinite += infinity;
                return Ok(Some(Traits::NONE));
            }
            None => {}
        }
        match self.read_number(value) {
            Ok(number) if number.written_exponent.abs() <= WIDEST_EXPONENT => {
                tally.sum.add(number.decimal);
                Ok(Some(number.traits))
            }
            Ok(_) | Err(ValueError::HugeExponent) => Err(ValueError::HugeTerm),
            Err(fault) => Err(fault),
        }
    }

    fn add_to_best(&self, tally: &mut Tally, value: Value<'_>) -> Result<Option<Traits>, ValueError> {
        let traits = self.write(value, &mut tally.scratch)?;
        let wants_largest = self.spec().aggregate == Some(Aggregate::Max);
        if traits.is_some() && (tally.count == 0 || (tally.scratch > tally.best) == wants_largest) {
            std::mem::swap(&mut tally.best, &mut tally.scratch);
        }
        Ok(traits)
    }

    fn read_special(&self, value: Value<'_>) -> Option<f64> {
        matches!(self.reader, Reader::Float(_)).then(|| float::read_special(value.bytes)).flatten()
    }
}
