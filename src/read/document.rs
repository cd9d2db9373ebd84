//! An open input whose format is known.

use std::io::{self, Read};

use super::Position;
use crate::error::text::printable;
use crate::error::{Error, ErrorCode, ErrorKind, Fault, Result};
use crate::format::json::Dialect;
use crate::format::{is_blank, line_end_length, unread_format};
use crate::io::{Input, InputView, TextEncoding};
use crate::job::{Format, InputSettings};

/// How much is read before anything is decided, and how far that may grow.
const FIRST_HEAD: usize = 256 << 10;
const LONGEST_HEAD: usize = 16 << 20;

pub(crate) struct Document<'a> {
    pub name: String,
    pub encoding: TextEncoding,
    /// Where what is read can be read again, until a run takes this.
    pub view: Option<InputView>,
    pub format: Format,
    pub dialect: Dialect,
    /// The first line end, or LF. It is empty if records have a stated length.
    pub line_end: &'static [u8],
    /// How many characters each record has, if the job says.
    pub record_length: Option<usize>,
    pub(super) is_named_tsv: bool,
    /// Nothing tells its format: no setting, no extension and no character.
    pub is_formless: bool,
    /// The number of columns in the header under which the rows of CSV will stand, if that is another input's.
    pub joined_width: Option<usize>,
    /// The head shows no whole line end, so what is read is searched for the first.
    seeks_line_end: bool,
    head: Vec<u8>,
    /// How much of the head has been passed on.
    taken: usize,
    /// `None` after the end, or a failure.
    rest: Option<Box<dyn Read + Send + 'a>>,
    /// Why reading stopped early. It waits its turn, as the bytes before it may hold an earlier fault.
    failure: Option<Error>,
}

impl<'a> Document<'a> {
    pub fn open(input: Input<'a>, settings: &InputSettings) -> Result<Self> {
        let extension = input.extension();
        let source = input.open(settings.encoding.as_deref())?;
        let mut document = Self {
            name: source.name,
            encoding: source.encoding,
            view: source.view,
            format: Format::Csv,
            dialect: Dialect::Document,
            line_end: b"\n",
            is_named_tsv: extension.as_deref() == Some("tsv"),
            record_length: settings.record_length,
            is_formless: false,
            joined_width: None,
            seeks_line_end: false,
            head: Vec::new(),
            taken: 0,
            rest: Some(source.reader),
            failure: None,
        };
        while document.grow_head() && document.first_byte().is_none() {}
        if let Some(failure) = document.failure.take_if(|failure| failure.kind() == ErrorKind::System) {
            return Err(failure);
        }
        let unread = extension.as_deref().and_then(unread_format).filter(|_| settings.format.is_none());
        if let Some(name) = unread {
            let problem = format!("its extension says that this is {name}, which nestsort does not read");
            let hint = "convert it to XML, JSON or CSV first. If it is one of those already, say which with ⟦format⟧";
            let error = Error::new(ErrorCode::UnsupportedFormat, problem).with_hint(hint);
            return Err(error.at(Position::default().in_file(&document.name)));
        }
        let (stated, first_byte) = (stated_format(settings, extension.as_deref()), document.first_byte());
        document.is_formless = stated.is_none() && first_byte.is_none() && document.head().1;
        let shown = || Format::of_start(document.head.trim_ascii_start(), extension.as_deref());
        document.format = stated.unwrap_or_else(shown);
        document.dialect = match document.format {
            Format::Jsonl => Dialect::Lines,
            _ if stated.is_none() && first_byte == Some(b'{') => Dialect::Either,
            _ => Dialect::Document,
        };
        match first_line_end(&document.head) {
            _ if settings.record_length.is_some() => document.line_end = b"",
            Some(line_end) => document.line_end = line_end,
            None => {}
        }
        Ok(document)
    }

    /// Gives a formless input the format of those that it is joined with.
    pub fn conform(&mut self, format: Format, dialect: Dialect) {
        if self.is_formless {
            (self.format, self.dialect) = (format, if dialect == Dialect::Either { Dialect::Lines } else { dialect });
        }
    }

    /// Makes [`Self::line_end`] right by the end of the input, even if the first line is longer than the head.
    pub(super) fn seek_line_end(&mut self) {
        let is_shown = first_line_end(&self.head[..self.head.len().saturating_sub(1)]).is_some();
        if !is_shown && !self.line_end.is_empty() {
            (self.seeks_line_end, self.line_end) = (true, b"\n");
        }
    }

