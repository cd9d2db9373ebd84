//! The rules of XML 1.0 that quick-xml leaves to its user, and the decoding of values.
//!
//! The offset of a [`Fault`](crate::error::Fault) counts from the start of the slice that was given, which need not
//! be UTF-8.

mod attributes;
mod characters;
mod content;
mod cursor;
mod doctype;
mod entities;
mod markup;
mod references;
#[cfg(test)]
mod tests;
mod values;

pub(crate) use attributes::{Attribute, read_attributes};
pub(crate) use characters::{first_bad_character, name_length};
pub(crate) use content::check_text;
pub(crate) use entities::Entities;
pub(crate) use markup::{check_comment, check_declaration, check_instruction};
pub(crate) use values::decode_cdata;
