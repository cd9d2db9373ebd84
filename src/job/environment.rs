//! An administrator's defaults, which come from the environment.

use std::env;
use std::ffi::OsString;
use std::fmt::Display;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

use super::Resources;
use crate::error::{Error, ErrorCode, Result};

impl Resources {
    /// What `NESTSORT_MEMORY`, `NESTSORT_TEMP_DIR` and `NESTSORT_THREADS` say. No other call of the library reads them.
    ///
    /// # Errors
    ///
    /// [`ErrorCode::InvalidCall`] if one has a wrong value.
    pub fn from_env() -> Result<Self> {
        Ok(Self {
            memory: parsed("NESTSORT_MEMORY")?,
            temp_dir: variable("NESTSORT_TEMP_DIR").map(PathBuf::from),
            threads: parsed("NESTSORT_THREADS")?.map(NonZeroUsize::get),
            ..Self::default()
        })
    }
}

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn parsed<T: FromStr<Err: Display>>(name: &str) -> Result<Option<T>> {
    let value = variable(name).map(|value| value.to_string_lossy().trim().parse()).transpose();
    value.map_err(|cause| {
        Error::new(ErrorCode::InvalidCall, format!("the environment variable {name} is wrong: {cause}"))
            .with_hint("correct it, or unset it")
    })
}
