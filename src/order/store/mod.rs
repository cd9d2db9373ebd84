//! Bytes that wait for their turn: in memory while the budget allows, else in one temporary file.

mod free_space;
mod kept;
mod reference;
mod rope;
mod slab;
mod temp_file;

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::in_order::most_products;
use crate::error::Result;
use crate::machine::lock;
use crate::monitor::{Monitor, Phase};
pub(crate) use kept::KeptBytes;
pub(crate) use reference::{Reference, Referrer, Views};
pub(crate) use rope::{Destination, Rope, RopeReader};
use slab::SlabPool;
pub(crate) use slab::Slabs;
pub(super) use temp_file::TempFile;

/// How much a [`Store`] may hold, and where the rest goes.
#[derive(Clone, Debug)]
pub(crate) struct Allowance {
    /// Bytes of memory for everything that waits.
    pub budget: usize,
    /// The size that pages are filled to.
    pub page_size: usize,
    /// A list that holds this many records in memory is spilled.
    pub max_records: usize,
    /// The most spilled runs that are merged at once.
    pub fan_in: usize,
    pub compress: bool,
    pub folder: Option<PathBuf>,
    /// How many threads merge and collect records.
    pub threads: usize,
    /// How much of the budget the views of files may take. They cannot be spilled.
    pub view_memory: usize,
}

/// The memory for merging that even the smallest budget gets.
const SMALLEST_MERGE_MEMORY: usize = 4 << 20;

const SMALLEST_OPEN_KEY_MEMORY: usize = 4 << 20;

impl Allowance {
    /// The memory, above the budget, for one page of each run that is merged. Tasks get about as much again.
    pub fn merge_memory(&self) -> usize {
        (self.budget / 16).max(SMALLEST_MERGE_MEMORY)
    }

    /// The most bytes that one task of a merge, or of the output, should cover.
    pub fn task_size(&self) -> usize {
        self.merge_memory() / (most_products(self.threads) + self.threads)
    }

    /// The memory, above the budget, for the keys of records that have begun and not ended. Those cannot be spilled.
    pub fn open_key_memory(&self) -> usize {
        self.budget / 16 + SMALLEST_OPEN_KEY_MEMORY
    }

    /// The weight that the pages of a run are filled to. Smaller pages let more runs be merged in one pass.
    pub(super) fn run_page_weight(&self) -> usize {
        (self.page_size / 2).max(self.page_size.min(16 << 10))
    }

    /// A megabyte in small pages on one thread, without other limits.
    #[cfg(test)]
    pub fn small() -> Self {
        let (max_records, fan_in, view_memory) = (usize::MAX, usize::MAX, 0);
        Self {
            budget: 1 << 20,
            page_size: 16 << 10,
            max_records,
            fan_in,
            compress: false,
            folder: None,
            threads: 1,
            view_memory,
        }
    }
}

/// A handle to stored bytes. It is plain data, so that a sorted record can refer to a large body without moving it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Page {
    /// An offset in the file, or an index among the resident pages.
    address: u64,
    length: u32,
    /// The bytes taken in the file: fewer than `length` if compressed, 0 for a resident page.
    stored: u32,
}

impl Page {
    pub const ENCODED_LENGTH: usize = 16;

    pub fn len(self) -> usize {
        self.length as usize
    }

    pub fn to_bytes(self) -> [u8; Self::ENCODED_LENGTH] {
        (u128::from(self.address) << 64 | u128::from(self.length) << 32 | u128::from(self.stored)).to_le_bytes()
    }

    pub fn from_bytes(bytes: [u8; Self::ENCODED_LENGTH]) -> Self {
        let packed = u128::from_le_bytes(bytes);
        Self { address: (packed >> 64) as u64, length: (packed >> 32) as u32, stored: packed as u32 }
    }
}

#[derive(Default)]
struct Resident {
    pages: Vec<Vec<u8>>,
    vacant: Vec<usize>,
    bytes: usize,
}

/// The pages of one run of the program.
pub(crate) struct Store {
    pub allowance: Allowance,
    pub monitor: Monitor,
    resident: Mutex<Resident>,
    pub(super) file: Arc<TempFile>,
    pub views: Arc<Views>,
    /// Memory that sorters and unfinished pages hold, as last reported.
    held_elsewhere: AtomicUsize,
    slabs: Arc<SlabPool>,
    /// The runs on disk that sorters keep a list of.
    pub(super) listed_runs: AtomicUsize,
    /// The ranges of keys that have begun to be written to disk.
    pub(super) started_ranges: AtomicUsize,
    spilled_runs: AtomicU64,
}

