//! What must hold for any bytes at all. The fuzz targets use this too.

use nestsort::ErrorKind;
use serde_json::value::RawValue;

use super::run::{File, Setup, files, job};

/// A job that no well-formed document can fail, and that looks at every node.
const ANYTHING: &str = "--at //* --optional --by absent(count,optional)";

/// Sorts `bytes` by a job that drops nothing, and gives the output unless the input is refused.
pub fn sound(extension: &str, flags: &str, bytes: &[u8], setup: &Setup) -> Option<Vec<u8>> {
    let (job, inputs, whole) = (job(flags), files(extension, &[bytes]), Setup::batches(1 << 16, 1));
    let outcome = whole.outcome(&job, &inputs);
    assert_eq!(setup.outcome(&job, &inputs), outcome, "{flags}\n{inputs:?}\n{setup:?}");
    let output = match outcome {
        Ok((output, _)) => output,
        Err((kind, message)) => {
            let is_plain =
                message.len() < 2000 && !message.contains(|letter: char| letter.is_control() && letter != '\n');
            assert!(kind == ErrorKind::Data && is_plain, "{flags}\n{inputs:?}\n{message:?}");
            return None;
        }
    };
    let census = |bytes: &[u8]| {
        let mut bytes = bytes.to_vec();
        bytes.sort_unstable();
        bytes
    };
    assert!(census(bytes) == census(&output.0), "no permutation: {flags}\n{inputs:?}\n{output:?}");
    // A row that comes to stand first may look like the mark of another encoding, and so may zeros that have moved.
    let has_new_mark = output.0.iter().take(2).any(|byte| !byte.is_ascii()) && output.0.get(..4) != bytes.get(..4);
    let is_misleading = matches!(extension, "csv" | "txt") && (has_new_mark || bytes.contains(&0));
    // Line ends that move with counted records may come to look like lines of another length.
    let may_seem_lines = flags.contains("--record-length") && bytes.iter().any(|byte| b"\r\n".contains(byte));
    if output.0 != bytes && !is_misleading && !may_seem_lines {
        let again = whole.outcome(&job, &[File::new(&inputs[0].name, output.0.clone())]);
        // A row that has moved up may be one that makes the start of the data doubtful.
        let is_of_start = |message: &str| message.contains("could be the header") || message.contains("Markdown fence");
        if !again.as_ref().is_err_and(|(_, message)| is_of_start(message)) {
            assert_eq!(again.map(|(again, _)| again), Ok(output.clone()), "a second sort: {flags}\n{inputs:?}");
        }
    }
    Some(output.0)
}

/// The bytes after a UTF-8 byte order mark. None for UTF-16, which the other parsers do not read.
fn unmarked(bytes: &[u8]) -> Option<&[u8]> {
    match bytes {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, ..] | [_, 0, ..] => None,
        _ => Some(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)),
    }
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<&RawValue>(text).is_ok()
}

fn is_series_of_objects(text: &str) -> bool {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>().peekable();
    values.peek().is_some() && values.all(|value| value.is_ok_and(|value| value.get().starts_with('{')))
}

/// JSON and JSON Lines are valid where serde_json says so, and strings have the values that it reads.
pub fn with_serde_json(bytes: &[u8], setup: &Setup) {
    let is_valid = |extension, flags| sound(extension, flags, bytes, setup).is_some();
    let verdicts = ["json", "jsonl"].map(|extension| is_valid(extension, ANYTHING));
    let Some(text) = unmarked(bytes).map(str::from_utf8) else { return };
    let wanted = text.map_or([false; 2], |text| {
        let is_blank = |line: &str| line.trim_matches([' ', '\t', '\r']).is_empty();
        [is_json(text) || is_series_of_objects(text), text.split('\n').all(|line| is_blank(line) || is_json(line))]
    });
    let shown = bytes.escape_ascii();
    assert_eq!(verdicts[0], wanted[0], "as JSON: {shown}");
    // Between two values, we also take a CR alone for a line end.
    let has_lone_cr = bytes.windows(2).any(|pair| pair[0] == b'\r' && pair[1] != b'\n');
    assert!(verdicts[1] == wanted[1] || (verdicts[1] && has_lone_cr), "as JSON Lines: {shown}");
    // The scanner has a path of its own for what a job does not look at.
    assert_eq!(is_valid("json", "--by absent(count,optional)"), wanted[0], "{text:?}");

    let strings = |bytes: &[u8]| serde_json::from_slice::<Vec<String>>(unmarked(bytes)?).ok();
    if let Some(mut wanted) = strings(bytes) {
        wanted.sort();
        let output = sound("json", "--by .(text,optional)", bytes, setup);
        assert_eq!(output.and_then(|output| strings(&output)), Some(wanted), "{text:?}");
    }
}

