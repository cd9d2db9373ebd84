//! The character encodings that can be read and written back, and their names.

use encoding_rs::{Encoding, ISO_2022_JP, REPLACEMENT, UTF_8, UTF_16BE, UTF_16LE};
use oem_cp::code_table::DECODING_TABLE_CP_MAP;

use crate::error::text::quoted;
use crate::{Error, ErrorCode, Result};

#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Charset {
    /// Is read as UTF-8. The web reads it as windows-1252, which would take any stray byte for a letter.
    Ascii,
    /// One of those that browsers know.
    Web(&'static Encoding),
    /// A DOS code page, by its number.
    Dos(u16),
}

impl Charset {
    pub const UTF8: Self = Self::Web(UTF_8);
    pub const UTF16LE: Self = Self::Web(UTF_16LE);
    pub const UTF16BE: Self = Self::Web(UTF_16BE);

    /// The encoding of this name, in the spellings of the web, iconv, Python, Java and Windows.
    pub fn by_label(label: &str) -> Result<Self> {
        let compact = label.trim().to_ascii_lowercase().replace(['-', '_', ' ', '.'], "");
        let compact = compact.strip_prefix('x').unwrap_or(&compact);
        let number = ["windows", "win", "cp", "ibm", "msdos", "ms", "dos", "oem", ""]
            .iter()
            .find_map(|prefix| compact.strip_prefix(prefix)?.parse::<u16>().ok());
        let found = number.and_then(Self::by_code_page).or_else(|| Self::by_alias(compact));
        match found.or_else(|| Self::web(label)).or_else(|| Self::web(compact)) {
            Some(Self::Web(found)) if found == ISO_2022_JP || found == REPLACEMENT => {
                let message = format!("the encoding {} cannot be written back byte for byte", quoted(label));
                Err(Error::new(ErrorCode::BadEncoding, message).with_hint("convert the file to UTF-8 first"))
            }
            Some(found) => Ok(found),
            None => Err(Error::new(ErrorCode::BadEncoding, format!("the encoding {} is not supported", quoted(label)))
                .with_hint("name one such as utf-8, utf-16le, windows-1252, iso-8859-2, shift_jis, gbk or cp850")),
        }
    }

    fn web(label: &str) -> Option<Self> {
        Encoding::for_label(label.as_bytes()).map(Self::Web)
    }

    /// By the number that Windows gives it.
    fn by_code_page(number: u16) -> Option<Self> {
        match number {
            367 | 646 | 20127 => Some(Self::Ascii),
            866 => Self::web("ibm866"),
            874 | 1250..=1258 => Self::web(&format!("windows-{number}")),
            28591..=28606 => Self::web(&format!("iso-8859-{}", number - 28590)),
            819 => Self::web("iso-8859-1"),
            932 => Self::web("shift_jis"),
            936 => Self::web("gbk"),
            949 | 51949 => Self::web("euc-kr"),
            950 => Self::web("big5"),
            1200 => Some(Self::UTF16LE),
            1201 => Some(Self::UTF16BE),
            10000 => Self::web("macintosh"),
            20866 => Self::web("koi8-r"),
            21866 => Self::web("koi8-u"),
            20932 | 51932 => Self::web("euc-jp"),
            54936 => Self::web("gb18030"),
            65001 => Some(Self::UTF8),
            _ => DECODING_TABLE_CP_MAP.contains_key(&number).then_some(Self::Dos(number)),
        }
    }

    /// `compact` is in lower case and has no punctuation.
    fn by_alias(compact: &str) -> Option<Self> {
        Self::web(match compact {
            "ascii" | "usascii" | "us" | "csascii" | "iso646us" | "ansix341968" => return Some(Self::Ascii),
            "utf8sig" | "utf8bom" | "utf8mb4" => "utf-8",
            "utf16" | "utf16le" | "ucs2" | "ucs2le" => "utf-16le",
            "utf16be" | "ucs2be" => "utf-16be",
            "shiftjis" | "windows31j" | "mskanji" => "shift_jis",
            "eucjp" | "ujis" | "eucjpms" => "euc-jp",
            "euckr" | "uhc" | "ksc56011987" | "ksx1001" => "euc-kr",
            "euccn" | "gb231280" => "gbk",
            "gb180302000" | "gb180302005" | "gb180302022" => "gb18030",
            "big5hkscs" | "big5tw" => "big5",
            "latin7" => "iso-8859-13",
            "latin8" => "iso-8859-14",
            "latin9" | "latin0" => "iso-8859-15",
            "latin10" => "iso-8859-16",
            "macroman" => "macintosh",
            "maccyrillic" => "x-mac-cyrillic",
            "koi8r" => "koi8-r",
            "koi8u" => "koi8-u",
            "tis620" => "windows-874",
            _ => return Self::web(&format!("iso-8859-{}", compact.strip_prefix("iso8859")?)),
        })
    }

    pub fn name(self) -> String {
        match self {
            Self::Ascii => "US-ASCII".to_owned(),
            Self::Web(encoding) => encoding.name().to_owned(),
            Self::Dos(number) => format!("cp{number}"),
        }
    }

    pub fn is_utf16(self) -> bool {
        self == Self::UTF16LE || self == Self::UTF16BE
    }
}

/// The character of each byte in a DOS code page.
pub(super) fn dos_characters(number: u16) -> Vec<Option<char>> {
    let table = DECODING_TABLE_CP_MAP.get(&number);
    (0..=255).map(|byte| table?.decode_string_checked(&[byte])?.chars().next()).collect()
}
