//! Adds states and tokens to the automaton.

use std::ops::Range;

use super::{Action, Anchor, Automaton, MOST_PIECES, NO_PIECE, PIECE_LENGTH, Piece, READ_AT_ONCE, State, TestOutcome};
use crate::format::outline::{Hole, Outline};
use crate::read::batch::{Batch, Edit, TestedValue};
use crate::read::matcher::Matcher;
use crate::read::matcher::scan::NodeScanner;
use crate::read::program::Program;

/// The most memory for one automaton, which keeps its indexes within 16 bits too, and for one of its states.
const LARGEST: usize = 512 << 10;
const LARGEST_STATE: usize = 8 << 10;
/// More tokens than this in one state show that the names there are data.
const MOST_TOKENS: usize = 512;

impl<S: NodeScanner> Automaton<S> {
    /// The state that scanning is in, which is added if it is new. None if no token can be replayed from there.
    pub(super) fn state_of(&mut self, scanner: &S, matcher: &Matcher, batch: &Batch) -> Option<usize> {
        let size = size_of::<State<S>>() + scanner.state_size()? + matcher.state_size()?;
        if size > LARGEST_STATE || batch.stats.is_waiting() {
            return None;
        }
        let open = || batch.open.iter().map(|&node| batch.nodes[node].role);
        let is_same = |state: &State<S>| {
            state.open.iter().copied().eq(open()) && state.scanner == *scanner && state.matcher == *matcher
        };
        self.states.iter().position(is_same).or_else(|| {
            self.take_room(size)?;
            let (state, entry) = (self.states.len(), self.pieces.len() as u16);
            self.pieces.push(Piece { state: state as u16, likely: [NO_PIECE; 2], ..Piece::default() });
            let (scanner, matcher) = (scanner.clone(), matcher.clone());
            self.states.push(State { scanner, matcher, open: open().collect(), tokens: Vec::new(), entry });
            Some(state)
        })
    }

    /// Adds the `token` that has led from one state to another and made `edits`, if that can be done.
    pub(super) fn learn(
        &mut self,
        [from, to]: [usize; 2],
        program: &Program,
        (bytes, token): (&[u8], Range<usize>),
        outline: Outline,
        (edits, tested): (Vec<Edit>, Vec<TestedValue>),
    ) -> Option<()> {
        let rank = Some(self.states[from].tokens.len()).filter(|&rank| rank < MOST_TOKENS)?;
        let mut token = Token::new(bytes, token, outline)?;
        let actions = edits.iter().map(|edit| token.action(edit, program)).collect::<Option<Vec<_>>>()?;
        let mut outcomes = Vec::new();
        for TestedValue { test, text } in tested {
            let text = text?;
            outcomes
                .extend(token.hole_of(&text).map(|(piece, _)| (piece, TestOutcome::of(program, test, &bytes[text]))));
        }
        self.take_room(size_of_val(&token.pieces[..]) + size_of_val(&actions[..]) + size_of_val(&outcomes[..]))?;
        for (index, piece) in token.pieces.iter_mut().enumerate() {
            let first = self.outcomes.len() as u16;
            self.outcomes.extend(outcomes.iter().filter(|own| own.0 == index).map(|own| own.1));
            piece.outcomes = first..self.outcomes.len() as u16;
        }
        token.pieces[0].rank = rank as u16;
        let (last, first_action) = (token.pieces.last_mut()?, self.actions.len() as u16);
        self.actions.extend(actions);
        (last.is_last, last.state, last.likely) = (true, to as u16, [NO_PIECE; 2]);
        last.actions = first_action..self.actions.len() as u16;
        self.states[from].tokens.push(self.pieces.len() as u16);
        self.pieces.extend(token.pieces);
        Some(())
    }

    fn take_room(&mut self, size: usize) -> Option<()> {
        (self.size + size <= LARGEST).then(|| self.size += size)
    }
}

impl Matcher {
    /// Whether it has text that has not reached the batch yet.
    pub(super) fn holds_values(&self) -> bool {
        !self.text.is_empty()
            || self.captures.iter().any(|capture| capture.has_text())
            || self.guards.iter().any(|guard| guard.holds_values())
    }

    /// Roughly the memory of its state, unless it holds values.
    fn state_size(&self) -> Option<usize> {
        let bindings = self.extracted_site.iter().flat_map(|site| &site.namespaces);
        let texts = self.top_names.iter().chain(bindings.flat_map(|(prefix, uri)| [prefix, uri]));
        (!self.holds_values()).then(|| {
            let texts: usize = texts.map(|text| size_of_val(text) + text.len()).sum();
            let waiting = size_of_val(&self.captures[..]) + size_of_val(&self.guards[..]);
            size_of_val(&self.outer[..]) + size_of_val(&self.threads[..]) + waiting + texts
        })
    }
}

