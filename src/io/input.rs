//! Inputs, and how they are opened as UTF-8 text.

use std::fmt;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use super::decode::{Decoded, Unpacked};
use super::{BLOCK, TextEncoding, encoding, failed, is_gzip_name};
use crate::error::text::printable;
use crate::{Error, ErrorKind, Place, Result};

type Reader<'a> = Box<dyn Read + Send + 'a>;
type Progress<'a> = Box<dyn Fn(u64) + Send + 'a>;

/// Something to read. Its name appears in messages, suggests the format, and means gzip if it ends in `.gz`.
pub struct Input<'a> {
    name: String,
    origin: Origin<'a>,
    progress: Option<Progress<'a>>,
}

enum Origin<'a> {
    File(PathBuf),
    Reader(Reader<'a>),
}

/// An open input.
pub(crate) struct Source<'a> {
    pub name: String,
    /// The text in UTF-8, without its byte order mark. Text that claims to be UTF-8 already is not checked.
    pub reader: Reader<'a>,
    pub encoding: TextEncoding,
}

impl<'a> Input<'a> {
    /// A file. It is opened only when its turn comes, so any number of inputs need one descriptor.
    pub fn file(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        Self { name: path.display().to_string(), origin: Origin::File(path.to_owned()), progress: None }
    }

    /// Any reader, which needs no buffer of its own.
    pub fn reader(name: impl Into<String>, reader: impl Read + Send + 'a) -> Self {
        Self { name: name.into(), origin: Origin::Reader(Box::new(reader)), progress: None }
    }

    /// Standard input.
    pub fn stdin() -> Self {
        Self::reader("<stdin>", io::stdin())
    }

    /// Tells `progress` the size of each read, before gzip or an encoding is undone.
    #[must_use]
    pub fn on_progress(mut self, progress: impl Fn(u64) + Send + 'a) -> Self {
        self.progress = Some(Box::new(progress));
        self
    }

    /// The name as it was given.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The extension in lower case; that before `.gz` if there is one.
    pub(crate) fn extension(&self) -> Option<String> {
        let path = Path::new(&self.name);
        let unpacked = if is_gzip_name(path) { Path::new(path.file_stem()?) } else { path };
        Some(unpacked.extension()?.to_str()?.to_ascii_lowercase())
    }

    /// Opens the input and finds its encoding. `encoding` is the label that the user gave.
    pub(crate) fn open(self, encoding: Option<&str>) -> Result<Source<'a>> {
        let Self { name, origin, progress } = self;
        let flag = encoding.map(encoding::by_label).transpose().map_err(Error::job)?;
        let doing = format!("cannot read {}", printable(&name));
        let inner = match origin {
            Origin::File(path) => Box::new(File::open(path).map_err(|cause| Error::system(&doing, cause))?),
            Origin::Reader(reader) => reader,
        };
        let raw = Raw { inner: Some(inner), doing: doing.clone(), progress };
        let mut rest: Reader =
            if is_gzip_name(Path::new(&name)) { Box::new(Unpacked::new(raw)) } else { Box::new(raw) };

        let mut head = Vec::new();
        match read_head(&mut rest, &mut head).map_err(|cause| Error::from_io(doing, cause)) {
            Err(error) if error.kind() != ErrorKind::Data => return Err(error),
            // A fault of the gzip data comes again once the text before it has been read.
            _ => {}
        }
        let encoding = TextEncoding::detect(&head, flag)
            .map_err(|reason| Error::data(reason).at(Place { file: name.clone(), line: 1, column: 1 }))?;
        head.drain(..encoding.bom().len());
        let bytes = Cursor::new(head).chain(rest);
        let reader: Reader =
            if encoding.is_utf8() { Box::new(bytes) } else { Box::new(Decoded::new(bytes, encoding.characters)) };
        Ok(Source { name, reader, encoding })
    }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Input").field(&self.name).finish()
    }
}

/// Reads as much as shows the encoding, and waits for no more than that.
fn read_head(reader: &mut impl Read, head: &mut Vec<u8>) -> io::Result<()> {
    let mut piece = [0; 256];
    while head.len() < BLOCK && TextEncoding::needs_more(head) {
        match reader.read(&mut piece)? {
            0 => break,
            count => head.extend_from_slice(&piece[..count]),
        }
    }
    Ok(())
}

/// The bytes as they are stored. Reads are never interrupted, and their faults name the input.
struct Raw<'a> {
    /// None after the end, which closes a file early and does not ask a terminal twice.
    inner: Option<Reader<'a>>,
    doing: String,
    progress: Option<Progress<'a>>,
}

impl Read for Raw<'_> {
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
