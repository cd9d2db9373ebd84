//! Random lists: records, their followers, what stays between them, and sections.

use super::document::{Item, List, Piece, Place};
use super::features::Layout;
use super::record::{Record, Standing};
use super::scheme::{FOLLOWERS, Followers, RECORDS, Scheme};
use super::spelling::Style;
use crate::model::dice::Dice;

pub struct Generator<'a> {
    pub scheme: &'a Scheme,
    pub style: Style<'a>,
    /// About one value in this many is bad.
    fault_rate: Option<usize>,
    /// What stands before an item of each level.
    separators: [String; 2],
    /// Counts the items, so that no two have the same bytes.
    serial: usize,
}

impl<'a> Generator<'a> {
    pub fn new(dice: &mut Dice, scheme: &'a Scheme) -> Self {
        let style = Style::roll(dice, scheme);
        let fault_rate =
            if scheme.has("--errors") { Some(dice.pick(&[8, 20, 4, 2])) } else { dice.one_in(12).then_some(9) };
        let separators = [0, 1].map(|level| {
            let has_lines = scheme.levels.get(level).is_some_and(|level| level.sections) || !dice.one_in(3);
            let blanks = if has_lines { format!("{}  ", style.line_end) } else { String::new() };
            match scheme.layout {
                Layout::Xml => blanks,
                Layout::JsonLines if level == 0 => style.line_end.to_owned(),
                // One record alone would not show a longer separator.
                layout if layout == Layout::JsonLines || (layout.is_json() && level == 0 && scheme.is_joined()) => {
                    ",".to_owned()
                }
                layout if layout.is_json() => format!(",{blanks}"),
                _ => style.line_end.to_owned(),
            }
        });
        Self { scheme, style, fault_rate, separators, serial: 0 }
    }

    /// A list whose first record has the position after `before`.
    pub fn list(&mut self, dice: &mut Dice, level: usize, length: usize, before: usize) -> List {
        let (scheme, line_end) = (self.scheme, self.style.line_end);
        let (layout, plan, separator) = (scheme.layout, &scheme.levels[level], self.separators[level].clone());
        let starts_bare = layout.is_json() || (level == 0 && self.style.is_headless());
        let (mut places, mut section) = (Vec::<Place>::new(), 0);
        // Only separators may part the records of a joined list, or of a loop in EDI.
        let is_contiguous = (level == 0 && scheme.is_joined()) || layout.is_edi();
        for index in 0..length {
            let mut place = Place { section, heading: String::new(), separator: separator.clone(), item: None };
            let starts_section =
                index == 0 || (!line_end.is_empty() && dice.one_in(if plan.sections { 4 } else { 12 }));
            if starts_section && index > 0 && separator.contains('\n') && (plan.sections || !is_contiguous) {
                section += usize::from(plan.sections);
                match layout.is_json() && separator.starts_with(',') {
                    true if plan.sections => place.separator.insert_str(1, line_end),
                    true => {}
                    false if layout == Layout::Xml => place.separator.insert_str(0, line_end),
                    false => place.heading += line_end,
                }
                place.section = section;
            }
            let has_comment = layout == Layout::Xml && separator.contains('\n') && !is_contiguous && dice.one_in(4);
            let comment = if has_comment { format!("<!-- {} -->", self.serial) } else { String::new() };

            let may_stay = !is_contiguous && (plan.followers != Followers::Any || index == 0);
            let mut item = None;
            if may_stay && plan.test.is_some() && dice.one_in(4) {
                item = Some(self.item(dice, level, None));
            } else if may_stay && layout == Layout::Xml && !plan.reads_names() && dice.one_in(8) {
                item = Some(Item { pieces: self.style.sibling(dice, "other", self.serial), keys: None });
            }
            let position =
                before + 1 + places.iter().filter(|place| place.item.as_ref().unwrap().keys.is_some()).count();
            let mut item = item.unwrap_or_else(|| self.item(dice, level, Some(position)));
            let stays = scheme.has("--comments") || (plan.sections && starts_section) || item.keys.is_none();
            if has_comment && stays {
                place.heading = std::mem::replace(&mut place.separator, separator.clone()) + &comment;
            } else if has_comment {
                item.pieces.insert(0, Piece::Text(comment + &separator));
            }
            places.push(Place { item: Some(item), ..place });
        }
        List { level, starts_bare, places }
    }

    /// The record at `position` with its followers, or else a sibling that fails the path's test.
    fn item(&mut self, dice: &mut Dice, level: usize, position: Option<usize>) -> Item {
        let (scheme, plan) = (self.scheme, &self.scheme.levels[level]);
        self.serial += 1;
        let is_record = position.is_some();
        let standing = Standing {
            level,
            position: position.unwrap_or(0),
            serial: self.serial,
            is_record,
            fault_rate: self.fault_rate,
        };
        let name = (level > 0 || !scheme.layout.has_top_list()).then_some(RECORDS[level]);
        let record = Record::roll(
            dice,
            scheme,
            if level == 0 && scheme.sorts_messages { Some(scheme.message_name()) } else { name },
            &standing,
        );

        // A fault in a list that is in no outermost record would have nothing to set aside.
        let may_hold_list =
            is_record || !(scheme.features.any(&["--errors", "--dropped"]) || scheme.layout.has_row_types());
        let inner = (level + 1 < scheme.levels.len() && may_hold_list).then(|| {
            let length = dice.length(if scheme.levels[1].keys.is_empty() { 2 } else { 6 });
            self.list(dice, 1, length, 0)
        });
        let mut pieces = self.style.record(dice, level, &record, inner);
        if is_record && level == 0 && scheme.has("--errors") && dice.one_in(10) {
            self.style.malform(&mut pieces);
        }

        let has_names = scheme.layout.has_row_types() || (scheme.layout == Layout::Xml && !plan.reads_names());
        let mut followers = Vec::new();
        for _ in 0..if plan.followers == Followers::None || !is_record { 0 } else { dice.below(3) } {
            self.serial += 1;
            let follower = if plan.followers == Followers::Any && plan.test.is_some() && !(has_names && dice.one_in(2))
            {
                self.item(dice, level, None).pieces
            } else if has_names {
                let name = dice.pick(&FOLLOWERS[level]);
                self.style.sibling(dice, name, self.serial)
            } else {
                break;
            };
            followers.push(Piece::Text(self.separators[level].clone()));
            followers.extend(follower);
        }
        // In rows, followers come before the inner records.
        let inner =
            pieces.iter().position(|piece| matches!(piece, Piece::List(_))).filter(|_| scheme.layout.has_row_types());
        let at = inner.unwrap_or(pieces.len());
        pieces.splice(at..at, followers);
        Item { pieces, keys: is_record.then_some(record.keys) }
    }
}
