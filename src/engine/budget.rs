//! Shares out memory and cores.

use std::sync::LazyLock;

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::job::Plan;
use crate::order::store::Allowance;

/// Past the first size a batch loses more to the cache than it saves in merging. The second is still worth a thread's
/// turn.
const LARGEST_BATCH: usize = 1 << 20;
const SMALLEST_BATCH: usize = 128 << 10;

/// A worker holds at most about this many times the size of a batch.
const BATCHES_PER_WORKER: usize = 12;

/// One thread puts the batches together, and cannot keep more workers busy.
const MOST_USEFUL_THREADS: usize = 16;

// Asking the system takes longer than sorting a small file, so many runs ask once.
static ALLOWED_MEMORY: LazyLock<Option<u64>> = LazyLock::new(allowed_memory);
static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

/// The budget where the system does not tell its memory.
const MODEST_BUDGET: u64 = 256 << 20;

pub(super) struct Shares {
    pub allowance: Allowance,
    pub threads: usize,
    pub batch_size: usize,
}

impl Shares {
    pub fn of(plan: &Plan) -> Self {
        let resources = &plan.resources;
        let budget =
            resources.memory.map(|size| size.0).or_else(|| Some((*ALLOWED_MEMORY)? / 4)).unwrap_or(MODEST_BUDGET);
        let budget = usize::try_from(budget).unwrap_or(usize::MAX);
        let threads = resources.threads.unwrap_or_else(|| MOST_USEFUL_THREADS.min(*CORES));
        // Workers live on the allowance above the budget: a quarter of it, and 32 MiB. Merging takes the rest of that.
        let for_workers = budget / 16 + (8 << 20);
        let batch_size = (for_workers / BATCHES_PER_WORKER / threads).clamp(SMALLEST_BATCH, LARGEST_BATCH);
        let threads = threads.min(for_workers / BATCHES_PER_WORKER / batch_size);
        let allowance = Allowance {
            budget,
            page_size: (budget / 256).clamp(16 << 10, 1 << 20),
            max_records: resources.max_records.and_then(|most| usize::try_from(most).ok()).unwrap_or(usize::MAX),
            fan_in: resources.max_temp_files.unwrap_or(usize::MAX),
            compress: resources.compress_temp.unwrap_or(false),
            folder: resources.temp_dir.clone(),
            threads,
        };
        Self { allowance, threads, batch_size: plan.batch_size.unwrap_or(batch_size) }
    }
}

/// The least of the machine's memory, the container's, and the limit on this process.
fn allowed_memory() -> Option<u64> {
    let (mut system, own) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[own]),
        false,
        ProcessRefreshKind::nothing().without_tasks(),
    );
    let container = system.process(own).and_then(|process| process.cgroup_limits()).map(|limits| limits.total_memory);
    [Some(system.total_memory()), container, process_limit()].into_iter().flatten().filter(|&bytes| bytes > 0).min()
}

#[cfg(unix)]
fn process_limit() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current).min()
}

#[cfg(not(unix))]
fn process_limit() -> Option<u64> {
    None
}
