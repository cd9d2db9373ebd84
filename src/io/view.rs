//! The text of an input, where it can be read again at any offset.

use std::fs::File;
use std::ops::Range;
use std::sync::Arc;

#[cfg(target_os = "linux")]
use super::mapping::Mapping;

/// A caller's bytes, which a reader and a view share.
#[derive(Clone)]
pub(super) struct SharedBytes(Arc<dyn AsRef<[u8]> + Send + Sync>);

impl SharedBytes {
    pub fn new(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self(Arc::new(bytes))
    }
}

impl AsRef<[u8]> for SharedBytes {
    #[inline(always)]
    fn as_ref(&self) -> &[u8] {
        (*self.0).as_ref()
    }
}

/// A sort that has this need not keep a copy of each record. A file's text may differ from what was read before.
pub(crate) struct InputView {
    /// The input's.
    pub name: String,
    stored: Stored,
    /// How many of the stored bytes are before the text.
    skipped: usize,
}

enum Stored {
    Bytes(SharedBytes),
    #[cfg(target_os = "linux")]
    File(Mapping),
}

impl InputView {
    pub(super) fn of_bytes(name: &str, bytes: SharedBytes) -> Self {
        Self { name: name.to_owned(), stored: Stored::Bytes(bytes), skipped: 0 }
    }

    /// The rest of a regular file, if it is large enough to gain from a view, and no longer than `longest`.
    #[cfg(target_os = "linux")]
    pub(super) fn of_file(name: &str, mut file: &File, longest: usize) -> Option<Self> {
        const SHORTEST: u64 = 2 << 20;
        file.metadata().ok().filter(|own| own.is_file() && (SHORTEST..=longest as u64).contains(&own.len()))?;
        let skipped = std::io::Seek::stream_position(&mut file).ok()?.try_into().ok()?;
        Some(Self { name: name.to_owned(), stored: Stored::File(Mapping::new(file)?), skipped })
    }

    #[cfg(not(target_os = "linux"))]
    pub(super) fn of_file(_name: &str, _file: &File, _longest: usize) -> Option<Self> {
        None
    }

    /// The view without its first `length` bytes.
    pub(super) fn after(self, length: usize) -> Self {
        Self { skipped: self.skipped + length, ..self }
    }

    #[inline(always)]
    pub fn text(&self) -> &[u8] {
        let stored = match &self.stored {
            Stored::Bytes(bytes) => bytes.as_ref(),
            #[cfg(target_os = "linux")]
            Stored::File(mapping) => mapping,
        };
        stored.get(self.skipped..).unwrap_or_default()
    }

    /// The memory that reading `length` bytes of it adds to the process.
    pub fn memory_for(&self, length: usize) -> usize {
        if let Stored::Bytes(_) = self.stored { 0 } else { length }
    }

    /// Tells that this part of the text will be read.
    #[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
    pub fn prepare(&self, range: Range<usize>) {
        #[cfg(target_os = "linux")]
        if let Stored::File(mapping) = &self.stored {
            mapping.populate(self.skipped + range.start..self.skipped + range.end);
        }
    }
}
