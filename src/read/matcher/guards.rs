//! Holds values back until it is known whether they count: until a test is decided, or the last child has been seen.

use super::held::HeldValues;
use super::{Matcher, NO_GUARD, Owner, Pass};
use crate::error::text::excerpt;
use crate::error::{ErrorCode, Fault};
use crate::format::{Name, Text};
use crate::read::batch::{Batch, Found, Origin};
use crate::read::program::{Evidence, Take, Target};

/// Why a value is unknown after too many were held.
const TOO_MANY: &[u8] = b"has more than the limit of 8 MiB of values before its test or position is decided";

/// A test on an open node, or a position from the end among its children.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Guard {
    kind: GuardKind,
    /// The record, and the next guard out.
    pub owner: Owner,
    held: HeldValues,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum GuardKind {
    Test { test: u32, evidence: Evidence, is_final: bool },
    FromEnd { step: u32, position: u64, counted: u64 },
}

/// Buffers that guards use again. They are no part of the matcher's state.
#[derive(Debug, Default)]
pub(super) struct SpareBuffers(Vec<HeldValues>);

impl Clone for SpareBuffers {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for SpareBuffers {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Guard {
    pub fn holds_values(&self) -> bool {
        !self.held.is_empty()
    }

    /// Makes the values that it holds fit for the next batch. `bytes` are those of the one that ends.
    pub fn end_batch(&mut self, bytes: &[u8], batch: &mut Batch) {
        self.held.end_batch(bytes, batch);
    }
}

impl Matcher {
    /// Returns the owner of what depends on the new guard.
    #[inline]
    fn add_guard(&mut self, kind: GuardKind, owner: Owner) -> Owner {
        let mut held = self.spare.0.pop().unwrap_or_default();
        held.begin_within(self.guards.last().map(|outer| &outer.held));
        self.guards.push(Guard { kind, owner, held });
        Owner { guard: self.guards.len() as u32 - 1, ..owner }
    }

    /// Starts to count the children of the open node for a step with a position from the end.
    pub(super) fn add_guard_from_end(&mut self, step: usize, position: u64, owner: Owner) -> Owner {
        self.add_guard(GuardKind::FromEnd { step: step as u32, position, counted: 0 }, owner)
    }

    /// Counts a child for such a step, and forgets the child that can no longer be the one.
    pub(super) fn count_from_end(&mut self, owner: Owner) {
        if let Guard { kind: GuardKind::FromEnd { position, counted, .. }, held, .. } =
            &mut self.guards[owner.guard as usize]
        {
            *counted += 1;
            held.forget(counted.saturating_sub(*position));
        }
    }
}

impl Pass<'_> {
    /// Puts the node that was just opened to a test. Returns the owner of what depends on that.
    pub(super) fn start_test(&mut self, test: u32, owner: Owner, name: Name<'_>, at: usize) -> Owner {
        let guarded = self.state.add_guard(GuardKind::Test { test, evidence: Evidence::NONE, is_final: false }, owner);
        self.batch.stats.tests[test as usize].was_tried = true;
        for (alternative, route) in (0..).zip(&self.program.tests[test as usize].routes) {
            self.start_route(route, Target::Test { test, alternative }, guarded, name, at);
        }
        guarded
    }

    /// Decides the guards of the node that is closing. Returns whether it failed the test of being a record.
    pub(super) fn finish_guards(&mut self, at: usize) -> bool {
        let mut is_no_record = false;
        while self.state.guards.len() > self.state.level.guards as usize
            && let Some(Guard { kind, owner, mut held }) = self.state.guards.pop()
        {
            match kind {
                GuardKind::Test { test, evidence, is_final } => {
                    let path_test = &self.program.tests[test as usize];
                    let passes = evidence.passes(path_test);
                    is_no_record |= !passes && path_test.guards.is_none();
                    if passes && !is_final {
                        self.pass(test, owner, &mut held, at);
                    }
                }
                GuardKind::FromEnd { step, position, counted } if counted >= position => {
                    self.batch.stats.choose(self.program, step as usize);
                    self.release(&mut held, counted - position + 1, owner, at);
                }
                GuardKind::FromEnd { .. } => {}
            }
            held.clear();
            self.state.spare.0.push(held);
        }
        is_no_record
    }

