//! The buffer before the caller's writer. A long output is written on a thread of its own.

use std::io::{self, Write};
use std::sync::mpsc::{channel, sync_channel};
use std::sync::{Mutex, PoisonError};
use std::thread;

use super::Outlet;
use crate::error::{Error, Result};
use crate::io::TextEncoding;
use crate::machine::lock;
use crate::order::store::Destination;

const BUFFER: usize = 256 << 10;
/// How many full buffers may wait for a slow writer.
const WAITING: usize = 3;

pub(crate) struct Output<'a> {
    buffer: Vec<u8>,
    /// Writes a buffer, and leaves an empty one.
    send: &'a mut (dyn FnMut(&mut Vec<u8>) -> Result<()> + Send),
}

impl Output<'_> {
    #[cold]
    fn overflow(&mut self, mut bytes: &[u8]) -> Result<()> {
        while let Some((fitting, rest)) = bytes.split_at_checked(BUFFER - self.buffer.len()) {
            self.buffer.extend_from_slice(fitting);
            (self.send)(&mut self.buffer)?;
            bytes = rest;
        }
        self.buffer.extend_from_slice(bytes);
        Ok(())
    }
}

impl Destination for Output<'_> {
    #[inline(always)]
    fn put(&mut self, bytes: &[u8]) -> Result<()> {
        if self.buffer.len() + bytes.len() > BUFFER {
            return self.overflow(bytes);
        }
        // Most separators are one byte, for which a call of memcpy would cost several times as much.
        match bytes {
            &[byte] => self.buffer.push(byte),
            _ => self.buffer.extend_from_slice(bytes),
        }
        Ok(())
    }
}

impl Outlet for Output<'_> {}

/// Writes what `produce` puts out, in `encoding`. If that fails, what is still in the buffer is never written.
pub(crate) fn write_out<T>(
    writer: &mut (dyn Write + Send),
    encoding: TextEncoding,
    threads: usize,
    produce: impl FnOnce(&mut Output<'_>) -> Result<T>,
) -> Result<T> {
    let failed = |cause| Error::from_io("cannot write the output", cause);
    let writer = Mutex::new(encoding.writer(writer));
    let write = |bytes: &[u8]| lock(&writer).write_all(bytes).map_err(failed);
    let (produced, rest) = thread::scope(|scope| {
        let ((full_sender, full), (empty_sender, empty)) = (sync_channel::<Vec<u8>>(WAITING), channel());
        let (mut unstarted, mut started) = (Some((full, empty_sender)).filter(|_| threads > 1), None);
        let mut send = {
            let started = &mut started;
            move |buffer: &mut Vec<u8>| {
                if let Some((full, empty_sender)) = unstarted.take() {
                    let drain = move || {
                        full.into_iter().try_for_each(|buffer| write(&buffer).map(|()| drop(empty_sender.send(buffer))))
                    };
                    *started = thread::Builder::new().spawn_scoped(scope, drain).ok();
                }
                if started.is_some() {
                    let spare = empty.try_recv().unwrap_or_else(|_| Vec::with_capacity(BUFFER));
                    // The writer's own error replaces this one.
                    full_sender
                        .send(std::mem::replace(buffer, spare))
                        .map_err(|_| failed(io::ErrorKind::Other.into()))?;
                } else {
                    write(buffer)?;
                }
                buffer.clear();
                Ok(())
            }
        };
        let mut output = Output { buffer: Vec::new(), send: &mut send };
        let (produced, rest) = (produce(&mut output), output.buffer);
        drop(send);
        if let Some(thread) = started {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        }
        produced.map(|produced| (produced, rest))
    })?;
    write(&rest)?;
    writer.into_inner().unwrap_or_else(PoisonError::into_inner).finish().map_err(failed)?;
    Ok(produced)
}
