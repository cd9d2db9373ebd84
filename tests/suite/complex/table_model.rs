//! Tables with every irregularity that links can have, and the walk through them written out literally.

use std::fmt::Write;

use nestsort::{ComplexSettings, Format, InputSettings, Job, Orphans, Resources};

use crate::complex::model::{TYPES, allows};

/// A company and a number. Unless ids have two parts, the company is always 0.
pub type Id = (usize, usize);

#[derive(Clone, Debug)]
pub struct Entry {
    pub company: usize,
    pub id: Option<usize>,
    /// Outside a graph there is at most one. 0 marks a root.
    pub parents: Vec<usize>,
    /// `None` is written as a text that is no number.
    pub sequence: Option<i32>,
    pub record_type: usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub graph: bool,
    pub children_first: bool,
    pub orphans_are_roots: bool,
    pub self_root: bool,
    pub optional_id: bool,
    pub two_parts: bool,
    pub with_schema: bool,
}

/// The most parents of an entry, and so the number of parent columns in CSV.
pub const MOST_PARENTS: usize = 3;

#[derive(Clone, Debug)]
pub struct LinkTable {
    pub entries: Vec<Entry>,
    pub options: Options,
}

impl LinkTable {
    fn id(&self, row: usize) -> Option<Id> {
        self.entries[row].id.map(|id| (self.entries[row].company, id))
    }

    fn holders(&self, id: Id) -> Vec<usize> {
        (0..self.entries.len()).filter(|&row| self.id(row) == Some(id)).collect()
    }

    /// The ids that a row must wait for.
    fn awaited(&self, row: usize) -> Vec<Id> {
        let named = self.entries[row].parents.iter().map(|&parent| (self.entries[row].company, parent));
        named
            .filter(|&id| id.1 != 0 && !(self.options.self_root && self.id(row) == Some(id)))
            .filter(|&id| !(self.options.orphans_are_roots && self.holders(id).is_empty()))
            .collect()
    }

    pub fn parents(&self, row: usize) -> Vec<usize> {
        self.awaited(row).into_iter().flat_map(|id| self.holders(id)).collect()
    }

