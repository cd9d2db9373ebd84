//! Where a result goes.

use std::fmt;
use std::fs::Metadata;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::identity::Identity;
use super::stream::StandardStream;
use super::target::{OutputTarget, standard_stream};
use super::{Outputs, writing};
use crate::error::text::printable;
use crate::{Error, Result};

/// Somewhere to write: the counterpart of an [`Input`](crate::Input). A name that ends in `.gz` means gzip.
pub struct Sink<'a> {
    /// As messages show it.
    pub(super) name: String,
    pub(super) kind: SinkKind<'a>,
}

pub(super) enum SinkKind<'a> {
    File(PathBuf),
    Standard(StandardStream),
    /// With the file behind it, if that is known.
    Writer(Box<dyn Write + Send + 'a>, Option<Identity>),
}

impl<'a> Sink<'a> {
    /// A file, which appears whole or not at all. A pipe or a device is written directly.
    pub fn file(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        let stream = standard_stream(path).filter(|&stream| stream != StandardStream::Input);
        let kind = stream.map_or_else(|| SinkKind::File(path.to_owned()), SinkKind::Standard);
        Self { name: printable(&path.to_string_lossy()), kind }
    }

    /// Any writer, which needs no buffer of its own. After an error it may hold part of the result.
    pub fn writer(name: impl AsRef<str>, writer: impl Write + Send + 'a) -> Self {
        Self { name: printable(name.as_ref()), kind: SinkKind::Writer(Box::new(writer), None) }
    }

    /// Standard output, past the buffer of [`std::io::stdout`].
    pub fn stdout() -> Self {
        Self::standard(StandardStream::Output)
    }

    /// Standard error.
    pub fn stderr() -> Self {
        Self::standard(StandardStream::Error)
    }

    /// Tells which file a [writer](Self::writer) writes to, so that a run can refuse to write into one that it uses.
    #[must_use]
    pub fn backed_by(mut self, file: &Metadata) -> Self {
        if let SinkKind::Writer(_, identity) = &mut self.kind {
            *identity = Identity::of(file);
        }
        self
    }

    /// Makes `bytes` all that the sink receives.
    ///
    /// # Errors
    ///
    /// [`ErrorCode::Io`](crate::ErrorCode::Io) if they cannot be delivered. A file then stays as it was.
    pub fn deliver(self, bytes: impl AsRef<[u8]>) -> Result<()> {
        let (doing, mut outputs) = (writing(&self.name), Outputs::new());
        let mut writer = outputs.open([self], false)?;
        writer.write_all(bytes.as_ref()).map_err(|cause| Error::from_io(doing, cause))?;
        outputs.close(writer)?;
        outputs.commit()
    }

    fn standard(stream: StandardStream) -> Self {
        Self { name: stream.name().to_owned(), kind: SinkKind::Standard(stream) }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn is_stdout(&self) -> bool {
        matches!(self.kind, SinkKind::Standard(StandardStream::Output))
    }

    /// Whether its bytes go straight to what is behind it, with no draft between.
    pub(crate) fn is_stream(&self) -> bool {
        match &self.kind {
            SinkKind::File(path) => OutputTarget::find(path).is_ok_and(|target| target.is_stream()),
            SinkKind::Standard(_) | SinkKind::Writer(..) => true,
        }
    }

    /// The regular file that it would replace or write into.
    pub(crate) fn identity(&self) -> Option<Identity> {
        match &self.kind {
            SinkKind::File(path) => Identity::at(path),
            SinkKind::Standard(stream) => Identity::of(&stream.metadata().ok()?),
            SinkKind::Writer(_, identity) => identity.clone(),
        }
    }
}

impl fmt::Debug for Sink<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Sink").field(&self.name).finish()
    }
}
