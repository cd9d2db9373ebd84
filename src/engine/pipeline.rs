//! Takes one input through equal workers. Each does all the steps for the chunk that it has read:
//!
//! ```text
//! read      in turn
//! scan      at once, from a guessed state
//! confirm   in turn: did the scan before arrive at that state? If not, scan again
//! prepare   at once: keys, the small lists, sorted blocks
//! absorb    in turn: the ledger, then the consumer
//! ```

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread;

use super::Run;
use super::feed::{Chunk, Feed};
use super::hint::Hint;
use super::turns::Turns;
use crate::arrange::{Arrangement, Script, Smallness};
use crate::assemble::{Assembler, Outlet};
use crate::batch::{Batch, LONGEST_BATCH, Sightings};
use crate::error::{Error, Result};
use crate::format::{Stop, Window, too_long};
use crate::keying::{Keyed, Keys, Ledger, Refusal};
use crate::program::Program;
use crate::scan::{CharacterSet, Document, Scanner};
use crate::store::lock;

/// How much a batch may weigh for each byte of the batch size.
const WEIGHT_PER_BYTE: usize = 4;

/// What a worker has made of a batch.
pub(super) struct Prepared<'a> {
    pub keyed: Keyed<'a>,
    arrangement: &'a Arrangement,
    script: &'a mut Script,
    /// The records that end by this offset are sound.
    sound: usize,
}

/// Takes batches in input order.
pub(super) trait Consumer: Send {
    /// Whether it needs the arrangement and the script.
    fn sorts(&self) -> bool;

    fn absorb(&mut self, prepared: Prepared<'_>, ledger: &Ledger<'_>) -> Result<()>;
}

impl<O: Outlet + Send> Consumer for Assembler<'_, '_, O> {
    fn sorts(&self) -> bool {
        true
    }

    fn absorb(&mut self, prepared: Prepared<'_>, ledger: &Ledger<'_>) -> Result<()> {
        self.changes.iter_mut().zip(&prepared.arrangement.changes).for_each(|(all, own)| all.add(*own));
        self.follow(prepared.script, prepared.keyed, ledger, prepared.sound)
    }
}

/// How far scanning is confirmed.
struct Chain {
    scanner: Scanner,
    /// The start of a token that the chunks so far do not finish.
    unread: Vec<u8>,
    /// How long that must grow before it is worth scanning again.
    needed: usize,
    /// How many bytes of the next chunk the last scan went into.
    overrun: usize,
    batches: u64,
}

struct Absorber<'a, 'p> {
    ledger: &'a mut Ledger<'p>,
    consumer: &'a mut dyn Consumer,
    error: Option<Error>,
}

pub(super) struct Pipeline<'a, 'd, 'p> {
    run: &'a Run<'a>,
    program: &'a Program,
    characters: CharacterSet,
    sorts: bool,
    is_last_input: bool,
    threads: usize,
    /// Shrinks where records are so small that a whole chunk would overfill a batch.
    chunk_size: AtomicUsize,
    hint: Mutex<Option<Arc<Hint>>>,
    feed: Mutex<Feed<'a, 'd>>,
    chain: Turns<Chain>,
    absorber: Turns<Absorber<'a, 'p>>,
}

/// One worker's buffers.
struct Desk {
    batch: Batch,
    spare: Batch,
    keys: Keys,
    arrangement: Arrangement,
    script: Script,
}

