//! The frame of a list parent: its text, and the records of each list in it.

use super::list::List;
use super::{Outlet, Template};
use crate::error::Result;
use crate::order::store::Store;
use crate::read::program::Program;
use crate::write::arrange::Changes;

pub(super) struct ListParent<'s> {
    /// How many list parents were open when it was, itself included.
    pub depth: usize,
    pub template: Template<'s>,
    pub lists: Vec<List<'s>>,
}

impl<'s> ListParent<'s> {
    pub fn new(store: &'s Store, depth: usize) -> Self {
        Self { depth, template: Template::new(store), lists: Vec::new() }
    }

    pub fn held(&self) -> usize {
        self.template.held() + self.lists.iter().map(List::held).sum::<usize>()
    }

    /// Spills the largest of its parts.
    pub fn spill(&mut self) -> Result<()> {
        match self.lists.iter().map(List::held).max() {
            Some(most) if most > self.template.held() => List::spill_largest(self.lists.iter_mut(), most),
            _ => self.template.spill(),
        }
    }

    /// Writes the text with the sorted records in their places.
    pub fn write(self, program: &Program, changes: &mut [Changes], outlet: &mut impl Outlet) -> Result<()> {
        let sharers = self.lists.len();
        let lists = self.lists.into_iter().map(|list| Ok(list.finish(program, sharers)?.0));
        let mut lists = lists.collect::<Result<Vec<_>>>()?;
        lists.iter().for_each(|list| list.expect_separator(self.template.last_separator()));
        let mut template = self.template.into_reader()?;
        while let Some(places) = template.next(outlet)? {
            match lists.binary_search_by_key(&places.transaction, |list| list.transaction) {
                Ok(list) => drop(lists[list].write(&places.separator, places.count, outlet)?),
                // The places of an extracted list are filled later.
                Err(_) => outlet.put_places(places.transaction, &places.separator, places.count)?,
            }
        }
        lists.into_iter().try_for_each(|list| list.finish(changes).map(drop))
    }
}
