//! Random CSV: flat, and with header and detail lines.

use super::dice::Dice;
use super::plan::{Field, Plan, Transaction};
use super::tree::Node;
use super::{Case, Saving};

const POSITIONS: [Field; 2] = [("#2", "text"), ("#3", "number")];

/// What is the same throughout a file. Each row is a filled cell, a text and a number.
pub struct Style {
    delimiter: char,
    /// LF and CRLF may mix. CR does not, because it would make one line end with an LF after it.
    pub line_ends: &'static [&'static str],
    fields: [Field; 2],
}

pub fn case(dice: &mut Dice) -> Case {
    let (mut plan, saving) = (Plan::roll(dice), Saving::roll(dice));
    let style = Style::flat(dice, &mut plan);
    let mut document = Node::new("");
    let titles = dice.pick(&[0, 0, 1, 2]);
    document.fixed(format!("Sales{}", style.line_ends[0]).repeat(titles));
    if plan.has("--no-header") || dice.one_in(4) {
        plan.set(format!("--skip {titles}"));
    }
    let header = style.header(dice, &plan);
    document.fixed(&header);
    for index in 0..dice.length(16) {
        if index > 0 || !header.is_empty() {
            style.end_row(dice, &mut document);
        }
        document.child(style.row(dice, ".", "x"));
    }
    if document.children().count() > 0 && dice.one_in(5) {
        let rows = 1 + dice.below(2);
        plan.set(format!("--footer {rows}"));
        document.fixed(format!("{}Total{1}z{1}no number", style.line_ends[0], style.delimiter).repeat(rows));
    }
    document.fixed(style.line_ends[0].repeat(dice.pick(&[1, 0, 2])));
    Case::new("in.csv", &plan, document, saving)
}

/// Rows `H` have rows `D` and `N` below them, and `D` has `S`. Rows `T` stand beside `H`.
pub fn typed_case(dice: &mut Dice) -> Case {
    let (mut plan, saving) = (Plan::roll(dice), Saving::roll(dice));
    let style = Style::roll(dice, &mut plan, POSITIONS);
    plan.set("--type-column 1");
    for path in ["H", "H/D", "H/D/S", "H/N", "T"] {
        let mut transaction = Transaction { path: path.to_owned(), ..Transaction::default() };
        if path == "H" || !dice.one_in(3) {
            transaction = Transaction::roll(dice, path);
            transaction.roll_keys(dice, &POSITIONS);
        }
        plan.transactions.push(transaction);
    }
    let mut document = Node::new("");
    style.add_typed_rows(dice, &mut document);
    document.fixed(style.line_ends[0].repeat(dice.pick(&[1, 0, 2])));
    Case::new("in.csv", &plan, document, saving)
}

impl Style {
    fn roll(dice: &mut Dice, plan: &mut Plan, fields: [Field; 2]) -> Self {
        let delimiter = dice.pick(&[',', ';', '\t', '|']);
        if fields == POSITIONS || dice.one_in(4) {
            plan.set(format!("--delimiter {delimiter}"));
        }
        if delimiter == '\t' {
            plan.set("--quote double".to_owned());
        }
        let line_ends = dice.pick(&[&["\n"][..], &["\r\n"], &["\r"], &["\n", "\r\n"]]);
        Self { delimiter, line_ends, fields }
    }

    /// The style of a flat file. `plan` gets the transaction that sorts it.
    pub fn flat(dice: &mut Dice, plan: &mut Plan) -> Self {
        let has_header = !dice.one_in(3);
        plan.set(if has_header { "--header" } else { "--no-header" });
        let style = Self::roll(dice, plan, if has_header { [("k", "text"), ("n", "number")] } else { POSITIONS });
        let mut rows = Transaction::roll(dice, ".");
        rows.roll_keys(dice, &style.fields);
        plan.transactions.push(rows);
        style
    }

    pub fn header(&self, dice: &mut Dice, plan: &Plan) -> String {
        let names = ["id", dice.pick(&["k", "\"k\"", " K "]), "n"];
        if plan.has("--header") { names.join(&self.delimiter.to_string()) } else { String::new() }
    }

    pub fn row(&self, dice: &mut Dice, name: &str, first_cell: &str) -> Node {
        let mut row = Node::leaf(name, None, self.cell(dice, first_cell));
        let values = [dice.text(), dice.number()];
        let width = if dice.one_in(8) { dice.below(2) } else { 2 };
        for ((name, _), value) in self.fields.into_iter().zip(values).take(width) {
            let spelling = format!("{}{}", self.delimiter, self.cell(dice, &value));
            row.child(Node::leaf(name, Some(value), spelling));
        }
        if dice.one_in(10) {
            row.fixed(self.delimiter.to_string().repeat(2));
        }
        row
    }

    fn cell(&self, dice: &mut Dice, value: &str) -> String {
        if dice.one_in(5) || value.starts_with('"') || value.contains([self.delimiter, '\n', '\r']) {
            format!("\"{}\"", value.replace('"', "\"\""))
        } else {
            value.to_owned()
        }
    }

    /// Adds a line end, and sometimes blank rows.
    fn end_row(&self, dice: &mut Dice, parent: &mut Node) {
        while dice.one_in(10) {
            parent.fixed(dice.pick(self.line_ends));
            parent.fixed(self.delimiter.to_string().repeat(dice.pick(&[0, 2])));
        }
        parent.separator(dice.pick(self.line_ends));
    }

    fn add_typed_rows(&self, dice: &mut Dice, parent: &mut Node) {
        let (types, bound) = match parent.name.as_str() {
            "" => (&["H", "H", "H", "T"][..], 8),
            "H" => (&["D", "D", "N"][..], 6),
            "D" => (&["S"][..], 3),
            _ => return,
        };
        for _ in 0..dice.length(bound) {
            if !parent.parts.is_empty() {
                self.end_row(dice, parent);
            }
            let name = dice.pick(types);
            let mut row = self.row(dice, name, name);
            self.add_typed_rows(dice, &mut row);
            parent.child(row);
        }
    }
}
