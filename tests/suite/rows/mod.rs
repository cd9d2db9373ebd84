//! The formats that are made of rows: CSV, fixed width, X12 and EDIFACT.

mod csv;
mod edi;
mod fixed;
mod mistakes;
mod nesting;
mod properties;
