//! Shares out the outermost records of one input among several outputs, each of which gets all the text around them.
//!
//! Every output is the input with the records of the other outputs dropped: its own fill the first places of their
//! lists. So each open list parent keeps a template for each output, and its lists once.

use super::list::List;
use super::outlet::OutermostLists;
use super::separator::{Surplus, Trimmed};
use super::{Outlet, Template};
use crate::error::{Error, Result};
use crate::format::json::Dialect;
use crate::format::{Family, Separator, is_blank};
use crate::order::store::{Destination, Store};
use crate::order::{Block, Body};
use crate::read::Document;
use crate::read::program::Program;
use crate::write::arrange::{Changes, Places};

/// The records that one output gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Share {
    Kept,
    Dropped,
    SetAside,
}

struct Branch<'a> {
    share: Share,
    destination: &'a mut (dyn Destination + Send),
    surplus: Surplus,
    /// Nothing but blanks has been written.
    is_blank: bool,
}

struct SplitParent<'s> {
    depth: usize,
    /// Its one place stands where no second could.
    is_lone: bool,
    /// For each branch: its template, and its surplus where that begins.
    templates: Vec<(Template<'s>, Surplus)>,
    lists: Vec<List<'s>>,
}

pub(crate) struct Splitter<'a, 's> {
    program: &'a Program,
    store: &'s Store,
    branches: Vec<Branch<'a>>,
    parents: Vec<SplitParent<'s>>,
    /// The top list is JSON values that follow each other without an array.
    is_series: bool,
    /// An output without records would be no JSON.
    needs_value: bool,
}

impl<'a, 's> Splitter<'a, 's> {
    /// The first of the `outputs` must get the kept records, since the dropped ones are found on the way.
    pub fn new(
        program: &'a Program,
        store: &'s Store,
        document: &Document<'_>,
        outputs: Vec<(Share, &'a mut (impl Destination + Send))>,
    ) -> Self {
        let branch = |(share, destination)| Branch {
            share,
            destination: destination as &mut (dyn Destination + Send),
            surplus: Surplus::Nothing,
            is_blank: true,
        };
        let (branches, parents) = (outputs.into_iter().map(branch).collect(), Vec::new());
        let is_series = program.format.family() == Family::Json && !document.is_array();
        Self {
            program,
            store,
            branches,
            parents,
            is_series,
            needs_value: is_series && document.dialect == Dialect::Document,
        }
    }

    fn list(&mut self, transaction: usize) -> Result<&mut List<'s>> {
        let parent = self.parents.last_mut().ok_or_else(|| Error::defect("records arrived outside any list"))?;
        Ok(List::among(&mut parent.lists, self.store, transaction))
    }

    fn empty_first_place(&mut self, branch: usize, transaction: usize, is_lone: bool) -> Result<()> {
        let plan = &self.program.transactions[transaction].plan;
        self.branches[branch].surplus = match self.program.format.descriptor().separator {
            _ if is_lone => return self.with_branch(branch, |out| out.put(b"[]")),
            Separator::Nothing => Surplus::Nothing,
            _ if self.program.format.family() == Family::Json && !(self.is_series && plan.is_top_list()) => {
                Surplus::Comma
            }
            Separator::Comma | Separator::LineEnd => Surplus::LineEnd,
        };
        Ok(())
    }

    /// Calls `write` with the innermost text of one branch.
    fn with_branch<T>(&mut self, index: usize, write: impl FnOnce(&mut Trimmed<'_>) -> Result<T>) -> Result<T> {
        let Branch { destination, surplus, is_blank, .. } = &mut self.branches[index];
        match self.parents.last_mut() {
            Some(parent) => write(&mut Trimmed { surplus, inner: &mut parent.templates[index].0 }),
            None if self.needs_value => {
                write(&mut Trimmed { surplus, inner: &mut Watched { is_blank, inner: *destination } })
            }
            None => write(&mut Trimmed { surplus, inner: *destination }),
        }
    }

    /// Ends every output.
    pub fn finish(self) -> Result<()> {
        let mut empty = self.branches.into_iter().filter(|branch| self.needs_value && branch.is_blank);
        empty.try_for_each(|branch| branch.destination.put(b"[]"))
    }
}

impl OutermostLists for Splitter<'_, '_> {
    fn add_places(&mut self, depth: usize, places: Places, separator: &[u8]) -> Result<()> {
        if self.parents.last().is_none_or(|parent| parent.depth != depth) {
            let template = |branch: &mut Branch<'_>| (Template::new(self.store), std::mem::take(&mut branch.surplus));
            let templates = self.branches.iter_mut().map(template).collect();
            self.parents.push(SplitParent { depth, is_lone: places.is_lone, templates, lists: Vec::new() });
        }
        if places.is_lone && self.program.format.family() == Family::Xml {
            return Err(super::surroundings::root_error());
        }
        let mut templates = self.parents.last_mut().into_iter().flat_map(|parent| &mut parent.templates);
        templates.try_for_each(|(template, _)| template.put_places(places.transaction, separator, places.count))
    }

