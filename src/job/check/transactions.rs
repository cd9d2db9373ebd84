//! Checks of transactions: their paths, their tree of parents, `unique` and `limit`.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::JobChecker;
use super::repeatable::Listing;
use crate::error::ProblemCode;
use crate::error::text::{excerpt, quoted};
use crate::job::path::{Filter, Followers, MOST_STEPS, Path, Select, Step, Test};
use crate::job::problems::{Anchor, Notation, Pointer};
use crate::job::render::MOST_SHOWN;
use crate::job::{TransactionPlan, TransactionSpec, words};

type Specs = IndexMap<String, TransactionSpec>;

/// The most names of a cycle that a message shows.
const MOST_IN_CYCLE: usize = 8;

fn pointer(name: &str) -> Pointer {
    Pointer::to("transactions").join(name)
}

impl JobChecker<'_> {
    pub(super) fn transactions(&mut self, specs: &Specs) -> Vec<TransactionPlan> {
        let mut plans = Vec::new();
        // Whether each path is known. One that is not takes no part in checks that compare paths.
        let mut known = Vec::new();
        for (name, spec) in specs {
            let at = pointer(name);
            let path = self.record_path(spec.path.as_deref(), name, spec.parent.is_some(), &at);
            let parent = spec.parent.as_ref().and_then(|parent| self.parent(parent, name, specs));
            let has_its_parent =
                parent.is_some() == spec.parent.is_some() && !self.problems.is_unreadable(&at.join("parent"));
            known.push(path.is_some() && has_its_parent);
            let mut path = path.unwrap_or_default();
            let test = path.take_last_test();
            let with = spec.with.as_deref();
            let with =
                with.and_then(|text| self.parsed(Followers::parse(text), text, "a list of names", &at.join("with")));
            let (keys, fields) = self.fields(name, &spec.fields, &at);
            self.cuts(name, spec, &at);
            let TransactionSpec { optional, unique, limit, members, sections, .. } = *spec;
            let (name, from_top) = (name.clone(), path.steps.is_empty());
            plans.push(TransactionPlan {
                name,
                path,
                test,
                members,
                with,
                sections,
                from_top,
                parent,
                optional,
                unique,
                limit,
                group_keys: self.groups(spec, &at),
                keys,
                fields,
            });
        }
        self.join_paths(&mut plans, &mut known);
        for plan in &plans {
            if let Some(Err(error)) = self.input.format.map(|format| plan.check_keeps_counts(format)) {
                self.problems.add_error(ProblemCode::BadValue, Anchor::Name(pointer(&plan.name)), &error);
            }
        }

        let listings: Vec<_> = (plans.iter().zip(specs.values()).zip(known))
            .filter(|(_, known)| *known)
            .map(|((plan, spec), _)| Listing {
                plan,
                at: pointer(&plan.name),
                sorts: spec.fields.values().any(|field| field.sort_key > 0),
            })
            .collect();
        self.distinct_paths(&listings);
        self.repeatable(&listings);
        plans
    }

    /// The transaction's own steps, if they can choose records.
    pub(super) fn record_path(
        &mut self,
        stated: Option<&str>,
        name: &str,
        has_parent: bool,
        at: &Pointer,
    ) -> Option<Path> {
        let (path, anchor) = self.path_or_name(stated, name, at)?;
        let has_wildcard = path.and_below || path.steps.iter().any(|step| step.any_depth || step.select == Select::Any);
        let value = path.steps.iter().find(|step| !matches!(step.select, Select::Name(_) | Select::Any));
        let has_types = self.input.has_row_types();
        let (mistake, hint) =
            if let Some((mistake, hint)) = misplaced_filter(&path, stated.is_some(), has_parent, has_types) {
                (mistake.to_owned(), hint.to_owned())
            } else if !path.fallbacks.is_empty() {
                ("| is for fields".into(), "open a transaction for each path, or put a name with | in quotes".into())
            } else if let Some(step) = value {
                let step = step.select.to_string();
                let hint = format!("for that name, write {}", excerpt(Path::quote_name(&step)));
                (format!("{} is a field, not a record", excerpt(&step)), hint)
            } else if path.rooted && has_parent {
                ("it starts at the records of its parent".into(), "remove the leading /".into())
            } else if self.input.type_column.is_some() && (has_wildcard || path.steps.is_empty()) {
                let setting = self.notation.name("type-column");
                let mistake = format!("with {setting} a path is made of row types, without ., * or //");
                (mistake, "write one such as H or H/D".into())
            } else {
                return Some(path);
            };
        let message = format!("the path {}: {mistake}", excerpt(path.to_string()));
        self.problems.add(ProblemCode::BadValue, anchor, message).hint(hint);
        None
    }

    fn parent(&mut self, parent: &str, child: &str, specs: &Specs) -> Option<usize> {
        let index = specs.get_index_of(parent);
        if index.is_none() {
            // Searching all names for each of thousands of mistakes would take minutes.
            let searched = if self.problems.list.len() < MOST_SHOWN { specs.len() } else { 0 };
            let others = specs.keys().take(searched).map(String::as_str).filter(|name| *name != child);
            let mend = match words::meant(parent, others) {
                Some(name) => format!("did you mean {}?", quoted(name)),
                None => "add it, or remove the parent and write the whole path".to_owned(),
            };
            let message = format!("the parent {} of {} is not a transaction", quoted(parent), quoted(child));
            self.problems
                .add(ProblemCode::UnknownParent, Anchor::Value(pointer(child).join("parent")), message)
                .hint(mend);
        }
        index
    }

    /// Puts each parent's steps before its children's, and reports the parents that go round in a circle.
    fn join_paths(&mut self, plans: &mut [TransactionPlan], known: &mut [bool]) {
        let mut visited = vec![false; plans.len()];
        for start in 0..plans.len() {
            let mut chain = Vec::new();
            let mut next = Some(start);
            while let Some(index) = next.filter(|&index| !visited[index]) {
                visited[index] = true;
                chain.push(index);
                next = plans[index].parent;
            }
            if let Some(from) = chain.iter().position(|&index| Some(index) == next) {
                self.cycle(&chain[from..].iter().map(|&index| plans[index].name.as_str()).collect::<Vec<_>>());
                chain.iter().for_each(|&index| known[index] = false);
            }
            for &index in chain.iter().rev() {
                let Some(parent) = plans[index].parent else { continue };
                known[index] &= known[parent];
                if known[index] && plans[parent].path.steps.len() + plans[index].path.steps.len() > MOST_STEPS {
                    let name = &plans[index].name;
                    let message = format!("{} lies deeper than the limit of {MOST_STEPS} levels", quoted(name));
                    self.problems.bad_value(pointer(name).join("parent"), message);
                    known[index] = false;
                }
                if !known[index] {
                    continue;
                }
                if let Some(path) = below(&plans[parent], &plans[index].path, self.input.has_row_types()) {
                    (plans[index].path, plans[index].from_top) = (path, plans[parent].from_top);
                } else {
                    let message = format!(
                        "the test of the parent {} is decided only at a record's end",
                        quoted(&plans[parent].name)
                    );
                    let hint = "remove the parent, and write the whole path without that test";
                    self.problems.bad_value(pointer(&plans[index].name).join("parent"), message).hint(hint);
                    known[index] = false;
                }
            }
        }
    }

    fn cycle(&mut self, names: &[&str]) {
        let mut shown: Vec<_> = names.iter().take(MOST_IN_CYCLE).map(quoted).collect();
        if names.len() > MOST_IN_CYCLE {
            shown.push("…".to_owned());
        }
        let message = format!("the parents go round in a circle, {} -> {}", shown.join(" -> "), shown[0]);
        self.problems
            .add(ProblemCode::ParentCycle, Anchor::Value(pointer(names[0]).join("parent")), message)
            .hint("remove the parent of the outermost");
    }

    fn distinct_paths(&mut self, listings: &[Listing]) {
        let mut first_with = HashMap::new();
        for Listing { plan, at, .. } in listings {
            let path = Path { rooted: false, ..plan.path.clone() }.to_string();
            let test = plan.test.as_ref().map(Test::to_string);
            let first = *first_with.entry((plan.from_top, path, test, plan.members)).or_insert(&plan.name);
            if *first != plan.name {
                let (first, second, path) = (quoted(first), quoted(&plan.name), excerpt(plan.path.to_string()));
                let message = format!("{first} and {second} both have the path {path}");
                self.problems
                    .add(ProblemCode::BadValue, Anchor::Name(at.clone()), message)
                    .hint("make them one transaction");
            }
        }
    }

    fn cuts(&mut self, name: &str, spec: &TransactionSpec, at: &Pointer) {
        let (notation, unique) = (self.notation, self.notation.name("unique"));
        if spec.limit == Some(0) {
            let message = format!("{} must be at least 1", notation.name("limit"));
            self.problems.bad_value(at.join("limit"), message).hint("remove it to keep every record");
        }
        if !spec.unique {
            return;
        }
        if !self.may_have_keys(&spec.fields, at) {
            let mend = if notation == Notation::Builder { "add ⟦by⟧" } else { "give a field a sort-key" };
            let message = format!("{unique} compares keys, and {} has none", quoted(name));
            self.problems.bad_value(at.join("unique"), message).hint(mend);
        }
        self.expect_types(&spec.fields, |_| true, (&format!("{unique} drops records"), "whether 7 equals 007"), at);
    }
}

