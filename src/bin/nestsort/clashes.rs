//! Calls whose files contradict each other, or would destroy one another.

use std::path::{Path, PathBuf};

use nestsort::Result;
use same_file::Handle;

use super::console::{name, refuse};
use super::run::Files;
use super::streams::{is_stdin, is_stdout};

impl Files<'_> {
    /// Two names for one output are left to [`nestsort::Outputs`], which knows where each leads.
    pub fn refuse_clashes(&self) -> Result<()> {
        if self.inputs.iter().filter(|path| is_stdin(path)).count() > 1 {
            return refuse("standard input can be read only once: give - once");
        }
        if self.written().filter(|path| is_stdout(path)).count() > 1 {
            return refuse("only one output can go to standard output: name a file for the others, as with -o FILE");
        }
        let is_stream = |path: &&PathBuf| {
            is_stdin(path) || is_stdout(path) || path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir())
        };
        if let Some(stream) = self.inputs.iter().find(|path| self.mode.in_place && is_stream(path)) {
            let stream = if is_stdin(stream) { "standard input".to_owned() } else { name(stream) };
            return refuse(format!("--in-place cannot replace {stream}: name a regular file, or use -o FILE"));
        }

        let inputs = || self.inputs.iter().map(PathBuf::as_path);
        let named = || self.written().filter(|path| !is_stdout(path));
        if self.prints()
            && let Some(stdout) = Handle::stdout().ok().filter(is_regular)
            && let Some(path) = inputs().chain(named()).find(|path| is_same(&stdout, path))
        {
            return refuse(format!(
                "standard output is redirected to {}, which this run uses: use -o instead",
                name(path)
            ));
        }
        if let Some(path) = overwritten([self.report, self.reasons].into_iter().flatten(), inputs) {
            return refuse(format!("{} is an input, which a report would replace: name another file", name(path)));
        }
        match overwritten(named(), || self.job.into_iter()) {
            Some(path) => {
                refuse(format!("{} is the job, which an output would replace: name another file", name(path)))
            }
            None => Ok(()),
        }
    }
}

/// The first of `written` that is one of the files that `read` lists.
fn overwritten<'a, I>(mut written: impl Iterator<Item = &'a Path>, read: impl Fn() -> I) -> Option<&'a Path>
where
    I: Iterator<Item = &'a Path>,
{
    written.find(|path| regular_file(path).is_some_and(|file| read().any(|other| is_same(&file, other))))
}

fn is_same(file: &Handle, path: &Path) -> bool {
    let other = if is_stdin(path) { Handle::stdin().ok() } else { regular_file(path) };
    other.as_ref() == Some(file)
}

/// Opens nothing else, since opening a pipe would wait for its other end.
fn regular_file(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok()).flatten()
}

fn is_regular(handle: &Handle) -> bool {
    handle.as_file().metadata().is_ok_and(|file| file.is_file())
}
