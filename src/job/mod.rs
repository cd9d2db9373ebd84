//! Job files and `--by` strings, checked into a plan.
//!
//! In: what the user asked for. Out: a [`Plan`], or all of the job's [`problems`]. It may use `format`, `io`, `key` and
//! `error`.
//!
//! A file becomes a [`tree`], which [`deserialize`] turns into a [`JobSpec`]; flags become one through the [`builder`].
//! From there [`check`] is the same for all, and [`render`] reports what was found.

mod builder;
mod by;
mod check;
mod deserialize;
mod environment;
mod nesting;
pub(crate) mod path;
mod plan;
mod problems;
mod render;
mod settings;
mod source;
mod spec;
mod tree;
mod typed;
mod units;
mod words;

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use builder::JobBuilder;
use check::KeyPolicy;
pub use nesting::Nesting;
pub(crate) use plan::{ComplexPlan, FieldPlan, KeyPlan, LinkField, Plan, TransactionPlan};
use problems::{Notation, ProblemList};
pub use settings::{Comments, Envelope, InputSettings, Quote, RecordOrdering, Resources};
use source::Source;
pub use spec::{ComplexSettings, FieldSpec, JobSpec, Orphans, TransactionSpec};
use tree::SettingNode;
pub use typed::{Field, FieldTest, Key};
pub use units::{Columns, Delimiter, Size};

use crate::error::Result;
pub use crate::format::Format;
use crate::monitor::Monitor;

/// A checked job: which records to sort, and by what. It is cheap to clone.
///
/// Every way to make one runs the same checks, and fails with all [problems](crate::Error::problems) at once.
///
/// ```
/// use nestsort::{Job, ProblemCode};
///
/// Job::builder().at("Orders/Order").by("Customer;Total(d)").build()?;
///
/// let error = Job::from_toml("transactions.Order.fields.Total = { sort-key = 2 }").unwrap_err();
/// let codes: Vec<_> = error.problems().iter().map(|problem| problem.code).collect();
/// assert_eq!(codes, [ProblemCode::KeyUntyped, ProblemCode::KeyGap]);
/// # Ok::<(), nestsort::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Job {
    plan: Arc<Plan>,
    spec: Arc<JobSpec>,
    monitor: Monitor,
}

/// Settings to lay over and under those of a job file, before it is checked.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// What is stated here replaces the file's setting.
    pub input: InputSettings,
    /// What is stated here replaces the file's setting.
    pub resources: Resources,
    /// What is stated here replaces the file's setting. With `Some`, the job must be a Complex Sort.
    pub complex: Option<ComplexSettings>,
    /// Replaces the file's `max-errors`.
    pub max_errors: Option<u64>,
    /// What is stated here applies where neither the file nor `resources` says anything.
    pub default_resources: Resources,
}

impl Job {
    /// Checks a job that was built from the types of a job file.
    ///
    /// # Errors
    ///
    /// [`InvalidJob`](crate::ErrorCode::InvalidJob), with all of the job's [problems](crate::Error::problems).
    pub fn new(spec: JobSpec) -> Result<Self> {
        Self::checked(spec, KeyPolicy::Required, ProblemList::new(Notation::Toml), None)
    }

    /// Reads a job in TOML.
    ///
    /// # Errors
    ///
    /// [`InvalidJob`](crate::ErrorCode::InvalidJob), with all of the job's [problems](crate::Error::problems).
    pub fn from_toml(text: &str) -> Result<Self> {
        Self::from_source(&Source::new("<job>", text, Notation::Toml), Path::new(""), &Overrides::default())
    }

    /// Reads a job in JSON.
    ///
    /// # Errors
    ///
    /// [`InvalidJob`](crate::ErrorCode::InvalidJob), with all of the job's [problems](crate::Error::problems).
    pub fn from_json(text: &str) -> Result<Self> {
        Self::from_json_with(text, &Overrides::default())
    }

    /// Reads a job in JSON, and checks it together with `overrides`.
    ///
    /// # Errors
    ///
    /// Those of [`from_json`](Self::from_json).
    pub fn from_json_with(text: &str, overrides: &Overrides) -> Result<Self> {
        Self::from_source(&Source::new("<job>", text, Notation::Json), Path::new(""), overrides)
    }

