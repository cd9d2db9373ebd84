//! CSV: rows and cells, finding the header, and header and detail lines.

#![no_main]

use libfuzzer_sys::fuzz_target;
use nestsort_fuzz::agreement::{sound, with_csv};

const JOBS: [&str; 4] = [
    "--by k;n(desc,optional)",
    "--skip 1 --footer 2 --by k(text)",
    "--delimiter ; --header --by #2(ignore-case)",
    "--delimiter , --type-column 1 --at H --by #2 --at H/D --optional --by #2(desc) --at H/D/S --optional --at T --optional",
];

fuzz_target!(|data: &[u8]| {
    let Some((setup, bytes)) = nestsort_fuzz::split(data) else { return };
    with_csv(bytes, &setup);
    sound("csv", JOBS[usize::from(data[0] % 4)], bytes, &setup);
});
