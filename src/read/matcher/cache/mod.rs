//! Remembers what tokens did, so that others like them need neither lexing nor matching.
//!
//! Records repeat their layout. A scanner and a matcher that are in the same state make the same of the same bytes, and
//! also of bytes that differ only in their values, as long as those fare the same in any test. So this is an automaton
//! that is built as the input is read: its states are copies of scanner and matcher, and each transition is a token that
//! they have read once, with [holes](Hole) for its values and with the edits that it made to the batch. Every other byte
//! must be the same again, and every value is checked. Whatever does not fit is left to the scanner, which alone reports
//! faults.
//!
//! A state holds no value. While the matcher does, as before a test is decided, the scanner's tokens count as one.

mod learn;
mod replay;
#[cfg(test)]
mod tests;

use std::ops::Range;

use super::Matcher;
use super::scan::NodeScanner;
use crate::format::json::JsonScanner;
use crate::format::outline::{Hole, Outline};
use crate::format::xml::XmlScanner;
use crate::format::{Scanned, Stop, Window};
use crate::read::batch::{Batch, Found, Role};
use crate::read::program::Program;

/// The most bytes in one piece, and the most pieces in one token.
const PIECE_LENGTH: usize = 32;
const MOST_PIECES: usize = 64;
/// A value that is still held after this many of the scanner's tokens is left to the matcher.
const MOST_JOINED: usize = 48;
/// Trying a piece reads this many bytes: its own, and the start of its value.
const READ_AT_ONCE: usize = 96;

/// Replaying this many bytes saves about what it costs to leave the automaton and come back.
const WORTHWHILE_RUN: usize = 512;
/// The most bytes that are left to the scanner before the automaton is tried again.
const LONGEST_BREAK: usize = 256 << 10;

const NO_PIECE: u16 = u16::MAX;

/// What one worker has learnt. It is no part of a scanner's state, and changes no result.
///
/// A token that is replayed adds nothing to the batch's statistics, so the cache must not outlive those.
#[derive(Default)]
pub(crate) struct TokenCache {
    pub(in crate::read) xml: Automaton<XmlScanner>,
    pub(in crate::read) json: Automaton<JsonScanner>,
}

pub(in crate::read) struct Automaton<S> {
    states: Vec<State<S>>,
    /// The pieces of each token stand together.
    pieces: Vec<Piece>,
    actions: Vec<Action>,
    outcomes: Vec<TestOutcome>,
    /// Roughly the memory of all that.
    size: usize,
    /// How many bytes to leave to the scanner after the next token that cannot be learnt.
    break_length: usize,
    /// The bytes that were replayed since the last such token.
    replayed: usize,
}

impl<S> Default for Automaton<S> {
    fn default() -> Self {
        let (states, pieces, actions, outcomes) = Default::default();
        Self { states, pieces, actions, outcomes, size: 0, break_length: 0, replayed: 0 }
    }
}

struct State<S> {
    scanner: S,
    matcher: Matcher,
    open: Vec<Role>,
    /// The first piece of each token that may come next.
    tokens: Vec<u16>,
    /// A piece that stands for the token before, where that was not replayed.
    entry: u16,
}

/// Bytes that must recur, and the value after them.
#[derive(Clone, Default)]
#[repr(align(64))]
struct Piece {
    bytes: [u8; PIECE_LENGTH],
    /// A bit for each of `bytes` that counts. Those past `length` belong to the next token.
    mask: u32,
    length: u8,
    hole: Option<Hole>,
    /// How the value must fare in tests.
    outcomes: Range<u16>,
    is_last: bool,
    /// In a token's first piece: its place among the tokens of its state.
    rank: u16,
    /// In its last: the state that it leads to, the two tokens that last came next, and what it does.
    state: u16,
    likely: [u16; 2],
    actions: Range<u16>,
}

/// All that a test takes from a value.
#[derive(Clone, Copy, PartialEq, Eq)]
struct TestOutcome {
    test: u32,
    is_null: bool,
    is_met: bool,
}

