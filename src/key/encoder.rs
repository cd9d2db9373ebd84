//! One key's settings, checked and ready to turn values into bytes.

use jiff::tz::TimeZone;

use super::auto::{self, Kind};
use super::bytes::invert;
use super::collation::Collation;
use super::extract::Extractor;
use super::float::{self, Precision};
use super::null_texts::NullTexts;
use super::number::{self, Number};
use super::pattern::Pattern;
use super::settings::{self, SettingProblem};
use super::short::{self, Padded, ShortEncoder, ShortType};
use super::spec::{Direction, FieldSpec, Invalid, KeyType, Nulls};
use super::text::{self, TextOrder};
use super::traits::{Trait, Traits};
use super::value::{Value, ValueKind};
use super::value_error::ValueError;
use super::{blank, boolean, date, fractions, instant, label, order_list, time, version};
use crate::error::Error;
use crate::error::text::quoted;

/// How values are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TypeReader {
    Auto,
    Text,
    Number,
    Integer,
    Float(Precision),
    Datetime,
    Time,
    Version,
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
    null_texts: NullTexts,
    extractor: Option<Extractor>,
    pub(super) reader: TypeReader,
    text: TextOrder,
    pattern: Option<Pattern>,
    zone: Option<TimeZone>,
    null_byte: u8,
    /// The key and the traits of `default`.
    default: Option<(Vec<u8>, Traits)>,
    /// The traits that every valid value shows, and those that the settings make irrelevant.
    added_traits: Traits,
    ignored_traits: Traits,
    /// Whether values are matched against texts outside ASCII, which bytes of an unknown encoding might spell.
    matches_characters: bool,
    short: ShortEncoder,
}

impl Encoder {
    /// Checks the settings, and reports all that are wrong. It reads the `order-file`, if there is one.
    pub(crate) fn new(spec: FieldSpec, null_texts: &NullTexts) -> Result<Encoder, Vec<SettingProblem>> {
        fn made<T>(outcome: Option<Result<T, SettingProblem>>, problems: &mut Vec<SettingProblem>) -> Option<T> {
            outcome?.map_err(|problem| problems.push(problem)).ok()
        }
        let mut problems = settings::clashes(&spec);
        let collation = made(spec.locale.as_deref().map(|name| Collation::new(name, &spec)), &mut problems);
        let pattern = made(spec.format.as_deref().map(Pattern::new), &mut problems);
        let zone = made(spec.zone.as_deref().map(instant::find_zone), &mut problems);
        let extractor = made(spec.extract.as_deref().map(Extractor::new), &mut problems);
        let mut text = TextOrder::new(&spec, collation);
        problems.extend(order_list::fill(&mut text, &spec));
        if !problems.is_empty() {
            return Err(problems);
        }
        let reader = match spec.evident_type().unwrap_or_default() {
            KeyType::Auto => TypeReader::Auto,
            KeyType::Text | KeyType::Natural | KeyType::Binary => TypeReader::Text,
            KeyType::Number => TypeReader::Number,
            KeyType::Integer => TypeReader::Integer,
            KeyType::Double => TypeReader::Float(Precision::Double),
            KeyType::Float => TypeReader::Float(Precision::Single),
            KeyType::Time if pattern.is_none() => TypeReader::Time,
            KeyType::Datetime | KeyType::Time => TypeReader::Datetime,
            KeyType::Version => TypeReader::Version,
            KeyType::Boolean => TypeReader::Boolean,
        };
        let mut encoder = Self { pattern, zone, extractor, ..Self::plain(spec, reader, null_texts.clone()) };
        encoder.matches_characters |= text.has_non_ascii;
        encoder.set_short_type(match reader {
            TypeReader::Auto => ShortType::Auto { takes_texts: text.is_plain() },
            TypeReader::Text if text.is_plain() => ShortType::Text,
            TypeReader::Number => ShortType::Number,
            TypeReader::Integer => ShortType::Integer,
            _ => ShortType::None,
        });
        encoder.text = text;
        encoder.default = encoder.encode_default().map_err(|problem| vec![problem])?;
        Ok(encoder)
    }

