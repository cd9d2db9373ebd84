//! Files and streams: encodings, gzip, and files that appear whole.
//!
//! In: an [`Input`], which comes out as UTF-8 text. Out: text, which reaches each [`Sink`] in the input's encoding.
//! It knows no format and no job, and may use only `error` and `machine`.
//!
//! A named output is a [`target`]. Its new content is a [`draft`] with the old file's [`permissions`], is written
//! through a [`fan_out`], and takes the target's place in the [`commit`] of all [`Outputs`].

mod charset;
mod commit;
mod decode;
mod draft;
mod encode;
mod encoding;
mod fan_out;
mod gzip;
mod identity;
mod input;
#[cfg(target_os = "linux")]
mod mapping;
mod outputs;
mod permissions;
mod shrinking;
mod sink;
mod stream;
mod target;
#[cfg(test)]
mod tests;
mod view;

use std::path::Path;

pub(crate) use encoding::{TextEncoding, check_encoding};
pub(crate) use fan_out::FanOut;
pub(crate) use identity::Identity;
pub use input::Input;
pub use outputs::{OutputFile, Outputs};
pub use sink::Sink;
pub(crate) use view::InputView;

/// How many bytes are decoded, encoded or buffered at a time.
const BLOCK: usize = 64 << 10;

fn is_gzip_name(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn writing(name: &str) -> String {
    format!("cannot write {name}")
}

/// `cause` with the same kind, holding an error of this crate that says what was being done.
fn failed(doing: impl std::fmt::Display, cause: std::io::Error) -> std::io::Error {
    std::io::Error::new(cause.kind(), crate::Error::from_io(doing, cause))
}
