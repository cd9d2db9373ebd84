//! The program, run as a user runs it.

mod complex;
mod docs;
mod flags;
mod saved_files;
mod schemas;
mod terminal;
mod writes;
