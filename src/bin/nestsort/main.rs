//! The `nestsort` command, a thin user of the library: arguments, messages, progress and exit codes.

mod clashes;
mod commands;
mod console;
mod delivery;
mod flags;
mod help;
mod job;
mod key_flags;
mod manual;
mod progress;
mod run;
mod streams;
mod validate;

use clap::Parser;
use nestsort::Result;

use commands::{Cli, Command};
use console::Exit;

fn main() -> std::process::ExitCode {
    let done = match Cli::try_parse() {
        Ok(cli) => streams::survive_size_limit().and_then(|()| dispatch(cli.command)),
        Err(answer) => console::usage(&answer),
    };
    done.unwrap_or_else(|error| console::failure(&error)).into()
}

fn dispatch(command: Command) -> Result<Exit> {
    match command {
        Command::Sort(sort) => run::sort(sort),
        Command::Complex(complex) => run::complex(complex),
        Command::EmitKeys(emit) => run::emit_keys(emit),
        Command::Validate(validate) => validate::validate(validate),
        Command::Inspect(inspect) => run::inspect(inspect),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man { command } => manual::page(command.as_deref()),
    }
}
