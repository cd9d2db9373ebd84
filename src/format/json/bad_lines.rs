//! Goes on after a line of JSON Lines that is no JSON, so that the line can be set aside.

use super::{Container, Dialect, JsonScanner, JsonStage};
use crate::error::{ErrorCode, Fault};
use crate::format::{Halt, Name, Scanned, Shape, Sink, Start, Stop, Window};

impl JsonScanner {
    /// Makes a malformed line one record, instead of a fault that ends the scan.
    pub fn setting_aside(self, sets_aside: bool) -> Self {
        Self { sets_aside, ..self }
    }

    /// The offset of the fault in each malformed line of the last scan.
    pub fn take_bad_lines(&mut self) -> Vec<usize> {
        std::mem::take(&mut self.bad_lines)
    }

    pub(super) fn scan_past_bad_lines(&mut self, window: Window<'_>, mut at: usize, sink: &mut impl Sink) -> Scanned {
        let bytes = window.bytes;
        loop {
            if self.is_in_bad_line {
                at = match memchr::memchr2(b'\n', b'\r', &bytes[at..]) {
                    Some(length) => at + length,
                    None if window.is_last => bytes.len(),
                    None => return Ok((bytes.len(), Stop::Starved)),
                };
                self.end_bad_line(at, sink);
            }
            match self.scan_tokens(window, at, sink) {
                Err(fault) if self.can_go_on_after(&fault) => {
                    // The line end is no part of the line, also where it is the fault.
                    at = fault.at - usize::from(bytes[at..fault.at].ends_with(b"\r"));
                    self.bad_lines.push(at);
                    self.is_in_bad_line = true;
                }
                Err(fault) if self.dialect == Dialect::Either && fault.error().code() == ErrorCode::Malformed => {
                    return Err(
                        fault.with_hint("if the input is JSON Lines, add ⟦format jsonl⟧ to set such lines aside")
                    );
                }
                scanned => return scanned,
            }
        }
    }

    fn can_go_on_after(&self, fault: &Fault) -> bool {
        self.dialect == Dialect::Lines && !self.containers.is_empty() && fault.error().code() == ErrorCode::Malformed
    }

    /// Whether a value at the top must be seen to end its line before it is closed, since it may yet be malformed.
    #[inline(always)]
    pub(super) fn awaits_line_end(&self) -> bool {
        self.sets_aside && self.dialect == Dialect::Lines
    }

    /// Opens the record of a line whose fault is in its first token.
    #[cold]
    pub(super) fn open_bad_line(
        &mut self,
        halt: Halt,
        window: Window<'_>,
        (previous_end, start): (usize, Start),
        sink: &mut impl Sink,
    ) -> Halt {
        let fault = match halt {
            Halt::Starved if !window.is_last => return halt,
            Halt::Starved => Fault::malformed(window.bytes.len(), "the input ends in the middle of a value"),
            Halt::Fault(fault) => fault,
        };
        self.progress = JsonStage::Series;
        let name = Name::new(Shape::Null, b"");
        super::announce(name, previous_end, start, sink);
        let is_open = sink.open(name, start);
        self.containers.push(Container { is_object: false, is_watched: false, closes: is_open.into() });
        fault.into()
    }

    fn end_bad_line(&mut self, end: usize, sink: &mut impl Sink) {
        while let Some(container) = self.containers.pop() {
            (0..container.closes).for_each(|_| sink.close(end, end));
        }
        (self.is_in_bad_line, self.is_empty) = (false, false);
    }
}

/// Fails unless only blanks stand between `at` and the end of the line.
pub(super) fn expect_line_end(window: Window<'_>, at: usize) -> Result<(), Halt> {
    match window.bytes[at..].iter().position(|byte| !matches!(byte, b' ' | b'\t')).map(|length| at + length) {
        Some(next) if matches!(window.bytes[next], b'\n' | b'\r') => Ok(()),
        Some(next) => Err(super::unexpected(window.bytes, next, "the end of the line")),
        None if window.is_last => Ok(()),
        None => Err(Halt::Starved),
    }
}
