//! Inputs, and how they are opened as UTF-8 text.

use std::fmt;
use std::fs::{File, Metadata};
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use super::charset::Charset;
use super::decode::DecodingReader;
use super::gzip::GzipReader;
use super::identity::Identity;
use super::shrinking::ShrinkCheck;
use super::stream::{Blocking, StandardStream};
use super::target::{OutputTarget, standard_stream};
use super::view::{InputView, SharedBytes};
use super::{BLOCK, TextEncoding, failed, is_gzip_name};
use crate::error::text::printable;
use crate::{Error, ErrorKind, Place, Result};

type BoxedReader<'a> = Box<dyn Read + Send + 'a>;
type ReadListener<'a> = Box<dyn Fn(u64) + Send + 'a>;

/// Something to read. Its name appears in messages, suggests the format, and means gzip if it ends in `.gz`.
pub struct Input<'a> {
    name: String,
    origin: Origin<'a>,
    is_unpacked: bool,
    /// The length up to which a file is mapped into memory.
    longest_mapped: usize,
    progress: Option<ReadListener<'a>>,
}

enum Origin<'a> {
    File(PathBuf),
    Stdin,
    Bytes(SharedBytes),
    /// With the file behind it, if that is known.
    BoxedReader(BoxedReader<'a>, Option<Identity>),
}

/// An open input.
pub(crate) struct OpenInput<'a> {
    pub name: String,
    /// The text in UTF-8, without its byte order mark. Text that claims to be UTF-8 already is not checked.
    pub reader: BoxedReader<'a>,
    pub encoding: TextEncoding,
    /// The same text, if it is stored just so.
    pub view: Option<InputView>,
}

impl<'a> Input<'a> {
    fn new(name: String, origin: Origin<'a>) -> Self {
        Self { name, origin, is_unpacked: false, longest_mapped: 0, progress: None }
    }

    /// A file. It is opened only when its turn comes, so any number of inputs need one descriptor.
    pub fn file(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        let is_stdin = standard_stream(path) == Some(StandardStream::Input);
        let origin = if is_stdin { Origin::Stdin } else { Origin::File(path.to_owned()) };
        Self::new(path.display().to_string(), origin)
    }

    /// Any reader, which needs no buffer of its own.
    pub fn reader(name: impl Into<String>, reader: impl Read + Send + 'a) -> Self {
        Self::new(name.into(), Origin::BoxedReader(Box::new(reader), None))
    }

    /// Bytes in memory, such as a `Vec<u8>` or an `Arc<[u8]>`. A sort refers to their records where it would have to
    /// copy those of a [reader](Self::reader), so it is faster and needs less memory.
    pub fn bytes(name: impl Into<String>, bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self::new(name.into(), Origin::Bytes(SharedBytes::new(bytes)))
    }

    /// Standard input, past the buffer of [`io::stdin`].
    pub fn stdin() -> Self {
        Self::new("<stdin>".to_owned(), Origin::Stdin)
    }

    /// Tells which file a [reader](Self::reader) reads, so that [`Files`](crate::Files) can guard that file.
    #[must_use]
    pub fn backed_by(mut self, file: &Metadata) -> Self {
        if let Origin::BoxedReader(_, identity) = &mut self.origin {
            *identity = Identity::of(file);
        }
        self
    }

    /// Tells `progress` the size of each read, before gzip or an encoding is undone.
    #[must_use]
    pub fn on_progress(mut self, progress: impl Fn(u64) + Send + 'a) -> Self {
        self.progress = Some(Box::new(progress));
        self
    }

    /// Bytes that were read under `name` before, and unpacked if that is the name of gzip.
    pub(crate) fn unpacked(name: &str, bytes: &'a [u8]) -> Self {
        Self { is_unpacked: true, ..Self::reader(name, bytes) }
    }

    /// Lets a file of up to `longest` bytes be mapped into memory.
    pub(crate) fn mapped_up_to(self, longest: usize) -> Self {
        Self { longest_mapped: longest, ..self }
    }

