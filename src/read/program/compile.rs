//! Turns a plan into a [`Program`].

use std::ops::Range;
use std::sync::Arc;

use super::link_fields::link_fields;
use super::step::{Equals, NameTest};
use super::{Axis, ExtractedList, Field, Program, Step, Take, Target, Then, Transaction};
use crate::error::text::excerpt;
use crate::error::{Error, Result};
use crate::format::Family;
use crate::format::csv::DELIMITERS;
use crate::job::path::{self, Condition, Filter, Path, Select};
use crate::job::{Format, InputSettings, KeyPlan, Plan, TransactionPlan};
use crate::key::{Aggregate, Encoder, KeyType};

/// What a program is for. That of a Complex Sort always extracts its one list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Every list is ordered where it stands.
    Sort,
    /// The top list is joined across inputs.
    JoinTop,
    /// The list with the shortest path is joined across inputs.
    JoinOutermost,
    /// The records of the top list are handed over with their keys.
    ListTop,
}

struct Compiler<'a> {
    program: Program,
    input: &'a InputSettings,
}

impl Program {
    pub fn new(plan: &Plan, format: Format, purpose: Purpose) -> Result<Self> {
        let (transactions, fields, steps) = Default::default();
        let delimiters = plan.input.delimiter.map_or(DELIMITERS.to_vec(), |stated| vec![stated.byte()]);
        let program = Self {
            format,
            delimiters,
            transactions,
            fields,
            steps,
            extracted: None,
            has_cuts: false,
            max_errors: None,
            keeps_dropped: false,
        };
        let mut compiler = Compiler { program, input: &plan.input };
        if let Some(complex) = &plan.complex {
            let transaction =
                compiler.transaction(&complex.transaction, link_fields(complex, &plan.input.null), false)?;
            compiler.extract(ExtractedList { transaction, is_joined: false });
        }
        for transaction in &plan.transactions {
            let may_be_deeper = transaction.path.steps.is_empty() && format.family() != Family::Rows;
            let keys = transaction.keys.iter().map(|key| key_field(key, may_be_deeper));
            compiler.transaction(transaction, keys, false)?;
        }
        if compiler.has_row_types() {
            compiler.parents_of_row_types()?;
        }
        if purpose != Purpose::Sort {
            let is_top = purpose != Purpose::JoinOutermost && !compiler.has_row_types();
            let transaction = if is_top { compiler.ensure(&[])? } else { compiler.outermost() };
            compiler.extract(ExtractedList { transaction, is_joined: purpose != Purpose::ListTop });
        }
        Ok(compiler.program)
    }
}

pub(super) fn field(name: &str, path: &Path, encoder: Option<Arc<Encoder>>, if_absent: &'static str) -> Field {
    let (name, path) = (name.to_owned(), path.clone());
    let if_several = "add min, max, sum or count, or a position such as [1]";
    Field {
        name,
        path,
        optional: false,
        if_absent,
        if_several,
        encoder,
        take: Take::Value,
        slot: 0,
        steps: 0..0,
        spread: 0,
    }
}

pub(super) fn key_field(key: &KeyPlan, may_be_deeper: bool) -> Field {
    let if_absent = if may_be_deeper {
        "If the records lie deeper, put --at PATH before --by; if the field may be absent, mark the key optional"
    } else {
        "If it may be absent, mark the key optional"
    };
    Field { optional: key.optional, ..field(&key.name, &key.path, Some(key.encoder.clone()), if_absent) }
}

