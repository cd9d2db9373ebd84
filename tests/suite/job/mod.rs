//! Job files, flags and their schemas.

mod files;
mod flags;
mod released;
mod schema_generator;
mod schemas;