/// Rows and cells are those that the csv crate reads. It accepts any quoting, so this tells whether ours did.
pub fn with_csv(bytes: &[u8], setup: &Setup) -> bool {
    let flags = "--no-header --delimiter , --by #2(text,optional);#1(text,desc,optional)";
    let output = sound("csv", flags, bytes, setup);
    let Some(input) = unmarked(bytes) else { return true };
    let shown = bytes.escape_ascii().to_string();
    let Some(output) = output else {
        let belies_its_mark = input.len() < bytes.len() && str::from_utf8(input).is_err();
        let may_be_utf16 = bytes.contains(&0);
        let has_later_mark =
            bytes.windows(2).skip(1).any(|pair| matches!(pair, [0xef, 0xbb] | [0xff, 0xfe] | [0xfe, 0xff]));
        assert!(
            bytes.contains(&b'"') || belies_its_mark || may_be_utf16 || has_later_mark,
            "refused for no reason: {shown}"
        );
        return false;
    };
    // The csv crate adds blanks after a closing quote to the value. We pass over them.
    let is_padding = |after: &[u8]| {
        let padding = after.iter().take_while(|byte| b" \t".contains(byte)).count();
        padding > 0 && after.get(padding).is_none_or(|byte| b",\r\n".contains(byte))
    };
    if (0..input.len()).any(|at| input[at] == b'"' && is_padding(&input[at + 1..])) {
        return true;
    }
    // It also takes a final Ctrl-Z for part of the last row.
    if input.trim_ascii_end().ends_with(b"\x1a") {
        return true;
    }
    let rows = |bytes: &[u8]| {
        // The csv crate would skip a second byte order mark.
        let bytes = [b"\n", bytes].concat();
        let reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(&bytes[..]);
        let rows = reader.into_byte_records().map(Result::unwrap).filter(|row| !row.as_slice().trim_ascii().is_empty());
        rows.map(|row| row.iter().map(<[u8]>::to_vec).collect()).collect::<Vec<Vec<_>>>()
    };
    let mut wanted = rows(input);
    wanted.sort_by_key(|row| (row.get(1).cloned().unwrap_or_default(), std::cmp::Reverse(row[0].clone())));
    assert_eq!(rows(&output[bytes.len() - input.len()..]), wanted, "{shown}");
    true
}

/// Whether XML is well-formed does not depend on how much of it a job looks at.
pub fn on_xml(bytes: &[u8], setup: &Setup) -> bool {
    let [closely, barely] = [ANYTHING, "--at absent --optional --by ."].map(|flags| sound("xml", flags, bytes, setup));
    assert_eq!(closely.is_some(), barely.is_some(), "{}", bytes.escape_ascii());
    closely.is_some()
}

fn parse_xml(text: &str) -> Result<roxmltree::Document<'_>, roxmltree::Error> {
    roxmltree::Document::parse_with_options(text, roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() })
}

/// roxmltree takes any values in the declaration, and needs no blank after the target of an instruction.
fn has_odd_instruction(text: &str) -> bool {
    const DECLARATIONS: [&str; 2] = ["xml version=\"1.0\"?>", "xml version='1.0' standalone='yes' ?>"];
    text.split("<?").skip(1).any(|rest| {
        let after_target = rest.trim_start_matches(char::is_alphanumeric);
        let is_declaration = rest.to_ascii_lowercase().starts_with("xml");
        (is_declaration && !DECLARATIONS.iter().any(|usual| rest.starts_with(usual)))
            || !(after_target.starts_with("?>") || after_target.starts_with([' ', '\t', '\r', '\n']))
    })
}

/// XML is well-formed where roxmltree says so, and the root's children have the texts that it reads.
pub fn with_roxmltree(bytes: &[u8], setup: &Setup) -> bool {
    let is_valid = on_xml(bytes, setup);
    let Some(Ok(text)) = unmarked(bytes).map(str::from_utf8) else { return is_valid };
    // roxmltree also applies the rules of namespaces, which XML itself does not have.
    let their_fault = parse_xml(&text.replace(':', "_")).err();
    if !is_valid && their_fault.is_none() && has_odd_instruction(text) {
        return false;
    }
    assert_eq!(is_valid, their_fault.is_none(), "{their_fault:?}: {text:?}");
    let Ok(document) = parse_xml(text) else { return is_valid };
    let values = |document: &roxmltree::Document<'_>| -> Vec<(String, String)> {
        let children = document.root_element().children().filter(roxmltree::Node::is_element);
        let texts = |child: roxmltree::Node<'_, '_>| {
            let inner = child.descendants().filter(roxmltree::Node::is_text).filter_map(|node| node.text());
            (inner.collect(), child.attribute("k").unwrap_or_default().to_owned())
        };
        children.map(texts).collect()
    };
    let mut wanted = values(&document);
    wanted.sort();
    let output = sound("xml", "--at */* --optional --by .(text,optional);@k(text,optional)", bytes, setup);
    if let Some(output) = output {
        let output = str::from_utf8(&output).unwrap();
        assert_eq!(values(&parse_xml(output).unwrap()), wanted, "{text:?}");
    }
    true
}
