//! The tree of row types that a job names. Rows without types are one type with an empty name.

use super::selector::{Keep, Selectors};
use super::type_name::{RowName, TypeName};
use crate::error::text::excerpt;
use crate::error::{Error, ErrorCode, Result};
use crate::job::path::{Filter, Followers, Select, Test};
use crate::read::program::Program;

/// The type that stands for the input itself.
pub(super) const ROOT: usize = 0;

const IF_TESTED_COLUMN_IS_ABSENT: &str = "test a column that the file has";

/// A transaction that the rows of a type may be records of.
#[derive(Debug)]
pub(super) struct Candidate {
    pub transaction: usize,
    /// The tests that the row and those above it must pass: for each a type, and a bit among that type's tests.
    pub conditions: Vec<(usize, u64)>,
    /// Its own test, if that looks at later rows.
    pub late_test: Option<usize>,
}

impl Candidate {
    /// Whether the job sorts or cuts its lists.
    pub fn is_changed(&self, program: &Program) -> bool {
        let plan = &program.transactions[self.transaction].plan;
        !plan.keys.is_empty() || plan.cuts()
    }
}

#[derive(Debug, Default)]
pub(super) struct RowType {
    pub name: TypeName,
    pub parent: usize,
    pub children: Vec<usize>,
    /// Those that the job sorts or cuts come first, and then the others that it names.
    pub candidates: Vec<Candidate>,
    /// The job sorts or cuts several candidates, so no row may be a record of two.
    pub has_rivals: bool,
    /// The tests that tell its records from other rows.
    pub tests: Vec<usize>,
    /// The index of each of those among the program's tests.
    pub program_tests: Vec<usize>,
    /// The types that move with its records, apart from those that a test may make records.
    pub followers: Vec<TypeName>,
    /// Later rows may belong to a row of this type.
    pub stays_open: bool,
    /// Blank rows part the lists of its children.
    pub has_sections: bool,
    /// If it or a type below it is sorted: the types that a row of it takes only while one of its details is open.
    pub captured: Vec<TypeName>,
}

#[derive(Debug)]
pub(super) struct RowTypes(pub Vec<RowType>);

impl std::ops::Index<usize> for RowTypes {
    type Output = RowType;

    #[inline(always)]
    fn index(&self, index: usize) -> &RowType {
        &self.0[index]
    }
}

impl RowTypes {
    pub fn new() -> Self {
        Self(vec![RowType::default()])
    }

    #[inline(always)]
    pub fn child(&self, parent: usize, name: RowName<'_>) -> Option<usize> {
        self[parent].children.iter().copied().find(|&child| self[child].name.is(name))
    }

    pub fn ensure(&mut self, parent: usize, name: &[u8]) -> usize {
        self.child(parent, TypeName::new(name)).unwrap_or_else(|| {
            let index = self.0.len();
            self.0.push(RowType { name: TypeName::new(name.to_vec()), parent, ..RowType::default() });
            self.0[parent].children.push(index);
            self.0[parent].stays_open = true;
            index
        })
    }

    /// Whether a path has this type, at any level.
    pub fn is_in_a_path(&self, name: &[u8]) -> bool {
        self.0[1..].iter().any(|own| *own.name == *name)
    }

    /// Whether a path has this type, or it is a follower.
    pub fn is_named(&self, name: &[u8]) -> bool {
        self.is_in_a_path(name) || self.0.iter().any(|own| TypeName::new(name).is_among(&own.followers))
    }

    /// The path of a type, as a job would write it.
    pub fn path(&self, row_type: usize) -> String {
        let name = excerpt(&self[row_type].name);
        if self[row_type].parent == ROOT { name } else { format!("{}/{name}", self.path(self[row_type].parent)) }
    }

