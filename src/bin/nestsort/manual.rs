//! Completions and manual pages, generated from the flags.

use std::io;

use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};
use nestsort::{Result, printable};

use super::commands::Cli;
use super::console::{Exit, refuse};
use super::streams;

pub fn completions(shell: Shell) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "nestsort", &mut script);
    streams::print(script)
}

/// Prints the page of the command `name`, or else the overview.
pub fn page(name: Option<&str>) -> Result<Exit> {
    let mut program = Cli::command().disable_help_subcommand(true);
    program.build();
    let Some(command) = name.map_or(Some(&program), |name| program.find_subcommand(name)) else {
        let names: Vec<_> = program.get_subcommands().map(Command::get_name).collect();
        let name = printable(name.unwrap_or_default());
        return refuse(format!("there is no command {name}: write one of {}", names.join(", ")));
    };
    let mut page = Vec::new();
    streams::printed(render(command, &mut page))?;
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
