//! The outputs of one run, whose files appear whole or not at all.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use super::commit::{self, Finished};
use super::fan_out::{FanOut, Handle, OpenOutput};
use super::identity::Identity;
use super::sink::{Sink, SinkKind};
use super::stream::Blocking;
use super::target::OutputTarget;
use super::writing;
use crate::{Error, ErrorCode, Result};

/// How many drafts may hold descriptors while they wait for the commit.
const MOST_OPEN: usize = 16;

/// The files that one run writes. None changes until [`commit`](Self::commit), so an output may also be an input.
/// [`Files`](crate::Files) runs a job through these, and also guards its inputs.
///
/// Symbolic links, permissions, owners and, on Linux, access lists and extended attributes are kept. Pipes and devices
/// cannot wait, and are written directly. Dropping this, or a file that was not finished, leaves nothing behind. On
/// Linux neither does a kill, unless more than 16 files were waiting or the file system has no unnamed files: then
/// they wait under hidden names that start with `.nestsort-`, which [`halt`](Self::halt) removes.
///
/// ```
/// use std::io::Write;
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("sorted.csv");
///
/// let mut outputs = nestsort::Outputs::new();
/// let mut file = outputs.add(&path)?;
/// file.write_all(b"id\n1\n")?;
/// outputs.finish(file)?;
/// assert!(!path.exists());
/// outputs.commit()?;
/// assert!(path.exists());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
pub struct Outputs {
    names: HashMap<Identity, String>,
    finished: Vec<Finished>,
    /// The files that the run reads.
    inputs: HashSet<Identity>,
    /// How many threads compress. None means one for each core.
    threads: Option<usize>,
}

impl Outputs {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts the new content of `path`, as gzip if the name ends in `.gz`.
    ///
    /// # Errors
    ///
    /// [`ErrorCode::InvalidCall`] for a second name of a file of this set, and [`ErrorCode::Io`] if the file could not
    /// be replaced.
    pub fn add(&mut self, path: impl AsRef<Path>) -> Result<OutputFile> {
        let sink = Sink::file(path);
        Ok(OutputFile { name: sink.name.clone(), writer: self.open([sink], false)? })
    }

    /// Completes `file` on disk and includes it in the commit. To leave its target untouched, drop it instead.
    ///
    /// # Errors
    ///
    /// [`ErrorCode::Io`] if this or any earlier write to the file failed.
    pub fn finish(&mut self, file: OutputFile) -> Result<()> {
        self.close(file.writer)
    }

    /// Puts every finished file in its target's place.
    ///
    /// # Errors
    ///
    /// [`ErrorCode::Io`] if a rename fails. The message names the files that were replaced before it.
    pub fn commit(self) -> Result<()> {
        commit::commit(self.finished)
    }

    /// For a process that is about to end on a signal: stops the outputs of all its threads, leaving no hidden file.
    ///
    /// This waits for a commit that is under way. It then calls `end` with the names of the files that the process's
    /// latest commit replaced. No file appears while `end` runs, and drafts that were removed can never be committed.
    /// Call it from a thread, not from a signal handler.
    pub fn halt<T>(end: impl FnOnce(&[String]) -> T) -> T {
        commit::halt(end)
    }
}

impl Outputs {
    pub(crate) fn with_threads(threads: usize) -> Self {
        Self { threads: Some(threads), ..Self::default() }
    }

    /// Notes a file that the run reads. If an output replaces it, that is done last, and only if it has not changed.
    pub(crate) fn guard_input(&mut self, input: Identity) {
        self.inputs.insert(input);
    }

    /// One writer for all of `sinks`. With `outlives_reader`, it goes on once nobody reads standard output.
    pub(crate) fn open<'a>(
        &mut self,
        sinks: impl IntoIterator<Item = Sink<'a>>,
        outlives_reader: bool,
    ) -> Result<FanOut<'a>> {
        let mut outputs = Vec::new();
        for sink in sinks {
            outputs.push(self.open_one(sink, outlives_reader, self.finished.len() + outputs.len() < MOST_OPEN)?);
        }
        Ok(FanOut::new(outputs, self.threads.unwrap_or_else(crate::machine::useful_threads)))
    }

    /// The writer that replaces the input at `path`, which is about to be read.
    pub(crate) fn open_in_place(&mut self, path: &Path) -> Result<FanOut<'static>> {
        // Another file may have been renamed to this path since the run began.
        self.inputs.extend(path.canonicalize().ok().map(Identity::Path));
        self.open([Sink::file(path)], false)
    }

    fn open_one<'a>(&mut self, sink: Sink<'a>, outlives_reader: bool, is_among_few: bool) -> Result<OpenOutput<'a>> {
        let outlives_reader = outlives_reader && sink.is_stdout();
        let Sink { name, kind } = sink;
        let cannot_write = |cause| Error::system(writing(&name), cause);
        let (handle, draft, as_input) = match kind {
            SinkKind::Writer(writer, _) => (Handle::Writer(writer), None, None),
            SinkKind::Standard(stream) => (Handle::stream(stream.open().map_err(cannot_write)?), None, None),
            SinkKind::File(path) => {
                let target = OutputTarget::find(&path).map_err(cannot_write)?;
                let identities = target.identities();
                if let Some(earlier) = identities.iter().find_map(|identity| self.names.get(identity)) {
                    return Err(Error::new(ErrorCode::InvalidCall, format!("{earlier} and {name} are one file"))
                        .with_hint("give each output a file of its own"));
                }
                let (file, draft) = target.open(&name, is_among_few)?;
                let as_input = target.old.filter(|_| identities.iter().any(|identity| self.inputs.contains(identity)));
                self.names.extend(identities.into_iter().map(|identity| (identity, name.clone())));
                (if draft.is_some() { Handle::File(file) } else { Handle::stream(Blocking(file)) }, draft, as_input)
            }
        };
        Ok(OpenOutput { name, handle, draft, as_input, outlives_reader, has_failed: false })
    }

    /// Completes the outputs of `writer`, and includes its files in the commit.
    pub(crate) fn close(&mut self, writer: FanOut<'_>) -> Result<()> {
        for output in writer.finish().map_err(|cause| Error::from_io("cannot write the output", cause))? {
            let OpenOutput { name, handle: Handle::File(file), draft: Some(draft), as_input, .. } = output else {
                continue;
            };
            match file.sync_all() {
                // Some shares cannot sync at all.
                Err(cause) if !matches!(cause.kind(), ErrorKind::Unsupported | ErrorKind::InvalidInput) => {
                    return Err(Error::system(writing(&name), cause));
                }
                _ => self.finished.push(Finished { name, draft, as_input }),
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Outputs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outputs").field("finished", &self.finished.len()).finish_non_exhaustive()
    }
}

/// One file of [`Outputs`] while it is written. It has a buffer, and its errors name the file.
#[must_use = "the file appears only after Outputs::finish and Outputs::commit"]
pub struct OutputFile {
    name: String,
    pub(super) writer: FanOut<'static>,
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

impl fmt::Debug for OutputFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("OutputFile").field(&self.name).finish()
    }
}
