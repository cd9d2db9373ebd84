//! One worker's buffers, and what it does with a batch once that is scanned.

use crate::error::{Error, Result};
use crate::read::batch::Batch;
use crate::read::program::Program;
use crate::read::{Keyed, Keys, Ledger, Refusal};
use crate::write::arrange::{Arrangement, OutputOps, SmallListLimits};
use crate::write::assemble::{Assembler, Outlet};

/// How much a batch may weigh for each byte of the batch size.
const WEIGHT_PER_BYTE: usize = 4;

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
    /// Whether it needs the arrangement and the output_ops.
    fn sorts(&self) -> bool;

    fn absorb(&mut self, prepared: Prepared<'_>, ledger: &Ledger<'_>) -> Result<()>;
}

impl<O: Outlet + Send> Consumer for Assembler<'_, '_, O> {
    fn sorts(&self) -> bool {
        true
    }

    fn absorb(&mut self, prepared: Prepared<'_>, ledger: &Ledger<'_>) -> Result<()> {
        self.changes.iter_mut().zip(&prepared.arrangement.changes).for_each(|(all, own)| all.add(*own));
        self.follow(prepared.output_ops, prepared.keyed, ledger, prepared.sound)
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

pub(crate) struct WorkerBuffers<'p> {
    program: &'p Program,
    pub batch: Batch,
    /// For trial scans.
    pub spare: Batch,
    keys: Keys,
    arrangement: Arrangement,
    output_ops: OutputOps,
}

impl<'p> WorkerBuffers<'p> {
    pub fn new(program: &'p Program, batch_size: usize) -> Self {
        let batch = || Batch::new(program, WEIGHT_PER_BYTE * batch_size + 1024);
        let (keys, arrangement, output_ops) = Default::default();
        Self { program, batch: batch(), spare: batch(), keys, arrangement, output_ops }
    }

    /// Makes the keys, and with `small` also sorts what is that small and writes the output_ops.
    pub fn prepare(&mut self, bytes: &[u8], small: Option<SmallListLimits>) {
        let Self { program, batch, keys, arrangement, output_ops, .. } = self;
        keys.fill(program, bytes, batch);
        if let Some(small) = small {
            let sound = batch.fault.iter().map(|fault| fault.at).chain(keys.fault_offset()).min().unwrap_or(usize::MAX);
            let keyed = Keyed { bytes, batch, keys };
            arrangement.fill(program, keyed, small);
            output_ops.fill(program, keyed, arrangement, sound);
        }
    }

    /// Hands the prepared batch to the ledger and then to the consumer.
    pub fn absorb(
        &mut self,
        bytes: &[u8],
        after: AfterBatch,
        ledger: &mut Ledger<'_>,
        consumer: &mut dyn Consumer,
    ) -> Result<()> {
        let Self { program, batch, keys, arrangement, output_ops, .. } = self;
        let entered = ledger.enter(bytes, batch, keys);
        let prepared = Prepared { keyed: Keyed { bytes, batch, keys }, arrangement, output_ops, sound: usize::MAX };
        if let Err(Refusal { error, at }) = entered {
            // The collector of a extracted list may find an earlier fault in the records before this one.
            let is_collecting = program.extracted.is_some() && !ledger.is_doomed();
            let other =
                is_collecting.then(|| consumer.absorb(Prepared { sound: at, ..prepared }, ledger).err()).flatten();
            return Err(error.or_earlier(other));
        }
        if let AfterBatch::End { is_last_input } = after {
            ledger.end_input(is_last_input)?;
        }
        if !ledger.is_doomed() {
            consumer.absorb(prepared, ledger)?;
        }
        if let AfterBatch::Failure(failure) = after {
            return Err(failure.or_at(|| ledger.place(bytes, bytes.len())));
        }
        ledger.leave(batch, keys);
        Ok(())
    }

    /// How many bytes like those of the batch would fill three quarters of one.
    pub fn comfortable_length(&self) -> usize {
        let Batch { length, heaviest, weight, .. } = self.batch;
        usize::try_from(length as u64 * (heaviest as u64 * 3 / 4) / (weight as u64 + 1)).unwrap_or(usize::MAX)
    }
}
