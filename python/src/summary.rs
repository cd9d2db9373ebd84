//! What each part of the data has shown of the keys, on its way from a cluster's workers to its driver.

use pyo3::prelude::*;

use crate::failure::{Origin, internal, to_json};
use crate::job::Job;

/// What some parts of the data have shown of the paths and keys. It can be pickled, and does not grow with the data.
///
/// `PartSummary()` stands for no part, and `earlier + later` merges two.
#[pyclass(frozen, module = "nestsort")]
pub struct PartSummary(pub nestsort::PartSummary);

#[pymethods]
impl PartSummary {
    #[new]
    #[pyo3(signature = (pickled = None, /))]
    fn new(py: Python<'_>, pickled: Option<&str>) -> PyResult<Self> {
        let summary = Origin::Keywords.attempt(py, || pickled.map(serde_json::from_str).transpose().map_err(internal));
        Ok(Self(summary?.unwrap_or_default()))
    }

    fn __reduce__(&self, py: Python<'_>) -> PyResult<(Py<PyAny>, (String,))> {
        Ok((py.get_type::<Self>().into_any().unbind(), (Origin::Keywords.attempt(py, || to_json(&self.0))?,)))
    }

    fn __add__(&self, py: Python<'_>, later: &Self) -> PyResult<Self> {
        let mut merged = self.0.clone();
        Origin::Keywords.attempt(py, || merged.merge(&later.0))?;
        Ok(Self(merged))
    }

    fn _judge(&self, py: Python<'_>, job: &Job) -> PyResult<()> {
        job.origin.attempt(py, || self.0.judge(&job.ready))
    }
}
