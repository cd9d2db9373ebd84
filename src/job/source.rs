//! The text of a job or schema file, and which syntax it has.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use super::problems::{Anchor, Notation, ProblemList};
use super::tree::{self, SettingNode};
use crate::error::text::printable;
use crate::error::{Error, ProblemCode, Result};

const LARGEST: usize = 1 << 20;
const BOM: char = '\u{feff}';

pub(super) struct Source {
    /// What messages call it.
    pub name: String,
    /// Without a BOM.
    pub text: String,
    /// How many bytes of BOM came before the text.
    pub offset: usize,
    pub notation: Notation,
    too_large: bool,
    misencoded: bool,
}

impl Source {
    pub fn new(name: &str, whole: &str, notation: Notation) -> Self {
        let too_large = whole.len() > LARGEST;
        let text = whole.strip_prefix(BOM).unwrap_or(whole);
        let offset = whole.len() - text.len();
        let text = if too_large { String::new() } else { text.to_owned() };
        Self { name: name.to_owned(), text, offset, notation, too_large, misencoded: false }
    }

    /// Reads UTF-8, or the UTF-16 with a BOM that PowerShell writes.
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(LARGEST as u64 + 1).read_to_end(&mut bytes))
            .map_err(|cause| Error::system(format_args!("cannot read {}", printable(&name)), cause))?;
        let encoding = Encoding::for_bom(&bytes).map_or(UTF_8, |(encoding, _)| encoding);
        let (text, misencoded) = encoding.decode_without_bom_handling(&bytes);
        let has_extension = |wanted| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted));
        let opens_an_object = text.trim_start_matches(BOM).trim_start().starts_with('{');
        let is_json = has_extension("json") || (!has_extension("toml") && opens_an_object);
        let source = Self::new(&name, &text, if is_json { Notation::Json } else { Notation::Toml });
        Ok(Self { too_large: source.too_large || bytes.len() > LARGEST, misencoded, ..source })
    }

    /// Its tree, unless its syntax is broken.
    pub fn parse(&self, problems: &mut ProblemList) -> Option<SettingNode> {
        if self.too_large {
            let message = "the file is larger than 1 MiB, the limit for a job or schema";
            problems.at_span(ProblemCode::Syntax, 0..0, message).hint("is it the data instead?");
            return None;
        }
        if self.misencoded {
            let at = self.text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
            problems.at_span(ProblemCode::Syntax, at..at, "this is not UTF-8").hint("save the file as UTF-8");
            return None;
        }
        let parsed =
            if self.notation == Notation::Json { tree::from_json(&self.text) } else { tree::from_toml(&self.text) };
        for (span, error) in parsed.errors {
            problems.add_error(ProblemCode::Syntax, Anchor::Span(span), &error);
        }
        parsed.root
    }
}