    fn add_records(&mut self, transaction: usize, block: Block, count: u64) -> Result<()> {
        self.list(transaction)?.add(block, count)
    }

    fn set_aside(&mut self, transaction: usize, record: Body<'_>) -> Result<()> {
        self.list(transaction)?.set_aside.push(record)
    }

    fn close_parent(&mut self, depth: usize, changes: &mut [Changes]) -> Result<()> {
        let Some(parent) = self.parents.pop_if(|parent| parent.depth == depth) else { return Ok(()) };
        let (mut sorted, mut set_aside, mut dropped) = (Vec::new(), Vec::new(), Vec::new());
        let (sharers, is_lone) = (parent.lists.len(), parent.is_lone);
        let transactions: Vec<_> = parent.lists.iter().map(|list| list.transaction).collect();
        for list in parent.lists {
            let (own, others) = list.finish(self.program, sharers)?;
            own.expect_separator(parent.templates[0].0.last_separator());
            sorted.push(own);
            set_aside.push(others.into_reader());
        }
        for (index, (template, surplus)) in parent.templates.into_iter().enumerate() {
            let (share, mut template) = (self.branches[index].share, template.into_reader()?);
            self.branches[index].surplus = surplus;
            while let Some(places) = self.with_branch(index, |out| template.next(out).map(|next| next.cloned()))? {
                let list = transactions.binary_search(&places.transaction).ok();
                let list = list.ok_or_else(|| Error::defect("places are left without a list"))?;
                let is_filled = self.with_branch(index, |out| {
                    let queue = match share {
                        Share::Kept => return Ok(sorted[list].write(&places.separator, places.count, out)? > 0),
                        Share::Dropped => &mut dropped[list],
                        Share::SetAside => &mut set_aside[list],
                    };
                    queue.write(&places.separator, places.count, out).map(|written| written > 0)
                })?;
                if !is_filled && places.separator.is_empty() {
                    self.empty_first_place(index, places.transaction, is_lone)?;
                }
            }
            for list in sorted.drain(..) {
                dropped.push(list.finish(changes)?.into_reader());
            }
        }
        Ok(())
    }
}

impl Destination for Splitter<'_, '_> {
    fn put(&mut self, text: &[u8]) -> Result<()> {
        (0..self.branches.len()).try_for_each(|index| self.with_branch(index, |out| out.put(text)))
    }
}

impl Outlet for Splitter<'_, '_> {
    fn outermost_lists(&mut self) -> Option<&mut dyn OutermostLists> {
        Some(self)
    }

    fn held(&self) -> usize {
        let templates = self.parents.iter().flat_map(|parent| &parent.templates).map(|(template, _)| template.held());
        templates.chain(self.parents.iter().flat_map(|parent| &parent.lists).map(List::held)).sum()
    }

    /// Spills the largest list, or else the templates.
    fn spill(&mut self) -> Result<()> {
        let templates =
            self.held() - self.parents.iter().flat_map(|parent| &parent.lists).map(List::held).sum::<usize>();
        match self.parents.iter().flat_map(|parent| &parent.lists).map(List::held).max() {
            Some(most) if most > templates => {
                List::spill_largest(self.parents.iter_mut().flat_map(|parent| &mut parent.lists), most)
            }
            _ => self
                .parents
                .iter_mut()
                .flat_map(|parent| &mut parent.templates)
                .try_for_each(|(template, _)| template.spill()),
        }
    }
}

/// A destination that notes whether all that it is given is blank.
struct Watched<'a> {
    is_blank: &'a mut bool,
    inner: &'a mut dyn Destination,
}

impl Destination for Watched<'_> {
    fn put(&mut self, bytes: &[u8]) -> Result<()> {
        *self.is_blank = *self.is_blank && bytes.iter().all(|&byte| is_blank(byte));
        self.inner.put(bytes)
    }
}
