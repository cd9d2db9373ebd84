//! The scanner of any format, which fills batches.

use std::sync::Arc;

use super::characters::whole_characters;
use super::document::Document;
use super::matcher::{ExtractedSite, Matcher};
use super::rows::{Table, TableScanner};
use crate::error::{Fault, Result};
use crate::format::csv::Layout;
use crate::format::json::JsonScanner;
use crate::format::xml::XmlScanner;
use crate::format::{Family, Stop, Window};
use crate::job::{Comments, InputSettings};
use crate::read::batch::{Batch, Role};
use crate::read::program::Program;

#[derive(Clone, PartialEq)]
enum Syntax {
    Xml(XmlScanner, Matcher),
    Json(JsonScanner, Matcher),
    Csv(TableScanner),
}

/// A point between two tokens of an input. Scanners that are equal make the same of the same bytes.
#[derive(Clone, PartialEq)]
pub(crate) struct Scanner {
    syntax: Syntax,
    open: Vec<Role>,
}

impl Scanner {
    /// A scanner at the start of `document`.
    pub fn new(document: &mut Document<'_>, program: &Program, settings: &InputSettings) -> Result<Self> {
        let syntax = match document.format.family() {
            Family::Xml => {
                Syntax::Xml(XmlScanner::new(settings.comments != Some(Comments::Stay)), Matcher::new(program))
            }
            Family::Json => Syntax::Json(JsonScanner::new(document.dialect), Matcher::new(program)),
            Family::Rows => Syntax::Csv(TableScanner::new(Arc::new(Table::new(document, program, settings)?))),
        };
        Ok(Self { syntax, open: Vec::new() })
    }

    /// A scanner that has not scanned yet, for another program over the same input. CSV keeps its layout.
    pub fn for_program(&self, program: &Program, settings: &InputSettings) -> Result<Self, Fault> {
        let syntax = match &self.syntax {
            Syntax::Xml(scanner, _) => Syntax::Xml(scanner.clone(), Matcher::new(program)),
            Syntax::Json(scanner, _) => Syntax::Json(scanner.clone(), Matcher::new(program)),
            Syntax::Csv(scanner) => {
                let table = Table::with_layout(scanner.table.layout.clone(), program, settings)?;
                Syntax::Csv(TableScanner::new(Arc::new(table)))
            }
        };
        Ok(Self { syntax, open: Vec::new() })
    }

    /// Replaces the content of `batch` with what comes next. After a fault there, the scanner is of no further use.
    pub fn scan(&mut self, program: &Program, window: Window<'_>, batch: &mut Batch) -> Stop {
        batch.begin(program, &self.open);
        let window = if window.is_last { window } else { Window { bytes: whole_characters(window.bytes), ..window } };
        let scanned = match &mut self.syntax {
            Syntax::Xml(scanner, matcher) => scanner.scan(window, &mut matcher.sink(program, window.bytes, batch)),
            Syntax::Json(scanner, matcher) => scanner.scan(window, &mut matcher.sink(program, window.bytes, batch)),
            Syntax::Csv(scanner) => scanner.scan(program, window, batch),
        };
        let (length, stop) = scanned.unwrap_or_else(|fault| {
            batch.refuse(fault);
            (window.bytes.len(), Stop::Paused)
        });
        while stop == Stop::Finished && !batch.open.is_empty() {
            batch.close(length);
        }
        batch.end(length);
        self.open.clear();
        self.open.extend(batch.open.iter().map(|&index| batch.nodes[index].role));
        stop
    }

    /// Where the extracted list stands, once its first record has been scanned.
    pub fn extracted_site(&self) -> ExtractedSite {
        match &self.syntax {
            Syntax::Xml(_, matcher) | Syntax::Json(_, matcher) => matcher.extracted_site.clone().unwrap_or_default(),
            Syntax::Csv(_) => ExtractedSite { is_top: true, ..ExtractedSite::default() },
        }
    }

    /// The layout of CSV.
    pub fn layout(&self) -> Option<&Layout> {
        if let Syntax::Csv(scanner) = &self.syntax { Some(&scanner.table.layout) } else { None }
    }

    /// The delimiter of CSV.
    pub fn delimiter(&self) -> Option<u8> {
        self.layout().map(|layout| layout.delimiter)
    }

    /// Whether a row of CSV can be of any kind.
    pub fn has_plain_rows(&self) -> bool {
        matches!(&self.syntax, Syntax::Csv(scanner) if scanner.table.type_column.is_none())
    }

    /// What keeps the records that `other` has scanned from meaning the same in this scanner's input.
    pub fn difference(&self, other: &Self, both_have_records: bool) -> Option<&'static str> {
        match (&self.syntax, &other.syntax) {
            (Syntax::Csv(own), Syntax::Csv(other)) => {
                let (own, other) = (&own.table.layout, &other.table.layout);
                // Without a header or rows, a file shows no delimiter.
                let shows_layout = both_have_records || own.header.is_some();
                (shows_layout && !own.agrees_with(other)).then_some("its columns or delimiter")
            }
            (Syntax::Xml(own, own_matcher), Syntax::Xml(scanner, matcher)) => {
                let (site, other_site) = own_matcher.extracted_site.as_ref().zip(matcher.extracted_site.as_ref())?;
                if own_matcher.top_record_name() != matcher.top_record_name() {
                    return Some("the name of its records");
                }
                let entities = (!own.has_entities_of(scanner)).then_some("its entities");
                (site.namespaces != other_site.namespaces).then_some("its namespace bindings").or(entities)
            }
            _ => None,
        }
    }
}
