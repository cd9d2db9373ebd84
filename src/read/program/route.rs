//! Turns the paths of transactions, fields and tests into steps.

use std::ops::Range;

use indexmap::IndexMap;

use super::path_rules::PathRules;
use super::step::NameTest;
use super::{Axis, Expected, Need, Own, PathTest, Program, Route, Step, TagField, Take, Target, Then};
use crate::error::text::excerpt;
use crate::error::{Error, ErrorCode, Result};
use crate::format::Family;
use crate::job::TransactionPlan;
use crate::job::path::{self, Condition, Filter, Followers, Path, Select, Test};

/// Appends the steps and tests of one transaction to a program.
pub(super) struct RouteBuilder<'a> {
    pub program: &'a mut Program,
    pub namespaces: &'a IndexMap<String, String>,
    pub transaction: usize,
    /// It is the list of a Complex Sort, which has no followers.
    pub is_linked: bool,
}

/// What the values at the end of a path are for.
#[derive(Clone, Copy)]
pub(super) struct RouteEnd {
    pub target: Target,
    pub take: Take,
    pub need: Need,
    /// The field that it all serves, or `None` in the transaction's own test.
    pub field: Option<usize>,
}

impl RouteBuilder<'_> {
    fn family(&self) -> Family {
        self.program.format.family()
    }

    pub fn rules(&self) -> PathRules {
        PathRules::of(self.family())
    }

    /// The steps to a transaction's records, and the test that is decided only inside them.
    pub fn records(&mut self, plan: &TransactionPlan, need: Need) -> Result<(Range<usize>, Option<u32>)> {
        self.expect_fitting(plan)?;
        let (first, path) = (self.program.steps.len(), &plan.path);
        let is_all = path.and_below && path.steps.is_empty();
        let any = |axis| Step::new(axis, NameTest::Any);
        match self.family() {
            Family::Json => self.program.steps.push(any(Axis::Item)),
            Family::Rows if plan.from_top => self.program.steps.push(any(Axis::Item)),
            Family::Xml if is_all => self.program.steps.push(any(Axis::Named)),
            Family::Xml if plan.from_top => {
                self.program.steps.extend([0, 1].map(|level| Step { uniform_level: Some(level), ..any(Axis::Named) }));
            }
            Family::Xml | Family::Rows => {}
        }
        for step in &path.steps {
            let named = self.step(step);
            match (step.test(), self.family()) {
                (None, _) => {}
                (Some(test), Family::Xml | Family::Json) => self.add_tag_test(named, test, need),
                (Some(test), Family::Rows) => self.add_row_test(test, need),
            }
        }
        self.end_at_records(plan, need);
        let steps = first..self.program.steps.len();
        self.mark(steps.clone(), need, None);

        let named = steps.clone().rfind(|&step| self.program.steps[step].axis == Axis::Named);
        let late = match (&plan.test, named) {
            (Some(test), _) if self.rules().is_matched_by_scanner => {
                self.add_row_test(test, need);
                None
            }
            (Some(test), Some(named)) if self.is_known_at_start(test) => {
                self.add_tag_test(named, test, need);
                None
            }
            (test, _) => test.as_ref().map(|test| self.test(test, plan.members, None, need)),
        };
        Ok((steps, late))
    }

    pub fn followers(&self, plan: &TransactionPlan) -> Vec<NameTest> {
        match &plan.with {
            Some(Followers::Any) => vec![NameTest::Any],
            Some(Followers::Named(names)) => {
                names.iter().map(|name| self.select(&Select::Name(name.clone())).name).collect()
            }
            Some(Followers::None) | None => Vec::new(),
        }
    }

    fn expect_fitting(&self, plan: &TransactionPlan) -> Result<()> {
        let (path, title) = (excerpt(plan.path.to_string()), self.program.format.descriptor().title);
        if plan.path.rooted && !self.rules().has_root {
            let error =
                Error::new(ErrorCode::PathNotFound, format!("the path {path} begins with /, which only XML allows"));
            return Err(error.with_hint("remove it, or write .// for any depth"));
        }
        if plan.members && !self.rules().has_members {
            let error = Error::new(ErrorCode::InvalidJob, format!("⟦members⟧ is for JSON, and this is {title}"));
            let has_elements = self.rules().has_elements;
            let hint = if has_elements { "end the path in /* and sort by #name instead" } else { "remove it" };
            return Err(error.with_hint(hint));
        }
        let mut outer_tests = plan.path.tests().filter(|_| self.rules().has_members);
        if let Some(test) = outer_tests.find(|test| !self.is_known_at_start(test)) {
            let message =
                format!("in {title}, only the last step of {path} can have the test {}", excerpt(test.to_string()));
            return Err(Error::new(ErrorCode::InvalidJob, message).with_hint("remove the test"));
        }
        Ok(())
    }

    /// Makes the path so far choose records, with what `//` at its end and `members` add.
    fn end_at_records(&mut self, plan: &TransactionPlan, need: Need) {
        let (rules, is_below) = (self.rules(), plan.path.and_below);
        let mut record = Step::new(if rules.has_members { Axis::Item } else { Axis::Named }, NameTest::Any);
        record.then = Then::Record(self.transaction as u32);
        record.watches_siblings = plan.sections || plan.has_followers();
        record.may_alternate = rules.has_elements && plan.with.is_none() && !self.is_linked;
        let Some(last) = self.program.steps.last_mut() else { return };
        let expect = |last: &mut Step, expected| {
            if need != Need::Nothing && !is_below {
                (last.expects, last.spelling) = (Some(expected), Some(Select::Any.to_string()));
            }
        };
        if plan.members {
            expect(last, Expected::Object);
            let is_name = |key: &crate::job::KeyPlan| key.path.only_select() == Some(&Select::OwnName);
            record.needs_only_name = matches!(&plan.keys[..], [key] if is_name(key)) && plan.test.is_none();
            return self.program.steps.push(Step { axis: Axis::Named, any_depth: is_below, ..record });
        }
        let ends_in_any = plan.path.steps.last().is_some_and(|step| step.select == Select::Any);
        if rules.has_members && ends_in_any && (!plan.keys.is_empty() || plan.cuts()) {
            expect(last, Expected::Array);
        }
        // The root of XML is no list, so `//` alone starts below it.
        if !(is_below && rules.has_root && plan.path.steps.is_empty()) {
            (last.then, last.may_alternate, last.goes_below) = (record.then, record.may_alternate, is_below);
            last.watches_siblings |= record.watches_siblings;
        }
        if is_below {
            self.program.steps.push(Step { any_depth: true, ..record });
        }
    }

    /// Whether the name and the attributes of a node decide a test.
    fn is_known_at_start(&self, test: &Test) -> bool {
        match self.family() {
            Family::Xml => test.is_of_start_tag(),
            Family::Json | Family::Rows => is_of_name(test),
        }
    }

    fn add_tag_test(&mut self, step: usize, test: &Test, need: Need) {
        let tag_field = |path: &Path| match path.only_select() {
            Some(Select::Attribute(name)) => TagField::Attribute(NameTest::xml(name, self.namespaces)),
            _ => TagField::Name,
        };
        let in_tag = test.field.alternatives().iter().map(tag_field).collect();
        self.program.tests.push(PathTest { in_tag, ..self.new_test(test, None, need) });
        let step = &mut self.program.steps[step];
        (step.tag_test, step.watches_siblings) = (Some(self.program.tests.len() as u32 - 1), true);
    }

    /// The scanner of rows decides a test itself, and needs this one only to note whether anything passes.
    fn add_row_test(&mut self, test: &Test, need: Need) {
        self.program.tests.push(self.new_test(test, None, need));
    }

    /// The way from a record or a tested node to values. `is_member` says that this node is a JSON member.
    pub fn route(&mut self, path: &Path, is_member: bool, destination: RouteEnd) -> Route {
        if self.rules().is_matched_by_scanner {
            let first = self.program.steps.len();
            path.steps.iter().for_each(|step| _ = self.step(step));
            let steps = first..self.program.steps.len();
            self.mark(steps.clone(), destination.need, Some(destination.target));
            for test in path.tests() {
                self.program.tests.push(self.new_test(test, Some(destination), destination.need));
            }
            return Route { steps, ..Route::default() };
        }
        let test = path.start_test.as_ref().map(|test| self.test(test, is_member, Some(destination), destination.need));
        let own = match path.steps.first().map(|step| &step.select) {
            _ if destination.take == Take::Mark => Own::Mark,
            Some(Select::OwnName) => Own::Name,
            Some(Select::OwnPosition) => Own::Position,
            None if !is_member => Own::Value,
            first => {
                let takes_items = matches!(first, Some(Select::Index(_)));
                let steps = self.steps_to_value(&path.steps, is_member && !takes_items, destination);
                return Route { test, steps, own: None };
            }
        };
        Route { test, steps: 0..0, own: Some(own) }
    }

    fn steps_to_value(&mut self, written: &[path::Step], enters_member: bool, destination: RouteEnd) -> Range<usize> {
        let first = self.program.steps.len();
        if enters_member {
            self.program.steps.push(Step::new(Axis::Item, NameTest::Any));
        }
        let mut tested = Vec::new();
        for step in written {
            let (named, last) = (self.step(step), self.program.steps.len() - 1);
            tested.extend(step.test().map(|test| (if is_of_name(test) { named } else { last }, test)));
        }
        let steps = first..self.program.steps.len();
        self.program.steps[steps.end - 1].then = Then::Value(destination.target);
        self.mark(steps.clone(), destination.need, Some(destination.target));
        // The steps of a path must stand together, so those of its tests come after them.
        for (step, test) in tested {
            self.program.steps[step].test = Some(self.test(test, false, Some(destination), destination.need));
        }
        self.add_shortcut(steps.clone(), destination);
        steps
    }

    fn add_shortcut(&mut self, steps: Range<usize>, destination: RouteEnd) {
        let has_elements = self.rules().has_elements;
        let steps = &mut self.program.steps[steps];
        let Some(named) = steps.iter().rposition(|step| step.axis != Axis::Item) else { return };
        // An element may count for its attributes, which a plain value does not show.
        let needs_attributes = has_elements && destination.take == Take::Presence && steps[named].axis == Axis::Named;
        if !needs_attributes && !steps[named..].iter().any(Step::has_filter) {
            steps[named].shortcut = Some(destination.target);
        }
    }

    /// Adds a test that is decided inside the tested node, and guards the values on their way to `guarded`.
    fn test(&mut self, test: &Test, is_member: bool, guarded: Option<RouteEnd>, need: Need) -> u32 {
        let (index, alternatives) = (self.program.tests.len(), test.field.alternatives());
        self.program.tests.push(self.new_test(test, guarded, need));
        let need = if alternatives.len() > 1 { need.of_alternative() } else { need };
        let (take, field) = (self.program.tests[index].take(), self.program.tests[index].field);
        for (alternative, path) in (0..).zip(&alternatives) {
            let target = Target::Test { test: index as u32, alternative };
            let route = self.route(path, is_member, RouteEnd { target, take, need, field });
            self.program.tests[index].routes.push(route);
        }
        index as u32
    }

    fn new_test(&self, test: &Test, guarded: Option<RouteEnd>, need: Need) -> PathTest {
        PathTest {
            written: test.clone(),
            routes: Vec::new(),
            in_tag: Vec::new(),
            field: guarded.and_then(|destination| destination.field),
            guards: guarded.map(|destination| destination.target),
            need,
        }
    }

    fn mark(&mut self, steps: Range<usize>, need: Need, feeds: Option<Target>) {
        for step in &mut self.program.steps[steps] {
            (step.need, step.feeds) = (if step.spelling.is_some() { need } else { Need::Nothing }, feeds);
        }
    }

    /// Appends what one written step becomes, without its test. Returns the step that has the name.
    fn step(&mut self, written: &path::Step) -> usize {
        let (named, spelling) = (self.program.steps.len(), Some(written.select.to_string()));
        let mut last =
            Step { any_depth: written.any_depth, spelling: spelling.clone(), ..self.select(&written.select) };
        let position = written.filter.as_ref().filter(|filter| !matches!(filter, Filter::Test(_)));
        if self.rules().has_members && last.axis == Axis::Named {
            self.program.steps.push(last);
            last = Step { spelling: position.and(spelling), ..Step::new(Axis::Item, NameTest::Any) };
        }
        match position.filter(|_| last.position.is_none()) {
            Some(&Filter::Position(position)) => last.position = Some(position as u64),
            Some(&Filter::FromEnd(position)) => last.from_end = Some(position as u64),
            _ => {}
        }
        self.program.steps.push(last);
        named
    }

    fn select(&self, select: &Select) -> Step {
        let has_elements = self.rules().has_elements;
        let exact = |name: &str| Step::new(Axis::Named, NameTest::Exact(name.as_bytes().into()));
        match select {
            Select::Any => Step::new(Axis::Named, NameTest::Any),
            Select::Index(index) => Step { position: Some(*index as u64), ..Step::new(Axis::Item, NameTest::Any) },
            Select::Name(name) if has_elements => Step::new(Axis::Named, NameTest::xml(name, self.namespaces)),
            Select::Attribute(name) if has_elements => Step::new(Axis::Attribute, NameTest::xml(name, self.namespaces)),
            Select::Name(name) => exact(name),
            // JSON that was converted from XML spells attributes so.
            Select::Attribute(name) => exact(&format!("@{name}")),
            // Only fixed width has such fields, so here they are reported as missing.
            Select::Span(..) | Select::OwnName | Select::OwnPosition => Step::new(Axis::Named, NameTest::Nothing),
        }
    }
}

fn is_of_name(test: &Test) -> bool {
    test.field.only_select() == Some(&Select::OwnName)
}

impl PathTest {
    /// What its field makes of a node that has children.
    #[inline]
    pub fn take(&self) -> Take {
        if self.written.condition == Condition::NotNull { Take::Presence } else { Take::Value }
    }
}
