//! XML.

#![no_main]

use libfuzzer_sys::fuzz_target;
use nestsort_fuzz::agreement::{sound, with_roxmltree};
use nestsort_fuzz::jobs;

fuzz_target!(|data: &[u8]| {
    let Some((setup, bytes)) = nestsort_fuzz::split(data) else { return };
    with_roxmltree(bytes, &setup);
    sound("xml", jobs::XML[usize::from(data[0] % 8)], bytes, &setup);
});
