//! Gives new content the owner, permissions and extended attributes of the file that it replaces.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;

/// Keeps all that the user may set. Where the group cannot be kept, nobody gains by that.
#[cfg(unix)]
pub(super) fn inherit(draft: &File, old_path: &Path, old: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
    let mut mode = old.mode() & 0o7777;
    if fchown(draft, Some(old.uid()), None).is_err() {
        mode &= !0o4000;
    }
    let keeps_group = fchown(draft, None, Some(old.gid())).is_ok();
    if !keeps_group {
        // The members of the two groups change places with everyone else, so both get what both had.
        let shared = mode & (mode >> 3) & 0o7;
        mode = (mode & 0o5700) | (shared << 3) | shared;
    }
    #[cfg(target_os = "linux")]
    if attributes::copy(old_path, draft, keeps_group)? {
        mode = (mode & 0o7000) | (draft.metadata()?.mode() & 0o777);
    }
    #[cfg(not(target_os = "linux"))]
    let _ = old_path;
    // File systems that have one mode for all files refuse to set it.
    if draft.metadata()?.mode() & 0o7777 == mode {
        Ok(())
    } else {
        draft.set_permissions(PermissionsExt::from_mode(mode))
    }
}

#[cfg(not(unix))]
pub(super) fn inherit(draft: &File, _old_path: &Path, old: &Metadata) -> io::Result<()> {
    draft.set_permissions(old.permissions())
}

#[cfg(target_os = "linux")]
pub(super) mod attributes {
    use std::fs::File;
    use std::io;
    use std::path::Path;

    use rustix::buffer::spare_capacity;
    use rustix::fs::{XattrFlags, fremovexattr, fsetxattr, getxattr, listxattr};
    use rustix::io::Errno;

    pub const ACCESS_LIST: &[u8] = b"system.posix_acl_access";

    /// These vouch for the old content, and would be false of the new.
    const OF_THE_CONTENT: [&[u8]; 3] = [b"security.ima", b"security.evm", b"security.capability"];

    /// Linux allows no longer value, and no longer list of names.
    const LONGEST: usize = 64 << 10;

    /// Copies all attributes, and tells whether an access list was among them. Such a list sets the mode too.
    pub fn copy(old: &Path, draft: &File, keeps_group: bool) -> io::Result<bool> {
        let mut names = Vec::with_capacity(LONGEST);
        match listxattr(old, spare_capacity(&mut names)) {
            Err(Errno::NOTSUP | Errno::NOSYS) => return Ok(false),
            listed => listed?,
        };
        let mut names: Vec<_> = names.split(|&byte| byte == 0).filter(|name| !name.is_empty()).collect();
        names.retain(|name| !OF_THE_CONTENT.contains(name));
        // The list comes last, as it may take away the right to set the others.
        names.sort_by_key(|name| *name == ACCESS_LIST);
        for &name in &names {
            let mut value = Vec::with_capacity(LONGEST);
            let copied = getxattr(old, name, spare_capacity(&mut value)).and_then(|_| {
                if name == ACCESS_LIST && !keeps_group {
                    narrow_for_another_group(&mut value);
                }
                fsetxattr(draft, name, &value, XattrFlags::empty())
            });
            match copied {
                // The system labels files by its own policy, and may allow no other label.
                Err(Errno::PERM | Errno::ACCESS | Errno::NOTSUP) if name.starts_with(b"security.") => {}
                Err(cause) => return Err(failure("keep", name, cause)),
                Ok(()) => {}
            }
        }
        if names.contains(&ACCESS_LIST) {
            return Ok(true);
        }
        // The draft was born with its folder's default list.
        match fremovexattr(draft, ACCESS_LIST) {
            Err(cause) if rustix::fs::fgetxattr(draft, ACCESS_LIST, &mut [0u8; 0]).is_ok() => {
                Err(failure("remove", ACCESS_LIST, cause))
            }
            _ => Ok(false),
        }
    }

    fn failure(verb: &str, name: &[u8], cause: Errno) -> io::Error {
        let cause = io::Error::from(cause);
        io::Error::new(cause.kind(), format!("cannot {verb} its attribute {}: {cause}", String::from_utf8_lossy(name)))
    }

    /// Leaves the file's group and everyone else only the rights that all groups and everyone had.
    ///
    /// After four bytes of version, each entry is a tag (2 bytes), rights (2) and an id (4), all little-endian.
    pub fn narrow_for_another_group(list: &mut [u8]) {
        const OWN_GROUP: u8 = 0x04;
        const EVERYONE: u8 = 0x20;
        let (entries, _) = list.get_mut(4..).unwrap_or_default().as_chunks_mut::<8>();
        let shared = entries.iter().filter(|entry| entry[0] >= OWN_GROUP).fold(0o7, |shared, entry| shared & entry[2]);
        for entry in entries.iter_mut().filter(|entry| matches!(entry[0], OWN_GROUP | EVERYONE)) {
            entry[2] = shared;
        }
    }
}
