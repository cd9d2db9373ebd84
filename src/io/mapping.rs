//! A file that is mapped into memory, and that may shrink without ending the process.
//!
//! Reading a mapped page that its file no longer has raises `SIGBUS`. The handler here puts zeros in the place of the
//! whole mapping, so the read goes on. Whoever reads a mapping must therefore check what it has read.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::mem::{transmute, zeroed};
use std::ops::{Deref, Range};
use std::ptr::{null, null_mut};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use libc::{SIGBUS, sigaction, siginfo_t};
use memmap2::{Advice, Mmap};
use rustix::mm::{MapFlags, ProtFlags, mmap_anonymous};

/// Every page is a multiple of this.
const UNIT: usize = 4096;
const LENGTH_BITS: u32 = 28;

/// The first unit of each mapping above its number of units, or 0. A handler can read one word without a lock.
static MAPPINGS: [AtomicU64; 256] = [const { AtomicU64::new(0) }; 256];
static EARLIER_ACTION: OnceLock<sigaction> = OnceLock::new();

pub(super) struct Mapping {
    memory: Mmap,
    entry: &'static AtomicU64,
}

impl Mapping {
    /// None if the system cannot map the file, or if its shrinking could not be survived.
    pub fn new(file: &File) -> Option<Self> {
        handles_bus_errors().then_some(())?;
        // SAFETY: the file may change under the mapping. Its bytes are only copied, hashed or counted into line numbers,
        // and no offset is taken from them. Pages that it loses are replaced by the handler.
        let memory = unsafe { Mmap::map(file) }.ok()?;
        let (first, units) = ((memory.as_ptr().addr() / UNIT) as u64, memory.len().div_ceil(UNIT) as u64);
        let packed = first.checked_mul(1 << LENGTH_BITS).filter(|_| units >> LENGTH_BITS == 0)? | units;
        let entry = MAPPINGS.iter().find(|entry| entry.compare_exchange(0, packed, SeqCst, SeqCst).is_ok())?;
        Some(Self { memory, entry })
    }

    /// Maps the pages of `range` in one call, where reading them would take a fault for every few.
    pub fn populate(&self, range: Range<usize>) {
        let _ = self.memory.advise_range(Advice::PopulateRead, range.start, range.len());
    }
}

impl Deref for Mapping {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &self.memory
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        self.entry.store(0, SeqCst);
    }
}

/// Installs the handler once. Tells whether it is still in place, and whether this thread can get the signal.
fn handles_bus_errors() -> bool {
    let handler = on_bus_error as *const () as libc::sighandler_t;
    // SAFETY: zeros are a valid value of both structures, and each pointer is null or leads to one of them.
    unsafe {
        let (mut current, mut blocked): (sigaction, _) = (zeroed(), zeroed());
        EARLIER_ACTION.get_or_init(|| {
            let flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            sigaction(SIGBUS, &sigaction { sa_sigaction: handler, sa_flags: flags, ..current }, &mut current);
            current
        });
        sigaction(SIGBUS, null(), &mut current);
        libc::pthread_sigmask(libc::SIG_BLOCK, null(), &mut blocked);
        current.sa_sigaction == handler && libc::sigismember(&blocked, SIGBUS) == 0
    }
}

extern "C" fn on_bus_error(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: the system passes a valid `info`. Only atomic loads and system calls follow, which a handler may make.
    // What is replaced is a mapping of this module that is being read, so it is not freed meanwhile. The earlier
    // action's flags say which of the two signatures its handler has.
    unsafe {
        let (is_fault, address) = ((*info).si_code > 0, (*info).si_addr());
        let unpack =
            |packed: u64| [packed >> LENGTH_BITS, packed % (1 << LENGTH_BITS)].map(|units| units as usize * UNIT);
        let mut mappings = MAPPINGS.iter().map(|entry| unpack(entry.load(SeqCst)));
        if let Some([start, length]) =
            mappings.find(|&[start, length]| is_fault && address.addr().wrapping_sub(start) < length)
            && mmap_anonymous(address.with_addr(start), length, ProtFlags::READ, MapFlags::PRIVATE | MapFlags::FIXED)
                .is_ok()
        {
            return;
        }
        // The signal is another's, and goes where it would have gone.
        let earlier = EARLIER_ACTION.get().copied().unwrap_or_else(|| zeroed());
        match earlier.sa_sigaction {
            libc::SIG_IGN if !is_fault => {}
            libc::SIG_IGN | libc::SIG_DFL => {
                sigaction(signal, &zeroed(), null_mut());
                libc::raise(signal);
            }
            handler if earlier.sa_flags & libc::SA_SIGINFO != 0 => {
                transmute::<usize, extern "C" fn(c_int, *mut siginfo_t, *mut c_void)>(handler)(signal, info, context)
            }
            handler => transmute::<usize, extern "C" fn(c_int)>(handler)(signal),
        }
    }
}
