//! Whether joined inputs agree in all that surrounds their lists.

use std::hash::{DefaultHasher, Hasher};

use super::{Format, is_blank};

/// A digest of a document whose records were taken out. It ignores layout, and holds only within one run.
pub(crate) struct Fingerprint {
    syntax: Syntax,
    tokens: Tokens,
    after_return: bool,
}

enum Syntax {
    Xml(Xml),
    Json(Json),
    Csv(Csv),
    Lines,
}

impl Fingerprint {
    /// `delimiter` matters only to CSV.
    pub fn new(format: Format, delimiter: u8) -> Self {
        let syntax = match format {
            Format::Xml => Syntax::Xml(Xml::default()),
            Format::Json => Syntax::Json(Json::Outside),
            Format::Csv | Format::Fixed | Format::X12 | Format::Edifact => {
                Syntax::Csv(Csv { delimiter, ..Csv::default() })
            }
            Format::Jsonl => Syntax::Lines,
        };
        Self { syntax, tokens: Tokens::default(), after_return: false }
    }

    /// Takes the next bytes, which may be cut anywhere.
    pub fn feed(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            if std::mem::replace(&mut self.after_return, byte == b'\r') && byte == b'\n' {
                continue;
            }
            let byte = if byte == b'\r' { b'\n' } else { byte };
            match &mut self.syntax {
                Syntax::Xml(xml) => xml.take(byte, &mut self.tokens),
                Syntax::Json(json) => json.take(byte, &mut self.tokens),
                Syntax::Csv(csv) => csv.take(byte, &mut self.tokens),
                Syntax::Lines => return,
            }
        }
    }

    /// A digest of all that comes before the list, which stands here.
    pub fn before_list(&mut self) -> u128 {
        // The line end of the row above went with the first record.
        if let Syntax::Csv(csv) = &mut self.syntax {
            csv.take(b'\n', &mut self.tokens);
        }
        self.tokens.before_trial.as_ref().unwrap_or(&self.tokens.digest).clone().finish()
    }

    /// A digest that tells `null` from `[]`. The others do not, since a list without records may be either.
    pub fn nulls(&self) -> u128 {
        self.tokens.nulls.finish().into()
    }

    pub fn finish(mut self) -> u128 {
        self.tokens.take_back();
        self.tokens.digest.finish()
    }
}

/// Two 64-bit hashes of one series of symbols, each a byte or a [`Mark`].
#[derive(Clone, Default)]
struct Digest {
    halves: [DefaultHasher; 2],
    /// The symbols that wait to fill a word, as hashing them one by one is slow.
    word: u64,
    waiting: u8,
}

impl Digest {
    const SYMBOL_BITS: u32 = 9;

    fn push(&mut self, symbol: u16) {
        self.word = self.word << Self::SYMBOL_BITS | u64::from(symbol);
        self.waiting += 1;
        if u32::from(self.waiting) == u64::BITS / Self::SYMBOL_BITS {
            self.hash_word();
        }
    }

    fn hash_word(&mut self) {
        // The top bit is spare, so the two halves never hash the same message.
        self.halves[0].write_u64(self.word);
        self.halves[1].write_u64(!self.word);
        (self.word, self.waiting) = (0, 0);
    }

    fn finish(mut self) -> u128 {
        self.push(Mark::End as u16);
        self.hash_word();
        u128::from(self.halves[0].finish()) << 64 | u128::from(self.halves[1].finish())
    }
}

/// Structure, which no byte of content can imitate.
#[derive(Clone, Copy)]
enum Mark {
    Quote = 256,
    EndTag,
    Cell,
    Row,
    End,
}

/// What counts so far. Blanks whose meaning shows only later are hashed on trial, so they need not be stored.
#[derive(Default)]
struct Tokens {
    digest: Digest,
    before_trial: Option<Digest>,
    /// Where JSON has `null`, which `digest` takes for `[]`.
    nulls: DefaultHasher,
}

impl Tokens {
    /// Adds a byte, and keeps whatever was on trial.
    fn byte(&mut self, byte: u8) {
        self.before_trial = None;
        self.digest.push(byte.into());
    }

    /// Adds a mark, in the place of whatever was on trial.
    fn mark(&mut self, mark: Mark) {
        self.take_back();
        self.digest.push(mark as u16);
    }

    fn on_trial(&mut self, byte: u8) {
        self.before_trial.get_or_insert_with(|| self.digest.clone());
        self.digest.push(byte.into());
    }

    fn take_back(&mut self) {
        if let Some(earlier) = self.before_trial.take() {
            self.digest = earlier;
        }
    }
}

#[derive(Clone, Copy)]
enum Json {
    Outside,
    InString,
    AfterBackslash,
    /// With this many letters to come.
    InNull(u8),
}

impl Json {
    fn take(&mut self, byte: u8, tokens: &mut Tokens) {
        match (*self, byte) {
            (Self::Outside, b'n') => {
                tokens.nulls.write_u128(tokens.digest.clone().finish());
                b"[]".iter().for_each(|&bracket| tokens.byte(bracket));
            }
            (Self::Outside, _) if is_blank(byte) => {}
            (Self::InNull(_), _) => {}
            _ => tokens.byte(byte),
        }
        *self = match (*self, byte) {
            (Self::Outside, b'n') => Self::InNull(3),
            (Self::InNull(left @ 2..), _) => Self::InNull(left - 1),
            (Self::InString, b'\\') => Self::AfterBackslash,
            (Self::InString, b'"') => Self::Outside,
            (Self::Outside, b'"') | (Self::InString | Self::AfterBackslash, _) => Self::InString,
            (Self::Outside | Self::InNull(_), _) => Self::Outside,
        };
    }
}

