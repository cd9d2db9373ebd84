//! The schema file of Complex Sort.

use std::path::Path;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::deserialize;
use super::findings::{Findings, Pointer, Site};
use super::source::Source;
use crate::error::{ProblemCode, Result};

/// The checked schema of a Complex Sort: which `__Type` may stand where.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Nesting {
    /// The types that a root may have.
    pub roots: Vec<String>,
    /// The types that each type's children may have. A type that is not listed has no children.
    pub children: IndexMap<String, Vec<String>>,
}

/// Which `__Type` may stand where. A record out of place is unmatched; the order is never affected.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "nestsort Complex Sort schema", extend("required" = ["roots"]))]
pub(super) struct NestingFile {
    /// Where an editor finds the JSON Schema of this file. It has no effect.
    #[serde(rename = "$schema")]
    _json_schema: Option<String>,
    /// The types that a root may have.
    #[schemars(length(min = 1))]
    roots: Vec<String>,
    /// The types that each type's children may have. A type that is not listed has no children.
    children: IndexMap<String, Vec<String>>,
}

impl Nesting {
    /// Reads a schema in TOML or JSON. Its mistakes are reported as a job's are.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let source = Source::read(path.as_ref())?;
        let mut findings = Findings::new(source.dialect);
        let mut file = NestingFile::default();
        if let Some(mut root) = source.parse(&mut findings) {
            deserialize::within(&mut root, &Pointer::default(), "children", |children, at| {
                deserialize::settings::<IndexMap<String, Vec<String>>>(children, at, &mut findings);
            });
            file = deserialize::whole(&mut root, &mut findings);
            if file.roots.is_empty() && !findings.is_spoilt(&Pointer::to("roots")) {
                let span = root.find(&["roots"]).map_or(0..0, |roots| roots.span.clone());
                let mend = source.dialect.set("roots", "[\"Order\"]");
                let message = format!("the schema allows no root: list the types of roots, as in {mend}");
                findings.add(ProblemCode::BadValue, Site::Span(span), message);
            }
        }
        if !findings.list.is_empty() {
            return Err(findings.into_error(Some(&source)));
        }
        Ok(Self { roots: file.roots, children: file.children })
    }
}
