//! Finds the declarations of entities in a DOCTYPE. Other declarations are passed over.

use std::ops::Range;

use indexmap::IndexMap;

use super::attributes::read_value;
use super::characters::decode_cdata;
use super::cursor::MarkupCursor;
use super::markup::skip_aside;
use super::references::{Reference, read_reference};
use crate::error::Fault;
use crate::error::text::excerpt;

/// How deep entities may lie within each other, which bounds the recursion that reads them.
pub(super) const MOST_NESTED: usize = 64;

#[derive(Debug, PartialEq)]
pub(super) enum Definition {
    /// The replacement text: character references are resolved, references to entities are not.
    Internal(Vec<u8>),
    /// The name of another file.
    External(Vec<u8>),
    /// Data that is not XML.
    Unparsed,
}

/// What a DOCTYPE says about entities.
#[derive(Default, Debug, PartialEq)]
pub(super) struct Declarations {
    pub entities: IndexMap<Vec<u8>, Definition>,
    /// Whether something that is not read could declare more.
    pub are_incomplete: bool,
}

/// An entity that the default value of an attribute uses.
pub(super) struct DefaultUse {
    pub at: usize,
    pub name: Vec<u8>,
}

enum Parameter {
    Unread(Vec<u8>),
    BeingRead,
    /// External, or read before. The first declaration of a name wins, so a second reading would add nothing.
    Spent,
}

#[derive(Default)]
struct DoctypeReader {
    declarations: Declarations,
    parameters: foldhash::HashMap<Vec<u8>, Parameter>,
    default_uses: Vec<DefaultUse>,
    standalone: bool,
    /// The offsets of the references to parameter entities that are being read, outermost first.
    within: Vec<usize>,
}

/// Reads from `<!DOCTYPE` to its `>`.
pub(super) fn read_doctype(whole: &[u8], standalone: bool) -> Result<(Declarations, Vec<DefaultUse>), Fault> {
    let mut reader = DoctypeReader { standalone, ..DoctypeReader::default() };
    let mut cursor = MarkupCursor::new(whole);
    if !cursor.skip("<!DOCTYPE") {
        return Err(Fault::malformed(0, "write <!DOCTYPE in capitals"));
    }
    cursor.blanks()?;
    cursor.name("the name of the root element")?;
    cursor.skip_blanks();
    reader.declarations.are_incomplete = external_name(&mut cursor)?.is_some() && !standalone;
    cursor.skip_blanks();
    if cursor.skip("[") {
        reader.read_subset(&mut cursor)?;
        if !cursor.skip("]") {
            return Err(cursor.expected("a declaration, or the ] that ends them"));
        }
        cursor.skip_blanks();
    }
    cursor.token(">")?;
    Ok((reader.declarations, reader.default_uses))
}

impl DoctypeReader {
    /// Reads declarations until something else comes.
    fn read_subset(&mut self, cursor: &mut MarkupCursor) -> Result<(), Fault> {
        loop {
            cursor.skip_blanks();
            if cursor.skip("<!ENTITY") {
                self.read_entity(cursor)?;
            } else if cursor.skip("<!ATTLIST") {
                self.pass_declaration(cursor, true)?;
            } else if cursor.skip("<!ELEMENT") || cursor.skip("<!NOTATION") {
                self.pass_declaration(cursor, false)?;
            } else if cursor.peek() == Some(b'%') {
                self.include_parameter(cursor)?;
            } else if !skip_aside(cursor)? {
                return Ok(());
            }
        }
    }

    fn read_entity(&mut self, cursor: &mut MarkupCursor) -> Result<(), Fault> {
        cursor.blanks()?;
        let is_parameter = cursor.skip("%");
        if is_parameter {
            cursor.blanks()?;
        }
        let name = cursor.name("the name of an entity")?.to_vec();
        cursor.blanks()?;
        let definition = match external_name(cursor)? {
            Some(_) if !is_parameter && cursor.skip_blanks() && cursor.skip("NDATA") => {
                cursor.blanks()?;
                cursor.name("the name of a notation")?;
                Definition::Unparsed
            }
            Some(file) => Definition::External(file.to_vec()),
            None => {
                let place = cursor.literal()?;
                Definition::Internal(self.replacement_text(cursor.bytes, place)?)
            }
        };
        cursor.skip_blanks();
        cursor.token(">")?;
        if is_parameter {
            self.parameters.entry(name).or_insert(match definition {
                Definition::Internal(text) => Parameter::Unread(text),
                _ => Parameter::Spent,
            });
        } else {
            self.declarations.entities.entry(name).or_insert(definition);
        }
        Ok(())
    }

