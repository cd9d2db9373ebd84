//! The attributes and text of a document, checked against the entities that it declares.

use super::attributes::{Attribute, read_judging, read_value};
use super::content::check_judging;
use super::cursor::MarkupCursor;
use super::entities::Entities;
use super::references::ReferenceSite;
use crate::error::Fault;

/// Checks `rest`, a tag after its name and without its `>` or `/>`, and fills `out` with its attributes.
#[inline(always)]
pub(crate) fn read_attributes(rest: &[u8], entities: &Entities, out: &mut Vec<Attribute>) -> Result<(), Fault> {
    out.clear();
    if rest.is_empty() {
        return Ok(());
    }
    read_judging(rest, &mut |name| entities.check_use(name, ReferenceSite::Attribute), out)
}

/// The offset of the quote that closes the attribute's value at `quote`, and whether that is plain, if it is sound.
#[inline(always)]
pub(crate) fn pass_value(bytes: &[u8], quote: usize, entities: &Entities) -> Option<(usize, bool)> {
    let mut cursor = MarkupCursor { bytes, at: quote };
    let (value, is_plain) =
        read_value(&mut cursor, &mut |name| entities.check_use(name, ReferenceSite::Attribute)).ok()?;
    Some((value.end, is_plain))
}

/// Checks the references in character data, and that it holds no `]]>`.
pub(crate) fn check_text(text: &[u8], entities: &Entities) -> Result<(), Fault> {
    check_judging(text, |name| entities.check_use(name, ReferenceSite::Text))
}
