//! The `nestsort` command, a thin user of the library: flags, signals, standard streams and printing.
//!
//! [`commands`] and the flag modules parse the arguments, [`job`] makes a job of them, and [`run`] or [`validate`] hands
//! that to the library. [`console`] prints what comes back.

mod commands;
mod console;
mod flags;
mod help;
mod job;
mod key_flags;
mod manual;
mod progress;
mod run;
mod signals;
mod spelling;
mod streams;
mod validate;

use std::process::ExitCode;
use std::{panic, thread};

use nestsort::Result;

use commands::{Cli, Command};
use console::{Console, Exit};

/// Enough for records that are nested as deeply as they may be.
const STACK_SIZE: usize = 8 << 20;

fn main() -> ExitCode {
    if has_small_stack()
        && let Ok(thread) = thread::Builder::new().stack_size(STACK_SIZE).spawn(run_command)
    {
        return thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload));
    }
    run_command()
}

fn has_small_stack() -> bool {
    #[cfg(unix)]
    return rustix::process::getrlimit(rustix::process::Resource::Stack)
        .current
        .is_some_and(|size| size < STACK_SIZE as u64 / 2);
    #[cfg(not(unix))]
    true
}

fn run_command() -> ExitCode {
    let (console, done) = match help::parse::<Cli>() {
        Ok(Cli { command, message_format }) => {
            let console = Console::new(message_format, command.has_job_file());
            console.report_panics();
            (console, signals::survive_size_limit().and_then(|()| dispatch(command, console)))
        }
        Err(answer) => {
            let console = Console::for_unparsed_arguments();
            (console, console.usage(&answer))
        }
    };
    done.unwrap_or_else(|error| console.failure(&error)).into()
}

fn dispatch(command: Command, console: Console) -> Result<Exit> {
    match command {
        Command::Sort(sort) => run::sort(&sort, console),
        Command::Complex(complex) => run::complex(&complex, console),
        Command::EmitKeys(emit) => run::emit_keys(&emit, console),
        Command::Validate(validate) => validate::validate(&validate, console),
        Command::Inspect(inspect) => run::inspect(&inspect, console),
        Command::Completions { shell } => manual::completions(shell).map(|()| Exit::Done),
        Command::Man { command } => manual::page(command.as_deref()).map(|()| Exit::Done),
    }
}