/// One token in pieces.
struct Token {
    pieces: Vec<Piece>,
    /// Where each piece begins, and then where the last ends.
    starts: Vec<usize>,
}

impl Token {
    fn new(bytes: &[u8], range: Range<usize>, outline: Outline) -> Option<Self> {
        let ahead = if outline.looks_ahead { rest_of_line(&bytes[range.end..])? } else { 0 };
        // So near the end of the window, it may be known already and only have failed to fit.
        bytes.get(range.end + READ_AT_ONCE)?;
        let mut token = Self { pieces: Vec::new(), starts: vec![range.start] };
        let mut at = range.start;
        for (value, hole) in outline.holes {
            token.add(bytes, at..value.start, 0)?;
            (token.pieces.last_mut()?.hole, *token.starts.last_mut()?, at) = (Some(hole), value.end, value.end);
        }
        if at < range.end || ahead > 0 {
            token.add(bytes, at..range.end, ahead)?;
        }
        Some(token)
    }

    /// Adds at least one piece for bytes that must recur, as must `ahead` more after them.
    fn add(&mut self, bytes: &[u8], Range { mut start, end }: Range<usize>, ahead: usize) -> Option<()> {
        while self.pieces.len() + 1 < MOST_PIECES {
            let (length, compared) = (PIECE_LENGTH.min(end - start), PIECE_LENGTH.min(end + ahead - start));
            let (bytes, mask) = (*bytes[start..].first_chunk()?, ((1_u64 << compared) - 1) as u32);
            self.pieces.push(Piece { bytes, mask, length: length as u8, ..Piece::default() });
            self.starts.push(start + length);
            if start + compared == end + ahead {
                return Some(());
            }
            start += length;
        }
        None
    }

    fn hole(&self, piece: usize) -> Range<usize> {
        self.starts[piece] + usize::from(self.pieces[piece].length)..self.starts[piece + 1]
    }

    /// The piece whose value is `text`, unless that is a name or a constant.
    fn hole_of(&self, text: &Range<usize>) -> Option<(usize, Hole)> {
        let mut holes = self.pieces.iter().enumerate().filter_map(|(index, piece)| Some((index, piece.hole?)));
        holes.find(|&(piece, hole)| self.hole(piece) == (text.start..text.end + hole.closing_length()))
    }

    /// An offset within a value counts from its end, as that of a closing quote must.
    fn anchor(&self, at: usize) -> Option<Anchor> {
        (self.starts[0]..=*self.starts.last()?).contains(&at).then_some(())?;
        let piece = (0..self.pieces.len()).find(|&piece| at <= self.hole(piece).start).unwrap_or(self.pieces.len());
        Some(Anchor { piece: piece as u8, offset: i8::try_from(at as isize - self.starts[piece] as isize).ok()? })
    }

    fn action(&self, edit: &Edit, program: &Program) -> Option<Action> {
        Some(match *edit {
            Edit::Open { role, start } => {
                let fields = role.transaction().map_or(0, |own| program.fields_of(own).len()).try_into().ok()?;
                let (lead, at) = (self.anchor(start.lead)?, self.anchor(start.at)?);
                Action::Open { role, fields, lead, at, is_lone: start.is_lone }
            }
            Edit::Value { owner, slot, found, ref text, at } => {
                let hole = self.hole_of(text).map(|(piece, hole)| (piece as u8, hole));
                let end = match hole {
                    // Even an empty string ends where its hole does.
                    Some((piece, hole)) => Anchor { piece: piece + 1, offset: -(hole.closing_length() as i8) },
                    None => self.anchor(text.end)?,
                };
                let (owner, slot) = (owner.try_into().ok()?, slot.try_into().ok()?);
                let (text, at) = ([self.anchor(text.start)?, end], self.anchor(at)?);
                Action::Value { owner, slot, found, text, at, hole }
            }
            Edit::Close { end, stays } => Action::Close { end: self.anchor(end)?, stays },
        })
    }
}

/// How many of the bytes after a token show how its line goes on. None if a comment may come next.
fn rest_of_line(bytes: &[u8]) -> Option<usize> {
    let blanks = bytes.iter().take(PIECE_LENGTH - 2).position(|byte| !matches!(byte, b' ' | b'\t'))?;
    match bytes[blanks..] {
        [b'<', b'!', ..] => None,
        [b'<', ..] => Some(blanks + 2),
        _ => Some(blanks + 1),
    }
}
