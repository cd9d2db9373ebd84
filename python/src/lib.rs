//! The native part of the Python module, `nestsort._native`. It holds no logic of sorting.
//!
//! The Python files beside it turn keywords into a [`job`] and arguments into [`files`]. Each of the [`calls`] hands
//! those to the crate, on a [`worker`] thread. Results cross as JSON, and each [`failure`] as an exception.

mod calls;
mod failure;
mod files;
mod job;
mod summary;
mod worker;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        calls::{check, emit_keys_of_part, inspect, run, sort_message},
        job::Job,
        summary::PartSummary,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
