//! What the values of one batch showed: the earliest fault, and the earliest witness of each trait.

use crate::error::text::quoted;
use crate::key::Traits;

/// Where a value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::read) struct Site {
    pub at: usize,
    pub node: usize,
    pub field: usize,
}

#[derive(Clone, Debug)]
pub(in crate::read) struct Witness {
    pub site: Site,
    /// A single trait.
    pub shows: Traits,
    pub quoted: String,
}

#[derive(Default)]
pub(in crate::read) struct Findings {
    pub fault: Option<(Site, String)>,
    pub witnesses: Vec<Witness>,
    /// For each field: the traits that have a witness, and an offset that none of those is past.
    witnessed: Vec<(Traits, usize)>,
}

impl Findings {
    pub fn clear(&mut self, field_count: usize) {
        self.fault = None;
        self.witnesses.clear();
        self.witnessed.clear();
        self.witnessed.resize(field_count, Default::default());
    }

    #[cold]
    pub fn refuse(&mut self, site: Site, problem: impl FnOnce() -> String) {
        if self.fault.as_ref().is_none_or(|(known, _)| site < *known) {
            self.fault = Some((site, problem()));
        }
    }

    #[inline(always)]
    pub fn observe(&mut self, site: Site, traits: Traits, text: &[u8]) {
        let (known, latest) = self.witnessed[site.field];
        // A record is keyed before those inside it, although its own values may follow theirs.
        if !known.contains(traits) || site.at < latest {
            self.add_witnesses(site, traits, text);
        }
    }

    #[cold]
    fn add_witnesses(&mut self, site: Site, traits: Traits, text: &[u8]) {
        for shows in traits.each() {
            let witness = || Witness { site, shows, quoted: quoted(text) };
            match self.witnesses.iter_mut().find(|known| known.site.field == site.field && known.shows == shows) {
                Some(known) if known.site <= site => {}
                Some(known) => *known = witness(),
                None => self.witnesses.push(witness()),
            }
        }
        let own = self.witnesses.iter().filter(|known| known.site.field == site.field);
        self.witnessed[site.field] =
            (self.witnessed[site.field].0 | traits, own.map(|known| known.site.at).max().unwrap_or(0));
    }
}
