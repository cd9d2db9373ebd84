//! One key's settings, checked and ready to turn values into bytes.

use jiff::tz::TimeZone;

use super::auto::{self, Reading};
use super::collation::Collation;
use super::float::{self, Precision};
use super::number::{self, Number};
use super::pattern::Pattern;
use super::text::{self, TextOrder};
use super::value_error::ValueError;
use super::{
    BadSetting, Direction, FieldSpec, Invalid, KeyType, Nulls, Reject, Traits, Value, ValueKind, blank, boolean, date,
    instant, invert, label, settings,
};
use crate::error::text::quoted;

/// How values are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reader {
    Auto,
    Text,
    Number,
    Integer,
    Float(Precision),
    Datetime,
    Boolean,
    Label,
    /// Labels, of which a record may have several.
    Labels,
}

/// Turns the values of one key into bytes.
#[derive(Clone, Debug)]
pub(crate) struct Encoder {
    spec: FieldSpec,
    key_type: KeyType,
    null_texts: Vec<String>,
    pub(super) reader: Reader,
    text: TextOrder,
    pattern: Option<Pattern>,
    zone: Option<TimeZone>,
    null_byte: u8,
    /// Whether values are matched against texts outside ASCII, which bytes of an unknown encoding might spell.
    matches_characters: bool,
}

impl Encoder {
    /// Checks the settings, and reports all that are wrong.
    pub(crate) fn new(spec: FieldSpec, null_texts: &[String]) -> Result<Encoder, Vec<BadSetting>> {
        let mut bad = settings::clashes(&spec);
        let mut refuse = |setting, message| bad.push(BadSetting { setting, message });
        let natural = spec.key_type == Some(KeyType::Natural);
        let collation = spec.locale.as_deref().map(|name| Collation::new(name, natural));
        let collation = collation.and_then(|made| made.map_err(|message| refuse("locale", message)).ok());
        let pattern = spec.format.as_deref().map(Pattern::new);
        let pattern = pattern.and_then(|made| made.map_err(|message| refuse("format", message)).ok());
        let zone = spec.zone.as_deref().map(instant::find_zone);
        let zone = zone.and_then(|made| made.map_err(|message| refuse("zone", message)).ok());
        let mut text = TextOrder::new(natural, spec.ignore_case, collation);
        for entry in &spec.order {
            let listed = if spec.trim { entry.trim() } else { entry };
            if listed.is_empty() {
                refuse("order", "order lists an empty text, which is null; remove it, and place it with nulls=".into());
            } else if !text.list(listed.as_bytes()) {
                refuse("order", format!("order lists {} twice; remove one", quoted(entry)));
            }
        }
        let reader = match spec.evident_type().unwrap_or_default() {
            KeyType::Auto => Reader::Auto,
            KeyType::Text | KeyType::Natural | KeyType::Binary => Reader::Text,
            KeyType::Number => Reader::Number,
            KeyType::Integer => Reader::Integer,
            KeyType::Double => Reader::Float(Precision::Double),
            KeyType::Float => Reader::Float(Precision::Single),
            KeyType::Datetime => Reader::Datetime,
            KeyType::Boolean => Reader::Boolean,
        };
        if bad.is_empty() {
            Ok(Self { text, pattern, zone, ..Self::plain(spec, reader, null_texts.to_vec()) })
        } else {
            Err(bad)
        }
    }

    /// An encoder of ids for Complex Sort, whose keys [`split_label`](super::split_label) reads.
    pub(crate) fn label(null_texts: Vec<String>) -> Encoder {
        let spec = FieldSpec { key_type: Some(KeyType::Text), trim: true, ..FieldSpec::default() };
        Self::plain(spec, Reader::Label, null_texts)
    }

    /// As [`Self::label`], for a field with any number of values. Its key is one label, whose text is their labels.
    pub(crate) fn labels(null_texts: Vec<String>) -> Encoder {
        Self { reader: Reader::Labels, ..Self::label(null_texts) }
    }

    /// Whether a record's values go through [`Self::add`] and [`Self::finish`], so that it may have several.
    #[inline]
    pub(crate) fn takes_several(&self) -> bool {
        self.spec.aggregate.is_some() || self.reader == Reader::Labels
    }

    fn plain(spec: FieldSpec, reader: Reader, null_texts: Vec<String>) -> Self {
        let nulls_first = match spec.nulls {
            Nulls::Smallest => spec.direction == Direction::Ascending,
            Nulls::Largest => spec.direction == Direction::Descending,
            Nulls::First => true,
            Nulls::Last => false,
        };
        Self {
            reader,
            text: TextOrder::default(),
            pattern: None,
            zone: None,
            null_byte: if nulls_first { 0x00 } else { 0xFF },
            matches_characters: !spec.order.iter().chain(&null_texts).all(|text| text.is_ascii()),
            key_type: spec.evident_type().unwrap_or_default(),
            null_texts,
            spec,
        }
    }

    pub(crate) fn spec(&self) -> &FieldSpec {
        &self.spec
    }

    /// The type that reads the values, whether stated or implied.
    pub(crate) fn key_type(&self) -> KeyType {
        self.key_type
    }

    /// Changes the sign of the number whose whole key is `key`. A null and a zero stay as they are.
    #[inline]
    #[allow(dead_code)]
    pub(crate) fn negate(&self, key: &mut [u8]) {
        // In every encoding of numbers, zero is 80 and then only 00, and a negative is its magnitude inverted.
        let flip = if self.spec.direction == Direction::Descending { 0xFF } else { 0 };
        let is_zero =
            matches!(&*key, [first, rest @ ..] if first ^ flip == 0x80 && rest.iter().all(|&byte| byte == flip));
        if !is_zero && !self.is_null(key) {
            invert(key);
        }
    }

