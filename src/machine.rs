//! Small tools for threads, vectors and the cache.

use std::ops::Range;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread;

use wide::u8x16;

pub(crate) const CACHE_LINE: usize = 64;

/// How many stretches [`prefetch_all`] should be given.
pub(crate) const BURST: usize = 64;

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

/// Asks for scattered stretches of bytes.
///
/// A prefetch holds up all that follows it until its address is translated. Only in a loop as tight as this do many
/// translations overlap, which makes it three times as fast as fetching ahead during other work.
#[inline(always)]
pub(crate) fn prefetch_all(stretches: &[&[u8]]) {
    /// The processor fetches the rest of a longer stretch by itself.
    const LONGEST: usize = 1024;
    stretches.iter().for_each(|bytes| prefetch(bytes, 0));
    for bytes in stretches {
        let last = bytes.len().min(LONGEST).saturating_sub(1);
        // Most rows take two or three lines, and a loop would often guess wrong.
        [last.min(CACHE_LINE), last].into_iter().for_each(|at| prefetch(bytes, at));
        (2..last.div_ceil(CACHE_LINE)).for_each(|line| prefetch(bytes, line * CACHE_LINE));
    }
}

/// Calls `work` as compiled for AVX2 and BMI2, if the processor has them. Only what is inlined into it gains, so mark the
/// closure `#[inline(always)]`.
#[inline(always)]
pub(crate) fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::is_x86_feature_detected as has;

        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn call<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        if has!("avx2") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt") {
            #[allow(unsafe_code)]
            // SAFETY: the processor has every feature that `call` is compiled for.
            return unsafe { call(work) };
        }
    }
    work()
}

/// A bit for each of 32 bytes in which `test` sets the high bit.
#[inline(always)]
pub(crate) fn find_in_32(bytes: &[u8; 32], test: impl Fn(u8x16) -> u8x16) -> u32 {
    let halves = bytes.as_chunks().0;
    test(u8x16::from_array(halves[0])).to_bitmask() | test(u8x16::from_array(halves[1])).to_bitmask() << 16
}

/// Appends a `part` of `bytes` that is often short. A copy of a fixed length needs no call.
#[inline(always)]
pub(crate) fn append_part(bytes: &[u8], part: Range<usize>, out: &mut Vec<u8>) {
    match bytes[part.start..].first_chunk::<32>() {
        Some(padded) if part.len() <= padded.len() => {
            let end = out.len() + part.len();
            out.extend_from_slice(padded);
            out.truncate(end);
        }
        _ => out.extend_from_slice(&bytes[part]),
    }
}

/// A panic on another thread reaches the caller through that thread's scope, so poison adds nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Calls `work` on up to `threads` threads. If the system refuses one, the others must do its share.
///
/// With more than one, the caller only waits. The allocator would put its buffers next to what it has made for all to
/// read, such as the program, and each write to one would take the cache line from the others.
pub(crate) fn on_threads(threads: usize, work: impl Fn() + Sync) {
    thread::scope(|scope| {
        let wanted = if threads > 1 { threads } else { 0 };
        if (0..wanted).filter(|_| thread::Builder::new().spawn_scoped(scope, &work).is_ok()).count() == 0 {
            work();
        }
    });
}

/// One for each core, up to 16: one thread puts the batches together, and cannot keep more busy.
pub(crate) fn useful_threads() -> usize {
    // Asking the system takes longer than sorting a small file, so many runs ask once.
    static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    (*CORES).min(16)
}
