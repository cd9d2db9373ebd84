//! The buffer before the caller's writer.

use std::io::Write;
use std::ops::Range;

use super::Outlet;
use crate::error::{Error, Result};
use crate::io::TextEncoding;
use crate::monitor::{Monitor, Phase};
use crate::order::store::{Destination, Store};
use crate::order::{Body, in_order};

/// Writes are whole blocks of this size, for which the system's cache takes larger pages.
const BLOCK: usize = 64 << 10;
const BUFFER: usize = 4 * BLOCK;

/// A writer that compresses could take too long over more, for a run that is being cancelled.
const LONGEST_WRITE: usize = 1 << 20;

pub(crate) struct Output<'a> {
    buffer: Vec<u8>,
    writer: &'a mut (dyn Write + Send),
    monitor: &'a Monitor,
}

impl Output<'_> {
    /// Writes all whole blocks of the buffer and `bytes`, most of them without a copy, and keeps the rest.
    #[cold]
    fn overflow(&mut self, bytes: &[u8]) -> Result<()> {
        let (filling, rest) = bytes.split_at(self.buffer.len().next_multiple_of(BLOCK) - self.buffer.len());
        let (blocks, rest) = rest.split_at(rest.len() / BLOCK * BLOCK);
        self.buffer.extend_from_slice(filling);
        self.write_buffer_and(blocks)?;
        self.buffer.extend_from_slice(rest);
        Ok(())
    }

    fn write_buffer_and(&mut self, bytes: &[u8]) -> Result<()> {
        for piece in self.buffer.chunks(LONGEST_WRITE).chain(bytes.chunks(LONGEST_WRITE)) {
            self.writer.write_all(piece).map_err(cannot_write)?;
            self.monitor.advance(Phase::Writing, piece.len())?;
        }
        self.buffer.clear();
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
    monitor: &Monitor,
    produce: impl FnOnce(&mut Output<'_>) -> Result<T>,
) -> Result<T> {
    write_all_out(vec![writer], encoding, monitor, |outputs| produce(&mut outputs[0]))
}

/// As [`write_out`], with an output for each of several writers.
pub(crate) fn write_all_out<T>(
    writers: Vec<&mut (dyn Write + Send)>,
    encoding: TextEncoding,
    monitor: &Monitor,
    produce: impl FnOnce(&mut [Output<'_>]) -> Result<T>,
) -> Result<T> {
    let mut writers: Vec<_> = writers.into_iter().map(|writer| encoding.writer(writer)).collect();
    let mut outputs: Vec<_> = writers.iter_mut().map(|writer| Output { buffer: Vec::new(), writer, monitor }).collect();
    let produced = produce(&mut outputs)?;
    outputs.into_iter().try_for_each(|mut output| output.write_buffer_and(b""))?;
    writers.into_iter().try_for_each(|writer| writer.finish().map(drop)).map_err(cannot_write)?;
    Ok(produced)
}

fn cannot_write(cause: std::io::Error) -> Error {
    Error::from_io("cannot write the output", cause)
}

/// Writes the records of the given `ranks`, each after `separator`, and collects their bytes on all threads.
///
/// `bodies` gives the records of any part of `ranks`, in order. `usual_length` is roughly their mean length.
pub(crate) fn write_by_rank<'b, I: Iterator<Item = Body<'b>>>(
    destination: &mut impl Destination,
    store: &Store,
    (ranks, separator): (Range<u64>, &[u8]),
    usual_length: usize,
    bodies: impl Fn(Range<u64>) -> I + Sync,
) -> Result<()> {
    let mut write = |text: &[u8], rest: Range<u64>| {
        destination.put(text)?;
        bodies(rest).try_for_each(|body| destination.put(separator).and_then(|()| body.write_to(destination, store)))
    };
    let size = store.allowance.task_size().min(2 * BUFFER);
    let step = size / (separator.len() + usual_length + 1) + 1;
    if ranks.end - ranks.start <= step as u64 {
        return write(b"", ranks);
    }
    let tasks = ranks.clone().step_by(step).map(|start| Ok(start..ranks.end.min(start + step as u64)));
    // A task leaves to the writing thread all from a body that is in pages, or that would make its text too long.
    let collect = |task: Range<u64>, _: &mut (), (text, rest): &mut (Vec<u8>, Range<u64>)| {
        text.clear();
        *rest = task.clone();
        for body in bodies(task) {
            let length = match body {
                Body::Bytes(bytes) => bytes.len(),
                Body::Reference(reference) => reference.original_length(),
                Body::Pages(_) => break,
            };
            if text.len() + separator.len() + length > 2 * size {
                break;
            }
            match separator {
                &[byte] => text.push(byte),
                _ => text.extend_from_slice(separator),
            }
            match body {
                Body::Reference(reference) => store.views.copy(reference, text)?,
                _ => text.extend_from_slice(body.stored().0),
            }
            rest.start += 1;
        }
        Ok(())
    };
    in_order(store.allowance.threads, tasks, collect, |(text, rest)| write(text, rest.clone()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::order::store::{Allowance, Rope};

    #[test]
    fn records_by_rank_come_in_order_whatever_their_size() {
        let store = Store::new(Allowance { threads: 3, ..Allowance::small() });
        let record = |rank: u64| rank.to_string().repeat(if rank % 1000 == 7 { 300_000 } else { 40 }).into_bytes();
        let records: Vec<_> = (0..9000).map(record).collect();
        let mut rope = Rope::new(&store);
        rope.put(&records[2007]).unwrap();
        let mut written = Vec::new();
        Body::of_rope(rope, |paged| {
            let body = |rank: u64| if rank == 2007 { paged } else { Body::Bytes(&records[rank as usize]) };
            write_by_rank(&mut written, &store, (1..9000, b",\n"), 160, |ranks| ranks.map(body))
        })
        .unwrap();
        assert!(written == records.join(&b",\n"[..])[records[0].len()..]);
    }
}
