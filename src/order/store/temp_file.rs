//! The temporary file. It has no name, so nobody else can open it and a kill leaves nothing behind.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::Page;
use crate::error::text::printable;
use crate::error::{Error, Result};

/// Smaller holes are forgotten: remembering them would cost more memory than they save disk.
const SMALLEST_HOLE: u32 = 4096;

pub(super) struct TempFile {
    folder: PathBuf,
    compress: bool,
    /// Made on first use, so that a job that fits in memory needs no writable folder.
    file: Option<File>,
    end: u64,
    /// The length and offset of each freed stretch.
    holes: BTreeSet<(u32, u64)>,
    compressed: Vec<u8>,
}

impl TempFile {
    pub fn new(folder: Option<PathBuf>, compress: bool) -> Self {
        let folder = folder.unwrap_or_else(default_folder);
        Self { folder, compress, file: None, end: 0, holes: BTreeSet::new(), compressed: Vec::new() }
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<Page> {
        self.try_write(bytes).map_err(|cause| self.failure("write", cause))
    }

    pub fn read(&mut self, page: Page, into: &mut Vec<u8>) -> Result<()> {
        self.try_read(page, into).map_err(|cause| self.failure("read", cause))
    }

    pub fn release(&mut self, page: Page) {
        self.add_hole(page.stored, page.address);
    }

    fn try_write(&mut self, bytes: &[u8]) -> io::Result<Page> {
        let mut stored = bytes.len();
        if self.compress {
            self.compressed.resize(lz4_flex::block::get_maximum_output_size(bytes.len()), 0);
            stored = stored.min(lz4_flex::block::compress_into(bytes, &mut self.compressed).map_err(io::Error::other)?);
        }
        let address = self.allocate(stored as u32);
        let file = match &mut self.file {
            Some(file) => file,
            absent => absent.insert(tempfile::tempfile_in(&self.folder)?),
        };
        file.seek(SeekFrom::Start(address))?;
        file.write_all(if stored < bytes.len() { &self.compressed[..stored] } else { bytes })?;
        Ok(Page { address, length: bytes.len() as u32, stored: stored as u32 })
    }

    fn try_read(&mut self, page: Page, into: &mut Vec<u8>) -> io::Result<()> {
        let file = self.file.as_mut().ok_or(io::ErrorKind::NotFound)?;
        file.seek(SeekFrom::Start(page.address))?;
        into.reserve_exact(page.len().saturating_sub(into.len()));
        into.resize(page.len(), 0);
        if page.stored == page.length {
            return file.read_exact(into);
        }
        self.compressed.resize(page.stored as usize, 0);
        file.read_exact(&mut self.compressed)?;
        lz4_flex::block::decompress_into(&self.compressed, into).map_err(io::Error::other)?;
        Ok(())
    }

    /// The smallest hole that fits, or else the end of the file.
    fn allocate(&mut self, length: u32) -> u64 {
        let Some(&(size, address)) = self.holes.range((length, 0)..).next() else {
            self.end += u64::from(length);
            return self.end - u64::from(length);
        };
        self.holes.remove(&(size, address));
        self.add_hole(size - length, address + u64::from(length));
        address
    }

    fn add_hole(&mut self, length: u32, address: u64) {
        if length >= SMALLEST_HOLE {
            self.holes.insert((length, address));
        }
    }

    fn failure(&self, verb: &str, cause: io::Error) -> Error {
        let folder = printable(&self.folder.to_string_lossy());
        Error::system(
            format_args!("cannot {verb} temporary data in {folder} (--temp-dir chooses another folder)"),
            cause,
        )
    }
}

/// `/tmp` often lives in memory, where spilling would free nothing; `/var/tmp` is on disk by convention.
fn default_folder() -> PathBuf {
    let (system, on_disk) = (std::env::temp_dir(), Path::new("/var/tmp"));
    let is_volatile = ["/tmp", "/dev/shm", "/run"].iter().any(|folder| system.starts_with(folder));
    if is_volatile && on_disk.is_dir() { on_disk.to_owned() } else { system }
}