#[derive(Default)]
struct Xml {
    place: InXml,
    /// The last eight bytes, newest lowest.
    recent: u64,
    /// Between the brackets of a DOCTYPE.
    in_subset: bool,
}

#[derive(Clone, Copy, Default)]
enum InXml {
    /// Text that has been all blank so far.
    #[default]
    Gap,
    Text,
    AfterLess,
    AfterBang,
    EndTag,
    /// A start tag or any declaration, and whether its last byte that is not blank was part of a word.
    Tag(bool),
    /// Inside this quote.
    Value(u8),
    /// A comment, an instruction or CDATA, which ends with these bytes.
    Verbatim(&'static [u8]),
}

impl Xml {
    fn take(&mut self, byte: u8, tokens: &mut Tokens) {
        let previous = self.recent as u8;
        self.recent = self.recent << 8 | u64::from(byte);
        let recent = self.recent.to_be_bytes();
        self.place = match (self.place, byte) {
            (InXml::Gap | InXml::Text, b'<') => {
                tokens.take_back();
                InXml::AfterLess
            }
            (InXml::Gap, _) if self.in_subset => {
                if !is_blank(byte) {
                    tokens.byte(byte);
                }
                self.in_subset = byte != b'>';
                InXml::Gap
            }
            (InXml::Gap, _) if is_blank(byte) => {
                tokens.on_trial(byte);
                InXml::Gap
            }
            (InXml::AfterLess, b'/') => InXml::EndTag,
            (InXml::EndTag, b'>') => {
                tokens.mark(Mark::EndTag);
                InXml::Gap
            }
            (InXml::EndTag, _) => InXml::EndTag,
            (InXml::Tag(after_word), _) => self.in_tag(byte, previous, after_word, tokens),
            (InXml::Value(quote), _) if byte == quote => {
                tokens.mark(Mark::Quote);
                InXml::Tag(false)
            }
            (InXml::Verbatim(b"?>"), _) if is_blank(byte) && recent[..7].ends_with(b"\0<?xml") => InXml::Tag(false),
            (place, _) => {
                if matches!(place, InXml::AfterLess) {
                    tokens.byte(b'<');
                }
                tokens.byte(byte);
                match (place, byte) {
                    (InXml::Gap, _) => InXml::Text,
                    (InXml::AfterLess, b'!') => InXml::AfterBang,
                    (InXml::AfterLess, b'?') => InXml::Verbatim(b"?>"),
                    (InXml::AfterBang, b'[') => InXml::Verbatim(b"]]>"),
                    (InXml::AfterBang, b'-') if previous == b'!' => InXml::AfterBang,
                    (InXml::AfterBang, b'-') => {
                        // The hyphens that open a comment cannot help to close it.
                        self.recent = b' '.into();
                        InXml::Verbatim(b"-->")
                    }
                    (InXml::AfterLess | InXml::AfterBang, _) => InXml::Tag(true),
                    (InXml::Verbatim(end), _) if recent.ends_with(end) => InXml::Gap,
                    _ => place,
                }
            }
        };
    }

    fn in_tag(&mut self, byte: u8, previous: u8, after_word: bool, tokens: &mut Tokens) -> InXml {
        match byte {
            _ if is_blank(byte) => InXml::Tag(after_word),
            b'/' => InXml::Tag(false),
            b'"' | b'\'' => {
                tokens.mark(Mark::Quote);
                InXml::Value(byte)
            }
            b'>' | b'[' => {
                tokens.byte(byte);
                if previous == b'/' {
                    tokens.mark(Mark::EndTag);
                }
                self.in_subset |= byte == b'[';
                InXml::Gap
            }
            _ => {
                let in_word = !b"=?()|,".contains(&byte);
                if after_word && in_word && is_blank(previous) {
                    tokens.byte(b' ');
                }
                tokens.byte(byte);
                InXml::Tag(in_word)
            }
        }
    }
}

#[derive(Default)]
struct Csv {
    delimiter: u8,
    place: InCell,
    /// The rows and cells that have ended since the last content. They count only if more content follows.
    row_ended: bool,
    cells_ended: u64,
    cell_has_content: bool,
    file_has_content: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum InCell {
    #[default]
    Start,
    Bare,
    Quoted,
    AfterQuote,
}

impl Csv {
    fn take(&mut self, byte: u8, tokens: &mut Tokens) {
        self.place = match (self.place, byte) {
            (InCell::Start, b'"') => InCell::Quoted,
            (InCell::Quoted, b'"') => InCell::AfterQuote,
            (InCell::Quoted, _) | (InCell::AfterQuote, b'"') => {
                self.content(byte, tokens);
                InCell::Quoted
            }
            _ if byte == self.delimiter || byte == b'\n' => {
                self.cells_ended = if byte == b'\n' { 0 } else { self.cells_ended + 1 };
                self.row_ended |= byte == b'\n' && self.file_has_content;
                self.cell_has_content = false;
                InCell::Start
            }
            _ => {
                self.content(byte, tokens);
                InCell::Bare
            }
        };
    }

    fn content(&mut self, byte: u8, tokens: &mut Tokens) {
        if !is_blank(byte) {
            if std::mem::take(&mut self.row_ended) {
                tokens.mark(Mark::Row);
            }
            (0..std::mem::take(&mut self.cells_ended)).for_each(|_| tokens.mark(Mark::Cell));
            tokens.byte(byte);
            (self.cell_has_content, self.file_has_content) = (true, true);
        } else if self.cell_has_content {
            tokens.on_trial(byte);
        }
    }
}

#[cfg(test)]
mod tests;
