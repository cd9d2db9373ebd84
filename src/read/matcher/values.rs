//! Collects the text of fields and tests, and hands it on.

use std::ops::Range;

use super::{NO_GUARD, Owner, Pass};
use crate::error::text::excerpt;
use crate::format::{Name, Shape, Text};
use crate::key::LONGEST_VALUE;
use crate::read::batch::{Found, Origin};
use crate::read::program::{Own, Route, Take, Target, own_name};

/// The most children of a container that a message names.
const MOST_NAMED: usize = 12;

/// A value whose node is still open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Capture {
    pub target: Target,
    owner: Owner,
    pub take: Take,
    found: Found,
    /// Where it begins in the matcher's text.
    start: usize,
    source: TextSource,
    /// The names of a container's children, or why the text is unreadable.
    notes: Vec<String>,
}

/// Where the text comes from that a captured node itself has had so far.
#[derive(Clone, Debug, PartialEq, Eq)]
enum TextSource {
    Nothing,
    Plain(Range<usize>),
    /// From several pieces, from one that was decoded, or from an earlier batch.
    Other,
}

impl Capture {
    /// Whether it has taken in more than the shape of its node.
    pub fn has_text(&self) -> bool {
        self.source != TextSource::Nothing || !self.notes.is_empty()
    }

    /// Forgets the offsets of the batch that ends.
    pub fn end_batch(&mut self) {
        if let TextSource::Plain(_) = self.source {
            self.source = TextSource::Other;
        }
    }

    /// Whether its text is compared, not only counted.
    pub fn is_exact(&self) -> bool {
        self.take != Take::Presence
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
    /// Starts to follow a route from the node that was just opened.
    #[inline]
    pub(super) fn start_route(&mut self, route: &Route, target: Target, mut owner: Owner, name: Name<'_>, at: usize) {
        if let Some(test) = route.test {
            owner = self.start_test(test, owner, name, at);
        }
        match (route.own, own_name(name)) {
            (None, _) => self.state.add_thread(self.program, route.steps.start, owner),
            (Some(Own::Value), _) => self.start_value(target, owner, true),
            (Some(Own::Name), Some(name)) => self.deliver(target, owner, Found::Text, self.name_as_text(name), at),
            (Some(Own::Mark), _) => self.deliver(target, owner, Found::Null, Text::Plain(at..at), at),
            (Some(Own::Name | Own::Position), _) => {}
        }
    }

    /// Makes the node that was just opened a value of `target`.
    #[inline]
    pub(super) fn start_value(&mut self, target: Target, owner: Owner, is_record: bool) {
        let level = &mut self.state.level;
        let take = match target {
            Target::Field(field) => {
                let field = &self.program.fields[field as usize];
                if level.shape == Shape::Array && (is_record || field.take != Take::Presence) {
                    return self.state.add_thread(self.program, field.spread, owner);
                }
                field.take
            }
            Target::Test { test, .. } => self.program.tests[test as usize].take(),
        };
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
            source: TextSource::Nothing,
            notes: Vec::new(),
        });
    }

    /// Tells the open node's captures that it has a child.
    pub(super) fn capture_child(&mut self, name: Name<'_>) {
        for capture in &mut self.state.captures[self.state.level.captures as usize..] {
            match (capture.take, capture.found) {
                (Take::AllText, _) | (_, Found::Null | Found::Unreadable) => {}
                (Take::Presence | Take::Mark, _) => capture.found = Found::Container,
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
        for capture in &mut self.state.captures[self.state.level.captures as usize..] {
            capture.source = match (&capture.source, &text) {
                (TextSource::Nothing, Text::Plain(range)) => TextSource::Plain(range.clone()),
                _ => TextSource::Other,
            };
        }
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
            && let Some(Capture { target, owner, found, start, source, notes, .. }) = self.state.captures.pop()
        {
            let joined_notes;
            let own = match found {
                Found::Text | Found::Number => &text[start..],
                _ => {
                    joined_notes = notes.join(", ");
                    joined_notes.as_bytes()
                }
            };
            // A value that points into the input can be learnt by the cache. Children may have added to its text.
            let value = match (found, source) {
                (Found::Text | Found::Number, TextSource::Plain(range)) if range.len() == own.len() => {
                    Text::Plain(range)
                }
                (Found::Text | Found::Number, TextSource::Plain(_) | TextSource::Other) => Text::Decoded(own),
                _ if own.is_empty() => Text::Plain(at..at),
                _ => Text::Decoded(own),
            };
            self.deliver(target, owner, found, value, at);
            kept = start;
        }
        if level.shape != Shape::Attribute && self.state.outer.last().is_some_and(|parent| parent.wants_all_text) {
            kept = kept.max(self.state.captures.last().map_or(0, |outer| outer.start + LONGEST_VALUE + 1));
        }
        text.truncate(kept);
        self.state.text = text;
    }

    #[inline(always)]
    pub(super) fn deliver(&mut self, target: Target, owner: Owner, found: Found, text: Text<'_>, at: usize) {
        self.deliver_from(target, owner, found, text, (Origin::here(at), at));
    }

    /// Delivers a value that stands at `origin`, while scanning is at `at`.
    #[inline(always)]
    pub(super) fn deliver_from(
        &mut self,
        target: Target,
        owner: Owner,
        found: Found,
        text: Text<'_>,
        (origin, at): (Origin, usize),
    ) {
        if self.program.has_cuts {
            self.expect_uncut(target, owner, at);
        }
        match target {
            Target::Field(field) if owner.guard == NO_GUARD => {
                self.batch.stats.fields[field as usize] = true;
                self.batch.add_value_from(
                    owner.record as usize,
                    self.program.fields[field as usize].slot,
                    found,
                    text,
                    origin,
                );
            }
            _ => self.deliver_guarded(target, owner, found, text, (origin, at)),
        }
    }

    /// A name as a value, which needs no copy if the window spells it so.
    #[inline(always)]
    pub(super) fn name_as_text<'n>(&self, name: &'n [u8]) -> Text<'n> {
        let start = name.as_ptr().addr().wrapping_sub(self.bytes.as_ptr().addr());
        if start < self.bytes.len() { Text::Plain(start..start + name.len()) } else { Text::Decoded(name) }
    }
}
