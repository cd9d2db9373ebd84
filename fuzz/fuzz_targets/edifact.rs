//! EDIFACT: the service string, release characters, decimal marks and loops.

#![no_main]

use libfuzzer_sys::fuzz_target;
use nestsort_fuzz::agreement::sound;

const JOBS: [&str; 3] = [
    "--format edifact --at UNH --by DTM[#1/#1=137]/#1/#2(text,max,optional)",
    "--format edifact --at UNH/LIN --by QTY/#1/#2(sum,optional) --with QTY|FTX",
    "--format edifact --at UNH/LIN[QTY] --by FTX/#1(text,min,optional) --with QTY|FTX",
];

fuzz_target!(|data: &[u8]| {
    let Some((setup, bytes)) = nestsort_fuzz::split(data) else { return };
    sound("edi", JOBS[usize::from(data[0] % 3)], bytes, &setup);
});
