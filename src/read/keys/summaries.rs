//! What some values of one batch showed, field by field.

use std::sync::Arc;

use super::Site;
use crate::key::{Encoder, Summary, Traits};
use crate::read::program::Program;

#[derive(Default)]
pub(in crate::read) struct BatchSummaries {
    /// For each field that has values: their summary, and the encoder that can say more about them.
    summaries: Vec<Option<(Summary<Site>, Arc<Encoder>)>>,
    /// For each field: the traits that are no news, from an offset on. Nearly all values need only this.
    settled: Vec<(Traits, usize)>,
}

impl BatchSummaries {
    pub fn clear(&mut self, program: &Program) {
        self.summaries.clear();
        self.summaries.extend(program.fields.iter().map(|field| Some((Summary::default(), field.encoder.clone()?))));
        self.settled.clear();
        self.settled.resize(program.fields.len(), (Traits::NONE, 0));
    }

    /// Whether a value of a field at the offset `at` would change nothing.
    #[inline(always)]
    pub fn is_settled(&self, field: usize, traits: Traits, at: usize) -> bool {
        self.settled.get(field).is_some_and(|&(settled, from)| settled.contains(traits) && at >= from)
    }

    #[inline(always)]
    pub fn observe(&mut self, site: Site, traits: Traits, text: &[u8]) {
        if let Some((summary, encoder)) = &mut self.summaries[site.field]
            && summary.observe(encoder, text, traits, site)
        {
            let (settled, last) = summary.settled();
            self.settled[site.field] = (settled, last.map_or(0, |last| last.at.offset() + 1));
        }
    }

    /// Each summary, with the index of its field.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &Summary<Site>)> {
        self.summaries.iter().enumerate().filter_map(|(field, own)| Some((field, &own.as_ref()?.0)))
    }
}