    /// An encoder of ids for Complex Sort, whose keys [`split_label`](super::split_label) reads.
    pub(crate) fn label(null_texts: Vec<String>) -> Encoder {
        let spec = FieldSpec { key_type: Some(KeyType::Text), trim: true, ..FieldSpec::default() };
        let mut encoder = Self::plain(spec, TypeReader::Label, NullTexts::new(&null_texts));
        encoder.set_short_type(ShortType::Label);
        encoder
    }

    /// As [`Self::label`], for a field with any number of values. Its key is one label, whose text is their labels.
    pub(crate) fn labels(null_texts: Vec<String>) -> Encoder {
        Self { reader: TypeReader::Labels, short: ShortEncoder::default(), ..Self::label(null_texts) }
    }

    fn plain(spec: FieldSpec, reader: TypeReader, null_texts: NullTexts) -> Self {
        let nulls_first = match spec.nulls {
            Nulls::Smallest => spec.direction == Direction::Ascending,
            Nulls::Largest => spec.direction == Direction::Descending,
            Nulls::First => true,
            Nulls::Last => false,
        };
        Self {
            key_type: spec.evident_type().unwrap_or_default(),
            extractor: None,
            reader,
            text: TextOrder::default(),
            pattern: None,
            zone: None,
            null_byte: if nulls_first { 0x00 } else { 0xFF },
            default: None,
            added_traits: if spec.invalid == Invalid::Null { Trait::Valid.into() } else { Traits::NONE },
            ignored_traits: if spec.any_unit { Trait::Unit.into() } else { Traits::NONE },
            matches_characters: null_texts.has_non_ascii,
            short: ShortEncoder::default(),
            null_texts,
            spec,
        }
    }

    /// Lets [short] values take their own way, unless they need more steps than their type's.
    fn set_short_type(&mut self, short_type: ShortType) {
        if self.extractor.is_none() && !self.matches_characters && self.spec.aggregate.is_none() {
            let (flip, decimal, null_lengths) = (self.flip(), self.spec.decimal, self.null_texts.short_lengths());
            self.short = ShortEncoder { short_type, flip, decimal, null_lengths, traits: self.added_traits };
        }
    }

    /// The default is a value of the type. Neither `extract` nor the null texts apply to it.
    fn encode_default(&self) -> Result<Option<(Vec<u8>, Traits)>, SettingProblem> {
        let Some(default) = &self.spec.default else { return Ok(None) };
        let refuse = |why: &str| {
            let mend = "write a value as the key's others are written, or remove it and place nulls with nulls=";
            SettingProblem::new("default", format!("the default {} {why}", quoted(default)), mend)
        };
        let mut key = Vec::new();
        match self.non_blank(Value::text(default.as_bytes())).map(|value| self.write_prepared(value, &mut key)) {
            Some(Ok(Some(traits))) => {
                self.direct(&mut key);
                Ok(Some((key, traits.without(self.ignored_traits) | Trait::Defaulted)))
            }
            Some(Err(fault)) => Err(refuse(&fault.reason(&self.spec))),
            _ => Err(refuse("is null itself")),
        }
    }

    pub(crate) fn spec(&self) -> &FieldSpec {
        &self.spec
    }

    /// The type that reads the values, whether stated or implied.
    pub(crate) fn key_type(&self) -> KeyType {
        self.key_type
    }

    /// Whether a record's values go through [`Self::add`] and [`Self::finish`], so that it may have several.
    #[inline]
    pub(crate) fn takes_several(&self) -> bool {
        self.spec.aggregate.is_some() || self.reader == TypeReader::Labels
    }

    /// Appends the key of a field with no aggregate. A rejected value appends nothing.
    #[inline]
    pub(crate) fn encode(&self, value: Value<'_>, out: &mut Vec<u8>) -> Result<Traits, ValueError> {
        let start = out.len();
        let of_fault = match self.write(value, out) {
            Ok(Some(traits)) => {
                self.direct(&mut out[start..]);
                return Ok(self.of_valid(traits));
            }
            Ok(None) => Ok(Traits::NONE),
            Err(fault) => self.excuse(fault),
        };
        out.truncate(start);
        Ok(of_fault? | self.encode_null(out))
    }

    /// Does what [`Self::encode`] does with a text or number, if that is of the commonest kinds.
    #[inline(always)]
    pub(crate) fn encode_short(&self, value: Padded<'_>, kind: ValueKind, out: &mut Vec<u8>) -> Option<Traits> {
        self.short.encode(value, kind, |text| self.null_texts.contains(text), out)
    }

