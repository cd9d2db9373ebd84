//! Runs the scanner of XML or JSON with a matcher as its sink.

use super::cache::Automaton;
use super::{Matcher, Pass, Siblings};
use crate::format::json::JsonScanner;
use crate::format::outline::Outlined;
use crate::format::xml::XmlScanner;
use crate::format::{Scanned, Sink, Stop, Window};
use crate::read::batch::Batch;
use crate::read::program::Program;

/// A scanner that reports to a sink.
pub(crate) trait NodeScanner: Outlined + Clone + PartialEq {
    fn scan_into(&mut self, window: Window<'_>, at: usize, sink: &mut impl Sink) -> Scanned;
}

impl NodeScanner for XmlScanner {
    fn scan_into(&mut self, window: Window<'_>, at: usize, sink: &mut impl Sink) -> Scanned {
        self.scan_from(window, at, sink)
    }
}

impl NodeScanner for JsonScanner {
    fn scan_into(&mut self, window: Window<'_>, at: usize, sink: &mut impl Sink) -> Scanned {
        self.scan_from(window, at, sink)
    }
}

impl Matcher {
    /// Fills a batch that has just begun.
    ///
    /// A batch cannot end where it is unknown whether a record has ended. If the window does, the scan is done again
    /// as far as that record's last known end.
    pub(in crate::read) fn fill<S: NodeScanner>(
        &mut self,
        scanner: &mut S,
        program: &Program,
        window: Window<'_>,
        batch: &mut Batch,
        cache: Option<&mut Automaton<S>>,
    ) -> Scanned {
        let before = program.has_followers.then(|| (scanner.clone(), self.clone()));
        let (length, stop) = match cache {
            Some(cache) => cache.scan((scanner, self), program, window, batch),
            None => self.scan(scanner, program, window, 0, batch),
        }?;
        if let Some((until, before)) = self.last_known_end.take().zip(before).filter(|_| batch.fault.is_none()) {
            (*scanner, *self) = before;
            batch.begin_again(program);
            return self
                .fill(scanner, program, Window { until, ..window }, batch, None)
                .map(|(length, _)| (length, stop));
        }
        self.captures.iter_mut().for_each(|capture| capture.end_batch());
        self.guards.iter_mut().for_each(|guard| guard.end_batch(window.bytes, batch));
        Ok((length, stop))
    }

    /// Adds to a batch from the offset `start` on, where an earlier scan of the window has paused.
    pub(super) fn scan(
        &mut self,
        scanner: &mut impl NodeScanner,
        program: &Program,
        window: Window<'_>,
        start: usize,
        batch: &mut Batch,
    ) -> Scanned {
        self.next_on_line = self.next_on_line.map(|at| start + at);
        let mut pass = Pass { state: self, program, bytes: window.bytes, batch, siblings: Siblings::new(start) };
        let (length, stop) = scanner.scan_into(window, start, &mut pass)?;
        match stop {
            Stop::Finished => pass.close_pending(),
            Stop::Starved => pass.expect_decided_by(length),
            Stop::Paused => {}
        }
        self.last_known_end = pass.hold(length);
        self.next_on_line = self.next_on_line.and_then(|at| at.checked_sub(length));
        Ok((length, stop))
    }
}
