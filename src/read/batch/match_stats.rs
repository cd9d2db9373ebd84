//! What each step of each path has met, from which misspellings are told from empty batches.

use indexmap::IndexSet;

use crate::read::program::Program;

/// The most names that one step remembers, and the most bytes of each.
const MOST_NAMES: usize = 512;
const LONGEST_NAME: usize = 256;

#[derive(Clone, Default)]
pub(crate) struct StepStats {
    pub has_chosen: bool,
    /// Some parent that it looked into was not empty.
    pub had_choice: bool,
    /// The first names that it passed over.
    pub names: IndexSet<Vec<u8>, foldhash::fast::RandomState>,
}

impl StepStats {
    pub fn note(&mut self, name: &[u8]) {
        let name = &name[..name.len().min(LONGEST_NAME)];
        if self.names.len() < MOST_NAMES && !self.names.contains(name) {
            self.names.insert(name.to_vec());
        }
    }
}

#[derive(Clone)]
pub(crate) struct MatchStats {
    pub steps: Vec<StepStats>,
    /// For each field, whether some record has it.
    pub fields: Vec<bool>,
    /// The required steps that have chosen nothing yet.
    waiting: usize,
}

impl MatchStats {
    pub fn new(program: &Program) -> Self {
        Self {
            steps: vec![StepStats::default(); program.steps.len()],
            fields: vec![false; program.fields.len()],
            waiting: program.steps.iter().filter(|step| step.is_required).count(),
        }
    }

    /// Whether names are still worth noting.
    #[inline(always)]
    pub fn is_waiting(&self) -> bool {
        self.waiting > 0
    }

    #[inline(always)]
    pub fn choose(&mut self, program: &Program, step: usize) {
        if !self.steps[step].has_chosen {
            self.steps[step].has_chosen = true;
            self.waiting -= usize::from(program.steps[step].is_required);
        }
    }

    /// The step_stats of a step that is required and has chosen nothing yet.
    pub fn of_waiting(&mut self, program: &Program, step: usize) -> Option<&mut StepStats> {
        Some(&mut self.steps[step]).filter(|step_stats| !step_stats.has_chosen && program.steps[step].is_required)
    }

    /// Adds what was seen later in the input. In return `later` is rid of its names, and of waiting for steps that
    /// only an earlier batch could show, such as the root's.
    pub fn absorb(&mut self, program: &Program, later: &mut Self) {
        for step in 0..self.steps.len() {
            if self.steps[step].has_chosen || later.steps[step].has_chosen {
                self.choose(program, step);
                later.choose(program, step);
            }
            let (own, other) = (&mut self.steps[step], &mut later.steps[step]);
            own.had_choice |= other.had_choice;
            other.names.drain(..).for_each(|name| own.note(&name));
        }
        self.fields.iter_mut().zip(&later.fields).for_each(|(own, other)| *own |= other);
    }
}
