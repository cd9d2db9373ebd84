//! What each step and test of each path has met, from which misspellings are told from empty batches.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::read::program::{Need, Program};

/// The most names that one step remembers and that all do, and the most bytes of each.
const MOST_NAMES: usize = 512;
const MOST_NAMES_IN_ALL: usize = 8192;
const LONGEST_NAME: usize = 256;

/// After this many children, names are no longer noted for alternatives, which may rightly never occur.
const MOST_SHOWN_TO_ALTERNATIVES: u32 = 20_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct StepStats {
    pub has_chosen: bool,
    /// Some parent that it looked into was not empty.
    pub had_choice: bool,
    /// It found a value of another shape than it expects.
    pub had_other_shape: bool,
    /// The first names that it passed over.
    pub names: NotedNames,
    most_names: usize,
}

pub(crate) type NotedNames = IndexSet<Vec<u8>, foldhash::fast::RandomState>;

impl StepStats {
    pub fn note(&mut self, name: &[u8]) {
        note(&mut self.names, name, self.most_names);
    }
}

fn note(names: &mut NotedNames, name: &[u8], most: usize) {
    let name = &name[..name.len().min(LONGEST_NAME)];
    if names.len() < most && !names.contains(name) {
        names.insert(name.to_vec());
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct TestStats {
    pub was_tried: bool,
    /// Some tested node has its field.
    pub had_value: bool,
    pub has_passed: bool,
    /// The attributes that a test of a start tag passed over.
    pub names: NotedNames,
}

impl TestStats {
    pub fn note(&mut self, name: &[u8]) {
        note(&mut self.names, name, MOST_NAMES / 8);
    }

    /// Notes that a row was tested. Whether it has the test's field is not kept.
    pub fn note_row(&mut self, has_passed: bool) {
        (self.was_tried, self.had_value) = (true, true);
        self.has_passed |= has_passed;
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct MatchStats {
    pub steps: Vec<StepStats>,
    pub tests: Vec<TestStats>,
    /// For each field, whether some record has it.
    pub fields: Vec<bool>,
    /// For the first field of each key with alternatives, whether some record has none of them.
    pub lacked: Vec<bool>,
    /// The steps that are needed and have chosen nothing yet.
    waiting: usize,
    shown: u32,
}

impl MatchStats {
    pub fn new(program: &Program) -> Self {
        let waiting = program.steps.iter().filter(|step| step.need != Need::Nothing).count();
        let most_names = (MOST_NAMES_IN_ALL / waiting.max(1)).clamp(2, MOST_NAMES);
        Self {
            steps: vec![StepStats { most_names, ..StepStats::default() }; program.steps.len()],
            tests: vec![TestStats::default(); program.tests.len()],
            fields: vec![false; program.fields.len()],
            lacked: vec![false; program.fields.len()],
            waiting,
            shown: 0,
        }
    }

    /// Whether names are still worth noting.
    #[inline(always)]
    pub fn is_waiting(&self) -> bool {
        self.waiting > 0
    }

    fn waits_for(&self, program: &Program, step: usize) -> bool {
        !self.steps[step].has_chosen
            && match program.steps[step].need {
                Need::Nothing => false,
                Need::Alternative => self.shown < MOST_SHOWN_TO_ALTERNATIVES,
                Need::Always => true,
            }
    }

    #[inline(always)]
    pub fn choose(&mut self, program: &Program, step: usize) {
        if !self.steps[step].has_chosen {
            self.waiting -= usize::from(self.waits_for(program, step));
            self.steps[step].has_chosen = true;
        }
    }

    /// Counts a child that is shown to the waiting steps.
    pub fn count_shown(&mut self, program: &Program) {
        self.shown = self.shown.saturating_add(1);
        if self.shown == MOST_SHOWN_TO_ALTERNATIVES {
            self.waiting = (0..self.steps.len()).filter(|&step| self.waits_for(program, step)).count();
        }
    }

    /// The statistics of a step that is needed and has chosen nothing yet.
    pub fn of_waiting(&mut self, program: &Program, step: usize) -> Option<&mut StepStats> {
        self.waits_for(program, step).then(|| &mut self.steps[step])
    }

    /// Adds what was seen later in the input, and takes its names away.
    ///
    /// `later` also learns which steps have chosen before. Otherwise it would wait for ever for a step such as the
    /// root's, which only the first batch sees.
    pub fn absorb(&mut self, program: &Program, later: &mut Self) {
        for step in 0..self.steps.len() {
            if self.steps[step].has_chosen || later.steps[step].has_chosen {
                self.choose(program, step);
                later.choose(program, step);
            }
        }
        self.merge(later);
    }

    /// Adds what was seen in other data, and takes its names away. It does not count the steps that still wait.
    pub fn merge(&mut self, later: &mut Self) {
        for (own, other) in self.steps.iter_mut().zip(&mut later.steps) {
            own.has_chosen |= other.has_chosen;
            own.had_choice |= other.had_choice;
            own.had_other_shape |= other.had_other_shape;
            other.names.drain(..).for_each(|name| own.note(&name));
        }
        for (own, other) in self.tests.iter_mut().zip(&mut later.tests) {
            own.was_tried |= other.was_tried;
            own.had_value |= other.had_value;
            own.has_passed |= other.has_passed;
            other.names.drain(..).for_each(|name| own.note(&name));
        }
        self.fields.iter_mut().zip(&later.fields).for_each(|(own, other)| *own |= other);
        self.lacked.iter_mut().zip(&later.lacked).for_each(|(own, other)| *own |= other);
    }
}
