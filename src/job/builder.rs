//! A job put together as the command line's flags do it.

use std::sync::Arc;

use indexmap::IndexMap;

use super::problems::{Anchor, Notation, Pointer, ProblemList};
use super::{ComplexSettings, FieldSpec, InputSettings, Job, JobSpec, Key, KeyPolicy, Resources, TransactionSpec, by};
use crate::error::text::quoted;
use crate::error::{ProblemCode, Result};

/// Builds a [`Job`] call by call, as flags do. [`JobBuilder::build`] reports every mistake.
///
/// [`at`](Self::at) opens a transaction, and the calls after it belong to that one. Calls before any `at` belong to
/// `.`, the top list.
///
/// ```
/// let job = nestsort::Job::builder().by("id").at("lines").by("qty(d)").limit(1).build()?;
/// let mut sorted = Vec::new();
/// nestsort::sort(&job, &br#"[{"id": 2, "lines": [{"qty": 1}, {"qty": 5}]}, {"id": 1}]"#[..], &mut sorted)?;
/// assert_eq!(sorted, br#"[{"id": 1}, {"id": 2, "lines": [{"qty": 5}]}]"#);
/// # Ok::<(), nestsort::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct JobBuilder {
    spec: JobSpec,
    opened: Vec<Opened>,
}

#[derive(Clone, Debug, Default)]
struct Opened {
    name: Option<String>,
    spec: TransactionSpec,
    group_by: Vec<GivenKeys>,
    by: Vec<GivenKeys>,
}

#[derive(Clone, Debug)]
enum GivenKeys {
    Written(Arc<str>),
    Typed(Box<Key>),
}

impl JobBuilder {
    pub(super) fn complex(settings: ComplexSettings) -> Self {
        Self { spec: JobSpec { complex: Some(settings), ..JobSpec::default() }, opened: Vec::new() }
    }

    /// Says how to read the input.
    pub fn input(mut self, input: InputSettings) -> Self {
        self.spec.input = input;
        self
    }

    /// Says what a run may use.
    pub fn resources(mut self, resources: Resources) -> Self {
        self.spec.resources = resources;
        self
    }

    /// Lets a run with an output for errors, or a [`Dataset`](crate::Dataset), set aside up to `records` bad records.
    /// Every key must then state its type, and a transaction needs no keys.
    pub fn max_errors(mut self, records: u64) -> Self {
        *self.spec.complex.as_mut().map_or(&mut self.spec.max_errors, |complex| &mut complex.max_errors) =
            Some(records);
        self
    }

    /// Opens the transaction whose records are at `path`, such as `Orders/Order`.
    pub fn at(mut self, path: &str) -> Self {
        self.opened.push(Opened::default());
        self.change(|opened| opened.spec.path = Some(path.to_owned()))
    }

    /// Names the transaction. Its name is otherwise its path, as written.
    pub fn named(self, name: &str) -> Self {
        self.change(|opened| opened.name = Some(name.to_owned()))
    }

    /// Adds keys, such as `Customer;Total(desc,number)`.
    pub fn by(self, keys: &str) -> Self {
        self.change(|opened| opened.by.push(GivenKeys::Written(keys.into())))
    }

    /// Adds a key that was built from typed parts. Use this for names that come from users or from data, in which
    /// [`by`](Self::by) would read characters such as `/`, `;` and `(` as syntax. [`Key`] has an example.
    pub fn key(self, key: Key) -> Self {
        self.change(|opened| opened.by.push(GivenKeys::Typed(Box::new(key))))
    }

    /// Adds keys that come before those of [`by`](Self::by), and make groups. A [`limit`](Self::limit) then counts within
    /// each group.
    pub fn group_by(self, keys: &str) -> Self {
        self.change(|opened| opened.group_by.push(GivenKeys::Written(keys.into())))
    }

    /// Within each list, keeps only the first of records with equal keys.
    pub fn unique(self) -> Self {
        self.change(|opened| opened.spec.unique = true)
    }

    /// Within each list, keeps only the first `records`.
    pub fn limit(self, records: u64) -> Self {
        self.change(|opened| opened.spec.limit = Some(records))
    }

    /// Allows the path to match nothing.
    pub fn optional(self) -> Self {
        self.change(|opened| opened.spec.optional = true)
    }

    /// Makes the records the members of each JSON object that the path chooses. Without keys, they sort by `#name`.
    pub fn members(self) -> Self {
        self.change(|opened| opened.spec.members = true)
    }

