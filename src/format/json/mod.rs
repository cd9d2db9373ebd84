//! The scanner for JSON and JSON Lines. It checks every byte, also where the sink wants nothing.

mod bad_lines;
mod lexer;
mod outline;

use super::{
    DEEPEST, Halt, Interest, Name, Scanned, Shape, Sibling, Sink, Start, Stop, Text, Window, is_blank, too_deep,
};
use crate::error::Fault;
use crate::key::LONGEST_VALUE;
use lexer::unexpected;

/// What may stand at the top of the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// One value, or a series of objects.
    Document,
    /// Any value on each line.
    Lines,
    /// An input of unstated format that begins with an object: a series of objects, or of lines.
    Either,
    /// One object whose inner list is joined with those of other inputs. A second value would be lost.
    OneObject,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum JsonStage {
    Nothing,
    Series,
    /// The one value of a document has begun.
    Whole,
}

/// An open object or array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Container {
    is_object: bool,
    /// The sink is told of its children.
    is_watched: bool,
    /// The sink's nodes that end with it: a member, the value, or both.
    closes: u8,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct JsonScanner {
    dialect: Dialect,
    progress: JsonStage,
    containers: Vec<Container>,
    /// The innermost container has no child yet.
    is_empty: bool,
    /// Malformed lines are set aside, so a line must be seen to its end before its record is closed.
    sets_aside: bool,
    bad_lines: Vec<usize>,
    /// The rest of a malformed line comes next.
    is_in_bad_line: bool,
}

/// A scalar, or the opening bracket of a container.
#[derive(Clone, Copy)]
struct Lexeme {
    shape: Shape,
    start: usize,
    end: usize,
    is_string: bool,
    has_escapes: bool,
}

impl Lexeme {
    #[inline(always)]
    fn read(window: Window<'_>, start: usize) -> Result<Self, Halt> {
        let bytes = window.bytes;
        let plain = |shape, end| Self { shape, start, end, is_string: false, has_escapes: false };
        Ok(match bytes[start] {
            b'"' => Self::string(bytes, start)?,
            b'0'..=b'9' | b'-' => plain(Shape::Number, lexer::number(bytes, start, window.is_last)?),
            b'{' => plain(Shape::Object, start + 1),
            b'[' => plain(Shape::Array, start + 1),
            b't' => plain(Shape::Text, lexer::literal(bytes, start, b"true")?),
            b'f' => plain(Shape::Text, lexer::literal(bytes, start, b"false")?),
            b'n' => plain(Shape::Null, lexer::literal(bytes, start, b"null")?),
            _ => return Err(unexpected(bytes, start, "a value")),
        })
    }

    #[inline(always)]
    fn string(bytes: &[u8], start: usize) -> Result<Self, Halt> {
        let (end, has_escapes) = lexer::string(bytes, start)?;
        Ok(Self { shape: Shape::Text, start, end, is_string: true, has_escapes })
    }

    #[inline(always)]
    fn is_container(self) -> bool {
        matches!(self.shape, Shape::Object | Shape::Array)
    }

    #[inline(always)]
    fn text<'a>(self, bytes: &[u8], decoded: &'a mut Vec<u8>) -> Text<'a> {
        let quote = usize::from(self.is_string);
        let content = self.start + quote..self.end - quote;
        // An escape shrinks to no less than a sixth, so a longer string is too long for a key either way.
        if !self.has_escapes || content.len() > 6 * LONGEST_VALUE {
            return Text::Plain(content);
        }
        match lexer::decode(&bytes[content], decoded) {
            Some(()) => Text::Decoded(decoded),
            None => Text::Unreadable("holds half of a surrogate pair, which is no character".to_owned()),
        }
    }
}

