//! New content that waits beside its target, and leaves no trace unless it takes that place.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard};

use super::folder_of;
use crate::machine::lock;

/// The hidden files of this process. A signal runs no destructor, so [`halt`] must be able to find them.
static HIDDEN: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// Held for reading while a name appears in a folder, and for writing by [`halt`].
static NAMING: RwLock<()> = RwLock::new(());

/// Allows its holder to give files names. [`halt`] waits until it is dropped.
pub(super) struct NamingPermit(#[allow(dead_code, reason = "held for its lock")] RwLockReadGuard<'static, ()>);

impl NamingPermit {
    pub fn acquire() -> Self {
        Self(NAMING.read().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Removes every hidden file, and keeps all threads from naming a file for as long as the result lives.
pub(super) fn halt() -> impl Sized {
    let exclusive = NAMING.write().unwrap_or_else(PoisonError::into_inner);
    std::mem::take(&mut *lock(&HIDDEN)).iter().for_each(|path| drop(fs::remove_file(path)));
    exclusive
}

pub(super) struct Draft {
    pub target: PathBuf,
    content: DraftFile,
}

enum DraftFile {
    /// Not even a kill leaves this behind, but it holds a descriptor.
    #[cfg(target_os = "linux")]
    Unnamed(File),
    Hidden(HiddenFile),
}

impl Draft {
    /// An empty draft, and the file through which to write it.
    pub fn create(target: &Path, mode: u32, may_hold_descriptor: bool) -> io::Result<(File, Self)> {
        #[cfg(target_os = "linux")]
        if may_hold_descriptor && let Some(file) = unnamed_file(folder_of(target), mode) {
            return Ok((file.try_clone()?, Self { target: target.to_owned(), content: DraftFile::Unnamed(file) }));
        }
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
        #[cfg(not(target_os = "linux"))]
        let _ = (mode, may_hold_descriptor);
        options.write(true).create_new(true);
        let (file, hidden) = HiddenFile::beside(target, &NamingPermit::acquire(), |path| options.open(path))?;
        Ok((file, Self { target: target.to_owned(), content: DraftFile::Hidden(hidden) }))
    }

    /// Gives the draft a hidden name if it has none. That can fail for lack of space, which a rename hardly does.
    #[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
    pub fn into_hidden(self, permit: &NamingPermit) -> io::Result<HiddenFile> {
        match self.content {
            #[cfg(target_os = "linux")]
            DraftFile::Unnamed(file) => {
                use rustix::fs::{AtFlags, CWD, linkat};
                let link = |path: &Path| Ok(linkat(CWD, link_to(&file), CWD, path, AtFlags::SYMLINK_FOLLOW)?);
                HiddenFile::beside(&self.target, permit, link).map(|((), hidden)| hidden)
            }
            DraftFile::Hidden(hidden) => Ok(hidden),
        }
    }
}

/// None where the file system has no such files, or where they could not be named later for lack of `/proc`.
#[cfg(target_os = "linux")]
fn unnamed_file(folder: &Path, mode: u32) -> Option<File> {
    use rustix::fs::{Mode, OFlags, open};
    let file = File::from(open(folder, OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC, Mode::from(mode)).ok()?);
    link_to(&file).exists().then_some(file)
}

#[cfg(target_os = "linux")]
fn link_to(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file)).into()
}

/// A file that is removed when this is dropped, unless it has been renamed.
pub(super) struct HiddenFile(PathBuf);

impl HiddenFile {
    fn beside<T>(
        target: &Path,
        _permit: &NamingPermit,
        create: impl FnMut(&Path) -> io::Result<T>,
    ) -> io::Result<(T, Self)> {
        let (created, path) = tempfile::Builder::new()
            .prefix(".nestsort-")
            .disable_cleanup(true)
            .make_in(folder_of(target), create)?
            .into_parts();
        lock(&HIDDEN).insert(path.to_path_buf());
        Ok((created, Self(path.to_path_buf())))
    }

    pub fn rename(self, target: &Path, _permit: &NamingPermit) -> io::Result<()> {
        fs::rename(&self.0, target)?;
        lock(&HIDDEN).remove(&self.0);
        Ok(())
    }
}

impl Drop for HiddenFile {
    fn drop(&mut self) {
        let mut hidden = lock(&HIDDEN);
        if hidden.remove(&self.0) {
            // This runs on the way out of another failure, which is the one to report.
            let _ = fs::remove_file(&self.0);
        }
    }
}
