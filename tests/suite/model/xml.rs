//! Random XML.

use super::dice::Dice;
use super::plan::{Field, Plan};
use super::tree::{Node, Part};
use super::{Case, Saving};

pub const FIELDS: [Field; 5] =
    [("@k", "text"), ("@n", "number"), ("@n", "number"), ("m", "text"), ("p[@t=x]/n", "number")];
pub const NAMESPACES: &str = " xmlns:q='urn:q' xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\"";

/// What is the same throughout a document.
pub struct Style {
    pub line_end: &'static str,
    pub comments_move: bool,
    /// The document declares the entity `bee`.
    pub has_entity: bool,
}

pub fn case(dice: &mut Dice) -> Case {
    let mut plan = Plan::roll(dice);
    plan.roll_paths(dice, &["r/", "r/", "//", "/r/", "*/", "r//"]);
    plan.roll_keys(dice, &FIELDS);
    let style = Style::roll(dice, &mut plan);
    let saving = Saving::roll(dice);
    let mut document = Node::new("");
    document.fixed(style.prolog(dice));
    let mut root = Node::new("r");
    root.fixed(format!("<r{NAMESPACES}{}>", dice.pick(&["", " xmlns='urn:default'"])));
    style.content(dice, &mut root, 3);
    root.fixed("</r>");
    document.child(root);
    document.fixed(dice.pick(&["", "\n", "\r\n\r\n", "\n<!-- <a/> --><?end?>"]));
    Case::new("in.xml", &plan, document, saving)
}

impl Style {
    pub fn roll(dice: &mut Dice, plan: &mut Plan) -> Self {
        plan.is_xml = true;
        let comments_move = !dice.one_in(4);
        if !comments_move {
            plan.set("--comments stay");
        }
        Self { line_end: dice.pick(&["\n", "\r\n", "\r"]), comments_move, has_entity: dice.one_in(4) }
    }

    pub fn prolog(&self, dice: &mut Dice) -> String {
        let declaration = dice.pick(&["", "<?xml version=\"1.0\"?>\n", "<?xml version='1.0' standalone='yes' ?>"]);
        let doctype = if self.has_entity { "<!DOCTYPE r [<!-- ]> --><!ENTITY bee 'b'>]>" } else { "" };
        format!("{declaration}{doctype}{}", dice.pick(&["", "\n", "<!-- <r> -->\n", "<?style a='>'?>"]))
    }

    /// An `a` or `b`, with up to `depth` more levels of them inside.
    pub fn container(&self, dice: &mut Dice, name: &str, depth: usize) -> Node {
        let (mut node, spelling) = start_tag(dice, name);
        let mut attributes = [("k", dice.text()), ("n", dice.number()), ("other", dice.text())];
        dice.shuffle(&mut attributes);
        for (name, value) in attributes {
            if !dice.one_in(4) {
                self.attribute(dice, &mut node, name, value);
            }
        }
        if dice.one_in(8) {
            node.fixed(dice.pick(&["/>", " />"]));
        } else {
            node.fixed(">");
            self.content(dice, &mut node, depth);
            node.fixed(format!("</{spelling}{}>", dice.pick(&["", "", "", " ", "\n"])));
        }
        node
    }

    fn attribute(&self, dice: &mut Dice, element: &mut Node, name: &str, value: String) {
        let (before, equals) = (dice.pick(&[" ", " ", "\n  "]), dice.pick(&["=", "=", " = "]));
        let quote = dice.pick(&['"', '\'']);
        let spelt = self.escaped(dice, &value, &['<', '&', '\t', '\n', '\r', quote]);
        element.child(Node::leaf(
            &format!("@{name}"),
            Some(value),
            format!("{before}{name}{equals}{quote}{spelt}{quote}"),
        ));
    }

