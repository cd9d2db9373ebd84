//! The checks that every job passes, however it was written.
//!
//! Each check goes on after a problem, with whatever is left. The plan is only used if nothing was found.

mod complex;
mod fields;
mod groups;
mod implied;
mod numbering;
mod repeatable;
mod settings;
mod transactions;

pub(super) use implied::with_stated_types;
use indexmap::IndexMap;

use super::problems::{Anchor, Notation, Pointer, ProblemList};
use super::{FieldSpec, InputSettings, JobSpec, Plan, TransactionSpec};
use crate::error::text::{excerpt, quoted};
use crate::error::{Fault, ProblemCode};
use crate::format::edi::Standard;
use crate::job::path::{Path, Select};

const MOST_TRANSACTIONS: usize = 4096;

/// Whether a job must have something to do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum KeyPolicy {
    Required,
    /// The job only finds records.
    Optional,
}

struct JobChecker<'a> {
    input: &'a InputSettings,
    notation: Notation,
    problems: &'a mut ProblemList,
}

pub(super) fn job(spec: &JobSpec, keys: KeyPolicy, problems: &mut ProblemList) -> Plan {
    let spec = &implied::with_implied_keys(spec);
    let mut checker = JobChecker { input: &spec.input, notation: problems.notation, problems };
    checker.input_settings();
    checker.resources(&spec.resources);
    let complex = spec.complex.as_ref().map(|settings| checker.complex(settings));
    if complex.is_some() && !spec.transactions.is_empty() {
        let message = "Complex Sort takes no transactions";
        checker
            .problems
            .add(ProblemCode::BadValue, Anchor::Name(Pointer::to("transactions")), message)
            .hint("keep either `complex` or `transactions` in a job");
    }
    // Every child of a list's parent is shown to each transaction that waits there.
    if spec.transactions.len() > MOST_TRANSACTIONS {
        let message = "the job has more transactions than the limit of 4,096";
        checker
            .problems
            .add(ProblemCode::BadValue, Anchor::Name(Pointer::to("transactions")), message)
            .hint("match several lists with * or //");
    }
    let idle = complex.is_none()
        && keys == KeyPolicy::Required
        && checker.is_idle(&spec.transactions, spec.max_errors.is_some());
    checker.setting_aside(spec);
    let transactions = if spec.transactions.is_empty() && complex.is_none() && !idle {
        checker.transactions(&IndexMap::from([(".".to_owned(), TransactionSpec::default())]))
    } else {
        checker.transactions(&spec.transactions)
    };
    Plan {
        transactions,
        complex,
        input: spec.input.clone(),
        resources: spec.resources.clone(),
        batch_size: None,
        files: Vec::new(),
    }
}

impl JobChecker<'_> {
    /// Reports a job that would do nothing, and each `--at` that would.
    fn is_idle(&mut self, transactions: &IndexMap<String, TransactionSpec>, sets_aside: bool) -> bool {
        if self.input.record_ordering.is_some() {
            return false;
        }
        let top = Pointer::to("transactions");
        let idle: Vec<_> = transactions
            .iter()
            .filter(|(name, spec)| {
                let at = top.join(name);
                let limited = spec.limit.is_some() || self.problems.is_unreadable(&at.join("limit"));
                !(limited || spec.unique || self.may_have_keys(&spec.fields, &at))
            })
            .collect();
        let all_idle = idle.len() == transactions.len();
        // A parent can be named just so that it is set aside whole.
        let may_be_idle = sets_aside && !all_idle;
        if self.notation == Notation::Builder
            && !idle.is_empty()
            && !may_be_idle
            && !self.may_have_row_types(transactions)
        {
            for (name, _) in idle {
                let message = format!("⟦at {}⟧ has nothing to do", excerpt(name));
                let hint = "put ⟦by⟧, ⟦unique⟧ or ⟦limit⟧ after it, since each belongs to the ⟦at⟧ before it";
                self.problems.add(ProblemCode::NoKeys, Anchor::Nowhere, message).hint(hint);
            }
        } else if all_idle {
            self.no_keys(transactions);
        }
        all_idle
    }

    /// Whether a path may only be there to name a type of row. EDI is recognised only when it is read.
    fn may_have_row_types(&self, transactions: &IndexMap<String, TransactionSpec>) -> bool {
        let is_in_message = |(name, spec): (&String, &TransactionSpec)| {
            Path::parse(spec.path.as_ref().unwrap_or(name)).is_ok_and(|path| self.may_be_in_message(&path))
        };
        self.input.has_row_types() || transactions.iter().all(is_in_message)
    }

    /// Whether the format is open, and a path starts as those of EDI do.
    fn may_be_in_message(&self, path: &Path) -> bool {
        let is_message =
            |name: &str| [Standard::X12, Standard::Edifact].iter().any(|own| own.message_tags()[0] == name);
        let first = path.steps.first().map(|step| &step.select);
        self.input.format.is_none() && matches!(first, Some(Select::Name(name)) if is_message(name))
    }

    fn no_keys(&mut self, transactions: &IndexMap<String, TransactionSpec>) {
        let top = Pointer::to("transactions");
        let unread = [top.clone(), Pointer::to("complex"), Pointer::to("input").join("record-ordering")];
        if unread.iter().any(|at| self.problems.is_unreadable(at)) {
            return;
        }
        let key = format!("{} and a type", self.notation.set("sort-key", 1));
        let (anchor, mend) = match (self.notation, transactions.first()) {
            (Notation::Builder, _) => (Anchor::Nowhere, "name the keys, as in ⟦by Customer;Total(d)⟧".to_owned()),
            (_, Some((name, _))) => (Anchor::Name(top.join(name)), format!("give a field {key}")),
            (_, None) => (Anchor::Span(0..0), format!("add a transaction, and give one of its fields {key}")),
        };
        self.problems.add(ProblemCode::NoKeys, anchor, "the job would do nothing").hint(mend);
    }

    /// Whether the transaction `at` has keys, or has something unreadable that may have been one.
    fn may_have_keys(&self, fields: &IndexMap<String, FieldSpec>, at: &Pointer) -> bool {
        fields.values().any(|field| field.sort_key > 0) || self.lost_a_key(fields, at)
    }

    fn lost_a_key(&self, fields: &IndexMap<String, FieldSpec>, at: &Pointer) -> bool {
        let at = at.join("fields");
        self.problems.is_unreadable(&at)
            || fields.keys().any(|name| self.problems.is_unreadable(&at.join(name).join("sort-key")))
    }

    /// The path of the field or transaction `at`: the stated one, or else its name.
    fn path_or_name(&mut self, stated: Option<&str>, name: &str, at: &Pointer) -> Option<(Path, Anchor)> {
        let setting = at.join("path");
        match stated {
            Some(text) => Some((self.path(text, &setting)?, Anchor::Value(setting))),
            None if self.problems.is_unreadable(&setting) => None,
            None => Some((Path::of_label(name), Anchor::Name(at.clone()))),
        }
    }

    fn path(&mut self, text: &str, at: &Pointer) -> Option<Path> {
        self.parsed(Path::parse(text), text, "a path", at)
    }

    /// Reports the fault, if any, of the setting `at`, whose `text` should be `what`.
    fn parsed<T>(&mut self, parsed: Result<T, Fault>, text: &str, what: &str, at: &Pointer) -> Option<T> {
        let fault = match parsed {
            Ok(value) => return Some(value),
            Err(fault) => fault,
        };
        let anchor = if self.notation == Notation::Builder {
            Anchor::Argument(text.into(), fault.at)
        } else {
            Anchor::Value(at.clone())
        };
        let error = fault.into_error().within(format_args!("{} is not {what}", quoted(text)));
        self.problems.add_error(ProblemCode::BadValue, anchor, &error);
        None
    }
}

