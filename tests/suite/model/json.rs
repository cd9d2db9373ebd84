//! Random JSON and JSON Lines.

use super::dice::Dice;
use super::plan::{Field, Plan, Transaction};
use super::tree::Node;
use super::tree::Part::{Child, Fixed, Separator};
use super::{Case, Saving};

pub const FIELDS: [Field; 2] = [("#2", "number"), ("p[t=x]/n", "number")];

fn plan(dice: &mut Dice) -> Plan {
    let mut plan = Plan::roll(dice);
    if !dice.one_in(3) {
        plan.transactions.push(Transaction::roll(dice, "."));
    }
    plan.roll_paths(dice, &["", "", "//"]);
    plan.roll_keys(dice, &FIELDS);
    plan
}

pub fn case(dice: &mut Dice) -> Case {
    let (plan, saving) = (plan(dice), Saving::roll(dice));
    let mut document = Node::new("");
    document.fixed(blanks(dice));
    match dice.below(5) {
        0 | 1 => {
            let items = (0..dice.length(8)).map(|_| item(dice, ".", 2)).collect();
            add_array(dice, &mut document, items);
        }
        2 | 3 => document.child(object(dice, ".", 3)),
        _ => {
            for index in 0..2 + dice.length(4) {
                document.separator(if index > 0 { dice.pick(&["\n", "", " ", "\r\n"]) } else { "" });
                document.child(object(dice, ".", 2));
            }
        }
    }
    document.fixed(blanks(dice));
    Case::new("in.json", &plan, document, saving)
}

pub fn lines_case(dice: &mut Dice) -> Case {
    let (plan, saving) = (plan(dice), Saving::roll(dice));
    lines(dice, &plan, saving)
}

/// A case that suits `emit-keys`: the top list is sorted and not cut, and all types are stated.
pub fn keyed_lines_case(dice: &mut Dice) -> Case {
    let mut plan = Plan::roll(dice);
    plan.transactions.push(Transaction { path: ".".to_owned(), ..Transaction::default() });
    plan.roll_paths(dice, &["", "//"]);
    plan.roll_keys(dice, &FIELDS);
    for key in plan.transactions.iter_mut().flat_map(|transaction| &mut transaction.keys) {
        let word = if key.is_number { "number" } else { "text" };
        key.words.extend((!key.has(word)).then_some(word));
    }
    lines(dice, &plan, Saving::Utf8)
}

fn lines(dice: &mut Dice, plan: &Plan, saving: Saving) -> Case {
    let mut document = Node::new("");
    for index in 0..dice.length(10) {
        if dice.one_in(8) {
            document.fixed(dice.pick(&["\n", "\r\n", "\n \t"]));
            document.separator("\n");
        } else if index > 0 {
            document.separator(dice.pick(&["\n", "\n", "\r\n"]));
        }
        // Whether the blanks of an emptied line go with it is left open.
        let mut margin = || if !plan.cuts() && dice.one_in(6) { " " } else { "" };
        let (before, after) = (margin(), margin());
        if !before.is_empty() {
            document.fixed(before);
        }
        document.child(on_one_line(item(dice, ".", 2)));
        document.fixed(after);
    }
    document.fixed(dice.pick(&["\n", "", "\r\n", "\n\n"]));
    Case::new("in.jsonl", plan, document, saving)
}

pub fn on_one_line(mut node: Node) -> Node {
    for part in &mut node.parts {
        match part {
            Fixed(text) | Separator(text) => text.retain(|letter| !matches!(letter, '\r' | '\n')),
            Child(child) => *child = on_one_line(std::mem::take(child)),
        }
    }
    node
}

fn blanks(dice: &mut Dice) -> &'static str {
    dice.pick(&["", "", "", "", " ", "\n  ", "\r\n\t"])
}

fn comma(dice: &mut Dice) -> &'static str {
    dice.pick(&[",", ",", ", ", ",\n  ", " ,", "\r\n, "])
}

