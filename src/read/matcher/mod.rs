//! Follows every path and field through the nodes of XML or JSON, and fills a [`Batch`] with what they choose.
//!
//! Each open node has *threads*: the steps that are waiting for its children. All that is remembered between tokens is
//! in [`Matcher`], which holds no offset, so that two scans can be compared to see that they are at the same point.

mod enter;
mod values;

use crate::format::xml::Bindings;
use crate::format::{Interest, Name, Shape, Sink, Start, Text};
use crate::read::batch::Batch;
use crate::read::program::{Axis, Program, local_name};
use values::{Capture, Guard};

const NO_GUARD: u32 = u32::MAX;

/// Whom a thread works for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Owner {
    /// The record's index among the batch's open nodes.
    record: u32,
    /// The innermost test that its values depend on.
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
    is_list_parent: bool,
    /// Some thread goes on to any depth.
    is_deep: bool,
    /// Every child must be opened, whatever its name.
    wants_children: bool,
    wants_attributes: bool,
    wants_text: bool,
    /// The text of its descendants is wanted too.
    wants_all_text: bool,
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Matcher {
    level: Level,
    outer: Vec<Level>,
    threads: Vec<Thread>,
    captures: Vec<Capture>,
    /// The text of all captures: that of an inner one is the end of that of an outer one.
    text: Vec<u8>,
    guards: Vec<Guard>,
    /// For the XML path `.`: the names of the root and of its first child.
    top_names: Vec<Vec<u8>>,
    pub extracted_site: Option<ExtractedSite>,
}

impl Matcher {
    pub fn new(program: &Program) -> Self {
        let (outer, threads, captures, text, guards, top_names) = Default::default();
        let level = Level::new(Shape::Member, [0; 3], false);
        let mut matcher = Self { level, outer, threads, captures, text, guards, top_names, extracted_site: None };
        for transaction in &program.transactions {
            matcher.add_thread(program, transaction.steps.start, Owner { record: 0, guard: NO_GUARD });
        }
        matcher
    }

    /// For the XML path `.`: the name that all records share.
    pub fn top_record_name(&self) -> Option<&[u8]> {
        self.top_names.get(1).map(|name| local_name(name))
    }

    /// The sink for one scan of `bytes`.
    pub fn sink<'a>(&'a mut self, program: &'a Program, bytes: &'a [u8], batch: &'a mut Batch) -> impl Sink + 'a {
        Pass { state: self, program, bytes, batch }
    }

    #[inline(always)]
    fn add_thread(&mut self, program: &Program, step: usize, owner: Owner) {
        let (any_depth, is_attribute) = (program.steps[step].any_depth, program.steps[step].axis == Axis::Attribute);
        self.level.is_deep |= any_depth;
        self.level.wants_attributes |= is_attribute;
        self.level.wants_children |= any_depth && is_attribute;
        self.threads.push(Thread { step: step as u32, owner, counted: 0 });
    }
}

struct Pass<'a> {
    state: &'a mut Matcher,
    program: &'a Program,
    bytes: &'a [u8],
    batch: &'a mut Batch,
}

impl Sink for Pass<'_> {
    #[inline(always)]
    fn interest(&mut self, name: Name<'_>) -> Interest {
        if self.batch.stats.is_waiting() {
            self.note_child(name);
        }
        let level = &self.state.level;
        if level.wants_children {
            return Interest::Everything;
        }
        let mut interest = if level.is_deep { Interest::Children } else { Interest::Nothing };
        for (offset, thread) in (0..).zip(&self.state.threads[level.threads as usize..]) {
            let step = &self.program.steps[thread.step as usize];
            if step.accepts(name) {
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

    #[inline]
    fn open(&mut self, name: Name<'_>, start: Start) -> bool {
        if name.shape.is_item() && self.batch.stats.is_waiting() {
            self.note_child(name);
        }
        self.enter(name, start)
    }

    #[inline(always)]
    fn is_in_record(&self) -> bool {
        self.state.level.is_record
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
        if self.state.guards.len() > level.guards as usize {
            self.finish_guards(last_token);
        }
        if level.is_list_parent {
            self.batch.close(end);
        }
        if level.is_record {
            self.batch.close(end);
        }
        self.leave();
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
        for thread in &self.state.threads[self.state.level.threads as usize..] {
            let step = &self.program.steps[thread.step as usize];
            let Some(step_stats) = self.batch.stats.of_waiting(self.program, thread.step as usize) else { continue };
            match Axis::of(name.shape) {
                Axis::Attribute if step.is_of_field => step_stats.note(&[b"@", name.bytes].concat()),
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

    /// A field that looks for a child inside a plain value is mistaken, not empty.
    #[cold]
    fn note_text(&mut self, last_token: &[u8]) {
        let has_text = match self.state.level.shape {
            Shape::Element => last_token.trim_ascii_start().first().is_some_and(|&byte| byte != b'<'),
            shape => matches!(shape, Shape::Text | Shape::Number) && last_token != b"\"\"",
        };
        for thread in &self.state.threads[self.state.level.threads as usize..] {
            if let Some(step_stats) = self.batch.stats.of_waiting(self.program, thread.step as usize) {
                step_stats.had_choice |= has_text && self.program.steps[thread.step as usize].is_of_field;
            }
        }
    }
}
