//! What an output's name leads to, and how that is replaced in one step.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use tempfile::TempPath;

/// As many symbolic links as Linux follows.
const MOST_LINKS: usize = 40;

/// The longest file name to which atomic-write-file can add its prefix and suffix.
const LONGEST_NAME: usize = 247;

/// The place that an output goes to.
pub(super) struct Target {
    /// Absolute and free of links, but for one that stands for an open descriptor.
    path: PathBuf,
    old: Option<Metadata>,
}

/// Two targets are one file if they share any of these.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) enum Identity {
    Path(PathBuf),
    #[cfg(unix)]
    Inode(u64, u64),
}

/// New content that has not yet taken its target's place. Dropping it leaves no trace.
pub(super) enum Draft {
    /// Has no name where the system allows that, so that not even a kill leaves it behind. Holds two descriptors.
    Open(AtomicWriteFile),
    /// A hidden file beside the target. Holds no descriptor.
    Named { draft: TempPath, target: PathBuf },
}

impl Target {
    pub fn find(name: &Path) -> io::Result<Self> {
        let old = match fs::metadata(name) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => None,
            found => Some(found?),
        };
        if old.as_ref().is_some_and(Metadata::is_dir) || name.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::Error::new(ErrorKind::IsADirectory, "it is a folder; name a file in it"));
        }
        Ok(Self { path: follow_links(name)?, old })
    }

    pub fn identities(&self) -> Vec<Identity> {
        let path = Identity::Path(self.path.clone());
        #[cfg(unix)]
        if let Some(old) = &self.old {
            use std::os::unix::fs::{FileTypeExt, MetadataExt};
            if old.file_type().is_char_device() {
                return Vec::new();
            } else if old.is_file() {
                return vec![path, Identity::Inode(old.dev(), old.ino())];
            }
        }
        vec![path]
    }

    /// The file to write to, and the draft that it is, unless the target is a pipe or a device.
    pub fn open(self, spare_descriptors: bool) -> io::Result<(File, Option<Draft>)> {
        if is_descriptor(&self.path) || self.old.as_ref().is_some_and(|old| !old.is_file()) {
            return Ok((open_stream(&self.path)?, None));
        }
        if self.old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
        }
        // A rename asks only the folder for permission. Opening the file to ask would wake those who watch it.
        #[cfg(unix)]
        if self.old.is_some() {
            rustix::fs::access(&self.path, rustix::fs::Access::WRITE_OK)?;
        }
        let is_long = self.path.file_name().is_some_and(|name| name.len() > LONGEST_NAME);
        let (file, draft) = if spare_descriptors && !is_long { self.open_draft()? } else { self.named_draft()? };
        if let Some(old) = &self.old {
            inherit(&file, old)?;
        }
        Ok((file, Some(draft)))
    }

    /// A draft is private until it has the old file's owner; a new file leaves its mode to the umask.
    #[cfg(unix)]
    fn first_mode(&self) -> u32 {
        if self.old.is_some() { 0o600 } else { 0o666 }
    }

    fn open_draft(&self) -> io::Result<(File, Draft)> {
        let mut options = AtomicWriteFile::options();
        #[cfg(unix)]
        {
            use atomic_write_file::unix::OpenOptionsExt as _;
            use std::os::unix::fs::OpenOptionsExt as _;
            options.mode(self.first_mode()).preserve_mode(false).preserve_owner(false);
        }
        let draft = options.open(&self.path)?;
        Ok((draft.as_file().try_clone()?, Draft::Open(draft)))
    }

    fn named_draft(&self) -> io::Result<(File, Draft)> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(self.first_mode()));
        let (file, draft) = builder.prefix(".nestsort-").tempfile_in(folder_of(&self.path))?.into_parts();
        Ok((file, Draft::Named { draft, target: self.path.clone() }))
    }
}

impl Draft {
    pub fn replace_target(self) -> io::Result<()> {
        match self {
            Self::Open(draft) => draft.commit(),
            Self::Named { draft, target } => {
                draft.persist(&target)?;
                if cfg!(unix) { File::open(folder_of(&target))?.sync_all() } else { Ok(()) }
            }
        }
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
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

/// Whether `path` is where `/dev/stdout` and its like lead. A file behind it is open elsewhere, and must stay.
fn is_descriptor(path: &Path) -> bool {
    let folder = folder_of(path);
    folder == Path::new("/dev/fd") || (folder.starts_with("/proc") && folder.ends_with("fd"))
}

fn open_stream(path: &Path) -> io::Result<File> {
    // Opening these anew would lose their position in a file, and fails for a socket.
    #[cfg(unix)]
    if let Ok(descriptors) = Path::new("/dev/fd").canonicalize() {
        use std::os::fd::AsFd;
        if path == descriptors.join("1") {
            return Ok(io::stdout().as_fd().try_clone_to_owned()?.into());
        } else if path == descriptors.join("2") {
            return Ok(io::stderr().as_fd().try_clone_to_owned()?.into());
        }
    }
    File::options().append(true).open(path)
}

/// Gives `file` the owner, group and permissions of the file that it replaces, as far as the user may.
#[cfg(unix)]
fn inherit(file: &File, old: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
    let mut mode = old.mode() & 0o7777;
    if fchown(file, Some(old.uid()), None).is_err() {
        mode &= !0o4000;
    }
    if fchown(file, None, Some(old.gid())).is_err() {
        // What the old group was allowed must not pass to another, which gets what everyone has.
        mode = (mode & !0o2070) | ((mode & 0o007) << 3);
    }
    // File systems that have one mode for all files refuse to set it.
    if file.metadata()?.mode() & 0o7777 == mode {
        Ok(())
    } else {
        file.set_permissions(PermissionsExt::from_mode(mode))
    }
}

#[cfg(not(unix))]
fn inherit(file: &File, old: &Metadata) -> io::Result<()> {
    file.set_permissions(old.permissions())
}
