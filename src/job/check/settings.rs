//! Checks of the settings for input and resources.

use super::Checker;
use crate::error::text::quoted;
use crate::io::check_encoding;
use crate::job::findings::{Dialect, Pointer};
use crate::job::settings::MOST_THREADS;
use crate::job::{Format, Resources, Size};

impl Checker<'_> {
    pub(super) fn input_settings(&mut self) {
        let (input, dialect) = (self.input, self.dialect);
        let mut refuse = |setting: &str, message: String| {
            let is_no_header = (dialect, setting, input.header) == (Dialect::Flags, "header", Some(false));
            let name = dialect.name(if is_no_header { "no-header" } else { setting });
            self.findings.bad_value(Pointer::to("input").join(setting), format!("{name}: {message}"));
        };
        if let Some(Err(message)) = input.encoding.as_deref().map(check_encoding) {
            refuse("encoding", message);
        }
        if input.type_column == Some(0) {
            refuse("type-column", "columns count from 1: write 1 for the first".to_owned());
        }
        if input.type_column.is_some() && input.header == Some(true) {
            refuse("header", format!("with {} there is no header row: remove one", dialect.name("type-column")));
        }
        for prefix in input.namespaces.keys() {
            if prefix.is_empty() || prefix.contains(|c: char| c == ':' || c.is_whitespace()) {
                refuse("namespaces", format!("{} is no prefix: write a name with no colon or blank", quoted(prefix)));
            }
        }
        let for_one_format = [
            ("delimiter", input.delimiter.is_some(), Format::Csv),
            ("header", input.header.is_some(), Format::Csv),
            ("skip", input.skip.is_some(), Format::Csv),
            ("footer", input.footer.is_some(), Format::Csv),
            ("type-column", input.type_column.is_some(), Format::Csv),
            ("namespaces", !input.namespaces.is_empty(), Format::Xml),
            ("comments", input.comments.is_some(), Format::Xml),
        ];
        for (setting, is_set, own) in for_one_format {
            if let Some(format) = input.format.filter(|&format| is_set && format != own) {
                refuse(setting, format!("it is only for {own}, but the format is {format}: remove one"));
            }
        }
    }

    pub(super) fn resources(&mut self, resources: &Resources) {
        let threads = resources.threads.is_some_and(|threads| !(1..=MOST_THREADS).contains(&threads));
        let rules = [
            ("memory", resources.memory == Some(Size(0)), "more than 0, such as 512M"),
            ("max-records", resources.max_records == Some(0), "at least 1"),
            ("max-temp-files", resources.max_temp_files.is_some_and(|files| files < 2), "at least 2"),
            ("threads", threads, &format!("from 1 to {MOST_THREADS}")),
        ];
        for (setting, _, rule) in rules.into_iter().filter(|(_, broken, _)| *broken) {
            let message = format!("{} must be {rule}", self.dialect.name(setting));
            self.findings.bad_value(Pointer::to("resources").join(setting), message);
        }
    }
}
