//! The CSV file that says why each record was set aside.

use std::io::Write;

use crate::error::{Error, Result};
use crate::order::store::{Destination, Rope};
use crate::read::program::Program;
use crate::read::{SetAside, Validator};

/// The header of the reasons of a sort.
pub(crate) const BAD_RECORDS_HEADER: &[u8] = b"file,line,record,field,value,reason\n";

/// Adds a row for each bad record that the current batch closes.
pub(crate) fn write_bad_records(program: &Program, validator: &Validator<'_>, rows: &mut Rope<'_>) -> Result<()> {
    let (file, mut row) = (validator.location.file.as_bytes(), Vec::new());
    for SetAside { record, position, number } in validator.set_aside() {
        let (line, number) = (position.line.to_string(), number.to_string());
        let field = record.field.map_or("", |field| &program.fields[field].name);
        row.clear();
        write_row(
            &[
                file,
                line.as_bytes(),
                number.as_bytes(),
                field.as_bytes(),
                &record.value,
                record.reason.as_str().as_bytes(),
            ],
            &mut row,
        );
        rows.put(&row)?;
    }
    Ok(())
}

/// Writes the whole file. The rows wait in a rope until then, since a run that fails writes nothing.
pub(crate) fn write_file(header: &[u8], rows: Rope<'_>, writer: &mut dyn Write) -> Result<()> {
    let failure = |cause| Error::from_io("cannot write the reasons", cause);
    writer.write_all(header).map_err(failure)?;
    let mut rows = rows.into_reader();
    while let page @ [_, ..] = rows.fill()? {
        writer.write_all(page).map_err(failure)?;
        let length = page.len();
        rows.consume(length);
    }
    writer.flush().map_err(failure)
}

/// Appends a row of cells, each of which a spreadsheet shows as the text that it is.
pub(crate) fn write_row(cells: &[&[u8]], out: &mut Vec<u8>) {
    for (index, cell) in cells.iter().enumerate() {
        out.extend((index > 0).then_some(b','));
        write_cell(cell, out);
    }
    out.push(b'\n');
}

fn write_cell(text: &[u8], out: &mut Vec<u8>) {
    let needs_quotes = text.iter().any(|byte| b",;\t\"\r\n".contains(byte));
    out.extend(needs_quotes.then_some(b'"'));
    out.extend(could_be_formula(text).then_some(b'\''));
    for &byte in text {
        out.extend((byte == b'"').then_some(byte));
        out.push(byte);
    }
    out.extend(needs_quotes.then_some(b'"'));
}

/// Spreadsheets pass over blanks and control characters before the sign, and some also take the full-width signs.
fn could_be_formula(text: &[u8]) -> bool {
    let is_negative_number = matches!(text, [b'-', digits @ ..] if digits.iter().all(u8::is_ascii_digit));
    let text = &text[text.iter().position(|&byte| byte > b' ').unwrap_or(text.len())..];
    let signs = ["=", "+", "-", "@", "＝", "＋", "－", "＠"];
    !is_negative_number && signs.iter().any(|sign| text.starts_with(sign.as_bytes()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_cell_becomes_a_formula_or_two_cells() {
        let mut row = Vec::new();
        super::write_row(&[b"=1+1", b"\t@x", b"-12", b"-1+2", b"a;\"b\"", b""], &mut row);
        assert_eq!(row, b"'=1+1,\"'\t@x\",-12,'-1+2,\"a;\"\"b\"\"\",\n");
    }
}
