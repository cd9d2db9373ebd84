//! CSV: rows and cells, finding the header, and header and detail lines.

#![no_main]

use libfuzzer_sys::fuzz_target;
use nestsort_fuzz::agreement::{sound, with_csv};
use nestsort_fuzz::jobs;

fuzz_target!(|data: &[u8]| {
    let Some((setup, bytes)) = nestsort_fuzz::split(data) else { return };
    with_csv(bytes, &setup);
    sound("csv", jobs::CSV[usize::from(data[0] % 8)], bytes, &setup);
});