    /// What each byte of an ascending key is xored with.
    #[inline(always)]
    fn flip(&self) -> u8 {
        if self.spec.direction == Direction::Descending { 0xFF } else { 0 }
    }

    /// Appends the key of an absent field: a null, or the default, whose traits it gives.
    pub(crate) fn encode_null(&self, out: &mut Vec<u8>) -> Traits {
        let Some((key, traits)) = &self.default else {
            out.push(self.null_byte);
            return Traits::NONE;
        };
        out.extend_from_slice(key);
        *traits
    }

    /// The error for a value that was rejected.
    #[cold]
    pub(crate) fn explain(&self, fault: ValueError, value: &[u8]) -> Error {
        fault.to_error(&self.spec, value, self.compared_text(value, Traits::NONE))
    }

    /// Changes the sign of the number whose whole key is `key`. A null and a zero stay as they are.
    #[inline]
    pub(crate) fn negate(&self, key: &mut [u8]) {
        // In every encoding of numbers, zero is 80 and then only 00, and a negative is its magnitude inverted.
        let flip = self.flip();
        let is_zero =
            matches!(&*key, [first, rest @ ..] if first ^ flip == 0x80 && rest.iter().all(|&byte| byte == flip));
        if !is_zero && !self.is_null(key) {
            invert(key);
        }
    }

    /// Whether the key that `encoded` starts with is null.
    pub(crate) fn is_null(&self, encoded: &[u8]) -> bool {
        encoded.first() == Some(&self.null_byte)
    }

    /// Whether a value counts as null, whatever its type, before `extract` and `default`.
    #[inline]
    pub(crate) fn takes_as_null(&self, value: Value<'_>) -> bool {
        matches!(self.non_null(value), Ok(None))
    }

    /// The trimmed text that the type read of a value which showed `traits`.
    pub(super) fn compared_text<'a>(&'a self, value: &'a [u8], traits: Traits) -> &'a [u8] {
        blank::trim(match &self.spec.default {
            Some(default) if traits.has(Trait::Defaulted) => default.as_bytes(),
            _ => self.prepare(Value::text(value)).ok().flatten().map_or(value, |prepared| prepared.whole),
        })
    }

    /// Turns an ascending key in the key's direction.
    #[inline]
    pub(crate) fn direct(&self, key: &mut [u8]) {
        if self.spec.direction == Direction::Descending {
            invert(key);
        }
    }

    #[inline(always)]
    pub(super) fn of_valid(&self, traits: Traits) -> Traits {
        traits.without(self.ignored_traits) | self.added_traits
    }

    /// Turns a fault into the trait of a null, where `invalid=null` covers it.
    pub(super) fn excuse(&self, fault: ValueError) -> Result<Traits, ValueError> {
        if fault.is_invalid() && self.spec.invalid == Invalid::Null { Ok(Trait::Invalid.into()) } else { Err(fault) }
    }