    /// Appends the key of a field with no aggregate. A rejected value appends nothing.
    #[inline]
    pub(crate) fn encode(&self, value: Value<'_>, out: &mut Vec<u8>) -> Result<Traits, Reject> {
        let start = out.len();
        let written = self.write(value, out);
        if let Ok(Some(traits)) = written {
            self.direct(&mut out[start..]);
            return Ok(traits);
        }
        out.truncate(start);
        self.excuse(written)?;
        self.encode_null(out);
        Ok(Traits::NONE)
    }

    /// Appends the key of an absent field.
    pub(crate) fn encode_null(&self, out: &mut Vec<u8>) {
        out.push(self.null_byte);
    }

    /// Whether the key that `encoded` starts with is null.
    pub(crate) fn is_null(&self, encoded: &[u8]) -> bool {
        encoded.first() == Some(&self.null_byte)
    }

    /// Whether a value counts as null, whatever its type.
    #[inline]
    pub(crate) fn takes_as_null(&self, value: Value<'_>) -> bool {
        matches!(self.prepare(value), Ok(None))
    }

    /// Turns an ascending key in the key's direction.
    #[inline]
    pub(super) fn direct(&self, key: &mut [u8]) {
        if self.spec.direction == Direction::Descending {
            invert(key);
        }
    }

    /// Turns a fault into a null where `invalid=null` covers it, and else into a message.
    #[inline]
    pub(super) fn excuse<T>(&self, outcome: Result<Option<T>, ValueError>) -> Result<Option<T>, Reject> {
        match outcome {
            Err(fault) if fault.is_invalid() && self.spec.invalid == Invalid::Null => Ok(None),
            outcome => outcome.map_err(|fault| fault.reject(&self.spec)),
        }
    }

    /// The value as its reader wants it, or `None` if it is null.
    #[inline(always)]
    pub(super) fn prepare<'a>(&self, value: Value<'a>) -> Result<Option<Value<'a>>, ValueError> {
        match value.kind {
            ValueKind::Null => return Ok(None),
            ValueKind::Container => return Err(ValueError::Container),
            ValueKind::Text | ValueKind::JsonNumber => {}
        }
        if self.matches_characters {
            text::characters(value.bytes)?;
        }
        let keeps_blanks = self.reader == Reader::Text && !self.spec.trim;
        let bytes = if keeps_blanks { value.bytes } else { blank::trim(value.bytes) };
        let named = |null: &String| null.as_bytes() == bytes || null.as_bytes() == value.bytes;
        Ok((!bytes.is_empty() && !self.null_texts.iter().any(named)).then_some(Value { bytes, ..value }))
    }

    /// Appends the ascending key, or gives `None` for a null. After a fault, `out` may end in part of a key.
    #[inline(always)]
    pub(super) fn write(&self, raw: Value<'_>, out: &mut Vec<u8>) -> Result<Option<Traits>, ValueError> {
        let Some(value) = self.prepare(raw)? else { return Ok(None) };
        let text = value.bytes;
        let mut traits = Traits::NONE;
        // Taken first, the commonest value stays in registers, where the general result is copied through memory.
        if matches!(self.reader, Reader::Auto | Reader::Number)
            && let Some(number) = number::read_plain(value, self.spec.decimal)
        {
            number.decimal.write(out);
            return Ok(Some(if self.reader == Reader::Auto { Traits::NUMBER | number.traits } else { number.traits }));
        }
        match self.reader {
            Reader::Auto => match auto::read(value, self.spec.decimal)? {
                Reading::Number(number) => {
                    number.decimal.write(out);
                    traits = Traits::NUMBER | number.traits;
                }
                Reading::Date(moment) => traits = Traits::DATE | moment.write(self.zone.as_ref(), out)?,
                Reading::Text => {
                    self.text.write(if self.spec.trim { text } else { raw.bytes }, out)?;
                    traits = Traits::TEXT;
                }
            },
            Reader::Text => self.text.write(text, out)?,
            Reader::Number | Reader::Integer => {
                let number = self.read_number(value)?;
                number.decimal.write(out);
                traits = number.traits;
            }
            Reader::Float(precision) => match float::read_special(text) {
                Some(special) if special.is_nan() => return Ok(None),
                Some(infinity) => precision.write(infinity, out),
                None => {
                    let number = self.read_number(value)?;
                    precision.write_rounded(number.decimal, out);
                    traits = number.traits;
                }
            },
            Reader::Datetime => {
                let moment = self.pattern.as_ref().map_or_else(|| date::read(text), |pattern| pattern.read(text))?;
                traits = moment.write(self.zone.as_ref(), out)?;
            }
            Reader::Boolean => boolean::write(text, out)?,
            Reader::Label | Reader::Labels => label::write(text, out),
        }
        Ok(Some(traits))
    }

    #[inline(always)]
    pub(super) fn read_number<'a>(&self, value: Value<'a>) -> Result<Number<'a>, ValueError> {
        let number = number::read(value, self.spec.decimal)?;
        if self.reader == Reader::Integer && !number.decimal.is_whole() {
            Err(ValueError::NotWhole)
        } else {
            Ok(number)
        }
    }
}
