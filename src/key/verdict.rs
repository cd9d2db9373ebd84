//! Judges whether the values of one key have one certain order.

use super::shape::{self, TextPattern};
use super::summary::{Example, Summary};
use super::traits::Trait;
use super::unit::Unit;
use super::value_error::{FOR_INFINITY, is_infinity, placeholder_hint};
use crate::error::text::quoted;
use crate::error::{Error, ErrorCode};

/// What a verdict depends on besides the values.
#[derive(Clone, Copy, Default)]
pub(crate) struct Context {
    /// The key may have no valid value.
    pub is_optional: bool,
    /// The values stand in CSV parted by `;`, whose writers mostly use a decimal comma.
    pub has_semicolons: bool,
}

/// Two values that leave the order of their key in doubt.
pub(crate) struct Disagreement<'a, P> {
    /// Each with its place, if that is known. The later one is first.
    values: [(String, Option<&'a P>); 2],
    code: ErrorCode,
    /// Follows `"later" and "earlier"`.
    reason: String,
    hint: String,
}

impl<'a, P> Disagreement<'a, P> {
    fn new(code: ErrorCode, examples: [&'a Example<P>; 2], reason: impl Into<String>, hint: impl Into<String>) -> Self {
        let values = examples.map(|example| (example.value.clone(), Some(&example.place)));
        Self { values, code, reason: reason.into(), hint: hint.into() }
    }

    /// Where the later value is.
    pub(crate) fn place(&self) -> Option<&'a P> {
        self.values[0].1
    }

    /// The error, in which `describe` says where the earlier value is, as in `line 7`.
    pub(crate) fn to_error(&self, describe: impl FnOnce(&P) -> String) -> Error {
        let [(later, _), (earlier, place)] = &self.values;
        let place = place.map(|place| format!(" ({})", describe(place))).unwrap_or_default();
        let message = format!("{} and {}{place} {}", quoted(later), quoted(earlier), self.reason);
        Error::new(self.code, message).with_hint(&self.hint).with_value(later.as_bytes())
    }
}

impl<P> Summary<P> {
    /// The first value that cannot be compared with an earlier one, whatever values are still to come.
    pub(crate) fn conflict(&self) -> Option<Disagreement<'_, P>> {
        self.examples.iter().enumerate().find_map(|(index, later)| {
            self.examples[..index].iter().find_map(|earlier| {
                let (reason, hint) = conflict(later, earlier)?;
                Some(Disagreement::new(ErrorCode::MixedValues, [later, earlier], reason, hint))
            })
        })
    }

    /// What is wrong, given that these are all of the key's values.
    pub(crate) fn verdict(&self, context: Context) -> Option<Disagreement<'_, P>> {
        self.conflict()
            .or_else(|| self.only_invalid().filter(|_| !context.is_optional))
            .or_else(|| self.points_that_may_group(context))
            .or_else(|| self.numbers_that_may_be_versions())
            .or_else(|| self.one_shape())
    }

    fn shows(&self, shows: Trait) -> bool {
        !self.showing(shows).is_empty()
    }

    /// One invalid text may be a placeholder that fills a whole file. Two suggest that the key is wrong.
    fn only_invalid(&self) -> Option<Disagreement<'_, P>> {
        let [earlier, later] = self.showing(Trait::Invalid)[..] else { return None };
        let reason = "are invalid, as are all values of this key, so it would order nothing";
        let hint = "remove invalid=null to see why, and mend the type or pattern; add optional only if a whole input \
                    may lack a valid value";
        (!self.shows(Trait::Valid)).then(|| Disagreement::new(ErrorCode::InvalidValue, [later, earlier], reason, hint))
    }

    fn points_that_may_group(&self, context: Context) -> Option<Disagreement<'_, P>> {
        let pair = [*self.showing(Trait::DoubtfulPoint).first()?, *self.showing(Trait::NoPoint).first()?];
        let is_likely = !self.shows(Trait::SurePoint) && (self.shows(Trait::Money) || context.has_semicolons);
        let reason = "have two orders, as every point in this key could group thousands";
        let hint = "add decimal=comma if the points group thousands, or decimal=point if they start fractions";
        is_likely.then(|| Disagreement::new(ErrorCode::AmbiguousValue, pair, reason, hint))
    }

    fn numbers_that_may_be_versions(&self) -> Option<Disagreement<'_, P>> {
        let [short, long] = self.fractions.doubtful_pair()?;
        Some(Disagreement {
            values: [(long, None), (short, None)],
            code: ErrorCode::AmbiguousValue,
            reason: "have one order as numbers and another as versions".into(),
            hint: "add number if they are amounts, or natural if they are versions or section numbers".into(),
        })
    }

    /// All values have one shape, and are not all laid out alike.
    fn one_shape(&self) -> Option<Disagreement<'_, P>> {
        if self.shows(Trait::Shapeless) || self.showing(Trait::Shape).len() != 1 {
            return None;
        }
        let [earlier, later] = self.showing(Trait::Layout)[..] else { return None };
        let shape = shape::of(later.value.as_bytes(), self.shows(Trait::Number))?.shape;
        if let [earlier, later] = self.showing(Trait::Measure)[..] {
            let reason = "look like amounts in different units, which are never converted";
            let hint = format!(
                "give the field twice: with extract=[\\pL°].* to group the units, then with {} to order each; or add \
                 text to compare characters",
                shape::AMOUNT
            );
            return Some(Disagreement::new(ErrorCode::AmbiguousValue, [later, earlier], reason, hint));
        }
        let reason = format!("look like {}, as do all values of this key", shape.name());
        let kept = if self.shows(Trait::Number) { "number if they are amounts" } else { "text to compare characters" };
        let hint = format!("{}; or add {kept}", shape.mend(&later.value));
        Some(Disagreement::new(ErrorCode::AmbiguousValue, [later, earlier], reason, hint))
    }
}

