//! The earliest value of each field that shows each trait.

use super::Site;
use crate::error::text::quoted;
use crate::key::Traits;

#[derive(Clone, Debug)]
pub(in crate::read) struct Witness {
    pub site: Site,
    /// A single trait.
    pub shows: Traits,
    pub quoted: String,
}

/// What some values of one batch showed.
#[derive(Default)]
pub(in crate::read) struct Witnesses {
    pub list: Vec<Witness>,
    /// For each field: the traits that have a witness, and an offset that none of those is past.
    witnessed: Vec<(Traits, usize)>,
}

impl Witnesses {
    pub fn clear(&mut self, field_count: usize) {
        self.list.clear();
        self.witnessed.clear();
        self.witnessed.resize(field_count, Default::default());
    }

    #[inline(always)]
    pub fn observe(&mut self, site: Site, traits: Traits, text: &[u8]) {
        let (known, latest) = self.witnessed[site.field];
        // A record is keyed before those inside it, although its own values may follow theirs.
        if !known.contains(traits) || site.at < latest {
            self.add(site, traits, text);
        }
    }

    #[cold]
    fn add(&mut self, site: Site, traits: Traits, text: &[u8]) {
        for shows in traits.each() {
            let witness = || Witness { site, shows, quoted: quoted(text) };
            match self.list.iter_mut().find(|known| known.site.field == site.field && known.shows == shows) {
                Some(known) if known.site <= site => {}
                Some(known) => *known = witness(),
                None => self.list.push(witness()),
            }
        }
        let own = self.list.iter().filter(|known| known.site.field == site.field);
        self.witnessed[site.field] =
            (self.witnessed[site.field].0 | traits, own.map(|known| known.site.at).max().unwrap_or(0));
    }
}
