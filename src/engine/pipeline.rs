//! Takes one input through equal workers. Each does all the steps for the chunk that it has read:
//!
//! ```text
//! read      in turn
//! scan      at once, from a guessed state
//! confirm   in turn: did the scan before arrive at that state? If not, scan again
//! prepare   at once: keys, the small lists, sorted blocks
//! absorb    in turn: the validator, then the consumer
//! ```

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread;

use super::Run;
use super::chain::{Chain, Stretch};
use super::feed::{Chunk, Feed};
use super::record_pattern::RecordPattern;
use super::turns::Turns;
use super::worker::{AfterBatch, Consumer, IdleBuffers, WorkerBuffers};
use crate::error::{Error, Result};
use crate::format::{Stop, Window, too_long};
use crate::machine::{lock, on_threads};
use crate::monitor::Phase;
use crate::order::store::Store;
use crate::read::Validator;
use crate::read::batch::LONGEST_BATCH;
use crate::read::program::Program;
use crate::read::{CharacterSet, Document, Scanner};
use crate::write::arrange::{SmallListLimits, ViewOfInput};

struct Absorber<'a, 'p> {
    validator: &'a mut Validator<'p>,
    consumer: &'a mut dyn Consumer,
    error: Option<Error>,
}

pub(super) struct Pipeline<'a, 'd, 'p> {
    program: &'p Program,
    store: &'a Store,
    characters: CharacterSet,
    /// `None` if the consumer does not sort.
    small: Option<SmallListLimits>,
    view: Option<ViewOfInput<'a>>,
    is_last_input: bool,
    threads: usize,
    batch_size: usize,
    /// Shrinks where records are so small that a whole chunk would overfill a batch.
    chunk_size: AtomicUsize,
    pattern: Mutex<Option<Arc<RecordPattern>>>,
    feed: Mutex<Feed<'a, 'd>>,
    chain: Turns<Chain>,
    absorber: Turns<Absorber<'a, 'p>>,
}

/// Keeps the other workers from waiting for ever if the caller's reader or writer panics.
struct OnPanic<F: Fn()>(F);

impl<F: Fn()> Drop for OnPanic<F> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0();
        }
    }
}

