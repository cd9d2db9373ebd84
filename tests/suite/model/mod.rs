//! Random documents and jobs, and a plain tree sort that says what the library must make of them.
//!
//! A generator builds a [`tree::Node`] and knows each value as it spells it, so the [`oracle`] parses nothing and shares
//! no code with the library.

#![allow(dead_code, reason = "each test program uses a part")]

pub mod agreement;
pub mod combined;
pub mod csv;
pub mod dice;
pub mod jobs;
pub mod joined;
pub mod json;
pub mod oracle;
pub mod plan;
pub mod run;
pub mod tree;
pub mod xml;

use oracle::Sorted;
use plan::Plan;
use run::File;
use tree::Node;

/// A job with its inputs, and the right result.
pub struct Case {
    pub flags: String,
    /// The same job with every name optional, for an output from which records were cut.
    pub lenient_flags: String,
    pub inputs: Vec<File>,
    pub output: Vec<u8>,
    pub sorted: Sorted,
}

/// How text is saved as bytes.
#[derive(Clone, Copy)]
pub enum Saving {
    Utf8,
    Utf8WithBom,
    Utf16Le,
    Utf16Be,
    Windows1252,
}

impl Saving {
    pub fn roll(dice: &mut dice::Dice) -> Self {
        if dice.one_in(3) { dice.pick(&[Self::Utf8WithBom, Self::Utf16Le, Self::Utf16Be]) } else { Self::Utf8 }
    }

    pub fn bytes(self, text: &str) -> Vec<u8> {
        let marked = format!("\u{feff}{text}");
        match self {
            Self::Utf8 => text.into(),
            Self::Utf8WithBom => marked.into(),
            Self::Utf16Le => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Self::Windows1252 => encoding_rs::WINDOWS_1252.encode(text).0.into(),
        }
    }

    /// The text of bytes that were saved in this way.
    pub fn text(self, bytes: &[u8]) -> String {
        let encoding = if matches!(self, Self::Windows1252) { encoding_rs::WINDOWS_1252 } else { encoding_rs::UTF_8 };
        let text = encoding.decode(bytes).0.into_owned();
        assert!(self.bytes(&text) == bytes, "the encoding has changed: {}", bytes.escape_ascii());
        text
    }
}

impl Case {
    /// The case of one input, whose `name` tells its format.
    fn new(name: &str, plan: &Plan, document: Node, saving: Saving) -> Self {
        let inputs = vec![File::new(name, saving.bytes(&document.to_string()))];
        let sorted = oracle::sort(plan, document);
        let (flags, lenient_flags) = (plan.flags(&sorted.tallies), plan.flags(&[]));
        Self { flags, lenient_flags, inputs, output: saving.bytes(&sorted.text), sorted }
    }
}
