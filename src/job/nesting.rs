//! The schema file of Complex Sort.

use std::path::Path;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::problems::{Anchor, Pointer, ProblemList};
use super::source::Source;
use super::{ComplexSettings, deserialize};
use crate::error::text::printable;
use crate::error::{ErrorKind, ProblemCode, Result};

/// Which `__Type` may stand where. A record out of place is unmatched; the order is never affected.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["roots"]))]
pub struct Nesting {
    /// The types that a root may have.
    #[schemars(length(min = 1))]
    pub roots: Vec<String>,
    /// The types that each type's children may have. A type that is not listed has no children.
    pub children: IndexMap<String, Vec<String>>,
}

impl Nesting {
    /// Reads a schema in TOML or JSON, for [`ComplexSettings::nesting`](crate::ComplexSettings::nesting).
    ///
    /// # Errors
    ///
    /// Those of [`Job::from_file`](crate::Job::from_file).
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let source = Source::read(path.as_ref())?;
        let mut problems = ProblemList::new(source.notation);
        let mut nesting = Self::default();
        if let Some(mut root) = source.parse(&mut problems) {
            // Only editors read this.
            root.table().map(|table| table.shift_remove("$schema"));
            deserialize::within(&mut root, &Pointer::default(), "children", |children, at| {
                deserialize::settings::<IndexMap<String, Vec<String>>>(children, at, &mut problems);
            });
            nesting = deserialize::whole(&mut root, &mut problems);
            if !problems.is_unreadable(&Pointer::to("roots")) {
                let span = root.find(&["roots"]).map_or(0..0, |roots| roots.span.clone());
                nesting.check(Anchor::Span(span), &mut problems);
            }
        }
        if problems.list.is_empty() { Ok(nesting) } else { Err(problems.into_error(Some(&source))) }
    }

    pub(super) fn check(&self, anchor: Anchor, problems: &mut ProblemList) {
        if self.roots.is_empty() {
            let hint = "list the types of roots in `roots`, as in [\"Order\"]";
            problems.add(ProblemCode::BadValue, anchor, "the schema allows no root").hint(hint);
        }
    }
}

/// Replaces the name of a schema file by what it says. `has_source` tells that the job was read from a text.
///
/// A problem of the schema is one of the job, but alone it is returned: that error has its carets in the schema.
pub(super) fn resolve(settings: &mut ComplexSettings, has_source: bool, problems: &mut ProblemList) -> Result<()> {
    let anchor = |setting| Anchor::Value(Pointer::to("complex").join(setting));
    if let Some(nesting) = &settings.nesting {
        nesting.check(anchor("nesting"), problems);
    }
    let Some(path) = settings.schema.take() else { return Ok(()) };
    if settings.nesting.is_some() {
        problems
            .add(ProblemCode::BadValue, anchor("schema"), "the job has both a schema file and a nesting")
            .hint("remove one");
    }
    match Nesting::from_file(&path) {
        Ok(nesting) => settings.nesting = Some(nesting),
        Err(error) if error.kind() != ErrorKind::Job || (!has_source && problems.list.is_empty()) => return Err(error),
        Err(error) => {
            for problem in error.problems() {
                let name = printable(&path.display().to_string());
                let (line, column) = (problem.line.unwrap_or(1), problem.column.unwrap_or(1));
                let message = format!("{name}:{line}:{column}: {}", problem.message);
                problems.add(problem.code, anchor("schema"), message).hint.clone_from(&problem.hint);
            }
        }
    }
    Ok(())
}
