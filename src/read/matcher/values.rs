//! Collects the text of fields, holds it back until its tests have passed, and hands it to its record.

use super::enter::unrepeatable;
use super::{NO_GUARD, Owner, Pass};
use crate::error::text::excerpt;
use crate::format::{Name, Shape, Text};
use crate::key::LONGEST_VALUE;
use crate::read::batch::Found;
use crate::read::program::{Take, Target};

/// The most children of a container that a message names.
const MOST_NAMED: usize = 12;

/// The most memory for values that wait for a test, and what each takes besides its text.
const MOST_HELD: usize = 8 << 20;
const HELD_OVERHEAD: usize = 64;

/// A value whose node is still open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Capture {
    pub target: Target,
    owner: Owner,
    take: Take,
    found: Found,
    /// Where it begins in the matcher's text.
    start: usize,
    /// The names of a container's children, or why the text is unreadable.
    notes: Vec<String>,
}

impl Capture {
    /// Whether its text is compared, not only counted.
    pub fn is_exact(&self) -> bool {
        self.take != Take::Presence
    }
}

/// A test such as `[name=colour]` on an open node. It may be decided only after the values that depend on it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Guard {
    step: usize,
    /// The record, and the next test out.
    owner: Owner,
    has_passed: bool,
    held: Vec<(Target, Found, Vec<u8>)>,
    /// The memory of those, and of all that was held further out when it began.
    weight: usize,
}

impl Guard {
    /// Past the limit it holds a fault in place of the values, which matters only if the test then passes.
    fn hold(&mut self, target: Target, found: Found, bytes: &[u8]) {
        let bytes = &bytes[..bytes.len().min(LONGEST_VALUE + 1)];
        self.weight = self.weight.saturating_add(HELD_OVERHEAD + bytes.len());
        if self.weight <= MOST_HELD {
            self.held.push((target, found, bytes.to_vec()));
        } else if !matches!(&self.held[..], [(_, Found::Undecided, _)]) {
            let reason =
                "has more than the limit of 8 MiB of values before the one that its test reads; put that first";
            self.held = vec![(target, Found::Undecided, reason.into())];
        }
    }
}

#[inline(always)]
pub(super) fn found_in(shape: Shape) -> Found {
    match shape {
        Shape::Number => Found::Number,
        Shape::Null => Found::Null,
        Shape::Object | Shape::Array => Found::Container,
        _ => Found::Text,
    }
}

