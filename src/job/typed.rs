//! Keys and fields built from typed parts, so that a name from a user is never read as a path or as words.
//!
//! Each part is quoted as it is added. What comes out is the text of a job file, which passes the same checks.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use super::by;
use super::path::Path;
use crate::key::{Aggregate, DecimalMark, Direction, FieldSpec, Invalid, KeyType, Nulls};

/// Where a value is, from its record.
///
/// It displays as the text of a path, for settings that take one, such as [`JobBuilder::at`](crate::JobBuilder::at) or
/// [`ComplexSettings::id`](crate::ComplexSettings::id). Parts that do not go together, such as a child of an attribute,
/// are reported when the job is built.
///
/// ```
/// use nestsort::Field;
///
/// let is_record_number = Field::name("type").child(Field::name("code")).equals("MR");
/// let field = Field::name("id").passing(is_record_number).or(Field::name("No. (old)"));
/// assert_eq!(field.to_string(), r#"id[type/code=MR]|"No. (old)""#);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Field {
    /// The text of each alternative.
    paths: Vec<String>,
}

impl Field {
    fn of(path: impl Into<String>) -> Self {
        Self { paths: vec![path.into()] }
    }

    /// The column, member, element or detail row of exactly this name, whatever characters it has.
    pub fn name(name: impl AsRef<str>) -> Self {
        Self::of(literal(name.as_ref()))
    }

    /// The XML attribute of this name, given without `@`.
    pub fn attribute(name: impl AsRef<str>) -> Self {
        Self::of(format!("@{}", literal(name.as_ref())))
    }

    /// The column, array item or EDI element with this number, from 1.
    pub fn index(number: usize) -> Self {
        Self::of(format!("#{number}"))
    }

    /// These characters of a fixed-width record, from 1.
    pub fn characters(span: RangeInclusive<usize>) -> Self {
        Self::of(format!("#{}-{}", span.start(), span.end()))
    }

    /// The children of any name.
    pub fn any() -> Self {
        Self::of("*")
    }

    /// The record itself, as in a list of bare values.
    pub fn record() -> Self {
        Self::of(".")
    }

    /// The record's own element name, member name or row type.
    pub fn own_name() -> Self {
        Self::of("#name")
    }

    /// The record's place in its list in the input, from 1.
    pub fn own_position() -> Self {
        Self::of("#position")
    }

    /// `inner`, found from this field instead of from the record.
    pub fn child(self, inner: Self) -> Self {
        self.join("/", &inner)
    }

    /// `inner`, at any depth below this field.
    pub fn descendant(self, inner: Self) -> Self {
        self.join("//", &inner)
    }

    /// Of several values, the one at this position, from 1.
    pub fn nth(self, position: usize) -> Self {
        self.filtered(format_args!("[{position}]"))
    }

    /// Of several values, the one at this position from the end, where 1 is the last.
    pub fn nth_from_end(self, position: usize) -> Self {
        self.filtered(format_args!("[-{position}]"))
    }

    /// Only those that pass a test, whose field starts at each of them.
    pub fn passing(self, test: FieldTest) -> Self {
        self.filtered(test)
    }

    /// This field, or `fallback` where this one is null. Steps that are added later apply to both.
    pub fn or(mut self, fallback: Self) -> Self {
        self.paths.extend(fallback.paths);
        self
    }

    /// The test that some value of this field is `text`.
    pub fn equals(self, text: impl AsRef<str>) -> FieldTest {
        FieldTest(format!("[{self}={}]", literal(text.as_ref())))
    }

    /// The test that no value of this field is `text`.
    pub fn differs_from(self, text: impl AsRef<str>) -> FieldTest {
        FieldTest(format!("[{self}!={}]", literal(text.as_ref())))
    }

    /// The test that some value of this field is not null.
    pub fn not_null(self) -> FieldTest {
        FieldTest(format!("[{self}]"))
    }

    fn join(self, slashes: &str, inner: &Self) -> Self {
        // A path that starts at `.` goes on from the outer one, so it needs no slash of its own.
        let joined = |outer: &String, inner: &String| match inner.strip_prefix('.') {
            Some(rest) if slashes == "/" => format!("{outer}{rest}"),
            _ => format!("{outer}{slashes}{inner}"),
        };
        Self {
            paths: self.paths.iter().flat_map(|outer| inner.paths.iter().map(|inner| joined(outer, inner))).collect(),
        }
    }

    fn filtered(self, filter: impl fmt::Display) -> Self {
        Self { paths: self.paths.iter().map(|path| format!("{path}{filter}")).collect() }
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.paths.join("|"))
    }
}

/// `text` as it can stand anywhere in a path, also in a test: in quotes, unless it is a plain word.
fn literal(text: &str) -> String {
    let is_word = text.starts_with(char::is_alphabetic) && text.chars().all(|c| c.is_alphanumeric() || c == '_');
    if is_word { text.to_owned() } else { format!("\"{}\"", text.replace('"', "\"\"")) }
}

/// A test of a field, made by [`Field::equals`], [`Field::differs_from`] or [`Field::not_null`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct FieldTest(String);

