mod reading;
#[cfg(unix)]
mod writing;
