//! Finds where a name that the job missed does occur, so that a message can give the real path.

use indexmap::IndexSet;

use crate::format::json::{Dialect, JsonScanner};
use crate::format::xml::XmlScanner;
use crate::format::{Family, Format, Interest, Name, Shape, Sink, Start, Window};
use crate::job::path::Select;
use crate::read::program::own_name;

/// How much of the first input is searched.
pub(super) const SEARCHED_BYTES: usize = 256 << 10;

const MOST_PLACES: usize = 16;

/// The paths of the first nodes in `head` that `wanted` chooses. They start where a transaction's path does.
pub(super) fn find(format: Format, head: &[u8], wanted: &Select) -> Vec<Vec<Select>> {
    let mut finder = Finder { wanted, open: Vec::new(), places: Vec::new(), seen: IndexSet::new() };
    let window = Window { bytes: head, until: head.len(), is_last: false };
    // A fault only ends the search early.
    let _ = match format.family() {
        Family::Xml => XmlScanner::new(false).scan(window, &mut finder),
        Family::Json if format == Format::Jsonl => JsonScanner::new(Dialect::Lines).scan(window, &mut finder),
        Family::Json => JsonScanner::new(Dialect::Document).scan(window, &mut finder),
        Family::Rows => return Vec::new(),
    };
    finder.places
}

struct Finder<'a> {
    wanted: &'a Select,
    /// `None` for an item, which takes no step.
    open: Vec<Option<Select>>,
    places: Vec<Vec<Select>>,
    seen: IndexSet<String>,
}

impl Sink for Finder<'_> {
    fn interest(&mut self, _: Name<'_>) -> Interest {
        Interest::Everything
    }

    fn open(&mut self, name: Name<'_>, _: Start) -> bool {
        let select = if name.shape == Shape::Attribute { Select::Attribute } else { Select::Name };
        let select = own_name(name).map(|name| select(String::from_utf8_lossy(name).into_owned()));
        let is_wanted = select.as_ref() == Some(self.wanted);
        self.open.push(select);
        if is_wanted && self.seen.insert(spell(self.open.iter().flatten())) {
            self.places.push(self.open.iter().flatten().cloned().collect());
        }
        true
    }

    fn close(&mut self, _: usize, _: usize) {
        self.open.pop();
    }

    fn is_full(&self) -> bool {
        self.places.len() >= MOST_PLACES
    }
}

pub(super) fn spell<'a>(steps: impl IntoIterator<Item = &'a Select>) -> String {
    steps.into_iter().map(Select::to_string).collect::<Vec<_>>().join("/")
}
