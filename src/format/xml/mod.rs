//! The XML scanner. A token is a stretch of text with the markup that follows it.

mod attributes;
mod comments;
mod lexer;
mod outline;
mod rules;
mod scope;
mod tags;

use std::sync::Arc;

use super::{Halt, Scanned, Sink, Stop, Text, Verbatim, Window, is_blank};
use crate::error::text::excerpt;
use crate::error::{ErrorCode, Fault};
use crate::key::LONGEST_VALUE;
pub(crate) use attributes::StartTag;
use comments::LeadingComments;
pub(crate) use comments::next_on_line;
use lexer::{Aside, CharacterData};
pub(crate) use rules::first_bad_character;
use rules::{Attribute, Declaration, Entities};
pub(crate) use scope::{Bindings, Scope};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum XmlStage {
    Nothing,
    Prolog,
    AfterDoctype,
    Root,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct XmlScanner {
    moves_comments: bool,
    progress: XmlStage,
    declaration: Declaration,
    entities: Arc<Entities>,
    scope: Scope,
    /// The names of the open elements, one after the other, and where each begins.
    names: Vec<u8>,
    name_starts: Vec<usize>,
    /// How many of the open elements, from the root down, are open in the sink.
    watched: usize,
}

/// One call of the scanner.
struct XmlPass<'a, S> {
    state: &'a mut XmlScanner,
    window: Window<'a>,
    sink: &'a mut S,
    comments: LeadingComments,
    attributes: Vec<Attribute>,
    decoded: Vec<u8>,
}

impl XmlScanner {
    pub fn new(moves_comments: bool) -> Self {
        Self {
            moves_comments,
            progress: XmlStage::Nothing,
            declaration: Declaration::default(),
            entities: Arc::default(),
            scope: Scope::default(),
            names: Vec::new(),
            name_starts: Vec::new(),
            watched: 0,
        }
    }

    #[inline]
    fn depth(&self) -> usize {
        self.name_starts.len()
    }

    pub fn has_entities_of(&self, other: &Self) -> bool {
        self.entities == other.entities
    }

    pub fn scan(&mut self, window: Window<'_>, sink: &mut impl Sink) -> Scanned {
        self.scan_from(window, 0, sink)
    }

    /// Scans from the offset `start`, where an earlier scan of the window has paused.
    ///
    /// XML 1.1 is read as far as it means the same as 1.0. Its control characters are malformed in 1.0 anyway.
    pub fn scan_from(&mut self, window: Window<'_>, start: usize, sink: &mut impl Sink) -> Scanned {
        let scanned = self.scan_tokens(window, start, sink);
        if self.declaration.is_version_1_1 {
            let length = scanned.as_ref().map_or_else(|fault| fault.at, |&(length, _)| length);
            if let Some(at) = rules::first_line_end_of_1_1(&window.bytes[start..length]) {
                let message = "this is a line end that only XML 1.1 has, and nestsort reads XML 1.0";
                let fault = Fault::new(ErrorCode::UnsupportedFormat, start + at, message);
                return Err(fault.with_hint("write it as a line feed, which means the same"));
            }
        }
        scanned
    }

    fn scan_tokens(&mut self, window: Window<'_>, mut at: usize, sink: &mut impl Sink) -> Scanned {
        let comments = LeadingComments::default();
        let mut pass = XmlPass { state: self, window, sink, comments, attributes: Vec::new(), decoded: Vec::new() };
        while (at < window.until && !pass.sink.is_full())
            || pass.comments.first_token().is_some()
            || !pass.sink.may_pause(at)
        {
            match pass.token(at) {
                Ok(end) => at = end,
                Err(Halt::Fault(fault)) => return Err(fault),
                Err(Halt::Starved) if window.is_last => return self.finish(window.bytes, at),
                // Comments that may belong to the next record are read again with it.
                Err(Halt::Starved) => return Ok((pass.comments.first_token().unwrap_or(at), Stop::Starved)),
            }
        }
        Ok((at, Stop::Paused))
    }

    fn finish(&self, bytes: &[u8], at: usize) -> Scanned {
        let problem = if let Some(name) = self.open_name() {
            format!("the XML ends inside <{}>: is the file cut short?", excerpt(name))
        } else if !bytes[at..].iter().all(|&byte| is_blank(byte)) {
            "the XML ends in the middle of its markup: is the file cut short?".to_owned()
        } else if self.progress != XmlStage::Root {
            "the input holds no element, so it is no XML".to_owned()
        } else {
            return Ok((bytes.len(), Stop::Finished));
        };
        Err(Fault::malformed(bytes.len(), problem))
    }

    #[inline]
    fn open_name(&self) -> Option<&[u8]> {
        Some(&self.names[*self.name_starts.last()?..])
    }

