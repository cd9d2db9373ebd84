//! Why a record is unmatched, and the CSV report that says so.

use std::fmt;

use super::rules::Link;

/// Why no root reaches a record. Where several apply, the first of these is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// No record has the id that it names as its parent.
    MissingParent,
    /// It is its own ancestor.
    Cycle,
    /// The schema does not allow its type under its parent's, or as a root.
    Schema,
    /// Nothing is wrong with it, but its parent is unmatched.
    UnmatchedAncestor,
}

impl Reason {
    /// The word for it in a report, such as `missing-parent`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::MissingParent => "missing-parent",
            Self::Cycle => "cycle",
            Self::Schema => "schema",
            Self::UnmatchedAncestor => "unmatched-ancestor",
        }
    }

    /// The reason of a record that is known to be unmatched.
    pub(super) fn of(lacks_parent: bool, is_on_cycle: bool, is_misplaced: bool) -> Self {
        match (lacks_parent, is_on_cycle, is_misplaced) {
            (true, ..) => Self::MissingParent,
            (_, true, _) => Self::Cycle,
            (.., true) => Self::Schema,
            _ => Self::UnmatchedAncestor,
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

pub(super) const REPORT_HEADER: &[u8] = b"record,line,id,parent,reason\n";

/// Appends the report's row for a record that is counted from 0.
pub(super) fn write_row(record: u64, line: u64, link: Link<'_>, reason: Reason, out: &mut Vec<u8>) {
    out.extend_from_slice(format!("{},{line},", record + 1).as_bytes());
    for label in [link.id, link.parent] {
        write_cell(label, out);
        out.push(b',');
    }
    out.extend_from_slice(reason.as_str().as_bytes());
    out.push(b'\n');
}

fn write_cell(text: &[u8], out: &mut Vec<u8>) {
    let needs_quotes = text.iter().any(|byte| b",;\t\"\r\n".contains(byte));
    out.extend(needs_quotes.then_some(b'"'));
    out.extend(could_be_formula(text).then_some(b'\''));
    for &byte in text {
        out.extend((byte == b'"').then_some(byte));
        out.push(byte);
    }
    out.extend(needs_quotes.then_some(b'"'));
}

/// Labels are trimmed, so no blank can hide the first sign. Some spreadsheets also take the full-width signs.
fn could_be_formula(text: &[u8]) -> bool {
    let is_negative_number = matches!(text, [b'-', digits @ ..] if digits.iter().all(u8::is_ascii_digit));
    let signs = ["=", "+", "-", "@", "＝", "＋", "－", "＠"];
    !is_negative_number && signs.iter().any(|sign| text.starts_with(sign.as_bytes()))
}
