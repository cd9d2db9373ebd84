//! From UTF-8 back to the encoding of the input.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::io::{self, Write};

use encoding_rs::{BIG5, EUC_JP, Encoding};

use super::charset::{Charset, dos_characters};
use super::{BLOCK, TextEncoding};
use crate::{Error, ErrorCode};

/// Takes UTF-8, cut anywhere, and writes it in another encoding. Call [`Self::finish`] at the end.
pub(crate) struct Encoded<W> {
    inner: W,
    unwritten_bom: &'static [u8],
    /// None for UTF-8, whose bytes pass unchecked.
    encoder: Option<CharsetEncoder>,
    /// Between writes, the start of a character that was cut.
    text: Vec<u8>,
    encoded: Vec<u8>,
}

impl TextEncoding {
    /// A writer that restores this encoding, with its byte order mark.
    pub fn writer<W: Write>(self, inner: W) -> Encoded<W> {
        let encoder = (!self.is_utf8()).then(|| CharsetEncoder::new(self.charset));
        Encoded { inner, unwritten_bom: self.bom(), encoder, text: Vec::new(), encoded: Vec::new() }
    }
}

impl<W: Write> Encoded<W> {
    /// Completes and flushes the output.
    pub fn finish(mut self) -> io::Result<W> {
        if !self.text.is_empty() {
            return Err(not_utf8());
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
        let whole = whole_characters(&self.text).ok_or_else(not_utf8)?;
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

fn not_utf8() -> io::Error {
    io::Error::other(Error::new(ErrorCode::BadEncoding, "the text to be written is not valid UTF-8"))
}

/// `bytes` without a last character that is cut short; none if they are not UTF-8.
fn whole_characters(bytes: &[u8]) -> Option<&str> {
    match simdutf8::compat::from_utf8(bytes) {
        Ok(text) => Some(text),
        Err(cut) if cut.error_len().is_none() => simdutf8::basic::from_utf8(&bytes[..cut.valid_up_to()]).ok(),
        Err(_) => None,
    }
}

/// encoding_rs writes no UTF-16.
enum CharsetEncoder {
    Utf16 { big_endian: bool, units: Vec<u16> },
    Table(ByteTable),
}

impl CharsetEncoder {
    fn new(charset: Charset) -> Self {
        if charset.is_utf16() {
            Self::Utf16 { big_endian: charset == Charset::UTF16BE, units: Vec::new() }
        } else {
            Self::Table(ByteTable::new(charset))
        }
    }

    fn encode(&mut self, text: &str, out: &mut Vec<u8>) -> io::Result<()> {
        match self {
            Self::Utf16 { big_endian, units } => {
                units.resize(units.len().max(text.len()), 0);
                let count = encoding_rs::mem::convert_str_to_utf16(text, units);
                if *big_endian {
                    out.extend(units[..count].iter().flat_map(|unit| unit.to_be_bytes()));
                } else {
                    out.extend(units[..count].iter().flat_map(|unit| unit.to_le_bytes()));
                }
                Ok(())
            }
            Self::Table(table) => table.encode(text, out).map_err(|character| {
                let (name, code_point) = (table.charset.name(), u32::from(character));
                let message = format!("the output is in {name}, which has no character U+{code_point:04X}");
                let hint = "declare every input as UTF-8, or name first one that is";
                io::Error::other(Error::new(ErrorCode::InputsDiffer, message).with_hint(hint))
            }),
        }
    }
}

/// The bytes of one character outside ASCII, filled up with zeros.
type CharacterBytes = [u8; 4];

/// Writes an encoding that leaves ASCII as it is. encoding_rs searches a list for a character, so each is asked once.
pub(super) struct ByteTable {
    charset: Charset,
    /// By code point. All zeros where it has not been asked.
    known: Vec<CharacterBytes>,
    /// The characters that encoding_rs reads but does not write, or does not know.
    others: OnceCell<HashMap<char, CharacterBytes>>,
}

impl ByteTable {
    pub fn new(charset: Charset) -> Self {
        Self { charset, known: Vec::new(), others: OnceCell::new() }
    }

    /// Fails with the first character that the encoding lacks.
    pub fn encode(&mut self, mut text: &str, out: &mut Vec<u8>) -> Result<(), char> {
        while let Some(character) = text.chars().next() {
            if character.is_ascii() {
                let (ascii, rest) = text.split_at(Encoding::ascii_valid_up_to(text.as_bytes()));
                out.extend_from_slice(ascii.as_bytes());
                text = rest;
            } else {
                let spelling = match self.known.get(character as usize) {
                    Some(&known @ [1..=255, ..]) => known,
                    _ => self.look_up(character).ok_or(character)?,
                };
                out.extend_from_slice(&spelling);
                out.truncate(out.len() - u32::from_le_bytes(spelling).leading_zeros() as usize / 8);
                text = &text[character.len_utf8()..];
            }
        }
        Ok(())
    }

    #[cold]
    fn look_up(&mut self, character: char) -> Option<CharacterBytes> {
        let mut written = None;
        if let Charset::Web(encoding) = self.charset {
            let mut utf8 = [0; 4];
            let (bytes, _, is_unmappable) = encoding.encode(character.encode_utf8(&mut utf8));
            written = (!is_unmappable).then(|| spelling(&bytes));
        }
        let found = written.or_else(|| self.others.get_or_init(|| read_only(self.charset)).get(&character).copied())?;
        // The few characters beyond these would make the table seventeen times as large.
        if character <= '\u{ffff}' {
            self.known.resize(self.known.len().max(character as usize + 1), [0; 4]);
            self.known[character as usize] = found;
        }
        Some(found)
    }
}

fn spelling(bytes: &[u8]) -> CharacterBytes {
    std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0))
}

/// Inverts the decoder: for a DOS code page, Hong Kong's part of Big5, and the three-byte part of EUC-JP.
fn read_only(charset: Charset) -> HashMap<char, CharacterBytes> {
    let (encoding, prefix): (_, &[u8]) = match charset {
        Charset::Dos(number) => {
            let characters = dos_characters(number).into_iter().zip(0..=255);
            return characters.filter_map(|(character, byte)| Some((character?, spelling(&[byte])))).collect();
        }
        Charset::Web(encoding) if encoding == BIG5 => (encoding, &[]),
        Charset::Web(encoding) if encoding == EUC_JP => (encoding, &[0x8f]),
        Charset::Web(_) | Charset::Ascii => return HashMap::new(),
    };
    let decoded = |pair: u16| {
        let bytes = [prefix, &pair.to_be_bytes()].concat();
        Some((encoding.decode_without_bom_handling_and_without_replacement(&bytes)?.parse().ok()?, spelling(&bytes)))
    };
    // Of two spellings, the first is kept.
    (0x8140..=0xfefe).rev().filter_map(decoded).collect()
}
