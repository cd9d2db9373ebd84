//! An error of the data whose line is not known yet.

use super::{Error, ErrorCode};

/// An [`Error`] at an offset into the bytes at hand. Scanners work on any part of an input, so they know no lines.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub at: usize,
    error: Error,
}

impl Fault {
    #[cold]
    pub fn new(code: ErrorCode, at: usize, message: impl Into<String>) -> Self {
        Error::new(code, message).at_offset(at)
    }

    /// A fault of syntax.
    #[cold]
    pub fn malformed(at: usize, message: impl Into<String>) -> Self {
        Self::new(ErrorCode::Malformed, at, message)
    }

    /// Adds the mend.
    #[cold]
    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { error: self.error.with_hint(hint), ..self }
    }

    /// The same fault, for bytes that begin at `start`.
    #[cold]
    pub fn after(self, start: usize) -> Self {
        Self { at: self.at + start, ..self }
    }

    /// The same fault, at another offset.
    pub fn moved_to(self, at: usize) -> Self {
        Self { at, ..self }
    }

    pub fn error(&self) -> &Error {
        &self.error
    }

    pub fn into_error(self) -> Error {
        self.error
    }
}

impl Error {
    #[cold]
    pub(crate) fn at_offset(self, at: usize) -> Fault {
        Fault { at, error: self }
    }
}

impl PartialEq for Fault {
    fn eq(&self, other: &Self) -> bool {
        self.at == other.at && self.error.message() == other.error.message()
    }
}

impl Eq for Fault {}
