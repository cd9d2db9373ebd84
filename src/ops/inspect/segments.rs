//! Surveys X12 and EDIFACT: the messages, their segments, and the elements and components of those.
//!
//! Only a guide says which loop has a segment. So all segments are put under the message, and one that repeats gets
//! those that repeat before it as its possible parents.

use std::collections::BTreeSet;

use super::survey::{Survey, TOP};
use crate::error::Result;
use crate::format::edi::{Interchange, Segments, Standard};
use crate::format::rows::{Pick, Row, Rows, Standing, before_ctrl_z};
use crate::format::{Halt, Scanned, Stop, Window};
use crate::job::path::Select;
use crate::key::{Value, ValueKind};
use crate::read::{Document, Reader};

pub(super) fn survey(document: &mut Document<'_>, standard: Standard, survey: &mut Survey) -> Result<()> {
    let mut interchange = Interchange::new(standard, document.encoding.is_named());
    let mut reader = Reader::new(document, survey.monitor.clone());
    let mut surveyor = SegmentSurveyor { survey, message: TOP, in_message: Vec::new(), orders: BTreeSet::new() };
    while reader.next(|window| surveyor.scan(&mut interchange, window))?.is_some() {}
    surveyor.finish();
    Ok(())
}

struct SegmentSurveyor<'a> {
    survey: &'a mut Survey,
    message: usize,
    /// The nodes of the open message's segments, in the order in which each first occurs.
    in_message: Vec<usize>,
    /// Pairs of nodes of which the first has directly followed the second in that order.
    orders: BTreeSet<(usize, usize)>,
}

impl SegmentSurveyor<'_> {
    fn scan(&mut self, interchange: &mut Interchange, window: Window<'_>) -> Scanned {
        let mut segments = Segments::new(before_ctrl_z(window.bytes), *interchange, window.is_last);
        let (mut at, mut decoded) = (0, Vec::new());
        loop {
            let row = match segments.next() {
                Ok(Some(row)) => row,
                Ok(None) => return Ok((window.bytes.len(), Stop::Finished)),
                Err(Halt::Starved) => return Ok((at, Stop::Starved)),
                Err(Halt::Fault(fault)) => return Err(fault),
            };
            segments.check(row)?;
            if let Some(node) = self.node_of(&segments, row) {
                self.add_elements(node, &segments, &mut decoded);
            }
            segments.accept();
            (at, *interchange) = (row.end, segments.accepted);
        }
    }

    /// Counts a segment, unless it is part of an envelope.
    fn node_of(&mut self, segments: &Segments<'_>, row: Row) -> Option<usize> {
        let tag = &segments.bytes()[segments.type_part(row, Pick::Each)];
        let select = || Select::Name(String::from_utf8_lossy(tag).into_owned());
        let node = match segments.standing() {
            Standing::Envelope | Standing::MessageEnd => return None,
            Standing::MessageStart => {
                self.message = self.survey.child(TOP, None, tag, select)?;
                self.in_message.clear();
                self.survey.nodes[self.message].repeats = true;
                self.message
            }
            Standing::Free | Standing::Summary => {
                let last = self.in_message.last().copied();
                let node = self.survey.child(self.message, last, tag, select)?;
                if self.in_message.contains(&node) {
                    self.survey.nodes[node].repeats = true;
                } else {
                    self.orders.extend(last.map(|last| (node, last)));
                    self.in_message.push(node);
                }
                node
            }
        };
        self.survey.nodes[node].count += 1;
        Some(node)
    }

    fn add_elements(&mut self, segment: usize, segments: &Segments<'_>, decoded: &mut Vec<u8>) {
        let mut last_element = None;
        segments.each_element(Pick::Each, |index, repetition, part| {
            let Some(element) = self.numbered(segment, &mut last_element, index) else { return };
            let (mut last_component, mut index) = (None, 0);
            segments.pick(1, part, Pick::Each, |part| {
                if let Some(component) = self.numbered(element, &mut last_component, index) {
                    self.survey.nodes[component].repeats |= repetition > 0;
                    self.survey
                        .add_value(component, Value { kind: ValueKind::Text, bytes: segments.value(part, decoded) });
                }
                index += 1;
            });
        });
    }

    /// The child of `parent` for its element or component at `index`.
    fn numbered(&mut self, parent: usize, last: &mut Option<usize>, index: usize) -> Option<usize> {
        *last = self.survey.child(parent, *last, &index.to_le_bytes(), || Select::Index(index + 1));
        *last
    }

    fn finish(self) {
        let nodes = &mut self.survey.nodes;
        let segments: Vec<_> =
            nodes[self.message].children.iter().copied().filter(|&own| nodes[own].name().is_some()).collect();
        for &segment in segments.iter().chain([&self.message]) {
            for element in nodes[segment].children.clone().into_iter().filter(|own| !segments.contains(own)) {
                // An element that never has a second component is a value itself.
                if let [only] = nodes[element].children[..] {
                    nodes[element].children.clear();
                    (nodes[element].values, nodes[element].repeats) =
                        (std::mem::take(&mut nodes[only].values), nodes[only].repeats);
                }
            }
        }
        // Positions that no segment fills would crowd out the others.
        for index in (0..nodes.len()).rev() {
            let is_used = |&child: &usize| {
                nodes[child].name().is_some()
                    || nodes[child].values.sample.is_some()
                    || !nodes[child].children.is_empty()
            };
            nodes[index].children = nodes[index].children.iter().copied().filter(is_used).collect();
        }
        for &segment in &segments {
            let (mut earlier, mut waiting) = (BTreeSet::new(), vec![segment]);
            while let Some(next) = waiting.pop() {
                let before = self.orders.range((next, 0)..(next + 1, 0)).map(|&(_, before)| before);
                waiting.extend(before.filter(|&before| earlier.insert(before)));
            }
            let is_parent = |&own: &usize| own != segment && nodes[own].repeats && nodes[segment].repeats;
            nodes[segment].possible_parents = earlier.into_iter().filter(is_parent).collect();
        }
    }
}
