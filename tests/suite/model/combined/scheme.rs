//! A job with chosen features, as the model knows it and as flags.
//!
//! Outer records are named `ORD` and inner ones `LIN`. Each has the cells of [`COLUMNS`]: a serial number, a label for
//! the tests of keys, a label for the test of the path, and two cells for each key. A key that takes several values
//! reads details of its own, each with a label `t` and a value `n`.

use std::cell::Cell;

use super::features::{self, AGGREGATES, FILTERS, Feature, Features, JOINS, Layout, OWN_FIELDS, TYPES};
use super::values::{Kind, ORDER, Reading};
use crate::model::dice::{Dice, NULL};

pub const COLUMNS: [&str; 9] = ["id", "s", "t", "a0", "b0", "a1", "b1", "a2", "b2"];
pub const KEY_LABEL: usize = 1;
pub const PATH_LABEL: usize = 2;
pub const RECORDS: [&str; 2] = ["ORD", "LIN"];
pub const FOLLOWERS: [[&str; 2]; 2] = [["NTA", "TXA"], ["NTB", "TXB"]];
/// The characters in a fixed-width row's type, and in each of its cells.
pub const TYPE_WIDTH: usize = 3;
pub const CELL_WIDTH: usize = 30;
pub const RECORD_LENGTH: usize = TYPE_WIDTH + COLUMNS.len() * CELL_WIDTH;

pub struct Scheme {
    pub layout: Layout,
    pub features: Features,
    pub levels: Vec<Level>,
    /// What parts the cells of CSV.
    pub delimiter: char,
    /// In EDI, the outer records are the messages.
    pub sorts_messages: bool,
    /// In XML, the cells with an even index are attributes. In EDI, they are second components.
    pub has_second_style: bool,
}

#[derive(Default)]
pub struct Level {
    /// The job has an `--at` for it.
    pub is_named: bool,
    pub keys: Vec<Key>,
    /// How many of the first keys make a group.
    pub group_keys: usize,
    pub unique: bool,
    pub limit: Option<usize>,
    pub members: bool,
    pub sections: bool,
    pub test: Option<Test>,
    pub followers: Followers,
    /// Some record was generated that shows the path to be rightly spelt.
    pub is_found: Cell<bool>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Followers {
    #[default]
    None,
    Named,
    Any,
}

#[derive(Clone, Copy)]
pub enum Test {
    Equals,
    Differs,
    NotNull,
}

pub struct Key {
    pub reading: Reading,
    /// The form of all its tests.
    pub test: Test,
    /// Some record was generated that has all that it names.
    pub is_found: Cell<bool>,
}

impl Test {
    fn roll(dice: &mut Dice) -> Self {
        dice.pick(&[Self::Equals, Self::Differs, Self::NotNull])
    }

    pub fn passes(self, label: Option<&str>) -> bool {
        match self {
            Self::Equals => label == Some("x"),
            Self::Differs => label != Some("y"),
            Self::NotNull => label.is_some(),
        }
    }

    /// A label that passes, or one that fails.
    pub fn label(self, dice: &mut Dice, passes: bool) -> Option<&'static str> {
        match (self, passes) {
            (Self::Differs, true) => dice.pick(&[Some("x"), None]),
            (_, true) => Some("x"),
            (Self::Equals, false) => dice.pick(&[Some("y"), None]),
            (Self::Differs, false) => Some("y"),
            (Self::NotNull, false) => None,
        }
    }

    fn of(self, field: &str) -> String {
        format!("[{field}{}]", ["=x", "!=y", ""][self as usize])
    }
}

impl Key {
    fn roll(dice: &mut Dice, mut words: Features, job: &Features) -> Self {
        let kinds = words.kinds();
        // A name is no number, and a position is no date.
        let suits = |kind: &Kind| !words.any(&OWN_FIELDS) || kind.is_text() == words.has("#name");
        let mut likely: Vec<_> = kinds.iter().copied().filter(suits).collect();
        likely.truncate(if words.has("#position") { 1 } else { usize::MAX });
        let kind = dice.pick([&likely[..], &kinds, &[Kind::Text]].into_iter().find(|all| !all.is_empty()).unwrap());
        if !words.any(&TYPES) && !kinds.is_empty() {
            words.0.insert(kind.word());
        }
        let reading = Reading { kind, words, names_null: job.has("--null") };
        Self { reading, test: Test::roll(dice), is_found: Cell::new(false) }
    }

