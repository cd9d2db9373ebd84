//! Text in which runs of digits compare by value. A run, less its leading zeros, starts with a byte in the range of the
//! digits, so it compares with other characters as a digit would.
//!
//! ```text
//! up to 8 digits  30 + their count,         the digits, two a byte
//! more            39, the count in 4 bytes, the digits, two a byte
//! B0120x          42  33 0C 00  78  00
//! ```

use super::bytes::{END, push_escaped, split_digits};

pub(super) fn write(mut text: &[u8], out: &mut Vec<u8>) {
    while let [first, rest @ ..] = text {
        if first.is_ascii_digit() {
            let run;
            (run, text) = split_digits(text);
            write_run(run, out);
        } else {
            push_escaped(*first, out);
            text = rest;
        }
    }
    out.push(END);
}

pub(super) fn write_run(mut run: &[u8], out: &mut Vec<u8>) {
    while let [b'0', rest @ ..] = run {
        run = rest;
    }
    if run.len() < 9 {
        out.push(b'0' + run.len() as u8);
    } else {
        out.push(b'9');
        out.extend_from_slice(&(run.len() as u32).to_be_bytes());
    }
    out.extend(run.chunks(2).map(|pair| 10 * (pair[0] - b'0') + pair.get(1).map_or(0, |ones| ones - b'0')));
}
