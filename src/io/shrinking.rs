//! Notices that a file became shorter while it was read. Its early end would otherwise pass for its real one.

use std::io::{self, Read};

use super::stream::Blocking;
use crate::error::{Error, ErrorCode};

/// A file, pipe or device, whose end is an error if it has shrunk.
pub(super) struct ShrinkCheck {
    file: Blocking,
    /// When it was opened. Only a regular file has one.
    length: Option<u64>,
    /// For example "cannot read a.csv".
    doing: String,
}

impl ShrinkCheck {
    pub fn new(file: Blocking, doing: &str) -> Self {
        let length = file.0.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.len());
        Self { file, length, doing: doing.to_owned() }
    }
}

impl Read for ShrinkCheck {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        // The lengths are compared with each other, as files of the system may hold less than they claim.
        if let Some(length) = self.length.filter(|_| count == 0 && !buffer.is_empty())
            && self.file.0.metadata()?.len() < length
        {
            let message = format!("{}: it became shorter while it was being read", self.doing);
            let error =
                Error::new(ErrorCode::InputChanged, message).with_hint("run again when nothing else writes to it");
            return Err(io::Error::other(error));
        }
        Ok(count)
    }
}
