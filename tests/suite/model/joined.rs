//! Several inputs with one envelope. The oracle sorts a single document that holds the records of them all.

use super::dice::Dice;
use super::plan::{Field, Plan, Transaction};
use super::run::File;
use super::tree::Node;
use super::{Case, Saving, csv, json, xml};

/// What surrounds the joined list.
#[derive(Default)]
struct Envelope {
    extension: &'static str,
    /// The name of the list's parent, unless that is the file.
    parent: Option<&'static str>,
    head: String,
    before_first: String,
    separator: String,
    /// What parts the records of the output, if the first input that has any has only one.
    separator_after_one: String,
    tail: String,
}

type Records = Box<dyn Fn(&mut Dice) -> Node>;

pub fn case(dice: &mut Dice) -> Case {
    let (mut plan, saving) = (Plan::roll(dice), Saving::roll(dice));
    let ordering = dice.pick(&["ordered", "all-records", "first-record"]);
    let (envelope, record) = dice.pick(&[in_csv, in_json, in_json_lines, in_xml])(dice, &mut plan);
    plan.set(format!("--record-ordering {ordering}"));
    if ordering != "ordered" {
        plan.transactions[0].keys.clear();
        plan.transactions[0].unique = false;
    }
    let lists: Vec<Vec<_>> =
        (0..2 + dice.below(3)).map(|_| (0..dice.length(5)).map(|_| record(dice)).collect()).collect();

    let save = |(index, list): (usize, &Vec<Node>)| {
        let text = envelope.around(list.clone(), &envelope.separator).to_string();
        File::new(&format!("{index}.{}", envelope.extension), saving.bytes(&text))
    };
    let inputs = lists.iter().enumerate().map(save).collect();
    let is_after_one = lists.iter().find(|list| !list.is_empty()).is_some_and(|list| list.len() == 1);
    let mut records: Vec<_> = lists.into_iter().flat_map(|list| list.into_iter().enumerate()).collect();
    if ordering == "first-record" {
        records.sort_by_key(|(position, _)| *position);
    }
    let separator = if is_after_one { &envelope.separator_after_one } else { &envelope.separator };
    let document = envelope.around(records.into_iter().map(|(_, record)| record).collect(), separator);
    Case { inputs, ..Case::new("", &plan, document, saving) }
}

impl Envelope {
    fn around(&self, records: Vec<Node>, separator: &str) -> Node {
        let mut list = Node::leaf(self.parent.unwrap_or_default(), None, self.head.clone());
        let is_bare = records.is_empty() && self.head.is_empty();
        for (index, record) in records.into_iter().enumerate() {
            list.separator(if index == 0 { &self.before_first } else { separator });
            list.child(record);
        }
        list.fixed(if is_bare { "" } else { &self.tail });
        if self.parent.is_none() {
            return list;
        }
        let mut document = Node::new("");
        document.child(list);
        document
    }

    fn of_lines(dice: &mut Dice, extension: &'static str, head: String, line_end: &str) -> Self {
        let before_first = if head.is_empty() { "" } else { line_end }.to_owned();
        // One line alone would not show which line end to use.
        let tail = if head.is_empty() && line_end != "\n" { line_end } else { dice.pick(&[line_end, ""]) }.to_owned();
        let (separator, separator_after_one) = (line_end.to_owned(), line_end.to_owned());
        Self { extension, parent: None, head, before_first, separator, separator_after_one, tail }
    }
}

/// Plans the joined list at `path`, and lists inside its records.
fn plan_levels(dice: &mut Dice, plan: &mut Plan, path: &str, fields: &[Field]) {
    plan.transactions.push(Transaction::roll(dice, path));
    plan.roll_paths(dice, &[&if path == "." { String::new() } else { format!("{path}/") }]);
    plan.roll_keys(dice, fields);
}

fn in_csv(dice: &mut Dice, plan: &mut Plan) -> (Envelope, Records) {
    let style = csv::Style::flat(dice, plan);
    let header = style.header(dice, plan);
    (Envelope::of_lines(dice, "csv", header, style.line_ends[0]), Box::new(move |dice| style.row(dice, ".", "x")))
}

fn in_json_lines(dice: &mut Dice, plan: &mut Plan) -> (Envelope, Records) {
    plan_levels(dice, plan, ".", &json::FIELDS);
    let line_end = dice.pick(&["\n", "\r\n"]);
    let envelope = Envelope::of_lines(dice, "jsonl", String::new(), line_end);
    (envelope, Box::new(|dice| json::on_one_line(json::item(dice, ".", 1))))
}

fn in_json(dice: &mut Dice, plan: &mut Plan) -> (Envelope, Records) {
    let (path, parent, head, tail) =
        dice.pick(&[(".", None, "[", "]\n"), ("a", Some("."), "{\"day\": 1, \"a\": [", "], \"end\": [true]}")]);
    plan_levels(dice, plan, path, &json::FIELDS);
    let envelope = Envelope {
        extension: "json",
        parent,
        head: head.to_owned(),
        separator: dice.pick(&[",", ", ", ",\n"]).to_owned(),
        separator_after_one: ",".to_owned(),
        tail: tail.to_owned(),
        ..Envelope::default()
    };
    (envelope, Box::new(move |dice| json::item(dice, path, 1)))
}

fn in_xml(dice: &mut Dice, plan: &mut Plan) -> (Envelope, Records) {
    plan_levels(dice, plan, "r/a", &xml::FIELDS);
    let style = xml::Style::roll(dice, plan);
    let separator = dice.pick(&["", " ", "\n  ", "\r\n"]).to_owned();
    let envelope = Envelope {
        extension: "xml",
        parent: Some("r"),
        head: format!("{}<r{}>{}", style.prolog(dice), xml::NAMESPACES, dice.pick(&["", "<day>1</day>"])),
        before_first: separator.clone(),
        separator: separator.clone(),
        separator_after_one: separator,
        tail: dice.pick(&["</r>", "\n<end/>\n</r>\n"]).to_owned(),
    };
    (envelope, Box::new(move |dice| style.container(dice, "a", 1)))
}
