//! The line and column of every record, in about two bytes each. Any record may turn out to need naming.

use super::tape::{Tape, TapeReader};
use crate::error::Result;
use crate::scan::Position;
use crate::store::Store;

/// The records in one entry of the tape.
const GROUP: u64 = 32;

/// For each record the lines since the one before it in its group, and its column, as LEB128 numbers.
pub(super) struct Positions<'s> {
    groups: Tape<'s>,
    last_group: Vec<u8>,
    last_line: u64,
    count: u64,
}

impl<'s> Positions<'s> {
    pub fn new(store: &'s Store) -> Self {
        Self { groups: Tape::new(store), last_group: Vec::new(), last_line: 0, count: 0 }
    }

    #[inline]
    pub fn push(&mut self, Position { line, column }: Position) -> Result<()> {
        write_number(line - self.last_line, &mut self.last_group);
        write_number(column, &mut self.last_group);
        self.last_line = line;
        self.count += 1;
        if self.count.is_multiple_of(GROUP) {
            self.last_line = 0;
            self.groups.push(|entry| entry.append(&mut self.last_group))?;
        }
        Ok(())
    }

    pub fn held(&self) -> usize {
        self.groups.held()
    }

    pub fn spill(&mut self) -> Result<()> {
        self.groups.spill()
    }

    pub fn reader(&self) -> PositionReader<'_> {
        PositionReader { positions: self, groups: self.groups.reader() }
    }
}

pub(super) struct PositionReader<'a> {
    positions: &'a Positions<'a>,
    groups: TapeReader<'a>,
}

impl PositionReader<'_> {
    /// Records must be asked for in ascending order.
    pub fn get(&mut self, record: u64) -> Result<Position> {
        let is_last = record / GROUP == self.positions.count / GROUP;
        let mut group = if is_last { &self.positions.last_group } else { self.groups.get(record / GROUP)? };
        let mut position = Position { line: 0, column: 0 };
        for _ in 0..=record % GROUP {
            position.line += read_number(&mut group);
            position.column = read_number(&mut group);
        }
        Ok(position)
    }
}

#[inline]
fn write_number(mut number: u64, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

#[inline]
fn read_number(bytes: &mut &[u8]) -> u64 {
    let (mut number, mut shift) = (0, 0);
    while let Some(&byte) = bytes.split_off_first() {
        number |= u64::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            break;
        }
        shift += 7;
    }
    number
}
