//! How each format spells a record, and what stands around the outer list.

use super::document::{Fault, List, Piece};
use super::features::Layout;
use super::record::{Cell, Record};
use super::scheme::{CELL_WIDTH, COLUMNS, Followers, RECORD_LENGTH, RECORDS, Scheme, TYPE_WIDTH, Test, detail_name};
use crate::model::dice::Dice;

/// What is the same throughout the inputs of a case.
pub struct Style<'a> {
    scheme: &'a Scheme,
    /// It is empty in a file of rows that has no lines.
    pub line_end: &'static str,
    /// In EDI: what parts components, what parts elements, what ends a segment, and the release character.
    marks: [char; 4],
    ends_with_line_end: bool,
}

#[derive(Default)]
struct Pieces(Vec<Piece>);

impl Pieces {
    fn text(&mut self, text: impl Into<String>) {
        self.0.push(Piece::Text(text.into()));
    }

    fn cell(&mut self, cell: &Cell, spelling: impl Into<String>) {
        self.0.extend(cell.fault.clone().map(Piece::Fault));
        self.text(spelling);
    }
}

fn text_of(cell: &Cell) -> &str {
    cell.text.as_deref().unwrap_or_default()
}

const EDIFACT_MARKS: [char; 4] = [':', '+', '\'', '?'];

impl<'a> Style<'a> {
    pub fn roll(dice: &mut Dice, scheme: &'a Scheme) -> Self {
        let has_no_lines =
            scheme.has("--record-length") || (scheme.layout.is_edi() && !scheme.has("--sections") && dice.one_in(2));
        // X12 has no release character, so no value holds one of its marks.
        let marks = match scheme.layout {
            Layout::X12 => dice.pick(&[['^', '*', '~', '\0'], ['\\', '|', '\u{1c}', '\0'], ['§', '•', '…', '\0']]),
            _ => dice.pick(&[EDIFACT_MARKS, EDIFACT_MARKS, ['/', '=', '!', '-'], ['§', '•', '…', 'é']]),
        };
        let line_end = if has_no_lines { "" } else { dice.pick(&["\n", "\r\n"]) };
        Self { scheme, line_end, marks, ends_with_line_end: !dice.one_in(4) || scheme.is_joined() }
    }

    /// No text stands above the first row.
    pub fn is_headless(&self) -> bool {
        let layout = self.scheme.layout;
        layout == Layout::JsonLines || ((layout.is_fixed() || layout == Layout::TypedCsv) && !self.scheme.has("--skip"))
    }

    /// A record, with the list of its inner records if it has one.
    pub fn record(&self, dice: &mut Dice, level: usize, record: &Record, inner: Option<List>) -> Vec<Piece> {
        let mut out = Pieces::default();
        out.cell(&record.name, "");
        match self.scheme.layout {
            Layout::Xml => self.element(dice, &mut out, level, record, inner),
            layout if layout.is_json() => self.object(dice, &mut out, level, record, inner),
            _ => self.rows(dice, &mut out, level, record, inner),
        }
        out.0
    }

    /// Breaks a row or line, in a format that can go on after that.
    pub fn malform(&self, pieces: &mut Vec<Piece>) {
        let fault = Piece::Fault(Fault { field: String::new(), value: None, reason: "malformed" });
        let text = super::document::text(pieces);
        *pieces = match self.scheme.layout {
            Layout::JsonLines => {
                vec![fault, Piece::Text(text[..text.floor_char_boundary(text.len() * 2 / 3)].trim_end().to_owned())]
            }
            Layout::Csv if !text.contains('\n') => {
                vec![fault, Piece::Text(format!("{text}{}x", self.scheme.delimiter))]
            }
            _ => return,
        };
    }

    /// A sibling that is no record, with values that no key may read.
    pub fn sibling(&self, dice: &mut Dice, name: &str, serial: usize) -> Vec<Piece> {
        let mut out = Pieces::default();
        if self.scheme.layout == Layout::Xml {
            out.text(format!("<{name} a0='n/a'><a0>{serial}</a0></{name}>"));
        } else {
            self.row(dice, &mut out, name, &vec![Cell::new(Some(&format!("n/a {serial}"))); 4]);
        }
        out.0
    }

    fn rows(&self, dice: &mut Dice, out: &mut Pieces, level: usize, record: &Record, inner: Option<List>) {
        let is_message = level == 0 && self.scheme.sorts_messages;
        if is_message {
            out.text(self.message_start() + self.line_end);
        }
        self.row(dice, out, if is_message { "BEG" } else { RECORDS[level] }, &record.cells);
        for (key, details) in record.details.iter().enumerate() {
            for detail in details {
                out.text(self.line_end);
                self.row(dice, out, &detail_name(level, key), detail);
            }
        }
        out.0.extend(inner.map(Piece::List));
        if is_message {
            out.text(self.message_end());
        }
    }

