//! Writes gzip on several threads.
//!
//! The text is cut into chunks of a fixed size. Each is deflated on its own and ends on a whole byte, so the results
//! can follow each other in one gzip member, and the bytes depend neither on the threads nor on the sizes of the writes.

use std::io::{self, Write};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{self, JoinHandle};

use flate2::{Compress, Compression, Crc, FlushCompress};

const CHUNK: usize = 192 << 10;

/// One chunk waits while a thread works on another.
const CHUNKS_PER_THREAD: usize = 2;

/// Deflate, with no name and no time, at the fastest level, from an unknown system.
const HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 4, 0xff];

/// An empty block that is marked as the last.
const LAST_BLOCK: [u8; 2] = [3, 0];

/// Call [`Self::finish`] at the end.
pub(in crate::io) struct GzipWriter<W> {
    inner: W,
    filling: GzipPiece,
    /// How many more threads may be started.
    unstarted: usize,
    /// Chunks go to these in turn, so they come back in order.
    threads: Vec<CompressorThread>,
    sent: usize,
    received: usize,
    /// For the last chunk, and for all if there are no threads.
    own: Option<Compress>,
    checksum: Crc,
    unwritten_header: &'static [u8],
}

#[derive(Default)]
struct GzipPiece {
    text: Vec<u8>,
    deflated: Vec<u8>,
    checksum: Crc,
}

impl<W: Write> GzipWriter<W> {
    pub fn new(inner: W, threads: usize) -> Self {
        Self {
            inner,
            filling: GzipPiece::default(),
            unstarted: if threads > 1 { threads } else { 0 },
            threads: Vec::new(),
            sent: 0,
            received: 0,
            own: None,
            checksum: Crc::new(),
            unwritten_header: &HEADER,
        }
    }

    pub fn finish(mut self) -> io::Result<W> {
        let last = self.deflate_here()?;
        while self.received < self.sent {
            self.receive()?;
        }
        self.emit(last)?;
        let (sum, length) = (self.checksum.sum().to_le_bytes(), self.checksum.amount().to_le_bytes());
        self.inner.write_all(&[&LAST_BLOCK[..], &sum, &length].concat())?;
        self.inner.flush()?;
        Ok(self.inner)
    }

    #[cfg(test)]
    pub fn get_mut(&mut self) -> &mut W {
        &mut self.inner
    }

    /// Passes on the full chunk, and leaves an empty one.
    fn dispatch(&mut self) -> io::Result<()> {
        // If the system refuses a thread, the others do its share.
        self.threads.extend((0..std::mem::take(&mut self.unstarted)).map_while(|_| CompressorThread::start()));
        if self.threads.is_empty() {
            let chunk = self.deflate_here()?;
            self.filling = self.emit(chunk)?;
            return Ok(());
        }
        let is_full = self.sent - self.received == CHUNKS_PER_THREAD * self.threads.len();
        let spare = if is_full { self.receive()? } else { GzipPiece::default() };
        let chunk = std::mem::replace(&mut self.filling, spare);
        self.threads[self.sent % self.threads.len()].to_deflate.send(chunk).map_err(|_| thread_failed())?;
        self.sent += 1;
        Ok(())
    }

    fn deflate_here(&mut self) -> io::Result<GzipPiece> {
        std::mem::take(&mut self.filling).deflate(self.own.get_or_insert_with(compressor))
    }

    /// Writes the oldest chunk that a thread has, and returns it empty.
    fn receive(&mut self) -> io::Result<GzipPiece> {
        let chunk = self.threads[self.received % self.threads.len()].deflated.recv().map_err(|_| thread_failed())?;
        self.received += 1;
        self.emit(chunk?)
    }

    fn emit(&mut self, mut chunk: GzipPiece) -> io::Result<GzipPiece> {
        self.inner.write_all(std::mem::take(&mut self.unwritten_header))?;
        self.inner.write_all(&chunk.deflated)?;
        self.checksum.combine(&chunk.checksum);
        chunk.text.clear();
        Ok(chunk)
    }
}

impl<W: Write> Write for GzipWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.filling.text.len() == CHUNK {
            self.dispatch()?;
        }
        let text = &mut self.filling.text;
        let taken = bytes.len().min(CHUNK - text.len());
        text.reserve_exact(CHUNK - text.len());
        text.extend_from_slice(&bytes[..taken]);
        Ok(taken)
    }

    /// Ends no chunk, or else the file's bytes would depend on when this is called.
    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

impl GzipPiece {
    fn deflate(mut self, compressor: &mut Compress) -> io::Result<Self> {
        self.checksum.reset();
        self.checksum.update(&self.text);
        // The fastest level spends at most nine bits on a byte.
        self.deflated.clear();
        self.deflated.reserve_exact(self.text.len() + self.text.len() / 4 + 64);
        compressor.reset();
        compressor.compress_vec(&self.text, &mut self.deflated, FlushCompress::Sync)?;
        let is_whole =
            compressor.total_in() == self.text.len() as u64 && self.deflated.len() < self.deflated.capacity();
        if is_whole {
            Ok(self)
        } else {
            Err(io::Error::other(crate::Error::defect("a chunk of gzip outgrew its bound")))
        }
    }
}

fn compressor() -> Compress {
    Compress::new(Compression::fast(), false)
}

fn thread_failed() -> io::Error {
    io::Error::other(crate::Error::defect("a thread that compresses has failed"))
}

/// The fields are dropped in this order: the thread ends when its channel closes, and is then joined.
struct CompressorThread {
    to_deflate: Sender<GzipPiece>,
    deflated: Receiver<io::Result<GzipPiece>>,
    _thread: JoinOnDrop,
}

impl CompressorThread {
    fn start() -> Option<Self> {
        let ((to_deflate, chunks), (results, deflated)) = (channel::<GzipPiece>(), channel());
        let work = move || {
            let mut compressor = compressor();
            let _ = chunks.into_iter().try_for_each(|chunk| results.send(chunk.deflate(&mut compressor)).ok());
        };
        Some(Self { to_deflate, deflated, _thread: JoinOnDrop(Some(thread::Builder::new().spawn(work).ok()?)) })
    }
}

struct JoinOnDrop(Option<JoinHandle<()>>);

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        // A thread that failed has closed its channel, which the writer reports.
        let _ = self.0.take().map(JoinHandle::join);
    }
}
