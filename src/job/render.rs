//! Problems as one error: each problem with its code, its place, and a caret under its line.

use annotate_snippets::{Annotation, AnnotationKind, Level, Renderer, Snippet};

use super::problems::{Anchor, PendingProblem, ProblemList};
use super::source::Source;
use super::tree::Span;
use crate::error::text::printable;
use crate::error::{Error, Problem};

/// The most problems that a report spells out. [`Error::problems`] has all.
pub(super) const MOST_SHOWN: usize = 100;

/// The most bytes of a line shown on either side of a problem's start.
const REACH: usize = 100;

impl ProblemList {
    /// The error that reports every problem, in the order of the file.
    pub fn into_error(self, source: Option<&Source>) -> Error {
        let mut problems = self.list;
        problems.sort_by_key(|pending| span_of(pending).map_or(usize::MAX, |span| span.start));
        let mut position = LineCounter::default();
        let (mut reported, mut shown) = (Vec::new(), Vec::new());
        for pending in &problems {
            let (message, hint) = (pending.message.clone(), pending.hint.clone());
            let (file, line, column, span) = Default::default();
            let mut problem = Problem { code: pending.code, message, hint, file, line, column, span };
            if let Some((source, span)) = source.zip(span_of(pending)) {
                position.advance(&source.text, span.start);
                problem.file = Some(source.name.clone());
                problem.line = Some(position.line as u64 + 1);
                problem.column = Some(position.column as u64 + 1);
                let end = source.text.ceil_char_boundary(span.end).max(position.offset);
                problem.span = Some(source.offset + position.offset..source.offset + end);
            }
            if shown.len() < MOST_SHOWN {
                shown.push(render(&problem, &pending.anchor, source, &position));
            }
            reported.push(problem);
        }
        if reported.len() > shown.len() {
            shown.push(format!("and {} more problems", reported.len() - shown.len()));
        }
        Error::job(shown.join("\n\n")).with_problems(reported)
    }
}

fn span_of(pending: &PendingProblem) -> Option<&Span> {
    match &pending.anchor {
        Anchor::Span(span) => Some(span),
        _ => None,
    }
}

/// A place in a text, counted from 0. It only moves forward, so any number of problems take one pass.
#[derive(Default)]
struct LineCounter {
    offset: usize,
    line: usize,
    column: usize,
}

impl LineCounter {
    fn advance(&mut self, text: &str, to: usize) {
        let to = text.floor_char_boundary(to);
        for character in text[self.offset..to].chars() {
            (self.line, self.column) =
                if character == '\n' { (self.line + 1, 0) } else { (self.line, self.column + 1) };
        }
        self.offset = to;
    }
}

fn render(problem: &Problem, anchor: &Anchor, source: Option<&Source>, position: &LineCounter) -> String {
    // The renderer would count the column in the shortened line, so the place is ours to write.
    let (place, line) = match (anchor, source) {
        (Anchor::Span(span), Some(source)) => (
            format!("{}:{}:{}: ", printable(&source.name), position.line + 1, position.column + 1),
            Some(snippet(&source.text, position.offset..span.end).line_start(position.line + 1)),
        ),
        (Anchor::Argument(text, at), _) => (String::new(), Some(snippet(text, *at..*at).line_numbering(false))),
        _ => (String::new(), None),
    };
    let title = Level::ERROR.primary_title(&problem.message).id(problem.code.to_string());
    let report = place + &Renderer::plain().term_width(8 * REACH).render(&[title.elements(line)]);
    problem.hint.iter().fold(report, |report, hint| format!("{report}\nhelp: {hint}"))
}

/// The line on which `span` starts, cut short and made printable, with the span marked.
fn snippet(text: &str, span: Span) -> Snippet<'static, Annotation<'static>> {
    let (before, after) = text.split_at(span.start);
    let before = before.rsplit('\n').next().unwrap_or_default();
    let after = after.split(['\r', '\n']).next().unwrap_or_default();
    let from = before.ceil_char_boundary(before.len().saturating_sub(REACH));
    let to = after.floor_char_boundary(REACH);
    let (marked, rest) = after[..to].split_at(after.floor_char_boundary(span.len().min(to)));
    let shown = |part: &str| printable(&part.replace('\t', "    "));
    let ellipsis = |cut: bool| if cut { "…" } else { "" };

    let mut line = ellipsis(from > 0).to_owned() + &shown(&before[from..]);
    let start = line.len();
    line += &shown(marked);
    let end = line.len();
    line += &shown(rest);
    line += ellipsis(to < after.len());
    Snippet::source(line).annotation(AnnotationKind::Primary.span(start..end))
}
