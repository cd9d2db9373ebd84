//! A document as its generator knows it: every byte, and what each one means.

use std::fmt;

/// An element, attribute, row, cell or JSON value. An item of an array has the name of the array's member.
#[derive(Clone, Debug, Default)]
pub struct Node {
    /// The step that selects it, such as `a`, `@k` or `#2`. The top records of JSON and CSV are named `.`.
    pub name: String,
    /// Siblings of different lists never change places. Each JSON member is a list.
    pub list: usize,
    pub value: Option<String>,
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug)]
pub enum Part {
    Fixed(String),
    /// Goes when the place after it is emptied.
    Separator(String),
    Child(Node),
}

impl Node {
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    pub fn leaf(name: &str, value: Option<String>, spelling: String) -> Self {
        Self { value, parts: vec![Part::Fixed(spelling)], ..Self::new(name) }
    }

    pub fn fixed(&mut self, text: impl Into<String>) {
        self.parts.push(Part::Fixed(text.into()));
    }

    pub fn separator(&mut self, text: impl Into<String>) {
        self.parts.push(Part::Separator(text.into()));
    }

    pub fn child(&mut self, child: Self) {
        self.parts.push(Part::Child(child));
    }

    pub fn children(&self) -> impl Iterator<Item = &Self> {
        self.parts.iter().filter_map(|part| if let Part::Child(child) = part { Some(child) } else { None })
    }

    /// This node and all below it.
    pub fn descendants(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.children().flat_map(Self::descendants)).collect()
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.parts.iter().try_for_each(|part| match part {
            Part::Fixed(text) | Part::Separator(text) => f.write_str(text),
            Part::Child(child) => child.fmt(f),
        })
    }
}