/// Why two values cannot be compared, and the mend.
fn conflict<P>(later: &Example<P>, earlier: &Example<P>) -> Option<(String, String)> {
    use Trait::*;
    let (reason, hint) = match (later.shows.min(earlier.shows), later.shows.max(earlier.shows)) {
        (first, second) if first != second && second <= Text => {
            let reason = format!("are {} and {}", kind(later.shows).0, kind(earlier.shows).0);
            let text = [later, earlier].into_iter().find(|example| example.shows == Text);
            return Some((reason, mend_for_mix(first, second, text.map(|example| example.value.as_str()))));
        }
        (Point, Comma) => {
            ("show different decimal marks", "add decimal=point or decimal=comma, or natural if they are not amounts")
        }
        (Unit, Unit) if !units_agree(later.variant, earlier.variant) => (
            "have different units, which are never converted",
            "add any-unit to compare the bare numbers, after a key that groups the units if they must stay apart",
        ),
        (Offset, Local) => (
            "cannot be compared, as only one has an offset from UTC",
            "say where dates without one were written, as in zone=UTC or zone=Europe/Berlin; times of day need an \
             offset in all values or in none",
        ),
        (TwoParts, ThreeParts) => (
            "are times of two parts and of three, so the shorter may be minutes and seconds",
            "add time if it is hours and minutes; otherwise write the hours in every value",
        ),
        (TwoParts, NoHours) => {
            ("are times of two parts, and only one is certainly minutes and seconds", "add format=%M:%S%.f if all are")
        }
        _ => return None,
    };
    Some((reason.into(), hint.into()))
}

fn units_agree(left: u64, right: u64) -> bool {
    Unit(left as u32).goes_with(Unit(right as u32))
}

/// What a kind is called, and the type that reads it.
fn kind(kind: Trait) -> (&'static str, &'static str) {
    match kind {
        Trait::Number => ("a number", "number"),
        Trait::Date => ("a date", "datetime"),
        Trait::Time => ("a time", "time"),
        _ => ("a text", "text"),
    }
}

/// The mend for two kinds in one key. `text` is the value that is text, if one is.
fn mend_for_mix(first: Trait, second: Trait, text: Option<&str>) -> String {
    const AS_TEXT: &str = "if the values are names or codes, add text, or natural to compare their digits by value";
    let Some(text) = text else {
        let stated =
            if first == Trait::Number && second == Trait::Date { "datetime also reads 20240131; " } else { "" };
        return format!("state the type that all values have: {stated}{AS_TEXT}");
    };
    if first == Trait::Number && is_infinity(text.as_bytes()) {
        return FOR_INFINITY.into();
    }
    let fits = |shape: &TextPattern| match first {
        Trait::Number => {
            matches!(shape, TextPattern::Version | TextPattern::Address | TextPattern::Quantity | TextPattern::Money)
        }
        Trait::Date => matches!(shape, TextPattern::Stamp),
        _ => matches!(shape, TextPattern::Duration),
    };
    let stated = kind(first).1;
    match (shape::of(text.as_bytes(), false).map(|found| found.shape).filter(fits), placeholder_hint(text.as_bytes())) {
        (Some(shape), _) => format!("{}; or add text to compare characters", shape.mend(text)),
        (None, Some(hint)) if !is_usual_placeholder(text) => format!("{AS_TEXT}; {hint}"),
        (None, Some(hint)) => format!("{hint}, or add {stated},invalid=null for all such values; {AS_TEXT}"),
        (None, None) => format!("{AS_TEXT}; otherwise add {stated}, with extract= if it is only part of a value"),
    }
}

/// Among names, one that reads as a number is likelier than the reverse, so only these make `invalid=null` the mend.
fn is_usual_placeholder(text: &str) -> bool {
    const USUAL: &str =
        " na nan null none nil nd ka unknown undefined missing empty tbd tba pending error value div ref num ";
    let letters: String = text.chars().filter(|c| c.is_alphabetic()).flat_map(char::to_lowercase).collect();
    letters.chars().count() <= 1 || USUAL.contains(&format!(" {letters} "))
}