/// A record of a list, which is mostly an object.
pub fn item(dice: &mut Dice, name: &str, depth: usize) -> Node {
    match dice.below(16) {
        13 => Node::leaf(name, None, dice.pick(&["null", "true", "false", "\"text\"", "7"]).to_owned()),
        14 | 15 => {
            let mut array = Node::new(name);
            let items = (0..dice.below(4)).map(|index| number(dice, &format!("#{}", index + 1))).collect();
            add_array(dice, &mut array, items);
            array
        }
        _ => object(dice, name, depth),
    }
}

pub fn object(dice: &mut Dice, name: &str, depth: usize) -> Node {
    let mut names: Vec<_> = ["k", "n", "v"].into_iter().filter(|_| !dice.one_in(5)).collect();
    names.extend(["p", "other"].into_iter().filter(|_| dice.one_in(4)));
    names.extend(["a", "b"].into_iter().filter(|_| depth > 0 && !dice.one_in(3)));
    dice.shuffle(&mut names);
    let mut object = Node::new(name);
    object.fixed(format!("{{{}", blanks(dice)));
    for (list, name) in names.into_iter().enumerate() {
        let before = if list > 0 { comma(dice) } else { "" };
        object.fixed(format!("{before}{}{}:{}", string(dice, name), blanks(dice), blanks(dice)));
        let mut items: Vec<_> = match name {
            "a" | "b" => {
                let inner_depth = dice.below(depth);
                (0..dice.length(depth + 4)).map(|_| item(dice, name, inner_depth)).collect()
            }
            "v" => (0..dice.length(5)).map(|_| number(dice, name)).collect(),
            "p" => ["y", "x"].map(|label| labelled(dice, label)).into(),
            "n" => vec![number(dice, name)],
            _ => vec![text(dice, name)],
        };
        items.iter_mut().for_each(|item| item.list = list);
        // Outside an array, `null` is no record and `[` would begin a list.
        let may_stand_alone = items.len() == 1 && !items[0].to_string().starts_with(['n', '[']);
        if items.is_empty() && dice.one_in(2) {
            object.fixed("null");
        } else if may_stand_alone && !dice.one_in(6) {
            object.child(items.remove(0));
        } else {
            add_array(dice, &mut object, items);
        }
    }
    object.fixed(format!("{}}}", blanks(dice)));
    object
}

fn add_array(dice: &mut Dice, parent: &mut Node, items: Vec<Node>) {
    parent.fixed(format!("[{}", blanks(dice)));
    let usual = comma(dice);
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            parent.separator(if dice.one_in(5) { comma(dice) } else { usual });
        }
        parent.child(item);
    }
    parent.fixed(format!("{}]", blanks(dice)));
}

fn labelled(dice: &mut Dice, label: &str) -> Node {
    let mut members = [Node::leaf("t", Some(label.to_owned()), string(dice, label)), number(dice, "n")];
    dice.shuffle(&mut members);
    let mut object = Node::new("p");
    for (list, (before, member)) in ['{', ','].into_iter().zip(members).enumerate() {
        object.fixed(format!("{before}\"{}\":", member.name));
        if member.value.is_some() { object.child(Node { list, ..member }) } else { object.fixed("null") }
    }
    object.fixed("}");
    object
}

fn number(dice: &mut Dice, name: &str) -> Node {
    match dice.below(10) {
        8 => Node::leaf(name, None, "null".to_owned()),
        9 => {
            let value = dice.number();
            Node::leaf(name, Some(value.clone()), string(dice, &value))
        }
        _ => {
            let literal = dice.literal();
            Node::leaf(name, Some(literal.clone()), literal)
        }
    }
}

fn text(dice: &mut Dice, name: &str) -> Node {
    let value = dice.text() + if dice.one_in(10) { "\0" } else { "" };
    Node::leaf(name, Some(value.clone()), string(dice, &value))
}

fn string(dice: &mut Dice, value: &str) -> String {
    if dice.one_in(8) {
        format!("\"{}\"", value.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect::<String>())
    } else {
        serde_json::to_string(value).unwrap()
    }
}
