//! A whole input in memory, as a tree to sort and to walk.
//!
//! In: an input, or Rust values. Out: handles to its records, and the sorted bytes. It may use every other module.
//!
//! The [`content`] is the input, scanned as one batch. Sorting moves no byte: it only notes the new order, as an
//! arrangement or as [`links`]. The [`tree`], and the [`fields`] that are no keys, are made when first wanted.

mod builder;
mod content;
mod fields;
mod finite;
mod links;
mod record;
mod slice;
mod tree;
mod values;

use std::fmt;
use std::io::Write;
use std::sync::OnceLock;
use std::time::Instant;

pub use builder::DatasetBuilder;
pub use record::{Record, Transaction};
pub use slice::{sort_slice, sorted_indices};

use crate::error::text::{nearest, quoted};
use crate::error::{Error, ErrorCode, Reason, Result};
use crate::io::{Input, TextEncoding};
use crate::job::{InputSettings, Job};
use crate::ops::{SortOutputs, sort_apart};
use crate::order::store::Destination;
use crate::read::Keyed;
use crate::read::batch::Spanning;
use crate::report::Report;
use crate::write::arrange::{Arrangement, SmallListLimits};
use crate::write::assemble::write_out;
use content::Content;
use fields::Scans;
use links::Links;
use tree::Tree;

/// An input in memory: its transactions, their records, and each record's parent, children and fields.
///
/// It gives the bytes, counts and errors that [`sort`](crate::sort()) and [`complex`](crate::complex()) give, but never
/// spills, and holds at most 3 GiB.
///
/// ```
/// use nestsort::{Dataset, Job};
///
/// let job = Job::builder().named("Order").by("id").at("lines").named("Line").by("qty(d)").build()?;
/// let orders = r#"[{"id": 2, "lines": [{"qty": 1}, {"qty": 5}]}, {"id": 1, "lines": []}]"#;
/// let mut dataset = Dataset::read(&job, orders)?;
/// dataset.sort()?;
///
/// let line = dataset.transaction("Line")?.records().next().unwrap();
/// assert_eq!(line.field("qty")?, Some("5"));
/// assert_eq!(line.parent().unwrap().field("id")?, Some("2"));
///
/// let mut sorted = Vec::new();
/// dataset.write(&mut sorted)?;
/// assert_eq!(sorted, br#"[{"id": 1, "lines": []}, {"id": 2, "lines": [{"qty": 5}, {"qty": 1}]}]"#);
/// # Ok::<(), nestsort::Error>(())
/// ```
pub struct Dataset {
    job: Job,
    content: Content,
    order: Order,
    tree: OnceLock<Tree>,
    scans: Scans,
}

enum Order {
    AsRead,
    Sorted(Arrangement),
    Linked(Links),
}

impl Dataset {
    /// Reads an input from its bytes. The format is the job's, or else is recognised from the first character.
    ///
    /// # Errors
    ///
    /// Those that [`sort`](crate::sort()) has for the same input: keys are checked here. [`ErrorCode::LimitExceeded`]
    /// past 3 GiB.
    pub fn read(job: &Job, bytes: impl AsRef<[u8]>) -> Result<Self> {
        Self::from_input(job, Input::reader("<input>", bytes.as_ref()))
    }

    /// Reads a file or a reader, whose name appears in messages and can tell the format.
    ///
    /// # Errors
    ///
    /// Those of [`read`](Self::read), and [`ErrorCode::Io`] if reading fails.
    pub fn from_input(job: &Job, input: Input<'_>) -> Result<Self> {
        Self::with_settings(job, job.input(), input)
    }

    fn with_settings(job: &Job, settings: &InputSettings, input: Input<'_>) -> Result<Self> {
        let content = Content::read(job, settings, input)?;
        let scans = Scans::new(job, &content);
        Ok(Self { job: job.clone(), content, order: Order::AsRead, tree: OnceLock::new(), scans })
    }

