//! Comments, processing instructions and the XML declaration.

use super::cursor::MarkupCursor;
use crate::error::Fault;
use crate::error::text::quoted;

/// Checks what is between `<!--` and `-->`.
pub(crate) fn check_comment(inner: &[u8]) -> Result<(), Fault> {
    match memchr::memchr_iter(b'-', inner).find(|&at| inner.get(at + 1).is_none_or(|&next| next == b'-')) {
        Some(at) => Err(Fault::malformed(at, "a comment cannot hold --").with_hint("put a blank between the hyphens")),
        None => Ok(()),
    }
}

/// Checks what is between `<?` and `?>`, where that is not the declaration's place.
pub(crate) fn check_instruction(inner: &[u8]) -> Result<(), Fault> {
    let mut cursor = MarkupCursor::new(inner);
    if cursor.name("a name after <?")?.eq_ignore_ascii_case(b"xml") {
        return Err(Fault::malformed(
            0,
            "the declaration <?xml must be in lower case, and the very first thing in the file",
        ));
    }
    if cursor.is_done() { Ok(()) } else { cursor.blanks() }
}

/// What an XML declaration says. The default is for a document without one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Declaration {
    pub is_version_1_1: bool,
    pub is_standalone: bool,
}

/// Checks what is between the declaration's `<?` and `?>`.
pub(crate) fn check_declaration(inner: &[u8]) -> Result<Declaration, Fault> {
    let mut cursor = MarkupCursor::new(inner);
    cursor.token("xml")?;
    let is_version = |value: &[u8]| value.strip_prefix(b"1.").is_some_and(|minor| minor.iter().all(u8::is_ascii_digit));
    let version = setting(&mut cursor, "version", is_version, "1.0")?;
    if version.is_none() {
        cursor.skip_blanks();
        return Err(cursor.expected("version=\"1.0\" first in the XML declaration"));
    }
    let is_label = |value: &[u8]| {
        value.first().is_some_and(u8::is_ascii_alphabetic)
            && value.iter().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(byte))
    };
    setting(&mut cursor, "encoding", is_label, "a name such as UTF-8")?;
    let standalone = setting(&mut cursor, "standalone", |value| value == b"yes" || value == b"no", "yes or no")?;
    cursor.skip_blanks();
    if !cursor.is_done() {
        let message = "an XML declaration holds only version, encoding and standalone, in that order, parted by blanks";
        return Err(Fault::malformed(cursor.at, message));
    }
    Ok(Declaration { is_version_1_1: version == Some(b"1.1"), is_standalone: standalone == Some(b"yes") })
}

/// The value of the declaration's setting `name`, if that comes next.
fn setting<'a>(
    cursor: &mut MarkupCursor<'a>,
    name: &str,
    is_valid: impl Fn(&[u8]) -> bool,
    valid: &str,
) -> Result<Option<&'a [u8]>, Fault> {
    let start = cursor.at;
    if !(cursor.skip_blanks() && cursor.skip(name)) {
        cursor.at = start;
        return Ok(None);
    }
    cursor.equals()?;
    let place = cursor.literal()?;
    let value = &cursor.bytes[place.clone()];
    if !is_valid(value) {
        return Err(Fault::malformed(place.start, format!("{name} cannot be {}", quoted(value)))
            .with_hint(format!("write {valid}")));
    }
    Ok(Some(value))
}

/// Checks and passes a comment or a processing instruction, if one comes next.
pub(super) fn skip_aside(cursor: &mut MarkupCursor) -> Result<bool, Fault> {
    if cursor.skip("<!--") {
        let inner = cursor.until("-->")?;
        check_comment(&cursor.bytes[inner.clone()]).map_err(|fault| fault.after(inner.start))?;
    } else if cursor.skip("<?") {
        let inner = cursor.until("?>")?;
        check_instruction(&cursor.bytes[inner.clone()]).map_err(|fault| fault.after(inner.start))?;
    } else {
        return Ok(false);
    }
    Ok(true)
}
