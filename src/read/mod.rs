//! From an input to checked batches with keys.
//!
//! In: an open input and a job's plan. Out: [`batch`]es of record ranges, each with its [`Keys`], in input order.
//! It may use `job`, `format`, `io`, `key` and `error`.

pub(crate) mod batch;
mod characters;
mod document;
mod keys;
mod matcher;
mod position;
pub(crate) mod program;
mod reader;
mod rows;
mod scanner;
mod series;
mod validate;

pub(crate) use characters::{CharacterSet, Repertoire};
pub(crate) use document::Document;
pub(crate) use keys::{Keyed, Keys, group_of, may_be_duplicate};
pub(crate) use matcher::{ExtractedSite, TokenCache};
pub(crate) use position::Position;
pub(crate) use reader::Reader;
pub(crate) use scanner::Scanner;
pub(crate) use series::has_second_value;
pub use validate::PartSummary;
pub(crate) use validate::{SetAside, Validator};