    /// The name as it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn is_stdin(&self) -> bool {
        matches!(self.origin, Origin::Stdin)
    }

    /// The regular file that it reads.
    pub(crate) fn identity(&self) -> Option<Identity> {
        match &self.origin {
            Origin::File(path) => Identity::at(path),
            Origin::Stdin => Identity::of(&StandardStream::Input.metadata().ok()?),
            Origin::Bytes(_) => None,
            Origin::BoxedReader(_, identity) => identity.clone(),
        }
    }

    /// The path by which it could be replaced. None for a reader, a pipe, a device or an open descriptor.
    pub(crate) fn replaceable_path(&self) -> Option<&Path> {
        let Origin::File(path) = &self.origin else { return None };
        let is_stream =
            standard_stream(path).is_some() || OutputTarget::find(path).is_ok_and(|target| target.is_stream());
        (!is_stream).then_some(path)
    }

    /// The extension in lower case; that before `.gz` if there is one.
    pub(crate) fn extension(&self) -> Option<String> {
        let path = Path::new(&self.name);
        let unpacked = if is_gzip_name(path) { Path::new(path.file_stem()?) } else { path };
        Some(unpacked.extension()?.to_str()?.to_ascii_lowercase())
    }

    /// Opens the input and finds its encoding. `encoding` is the label that the user gave.
    pub(crate) fn open(self, encoding: Option<&str>) -> Result<OpenInput<'a>> {
        let Self { name, origin, is_unpacked, longest_mapped, progress } = self;
        let stated = encoding.map(Charset::by_label).transpose().map_err(|error| Error::job(error.marked_text()))?;
        let doing = format!("cannot read {}", printable(&name));
        let from_file = |opened: io::Result<Blocking>| -> Result<(_, BoxedReader)> {
            let file = opened.map_err(|cause| Error::system(&doing, cause))?;
            Ok((InputView::of_file(&name, &file.0, longest_mapped), Box::new(ShrinkCheck::new(file, &doing))))
        };
        let (view, inner) = match origin {
            Origin::File(path) => from_file(File::open(path).map(Blocking))?,
            Origin::Stdin => from_file(StandardStream::Input.open())?,
            Origin::Bytes(bytes) => {
                (Some(InputView::of_bytes(&name, bytes.clone())), Box::new(Cursor::new(bytes)) as _)
            }
            Origin::BoxedReader(reader, _) => (None, reader),
        };
        let raw = StoredBytes { inner: Some(inner), doing: doing.clone(), progress };
        let is_packed = is_gzip_name(Path::new(&name)) && !is_unpacked;
        let mut rest: BoxedReader = if is_packed { Box::new(GzipReader::new(raw)) } else { Box::new(raw) };

        let mut head = Vec::new();
        match rest.by_ref().take(BLOCK as u64).read_to_end(&mut head).map_err(|cause| Error::from_io(doing, cause)) {
            Err(error) if error.kind() != ErrorKind::Data => return Err(error),
            // A fault of the gzip data comes again once the text before it has been read.
            _ => {}
        }
        let encoding = TextEncoding::detect(&head, stated)
            .map_err(|error| error.at(Place { file: name.clone(), line: 1, column: 1 }))?;
        head.drain(..encoding.bom().len());
        let bytes = Cursor::new(head).chain(rest);
        let reader: BoxedReader =
            if encoding.is_utf8() { Box::new(bytes) } else { Box::new(DecodingReader::new(bytes, encoding.charset)) };
        let view = view.filter(|_| !is_packed && encoding.is_utf8()).map(|view| view.after(encoding.bom().len()));
        Ok(OpenInput { name, reader, encoding, view })
    }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Input").field(&self.name).finish()
    }
}

/// The bytes as they are stored. Reads are never interrupted, and their faults name the input.
struct StoredBytes<'a> {
    /// None after the end, which closes a file early and does not ask a terminal twice.
    inner: Option<BoxedReader<'a>>,
    doing: String,
    progress: Option<ReadListener<'a>>,
}

impl Read for StoredBytes<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(inner) = &mut self.inner
            && !buffer.is_empty()
        {
            match inner.read(buffer) {
                Ok(0) => self.inner = None,
                Ok(count) => {
                    if let Some(progress) = &self.progress {
                        progress(count as u64);
                    }
                    return Ok(count);
                }
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                Err(cause) => return Err(failed(&self.doing, cause)),
            }
        }
        Ok(0)
    }
}
