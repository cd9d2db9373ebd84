//! Decoding, gzip and files that appear whole.

mod decode;
mod encode;
mod encoding;
mod input;
mod outputs;
mod target;
mod tee;
#[cfg(test)]
mod tests;

use std::path::Path;

pub(crate) use encoding::{TextEncoding, check_encoding};
pub use input::Input;
pub use outputs::{OutputFile, Outputs};
pub use tee::Tee;

/// How many bytes are decoded, encoded or buffered at a time.
const BLOCK: usize = 64 << 10;

fn is_gzip_name(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// The fault of a reader or writer whose data is malformed.
fn malformed(message: &str) -> std::io::Error {
    std::io::Error::other(crate::Error::data(message))
}

/// `cause` with the same kind, holding an error of this crate that says what was being done.
fn failed(doing: impl std::fmt::Display, cause: std::io::Error) -> std::io::Error {
    std::io::Error::new(cause.kind(), crate::Error::from_io(doing, cause))
}
