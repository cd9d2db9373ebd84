//! A separator that the input chooses.

/// One character of UTF-8, or else one byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Symbol {
    bytes: [u8; 4],
    length: u8,
}

impl Symbol {
    pub const fn byte(byte: u8) -> Self {
        Self { bytes: [byte, 0, 0, 0], length: 1 }
    }

    /// The one that `text` begins with.
    pub fn read(text: &[u8]) -> Option<Self> {
        let character = text[..text.len().min(4)].utf8_chunks().next()?.valid().chars().next();
        let mut symbol = Self::byte(text[0]);
        if let Some(character) = character {
            symbol.length = character.encode_utf8(&mut symbol.bytes).len() as u8;
        }
        Some(symbol)
    }

    #[inline(always)]
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.length()]
    }

    #[inline(always)]
    pub fn first(self) -> u8 {
        self.bytes[0]
    }

    #[inline(always)]
    pub fn length(self) -> usize {
        usize::from(self.length)
    }

    /// Whether it stands at `at`.
    #[inline(always)]
    pub fn is_at(self, text: &[u8], at: usize) -> bool {
        text.get(at) == Some(&self.first()) && (self.length == 1 || self.begins(&text[at..]))
    }

    /// Apart from [`Self::is_at`], so that a symbol of one byte can stay in a register there.
    #[inline(never)]
    fn begins(self, text: &[u8]) -> bool {
        text.starts_with(self.as_bytes())
    }

    pub fn is_line_break(self) -> bool {
        matches!(self.first(), b'\r' | b'\n')
    }
}
