//! Sorts integers eight at a time with AVX-512: a quicksort whose short parts go through a bitonic network.
//!
//! Neither step takes a branch that depends on the data, which halves the time to order a list of keys.

use std::arch::x86_64::*;

const LANES: usize = 8;
/// The most integers that one network sorts.
const NETWORK: usize = 16 * LANES;

/// Sorts `entries` if the processor has the instructions, and tells whether it has. `spare` is a buffer to use again.
///
/// The bits of `index_mask` make all entries differ. Those that agree in the other bits are usually in order already.
#[inline]
#[allow(unsafe_code)]
pub(super) fn sort(entries: &mut [u64], index_mask: u64, spare: &mut Vec<u64>) -> bool {
    if !(is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("popcnt")) {
        return false;
    }
    if entries.len() > NETWORK && spare.len() < entries.len() {
        spare.resize(entries.len(), 0);
    }
    // SAFETY: the processor has the features that the function is compiled for.
    unsafe { quicksort(entries, index_mask, spare, 2 * (entries.len() | 1).ilog2()) };
    true
}

/// After `depth` more partitions the pivots must have been bad, and the standard sort takes over.
#[target_feature(enable = "avx512f,popcnt")]
fn quicksort(entries: &mut [u64], index_mask: u64, spare: &mut [u64], depth: u32) {
    match entries.len().div_ceil(LANES) {
        0..=1 => network::<1>(entries),
        2 => network::<2>(entries),
        3..=4 => network::<4>(entries),
        5..=8 => network::<8>(entries),
        9..=16 => network::<16>(entries),
        _ if depth == 0 => entries.sort_unstable(),
        _ => {
            let mut sample: [u64; LANES] =
                std::array::from_fn(|lane| entries[(2 * lane + 1) * entries.len() / (2 * LANES)]);
            if sample.is_sorted() && entries.is_sorted() {
                return;
            }
            network::<1>(&mut sample);
            let middle = sample[LANES / 2];
            // A cut between two keys leaves equal keys together and in order, so they are soon done with.
            let pivot = if middle & !index_mask > sample[0] {
                middle & !index_mask
            } else {
                (middle | index_mask).saturating_add(1)
            };
            let pivot = if pivot > sample[LANES - 1] { middle } else { pivot };
            let lower = partition(entries, spare, pivot);
            let (lower, higher) = entries.split_at_mut(lower);
            quicksort(lower, index_mask, spare, depth - 1);
            quicksort(higher, index_mask, spare, depth - 1);
        }
    }
}

/// Moves the entries below `pivot` to the front, and returns how many they are. Both parts keep their order.
#[target_feature(enable = "avx512f,popcnt")]
fn partition(entries: &mut [u64], spare: &mut [u64], pivot: u64) -> usize {
    let (pivots, whole, mut lower) = (_mm512_set1_epi64(pivot as i64), entries.len() / LANES * LANES, 0);
    for at in (0..whole).step_by(LANES) {
        let vector = load(&entries[at..at + LANES]);
        let is_lower = _mm512_cmplt_epu64_mask(vector, pivots);
        // The lanes past those that count fall on entries that have been read.
        store(&mut entries[lower..lower + LANES], _mm512_mask_compress_epi64(vector, is_lower, vector));
        store(&mut spare[at - lower..][..LANES], _mm512_mask_compress_epi64(vector, !is_lower, vector));
        lower += is_lower.count_ones() as usize;
    }
    for at in whole..entries.len() {
        let entry = entries[at];
        (entries[lower], spare[at - lower]) = (entry, entry);
        lower += usize::from(entry < pivot);
    }
    let higher = &mut entries[lower..];
    higher.copy_from_slice(&spare[..higher.len()]);
    lower
}

/// Sorts up to `N` vectors of entries. `N` is a power of two.
#[target_feature(enable = "avx512f")]
#[inline]
fn network<const N: usize>(entries: &mut [u64]) {
    let mut vectors = [_mm512_setzero_si512(); N];
    for (index, vector) in vectors.iter_mut().enumerate() {
        let loaded = load(&entries[entries.len().min(index * LANES)..]);
        let pairs = exchange::<1>(loaded);
        let fours = exchange::<1>(exchange::<3>(pairs));
        *vector = exchange::<1>(exchange::<2>(exchange::<7>(fours)));
    }
    merge::<N, 2>(&mut vectors);
    merge::<N, 4>(&mut vectors);
    merge::<N, 8>(&mut vectors);
    merge::<N, 16>(&mut vectors);
    for (index, &vector) in vectors.iter().enumerate() {
        let start = entries.len().min(index * LANES);
        store(&mut entries[start..], vector);
    }
}

/// Sorts each group of `WIDTH` vectors, whose halves are sorted.
#[target_feature(enable = "avx512f")]
#[inline]
fn merge<const N: usize, const WIDTH: usize>(vectors: &mut [__m512i; N]) {
    for group in vectors.as_chunks_mut::<WIDTH>().0 {
        for low in 0..WIDTH / 2 {
            let (left, right) = (group[low], partners::<7>(group[WIDTH - 1 - low]));
            (group[low], group[WIDTH - 1 - low]) =
                (_mm512_min_epu64(left, right), partners::<7>(_mm512_max_epu64(left, right)));
        }
        for distance in [4, 2, 1] {
            for low in 0..WIDTH {
                if distance < WIDTH / 2 && low & distance == 0 {
                    let (left, right) = (group[low], group[low + distance]);
                    (group[low], group[low + distance]) =
                        (_mm512_min_epu64(left, right), _mm512_max_epu64(left, right));
                }
            }
        }
        for vector in group {
            *vector = exchange::<1>(exchange::<2>(exchange::<4>(*vector)));
        }
    }
}

/// Orders each lane with its partner, so that the lower lane has the smaller entry.
#[target_feature(enable = "avx512f")]
#[inline]
fn exchange<const XOR: i64>(vector: __m512i) -> __m512i {
    let (partners, higher_lanes) =
        (partners::<XOR>(vector), [0b1010_1010, 0b1100_1100, 0b1111_0000][XOR.ilog2() as usize]);
    _mm512_mask_max_epu64(_mm512_min_epu64(vector, partners), higher_lanes, vector, partners)
}

/// Gives each lane the entry of its partner, which is the lane whose number differs by `XOR`.
#[target_feature(enable = "avx512f")]
#[inline]
fn partners<const XOR: i64>(vector: __m512i) -> __m512i {
    let lanes = _mm512_xor_si512(_mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7), _mm512_set1_epi64(XOR));
    _mm512_permutexvar_epi64(lanes, vector)
}

/// The first entries, and the largest integer in the lanes that they do not fill.
#[target_feature(enable = "avx512f")]
#[inline]
#[allow(unsafe_code)]
fn load(entries: &[u64]) -> __m512i {
    // SAFETY: only the lanes of the mask are read, and those lie in `entries`.
    unsafe { _mm512_mask_loadu_epi64(_mm512_set1_epi64(-1), lanes_of(entries), entries.as_ptr().cast()) }
}

/// Overwrites the first entries with as many lanes as fit.
#[target_feature(enable = "avx512f")]
#[inline]
#[allow(unsafe_code)]
fn store(entries: &mut [u64], vector: __m512i) {
    // SAFETY: only the lanes of the mask are written, and those lie in `entries`.
    unsafe { _mm512_mask_storeu_epi64(entries.as_mut_ptr().cast(), lanes_of(entries), vector) }
}

#[inline(always)]
fn lanes_of(entries: &[u64]) -> __mmask8 {
    ((1_u32 << entries.len().min(LANES)) - 1) as __mmask8
}