    /// Puts the records in the job's order, and leaves out those that `unique` or `limit` drop. With
    /// [`max_errors`](crate::JobBuilder::max_errors), it sets the bad ones [aside](Self::unmatched).
    ///
    /// A Complex Sort makes each record a child of the one that it links to, and sets aside the
    /// [unmatched](Self::unmatched).
    ///
    /// # Errors
    ///
    /// Those that [`complex`](crate::complex()) has for ids and for `max-errors`, and [`ErrorCode::Cancelled`].
    pub fn sort(&mut self) -> Result<Report> {
        let (started, content) = (Instant::now(), &self.content);
        let mut report = content.report.clone();
        self.order = if let Some(plan) = &self.job.plan().complex {
            Order::Linked(links::follow(&self.job, plan, content, &mut report)?)
        } else {
            let keyed = Keyed { bytes: &content.text, batch: &content.batch, keys: &content.keys };
            let mut arrangement = Arrangement::default();
            arrangement.fill(&content.program, keyed, SmallListLimits::NONE);
            for (counts, changes) in report.transactions.values_mut().zip(&arrangement.changes[Spanning::WHOLE]) {
                (counts.moved, counts.dropped) = (changes.moved, changes.dropped);
            }
            Order::Sorted(arrangement)
        };
        self.tree.take();
        report.seconds += started.elapsed().as_secs_f64();
        Ok(report)
    }

