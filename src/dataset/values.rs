//! From `Serialize` values to a dataset, and from a dataset to `Deserialize` types.

use std::fmt::Display;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde::de::value::SeqDeserializer;
use serde_json_lenient::value::RawValue;

use super::{Dataset, Order, Record, finite};
use crate::error::text::printable;
use crate::error::{Error, ErrorCode, Result};
use crate::format::Family;
use crate::io::{Input, TextEncoding};
use crate::job::{Format, InputSettings, Job};
use crate::read::{Document, has_second_value};

impl Dataset {
    /// Makes a dataset from any value, by way of JSON, or of JSON Lines or XML if that is the job's format.
    ///
    /// Paths and fields use the names that serde gives.
    ///
    /// ```
    /// use nestsort::{Dataset, Job};
    ///
    /// let job = Job::builder().by("#2(d)").build()?;
    /// let mut dataset = Dataset::from_value(&job, &[("nut", 9), ("bolt", 10)])?;
    /// dataset.sort()?;
    /// let stock: Vec<(String, u32)> = dataset.deserialize()?;
    /// assert_eq!(stock, [("bolt".to_owned(), 10), ("nut".to_owned(), 9)]);
    /// # Ok::<(), nestsort::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`ErrorCode::TypeMismatch`] if the format cannot hold the value, as JSON cannot hold NaN or an infinity.
    /// [`ErrorCode::InvalidCall`] for a format of rows. Otherwise those of [`read`](Self::read).
    pub fn from_value<T: Serialize + ?Sized>(job: &Job, value: &T) -> Result<Self> {
        Self::from_value_as(job, job.input().format.unwrap_or(Format::Json), value)
    }

    pub(super) fn from_value_as<T: Serialize + ?Sized>(job: &Job, format: Format, value: &T) -> Result<Self> {
        let text = match format {
            Format::Json => to_json(value)?.into_bytes(),
            Format::Jsonl => to_lines(&to_json(value)?).map_err(unwritable)?,
            Format::Xml => quick_xml::se::to_string(value).map_err(unwritable)?.into_bytes(),
            Format::Csv | Format::Fixed | Format::X12 | Format::Edifact => {
                let problem = format!("a value cannot be made into {}", format.descriptor().title);
                return Err(Error::new(ErrorCode::InvalidCall, problem).with_hint("leave ⟦format⟧ unset, for JSON"));
            }
        };
        let settings = InputSettings { format: Some(format), encoding: None, ..job.input().clone() };
        Self::with_settings(job, &settings, Input::reader("<value>", &text[..]))
    }

    /// Turns JSON or XML, with its records in their current order, into a type. JSON Lines, or any series of objects,
    /// is a sequence.
    ///
    /// # Errors
    ///
    /// [`ErrorCode::TypeMismatch`] if the data does not fit the type, [`ErrorCode::InvalidCall`] for a format of rows, and
    /// those of [`write`](Self::write).
    pub fn deserialize<T: DeserializeOwned>(&self) -> Result<T> {
        self.expect_all_matched()?;
        let (read, format) = (&self.content.text, self.content.program.format);
        let mut text = Vec::with_capacity(read.len());
        self.write_placed(&mut text, TextEncoding::UTF8)?;
        if format == Format::Jsonl || (format == Format::Json && starts_object(&text) && self.was_series()?) {
            return from_series(&text).map_err(unreadable);
        }
        from_text(format, &text)
    }

    /// Whether the JSON that was read is several objects, however many of them are left.
    fn was_series(&self) -> Result<bool> {
        let settings = InputSettings { format: Some(Format::Json), ..InputSettings::default() };
        let mut document = Document::open(Input::reader("<input>", &self.content.text[..]), &settings)?;
        Ok(document.begins_with_object() && has_second_value(&mut document, &self.job, |_| Ok(()))?)
    }
}

impl Record<'_> {
    /// Turns a record of JSON or XML, with the records inside it in their current order, into a type.
    ///
    /// # Errors
    ///
    /// [`ErrorCode::TypeMismatch`] if the record does not fit the type, and [`ErrorCode::InvalidCall`] for a row.
    pub fn deserialize<T: DeserializeOwned>(self) -> Result<T> {
        let (content, mut sorted) = (&self.dataset.content, Vec::new());
        let text = if let Order::Sorted(arrangement) = &self.dataset.order {
            arrangement.write(&content.text, &content.batch, self.node(), &mut sorted);
            &sorted
        } else {
            self.bytes()
        };
        from_text(content.program.format, text).map_err(|error| error.or_at(|| content.place_of(self.node())))
    }
}

fn starts_object(text: &[u8]) -> bool {
    text.trim_ascii_start().starts_with(b"{")
}

pub(super) fn to_json<T: Serialize + ?Sized>(value: &T) -> Result<String> {
    finite::check(value).and_then(|()| serde_json::to_string(value)).map_err(unwritable)
}

fn to_lines(array: &str) -> serde_json_lenient::Result<Vec<u8>> {
    let items: Vec<&RawValue> = serde_json_lenient::from_str(array)?;
    Ok(items.iter().flat_map(|item| [item.get(), "\n"]).collect::<String>().into_bytes())
}

fn from_series<T: DeserializeOwned>(text: &[u8]) -> serde_json_lenient::Result<T> {
    let items =
        serde_json_lenient::Deserializer::from_slice(text).into_iter().collect::<Result<Vec<&RawValue>, _>>()?;
    T::deserialize(SeqDeserializer::new(items.into_iter()))
}

fn from_text<T: DeserializeOwned>(format: Format, text: &[u8]) -> Result<T> {
    let text = || simdutf8::basic::from_utf8(text).map_err(unreadable);
    match format.family() {
        Family::Json => serde_json_lenient::from_str(text()?).map_err(unreadable),
        Family::Xml => quick_xml::de::from_str(text()?).map_err(unreadable),
        Family::Rows => Err(Error::new(
            ErrorCode::InvalidCall,
            format!("{} cannot be turned into a type", format.descriptor().title),
        )
        .with_hint("read each record's fields, or write it out")),
    }
}

pub(super) fn unwritable(cause: impl Display) -> Error {
    Error::new(ErrorCode::TypeMismatch, format!("cannot serialise the value: {}", printable(&cause.to_string())))
}

fn unreadable(cause: impl Display) -> Error {
    Error::new(ErrorCode::TypeMismatch, format!("the data does not fit the type: {}", printable(&cause.to_string())))
}
