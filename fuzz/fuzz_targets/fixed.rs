//! Fixed width: lines and counted records, with and without types.

#![no_main]

use libfuzzer_sys::fuzz_target;
use nestsort_fuzz::agreement::sound;

const JOBS: [&str; 4] = [
    "--format fixed --by #2-4(text);#1(desc,optional)",
    "--format fixed --skip 1 --footer 2 --by #3(text)",
    "--record-length 5 --footer 1 --by #2-3(text)",
    "--format fixed --type-column 1 --at 5 --by 6/#2-3(text,max,optional) --at 5/6 --optional --by #2(text) --with 7 --at 9",
];

fuzz_target!(|data: &[u8]| {
    let Some((setup, bytes)) = nestsort_fuzz::split(data) else { return };
    sound("txt", JOBS[usize::from(data[0] % 4)], bytes, &setup);
});
