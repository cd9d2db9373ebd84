//! Several values of one record as one key: `min`, `max`, `sum`, `count`, or a list of labels.

use super::decimal::Decimal;
use super::encoder::{Encoder, TypeReader};
use super::spec::{Aggregate, Invalid};
use super::sum::{self, Sum};
use super::traits::Traits;
use super::value::{Value, ValueKind};
use super::value_error::ValueError;
use super::{float, label};

/// How far apart the exponents of a sum's terms may be. An exact total has a digit for every place between them.
const WIDEST_SPREAD: i64 = 1000;

/// The values of one field of one record so far. Its buffers serve record after record.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    /// The values that were not null.
    count: u64,
    /// The ascending key of the smallest or largest; or all the labels.
    best: Vec<u8>,
    sum: Sum,
    /// The lowest and highest exponent that a term was written with.
    exponents: Option<(i64, i64)>,
    /// The total of the infinite terms: zero if there were none, NaN if they had both signs.
    infinite: f64,
    scratch: Vec<u8>,
}

impl Tally {
    /// The memory of its buffers.
    pub(crate) fn held(&self) -> usize {
        self.best.len() + self.scratch.len() + self.sum.held()
    }
}

impl Encoder {
    /// Takes in one value of a field with an aggregate.
    pub(crate) fn add(&self, tally: &mut Tally, value: Value<'_>) -> Result<Traits, ValueError> {
        tally.scratch.clear();
        let added = match self.spec().aggregate {
            Some(Aggregate::Count) => self.add_to_count(tally, value),
            Some(Aggregate::Sum) => self.add_to_sum(tally, value),
            Some(Aggregate::Min | Aggregate::Max) => self.add_to_best(tally, value),
            None => self.write(value, &mut tally.best),
        };
        match added {
            Ok(None) => Ok(Traits::NONE),
            Ok(Some(traits)) => {
                tally.count += 1;
                Ok(self.of_valid(traits))
            }
            Err(fault) => self.excuse(fault),
        }
    }

    /// Appends the key of the values taken in, if any, and empties the tally. Gives the traits of the default, if that
    /// stands in.
    pub(crate) fn finish(&self, tally: &mut Tally, out: &mut Vec<u8>) -> Traits {
        let start = out.len();
        let count = std::mem::take(&mut tally.count);
        tally.exponents = None;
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
                    TypeReader::Float(precision) if infinite.is_infinite() => precision.write(infinite, out),
                    TypeReader::Float(precision) => precision.write_rounded(total, out),
                    _ => total.write(out),
                }
            }
            Some(Aggregate::Min | Aggregate::Max) => out.extend_from_slice(&tally.best),
            None => label::write_whole(&tally.best, out),
        }
        tally.best.clear();
        self.direct(&mut out[start..]);
        Traits::NONE
    }

    /// A count compares no values, so their type matters only where it makes them null.
    fn add_to_count(&self, tally: &mut Tally, value: Value<'_>) -> Result<Option<Traits>, ValueError> {
        let counts = if value.kind == ValueKind::Container {
            true
        } else if self.spec().invalid == Invalid::Null {
            self.write(value, &mut tally.scratch)?.is_some()
        } else {
            self.prepare(value)?.is_some_and(|found| !self.read_special(found.value).is_some_and(f64::is_nan))
        };
        Ok(counts.then_some(Traits::NONE))
    }

    fn add_to_sum(&self, tally: &mut Tally, value: Value<'_>) -> Result<Option<Traits>, ValueError> {
        let Some(value) = self.prepare(value)?.map(|found| found.value) else { return Ok(None) };
        match self.read_special(value) {
            Some(special) if special.is_nan() => return Ok(None),
            Some(infinity) => {
                tally.infinite += infinity;
                return Ok(Some(Traits::NONE));
            }
            None => {}
        }
        let number = self.read_number(value)?;
        if !number.decimal.is_zero() {
            let exponent = number.written_exponent;
            let (lowest, highest) =
                tally.exponents.map_or((exponent, exponent), |(low, high)| (low.min(exponent), high.max(exponent)));
            if highest - lowest > WIDEST_SPREAD {
                return Err(ValueError::DistantTerm);
            }
            tally.exponents = Some((lowest, highest));
        }
        tally.sum.add(number.decimal);
        Ok(Some(number.traits))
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
        matches!(self.reader, TypeReader::Float(_)).then(|| float::read_special(value.bytes)).flatten()
    }
}