    fn replacement_text(&self, bytes: &[u8], Range { start: mut at, end }: Range<usize>) -> Result<Vec<u8>, Fault> {
        let (bytes, mut text) = (&bytes[..end], Vec::new());
        loop {
            let stop = memchr::memchr2(b'&', b'%', &bytes[at..]).map_or(end, |found| at + found);
            if self.within.is_empty() {
                decode_cdata(&bytes[at..stop], &mut text);
            } else {
                text.extend_from_slice(&bytes[at..stop]);
            }
            let reference;
            (reference, at) = match bytes.get(stop) {
                None => return Ok(text),
                Some(b'%') => {
                    return Err(
                        Fault::malformed(stop, "an entity's value cannot hold % here").with_hint("write it as &#37;")
                    );
                }
                Some(_) => read_reference(bytes, stop)?,
            };
            match reference {
                Reference::Number(character) => text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
                _ => text.extend_from_slice(&bytes[stop..at]),
            }
        }
    }

    /// Passes to the `>`. Where the declaration `has_defaults`, what is in quotes must be fit for an attribute.
    fn pass_declaration(&mut self, cursor: &mut MarkupCursor, has_defaults: bool) -> Result<(), Fault> {
        cursor.blanks()?;
        loop {
            match cursor.peek() {
                Some(b'"' | b'\'') if has_defaults => {
                    let at = self.within.first().copied().unwrap_or(cursor.at);
                    read_value(cursor, &mut |name| {
                        self.default_uses.push(DefaultUse { at, name: name.to_vec() });
                        Ok(())
                    })?;
                }
                Some(b'"' | b'\'') => _ = cursor.literal()?,
                None | Some(b'>' | b'<') => return cursor.token(">"),
                Some(_) => cursor.at += 1,
            }
        }
    }

    fn include_parameter(&mut self, cursor: &mut MarkupCursor) -> Result<(), Fault> {
        let at = cursor.at;
        cursor.token("%")?;
        let name = cursor.name("the name of a parameter entity")?;
        cursor.token(";")?;
        let refuse =
            |fault: &str| Err(Fault::malformed(at, format!("the parameter entity %{}; {fault}", excerpt(name))));
        let could_be_elsewhere = std::mem::replace(&mut self.declarations.are_incomplete, !self.standalone);
        let Some(parameter) = self.parameters.get_mut(name) else {
            return if could_be_elsewhere { Ok(()) } else { refuse("is not declared") };
        };
        match std::mem::replace(parameter, Parameter::BeingRead) {
            Parameter::BeingRead => return refuse("refers to itself"),
            Parameter::Unread(_) if self.within.len() == MOST_NESTED => {
                return refuse(&format!("lies more than {MOST_NESTED} entities deep"));
            }
            Parameter::Unread(text) => {
                let mut inner = MarkupCursor::new(&text);
                self.within.push(at);
                self.read_subset(&mut inner).map_err(|fault| fault.moved_to(at))?;
                self.within.pop();
                if !inner.is_done() {
                    return refuse("holds something other than declarations");
                }
            }
            Parameter::Spent => {}
        }
        self.parameters.insert(name.to_vec(), Parameter::Spent);
        Ok(())
    }
}

/// The file that is named after `SYSTEM` or `PUBLIC`, if one of those comes next.
fn external_name<'a>(cursor: &mut MarkupCursor<'a>) -> Result<Option<&'a [u8]>, Fault> {
    if cursor.skip("PUBLIC") {
        cursor.blanks()?;
        cursor.literal()?;
    } else if !cursor.skip("SYSTEM") {
        return Ok(None);
    }
    cursor.blanks()?;
    Ok(Some(&cursor.bytes[cursor.literal()?]))
}
