//! Undoes gzip.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::GzDecoder;

use crate::io::BLOCK;
use crate::{Error, ErrorCode};

/// Reads every member of a gzip file. It yields what was good, and then the same error at every further read.
///
/// The errors of `R` must hold an [`Error`], which tells them from faults of the data.
pub(in crate::io) struct GzipReader<R> {
    /// None after the last member.
    member: Option<GzDecoder<BufReader<R>>>,
    failure: Option<Error>,
}

impl<R: Read> GzipReader<R> {
    pub fn new(compressed: R) -> Self {
        Self { member: Some(GzDecoder::new(BufReader::with_capacity(BLOCK, compressed))), failure: None }
    }

    fn read_members(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.member {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let has_more = skip_padding(member.get_mut())?;
            self.member = self.member.take().filter(|_| has_more).map(|member| GzDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}

/// Passes the zeros with which tapes and block transfers fill up a file, and tells whether anything follows.
fn skip_padding(source: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let bytes = source.fill_buf()?;
        match bytes.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!bytes.is_empty()),
            zeros => source.consume(zeros),
        }
    }
}

impl<R: Read> Read for GzipReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some(failure) = &self.failure {
            return Err(io::Error::other(failure.clone()));
        }
        self.read_members(buffer).map_err(|cause| {
            if cause.get_ref().is_some_and(|inner| inner.is::<Error>()) {
                return cause;
            }
            let message = match cause.kind() {
                io::ErrorKind::UnexpectedEof => "the gzip data ends too early; the file is truncated".to_owned(),
                _ => format!("the name ends in .gz, but the data is damaged or is not gzip ({cause})"),
            };
            io::Error::other(self.failure.insert(Error::new(ErrorCode::Malformed, message)).clone())
        })
    }
}
