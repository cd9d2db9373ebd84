use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::order::Body;
use crate::order::BodyKind;
use crate::order::store::Allowance;

fn keys() -> impl Strategy<Value = Vec<Vec<u8>>> {
    let key = (prop_oneof![Just(0), Just(11), Just(40)], prop::collection::vec(prop_oneof![Just(1), Just(255)], 0..6));
    prop::collection::vec(key.prop_map(|(shared, rest)| [vec![7; shared], rest, vec![0]].concat()), 0..120)
}

/// Checks that `sorter` gives `keys` as a stable sort does. Each is its own body.
fn assert_sorts(sorter: Sorter<'_>, keys: &[Vec<u8>], sharers: usize) {
    let mut expected: Vec<_> = keys.iter().zip(0..).collect();
    expected.sort();
    let (mut merge, mut before) = (sorter.finish(sharers).unwrap(), None);
    for (key, ordinal) in expected {
        let (item, repeats) = merge.next().unwrap().unwrap();
        assert_eq!((item.key, item.ordinal, repeats), (&key[..], ordinal, before.replace(key) == Some(key)));
        assert_eq!(item.body.stored(), (&key[..], BodyKind::Bytes));
    }
    assert!(merge.next().unwrap().is_none() && merge.next().unwrap().is_none());
}

fn sorter_of<'s>(keys: &[Vec<u8>], store: &'s Store) -> Sorter<'s> {
    let mut sorter = Sorter::new(store);
    for (ordinal, key) in (0..).zip(keys) {
        sorter.push(Item { key, ordinal, body: Body::Bytes(key) }).unwrap();
    }
    sorter
}

/// Gives `keys` to a sorter in sorted blocks, and spills after every `spill_after` of them.
fn sorter_of_blocks<'s>(keys: &[Vec<u8>], store: &'s Store, length: usize, spill_after: usize) -> Sorter<'s> {
    let (mut sorter, mut block) = (Sorter::new(store), BlockBuilder::default());
    for (number, keys) in keys.chunks(length).enumerate() {
        let mut sorted: Vec<_> = keys.iter().zip(0..).collect();
        sorted.sort();
        sorted.into_iter().for_each(|(key, ordinal)| block.push_item(Item { key, ordinal, body: Body::Bytes(key) }));
        sorter.push_block(block.finish(), (number * length) as u64).unwrap();
        if (number + 1) % spill_after == 0 {
            sorter.spill().unwrap();
        }
    }
    sorter
}

fn numbered(count: u32, key: impl Fn(u32) -> u32) -> Vec<Vec<u8>> {
    (0..count).map(|index| key(index).to_be_bytes().to_vec()).collect()
}

#[test]
fn keys_may_differ_only_after_half_a_megabyte() {
    let store = Store::new(Allowance { max_records: 1, compress: true, threads: 2, ..Allowance::small() });
    let keys = [3, 1, 2, 1].map(|last| [vec![7; 1 << 19], vec![last]].concat());
    assert_sorts(sorter_of(&keys, &store), &keys, 1);
}

#[test]
fn long_lists_of_any_shape_are_merged_on_several_threads() {
    let shapes: [fn(u32) -> u32; 5] =
        [|index| index, |index| !index, |_| 7, |index| index % 3, |index| index.wrapping_mul(0x9E37_79B9) >> 14];
    for (shape, spill_after) in shapes.into_iter().flat_map(|shape| [(shape, 3), (shape, usize::MAX)]) {
        let (store, keys) = (Store::new(Allowance { threads: 4, ..Allowance::small() }), numbered(30_000, shape));
        assert_sorts(sorter_of_blocks(&keys, &store, 1500, spill_after), &keys, 1);
    }
}

#[test]
fn a_block_is_spilled_in_runs_of_max_records() {
    let (store, keys) =
        (Store::new(Allowance { max_records: 10, ..Allowance::small() }), numbered(2005, |key| key % 7));
    assert_sorts(sorter_of_blocks(&keys, &store, 2000, usize::MAX), &keys, 1);
    assert_eq!(store.spilled_runs(), 200);
}

#[test]
fn the_list_of_runs_does_not_grow_with_the_input() {
    let store = Store::new(Allowance { max_records: 1, fan_in: 3, ..Allowance::small() });
    let keys = numbered(6000, |key| key % 11);
    let sorter = sorter_of(&keys, &store);
    assert!(sorter.spilled.len() <= MOST_LISTED_RUNS + 20, "{} runs", sorter.spilled.len());
    assert_sorts(sorter, &keys, 1);
}

#[test]
fn stretches_hold_only_what_can_be_written_as_it_lies() {
    let store = Store::new(Allowance::small());
    let mut sorter = Sorter::new(&store);
    for (ordinal, (key, body)) in (0..).zip([(b"a", b"1"), (b"b", b"2"), (b"b", b"3"), (b"c", b"4"), (b"d", b"5")]) {
        sorter
            .push(Item {
                key,
                ordinal,
                body: Body::from_stored(body, if key == b"d" { BodyKind::Pages } else { BodyKind::Bytes }),
            })
            .unwrap();
    }
    let mut merge = sorter.finish(1).unwrap();
    merge.expect_separator(b", ");
    let mut stretch =
        |separator, most, is_unique| merge.next_stretch(separator, most, is_unique).unwrap().text.to_vec();
    assert_eq!(stretch(b";", 9, false), b"");
    assert_eq!(stretch(b", ", 1, false), b", 1");
    assert_eq!(stretch(b", ", 9, true), b", 2");
    assert_eq!(stretch(b", ", 9, true), b"");
    assert_eq!(stretch(b", ", 9, false), b", 3, 4");
    assert_eq!(merge.next().unwrap().unwrap().0.body.stored(), (&b"5"[..], BodyKind::Pages));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// Many sharers make the last merge's ranges tiny.
    #[test]
    fn items_come_out_as_a_stable_sort_gives_them(
        keys in keys(), max_records in 1..150usize, fan_in in 2..9usize, page_size in 1..900usize, compress: bool,
        sharers in prop_oneof![Just(1), 500..9000usize],
    ) {
        let store = Store::new(Allowance { page_size, max_records, fan_in, compress, ..Allowance::small() });
        assert_sorts(sorter_of(&keys, &store), &keys, sharers);
        prop_assert_eq!(store.spilled_runs() as usize, keys.len() / max_records);
    }
}
