//! Takes an input through a scanner on the calling thread, as far as the caller asks.

use super::batch::{Batch, LONGEST_BATCH};
use super::program::Program;
use super::{CharacterSet, Document, Position, Scanner};
use crate::error::{Error, ErrorCode, Place, Result};
use crate::format::{Scanned, Stop, Window, too_long, too_long_for_memory};
use crate::monitor::{Monitor, Phase};

/// The least that is read at a time.
const READ_SIZE: usize = 128 << 10;

/// Reads, scans and checks characters, and gives each fault its line.
pub(crate) struct Reader<'a, 'd> {
    document: &'a mut Document<'d>,
    monitor: Monitor,
    characters: CharacterSet,
    buffer: Vec<u8>,
    /// Where in the buffer the bytes of the last call begin and end.
    start: usize,
    end: usize,
    /// The position of `start`.
    position: Position,
    has_more: bool,
    stop: Stop,
}

impl<'a, 'd> Reader<'a, 'd> {
    pub fn new(document: &'a mut Document<'d>, monitor: Monitor) -> Self {
        let (characters, buffer, position) = (CharacterSet::of(document), Vec::new(), Position::default());
        Self { document, monitor, characters, buffer, start: 0, end: 0, position, has_more: true, stop: Stop::Starved }
    }

    /// Calls `scan` on what comes next, and returns the bytes that it consumed, or `None` after the end.
    pub fn next(&mut self, scan: impl FnOnce(Window<'_>) -> Scanned) -> Result<Option<&[u8]>> {
        self.position = self.position.after(&self.buffer[self.start..self.end]);
        self.start = self.end;
        match self.stop {
            Stop::Finished => return Ok(None),
            Stop::Starved if self.has_more => self.read_more()?,
            Stop::Starved => {
                let failure = self.document.take_failure();
                let failure = failure.unwrap_or_else(|| Error::defect("scanning stopped before the end"));
                return Err(failure.or_at(|| self.place(self.unscanned().len())));
            }
            Stop::Paused => {}
        }
        let bytes = &self.buffer[self.start..];
        let is_last = !self.has_more && !self.document.has_failed();
        let (length, stop, mut fault) = match scan(Window { bytes, until: usize::MAX, is_last }) {
            Ok((length, stop)) => (length, stop, None),
            Err(fault) => (bytes.len(), Stop::Finished, Some(fault)),
        };
        self.characters.check_scanned(&bytes[..length], &mut fault);
        if let Some(fault) = fault {
            let place = self.place(fault.at);
            return Err(fault.into_error().at(place));
        }
        (self.end, self.stop) = (self.start + length, stop);
        Ok(Some(&bytes[..length]))
    }

    /// As [`Self::next`], for a scanner that fills `batch`.
    pub fn next_batch(&mut self, scanner: &mut Scanner, program: &Program, batch: &mut Batch) -> Result<Option<&[u8]>> {
        self.next(|window| {
            let stop = scanner.scan(program, window, batch);
            batch.fault.take().map_or(Ok((batch.length, stop)), Err)
        })
    }

    /// The place of an offset into the bytes of the last call.
    pub fn place(&self, at: usize) -> Place {
        self.position.after(&self.buffer[self.start..self.start + at]).in_file(&self.document.name)
    }

    /// What has been read from the document, and not yet returned.
    pub fn unscanned(&self) -> &[u8] {
        &self.buffer[self.end..]
    }

    /// Reads all of the input, to be scanned as one batch. `None` if it is too long for one.
    pub fn into_whole(mut self) -> Result<Option<Vec<u8>>> {
        while self.has_more {
            if self.buffer.len() >= LONGEST_BATCH {
                return Ok(None);
            }
            self.buffer.try_reserve(READ_SIZE).map_err(|_| Error::new(ErrorCode::OutOfMemory, "memory ran out"))?;
            self.read(READ_SIZE)?;
        }
        Ok(Some(self.buffer))
    }

    /// Adds to the unfinished token. The step grows with it, so that a long one is scanned only a few times.
    fn read_more(&mut self) -> Result<()> {
        self.buffer.drain(..self.end);
        (self.start, self.end) = (0, 0);
        let kept = self.buffer.len();
        let wanted = READ_SIZE.max(kept / 4).min(LONGEST_BATCH - kept);
        if wanted == 0 {
            return Err(too_long(0).into_error().at(self.place(0)));
        }
        self.buffer.try_reserve_exact(wanted).map_err(|_| too_long_for_memory().at(self.place(0)))?;
        self.read(wanted)
    }

    fn read(&mut self, wanted: usize) -> Result<()> {
        let kept = self.buffer.len();
        self.has_more = self.document.read(&mut self.buffer, kept, wanted);
        self.monitor.advance(Phase::Reading, self.buffer.len() - kept)
    }
}