    /// Enters a transaction, and returns its type.
    pub fn place(&mut self, program: &Program, transaction: usize, selectors: &mut Selectors) -> Result<usize> {
        let plan = &program.transactions[transaction].plan;
        let refuse = |what: &str| {
            let problem = format!("the path {} {what}", excerpt(plan.path.to_string()));
            Error::new(ErrorCode::PathNotFound, problem)
        };
        let if_absent = (!plan.optional).then_some(IF_TESTED_COLUMN_IS_ABSENT);
        let (mut own, mut conditions) = (ROOT, Vec::new());
        let mut program_tests = program.transactions[transaction].tests.clone();
        // Returns a test that the row alone does not decide.
        let mut require = |types: &mut Self, own: usize, test: &Test| {
            let (test, tests) = (selectors.add_test(test, if_absent)?, &mut types.0[own].tests);
            if !selectors.tests[test].is_local {
                return Ok(Some(test));
            }
            let bit = 1u64.checked_shl(tests.len() as u32);
            conditions.push((own, bit.ok_or_else(|| Error::job("one row type is past the limit of 64 tests"))?));
            tests.push(test);
            types.0[own].program_tests.extend(program_tests.next());
            Ok::<_, Error>(None)
        };
        for step in &plan.path.steps {
            let (Select::Name(name), false) = (&step.select, step.any_depth) else {
                return Err(refuse("is not made of row types").with_hint("name each type, from the outermost"));
            };
            own = self.ensure(own, name.trim().as_bytes());
            match &step.filter {
                None => {}
                Some(Filter::Test(test)) if require(self, own, test)?.is_none() => {}
                Some(_) => return Err(refuse("chooses a parent by more than the cells of its own row")),
            }
        }
        if own == ROOT {
            own = self.ensure(ROOT, b"");
        }
        let late_test = plan.test.as_ref().map(|test| require(self, own, test)).transpose()?.flatten();
        if late_test.is_some() && plan.with == Some(Followers::Any) {
            return Err(Error::job("with ⟦with *⟧, a path's test can only look at the cells of its own row"));
        }
        let RowType { candidates, has_rivals, .. } = &mut self.0[own];
        candidates.push(Candidate { transaction, conditions, late_test });
        candidates.sort_by_key(|own| (!own.is_changed(program), program.transactions[own.transaction].is_implicit));
        *has_rivals = candidates.get(1).is_some_and(|second| second.is_changed(program));
        Ok(own)
    }

    /// Enters what `with` and `sections` say of the transaction of `own`, once all paths are placed.
    pub fn add_list_settings(&mut self, program: &Program, transaction: usize, own: usize) -> Result<()> {
        let (plan, parent) = (&program.transactions[transaction].plan, self[own].parent);
        self.0[own].stays_open |= matches!(plan.with, Some(Followers::Any | Followers::Named(_)));
        if let Some(Followers::Named(names)) = &plan.with {
            for name in names.iter().map(|name| name.trim().as_bytes()) {
                if self
                    .child(parent, TypeName::new(name))
                    .is_none_or(|sibling| sibling != own && self[sibling].tests.is_empty())
                {
                    self.0[own].followers.push(TypeName::new(name.to_vec()));
                }
            }
        }
        self.0[parent].has_sections |= plan.sections;
        let siblings = self[parent].children.iter().flat_map(|&sibling| &self[sibling].candidates);
        let mut siblings = siblings.map(|candidate| &program.transactions[candidate.transaction]);
        match siblings.find(|sibling| plan.sections && sibling.moves && !sibling.plan.sections) {
            None => Ok(()),
            Some(other) => {
                let (own, other) = (excerpt(&plan.name), excerpt(&other.plan.name));
                Err(Error::job(format!("blank rows would part the list {other} as they part {own}"))
                    .with_hint("give both ⟦sections⟧, or neither"))
            }
        }
    }

    /// Takes the types that a field of `own` reaches into for its details, unless the job places them itself.
    pub fn add_reached(&mut self, mut own: usize, selector: usize, selectors: &Selectors) {
        let reach = |types: &mut Self, own, test: usize| {
            selectors.tests[test].alternatives.iter().for_each(|&inner| types.add_reached(own, inner, selectors));
        };
        let selector = &selectors.all[selector];
        selector.start_test.into_iter().for_each(|test| reach(self, own, test));
        for step in &selector.rows {
            match step.name.as_ref().filter(|_| !step.any_depth) {
                Some(name) if self.child(own, TypeName::new(name)).is_some() || !self.is_named(name) => {
                    own = self.ensure(own, name)
                }
                _ => return,
            }
            if let Keep::Passing(test) = step.keep {
                reach(self, own, test);
            }
        }
    }

    /// Finds, for each type, the rows that a sort could put under one of its details.
    pub fn find_captured(&mut self, program: &Program) {
        // A parent comes before its children, so this goes from the inside out.
        let mut moves = vec![false; self.0.len()];
        let mut below = vec![Vec::new(); self.0.len()];
        for own in (1..self.0.len()).rev() {
            let RowType { name, parent, candidates, followers, .. } = &self[own];
            moves[own] |= candidates.iter().any(|candidate| program.transactions[candidate.transaction].moves);
            moves[*parent] |= moves[own];
            let names = std::mem::take(&mut below[own]);
            below[*parent].extend(names.iter().chain(followers).chain([name]).cloned());
            self.0[own].captured = if moves[own] { names } else { Vec::new() };
        }
    }
}
