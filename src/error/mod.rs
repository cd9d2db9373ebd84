//! The one error type, and the words of its messages.
//!
//! Something that is wrong is an [`Error`]. While only its offset is known, it is a [`Fault`]. The error of a refused
//! job lists each [`Problem`]. This module uses no other.

mod code;
mod fault;
mod place;
mod problem;
mod reason;
mod setting;
pub(crate) mod text;

use std::sync::Arc;
use std::{fmt, io};

pub use code::{ErrorCode, ErrorKind};
pub(crate) use fault::Fault;
pub use place::Place;
pub use problem::{Problem, ProblemCode};
pub use reason::Reason;

/// The result of any call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed: a [code](Self::code), a [message](Self::message), and what is known of the mend and the place.
///
/// It displays as its place and message. The alternate form, `{:#}`, adds the hint on a line of its own.
///
/// ```
/// use nestsort::{ErrorCode, Job};
///
/// let job = Job::builder().by("qty(number)").build()?;
/// let error = nestsort::sort(&job, &b"sku,qty\nnut,9\nbolt,many\n"[..], Vec::new()).unwrap_err();
/// assert_eq!(error.code(), ErrorCode::InvalidValue);
/// assert_eq!((error.record(), error.field(), error.value()), (Some(2), Some("qty"), Some("many")));
/// # Ok::<(), nestsort::Error>(())
/// ```
#[derive(Clone, Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    code: ErrorCode,
    place: Option<Place>,
    record: Option<u64>,
    field: Option<String>,
    value: Option<String>,
    /// With each [`setting`] marked, so that it can be spelt again.
    marked: Wording,
    spelt: Wording,
    source: Option<Arc<io::Error>>,
}

/// All of an error that may name settings.
#[derive(Clone, Debug, Default)]
struct Wording {
    message: String,
    hint: Option<String>,
    problems: Vec<Problem>,
}

impl Wording {
    fn spell(&self, spelling: setting::Spelling<'_>) -> Self {
        let spell = |marked: &str| setting::spell(marked, spelling);
        let problem = |problem: &Problem| Problem {
            message: spell(&problem.message),
            hint: problem.hint.as_deref().map(spell),
            ..problem.clone()
        };
        Self {
            message: spell(&self.message),
            hint: self.hint.as_deref().map(spell),
            problems: self.problems.iter().map(problem).collect(),
        }
    }
}

impl Error {
    /// An error with no place and no hint.
    #[cold]
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        let (place, record, field, value, marked, spelt, source) = Default::default();
        let error = Self(Box::new(Details { code, place, record, field, value, marked, spelt, source }));
        error.reworded(|wording| wording.message = message.into())
    }

    /// A failure of the system while `doing` something, such as "cannot read orders.xml".
    #[cold]
    pub fn system(doing: impl fmt::Display, cause: io::Error) -> Self {
        let mut error = Self::new(ErrorCode::Io, format!("{doing}: {}", text::printable(&cause.to_string())));
        error.0.source = Some(Arc::new(cause));
        error
    }

    /// The same error with the mend.
    #[must_use]
    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        self.reworded(|wording| wording.hint = Some(hint.into()))
    }

    /// The same error, with each setting that it names as `spell` writes that from its name and perhaps a value.
    ///
    /// By default a setting is written as in a TOML job. A front end passes its own way, so that its users are told
    /// what they can type there.
    ///
    /// ```
    /// let job = nestsort::Job::builder().by("#2").build()?;
    /// let error = nestsort::sort(&job, &b"a,b\n"[..], Vec::new()).unwrap_err();
    /// let on_a_form = error.with_spelling(|name, value| format!("[{name}: {}]", value.unwrap_or("yes")));
    /// assert!(on_a_form.hint().unwrap().contains("[header: false]"));
    /// # Ok::<(), nestsort::Error>(())
    /// ```
    #[must_use]
    pub fn with_spelling(&self, spell: impl Fn(&str, Option<&str>) -> String) -> Self {
        let mut error = self.clone();
        error.0.spelt = error.0.marked.spell(&spell);
        error
    }

    /// What went wrong.
    pub fn code(&self) -> ErrorCode {
        self.0.code
    }

    /// Who has to act.
    pub fn kind(&self) -> ErrorKind {
        self.0.code.kind()
    }

    /// What is wrong, without the place and the hint.
    pub fn message(&self) -> &str {
        &self.0.spelt.message
    }

    /// What to do about it.
    pub fn hint(&self) -> Option<&str> {
        self.0.spelt.hint.as_deref()
    }

    /// Where in the input the fault is.
    pub fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }

    /// The number of the record at fault, among those of its transaction in its input, from 1.
    pub fn record(&self) -> Option<u64> {
        self.0.record
    }

    /// The name of the field at fault.
    pub fn field(&self) -> Option<&str> {
        self.0.field.as_deref()
    }

    /// The value at fault, as the input has it. Unlike in the message, control characters are not escaped.
    pub fn value(&self) -> Option<&str> {
        self.0.value.as_deref()
    }

    /// Every mistake of a job that was refused.
    pub fn problems(&self) -> &[Problem] {
        &self.0.spelt.problems
    }

    /// What the system reported, for an error with the code [`ErrorCode::Io`]. Its `source()` is the [`io::Error`].
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.0.source.as_ref().map(|source| source.kind())
    }
}

