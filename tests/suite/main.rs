//! All tests through the public API and the program, in one binary, so that the model is compiled once.

#[cfg(all(unix, feature = "cli"))]
mod cli;
#[cfg(all(unix, feature = "cli"))]
mod common;
mod complex;
mod job;
mod library;
mod model;
mod rows;
mod sort;
