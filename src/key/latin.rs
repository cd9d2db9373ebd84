//! ICU's sort keys for Latin text, put together from a table several times faster than ICU makes them.
//!
//! ```text
//! a key   the letters' primary weights, 01, their secondary ones, 01, their tertiary ones
//! ```
//!
//! In the last two levels a run of the commonest weight is written as its length. The table is read from ICU's keys
//! for single characters, and holds no rules of its own. Each pair of neighbours is checked against ICU when it first
//! occurs, so a text in which two letters count as one, as `ch` does in Czech, is left to ICU.

use std::fmt;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use icu_collator::CollatorBorrowed;

use super::bytes::split_digits;

pub(super) const LEVEL_END: u8 = 0x01;

/// The table has the characters below this: ASCII, Latin-1 and Latin Extended-A.
const CHARACTERS: usize = 0x180;

/// The most bytes in a text, so that its levels fit the stack. Most are short, and need less of that cleared.
const LONGEST: usize = 120;
const SHORT: usize = 32;

/// The entries of numbers with up to so many digits are kept.
const KEPT_DIGITS: usize = 4;

const UNCHECKED: u8 = 0;
const INDEPENDENT: u8 = 1;
const JOINED: u8 = 2;

/// How one level writes runs of its commonest weight: up from `LOW` at the level's end, down from `high` before
/// another weight, and as `middle` for each `longest` of them.
struct RunCodes {
    middle: u8,
    high: u8,
    longest: usize,
}

const LOW: u8 = 0x05;
const RUN_CODES: [RunCodes; 2] =
    [RunCodes { middle: 0x25, high: 0x45, longest: 0x21 }, RunCodes { middle: 0x65, high: 0xC5, longest: 0x61 }];

/// What a character adds to the secondary or tertiary level: common weights, perhaps another weight, and common ones.
#[derive(Clone, Copy, Default)]
struct Weights {
    before: u8,
    other: u8,
    after: u8,
}

#[derive(Clone, Copy)]
struct Entry {
    primary: [u8; 8],
    primary_length: u8,
    levels: [Weights; 2],
}

impl Entry {
    /// Takes the key of one character or number apart, if it is that simple.
    fn of(collator: &CollatorBorrowed<'_>, text: &str, scratch: &mut Vec<u8>) -> Option<Self> {
        let start = scratch.len();
        let Ok(()) = collator.write_sort_key_to(text, scratch);
        let entry = Self::from_key(&scratch[start..]);
        scratch.truncate(start);
        entry
    }

    fn from_key(key: &[u8]) -> Option<Self> {
        let mut levels = key.split(|&byte| byte == LEVEL_END);
        let (weights, mut primary) = (levels.next()?, [0; 8]);
        primary.get_mut(..weights.len())?.copy_from_slice(weights);
        let [secondary, tertiary] = RUN_CODES.each_ref().map(|codes| {
            let (before, rest) = match levels.next()? {
                [run, rest @ ..] if (codes.middle + 1..=codes.high).contains(run) => (codes.high - run + 1, rest),
                rest => (0, rest),
            };
            let (other, rest) = match rest {
                [other, rest @ ..] if *other > codes.high => (*other, rest),
                _ if before == 0 => (0, rest),
                _ => return None,
            };
            match *rest {
                [] => Some(Weights { before, other, after: 0 }),
                [run] if (LOW..codes.middle).contains(&run) => Some(Weights { before, other, after: run - LOW + 1 }),
                _ => None,
            }
        });
        let entry = Self { primary, primary_length: weights.len() as u8, levels: [secondary?, tertiary?] };
        (!weights.is_empty() && levels.next().is_none()).then_some(entry)
    }
}

/// The secondary or tertiary level of a key so far.
struct CollationLevel<const LENGTH: usize> {
    /// A character adds at most a weight and a run before it; very long runs are far fewer.
    bytes: [[u8; 3]; LENGTH],
    length: usize,
    run: usize,
}

impl<const LENGTH: usize> CollationLevel<LENGTH> {
    const EMPTY: Self = Self { bytes: [[0; 3]; LENGTH], length: 0, run: 0 };

