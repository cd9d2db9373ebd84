//! Text in the order of a language.
//!
//! ```text
//! ICU's sort key, which holds no 00; then 00
//! ```

use std::sync::Arc;

use icu_collator::options::CollatorOptions;
use icu_collator::preferences::{CollationCaseFirst, CollationNumericOrdering};
use icu_collator::{CollatorBorrowed, CollatorPreferences};
use icu_locale_core::Locale;

use super::text::END;
use crate::error::text::quoted;

/// ISO 639-1, and longer codes that are in use for locales. ICU gives an unknown language its default order without a
/// word, which would hide a slip such as `dk` for `da`.
const LANGUAGES: &str = "\
    aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de dv dz ee el en eo \
    es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie ig ii ik io is it iu ja jv ka \
    kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv mg mh mi mk ml mn mr ms mt my na nb nd ne ng \
    nl nn no nr nv ny oc oj om or os pa pi pl ps pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr ss st su \
    sv sw ta te tg th ti tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu \
    ast bal blo ceb chr ckb dsb fil fur gsw haw hsb kaa kab kok lkt mai nds nso sah sgs smn und wae yue";

#[derive(Clone, Debug)]
pub(super) struct Collation {
    collator: Arc<CollatorBorrowed<'static>>,
    dotless_i: bool,
}

impl Collation {
    /// Fails with a message if `name` is no locale.
    pub(super) fn new(name: &str, natural: bool) -> Result<Self, String> {
        let unknown =
            || format!("{} is not a known locale; write a language code, as in fr, de-AT or sv_SE", quoted(name));
        let tag = name.replace(['.', '_'], "-").to_ascii_lowercase();
        let tag = tag.strip_suffix("-utf-8").or(tag.strip_suffix("-utf8")).unwrap_or(&tag);
        let locale = Locale::try_from_str(tag).map_err(|_| unknown())?;
        let language = locale.id.language.as_str();
        if !LANGUAGES.split(' ').any(|known| known == language) {
            return Err(unknown());
        }
        let mut preferences = CollatorPreferences::from(&locale);
        // Danish and Maltese would put upper case first.
        preferences.case_first.get_or_insert(CollationCaseFirst::False);
        if natural {
            preferences.numeric_ordering = Some(CollationNumericOrdering::True);
        }
        let collator = CollatorBorrowed::try_new(preferences, CollatorOptions::default()).map_err(|_| unknown())?;
        Ok(Self { collator: Arc::new(collator), dotless_i: matches!(language, "tr" | "az") })
    }

    /// Whether the language pairs `I` with `ı`, and `İ` with `i`.
    pub(super) fn has_dotless_i(&self) -> bool {
        self.dotless_i
    }

    // Inlined, its large stack frame would be set up for texts with no locale too.
    #[inline(never)]
    pub(super) fn write(&self, text: &str, out: &mut Vec<u8>) {
        let Ok(()) = self.collator.write_sort_key_to(text, out);
        out.push(END);
    }
}
