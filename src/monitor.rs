//! Cancelling a run, and watching its progress.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

use serde::Serialize;

use crate::error::{Error, ErrorCode, Result};

/// A handle with which another thread cancels a run, or watches it. Clones are the same monitor.
///
/// [`Job::with_monitor`](crate::Job::with_monitor) attaches it. A run that waits in the caller's reader or writer ends
/// once that call returns.
///
/// ```
/// use nestsort::{ErrorCode, Job, Monitor};
///
/// let monitor = Monitor::new();
/// let job = Job::builder().by(".").build()?.with_monitor(&monitor);
/// nestsort::sort(&job, &b"[2, 1]"[..], Vec::new())?;
/// assert_eq!((monitor.progress().read, monitor.progress().written), (6, 6));
///
/// monitor.cancel();
/// let error = nestsort::sort(&job, &b"[2, 1]"[..], Vec::new()).unwrap_err();
/// assert_eq!(error.code(), ErrorCode::Cancelled);
/// # Ok::<(), nestsort::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Monitor(Arc<State>);

#[derive(Default)]
struct State {
    is_cancelled: AtomicBool,
    /// An index into [`PHASES`], as is each count's.
    phase: AtomicUsize,
    counts: [AtomicU64; PHASES.len()],
    listener: Option<Box<dyn Fn(Progress) + Send + Sync>>,
}

/// What a run is doing. The phases overlap, and any may come again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Phase {
    /// Reading an input, and sorting what has been read.
    Reading,
    /// Merging sorted records, or moving them to disk.
    Merging,
    /// Following the links of a Complex Sort.
    Linking,
    /// Writing the result.
    Writing,
}

const PHASES: [Phase; 4] = [Phase::Reading, Phase::Merging, Phase::Linking, Phase::Writing];

/// How far the runs of a [`Monitor`] have come. Text is counted in UTF-8, without gzip. No count ever falls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Progress {
    /// The phase that advanced last.
    pub phase: Phase,
    /// The bytes read.
    pub read: u64,
    /// The bytes merged or moved to disk, once for each pass.
    pub merged: u64,
    /// The links followed, once for each pass.
    pub linked: u64,
    /// The bytes written. A sort ends when this nears `read`.
    pub written: u64,
}

impl Monitor {
    /// A monitor whose [`progress`](Self::progress) is there to be asked for.
    pub fn new() -> Self {
        Self::default()
    }

    /// A monitor that also tells `listener` of each advance, on any of the run's threads.
    pub fn with_listener(listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self(Arc::new(State { listener: Some(Box::new(listener)), ..State::default() }))
    }

    /// Makes its runs fail with [`ErrorCode::Cancelled`]: those under way, and all later ones.
    pub fn cancel(&self) {
        self.0.is_cancelled.store(true, Relaxed);
    }

    /// How far its runs have come.
    pub fn progress(&self) -> Progress {
        let [read, merged, linked, written] = self.0.counts.each_ref().map(|count| count.load(Relaxed));
        Progress { phase: PHASES[self.0.phase.load(Relaxed)], read, merged, linked, written }
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.0.is_cancelled.load(Relaxed)
    }

    /// Counts work that was done, and fails if the run is cancelled. Every long loop calls this every few milliseconds.
    pub(crate) fn advance(&self, phase: Phase, amount: usize) -> Result<()> {
        self.0.phase.store(phase as usize, Relaxed);
        self.0.counts[phase as usize].fetch_add(amount as u64, Relaxed);
        if let Some(listener) = &self.0.listener {
            listener(self.progress());
        }
        if self.is_cancelled() {
            return Err(Error::new(ErrorCode::Cancelled, "the run was cancelled"));
        }
        Ok(())
    }
}

impl fmt::Debug for Monitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Monitor").field(&self.progress()).finish()
    }
}
