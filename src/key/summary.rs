//! What all values of one key have shown: a few examples and counts, however many values there were.
//!
//! Summaries of neighbouring parts of an input merge into that of the whole, so a [verdict](super::verdict) does not
//! depend on batches, threads or partitions.

use serde::{Deserialize, Serialize};

use super::encoder::Encoder;
use super::fractions::Fractions;
use super::shape::{self, fingerprint};
use super::traits::{Trait, Traits};

/// The earliest value to show a trait in one way. `P` says where it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Example<P> {
    pub(super) shows: Trait,
    /// Tells the ways apart: which unit, which layout, which invalid text.
    pub(super) variant: u64,
    /// The start of the value.
    pub(super) value: String,
    pub(super) place: P,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Summary<P> {
    /// In input order.
    pub(super) examples: Vec<Example<P>>,
    /// How many values `invalid=null` turned into null.
    invalid: u64,
    pub(super) fractions: Fractions,
    /// The traits of which a later value can show nothing new, and the unit for which that holds.
    #[serde(skip)]
    settled: Traits,
    #[serde(skip)]
    settled_unit: u32,
}

impl<P> Default for Summary<P> {
    fn default() -> Self {
        let (examples, fractions) = Default::default();
        Self { examples, invalid: 0, fractions, settled: Trait::Fraction.into(), settled_unit: 0 }
    }
}

/// Two variants settle every rule but that of units, where `$` goes with two that do not go with each other.
fn most_variants(shows: Trait) -> usize {
    if shows == Trait::Unit { usize::MAX } else { 2 }
}

impl<P: Copy + Ord> Summary<P> {
    /// Takes in a value, and the traits that `encoder` found in it. Values may come in any order.
    ///
    /// Returns whether that may have changed what is [settled](Self::settled).
    #[inline(always)]
    pub(crate) fn observe(&mut self, encoder: &Encoder, value: &[u8], traits: Traits, place: P) -> bool {
        if traits.has(Trait::Fraction) {
            self.fractions.add(traits.detail());
        }
        let has_new_unit = traits.has(Trait::Unit) && traits.detail() != self.settled_unit;
        // A record is keyed before those inside it, although its own values may follow theirs.
        let is_earlier = matches!(self.examples.last(), Some(last) if place < last.place);
        let is_news = !self.settled.contains(traits) || has_new_unit || is_earlier;
        if is_news {
            self.examine(encoder, value, traits, place);
        }
        is_news
    }

    /// The traits of which a value can show nothing new, if it comes after this place.
    pub(crate) fn settled(&self) -> (Traits, Option<P>) {
        (self.settled.without(Traits::from(Trait::Fraction) | Trait::Unit), self.examples.last().map(|last| last.place))
    }

    #[inline(never)]
    fn examine(&mut self, encoder: &Encoder, value: &[u8], traits: Traits, place: P) {
        let text = encoder.compared_text(value, traits);
        for shows in traits.each() {
            match shows {
                Trait::Fraction | Trait::Defaulted => {}
                Trait::Unit => {
                    self.settled_unit = traits.detail();
                    self.note(shows, traits.detail().into(), text, place);
                }
                // Every one is counted, so this trait is never settled.
                Trait::Invalid => {
                    self.invalid += 1;
                    let text = super::blank::trim(value);
                    self.note(shows, fingerprint(text.iter().copied()), text, place);
                    continue;
                }
                Trait::Unexamined if self.settled.has(shows) => {}
                Trait::Unexamined => match shape::of(text, traits.has(Trait::Number)) {
                    Some(found) => {
                        self.note(Trait::Shape, found.shape as u64, text, place);
                        self.note(Trait::Layout, found.layout, text, place);
                        self.note(Trait::Measure, found.measure, text, place);
                        continue;
                    }
                    // One such value makes the shapes of all others irrelevant, so plain keys never look again.
                    None => self.note(Trait::Shapeless, 0, text, place),
                },
                _ => self.note(shows, 0, text, place),
            }
            self.settled |= shows;
        }
    }

    /// Keeps the value as an example, unless earlier ones make it needless.
    fn note(&mut self, shows: Trait, variant: u64, text: &[u8], place: P) {
        let index = self.examples.partition_point(|known| (known.place, known.shows) <= (place, shows));
        if !is_wanted(&self.examples[..index], shows, variant) {
            return;
        }
        let value = String::from_utf8_lossy(&text[..text.len().min(shape::LONGEST)]).into_owned();
        let later = self.examples.split_off(index);
        self.examples.push(Example { shows, variant, value, place });
        for example in later {
            if is_wanted(&self.examples, example.shows, example.variant) {
                self.examples.push(example);
            }
        }
    }
}

fn is_wanted<P>(earlier: &[Example<P>], shows: Trait, variant: u64) -> bool {
    let mut alike = earlier.iter().filter(|known| known.shows == shows);
    alike.clone().count() < most_variants(shows) && alike.all(|known| known.variant != variant)
}

impl<P> Summary<P> {
    /// Adds the summary of the values that follow these. `convert` is asked for the places of new examples, in order.
    pub(crate) fn merge<Q>(&mut self, later: &Summary<Q>, mut convert: impl FnMut(&Q) -> P) {
        self.invalid += later.invalid;
        self.fractions.merge(&later.fractions);
        for &Example { shows, variant, ref value, ref place } in &later.examples {
            if is_wanted(&self.examples, shows, variant) {
                self.examples.push(Example { shows, variant, value: value.clone(), place: convert(place) });
            }
        }
    }

    /// How many values `invalid=null` turned into null, and the first of them.
    pub(crate) fn invalid(&self) -> Option<(u64, &str)> {
        Some((self.invalid, &self.showing(Trait::Invalid).first()?.value))
    }

    /// The examples of one trait, in input order.
    pub(super) fn showing(&self, shows: Trait) -> Vec<&Example<P>> {
        self.examples.iter().filter(|example| example.shows == shows).collect()
    }
}
