//! Job files and `--by` strings, checked into a plan.
//!
//! A file becomes a [`tree`], which [`deserialize`] turns into a [`JobSpec`]; flags become one through the [`builder`]. From
//! there [`check`] is the same for all, and [`render`] reports what was found.

mod builder;
mod by;
mod check;
mod deserialize;
mod findings;
mod json_schema;
mod nesting;
pub(crate) mod path;
mod plan;
mod render;
mod settings;
mod source;
mod spec;
mod tree;
mod units;
mod words;

use std::path::Path;
use std::sync::Arc;

pub use builder::JobBuilder;
use check::Purpose;
use findings::{Dialect, Findings, Pointer, Site};
pub use json_schema::json_schemas;
pub use nesting::Nesting;
pub(crate) use plan::{ComplexPlan, FieldPlan, KeyPlan, LinkField, Plan, TransactionPlan};
pub use settings::{Comments, Envelope, InputSettings, Quote, RecordOrdering, Resources};
use source::Source;
pub use spec::{ComplexSettings, FieldSpec, JobSpec, Orphans, TransactionSpec};
use tree::Node;
pub use units::{Columns, Delimiter, Size};

use crate::error::text::printable;
use crate::error::{ErrorKind, Result};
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
pub struct Job(Arc<Plan>, Monitor);

/// Settings to lay over and under those of a job file, before it is checked.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// What is stated here replaces the file's setting.
    pub input: InputSettings,
    /// What is stated here replaces the file's setting.
    pub resources: Resources,
    /// What is stated here replaces the file's setting. With `Some`, the job must be a Complex Sort.
    pub complex: Option<ComplexSettings>,
    /// What is stated here applies where neither the file nor `resources` says anything.
    pub default_resources: Resources,
}

impl Job {
    /// Checks a job that was built from the types of a job file.
    pub fn new(spec: JobSpec) -> Result<Self> {
        Self::checked(spec, Purpose::Sort, Findings::new(Dialect::Toml), None)
    }

    /// Reads a job in TOML.
    pub fn from_toml(text: &str) -> Result<Self> {
        Self::from_source(&Source::new("<job>", text, Dialect::Toml), Path::new(""), &Overrides::default())
    }

    /// Reads a job in JSON.
    pub fn from_json(text: &str) -> Result<Self> {
        Self::from_source(&Source::new("<job>", text, Dialect::Json), Path::new(""), &Overrides::default())
    }

    /// Reads a job file. Its extension says whether it is TOML or JSON, or else its first character does.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_file_with(path, &Overrides::default())
    }

    /// Reads a job file, and checks it together with `overrides`.
    pub fn from_file_with(path: impl AsRef<Path>, overrides: &Overrides) -> Result<Self> {
        let path = path.as_ref();
        let mut job = Self::from_source(&Source::read(path)?, path.parent().unwrap_or(path), overrides)?;
        Arc::make_mut(&mut job.0).files.extend(std::path::absolute(path).ok());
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
        self.0.complex.is_some()
    }

    /// The same job, whose runs `monitor` can watch and cancel.
    #[must_use]
    pub fn with_monitor(&self, monitor: &Monitor) -> Self {
        Self(self.0.clone(), monitor.clone())
    }

    /// How it reads its input.
    pub fn input(&self) -> &InputSettings {
        &self.0.input
    }

    /// What it may use.
    pub fn resources(&self) -> &Resources {
        &self.0.resources
    }

    /// The same job, reading `bytes` at a time. This lets tests cut a small input anywhere.
    #[doc(hidden)]
    #[must_use]
    pub fn with_batch_size(mut self, bytes: usize) -> Self {
        Arc::make_mut(&mut self.0).batch_size = Some(bytes.max(1));
        self
    }

    /// Checks a job that only finds records, so that it needs no keys. Without transactions it has `.`.
    pub(crate) fn keyless(spec: JobSpec) -> Result<Self> {
        Self::checked(spec, Purpose::Walk, Findings::new(Dialect::Toml), None)
    }

    /// Fails for a Complex Sort, which the calls that sort transactions cannot run.
    pub(crate) fn refuse_complex(&self) -> Result<()> {
        if self.is_complex() {
            Err(crate::Error::job("this job is a Complex Sort: run it with complex"))
        } else {
            Ok(())
        }
    }

    pub(crate) fn monitor(&self) -> &Monitor {
        &self.1
    }

    pub(crate) fn plan(&self) -> &Plan {
        &self.0
    }

    fn from_source(source: &Source, folder: &Path, overrides: &Overrides) -> Result<Self> {
        let mut findings = Findings::new(source.dialect);
        let Some(mut root) = source.parse(&mut findings) else { return Err(findings.into_error(Some(source))) };
        let mut written = deserialize::job(&mut root, &mut findings);
        let schema = written.complex.as_mut().and_then(|complex| complex.schema.as_mut());
        for path in schema.into_iter().chain(&mut written.resources.temp_dir) {
            *path = folder.join(&path);
        }
        let spec = overrides.clone().apply(written.clone());
        forget_overridden(&mut root, &written, &spec);
        Self::checked(spec, Purpose::Sort, findings, Some((source, root)))
    }

    fn checked(spec: JobSpec, purpose: Purpose, mut findings: Findings, file: Option<(&Source, Node)>) -> Result<Self> {
        let mut plan = check::job(&spec, purpose, &mut findings);
        plan.files.extend(named_files(&spec).filter_map(|path| std::path::absolute(path).ok()));
        let mut unreadable = None;
        if let Some(path) = spec.complex.and_then(|complex| complex.schema) {
            match Nesting::from_file(&path) {
                Ok(nesting) => plan.complex.iter_mut().for_each(|complex| complex.schema = Some(nesting.clone())),
                // Alone, a schema's own report is the better one: its carets are in the schema.
                Err(error) if error.kind() != ErrorKind::Job || (file.is_none() && findings.list.is_empty()) => {
                    unreadable = Some(error);
                }
                Err(error) => {
                    for problem in error.problems() {
                        let name = printable(&path.display().to_string());
                        let (line, column) = (problem.line.unwrap_or(1), problem.column.unwrap_or(1));
                        let site = Site::Value(Pointer::to("complex").join("schema"));
                        findings.add(problem.code, site, format!("{name}:{line}:{column}: {}", problem.message));
                    }
                }
            }
        }
        if findings.list.is_empty() {
            return unreadable.map_or_else(|| Ok(Self(Arc::new(plan), Monitor::new())), Err);
        }
        let source = file.map(|(source, mut root)| {
            findings.locate(&mut root);
            source
        });
        Err(findings.into_error(source))
    }
}

impl Overrides {
    fn apply(self, spec: JobSpec) -> JobSpec {
        JobSpec {
            input: self.input.or(spec.input),
            resources: self.resources.or(spec.resources).or(self.default_resources),
            complex: match self.complex {
                Some(complex) => Some(complex.or(spec.complex.unwrap_or_default())),
                None => spec.complex,
            },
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

/// Takes replaced settings out of the file's tree, so that no caret blames the file for a flag.
fn forget_overridden(root: &mut Node, written: &JobSpec, applied: &JobSpec) {
    let [written, applied] = [written, applied].map(|spec| serde_json::to_value(spec).unwrap_or_default());
    for section in ["input", "resources", "complex"] {
        if let Some(table) = root.find(&[section]).and_then(Node::table) {
            table.retain(|name, _| written[section][name] == applied[section][name]);
        }
    }
}