impl<'a, 'd, 'p> Pipeline<'a, 'd, 'p> {
    pub fn new(
        run: &'a Run<'_>,
        program: &'p Program,
        document: &'a mut Document<'d>,
        scanner: Scanner,
        (validator, consumer): (&'a mut Validator<'p>, &'a mut dyn Consumer),
        is_last_input: bool,
    ) -> Self {
        let (views, allowance) = (&*run.store.views, &run.store.allowance);
        let view =
            document.view.take().filter(|_| consumer.sorts()).and_then(|view| views.add(view, allowance.view_memory));
        let (head, is_whole) = document.head();
        let threads = if is_whole && head.len() <= run.batch_size { 1 } else { run.threads };
        Self {
            program,
            store: &run.store,
            characters: CharacterSet::of(document),
            small: consumer.sorts().then_some(SmallListLimits {
                most_bytes: allowance.page_size,
                too_many_records: allowance.max_records,
                leaves_outermost: program.splits(),
            }),
            view: view.map(|number| ViewOfInput { views, number, start: 0 }),
            is_last_input,
            threads,
            batch_size: run.batch_size,
            // The first chunks are scanned in turn, as no pattern is known yet.
            chunk_size: AtomicUsize::new(run.batch_size.div_ceil(if threads > 1 { 8 } else { 1 })),
            pattern: Mutex::new(None),
            feed: Mutex::new(Feed::new(document)),
            chain: Turns::new(Chain::new(scanner)),
            absorber: Turns::new(Absorber { validator, consumer, error: None }),
        }
    }

    /// Returns the scanner at the end of the input, and adds the length of the input to `offset`.
    pub fn run(mut self, offset: &mut u64, idle: &IdleBuffers<'p>) -> Result<Scanner> {
        self.chain.get_mut().offset = *offset;
        self.view = self.view.map(|view| ViewOfInput { start: *offset, ..view });
        on_threads(self.threads, || {
            let new = || (Vec::new(), WorkerBuffers::new(self.program, self.batch_size, self.store));
            let (mut buffer, mut worker) = lock(idle).pop().unwrap_or_else(new);
            self.work(&mut buffer, &mut worker);
            // After the last input, merging needs their memory.
            if !self.is_last_input {
                worker.end_input(self.batch_size);
                lock(idle).push((buffer, worker));
            }
        });
        lock(idle).retain(|_| !self.is_last_input);
        let chain = self.chain.into_inner();
        *offset = chain.offset;
        self.absorber.into_inner().error.map_or(Ok(chain.scanner), Err)
    }

    fn call_off(&self) {
        self.chain.call_off();
        self.absorber.call_off();
    }

    /// This and the steps below return `None` when there is nothing more to do.
    fn work(&self, buffer: &mut Vec<u8>, worker: &mut WorkerBuffers<'_>) -> Option<()> {
        let _guard = OnPanic(|| self.call_off());
        loop {
            let (size, pattern) = (self.chunk_size.load(Relaxed), lock(&self.pattern).clone());
            let chunk = lock(&self.feed).next(buffer, size, pattern, self.program, &mut worker.spare)?;
            self.process(chunk, buffer, worker)?;
        }
    }

    fn process(&self, mut chunk: Chunk, bytes: &[u8], worker: &mut WorkerBuffers<'_>) -> Option<()> {
        let guessed = chunk.guess.take().map(|pattern| {
            let mut scanner = pattern.scanner.clone();
            let stop = worker.scan(&mut scanner, chunk.window(bytes, chunk.cut));
            (pattern, scanner, stop)
        });
        let mut chain = self.chain.wait(chunk.number)?;
        let mut scanned = None;
        match guessed {
            Some((pattern, scanner, stop)) if chain.confirms(&pattern.scanner) => {
                (chain.scanner, scanned) = (scanner, Some(stop))
            }
            Some(_) => worker.forget_scans(),
            None => {}
        }
        let Some(mut stretch) = chain.extend(&mut chunk, bytes) else { return Some(()) };
        let mut learns = self.threads > 1 && scanned.is_none() && !chunk.is_final;
        loop {
            let window = chunk.window(&stretch.bytes[stretch.start..], stretch.cut.saturating_sub(stretch.start));
            let stop = scanned.take().unwrap_or_else(|| self.scan(&mut chain.scanner, window, learns, worker));
            let number = chain.count_batch(&mut worker.batch);
            (learns, stretch.start) = (false, stretch.start + worker.batch.length);
            if worker.batch.fault.is_some() || (stop == Stop::Paused && worker.batch.length < window.until) {
                self.finish(number, window.bytes, AfterBatch::More, worker)?;
                continue;
            }
            let after = match chunk.failure.take() {
                Some(failure) => AfterBatch::Failure(failure),
                None if stop == Stop::Finished => AfterBatch::End { is_last_input: self.is_last_input },
                None if chunk.is_final => AfterBatch::Failure(Error::defect("scanning stopped before the end")),
                None => AfterBatch::More,
            };
            if stretch.bytes.len() > 4 * self.batch_size {
                // The others wait, so that only one huge token is in memory at a time.
                self.finish(number, window.bytes, after, worker)?;
                chain.keep_rest(stretch);
                return Some(());
            }
            chain.keep_rest(Stretch { bytes: (&*stretch.bytes).into(), ..stretch });
            drop(chain);
            return self.finish(number, window.bytes, after, worker);
        }
    }

    /// Scans from the true state, and if it `learns`, renews the pattern for the chunks to come.
    fn scan(&self, scanner: &mut Scanner, window: Window<'_>, learns: bool, worker: &mut WorkerBuffers<'_>) -> Stop {
        let before = (learns && scanner.is_small()).then(|| scanner.clone());
        let stop = worker.scan(scanner, window);
        if stop == Stop::Starved && window.bytes.len() - worker.batch.length >= LONGEST_BATCH {
            worker.batch.refuse(too_long(worker.batch.length));
        }
        if let Some(before) = before.filter(|_| worker.batch.fault.is_none())
            && let Some(pattern) = RecordPattern::learn(self.program, before, window, &worker.batch, &mut worker.spare)
        {
            *lock(&self.pattern) = Some(Arc::new(pattern));
        }
        stop
    }

    /// Prepares and absorbs the batch that was scanned at the start of `bytes`.
    fn finish(&self, number: u64, bytes: &[u8], after: AfterBatch, worker: &mut WorkerBuffers<'_>) -> Option<()> {
        self.characters.check(bytes, &mut worker.batch);
        worker.prepare(bytes, self.small, self.view);
        if worker.batch.is_full() || worker.batch.length >= self.chunk_size.load(Relaxed) / 2 {
            let size = worker.comfortable_length().clamp(self.batch_size.div_ceil(32), self.batch_size);
            self.chunk_size.store(size, Relaxed);
        }
        let mut turn = self.absorber.wait(number)?;
        let Absorber { validator, consumer, error } = &mut *turn;
        let counted = self.store.monitor.advance(Phase::Reading, worker.batch.length);
        let absorbed = counted.and_then(|()| worker.absorb(bytes, after, validator, *consumer));
        *error =
            absorbed.and_then(|()| validator.expect_open_keys_within(self.store.allowance.open_key_memory())).err();
        if error.is_some() {
            self.call_off();
            return None;
        }
        Some(())
    }
}
