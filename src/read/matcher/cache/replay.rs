//! Runs the automaton.

use std::ops::Range;

use wide::u8x16;

use super::{Action, Anchor, Automaton, MOST_PIECES, PIECE_LENGTH, Piece, READ_AT_ONCE, TestOutcome};
use crate::format::outline::Hole;
use crate::format::{Start, Text, Window};
use crate::machine::{prefetch, with_avx2};
use crate::read::batch::Batch;
use crate::read::matcher::scan::NodeScanner;
use crate::read::program::Program;

/// A token that is tried in vain costs about as much as replaying this many bytes saves. Some are granted at first.
const COST_OF_TRY: usize = 6;
const FREE_TRIES: usize = 1024;
/// Passing this many bytes of a long value counts as one more try.
const BYTES_PER_TRY: usize = 64;

/// How far ahead the input is fetched. The processor does not do so across pages.
const FETCHED_AHEAD: usize = 2048;

/// How far replaying came.
pub(super) struct Run {
    pub end: usize,
    pub state: usize,
    /// The search for tokens took too long, so the next may be a known one.
    pub gave_up: bool,
}

/// Compares tokens with the input.
struct Comparer<'a, S> {
    scanner: &'a S,
    program: &'a Program,
    outcomes: &'a [TestOutcome],
    bytes: &'a [u8],
    /// Where the pieces of the token that was last tried begin, and then where it ends.
    starts: [usize; MOST_PIECES],
    /// A bit for each of them whose value needs decoding.
    encoded: u64,
    decoded: Vec<u8>,
    /// How many tokens searches have tried.
    tries: usize,
}

impl Piece {
    #[inline(always)]
    fn fits(&self, bytes: &[u8; PIECE_LENGTH]) -> bool {
        let (own, other) = (self.bytes.as_chunks().0, bytes.as_chunks().0);
        let same = |half: usize| u8x16::from_array(own[half]).simd_eq(u8x16::from_array(other[half])).to_bitmask();
        self.mask & !(same(0) | same(1) << 16) == 0
    }
}

impl<S: NodeScanner> Automaton<S> {
    /// Replays tokens from `start` for as long as they are known. `scanner` is only asked to check values.
    pub(super) fn replay(
        &mut self,
        state: usize,
        (scanner, program): (&S, &Program),
        window: Window<'_>,
        start: usize,
        batch: &mut Batch,
    ) -> Run {
        let entry = usize::from(self.states[state].entry);
        let (pieces, actions, states) = (&mut self.pieces[..], &self.actions[..], &self.states[..]);
        let outcomes = &self.outcomes[..];
        with_avx2(
            #[inline(always)]
            move || {
                let (mut at, mut previous, mut gave_up) = (start, entry, false);
                let (bytes, starts) = (window.bytes, [0; MOST_PIECES]);
                let mut comparer =
                    Comparer { scanner, program, outcomes, bytes, starts, encoded: 0, decoded: Vec::new(), tries: 0 };
                let mut until = if batch.is_full() { 0 } else { window.until };
                let mut likely = pieces[previous].likely[0];
                while at < until {
                    prefetch(bytes, at + FETCHED_AHEAD);
                    (previous, at) = match comparer.try_token(pieces, bytes, likely, at) {
                        Some(fit) => fit,
                        None => {
                            gave_up = comparer.tries > FREE_TRIES + (at - start) / COST_OF_TRY;
                            let tokens = &states[usize::from(pieces[previous].state)].tokens;
                            let Some(fit) = (!gave_up).then(|| comparer.search(pieces, tokens, previous, at)).flatten()
                            else {
                                break;
                            };
                            fit
                        }
                    };
                    let last = &pieces[previous];
                    likely = last.likely[0];
                    if last.actions.start != last.actions.end {
                        for &action in &actions[last.actions.start.into()..last.actions.end.into()] {
                            comparer.act(action, batch);
                        }
                        if batch.is_full() {
                            until = 0;
                        }
                    }
                }
                Run { end: at, state: pieces[previous].state.into(), gave_up }
            },
        )
    }
}

