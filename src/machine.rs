//! Small tools for threads and the cache.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread;

/// Asks for the cache line of `items[index]`, if there is such an item, without waiting for it.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    // SAFETY: every x86-64 processor has SSE, and a prefetch of any address neither faults nor reads.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(items.as_ptr().wrapping_add(index).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (items, index);
}

/// A panic on another thread reaches the caller through that thread's scope, so poison adds nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Calls `work` on up to `threads` threads, this one included. If the system refuses one, the others must do its share.
pub(crate) fn on_threads(threads: usize, work: impl Fn() + Sync) {
    thread::scope(|scope| {
        (1..threads).for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, &work)));
        work();
    });
}

/// One for each core, up to 16: one thread puts the batches together, and cannot keep more busy.
pub(crate) fn useful_threads() -> usize {
    // Asking the system takes longer than sorting a small file, so many runs ask once.
    static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    (*CORES).min(16)
}