#[cfg(test)]
mod tests {
    use crate::job::{ComplexSettings, Job, JobSpec, TransactionPlan};
    use crate::key::{KeyType, Nulls, Value, ValueKind};

    fn key_paths(transaction: &TransactionPlan) -> Vec<String> {
        transaction.keys.iter().map(|key| key.path.to_string()).collect()
    }

    #[test]
    fn a_plan_has_whole_paths_and_keys_in_order() {
        let job = Job::from_toml(
            r#"
            input.null = ["NULL"]
            transactions.Part = { parent = "Line", path = ".//part" }
            transactions.Line = { parent = "Order", path = "lines" }
            transactions.Order.path = "."
            transactions."/r/o".fields."Net (EUR)" = { sort-key = 2, type = "number" }
            transactions."/r/o".fields."@id" = {}
            transactions."/r/o".fields.Name = { path = "a/b", sort-key = 1, type = "text" }
            "#,
        )
        .unwrap();
        let plans = &job.plan().transactions;
        let paths: Vec<_> = plans.iter().map(|plan| (plan.path.to_string(), plan.from_top, plan.parent)).collect();
        let expected =
            [("lines//part", true, Some(1)), ("lines", true, Some(2)), (".", true, None), ("/r/o", false, None)];
        assert_eq!(paths, expected.map(|(path, from_top, parent)| (path.to_owned(), from_top, parent)));
        assert_eq!(key_paths(&plans[3]), ["a/b", "\"Net (EUR)\""]);
        assert_eq!(plans[3].fields.len(), 3);
        assert!(plans[3].keys[0].encoder.takes_as_null(Value { kind: ValueKind::Text, bytes: b"NULL" }));
    }

    #[test]
    fn one_field_can_give_two_keys() {
        let job = Job::builder().by("name(ignore-case)").by("name").build().unwrap();
        let transaction = &job.plan().transactions[0];
        assert_eq!(key_paths(transaction), ["name", "name"]);
        let types: Vec<_> = transaction.keys.iter().map(|key| key.encoder.key_type()).collect();
        assert_eq!(types, [KeyType::Text, KeyType::Auto]);
    }

    #[test]
    fn a_job_that_is_only_walked_needs_no_keys() {
        let job = Job::keyless(JobSpec::default()).unwrap();
        assert!(matches!(&job.plan().transactions[..], [top] if top.name == "." && top.keys.is_empty()));
    }

    #[test]
    fn siblings_follow_the_sequence_unless_the_job_says_otherwise() {
        let plan = |builder: crate::job::JobBuilder| builder.build().unwrap().plan().complex.clone().unwrap();
        let standard = plan(Job::complex(ComplexSettings::default()));
        let sequence = standard.transaction.keys[0].encoder.spec();
        assert_eq!(key_paths(&standard.transaction), ["__Sequence"]);
        assert_eq!((sequence.key_type, sequence.nulls), (Some(KeyType::Number), Nulls::First));
        assert_eq!((standard.links_only, standard.roots), (false, vec!["0".to_owned()]));

        let by_name = plan(Job::complex(ComplexSettings::default()).at("rows").by("name"));
        assert_eq!(key_paths(&by_name.transaction), ["name"]);
        assert_eq!(by_name.transaction.path.to_string(), "rows");

        let renamed = plan(Job::complex(ComplexSettings { id: Some("@id".into()), ..ComplexSettings::default() }));
        assert!(renamed.links_only && renamed.transaction.keys.is_empty());
    }
}
