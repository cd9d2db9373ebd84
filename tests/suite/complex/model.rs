//! Rows of links, their text in each format, and the algorithm written out literally.

use std::fmt::Write;

use nestsort::{ComplexSettings, Format, InputSettings, Job, Resources};

use crate::complex::Written;

pub const FORMATS: [Format; 4] = [Format::Csv, Format::Jsonl, Format::Json, Format::Xml];

pub const TYPES: [&str; 3] = ["Folder", "File", "Link"];

/// The same as [`allows`].
pub const SCHEMA: &str = r#"
roots = ["Folder", "File"]
[children]
Folder = ["Folder", "File", "Link"]
File = ["Link"]
"#;

pub fn allows(parent: Option<usize>, child: usize) -> bool {
    matches!((parent, child), (None, 0 | 1) | (Some(0), _) | (Some(1), 2))
}

/// Row `n` has the id `n`, under whichever name. A parent beyond the rows is missing.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub parent: Option<usize>,
    pub sequence: Option<i32>,
    pub record_type: usize,
}

/// The matched rows in order, and the others with their reasons.
pub struct Outcome {
    pub order: Vec<usize>,
    pub unmatched: Vec<(usize, &'static str)>,
}

/// Starts with the roots, and inserts each level's children directly after their parents.
pub fn literally(rows: &[Row], with_schema: bool) -> Outcome {
    let is_in_place =
        |row: &Row| !with_schema || allows(row.parent.map(|parent| rows[parent].record_type), row.record_type);
    let children = |parent| {
        let mut children: Vec<_> =
            (0..rows.len()).filter(|&row| rows[row].parent == parent && is_in_place(&rows[row])).collect();
        children.sort_by_key(|&row| rows[row].sequence);
        children
    };
    let mut order = children(None);
    let mut level = order.clone();
    while !level.is_empty() {
        for parent in std::mem::take(&mut level) {
            let after = order.iter().position(|&row| row == parent).unwrap() + 1;
            order.splice(after..after, children(Some(parent)));
            level.extend(children(Some(parent)));
        }
    }
    let reason = |row: usize| {
        let mut ancestors = std::iter::successors(rows[row].parent, |&up| rows.get(up)?.parent).take(rows.len());
        if rows[row].parent >= Some(rows.len()) {
            "missing-parent"
        } else if ancestors.any(|ancestor| ancestor == row) {
            "cycle"
        } else if !is_in_place(&rows[row]) {
            "schema"
        } else {
            "unmatched-ancestor"
        }
    };
    let unmatched = (0..rows.len()).filter(|row| !order.contains(row)).map(|row| (row, reason(row))).collect();
    Outcome { order, unmatched }
}

/// Ways to name ids, each in another order of size.
#[derive(Clone, Copy, Debug)]
pub enum Naming {
    Rising,
    Falling,
    Text,
    /// On both sides of the length at which labels change their encoding.
    Long,
}

impl Naming {
    pub fn name(self, id: usize) -> String {
        match self {
            Self::Rising => (id + 1).to_string(),
            Self::Falling => (10_000_000 - id).to_string(),
            Self::Text => format!("é{:x}", (id as u32).wrapping_mul(0x9E37_79B1)),
            Self::Long => format!("{}{id}", "x".repeat(250 + id % 5)),
        }
    }
}

pub struct Table<'a> {
    pub rows: &'a [Row],
    pub format: Format,
    pub naming: Naming,
}

impl Table<'_> {
    pub fn job(&self, mut settings: ComplexSettings, resources: Resources) -> Job {
        settings.path = match self.format {
            Format::Json => Some("rows".into()),
            Format::Xml => Some("file/list/row".into()),
            _ => None,
        };
        let input = InputSettings { format: Some(self.format), ..InputSettings::default() };
        Job::complex(settings).input(input).resources(resources).build().unwrap()
    }

    pub fn input(&self) -> String {
        self.document(0..self.rows.len())
    }

    pub fn expected(&self, outcome: &Outcome) -> Written {
        let mut reasons = "record,line,id,parent,reason\n".to_owned();
        for &(row, reason) in &outcome.unmatched {
            let line = match self.format {
                Format::Csv => row + 2,
                Format::Jsonl => row + 1,
                _ => 2 * row + 1,
            };
            writeln!(reasons, "{},{line},{},{},{reason}", row + 1, self.naming.name(row), self.parent(row)).unwrap();
        }
        let errors = self.document(outcome.unmatched.iter().map(|&(row, _)| row));
        Written { sorted: self.document(outcome.order.iter().copied()), errors, reasons }
    }

    pub fn document(&self, rows: impl Iterator<Item = usize>) -> String {
        let records: Vec<_> = rows.map(|row| self.record(row)).collect();
        match self.format {
            Format::Csv => format!("__ID,__ParentID,__Sequence,__Type,__Name,__Variant\n{}", records.concat()),
            Format::Jsonl => records.concat(),
            Format::Json => format!(r#"{{"version":1.0,"rows":[{}],"end":true}}"#, records.join(",")),
            _ => format!("<file><head/><list>{}</list><foot/></file>\n", records.concat()),
        }
    }

    /// Roots are marked in both ways.
    fn parent(&self, row: usize) -> String {
        self.rows[row].parent.map_or_else(|| "0".repeat(row % 2), |parent| self.naming.name(parent))
    }

    fn record(&self, row: usize) -> String {
        let (id, parent, record_type) = (self.naming.name(row), self.parent(row), TYPES[self.rows[row].record_type]);
        let sequence = self.rows[row].sequence.map(|sequence| sequence.to_string()).unwrap_or_default();
        let object = |blank| {
            format!(
                r#"{{"__ID":"{id}",{blank}"__ParentID":"{parent}",{blank}"__Sequence":"{sequence}","__Type":"{record_type}","__Name":{row},"__Variant":null}}"#
            )
        };
        match self.format {
            Format::Csv => format!("{id},{parent},{sequence},{record_type},\"row, {row}\",\n"),
            Format::Jsonl => object(' ') + "\n",
            Format::Json => object('\n'),
            _ => format!(
                "<row n='{row}'><__ID>{id}</__ID>\n<__ParentID>{parent}</__ParentID>\n\
                 <__Sequence>{sequence}</__Sequence><__Type>{record_type}</__Type><__Name/><__Variant/></row>"
            ),
        }
    }
}
