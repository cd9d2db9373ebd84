//! An input without the records of its extracted list, into which any number of records can be written.

use std::io::Write;

use super::separator::{Surplus, Trimmed};
use super::{Output, Template, write_out};
use crate::error::{Error, ErrorCode, Result};
use crate::format::envelope::{Fingerprint, Fingerprinter};
use crate::format::{Family, Format, Separator};
use crate::io::TextEncoding;
use crate::monitor::Monitor;
use crate::order::store::Destination;
use crate::read::{Document, ExtractedSite};

/// The error of a job that would leave an output without the XML root, or with several.
pub(super) fn root_error() -> Error {
    Error::new(ErrorCode::AmbiguousList, "the path matches the XML root, of which a file has exactly one")
        .with_hint("add a step to the path")
}

/// What the syntax needs when the number of records changes.
#[derive(Clone, Copy)]
pub(crate) struct ListSyntax {
    format: Format,
    /// What parts two records where the input shows nothing that does.
    separator: &'static [u8],
    /// The one place is not in an array, so none or several records need one.
    is_lone: bool,
    /// The input would be malformed if it were blank.
    needs_value: bool,
}

pub(crate) struct Surroundings<'s> {
    template: Template<'s>,
    syntax: ListSyntax,
    pub encoding: TextEncoding,
    monitor: &'s Monitor,
}

impl ListSyntax {
    pub fn of(document: &Document<'_>, site: &ExtractedSite) -> Self {
        let (format, is_json) = (document.format, document.format.family() == Family::Json);
        let is_series = site.is_top && !site.is_lone && !document.is_array();
        let separator = match format.descriptor().separator {
            Separator::Nothing => &b""[..],
            Separator::Comma if !is_series => b",",
            Separator::Comma | Separator::LineEnd => document.line_end,
        };
        let needs_value = is_json && is_series && document.dialect == crate::format::json::Dialect::Document;
        Self { format, separator, is_lone: site.is_lone, needs_value }
    }
}

impl<'s> Surroundings<'s> {
    pub fn new(template: Template<'s>, syntax: ListSyntax, encoding: TextEncoding, monitor: &'s Monitor) -> Self {
        Self { template, syntax, encoding, monitor }
    }

    /// The number of records that the input had.
    pub fn places(&self) -> u64 {
        self.template.places()
    }

    /// Whether the records are a series of JSON objects, among which no other value may stand.
    pub fn is_series_of_objects(&self) -> bool {
        self.syntax.needs_value
    }

    pub fn duplicate(&self) -> Result<Self> {
        Ok(Self { template: self.template.duplicate()?, ..*self })
    }

    /// Writes a whole file with at most `most` records. `write_next` puts out up to the given number of them, each
    /// after the separator, and returns how many, which is 0 only if it has no more.
    pub fn write_many(
        self,
        writer: &mut (dyn Write + Send),
        most: u64,
        mut write_next: impl FnMut(&[u8], u64, &mut Output<'_>) -> Result<u64>,
    ) -> Result<()> {
        if self.syntax.is_lone && self.syntax.format.family() == Family::Xml && most != 1 {
            return Err(root_error());
        }
        write_out(writer, self.encoding, self.monitor, |output| self.weave(output, most, &mut write_next))
    }

    /// `delimiter` matters only to CSV.
    pub fn fingerprint(self, delimiter: u8) -> Result<Fingerprint> {
        let mut fingerprinter = Fingerprinter::new(self.syntax.format, delimiter);
        self.weave(&mut fingerprinter, 0, &mut |_, _, fingerprinter| {
            fingerprinter.mark_list();
            Ok(0)
        })?;
        Ok(fingerprinter.finish())
    }

    fn weave<D: Destination>(
        self,
        destination: &mut D,
        most: u64,
        write_next: &mut impl FnMut(&[u8], u64, &mut D) -> Result<u64>,
    ) -> Result<()> {
        let ListSyntax { format, separator, is_lone, needs_value } = self.syntax;
        let separator =
            Some(self.template.last_separator()).filter(|last| !last.is_empty()).unwrap_or(separator).to_vec();
        let has_brackets = format.family() == Family::Json && ((is_lone && most != 1) || (needs_value && most == 0));
        let (total, mut passed) = (self.template.places(), 0);
        let mut template = self.template.into_reader()?;
        let mut surplus = Surplus::Nothing;
        while let Some(places) = template.next(&mut Trimmed { surplus: &mut surplus, inner: destination })? {
            let is_first = passed == 0;
            if is_first && has_brackets {
                destination.put(b"[")?;
            }
            let mut left = places.count;
            while left > 0
                && let written @ 1.. = write_next(&places.separator, left, destination)?
            {
                left -= written;
            }
            passed += places.count;
            if passed == total {
                while write_next(&separator, u64::MAX, destination)? > 0 {}
                destination.put(if has_brackets { b"]" } else { b"" })?;
            }
            if is_first
                && most == 0
                && places.separator.is_empty()
                && !has_brackets
                && !self.syntax.separator.is_empty()
            {
                surplus = if self.syntax.separator == b"," { Surplus::Comma } else { Surplus::LineEnd };
            }
        }
        Ok(())
    }
}

impl Destination for Fingerprinter {
    fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.feed(bytes);
        Ok(())
    }
}