impl<S: NodeScanner> Comparer<'_, S> {
    /// The last piece and the end of the token that begins with the piece `first`, if there is one and it fits at `at`.
    #[inline(always)]
    fn try_token(&mut self, pieces: &[Piece], bytes: &[u8], first: u16, mut at: usize) -> Option<(usize, usize)> {
        let mut count = 0;
        (self.starts[0], self.encoded) = (at, 0);
        loop {
            let index = usize::from(first) + count;
            let (piece, near) = (pieces.get(index)?, bytes.get(at..)?.first_chunk::<READ_AT_ONCE>()?);
            if !piece.fits(near.first_chunk()?) {
                return None;
            }
            // The remainder changes nothing, and saves a check of bounds.
            let length = usize::from(piece.length) % (2 * PIECE_LENGTH);
            at += length;
            if let Some(hole) = piece.hole {
                let end = match S::pass_short(hole, near[length..].first_chunk()?) {
                    Some(length) => at + length,
                    None => self.pass_other(hole, count, at)?,
                };
                if !piece.outcomes.is_empty() && !self.fares_the_same(piece, count, at..end - hole.closing_length()) {
                    return None;
                }
                at = end;
            }
            count += 1;
            self.starts[count % MOST_PIECES] = at;
            if piece.is_last {
                return Some((index, at));
            }
        }
    }

    /// Passes a value that is long or needs decoding.
    #[inline(never)]
    fn pass_other(&mut self, hole: Hole, piece: usize, at: usize) -> Option<usize> {
        let passed = self.scanner.pass_hole(hole, self.bytes, at);
        let unfinished = if hole == Hole::Number { at } else { self.bytes.len() };
        self.tries += (passed.map_or(unfinished, |(end, _)| end) - at) / BYTES_PER_TRY;
        let (end, is_plain) = passed?;
        self.encoded |= u64::from(!is_plain) << piece;
        Some(end)
    }

    /// Whether the value of a token's piece number `count` has the outcomes that were learnt.
    #[inline(never)]
    fn fares_the_same(&self, piece: &Piece, count: usize, text: Range<usize>) -> bool {
        let (outcomes, text) =
            (&self.outcomes[piece.outcomes.start.into()..piece.outcomes.end.into()], &self.bytes[text]);
        self.encoded >> count & 1 == 0
            && outcomes.iter().all(|&own| own == TestOutcome::of(self.program, own.test, text))
    }

    /// Tries the other `tokens` that may follow the piece `previous`, after the likeliest has failed.
    #[inline(never)]
    fn search(&mut self, pieces: &mut [Piece], tokens: &[u16], previous: usize, at: usize) -> Option<(usize, usize)> {
        let ([first, second], bytes) = (pieces[previous].likely, self.bytes);
        // The order in which they were learnt is that of the layout, so those after the likeliest are tried first.
        let (before, after) = tokens.split_at(pieces.get(usize::from(first)).map_or(0, |piece| piece.rank.into()));
        let (mut token, mut others) = (second, after.iter().chain(before));
        let (near, most_tries) = (bytes.get(at..)?.first_chunk()?, self.tries + FREE_TRIES);
        while self.tries < most_tries {
            if let Some(fit) = self.try_token(pieces, bytes, token, at) {
                if token != second {
                    pieces[previous].likely = [token, first];
                }
                return Some(fit);
            }
            token = *others.find(|&&other| {
                self.tries += 1;
                other != first && other != second && pieces[usize::from(other)].fits(near)
            })?;
        }
        None
    }

    #[inline(always)]
    fn offset(&self, anchor: Anchor) -> usize {
        self.starts[usize::from(anchor.piece) % MOST_PIECES].wrapping_add_signed(anchor.offset.into())
    }

    /// Does to the batch one thing that the token which has just fitted does.
    #[inline(always)]
    fn act(&mut self, action: Action, batch: &mut Batch) {
        match action {
            Action::Open { role, fields, lead, at, is_lone } => {
                batch.push(role, Start { lead: self.offset(lead), at: self.offset(at), is_lone }, fields.into());
            }
            Action::Value { owner, slot, found, text: [from, to], at, hole } => {
                let (owner, slot, from, at) = (owner.into(), slot.into(), self.offset(from), self.offset(at));
                if self.encoded != 0
                    && let Some((piece, hole)) = hole.filter(|(piece, _)| self.encoded >> piece & 1 != 0)
                {
                    let end = self.offset(Anchor { piece: piece + 1, offset: 0 });
                    let text = self.scanner.decode_hole(hole, self.bytes, from..end, &mut self.decoded);
                    batch.add_value(owner, slot, found, text, at);
                } else {
                    batch.add_value(owner, slot, found, Text::Plain(from..self.offset(to)), at);
                }
            }
            Action::Close { end, stays } => {
                if stays && let Some(&node) = batch.open.last() {
                    batch.leave_in_place(node);
                }
                batch.close(self.offset(end));
            }
        }
    }
}
