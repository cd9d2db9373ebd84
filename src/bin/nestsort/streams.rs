//! Standard input and output.

use std::io::{self, ErrorKind, IsTerminal};
use std::path::Path;

use nestsort::{Error, Input, Result, Sink};
use serde::Serialize;

/// Whether `path` stands for standard input or output.
pub fn is_dash(path: &Path) -> bool {
    path == "-"
}

pub fn input(path: &Path) -> Input<'static> {
    if is_dash(path) { Input::stdin() } else { Input::file(path) }
}

pub fn sink(path: &Path) -> Sink<'static> {
    if is_dash(path) { Sink::stdout() } else { Sink::file(path) }
}

/// Whether an output of this name shows on a terminal, where a progress bar would garble it.
pub fn is_terminal(path: &Path) -> bool {
    path == "/dev/stderr" || ((is_dash(path) || path == "/dev/stdout") && io::stdout().is_terminal())
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(serde_json::to_string_pretty(value).map_err(|cause| Error::system("cannot write JSON", cause.into()))? + "\n")
}

/// Prints a command's whole result. A reader that has gone is no failure.
pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    match Sink::stdout().deliver(text) {
        Err(error) if error.io_kind() == Some(ErrorKind::BrokenPipe) => Ok(()),
        printed => printed,
    }
}

/// Before `main`, Rust opens `/dev/null` for a standard stream that is closed. A closed input would then be an empty
/// one, and a closed output would swallow the result. This runs earlier still, and opens it the wrong way round, so
/// that using it fails.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
#[used]
// SAFETY: the section holds pointers to C functions, which may ignore their arguments. This one makes only system
// calls, so it needs nothing that is set up later.
#[unsafe(link_section = ".init_array")]
static KEEP_CLOSED_STREAMS_UNUSABLE: extern "C" fn() = {
    extern "C" fn open_closed_streams() {
        use rustix::fs::{Mode, OFlags, open};
        for (stream, wrong_way) in [(rustix::stdio::stdin(), OFlags::WRONLY), (rustix::stdio::stdout(), OFlags::RDONLY)]
        {
            if rustix::io::fcntl_getfd(stream).is_err() {
                // A new descriptor takes the lowest free number, which is that of the stream.
                std::mem::forget(open(c"/dev/null", wrong_way, Mode::empty()));
            }
        }
    }
    open_closed_streams
};
