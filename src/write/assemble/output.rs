//! The buffer before the caller's writer.

use std::io::Write;

use super::Outlet;
use crate::error::{Error, Result};
use crate::io::TextEncoding;
use crate::machine::BURST;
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

/// Writes `records`, each after `separator`, and collects their bytes on all threads.
///
/// `find` replaces the content of a list by the bodies of up to [`BURST`] records. `usual_length` is roughly their mean.
pub(crate) fn write_records<'b>(
    destination: &mut impl Destination,
    store: &Store,
    (records, separator): (&[u32], &[u8]),
    usual_length: usize,
    find: impl Fn(&[u32], &mut Vec<Body<'b>>) + Sync,
) -> Result<()> {
    let mut bodies = Vec::new();
    let mut write = |text: &[u8], rest: &[u32]| {
        destination.put(text)?;
        rest.chunks(BURST).try_for_each(|records| {
            find(records, &mut bodies);
            bodies
                .iter()
                .try_for_each(|body| destination.put(separator).and_then(|()| body.write_to(destination, store)))
        })
    };
    let size = store.allowance.task_size().min(2 * BUFFER);
    let step = size / (separator.len() + usual_length + 1) + 1;
    if records.len() <= step {
        return write(b"", records);
    }
    // A task leaves to the writing thread all from a body that is in pages, or that would make its text too long.
    let collect = |task, bodies: &mut Vec<Body<'b>>, (text, rest): &mut (Vec<u8>, _)| {
        text.clear();
        *rest = task;
        for records in <[u32]>::chunks(task, BURST) {
            find(records, bodies);
            Body::prefetch(bodies.iter().copied(), Some(&store.views));
            for &body in &*bodies {
                let length = match body {
                    Body::Bytes(bytes) => bytes.len(),
                    Body::Reference(reference) => reference.original_length(),
                    Body::Pages(_) => return Ok(()),
                };
                if text.len() + separator.len() + length > 2 * size {
                    return Ok(());
                }
                body.append_after(separator, &store.views, text)?;
                rest.split_off_first();
            }
        }
        Ok(())
    };
    in_order(store.allowance.threads, records.chunks(step).map(Ok), collect, |(text, rest)| write(text, rest))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::order::store::{Allowance, Rope};

    #[test]
    fn records_come_in_order_whatever_their_size() {
        let store = Store::new(Allowance { threads: 3, ..Allowance::small() });
        let record = |rank: u64| rank.to_string().repeat(if rank % 1000 == 7 { 300_000 } else { 40 }).into_bytes();
        let records: Vec<_> = (0..9000).map(record).collect();
        let mut rope = Rope::new(&store);
        rope.put(&records[2007]).unwrap();
        let mut written = Vec::new();
        Body::of_rope(rope, |paged| {
            let body = |&record: &u32| if record == 2007 { paged } else { Body::Bytes(&records[record as usize]) };
            let order: Vec<_> = (1..9000).collect();
            write_records(&mut written, &store, (&order, b",\n"), 160, |records, found| {
                *found = records.iter().map(body).collect()
            })
        })
        .unwrap();
        assert!(written == records.join(&b",\n"[..])[records[0].len()..]);
    }
}
