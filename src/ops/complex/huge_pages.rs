//! Large arrays in huge pages. Following shuffled links is mostly waiting for address translation otherwise.

/// An array shorter than this would waste much of its last huge page.
pub(super) const SMALLEST: usize = 4 << 20;

/// An empty array with room for `count` items.
pub(super) fn with_capacity<T>(count: usize) -> Vec<T> {
    let mut items = Vec::with_capacity(count);
    advise(&mut items);
    items
}

/// Zeros are not written, so the threads that fill the array share the work of mapping it.
pub(super) fn zeroed<T: Clone + Default>(count: usize) -> Vec<T> {
    let mut items = vec![T::default(); count];
    advise(&mut items);
    items
}

/// Asks for huge pages under the array's room. A system without them uses small ones.
pub(super) fn advise<T>(items: &mut Vec<T>) {
    let length = items.capacity() * size_of::<T>();
    if length < SMALLEST {
        return;
    }
    #[cfg(target_os = "linux")]
    #[allow(unsafe_code)]
    {
        // Advice for less than the whole allocation would split its mapping, which then could not grow in place.
        let start = items.as_mut_ptr().cast::<u8>();
        let before = start.addr() % rustix::param::page_size();
        // SAFETY: every page of the range is mapped, and this advice changes neither contents nor access.
        let _ = unsafe {
            rustix::mm::madvise(start.wrapping_sub(before).cast(), before + length, rustix::mm::Advice::LinuxHugepage)
        };
    }
}