    /// Names the siblings that move with the record directly above them: `Note|Tax`, or `*` for any that is no record
    /// of the job, or `none`. A second call adds more names.
    pub fn with(self, names: &str) -> Self {
        self.change(|opened| {
            let earlier = opened.spec.with.take();
            opened.spec.with = Some(earlier.map_or_else(|| names.to_owned(), |earlier| format!("{earlier}|{names}")));
        })
    }

    /// Parts each list at its blank lines into sections, which are sorted on their own.
    pub fn sections(self) -> Self {
        self.change(|opened| opened.spec.sections = true)
    }

    fn change(mut self, change: impl FnOnce(&mut Opened)) -> Self {
        let mut opened = self.opened.pop().unwrap_or_default();
        change(&mut opened);
        self.opened.push(opened);
        self
    }

    /// Checks the job.
    ///
    /// # Errors
    ///
    /// [`InvalidJob`](crate::ErrorCode::InvalidJob), with all of the job's [problems](crate::Error::problems).
    pub fn build(self) -> Result<Job> {
        let mut spec = self.spec;
        let mut problems = ProblemList::new(Notation::Builder);
        for opened in self.opened {
            match &mut spec.complex {
                Some(complex) => opened.add_to_complex(complex, &mut problems),
                None => opened.add_to(&mut spec.transactions, &mut problems),
            }
        }
        Job::checked(spec, KeyPolicy::Required, problems, None)
    }
}

impl Opened {
    fn add_to(mut self, transactions: &mut IndexMap<String, TransactionSpec>, problems: &mut ProblemList) {
        let path = self.spec.path.get_or_insert_with(|| ".".to_owned());
        let name = self.name.unwrap_or_else(|| path.trim().to_owned());
        let at = Pointer::to("transactions").join(&name);
        add_keys(&self.group_by, &mut self.spec.fields, &at, problems);
        self.spec.fields.values_mut().for_each(|field| field.group = true);
        add_keys(&self.by, &mut self.spec.fields, &at, problems);
        if transactions.contains_key(&name) {
            let message = format!("{} is opened twice", quoted(name));
            problems.add(ProblemCode::BadValue, Anchor::Nowhere, message).hint("put all of its keys after one ⟦at⟧");
        } else {
            transactions.insert(name, self.spec);
        }
    }

    fn add_to_complex(self, complex: &mut ComplexSettings, problems: &mut ProblemList) {
        let mut refuse = |message, hint| problems.add(ProblemCode::BadValue, Anchor::Nowhere, message).hint(hint);
        if self.spec.unique || self.spec.limit.is_some() || self.spec.optional || self.name.is_some() {
            refuse("Complex Sort takes no ⟦unique⟧, ⟦limit⟧, ⟦optional⟧ or name", "remove it");
        }
        if self.spec.members || self.spec.with.is_some() || self.spec.sections || !self.group_by.is_empty() {
            refuse("Complex Sort orders one flat list, without members, followers, sections or groups", "remove them");
        }
        if self.spec.path.is_some_and(|path| complex.path.replace(path).is_some()) {
            refuse("Complex Sort orders one list", "give only one ⟦at⟧");
        }
        add_keys(&self.by, &mut complex.fields, &Pointer::to("complex"), problems);
    }
}

/// Numbers the given keys in turn, after those that `fields` has.
fn add_keys(given: &[GivenKeys], fields: &mut IndexMap<String, FieldSpec>, at: &Pointer, problems: &mut ProblemList) {
    let mut sort_key = fields.values().filter(|field| field.sort_key > 0).count() as u64;
    for keys in given {
        let keys = match keys {
            GivenKeys::Typed(key) => vec![(key.name.clone(), key.spec.clone())],
            GivenKeys::Written(text) => {
                let (keys, faults) = by::parse(text);
                for fault in faults {
                    problems.add_error(ProblemCode::BadValue, Anchor::Argument(text.clone(), fault.at), fault.error());
                    problems.mark_unreadable(at.join("fields"));
                }
                keys
            }
        };
        for (mut name, field) in keys {
            sort_key += 1;
            // One field may give several keys, as in `price(min);price(max)`.
            while fields.contains_key(&name) {
                name = format!("{name} (key {sort_key})");
            }
            fields.insert(name, FieldSpec { sort_key, ..field });
        }
    }
}