impl fmt::Display for FieldTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A field and how to compare it, for [`JobBuilder::key`](crate::JobBuilder::key). Each method is one of the words of
/// [`JobBuilder::by`](crate::JobBuilder::by), and implies the same type.
///
/// ```
/// use nestsort::{Field, Job, Key};
///
/// let column = "Net (EUR)";
/// let job = Job::builder().key(Key::new(Field::name(column)).number().descending()).build()?;
/// let mut sorted = Vec::new();
/// nestsort::sort(&job, &b"item,Net (EUR)\nnut,9\nbolt,10\n"[..], &mut sorted)?;
/// assert_eq!(sorted, b"item,Net (EUR)\nbolt,10\nnut,9\n");
/// # Ok::<(), nestsort::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Key {
    pub(super) name: String,
    pub(super) spec: FieldSpec,
}

/// Defines a method of [`Key`] for each setting and the value that it gets.
macro_rules! words {
    ($($(#[$doc:meta])* $method:ident($($argument:ident: $kind:ty)?) => $setting:ident = $value:expr;)*) => {
        $($(#[$doc])*
        pub fn $method(mut self, $($argument: $kind)?) -> Self {
            self.spec.$setting = $value;
            self
        })*
    };
}

impl Key {
    /// The key that sorts by `field` in ascending order, as [`KeyType::Auto`] reads it.
    pub fn new(field: Field) -> Self {
        let written = field.to_string();
        let name = Path::parse(&written).map_or_else(|_| written.clone(), |path| by::name_of(&path, &written));
        Self { name, spec: FieldSpec { path: Some(written), ..FieldSpec::default() } }
    }

    /// Names the key for errors and reports. Its name is otherwise that of its field.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    words! {
        /// Makes it one of the keys of the group, which must be the first keys.
        group() => group = true;
        /// States the type.
        of_type(key_type: KeyType) => key_type = Some(key_type);
        /// Compares by code point.
        text() => key_type = Some(KeyType::Text);
        /// Compares as text, but runs of digits by value.
        natural() => key_type = Some(KeyType::Natural);
        /// Compares exact numbers.
        number() => key_type = Some(KeyType::Number);
        /// Compares numbers, which must be whole.
        integer() => key_type = Some(KeyType::Integer);
        /// Compares numbers rounded to 64-bit floating point.
        double() => key_type = Some(KeyType::Double);
        /// Compares numbers rounded to 32-bit floating point.
        float() => key_type = Some(KeyType::Float);
        /// Compares instants.
        datetime() => key_type = Some(KeyType::Datetime);
        /// Compares times of day or durations.
        time() => key_type = Some(KeyType::Time);
        /// Compares as Semantic Versioning does.
        version() => key_type = Some(KeyType::Version);
        /// Puts false before true.
        boolean() => key_type = Some(KeyType::Boolean);
        /// States the direction.
        direction(direction: Direction) => direction = direction;
        /// Puts the smallest first, which is the default.
        ascending() => direction = Direction::Ascending;
        /// Puts the largest first.
        descending() => direction = Direction::Descending;
        /// Says where nulls go.
        nulls(nulls: Nulls) => nulls = nulls;
        /// Ignores blanks around a text.
        trim() => trim = true;
        /// Compares texts with their case folded.
        ignore_case() => ignore_case = true;
        /// Compares texts without their accents.
        ignore_accents() => ignore_accents = true;
        /// Compares texts as a language does, such as `de` or `fr-CA`.
        locale(name: impl Into<String>) => locale = Some(name.into());
        /// Puts these texts first and in this order, then all others.
        order(texts: impl IntoIterator<Item = impl Into<String>>) => order = texts.into_iter().map(Into::into).collect();
        /// As [`order`](Self::order), with one text on each line of a UTF-8 file, which is read when the job is built.
        order_file(path: impl Into<PathBuf>) => order_file = Some(path.into());
        /// Compares texts part by part.
        split(separator: impl Into<String>) => split = Some(separator.into());
        /// Reads dates by a strptime pattern, such as `%d/%m/%Y`.
        format(pattern: impl Into<String>) => format = Some(pattern.into());
        /// Says where dates without an offset were written, such as `Europe/Berlin`.
        zone(name: impl Into<String>) => zone = Some(name.into());
        /// States the mark before a number's fraction.
        decimal(mark: DecimalMark) => decimal = Some(mark);
        /// Compares numbers whatever their units.
        any_unit() => any_unit = true;
        /// Takes the first group of a regular expression's first match as the value, or else the whole match.
        extract(pattern: impl Into<String>) => extract = Some(pattern.into());
        /// Lets a text stand for a null.
        default(text: impl Into<String>) => default = Some(text.into());
        /// Changes the number's sign in records that pass a test.
        negative_if(test: FieldTest) => negative_if = Some(test.0);
        /// Says what becomes of a value that is not of the type.
        invalid(invalid: Invalid) => invalid = invalid;
        /// Makes one value of the several that a record may have.
        aggregate(aggregate: Aggregate) => aggregate = Some(aggregate);
        /// Allows a field that no record has.
        optional() => optional = true;
    }
}

/// For a [`JobSpec`](crate::JobSpec), in which the field still needs its `sort_key` and a stated type.
impl From<Key> for FieldSpec {
    fn from(key: Key) -> Self {
        key.spec
    }
}
