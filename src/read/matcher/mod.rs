//! Follows every path and field through the nodes of XML or JSON, and fills a [`Batch`] with what they choose.
//!
//! Each open node has *threads*: the steps that are waiting for its children. All that is remembered between tokens is
//! in [`Matcher`]. Between batches that holds no offset, so that two scans can be compared to see that they are at the
//! same point.

mod cache;
mod enter;
mod guards;
mod held;
mod layout;
mod repeatable;
mod scan;
mod siblings;
mod values;

use std::ops::Range;

use crate::format::xml::Bindings;
use crate::format::{Interest, Name, Shape, Sibling, Sink, Start, Text};
use crate::read::batch::{Batch, Found};
use crate::read::program::{Axis, Expected, Program, Then, local_name};
pub(crate) use cache::TokenCache;
use guards::{Guard, SpareBuffers};
use layout::Alternation;
use siblings::Siblings;
use values::Capture;

const NO_GUARD: u32 = u32::MAX;

/// Whom a thread works for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Owner {
    /// The record's index among the batch's open nodes.
    record: u32,
    /// The innermost guard that its values depend on.
    guard: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Thread {
    step: u32,
    owner: Owner,
    /// How many children a step with a position has counted.
    counted: u64,
}

/// An open node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Level {
    /// Where its own threads, captures and guards begin.
    threads: u32,
    captures: u32,
    guards: u32,
    shape: Shape,
    is_record: bool,
    is_follower: bool,
    is_list_parent: bool,
    /// Some thread goes on to any depth.
    is_deep: bool,
    /// Every child must be opened, whatever its name.
    wants_children: bool,
    wants_attributes: bool,
    wants_text: bool,
    /// The text of its descendants is wanted too.
    wants_all_text: bool,
    /// Each child is announced before it is offered, for now or always.
    watches: bool,
    always_watches: bool,
    /// Its last child belongs to a record that the next may follow.
    is_pending: bool,
    /// The child that was announced is a follower.
    opens_next: bool,
    /// A child has begun since its start, or the last blank line in it.
    is_past_top: bool,
    has_sectioned_records: bool,
    has_unsectioned_records: bool,
    /// One of its records begins on the line where another ends, or has comments above it.
    has_shared_line: bool,
    has_comments: bool,
    alternation: Alternation,
}

impl Level {
    #[inline(always)]
    fn new(shape: Shape, [threads, captures, guards]: [usize; 3], wants_all_text: bool) -> Self {
        Self {
            threads: threads as u32,
            captures: captures as u32,
            guards: guards as u32,
            shape,
            is_record: false,
            is_list_parent: false,
            is_deep: false,
            wants_children: wants_all_text,
            wants_attributes: false,
            wants_text: wants_all_text,
            wants_all_text,
            is_follower: false,
            watches: false,
            always_watches: false,
            is_pending: false,
            opens_next: false,
            is_past_top: false,
            has_sectioned_records: false,
            has_unsectioned_records: false,
            has_shared_line: false,
            has_comments: false,
            alternation: Alternation::No,
        }
    }
}

/// Where the extracted list stands.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct ExtractedSite {
    pub namespaces: Bindings,
    /// Its one record stands where no second could.
    pub is_lone: bool,
    /// No element or member is around it.
    pub is_top: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Matcher {
    level: Level,
    outer: Vec<Level>,
    threads: Vec<Thread>,
    captures: Vec<Capture>,
    /// The text of all captures: that of an inner one is the end of that of an outer one.
    text: Vec<u8>,
    guards: Vec<Guard>,
    spare: SpareBuffers,
    /// Where an element begins on the line of the record that ended last. Between scans it counts from there.
    next_on_line: Option<usize>,
    /// Where the batch must end, if its last scan could not tell whether a record has.
    last_known_end: Option<usize>,
    /// For the XML path `.`: the names of the root and of its first child.
    top_names: Vec<Vec<u8>>,
    pub extracted_site: Option<ExtractedSite>,
}