impl TestOutcome {
    #[inline(always)]
    fn of(program: &Program, test: u32, text: &[u8]) -> Self {
        let is_null = program.is_null(text);
        Self { test, is_null, is_met: program.tests[test as usize].written.condition.is_met_by(text, is_null) }
    }
}

/// An offset, counted from the start of one of a token's pieces, or from its end.
#[derive(Clone, Copy)]
struct Anchor {
    piece: u8,
    offset: i8,
}

/// An [edit](crate::read::batch::Edit) that fits any token with the same pieces.
#[derive(Clone, Copy)]
enum Action {
    Open {
        role: Role,
        fields: u16,
        lead: Anchor,
        at: Anchor,
        is_lone: bool,
    },
    /// `hole` is the piece whose value it is, unless it is a name or a constant.
    Value {
        owner: u16,
        slot: u16,
        found: Found,
        text: [Anchor; 2],
        at: Anchor,
        hole: Option<(u8, Hole)>,
    },
    Close {
        end: Anchor,
        stays: bool,
    },
}

impl<S: NodeScanner> Automaton<S> {
    /// Does what [`Matcher::scan`] does from the start of the window.
    pub(super) fn scan(
        &mut self,
        (scanner, matcher): (&mut S, &mut Matcher),
        program: &Program,
        window: Window<'_>,
        batch: &mut Batch,
    ) -> Scanned {
        // A record that fails its test may turn out to follow the one before it, which no edit can say.
        if program.has_followers && program.transactions.iter().any(|transaction| transaction.test.is_some()) {
            return matcher.scan(scanner, program, window, 0, batch);
        }
        let (mut at, mut state) = (0, self.state_of(scanner, matcher, batch));
        loop {
            if let Some(first) = state {
                let run = self.replay(first, (scanner, program), window, at, batch);
                if run.state != first {
                    scanner.clone_from(&self.states[run.state].scanner);
                    matcher.clone_from(&self.states[run.state].matcher);
                }
                self.replayed = if run.gave_up { 0 } else { self.replayed + run.end - at };
                (at, state) = (run.end, Some(run.state).filter(|_| !run.gave_up));
            }
            let scan = |scanner: &mut S, matcher: &mut Matcher, at: usize, length: usize, batch: &mut Batch| {
                matcher.scan(scanner, program, Window { until: window.until.min(at + length), ..window }, at, batch)
            };
            if let Some(from) = state {
                let (start, before, mut outline) = (at, batch.checkpoint(), Some(Outline::default()));
                for _ in 0..MOST_JOINED {
                    let (reader, watches_siblings) = (scanner.clone(), matcher.level.watches);
                    let token = match scan(scanner, matcher, at, 1, batch)? {
                        (end, Stop::Paused) if end > at => std::mem::replace(&mut at, end)..end,
                        stopped => return Ok(stopped),
                    };
                    outline = outline
                        .and_then(|own| Some(own.then(reader.outline(window.bytes, token, watches_siblings)?)));
                    if outline.is_none() || !matcher.holds_values() {
                        break;
                    }
                }
                let edits = batch.edits_since(before).zip(outline);
                state = self.state_of(scanner, matcher, batch).filter(|&to| {
                    let learn =
                        |(edits, outline)| self.learn([from, to], program, (window.bytes, start..at), outline, edits);
                    edits.and_then(learn).is_some()
                });
                if state.is_some() {
                    continue;
                }
            }
            // Where little can be replayed, ever longer breaks keep the attempts from costing much.
            let has_paid = std::mem::take(&mut self.replayed) >= WORTHWHILE_RUN;
            self.break_length = if has_paid { self.break_length / 4 } else { 2 * self.break_length + 8 };
            self.break_length = self.break_length.min(LONGEST_BREAK);
            match scan(scanner, matcher, at, self.break_length, batch)? {
                (end, Stop::Paused) if end < window.until && !batch.is_full() => at = end,
                stopped => return Ok(stopped),
            }
            state = self.state_of(scanner, matcher, batch);
        }
    }
}
