//! How much memory the system allows this process.

use std::fs;
use std::path::Path;

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

/// The least of the machine's memory, that of every control group around this process, and its own limits.
pub(super) fn allowed_memory() -> Option<u64> {
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let limits = [group_limit(Path::new("/sys/fs/cgroup"), &groups), address_limit(), data_limit()];
    reported_limits().into_iter().flatten().chain(limits).flatten().filter(|&bytes| bytes > 0).min()
}

/// The memory of the machine, and of the process's control group wherever that is mounted.
fn reported_limits() -> Option<[Option<u64>; 2]> {
    let (mut system, own) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[own]),
        false,
        ProcessRefreshKind::nothing().without_tasks(),
    );
    let group = system.process(own).and_then(|process| process.cgroup_limits());
    Some([Some(system.total_memory()), group.map(|limits| limits.total_memory)])
}

/// The least limit on the `groups` of `/proc/self/cgroup` and on their parents.
///
/// sysinfo gives up at a group that has no memory controller of its own, and misses parents above the `mount`.
fn group_limit(mount: &Path, groups: &str) -> Option<u64> {
    let paths = groups.lines().filter_map(|line| match line.splitn(3, ':').collect::<Vec<_>>()[..] {
        [_, controllers, path] if controllers.split(',').any(|name| matches!(name, "" | "memory")) => Some(path),
        _ => None,
    });
    let read = |file| fs::read_to_string(file).unwrap_or_default();
    let limits =
        paths.chain([""]).flat_map(|path| Path::new(path.trim_start_matches('/')).ancestors()).flat_map(|group| {
            let version_2 = read(mount.join(group).join("memory.max"));
            let version_1 = read(mount.join("memory").join(group).join("memory.stat"));
            let inherited = version_1.lines().find_map(|line| line.strip_prefix("hierarchical_memory_limit "));
            [version_2.trim().parse().ok(), inherited.and_then(|bytes| bytes.parse().ok())]
        });
    // Version 1 spells "no limit" as a huge number.
    limits.flatten().filter(|&bytes: &u64| bytes < 1 << 62).min()
}

/// What `ulimit -v` sets.
pub(super) fn address_limit() -> Option<u64> {
    #[cfg(unix)]
    return rustix::process::getrlimit(rustix::process::Resource::As).current;
    #[cfg(not(unix))]
    None
}

/// What `ulimit -d` sets.
fn data_limit() -> Option<u64> {
    #[cfg(unix)]
    return rustix::process::getrlimit(rustix::process::Resource::Data).current;
    #[cfg(not(unix))]
    None
}

#[test]
fn a_limit_on_a_parent_group_counts() {
    let mount = tempfile::tempdir().unwrap();
    for (file, text) in [
        ("slice/memory.max", "300\n"),
        ("slice/service/memory.max", "max\n"),
        ("slice/service/task/cgroup.procs", ""),
        ("other/memory.max", "5\n"),
        ("memory/job/memory.stat", "rss 1\nhierarchical_memory_limit 200\n"),
        ("memory/memory.stat", "hierarchical_memory_limit 9223372036854771712\n"),
    ] {
        let path = mount.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    assert_eq!(group_limit(mount.path(), "0::/slice/service/task\n"), Some(300));
    assert_eq!(group_limit(mount.path(), "3:cpu:/other\n4:memory:/job/step\n0::/\n"), Some(200));
    assert_eq!(group_limit(mount.path(), "0::/\n"), None);
    assert_eq!(group_limit(&mount.path().join("slice"), ""), Some(300));
}