    #[inline]
    fn is_watched(&self) -> bool {
        self.watched == self.depth()
    }
}

impl<S: Sink> XmlPass<'_, S> {
    #[inline(always)]
    fn token(&mut self, start: usize) -> Result<usize, Halt> {
        let bytes = self.window.bytes;
        if self.state.depth() == 0 {
            refuse_text(bytes, start)?;
        }
        let text = lexer::character_data(bytes, start)?;
        self.check_text(text)?;
        match *bytes.get(text.end + 1).ok_or(Halt::Starved)? {
            b'/' => self.end_tag(text),
            b'!' | b'?' => self.aside(text),
            _ => self.start_tag(text),
        }
    }

    #[inline(always)]
    fn check_text(&self, text: CharacterData) -> Result<(), Fault> {
        if text.is_plain {
            return Ok(());
        }
        rules::check_text(text.of(self.window.bytes), &self.state.entities).map_err(|fault| fault.after(text.start))
    }

    #[inline(always)]
    fn wants_text(&self) -> bool {
        self.state.is_watched() && self.sink.wants_text()
    }

    /// Hands over a token's text. This must wait until the whole token has been read, or it could happen twice.
    #[inline(always)]
    fn report_text(&mut self, text: CharacterData) {
        self.sink.verbatim(Verbatim::Text, self.window.bytes.get(text.start..text.end).unwrap_or_default());
        if self.sink.watches_siblings() && text.start < text.end && self.state.is_watched() {
            let is_text = !text.of(self.window.bytes).iter().all(|&byte| is_blank(byte));
            self.sink.gap(text.start..text.end, is_text);
        }
        if self.wants_text() && text.start < text.end {
            self.sink.text(text.decode(self.window.bytes, &self.state.entities, &mut self.decoded));
        }
    }

    /// Reads a comment, a CDATA section, a processing instruction, the declaration or the DOCTYPE.
    fn aside(&mut self, text: CharacterData) -> Result<usize, Halt> {
        let (bytes, at) = (self.window.bytes, text.end);
        let (aside, end) = lexer::aside(bytes, at)?;
        // The text before a comment that waits for its record may be read again.
        let may_repeat = || !self.wants_text() || (text.of(bytes).trim_ascii().is_empty() && !self.sink.wants_blanks());
        if aside == Aside::Comment && self.state.moves_comments && self.state.is_watched() && may_repeat() {
            self.comments.add(bytes, text, end);
        } else {
            self.comments.clear();
        }
        self.report_text(text);
        let part = if matches!(aside, Aside::Declaration(_)) { Verbatim::Declaration } else { Verbatim::Markup };
        self.sink.verbatim(part, &bytes[at..end]);
        if aside == Aside::Cdata && self.state.is_watched() && self.sink.watches_siblings() {
            self.sink.gap(at..at, true);
        }
        let state = &mut *self.state;
        match aside {
            Aside::Comment | Aside::Instruction => {}
            Aside::Cdata if state.depth() == 0 => {
                return Err(Fault::malformed(at, "CDATA outside the root element").into());
            }
            Aside::Cdata if state.is_watched() && self.sink.wants_text() => {
                let content = &bytes[at + lexer::CDATA_START.len()..end - lexer::CDATA_END.len()];
                self.decoded.clear();
                rules::decode_cdata(&content[..content.len().min(4 * LONGEST_VALUE)], &mut self.decoded);
                self.sink.text(Text::Decoded(&self.decoded));
            }
            Aside::Cdata => {}
            Aside::Declaration(declaration) if state.progress == XmlStage::Nothing && text.start == at => {
                state.declaration = declaration;
            }
            Aside::Declaration(_) => {
                return Err(Fault::malformed(at, "the XML declaration must be the very first thing in the file").into());
            }
            Aside::Doctype if matches!(state.progress, XmlStage::Nothing | XmlStage::Prolog) => {
                let entities = Entities::from_doctype(&bytes[at..end], state.declaration.is_standalone);
                state.entities = Arc::new(entities.map_err(|fault| fault.after(at))?);
                state.progress = XmlStage::AfterDoctype;
            }
            Aside::Doctype => {
                return Err(Fault::malformed(at, "a DOCTYPE may stand only once, before the root element").into());
            }
        }
        if state.progress == XmlStage::Nothing {
            state.progress = XmlStage::Prolog;
        }
        Ok(end)
    }
}

fn refuse_text(bytes: &[u8], start: usize) -> Result<(), Fault> {
    match bytes[start..].iter().position(|&byte| !is_blank(byte)).map(|offset| start + offset) {
        Some(at) if bytes[at] != b'<' => Err(Fault::malformed(at, "malformed XML: text outside the root element")),
        _ => Ok(()),
    }
}
