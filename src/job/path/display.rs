//! Paths as text that parses back to the same path.

use std::fmt;

use super::parse::{SPECIAL, is_position};
use super::{Condition, Filter, Path, Select, Test};

impl Path {
    /// `name` as one step: in quotes if it needs them.
    pub fn quote_name(name: &str) -> String {
        quote(name, false)
    }
}

/// `text`, in quotes if it needs them as a step. More names need them inside a test.
fn quote(text: &str, is_in_test: bool) -> String {
    let is_special_in_test = text.contains(['=', '!', '<', '>']) || is_position(text);
    let is_special = matches!(text, "" | ".")
        || text.trim() != text
        || text.starts_with(['@', '#', '"', '\''])
        || text.contains(SPECIAL)
        || (is_in_test && is_special_in_test);
    if is_special { format!("\"{}\"", text.replace('"', "\"\"")) } else { text.to_owned() }
}

impl Select {
    fn write(&self, f: &mut fmt::Formatter<'_>, is_in_test: bool) -> fmt::Result {
        match self {
            Self::Name(name) => f.write_str(&quote(name, is_in_test)),
            Self::Any => f.write_str("*"),
            Self::Attribute(name) => write!(f, "@{}", quote(name, is_in_test)),
            Self::Index(index) => write!(f, "#{index}"),
            Self::Span(first, last) => write!(f, "#{first}-{last}"),
            Self::OwnName => f.write_str("#name"),
            Self::OwnPosition => f.write_str("#position"),
        }
    }
}

impl Path {
    fn write(&self, f: &mut fmt::Formatter<'_>, is_in_test: bool) -> fmt::Result {
        if let Some(test) = &self.start_test {
            write!(f, ".{test}")?;
        } else if self.steps.is_empty() && !self.and_below {
            f.write_str(".")?;
        }
        for (index, step) in self.steps.iter().enumerate() {
            if step.any_depth {
                f.write_str("//")?;
            } else if index > 0 || self.rooted || self.start_test.is_some() {
                f.write_str("/")?;
            }
            step.select.write(f, is_in_test)?;
            if let Some(filter) = &step.filter {
                write!(f, "{filter}")?;
            }
        }
        if self.and_below {
            f.write_str("//")?;
        }
        self.fallbacks.iter().try_for_each(|fallback| f.write_str("|").and_then(|()| fallback.write(f, is_in_test)))
    }
}

impl fmt::Display for Select {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, false)
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, false)
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Position(position) => write!(f, "[{position}]"),
            Self::FromEnd(position) => write!(f, "[-{position}]"),
            Self::Test(test) => test.fmt(f),
        }
    }
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[")?;
        self.field.write(f, true)?;
        match &self.condition {
            Condition::Equals(value) => write!(f, "={}]", quote(value, false)),
            Condition::Differs(value) => write!(f, "!={}]", quote(value, false)),
            Condition::NotNull => f.write_str("]"),
        }
    }
}