    #[inline(always)]
    fn add(&mut self, weights: Weights, codes: &RunCodes) {
        if weights.other != 0 {
            self.run += usize::from(weights.before);
            self.end_run(codes, |rest| codes.high - rest);
            self.push(weights.other);
        }
        self.run += usize::from(weights.after);
    }

    #[inline(always)]
    fn end_run(&mut self, codes: &RunCodes, code: impl FnOnce(u8) -> u8) {
        let Some(mut rest) = std::mem::take(&mut self.run).checked_sub(1) else { return };
        while rest >= codes.longest {
            self.push(codes.middle);
            rest -= codes.longest;
        }
        self.push(code(rest as u8));
    }

    #[inline(always)]
    fn push(&mut self, byte: u8) {
        self.bytes.as_flattened_mut()[self.length] = byte;
        self.length += 1;
    }
}

pub(super) struct LatinTable {
    entries: Box<[Option<Entry>]>,
    /// For each two characters, whether their key is made of the keys of each.
    pairs: Box<[AtomicU8]>,
    /// If a run of digits is one number: the entries of the small ones that have occurred.
    numbers: Option<Box<[OnceLock<Option<Entry>>]>>,
}

impl fmt::Debug for LatinTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("LatinTable")
    }
}

impl LatinTable {
    /// `None` if this collator writes its keys in another way.
    pub(super) fn new(collator: &CollatorBorrowed<'_>, is_numeric: bool) -> Option<Self> {
        let mut scratch = Vec::new();
        let entry = |character: char| Entry::of(collator, character.encode_utf8(&mut [0; 4]), &mut scratch);
        let entries = ('\0'..).take(CHARACTERS).map(entry).collect();
        let pairs = std::iter::repeat_with(AtomicU8::default).take(CHARACTERS * CHARACTERS).collect();
        let numbers = is_numeric.then(|| vec![OnceLock::new(); 10_usize.pow(KEPT_DIGITS as u32)].into());
        let table = Self { entries, pairs, numbers };
        let long = "b".repeat(LONGEST - 10);
        let samples = [long.clone(), format!("{long}B b"), format!("B{long}")];
        samples.iter().all(|sample| table.agrees(collator, sample)).then_some(table)
    }

    /// Appends the key that `collator` would. False, with nothing appended, if the text must be left to it.
    ///
    /// That is so for one that is not UTF-8, too.
    #[inline]
    pub(super) fn write(&self, collator: &CollatorBorrowed<'_>, text: &[u8], out: &mut Vec<u8>) -> bool {
        let start = out.len();
        let is_independent = |left: usize, right: usize| match self.pairs[left * CHARACTERS + right].load(Relaxed) {
            UNCHECKED => self.check_pair(collator, left, right),
            known => known == INDEPENDENT,
        };
        let is_written = match text.len() {
            ..=SHORT => self.assemble::<SHORT>(collator, text, out, is_independent).is_some(),
            length => length <= LONGEST && self.assemble::<LONGEST>(collator, text, out, is_independent).is_some(),
        };
        if !is_written {
            out.truncate(start);
        }
        is_written
    }

    #[cold]
    fn check_pair(&self, collator: &CollatorBorrowed<'_>, left: usize, right: usize) -> bool {
        let pair: String = [left, right].into_iter().filter_map(|index| char::from_u32(index as u32)).collect();
        let agrees = self.agrees(collator, &pair);
        self.pairs[left * CHARACTERS + right].store(if agrees { INDEPENDENT } else { JOINED }, Relaxed);
        agrees
    }

    fn agrees(&self, collator: &CollatorBorrowed<'_>, text: &str) -> bool {
        let (mut own, mut icu) = (Vec::new(), Vec::new());
        let Ok(()) = collator.write_sort_key_to(text, &mut icu);
        self.assemble::<LONGEST>(collator, text.as_bytes(), &mut own, |_, _| true).is_some() && own == icu
    }

    /// The entry of a run of digits.
    fn number(&self, collator: &CollatorBorrowed<'_>, digits: &[u8], scratch: &mut Vec<u8>) -> Option<Entry> {
        let mut make = || Entry::of(collator, str::from_utf8(digits).ok()?, scratch);
        if digits.len() > KEPT_DIGITS {
            return make();
        }
        // Leading zeros change nothing in a key.
        *self.numbers.as_ref()?[digits.iter().fold(0, |sum, digit| 10 * sum + usize::from(digit - b'0'))]
            .get_or_init(make)
    }

