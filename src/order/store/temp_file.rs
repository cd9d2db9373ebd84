//! The temporary file. It has no name, so nobody else can open it and a kill leaves nothing behind.
//!
//! Any number of threads read and write it at once. They share only the list of its free space.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use lz4_flex::block::{compress_into, decompress_into, get_maximum_output_size};

use super::Page;
use super::free_space::FreeSpace;
use crate::error::text::printable;
use crate::error::{Error, Result};
use crate::machine::lock;

pub(crate) struct TempFile {
    /// The folder that the job names.
    folder: Option<PathBuf>,
    compress: bool,
    /// With its folder. Made on first use, so that a job that fits in memory needs no writable folder.
    file: OnceLock<Result<(File, PathBuf)>>,
    free: Mutex<FreeSpace>,
}

impl TempFile {
    pub fn new(folder: Option<PathBuf>, compress: bool) -> Self {
        Self { folder, compress, file: OnceLock::new(), free: Mutex::default() }
    }

    /// Writes `bytes` as pages that end at `ends`, in one call to the system. No page may be empty.
    pub fn write(&self, bytes: &[u8], ends: &[usize]) -> Result<Vec<Page>> {
        let (file, folder) = self.open()?;
        self.write_pages(file, bytes, ends).map_err(|cause| failure("write", folder, cause))
    }

    /// Replaces the content of `into` with the page's.
    pub fn read(&self, page: Page, into: &mut Vec<u8>) -> Result<()> {
        let (file, folder) = self.open()?;
        read_page(file, page, into).map_err(|cause| failure("read", folder, cause))
    }

    /// Reads a page for the last time.
    pub fn take(&self, page: Page) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.read(page, &mut bytes)?;
        self.release(page);
        Ok(bytes)
    }

    pub fn release(&self, page: Page) {
        lock(&self.free).release(page.address, page.stored.into());
    }

    fn open(&self) -> Result<&(File, PathBuf)> {
        let create = || match &self.folder {
            Some(folder) => create_in(folder),
            None => create_by_default(&std::env::temp_dir(), Path::new("/var/tmp")),
        };
        self.file.get_or_init(create).as_ref().map_err(Clone::clone)
    }

    fn write_pages(&self, file: &File, bytes: &[u8], ends: &[usize]) -> io::Result<Vec<Page>> {
        let (mut pages, mut packed) = (Vec::with_capacity(ends.len()), Vec::new());
        let (mut start, mut total) = (0, 0);
        for &end in ends {
            let plain = &bytes[std::mem::replace(&mut start, end)..end];
            let stored = if self.compress { append_packed(plain, &mut packed)? } else { plain.len() };
            pages.push(Page { address: total, length: plain.len() as u32, stored: stored as u32 });
            total += stored as u64;
        }
        let address = lock(&self.free).allocate(total);
        write_at(file, if self.compress { &packed } else { bytes }, address)?;
        pages.iter_mut().for_each(|page| page.address += address);
        Ok(pages)
    }
}

/// Appends `plain`, compressed if that makes it shorter, and returns its length there.
fn append_packed(plain: &[u8], packed: &mut Vec<u8>) -> io::Result<usize> {
    let start = packed.len();
    packed.resize(start + get_maximum_output_size(plain.len()), 0);
    let length = compress_into(plain, &mut packed[start..]).map_err(io::Error::other)?.min(plain.len());
    packed.truncate(start + length);
    if length == plain.len() {
        packed[start..].copy_from_slice(plain);
    }
    Ok(length)
}

fn read_page(file: &File, page: Page, into: &mut Vec<u8>) -> io::Result<()> {
    into.reserve_exact(page.len().saturating_sub(into.len()));
    into.resize(page.len(), 0);
    if page.stored == page.length {
        return read_at(file, into, page.address);
    }
    let mut packed = vec![0; page.stored as usize];
    read_at(file, &mut packed, page.address)?;
    decompress_into(&packed, into).map(drop).map_err(io::Error::other)
}

#[cfg(unix)]
fn read_at(file: &File, into: &mut [u8], address: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, into, address)
}

#[cfg(unix)]
fn write_at(file: &File, bytes: &[u8], address: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::write_all_at(file, bytes, address)
}

/// Windows reads a file in full unless it ends, so a short read is a failure.
#[cfg(windows)]
fn read_at(file: &File, into: &mut [u8], address: u64) -> io::Result<()> {
    let count = std::os::windows::fs::FileExt::seek_read(file, into, address)?;
    if count == into.len() { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}

#[cfg(windows)]
fn write_at(file: &File, bytes: &[u8], address: u64) -> io::Result<()> {
    let count = std::os::windows::fs::FileExt::seek_write(file, bytes, address)?;
    if count == bytes.len() { Ok(()) } else { Err(io::ErrorKind::WriteZero.into()) }
}

fn create_in(folder: &Path) -> Result<(File, PathBuf)> {
    let file = tempfile::tempfile_in(folder).map_err(|cause| failure("write", folder, cause))?;
    Ok((file, folder.to_owned()))
}

/// The `system`'s folder often lives in memory, where spilling would free nothing. Then it is the second choice.
fn create_by_default(system: &Path, on_disk: &Path) -> Result<(File, PathBuf)> {
    let is_volatile = ["/tmp", "/dev/shm", "/run"].iter().any(|folder| system.starts_with(folder));
    if is_volatile { create_in(on_disk).or_else(|_| create_in(system)) } else { create_in(system) }
}

fn failure(verb: &str, folder: &Path, cause: io::Error) -> Error {
    let folder = printable(&folder.to_string_lossy());
    Error::system(format_args!("cannot {verb} temporary data in {folder}"), cause)
        .with_hint("choose another folder with ⟦temp-dir⟧")
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_folder_in_memory_is_used_only_if_the_one_on_disk_cannot_be() {
        let (volatile, usable) = (Path::new("/tmp"), tempfile::tempdir().unwrap());
        let chosen = |on_disk: &Path| create_by_default(volatile, on_disk).unwrap().1;
        assert_eq!(chosen(usable.path()), usable.path());
        assert_eq!(chosen(&usable.path().join("unusable")), volatile);
    }
}
