//! Text between markup, and the text of an entity, which may hold markup.

use quick_xml::parser::{ElementParser, Parser};

use super::attributes::read_judging;
use super::cursor::MarkupCursor;
use super::markup::skip_aside;
use super::references::{ReferenceSite, check_reference};
use crate::error::Fault;
use crate::error::text::excerpt;

/// Checks character data, and asks `judge` about each entity that it uses.
pub(super) fn check_judging<'a>(
    text: &'a [u8],
    mut judge: impl FnMut(&'a [u8]) -> Result<(), String>,
) -> Result<(), Fault> {
    for at in memchr::memchr2_iter(b'&', b'>', text) {
        if text[at] == b'&' {
            check_reference(text, at, &mut judge)?;
        } else if text[..at].ends_with(b"]]") {
            return Err(Fault::malformed(at - 2, "text cannot hold ]]>").with_hint("write it as ]]&gt;"));
        }
    }
    Ok(())
}

/// Checks that an entity's text could be the content of an element, and lists the entities that it uses in turn.
pub(super) fn check_content(text: &[u8]) -> Result<Vec<(&[u8], ReferenceSite)>, Fault> {
    let mut cursor = MarkupCursor::new(text);
    let (mut uses, mut open) = (Vec::new(), Vec::new());
    let mut note = |name, context| {
        uses.push((name, context));
        Ok(())
    };
    while !cursor.is_done() {
        if skip_aside(&mut cursor)? {
            continue;
        } else if cursor.skip("<![CDATA[") {
            cursor.until("]]>")?;
        } else if cursor.skip("</") {
            let name = cursor.name("a name after </")?;
            if open.pop() != Some(name) {
                return Err(Fault::malformed(cursor.at, format!("</{}> matches no start tag", excerpt(name))));
            }
            cursor.skip_blanks();
            cursor.token(">")?;
        } else if cursor.skip("<") {
            let name = cursor.name("a name after <")?;
            let length = ElementParser::default().feed(cursor.rest());
            let tag = &cursor.rest()[..length.ok_or_else(|| Fault::malformed(cursor.at, "a tag is never closed"))?];
            let attributes = tag.strip_suffix(b"/").unwrap_or_else(|| {
                open.push(name);
                tag
            });
            read_judging(attributes, &mut |name| note(name, ReferenceSite::Attribute), &mut Vec::new())?;
            cursor.at += tag.len() + 1;
        } else {
            let length = memchr::memchr(b'<', cursor.rest()).unwrap_or(cursor.rest().len());
            check_judging(&cursor.rest()[..length], |name| note(name, ReferenceSite::Text))?;
            cursor.at += length;
        }
    }
    match open.last() {
        Some(name) => Err(Fault::malformed(cursor.at, format!("<{}> has no end tag", excerpt(name)))),
        None => Ok(uses),
    }
}
