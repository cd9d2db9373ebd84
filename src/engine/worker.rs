//! One worker's buffers, and what it does with a batch once that is scanned.

use std::sync::Mutex;

use crate::error::{Error, Result};
use crate::format::{Stop, Window};
use crate::order::store::Store;
use crate::read::batch::{Batch, MatchStats};
use crate::read::program::Program;
use crate::read::{Keyed, Keys, Scanner, TokenCache, Validator};
use crate::write::arrange::{Arrangement, OutputOps, SmallListLimits, ViewOfInput};
use crate::write::assemble::{Assembler, Outlet};

/// How much a batch may weigh for each byte of the batch size.
const WEIGHT_PER_BYTE: usize = 4;

/// An input is scanned without the cache up to this part of a batch.
const UNCACHED_PART: usize = 16;

/// What a worker has made of a batch.
pub(crate) struct Prepared<'a> {
    pub keyed: Keyed<'a>,
    arrangement: &'a Arrangement,
    output_ops: &'a mut OutputOps,
    /// The records that end by this offset are sound.
    sound: usize,
}

/// Takes batches in input order.
pub(crate) trait Consumer: Send {
    /// Whether it needs the arrangement and the output operations.
    fn sorts(&self) -> bool;

    fn absorb(&mut self, prepared: Prepared<'_>, validator: &Validator<'_>) -> Result<()>;
}

impl<O: Outlet + Send> Consumer for Assembler<'_, '_, O> {
    fn sorts(&self) -> bool {
        true
    }

    fn absorb(&mut self, prepared: Prepared<'_>, validator: &Validator<'_>) -> Result<()> {
        self.follow((prepared.output_ops, prepared.arrangement), prepared.keyed, validator, prepared.sound)
    }
}

/// What follows a batch.
pub(crate) enum AfterBatch {
    More,
    End {
        is_last_input: bool,
    },
    /// Reading failed at the end of the bytes at hand.
    Failure(Error),
}

/// Buffers for a chunk and for the work on it, which the last input's workers have left. A run over many small inputs
/// would otherwise spend half its time on new memory.
pub(super) type IdleBuffers<'p> = Mutex<Vec<(Vec<u8>, WorkerBuffers<'p>)>>;

pub(crate) struct WorkerBuffers<'p> {
    program: &'p Program,
    pub batch: Batch,
    /// For trial scans.
    pub spare: Batch,
    cache: TokenCache,
    /// How many more bytes must come before the cache is used. In a small input, filling it costs more than it saves.
    uncached: usize,
    keys: Keys,
    arrangement: Arrangement,
    output_ops: OutputOps,
}

impl<'p> WorkerBuffers<'p> {
    pub fn new(program: &'p Program, batch_size: usize, store: &Store) -> Self {
        let batch = || Batch::new(program, WEIGHT_PER_BYTE * batch_size + 1024);
        let ((cache, keys, arrangement), output_ops) = (Default::default(), OutputOps::new(store));
        Self {
            program,
            batch: batch(),
            spare: batch(),
            cache,
            uncached: batch_size / UNCACHED_PART,
            keys,
            arrangement,
            output_ops,
        }
    }

    /// Replaces the batch with what comes next.
    pub fn scan(&mut self, scanner: &mut Scanner, window: Window<'_>) -> Stop {
        self.uncached = self.uncached.saturating_sub(window.bytes.len());
        scanner.scan_cached(self.program, window, &mut self.batch, (self.uncached == 0).then_some(&mut self.cache))
    }

    /// Forgets what a scan from a wrong guess has shown.
    pub fn forget_scans(&mut self) {
        (self.batch.stats, self.cache) = (MatchStats::new(self.program), TokenCache::default());
    }

    /// Makes the buffers fit for another input.
    pub fn end_input(&mut self, batch_size: usize) {
        self.forget_scans();
        self.uncached = batch_size / UNCACHED_PART;
    }

    /// Makes the keys, and with `small` also sorts what is that small and writes the output operations.
    pub fn prepare(&mut self, bytes: &[u8], small: Option<SmallListLimits>, view: Option<ViewOfInput<'_>>) {
        let Self { program, batch, keys, arrangement, output_ops, .. } = self;
        keys.fill(program, bytes, batch);
        if let Some(small) = small {
            let sound = batch.fault.iter().map(|fault| fault.at).chain(keys.fault_offset()).min().unwrap_or(usize::MAX);
            let keyed = Keyed { bytes, batch, keys };
            arrangement.fill(program, keyed, small);
            output_ops.fill(program, keyed, arrangement, sound, view);
        }
    }

    /// Hands the prepared batch to the validator and then to the consumer.
    pub fn absorb(
        &mut self,
        bytes: &[u8],
        after: AfterBatch,
        validator: &mut Validator<'_>,
        consumer: &mut dyn Consumer,
    ) -> Result<()> {
        let Self { program, batch, keys, arrangement, output_ops, .. } = self;
        let entered = validator.enter(bytes, batch, keys);
        let prepared = Prepared { keyed: Keyed { bytes, batch, keys }, arrangement, output_ops, sound: usize::MAX };
        if let Err(fault) = entered {
            let (at, error) = (fault.at, fault.into_error());
            // The collector of an extracted list may find an earlier fault in the records before this one.
            let is_collecting = program.mode.extracted().is_some() && !validator.is_doomed();
            let other =
                is_collecting.then(|| consumer.absorb(Prepared { sound: at, ..prepared }, validator).err()).flatten();
            return Err(error.or_earlier(other));
        }
        if let AfterBatch::End { is_last_input } = after {
            validator.end_input(is_last_input)?;
        }
        if !validator.is_doomed() {
            consumer.absorb(prepared, validator)?;
        }
        if let AfterBatch::Failure(failure) = after {
            return Err(failure.or_at(|| validator.location.place(bytes, bytes.len())));
        }
        validator.leave(batch, keys);
        Ok(())
    }

    /// How many bytes like those of the batch would fill three quarters of one.
    pub fn comfortable_length(&self) -> usize {
        let Batch { length, heaviest, weight, .. } = self.batch;
        usize::try_from(length as u64 * (heaviest as u64 * 3 / 4) / (weight as u64 + 1)).unwrap_or(usize::MAX)
    }
}