    /// The transactions, in the job's order. A Complex Sort has one.
    pub fn transactions(&self) -> impl Iterator<Item = Transaction<'_>> {
        (0..self.content.program.transactions.len()).map(|index| Transaction::new(self, index))
    }

    /// The transaction with this name.
    ///
    /// # Errors
    ///
    /// [`ErrorCode::InvalidCall`] for an unknown name, with the nearest ones.
    pub fn transaction(&self, name: &str) -> Result<Transaction<'_>> {
        let found = self.transactions().find(|transaction| transaction.name() == name);
        found.ok_or_else(|| unknown_transaction(name, self.transactions().map(Transaction::name)))
    }

    /// All records in their current order, each directly followed by its descendants, or with children first preceded.
    pub fn records(&self) -> impl Iterator<Item = Record<'_>> {
        self.tree().placed().map(|position| Record::new(self, position))
    }

    /// The records that have no parent, in their current order.
    pub fn roots(&self) -> impl Iterator<Item = Record<'_>> {
        self.tree().children(None).map(|position| Record::new(self, position))
    }

    /// The records that [`sort`](Self::sort) has set aside, in input order: those that are bad, and in a Complex Sort
    /// those that no root reaches.
    pub fn unmatched(&self) -> impl ExactSizeIterator<Item = (Record<'_>, Reason)> {
        let reasons: Vec<_> = match &self.order {
            Order::AsRead => Vec::new(),
            Order::Sorted(_) => self.content.bad.iter().map(|&(_, reason)| reason).collect(),
            Order::Linked(links) => links.forest.unmatched.iter().map(|(_, cause)| cause.reason).collect(),
        };
        reasons
            .into_iter()
            .enumerate()
            .map(|(index, reason)| (Record::new(self, self.tree().placed().end + index), reason))
    }

    /// Writes the input with its records in their current order, in its own encoding. `writer` needs no buffer.
    ///
    /// # Errors
    ///
    /// [`ErrorCode::Io`] if `writer` fails. So that none is lost, unmatched records are an error too:
    /// [`write_apart`](Self::write_apart) takes them.
    pub fn write(&self, mut writer: impl Write + Send) -> Result<()> {
        self.expect_all_matched()?;
        self.write_placed(&mut writer, self.content.encoding)
    }

    /// Writes the result as two files with the same header or envelope: the records that are in order, and the
    /// [unmatched](Self::unmatched).
    ///
    /// # Errors
    ///
    /// Fails before [`sort`](Self::sort) has been called, and if a writer fails.
    pub fn write_apart(&self, mut matched: impl Write + Send, mut unmatched: impl Write + Send) -> Result<()> {
        let Order::Linked(Links { forest, .. }) = &self.order else {
            return self.write_outputs(SortOutputs::new(&mut matched).errors(&mut unmatched));
        };
        self.write_placed(&mut matched, self.content.encoding)?;
        let records: Vec<_> = forest.unmatched.iter().map(|&(record, _)| record).collect();
        links::write(&self.job, &self.content, &records, &mut unmatched, self.content.encoding)
    }

    /// Writes the result of a sort as [`sort_apart`] does, with the reasons or the dropped records too.
    ///
    /// # Errors
    ///
    /// As those of [`sort_apart`], and before [`sort`](Self::sort) has been called.
    pub fn write_outputs(&self, outputs: SortOutputs<'_>) -> Result<()> {
        if matches!(self.order, Order::AsRead) {
            return Err(Error::new(ErrorCode::InvalidCall, "the dataset is not sorted yet")
                .with_hint("call sort first, or use write"));
        }
        // Only the stream shares out records among outputs, so it is given the input once more.
        let mut as_read = Vec::with_capacity(self.content.text.len());
        write_out(&mut as_read, self.content.encoding, self.job.monitor(), |output| output.put(&self.content.text))?;
        sort_apart(&self.job, [Input::unpacked(&self.content.name, &as_read)], outputs).map(drop)
    }

    fn expect_all_matched(&self) -> Result<()> {
        match (&self.order, self.content.bad.first()) {
            (Order::Linked(Links { if_not_set_aside: Some(error), .. }), _) => Err(error.clone()),
            (Order::Sorted(_), Some(&(node, reason))) => {
                let error =
                    Error::new(ErrorCode::Unmatched, format!("this record is set aside ({reason}), and would be lost"));
                Err(error.with_hint("take such records with write_apart").at(self.content.place_of(node)))
            }
            _ => Ok(()),
        }
    }

    fn write_placed(&self, writer: &mut (dyn Write + Send), encoding: TextEncoding) -> Result<()> {
        let Content { text, batch, .. } = &self.content;
        match &self.order {
            Order::AsRead => write_out(writer, encoding, self.job.monitor(), |output| output.put(text)),
            Order::Linked(Links { forest, .. }) => {
                links::write(&self.job, &self.content, &forest.order, writer, encoding)
            }
            Order::Sorted(arrangement) => write_out(writer, encoding, self.job.monitor(), |output| {
                let (mut at, mut outcome) = (0, Ok(()));
                let mut put = |part: &[u8]| {
                    if outcome.is_ok() {
                        outcome = output.put(part);
                    }
                };
                // The outermost nodes are list parents, which stay in their places.
                for list_parent in batch.outermost(0..batch.nodes.len()) {
                    put(&text[at..batch.nodes[list_parent].start()]);
                    arrangement.write_parts(text, batch, list_parent, &mut |part| put(&text[part]));
                    at = batch.nodes[list_parent].end();
                }
                put(&text[at..]);
                outcome
            }),
        }
    }

    fn tree(&self) -> &Tree {
        self.tree.get_or_init(|| match &self.order {
            Order::AsRead => Tree::of_nesting(&self.content.batch, Some, &[]),
            Order::Sorted(arrangement) => {
                Tree::of_nesting(&self.content.batch, |place| arrangement.placed(place), &self.content.bad)
            }
            Order::Linked(Links { forest, .. }) => Tree::of_links(forest, self.content.list()),
        })
    }
}

fn unknown_transaction<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Error {
    let near: Vec<_> = nearest(name, known, 5).into_iter().map(quoted).collect();
    Error::new(ErrorCode::InvalidCall, format!("the job has no transaction {}", quoted(name)))
        .with_hint(format!("the nearest are {}", near.join(", ")))
}

impl fmt::Debug for Dataset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let transactions: Vec<_> = self.transactions().collect();
        f.debug_struct("Dataset").field("input", &self.content.name).field("transactions", &transactions).finish()
    }
}
