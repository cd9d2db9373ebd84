//! The cells and details of one record, with the values that its keys must find in them.

use super::document::Fault;
use super::features::Layout;
use super::scheme::{COLUMNS, KEY_LABEL, Key, PATH_LABEL, Scheme};
use super::values::{NAMES, Value};
use crate::model::dice::{Dice, NULL};

#[derive(Clone, Default)]
pub struct Cell {
    pub text: Option<String>,
    pub fault: Option<Fault>,
}

pub struct Record {
    /// Its element name, member name or row type, with any fault of a key that reads that or the position.
    pub name: Cell,
    pub cells: Vec<Cell>,
    /// For each key, the label and the value of each of its details.
    pub details: Vec<Vec<[Cell; 2]>>,
    pub keys: Vec<Option<Value>>,
}

/// What is known of a record before it is rolled.
pub struct Standing {
    pub level: usize,
    /// Its place among the records of its list, from 1.
    pub position: usize,
    pub serial: usize,
    /// If not, it fails the path's test, and no key reads it.
    pub is_record: bool,
    /// About one value in this many is bad.
    pub fault_rate: Option<usize>,
}

impl Cell {
    pub fn new(text: Option<&str>) -> Self {
        Self { text: text.map(str::to_owned), fault: None }
    }
}

impl Record {
    pub fn roll(dice: &mut Dice, scheme: &Scheme, name: Option<&str>, standing: &Standing) -> Self {
        let level = &scheme.levels[standing.level];
        let has_own_name = level.members || (scheme.layout == Layout::Xml && level.reads_names());
        let name = Cell::new(if has_own_name { Some(dice.pick(&NAMES)) } else { name });
        let mut record =
            Self { name, cells: vec![Cell::default(); COLUMNS.len()], details: Vec::new(), keys: Vec::new() };
        record.cells[0] = Cell::new(Some(&standing.serial.to_string()));
        let label = level.test.and_then(|test| test.label(dice, standing.is_record));
        record.cells[PATH_LABEL] = Cell::new(label);
        level.is_found.update(|found| found || (standing.is_record && (level.test.is_none() || label.is_some())));
        record.cells[KEY_LABEL] = Cell::new(dice.pick(&[Some("x"), Some("x"), Some("y"), None]));
        for (index, key) in level.keys.iter().enumerate() {
            let value = record.roll_key(dice, scheme, key, index, standing);
            record.keys.push(value);
        }
        record
    }

