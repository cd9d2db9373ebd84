//! The program, run as a user runs it.

mod complex;
mod docs;
mod flags;
#[cfg(target_os = "linux")]
mod memory;
mod messages;
mod saved_files;
mod schemas;
mod terminal;
mod writes;
