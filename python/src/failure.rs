//! The crate's errors, and its panics, as Python exceptions.

use std::error::Error as _;
use std::io;
use std::panic::{self, AssertUnwindSafe};

use nestsort::{Error, ErrorCode, ErrorKind};
use pyo3::prelude::*;
use serde::Serialize;
use serde_json::json;

/// Several times what records need that are nested as deeply as they may be.
pub const STACK_SIZE: usize = 8 << 20;

/// How the user gave the job, which decides how a message spells the settings of its transactions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Keywords,
    Dict,
    File,
}

impl Origin {
    /// Runs `work` without the interpreter's lock, and raises its failure.
    pub fn attempt<T: Send>(self, py: Python<'_>, work: impl FnOnce() -> nestsort::Result<T> + Send) -> PyResult<T> {
        // A Python thread may have a stack too small for deeply nested records.
        py.detach(|| without_panic(|| stacker::maybe_grow(STACK_SIZE / 4, STACK_SIZE, work)))
            .map_err(|error| self.exception(py, &error))
    }

    pub fn exception(self, py: Python<'_>, error: &Error) -> PyErr {
        self.build_exception(py, error).unwrap_or_else(|failure| failure)
    }

    fn build_exception(self, py: Python<'_>, error: &Error) -> PyResult<PyErr> {
        let spell = py.import("nestsort._keywords")?.getattr("spell")?;
        let error = error.with_spelling(|name, value| {
            let spelt = spell.call1((name, value, self != Self::Keywords)).and_then(|spelt| spelt.extract());
            spelt.unwrap_or_else(|_| name.to_owned())
        });
        let kind = match error.kind() {
            ErrorKind::Unsorted => "unsorted",
            ErrorKind::Job => "job",
            ErrorKind::Data => "data",
            _ => "system",
        };
        let cause = error.source().and_then(|cause| cause.downcast_ref::<io::Error>());
        let details = json!({
            "kind": kind,
            "code": error.code(),
            "messages": error.messages(),
            "os_error": cause.and_then(io::Error::raw_os_error),
            "io_kind": error.io_kind().map(|kind| format!("{kind:?}")),
        });
        let exception = py.import("nestsort._errors")?.call_method1("from_native", (details.to_string(),))?;
        Ok(PyErr::from_value(exception))
    }
}

/// PyO3 would raise a panic as an exception that `except Exception` does not catch.
pub fn without_panic<T>(work: impl FnOnce() -> nestsort::Result<T>) -> nestsort::Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Err(internal(text.unwrap_or("a panic")))
    })
}

pub fn to_json(value: &impl Serialize) -> nestsort::Result<String> {
    serde_json::to_string(value).map_err(internal)
}

pub fn internal(what: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::Internal, format!("internal error: {what}")).with_hint("report this as a bug")
}