    fn content(&self, dice: &mut Dice, parent: &mut Node, depth: usize) {
        let mut names: Vec<_> = ["k", "n"].into_iter().filter(|_| !dice.one_in(5)).collect();
        names.extend(["m", "x", "y", "other"].into_iter().filter(|_| dice.one_in(4)));
        for (name, bound) in [("a", if depth > 0 { depth + 3 } else { 1 }), ("b", depth + 1), ("v", 4)] {
            names.extend(std::iter::repeat_n(name, dice.length(bound)));
        }
        dice.shuffle(&mut names);
        let is_on_lines = dice.one_in(2);
        for name in names {
            let child = match name {
                "a" | "b" => {
                    let depth = dice.below(depth);
                    self.container(dice, name, depth)
                }
                "x" | "y" => self.labelled(dice, name),
                "m" => mixed(dice),
                _ => self.leaf(dice, name),
            };
            if is_on_lines {
                if dice.one_in(8) {
                    parent.fixed(format!("{}<!-- a blank line parts this from what follows -->", self.line_end));
                    parent.separator(self.line_end.repeat(2));
                } else {
                    parent.separator(format!("{}{}", self.line_end, dice.pick(&["  ", "\t", ""])));
                }
                self.add_with_comments(dice, parent, child);
            } else {
                match dice.below(8) {
                    6 => parent.fixed(dice.pick(&[
                        "<!--<a/>-->",
                        "<?note <a/>?>",
                        "text &amp; more",
                        "<![CDATA[<a/>]]>",
                    ])),
                    _ => parent.separator(dice.pick(&["", "", " "])),
                }
                parent.child(child);
            }
        }
        if is_on_lines {
            parent.fixed(self.line_end);
        }
    }

    /// Adds a child that begins and ends a line, so that comments may belong to it.
    pub fn add_with_comments(&self, dice: &mut Dice, parent: &mut Node, mut child: Node) {
        while dice.one_in(6) {
            let comment = dice.pick(&["<!-- above -->", "<!--<a>\n</a>-->"]);
            if self.comments_move {
                child.parts.insert(0, Part::Fixed(format!("{comment}{} ", self.line_end)));
            } else {
                parent.fixed(comment);
                parent.separator(self.line_end);
            }
        }
        let beside = if dice.one_in(6) { dice.pick(&[" <!-- beside -->", "<!---->"]) } else { "" };
        child.fixed(if self.comments_move { beside } else { "" });
        parent.child(child);
        parent.fixed(if self.comments_move { "" } else { beside });
    }

    fn labelled(&self, dice: &mut Dice, label: &str) -> Node {
        let mut node = Node::new("p");
        node.fixed("<p");
        self.attribute(dice, &mut node, "t", label.to_owned());
        node.fixed(">");
        node.child(self.leaf(dice, "n"));
        node.fixed("</p>");
        node
    }

    fn leaf(&self, dice: &mut Dice, name: &str) -> Node {
        let value = if matches!(name, "n" | "v") { dice.number() } else { dice.text() };
        let (mut node, spelling) = start_tag(dice, name);
        if dice.one_in(12) {
            node.fixed(dice.pick(&["/>", " xsi:nil='true'/>"]));
            return node;
        }
        let (head, tail) = value.split_at(value.floor_char_boundary(dice.below(3)));
        let between = if dice.one_in(8) { dice.pick(&["<!-- no text -->", "<?no text?>"]) } else { "" };
        node.fixed(format!(">{}{between}{}</{spelling}>", self.text(dice, head), self.text(dice, tail)));
        Node { value: Some(value), ..node }
    }

    fn text(&self, dice: &mut Dice, value: &str) -> String {
        if dice.one_in(6) && !value.contains("]]>") && !value.contains('\r') {
            format!("<![CDATA[{value}]]>")
        } else {
            self.escaped(dice, value, &['<', '&', '>', '\r']).replace('\n', self.line_end)
        }
    }

    fn escaped(&self, dice: &mut Dice, value: &str, special: &[char]) -> String {
        let spare = dice.one_in(6);
        let spell = |letter: char| match letter {
            'b' if spare && self.has_entity => "&bee;".to_owned(),
            _ if spare => format!("&#x{:X};", u32::from(letter)),
            _ if !special.contains(&letter) => letter.to_string(),
            '<' => "&lt;".to_owned(),
            '>' => "&gt;".to_owned(),
            '&' => "&amp;".to_owned(),
            '"' => "&quot;".to_owned(),
            '\'' => "&apos;".to_owned(),
            _ => format!("&#{};", u32::from(letter)),
        };
        value.chars().map(spell).collect()
    }
}

/// An element up to the end of its name, and how that name is spelt.
fn start_tag(dice: &mut Dice, name: &str) -> (Node, String) {
    let spelling = format!("{}{name}", if dice.one_in(6) { "q:" } else { "" });
    (Node::leaf(name, None, format!("<{spelling}")), spelling)
}

fn mixed(dice: &mut Dice) -> Node {
    let [before, inside, after] = [(); 3].map(|()| dice.pick(&["x", "y", "", " "]));
    let mut node = Node::leaf("m", Some(format!("{before}{inside}{after}")), format!("<m>{before}"));
    node.child(Node::leaf("em", Some(inside.to_owned()), format!("<em>{inside}</em>")));
    node.fixed(format!("{after}</m>"));
    node
}