    fn row(&self, dice: &mut Dice, out: &mut Pieces, name: &str, cells: &[Cell]) {
        let (scheme, [component, element, end, release]) = (self.scheme, self.marks);
        let is_short = scheme.layout != Layout::Csv && !scheme.has("--record-length") && dice.one_in(2);
        let filled = cells.iter().rposition(|cell| !text_of(cell).is_empty()).unwrap_or(0);
        out.text(if scheme.layout == Layout::Csv { "" } else { name });
        for (index, cell) in cells.iter().enumerate().take(if is_short { filled + 1 } else { usize::MAX }) {
            let text = text_of(cell);
            let spelling = if scheme.layout.is_edi() {
                let released = |letter| self.marks.contains(&letter).then_some(release).into_iter().chain([letter]);
                let first = if scheme.has_second_style && index.is_multiple_of(2) {
                    format!("1{component}")
                } else {
                    String::new()
                };
                format!("{element}{first}{}", text.chars().flat_map(released).collect::<String>())
            } else if scheme.layout.is_fixed() {
                let padded =
                    if dice.one_in(2) { format!("{text:>CELL_WIDTH$}") } else { format!("{text:CELL_WIDTH$}") };
                if is_short && index == filled { padded.trim_end().to_owned() } else { padded }
            } else {
                let is_quoted =
                    !scheme.has("--quote") && (text.contains([scheme.delimiter, '"', '\n']) || dice.one_in(8));
                let before =
                    if index == 0 && scheme.layout == Layout::Csv { String::new() } else { scheme.delimiter.into() };
                if is_quoted { format!("{before}\"{}\"", text.replace('"', "\"\"")) } else { before + text }
            };
            out.cell(cell, spelling);
        }
        if scheme.layout.is_edi() {
            out.text(end);
        } else if scheme.has("--record-length") {
            out.text(" ".repeat(RECORD_LENGTH - TYPE_WIDTH - cells.len() * CELL_WIDTH));
        }
    }

    /// The members stand in any order, so a test may come after the value that it guards.
    fn object(&self, dice: &mut Dice, out: &mut Pieces, level: usize, record: &Record, inner: Option<List>) {
        let colon = dice.pick(&[":", ": ", " : "]);
        let cells = |dice: &mut Dice, names: &[&str], cells: &[Cell]| {
            let mut members = Vec::new();
            for (name, cell) in names.iter().zip(cells) {
                let is_literal = text_of(cell).parse::<i8>().is_ok_and(|number| number.to_string() == text_of(cell));
                let value = if is_literal && dice.one_in(2) {
                    text_of(cell).into()
                } else {
                    serde_json::to_string(&cell.text).unwrap()
                };
                if cell.text.is_some() || dice.one_in(8) {
                    let mut member = Pieces::default();
                    member.cell(cell, format!("\"{name}\"{colon}{value}"));
                    members.push(member.0);
                }
            }
            members
        };
        let enclosed = |open: &str, parts: Vec<Vec<Piece>>, close: &str| {
            [vec![Piece::Text(open.into())], parts.join(&Piece::Text(",".into())), vec![Piece::Text(close.into())]]
                .concat()
        };
        let mut members = cells(dice, &COLUMNS, &record.cells);
        for (key, details) in record.details.iter().enumerate().filter(|(_, details)| !details.is_empty()) {
            let objects = details.iter().map(|detail| {
                let mut members = cells(dice, &["t", "n"], detail);
                dice.shuffle(&mut members);
                enclosed("{", members, "}")
            });
            members.push(enclosed(&format!("\"{}\"{colon}[", detail_name(level, key)), objects.collect(), "]"));
        }
        members.extend(inner.map(|list| self.json_list(list)));
        dice.shuffle(&mut members);
        if self.scheme.levels[level].members {
            out.text(format!("\"{}\"{colon}", text_of(&record.name)));
        }
        out.0.extend(enclosed("{", members, "}"));
    }

    fn json_list(&self, list: List) -> Vec<Piece> {
        let (open, close) = if self.scheme.levels[list.level].members { ('{', "}") } else { ('[', "]") };
        vec![Piece::Text(format!("\"{}\": {open}", RECORDS[list.level])), Piece::List(list), Piece::Text(close.into())]
    }

    fn element(&self, dice: &mut Dice, out: &mut Pieces, level: usize, record: &Record, inner: Option<List>) {
        let mut children = Vec::new();
        for (key, details) in record.details.iter().enumerate() {
            let mut all = Pieces::default();
            for detail in details {
                self.tagged(dice, &mut all, &detail_name(level, key), (&["t", "n"], detail), Vec::new());
            }
            children.push(all.0);
        }
        children.extend(inner.map(|list| self.xml_list("lines", "", list)));
        let name = format!("{}{}", if self.scheme.has("--ns") { "q:" } else { "" }, text_of(&record.name));
        self.tagged(dice, out, &name, (&COLUMNS, &record.cells), children);
    }

