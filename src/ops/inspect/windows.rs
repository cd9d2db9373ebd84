//! Takes an input through a scanner on one thread, a window at a time.

use crate::error::Result;
use crate::format::{Scanned, Stop, Window, too_long};
use crate::read::batch::LONGEST_BATCH;
use crate::read::{CharacterSet, Document, Position};

const WINDOW: usize = 128 << 10;

/// Gives `scan` each window in turn, starting where it stopped, until it finishes or finds a fault.
pub(super) fn scan(document: &mut Document<'_>, mut scan: impl FnMut(Window<'_>) -> Scanned) -> Result<()> {
    let characters = CharacterSet::of(document);
    let (mut buffer, mut kept, mut position) = (Vec::new(), 0, Position::default());
    loop {
        // The window grows with a long token, so that this is scanned only a few times.
        let is_final = !document.read(&mut buffer, kept, WINDOW.max(kept / 2).min(LONGEST_BATCH - kept));
        let failure = if is_final { document.take_failure() } else { None };
        let (mut rest, mut stop) = (&buffer[..], Stop::Paused);
        let place = |position: Position, bytes| position.after(bytes).in_file(&document.name);
        while stop == Stop::Paused {
            let (length, mut fault);
            (length, stop, fault) =
                match scan(Window { bytes: rest, until: usize::MAX, is_last: is_final && failure.is_none() }) {
                    Ok((0, Stop::Starved)) if rest.len() >= LONGEST_BATCH => (0, stop, Some(too_long(0))),
                    Ok((length, stop)) => (length, stop, None),
                    Err(fault) => (rest.len(), stop, Some(fault)),
                };
            characters.check_scanned(&rest[..length], &mut fault);
            if let Some(fault) = fault {
                let place = place(position, &rest[..fault.at]);
                return Err(fault.into_error().at(place));
            }
            (position, rest) = (position.after(&rest[..length]), &rest[length..]);
        }
        if is_final {
            return failure.map_or(Ok(()), |failure| Err(failure.or_at(|| place(position, rest))));
        }
        kept = rest.len();
        let start = buffer.len() - kept;
        buffer.copy_within(start.., 0);
    }
}
