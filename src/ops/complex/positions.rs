//! The line and column of every record, in as little as a byte each. Any record may turn out to need naming.

use super::log::{Log, LogReader};
use crate::error::Result;
use crate::order::store::Store;
use crate::read::Position;

/// The records in one entry of the log.
const GROUP: u64 = 32;

/// What the first record of a group is counted from.
const BEFORE_ALL: Position = Position { line: 0, column: 0 };

/// LEB128 numbers. For each record: twice the lines since the one before, plus 1 if a different column follows.
pub(super) struct Positions<'s> {
    groups: Log<'s>,
    last_group: Vec<u8>,
    last: Position,
    count: u64,
}

impl<'s> Positions<'s> {
    pub fn new(store: &'s Store) -> Self {
        Self { groups: Log::new(store), last_group: Vec::new(), last: BEFORE_ALL, count: 0 }
    }

    #[inline]
    pub fn push(&mut self, position: Position) -> Result<()> {
        let has_new_column = position.column != self.last.column;
        write_number(2 * (position.line - self.last.line) + u64::from(has_new_column), &mut self.last_group);
        if has_new_column {
            write_number(position.column, &mut self.last_group);
        }
        self.last = position;
        self.count += 1;
        if self.count.is_multiple_of(GROUP) {
            self.last = BEFORE_ALL;
            self.groups.push(&self.last_group)?;
            self.last_group.clear();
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
    groups: LogReader<'a>,
}

impl PositionReader<'_> {
    /// Records must be asked for in ascending order.
    pub fn get(&mut self, record: u64) -> Result<Position> {
        let is_last = record / GROUP == self.positions.count / GROUP;
        let mut group = if is_last { &self.positions.last_group } else { self.groups.get(record / GROUP)? };
        let mut position = BEFORE_ALL;
        for _ in 0..=record % GROUP {
            let change = read_number(&mut group);
            position.line += change / 2;
            if change % 2 == 1 {
                position.column = read_number(&mut group);
            }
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
