//! What an output's name leads to, and whether that can be replaced.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::draft::Draft;
use super::identity::Identity;
use super::permissions::inherit;
use super::stream::StandardStream;
use super::{folder_of, writing};
use crate::{Error, Result};

/// As many symbolic links as Linux follows.
const MOST_LINKS: usize = 40;

/// The place that an output goes to.
pub(super) struct OutputTarget {
    /// Absolute and free of links, but for one that stands for an open descriptor.
    path: PathBuf,
    pub old: Option<Metadata>,
}

impl OutputTarget {
    pub fn find(name: &Path) -> io::Result<Self> {
        let old = match fs::metadata(name) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => None,
            found => Some(found?),
        };
        if old.as_ref().is_some_and(Metadata::is_dir) || name.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::Error::new(ErrorKind::IsADirectory, "it is a folder"));
        }
        Ok(Self { path: follow_links(name)?, old })
    }

    /// A terminal or `/dev/null` has none, as it can take several outputs.
    pub fn identities(&self) -> Vec<Identity> {
        #[cfg(unix)]
        if self.old.as_ref().is_some_and(|old| std::os::unix::fs::FileTypeExt::is_char_device(&old.file_type())) {
            return Vec::new();
        }
        [Some(Identity::Path(self.path.clone())), self.old.as_ref().and_then(Identity::of)]
            .into_iter()
            .flatten()
            .collect()
    }

    /// Whether it is a pipe, a device, or a file that is open elsewhere. These are written directly.
    pub fn is_stream(&self) -> bool {
        is_descriptor(&self.path) || self.old.as_ref().is_some_and(|old| !old.is_file())
    }

    /// The file to write to, and the draft that it is, unless the target is a stream. `name` is for messages.
    pub fn open(&self, name: &str, may_hold_descriptor: bool) -> Result<(File, Option<Draft>)> {
        let cannot_write = |cause| Error::system(writing(name), cause);
        // The link that stands for a descriptor has that descriptor's permissions.
        let own = if is_descriptor(&self.path) { self.path.symlink_metadata().ok() } else { self.old.clone() };
        if own.is_some_and(|file| file.permissions().readonly()) {
            return Err(cannot_write(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only")));
        }
        if self.is_stream() {
            return Ok((File::options().append(true).open(&self.path).map_err(cannot_write)?, None));
        }
        if is_mount_point(&self.path) {
            let cause = io::Error::new(ErrorKind::ResourceBusy, "a file that is mounted on its own cannot be replaced");
            return Err(cannot_write(cause).with_hint("mount its folder instead, or write to another file"));
        }
        self.draft(may_hold_descriptor).map(|(file, draft)| (file, Some(draft))).map_err(cannot_write)
    }

    fn draft(&self, may_hold_descriptor: bool) -> io::Result<(File, Draft)> {
        // A new file leaves its mode to the umask and the folder.
        let Some(old) = &self.old else { return Draft::create(&self.path, 0o666, may_hold_descriptor) };
        // A rename asks only the folder for permission. Opening the file to ask would wake those who watch it.
        #[cfg(unix)]
        rustix::fs::access(&self.path, rustix::fs::Access::WRITE_OK)?;
        // The draft is private until it has the old file's owner.
        let (file, draft) = Draft::create(&self.path, 0o600, may_hold_descriptor)?;
        inherit(&file, &self.path, old)?;
        Ok((file, draft))
    }
}

/// The standard stream that `name` leads to, perhaps through links.
pub(super) fn standard_stream(name: &Path) -> Option<StandardStream> {
    StandardStream::named(name).or_else(|| {
        let path = name.is_symlink().then(|| follow_links(name).ok())??;
        let descriptors = Path::new("/dev/fd");
        StandardStream::named(&descriptors.join(path.strip_prefix(descriptors.canonicalize().ok()?).ok()?))
    })
}

/// Unlike `canonicalize`, this also follows a link to a file that does not exist yet.
fn follow_links(name: &Path) -> io::Result<PathBuf> {
    let mut path = name.to_owned();
    for _ in 0..=MOST_LINKS {
        let folder = folder_of(&path).canonicalize().map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => io::Error::new(ErrorKind::NotFound, "its folder does not exist"),
            _ => cause,
        })?;
        path = folder.join(path.file_name().ok_or_else(|| io::Error::other("it is not the name of a file"))?);
        if is_descriptor(&path) || !path.is_symlink() {
            return Ok(path);
        }
        path = folder.join(path.read_link()?);
    }
    Err(io::Error::other("it leads through too many symbolic links"))
}

/// Whether `path` is where `/dev/fd/3` and its like lead.
fn is_descriptor(path: &Path) -> bool {
    let folder = folder_of(path);
    folder == Path::new("/dev/fd") || (folder.starts_with("/proc") && folder.ends_with("fd"))
}

#[cfg(target_os = "linux")]
fn is_mount_point(path: &Path) -> bool {
    use rustix::fs::{AtFlags, CWD, StatxAttributes, StatxFlags, statx};
    statx(CWD, path, AtFlags::empty(), StatxFlags::empty())
        .is_ok_and(|file| file.stx_attributes.contains(StatxAttributes::MOUNT_ROOT))
}

#[cfg(not(target_os = "linux"))]
fn is_mount_point(_path: &Path) -> bool {
    false
}
