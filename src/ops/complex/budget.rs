//! Keeps a sorter within the budget once the input has been read.

use crate::error::Result;
use crate::order::store::Store;
use crate::order::{Item, Sorter};

/// Part of the allowance above the budget, which workers no longer need. It saves a small budget a pass of merging.
const SPARE: usize = 6 << 20;

/// Adds an item to a sorter that shares the budget with `held_elsewhere` bytes. It gets a quarter in any case.
#[inline]
pub(super) fn push_within_budget(
    sorter: &mut Sorter<'_>,
    item: Item<'_>,
    held_elsewhere: usize,
    store: &Store,
) -> Result<()> {
    let before = sorter.held();
    sorter.push(item)?;
    let held = sorter.held();
    let guaranteed = store.allowance.budget / 4 + SPARE;
    if held > before.max(guaranteed) && !store.fits(held + held_elsewhere) { sorter.spill() } else { Ok(()) }
}
