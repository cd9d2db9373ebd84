//! A dataset put together record by record, as JSON in the shape of the job's paths.

use serde::Serialize;
use serde_json::{Map, Value};

use super::Dataset;
use super::values::unwritable;
use crate::error::text::{excerpt, quoted};
use crate::error::{Error, Result};
use crate::format::Family;
use crate::job::path::{Select, Step};
use crate::job::{Format, Job, TransactionPlan};

/// Builds a [`Dataset`] record by record, as JSON with an array for each list.
///
/// ```
/// use nestsort::{Dataset, Job};
/// use serde_json::json;
///
/// let job = Job::builder().named("Order").by("id").at("lines").named("Line").by("sku").build()?;
/// let mut builder = Dataset::builder(&job)?;
/// builder.push("Order", json!({"id": 2}))?;
/// builder.push("Line", json!({"sku": "nut"}))?;
/// builder.push("Order", json!({"id": 1}))?;
///
/// let mut dataset = builder.build()?;
/// dataset.sort()?;
/// let mut sorted = Vec::new();
/// dataset.write(&mut sorted)?;
/// assert_eq!(sorted, br#"[{"id":1,"lines":[]},{"id":2,"lines":[{"sku":"nut"}]}]"#);
/// # Ok::<(), nestsort::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct DatasetBuilder {
    job: Job,
    /// One for each transaction.
    lists: Vec<List>,
    document: Value,
}

/// Where the records of one transaction go.
#[derive(Clone, Debug)]
struct List {
    name: String,
    parent: Option<usize>,
    /// From a record of the parent, or else from the document, down to the array.
    members: Vec<String>,
}

impl Dataset {
    /// Starts an empty dataset. The job's paths must be made of names, and its format, if it has one, must be JSON or
    /// JSON Lines.
    pub fn builder(job: &Job) -> Result<DatasetBuilder> {
        if let Some(format) = job.input().format.filter(|format| format.family() != Family::Json) {
            return Err(Error::job(format!("a dataset is built as JSON, not {format}; leave the job's format unset")));
        }
        let linked = job.plan().complex.iter().map(|complex| &complex.transaction);
        let plans: Vec<_> = linked.chain(&job.plan().transactions).collect();
        let lists = plans.iter().map(|plan| List::new(plan, &plans)).collect::<Result<Vec<_>>>()?;
        let document = with_lists(Value::Null, None, &lists)?;
        Ok(DatasetBuilder { job: job.clone(), lists, document })
    }
}

impl DatasetBuilder {
    /// Adds a record to the named transaction, under the last record of its parent transaction.
    pub fn push(&mut self, transaction: &str, record: impl Serialize) -> Result<()> {
        let Some(index) = self.lists.iter().position(|list| list.name == transaction) else {
            return Err(super::unknown_transaction(transaction, self.lists.iter().map(|list| list.name.as_str())));
        };
        let record = with_lists(serde_json::to_value(record).map_err(unwritable)?, Some(index), &self.lists)?;
        let outer: Vec<_> =
            std::iter::successors(self.lists[index].parent, |&outer| self.lists[outer].parent).collect();
        let mut parent = &mut self.document;
        for list in outer.iter().rev().map(|&outer| &self.lists[outer]) {
            parent = list.within(parent)?.last_mut().ok_or_else(|| {
                let (own, missing) = (quoted(transaction), quoted(&list.name));
                Error::data(format!("this record of {own} has nothing to belong to: push a record of {missing} first"))
            })?;
        }
        self.lists[index].within(parent)?.push(record);
        Ok(())
    }

    /// Checks the records as [`Dataset::read`] checks an input.
    pub fn build(self) -> Result<Dataset> {
        let is_one_line = self.job.input().format == Some(Format::Jsonl) && !self.document.is_array();
        Dataset::from_value(&self.job, &if is_one_line { Value::Array(vec![self.document]) } else { self.document })
    }
}

/// Gives a record of `parent`, or else the document, the arrays that it lacks. A path that ends at one is no mistake.
fn with_lists(mut value: Value, parent: Option<usize>, lists: &[List]) -> Result<Value> {
    lists.iter().filter(|list| list.parent == parent).try_for_each(|list| list.within(&mut value).map(drop))?;
    Ok(value)
}

impl List {
    fn new(plan: &TransactionPlan, all: &[&TransactionPlan]) -> Result<Self> {
        let (steps, depth) = (&plan.path.steps, |index: usize| all[index].path.steps.len());
        let outer =
            (0..all.len()).filter(|&other| depth(other) < steps.len() && steps.starts_with(&all[other].path.steps));
        let parent = outer.max_by_key(|&other| depth(other));
        let member = |step: &Step| match &step.select {
            Select::Name(name) if !step.any_depth => Ok(name.clone()),
            _ => {
                let path = excerpt(plan.path.to_string());
                Err(Error::job(format!("the path {path} does not say where a new record goes; write out its names")))
            }
        };
        let members = steps[parent.map_or(0, depth)..].iter().map(member).collect::<Result<_>>()?;
        Ok(Self { name: plan.name.clone(), parent, members })
    }

    /// The array in `value`, which is made if there is none.
    fn within<'v>(&self, mut value: &'v mut Value) -> Result<&'v mut Vec<Value>> {
        let blocked = || {
            let (name, path) = (quoted(&self.name), quoted(self.members.join("/")));
            Error::data(format!(
                "the records of {name} go into an array at {path}, but their parent has something else there"
            ))
        };
        for member in &self.members {
            if value.is_null() {
                *value = Value::Object(Map::new());
            }
            value = value.as_object_mut().ok_or_else(blocked)?.entry(member).or_insert(Value::Null);
        }
        if value.is_null() {
            *value = Value::Array(Vec::new());
        }
        value.as_array_mut().ok_or_else(blocked)
    }
}
