//! A whole input as one batch, with its keys, judged by the validator that judges a stream.

use std::time::Instant;

use crate::engine::{Run, report_of};
use crate::error::{ErrorCode, Fault, Place, Reason, Result};
use crate::format::{Stop, Window};
use crate::io::{Input, TextEncoding};
use crate::job::{InputSettings, Job};
use crate::ops::sort_program;
use crate::read::batch::Batch;
use crate::read::program::{Asides, Program};
use crate::read::{CharacterSet, Document, Position, Reader, Scanner, TokenCache};
use crate::read::{Keys, Validator};
use crate::report::Report;
use crate::write::assemble::ListSyntax;

/// Below this weight, a batch's offsets into its values cannot overflow.
const HEAVIEST: usize = 4_000_000_000;

pub(super) struct Content {
    pub name: String,
    /// In UTF-8 without a byte order mark, except for CSV whose encoding was not named.
    pub text: Vec<u8>,
    pub encoding: TextEncoding,
    pub program: Program,
    /// As it was before the first byte.
    pub scanner: Scanner,
    pub batch: Batch,
    pub keys: Keys,
    /// The nodes of the bad records, in input order.
    pub bad: Vec<(usize, Reason)>,
    /// Of the list of a Complex Sort.
    pub syntax: ListSyntax,
    /// With the records read, and the time that it took.
    pub report: Report,
}

impl Content {
    pub fn read(job: &Job, settings: &InputSettings, input: Input<'_>) -> Result<Self> {
        let started = Instant::now();
        let run = Run::new(job);
        let mut document = Document::open(input, settings)?;
        let asides = Asides { max_errors: job.spec().max_errors, keeps_dropped: false };
        let mut program = sort_program(&run, &mut document, asides)?;
        // A Complex Sort counts bad records among the unmatched.
        if job.is_complex() && !document.format.descriptor().has_control_counts {
            program.max_errors = Some(u64::MAX);
        }
        let scanner = Scanner::new(&mut document, &program, settings)?;
        let Some(text) = Reader::new(&mut document, job.monitor().clone()).into_whole()? else {
            return Err(too_large(0).into_error().at(Position::default().in_file(&document.name)));
        };
        let (failure, mut moving) = (document.take_failure(), scanner.clone());
        let mut batch = scan(&mut moving, &program, &text, failure.is_none());
        CharacterSet::of(&document).check(&text, &mut batch);
        let mut keys = Keys::default();
        keys.fill(&program, &text, &mut batch);

        let mut validator = Validator::new(&program);
        validator.begin_input(&document.name);
        validator.note_delimiter(scanner.delimiter());
        validator.enter(&text, &mut batch, &mut keys).map_err(Fault::into_error)?;
        if let Some(failure) = failure {
            return Err(failure.or_at(|| validator.location.place(&text, text.len())));
        }
        validator.end_input(true)?;
        let bad = validator.set_aside().iter().map(|bad| (bad.record.node, bad.record.reason)).collect();
        let report = Report { seconds: started.elapsed().as_secs_f64(), ..report_of(&program, &validator, &[]) };
        let syntax = ListSyntax::of(&document, &moving.extracted_site());
        let Document { name, encoding, .. } = document;
        Ok(Self { name, text, encoding, program, scanner, batch, keys, bad, syntax, report })
    }

    pub fn place(&self, at: usize) -> Place {
        Position::default().after(&self.text[..at]).in_file(&self.name)
    }

    /// Where a node begins.
    pub fn place_of(&self, node: usize) -> Place {
        self.place(self.batch.nodes[node].start())
    }

    /// The bytes of a node as they were read.
    #[inline]
    pub fn bytes_of(&self, node: usize) -> &[u8] {
        &self.text[self.batch.nodes[node].start()..self.batch.nodes[node].end()]
    }
}

/// In a shorter text, filling a cache of tokens costs more than it saves.
const SHORTEST_CACHED: usize = 64 << 10;

/// Scans all of `text` into one batch. `is_whole` says that reading did not fail.
pub(super) fn scan(scanner: &mut Scanner, program: &Program, text: &[u8], is_whole: bool) -> Batch {
    let mut batch = Batch::new(program, HEAVIEST);
    let window = Window { bytes: text, until: usize::MAX, is_last: is_whole };
    let mut cache = (text.len() >= SHORTEST_CACHED).then(TokenCache::default);
    let stop = scanner.scan_cached(program, window, &mut batch, cache.as_mut());
    if stop == Stop::Paused {
        batch.refuse(too_large(batch.length));
    }
    batch
}

fn too_large(at: usize) -> Fault {
    let problem = "the input is too large for a Dataset, which holds up to 3 GiB, and as much again for its records";
    Fault::new(ErrorCode::LimitExceeded, at, problem).with_hint("stream it with sort or complex")
}