    fn tagged(
        &self,
        dice: &mut Dice,
        out: &mut Pieces,
        name: &str,
        (names, cells): (&[&str], &[Cell]),
        mut children: Vec<Vec<Piece>>,
    ) {
        out.text(format!("<{name}"));
        for (index, (name, cell)) in names.iter().zip(cells).enumerate().filter(|(_, (_, cell))| cell.text.is_some()) {
            let text =
                text_of(cell).replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;").replace('\n', "&#10;");
            if self.scheme.has_second_style && index.is_multiple_of(2) {
                out.cell(cell, format!(" {name}=\"{text}\""));
            } else {
                let mut child = Pieces::default();
                child.cell(cell, format!("<{name}>{text}</{name}>"));
                children.push(child.0);
            }
        }
        dice.shuffle(&mut children);
        out.text(">");
        out.0.extend(children.concat());
        out.text(format!("</{name}>"));
    }

    /// Where no name is taken for a record or a follower, the list has siblings at both ends.
    fn xml_list(&self, name: &str, attributes: &str, list: List) -> Vec<Piece> {
        let level = &self.scheme.levels[list.level];
        let takes_all = level.reads_names() || level.followers == Followers::Any;
        // A list that starts its parent could look like the keys of a property list.
        let head = match (level.reads_names(), level.test) {
            (true, None) => "",
            (true, Some(Test::Differs)) => "<head t='y'><t>y</t></head>",
            _ => "<head/>",
        };
        let tail = if takes_all { "" } else { "<total/>" };
        vec![
            Piece::Text(format!("<{name}{attributes}>{head}")),
            Piece::List(list),
            Piece::Text(format!("{}{tail}</{name}>", self.line_end)),
        ]
    }

    /// Segments, given with `+`, `:` and `'`.
    fn segments(&self, text: &str) -> String {
        let own =
            |letter| EDIFACT_MARKS.iter().position(|mark| *mark == letter).map_or(letter, |index| self.marks[index]);
        text.chars().map(own).collect::<String>().replace('\n', self.line_end)
    }

    fn message_start(&self) -> String {
        self.segments(if self.scheme.layout == Layout::X12 { "ST+850+0001'" } else { "UNH+1+ORDERS:D:96A:UN'" })
    }

    fn message_end(&self) -> String {
        self.segments(if self.scheme.layout == Layout::X12 {
            "\nCTT+1'\nSE+9+0001'"
        } else {
            "\nUNS+S'\nCNT+2:1'\nUNT+9+1'"
        })
    }

    /// A whole file around the outer list.
    pub fn file(&self, list: List) -> Vec<Piece> {
        let (scheme, line_end) = (self.scheme, self.line_end);
        let around = |head: String, list, tail: String| vec![Piece::Text(head), Piece::List(list), Piece::Text(tail)];
        let mut pieces = match scheme.layout {
            Layout::Xml => self.xml_list("r", " xmlns:q='urn:q'", list),
            Layout::JsonArray => around("[".into(), list, "]".into()),
            Layout::JsonObject => {
                [vec![Piece::Text("{\"day\": 1, ".into())], self.json_list(list), vec![Piece::Text("}".into())]]
                    .concat()
            }
            Layout::X12 | Layout::Edifact => {
                let (head, tail) = match (scheme.layout, self.marks) {
                    (Layout::X12, _) => (X12_HEAD, "\nGE+1+1'\nIEA+1+000000001'"),
                    (_, EDIFACT_MARKS) => ("UNB+UNOW:4+A+B+250301:0900+1'", "\nUNZ+1+1'"),
                    _ => ("UNA:+.? '\nUNB+UNOW:4+A+B+250301:0900+1'", "\nUNZ+1+1'"),
                };
                let [mut head, mut tail] = [head, tail].map(|text| self.segments(text));
                if !scheme.sorts_messages {
                    (head, tail) = (head + line_end + &self.message_start(), self.message_end() + &tail);
                }
                around(head, list, tail)
            }
            _ => {
                let width = if scheme.has("--record-length") { RECORD_LENGTH } else { 0 };
                let mut head = Vec::from_iter(scheme.has("--skip").then(|| format!("{:width$}", "Orders")));
                head.extend((scheme.layout == Layout::Csv).then(|| COLUMNS.join(&scheme.delimiter.to_string())));
                let footer = scheme.has("--footer").then(|| format!("{line_end}{:width$}", "The end"));
                around(head.join(line_end), list, footer.unwrap_or_default())
            }
        };
        pieces.push(Piece::Text(if self.ends_with_line_end { line_end } else { "" }.into()));
        pieces
    }
}

const X12_HEAD: &str = "ISA+00+          +00+          +ZZ+A              +ZZ+B              +250301+0900+U+00401+000000001+0+P+:'\n\
                        GS+PO+A+B+20250301+0900+1+X+004010'";
