//! Choices read from a tape of bytes, so that proptest shrinks a whole case by shrinking the tape.

use nestsort::Size;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, RngSeed, TestError, TestRng, TestRunner};

use super::run::Setup;

/// The text that jobs name as null.
pub const NULL: &str = "NULL";

const LONG_TAPE: usize = 300_000;

/// None is a number or a date. Some look like records or markup, and some differ only late.
const TEXTS: [&str; 24] = [
    "b",
    "a",
    "",
    "ab",
    "B",
    " a",
    " ",
    "é",
    "\u{ffee}",
    "😀",
    "a&b",
    "</a><a>",
    "]]>",
    "x\"y",
    "it's",
    "a,b;c|d\te",
    "a\nb",
    "a\r\nb",
    "\\",
    "\"},{\"k\":\"",
    "<!-- -->",
    "a long text that begins the same",
    "a long text that begins the same way",
    NULL,
];

const DAMAGES: [&[u8]; 24] = [
    b"",
    b"",
    b"x",
    b"7",
    b"\"",
    b",",
    b"\n",
    b"\r",
    b" ",
    b"\\",
    b"<",
    b">",
    b"&",
    b"[",
    b"]",
    b"{",
    b"}",
    b":",
    b"-",
    b".",
    b"\0",
    b"\xff",
    b"<k>7</k>",
    b"\"n\":{},",
];

/// Once the tape has run out, every choice is the first, which generators make their simplest.
pub struct Dice<'a> {
    tape: std::slice::Iter<'a, u8>,
    /// Some lists are long, and so span many batches, pages and runs.
    is_large: bool,
}

impl Dice<'_> {
    pub fn below(&mut self, bound: usize) -> usize {
        self.tape.next().map_or(0, |&byte| usize::from(byte) % bound)
    }

    /// The length of a list, which is usually below `bound`.
    pub fn length(&mut self, bound: usize) -> usize {
        let usual = self.below(bound);
        // Long lists come early, so that the tape lasts.
        let is_long = self.is_large && self.tape.len() > LONG_TAPE - 300 && self.one_in(2);
        if is_long { usual * (20 + self.below(60)) } else { usual }
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for index in 0..items.len() {
            items.swap(index, index + self.below(items.len() - index));
        }
    }

    pub fn text(&mut self) -> String {
        let choices = if self.one_in(2) { TEXTS.len() } else { 4 };
        self.pick(&TEXTS[..choices]).to_owned()
    }

    pub fn setup(&mut self) -> Setup {
        let scale = if self.is_large { 100 } else { 1 };
        let mut setup = Setup::batches(scale * (1 + self.below(256)), self.pick(&[1, 2, 4]));
        setup.batch_size = self.pick(&[setup.batch_size, setup.batch_size, Some(scale), Some(7 * scale), None]);
        setup.read_size = self.pick(&[None, Some(1), Some(3), Some(50)]).map(|size| size * scale);
        if self.one_in(2) {
            setup.resources.memory = Some(Size(self.pick(&[1 << 30, 1, 2000]) * scale as u64));
            setup.resources.max_records = self.pick(&[None, Some(1), Some(2), Some(3 * scale as u64 / 2)]);
            setup.resources.max_temp_files = self.pick(&[None, Some(2), Some(3)]);
            setup.resources.compress_temp = Some(self.one_in(3));
        }
        setup
    }

    /// A small change to an input: bytes lost, replaced or added.
    pub fn damage(&mut self) -> impl Fn(&mut Vec<u8>) + use<> {
        let (place, lost) = (self.below(256) * 256 + self.below(256), self.pick(&[0, 0, 1, 1, 2, 9]));
        let added = self.pick(&DAMAGES);
        move |bytes| {
            let start = place % (bytes.len() + 1);
            bytes.splice(start..bytes.len().min(start + lost), added.iter().copied());
        }
    }

    /// A number as JSON spells it. Halves are exact as `f64`, and few enough to tie often.
    pub fn literal(&mut self) -> String {
        let number = self.pick(&[1.0, 2.0, 0.0, -0.0, -1.5, 0.5, 9.0, 10.0, -10.0, 100.5]);
        match self.below(6) {
            // With fewer digits, `0.50` beside `0.5` could be a version.
            4 => format!("{number:.4}"),
            5 => format!("{number:e}"),
            _ => format!("{number}"),
        }
    }

    /// A number as people write it, or nothing.
    pub fn number(&mut self) -> String {
        match self.below(12) {
            9 => String::new(),
            10 => format!(" {} ", self.literal()),
            11 => self.pick(&["+2", "009", ".5"]).to_owned(),
            _ => self.literal(),
        }
    }
}

/// Runs `test` on `cases` seeded tapes. `PROPTEST_RNG_SEED` chooses others, and `PROPTEST_CASES` scales their
/// number from its default of 256.
pub fn for_all(cases: u32, test: impl Fn(&mut Dice)) {
    run(cases, vec(any::<u8>(), 0..2500), |tape| test(&mut Dice { tape: tape.iter(), is_large: false }));
}

/// As [`for_all`], with large documents, which are not shrunk.
pub fn for_large(cases: u32, test: impl Fn(&mut Dice)) {
    run(cases, any::<[u8; 16]>().no_shrink(), |seed| {
        let mut tape = vec![0; LONG_TAPE];
        TestRng::from_seed(RngAlgorithm::XorShift, &seed).fill_bytes(&mut tape);
        test(&mut Dice { tape: tape.iter(), is_large: true });
    });
}

/// Calls `test` with dice that depend only on `seed` and `PROPTEST_RNG_SEED`.
pub fn seeded<T>(seed: usize, test: impl FnOnce(&mut Dice) -> T) -> T {
    let chosen = if let RngSeed::Fixed(chosen) = Config::default().rng_seed { chosen } else { 1 };
    let seed = [chosen, seed as u64].map(|half| (half + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15).to_le_bytes()).concat();
    let mut tape = vec![0; 5000];
    TestRng::from_seed(RngAlgorithm::XorShift, &seed).fill_bytes(&mut tape);
    test(&mut Dice { tape: tape[64..].iter(), is_large: false })
}

/// `cases`, scaled as `PROPTEST_CASES` asks.
pub fn scaled(cases: u32) -> u32 {
    (cases * Config::default().cases).div_ceil(256)
}

fn run<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let mut config =
        Config { failure_persistence: None, max_shrink_iters: 4000, max_shrink_time: 3000, ..Config::default() };
    config.cases = scaled(cases);
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    let outcome = TestRunner::new(config).run(&strategy, |value| {
        test(value);
        Ok(())
    });
    // The message shows the case. Its tape would say nothing more.
    if let Err(TestError::Fail(message, _) | TestError::Abort(message)) = outcome {
        panic!("{message}");
    }
}
