//! One result for several writers.

use std::io::{self, Write};

/// A writer that gives every byte to each of several writers, and stops at the first that fails.
#[derive(Debug)]
pub struct Tee<'a, W>(pub &'a mut [W]);

impl<W: Write> Write for Tee<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.iter_mut().try_for_each(|writer| writer.write_all(bytes))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.iter_mut().try_for_each(Write::flush)
    }
}
