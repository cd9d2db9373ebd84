//! Runs the automaton.

use wide::u8x16;

use super::{Action, Anchor, Automaton, MOST_PIECES, PIECE_LENGTH, Piece};
use crate::format::{Start, Text, Window};
use crate::machine::prefetch;
use crate::read::batch::Batch;
use crate::read::matcher::scan::NodeScanner;

/// A token that is tried in vain costs about as much as replaying this many bytes saves. Some are granted at first.
const COST_OF_TRY: usize = 6;
const FREE_TRIES: usize = 1024;

/// How far ahead the input is fetched. The processor does not do so across pages.
const FETCHED_AHEAD: usize = 2048;

/// How far replaying came.
pub(super) struct Run {
    pub end: usize,
    pub state: usize,
    /// The search for tokens took too long, so the next may be a known one.
    pub gave_up: bool,
}

/// Where the pieces of the token that was last tried begin, and then where it ends.
struct Starts([usize; MOST_PIECES]);

impl Starts {
    #[inline(always)]
    fn of(&self, anchor: Anchor) -> usize {
        self.0[usize::from(anchor.piece) % MOST_PIECES].wrapping_add_signed(anchor.offset.into())
    }
}

/// A token that fits the input.
#[derive(Clone, Copy)]
struct Fit {
    last_piece: usize,
    end: usize,
    /// A bit for each piece whose value needs decoding.
    encoded: u64,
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
    #[inline(never)]
    pub(super) fn replay(
        &mut self,
        state: usize,
        scanner: &S,
        window: Window<'_>,
        start: usize,
        batch: &mut Batch,
    ) -> Run {
        let (bytes, mut starts, mut decoded) = (window.bytes, Starts([0; MOST_PIECES]), Vec::new());
        let (pieces, actions) = (&mut self.pieces[..], &self.actions[..]);
        let (mut at, mut previous) = (start, usize::from(self.states[state].entry));
        let (mut until, mut tries) = (if batch.is_full() { 0 } else { window.until }, 0);
        while at < until {
            prefetch(bytes, at + FETCHED_AHEAD);
            let [first, second] = pieces[previous].likely;
            let mut fit = try_token(pieces, first, scanner, bytes, at, &mut starts);
            if fit.is_none() {
                // The others are tried in the order in which they were learnt, which is that of the layout.
                let tokens = &self.states[usize::from(pieces[previous].state)].tokens;
                let rank = pieces.get(usize::from(first)).map_or(0, |piece| usize::from(piece.rank) + 1);
                let (mut token, mut count) = (second, 0);
                loop {
                    fit = try_token(pieces, token, scanner, bytes, at, &mut starts);
                    if fit.is_some() || count == tokens.len() {
                        break;
                    }
                    token = *tokens.get(rank + count).unwrap_or_else(|| &tokens[rank + count - tokens.len()]);
                    count += 1;
                }
                if count > 0 && fit.is_some() {
                    pieces[previous].likely = [token, first];
                    tries += count;
                    if tries > FREE_TRIES + (at - start) / COST_OF_TRY {
                        return Run { end: at, state: pieces[previous].state.into(), gave_up: true };
                    }
                }
            }
            let Some(fit) = fit else { break };
            let own = &pieces[fit.last_piece].actions;
            if own.start != own.end {
                for action in &actions[own.start.into()..own.end.into()] {
                    match *action {
                        Action::Open { role, fields, lead, at, is_lone } => {
                            batch.push(
                                role,
                                Start { lead: starts.of(lead), at: starts.of(at), is_lone },
                                fields.into(),
                            );
                        }
                        Action::Value { owner, slot, found, text: [from, to], at, hole } => {
                            let (owner, slot, from, at) = (owner.into(), slot.into(), starts.of(from), starts.of(at));
                            if fit.encoded != 0
                                && let Some((piece, kind)) = hole.filter(|(piece, _)| fit.encoded >> piece & 1 != 0)
                            {
                                let end = starts.of(Anchor { piece: piece + 1, offset: 0 });
                                let text = scanner.decode_hole(kind, bytes, from..end, &mut decoded);
                                batch.add_value(owner, slot, found, text, at);
                            } else {
                                batch.add_value(owner, slot, found, Text::Plain(from..starts.of(to)), at);
                            }
                        }
                        Action::Close { end } => batch.close(starts.of(end)),
                    }
                }
                if batch.is_full() {
                    until = 0;
                }
            }
            (at, previous) = (fit.end, fit.last_piece);
        }
        Run { end: at, state: pieces[previous].state.into(), gave_up: false }
    }
}

/// Compares the input at `at` with the token that begins with the piece `first`, which may be none.
#[inline(always)]
fn try_token(
    pieces: &[Piece],
    first: u16,
    scanner: &impl NodeScanner,
    bytes: &[u8],
    mut at: usize,
    starts: &mut Starts,
) -> Option<Fit> {
    let (mut count, mut encoded) = (0, 0);
    starts.0[0] = at;
    loop {
        let last_piece = usize::from(first) + count;
        let piece = pieces.get(last_piece)?;
        if !piece.fits(bytes.get(at..at + PIECE_LENGTH)?.first_chunk()?) {
            return None;
        }
        at += usize::from(piece.length);
        if let Some(hole) = piece.hole {
            let (end, is_plain) = scanner.pass_hole(hole, bytes, at)?;
            (at, encoded) = (end, encoded | u64::from(!is_plain) << count);
        }
        count += 1;
        starts.0[count % MOST_PIECES] = at;
        if piece.is_last {
            return Some(Fit { last_piece, end: at, encoded });
        }
    }
}
