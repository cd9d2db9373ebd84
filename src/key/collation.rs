//! Text in the order of a language.
//!
//! ```text
//! ICU's sort key, which holds no 00; then 00
//! under `ignore-accents`: its first level, 01, a byte for the case of each letter; then 00
//! ```

use std::sync::Arc;

use icu_collator::options::CollatorOptions;
use icu_collator::preferences::{CollationCaseFirst, CollationNumericOrdering};
use icu_collator::{CollatorBorrowed, CollatorPreferences};
use icu_normalizer::properties::CanonicalCombiningClassMapBorrowed;

use super::bytes::END;
use super::latin::{LEVEL_END, LatinTable};
use super::locale;
use super::settings::SettingProblem;
use super::spec::{FieldSpec, KeyType};
use super::text::characters;
use super::value_error::ValueError;

/// ICU takes time quadratic in a run of combining marks. Unicode's own limit for safe text is 30.
const MOST_MARKS: usize = 256;

#[derive(Clone, Debug)]
pub(super) struct Collation {
    collator: Arc<CollatorBorrowed<'static>>,
    latin: Option<Arc<LatinTable>>,
    dotless_i: bool,
    ignores_accents: bool,
    is_upper_first: bool,
}

impl Collation {
    pub(super) fn new(name: &str, spec: &FieldSpec) -> Result<Self, SettingProblem> {
        let natural = spec.key_type == Some(KeyType::Natural);
        let locale = locale::parse(name, natural)?;
        let mut preferences = CollatorPreferences::from(&locale);
        // Danish and Maltese would put upper case first.
        preferences.case_first.get_or_insert(CollationCaseFirst::False);
        if natural {
            preferences.numeric_ordering = Some(CollationNumericOrdering::True);
        }
        let collator = CollatorBorrowed::try_new(preferences, CollatorOptions::default()).map_err(|error| {
            SettingProblem::new("locale", format!("the locale cannot be loaded: {error}"), "write another")
        })?;
        let language = locale.id.language.as_str();
        let is_numeric = preferences.numeric_ordering == Some(CollationNumericOrdering::True);
        Ok(Self {
            // In Breton `c'h` is one letter, although no two neighbours in it are.
            latin: (language != "br").then(|| LatinTable::new(&collator, is_numeric)).flatten().map(Arc::new),
            collator: Arc::new(collator),
            dotless_i: matches!(language, "tr" | "az"),
            ignores_accents: spec.ignore_accents,
            is_upper_first: preferences.case_first == Some(CollationCaseFirst::Upper),
        })
    }

    /// Whether the language pairs `I` with `ı`, and `İ` with `i`.
    pub(super) fn has_dotless_i(&self) -> bool {
        self.dotless_i
    }

    // Inlined, its large stack frame would be set up for texts with no locale too.
    #[inline(never)]
    pub(super) fn write(&self, text: &[u8], out: &mut Vec<u8>) -> Result<(), ValueError> {
        let start = out.len();
        if !self.latin.as_ref().is_some_and(|table| table.write(&self.collator, text, out)) {
            let text = characters(text)?;
            if text.len() > 2 * MOST_MARKS && has_too_many_marks(text) {
                return Err(ValueError::TooManyMarks);
            }
            let Ok(()) = self.collator.write_sort_key_to(text, out);
        }
        if self.ignores_accents {
            out.truncate(memchr::memchr(LEVEL_END, &out[start..]).map_or(out.len(), |end| start + end + 1));
            let cased = characters(text)?.chars().filter(|letter| letter.is_lowercase() || letter.is_uppercase());
            out.extend(cased.map(|letter| 1 + u8::from(letter.is_uppercase() != self.is_upper_first)));
        }
        out.push(END);
        Ok(())
    }
}

fn has_too_many_marks(text: &str) -> bool {
    let classes = CanonicalCombiningClassMapBorrowed::new();
    // These few are no marks themselves, but decompose into marks.
    let is_mark =
        |c| classes.get_u8(c) != 0 || matches!(c, '\u{f73}' | '\u{f75}' | '\u{f81}' | '\u{ff9e}' | '\u{ff9f}');
    text.split(|character| !is_mark(character)).any(|marks| marks.chars().nth(MOST_MARKS).is_some())
}
