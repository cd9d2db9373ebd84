//! Shares out memory and cores.

mod limits;

use std::sync::LazyLock;

use crate::job::Plan;
use crate::machine::useful_threads;
use crate::order::store::Allowance;

/// Past the first size a batch loses more to the cache than it saves in merging. The second is still worth a thread's
/// turn.
const LARGEST_BATCH: usize = 1 << 20;
const SMALLEST_BATCH: usize = 128 << 10;

/// A worker holds at most about this many times the size of a batch.
const BATCHES_PER_WORKER: usize = 12;
/// And this much for each transaction and key.
const BYTES_PER_PATH: usize = 2 << 10;

/// The allocator reserves 64 MiB of addresses for each thread, and reading, merging and compressing each have their own.
/// Under a limit on addresses, all those must leave room for the budget.
const ADDRESSES_PER_THREAD: u64 = 400 << 20;

// Asking the system takes longer than sorting a small file, so many runs ask once.
static ALLOWED_MEMORY: LazyLock<Option<u64>> = LazyLock::new(limits::allowed_memory);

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
        let threads = resources.threads.unwrap_or_else(useful_threads);
        let affordable = limits::address_limit().and_then(|bytes| usize::try_from(bytes / ADDRESSES_PER_THREAD).ok());
        let threads = threads.min(affordable.unwrap_or(usize::MAX)).max(1);
        // Workers live on the allowance above the budget: a quarter of it, and 32 MiB. Merging takes the rest of that.
        let for_workers = budget / 16 + (8 << 20);
        let for_paths = BYTES_PER_PATH * plan.transactions.iter().map(|own| 1 + own.keys.len()).sum::<usize>();
        let for_batches = (for_workers / threads).saturating_sub(for_paths);
        let batch_size = (for_batches / BATCHES_PER_WORKER).clamp(SMALLEST_BATCH, LARGEST_BATCH);
        let threads = threads.min(for_workers / (BATCHES_PER_WORKER * batch_size + for_paths)).max(1);
        let allowance = Allowance {
            budget,
            page_size: (budget / 256).clamp(16 << 10, 1 << 20),
            max_records: resources.max_records.and_then(|most| usize::try_from(most).ok()).unwrap_or(usize::MAX),
            fan_in: resources.max_temp_files.unwrap_or(usize::MAX),
            compress: resources.compress_temp.unwrap_or(false),
            folder: resources.temp_dir.clone(),
            threads,
            // The links of a Complex Sort may need several times the size of their input.
            view_memory: budget / if plan.complex.is_some() { 6 } else { 2 },
        };
        Self { allowance, threads, batch_size: plan.batch_size.unwrap_or(batch_size) }
    }
}
