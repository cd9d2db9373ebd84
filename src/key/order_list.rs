//! Checks the texts of `order` and `order-file`, and gives each its place.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use super::settings::SettingProblem;
use super::spec::FieldSpec;
use super::text::TextOrder;
use super::value::LONGEST_VALUE;
use crate::error::text::quoted;

/// The most bytes in an order file, which is held in memory.
const LARGEST_FILE: u64 = 256 << 20;

pub(super) fn fill(order: &mut TextOrder, spec: &FieldSpec) -> Vec<SettingProblem> {
    let mut problems = Vec::new();
    for text in &spec.order {
        problems.extend(
            list(order, spec, text)
                .err()
                .map(|(what, mend)| SettingProblem::new("order", format!("order {what}"), mend)),
        );
    }
    if let Some(path) = spec.order_file.as_ref().filter(|_| spec.order.is_empty())
        && let Err((what, mend)) = list_lines(order, spec, path)
    {
        let name = quoted(path.as_os_str().as_encoded_bytes());
        problems.push(SettingProblem::new("order-file", format!("the order file {name} {what}"), mend));
    }
    problems
}

/// Fails with what is wrong, and the mend.
fn list(order: &mut TextOrder, spec: &FieldSpec, text: &str) -> Result<(), (String, &'static str)> {
    let text = if spec.trim { text.trim() } else { text };
    if text.is_empty() {
        Err(("lists an empty text, which is null".into(), "remove it, and place nulls with nulls= or default="))
    } else if spec.split.as_deref().is_some_and(|separator| !separator.is_empty() && text.contains(separator)) {
        Err((format!("lists {}, which split would divide", quoted(text)), "list single parts, or remove split"))
    } else {
        match order.list(text.as_bytes()) {
            Ok(true) => Ok(()),
            Ok(false) => Err((format!("lists {} twice", quoted(text)), "remove one")),
            Err(fault) => Err((format!("lists {}, which {}", quoted(text), fault.reason(spec)), "remove it")),
        }
    }
}

/// Lists the lines of a file. Blank ones are skipped.
fn list_lines(order: &mut TextOrder, spec: &FieldSpec, path: &Path) -> Result<(), (String, &'static str)> {
    let unreadable = |cause| {
        (format!("cannot be read: {cause}"), "check its path, which in a job file starts at that file's folder")
    };
    let mut file = BufReader::new(File::open(path).map_err(unreadable)?);
    let (mut line, mut size, mut has_text) = (Vec::new(), 0, false);
    for number in 1_u64.. {
        line.clear();
        let length = file.by_ref().take(LONGEST_VALUE as u64 + 3).read_until(b'\n', &mut line).map_err(unreadable)?;
        size += length as u64;
        if length == 0 {
            break;
        } else if length > LONGEST_VALUE + 2 || size > LARGEST_FILE {
            return Err((
                format!("is past the limit of 64 KiB for a line and 256 MiB in all at line {number}"),
                "shorten it",
            ));
        }
        let text = str::from_utf8(&line).map_err(|_| (format!("is not UTF-8 in line {number}"), "save it as UTF-8"))?;
        let text = text.strip_prefix('\u{feff}').filter(|_| number == 1).unwrap_or(text).trim_end_matches(['\n', '\r']);
        if text.bytes().any(|byte| matches!(byte, b'\r' | 0)) {
            return Err((
                format!("has a CR or NUL within line {number}"),
                "save it as UTF-8, with LF or CRLF line ends",
            ));
        } else if !text.trim().is_empty() {
            // They cannot be seen, and would keep the line from matching.
            if !spec.trim && text.trim().len() < text.len() {
                return Err((format!("has blanks around the text of line {number}"), "remove them, or add trim"));
            }
            has_text = true;
            list(order, spec, text).map_err(|(what, mend)| (format!("{what} (line {number})"), mend))?;
        }
    }
    if has_text { Ok(()) } else { Err(("is empty".into(), "write one text on each line")) }
}
