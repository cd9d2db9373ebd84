//! Scanners: from bytes to names, values and ranges.

mod xml;
