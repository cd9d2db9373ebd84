//! The texts that a job names as null.

use std::sync::Arc;

use foldhash::HashSet;

/// It is cheap to clone, and a look-up takes the same time however many texts there are.
#[derive(Clone, Debug, Default)]
pub(crate) struct NullTexts {
    /// A bit for each length among them, modulo 64, so that most values need no hash.
    lengths: u64,
    texts: Arc<HashSet<Box<[u8]>>>,
    pub(super) has_non_ascii: bool,
}

impl NullTexts {
    pub(crate) fn new(texts: &[String]) -> Self {
        Self {
            lengths: texts.iter().fold(0, |lengths, text| lengths | 1 << (text.len() % 64)),
            texts: Arc::new(texts.iter().map(|text| text.as_bytes().into()).collect()),
            has_non_ascii: !texts.iter().all(|text| text.is_ascii()),
        }
    }

    /// A bit for each length below 32 that one of them may have.
    pub(super) fn short_lengths(&self) -> u32 {
        self.lengths as u32
    }

    #[inline(always)]
    pub(crate) fn contains(&self, text: &[u8]) -> bool {
        self.lengths >> (text.len() % 64) & 1 != 0 && self.texts.contains(text)
    }
}
