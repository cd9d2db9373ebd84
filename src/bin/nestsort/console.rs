//! What goes to standard error, and the exit codes.

use std::fmt::Display;
use std::process::ExitCode;
use std::{env, io, panic};

use anstream::adapter::strip_str;
use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};
use nestsort::{Error, ErrorCode, ErrorKind, Message, Result, Sink};

use crate::commands::MessageFormat;
use crate::spelling::spell;
use crate::streams;

const ERROR: Style = AnsiColor::Red.on_default().bold();
const HELP: Style = AnsiColor::Cyan.on_default().bold();

/// How the process ends. Of several outcomes, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Done = 0,
    Unsorted = 1,
    Job = 2,
    Data = 3,
    System = 4,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// Prints errors and notices in the form that the call asks for.
#[derive(Clone, Copy)]
pub struct Console {
    format: MessageFormat,
    has_job_file: bool,
}

impl Console {
    pub fn new(format: MessageFormat, has_job_file: bool) -> Self {
        Self { format, has_job_file }
    }

    /// A program that asks for JSON must get it also when another argument is wrong.
    pub fn for_unparsed_arguments() -> Self {
        let arguments: Vec<_> = env::args_os().take_while(|argument| argument != "--").collect();
        let wants_json = arguments.iter().any(|argument| argument == "--message-format=json")
            || arguments.windows(2).any(|pair| pair == ["--message-format", "json"]);
        Self::new(if wants_json { MessageFormat::Json } else { MessageFormat::Text }, false)
    }

    /// A program that reads JSON could make nothing of Rust's report of a bug.
    pub fn report_panics(self) {
        if !self.is_for_people() {
            panic::set_hook(Box::new(move |panic| {
                let error =
                    Error::new(ErrorCode::Internal, format!("internal error: {}", panic.to_string().escape_debug()));
                self.failure(&error.with_hint("discard the output, and report this as a bug"));
            }));
        }
    }

    pub fn is_for_people(self) -> bool {
        self.format == MessageFormat::Text
    }

    /// `error`, with its settings as this call can state them.
    pub fn spelt(self, error: &Error) -> Error {
        error.with_spelling(|setting, value| spell(setting, value, self.has_job_file))
    }

    /// Tells what failed.
    pub fn failure(self, error: &Error) -> Exit {
        let error = match usual_hint(error) {
            Some(hint) if error.hint().is_none() => self.spelt(&error.clone().with_hint(hint)),
            _ => self.spelt(error),
        };
        match self.format {
            MessageFormat::Text => say(as_text(&error)),
            MessageFormat::Json => error.messages().iter().for_each(say_json),
        }
        match error.kind() {
            ErrorKind::Unsorted => Exit::Unsorted,
            ErrorKind::Job => Exit::Job,
            ErrorKind::Data => Exit::Data,
            _ => Exit::System,
        }
    }

    pub fn notices(self, notices: impl IntoIterator<Item = Message>) {
        for notice in notices {
            match self.format {
                MessageFormat::Text => say(format_args!("nestsort: {}", notice.message)),
                MessageFormat::Json => say_json(&notice),
            }
        }
    }

    /// Prints the help, the version, or what is wrong with the arguments.
    pub fn usage(self, answer: &clap::Error) -> Result<Exit> {
        let text = answer.render();
        if !answer.use_stderr() {
            let has_colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
            return streams::print(if has_colour { text.ansi().to_string() } else { text.to_string() })
                .map(|()| Exit::Done);
        }
        if self.is_for_people() {
            say(text.ansi().to_string().trim_end());
            return Ok(Exit::Job);
        }
        // clap's paragraphs are what is wrong, perhaps some tips, and the usage.
        let text = text.to_string();
        let mut paragraphs = text.split("\n\n").map(|lines| lines.split_whitespace().collect::<Vec<_>>().join(" "));
        let error =
            Error::new(ErrorCode::InvalidCall, paragraphs.next().unwrap_or_default().replacen("error: ", "", 1));
        let tip = paragraphs.find_map(|paragraph| Some(paragraph.strip_prefix("tip: ")?.replace(" tip: ", "; ")));
        Err(tip.into_iter().fold(error, Error::with_hint))
    }
}

/// The mend for an error that brings none of its own.
fn usual_hint(error: &Error) -> Option<&'static str> {
    use io::ErrorKind::{FileTooLarge, IsADirectory, NotFound, PermissionDenied, QuotaExceeded, StorageFull};
    Some(match (error.code(), error.io_kind()) {
        _ if !error.problems().is_empty() => return None,
        (ErrorCode::InvalidCall | ErrorCode::InvalidJob, _) => "add --help to see what the command takes",
        (ErrorCode::Malformed, _) => "mend the input at this place, or have it made again",
        (ErrorCode::BadEncoding, _) => "check that the file is whole, and that ⟦encoding⟧ names its encoding",
        (ErrorCode::PathNotFound | ErrorCode::FieldNotFound, _) => "`nestsort inspect` shows what a file holds",
        (ErrorCode::LimitExceeded, _) => "check that the input is sound; docs/command-line.md lists the limits",
        (ErrorCode::OutOfMemory, _) => "allow more with ⟦memory⟧",
        (ErrorCode::Io, Some(NotFound)) => "check the spelling of the name, and the current folder",
        (ErrorCode::Io, Some(IsADirectory)) => "name a file in it",
        (ErrorCode::Io, Some(PermissionDenied)) => "check the permissions of the file and of its folder",
        (ErrorCode::Io, Some(StorageFull | QuotaExceeded | FileTooLarge)) => "make room, or write somewhere else",
        _ => return None,
    })
}

fn as_text(error: &Error) -> String {
    let message = error.message();
    let text = match error.place() {
        // Each of a job's problems has a place and a label of its own.
        _ if !error.problems().is_empty() => message.split("\n\n").map(highlight).collect::<Vec<_>>().join("\n\n"),
        Some(place) => format!("{place}: {ERROR}error{ERROR:#}: {message}"),
        None => format!("nestsort: {ERROR}error{ERROR:#}: {message}"),
    };
    error.hint().into_iter().fold(text, |text, hint| format!("{text}\n{HELP}help{HELP:#}: {hint}"))
}

fn highlight(problem: &str) -> String {
    let problem = problem.replacen("error[", &format!("{ERROR}error{ERROR:#}["), 1);
    problem.replacen("\nhelp:", &format!("\n{HELP}help{HELP:#}:"), 1)
}

fn say_json(message: &Message) {
    // JSON escapes only the oldest control characters, but others can act on a terminal or end a line too.
    let mut line = String::new();
    for character in serde_json::to_string(message).unwrap_or_default().chars() {
        match character {
            '\u{7f}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                line += &format!("\\u{:04x}", u32::from(character));
            }
            _ => line.push(character),
        }
    }
    say(line);
}

fn say(text: impl Display) {
    let mut line = format!("{text}\n");
    if AutoStream::choice(&io::stderr()) == ColorChoice::Never {
        line = strip_str(&line).to_string();
    }
    // There is nowhere to report that standard error fails.
    let _ = Sink::stderr().deliver(line);
}
