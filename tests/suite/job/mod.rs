//! Job files, flags and their schemas.

mod files;
mod flags;
mod released;
mod schemas;
