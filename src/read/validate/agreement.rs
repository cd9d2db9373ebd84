//! The check that the values of each key, through all inputs, can be compared with each other.

use super::Location;
use crate::error::text::printable;
use crate::error::{Error, ErrorCode, Place};
use crate::key::{Traits, conflict};
use crate::read::keys::{Site, Witness, Witnesses};
use crate::read::program::Program;

/// For each field, the first value to show each trait.
#[derive(Clone)]
pub(super) struct Agreement(Vec<Vec<(Traits, String, Place)>>);

impl Agreement {
    pub fn new(program: &Program) -> Self {
        Self(vec![Vec::new(); program.fields.len()])
    }

    /// Adds what some values of the current batch showed, up to the first that contradicts an earlier value.
    pub fn add(&mut self, witnesses: &Witnesses, location: &Location, bytes: &[u8]) -> Option<(Site, Error)> {
        let is_new = |witness: &&Witness| self.0[witness.site.field].iter().all(|known| known.0 != witness.shows);
        let mut new: Vec<_> = witnesses.list.iter().filter(is_new).collect();
        new.sort_by_key(|witness| (witness.site, witness.shows));
        for Witness { site, shows, quoted } in new {
            for (earlier_shows, earlier, place) in &self.0[site.field] {
                if let Some(reason) = conflict(*earlier_shows, *shows) {
                    let file = if place.file == location.file {
                        String::new()
                    } else {
                        format!("{}, ", printable(&place.file))
                    };
                    let message = format!("{quoted} and {earlier} ({file}line {}) {reason}", place.line);
                    return Some((*site, Error::new(ErrorCode::MixedValues, message)));
                }
            }
            self.0[site.field].push((*shows, quoted.clone(), location.place(bytes, site.at)));
        }
        None
    }
}
