//! What a program needs in order to send bad or dropped records to outputs of their own.

use super::{Program, Purpose};
use crate::error::text::{excerpt, quoted};
use crate::error::{Error, ErrorCode, Result};
use crate::format::{Family, Format};
use crate::job::path::{Select, Step};
use crate::job::{Plan, TransactionPlan};

/// Which of the records that are not kept have an output.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Asides {
    /// How many bad records may be set aside. With `None`, the first stops the run.
    pub max_errors: Option<u64>,
    pub keeps_dropped: bool,
}

impl Asides {
    pub fn any(self) -> bool {
        self.max_errors.is_some() || self.keeps_dropped
    }
}

impl Program {
    /// As [`Self::new`]. If the input `has_top_list`, the records of that are the outermost, named or not.
    pub fn with_asides(
        plan: &Plan,
        format: Format,
        purpose: Purpose,
        asides: Asides,
        has_top_list: bool,
    ) -> Result<Self> {
        if !asides.any() {
            return Self::new(plan, format, purpose);
        }
        let setting = if asides.max_errors.is_some() { "⟦errors⟧" } else { "⟦dropped⟧" };
        if format.descriptor().has_control_counts {
            let message = format!("{setting} would falsify the control counts of {}", format.descriptor().title);
            return Err(Error::new(ErrorCode::InvalidCall, message).with_hint("remove it"));
        }
        let mut plan = plan.clone();
        if has_top_list
            && plan.input.type_column.is_none()
            && !plan.transactions.iter().any(TransactionPlan::is_top_list)
        {
            plan.transactions.push(TransactionPlan { name: ".".to_owned(), from_top: true, ..Default::default() });
        }
        let mut program = Self::new(&plan, format, purpose)?;
        (program.max_errors, program.keeps_dropped) = (asides.max_errors, asides.keeps_dropped);
        let (moves, conflict) = (program.outermost_move(), program.first_conflict(setting));
        program.transactions.iter_mut().zip(moves).for_each(|(transaction, moves)| transaction.moves = moves);
        conflict.map_or(Ok(program), Err)
    }

    /// Whether the outermost records go to several outputs, and are not those of one extracted list.
    #[inline]
    pub fn splits(&self) -> bool {
        self.mode.extracted().is_none() && (self.max_errors.is_some() || self.keeps_dropped)
    }

    /// For each transaction, whether its records may leave their places. Any outermost record may, but the XML root.
    fn outermost_move(&self) -> Vec<bool> {
        let is_inner = |inner| self.lists().any(|outer| self.lies_in(inner, outer, Certainty::Always));
        let moves = self.transactions.iter().map(|transaction| match &transaction.plan {
            plan if self.is_xml_root(plan) => false,
            plan => transaction.moves || (self.mode.extracted().is_none() && !is_inner(plan)),
        });
        moves.collect()
    }

    /// Why some record could end up in none of the outputs, or in several.
    fn first_conflict(&self, setting: &str) -> Option<Error> {
        let refuse = |message: String, hint: &str| Some(Error::new(ErrorCode::InvalidCall, message).with_hint(hint));
        let joined = self.mode.extracted().map(|extracted| &self.transactions[extracted].plan);
        for (transaction, inner) in self.transactions.iter().map(|transaction| (transaction, &transaction.plan)) {
            let (name, outers) =
                (excerpt(&inner.name), || self.lists().filter(|outer| self.lies_in(inner, outer, Certainty::Perhaps)));
            if self.keeps_dropped && inner.cuts() && outers().next().is_some() {
                let message =
                    format!("⟦dropped⟧ takes outermost records, but the job cuts {name}, which lies inside others");
                return refuse(message, "cut that list in a run of its own");
            }
            let is_outermost =
                |outer: &TransactionPlan| !self.lists().any(|other| self.lies_in(outer, other, Certainty::Always));
            let may_fail = |outer: &&TransactionPlan| outer.test.as_ref().is_some_and(|test| !test.is_of_start_tag());
            if let Some(outer) = outers().filter(may_fail).find(|outer| is_outermost(outer)) {
                let message =
                    format!("with {setting}, {name} cannot lie in what may fail the test of {}", quoted(&outer.name));
                return refuse(message, "sort the inner lists in a run of their own");
            }
            let is_beside = |joined: &TransactionPlan| {
                !std::ptr::eq(joined, inner) && !self.lies_in(inner, joined, Certainty::Always)
            };
            if transaction.moves && joined.is_some_and(is_beside) {
                let message =
                    format!("with {setting} and several inputs, {name} must lie inside the list that is joined");
                return refuse(message, "sort it in a run of its own");
            }
        }
        None
    }

    /// The transactions whose records could be outermost.
    fn lists(&self) -> impl Iterator<Item = &TransactionPlan> {
        self.transactions.iter().map(|transaction| &transaction.plan).filter(|plan| !self.is_xml_root(plan))
    }

    fn is_xml_root(&self, plan: &TransactionPlan) -> bool {
        let is_one_step = matches!(&plan.path.steps[..], [step] if !step.any_depth) && !plan.path.and_below;
        self.format.family() == Family::Xml && is_one_step && !plan.from_top
    }

    /// Whether records of `inner` lie in records of `outer`, as far as their paths show.
    fn lies_in(&self, inner: &TransactionPlan, outer: &TransactionPlan, certainty: Certainty) -> bool {
        let (inner_steps, outer_steps) = (self.whole_path(inner), self.whole_path(outer));
        let is_longer = inner_steps.len() > outer_steps.len();
        let mut pairs = inner_steps.iter().zip(&outer_steps);
        let is_deep = |plan: &TransactionPlan| plan.path.and_below || plan.path.steps.iter().any(|step| step.any_depth);
        if outer.is_top_list() && self.format.family() != Family::Xml {
            return !inner.is_top_list();
        }
        match certainty {
            Certainty::Always => is_longer && outer.test.is_none() && pairs.all(|(own, other)| own == other),
            Certainty::Perhaps => {
                let may_meet = |(own, other): (&Step, &Step)| {
                    own.select == other.select || [&own.select, &other.select].contains(&&Select::Any)
                };
                is_deep(inner) || is_deep(outer) || (is_longer && pairs.all(may_meet))
            }
        }
    }

    /// The steps to a record, with one for each level that the path only implies.
    fn whole_path(&self, plan: &TransactionPlan) -> Vec<Step> {
        let any = |count| std::iter::repeat_n(Step::of(Select::Any), count);
        let above = if plan.from_top && self.format.family() == Family::Xml { 2 } else { 0 };
        any(above).chain(plan.path.steps.iter().cloned()).chain(any(plan.members.into())).collect()
    }
}

#[derive(Clone, Copy)]
enum Certainty {
    Always,
    Perhaps,
}
