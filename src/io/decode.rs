//! Readers that undo gzip and encodings. Each yields what was good, and then the same fault at every further read.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;

use encoding_rs::{Decoder, DecoderResult, Encoding};
use flate2::bufread::MultiGzDecoder;

use super::{BLOCK, malformed};
use crate::Error;

/// Unpacks gzip. The faults of `R` must hold an [`Error`], which tells them from faults of the data.
pub(super) struct Unpacked<R> {
    gzip: MultiGzDecoder<BufReader<R>>,
    fault: Option<String>,
}

impl<R: Read> Unpacked<R> {
    pub fn new(packed: R) -> Self {
        Self { gzip: MultiGzDecoder::new(BufReader::with_capacity(BLOCK, packed)), fault: None }
    }
}

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some(fault) = &self.fault {
            return Err(malformed(fault));
        }
        self.gzip.read(buffer).map_err(|cause| {
            if cause.get_ref().is_some_and(|inner| inner.is::<Error>()) {
                return cause;
            }
            malformed(self.fault.insert(match cause.kind() {
                io::ErrorKind::UnexpectedEof => "the gzip data ends too early; the file is truncated".to_owned(),
                _ => format!("the name ends in .gz, but the data is damaged or is not gzip ({cause})"),
            }))
        })
    }
}

/// Decodes to UTF-8.
pub(super) struct Decoded<R> {
    source: BufReader<R>,
    decoder: Decoder,
    text: Box<[u8]>,
    unread: Range<usize>,
    /// How decoding ended, once it has.
    end: Option<Result<(), String>>,
}

impl<R: Read> Decoded<R> {
    pub fn new(source: R, encoding: &'static Encoding) -> Self {
        Self {
            source: BufReader::with_capacity(BLOCK, source),
            decoder: encoding.new_decoder_without_bom_handling(),
            text: vec![0; BLOCK].into(),
            unread: 0..0,
            end: None,
        }
    }

    fn decode_more(&mut self) -> io::Result<()> {
        let bytes = self.source.fill_buf()?;
        let last = bytes.is_empty();
        let (result, read, written) = self.decoder.decode_to_utf8_without_replacement(bytes, &mut self.text, last);
        let name = self.decoder.encoding().name();
        self.end = match result {
            DecoderResult::OutputFull => None,
            DecoderResult::InputEmpty => last.then_some(Ok(())),
            DecoderResult::Malformed(..) => Some(Err(match bytes[..read].last() {
                Some(byte) if self.decoder.encoding().is_single_byte() => {
                    format!("the byte 0x{byte:02X} is no character in {name}; name the right encoding with --encoding")
                }
                _ if last => format!("the {name} text ends inside a character; the file is truncated"),
                _ => format!("the text is not valid {name}: half of a surrogate pair stands alone"),
            })),
        };
        self.source.consume(read);
        self.unread = 0..written;
        Ok(())
    }
}

impl<R: Read> Read for Decoded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() {
            match &self.end {
                None => self.decode_more()?,
                Some(Ok(())) => return Ok(0),
                Some(Err(fault)) => return Err(malformed(fault)),
            }
        }
        let count = (&self.text[self.unread.clone()]).read(buffer)?;
        self.unread.start += count;
        Ok(count)
    }
}
