//! Start and end tags.

use std::ops::Range;

use super::attributes::{self, StartTag};
use super::comments::{LeadingComments, end_with_comments};
use super::lexer::{self, CharacterData};
use super::rules;
use super::{Scope, XmlPass, XmlStage};
use crate::error::Fault;
use crate::error::text::excerpt;
use crate::format::{DEEPEST, Halt, Interest, Name, Shape, Sibling, Sink, Start, Text, Verbatim, is_blank, too_deep};

/// A longer namespace name is kept as it is spelt, so that entities cannot make bindings fill the memory.
const LONGEST_URI: usize = 2048;
const NIL: &[u8] = b":nil";
const SCHEMA_INSTANCE: &[u8] = b"http://www.w3.org/2001/XMLSchema-instance";

/// A checked start tag. Its attributes are in [`XmlPass::attributes`], counted from the end of its name.
struct Tag {
    name: Range<usize>,
    is_empty: bool,
    end: usize,
}

impl<S: Sink> XmlPass<'_, S> {
    #[inline(always)]
    pub(super) fn start_tag(&mut self, text: CharacterData) -> Result<usize, Halt> {
        let (bytes, depth) = (self.window.bytes, self.state.depth());
        let tag = self.read_start_tag(text.end)?;
        let name = &bytes[tag.name.clone()];
        if !self.state.is_watched() {
            return self.skip(&tag);
        }
        let end = if tag.is_empty { self.end_of_record(tag.end)? } else { tag.end };
        self.report_text(text);
        let is_nil = !self.attributes.is_empty() && self.read_namespaces(&tag)?;
        let element = Name::new(Shape::Element, name);
        if self.sink.watches_siblings() {
            let start = Start { is_lone: depth == 0, ..LeadingComments::default().start_of_record(bytes, text) };
            let tag = StartTag::new(bytes, tag.name.end, &self.attributes, self.state);
            let name = Name { scope: Some(&self.state.scope), ..element };
            self.sink.sibling(Sibling { name, start, tag: Some(&tag) });
        }
        let interest = self.sink.interest(Name { scope: Some(&self.state.scope), ..element });
        if let Interest::Value(_) | Interest::Children = interest
            && let Some((content, end)) = self.leaf(&tag)?
        {
            if let Interest::Value(handle) = interest {
                let value = content.decode(bytes, &self.state.entities, &mut self.decoded);
                self.sink.value(handle, if is_nil { Shape::Null } else { Shape::Text }, value, content.start);
            }
            self.comments.clear();
            self.state.scope.leave(depth);
            return Ok(end);
        }
        let is_open = interest != Interest::Nothing && {
            let start = Start { is_lone: depth == 0, ..self.comments.start_of_record(bytes, text) };
            self.sink.open(Name { scope: Some(&self.state.scope), ..element }, start)
        };
        self.comments.clear();
        if !is_open {
            self.state.scope.leave(depth);
            return self.skip(&tag);
        }
        if is_nil {
            self.sink.nil();
        }
        if self.sink.wants_attributes() {
            self.report_attributes(&tag);
        }
        if tag.is_empty {
            return Ok(self.close(tag.end, tag.end, end));
        }
        self.push(name);
        self.state.watched += 1;
        Ok(tag.end)
    }

    #[inline(always)]
    pub(super) fn end_tag(&mut self, text: CharacterData) -> Result<usize, Halt> {
        let bytes = self.window.bytes;
        let tag_end = match self.state.open_name().and_then(|name| bare_end_tag(bytes, text.end, name)) {
            Some(end) => end,
            None => other_end_tag(bytes, text.end, self.state.open_name())?,
        };
        let is_watched = self.state.is_watched();
        let end = if is_watched && self.sink.is_in_record() { self.end_of_record(tag_end)? } else { tag_end };
        self.report_text(text);
        self.state.names.truncate(self.state.name_starts.pop().unwrap_or(0));
        if !is_watched {
            return Ok(tag_end);
        }
        self.comments.clear();
        self.state.watched -= 1;
        Ok(self.close(text.start, tag_end, end))
    }

    #[inline(always)]
    fn read_start_tag(&mut self, at: usize) -> Result<Tag, Halt> {
        let bytes = self.window.bytes;
        let name = at + 1..at + 1 + rules::name_length(&bytes[at + 1..]);
        if name.is_empty() {
            return Err(Fault::malformed(at, "malformed XML: \"<\" must begin a tag")
                .with_hint("in text, write &lt;")
                .into());
        }
        // The first bracket ends the tag if sound attributes come before it. That saves a pass over their quotes.
        let bracket = match lexer::first_bracket(bytes, name.end) {
            Some(bracket) if self.read_attributes(name.end, bracket).is_ok() => bracket,
            _ => {
                let bracket = lexer::tag_end(bytes, name.end, &self.state.entities)?;
                self.read_attributes(name.end, bracket).map(|()| bracket)?
            }
        };
        let is_empty = bytes[bracket - 1] == b'/';
        match self.state.depth() {
            0 if self.state.progress == XmlStage::Root => {
                Err(Fault::malformed(at, "malformed XML: a second root element; a document has only one").into())
            }
            DEEPEST => Err(too_deep(at).into()),
            _ => Ok(Tag { name, is_empty, end: bracket + 1 }),
        }
    }

    #[inline(always)]
    fn read_attributes(&mut self, start: usize, bracket: usize) -> Result<(), Fault> {
        let rest = &self.window.bytes[start..bracket];
        rules::read_attributes(rest.strip_suffix(b"/").unwrap_or(rest), &self.state.entities, &mut self.attributes)
            .map_err(|fault| fault.after(start))
    }

    /// The content and the end of an element that holds only text, if the window shows that it does.
    #[inline(always)]
    fn leaf(&mut self, tag: &Tag) -> Result<Option<(CharacterData, usize)>, Fault> {
        let bytes = self.window.bytes;
        if self.state.depth() == 0 {
            return Ok(None);
        }
        if tag.is_empty {
            return Ok(Some((
                CharacterData { start: tag.end, end: tag.end, is_plain: true, has_return: false },
                tag.end,
            )));
        }
        let Ok(content) = lexer::character_data(bytes, tag.end) else { return Ok(None) };
        let Some(end) = bare_end_tag(bytes, content.end, &bytes[tag.name.clone()]) else { return Ok(None) };
        self.check_text(content)?;
        Ok(Some((content, end)))
    }

    /// Goes on with an element of which the sink wants nothing.
    #[inline(always)]
    fn skip(&mut self, tag: &Tag) -> Result<usize, Halt> {
        if let Some((_, end)) = self.leaf(tag)? {
            return Ok(end);
        }
        self.state.progress = XmlStage::Root;
        if !tag.is_empty {
            self.push(&self.window.bytes[tag.name.clone()]);
        }
        Ok(tag.end)
    }

    #[inline(always)]
    fn push(&mut self, name: &[u8]) {
        self.state.progress = XmlStage::Root;
        self.state.name_starts.push(self.state.names.len());
        self.state.names.extend_from_slice(name);
    }

    #[inline(always)]
    fn end_of_record(&self, tag_end: usize) -> Result<usize, Halt> {
        if self.state.moves_comments {
            end_with_comments(self.window.bytes, tag_end, self.window.is_last)
        } else {
            Ok(tag_end)
        }
    }

    #[inline(always)]
    fn close(&mut self, last_token: usize, tag_end: usize, end_of_record: usize) -> usize {
        let end = if self.sink.is_in_record() { end_of_record } else { tag_end };
        self.sink.close(last_token, end);
        self.state.progress = XmlStage::Root;
        self.state.scope.leave(self.state.depth());
        end
    }

    /// Binds the tag's namespaces, and tells whether it is `xsi:nil`.
    #[inline]
    fn read_namespaces(&mut self, tag: &Tag) -> Result<bool, Fault> {
        let (bytes, depth) = (self.window.bytes, self.state.depth());
        let rest = &bytes[tag.name.end..];
        let mut nil_prefix = None;
        for attribute in &self.attributes {
            let name = &rest[attribute.name.clone()];
            if let Some(prefix) = Scope::bound_by(name) {
                let uri =
                    match attributes::value(attribute, bytes, tag.name.end, &self.state.entities, &mut self.decoded) {
                        Text::Decoded(uri) if uri.len() <= LONGEST_URI => uri,
                        _ => &rest[attribute.value.clone()],
                    };
                self.state.scope.bind(depth, prefix, uri).map_err(|error| error.at_offset(tag.name.start))?;
            } else if name.ends_with(NIL) && matches!(rest[attribute.value.clone()].trim_ascii(), b"true" | b"1") {
                nil_prefix = name.strip_suffix(NIL);
            }
        }
        let is_xsi = |prefix| self.state.scope.uri(prefix).map_or(prefix == b"xsi", |uri| uri == SCHEMA_INSTANCE);
        Ok(nil_prefix.is_some_and(is_xsi))
    }

    #[inline]
    fn report_attributes(&mut self, tag: &Tag) {
        let bytes = self.window.bytes;
        let start_tag = StartTag::new(bytes, tag.name.end, &self.attributes, self.state);
        for attribute in &self.attributes {
            let mut name = start_tag.name_of(attribute);
            self.sink.verbatim(Verbatim::AttributeName, name.bytes);
            self.sink.verbatim(Verbatim::AttributeValue, &bytes[tag.name.end..][attribute.value.clone()]);
            if Scope::bound_by(name.bytes).is_some() {
                continue;
            }
            let mut interest = self.sink.interest(name);
            // Few attributes are wanted, so only those are compared with the others.
            if interest != Interest::Nothing && start_tag.is_shadowed(name.bytes) {
                name.is_shadowed = true;
                interest = self.sink.interest(name);
            }
            if matches!(interest, Interest::Nothing | Interest::Children) {
                continue;
            }
            let value = attributes::value(attribute, bytes, tag.name.end, &self.state.entities, &mut self.decoded);
            let at = tag.name.end + attribute.value.start;
            if let Interest::Value(handle) = interest {
                self.sink.value(handle, Shape::Text, value, at);
            } else if self.sink.open(name, Start::bare(at)) {
                self.sink.text(value);
                self.sink.close(at, at);
            }
        }
    }
}

