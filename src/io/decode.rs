//! From an input's encoding to UTF-8.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{DecoderResult, Encoding};

use super::BLOCK;
use super::charset::{Charset, dos_characters};
use super::encode::ByteTable;
use crate::{Error, ErrorCode, Result};

/// Yields the text that was good, and then the same error at every further read.
pub(super) struct DecodingReader<R> {
    source: BufReader<R>,
    charset: Charset,
    decoder: Decoder,
    round_trip: Option<RoundTrip>,
    text: String,
    /// How much of the text has been read.
    taken: usize,
    /// How decoding ended, once it has.
    end: Option<Result<()>>,
}

enum Decoder {
    Web(encoding_rs::Decoder),
    /// The character of each byte.
    Table(Vec<Option<char>>),
}

impl<R: Read> DecodingReader<R> {
    pub fn new(source: R, charset: Charset) -> Self {
        let decoder = match charset {
            Charset::Web(encoding) => Decoder::Web(encoding.new_decoder_without_bom_handling()),
            Charset::Dos(number) => Decoder::Table(dos_characters(number)),
            Charset::Ascii => Decoder::Web(encoding_rs::UTF_8.new_decoder_without_bom_handling()),
        };
        let round_trip = (!is_single_byte(charset) && !charset.is_utf16()).then(|| RoundTrip {
            table: ByteTable::new(charset),
            unchecked: Vec::new(),
            encoded: Vec::new(),
        });
        let (source, text) = (BufReader::with_capacity(BLOCK, source), String::with_capacity(BLOCK));
        Self { source, charset, decoder, round_trip, text, taken: 0, end: None }
    }

    fn decode_more(&mut self) -> io::Result<()> {
        let bytes = self.source.fill_buf()?;
        let is_last = bytes.is_empty();
        self.text.clear();
        self.taken = 0;
        let (result, read) = match &mut self.decoder {
            Decoder::Web(decoder) => decoder.decode_to_string_without_replacement(bytes, &mut self.text, is_last),
            Decoder::Table(characters) => decode_by_table(characters, bytes, &mut self.text),
        };
        self.end = match result {
            DecoderResult::OutputFull => None,
            DecoderResult::InputEmpty => is_last.then_some(Ok(())),
            DecoderResult::Malformed(..) => Some(Err(undecodable(self.charset, bytes[..read].last(), is_last))),
        };
        if let Some(round_trip) = &mut self.round_trip
            && let Some((at, character)) = round_trip.first_change(&bytes[..read], &self.text)
        {
            self.text.truncate(at);
            self.end = Some(Err(irreversible(self.charset, character)));
        }
        self.source.consume(read);
        Ok(())
    }
}

impl<R: Read> Read for DecodingReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.taken == self.text.len() {
            match &self.end {
                None => self.decode_more()?,
                Some(Ok(())) => return Ok(0),
                Some(Err(error)) => return Err(io::Error::other(error.clone())),
            }
        }
        let count = (&self.text.as_bytes()[self.taken..]).read(buffer)?;
        self.taken += count;
        Ok(count)
    }
}

fn is_single_byte(charset: Charset) -> bool {
    !matches!(charset, Charset::Web(encoding) if !Encoding::is_single_byte(encoding))
}

fn decode_by_table(characters: &[Option<char>], bytes: &[u8], text: &mut String) -> (DecoderResult, usize) {
    let mut at = 0;
    loop {
        let ascii = &bytes[at..at + Encoding::ascii_valid_up_to(&bytes[at..])];
        text.push_str(str::from_utf8(ascii).unwrap_or_default());
        at += ascii.len() + 1;
        match bytes.get(at - 1).map(|&byte| characters[usize::from(byte)]) {
            Some(Some(character)) => text.push(character),
            Some(None) => return (DecoderResult::Malformed(1, 0), at),
            None => return (DecoderResult::InputEmpty, bytes.len()),
        }
    }
}

/// Multi-byte encodings spell some characters in two ways, of which only one can be written.
struct RoundTrip {
    table: ByteTable,
    /// Bytes whose character is not complete yet.
    unchecked: Vec<u8>,
    encoded: Vec<u8>,
}

impl RoundTrip {
    /// The first character of `text` that would not be written as the `bytes` that it came from, with its offset.
    fn first_change(&mut self, bytes: &[u8], text: &str) -> Option<(usize, char)> {
        self.unchecked.extend_from_slice(bytes);
        self.encoded.clear();
        if self.table.encode(text, &mut self.encoded).is_ok() && self.unchecked.starts_with(&self.encoded) {
            self.unchecked.drain(..self.encoded.len());
            return None;
        }
        let mut rest = &self.unchecked[..];
        text.char_indices().find(|(_, character)| {
            self.encoded.clear();
            let is_spelt = self.table.encode(character.encode_utf8(&mut [0; 4]), &mut self.encoded).is_ok();
            rest.strip_prefix(&self.encoded[..]).filter(|_| is_spelt).map(|after| rest = after).is_none()
        })
    }
}

fn undecodable(charset: Charset, last_byte: Option<&u8>, is_at_end: bool) -> Error {
    let (name, error) = (charset.name(), |message| Error::new(ErrorCode::BadEncoding, message));
    let hint = "name the right encoding with ⟦encoding⟧";
    match last_byte {
        _ if is_at_end => error(format!("the {name} text ends inside a character; the file is truncated")),
        _ if charset.is_utf16() => {
            error(format!("the text is not valid {name}: half of a surrogate pair stands alone"))
        }
        Some(byte) if is_single_byte(charset) => {
            error(format!("the byte 0x{byte:02X} is no character in {name}")).with_hint(hint)
        }
        _ => error(format!("these bytes are no character in {name}")).with_hint(hint),
    }
}

fn irreversible(charset: Charset, character: char) -> Error {
    let (name, code_point) = (charset.name(), u32::from(character));
    let message = format!("the character U+{code_point:04X} would not come back byte for byte in {name}");
    Error::new(ErrorCode::BadEncoding, message).with_hint(if charset == Charset::Web(encoding_rs::GBK) {
        "if the file is GB18030, add ⟦encoding gb18030⟧; else convert it to UTF-8 first"
    } else {
        "convert the file to UTF-8 first"
    })
}
