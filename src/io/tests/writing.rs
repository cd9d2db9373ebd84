use std::fs::{self, File, Permissions};
use std::io::{Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::Path;

use tempfile::tempdir;

use crate::io::{Input, Outputs, Tee};
use crate::{Error, ErrorKind};

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn stage(outputs: &mut Outputs, path: &Path) {
    let mut file = outputs.add(path).unwrap();
    file.write_all(b"new").unwrap();
    outputs.finish(file).unwrap();
}

fn replace(path: &Path) {
    let mut outputs = Outputs::new();
    stage(&mut outputs, path);
    outputs.commit().unwrap();
}

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().mode() & 0o7777
}

#[test]
fn every_file_gets_the_whole_result_at_the_commit() {
    let folder = tempdir().unwrap();
    let paths = ["a.csv", "b.csv.gz", &"n".repeat(255)].map(|name| folder.path().join(name));
    let mut outputs = Outputs::new();
    let mut files = paths.each_ref().map(|path| outputs.add(path).unwrap());
    Tee(&mut files).write_all(b"id\n1\n").unwrap();
    files.into_iter().for_each(|file| outputs.finish(file).unwrap());
    assert!(!paths.iter().any(|path| path.exists()));
    outputs.commit().unwrap();
    for path in &paths {
        let mut text = String::new();
        Input::file(path).open(None).unwrap().reader.read_to_string(&mut text).unwrap();
        assert_eq!(text, "id\n1\n");
    }
    assert_eq!(names_in(folder.path()).len(), 3);
}

#[test]
fn many_files_change_together_or_not_at_all_and_stay_private() {
    let folder = tempdir().unwrap();
    let paths: Vec<_> = (0..40).map(|index| folder.path().join(index.to_string())).collect();
    for path in &paths {
        fs::write(path, "old").unwrap();
        fs::set_permissions(path, Permissions::from_mode(0o640)).unwrap();
    }
    for expected in ["old", "new"] {
        let mut outputs = Outputs::new();
        paths.iter().for_each(|path| stage(&mut outputs, path));
        assert!(names_in(folder.path()).iter().all(|name| mode(&folder.path().join(name)) == 0o640));
        if expected == "new" {
            outputs.commit().unwrap()
        } else {
            drop(outputs)
        }
        assert_eq!(names_in(folder.path()).len(), paths.len());
        assert!(paths.iter().all(|path| fs::read_to_string(path).unwrap() == expected && mode(path) == 0o640));
    }
}

#[test]
fn a_file_that_is_not_finished_is_left_alone() {
    let folder = tempdir().unwrap();
    let mut outputs = Outputs::new();
    outputs.add(folder.path().join("a")).unwrap().write_all(b"new").unwrap();
    outputs.commit().unwrap();
    assert!(names_in(folder.path()).is_empty());
}

#[test]
fn links_and_owners_survive_and_a_new_file_is_like_any_other() {
    let folder = tempdir().unwrap();
    let [link, real, plain] = ["link", "real", "plain"].map(|name| folder.path().join(name));
    symlink("real", &link).unwrap();
    fs::write(&plain, "").unwrap();
    replace(&link);
    assert_eq!(mode(&real), mode(&plain));

    fs::write(&real, "old").unwrap();
    // Only an administrator can give a file away; for others the owner to keep is their own.
    _ = std::os::unix::fs::chown(&real, Some(4321), Some(4321));
    let owner = || fs::metadata(&real).map(|file| (file.uid(), file.gid())).unwrap();
    let before = owner();
    replace(&link);
    assert!(link.is_symlink());
    assert_eq!((fs::read_to_string(&real).unwrap().as_str(), owner()), ("new", before));
}

#[test]
fn two_names_for_one_file_are_refused() {
    let folder = tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::write(path("old"), "").unwrap();
    fs::hard_link(path("old"), path("hard")).unwrap();
    symlink("new", path("dangling")).unwrap();
    symlink(".", path("here")).unwrap();
    for (first, second) in [("new", "./new"), ("new", "dangling"), ("new", "here/new"), ("old", "hard")] {
        let mut outputs = Outputs::new();
        let _first = outputs.add(path(first)).unwrap();
        assert_eq!(outputs.add(path(second)).unwrap_err().kind(), ErrorKind::Job, "{second}");
    }
    let mut outputs = Outputs::new();
    (0..2).for_each(|_| stage(&mut outputs, Path::new("/dev/null")));
    outputs.commit().unwrap();
}

#[test]
fn a_target_that_cannot_be_written_is_refused_at_once() {
    let folder = tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::write(path("locked"), "").unwrap();
    fs::set_permissions(path("locked"), Permissions::from_mode(0o444)).unwrap();
    symlink("loop", path("loop")).unwrap();
    let cases =
        [("locked", "read-only"), (".", "folder"), ("new/", "folder"), ("no/x", "not exist"), ("loop", "links")];
    for (name, says) in cases {
        let error = Outputs::new().add(path(name)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::System);
        assert!(error.message().contains(name) && error.message().contains(says), "{error}");
    }
}

#[test]
fn a_named_pipe_is_written_directly() {
    let folder = tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    std::thread::scope(|scope| {
        scope.spawn(|| replace(&pipe));
        assert_eq!(fs::read(&pipe).unwrap(), b"new");
    });
    assert!(!pipe.is_file());
}

#[test]
fn a_file_behind_a_descriptor_is_added_to() {
    let mut log = tempfile::NamedTempFile::new().unwrap();
    log.write_all(b"old ").unwrap();
    replace(Path::new(&format!("/dev/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&log))));
    assert_eq!(fs::read(log.path()).unwrap(), b"old new");
}

#[test]
#[cfg(target_os = "linux")]
fn a_disk_that_fills_at_any_write_changes_nothing() {
    const WRITES: usize = 6;
    let piece: Vec<u8> = (0..10_000u32).flat_map(|n| n.wrapping_mul(0x9e37_79b9).to_le_bytes()).collect();
    for (name, full_from) in ["b", "b.gz"].into_iter().flat_map(|name| (0..=WRITES).map(move |from| (name, from))) {
        let folder = tempdir().unwrap();
        let path = folder.path().join(name);
        fs::write(&path, "old").unwrap();
        let mut outputs = Outputs::new();
        stage(&mut outputs, &folder.path().join("a"));
        let mut file = outputs.add(&path).unwrap();
        let written = (0..=WRITES).try_for_each(|index| {
            if index == full_from {
                file.divert(File::options().write(true).open("/dev/full").unwrap());
            }
            file.write_all(&piece)
        });
        assert_eq!(names_in(folder.path()), [name], "a kill at this point would leave litter");
        let finished = outputs.finish(file).unwrap_err();
        let error = written.map_or_else(|cause| Error::from_io("writing", cause), |()| finished);
        assert_eq!(error.io_kind(), Some(std::io::ErrorKind::StorageFull));
        assert!(error.message().starts_with(&format!("cannot write {}", path.display())), "{error}");
        drop(outputs);
        assert_eq!((names_in(folder.path()), fs::read(&path).unwrap()), (vec![name.to_owned()], b"old".to_vec()));
    }
}
