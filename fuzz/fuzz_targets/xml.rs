//! XML.

#![no_main]

use libfuzzer_sys::fuzz_target;
use nestsort_fuzz::agreement::{on_xml, sound, with_roxmltree};
use nestsort_fuzz::jobs;

fuzz_target!(|data: &[u8]| {
    let Some((setup, bytes)) = nestsort_fuzz::split(data) else { return };
    // roxmltree expands no parameter entities, and does not check the declarations that it has no use for.
    let check = if bytes.windows(9).any(|word| word == b"<!DOCTYPE") { on_xml } else { with_roxmltree };
    check(bytes, &setup);
    sound("xml", jobs::XML[usize::from(data[0] % 8)], bytes, &setup);
});
