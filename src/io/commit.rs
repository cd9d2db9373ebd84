//! Renames finished drafts into place, in an order in which no failure or crash loses a record.

use std::collections::BTreeSet;
use std::fs::{File, Metadata};
use std::path::PathBuf;
use std::sync::Mutex;

use super::draft::{self, Draft, HiddenFile, NamingPermit};
use super::identity::is_unchanged;
use super::{folder_of, writing};
use crate::machine::lock;
use crate::{Error, ErrorCode, Result};

/// The names of the files that the latest commit of this process replaced.
static LATEST: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// A draft that is whole and on disk.
pub(super) struct Finished {
    pub name: String,
    pub draft: Draft,
    /// How the target looked before it was read, if it is an input too.
    pub as_input: Option<Metadata>,
}

/// A finished draft that only needs its rename.
struct Rename {
    name: String,
    from: HiddenFile,
    to: PathBuf,
    as_input: Option<Metadata>,
}

impl Rename {
    fn refuse_changed_input(&self) -> Result<()> {
        match &self.as_input {
            Some(before) if !self.to.symlink_metadata().is_ok_and(|now| is_unchanged(before, &now)) => {
                let message = format!("{} changed while it was being sorted, so it was not replaced", self.name);
                Err(Error::new(ErrorCode::InputChanged, message).with_hint("run again when nothing else writes to it"))
            }
            _ => Ok(()),
        }
    }
}

/// Does all that can fail for any file before the first rename. Inputs are replaced last, once the files that hold
/// their other records are safe.
pub(super) fn commit(finished: Vec<Finished>) -> Result<()> {
    if finished.is_empty() {
        return Ok(());
    }
    let permit = NamingPermit::acquire();
    let (mut inputs, mut others) = (Vec::new(), Vec::new());
    for Finished { name, draft, as_input } in finished {
        let to = draft.target.clone();
        let from = draft.into_hidden(&permit).map_err(|cause| Error::system(writing(&name), cause))?;
        if as_input.is_some() { &mut inputs } else { &mut others }.push(Rename { name, from, to, as_input });
    }
    inputs.iter().try_for_each(Rename::refuse_changed_input)?;

    let mut replaced = Vec::new();
    let renamed = [others, inputs].into_iter().try_for_each(|group| rename_all(group, &permit, &mut replaced));
    let renamed = renamed.map_err(|error| match replaced.join(", ") {
        names if names.is_empty() => error,
        names => error.within(format_args!("already replaced {names}, but no more")),
    });
    *lock(&LATEST) = replaced;
    renamed
}

fn rename_all(group: Vec<Rename>, permit: &NamingPermit, replaced: &mut Vec<String>) -> Result<()> {
    let mut folders = BTreeSet::new();
    let renamed = group.into_iter().try_for_each(|rename| {
        rename.refuse_changed_input()?;
        let Rename { name, from, to, .. } = rename;
        from.rename(&to, permit).map_err(|cause| Error::system(format_args!("cannot replace {name}"), cause))?;
        folders.insert(folder_of(&to).to_owned());
        replaced.push(name);
        Ok(())
    });
    for folder in folders {
        // A drop folder cannot be opened, and a share may refuse to sync. The files are in place all the same.
        let _ = File::open(folder).and_then(|folder| folder.sync_all());
    }
    renamed
}

pub(super) fn halt<T>(end: impl FnOnce(&[String]) -> T) -> T {
    let _halted = draft::halt();
    let replaced = lock(&LATEST).clone();
    end(&replaced)
}