    /// A key beside the one in which the features meet.
    fn roll_other(dice: &mut Dice, job: &Features, layout: Layout) -> Self {
        let mut words = Features::default();
        let mut choices = features::key_features();
        choices.retain(|word| *word != "auto" && !OWN_FIELDS.contains(word));
        for _ in 0..dice.below(4) {
            let more = words.with(dice.pick(&choices), layout);
            words = if more.refusal(layout).is_none() { more } else { words };
        }
        Self::roll(dice, words, job)
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.reading.words.has(feature)
    }

    pub fn aggregates(&self) -> bool {
        self.reading.words.any(&AGGREGATES)
    }

    pub fn reads_details(&self, layout: Layout) -> bool {
        !layout.is_flat()
            && !self.reading.words.any(&OWN_FIELDS)
            && (self.aggregates() || self.reading.words.any(&FILTERS))
    }
}

impl Level {
    pub fn reads_names(&self) -> bool {
        self.keys.iter().any(|key| key.has("#name"))
    }
}

/// The name of the details that a key reads.
pub fn detail_name(level: usize, key: usize) -> String {
    format!("D{}{}", ["A", "B"][level], ["A", "B", "C"][key])
}

impl Scheme {
    pub fn roll(dice: &mut Dice, layout: Layout, features: &Features) -> Self {
        let has = |feature| features.has(feature);
        let (is_joined, has_stated_order) = (features.any(&JOINS), features.any(&JOINS[1..]));
        let is_nested = !layout.is_flat();
        let members_are_inner = has("--members") && (layout.has_top_list() || is_joined);
        // The features meet at this level, as far as they can.
        let focus = usize::from(match () {
            _ if !is_nested => false,
            _ if has_stated_order || (members_are_inner && has("#name")) => true,
            _ if has("--dropped") => false,
            _ => members_are_inner || (is_joined && has("--sections")) || dice.one_in(3),
        });
        let mut levels: Vec<_> = (0..=usize::from(is_nested)).map(|_| Level::default()).collect();
        for (index, level) in levels.iter_mut().enumerate() {
            let has_keys = if index == focus { !dice.one_in(2) } else { !dice.one_in(3) };
            if has_keys && !(index == 0 && has_stated_order) {
                level.keys.extend((0..=dice.below(2)).map(|_| Key::roll_other(dice, features, layout)));
            }
        }

        let words = Features(features::key_features().into_iter().filter(|word| has(word)).collect());
        let needs_keys = !(focus == 0 && has_stated_order) || features.any(&["--unique", "--group-by"]);
        if needs_keys || !words.0.is_empty() {
            let keys = &mut levels[focus].keys;
            keys.insert(if dice.one_in(4) { keys.len() } else { 0 }, Key::roll(dice, words, features));
        }
        if has("--group-by") {
            let level = &mut levels[focus];
            if level.keys[0].reading.words.is_untyped() {
                level.keys.truncate(2);
                level.keys.insert(0, Key::roll_other(dice, features, layout));
            }
            let typed = level.keys.iter().take_while(|key| !key.reading.words.is_untyped()).count();
            level.group_keys = if dice.one_in(4) { typed } else { 1 };
        }

        // Only outermost records can go to the file of dropped ones.
        let cut = if has("--dropped") { 0 } else { focus };
        levels[cut].limit = has("--limit").then(|| 1 + dice.below(3));
        if has("--unique") && levels[cut].keys.is_empty() {
            levels[cut].keys.push(Key::roll_other(dice, features, layout));
        }
        levels[cut].unique = has("--unique");
        let inner_if = |is_inner: bool| if is_inner && is_nested { 1 } else { focus };
        levels[inner_if(members_are_inner)].members = has("--members");
        levels[if layout == Layout::JsonLines { 0 } else { inner_if(is_joined) }].sections = has("--sections");
        // What fails a test is in no record that could be set aside, so no other path may lead into it.
        let tested = inner_if(
            has("--errors")
                && has("--at[test]")
                && (layout.has_row_types()
                    || members_are_inner
                    || !levels[levels.len() - 1].keys.is_empty()
                    || is_joined),
        );
        levels[tested].test = has("--at[test]").then(|| Test::roll(dice));
        if has("--with") {
            let has_no_names = layout.is_flat() || layout.is_json() || (layout == Layout::Xml && has("#name"));
            let is_any = has_no_names || (!layout.is_edi() && dice.one_in(2));
            levels[tested].followers = if is_any { Followers::Any } else { Followers::Named };
        }
        for (index, level) in levels.iter_mut().enumerate() {
            let is_shaped = level.members || level.sections || level.test.is_some();
            if is_shaped && level.keys.is_empty() && !(index == 0 && has_stated_order) {
                level.keys.push(Key::roll_other(dice, features, layout));
            }
            let may_be_idle = has("--errors") && index == 0 && dice.one_in(2);
            let is_needed = layout.has_row_types() || (index == 0 && is_joined && !layout.has_top_list());
            level.is_named = index == focus || is_shaped || may_be_idle || is_needed;
            level.is_named |= !level.keys.is_empty() || level.limit.is_some();
        }
        let is_plain = levels[0].followers == Followers::None && levels[0].test.is_none() && !levels[0].sections;
        Self {
            layout,
            features: features.clone(),
            levels,
            delimiter: if has("--quote") { '\t' } else { dice.pick(&[',', ';', '\t', '|']) },
            sorts_messages: layout.is_edi() && is_plain && dice.one_in(2),
            has_second_style: dice.one_in(2),
        }
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.features.has(feature)
    }

