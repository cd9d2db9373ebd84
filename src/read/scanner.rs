//! The scanner of any format, which fills batches.

use super::characters::whole_characters;
use super::document::Document;
use super::matcher::{ExtractedSite, Matcher, TokenCache};
use super::rows::{Table, TableScanner};
use crate::error::{Fault, Result};
use crate::format::csv::Layout;
use crate::format::json::JsonScanner;
use crate::format::rows::Symbol;
use crate::format::xml::XmlScanner;
use crate::format::{Family, Stop, Window};
use crate::job::{Comments, InputSettings};
use crate::read::batch::{Batch, Role};
use crate::read::program::Program;

#[derive(Clone, PartialEq)]
enum Syntax {
    Xml(XmlScanner, Matcher),
    Json(JsonScanner, Matcher),
    Rows(TableScanner),
}

/// A point between two tokens of an input. Scanners that are equal make the same of the same bytes.
#[derive(Clone, PartialEq)]
pub(crate) struct Scanner {
    syntax: Syntax,
    open: Vec<Role>,
    held_values: usize,
}

impl Scanner {
    /// A scanner at the start of `document`.
    pub fn new(document: &mut Document<'_>, program: &Program, settings: &InputSettings) -> Result<Self> {
        if program.mode.extracted().is_some() {
            document.seek_line_end();
        }
        let syntax = match document.format.family() {
            Family::Xml => {
                Syntax::Xml(XmlScanner::new(settings.comments != Some(Comments::Stay)), Matcher::new(program))
            }
            Family::Json => Syntax::Json(
                JsonScanner::new(document.dialect).setting_aside(program.max_errors.is_some()),
                Matcher::new(program),
            ),
            Family::Rows => Syntax::Rows(TableScanner::new(Table::new(document, program, settings)?)),
        };
        Ok(Self { syntax, open: Vec::new(), held_values: 0 })
    }

    /// A scanner that has not scanned yet, for another program over the same input. CSV keeps its layout.
    pub fn for_program(&self, program: &Program, settings: &InputSettings) -> Result<Self, Fault> {
        let syntax = match &self.syntax {
            Syntax::Xml(scanner, _) => Syntax::Xml(scanner.clone(), Matcher::new(program)),
            Syntax::Json(scanner, _) => Syntax::Json(scanner.clone(), Matcher::new(program)),
            Syntax::Rows(scanner) => Syntax::Rows(TableScanner::new(scanner.table.for_program(program, settings)?)),
        };
        Ok(Self { syntax, open: Vec::new(), held_values: 0 })
    }

    /// Replaces the content of `batch` with what comes next. After a fault there, the scanner is of no further use.
    pub fn scan(&mut self, program: &Program, window: Window<'_>, batch: &mut Batch) -> Stop {
        self.scan_cached(program, window, batch, None)
    }

    /// As [`Self::scan`], and quicker with a `cache` that is used for many scans into the same batch.
    pub fn scan_cached(
        &mut self,
        program: &Program,
        window: Window<'_>,
        batch: &mut Batch,
        cache: Option<&mut TokenCache>,
    ) -> Stop {
        batch.begin(program, &self.open);
        let window = if window.is_last { window } else { Window { bytes: whole_characters(window.bytes), ..window } };
        let scanned = match &mut self.syntax {
            Syntax::Xml(scanner, matcher) => {
                matcher.fill(scanner, program, window, batch, cache.map(|cache| &mut cache.xml))
            }
            Syntax::Json(scanner, matcher) => {
                let scanned = matcher.fill(scanner, program, window, batch, cache.map(|cache| &mut cache.json));
                batch.record_faults = scanner.take_bad_lines();
                scanned
            }
            Syntax::Rows(scanner) => scanner.scan(program, window, batch),
        };
        let (length, stop) = scanned.unwrap_or_else(|fault| {
            batch.refuse(fault);
            (window.bytes.len(), Stop::Paused)
        });
        while stop == Stop::Finished && !batch.open.is_empty() {
            batch.close(length);
        }
        batch.end(length);
        self.held_values = batch.held.len();
        self.open.clear();
        self.open.extend(batch.open.iter().map(|&index| batch.nodes[index].role));
        stop
    }

    /// Whether a copy takes little memory.
    pub fn is_small(&self) -> bool {
        self.held_values <= 4096
    }

    /// Where the extracted list stands, once its first record has been scanned.
    pub fn extracted_site(&self) -> ExtractedSite {
        match &self.syntax {
            Syntax::Xml(_, matcher) | Syntax::Json(_, matcher) => matcher.extracted_site.clone().unwrap_or_default(),
            Syntax::Rows(_) => ExtractedSite { is_top: true, ..ExtractedSite::default() },
        }
    }

    /// The layout of CSV.
    pub fn layout(&self) -> Option<&Layout> {
        self.table()?.layout()
    }

    fn table(&self) -> Option<&Table> {
        if let Syntax::Rows(scanner) = &self.syntax { Some(&scanner.table) } else { None }
    }

    /// The first byte of the delimiter of CSV.
    pub fn delimiter(&self) -> Option<u8> {
        self.layout()?.syntax.delimiter.map(Symbol::first)
    }

    /// Whether the format is made of rows.
    pub fn has_rows(&self) -> bool {
        self.table().is_some()
    }

    /// How many characters each record has, if nothing else shows where one ends.
    pub fn record_length(&self) -> Option<usize> {
        self.table()?.record_end()?.length()
    }

    /// Whether any row can begin a record.
    pub fn has_plain_rows(&self) -> bool {
        self.table().is_some_and(Table::has_plain_rows)
    }

    /// What keeps the records that `other` has scanned from meaning the same in this scanner's input.
    pub fn difference(&self, other: &Self, both_have_records: bool) -> Option<&'static str> {
        match (&self.syntax, &other.syntax) {
            (Syntax::Rows(own), Syntax::Rows(other)) => {
                let Some((own, other)) = own.table.layout().zip(other.table.layout()) else {
                    let ends_differ = own.table.record_end() != other.table.record_end();
                    return (both_have_records && ends_differ).then_some("how its records end");
                };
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
