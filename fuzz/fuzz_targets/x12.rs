//! X12: separators, envelopes and loops.

#![no_main]

use libfuzzer_sys::fuzz_target;
use nestsort_fuzz::agreement::sound;

const JOBS: [&str; 3] = [
    "--format x12 --at ST --by BEG[-1]/#1(text,max,optional)",
    "--format x12 --at ST/PO1 --by #1/#2(text,min,optional) --with PID|BIN --at ST/TDS",
    "--format x12 --at ST --by #1(text,min) --at ST/PO1/PID --optional --by #1(text,max) --with none",
];

fuzz_target!(|data: &[u8]| {
    let Some((setup, bytes)) = nestsort_fuzz::split(data) else { return };
    sound("edi", JOBS[usize::from(data[0] % 3)], bytes, &setup);
});
