//! Text with places for records in it.
//!
//! ```text
//! entries   gap length: u64 | count: u64 | separator length: u32 | transaction: u32     for each run of places
//! text      the gap before the run | the separator before each of its places            and last, the rest
//! ```

use super::Outlet;
use crate::error::Result;
use crate::order::store::{Destination, Page, Rope, RopeReader, Store};

const ENTRY: usize = 24;

/// Places that follow each other with nothing but one separator before each.
#[derive(Clone, Debug, Default)]
pub(crate) struct StoredPlaces {
    pub transaction: usize,
    pub separator: Vec<u8>,
    pub count: u64,
}

pub(crate) struct Template<'s> {
    entries: Rope<'s>,
    text: Rope<'s>,
    /// The last run, whose entry is not written yet as it may still grow, and the length of the gap before it.
    last: StoredPlaces,
    last_gap: u64,
    /// The length of the text after the last run.
    gap: u64,
    places: u64,
}

impl<'s> Template<'s> {
    pub fn new(store: &'s Store) -> Self {
        Self {
            entries: Rope::new(store),
            text: Rope::new(store),
            last: StoredPlaces::default(),
            last_gap: 0,
            gap: 0,
            places: 0,
        }
    }

    /// The number of places.
    pub fn places(&self) -> u64 {
        self.places
    }

    /// The separator before the last place.
    pub fn last_separator(&self) -> &[u8] {
        &self.last.separator
    }

    pub fn duplicate(&self) -> Result<Self> {
        Ok(Self { entries: self.entries.duplicate()?, text: self.text.duplicate()?, last: self.last.clone(), ..*self })
    }

    pub fn into_reader(mut self) -> Result<TemplateReader<'s>> {
        self.write_last_entry()?;
        let (entries, text) = (self.entries.into_reader(), self.text.into_reader());
        Ok(TemplateReader { entries, text, places: StoredPlaces::default(), rest: self.gap })
    }

    fn write_last_entry(&mut self) -> Result<()> {
        let StoredPlaces { transaction, separator, count } = &self.last;
        if *count > 0 {
            let words = [self.last_gap, *count, (separator.len() as u64) << 32 | *transaction as u64];
            self.entries.room_for(ENTRY)?.extend_from_slice(words.map(u64::to_le_bytes).as_flattened());
        }
        Ok(())
    }
}

impl Destination for Template<'_> {
    #[inline]
    fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.gap += bytes.len() as u64;
        self.text.put(bytes)
    }

    fn put_page(&mut self, page: Page, store: &Store) -> Result<()> {
        self.gap += page.len() as u64;
        self.text.put_page(page, store)
    }
}

impl Outlet for Template<'_> {
    fn put_places(&mut self, transaction: usize, separator: &[u8], count: u64) -> Result<()> {
        if self.places == 0 || self.gap > 0 || self.last.transaction != transaction || self.last.separator != separator
        {
            self.write_last_entry()?;
            self.text.put(separator)?;
            separator.clone_into(&mut self.last.separator);
            (self.last.transaction, self.last.count, self.last_gap) = (transaction, 0, std::mem::take(&mut self.gap));
        }
        self.last.count += count;
        self.places += count;
        Ok(())
    }

    fn held(&self) -> usize {
        self.entries.held() + self.text.held()
    }

    fn spill(&mut self) -> Result<()> {
        self.entries.spill()?;
        self.text.spill()
    }
}

pub(crate) struct TemplateReader<'s> {
    entries: RopeReader<'s>,
    text: RopeReader<'s>,
    places: StoredPlaces,
    rest: u64,
}

impl TemplateReader<'_> {
    /// Passes on the text up to the next places and returns those, or else passes on the rest.
    #[inline]
    pub fn next(&mut self, destination: &mut impl Destination) -> Result<Option<&StoredPlaces>> {
        let Some(entry) = self.entries.fill()?.first_chunk::<ENTRY>() else {
            let rest = std::mem::take(&mut self.rest);
            return self.text.copy_to(rest, destination).map(|()| None);
        };
        let [gap, count, packed] = std::array::from_fn(|word| u64::from_le_bytes(entry.as_chunks().0[word]));
        self.entries.consume(ENTRY);
        self.text.copy_to(gap, destination)?;
        self.places.separator.clear();
        self.text.copy_to(packed >> 32, &mut self.places.separator)?;
        (self.places.transaction, self.places.count) = (packed as u32 as usize, count);
        Ok(Some(&self.places))
    }
}
