//! Turns a plan into a [`Program`].

use super::fields::{key_field, link_fields};
use super::route::RouteBuilder;
use super::{Field, Mode, Need, Program, Step, Transaction};
use crate::error::text::excerpt;
use crate::error::{Error, ErrorCode, Result};
use crate::format::Family;
use crate::format::csv::DELIMITERS;
use crate::job::path::{self, Path};
use crate::job::{Comments, Format, InputSettings, Plan, TransactionPlan};
use crate::key::NullTexts;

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
    is_linked: bool,
}

impl Program {
    pub fn new(plan: &Plan, format: Format, purpose: Purpose) -> Result<Self> {
        let (transactions, fields, steps, tests) = Default::default();
        let delimiters = plan.input.delimiter.map_or(DELIMITERS.to_vec(), |stated| vec![stated.byte()]);
        let program = Self {
            format,
            delimiters,
            transactions,
            fields,
            steps,
            tests,
            null_texts: NullTexts::new(&plan.input.null),
            moves_comments: plan.input.comments != Some(Comments::Stay),
            has_sections: false,
            has_followers: false,
            mode: Mode::InPlace,
            has_cuts: false,
            max_errors: None,
            keeps_dropped: false,
        };
        let mut compiler = Compiler { program, input: &plan.input, is_linked: plan.complex.is_some() };
        if let Some(complex) = &plan.complex {
            let transaction =
                compiler.transaction(&complex.transaction, link_fields(complex, &plan.input.null), false)?;
            compiler.extract(Mode::HandOver(transaction));
        }
        for transaction in &plan.transactions {
            let may_be_deeper = transaction.is_top_list() && format.family() != Family::Rows;
            let keys = transaction.keys.iter().map(|key| key_field(key, may_be_deeper));
            compiler.transaction(transaction, keys, false)?;
        }
        if compiler.has_row_types() {
            compiler.parents_of_row_types()?;
        }
        if purpose != Purpose::Sort {
            let is_top = purpose != Purpose::JoinOutermost && !compiler.has_row_types();
            let transaction = if is_top { compiler.ensure(&[], true)? } else { compiler.outermost() };
            expect_joinable(&compiler.program.transactions[transaction].plan, purpose)?;
            compiler.extract(if purpose == Purpose::ListTop {
                Mode::HandOver(transaction)
            } else {
                Mode::Join(transaction)
            });
        }
        compiler.program.steps.iter_mut().for_each(Step::finish);
        Ok(compiler.program)
    }
}

fn expect_joinable(plan: &TransactionPlan, purpose: Purpose) -> Result<()> {
    if !plan.members && !plan.sections {
        return Ok(());
    }
    let (name, setting) = (excerpt(&plan.name), if plan.members { "members" } else { "sections" });
    let (what, hint) = match purpose {
        Purpose::ListTop => ("give keys for another program to sort", "leave that out"),
        _ => ("be joined across inputs", "sort each input on its own"),
    };
    Err(Error::new(ErrorCode::InvalidCall, format!("{name} has ⟦{setting}⟧, so it cannot {what}")).with_hint(hint))
}

impl Compiler<'_> {
    fn has_row_types(&self) -> bool {
        let descriptor = self.program.format.descriptor();
        descriptor.has_row_types || (descriptor.family == Family::Rows && self.input.type_column.is_some())
    }

    fn extract(&mut self, mode: Mode) {
        mode.extracted().into_iter().for_each(|extracted| self.program.transactions[extracted].moves = true);
        self.program.mode = mode;
    }

    /// The transaction with the shortest path; of several, the first that the job sorts.
    fn outermost(&self) -> usize {
        let transactions = self.program.transactions.iter().enumerate();
        let shortest = transactions.min_by_key(|(_, transaction)| (transaction.steps.len(), !transaction.moves));
        shortest.map_or(0, |(index, _)| index)
    }

    /// Gives each step above a row type a transaction, which must find records if nothing else would show a misspelling.
    fn parents_of_row_types(&mut self) -> Result<()> {
        let path = |own: &Transaction| (own.plan.optional || !own.moves, own.plan.path.steps.clone());
        let mut paths: Vec<_> = self.program.transactions.iter().map(path).collect();
        // A parent that paths share is optional only if all of them are.
        paths.sort_by_key(|&(is_optional, _)| is_optional);
        // EDI passes over the segments that no path names. The other formats refuse such rows.
        let passes_over_rows = self.program.format.descriptor().has_row_types;
        for (is_optional, steps) in paths {
            for length in 1..steps.len() {
                let may_be_misspelt = passes_over_rows || steps[length - 1].test().is_some();
                self.ensure(&steps[..length], is_optional || !may_be_misspelt)?;
            }
        }
        Ok(())
    }

    /// The transaction with this path, which is added if the job has none.
    fn ensure(&mut self, steps: &[path::Step], optional: bool) -> Result<usize> {
        let is_it = |plan: &TransactionPlan| plan.path.steps == steps && !plan.path.and_below && !plan.members;
        if let Some(index) = self.program.transactions.iter().position(|known| is_it(&known.plan)) {
            return Ok(index);
        }
        let path = Path::of_steps(steps.to_vec());
        let (name, from_top) = (path.to_string(), steps.is_empty());
        self.transaction(&TransactionPlan { name, path, from_top, optional, ..Default::default() }, [], true)
    }

    fn transaction(
        &mut self,
        plan: &TransactionPlan,
        fields: impl IntoIterator<Item = Field>,
        is_implicit: bool,
    ) -> Result<usize> {
        let (index, first_test) = (self.program.transactions.len(), self.program.tests.len());
        let moves = !plan.keys.is_empty() || plan.limit.is_some();
        // A row type that is only named, such as a note, need not occur.
        let is_only_named = self.has_row_types() && !moves && !is_implicit;
        let need = if plan.optional || is_only_named { Need::Nothing } else { Need::Always };
        let namespaces = &self.input.namespaces;
        let mut builder =
            RouteBuilder { program: &mut self.program, namespaces, transaction: index, is_linked: self.is_linked };
        let (steps, test) = builder.records(plan, need)?;
        let first_field = builder.program.fields.len();
        let parts = builder.fields(fields.into_iter().collect(), plan.members);
        let followers = builder.followers(plan);

        let program = &mut self.program;
        let (fields, tests) = (first_field..program.fields.len(), first_test..program.tests.len());
        program.has_cuts |= plan.cuts();
        program.has_sections |= plan.sections;
        program.has_followers |= plan.has_followers();
        let plan = plan.clone();
        program.transactions.push(Transaction {
            plan,
            is_implicit,
            moves,
            steps,
            fields,
            parts,
            tests,
            test,
            followers,
        });
        Ok(index)
    }
}
