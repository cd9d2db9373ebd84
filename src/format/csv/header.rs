//! The names of the columns.

/// The cells of a header row, in one buffer, as a file may have very many.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Header {
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl Header {
    pub(super) fn push(&mut self, name: &[u8]) {
        self.text.extend_from_slice(name);
        self.ends.push(self.text.len());
    }

    /// The number of columns, named or not.
    pub fn width(&self) -> usize {
        self.ends.len()
    }

    pub fn names(&self) -> impl DoubleEndedIterator<Item = &[u8]> + ExactSizeIterator {
        (0..self.width()).map(|at| &self.text[at.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[at]])
    }

    /// The columns with exactly this name; else the one that has it in another case or with blanks around it.
    pub fn find(&self, name: &str) -> Vec<usize> {
        let matching = |test: &dyn Fn(&[u8]) -> bool| {
            self.names().enumerate().filter_map(|(at, column)| test(column).then_some(at)).collect::<Vec<_>>()
        };
        let exact = matching(&|column| column == name.as_bytes());
        if !exact.is_empty() {
            return exact;
        }
        let folded = fold(name.as_bytes());
        Some(matching(&|column| fold(column) == folded)).filter(|loose| loose.len() == 1).unwrap_or_default()
    }

    /// Whether both name the same columns in the same order.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.names().take(self.named_width()).map(fold).eq(other.names().take(other.named_width()).map(fold))
    }

    /// The number of columns up to the last that has a name.
    pub fn named_width(&self) -> usize {
        self.names().rposition(|name| !name.trim_ascii().is_empty()).map_or(0, |last| last + 1)
    }

    pub(super) fn is_utf8(&self) -> bool {
        self.names().all(|name| str::from_utf8(name).is_ok())
    }
}

fn fold(name: &[u8]) -> Vec<u8> {
    str::from_utf8(name)
        .map_or_else(|_| name.trim_ascii().to_ascii_lowercase(), |name| name.trim().to_lowercase().into())
}
