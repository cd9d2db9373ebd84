//! Tells whether two names lead to one file, and whether that has changed.

use std::fs::Metadata;
use std::path::{Path, PathBuf};

/// Two names lead to one file if they share one of these.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Identity {
    /// Absolute and free of links.
    Path(PathBuf),
    #[cfg(unix)]
    Inode(u64, u64),
}

impl Identity {
    /// None for all but a regular file, as only that can lose its content.
    #[cfg(unix)]
    pub fn of(file: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        file.is_file().then(|| Self::Inode(file.dev(), file.ino()))
    }

    #[cfg(not(unix))]
    pub fn of(_file: &Metadata) -> Option<Self> {
        None
    }

    /// The identity of the regular file at `path`, if there is one.
    pub fn at(path: &Path) -> Option<Self> {
        let file = path.metadata().ok().filter(Metadata::is_file)?;
        Self::of(&file).or_else(|| path.canonicalize().ok().map(Self::Path))
    }
}

/// Whether `now` shows the file that `before` did, untouched.
pub(super) fn is_unchanged(before: &Metadata, now: &Metadata) -> bool {
    // A writer can put the time of modification back, but not that of the last change of status.
    #[cfg(unix)]
    let status_time = |file: &Metadata| {
        use std::os::unix::fs::MetadataExt;
        (file.ctime(), file.ctime_nsec())
    };
    #[cfg(not(unix))]
    let status_time = |file: &Metadata| file.created().ok();
    let state = |file: &Metadata| (Identity::of(file), file.len(), file.modified().ok(), status_time(file));
    state(before) == state(now)
}