    fn note_line_end(&mut self, bytes: &[u8]) {
        if self.line_end == b"\r" {
            self.line_end = &b"\r\n"[..1 + usize::from(bytes.starts_with(b"\n"))];
            self.seeks_line_end = false;
        } else if let Some(line_end) = first_line_end(bytes) {
            // A carriage return at the very end may be half of one.
            self.seeks_line_end = memchr::memchr(b'\r', bytes) == Some(bytes.len() - 1) && line_end == b"\r";
            self.line_end = line_end;
        }
    }

    /// The first bytes, and whether they are all.
    pub fn head(&self) -> (&[u8], bool) {
        (&self.head, self.rest.is_none() && self.failure.is_none())
    }

    /// Reads more into the head, unless that is not possible or it is as long as it may be.
    pub fn grow_head(&mut self) -> bool {
        let wanted = (4 * self.head.len()).clamp(FIRST_HEAD, LONGEST_HEAD) - self.head.len();
        let Some(reader) = self.rest.as_mut().filter(|_| wanted > 0) else { return false };
        match reader.take(wanted as u64).read_to_end(&mut self.head) {
            Ok(count) if count == wanted => {}
            outcome => self.stop(outcome.err()),
        }
        true
    }

    fn first_byte(&self) -> Option<u8> {
        self.head.iter().copied().find(|&byte| !is_blank(byte))
    }

    /// Whether it is JSON that begins with an object, which may be all of it or the first of a series.
    pub fn begins_with_object(&self) -> bool {
        self.format == Format::Json && self.first_byte() == Some(b'{')
    }

    /// Whether the top list is the items of an array.
    pub fn is_array(&self) -> bool {
        self.format == Format::Json && self.first_byte() == Some(b'[')
    }

    /// The error for a fault in the head.
    pub(super) fn refuse(&mut self, fault: Fault) -> Error {
        let (error, at) = match self.failure.take() {
            Some(failure) => (failure, self.head.len()),
            None => (fault.error().clone(), fault.at),
        };
        error.at(Position::default().after(&self.head[..at]).in_file(&self.name))
    }

    /// Replaces all of `buffer` after `kept` bytes with up to `wanted` more. Returns whether any may follow.
    pub fn read(&mut self, buffer: &mut Vec<u8>, kept: usize, wanted: usize) -> bool {
        let waiting = &self.head[self.taken..];
        let from_head = waiting.len().min(wanted);
        // Resizing a buffer that was used before clears little or nothing.
        buffer.resize(kept + if self.rest.is_some() { wanted } else { from_head }, 0);
        buffer[kept..kept + from_head].copy_from_slice(&waiting[..from_head]);
        self.taken += from_head;
        let mut filled = kept + from_head;
        while let Some(reader) = self.rest.as_mut().filter(|_| filled < buffer.len()) {
            match reader.read(&mut buffer[filled..]) {
                Ok(count @ 1..) => filled += count,
                outcome => self.stop(outcome.err()),
            }
        }
        buffer.truncate(filled);
        if self.seeks_line_end {
            self.note_line_end(&buffer[kept..]);
        }
        self.rest.is_some() || self.taken < self.head.len()
    }

    /// Makes `earlier`, which is all that has been [read](Self::read), the next to be read.
    pub fn put_back(&mut self, earlier: impl Read + Send + 'a) {
        let waiting = io::Cursor::new(self.head[self.taken..].to_vec());
        let rest = self.rest.take().unwrap_or_else(|| Box::new(io::empty()));
        self.taken = self.head.len();
        self.rest = Some(Box::new(earlier.chain(waiting).chain(rest)));
    }

    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    /// Why the input ended early, if it did.
    pub fn take_failure(&mut self) -> Option<Error> {
        self.failure.take()
    }

    fn stop(&mut self, cause: Option<io::Error>) {
        self.rest = None;
        if let Some(cause) = cause {
            self.failure = Some(Error::from_io(format_args!("cannot read {}", printable(&self.name)), cause));
        }
    }
}

fn first_line_end(bytes: &[u8]) -> Option<&'static [u8]> {
    let at = memchr::memchr2(b'\n', b'\r', bytes)?;
    Some(if bytes[at] == b'\n' { b"\n" } else { &b"\r\n"[..line_end_length(&bytes[at..])] })
}

/// The format that the settings or the extension state.
fn stated_format(settings: &InputSettings, extension: Option<&str>) -> Option<Format> {
    let is_for = |format: Format| settings.for_some_formats().any(|name| format.descriptor().settings.contains(&name));
    settings
        .format
        .or(settings.record_length.map(|_| Format::Fixed))
        .or_else(|| Format::of_extension(extension?))
        .or(is_for(Format::Csv).then_some(Format::Csv))
}
