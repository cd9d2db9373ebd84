//! Standard input and output.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use nestsort::{Error, Input, Result};

use super::console::Exit;

pub fn is_stdin(path: &Path) -> bool {
    path == "-"
}

pub fn is_stdout(path: &Path) -> bool {
    path == "-" || path == "/dev/stdout"
}

pub fn input(path: &Path) -> Input<'static> {
    if !is_stdin(path) {
        return Input::file(path);
    }
    #[cfg(target_os = "linux")]
    widen_pipe(io::stdin());
    Input::stdin()
}

/// Standard output without Rust's line buffer, which would search and split every large write.
pub struct Stdout {
    file: File,
    /// Whether the run has other outputs to complete once the reader has gone.
    outlives_reader: bool,
}

impl Stdout {
    pub fn open(outlives_reader: bool) -> Result<Self> {
        #[cfg(not(windows))]
        let duplicate = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned();
        #[cfg(windows)]
        let duplicate = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned();
        let file = File::from(duplicate.map_err(|cause| cannot_write(cause))?);
        #[cfg(target_os = "linux")]
        widen_pipe(&file);
        Ok(Self { file, outlives_reader })
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).or_else(|cause| match cause.kind() {
            ErrorKind::BrokenPipe if self.outlives_reader => Ok(bytes.len()),
            kind => Err(io::Error::new(kind, cannot_write(cause))),
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Prints a command's whole result.
pub fn print(text: impl AsRef<[u8]>) -> Result<Exit> {
    let mut stdout = io::stdout();
    printed(stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()))
}

/// A reader that has gone is no failure.
pub fn printed(written: io::Result<()>) -> Result<Exit> {
    match written {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(cannot_write(cause)),
        _ => Ok(Exit::Done),
    }
}

fn cannot_write(cause: io::Error) -> Error {
    Error::system("cannot write to standard output", cause)
}

/// A larger pipe wakes its two ends less often. What is no pipe, or may not grow, stays as it is.
#[cfg(target_os = "linux")]
fn widen_pipe(pipe: impl std::os::fd::AsFd) {
    let _ = rustix::pipe::fcntl_setpipe_size(pipe, 1 << 20);
}

/// Makes a write past `ulimit -f` fail as one to a full disk does, where it would otherwise kill the process.
pub fn survive_size_limit() -> Result<()> {
    #[cfg(unix)]
    signal_hook::flag::register(
        signal_hook::consts::SIGXFSZ,
        std::sync::Arc::<std::sync::atomic::AtomicBool>::default(),
    )
    .map_err(|cause| Error::system("cannot handle signals", cause))?;
    Ok(())
}
