//! Tells an input's format from its name and its first bytes.

use super::rows::count_characters;
use super::{Format, edi};

/// The extensions under which an EDI message may stand without its interchange.
const EDI_EXTENSIONS: [&str; 3] = ["edi", "x12", "edifact"];

/// Formats that are not read, but could pass for CSV with one column.
const OTHER_FORMATS: &[(&str, &[&str])] = &[
    ("YAML", &["yaml", "yml"]),
    ("TOML", &["toml"]),
    ("an INI or properties file", &["ini", "properties"]),
    ("HCL", &["hcl", "tf", "tfvars"]),
    ("JSON5", &["json5"]),
    ("Markdown", &["md", "markdown"]),
    ("SQL", &["sql"]),
    ("HL7", &["hl7"]),
    ("iCalendar or vCard", &["ics", "vcf"]),
    ("an Excel workbook", &["xlsx", "xlsm", "xlsb", "xls"]),
    ("an office document", &["ods", "odt", "docx", "doc", "rtf", "numbers"]),
    ("PDF", &["pdf"]),
    ("Parquet", &["parquet", "pq"]),
    ("Avro", &["avro"]),
    ("ORC", &["orc"]),
    ("Arrow", &["arrow", "feather"]),
    ("a binary serialisation", &["msgpack", "cbor", "bson", "pkl", "pickle", "npy", "h5", "hdf5"]),
    ("a database", &["sqlite", "sqlite3", "duckdb", "dbf", "mdb", "accdb"]),
    ("a statistics package's data set", &["sav", "dta", "sas7bdat", "rds"]),
    ("an archive or compressed file", &["zip", "tar", "tgz", "7z", "rar", "bz2", "xz", "zst", "lz4", "br"]),
];

impl Format {
    /// The format that an extension in lower case states.
    pub(crate) fn of_extension(extension: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| format.descriptor().extensions.contains(&extension))
    }

    /// The format that an input shows by how it begins, after any blanks.
    pub(crate) fn of_start(text: &[u8], extension: Option<&str>) -> Self {
        match text.first() {
            Some(b'<') => Self::Xml,
            Some(b'[' | b'{') => Self::Json,
            _ => edi::recognise(text, extension.is_some_and(|own| EDI_EXTENSIONS.contains(&own))).unwrap_or(Self::Csv),
        }
    }

    /// The format that an input which fails as CSV more likely has.
    pub(crate) fn mistaken_for_csv(head: &[u8]) -> Option<Self> {
        edi::recognise(head.trim_ascii_start(), true).or_else(|| has_fixed_width(head).then_some(Self::Fixed))
    }
}

/// The name of the format that an extension in lower case stands for, if that format is not read.
pub(crate) fn unread_format(extension: &str) -> Option<&'static str> {
    OTHER_FORMATS.iter().find(|(_, extensions)| extensions.contains(&extension)).map(|&(name, _)| name)
}

/// Whether most of the first lines have no delimiter, and are padded or all of one length.
fn has_fixed_width(head: &[u8]) -> bool {
    const SHORTEST: u64 = 8;
    let lines = head.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.is_empty());
    let lines: Vec<_> = lines.take(20).collect();
    let most = |test: &dyn Fn(&[u8]) -> bool| 2 * lines.iter().filter(|line| test(line)).count() > lines.len();
    let is_even =
        lines.len() > 1 && lines.iter().all(|line| count_characters(line) == count_characters(lines[0]).max(SHORTEST));
    let is_padded = most(&|line| memchr::memmem::find(line, b"  ").is_some());
    (is_even || is_padded) && most(&|line| !line.iter().any(|byte| super::csv::DELIMITERS.contains(byte)))
}
