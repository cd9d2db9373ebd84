//! The problems found so far, each tied to the setting that has it.

use std::collections::HashSet;
use std::fmt::Display;
use std::sync::Arc;

use super::tree::{SettingNode, Span};
use crate::error::{Error, ProblemCode};

/// How the job was written, which is how a mend must be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Notation {
    /// Also for a job built from the serde types, whose settings have the same names.
    Toml,
    Json,
    /// Through the builder, as flags and keywords are. Settings are marked, for the front end to spell.
    Builder,
}

impl Notation {
    /// A setting's name.
    pub fn name(self, setting: &str) -> String {
        match self {
            Self::Builder => format!("⟦{setting}⟧"),
            Self::Toml | Self::Json => setting.to_owned(),
        }
    }

    /// A setting with its value, which is written as in a file.
    pub fn set(self, setting: &str, value: impl Display) -> String {
        match self {
            Self::Toml => format!("{setting} = {value}"),
            Self::Json => format!("\"{setting}\": {value}"),
            Self::Builder => format!("⟦{setting} {}⟧", value.to_string().trim_matches('"')),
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

/// What a problem's caret points at.
pub(super) enum Anchor {
    Nowhere,
    /// The value of a setting.
    Value(Pointer),
    /// The name of a field or transaction.
    Name(Pointer),
    /// Bytes of the file.
    Span(Span),
    /// An offset into a text that the builder was given.
    Argument(Arc<str>, usize),
}

/// A problem whose line is not known yet.
pub(super) struct PendingProblem {
    pub code: ProblemCode,
    pub anchor: Anchor,
    pub message: String,
    pub hint: Option<String>,
}

impl PendingProblem {
    /// Adds the mend.
    pub fn hint(&mut self, hint: impl Into<String>) {
        self.hint = Some(hint.into());
    }
}

pub(super) struct ProblemList {
    pub notation: Notation,
    pub list: Vec<PendingProblem>,
    /// Settings that were written but could not be read. They are not reported again as missing.
    unreadable: HashSet<Pointer>,
}

impl ProblemList {
    pub fn new(notation: Notation) -> Self {
        Self { notation, list: Vec::new(), unreadable: HashSet::new() }
    }

    pub fn add(&mut self, code: ProblemCode, anchor: Anchor, message: impl Into<String>) -> &mut PendingProblem {
        self.list.push_mut(PendingProblem { code, anchor, message: message.into(), hint: None })
    }

    /// Adds a problem with the message and the hint of `error`.
    pub fn add_error(&mut self, code: ProblemCode, anchor: Anchor, error: &Error) {
        let (message, hint) = error.marked_parts();
        self.add(code, anchor, message).hint = hint;
    }

    pub fn at_span(&mut self, code: ProblemCode, span: Span, message: impl Into<String>) -> &mut PendingProblem {
        self.add(code, Anchor::Span(span), message)
    }

    pub fn bad_value(&mut self, at: Pointer, message: impl Into<String>) -> &mut PendingProblem {
        self.add(ProblemCode::BadValue, Anchor::Value(at), message)
    }

    pub fn mark_unreadable(&mut self, at: Pointer) {
        self.unreadable.insert(at);
    }

    /// Whether the setting, or a table around it, could not be read.
    pub fn is_unreadable(&self, at: &Pointer) -> bool {
        !self.unreadable.is_empty()
            && (0..=at.0.len()).any(|end| self.unreadable.contains(&Pointer(at.0[..end].to_vec())))
    }

    /// Turns pointers into places in the file. A setting that came from elsewhere has none.
    pub fn locate(&mut self, root: &mut SettingNode) {
        for pending in &mut self.list {
            let span = match &pending.anchor {
                Anchor::Value(at) => root.find(&at.0).map(|node| node.span.clone()),
                Anchor::Name(at) => root.find(&at.0).map(|node| node.name_span.clone()),
                _ => continue,
            };
            pending.anchor = span.map_or(Anchor::Nowhere, Anchor::Span);
        }
    }
}