    /// Fills the cells and details of one key, and returns its value.
    fn roll_key(
        &mut self,
        dice: &mut Dice,
        scheme: &Scheme,
        key: &Key,
        index: usize,
        standing: &Standing,
    ) -> Option<Value> {
        let (layout, reading) = (scheme.layout, &key.reading);
        let label = self.cells[KEY_LABEL].text.clone();
        let passes = key.test.passes(label.as_deref());
        let is_read =
            standing.is_record && (passes || !(key.has(".[test]") || (key.has("[test]") && layout.is_flat())));
        // What no key reads is often bad, and that must do no harm.
        let roll = |dice: &mut Dice, is_read: bool| {
            roll_cell(dice, scheme, key, if is_read { standing.fault_rate } else { Some(3) })
        };

        let (mut details, mut chosen) = (Vec::new(), Vec::new());
        if key.reads_details(layout) {
            let count = dice.pick(&[2, 1, 3, 0, 2]);
            let one = if key.has("[2]") {
                1
            } else if key.has("[-1]") {
                count.max(1) - 1
            } else {
                dice.below(count + 1)
            };
            let has_several = key.has("[test]") && standing.fault_rate.is_some_and(|rate| dice.one_in(rate));
            for place in 0..count {
                let takes_all = has_several || (key.aggregates() && !key.has("[2]") && !key.has("[-1]"));
                let is_chosen = if takes_all { !key.has("[test]") || !dice.one_in(4) } else { place == one };
                let mut cell = roll(dice, is_read && is_chosen);
                // Whether a null counts among several values, or takes the default there, is left open.
                if takes_all && (has_several || key.has("default")) && reading.is_null(cell.text.as_deref()) {
                    cell = spelt(key, reading.sound_texts()[1]);
                }
                details.push([Cell::new(key.test.label(dice, is_chosen)), cell]);
                chosen.extend(is_chosen.then_some(place));
            }
        }
        let has_labels = label.is_some() && chosen.iter().all(|&place| details[place][0].text.is_some());
        let (name, rest) = (&mut self.name, &mut self.cells[3 + 2 * index..]);
        let [first, second, ..] = rest else { unreachable!() };
        *first = roll(dice, is_read);
        let mut cells: Vec<(Option<String>, &mut Option<Fault>)> = match () {
            _ if key.has("#name") => vec![(name.text.clone(), &mut name.fault)],
            _ if key.has("#position") => vec![(Some(standing.position.to_string()), &mut name.fault)],
            _ if key.reads_details(layout) => {
                let cells = details.iter_mut().enumerate().filter(|(place, _)| chosen.contains(place));
                cells.map(|(_, [_, cell])| (cell.text.clone(), &mut cell.fault)).collect()
            }
            // In CSV this asks for a second column of the same name, which there is not.
            _ if key.has("[2]") => Vec::new(),
            _ => vec![(first.text.clone(), &mut first.fault)],
        };
        cells.retain(|(text, _)| is_read && !reading.is_null(text.as_deref()));
        let has_first = !cells.is_empty();
        if key.has("a|b") {
            *second = roll(dice, standing.is_record && !has_first);
        }
        let has_second = !reading.is_null(second.text.as_deref());
        if standing.is_record && !has_first && has_second {
            cells.push((second.text.clone(), &mut second.fault));
        }

        let mut values = Vec::new();
        for (place, (text, fault)) in cells.into_iter().enumerate() {
            let at_fault = |value, reason| Some(Fault { field: scheme.field(standing.level, index), value, reason });
            match reading.read(text.as_ref().unwrap()) {
                _ if place > 0 && !key.aggregates() => *fault = at_fault(None, "several-values"),
                Ok(value) => values.extend(value),
                Err(_) if key.has("count") => values.push(Value::number(0.0)),
                Err(reason) => *fault = at_fault(text, reason),
            }
        }
        self.details.push(details);
        let has_all = has_first && !values.is_empty() && has_labels && (has_second || !key.has("a|b"));
        key.is_found.update(|found| found || has_all);
        if values.is_empty() && key.has("default") {
            values.extend(reading.value(reading.sound_texts()[0]));
        }
        values.sort_by(|left, right| left.partial_cmp(right).unwrap());
        let value = match () {
            _ if key.has("count") => Some(Value::number(values.len() as f64)),
            _ if key.has("sum") => values.into_iter().reduce(|total, term| Value::number(total.rank + term.rank)),
            _ if key.has("max") => values.pop(),
            _ => values.into_iter().next(),
        };
        if key.has("negative-if") && passes { value.map(|value| Value::number(-value.rank)) } else { value }
    }
}

/// A cell from which the key takes `text`.
fn spelt(key: &Key, text: &str) -> Cell {
    Cell::new(Some(&if key.has("extract") { format!("7={text}!8") } else { text.to_owned() }))
}

fn roll_cell(dice: &mut Dice, scheme: &Scheme, key: &Key, fault_rate: Option<usize>) -> Cell {
    let (layout, reading) = (scheme.layout, &key.reading);
    if dice.one_in(if key.has("a|b") || key.has("default") { 3 } else { 7 }) {
        return Cell::new(dice.pick(&[None, Some(""), reading.names_null.then_some(NULL)]));
    }
    let is_bad = fault_rate.is_some_and(|rate| dice.one_in(rate)) && !reading.words.is_untyped();
    // EDI states its decimal mark.
    if let Some(text) = reading.ambiguous_text().filter(|_| is_bad && !layout.is_edi() && dice.one_in(3)) {
        return spelt(key, text);
    }
    if (is_bad || (key.has("invalid=null") && dice.one_in(5))) && (key.has("extract") || !reading.kind.is_text()) {
        return if reading.kind.is_text() || dice.one_in(2) { Cell::new(Some("n/a")) } else { spelt(key, "n/a") };
    }
    let mut texts = reading.sound_texts();
    let is_one_line = layout.is_fixed() || layout.is_edi() || scheme.has("--quote");
    let has_no_outer_blanks = layout.is_fixed() || layout.is_edi() || key.has("extract");
    texts.retain(|text| !(is_one_line && text.contains('\n') || has_no_outer_blanks && text.trim() != *text));
    // Few values tie often.
    let choices = if dice.one_in(2) { texts.len() } else { 2 };
    spelt(key, dice.pick(&texts[..choices]))
}
