//! JSON and JSON Lines.

#![no_main]

use libfuzzer_sys::fuzz_target;
use nestsort_fuzz::agreement::{sound, with_serde_json};

const JOBS: [&str; 4] = [
    "--by k --at a --optional --by .",
    "--by #2(optional);p[t=x]/n(desc,optional) --at //v --optional --by .(text)",
    "--at //* --by //n(sum,optional);k(max,natural,optional)",
    "--at a/* --by a[1](optional);.(count)",
];

fuzz_target!(|data: &[u8]| {
    let Some((setup, bytes)) = nestsort_fuzz::split(data) else { return };
    with_serde_json(bytes, &setup);
    sound(["json", "jsonl"][usize::from(data[0] / 4 % 2)], JOBS[usize::from(data[0] % 4)], bytes, &setup);
});
