//! Opens a node: moves threads on, and starts records.

use super::{ExtractedSite, Level, NO_GUARD, Owner, Pass, Thread};
use crate::error::Fault;
use crate::error::text::{excerpt, quoted};
use crate::format::{Name, Shape, Start, same_bytes};
use crate::read::batch::UnlikeChildren;
use crate::read::program::{Axis, Take, Target, Then, local_name};

/// A step with a position that has counted the node.
#[derive(Clone, Copy)]
struct Counter {
    step: usize,
    has_chosen: bool,
}

impl Pass<'_> {
    /// Returns whether anything is wanted of the node.
    #[inline(always)]
    pub(super) fn enter(&mut self, name: Name<'_>, start: Start) -> bool {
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

        let (mut record, mut counter) = (None, None::<Counter>);
        for index in waiting {
            let Thread { step: step_index, mut owner, counted } = self.state.threads[index];
            let (step_index, step) = (step_index as usize, &program.steps[step_index as usize]);
            if !step.accepts(name) {
                continue;
            }
            if let Some(position) = step.position {
                if counted == position {
                    continue;
                }
                self.state.threads[index].counted += 1;
                let has_chosen = counted + 1 == position;
                counter = counter.filter(|known| known.has_chosen).or(Some(Counter { step: step_index, has_chosen }));
                if !has_chosen {
                    continue;
                }
            }
            match &step.equals {
                Some(equals) => owner = self.start_guard(step_index, equals.step, owner),
                None => self.batch.stats.choose(program, step_index),
            }
            if let Some(level) = step.uniform_level {
                self.expect_one_name(step_index, level, name, start.at);
            }
            match step.then {
                Then::Next => self.spawn(step_index + 1, owner, start.at),
                Then::Value(target) => self.start_value(target, owner, false),
                Then::Record(_) if name.shape == Shape::Null && start.is_lone => {}
                Then::Record(transaction) => {
                    if let Some(other) = record.replace(transaction as usize) {
                        self.refuse_shared_record(other, transaction as usize, start.at);
                    }
                }
            }
        }

        if let Some(transaction) = record {
            if counter.is_some() || parent.wants_all_text {
                self.expect_repeatable(transaction, counter, start.at);
            }
            self.start_record(transaction, name, start);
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

    /// Keeps the threads that look at any depth, and those that look for a member through arrays within arrays.
    #[inline]
    fn carry_threads(&mut self, waiting: std::ops::Range<usize>, shape: Shape) {
        if !matches!(shape, Shape::Element | Shape::Member | Shape::Object | Shape::Array) {
            return;
        }
        for index in waiting {
            let Thread { step, owner, .. } = self.state.threads[index];
            let wanted = &self.program.steps[step as usize];
            if wanted.any_depth || (shape.is_item() && wanted.axis == Axis::Named) {
                self.state.add_thread(self.program, step as usize, owner);
            }
        }
    }

    #[inline(always)]
    fn spawn(&mut self, step: usize, owner: Owner, at: usize) {
        if self.program.steps[step].any_depth {
            let threads = &self.state.threads[self.state.level.threads as usize..];
            let twin =
                threads.iter().find(|thread| thread.step as usize == step && thread.owner.record == owner.record);
            if let Some(twin) = twin {
                if twin.owner.guard != owner.guard {
                    let field = quoted(self.field_with(step));
                    let problem =
                        format!("the field {field} tests nodes that lie inside each other; write out its steps");
                    self.batch.refuse(Fault::malformed(at, problem));
                }
                return;
            }
        }
        self.state.add_thread(self.program, step, owner);
    }

    #[inline(always)]
    fn start_record(&mut self, transaction: usize, name: Name<'_>, start: Start) {
        let program = self.program;
        if let Some(parent) = self.state.outer.last_mut().filter(|parent| !parent.is_list_parent) {
            parent.is_list_parent = true;
            self.batch.open_list_parent(start.lead);
        }
        if program.extracts(transaction) && self.state.extracted_site.is_none() {
            let depth = self.state.outer.len() - 1;
            let namespaces = name.scope.map(|scope| scope.inherited(depth)).unwrap_or_default();
            self.state.extracted_site = Some(ExtractedSite { namespaces, is_lone: start.is_lone, is_top: depth == 0 });
        }
        let owner = Owner { record: self.batch.open.len() as u32, guard: NO_GUARD };
        let fields = program.transactions[transaction].fields.clone();
        self.batch.open_record(transaction, start, fields.len());
        self.state.level.is_record = true;
        for index in fields {
            match &program.fields[index].steps {
                steps if steps.is_empty() => {
                    self.start_value(Target { field: index as u32, is_test: false }, owner, true)
                }
                steps => self.state.add_thread(program, steps.start, owner),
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

    /// Refuses a record whose moving or dropping would change the key of a record around it.
    fn expect_repeatable(&mut self, transaction: usize, counter: Option<Counter>, at: usize) {
        let list = &self.program.transactions[transaction];
        let around = self.state.captures[..self.state.level.captures as usize].iter().map(|capture| capture.target);
        let mut around =
            around.filter(|target| !target.is_test).map(|target| &self.program.fields[target.field as usize]);
        let (field, fault, mend) = match (counter, around.find(|field| field.take == Take::AllText)) {
            _ if !list.moves => return,
            (_, Some(field)) => (field.name.as_str(), "is the text around", "name a field outside that list"),
            (Some(counter), _) if counter.has_chosen || list.plan.cuts() => {
                (self.field_with(counter.step), "uses a position in", "use min or max instead")
            }
            _ => return,
        };
        let fault =
            unrepeatable(at, field, &format!("{fault} {}, which the job changes; {mend}", excerpt(&list.plan.name)));
        self.batch.refuse(fault);
    }

    fn field_with(&self, step: usize) -> &str {
        self.program.fields.iter().find(|field| field.steps.contains(&step)).map_or("", |field| &field.name)
    }

    #[cold]
    fn refuse_shared_record(&mut self, first: usize, second: usize, at: usize) {
        let [first, second] =
            [first.min(second), first.max(second)].map(|index| &self.program.transactions[index].plan.name);
        let (first, second) = (quoted(first), quoted(second));
        self.batch.refuse(Fault::malformed(
            at,
            format!("{first} and {second} both match this record; make one path narrower"),
        ));
    }
}

#[cold]
pub(super) fn unrepeatable(at: usize, field: &str, reason: &str) -> Fault {
    Fault::malformed(at, format!("a second sort would differ from the first: the key {} {reason}", quoted(field)))
}