/// Freeing gigabytes takes the system longer than a cancelled run may take, so another thread waits for that.
impl Drop for Store {
    fn drop(&mut self) {
        if self.monitor.is_cancelled() {
            let file = std::mem::replace(&mut self.file, Arc::new(TempFile::new(None, false)));
            let remains = (
                file,
                std::mem::take(&mut self.views),
                std::mem::take(&mut self.slabs),
                std::mem::take(&mut self.resident),
            );
            drop(std::thread::Builder::new().spawn(move || drop(remains)));
        }
    }
}

impl Store {
    pub fn new(allowance: Allowance) -> Self {
        Self {
            file: Arc::new(TempFile::new(allowance.folder.clone(), allowance.compress)),
            allowance,
            monitor: Monitor::new(),
            resident: Mutex::default(),
            views: Arc::default(),
            held_elsewhere: AtomicUsize::new(0),
            slabs: Arc::default(),
            listed_runs: AtomicUsize::new(0),
            started_ranges: AtomicUsize::new(0),
            spilled_runs: AtomicU64::new(0),
        }
    }

    pub fn with_monitor(mut self, monitor: &Monitor) -> Self {
        (self.monitor, self.slabs) = (monitor.clone(), Arc::new(SlabPool::new(monitor)));
        self
    }

    /// Whether the pages, and the memory that is held outside the store, are within the budget.
    pub fn fits(&self, held_elsewhere: usize) -> bool {
        Some(lock(&self.resident).bytes) <= self.room_beside(held_elsewhere)
    }

    /// Notes the memory that is held outside the store, so that new pages leave room for it.
    pub fn note_held(&self, held_elsewhere: usize) {
        self.held_elsewhere.store(held_elsewhere, Relaxed);
        self.trim_slabs(lock(&self.resident).bytes);
    }

    /// Empty slabs may have what all else, with `in_pages` bytes in pages, leaves of the budget.
    fn trim_slabs(&self, in_pages: usize) {
        self.slabs.trim(self.room_beside(self.held_elsewhere.load(Relaxed).saturating_add(in_pages)).unwrap_or(0));
    }

    /// What that memory leaves of the budget, unless it is over.
    fn room_beside(&self, held_elsewhere: usize) -> Option<usize> {
        self.allowance.budget.checked_sub(held_elsewhere.saturating_add(self.slabs.idle() + self.views.held()))
    }

    /// Takes the content of `bytes`, which must not be empty, as a page.
    ///
    /// Pages get at most half the budget, so that they never squeeze the sorters into tiny runs.
    pub fn put(&self, bytes: &mut Vec<u8>) -> Result<Page> {
        let mut resident = lock(&self.resident);
        let (total, budget) = (resident.bytes + bytes.len(), self.allowance.budget);
        if total > budget / 2 || Some(total) > self.room_beside(self.held_elsewhere.load(Relaxed)) {
            drop(resident);
            return self.put_on_disk(bytes);
        }
        resident.bytes = total;
        self.trim_slabs(total);
        let index = resident.vacant.pop().unwrap_or_else(|| {
            resident.pages.push(Vec::new());
            resident.pages.len() - 1
        });
        let page = Page { address: index as u64, length: bytes.len() as u32, stored: 0 };
        bytes.shrink_to_fit();
        resident.pages[index] = std::mem::take(bytes);
        Ok(page)
    }

    /// As [`Self::put`], for bytes that must leave memory.
    pub fn put_on_disk(&self, bytes: &mut Vec<u8>) -> Result<Page> {
        self.monitor.advance(Phase::Merging, bytes.len())?;
        let page = self.file.write(bytes, &[bytes.len()])?[0];
        bytes.clear();
        Ok(page)
    }

    /// Replaces the content of `into` with the page's, and keeps the page.
    pub fn read(&self, page: Page, into: &mut Vec<u8>) -> Result<()> {
        if page.stored > 0 {
            return self.file.read(page, into);
        }
        into.clone_from(&lock(&self.resident).pages[page.address as usize]);
        Ok(())
    }

    /// Replaces the content of `into` with the page's, and frees the page.
    pub fn take(&self, page: Page, into: &mut Vec<u8>) -> Result<()> {
        if page.stored > 0 {
            self.read(page, into)?;
        }
        if let Some(bytes) = self.release(page) {
            *into = bytes;
        }
        Ok(())
    }

    /// Frees a page, and returns its bytes if they were in memory.
    pub fn release(&self, page: Page) -> Option<Vec<u8>> {
        if page.stored > 0 {
            self.file.release(page);
            return None;
        }
        let mut resident = lock(&self.resident);
        resident.bytes -= page.len();
        resident.vacant.push(page.address as usize);
        Some(std::mem::take(&mut resident.pages[page.address as usize]))
    }

    pub fn count_spilled_run(&self) {
        self.spilled_runs.fetch_add(1, Relaxed);
    }

    pub fn spilled_runs(&self) -> u64 {
        self.spilled_runs.load(Relaxed)
    }
}
