//! A checked job, made from a job file, a dict or keywords.

use std::path::PathBuf;

use nestsort::{JobBuilder, JobSpec, Overrides, Resources, Result, TransactionSpec};
use pyo3::prelude::*;

use crate::failure::{Origin, internal, to_json};

#[pyclass(frozen, module = "nestsort._native")]
pub struct Job {
    /// As the user gave it. This is what travels to other machines, which have defaults of their own.
    stated: nestsort::Job,
    /// With the defaults of the environment.
    pub ready: nestsort::Job,
    pub origin: Origin,
}

/// What `group_by` and `by` say for one transaction.
type Keys = (Vec<String>, Vec<String>);

/// Every `settings` is a job in JSON, which holds what the keywords say.
#[pymethods]
impl Job {
    /// `keys` has an item for each transaction of `settings`.
    #[staticmethod]
    fn from_keywords(py: Python<'_>, settings: &str, keys: Vec<Keys>) -> PyResult<Self> {
        Self::new(py, Origin::Keywords, || {
            let JobSpec { input, resources, max_errors, transactions, complex, .. } = JobSpec::from_json(settings)?;
            let builder = complex.map_or_else(nestsort::Job::builder, nestsort::Job::complex);
            let builder =
                max_errors.into_iter().fold(builder.input(input).resources(resources), JobBuilder::max_errors);
            transactions.values().zip(&keys).fold(builder, add_transaction).build()
        })
    }

    #[staticmethod]
    fn from_file(py: Python<'_>, path: PathBuf, settings: &str) -> PyResult<Self> {
        Self::new(py, Origin::File, || nestsort::Job::from_file_with(path, &overrides(settings)?))
    }

    #[staticmethod]
    fn from_dict(py: Python<'_>, json: &str, settings: &str) -> PyResult<Self> {
        Self::new(py, Origin::Dict, || nestsort::Job::from_json_with(json, &overrides(settings)?))
    }

    /// Reads what `__reduce__` wrote, which may be larger than a job file can be.
    #[new]
    fn restore(py: Python<'_>, json: &str, has_keywords: bool) -> PyResult<Self> {
        let origin = if has_keywords { Origin::Keywords } else { Origin::Dict };
        Self::new(py, origin, || nestsort::Job::new(serde_json::from_str(json).map_err(internal)?))
    }

    fn __reduce__(&self, py: Python<'_>) -> PyResult<(Py<PyAny>, (String, bool))> {
        Ok((py.get_type::<Self>().into_any().unbind(), (self.to_json(py)?, self.origin == Origin::Keywords)))
    }

    fn with_settings(&self, py: Python<'_>, settings: &str) -> PyResult<Self> {
        Self::new(py, self.origin, || self.stated.with_overrides(&overrides(settings)?))
    }

    fn to_json(&self, py: Python<'_>) -> PyResult<String> {
        self.origin.attempt(py, || to_json(&self.stated))
    }

    #[getter]
    fn is_complex(&self) -> bool {
        self.stated.is_complex()
    }
}

impl Job {
    fn new(py: Python<'_>, origin: Origin, make: impl FnOnce() -> Result<nestsort::Job> + Send) -> PyResult<Self> {
        // Under the lock, no other Python thread changes the environment.
        let default_resources = Resources::from_env();
        origin.attempt(py, || {
            let (stated, default_resources) = (make()?, default_resources?);
            let ready = if default_resources == Resources::default() {
                stated.clone()
            } else {
                stated.with_overrides(&Overrides { default_resources, ..Overrides::default() })?
            };
            Ok(Self { stated, ready, origin })
        })
    }
}

fn overrides(settings: &str) -> Result<Overrides> {
    let JobSpec { input, resources, complex, max_errors, .. } = JobSpec::from_json(settings)?;
    Ok(Overrides { input, resources, complex, max_errors, ..Overrides::default() })
}

fn add_transaction(mut builder: JobBuilder, (own, (group_by, by)): (&TransactionSpec, &Keys)) -> JobBuilder {
    builder = own.path.iter().fold(builder, |builder, path| builder.at(path));
    builder = group_by.iter().fold(builder, |builder, keys| builder.group_by(keys));
    builder = by.iter().fold(builder, |builder, keys| builder.by(keys));
    builder = own.with.iter().fold(builder, |builder, names| builder.with(names));
    builder = own.limit.into_iter().fold(builder, JobBuilder::limit);
    let switches = [JobBuilder::unique, JobBuilder::optional, JobBuilder::members, JobBuilder::sections];
    let states = [own.unique, own.optional, own.members, own.sections];
    switches
        .into_iter()
        .zip(states)
        .fold(builder, |builder, (switch, is_on)| if is_on { switch(builder) } else { builder })
}
