//! Paths as text that parses back to the same path.

use std::fmt;

use super::parse::SPECIAL;
use super::{Filter, Path, Select};

impl Path {
    /// `name` as one step: in quotes if it needs them.
    pub fn quote_name(name: &str) -> String {
        quote(name, &[])
    }
}

/// `text`, in quotes if it needs them as a step or holds one of `also`.
fn quote(text: &str, also: &[char]) -> String {
    let plain = !matches!(text, "" | ".")
        && text.trim() == text
        && !text.starts_with(['@', '#', '"', '\''])
        && !text.contains(SPECIAL)
        && !text.contains(also);
    if plain { text.to_owned() } else { format!("\"{}\"", text.replace('"', "\"\"")) }
}

impl Select {
    fn write(&self, f: &mut fmt::Formatter<'_>, also_special: &[char]) -> fmt::Result {
        match self {
            Self::Name(name) => f.write_str(&quote(name, also_special)),
            Self::Any => f.write_str("*"),
            Self::Attribute(name) => write!(f, "@{}", quote(name, also_special)),
            Self::Index(index) => write!(f, "#{index}"),
        }
    }
}

impl fmt::Display for Select {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, &[])
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Position(position) => write!(f, "[{position}]"),
            Self::Equals { select, value } => {
                f.write_str("[")?;
                select.write(f, &['=', '!', '<', '>'])?;
                write!(f, "={}]", quote(value, &[]))
            }
        }
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.steps.is_empty() {
            return f.write_str(".");
        }
        for (index, step) in self.steps.iter().enumerate() {
            if step.any_depth {
                f.write_str("//")?;
            } else if index > 0 || self.rooted {
                f.write_str("/")?;
            }
            write!(f, "{}", step.select)?;
            if let Some(filter) = &step.filter {
                write!(f, "{filter}")?;
            }
        }
        Ok(())
    }
}
