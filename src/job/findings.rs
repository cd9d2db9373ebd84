//! The problems found so far, each tied to the setting that has it.

use std::collections::HashSet;
use std::fmt::Display;
use std::sync::Arc;

use super::tree::{Node, Span};
use crate::error::ProblemCode;

/// How the job was written, which is how a mend must be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialect {
    /// Also for a job built from the serde types, whose settings have the same names.
    Toml,
    Json,
    Flags,
}

impl Dialect {
    /// A setting's name.
    pub fn name(self, setting: &str) -> String {
        match self {
            Self::Flags => format!("⟦{setting}⟧"),
            Self::Toml | Self::Json => setting.to_owned(),
        }
    }

    /// A setting with its value, which is written as in a file.
    pub fn set(self, setting: &str, value: impl Display) -> String {
        match self {
            Self::Toml => format!("{setting} = {value}"),
            Self::Json => format!("\"{setting}\": {value}"),
            Self::Flags => format!("⟦{setting} {}⟧", value.to_string().trim_matches('"')),
        }
    }
}

/// The names that lead from the top of a job to a setting.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Pointer(Vec<Arc<str>>);

impl Pointer {
    pub fn to(name: &str) -> Self {
        Self::default().join(name)
    }

    pub fn join(&self, name: &str) -> Self {
        Self(self.0.iter().cloned().chain([name.into()]).collect())
    }
}

pub(super) enum Site {
    Nowhere,
    /// The value of a setting.
    Value(Pointer),
    /// The name of a field or transaction.
    Name(Pointer),
    /// Bytes of the file.
    Span(Span),
    /// A place in a flag's argument.
    Argument(Arc<str>, usize),
}

pub(super) struct Finding {
    pub code: ProblemCode,
    pub site: Site,
    pub message: String,
}

pub(super) struct Findings {
    pub dialect: Dialect,
    pub list: Vec<Finding>,
    /// Settings that were written but could not be read. That they are missing is no further problem.
    spoilt: HashSet<Pointer>,
}

impl Findings {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, list: Vec::new(), spoilt: HashSet::new() }
    }

    pub fn add(&mut self, code: ProblemCode, site: Site, message: impl Into<String>) {
        self.list.push(Finding { code, site, message: message.into() });
    }

    pub fn at_span(&mut self, code: ProblemCode, span: Span, message: impl Into<String>) {
        self.add(code, Site::Span(span), message);
    }

    pub fn bad_value(&mut self, at: Pointer, message: impl Into<String>) {
        self.add(ProblemCode::BadValue, Site::Value(at), message);
    }

    pub fn spoil(&mut self, at: Pointer) {
        self.spoilt.insert(at);
    }

    /// Whether the setting, or a table around it, could not be read.
    pub fn is_spoilt(&self, at: &Pointer) -> bool {
        !self.spoilt.is_empty() && (0..=at.0.len()).any(|end| self.spoilt.contains(&Pointer(at.0[..end].to_vec())))
    }

    /// Turns pointers into places in the file. A setting that came from elsewhere has none.
    pub fn locate(&mut self, root: &mut Node) {
        for finding in &mut self.list {
            let span = match &finding.site {
                Site::Value(at) => root.find(&at.0).map(|node| node.span.clone()),
                Site::Name(at) => root.find(&at.0).map(|node| node.name_span.clone()),
                _ => continue,
            };
            finding.site = span.map_or(Site::Nowhere, Site::Span);
        }
    }
}