impl Error {
    pub(crate) fn job(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidJob, message)
    }

    /// A broken assumption of this crate, which must stop the run rather than lose data.
    #[cold]
    pub(crate) fn defect(what: &str) -> Self {
        Self::new(ErrorCode::Internal, format!("internal error: {what}"))
            .with_hint("discard the output, and report this as a bug")
    }

    /// Recovers the error that a reader or writer of this crate put into `cause`, or else makes a system error.
    pub(crate) fn from_io(doing: impl fmt::Display, cause: io::Error) -> Self {
        cause.downcast().unwrap_or_else(|cause| Self::system(doing, cause))
    }

    fn reworded(mut self, change: impl FnOnce(&mut Wording)) -> Self {
        change(&mut self.0.marked);
        self.0.spelt = self.0.marked.spell(&setting::as_toml);
        self
    }

    /// Puts `context`, such as "record 2, field qty", before the message.
    pub(crate) fn within(self, context: impl fmt::Display) -> Self {
        self.reworded(|wording| wording.message = format!("{context}: {}", wording.message))
    }

    /// The message and the hint with settings still marked, to be those of another error or of a problem.
    pub(crate) fn marked_parts(&self) -> (String, Option<String>) {
        (self.0.marked.message.clone(), self.0.marked.hint.clone())
    }

    /// The message and the hint as one text, with settings still marked, to be part of another message.
    pub(crate) fn marked_text(&self) -> String {
        let Wording { message, hint, .. } = &self.0.marked;
        hint.iter().fold(message.clone(), |text, hint| format!("{text}; {hint}"))
    }

    pub(crate) fn with_problems(self, problems: Vec<Problem>) -> Self {
        self.reworded(|wording| wording.problems = problems)
    }

    pub(crate) fn at(mut self, place: Place) -> Self {
        self.0.place = Some(place);
        self
    }

    pub(crate) fn in_record(mut self, number: u64) -> Self {
        self.0.record = Some(number);
        self
    }

    pub(crate) fn in_field(mut self, name: &str) -> Self {
        self.0.field = Some(name.to_owned());
        self
    }

    pub(crate) fn with_value(mut self, value: &[u8]) -> Self {
        self.0.value = Some(String::from_utf8_lossy(value).into_owned());
        self
    }

    /// Gives a fault of the data a place, unless it has one.
    pub(crate) fn or_at(self, place: impl FnOnce() -> Place) -> Self {
        if self.kind() == ErrorKind::Data && self.place().is_none() { self.at(place()) } else { self }
    }

    /// Of two faults of one input, the earlier. Unless both have a place, that is this one.
    pub(crate) fn or_earlier(self, other: Option<Self>) -> Self {
        let position = |error: &Self| error.place().map(|place| (place.line, place.column));
        other.filter(|other| position(other).is_some() && position(other) < position(&self)).unwrap_or(self)
    }
}

impl fmt::Display for Details {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place.iter().try_for_each(|place| write!(f, "{place}: "))?;
        f.write_str(&self.spelt.message)?;
        match &self.spelt.hint {
            Some(hint) if f.alternate() => write!(f, "\nhelp: {hint}"),
            _ => Ok(()),
        }
    }
}

// Derived, the source would be the `Arc`, which nobody could downcast to the `io::Error`.
impl std::error::Error for Details {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.source.as_deref().map(|source| source as _)
    }
}