    fn rejection(&self, row: usize) -> Option<&'static str> {
        match self.id(row) {
            _ if self.entries[row].sequence.is_none() => Some("invalid-value"),
            None if !self.options.optional_id => Some("no-id"),
            Some(id) if !self.options.graph && self.holders(id).len() > 1 => Some("duplicate-id"),
            _ => None,
        }
    }

    fn lacks_parent(&self, row: usize) -> bool {
        self.awaited(row).into_iter().any(|id| self.holders(id).is_empty())
    }

    fn is_misplaced(&self, row: usize) -> bool {
        let type_of = |row: usize| self.entries[row].record_type;
        let forbids = |parent| self.rejection(parent).is_none() && !allows(Some(type_of(parent)), type_of(row));
        let is_bad_root = self.awaited(row).is_empty() && !allows(None, type_of(row));
        self.options.with_schema && (is_bad_root || self.parents(row).into_iter().any(forbids))
    }

    fn is_own_ancestor(&self, row: usize) -> bool {
        let (mut seen, mut waiting) = (Vec::new(), self.parents(row));
        while let Some(ancestor) = waiting.pop() {
            if !seen.contains(&ancestor) && self.rejection(ancestor).is_none() {
                seen.push(ancestor);
                waiting.extend(self.parents(ancestor));
            }
        }
        seen.contains(&row)
    }

    pub fn reason(&self, row: usize) -> &'static str {
        match self.rejection(row) {
            Some(reason) => reason,
            None if self.lacks_parent(row) => "missing-parent",
            None if self.is_own_ancestor(row) => "cycle",
            None if self.is_misplaced(row) => "schema",
            None => "unmatched-ancestor",
        }
    }

    /// The matched rows in their order, each with the one that visited it.
    pub fn walk(&self) -> Vec<(usize, Option<usize>)> {
        let mut written = Vec::new();
        for root in self.siblings(|row| self.awaited(row).is_empty()) {
            self.visit(root, None, &mut written);
        }
        if self.options.children_first {
            written.reverse();
        }
        written
    }

    fn visit(&self, row: usize, visitor: Option<usize>, written: &mut Vec<(usize, Option<usize>)>) {
        written.push((row, visitor));
        for child in self.siblings(|child| self.parents(child).contains(&row)) {
            let is_written = |row| written.iter().any(|&(other, _)| other == row);
            if !is_written(child) && self.parents(child).into_iter().all(is_written) {
                self.visit(child, Some(row), written);
            }
        }
    }

    /// The sound rows that are `chosen`, in the order in which they are visited.
    fn siblings(&self, chosen: impl Fn(usize) -> bool) -> Vec<usize> {
        let is_sound = |row| self.rejection(row).is_none() && !self.lacks_parent(row) && !self.is_misplaced(row);
        let mut rows: Vec<_> = (0..self.entries.len()).filter(|&row| chosen(row) && is_sound(row)).collect();
        rows.sort_by_key(|&row| self.entries[row].sequence);
        if self.options.children_first {
            rows.reverse();
        }
        rows
    }

    /// In CSV, several parents are several fields. In the other formats they are the values of one.
    pub fn job(&self, format: Format, schema: &std::path::Path, resources: Resources) -> Job {
        let options = self.options;
        let field = |name: &str| if options.two_parts { format!("co;{name}") } else { name.to_owned() };
        let columns = if options.graph && format == Format::Csv { MOST_PARENTS } else { 1 };
        let settings = ComplexSettings {
            id: Some(field(if options.optional_id { "id(optional)" } else { "id" })),
            parent: Some(field("up0(optional)")),
            more_parents: (1..columns).map(|column| field(&format!("up{column}"))).collect(),
            graph: options.graph,
            children_first: options.children_first,
            self_root: options.self_root,
            orphans: options.orphans_are_roots.then_some(Orphans::Roots),
            schema: options.with_schema.then(|| schema.into()),
            path: (format == Format::Xml).then(|| "list/row".into()),
            ..ComplexSettings::default()
        };
        let input = InputSettings { format: Some(format), ..InputSettings::default() };
        Job::complex(settings).by("seq(number)").input(input).resources(resources).build().unwrap()
    }

    pub fn document(&self, format: Format, rows: impl Iterator<Item = usize>) -> String {
        let records: Vec<_> = rows.map(|row| self.record(format, row)).collect();
        match format {
            Format::Csv => format!("row,co,id,up0,up1,up2,seq,__Type\n{}", records.concat()),
            Format::Jsonl => records.iter().map(|record| format!("{record}\n")).collect(),
            Format::Json => format!("[{}]", records.join(",")),
            _ => format!("<list>{}</list>", records.concat()),
        }
    }

    fn record(&self, format: Format, row: usize) -> String {
        let Entry { company, id, parents, sequence, record_type } = &self.entries[row];
        let (id, record_type) = (id.map(|id| id.to_string()).unwrap_or_default(), TYPES[*record_type]);
        let sequence = sequence.map_or("soon".to_owned(), |sequence| sequence.to_string());
        let mut parents: Vec<_> = parents.iter().map(usize::to_string).collect();
        match format {
            Format::Csv => {
                parents.resize(MOST_PARENTS, String::new());
                format!("{row},{company},{id},{},{sequence},{record_type}\n", parents.join(","))
            }
            Format::Jsonl | Format::Json => format!(
                r#"{{"row":{row},"co":{company},"id":"{id}","up0":[{}],"seq":"{sequence}","__Type":"{record_type}"}}"#,
                parents.join(",")
            ),
            _ => {
                let mut record = format!("<row><row>{row}</row><co>{company}</co><id>{id}</id>");
                parents.iter().for_each(|parent| write!(record, "<up0>{parent}</up0>").unwrap());
                format!("{record}<seq>{sequence}</seq><__Type>{record_type}</__Type></row>")
            }
        }
    }
}