    /// The text has at most `LENGTH` bytes.
    #[inline(always)]
    fn assemble<const LENGTH: usize>(
        &self,
        collator: &CollatorBorrowed<'_>,
        mut text: &[u8],
        out: &mut Vec<u8>,
        is_independent: impl Fn(usize, usize) -> bool,
    ) -> Option<()> {
        let (mut secondary, mut tertiary) = (CollationLevel::<LENGTH>::EMPTY, CollationLevel::EMPTY);
        // Each entry is copied whole, and the next one overwrites what it did not need.
        let (mut primary, mut length, mut previous) = ([[0; 8]; LENGTH], 0, None);
        let primary = primary.as_flattened_mut();
        loop {
            // The table's characters take one or two bytes.
            let (character, rest) = match *text {
                [] => break,
                [byte @ ..0x80, ref rest @ ..] => (usize::from(byte), rest),
                [first @ 0xC2..0xE0, second @ 0x80..0xC0, ref rest @ ..] => {
                    (usize::from(first & 0x1F) << 6 | usize::from(second & 0x3F), rest)
                }
                _ => return None,
            };
            let (mut number, mut entry) = (None, self.entries.get(character)?.as_ref()?);
            if previous.replace(character).is_some_and(|left| !is_independent(left, character)) {
                return None;
            }
            if self.numbers.is_some() && text[0].is_ascii_digit() {
                let digits;
                (digits, text) = split_digits(text);
                entry = number.insert(self.number(collator, digits, out)?);
            } else {
                text = rest;
            }
            primary[length..length + 8].copy_from_slice(&entry.primary);
            length += usize::from(entry.primary_length);
            secondary.add(entry.levels[0], &RUN_CODES[0]);
            tertiary.add(entry.levels[1], &RUN_CODES[1]);
        }
        out.extend_from_slice(&primary[..length]);
        for (level, codes) in [&mut secondary, &mut tertiary].into_iter().zip(&RUN_CODES) {
            level.end_run(codes, |rest| LOW + rest);
            out.push(LEVEL_END);
            out.extend_from_slice(&level.bytes.as_flattened()[..level.length]);
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use icu_collator::preferences::CollationNumericOrdering;
    use icu_collator::{CollatorPreferences, preferences::CollationCaseFirst};
    use proptest::prelude::*;
    use proptest::strategy::ValueTree;
    use proptest::test_runner::TestRunner;

    use super::*;

    #[test]
    fn the_table_writes_the_keys_of_icu() {
        let texts = "[a-zA-Z0-9 ]{0,110}|[acdghlnsyzACDS'· ]{1,8}|[ -ſ]{1,6}|[a0-2]{1,9}|[a-eéèÉäÄßøåł0-9 .-]{1,50}";
        let mut runner = TestRunner::deterministic();
        for name in
            "und de de-u-co-phonebk fr-CA sv da cs hu hr es-u-co-trad cy lt tr vi uz ha ru en-US-posix".split(' ')
        {
            for is_numeric in [false, true] {
                let mut preferences = CollatorPreferences::from(&name.parse::<icu_locale_core::Locale>().unwrap());
                preferences.case_first = Some(CollationCaseFirst::False);
                preferences.numeric_ordering = is_numeric.then_some(CollationNumericOrdering::True);
                let collator = CollatorBorrowed::try_new(preferences, Default::default()).unwrap();
                let table = LatinTable::new(&collator, is_numeric).expect(name);
                let mut taken = 0;
                for _ in 0..150 {
                    let (text, mut own, mut icu) = (texts.new_tree(&mut runner).unwrap().current(), vec![], vec![]);
                    let Ok(()) = collator.write_sort_key_to(&text, &mut icu);
                    let is_taken = table.write(&collator, text.as_bytes(), &mut own);
                    assert_eq!(own, if is_taken { icu } else { Vec::new() }, "{name}: {text:?}");
                    taken += u32::from(is_taken);
                }
                assert!(taken > 20, "{name}: {taken}");
            }
        }
    }
}
