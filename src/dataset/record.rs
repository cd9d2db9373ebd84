//! Handles to the transactions and records of a dataset.

use std::fmt;

use super::Dataset;
use crate::error::Result;
use crate::error::text::excerpt;
use crate::job::TransactionPlan;

/// One kind of record in a [`Dataset`], such as Order or Line.
#[derive(Clone, Copy)]
pub struct Transaction<'a> {
    dataset: &'a Dataset,
    index: usize,
}

/// One record of a [`Dataset`]. Two are equal if they are the very same record.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub(super) dataset: &'a Dataset,
    /// In the dataset's tree.
    position: usize,
}

impl<'a> Transaction<'a> {
    pub(super) fn new(dataset: &'a Dataset, index: usize) -> Self {
        Self { dataset, index }
    }

    /// Its name in the job. A [`JobBuilder`](crate::JobBuilder) takes that from its path, unless it is given one.
    pub fn name(self) -> &'a str {
        &self.plan().name
    }

    /// The names of the fields that the job declares for it, keys or not.
    pub fn field_names(self) -> impl Iterator<Item = &'a str> {
        self.plan().fields.iter().map(|field| field.name.as_str())
    }

    /// Its records under all parents, in their current order.
    pub fn records(self) -> impl Iterator<Item = Record<'a>> {
        self.dataset.records().filter(move |record| record.transaction().index == self.index)
    }

    fn plan(self) -> &'a TransactionPlan {
        &self.dataset.content.program.transactions[self.index].plan
    }
}

impl<'a> Record<'a> {
    pub(super) fn new(dataset: &'a Dataset, position: usize) -> Self {
        Self { dataset, position }
    }

    /// The transaction that it belongs to.
    #[inline]
    pub fn transaction(self) -> Transaction<'a> {
        Transaction::new(self.dataset, self.dataset.tree().transaction(self.position))
    }

    /// The nearest record around it; after a Complex Sort, the one that it links to. An unmatched record has none.
    ///
    /// In a graph, it is the last of its parents to be written; with children first, the first.
    pub fn parent(self) -> Option<Self> {
        self.dataset.tree().parent(self.position).map(|parent| Self::new(self.dataset, parent))
    }

    /// Those of its children that belong to the named transaction, in their current order.
    ///
    /// # Errors
    ///
    /// [`InvalidCall`](crate::ErrorCode::InvalidCall) for an unknown name.
    pub fn children(self, transaction: &str) -> Result<impl Iterator<Item = Record<'a>> + use<'a>> {
        let index = self.dataset.transaction(transaction)?.index;
        Ok(self.all_children().filter(move |child| child.transaction().index == index))
    }

    /// The records whose [`parent`](Self::parent) it is, in their current order.
    pub fn all_children(self) -> impl Iterator<Item = Record<'a>> {
        let tree = self.dataset.tree();
        tree.children(Some(self.position)).map(move |child| Self::new(self.dataset, child))
    }

    /// The text of a field, or `None` if that is absent, blank or null.
    ///
    /// `name` is that of a field in the job, or else a path from the record, such as `Price/@currency`. The text is as
    /// the input spells it, with escapes and references resolved; of an XML element, it is all the text inside.
    /// Positions, as in `Line[1]`, are those of the input.
    ///
    /// The first call for a field that is no key scans the input once more: for all the fields of the job together, or
    /// for one other path.
    ///
    /// # Errors
    ///
    /// [`SeveralValues`](crate::ErrorCode::SeveralValues) if there are several.
    /// [`InvalidValue`](crate::ErrorCode::InvalidValue) for a JSON object or a value over 64 KiB.
    /// [`InvalidCall`](crate::ErrorCode::InvalidCall) if `name` is no path.
    #[inline]
    pub fn field(self, name: &str) -> Result<Option<&'a str>> {
        self.dataset.field(self.position, name)?.only_value()
    }

    /// As [`field`](Self::field), for one that may have several values: those that are not null, in input order.
    ///
    /// # Errors
    ///
    /// Those of [`field`](Self::field), but for several values.
    pub fn values(self, name: &str) -> Result<Vec<&'a str>> {
        self.dataset.field(self.position, name)?.all_values()
    }

    /// Its bytes as they were read, with the records inside it in input order. They are in UTF-8, unless the input is
    /// CSV in an encoding that was not named.
    pub fn bytes(self) -> &'a [u8] {
        self.dataset.content.bytes_of(self.node())
    }

    #[inline]
    pub(super) fn node(self) -> usize {
        self.dataset.tree().node(self.position)
    }
}

impl PartialEq for Record<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.dataset, other.dataset) && self.position == other.position
    }
}

impl Eq for Record<'_> {}

impl fmt::Debug for Transaction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Transaction").field(&self.name()).finish()
    }
}

impl fmt::Debug for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Record").field(&self.transaction().name()).field(&excerpt(self.bytes())).finish()
    }
}
