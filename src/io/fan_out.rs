//! One result on its way to any number of open outputs. It is buffered once and compressed once for all.

use std::fs::{File, Metadata};
use std::io::{self, BufWriter, ErrorKind, Write};

use super::draft::Draft;
use super::gzip::GzipWriter;
use super::stream::Blocking;
use super::{BLOCK, failed, is_gzip_name, writing};

/// One output while it is written. Its errors name it.
pub(super) struct OpenOutput<'a> {
    pub name: String,
    pub handle: Handle<'a>,
    pub draft: Option<Draft>,
    /// How the target looked at first, if it is an input too.
    pub as_input: Option<Metadata>,
    /// Whether the run goes on once nobody reads this.
    pub outlives_reader: bool,
    /// A file with a hole in it must not be finished, even if later writes succeed.
    pub has_failed: bool,
}

pub(super) enum Handle<'a> {
    File(File),
    Writer(Box<dyn Write + Send + 'a>),
}

impl<'a> Handle<'a> {
    pub fn stream(stream: Blocking) -> Self {
        Self::Writer(Box::new(stream))
    }
}

impl OpenOutput<'_> {
    fn attempt(&mut self, action: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let done = match &mut self.handle {
            _ if self.has_failed => Err(io::Error::other("an earlier write failed")),
            Handle::File(file) => action(file),
            Handle::Writer(writer) => action(writer),
        };
        match done {
            Err(cause) if !(self.outlives_reader && cause.kind() == ErrorKind::BrokenPipe) => {
                self.has_failed = true;
                Err(failed(writing(&self.name), cause))
            }
            _ => Ok(()),
        }
    }
}

/// Gives every byte to each output, and stops at the first that fails.
struct Tee<'a>(Vec<OpenOutput<'a>>);

impl Write for Tee<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.iter_mut().try_for_each(|output| output.attempt(|writer| writer.write_all(bytes)))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.iter_mut().try_for_each(|output| output.attempt(|writer| writer.flush()))
    }
}

pub(crate) struct FanOut<'a> {
    plain: BufWriter<Tee<'a>>,
    compressed: Option<GzipWriter<Tee<'a>>>,
}

impl<'a> FanOut<'a> {
    /// Compresses on up to `threads` threads.
    pub(super) fn new(outputs: Vec<OpenOutput<'a>>, threads: usize) -> Self {
        let (compressed, plain): (Vec<_>, _) =
            outputs.into_iter().partition(|output| is_gzip_name(output.name.as_ref()));
        Self {
            plain: BufWriter::with_capacity(if plain.is_empty() { 0 } else { BLOCK }, Tee(plain)),
            compressed: (!compressed.is_empty()).then(|| GzipWriter::new(Tee(compressed), threads)),
        }
    }

    /// Writes all that is still held, and gives the outputs back.
    pub(super) fn finish(mut self) -> io::Result<Vec<OpenOutput<'a>>> {
        self.plain.flush()?;
        let (Tee(mut outputs), _) = self.plain.into_parts();
        if let Some(compressed) = self.compressed {
            outputs.extend(compressed.finish()?.0);
        }
        Ok(outputs)
    }

    /// Sends all further writes to `file`, which can be one that refuses them.
    #[cfg(test)]
    pub(super) fn divert(&mut self, file: File) {
        let outputs = self.compressed.as_mut().map_or(self.plain.get_mut(), GzipWriter::get_mut);
        outputs.0[0].handle = Handle::File(file);
    }
}

impl Write for FanOut<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.plain.write_all(bytes)?;
        self.compressed.iter_mut().try_for_each(|writer| writer.write_all(bytes))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.plain.flush()?;
        self.compressed.iter_mut().try_for_each(Write::flush)
    }
}
