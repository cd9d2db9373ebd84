//! The outputs of one run: named files, and perhaps standard output.

use std::io::{self, Write};
use std::path::Path;

use nestsort::{OutputFile, Outputs, Result};

use super::streams::{self, Stdout};

pub struct Delivery {
    files: Outputs,
    has_files: bool,
}

pub enum Sink {
    File(OutputFile),
    Stdout(Stdout),
}

impl Delivery {
    /// With `has_files`, the run goes on after the reader of standard output has gone.
    pub fn new(has_files: bool) -> Self {
        Self { files: Outputs::new(), has_files }
    }

    pub fn open(&mut self, path: &Path) -> Result<Sink> {
        if streams::is_stdout(path) {
            Stdout::open(self.has_files).map(Sink::Stdout)
        } else {
            self.files.add(path).map(Sink::File)
        }
    }

    /// Includes `sinks` in the commit. The file of a sink that is dropped instead stays as it was.
    pub fn finish(&mut self, sinks: impl IntoIterator<Item = Sink>) -> Result<()> {
        sinks.into_iter().try_for_each(|sink| match sink {
            Sink::File(file) => self.files.finish(file),
            Sink::Stdout(_) => Ok(()),
        })
    }

    pub fn commit(self) -> Result<()> {
        self.files.commit()
    }
}

impl Sink {
    pub fn writer(&mut self) -> &mut (dyn Write + Send) {
        match self {
            Self::File(file) => file,
            Self::Stdout(stdout) => stdout,
        }
    }
}

/// The error that a sink put into `cause`.
pub fn write_error(cause: io::Error) -> nestsort::Error {
    cause.downcast().unwrap_or_else(|cause| nestsort::Error::system("cannot write", cause))
}
