//! Which encoding a file has.

use encoding_rs::Encoding;
use memchr::memmem;

use super::charset::Charset;
use crate::{Error, ErrorCode, Result};

/// The encoding of one input, and how it became known.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct TextEncoding {
    /// [`Charset::Ascii`] only for the result of a join.
    pub(super) charset: Charset,
    has_bom: bool,
    is_named: bool,
    /// The file's XML declaration says ASCII, so parsers reject any other character in it.
    declares_ascii: bool,
}

impl TextEncoding {
    /// What a file that names no encoding is taken to be.
    pub const UTF8: Self = Self { charset: Charset::UTF8, has_bom: false, is_named: false, declares_ascii: false };

    /// Whether a setting, a byte order mark or an XML declaration named it.
    pub fn is_named(self) -> bool {
        self.is_named
    }

    /// Whether both spell every character with the same bytes.
    pub fn same_characters(self, other: Self) -> bool {
        self.charset == other.charset
    }

    /// The encoding in which to write records of other inputs under this input's declaration.
    pub fn for_joined_records(self) -> Self {
        if self.declares_ascii { Self { charset: Charset::Ascii, ..self } } else { self }
    }

    pub fn name(self) -> String {
        self.charset.name()
    }

    pub fn is_utf8(self) -> bool {
        self.charset == Charset::UTF8
    }

    /// The byte order mark that the file began with; empty if it had none.
    pub fn bom(self) -> &'static [u8] {
        match self.charset {
            _ if !self.has_bom => b"",
            charset if charset == Charset::UTF16LE => b"\xff\xfe",
            charset if charset == Charset::UTF16BE => b"\xfe\xff",
            _ => b"\xef\xbb\xbf",
        }
    }

    /// The encoding of a file that begins with `head`, where the user has `stated` one.
    ///
    /// A byte order mark outranks that, which outranks an XML declaration: the mark is written by whatever encoded the
    /// file, while the other two are claims about it.
    pub(super) fn detect(head: &[u8], stated: Option<Charset>) -> Result<Self> {
        refuse_unreadable(head)?;
        let marked = Encoding::for_bom(head);
        let declared = declared_label(&head[marked.map_or(0, |(_, length)| length)..])
            .map(|label| Charset::by_label(&String::from_utf8_lossy(label)));
        let declares_ascii = matches!(declared, Some(Ok(Charset::Ascii)));
        let charset = match (marked, head, stated, declared) {
            (Some((encoding, _)), ..) => Charset::Web(encoding),
            (_, [b'<', 0, b'?', 0, ..], ..) => Charset::UTF16LE,
            (_, [0, b'<', 0, b'?', ..], ..) => Charset::UTF16BE,
            (_, _, Some(stated), _) if !stated.is_utf16() => stated,
            // The declaration was legible as single bytes. Programs that build XML in a UTF-16 string and save it as
            // UTF-8 leave this claim behind.
            (_, _, None, Some(Ok(declared))) if declared.is_utf16() => Charset::UTF8,
            (_, _, None, Some(Ok(declared))) => declared,
            (_, _, None, Some(Err(error))) => {
                let hint = "if the declaration is wrong, name the right encoding with ⟦encoding⟧; \
                            else convert the file to UTF-8 first";
                return Err(error.within("in the XML declaration").with_hint(hint));
            }
            _ => match (unmarked_utf16(head), stated) {
                (Some(found), _) if Some(found) != stated => {
                    return Err(Error::new(ErrorCode::BadEncoding, "this looks like UTF-16 with no byte order mark")
                        .with_hint(format!("add ⟦encoding {}⟧", found.name().to_lowercase())));
                }
                (_, Some(stated)) => stated,
                (_, None) => return Ok(Self::UTF8),
            },
        };
        let charset = if charset == Charset::Ascii { Charset::UTF8 } else { charset };
        Ok(Self { charset, has_bom: marked.is_some(), is_named: true, declares_ascii })
    }
}

/// Checks that `label` names an encoding that can be read and written back.
pub(crate) fn check_encoding(label: &str) -> Result<()> {
    Charset::by_label(label).map(drop)
}

/// The byte order of `head`, if that is UTF-16. Read as bytes, it would be cut in the middle of its line ends.
fn unmarked_utf16(head: &[u8]) -> Option<Charset> {
    match head {
        [1..=255, 0, 1..=255, 0, ..] => Some(Charset::UTF16LE),
        [0, 1..=255, 0, 1..=255, ..] => Some(Charset::UTF16BE),
        _ if memchr::memchr(0, head).is_none() => None,
        _ if has_utf16_lines(head, u16::from_le_bytes) => Some(Charset::UTF16LE),
        _ if has_utf16_lines(head, u16::from_be_bytes) => Some(Charset::UTF16BE),
        _ => None,
    }
}

/// In any script, the line ends of UTF-16 have a zero byte. Other text has one there only by chance, or as padding.
fn has_utf16_lines(head: &[u8], unit: fn([u8; 2]) -> u16) -> bool {
    let units = || head.as_chunks().0.iter().copied().map(unit);
    let line_ends = units().filter(|unit| matches!(unit, 0x0a | 0x0d)).count();
    let line_end_bytes = head.iter().filter(|byte| matches!(byte, b'\n' | b'\r')).count();
    let is_plain_text = head.iter().all(|byte| matches!(byte, 0 | b'\t' | b'\n' | b'\r' | b' '..=b'~'));
    // Those two bytes are also halves of letters: of some in Chinese, and of all in Gujarati or Malayalam.
    let are_enough = if is_plain_text { 2 * line_ends > line_end_bytes } else { 8 * line_ends > line_end_bytes };
    let is_one_script = || units().filter(|unit| matches!(unit >> 8, 0x0a | 0x0d)).count() * 3 > head.len() / 2;
    (are_enough || (line_ends > 0 && is_one_script())) && units().all(|unit| unit != 0)
}

/// Fails if a file that begins with `head` is no text that can be sorted.
fn refuse_unreadable(head: &[u8]) -> Result<()> {
    use ErrorCode::{BadEncoding, UnsupportedFormat};
    let (code, what, hint) = match head {
        [0xff, 0xfe, 0, 0, ..]
        | [0, 0, 0xfe, 0xff, ..]
        | [1..=255, 0, 0, 0, ..]
        | [0, 0, 0, 1..=255, ..]
        | [_, _, 0, 0, _, _, 0, 0, _, _, 0, 0, ..]
        | [0, 0, _, _, 0, 0, _, _, 0, 0, ..] => {
            (BadEncoding, "UTF-32, which is not supported", "convert the file to UTF-8 or UTF-16 first")
        }
        [0x4c, 0x6f, 0xa7, 0x94, ..] => {
            (BadEncoding, "EBCDIC, which is not supported", "convert the file to UTF-8 first")
        }
        [0x1f, 0x8b, 8, ..] => {
            (UnsupportedFormat, "gzip data", "give the file a name that ends in .gz, or pass it through gunzip")
        }
        [b'P', b'K', 3, 4, ..] => {
            (UnsupportedFormat, "a zip archive or a workbook", "unpack it, or save the sheet as CSV")
        }
        [0xd0, 0xcf, 0x11, 0xe0, ..] => (UnsupportedFormat, "an Office document", "save the sheet as CSV"),
        _ => return Ok(()),
    };
    Err(Error::new(code, format!("this is {what}")).with_hint(hint))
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
