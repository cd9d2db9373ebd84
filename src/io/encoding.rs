//! Which encoding a file has.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use memchr::memmem;

use crate::error::text::quoted;

/// The encoding of one input, and how it became known.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct TextEncoding {
    pub(super) characters: &'static Encoding,
    has_bom: bool,
    named: bool,
}

impl TextEncoding {
    /// What a file that names no encoding is taken to be.
    pub const UTF8: Self = Self { characters: UTF_8, has_bom: false, named: false };

    /// Whether a flag, a byte order mark or an XML declaration named it.
    pub fn is_named(self) -> bool {
        self.named
    }

    /// Whether both spell every character with the same bytes.
    pub fn same_characters(self, other: Self) -> bool {
        self.characters == other.characters
    }

    pub fn name(self) -> &'static str {
        self.characters.name()
    }

    pub fn is_utf8(self) -> bool {
        self.characters == UTF_8
    }

    /// The byte order mark that the file began with; empty if it had none.
    pub fn bom(self) -> &'static [u8] {
        match self.characters {
            _ if !self.has_bom => b"",
            characters if characters == UTF_16LE => b"\xff\xfe",
            characters if characters == UTF_16BE => b"\xfe\xff",
            _ => b"\xef\xbb\xbf",
        }
    }

    /// Whether more of the file could change what [`Self::detect`] makes of `head`.
    pub(super) fn needs_more(head: &[u8]) -> bool {
        head.len() < 4 || (head.starts_with(b"<?xm") && !head.contains(&b'>'))
    }

    /// The encoding of a file that begins with `head`, where the user asked for `flag`.
    ///
    /// A byte order mark outranks the flag, which outranks an XML declaration: the mark is written by whatever
    /// encoded the file, while the other two are claims about it.
    pub(super) fn detect(head: &[u8], flag: Option<&'static Encoding>) -> Result<Self, String> {
        if let Some(reason) = unreadable(head) {
            return Err(reason.to_owned());
        }
        if let Some((characters, _)) = Encoding::for_bom(head) {
            return Ok(Self { characters, has_bom: true, named: true });
        }
        let lacks_bom = |label| format!("this looks like UTF-16 with no byte order mark; add --encoding {label}");
        let characters = match (head, flag) {
            ([b'<', 0, b'?', 0, ..], _) => UTF_16LE,
            ([0, b'<', 0, b'?', ..], _) => UTF_16BE,
            ([0, 1..=255, 0, 1..=255, ..], Some(flag)) if flag == UTF_16LE => return Err(lacks_bom("utf-16be")),
            (_, Some(flag)) => flag,
            ([1..=255, 0, 1..=255, 0, ..], None) => return Err(lacks_bom("utf-16le")),
            ([0, 1..=255, 0, 1..=255, ..], None) => return Err(lacks_bom("utf-16be")),
            (_, None) => match declared_label(head).map(|label| by_label(&String::from_utf8_lossy(label))) {
                None => return Ok(Self::UTF8),
                // The declaration was legible as single bytes. Programs that build XML in a UTF-16 string and save
                // it as UTF-8 leave this claim behind.
                Some(Ok(declared)) if declared == UTF_16LE || declared == UTF_16BE => UTF_8,
                Some(Ok(declared)) => declared,
                Some(Err(reason)) => {
                    return Err(format!("in the XML declaration, {reason}; --encoding overrides the declaration"));
                }
            },
        };
        Ok(Self { characters, has_bom: false, named: true })
    }
}

/// Checks that `label` names an encoding that can be read and written back.
pub(crate) fn check_encoding(label: &str) -> Result<(), String> {
    by_label(label).map(drop)
}

/// The encoding of this name, in the spellings of the web, Python, Java and Windows.
pub(super) fn by_label(label: &str) -> Result<&'static Encoding, String> {
    let compact = label.trim().to_ascii_lowercase().replace(['-', '_', ' '], "").replace("windows", "cp");
    let found = match compact.as_str() {
        // The web reads ASCII as windows-1252, which would take any stray byte for a letter.
        "ascii" | "usascii" | "utf8sig" | "utf8bom" => Some(UTF_8),
        "utf16" | "utf16le" => Some(UTF_16LE),
        "utf16be" => Some(UTF_16BE),
        _ => Encoding::for_label(label.as_bytes()).or_else(|| Encoding::for_label(compact.as_bytes())),
    };
    match found {
        Some(found) if found.is_single_byte() || [UTF_8, UTF_16LE, UTF_16BE].contains(&found) => Ok(found),
        Some(_) => Err(format!(
            "the encoding {} cannot be written back byte for byte; convert the file to UTF-8 first",
            quoted(label)
        )),
        None => Err(format!(
            "the encoding {} is not supported; use utf-8, utf-16le, utf-16be, or a single-byte one such as \
             windows-1252 or iso-8859-2",
            quoted(label)
        )),
    }
}

/// Why a file that begins with `head` is no text that can be sorted.
fn unreadable(head: &[u8]) -> Option<&'static str> {
    Some(match head {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] | [1..=255, 0, 0, 0, ..] | [0, 0, 0, 1..=255, ..] => {
            "this is UTF-32, which is not supported; convert the file to UTF-8 or UTF-16 first"
        }
        [0x4c, 0x6f, 0xa7, 0x94, ..] => "this is EBCDIC, which is not supported; convert the file to UTF-8 first",
        [0x1f, 0x8b, ..] => "this is gzip data; give the file a name that ends in .gz, or pass it through gunzip",
        [b'P', b'K', 3, 4, ..] => "this is a zip archive or a workbook; unpack it, or save the sheet as CSV",
        [0xd0, 0xcf, 0x11, 0xe0, ..] => "this is an Office document; save the sheet as CSV",
        _ => return None,
    })
}

/// The encoding that an XML declaration at the start of `head` names. The scanner checks the declaration's grammar.
fn declared_label(head: &[u8]) -> Option<&[u8]> {
    let inner = head.strip_prefix(b"<?xml").filter(|inner| inner.first().is_some_and(u8::is_ascii_whitespace))?;
    let inner = &inner[..memchr::memchr(b'>', inner)?];
    let after_name = &inner[memmem::find(inner, b"encoding")? + b"encoding".len()..];
    match after_name.trim_ascii_start().strip_prefix(b"=")?.trim_ascii_start() {
        [quote @ (b'"' | b'\''), value @ ..] => Some(&value[..memchr::memchr(*quote, value)?]),
        _ => None,
    }
}