/// What is wrong with the square brackets in a transaction's own steps, and the mend.
fn misplaced_filter(
    path: &Path,
    is_stated: bool,
    has_parent: bool,
    has_types: bool,
) -> Option<(&'static str, &'static str)> {
    let outer = &path.steps[..path.steps.len().saturating_sub(usize::from(!path.and_below))];
    Some(if path.steps.iter().any(|step| step.filter.is_some() && step.test().is_none()) {
        ("positions are for fields", "remove the square brackets, or put the name in quotes")
    } else if !is_stated && path.tests().next().is_some() {
        ("a transaction's name takes no test", "state it as the path")
    } else if path.start_test.is_some() && (has_parent || path.and_below || !path.steps.is_empty()) {
        ("a dot takes a test only where it is the whole path", "put the test on a name")
    } else if !has_types && !outer.iter().filter_map(Step::test).all(Test::is_of_start_tag) {
        (
            "only the last step takes any test; the others can test an XML attribute, as in group[@kind=a]/item",
            "for X12 or EDIFACT, state the ⟦format⟧, and then any step can test its own segment",
        )
    } else {
        return None;
    })
}

/// The path of a transaction whose own steps start at the records of `parent`, if those are known at their start.
fn below(parent: &TransactionPlan, own: &Path, has_types: bool) -> Option<Path> {
    let mut path = parent.path.clone();
    let mut any_depth = std::mem::replace(&mut path.and_below, own.and_below);
    if parent.members {
        path.steps.push(Step { any_depth: std::mem::take(&mut any_depth), ..Step::of(Select::Any) });
    }
    if let Some(test) = &parent.test {
        let last = path.steps.last_mut().filter(|_| has_types || test.is_of_start_tag())?;
        last.filter = Some(Filter::Test(Box::new(test.clone())));
    }
    let first = path.steps.len();
    path.steps.extend_from_slice(&own.steps);
    match path.steps.get_mut(first) {
        Some(step) => step.any_depth |= any_depth,
        None => path.and_below |= any_depth,
    }
    Some(path)
}
