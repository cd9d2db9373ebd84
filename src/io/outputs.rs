//! The named files of one run, which appear whole or not at all.

use std::collections::HashMap;
use std::fmt;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::target::{Draft, Identity, Target};
use super::{BLOCK, failed, is_gzip_name};
use crate::error::text::printable;
use crate::{Error, Result};

/// How many finished files may hold descriptors while they wait for the commit.
const MOST_OPEN: usize = 16;

/// The files that one run writes. None changes until [`commit`](Self::commit), so an output may also be an input.
///
/// Symbolic links, permissions and owners are kept. Pipes and devices cannot wait, and are written directly.
/// Dropping this, or a file that was not finished, leaves nothing behind. On Linux neither does a kill, unless more
/// than 16 files were waiting: further ones wait under hidden names that start with `.nestsort-`.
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
    finished: Vec<(String, Draft)>,
}

impl Outputs {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts the new content of `path`, as gzip if the name ends in `.gz`.
    ///
    /// A second name for a file of this set is an error of [`ErrorKind::Job`](crate::ErrorKind::Job).
    pub fn add(&mut self, path: impl AsRef<Path>) -> Result<OutputFile> {
        let path = path.as_ref();
        let name = printable(&path.to_string_lossy());
        let cannot_write = |cause| Error::system(writing(&name), cause);
        let target = Target::find(path).map_err(cannot_write)?;
        let identities = target.identities();
        if let Some(earlier) = identities.iter().find_map(|identity| self.names.get(identity)) {
            return Err(Error::job(format!("{earlier} and {name} are one file; give each output a file of its own")));
        }
        let (file, draft) = target.open(self.finished.len() < MOST_OPEN).map_err(cannot_write)?;
        self.names.extend(identities.into_iter().map(|identity| (identity, name.clone())));
        let writer = if is_gzip_name(path) {
            Writer::Gzip(Box::new(GzEncoder::new(file, Compression::fast())))
        } else {
            Writer::Plain(file)
        };
        Ok(OutputFile { name, writer: BufWriter::with_capacity(BLOCK, writer), draft, has_failed: false })
    }

    /// Completes `file` on disk and includes it in the commit. To leave its target untouched, drop it instead.
    pub fn finish(&mut self, file: OutputFile) -> Result<()> {
        let OutputFile { name, writer, draft, has_failed } = file;
        let cannot_write = |cause| Error::system(writing(&name), cause);
        if has_failed {
            return Err(cannot_write(io::Error::other("an earlier write failed")));
        }
        let file = match writer.into_inner().map_err(|error| cannot_write(error.into_error()))? {
            Writer::Plain(file) => file,
            Writer::Gzip(encoder) => encoder.finish().map_err(cannot_write)?,
        };
        if let Some(draft) = draft {
            file.sync_all().map_err(cannot_write)?;
            self.finished.push((name, draft));
        }
        Ok(())
    }

    /// Puts every finished file in its target's place.
    pub fn commit(self) -> Result<()> {
        for (name, draft) in self.finished {
            draft.replace_target().map_err(|cause| Error::system(writing(&name), cause))?;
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
    writer: BufWriter<Writer>,
    draft: Option<Draft>,
    /// A file with a hole in it must not be finished, even if later writes succeed.
    has_failed: bool,
}

impl OutputFile {
    fn fail(&mut self, cause: io::Error) -> io::Error {
        self.has_failed |= cause.kind() != io::ErrorKind::Interrupted;
        failed(writing(&self.name), cause)
    }

    /// Sends all further writes to `file`, which can be one that refuses them.
    #[cfg(test)]
    pub(super) fn divert(&mut self, file: File) {
        match self.writer.get_mut() {
            Writer::Plain(current) => *current = file,
            Writer::Gzip(encoder) => *encoder.get_mut() = file,
        }
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes).map_err(|cause| self.fail(cause))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(|cause| self.fail(cause))
    }
}

impl fmt::Debug for OutputFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("OutputFile").field(&self.name).finish()
    }
}

fn writing(name: &str) -> String {
    format!("cannot write {name}")
}

enum Writer {
    Plain(File),
    Gzip(Box<GzEncoder<File>>),
}

impl Write for Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Plain(file) => file.write(bytes),
            Self::Gzip(encoder) => encoder.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match self {
            Self::Plain(file) => file.flush(),
            // Flushing the encoder would end a block, so that the file's bytes depended on when that was done.
            Self::Gzip(encoder) => encoder.get_mut().flush(),
        }
    }
}
