//! JSON and JSON Lines.

#![no_main]

use libfuzzer_sys::fuzz_target;
use nestsort_fuzz::agreement::{sound, with_serde_json};
use nestsort_fuzz::jobs;

fuzz_target!(|data: &[u8]| {
    let Some((setup, bytes)) = nestsort_fuzz::split(data) else { return };
    with_serde_json(bytes, &setup);
    sound(["json", "jsonl"][usize::from(data[0] / 8 % 2)], jobs::JSON[usize::from(data[0] % 8)], bytes, &setup);
});
