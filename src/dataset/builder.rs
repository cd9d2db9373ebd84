//! A dataset put together record by record, as JSON in the shape of the job's paths.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::value::RawValue;

use super::Dataset;
use super::values::{to_json, unwritable};
use crate::error::text::{excerpt, quoted};
use crate::error::{Error, ErrorCode, Result};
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
    lists: Vec<ListTarget>,
    document: JsonPart,
}

/// Where the records of one transaction go.
#[derive(Clone, Debug)]
struct ListTarget {
    name: String,
    parent: Option<usize>,
    /// From a record of the parent, or else from the document, down to the array.
    members: Vec<String>,
}

impl Dataset {
    /// Starts an empty dataset.
    ///
    /// # Errors
    ///
    /// [`ErrorCode::InvalidCall`] unless the job's paths are made of names, and its format, if it has one, is JSON or
    /// JSON Lines.
    pub fn builder(job: &Job) -> Result<DatasetBuilder> {
        if let Some(format) = job.input().format.filter(|format| format.family() != Family::Json) {
            return Err(Error::new(ErrorCode::InvalidCall, format!("a dataset is built as JSON, not {format}"))
                .with_hint("leave ⟦format⟧ unset"));
        }
        let linked = job.plan().complex.iter().map(|complex| &complex.transaction);
        let plans: Vec<_> = linked.chain(&job.plan().transactions).collect();
        let lists = plans.iter().map(|plan| ListTarget::new(plan, &plans)).collect::<Result<Vec<_>>>()?;
        let document = with_lists(JsonPart::Null, None, &lists)?;
        Ok(DatasetBuilder { job: job.clone(), lists, document })
    }
}

impl DatasetBuilder {
    /// Adds a record to the named transaction, under the last record of its parent transaction.
    ///
    /// # Errors
    ///
    /// [`ErrorCode::InvalidCall`] for an unknown transaction. [`ErrorCode::TypeMismatch`] if there is no parent yet, or
    /// JSON cannot hold the record, as it cannot hold NaN or an infinity.
    pub fn push(&mut self, transaction: &str, record: impl Serialize) -> Result<()> {
        let Some(index) = self.lists.iter().position(|list| list.name == transaction) else {
            return Err(super::unknown_transaction(transaction, self.lists.iter().map(|list| list.name.as_str())));
        };
        let record = with_lists(JsonPart::of(&record)?, Some(index), &self.lists)?;
        let outer: Vec<_> =
            std::iter::successors(self.lists[index].parent, |&outer| self.lists[outer].parent).collect();
        let mut parent = &mut self.document;
        for list in outer.iter().rev().map(|&outer| &self.lists[outer]) {
            parent = list.within(parent)?.last_mut().ok_or_else(|| {
                let (own, missing) = (quoted(transaction), quoted(&list.name));
                Error::new(
                    ErrorCode::TypeMismatch,
                    format!("this record of {own} has nothing to belong to: push a record of {missing} first"),
                )
            })?;
        }
        self.lists[index].within(parent)?.push(record);
        Ok(())
    }

    /// Makes the dataset, with its records in the order in which they were pushed.
    ///
    /// # Errors
    ///
    /// Those of [`Dataset::read`].
    pub fn build(self) -> Result<Dataset> {
        let is_one_line =
            self.job.input().format == Some(Format::Jsonl) && !matches!(self.document, JsonPart::Array(_));
        Dataset::from_value(&self.job, &if is_one_line { JsonPart::Array(vec![self.document]) } else { self.document })
    }
}

/// Gives a record of `parent`, or else the document, an empty array for each list that it lacks, so that a list without
/// records is not taken for a misspelt path.
fn with_lists(mut value: JsonPart, parent: Option<usize>, lists: &[ListTarget]) -> Result<JsonPart> {
    lists.iter().filter(|list| list.parent == parent).try_for_each(|list| list.within(&mut value).map(drop))?;
    Ok(value)
}

impl ListTarget {
    fn new(plan: &TransactionPlan, all: &[&TransactionPlan]) -> Result<Self> {
        let (steps, depth) = (&plan.path.steps, |index: usize| all[index].path.steps.len());
        let outer =
            (0..all.len()).filter(|&other| depth(other) < steps.len() && steps.starts_with(&all[other].path.steps));
        let parent = outer.max_by_key(|&other| depth(other));
        if plan.members {
            return Err(Error::new(
                ErrorCode::InvalidCall,
                "a record that is pushed has no name, so it cannot be a member",
            )
            .with_hint("put the records into a map, and call from_value"));
        }
        let member = |step: &Step| match &step.select {
            Select::Name(name) if !step.any_depth => Ok(name.clone()),
            _ => {
                let path = excerpt(plan.path.to_string());
                Err(Error::new(ErrorCode::InvalidCall, format!("the path {path} does not say where a new record goes"))
                    .with_hint("write out its names"))
            }
        };
        let members = steps[parent.map_or(0, depth)..].iter().map(member).collect::<Result<_>>()?;
        Ok(Self { name: plan.name.clone(), parent, members })
    }

    /// The array in `value`, which is made if there is none.
    fn within<'v>(&self, mut value: &'v mut JsonPart) -> Result<&'v mut Vec<JsonPart>> {
        let blocked = || {
            let (name, path) = (quoted(&self.name), quoted(self.members.join("/")));
            Error::new(
                ErrorCode::TypeMismatch,
                format!("the records of {name} go into an array at {path}, but their parent has something else there"),
            )
        };
        for member in &self.members {
            let JsonPart::Object(members) = value.opened("{}") else { return Err(blocked()) };
            value = members.entry(member.clone()).or_insert(JsonPart::Null);
        }
        if let JsonPart::Array(items) = value.opened("[]") { Ok(items) } else { Err(blocked()) }
    }
}

/// JSON that is taken apart only where records go into it. So members keep their order, and numbers their digits.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
enum JsonPart {
    Null,
    Text(Box<RawValue>),
    Object(IndexMap<String, JsonPart>),
    Array(Vec<JsonPart>),
}

impl JsonPart {
    fn of(value: &impl Serialize) -> Result<Self> {
        RawValue::from_string(to_json(value)?).map(Self::Text).map_err(unwritable)
    }

    /// Takes an object or array apart by one level. A null becomes `if_null`.
    fn opened(&mut self, if_null: &str) -> &mut Self {
        let text = match self {
            Self::Text(text) if text.get() != "null" => text.get(),
            Self::Text(_) | Self::Null => if_null,
            Self::Object(_) | Self::Array(_) => return self,
        };
        if let Ok(members) = serde_json::from_str::<IndexMap<String, Box<RawValue>>>(text) {
            *self = Self::Object(members.into_iter().map(|(name, text)| (name, Self::Text(text))).collect());
        } else if let Ok(items) = serde_json::from_str::<Vec<Box<RawValue>>>(text) {
            *self = Self::Array(items.into_iter().map(Self::Text).collect());
        }
        self
    }
}
