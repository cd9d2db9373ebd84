//! Opens a node: moves threads on, and starts records.

use super::repeatable::Counter;
use super::{ExtractedSite, Level, NO_GUARD, Owner, Pass, Thread};
use crate::error::text::quoted;
use crate::error::{ErrorCode, Fault};
use crate::format::{Name, Shape, Start, same_bytes};
use crate::read::batch::{Batch, UnlikeChildren};
use crate::read::program::{Axis, Expected, Target, Then, local_name};

/// What the steps that accept a node make of it.
#[derive(Default)]
struct Choice {
    record: Option<usize>,
    counter: Option<Counter>,
}

impl Pass<'_> {
    /// Returns whether anything is wanted of the node.
    #[inline(always)]
    pub(super) fn enter(&mut self, name: Name<'_>, start: Start) -> bool {
        let is_follower = std::mem::take(&mut self.state.level.opens_next);
        let (program, parent) = (self.program, self.state.level);
        if self.state.captures.len() > parent.captures as usize {
            self.capture_child(name);
        }
        let firsts = [self.state.threads.len(), self.state.captures.len(), self.state.guards.len()];
        let waiting = parent.threads as usize..firsts[0];
        self.state.outer.push(parent);
        self.state.level = Level::new(name.shape, firsts, parent.wants_all_text && name.shape != Shape::Attribute);
        if parent.is_deep || parent.shape == Shape::Array {
            self.carry_threads(waiting.clone(), name.shape);
        }

        let mut choice = Choice::default();
        for index in waiting {
            let Thread { step: step_index, mut owner, .. } = self.state.threads[index];
            let (step_index, step) = (step_index as usize, &program.steps[step_index as usize]);
            if !step.accepts(name) {
                continue;
            }
            if step.is_plain {
                self.batch.stats.choose(program, step_index);
            } else if let Some(guarded) = self.filter(index, name, start, &mut choice) {
                owner = guarded;
            } else {
                continue;
            }
            if let Some(level) = step.uniform_level {
                self.expect_one_name(step_index, level, name, start.at);
            }
            match step.then {
                Then::Next => self.spawn(step_index + 1, owner, start.at),
                Then::Value(target) => self.start_value(target, owner, false),
                Then::Record(_) if name.shape == Shape::Null && start.is_lone => {}
                Then::Record(transaction) => {
                    let transaction = transaction as usize;
                    if let Some(other) = choice.record.replace(transaction).filter(|&other| other != transaction) {
                        self.refuse_shared_record(other, transaction, start.at);
                    }
                }
            }
        }

        let moves_with = choice.record.or_else(|| is_follower.then(|| self.followed()));
        if let Some(transaction) = moves_with {
            if choice.counter.is_some() || parent.wants_all_text {
                self.expect_repeatable(transaction, choice.counter, start.at);
            }
            if is_follower {
                self.state.level.is_follower = true;
            } else {
                self.start_record(transaction, name, start);
            }
            return true;
        }
        let is_wanted = self.state.threads.len() > firsts[0]
            || self.state.captures.len() > firsts[1]
            || self.state.level.wants_text;
        if !is_wanted {
            self.leave();
        }
        is_wanted
    }

    /// Does all that is special about a thread's step. Returns the owner of the node's values if the step chooses it.
    fn filter(&mut self, thread: usize, name: Name<'_>, start: Start, choice: &mut Choice) -> Option<Owner> {
        let Thread { step: index, owner, counted } = self.state.threads[thread];
        let (index, step) = (index as usize, &self.program.steps[index as usize]);
        if step.tag_test.is_some() && self.siblings.failed.contains(&thread) {
            return None;
        }
        if let Some(position) = step.position {
            if counted == position {
                return None;
            }
            self.state.threads[thread].counted += 1;
            let has_chosen = counted + 1 == position;
            choice.counter =
                choice.counter.filter(|known| known.has_chosen).or(Some(Counter { step: index, has_chosen }));
            has_chosen.then_some(())?;
        }
        let is_expected = match step.expects {
            Some(Expected::Array) => !start.is_lone,
            Some(Expected::Object) => matches!(name.shape, Shape::Object | Shape::Array),
            None => true,
        };
        if step.from_end.is_some() {
            self.state.count_from_end(owner);
            choice.counter = Some(Counter { step: index, has_chosen: true });
        } else if is_expected {
            self.batch.stats.choose(self.program, index);
        } else {
            self.batch.stats.steps[index].had_other_shape |= name.shape != Shape::Null;
        }
        if step.goes_below {
            self.spawn(index + 1, owner, start.at);
        }
        // Below the place that a path names, only the items of arrays are lists.
        if step.axis == Axis::Item && step.any_depth && step.feeds.is_none() && start.is_lone {
            return None;
        }
        Some(step.test.map_or(owner, |test| self.start_test(test, owner, name, start.at)))
    }

    /// Keeps the threads that look at any depth, and those that look for a member through arrays within arrays.
    #[inline]
    fn carry_threads(&mut self, waiting: std::ops::Range<usize>, shape: Shape) {
        if !matches!(shape, Shape::Element | Shape::Member | Shape::Object | Shape::Array) {
            return;
        }
        for index in waiting {
            let thread = self.state.threads[index];
            let wanted = &self.program.steps[thread.step as usize];
            if wanted.any_depth || (shape.is_item() && wanted.axis == Axis::Named) {
                self.state.add_thread(self.program, thread.step as usize, self.spawner(thread));
            }
        }
    }

    /// The owner with which a thread was added. One with a position from the end has put a guard of its own on that.
    #[inline(always)]
    fn spawner(&self, thread: Thread) -> Owner {
        match self.program.steps[thread.step as usize].from_end {
            Some(_) => self.state.guards[thread.owner.guard as usize].owner,
            None => thread.owner,
        }
    }

    #[inline(always)]
    fn spawn(&mut self, step: usize, owner: Owner, at: usize) {
        if self.program.steps[step].any_depth {
            let threads = &self.state.threads[self.state.level.threads as usize..];
            let twin =
                threads.iter().find(|thread| thread.step as usize == step && thread.owner.record == owner.record);
            if let Some(&twin) = twin {
                if self.spawner(twin).guard != owner.guard {
                    self.refuse_nested_tests(step, at);
                }
                return;
            }
        }
        self.state.add_thread(self.program, step, owner);
    }

    /// Opens a record in the batch, and before the first of a list its parent. `parent` is the level of that.
    #[inline(always)]
    pub(super) fn open_in_batch(
        batch: &mut Batch,
        parent: &mut Level,
        transaction: usize,
        start: Start,
        fields: usize,
    ) {
        if !std::mem::replace(&mut parent.is_list_parent, true) {
            batch.open_list_parent(start.lead);
        }
        batch.open_record(transaction, start, fields);
    }

    #[inline(always)]
    fn start_record(&mut self, transaction: usize, name: Name<'_>, mut start: Start) {
        let (program, own) = (self.program, &self.program.transactions[transaction]);
        if program.has_sections {
            start = self.start_in_section(transaction, start);
        }
        if name.shape == Shape::Element {
            self.expect_room_for_comments(transaction, start);
        }
        if program.extracts(transaction) && self.state.extracted_site.is_none() {
            let depth = self.state.outer.len() - 1;
            let namespaces = name.scope.map(|scope| scope.inherited(depth)).unwrap_or_default();
            self.state.extracted_site = Some(ExtractedSite { namespaces, is_lone: start.is_lone, is_top: depth == 0 });
        }
        if let Some(parent) = self.state.outer.last_mut() {
            Self::open_in_batch(self.batch, parent, transaction, start, own.fields.len());
        }
        self.state.level.is_record = true;
        let mut owner = Owner { record: self.batch.open.len() as u32 - 1, guard: NO_GUARD };
        if let Some(test) = own.test {
            owner = self.start_test(test, owner, name, start.at);
        }
        for index in own.fields.clone() {
            match &program.fields[index].route {
                route if route.test.is_none() && route.own.is_none() => {
                    self.state.add_thread(program, route.steps.start, owner);
                }
                route => self.start_route(route, Target::Field(index as u32), owner, name, start.at),
            }
        }
    }

    fn expect_one_name(&mut self, step: usize, level: usize, name: Name<'_>, at: usize) {
        let names = &mut self.state.top_names;
        match names.get(level) {
            None => names.push(name.bytes.to_vec()),
            Some(first) if same_bytes(first, name.bytes) || local_name(first) == local_name(name.bytes) => {}
            Some(first) => {
                let unlike = || UnlikeChildren { at, root: names[0].clone(), first: first.clone(), step };
                self.batch.unlike_children.get_or_insert_with(unlike);
                self.batch.stats.steps[step].note(name.bytes);
            }
        }
    }

    #[cold]
    fn refuse_nested_tests(&mut self, step: usize, at: usize) {
        let Some(target) = self.program.steps[step].feeds else { return };
        let message = format!("{} tests nodes that lie inside each other", self.name_of(target));
        self.batch.refuse(Fault::new(ErrorCode::SeveralValues, at, message).with_hint("write out its steps"));
    }

    #[cold]
    fn refuse_shared_record(&mut self, first: usize, second: usize, at: usize) {
        let both = [first.min(second), first.max(second)].map(|index| &self.program.transactions[index]);
        let (first, second) = (quoted(&both[0].plan.name), quoted(&both[1].plan.name));
        let hint = if both.iter().any(|transaction| transaction.test.is_some()) {
            "a test of what is inside a record cannot tell two transactions apart: sort them in two runs"
        } else {
            "make one path narrower"
        };
        let message = format!("{first} and {second} both match this record");
        self.batch.refuse(Fault::new(ErrorCode::AmbiguousList, at, message).with_hint(hint));
    }
}