    /// Reads a job file. Its extension says whether it is TOML or JSON, or else its first character does.
    ///
    /// # Errors
    ///
    /// [`InvalidJob`](crate::ErrorCode::InvalidJob), with all of the job's [problems](crate::Error::problems), or
    /// [`Io`](crate::ErrorCode::Io) if the file, or one that it names, cannot be read.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_file_with(path, &Overrides::default())
    }

    /// Reads a job file, and checks it together with `overrides`.
    ///
    /// # Errors
    ///
    /// Those of [`from_file`](Self::from_file).
    pub fn from_file_with(path: impl AsRef<Path>, overrides: &Overrides) -> Result<Self> {
        let path = path.as_ref();
        let mut job = Self::from_source(&Source::read(path)?, path.parent().unwrap_or(path), overrides)?;
        Arc::make_mut(&mut job.plan).files.extend(std::path::absolute(path).ok());
        Ok(job)
    }

    /// Starts a sort, to be described as flags describe it.
    pub fn builder() -> JobBuilder {
        JobBuilder::default()
    }

    /// Starts a Complex Sort. [`JobBuilder::by`] gives the keys that order siblings.
    pub fn complex(settings: ComplexSettings) -> JobBuilder {
        JobBuilder::complex(settings)
    }

    /// Whether it orders a flat list from its links, instead of sorting transactions.
    pub fn is_complex(&self) -> bool {
        self.plan.complex.is_some()
    }

    /// The same job, whose runs `monitor` can watch and cancel.
    #[must_use]
    pub fn with_monitor(&self, monitor: &Monitor) -> Self {
        Self { monitor: monitor.clone(), ..self.clone() }
    }

    /// The same job with other settings.
    ///
    /// # Errors
    ///
    /// [`InvalidJob`](crate::ErrorCode::InvalidJob) if they are wrong, or do not fit the job.
    pub fn with_overrides(&self, overrides: &Overrides) -> Result<Self> {
        let mut job = Self::new(overrides.clone().apply(self.spec().clone()))?;
        Arc::make_mut(&mut job.plan).files.extend_from_slice(&self.plan.files);
        Ok(job.with_monitor(&self.monitor))
    }

    /// The job as data, from which [`Job::new`] makes the same job. A job serialises as this, and is checked again when
    /// it is deserialised. A schema file has been read into it; a monitor is no part of it.
    ///
    /// ```
    /// use nestsort::Job;
    ///
    /// let job = Job::builder().at("orders").by("total(d)").build()?;
    /// let sent: Job = serde_json::from_str(&serde_json::to_string(&job)?)?;
    /// assert_eq!(sent.spec().transactions["orders"].fields["total"].sort_key, 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn spec(&self) -> &JobSpec {
        &self.spec
    }

    /// How it reads its input.
    pub fn input(&self) -> &InputSettings {
        &self.plan.input
    }

    /// What it may use.
    pub fn resources(&self) -> &Resources {
        &self.plan.resources
    }

    /// The same job, reading `bytes` at a time. This lets tests cut a small input anywhere.
    #[cfg(feature = "test-hooks")]
    #[doc(hidden)]
    #[must_use]
    pub fn with_batch_size(mut self, bytes: usize) -> Self {
        Arc::make_mut(&mut self.plan).batch_size = Some(bytes.max(1));
        self
    }

    /// Checks a job that only finds records, so that it needs no keys. Without transactions it has `.`.
    pub(crate) fn keyless(spec: JobSpec) -> Result<Self> {
        Self::checked(spec, KeyPolicy::Optional, ProblemList::new(Notation::Toml), None)
    }

    /// Fails for a Complex Sort, which the calls that sort transactions cannot run.
    pub(crate) fn refuse_complex(&self) -> Result<()> {
        if self.is_complex() {
            Err(crate::Error::new(crate::ErrorCode::InvalidCall, "this job is a Complex Sort")
                .with_hint("run it with complex"))
        } else {
            Ok(())
        }
    }

    pub(crate) fn monitor(&self) -> &Monitor {
        &self.monitor
    }

    pub(crate) fn plan(&self) -> &Plan {
        &self.plan
    }

    fn from_source(source: &Source, folder: &Path, overrides: &Overrides) -> Result<Self> {
        let mut problems = ProblemList::new(source.notation);
        let Some(mut root) = source.parse(&mut problems) else { return Err(problems.into_error(Some(source))) };
        let mut written = deserialize::job(&mut root, &mut problems);
        let schema = written.complex.as_mut().and_then(|complex| complex.schema.as_mut());
        for path in schema.into_iter().chain(&mut written.resources.temp_dir) {
            *path = folder.join(&path);
        }
        let fields = written.transactions.values_mut().map(|own| &mut own.fields);
        let fields =
            fields.chain(written.complex.iter_mut().map(|own| &mut own.fields)).flat_map(|own| own.values_mut());
        fields.filter_map(|field| field.order_file.as_mut()).for_each(|path| *path = folder.join(&path));
        let spec = overrides.clone().apply(written.clone());
        forget_overridden(&mut root, &written, &spec);
        Self::checked(spec, KeyPolicy::Required, problems, Some((source, root)))
    }

    fn checked(
        mut spec: JobSpec,
        keys: KeyPolicy,
        mut problems: ProblemList,
        file: Option<(&Source, SettingNode)>,
    ) -> Result<Self> {
        let mut plan = check::job(&spec, keys, &mut problems);
        plan.files.extend(named_files(&spec).filter_map(|path| std::path::absolute(path).ok()));
        let mut schema_read = Ok(());
        if let Some((settings, complex)) = spec.complex.as_mut().zip(plan.complex.as_mut()) {
            schema_read = nesting::resolve(settings, file.is_some(), &mut problems);
            complex.schema = settings.nesting.clone();
        }
        if problems.list.is_empty() {
            let spec = check::with_stated_types(&spec);
            return schema_read.map(|()| Self { plan: Arc::new(plan), spec: Arc::new(spec), monitor: Monitor::new() });
        }
        let source = file.map(|(source, mut root)| {
            problems.locate(&mut root);
            source
        });
        Err(problems.into_error(source))
    }
}

