//! Checks of the settings for input and resources.

use super::JobChecker;
use crate::error::text::quoted;
use crate::io::check_encoding;
use crate::job::problems::{Notation, Pointer};
use crate::job::settings::MOST_THREADS;
use crate::job::{Format, Resources, Size};

impl JobChecker<'_> {
    pub(super) fn input_settings(&mut self) {
        let (input, notation) = (self.input, self.notation);
        let mut refuse = |setting: &str, message: &str, hint: Option<&str>| {
            let is_no_header = (notation, setting, input.header) == (Notation::Builder, "header", Some(false));
            let name = notation.name(if is_no_header { "header false" } else { setting });
            self.problems.bad_value(Pointer::to("input").join(setting), format!("{name}: {message}")).hint =
                hint.map(Into::into);
        };
        if let Some(Err(error)) = input.encoding.as_deref().map(check_encoding) {
            let (message, hint) = error.marked_parts();
            refuse("encoding", &message, hint.as_deref());
        }
        if input.type_column == Some(0) {
            refuse("type-column", "columns count from 1", Some("write 1 for the first"));
        }
        if input.type_column.is_some() && input.header == Some(true) {
            refuse(
                "header",
                &format!("with {} there is no header row", notation.name("type-column")),
                Some("remove one"),
            );
        }
        for prefix in input.namespaces.keys() {
            if prefix.is_empty() || prefix.contains(|c: char| c == ':' || c.is_whitespace()) {
                refuse(
                    "namespaces",
                    &format!("{} is no prefix", quoted(prefix)),
                    Some("write a name with no colon or blank"),
                );
            }
        }
        if input.record_length == Some(0) {
            refuse("record-length", "a record has at least 1 character", None);
        }
        let is_fixed = input.format.map_or(input.record_length.is_some(), |format| format == Format::Fixed);
        match input.type_width {
            Some(0) => refuse("type-width", "a type has at least 1 character", None),
            Some(_) if input.type_column.is_none() => {
                refuse("type-width", &format!("it needs {}", notation.name("type-column")), None);
            }
            Some(2..) if !is_fixed => {
                let hint = format!("set {} to fixed", notation.name("format"));
                refuse("type-column", "a range is only for fixed width", Some(&hint));
            }
            _ => {}
        }
        let Some(format) = input.format.or(is_fixed.then_some(Format::Fixed)) else { return };
        for setting in input.for_some_formats().filter(|setting| !format.descriptor().settings.contains(setting)) {
            let owners = Format::ALL.iter().filter(|format| format.descriptor().settings.contains(&setting));
            let owners = owners.map(Format::to_string).collect::<Vec<_>>().join(" and ");
            refuse(setting, &format!("it is only for {owners}, but the format is {format}"), Some("remove one"));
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
            let message = format!("{} must be {rule}", self.notation.name(setting));
            self.problems.bad_value(Pointer::to("resources").join(setting), message);
        }
    }
}
