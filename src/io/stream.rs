//! Standard streams, pipes and devices, which cannot be replaced and may not be ready.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StandardStream {
    Input,
    Output,
    Error,
}

impl StandardStream {
    /// The stream that `path` is a usual name of. Opening that name would lose the stream's position in a file, and
    /// fails for a socket or without `/proc`.
    pub fn named(path: &Path) -> Option<Self> {
        match path.to_str().filter(|_| cfg!(unix))? {
            "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0" => Some(Self::Input),
            "/dev/stdout" | "/dev/fd/1" | "/proc/self/fd/1" => Some(Self::Output),
            "/dev/stderr" | "/dev/fd/2" | "/proc/self/fd/2" => Some(Self::Error),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Input => "standard input",
            Self::Output => "standard output",
            Self::Error => "standard error",
        }
    }

    /// A descriptor of our own, since Rust's handles take one that cannot be read or written for an empty file.
    pub fn open(self) -> io::Result<Blocking> {
        let file = self.duplicate()?;
        // A larger pipe wakes its two ends less often. What is no pipe, or may not grow, stays as it is.
        #[cfg(target_os = "linux")]
        if self != Self::Error {
            let _ = rustix::pipe::fcntl_setpipe_size(&file, 1 << 20);
        }
        Ok(Blocking(file))
    }

    pub fn metadata(self) -> io::Result<Metadata> {
        self.duplicate()?.metadata()
    }

    fn duplicate(self) -> io::Result<File> {
        #[cfg(not(windows))]
        let duplicate = |stream: &dyn std::os::fd::AsFd| stream.as_fd().try_clone_to_owned();
        #[cfg(windows)]
        let duplicate = |stream: &dyn std::os::windows::io::AsHandle| stream.as_handle().try_clone_to_owned();
        Ok(File::from(match self {
            Self::Input => duplicate(&io::stdin())?,
            Self::Output => duplicate(&io::stdout())?,
            Self::Error => duplicate(&io::stderr())?,
        }))
    }
}

/// A file that is waited for, even if another process that shares it has made it non-blocking.
pub(crate) struct Blocking(pub File);

impl Blocking {
    fn retry(&self, is_write: bool, mut attempt: impl FnMut(&File) -> io::Result<usize>) -> io::Result<usize> {
        loop {
            match attempt(&self.0) {
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => self.wait(is_write)?,
                done => return done,
            }
        }
    }

    #[cfg(unix)]
    fn wait(&self, is_write: bool) -> io::Result<()> {
        use rustix::event::{PollFd, PollFlags, poll};
        poll(&mut [PollFd::new(&self.0, if is_write { PollFlags::OUT } else { PollFlags::IN })], None)?;
        Ok(())
    }

    #[cfg(not(unix))]
    fn wait(&self, _is_write: bool) -> io::Result<()> {
        Err(ErrorKind::WouldBlock.into())
    }
}

impl Read for Blocking {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.retry(false, |mut file| file.read(buffer))
    }
}

impl Write for Blocking {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.retry(true, |mut file| file.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
