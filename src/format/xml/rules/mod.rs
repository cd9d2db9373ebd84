//! The rules of XML 1.0 that quick-xml leaves to its user, and the decoding of values.
//!
//! The offset of a [`Fault`](crate::error::Fault) counts from the start of the slice that was given, which need not
//! be UTF-8.

mod attributes;
mod characters;
mod content;
mod cursor;
mod doctype;
mod document;
mod entities;
mod markup;
mod references;
#[cfg(test)]
mod tests;
mod values;

pub(crate) use attributes::{Attribute, is_special_in_value};
pub(crate) use characters::{decode_cdata, first_bad_character, first_line_end_of_1_1, name_length};
pub(crate) use document::{check_text, pass_value, read_attributes};
pub(crate) use entities::Entities;
pub(crate) use markup::{Declaration, check_comment, check_declaration, check_instruction};