impl JsonScanner {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            progress: JsonStage::Nothing,
            containers: Vec::new(),
            is_empty: false,
            sets_aside: false,
            bad_lines: Vec::new(),
            is_in_bad_line: false,
        }
    }

    pub fn scan(&mut self, window: Window<'_>, sink: &mut impl Sink) -> Scanned {
        self.scan_from(window, 0, sink)
    }

    /// Scans from the offset `at`, where an earlier scan of the window has paused.
    pub fn scan_from(&mut self, window: Window<'_>, at: usize, sink: &mut impl Sink) -> Scanned {
        if self.sets_aside { self.scan_past_bad_lines(window, at, sink) } else { self.scan_tokens(window, at, sink) }
    }

    fn scan_tokens(&mut self, window: Window<'_>, mut at: usize, sink: &mut impl Sink) -> Scanned {
        let mut decoded = Vec::new();
        while (at < window.until && !sink.is_full()) || !sink.may_pause(at) {
            let token = match self.containers.last() {
                Some(&container) if container.is_object => self.member(window, at, container, sink, &mut decoded),
                Some(&container) => self.item(window, at, container, sink, &mut decoded),
                None => self.top(window, at, sink, &mut decoded),
            };
            match token {
                Ok(end) => at = end,
                Err(Halt::Fault(fault)) => return Err(fault),
                Err(Halt::Starved) if window.is_last => return self.finish(window.bytes, at),
                Err(Halt::Starved) => return Ok((at, Stop::Starved)),
            }
        }
        Ok((at, Stop::Paused))
    }

    fn finish(&self, bytes: &[u8], at: usize) -> Scanned {
        if !self.containers.is_empty() || !bytes[at..].iter().all(|&byte| is_blank(byte)) {
            return Err(Fault::malformed(
                bytes.len(),
                "the JSON ends in the middle of a value: is the file cut short?",
            ));
        }
        if self.progress == JsonStage::Nothing && self.dialect != Dialect::Lines {
            return Err(Fault::malformed(bytes.len(), "the input is empty, which is no JSON"));
        }
        Ok((bytes.len(), Stop::Finished))
    }

    /// The next byte inside a value that is not blank, and its offset.
    #[inline(always)]
    fn next_byte(&self, bytes: &[u8], at: usize) -> Result<(u8, usize), Halt> {
        match bytes.get(at) {
            Some(&byte) if byte > b' ' => Ok((byte, at)),
            _ => self.skip_blanks(bytes, at),
        }
    }

    #[inline]
    fn skip_blanks(&self, bytes: &[u8], mut at: usize) -> Result<(u8, usize), Halt> {
        loop {
            match *bytes.get(at).ok_or(Halt::Starved)? {
                b'\n' if self.dialect == Dialect::Lines => {
                    let fault = Fault::malformed(at, "the line ends in the middle of a value");
                    return Err(fault.with_hint("if values span lines, add ⟦format json⟧").into());
                }
                byte if !is_blank(byte) => return Ok((byte, at)),
                _ => at += 1,
            }
            if let Some(&word) = bytes[at..].first_chunk() {
                at += (u64::from_le_bytes(word) ^ u64::from_le_bytes([b' '; 8])).trailing_zeros() as usize / 8;
            }
        }
    }

    /// The first byte of the next child and its offset, past the comma that must come before it.
    #[inline(always)]
    fn past_comma(&self, bytes: &[u8], (byte, at): (u8, usize), expected: &str) -> Result<(u8, usize), Halt> {
        match byte {
            _ if self.is_empty => Ok((byte, at)),
            b',' => self.next_byte(bytes, at + 1),
            _ => Err(unexpected(bytes, at, expected)),
        }
    }

    #[inline(always)]
    fn member(
        &mut self,
        window: Window<'_>,
        lead: usize,
        object: Container,
        sink: &mut impl Sink,
        decoded: &mut Vec<u8>,
    ) -> Result<usize, Halt> {
        let bytes = window.bytes;
        let next = self.next_byte(bytes, lead)?;
        if next.0 == b'}' {
            return self.leave(window, object, next.1, sink);
        }
        let name = match self.past_comma(bytes, next, "\",\" or \"}\"")? {
            (b'"', at) => Lexeme::string(bytes, at)?,
            (_, at) => return Err(unexpected(bytes, at, "a name in double quotes")),
        };
        let value = match self.next_byte(bytes, name.end)? {
            (b':', at) => Lexeme::read(window, self.next_byte(bytes, at + 1)?.1)?,
            (_, at) => return Err(unexpected(bytes, at, "\":\"")),
        };
        let (mut is_watched, mut closes) = (false, 0);
        if object.is_watched {
            let spelt = &bytes[name.start + 1..name.end - 1];
            let start = Start { lead: if self.is_empty { name.start } else { lead }, at: name.start, is_lone: false };
            let name = if let Text::Decoded(name) = name.text(bytes, decoded) { name } else { spelt };
            let name = Name::new(Shape::Member, name);
            announce(name, lead, start, sink);
            match sink.interest(name) {
                Interest::Nothing => {}
                Interest::Children if !value.is_container() => {}
                Interest::Value(handle) if !value.is_container() => {
                    sink.value(handle, value.shape, value.text(bytes, decoded), value.start);
                }
                Interest::Member(handle) if !value.is_container() => sink.member(handle, name.bytes, start, value.end),
                _ if !sink.open(name, start) => {}
                _ if value.shape == Shape::Array => (is_watched, closes) = (true, 1),
                _ => {
                    let start = Start { is_lone: true, ..Start::bare(value.start) };
                    is_watched = report(value, start, bytes, sink, decoded);
                    closes = 1 + u8::from(is_watched);
                    if !value.is_container() {
                        sink.close(value.start, value.end);
                    }
                }
            }
        }
        self.enter(value, is_watched, closes)
    }

    #[inline(always)]
    fn item(
        &mut self,
        window: Window<'_>,
        lead: usize,
        array: Container,
        sink: &mut impl Sink,
        decoded: &mut Vec<u8>,
    ) -> Result<usize, Halt> {
        let next = self.next_byte(window.bytes, lead)?;
        if next.0 == b']' {
            return self.leave(window, array, next.1, sink);
        }
        let value = Lexeme::read(window, self.past_comma(window.bytes, next, "\",\" or \"]\"")?.1)?;
        let start = Start { lead: if self.is_empty { value.start } else { lead }, at: value.start, is_lone: false };
        if array.is_watched {
            announce(Name::new(value.shape, b""), lead, start, sink);
        }
        let is_watched = array.is_watched && report(value, start, window.bytes, sink, decoded);
        self.enter(value, is_watched, u8::from(is_watched))
    }

    fn top(
        &mut self,
        window: Window<'_>,
        after: usize,
        sink: &mut impl Sink,
        decoded: &mut Vec<u8>,
    ) -> Result<usize, Halt> {
        let bytes = window.bytes;
        let at = after + bytes[after..].iter().position(|&byte| !is_blank(byte)).ok_or(Halt::Starved)?;
        let line_end =
            bytes[after..at].iter().rposition(|byte| matches!(byte, b'\n' | b'\r')).map(|offset| after + offset);
        let is_first = self.progress == JsonStage::Nothing;
        let may_follow = match self.dialect {
            Dialect::Document => self.progress == JsonStage::Series && bytes[at] == b'{',
            Dialect::OneObject if !is_first => return Err(second_value(at).into()),
            Dialect::Lines | Dialect::OneObject => line_end.is_some(),
            Dialect::Either => line_end.is_some() || bytes[at] == b'{',
        };
        if !is_first && !may_follow {
            return Err(match (self.dialect, line_end) {
                (Dialect::Lines, _) => unexpected(bytes, at, "the end of the line"),
                (_, Some(_)) => match unexpected(bytes, at, "the end of the input") {
                    Halt::Fault(fault) => fault.with_hint("for a value on each line, add ⟦format jsonl⟧").into(),
                    starved => starved,
                },
                _ => unexpected(bytes, at, "the end of the input"),
            });
        }
        let lead = match line_end {
            _ if is_first => at,
            Some(end) => end - usize::from(bytes[after..=end].ends_with(b"\r\n")),
            None => after,
        };
        let value = match Lexeme::read(window, at) {
            read if !self.awaits_line_end() => read?,
            Ok(value) if value.is_container() => value,
            read => read
                .and_then(|value| bad_lines::expect_line_end(window, value.end).map(|()| value))
                .map_err(|halt| self.open_bad_line(halt, window, (after, Start { lead, ..Start::bare(at) }), sink))?,
        };
        // In a mix of both, two numbers could come to stand in places that nothing parts.
        if self.dialect == Dialect::Either && !is_first {
            if line_end.is_none() {
                self.dialect = Dialect::Document;
            } else if value.shape != Shape::Object {
                self.dialect = Dialect::Lines;
            }
        }
        let is_whole = self.dialect == Dialect::Document && value.shape != Shape::Object;
        self.progress = if is_whole { JsonStage::Whole } else { JsonStage::Series };
        if is_whole && value.shape == Shape::Array {
            return self.enter(value, true, 0);
        }
        let start = Start { lead, at, is_lone: is_whole };
        announce(Name::new(value.shape, b""), after, start, sink);
        let is_watched = report(value, start, bytes, sink, decoded);
        self.enter(value, is_watched, u8::from(is_watched))
    }

    /// Goes past a scalar, or into a container.
    #[inline(always)]
    fn enter(&mut self, value: Lexeme, is_watched: bool, closes: u8) -> Result<usize, Halt> {
        self.is_empty = value.is_container();
        if self.is_empty {
            if self.containers.len() == DEEPEST {
                return Err(too_deep(value.start).into());
            }
            self.containers.push(Container { is_object: value.shape == Shape::Object, is_watched, closes });
        }
        Ok(value.end)
    }

    #[inline(always)]
    fn leave(
        &mut self,
        window: Window<'_>,
        container: Container,
        bracket: usize,
        sink: &mut impl Sink,
    ) -> Result<usize, Halt> {
        if self.awaits_line_end() && self.containers.len() == 1 {
            bad_lines::expect_line_end(window, bracket + 1)?;
        }
        self.containers.pop();
        self.is_empty = false;
        for _ in 0..container.closes {
            sink.close(bracket, bracket + 1);
        }
        Ok(bracket + 1)
    }
}

#[cold]
fn second_value(at: usize) -> Fault {
    Fault::new(
        crate::error::ErrorCode::InputsDiffer,
        at,
        "a second value begins here, but the first input is one object",
    )
    .with_hint("if the inputs are JSON Lines, add ⟦format jsonl⟧; otherwise name this input first")
}

/// Tells a sink that watches siblings of the next, and of the bytes from the end of the one before.
#[inline(always)]
fn announce(name: Name<'_>, previous_end: usize, start: Start, sink: &mut impl Sink) {
    if sink.watches_siblings() {
        sink.gap(previous_end..start.at, false);
        sink.sibling(Sibling { name, start, tag: None });
    }
}

/// Tells the sink of a value, and returns whether it is a container that is now open there.
#[inline]
fn report(value: Lexeme, start: Start, bytes: &[u8], sink: &mut impl Sink, decoded: &mut Vec<u8>) -> bool {
    let is_open = sink.open(Name::new(value.shape, b""), start);
    if !is_open || value.is_container() {
        return is_open;
    }
    if sink.wants_text() {
        sink.text(value.text(bytes, decoded));
    }
    sink.close(value.start, value.end);
    false
}
