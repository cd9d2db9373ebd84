//! Paths, bytes and file objects as the crate's inputs and sinks.

use std::fs::{self, Metadata};
use std::io::BufWriter;
use std::path::PathBuf;

use nestsort::{Files, Input, Sink};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::worker::{CHUNK, Caller};

/// A file object, with its name and perhaps its descriptor.
#[derive(FromPyObject)]
pub struct Stream(Py<PyAny>, String, Option<i32>);

impl Stream {
    /// The file behind it, which the crate guards against being written while it is read.
    fn metadata(&self) -> Option<Metadata> {
        fs::metadata(format!("/dev/fd/{}", self.2.filter(|_| cfg!(unix))?)).ok()
    }
}

#[derive(FromPyObject)]
pub enum Source {
    Bytes(PyBackedBytes, String),
    Stream(Stream),
    Path(PathBuf),
}

impl Source {
    pub fn into_input(self, caller: &Caller) -> Input<'static> {
        match self {
            Self::Bytes(bytes, name) => Input::bytes(name, bytes),
            Self::Stream(stream) => {
                let metadata = stream.metadata();
                metadata.iter().fold(Input::reader(stream.1, caller.file(stream.0)), Input::backed_by)
            }
            Self::Path(path) => Input::file(path),
        }
    }
}

#[derive(FromPyObject)]
pub enum Target {
    Stream(Stream),
    Path(PathBuf),
}

impl Target {
    pub fn into_sink(self, caller: &Caller) -> Sink<'static> {
        match self {
            Self::Stream(stream) => {
                let metadata = stream.metadata();
                let writer = BufWriter::with_capacity(CHUNK, caller.file(stream.0));
                metadata.iter().fold(Sink::writer(stream.1, writer), Sink::backed_by)
            }
            Self::Path(path) => Sink::file(path),
        }
    }
}

/// All that one run reads and writes.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct RunFiles {
    inputs: Vec<Source>,
    outputs: Vec<Target>,
    in_place: bool,
    errors: Option<Target>,
    reasons: Option<Target>,
    dropped: Option<Target>,
    report: Option<Target>,
}

impl RunFiles {
    pub fn into_files(self, caller: &Caller) -> Files<'static> {
        let sink = |target: Target| target.into_sink(caller);
        let mut files = Files::new(self.inputs.into_iter().map(|source| source.into_input(caller))).map_inputs();
        files = self.outputs.into_iter().map(sink).fold(files, Files::output);
        let others = [self.errors, self.reasons, self.dropped, self.report];
        for (target, add) in others.into_iter().zip([Files::errors, Files::reasons, Files::dropped, Files::report]) {
            files = target.map(sink).into_iter().fold(files, add);
        }
        if self.in_place { files.in_place() } else { files }
    }
}
