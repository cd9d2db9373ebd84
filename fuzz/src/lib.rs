//! The checks that the fuzz targets share with the tests.

#[path = "../../tests/suite/model/agreement.rs"]
pub mod agreement;
#[path = "../../tests/suite/model/jobs.rs"]
pub mod jobs;
#[path = "../../tests/suite/model/run.rs"]
pub mod run;

use run::Setup;

/// Takes the size of batches and reads from the first byte, and gives the rest.
pub fn split(data: &[u8]) -> Option<(Setup, &[u8])> {
    let (&choice, rest) = data.split_first()?;
    let setup = Setup::batches(1 + usize::from(choice % 64), 1);
    Some((if choice >= 128 { setup.reads(1) } else { setup }, rest))
}