impl<'a, 'd, 'p> Pipeline<'a, 'd, 'p> {
    pub fn new(
        run: &'a Run<'a>,
        program: &'a Program,
        document: &'a mut Document<'d>,
        scanner: Scanner,
        (ledger, consumer): (&'a mut Ledger<'p>, &'a mut dyn Consumer),
        is_last_input: bool,
    ) -> Self {
        let (head, is_whole) = document.head();
        Self {
            run,
            program,
            characters: CharacterSet::of(document),
            sorts: consumer.sorts(),
            is_last_input,
            threads: if is_whole && head.len() <= run.batch_size { 1 } else { run.threads },
            chunk_size: AtomicUsize::new(run.batch_size),
            hint: Mutex::new(None),
            feed: Mutex::new(Feed::new(document)),
            chain: Turns::new(Chain { scanner, unread: Vec::new(), needed: 0, overrun: 0, batches: 0 }),
            absorber: Turns::new(Absorber { ledger, consumer, error: None }),
        }
    }

    /// Returns the scanner at the end of the input.
    pub fn run(self) -> Result<Scanner> {
        thread::scope(|scope| {
            // Where the system refuses a thread, those that it gave do the work.
            (1..self.threads).for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, || self.work())));
            self.work();
        });
        self.absorber.into_inner().error.map_or(Ok(self.chain.into_inner().scanner), Err)
    }

    fn call_off(&self) {
        self.chain.call_off();
        self.absorber.call_off();
    }

    fn work(&self) -> Option<()> {
        /// Keeps the other workers from waiting for ever if the caller's reader or writer panics.
        struct Lifeline<F: Fn()>(F);
        impl<F: Fn()> Drop for Lifeline<F> {
            fn drop(&mut self) {
                if thread::panicking() {
                    self.0();
                }
            }
        }
        let _lifeline = Lifeline(|| self.call_off());
        let batch = || Batch::new(self.program, WEIGHT_PER_BYTE * self.run.batch_size + 1024);
        let (keys, arrangement, script) = Default::default();
        let (mut desk, mut buffer) = (Desk { batch: batch(), spare: batch(), keys, arrangement, script }, Vec::new());
        loop {
            let (size, hint) = (self.chunk_size.load(Relaxed), lock(&self.hint).clone());
            let chunk = lock(&self.feed).next(&mut buffer, size, hint, self.program, &mut desk.spare)?;
            self.process(chunk, &mut buffer, &mut desk)?;
        }
    }

    /// Returns `None` if the run has been called off.
    fn process(&self, mut chunk: Chunk, buffer: &mut Vec<u8>, desk: &mut Desk) -> Option<()> {
        let (is_last, is_final) = (chunk.is_final && chunk.failure.is_none(), chunk.is_final);
        let window = |bytes, until| Window { bytes, until: if is_final { usize::MAX } else { until }, is_last };
        let guessed = chunk.guess.as_ref().map(|hint| {
            let mut scanner = hint.scanner.clone();
            let stop = scanner.scan(self.program, Window { bytes: buffer, ..window(&[], chunk.cut) }, &mut desk.batch);
            (hint, scanner, stop)
        });

        let mut chain = self.chain.wait(chunk.number)?;
        let mut confirmed = None;
        if let Some((hint, scanner, stop)) = guessed {
            if chain.unread.is_empty() && chain.overrun == 0 && chain.scanner == hint.scanner {
                (chain.scanner, confirmed) = (scanner, Some(stop));
            } else {
                desk.batch.sightings = Sightings::new(self.program);
            }
        }
        let mut joined = std::mem::take(&mut chain.unread);
        let (mut start, cut) = (std::mem::take(&mut chain.overrun), joined.len() + chunk.cut);
        if !joined.is_empty() {
            joined.extend_from_slice(buffer);
            if joined.len() < chain.needed.min(LONGEST_BATCH) && !is_final {
                joined.truncate(cut);
                chain.unread = joined;
                return Some(());
            }
        }
        let bytes: &[u8] = if joined.is_empty() { buffer } else { &joined };
        let mut is_learning = self.threads > 1 && confirmed.is_none() && !is_final;

        loop {
            let window = Window { bytes: &bytes[start..], ..window(&[], cut.saturating_sub(start)) };
            let before = std::mem::take(&mut is_learning).then(|| chain.scanner.clone());
            let stop = confirmed.take().unwrap_or_else(|| chain.scanner.scan(self.program, window, &mut desk.batch));
            if let Some(before) = before.filter(|_| desk.batch.flaw.is_none())
                && let Some(hint) = Hint::learn(self.program, before, window, &desk.batch, &mut desk.spare)
            {
                *lock(&self.hint) = Some(Arc::new(hint));
            }
            start += desk.batch.length;
            if stop == Stop::Starved && bytes.len() - start >= LONGEST_BATCH {
                desk.batch.refuse(too_long(desk.batch.length));
            }
            let number = chain.batches;
            chain.batches += 1;
            if desk.batch.flaw.is_some() {
                return self.finish(number, window.bytes, stop, None, desk);
            }
            if stop == Stop::Paused && (start < cut || is_final) {
                self.finish(number, window.bytes, stop, None, desk)?;
                continue;
            }
            chain.overrun = start.saturating_sub(cut);
            chain.needed = (bytes.len() - start) / 4 * 5;
            let failure = chunk.failure.take();
            if bytes.len() <= 4 * self.run.batch_size {
                chain.unread = bytes[start.min(cut)..cut].to_vec();
                drop(chain);
                return self.finish(number, window.bytes, stop, failure, desk);
            }
            // The others wait, so that only one huge token is in memory at a time, and only once.
            self.finish(number, window.bytes, stop, failure, desk)?;
            let mut unread = if joined.is_empty() { buffer.clone() } else { joined };
            unread.truncate(cut);
            unread.drain(..start.min(cut));
            unread.shrink_to_fit();
            chain.unread = unread;
            return Some(());
        }
    }

    /// Prepares and absorbs the scanned batch. `bytes` go on past it, up to the `failure` of reading if there is one.
    fn finish(&self, number: u64, bytes: &[u8], stop: Stop, failure: Option<Error>, desk: &mut Desk) -> Option<()> {
        self.prepare(bytes, desk);
        let mut absorber = self.absorber.wait(number)?;
        let Absorber { ledger, consumer, error } = &mut *absorber;
        *error = self.absorb(ledger, *consumer, bytes, stop, failure, desk).err();
        if error.is_some() {
            self.call_off();
            return None;
        }
        Some(())
    }

    fn prepare(&self, bytes: &[u8], Desk { batch, keys, arrangement, script, .. }: &mut Desk) {
        self.characters.check(bytes, batch);
        keys.fill(self.program, bytes, batch);
        if self.sorts {
            let (keyed, allowance) = (Keyed { bytes, batch, keys }, &self.run.store.allowance);
            let sound = batch.flaw.iter().map(|flaw| flaw.at).chain(keys.fault_offset()).min().unwrap_or(usize::MAX);
            arrangement.fill(
                self.program,
                keyed,
                Smallness { most_bytes: allowance.page_size, records: allowance.max_records },
            );
            script.fill(self.program, keyed, arrangement, sound);
        }
        let size = self.run.batch_size;
        if batch.is_full() || batch.length >= self.chunk_size.load(Relaxed) / 2 {
            let fitting = batch.length as u64 * (batch.heaviest as u64 * 3 / 4) / (batch.weight as u64 + 1);
            self.chunk_size.store((fitting.min(size as u64) as usize).max(size.div_ceil(32)), Relaxed);
        }
    }

    fn absorb(
        &self,
        ledger: &mut Ledger<'_>,
        consumer: &mut dyn Consumer,
        bytes: &[u8],
        stop: Stop,
        failure: Option<Error>,
        Desk { batch, keys, arrangement, script, .. }: &mut Desk,
    ) -> Result<()> {
        let entered = ledger.enter(bytes, batch, keys);
        let mut prepared = Prepared { keyed: Keyed { bytes, batch, keys }, arrangement, script, sound: usize::MAX };
        if let Err(Refusal { error, at }) = entered {
            // The collector of a claimed list may find an earlier fault in the records before this one.
            prepared.sound = at;
            let earlier = self
                .program
                .claim
                .filter(|_| !ledger.is_doomed())
                .and_then(|_| consumer.absorb(prepared, ledger).err());
            let position = |error: &Error| error.place().map(|place| (place.line, place.column));
            return Err(earlier
                .filter(|earlier| position(earlier).is_some() && position(earlier) < position(&error))
                .unwrap_or(error));
        }
        if stop == Stop::Finished {
            ledger.end_input(self.is_last_input)?;
        }
        if !ledger.is_doomed() {
            consumer.absorb(prepared, ledger)?;
        }
        if let Some(failure) = failure {
            return Err(failure.or_at(|| ledger.place(bytes, bytes.len())));
        }
        ledger.leave(batch, keys);
        Ok(())
    }
}
