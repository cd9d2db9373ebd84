//! The attributes of a start tag.

use std::ops::Range;

use foldhash::HashSet;
use wide::u8x16;

use super::cursor::MarkupCursor;
use super::references::check_reference;
use crate::error::Fault;
use crate::error::text::quoted;

/// Up to this many names are compared in pairs, which is quicker than hashing them.
const FEW: usize = 24;

/// Where one attribute is.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Attribute {
    pub name: Range<usize>,
    /// Inside the quotes.
    pub value: Range<usize>,
    /// The value has no reference, tab or line end, and so needs no decoding.
    pub plain: bool,
}

/// Adds the attributes to `out`, which is empty, and asks `judge` about each entity that they use.
#[inline]
pub(super) fn read_judging<'a>(
    rest: &'a [u8],
    judge: &mut impl FnMut(&'a [u8]) -> Result<(), String>,
    out: &mut Vec<Attribute>,
) -> Result<(), Fault> {
    let read = read_each(MarkupCursor::new(rest), judge, out);
    // A name that was repeated comes before whatever stopped the reading.
    match first_repeated(rest, out) {
        None => read,
        Some(name) => Err(repeated(rest, name)),
    }
}

#[inline]
fn read_each<'a>(
    mut cursor: MarkupCursor<'a>,
    judge: &mut impl FnMut(&'a [u8]) -> Result<(), String>,
    out: &mut Vec<Attribute>,
) -> Result<(), Fault> {
    loop {
        let is_parted = cursor.skip_blanks();
        if cursor.is_done() {
            return Ok(());
        } else if !is_parted {
            return Err(cursor.expected("a blank or the end of the tag"));
        }
        let start = cursor.at;
        let name = start..start + cursor.name("the name of an attribute")?.len();
        cursor.equals()?;
        let (value, plain) = read_value(&mut cursor, judge)?;
        out.push(Attribute { name, value, plain });
    }
}

/// Passes a value in quotes, and says where it is and whether it is plain.
#[inline(always)]
pub(super) fn read_value<'a>(
    cursor: &mut MarkupCursor<'a>,
    judge: &mut impl FnMut(&'a [u8]) -> Result<(), String>,
) -> Result<(Range<usize>, bool), Fault> {
    let Some(quote @ (b'"' | b'\'')) = cursor.peek() else { return Err(cursor.expected("a value in quotes")) };
    let (bytes, start) = (cursor.bytes, cursor.at + 1);
    let (mut at, mut plain) = (start, true);
    loop {
        at = next_special(bytes, at, quote);
        match bytes.get(at) {
            Some(&byte) if byte == quote => break,
            Some(b'&') => at = check_reference(bytes, at, &mut *judge)?,
            Some(b'<') => {
                return Err(Fault::malformed(at, "an attribute's value cannot hold <")
                    .with_hint("write &lt;, or close its quote"));
            }
            Some(_) => at += 1,
            None => return Err(Fault::malformed(cursor.at, "this quote is never closed")),
        }
        plain = false;
    }
    cursor.at = at + 1;
    Ok((start..at, plain))
}

#[inline(always)]
pub(crate) fn is_special_in_value(bytes: u8x16, quote: u8) -> u8x16 {
    let is = |byte| bytes.simd_eq(u8x16::splat(byte));
    is(quote) | is(b'&') | is(b'<') | bytes.simd_lt(u8x16::splat(b' '))
}

/// The offset of the next `quote`, `&`, `<` or control character; else the length.
#[inline]
fn next_special(bytes: &[u8], mut at: usize, quote: u8) -> usize {
    while let Some(&block) = bytes[at..].first_chunk() {
        let found = is_special_in_value(u8x16::from_array(block), quote).to_bitmask();
        if found != 0 {
            return at + found.trailing_zeros() as usize;
        }
        at += 16;
    }
    let is_special = |&byte: &u8| (byte == quote) | (byte == b'&') | (byte == b'<') | (byte < b' ');
    bytes[at..].iter().position(is_special).map_or(bytes.len(), |found| at + found)
}

#[inline]
fn first_repeated(bytes: &[u8], attributes: &[Attribute]) -> Option<Range<usize>> {
    if attributes.len() > FEW {
        return first_repeated_of_many(bytes, attributes);
    }
    let same = |left: &Range<usize>, right: &Range<usize>| {
        left.len() == right.len()
            && bytes[left.end - 1] == bytes[right.end - 1]
            && bytes[left.clone()] == bytes[right.clone()]
    };
    let is_repeated = |&index: &usize| attributes[..index].iter().any(|old| same(&old.name, &attributes[index].name));
    (1..attributes.len()).find(is_repeated).map(|index| attributes[index].name.clone())
}

#[cold]
fn first_repeated_of_many(bytes: &[u8], attributes: &[Attribute]) -> Option<Range<usize>> {
    let mut seen = HashSet::with_capacity_and_hasher(attributes.len(), Default::default());
    attributes.iter().map(|attribute| attribute.name.clone()).find(|name| !seen.insert(&bytes[name.clone()]))
}

#[cold]
fn repeated(bytes: &[u8], name: Range<usize>) -> Fault {
    Fault::malformed(name.start, format!("the attribute {} is given twice", quoted(&bytes[name])))
        .with_hint("remove one")
}
