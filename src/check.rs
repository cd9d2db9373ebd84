//! The check of order, for either kind of job.

use crate::{Input, Job, Report, Result, complex, engine};

/// Reads an input to its end, and fails with [`ErrorKind::Unsorted`](crate::ErrorKind::Unsorted) if the job would change it.
///
/// The error names the first record that is out of order. Any fault of the input outranks it.
///
/// ```
/// use nestsort::{ErrorKind, Input, Job};
///
/// let job = Job::builder().by(".").build()?;
/// nestsort::check(&job, Input::reader("good.json", &b"[9, 10]"[..]))?;
/// let error = nestsort::check(&job, Input::reader("bad.json", &b"[10, 9]"[..])).unwrap_err();
/// assert_eq!((error.kind(), error.place().unwrap().column), (ErrorKind::Unsorted, 6));
/// # Ok::<(), nestsort::Error>(())
/// ```
pub fn check(job: &Job, input: Input<'_>) -> Result<Report> {
    if job.is_complex() { complex::check(job, input) } else { engine::check(job, input) }
}