    pub fn is_joined(&self) -> bool {
        self.features.any(&JOINS)
    }

    /// The level whose records are set aside whole.
    pub fn outermost(&self) -> usize {
        usize::from(!self.layout.has_top_list() && !self.levels[0].is_named)
    }

    pub fn message_name(&self) -> &'static str {
        if self.layout == Layout::X12 { "ST" } else { "UNH" }
    }

    fn path(&self, level: usize) -> String {
        let step = |level: usize| match self.layout {
            Layout::Xml if self.levels[level].reads_names() => "*".to_owned(),
            Layout::Xml if self.has("--ns") => format!("own:{}", RECORDS[level]),
            _ => RECORDS[level].to_owned(),
        };
        match (self.layout, level) {
            (layout, 0) if layout.has_top_list() => ".".to_owned(),
            (layout, _) if layout.has_top_list() => step(1),
            (Layout::Xml, 0) => format!("r/{}", step(0)),
            (Layout::Xml, _) => format!("r/{}/lines/{}", step(0), step(1)),
            (_, 0) if self.sorts_messages => self.message_name().to_owned(),
            (layout, 0) if layout.is_edi() => format!("{}/{}", self.message_name(), step(0)),
            (_, 0) => step(0),
            _ if self.levels[0].members => format!("{}/*/{}", step(0), step(1)),
            _ => format!("{}/{}", self.path(0), step(1)),
        }
    }

    /// The field for the cell of this index and name.
    fn cell(&self, index: usize, name: &str) -> String {
        let is_second_style = self.has_second_style && index.is_multiple_of(2);
        let start = TYPE_WIDTH + index * CELL_WIDTH;
        match self.layout {
            Layout::TypedCsv => format!("#{}", index + 2),
            Layout::Fixed | Layout::TypedFixed => format!("#{}-{}", start + 1, start + CELL_WIDTH),
            Layout::X12 | Layout::Edifact => format!("#{}{}", index + 1, if is_second_style { "/#2" } else { "" }),
            Layout::Xml if is_second_style => format!("@{name}"),
            _ => name.to_owned(),
        }
    }

    fn column(&self, level: usize, index: usize) -> String {
        format!("{}{}", if level == 0 && self.sorts_messages { "BEG/" } else { "" }, self.cell(index, COLUMNS[index]))
    }

    pub fn field(&self, level: usize, index: usize) -> String {
        let key = &self.levels[level].keys[index];
        let own: Vec<_> = OWN_FIELDS.into_iter().filter(|field| key.has(field)).collect();
        let mut filters: String = FILTERS[..2].iter().copied().filter(|filter| key.has(filter)).collect();
        let own_test = key.test.of(&self.column(level, KEY_LABEL));
        let mut field = if key.reads_details(self.layout) {
            filters.extend(key.has("[test]").then(|| key.test.of(&self.cell(0, "t"))));
            format!("{}{filters}/{}", detail_name(level, index), self.cell(1, "n"))
        } else if own.is_empty() {
            format!("{}{filters}", self.column(level, 3 + 2 * index))
        } else {
            format!("{}{filters}{}", own.join("/"), if key.has("[test]") { &own_test } else { "" })
        };
        // A cell has no labels of its own, so its test is the record's.
        if key.has(".[test]") || (key.has("[test]") && self.layout.is_flat()) {
            field = format!(".{own_test}/{field}");
        }
        if key.has("a|b") {
            field = format!("{field}|{}", self.column(level, 4 + 2 * index));
        }
        field
    }

    fn key(&self, level: usize, index: usize) -> String {
        let key = &self.levels[level].keys[index];
        let mut words = Vec::new();
        for word in features::words().into_iter().filter(|word| key.has(word)) {
            words.push(match word {
                "auto" if key.reading.words.count(&TYPES) == 1 => continue,
                "locale" => "locale=en".to_owned(),
                "order" => format!("order={}", ORDER.join("|")),
                "order-file" => "order-file=tests/suite/model/combined/order.txt".to_owned(),
                "split" => "split=/".to_owned(),
                "decimal" => "decimal=comma".to_owned(),
                "negative-if" => format!("negative-if={}", key.test.of(&self.column(level, KEY_LABEL))),
                "format" if key.reading.kind == Kind::Time => "format=%M.%H".to_owned(),
                "format" => "format=%d/%m/%Y".to_owned(),
                "zone" => "zone=+02:00".to_owned(),
                "extract" => format!("extract='{}'", key.reading.pattern()),
                "default" => format!("default={}", key.reading.sound_texts()[0]),
                _ => word.to_owned(),
            });
        }
        words.extend((!key.is_found.get() && !key.has("optional")).then(|| "optional".to_owned()));
        let field = self.field(level, index);
        if words.is_empty() { field } else { format!("{field}({})", words.join(",")) }
    }

    /// The job as flags. Call it once the input is generated, since that decides what is `optional`.
    pub fn flags(&self) -> String {
        let mut flags = vec![match self.layout {
            Layout::Csv => "--header".to_owned(),
            Layout::TypedCsv => format!("--type-column 1 --delimiter {}", self.delimiter),
            Layout::Fixed => "--format fixed".to_owned(),
            Layout::TypedFixed => format!("--format fixed --type-column 1-{TYPE_WIDTH}"),
            _ => String::new(),
        }];
        for feature in &self.features.0 {
            flags.push(match *feature {
                "--null" => format!("--null {NULL}"),
                "--skip" | "--footer" => format!("{feature} 1"),
                "--quote" => "--quote none".to_owned(),
                "--record-length" => format!("--record-length {RECORD_LENGTH}"),
                "--comments" => "--comments stay".to_owned(),
                "--ns" => "--ns own=urn:q".to_owned(),
                "windows-1252" => "--encoding windows-1252".to_owned(),
                _ if JOINS.contains(feature) => format!("--record-ordering {feature}"),
                _ => continue,
            });
        }
        for (index, level) in self.levels.iter().enumerate().filter(|(_, level)| level.is_named) {
            let test = level.test.map(|test| test.of(&self.column(index, PATH_LABEL))).unwrap_or_default();
            flags.push(format!("--at {}{test}", self.path(index)));
            let keys = (0..level.keys.len()).map(|key| (key < level.group_keys, self.key(index, key)));
            flags.extend(keys.map(|(groups, key)| format!("{} {key}", if groups { "--group-by" } else { "--by" })));
            let switches = [
                (level.unique, "--unique"),
                (level.members, "--members"),
                (level.sections, "--sections"),
                (!level.is_found.get(), "--optional"),
            ];
            flags.extend(switches.into_iter().filter(|(is_on, _)| *is_on).map(|(_, flag)| flag.to_owned()));
            flags.extend(level.limit.map(|limit| format!("--limit {limit}")));

            // Rows of details must be named, as followers or by a path. A message has all of its segments anyway.
            let needs_names = self.layout.has_row_types() && !(index == 0 && self.sorts_messages);
            let details =
                (0..level.keys.len()).filter(|&key| needs_names && level.keys[key].reads_details(self.layout));
            let details = details.map(|key| detail_name(index, key));
            match level.followers {
                Followers::None => {
                    flags.extend(details.map(|name| format!("--at {}/{name} --optional", self.path(index))))
                }
                Followers::Named => {
                    let names: Vec<_> = details.chain(FOLLOWERS[index].map(str::to_owned)).collect();
                    flags.push(format!("--with {}", names.join("|")));
                }
                Followers::Any => flags.push("--with *".to_owned()),
            }
        }
        flags.join(" ").trim().to_owned()
    }
}
