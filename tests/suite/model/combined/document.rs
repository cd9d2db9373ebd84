//! A document as its generator knows it, and the plain way to sort it and to set its bad records aside.

use std::cmp::Ordering;

use super::scheme::{Key, Scheme};
use super::values::Value;

#[derive(Clone, Debug)]
pub enum Piece {
    Text(String),
    /// Marks the place of a fault, and has no text.
    Fault(Fault),
    List(List),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub field: String,
    /// `None` where no one value is at fault.
    pub value: Option<String>,
    pub reason: &'static str,
}

#[derive(Clone, Debug)]
pub struct List {
    /// 0 for the outer list, 1 for those in its records.
    pub level: usize,
    /// No separator stands before its first item.
    pub starts_bare: bool,
    pub places: Vec<Place>,
}

#[derive(Clone, Debug)]
pub struct Place {
    pub section: usize,
    /// What stays above it, even when it is emptied.
    pub heading: String,
    pub separator: String,
    pub item: Option<Item>,
}

/// A record with its followers, or something else that stands among records.
#[derive(Clone, Debug, Default)]
pub struct Item {
    pub pieces: Vec<Piece>,
    /// `None` if it is no record.
    pub keys: Option<Vec<Option<Value>>>,
}

/// A record that is set aside. Any one of its faults, each with its line, may be given as the reason.
#[derive(Debug)]
pub struct BadRecord {
    pub file: String,
    pub number: usize,
    pub faults: Vec<(usize, Fault)>,
}

/// Which of the outermost records a file receives.
#[derive(Clone, Copy, PartialEq)]
pub enum Share {
    Output,
    Errors,
    Dropped,
}

pub fn text(pieces: &[Piece]) -> String {
    let mut text = String::new();
    write(pieces, &mut text, &mut Vec::new());
    text
}

/// The faults of a whole file, each with its line.
pub fn faults(pieces: &[Piece]) -> Vec<(usize, Fault)> {
    let (mut text, mut faults) = (String::new(), Vec::new());
    write(pieces, &mut text, &mut faults);
    faults.into_iter().map(|(at, fault)| (1 + text[..at].matches('\n').count(), fault)).collect()
}

fn write(pieces: &[Piece], text: &mut String, faults: &mut Vec<(usize, Fault)>) {
    for piece in pieces {
        match piece {
            Piece::Text(own) => *text += own,
            Piece::Fault(fault) => faults.push((text.len(), fault.clone())),
            Piece::List(list) => {
                let mut is_bare = list.starts_bare;
                for place in &list.places {
                    *text += &place.heading;
                    let Some(item) = &place.item else { continue };
                    *text += if std::mem::take(&mut is_bare) { "" } else { &place.separator };
                    write(&item.pieces, text, faults);
                }
            }
        }
    }
}

fn lists(pieces: &[Piece]) -> impl Iterator<Item = &List> {
    pieces.iter().filter_map(|piece| if let Piece::List(list) = piece { Some(list) } else { None })
}

/// The records of a level, in input order.
pub fn records(pieces: &[Piece], level: usize) -> Vec<&Item> {
    let mut found = Vec::new();
    for list in lists(pieces) {
        for item in list.places.iter().filter_map(|place| place.item.as_ref()) {
            found.extend((list.level == level && item.keys.is_some()).then_some(item));
            found.extend(records(&item.pieces, level));
        }
    }
    found
}

pub fn bad_records(file: &str, pieces: &[Piece], outermost: usize) -> Vec<BadRecord> {
    let mut all = faults(pieces).into_iter();
    let records = records(pieces, outermost).into_iter().zip(1..).map(|(record, number)| {
        let faults = all.by_ref().take(faults(&record.pieces).len()).collect();
        BadRecord { file: file.to_owned(), number, faults }
    });
    records.filter(|record| !record.faults.is_empty()).collect()
}

/// Leaves `share` in the document. Returns the most records that one sorted section kept.
pub fn arrange(pieces: &mut [Piece], scheme: &Scheme, share: Share) -> usize {
    let mut longest = 0;
    for piece in pieces {
        let Piece::List(list) = piece else { continue };
        let is_outermost = list.level == scheme.outermost();
        for item in list.places.iter_mut().filter_map(|place| place.item.as_mut()) {
            // Nothing in a bad record is sorted.
            if !is_outermost || faults(&item.pieces).is_empty() {
                let inner = arrange(&mut item.pieces, scheme, if is_outermost { Share::Output } else { share });
                longest = longest.max(inner);
            }
        }
        if list.level < scheme.outermost() {
            continue;
        }
        let level = &scheme.levels[list.level];
        for section in list.places.chunk_by_mut(|left, right| left.section == right.section) {
            let is_record = |place: &&mut Place| place.item.as_ref().is_some_and(|item| item.keys.is_some());
            let mut places: Vec<_> = section.iter_mut().filter(is_record).collect();
            let records = places.iter_mut().filter_map(|place| place.item.take());
            let (bad, mut sound): (Vec<_>, Vec<_>) =
                records.partition(|record| is_outermost && !faults(&record.pieces).is_empty());
            let values = |record: &Item| record.keys.clone().unwrap();
            sound.sort_by(|left, right| compare_all(&level.keys, &values(left), &values(right)));

            let (mut kept, mut dropped, mut in_group) = (Vec::new(), Vec::new(), 0);
            let mut before: Option<Vec<_>> = None;
            for record in sound {
                let own = values(&record);
                let shares = |count| {
                    before.as_ref().is_some_and(|b| b[..count] == own[..count] && !own[..count].contains(&None))
                };
                let is_repeat = level.unique && shares(own.len());
                in_group = if shares(level.group_keys) { in_group } else { 0 } + usize::from(!is_repeat);
                let is_kept = !is_repeat && level.limit.is_none_or(|limit| in_group <= limit);
                if is_kept { &mut kept } else { &mut dropped }.push(record);
                before = Some(own);
            }
            longest = longest.max(if level.keys.is_empty() { 0 } else { kept.len() });
            let chosen = match share {
                Share::Output => kept,
                Share::Errors => bad,
                Share::Dropped => dropped,
            };
            places.into_iter().zip(chosen).for_each(|(place, record)| place.item = Some(record));
        }
    }
    longest
}

fn compare_all(keys: &[Key], left: &[Option<Value>], right: &[Option<Value>]) -> Ordering {
    let orders = keys.iter().zip(left.iter().zip(right)).map(|(key, (left, right))| {
        let is_descending = key.has("desc");
        let nulls_last =
            key.has("nulls=last") || (!key.has("nulls=first") && key.has("nulls=largest") != is_descending);
        match (left, right) {
            (Some(left), Some(right)) if is_descending => right.partial_cmp(left).unwrap(),
            (Some(left), Some(right)) => left.partial_cmp(right).unwrap(),
            _ if nulls_last => left.is_none().cmp(&right.is_none()),
            _ => left.is_some().cmp(&right.is_some()),
        }
    });
    orders.fold(Ordering::Equal, Ordering::then)
}