impl Pass<'_> {
    /// Makes the node that was just opened a value of `target`.
    #[inline]
    pub(super) fn start_value(&mut self, target: Target, owner: Owner, is_record: bool) {
        let (field, level) = (&self.program.fields[target.field as usize], &mut self.state.level);
        let take = if target.is_test { Take::Value } else { field.take };
        if level.shape == Shape::Array && !target.is_test && (is_record || take != Take::Presence) {
            return self.state.add_thread(self.program, field.spread, owner);
        }
        let found = found_in(level.shape);
        level.wants_text |= found != Found::Container;
        level.wants_children |= found != Found::Container || take == Take::Value;
        level.wants_attributes |= take == Take::Presence;
        level.wants_all_text |= take == Take::AllText;
        self.state.captures.push(Capture {
            target,
            owner,
            take,
            found,
            start: self.state.text.len(),
            notes: Vec::new(),
        });
    }

    /// Tells the open node's captures that it has a child.
    pub(super) fn capture_child(&mut self, name: Name<'_>) {
        for capture in &mut self.state.captures[self.state.level.captures as usize..] {
            match (capture.take, capture.found) {
                (Take::AllText, _) | (_, Found::Null | Found::Unreadable) => {}
                (Take::Presence, _) => capture.found = Found::Container,
                (Take::Value, _) if name.shape == Shape::Attribute => {}
                (Take::Value, _) => {
                    capture.found = Found::Container;
                    let name = (capture.notes.len() < MOST_NAMED).then(|| excerpt(name.bytes));
                    let new = name.filter(|name| !capture.notes.contains(name));
                    capture.notes.extend(new);
                }
            }
        }
    }

    pub(super) fn capture_nil(&mut self) {
        let own = &mut self.state.captures[self.state.level.captures as usize..];
        own.iter_mut().for_each(|capture| capture.found = Found::Null);
    }

    #[inline]
    pub(super) fn capture_text(&mut self, text: Text<'_>) {
        let bytes = match text {
            Text::Plain(range) => &self.bytes[range],
            Text::Decoded(bytes) => bytes,
            Text::Unreadable(reason) => return self.capture_unreadable(&reason),
        };
        let room = self.room_for_text();
        self.state.text.extend_from_slice(&bytes[..bytes.len().min(room)]);
    }

    /// How many more bytes it takes to show that the innermost value is too long.
    #[inline(always)]
    pub(super) fn room_for_text(&self) -> usize {
        let longest = self.state.captures.last().map_or(0, |innermost| innermost.start + LONGEST_VALUE + 1);
        longest.saturating_sub(self.state.text.len())
    }

    #[cold]
    fn capture_unreadable(&mut self, reason: &str) {
        let level = self.state.level;
        for (index, capture) in (0..).zip(&mut self.state.captures) {
            let hears = index >= level.captures || (capture.take == Take::AllText && level.shape != Shape::Attribute);
            if hears && capture.found == Found::Text {
                (capture.found, capture.notes) = (Found::Unreadable, vec![reason.to_owned()]);
            }
        }
    }

    /// Delivers the values of the node that is closing.
    #[inline]
    pub(super) fn finish_captures(&mut self, at: usize) {
        let (level, mut text) = (self.state.level, std::mem::take(&mut self.state.text));
        let mut kept = text.len();
        while self.state.captures.len() > level.captures as usize
            && let Some(Capture { target, owner, found, start, notes, .. }) = self.state.captures.pop()
        {
            match found {
                Found::Text | Found::Number => self.deliver(target, owner, found, Text::Decoded(&text[start..]), at),
                _ => self.deliver(target, owner, found, Text::Decoded(notes.join(", ").as_bytes()), at),
            }
            kept = start;
        }
        if level.shape != Shape::Attribute && self.state.outer.last().is_some_and(|parent| parent.wants_all_text) {
            kept = kept.max(self.state.captures.last().map_or(0, |outer| outer.start + LONGEST_VALUE + 1));
        }
        text.truncate(kept);
        self.state.text = text;
    }

    /// Puts the node that was just opened to the test of `step`. Returns the owner of what depends on that.
    pub(super) fn start_guard(&mut self, step: usize, first_test_step: usize, owner: Owner) -> Owner {
        let guarded = Owner { guard: self.state.guards.len() as u32, ..owner };
        let weight =
            self.state.guards.last().map_or(0, |outer| if outer.weight > MOST_HELD { 0 } else { outer.weight });
        self.state.guards.push(Guard { step, owner, has_passed: false, held: Vec::new(), weight });
        self.state.add_thread(self.program, first_test_step, guarded);
        guarded
    }

    pub(super) fn finish_guards(&mut self, at: usize) {
        while self.state.guards.len() > self.state.level.guards as usize
            && let Some(guard) = self.state.guards.pop()
        {
            for (target, found, bytes) in guard.held.iter().filter(|_| guard.has_passed) {
                self.deliver(*target, guard.owner, *found, Text::Decoded(bytes), at);
            }
        }
    }

    #[inline(always)]
    pub(super) fn deliver(&mut self, target: Target, owner: Owner, found: Found, text: Text<'_>, at: usize) {
        if self.program.has_cuts {
            self.expect_uncut(target, owner, at);
        }
        if owner.guard != NO_GUARD {
            return self.deliver_guarded(target, owner, found, text, at);
        }
        self.batch.stats.fields[target.field as usize] = true;
        self.batch.add_value(owner.record as usize, self.program.fields[target.field as usize].slot, found, text, at);
    }

    fn deliver_guarded(&mut self, target: Target, mut owner: Owner, found: Found, text: Text<'_>, at: usize) {
        let (mut found, bytes) = match &text {
            Text::Plain(range) => (found, &self.bytes[range.clone()]),
            Text::Decoded(bytes) => (found, *bytes),
            Text::Unreadable(reason) => (Found::Unreadable, reason.as_bytes()),
        };
        if target.is_test {
            let guard = &mut self.state.guards[owner.guard as usize];
            let equals = self.program.steps[guard.step].equals.as_ref();
            let is_equal = equals.is_some_and(|equals| *equals.value == *bytes || *equals.value == *bytes.trim_ascii());
            if is_equal && matches!(found, Found::Text | Found::Number) {
                guard.has_passed = true;
                self.batch.stats.choose(self.program, guard.step);
            }
            if found != Found::Unreadable {
                return;
            }
            // A test that cannot be decided leaves the field unknown.
            (owner, found) = (guard.owner, Found::Undecided);
        }
        let target = Target { is_test: false, ..target };
        while let Some(guard) = self.state.guards.get_mut(owner.guard as usize) {
            if !guard.has_passed {
                return guard.hold(target, found, bytes);
            }
            owner = guard.owner;
        }
        self.deliver(target, owner, found, Text::Decoded(bytes), at);
    }

    /// Refuses a value from inside a record that may be dropped.
    fn expect_uncut(&mut self, target: Target, owner: Owner, at: usize) {
        let inner = self.batch.open[owner.record as usize + 1..].iter();
        let lists = inner.filter_map(|&node| self.batch.nodes[node].role.transaction());
        let Some(list) = lists.map(|index| &self.program.transactions[index]).find(|list| list.plan.cuts()) else {
            return;
        };
        let list = excerpt(&list.plan.name);
        let reason = format!("reads {list}, which the job cuts with unique or limit; do that in a second run");
        self.batch.refuse(unrepeatable(at, &self.program.fields[target.field as usize].name, &reason));
    }
}
