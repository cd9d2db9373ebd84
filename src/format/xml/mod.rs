//! XML.

mod rules;
