//! From UTF-8 back to the encoding of the input.

use std::io::{self, Write};

use encoding_rs::{Encoding, UTF_16BE};

use super::{BLOCK, TextEncoding, malformed};

/// Takes UTF-8, cut anywhere, and writes it in another encoding. Call [`Self::finish`] at the end.
pub(crate) struct Encoded<W> {
    inner: W,
    unwritten_bom: &'static [u8],
    /// None for UTF-8, whose bytes pass unchecked.
    encoder: Option<Encoder>,
    /// Between writes, the start of a character that was cut.
    text: Vec<u8>,
    encoded: Vec<u8>,
}

impl TextEncoding {
    /// A writer that restores this encoding, with its byte order mark.
    pub fn writer<W: Write>(self, inner: W) -> Encoded<W> {
        let encoder = (!self.is_utf8()).then(|| Encoder::new(self.characters));
        Encoded { inner, unwritten_bom: self.bom(), encoder, text: Vec::new(), encoded: Vec::new() }
    }
}

impl<W: Write> Encoded<W> {
    /// Completes and flushes the output.
    pub fn finish(mut self) -> io::Result<W> {
        if !self.text.is_empty() {
            return Err(malformed("the output ends inside a character"));
        }
        self.write_bom()?;
        self.inner.flush()?;
        Ok(self.inner)
    }

    fn write_bom(&mut self) -> io::Result<()> {
        self.inner.write_all(std::mem::take(&mut self.unwritten_bom))
    }
}

impl<W: Write> Write for Encoded<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_bom()?;
        let Some(encoder) = &mut self.encoder else { return self.inner.write(bytes) };
        let taken = &bytes[..bytes.len().min(BLOCK)];
        self.text.extend_from_slice(taken);
        let whole = whole_characters(&self.text).ok_or_else(|| malformed("the output is not valid UTF-8"))?;
        self.encoded.clear();
        encoder.encode(whole, &mut self.encoded)?;
        self.text.drain(..whole.len());
        self.inner.write_all(&self.encoded)?;
        Ok(taken.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

/// `bytes` without a last character that is cut short; none if they are not UTF-8.
fn whole_characters(bytes: &[u8]) -> Option<&str> {
    match simdutf8::compat::from_utf8(bytes) {
        Ok(text) => Some(text),
        Err(cut) if cut.error_len().is_none() => simdutf8::basic::from_utf8(&bytes[..cut.valid_up_to()]).ok(),
        Err(_) => None,
    }
}

/// encoding_rs writes no UTF-16, and searches a list for each character of a single-byte encoding.
enum Encoder {
    Utf16 { big_endian: bool, units: Vec<u16> },
    SingleByte { name: &'static str, byte_of_character: Vec<u8> },
}

impl Encoder {
    fn new(encoding: &'static Encoding) -> Self {
        if !encoding.is_single_byte() {
            return Self::Utf16 { big_endian: encoding == UTF_16BE, units: Vec::new() };
        }
        let mut byte_of_character = Vec::new();
        for byte in 0x80..=0xff {
            let bytes = [byte];
            let decoded = encoding.decode_without_bom_handling_and_without_replacement(&bytes);
            for character in decoded.unwrap_or_default().chars() {
                byte_of_character.resize(byte_of_character.len().max(character as usize + 1), 0);
                byte_of_character[character as usize] = byte;
            }
        }
        Self::SingleByte { name: encoding.name(), byte_of_character }
    }

    fn encode(&mut self, mut text: &str, out: &mut Vec<u8>) -> io::Result<()> {
        match self {
            Self::Utf16 { big_endian, units } => {
                units.resize(units.len().max(text.len()), 0);
                let count = encoding_rs::mem::convert_str_to_utf16(text, units);
                if *big_endian {
                    out.extend(units[..count].iter().flat_map(|unit| unit.to_be_bytes()));
                } else {
                    out.extend(units[..count].iter().flat_map(|unit| unit.to_le_bytes()));
                }
            }
            Self::SingleByte { name, byte_of_character } => {
                while let Some(character) = text.chars().next() {
                    if character.is_ascii() {
                        let (ascii, rest) = text.split_at(Encoding::ascii_valid_up_to(text.as_bytes()));
                        out.extend_from_slice(ascii.as_bytes());
                        text = rest;
                    } else if let Some(&byte @ 0x80..) = byte_of_character.get(character as usize) {
                        out.push(byte);
                        text = &text[character.len_utf8()..];
                    } else {
                        return Err(malformed(&format!("{name} has no character U+{:04X}", character as u32)));
                    }
                }
            }
        }
        Ok(())
    }
}
