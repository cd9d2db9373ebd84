//! What some values of one batch showed, field by field.

use std::sync::Arc;

use super::Site;
use crate::key::{Encoder, Summary, Traits};
use crate::read::program::Program;

/// For each field that has values: their summary, and the encoder that can say more about them.
#[derive(Default)]
pub(in crate::read) struct BatchSummaries(Vec<Option<(Summary<Site>, Arc<Encoder>)>>);

impl BatchSummaries {
    pub fn clear(&mut self, program: &Program) {
        self.0.clear();
        self.0.extend(program.fields.iter().map(|field| Some((Summary::default(), field.encoder.clone()?))));
    }

    #[inline(always)]
    pub fn observe(&mut self, site: Site, traits: Traits, text: &[u8]) {
        if let Some((summary, encoder)) = &mut self.0[site.field] {
            summary.observe(encoder, text, traits, site);
        }
    }

    /// Each summary, with the index of its field.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &Summary<Site>)> {
        self.0.iter().enumerate().filter_map(|(field, own)| Some((field, &own.as_ref()?.0)))
    }
}
