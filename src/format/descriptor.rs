//! The formats, and all that the engine must know of each besides its scanner.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::csv;

/// The syntax of an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Format {
    /// One XML document.
    Xml,
    /// One JSON value, or a series of objects.
    Json,
    /// One JSON value per line.
    Jsonl,
    /// Delimited rows.
    Csv,
    /// Records whose fields stand at fixed places.
    Fixed,
    /// ASC X12 interchanges.
    X12,
    /// UN/EDIFACT interchanges.
    Edifact,
}

/// What paths and fields mean. The formats of one family share a scanner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    /// Elements and attributes under one root.
    Xml,
    /// Members and items.
    Json,
    /// Rows of cells, which nest by their types.
    Rows,
}

/// What an input may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CharacterSet {
    /// Unless its encoding is named, the input is sorted as its bytes.
    AnyBytes,
    Utf8,
    /// The characters that XML 1.0 allows.
    Xml,
}

/// What must stand between two records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Separator {
    /// Each record shows its own end.
    Nothing,
    /// A comma, or a line end in a series of values.
    Comma,
    LineEnd,
}

/// All that the engine must know of a format.
#[derive(Debug)]
pub(crate) struct Descriptor {
    /// How messages name it.
    pub title: &'static str,
    pub family: Family,
    /// The extensions that state it, in lower case.
    pub extensions: &'static [&'static str],
    /// Which of the input settings that only some formats have apply to it.
    pub settings: &'static [&'static str],
    pub characters: CharacterSet,
    pub separator: Separator,
    /// Every row has a type, with no setting to say where.
    pub has_row_types: bool,
    /// It counts its own records, so none may be dropped, set aside or joined with those of another input.
    pub has_control_counts: bool,
    /// A likelier mend than a key's own for a bad value in the record that a text begins with.
    pub hint_for_record: fn(&[u8]) -> Option<&'static str>,
}

impl Format {
    /// Every format, in the order in which help lists them.
    pub const ALL: &[Self] = &[Self::Xml, Self::Json, Self::Jsonl, Self::Csv, Self::Fixed, Self::X12, Self::Edifact];

    #[inline]
    pub(crate) const fn descriptor(self) -> &'static Descriptor {
        match self {
            Self::Xml => &Descriptor {
                title: "XML",
                family: Family::Xml,
                extensions: &["xml"],
                settings: &["namespaces", "comments"],
                characters: CharacterSet::Xml,
                separator: Separator::Nothing,
                has_row_types: false,
                has_control_counts: false,
                hint_for_record: |_| None,
            },
            Self::Json => &JSON,
            Self::Jsonl => &Descriptor { title: "JSON Lines", extensions: &["jsonl", "ndjson"], ..JSON },
            Self::Csv => &Descriptor {
                title: "CSV",
                family: Family::Rows,
                extensions: &["csv", "tsv"],
                settings: &["delimiter", "quote", "header", "skip", "footer", "type-column"],
                characters: CharacterSet::AnyBytes,
                separator: Separator::LineEnd,
                has_row_types: false,
                has_control_counts: false,
                hint_for_record: csv::hint_for_row,
            },
            Self::Fixed => &Descriptor {
                title: "fixed width",
                family: Family::Rows,
                extensions: &[],
                settings: &["record-length", "skip", "footer", "type-column"],
                // Places count characters, so the encoding must be known.
                characters: CharacterSet::Utf8,
                separator: Separator::LineEnd,
                has_row_types: false,
                has_control_counts: false,
                hint_for_record: |_| None,
            },
            Self::X12 => &Descriptor { title: "X12", ..EDI },
            Self::Edifact => &Descriptor { title: "EDIFACT", ..EDI },
        }
    }

    #[inline]
    pub(crate) const fn family(self) -> Family {
        self.descriptor().family
    }
}

const JSON: Descriptor = Descriptor {
    title: "JSON",
    family: Family::Json,
    extensions: &["json"],
    settings: &[],
    characters: CharacterSet::Utf8,
    separator: Separator::Comma,
    has_row_types: false,
    has_control_counts: false,
    hint_for_record: |_| None,
};

/// Both standards use the same extensions, so only the first segment tells them apart.
const EDI: Descriptor = Descriptor {
    title: "EDI",
    family: Family::Rows,
    extensions: &[],
    settings: &[],
    characters: CharacterSet::AnyBytes,
    separator: Separator::Nothing,
    has_row_types: true,
    has_control_counts: true,
    hint_for_record: |_| None,
};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_formats_are_listed() {
        let schema = schemars::schema_for!(Format);
        assert_eq!(schema.get("oneOf").and_then(|choices| choices.as_array()).map(Vec::len), Some(Format::ALL.len()));
    }
}
