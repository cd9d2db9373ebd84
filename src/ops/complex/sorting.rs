//! Sorts what arises after the input has been read: on all threads, and within the budget.

use super::column::Column;
use crate::error::Result;
use crate::monitor::Phase;
use crate::order::store::Store;
use crate::order::{Block, BlockBuilder, KeySorter, Merge, Sorter, in_order};

/// Part of the allowance above the budget, which workers no longer need. It saves a small budget a pass of merging.
const SPARE: usize = 6 << 20;

/// Spills a sorter that shares the budget with `held_elsewhere` bytes, if it must. It gets a quarter in any case.
#[inline]
pub(super) fn keep_to_budget(sorter: &mut Sorter<'_>, held_elsewhere: usize) -> Result<()> {
    let (held, store) = (sorter.held(), sorter.store());
    let guaranteed = store.allowance.budget / 4 + SPARE;
    store.note_held(held + held_elsewhere);
    if held > guaranteed && !store.fits(held + held_elsewhere) { sorter.spill() } else { Ok(()) }
}

/// One thread's buffers for making sorted blocks.
#[derive(Default)]
pub(super) struct BlockSorter {
    /// Of the next block's items, in their first order.
    pub keys: Column,
    order: KeySorter,
    builder: BlockBuilder,
}

impl BlockSorter {
    /// The block of the keys so far. `push` adds the item that has an index and a key.
    #[inline]
    pub fn finish(&mut self, mut push: impl FnMut(usize, &[u8], &mut BlockBuilder)) -> Block {
        let Self { keys, order, builder } = self;
        for index in order.sort(0..keys.len() as u32, keys.bytes(), |index| keys.range(index)) {
            push(index as usize, keys.get(index), builder);
        }
        keys.clear();
        builder.finish()
    }
}

/// Merges the blocks that `make` gives for the tasks. `consume` receives in order what else it gives.
///
/// With `held_elsewhere`, they are spilled as the budget demands.
pub(super) fn sort_in_blocks<'s, T, R: Send>(
    store: &'s Store,
    held_elsewhere: Option<usize>,
    tasks: impl Iterator<Item = Result<T>> + Send,
    make: impl Fn(T, &mut BlockSorter) -> Result<(Block, R)> + Sync,
    mut consume: impl FnMut(R) -> Result<()>,
) -> Result<Merge<'s>> {
    let mut sorter = Sorter::new(store);
    let make = |task, buffers: &mut BlockSorter, product: &mut Option<_>| {
        make(task, buffers).map(|made| *product = Some(made))
    };
    in_order(store.allowance.threads, tasks, make, |product| {
        let Some((block, rest)) = product.take() else { return Ok(()) };
        store.monitor.advance(Phase::Linking, block.items().size_hint().0)?;
        sorter.push_block(block, 0)?;
        held_elsewhere.map_or(Ok(()), |held| keep_to_budget(&mut sorter, held))?;
        consume(rest)
    })?;
    sorter.finish(1)
}