    fn pass(&mut self, test: u32, owner: Owner, held: &mut HeldValues, at: usize) {
        self.batch.stats.tests[test as usize].has_passed = true;
        if self.program.tests[test as usize].guards.is_none() {
            self.confirm_record(owner.record as usize, at);
        }
        self.release(held, 0, owner, at);
    }

    /// Hands on the values of one child, and empties what it can of `held`.
    fn release(&mut self, held: &mut HeldValues, child: u64, owner: Owner, at: usize) {
        held.take(child, |target, found, text, origin| self.deliver_from(target, owner, found, text, (origin, at)));
        for target in held.take_lost() {
            self.deliver(target, owner, Found::Undecided, Text::Decoded(TOO_MANY), at);
        }
    }

    /// Takes a value through its guards, to the first that holds it, drops it or is its target. Scanning is at `at`.
    pub(super) fn deliver_guarded(
        &mut self,
        target: Target,
        mut owner: Owner,
        found: Found,
        text: Text<'_>,
        (origin, at): (Origin, usize),
    ) {
        let (found, text) = match &text {
            Text::Unreadable(reason) => (Found::Unreadable, Text::Decoded(reason.as_bytes())),
            readable => (found, readable.clone()),
        };
        if let Target::Test { test, .. } = target {
            self.batch.stats.tests[test as usize].had_value = true;
        }
        while owner.guard != NO_GUARD {
            let guard = &mut self.state.guards[owner.guard as usize];
            let child = match (guard.kind, target) {
                (GuardKind::Test { test, .. }, Target::Test { test: wanted, alternative }) if test == wanted => {
                    return self.add_evidence(owner.guard as usize, alternative, found, text, at);
                }
                (GuardKind::Test { test, evidence, is_final: true }, _) => {
                    if !evidence.passes(&self.program.tests[test as usize]) {
                        return;
                    }
                    owner = guard.owner;
                    continue;
                }
                (GuardKind::Test { .. }, _) => 0,
                (GuardKind::FromEnd { counted, .. }, _) => counted,
            };
            return guard.held.push(target, found, (text, self.bytes), origin, child);
        }
        self.deliver_from(target, owner, found, text, (origin, at));
    }

    fn add_evidence(&mut self, guard: usize, alternative: u8, found: Found, text: Text<'_>, at: usize) {
        let Guard { kind: GuardKind::Test { test, evidence, is_final: is_final @ false }, owner, held } =
            &mut self.state.guards[guard]
        else {
            return;
        };
        let (index, owner, test) = (*test, *owner, &self.program.tests[*test as usize]);
        let bytes = text.bytes(self.bytes);
        let (text, is_null) = match found {
            Found::Text | Found::Number => {
                self.batch.note_tested(index, &text);
                (Some(bytes), self.program.is_null(bytes))
            }
            Found::Null => (None, true),
            Found::Container => (None, false),
            Found::Unreadable if test.take() == Take::Presence => (None, false),
            // A test that cannot be decided leaves unknown what depends on it.
            Found::Unreadable | Found::Undecided => {
                return match test.guards {
                    Some(target) => self.deliver(target, owner, Found::Undecided, Text::Decoded(bytes), at),
                    None => self.refuse_undecided(index, &String::from_utf8_lossy(bytes), at),
                };
            }
        };
        evidence.add(test, alternative, text, is_null);
        *is_final = evidence.is_final(test);
        if *is_final && evidence.passes(test) {
            let mut held = std::mem::take(held);
            self.pass(index, owner, &mut held, at);
            self.state.guards[guard].held = held;
        } else if *is_final {
            held.forget(0);
        }
    }

    #[cold]
    pub(super) fn refuse_undecided(&mut self, test: u32, reason: &str, at: usize) {
        let test = excerpt(self.program.tests[test as usize].written.to_string());
        let message = format!("the test {test} cannot be decided: its field {reason}");
        self.batch.refuse(Fault::new(ErrorCode::InvalidValue, at, message));
    }
}
