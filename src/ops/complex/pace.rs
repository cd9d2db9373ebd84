//! Reports the progress of a tight loop, and lets it be cancelled.

use crate::error::Result;
use crate::monitor::{Monitor, Phase};

/// This many steps take a few milliseconds at most.
const STEPS_PER_REPORT: usize = 1 << 15;

pub(super) struct Pace<'a> {
    monitor: &'a Monitor,
    unreported: usize,
}

impl<'a> Pace<'a> {
    pub fn new(monitor: &'a Monitor) -> Self {
        Self { monitor, unreported: 0 }
    }

    #[inline(always)]
    pub fn advance(&mut self, steps: usize) -> Result<()> {
        self.unreported += steps;
        if self.unreported < STEPS_PER_REPORT {
            return Ok(());
        }
        self.monitor.advance(Phase::Linking, std::mem::take(&mut self.unreported))
    }
}
