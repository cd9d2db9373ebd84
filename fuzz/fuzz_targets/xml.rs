//! XML.

#![no_main]

use libfuzzer_sys::fuzz_target;
use nestsort_fuzz::agreement::{on_xml, sound};

const JOBS: [&str; 4] = [
    "--by .(text)",
    "--at //a --by @k(optional);n(desc,optional)",
    "--ns q=urn:q --at r/q:a --optional --by p[@t=x]/n(optional) --at r/b --optional --by //n(sum)",
    "--comments stay --at */* --by k[2](optional);@k(count,optional)",
];

fuzz_target!(|data: &[u8]| {
    let Some((setup, bytes)) = nestsort_fuzz::split(data) else { return };
    on_xml(bytes, &setup);
    sound("xml", JOBS[usize::from(data[0] % 4)], bytes, &setup);
});