/// Whether the scanner itself heeds the value of an attribute with this name.
#[inline]
pub(super) fn is_reserved(name: &[u8]) -> bool {
    Scope::bound_by(name).is_some() || name.ends_with(NIL)
}

/// The end of `</name>`, if exactly that stands at `at`.
#[inline(always)]
fn bare_end_tag(bytes: &[u8], at: usize, name: &[u8]) -> Option<usize> {
    let end = at + name.len() + 3;
    matches!(bytes.get(at..end)?, [b'<', b'/', found @ .., b'>'] if crate::format::same_bytes(found, name))
        .then_some(end)
}

/// The end of an end tag with blanks in it, or what is wrong with it.
#[cold]
fn other_end_tag(bytes: &[u8], at: usize, open: Option<&[u8]>) -> Result<usize, Halt> {
    let bracket = at + 2 + memchr::memchr2(b'>', b'<', &bytes[at + 2..]).ok_or(Halt::Starved)?;
    let inner = &bytes[at + 2..bracket];
    let found = &inner[..inner.iter().rposition(|&byte| !is_blank(byte)).map_or(0, |last| last + 1)];
    let problem = match open {
        _ if bytes[bracket] == b'<' => "this end tag lacks its \">\"".to_owned(),
        Some(open) if open == found => return Ok(bracket + 1),
        Some(open) => format!("expected </{}>, found </{}>", excerpt(open), excerpt(found)),
        None => format!("</{}> closes no element", excerpt(found)),
    };
    Err(Fault::malformed(at, format!("malformed XML: {problem}")).into())
}