impl Matcher {
    pub fn new(program: &Program) -> Self {
        let (outer, threads, captures, text, guards, spare) = Default::default();
        let (next_on_line, last_known_end, top_names, extracted_site) = Default::default();
        let level = Level::new(Shape::Member, [0; 3], false);
        let mut matcher = Self {
            level,
            outer,
            threads,
            captures,
            text,
            guards,
            spare,
            next_on_line,
            last_known_end,
            top_names,
            extracted_site,
        };
        for transaction in &program.transactions {
            matcher.add_thread(program, transaction.steps.start, Owner { record: 0, guard: NO_GUARD });
        }
        matcher
    }

    /// For the XML path `.`: the name that all records share.
    pub fn top_record_name(&self) -> Option<&[u8]> {
        self.top_names.get(1).map(|name| local_name(name))
    }

    #[inline(always)]
    fn add_thread(&mut self, program: &Program, index: usize, mut owner: Owner) {
        let (step, level) = (&program.steps[index], &mut self.level);
        level.is_deep |= step.any_depth;
        level.wants_attributes |= step.axis == Axis::Attribute;
        level.wants_children |= step.any_depth && step.axis == Axis::Attribute;
        level.always_watches |= step.watches_siblings;
        level.watches |= step.watches_siblings | step.may_alternate;
        if step.may_alternate {
            level.alternation = Alternation::POSSIBLE;
        }
        if let Some(position) = step.from_end {
            owner = self.add_guard_from_end(index, position, owner);
        }
        self.threads.push(Thread { step: index as u32, owner, counted: 0 });
    }
}

/// One scan.
struct Pass<'a> {
    state: &'a mut Matcher,
    program: &'a Program,
    bytes: &'a [u8],
    batch: &'a mut Batch,
    siblings: Siblings,
}

impl Sink for Pass<'_> {
    #[inline(always)]
    fn interest(&mut self, name: Name<'_>) -> Interest {
        if self.batch.stats.is_waiting() {
            self.note_child(name);
        }
        let level = &self.state.level;
        if level.wants_children | level.opens_next {
            return Interest::Everything;
        }
        let mut interest = if level.is_deep { Interest::Children } else { Interest::Nothing };
        for (offset, thread) in (0..).zip(&self.state.threads[level.threads as usize..]) {
            let step = &self.program.steps[thread.step as usize];
            if step.accepts(name) {
                if step.needs_only_name && !level.watches && self.state.threads.len() == level.threads as usize + 1 {
                    return Interest::Member(level.threads);
                }
                if step.shortcut.is_none() || matches!(interest, Interest::Value(_)) {
                    return Interest::Everything;
                }
                interest = Interest::Value(level.threads + offset);
            }
        }
        interest
    }

    #[inline(always)]
    fn value(&mut self, handle: u32, shape: Shape, text: Text<'_>, at: usize) {
        let Thread { step, owner, .. } = self.state.threads[handle as usize];
        self.batch.stats.choose(self.program, step as usize);
        if let Some(target) = self.program.steps[step as usize].shortcut {
            self.deliver(target, owner, values::found_in(shape), text, at);
        }
    }

    #[inline(always)]
    fn member(&mut self, handle: u32, name: &[u8], start: Start, end: usize) {
        let step = self.state.threads[handle as usize].step as usize;
        if let Then::Record(transaction) = self.program.steps[step].then {
            let fields = &self.program.transactions[transaction as usize].fields;
            Self::open_in_batch(self.batch, &mut self.state.level, transaction as usize, start, fields.len());
            self.batch.stats.fields[fields.start] = true;
            self.batch.add_value(self.batch.open.len() - 1, 0, Found::Text, self.name_as_text(name), start.at);
            self.batch.close(end);
        }
    }

    #[inline(always)]
    fn watches_siblings(&self) -> bool {
        self.state.level.watches
    }

    #[inline]
    fn gap(&mut self, gap: Range<usize>, is_text: bool) {
        self.note_gap(gap, is_text);
    }

    #[inline]
    fn sibling(&mut self, sibling: Sibling<'_>) {
        self.note_sibling(sibling);
    }

    #[inline]
    fn may_pause(&self, at: usize) -> bool {
        self.hold(at).is_none()
    }

    #[inline]
    fn open(&mut self, name: Name<'_>, start: Start) -> bool {
        if name.shape.is_item() && self.batch.stats.is_waiting() {
            self.note_child(name);
        }
        self.enter(name, start)
    }

    #[inline(always)]
    fn is_in_record(&self) -> bool {
        self.state.level.is_record | self.state.level.is_follower
    }

    #[inline(always)]
    fn wants_attributes(&self) -> bool {
        self.state.level.wants_attributes || self.batch.stats.is_waiting()
    }

    #[inline(always)]
    fn wants_text(&self) -> bool {
        self.state.level.wants_text && self.room_for_text() > 0
    }

    fn wants_blanks(&self) -> bool {
        let Level { captures, wants_all_text, .. } = self.state.level;
        wants_all_text || self.state.captures[captures as usize..].iter().any(Capture::is_exact)
    }

    #[inline]
    fn text(&mut self, text: Text<'_>) {
        self.capture_text(text);
    }

    fn nil(&mut self) {
        self.capture_nil();
    }

    #[inline]
    fn close(&mut self, last_token: usize, end: usize) {
        let level = self.state.level;
        if self.batch.stats.is_waiting() {
            self.note_text(&self.bytes[last_token..end]);
        }
        if self.state.captures.len() > level.captures as usize {
            self.finish_captures(last_token);
        }
        let has_failed = self.state.guards.len() > level.guards as usize && self.finish_guards(last_token);
        if level.watches {
            self.end_siblings(last_token);
        }
        if level.is_list_parent {
            self.batch.close(end);
        }
        self.leave();
        if level.is_record | level.is_follower {
            if level.shape == Shape::Element {
                self.note_rest_of_line(end);
            }
            if self.state.level.watches | has_failed {
                self.end_sibling(level, has_failed, end);
            } else {
                self.batch.close(end);
            }
        }
    }

    #[inline(always)]
    fn is_full(&self) -> bool {
        self.batch.is_full()
    }
}

