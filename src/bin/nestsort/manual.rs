//! Completions and manual pages, generated from the flags.

use std::io;

use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};
use nestsort::{Error, ErrorCode, Result};

use crate::commands::Cli;
use crate::streams;

pub fn completions(shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "nestsort", &mut script);
    streams::print(script)
}

/// Prints the page of the command `name`, or else the overview.
pub fn page(name: Option<&str>) -> Result<()> {
    let mut program = Cli::command().disable_help_subcommand(true);
    program.build();
    let Some(command) = name.map_or(Some(&program), |name| program.find_subcommand(name)) else {
        let names: Vec<_> = program.get_subcommands().map(Command::get_name).collect();
        let message = format!("there is no command {}", name.unwrap_or_default().escape_debug());
        return Err(Error::new(ErrorCode::InvalidCall, message).with_hint(format!("write one of {}", names.join(", "))));
    };
    let mut page = Vec::new();
    render(command, &mut page).map_err(|cause| Error::system("cannot make the page", cause))?;
    streams::print(page)
}

fn render(command: &Command, page: &mut Vec<u8>) -> io::Result<()> {
    let man = Man::new(command.clone()).source(concat!("nestsort ", env!("CARGO_PKG_VERSION")));
    man.render_title(page)?;
    man.render_name_section(page)?;
    man.render_synopsis_section(page)?;
    verbatim("EXAMPLES", command.get_before_help(), page)?;
    man.render_options_section(page)?;
    if command.has_subcommands() {
        man.render_subcommands_section(page)?;
    }
    verbatim("NOTES", command.get_after_help(), page)
}

/// A section whose lines stay as they are.
fn verbatim(title: &str, text: Option<impl ToString>, page: &mut Vec<u8>) -> io::Result<()> {
    let Some(text) = text else { return Ok(()) };
    Roff::new()
        .control("SH", [title])
        .control("nf", [])
        .text([roman(text.to_string())])
        .control("fi", [])
        .to_writer(page)
}
