//! Reads an input in numbered chunks, each cut where a record probably begins.

use std::sync::Arc;

use super::record_pattern::RecordPattern;
use crate::error::Error;
use crate::format::Window;
use crate::format::rows::count_characters;
use crate::read::Document;
use crate::read::batch::Batch;
use crate::read::program::Program;

pub(super) struct Chunk {
    pub number: u64,
    /// Where the next chunk begins. The bytes after it are in both, so that a scan can look ahead.
    pub cut: usize,
    /// What the scanner is probably like at its first byte.
    pub guess: Option<Arc<RecordPattern>>,
    /// No chunk follows.
    pub is_final: bool,
    /// Why none does, if the input has not ended.
    pub failure: Option<Error>,
}

impl Chunk {
    /// The window on `bytes`, which end as this chunk does, for a scan that should pause at `cut`.
    pub fn window<'a>(&self, bytes: &'a [u8], cut: usize) -> Window<'a> {
        let until = if self.is_final { usize::MAX } else { cut };
        Window { bytes, until, is_last: self.is_final && self.failure.is_none() }
    }
}

pub(super) struct Feed<'a, 'd> {
    document: &'a mut Document<'d>,
    /// `None` once there are no more chunks.
    number: Option<u64>,
    overlap: Vec<u8>,
    guess: Option<Arc<RecordPattern>>,
    /// How many characters are before the next chunk, if only that shows where records begin.
    characters: Option<u64>,
}

impl<'a, 'd> Feed<'a, 'd> {
    pub fn new(document: &'a mut Document<'d>) -> Self {
        let characters = document.record_length.map(|_| 0);
        Self { document, number: Some(0), overlap: Vec::new(), guess: None, characters }
    }

    /// Fills `buffer` with the next chunk, which has up to `size` new bytes.
    pub fn next(
        &mut self,
        buffer: &mut Vec<u8>,
        size: usize,
        pattern: Option<Arc<RecordPattern>>,
        program: &Program,
        spare: &mut Batch,
    ) -> Option<Chunk> {
        let number = self.number?;
        let is_final = !self.document.read(buffer, self.overlap.len(), size);
        buffer[..self.overlap.len()].copy_from_slice(&self.overlap);
        let found = pattern
            .filter(|_| !is_final)
            .and_then(|pattern| Some((pattern.find(program, buffer, self.characters.unwrap_or(0), spare)?, pattern)));
        let (cut, next_guess) = found.map_or((buffer.len(), None), |(cut, pattern)| (cut, Some(pattern)));
        self.characters = self.characters.map(|before| before + count_characters(&buffer[..cut]));
        buffer[cut..].clone_into(&mut self.overlap);
        self.number = (!is_final).then_some(number + 1);
        let failure = if is_final { self.document.take_failure() } else { None };
        Some(Chunk { number, cut, guess: std::mem::replace(&mut self.guess, next_guess), is_final, failure })
    }
}
