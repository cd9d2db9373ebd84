//! Runs the crate on a thread of its own, while the calling thread does all that needs Python.
//!
//! So signals are handled in every phase, even within a blocking read, and file objects and callbacks are only ever
//! called on the thread that passed them.

use std::io::{self, Cursor, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use nestsort::{Monitor, Phase, Progress, Result};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::failure::{Origin, STACK_SIZE, internal, to_json, without_panic};

/// The most bytes of one read or write. Each takes the interpreter's lock, which a busy thread gives up slowly.
pub const CHUNK: usize = 1 << 20;
/// How many requests may wait, so that the run goes on while Python writes.
const QUEUE: usize = 2;
/// How often signals are handled and progress is reported.
const TICK: Duration = Duration::from_millis(50);
/// How long a cancelled run may take to clean up. One that waits for a named pipe is then left to end by itself.
const GRACE: Duration = Duration::from_secs(1);

/// What the run asks of the calling thread. A file object is one of `nestsort._files`.
enum Request {
    Read(Arc<Py<PyAny>>, SyncSender<Vec<u8>>),
    Write(Arc<Py<PyAny>>, Vec<u8>),
    Flush(Arc<Py<PyAny>>, SyncSender<()>),
    /// Files are about to be replaced, unless a signal or the callback raises.
    Confirm(SyncSender<()>),
    Finished,
}

/// The run's way to the calling thread. Every request fails once that thread has met an exception.
#[derive(Clone)]
pub struct Caller(SyncSender<Request>);

impl Caller {
    pub fn file(&self, object: Py<PyAny>) -> FileObject {
        FileObject { caller: self.clone(), object: Arc::new(object), unread: Cursor::default() }
    }

    fn tell(&self, request: Request) -> io::Result<()> {
        self.0.send(request).map_err(|_| has_raised())
    }

    fn ask<T>(&self, request: impl FnOnce(SyncSender<T>) -> Request) -> io::Result<T> {
        let (reply, answer) = mpsc::sync_channel(1);
        self.tell(request(reply))?;
        answer.recv().map_err(|_| has_raised())
    }

    /// The crate advances by nothing just before it commits. Ctrl-C also ends a program that feeds the run, so without
    /// a wait at that moment the run could outpace the signal, and commit half an input.
    fn monitor(&self) -> Monitor {
        let (caller, written) = (self.clone(), AtomicU64::new(0));
        Monitor::with_listener(move |progress| {
            if progress.phase == Phase::Writing && written.swap(progress.written, Relaxed) == progress.written {
                // If this fails, the monitor is cancelled already.
                let _ = caller.ask(Request::Confirm);
            }
        })
    }
}

fn has_raised() -> io::Error {
    io::Error::other("Python raised an exception")
}

/// A Python file object, for use on any of the run's threads.
pub struct FileObject {
    caller: Caller,
    object: Arc<Py<PyAny>>,
    unread: Cursor<Vec<u8>>,
}

impl Read for FileObject {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.position() == self.unread.get_ref().len() as u64 {
            self.unread = Cursor::new(self.caller.ask(|reply| Request::Read(self.object.clone(), reply))?);
        }
        self.unread.read(buffer)
    }
}

impl Write for FileObject {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let chunk = &bytes[..bytes.len().min(CHUNK)];
        self.caller.tell(Request::Write(self.object.clone(), chunk.to_vec()))?;
        Ok(chunk.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.caller.ask(|reply| Request::Flush(self.object.clone(), reply))
    }
}

/// Runs `work`, which must attach the monitor to its job. The first exception cancels it, and is raised as itself.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    origin: Origin,
    progress: Option<Bound<'_, PyAny>>,
    work: impl FnOnce(&Caller, &Monitor) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let (sender, mut requests) = mpsc::sync_channel(QUEUE);
    let (deliver, result) = mpsc::sync_channel(1);
    let caller = Caller(sender);
    let monitor = caller.monitor();
    let mut server =
        Server { py, monitor: monitor.clone(), callback: progress, reported: None, ticked: Instant::now() };
    thread::Builder::new().name("nestsort".to_owned()).stack_size(STACK_SIZE).spawn(move || {
        // Either fails only if the calling thread has stopped waiting.
        let _ = deliver.send(without_panic(|| work(&caller, &monitor)));
        let _ = caller.tell(Request::Finished);
    })?;

    let served = server.serve(&mut requests).inspect_err(|_| server.monitor.cancel());
    drop(requests);
    let done = py.detach(move || result.recv_timeout(GRACE));
    served?;
    let value = done.map_err(internal).flatten().map_err(|error| origin.exception(py, &error))?;
    server.tick()?;
    Ok(value)
}

/// The calling thread's side of a run.
struct Server<'py> {
    py: Python<'py>,
    monitor: Monitor,
    callback: Option<Bound<'py, PyAny>>,
    reported: Option<Progress>,
    ticked: Instant,
}

impl Server<'_> {
    fn serve(&mut self, requests: &mut Receiver<Request>) -> PyResult<()> {
        loop {
            // Reborrowed as `&mut`, the receiver may enter the closure although it is not `Sync`.
            let waiting = &mut *requests;
            match self.py.detach(move || waiting.recv_timeout(TICK)) {
                Ok(Request::Read(file, reply)) => {
                    let chunk = file.bind(self.py).call_method1("read", (CHUNK,))?;
                    let _ = reply.send(chunk.cast::<PyBytes>()?.as_bytes().to_vec());
                }
                Ok(Request::Write(file, bytes)) => {
                    file.call_method1(self.py, "write", (PyBytes::new(self.py, &bytes),))?;
                }
                Ok(Request::Flush(file, reply)) => {
                    file.call_method0(self.py, "flush")?;
                    let _ = reply.send(());
                }
                Ok(Request::Confirm(reply)) => {
                    // The reply ends the run's wait even by being dropped, so the monitor is cancelled before that.
                    self.tick().inspect_err(|_| self.monitor.cancel())?;
                    let _ = reply.send(());
                }
                Ok(Request::Finished) | Err(RecvTimeoutError::Disconnected) => return Ok(()),
                Err(RecvTimeoutError::Timeout) => {}
            }
            if self.ticked.elapsed() >= TICK {
                self.tick()?;
            }
        }
    }

    fn tick(&mut self) -> PyResult<()> {
        self.py.check_signals()?;
        let progress = self.monitor.progress();
        if let Some(callback) = &self.callback
            && self.reported.replace(progress) != Some(progress)
        {
            callback.call1((to_json(&progress).map_err(|error| Origin::Keywords.exception(self.py, &error))?,))?;
        }
        self.ticked = Instant::now();
        Ok(())
    }
}
