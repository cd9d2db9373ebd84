use std::fs::{self, File, Permissions};
use std::io::{Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::Path;

use tempfile::tempdir;

use crate::io::{Identity, Input, Outputs, Sink};
use crate::{Error, ErrorCode, ErrorKind};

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
    let mut writer = outputs.open(paths.iter().map(Sink::file), false).unwrap();
    writer.write_all(b"id\n1\n").unwrap();
    outputs.close(writer).unwrap();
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
                file.writer.divert(File::options().write(true).open("/dev/full").unwrap());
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

#[test]
fn a_failed_rename_names_what_was_replaced_and_spares_the_input() {
    let folder = tempdir().unwrap();
    let [input, report, errors] = ["input", "report", "errors"].map(|name| folder.path().join(name));
    fs::write(&input, "old").unwrap();
    let mut outputs = Outputs::new();
    outputs.guard_input(Identity::at(&input).unwrap());
    [&input, &report, &errors].into_iter().for_each(|path| stage(&mut outputs, path));
    fs::create_dir(&errors).unwrap();

    let error = outputs.commit().unwrap_err();
    let expected = format!("already replaced {}, but no more: cannot replace {}", report.display(), errors.display());
    assert!(error.message().starts_with(&expected), "{error}");
    assert_eq!(fs::read(&input).unwrap(), b"old");
    assert_eq!(names_in(folder.path()), ["errors", "input", "report"]);
}

#[test]
fn an_input_that_has_changed_in_any_way_stays() {
    let changes: [fn(&Path); 4] = [
        |path| File::options().append(true).open(path).unwrap().write_all(b"er").unwrap(),
        |path| File::open(path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap(),
        |path| {
            fs::copy(path, path.with_extension("x")).and_then(|_| fs::rename(path.with_extension("x"), path)).unwrap()
        },
        |path| fs::remove_file(path).unwrap(),
    ];
    for change in changes {
        let folder = tempdir().unwrap();
        let [input, other] = ["input", "other"].map(|name| folder.path().join(name));
        fs::write(&input, "old").unwrap();
        let mut outputs = Outputs::new();
        outputs.guard_input(Identity::at(&input).unwrap());
        [&other, &input].into_iter().for_each(|path| stage(&mut outputs, path));
        change(&input);
        let before = (names_in(folder.path()), fs::read(&input).ok());
        assert_eq!(outputs.commit().unwrap_err().code(), ErrorCode::InputChanged);
        assert_eq!((names_in(folder.path()), fs::read(&input).ok()), before);
    }
}

/// An access list as Linux stores it, from each entry's tag, rights and id.
#[cfg(target_os = "linux")]
fn access_list(entries: &[(u16, u16, u32)]) -> Vec<u8> {
    let entry = |(tag, rights, id): &(u16, u16, u32)| {
        [&tag.to_le_bytes()[..], &rights.to_le_bytes(), &id.to_le_bytes()].concat()
    };
    2_u32.to_le_bytes().into_iter().chain(entries.iter().flat_map(entry)).collect()
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_keeps_its_attributes_and_gains_none_from_its_folder() {
    use rustix::fs::{XattrFlags, getxattr, setxattr};
    let folder = tempdir().unwrap();
    let [listed, bare] = ["listed", "bare"].map(|name| folder.path().join(name));
    let for_user = |user| access_list(&[(1, 6, !0), (2, 4, user), (4, 0, !0), (0x10, 4, !0), (0x20, 0, !0)]);
    let set = |path: &Path, name: &str, value: &[u8]| setxattr(path, name, value, XattrFlags::empty());
    let get = |path: &Path, name: &str| {
        let mut value = [0; 256];
        getxattr(path, name, &mut value).ok().map(|length| value[..length].to_vec())
    };
    for path in [&listed, &bare] {
        fs::write(path, "old").unwrap();
        fs::set_permissions(path, Permissions::from_mode(0o640)).unwrap();
    }
    if set(&listed, "user.origin", b"bank").and(set(&listed, "system.posix_acl_access", &for_user(4321))).is_err() {
        return eprintln!("the temporary folder's file system has no attributes");
    }
    set(folder.path(), "system.posix_acl_default", &for_user(1234)).unwrap();
    [&listed, &bare].into_iter().for_each(|path| replace(path));

    assert_eq!(get(&listed, "system.posix_acl_access"), Some(for_user(4321)));
    assert_eq!(get(&listed, "user.origin").unwrap(), b"bank");
    assert_eq!(get(&bare, "system.posix_acl_access"), None);
    assert_eq!([mode(&listed), mode(&bare)], [0o640; 2]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_group_that_cannot_be_kept_passes_no_rights_on() {
    let list =
        |group, everyone| access_list(&[(1, 6, !0), (2, 6, 7), (4, group, !0), (0x10, 6, !0), (0x20, everyone, !0)]);
    for (group, everyone, shared) in [(6, 0, 0), (0, 4, 0), (6, 4, 4)] {
        let mut narrowed = list(group, everyone);
        crate::io::permissions::attributes::narrow_for_another_group(&mut narrowed);
        assert_eq!(narrowed, list(shared, shared));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_stream_that_does_not_block_is_waited_for() {
    use crate::io::stream::Blocking;
    let (reader, writer) = std::io::pipe().unwrap();
    let [mut reader, mut writer] = [std::os::fd::OwnedFd::from(reader), writer.into()].map(|end| {
        rustix::fs::fcntl_setfl(&end, rustix::fs::OFlags::NONBLOCK).unwrap();
        Blocking(end.into())
    });
    let writing = std::thread::spawn(move || writer.write_all(&vec![7; 4 << 20]));
    assert_eq!(std::io::copy(&mut reader, &mut std::io::sink()).unwrap(), 4 << 20);
    writing.join().unwrap().unwrap();
}

#[test]
fn gzip_depends_on_neither_threads_nor_writes() {
    use crate::io::gzip::GzipWriter;
    let noise =
        |n: u64| (n.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ (n * n)).wrapping_mul(0xbf58_476d_1ce4_e5b9).to_be_bytes();
    let rows = (0..80_000_u64).flat_map(|n| format!("{},row\n", n * 7919 % 10_007).into_bytes());
    let text: Vec<u8> = rows.chain((0..60_000).flat_map(noise)).collect();
    for length in [0, 1, 192 << 10, (192 << 10) + 1, text.len()] {
        let [alone, others @ ..] = [(1, usize::MAX), (2, 1000), (5, 70_001)].map(|(threads, write)| {
            let mut writer = GzipWriter::new(Vec::new(), threads);
            text[..length].chunks(write).try_for_each(|piece| writer.write_all(piece).and(writer.flush())).unwrap();
            writer.finish().unwrap()
        });
        assert!(others.iter().all(|other| *other == alone));
        let mut unpacked = Vec::new();
        flate2::read::GzDecoder::new(&*alone).read_to_end(&mut unpacked).unwrap();
        assert!(unpacked == text[..length]);
    }
}