impl Pass<'_> {
    #[inline(always)]
    fn leave(&mut self) {
        self.state.threads.truncate(self.state.level.threads as usize);
        if let Some(outer) = self.state.outer.pop() {
            self.state.level = outer;
        }
    }

    /// Shows a child to the steps that have chosen nothing yet.
    #[cold]
    fn note_child(&mut self, name: Name<'_>) {
        self.batch.stats.count_shown(self.program);
        for thread in &self.state.threads[self.state.level.threads as usize..] {
            let step = &self.program.steps[thread.step as usize];
            let Some(step_stats) = self.batch.stats.of_waiting(self.program, thread.step as usize) else { continue };
            match Axis::of(name.shape) {
                Axis::Attribute if step.feeds.is_some() => step_stats.note(&[b"@", name.bytes].concat()),
                Axis::Attribute => {}
                Axis::Item => step_stats.had_choice |= step.axis == Axis::Item && !step.any_depth,
                Axis::Named => {
                    // Even an empty XML document has a root.
                    step_stats.had_choice |= !(step.any_depth && self.state.outer.is_empty());
                    step_stats.note(name.bytes);
                }
            }
        }
    }

    /// A field that looks for a child inside a plain value is mistaken, not empty. An empty array is still an array.
    #[cold]
    fn note_text(&mut self, last_token: &[u8]) {
        let has_text = match self.state.level.shape {
            Shape::Element => last_token.trim_ascii_start().first().is_some_and(|&byte| byte != b'<'),
            shape => matches!(shape, Shape::Text | Shape::Number) && last_token != b"\"\"",
        };
        for thread in &self.state.threads[self.state.level.threads as usize..] {
            let step = &self.program.steps[thread.step as usize];
            if let Some(step_stats) = self.batch.stats.of_waiting(self.program, thread.step as usize) {
                step_stats.had_choice |= has_text && step.feeds.is_some();
            }
            if step.expects == Some(Expected::Array) && last_token == b"]" {
                self.batch.stats.choose(self.program, thread.step as usize);
            }
        }
    }
}