impl Compiler<'_> {
    fn has_row_types(&self) -> bool {
        let descriptor = self.program.format.descriptor();
        descriptor.has_row_types || (descriptor.family == Family::Rows && self.input.type_column.is_some())
    }

    fn is_json(&self) -> bool {
        matches!(self.program.format, Format::Json | Format::Jsonl)
    }

    fn extract(&mut self, extracted: ExtractedList) {
        self.program.transactions[extracted.transaction].moves = true;
        self.program.extracted = Some(extracted);
    }

    /// The transaction with the shortest path; of several, the first that the job sorts.
    fn outermost(&self) -> usize {
        let transactions = self.program.transactions.iter().enumerate();
        let shortest = transactions.min_by_key(|(_, transaction)| (transaction.steps.len(), !transaction.moves));
        shortest.map_or(0, |(index, _)| index)
    }

    fn parents_of_row_types(&mut self) -> Result<()> {
        for index in 0..self.program.transactions.len() {
            let steps = self.program.transactions[index].plan.path.steps.clone();
            for length in 1..steps.len() {
                self.ensure(&steps[..length])?;
            }
        }
        Ok(())
    }

    /// The transaction with this path, which is added if the job has none.
    fn ensure(&mut self, steps: &[path::Step]) -> Result<usize> {
        if let Some(index) = self.program.transactions.iter().position(|known| known.plan.path.steps == steps) {
            return Ok(index);
        }
        let path = Path::of_steps(steps.to_vec());
        let (name, from_top) = (path.to_string(), steps.is_empty());
        self.transaction(&TransactionPlan { name, path, from_top, optional: true, ..Default::default() }, [], true)
    }

    fn transaction(
        &mut self,
        plan: &TransactionPlan,
        fields: impl IntoIterator<Item = Field>,
        is_implicit: bool,
    ) -> Result<usize> {
        if plan.path.rooted && self.program.format != Format::Xml {
            let path = excerpt(plan.path.to_string());
            return Err(Error::data(format!(
                "the path {path} begins with /, which only XML allows; remove it, or write .// for any depth"
            )));
        }
        let (index, first) = (self.program.transactions.len(), self.program.steps.len());
        if self.is_json() || (self.program.format.family() == Family::Rows && plan.from_top) {
            self.program.steps.push(Step::new(Axis::Item, NameTest::Any));
        } else if plan.from_top {
            let top = |level| Step { uniform_level: Some(level), ..Step::new(Axis::Named, NameTest::Any) };
            self.program.steps.extend([top(0), top(1)]);
        }
        let steps = first..self.path(&plan.path.steps, Then::Record(index as u32)).end;
        let moves = !plan.keys.is_empty() || plan.limit.is_some();
        // A row type that is only named, such as a note, need not occur.
        self.require(steps.clone(), !plan.optional && (moves || !self.has_row_types()));

        let first_field = self.program.fields.len();
        fields.into_iter().enumerate().for_each(|(slot, field)| self.field(Field { slot, ..field }));
        let fields = first_field..self.program.fields.len();
        let transaction = Transaction { plan: plan.clone(), is_implicit, moves, steps, fields };
        self.program.has_cuts |= transaction.plan.cuts();
        self.program.transactions.push(transaction);
        Ok(index)
    }

    fn field(&mut self, mut field: Field) {
        field.take = match field.encoder.as_deref() {
            None => Take::Presence,
            Some(encoder) if encoder.spec().aggregate == Some(Aggregate::Count) => Take::Presence,
            Some(encoder) if encoder.key_type() == KeyType::Text && self.program.format == Format::Xml => Take::AllText,
            Some(_) => Take::Value,
        };
        let target = Target { field: self.program.fields.len() as u32, is_test: false };
        field.spread = self.program.steps.len();
        self.program.steps.push(Step { then: Then::Value(target), ..Step::new(Axis::Item, NameTest::Any) });
        if !field.path.steps.is_empty() {
            field.steps = self.path(&field.path.steps, Then::Value(target));
            self.require(field.steps.clone(), !field.optional);
            self.program.steps[field.steps.clone()].iter_mut().for_each(|step| step.is_of_field = true);
            // An element may count for its attributes, which a plain value does not show.
            if field.take != Take::Presence || self.is_json() {
                self.add_shortcut(field.steps.clone(), target);
            }
            self.add_tests(&field, Target { is_test: true, ..target });
        }
        self.program.fields.push(field);
    }

    fn add_tests(&mut self, field: &Field, target: Target) {
        let tested: Vec<_> = field.steps.clone().filter(|&step| self.program.steps[step].equals.is_some()).collect();
        let selects = field.path.steps.iter().filter_map(|step| step.test()?.field.only_select().cloned());
        for (step, select) in tested.into_iter().zip(selects) {
            let test = self.path(&[path::Step { any_depth: false, select, filter: None }], Then::Value(target));
            self.add_shortcut(test.clone(), target);
            self.program.steps[step].equals.iter_mut().for_each(|equals| equals.step = test.start);
        }
    }

    fn add_shortcut(&mut self, steps: Range<usize>, target: Target) {
        let steps = &mut self.program.steps[steps];
        let Some(named) = steps.iter().rposition(|step| step.axis != Axis::Item) else { return };
        if !steps[named..].iter().any(Step::has_filter) {
            steps[named].shortcut = Some(target);
        }
    }

    fn require(&mut self, steps: Range<usize>, is_required: bool) {
        for step in &mut self.program.steps[steps] {
            step.is_required = is_required && step.spelling.is_some();
        }
    }

    /// Appends the steps of a path, and makes the program's last step lead to `then`.
    fn path(&mut self, written: &[path::Step], then: Then) -> Range<usize> {
        let first = self.program.steps.len();
        for step in written {
            let spelling = Some(step.select.to_string());
            let mut last = Step { any_depth: step.any_depth, spelling: spelling.clone(), ..self.select(&step.select) };
            if self.is_json() && last.axis == Axis::Named {
                self.program.steps.push(last);
                last = Step {
                    spelling: spelling.filter(|_| step.filter.is_some()),
                    ..Step::new(Axis::Item, NameTest::Any)
                };
            }
            match &step.filter {
                Some(Filter::Position(position)) => last.position = last.position.or(Some(*position as u64)),
                Some(Filter::Test(test)) if let Condition::Equals(value) = &test.condition => {
                    last.equals = Some(Equals { step: 0, value: value.as_bytes().into() })
                }
                _ => {}
            }
            self.program.steps.push(last);
        }
        if let Some(last) = self.program.steps.last_mut() {
            last.then = then;
        }
        first..self.program.steps.len()
    }

    fn select(&self, select: &Select) -> Step {
        let is_xml = self.program.format == Format::Xml;
        match select {
            Select::Any | Select::Span(..) | Select::OwnName | Select::OwnPosition => {
                Step::new(Axis::Named, NameTest::Any)
            }
            Select::Index(index) => Step { position: Some(*index as u64), ..Step::new(Axis::Item, NameTest::Any) },
            Select::Name(name) if is_xml => Step::new(Axis::Named, NameTest::xml(name, &self.input.namespaces)),
            Select::Attribute(name) if is_xml => {
                Step::new(Axis::Attribute, NameTest::xml(name, &self.input.namespaces))
            }
            Select::Name(name) => Step::new(Axis::Named, NameTest::Exact(name.as_bytes().into())),
            // JSON that was converted from XML spells attributes so.
            Select::Attribute(name) => Step::new(Axis::Named, NameTest::Exact(format!("@{name}").as_bytes().into())),
        }
    }
}