impl Serialize for Job {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.spec.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Job {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(JobSpec::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

impl JobSpec {
    /// Reads settings in JSON as those of a job file are read, but does not check that they make a job.
    ///
    /// # Errors
    ///
    /// [`InvalidJob`](crate::ErrorCode::InvalidJob), with each setting that is misspelt or has a wrong value.
    pub fn from_json(text: &str) -> Result<Self> {
        let source = Source::new("<job>", text, Notation::Json);
        let mut problems = ProblemList::new(source.notation);
        let spec = source.parse(&mut problems).map(|mut root| deserialize::job(&mut root, &mut problems));
        spec.filter(|_| problems.list.is_empty()).ok_or_else(|| problems.into_error(Some(&source)))
    }
}

impl Overrides {
    fn apply(self, spec: JobSpec) -> JobSpec {
        let mut complex = match self.complex {
            Some(complex) => Some(complex.or(spec.complex.unwrap_or_default())),
            None => spec.complex,
        };
        let mut max_errors = spec.max_errors;
        let limit = complex.as_mut().map_or(&mut max_errors, |complex| &mut complex.max_errors);
        *limit = self.max_errors.or(*limit);
        JobSpec {
            max_errors,
            input: self.input.or(spec.input),
            resources: self.resources.or(spec.resources).or(self.default_resources),
            complex,
            ..spec
        }
    }
}

/// The schema and the order files.
fn named_files(spec: &JobSpec) -> impl Iterator<Item = &Path> {
    let fields = spec.transactions.values().map(|own| &own.fields).chain(spec.complex.iter().map(|own| &own.fields));
    let order_files = fields.flat_map(|fields| fields.values()).filter_map(|field| field.order_file.as_deref());
    order_files.chain(spec.complex.iter().filter_map(|complex| complex.schema.as_deref()))
}

/// Takes overridden settings out of the file's tree, so that a problem with an override does not point into the file.
fn forget_overridden(root: &mut SettingNode, written: &JobSpec, applied: &JobSpec) {
    let [written, applied] = [written, applied].map(|spec| serde_json::to_value(spec).unwrap_or_default());
    for section in ["input", "resources", "complex"] {
        if let Some(table) = root.find(&[section]).and_then(SettingNode::table) {
            table.retain(|name, _| written[section][name] == applied[section][name]);
        }
    }
}