    /// The steps before the type: the test for null, then `extract`.
    #[inline(always)]
    pub(super) fn prepare<'a>(&self, value: Value<'a>) -> Result<Option<PreparedValue<'a>>, ValueError> {
        match (self.non_null(value)?, &self.extractor) {
            (Some(found), Some(extractor)) => {
                let text =
                    if self.reader == TypeReader::Auto && !self.spec.trim { found.whole } else { found.value.bytes };
                Ok(self.non_blank(Value { bytes: extractor.apply(text)?, ..value }))
            }
            (found, _) => Ok(found),
        }
    }

    #[inline(always)]
    fn non_null<'a>(&self, value: Value<'a>) -> Result<Option<PreparedValue<'a>>, ValueError> {
        match value.kind {
            ValueKind::Null => return Ok(None),
            ValueKind::Container => return Err(ValueError::Container),
            ValueKind::Text | ValueKind::JsonNumber => {}
        }
        if self.matches_characters {
            text::characters(value.bytes)?;
        }
        let is_named = |found: &PreparedValue<'_>| {
            self.null_texts.contains(found.value.bytes) || self.null_texts.contains(found.whole)
        };
        Ok(self.non_blank(value).filter(|found| !is_named(found)))
    }

    #[inline(always)]
    fn non_blank<'a>(&self, value: Value<'a>) -> Option<PreparedValue<'a>> {
        let keeps_blanks = self.reader == TypeReader::Text && !self.spec.trim;
        let bytes = if keeps_blanks { value.bytes } else { blank::trim(value.bytes) };
        (!bytes.is_empty()).then_some(PreparedValue { value: Value { bytes, ..value }, whole: value.bytes })
    }

    /// Appends the ascending key, or gives `None` for a null. After a fault, `out` may end in part of a key.
    #[inline(always)]
    pub(super) fn write(&self, value: Value<'_>, out: &mut Vec<u8>) -> Result<Option<Traits>, ValueError> {
        let Some(prepared) = self.prepare(value)? else { return Ok(None) };
        self.write_prepared(prepared, out)
    }

    #[inline(always)]
    fn write_prepared(&self, prepared: PreparedValue<'_>, out: &mut Vec<u8>) -> Result<Option<Traits>, ValueError> {
        let PreparedValue { value, whole } = prepared;
        let (text, mut traits) = (value.bytes, Traits::NONE);
        // Taken first, the commonest value stays in registers, where the general result is copied through memory.
        if matches!(self.reader, TypeReader::Auto | TypeReader::Number)
            && let Some((number, whole_digits)) = number::read_plain(value, self.spec.decimal)
        {
            number.decimal.write(out);
            let as_version =
                || if number.decimal.negative { Traits::NONE } else { fractions::traits(text, whole_digits) };
            return Ok(Some(short::with_auto(self.reader == TypeReader::Auto, number.traits, as_version)));
        }
        match self.reader {
            TypeReader::Auto => match auto::read(value, self.spec.decimal)? {
                Kind::Number(number) => {
                    number.decimal.write(out);
                    traits = number.traits | Trait::Number | Trait::Unexamined;
                }
                Kind::Date(moment) => traits = moment.write(self.zone.as_ref(), out)? | Trait::Date,
                Kind::Time(time) => {
                    time.write(out);
                    traits = time.traits | Trait::Time;
                }
                Kind::Text => {
                    self.text.write(if self.spec.trim { text } else { whole }, out)?;
                    traits = Traits::from(Trait::Text) | Trait::Unexamined;
                }
            },
            TypeReader::Text => self.text.write(text, out)?,
            TypeReader::Number | TypeReader::Integer => {
                let number = self.read_number(value)?;
                number.decimal.write(out);
                traits = number.traits;
            }
            TypeReader::Float(precision) => match float::read_special(text) {
                Some(special) if special.is_nan() => return Ok(None),
                Some(infinity) => precision.write(infinity, out),
                None => {
                    let number = self.read_number(value)?;
                    precision.write_rounded(number.decimal, out);
                    traits = number.traits;
                }
            },
            TypeReader::Datetime => {
                let moment =
                    self.pattern.as_ref().map_or_else(|| date::read_stated(text), |pattern| pattern.read(text))?;
                traits = moment.write(self.zone.as_ref(), out)?;
            }
            TypeReader::Time => {
                let time = time::read(text, true)?;
                time.write(out);
                traits = time.traits;
            }
            TypeReader::Version => version::write(text, out)?,
            TypeReader::Boolean => boolean::write(text, out)?,
            TypeReader::Label | TypeReader::Labels => label::write(text, out),
        }
        Ok(Some(traits))
    }

    #[inline(always)]
    pub(super) fn read_number<'a>(&self, value: Value<'a>) -> Result<Number<'a>, ValueError> {
        let number = number::read(value, self.spec.decimal)?;
        match self.reader == TypeReader::Integer && !number.decimal.is_whole() {
            // As 6200 it would be whole, so it must not pass for invalid.
            true if number.traits.has(Trait::DoubtfulPoint) => Err(ValueError::AmbiguousPoint),
            true => Err(ValueError::NotWhole),
            false => Ok(number),
        }
    }
}

/// A value that is not null.
#[derive(Clone, Copy)]
pub(super) struct PreparedValue<'a> {
    /// Without the blanks around it, unless they count.
    pub value: Value<'a>,
    /// With them, for `auto`, which learns only later whether they do.
    whole: &'a [u8],
}
