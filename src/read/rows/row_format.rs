//! The formats that are made of rows, as their scanner tells them apart.

use crate::error::{Error, Result};
use crate::format::Format;
use crate::format::edi::Standard;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RowFormat {
    Csv,
    Fixed,
    Edi(Standard),
}

impl RowFormat {
    pub fn of(format: Format) -> Result<Self> {
        Ok(match format {
            Format::Csv => Self::Csv,
            Format::Fixed => Self::Fixed,
            Format::X12 => Self::Edi(Standard::X12),
            Format::Edifact => Self::Edi(Standard::Edifact),
            Format::Xml | Format::Json | Format::Jsonl => {
                return Err(Error::defect("a nested format was read as rows"));
            }
        })
    }
}
