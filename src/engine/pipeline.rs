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
use super::chain::{Chain, Stretch};
use super::desk::{Consumer, Desk, Sequel};
use super::feed::{Chunk, Feed};
use super::hint::Hint;
use super::turns::Turns;
use crate::arrange::Smallness;
use crate::batch::{LONGEST_BATCH, Sightings};
use crate::error::{Error, Result};
use crate::format::{Stop, Window, too_long};
use crate::keying::Ledger;
use crate::machine::{lock, on_threads};
use crate::program::Program;
use crate::scan::{CharacterSet, Document, Scanner};

struct Absorber<'a, 'p> {
    ledger: &'a mut Ledger<'p>,
    consumer: &'a mut dyn Consumer,
    error: Option<Error>,
}

pub(super) struct Pipeline<'a, 'd, 'p> {
    program: &'a Program,
    characters: CharacterSet,
    /// `None` if the consumer does not sort.
    small: Option<Smallness>,
    is_last_input: bool,
    threads: usize,
    batch_size: usize,
    /// Shrinks where records are so small that a whole chunk would overfill a batch.
    chunk_size: AtomicUsize,
    hint: Mutex<Option<Arc<Hint>>>,
    feed: Mutex<Feed<'a, 'd>>,
    chain: Turns<Chain>,
    absorber: Turns<Absorber<'a, 'p>>,
}

/// Keeps the other workers from waiting for ever if the caller's reader or writer panics.
struct Lifeline<F: Fn()>(F);

impl<F: Fn()> Drop for Lifeline<F> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0();
        }
    }
}

impl<'a, 'd, 'p> Pipeline<'a, 'd, 'p> {
    pub fn new(
        run: &Run<'_>,
        program: &'a Program,
        document: &'a mut Document<'d>,
        scanner: Scanner,
        (ledger, consumer): (&'a mut Ledger<'p>, &'a mut dyn Consumer),
        is_last_input: bool,
    ) -> Self {
        let ((head, is_whole), allowance) = (document.head(), &run.store.allowance);
        Self {
            program,
            characters: CharacterSet::of(document),
            small: consumer
                .sorts()
                .then_some(Smallness { most_bytes: allowance.page_size, too_many_records: allowance.max_records }),
            is_last_input,
            threads: if is_whole && head.len() <= run.batch_size { 1 } else { run.threads },
            batch_size: run.batch_size,
            chunk_size: AtomicUsize::new(run.batch_size),
            hint: Mutex::new(None),
            feed: Mutex::new(Feed::new(document)),
            chain: Turns::new(Chain::new(scanner)),
            absorber: Turns::new(Absorber { ledger, consumer, error: None }),
        }
    }

    /// Returns the scanner at the end of the input.
    pub fn run(self) -> Result<Scanner> {
        on_threads(self.threads, || {
            self.work();
        });
        self.absorber.into_inner().error.map_or(Ok(self.chain.into_inner().scanner), Err)
    }

    fn call_off(&self) {
        self.chain.call_off();
        self.absorber.call_off();
    }

    /// This and the steps below return `None` when there is nothing more to do.
    fn work(&self) -> Option<()> {
        let _lifeline = Lifeline(|| self.call_off());
        let (mut desk, mut buffer) = (Desk::new(self.program, self.batch_size), Vec::new());
        loop {
            let (size, hint) = (self.chunk_size.load(Relaxed), lock(&self.hint).clone());
            let chunk = lock(&self.feed).next(&mut buffer, size, hint, self.program, &mut desk.spare)?;
            self.process(chunk, &buffer, &mut desk)?;
        }
    }

    fn process(&self, mut chunk: Chunk, bytes: &[u8], desk: &mut Desk<'_>) -> Option<()> {
        let guessed = chunk.guess.take().map(|hint| {
            let mut scanner = hint.scanner.clone();
            let stop = scanner.scan(self.program, chunk.window(bytes, chunk.cut), &mut desk.batch);
            (hint, scanner, stop)
        });
        let mut chain = self.chain.wait(chunk.number)?;
        let mut scanned = None;
        match guessed {
            Some((hint, scanner, stop)) if chain.confirms(&hint.scanner) => {
                (chain.scanner, scanned) = (scanner, Some(stop))
            }
            Some(_) => desk.batch.sightings = Sightings::new(self.program),
            None => {}
        }
        let Some(mut stretch) = chain.extend(&mut chunk, bytes) else { return Some(()) };
        let mut learns = self.threads > 1 && scanned.is_none() && !chunk.is_final;
        loop {
            let window = chunk.window(&stretch.bytes[stretch.start..], stretch.cut.saturating_sub(stretch.start));
            let stop = scanned.take().unwrap_or_else(|| self.scan(&mut chain.scanner, window, learns, desk));
            let number = chain.count_batch();
            (learns, stretch.start) = (false, stretch.start + desk.batch.length);
            if desk.batch.flaw.is_some() || (stop == Stop::Paused && desk.batch.length < window.until) {
                self.finish(number, window.bytes, Sequel::More, desk)?;
                continue;
            }
            let sequel = match chunk.failure.take() {
                Some(failure) => Sequel::Failure(failure),
                None if stop == Stop::Finished => Sequel::End { is_last_input: self.is_last_input },
                None if chunk.is_final => Sequel::Failure(Error::defect("scanning stopped before the end")),
                None => Sequel::More,
            };
            if stretch.bytes.len() > 4 * self.batch_size {
                // The others wait, so that only one huge token is in memory at a time.
                self.finish(number, window.bytes, sequel, desk)?;
                chain.keep_rest(stretch);
                return Some(());
            }
            chain.keep_rest(Stretch { bytes: (&*stretch.bytes).into(), ..stretch });
            drop(chain);
            return self.finish(number, window.bytes, sequel, desk);
        }
    }

    /// Scans from the true state, and if it `learns`, renews the hint for the chunks to come.
    fn scan(&self, scanner: &mut Scanner, window: Window<'_>, learns: bool, desk: &mut Desk<'_>) -> Stop {
        let before = learns.then(|| scanner.clone());
        let stop = scanner.scan(self.program, window, &mut desk.batch);
        if stop == Stop::Starved && window.bytes.len() - desk.batch.length >= LONGEST_BATCH {
            desk.batch.refuse(too_long(desk.batch.length));
        }
        if let Some(before) = before.filter(|_| desk.batch.flaw.is_none())
            && let Some(hint) = Hint::learn(self.program, before, window, &desk.batch, &mut desk.spare)
        {
            *lock(&self.hint) = Some(Arc::new(hint));
        }
        stop
    }

    /// Prepares and absorbs the batch that was scanned at the start of `bytes`.
    fn finish(&self, number: u64, bytes: &[u8], sequel: Sequel, desk: &mut Desk<'_>) -> Option<()> {
        self.characters.check(bytes, &mut desk.batch);
        desk.prepare(bytes, self.small);
        if desk.batch.is_full() || desk.batch.length >= self.chunk_size.load(Relaxed) / 2 {
            let size = desk.comfortable_length().clamp(self.batch_size.div_ceil(32), self.batch_size);
            self.chunk_size.store(size, Relaxed);
        }
        let mut turn = self.absorber.wait(number)?;
        let Absorber { ledger, consumer, error } = &mut *turn;
        *error = desk.absorb(bytes, sequel, ledger, *consumer).err();
        if error.is_some() {
            self.call_off();
            return None;
        }
        Some(())
    }
}
