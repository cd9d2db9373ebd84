//! Reads the name of a locale, and refuses one that ICU would not honour in full.
//!
//! ICU falls back to its default order without a word, which would hide a slip such as `dk` for `da`.

use icu_locale_core::Locale;

use super::settings::SettingProblem;
use crate::error::text::quoted;

/// ISO 639-1, and longer codes that are in use for locales.
const LANGUAGES: &str = "\
    aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de dv dz ee el en eo \
    es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie ig ii ik io is it iu ja jv ka \
    kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv mg mh mi mk ml mn mr ms mt my na nb nd ne ng \
    nl nn no nr nv ny oc oj om or os pa pi pl ps pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr ss st su \
    sv sw ta te tg th ti tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu \
    ast bal blo ceb chr ckb dsb fil fur gsw haw hsb kaa kab kok lkt mai nds nso sah sgs smn und wae yue";

/// The locales for which CLDR has rules that ICU's built-in data lacks.
const LACKING: &str = "aa bal bo cu dz haw kaa kl lkt ln sa se sgs smn wae yi fa-AF";

/// The built-in values of `-u-co-`, and the languages that have each. An empty list stands for all.
const COLLATIONS: [(&str, &[&str]); 11] = [
    ("standard", &[]),
    ("emoji", &[]),
    ("eor", &[]),
    ("phonebk", &["de"]),
    ("trad", &["bn", "es", "fi", "kn", "sv", "vi"]),
    ("compat", &["ar"]),
    ("dict", &["si"]),
    ("pinyin", &["zh", "yue"]),
    ("stroke", &["zh", "yue"]),
    ("zhuyin", &["zh", "yue"]),
    ("unihan", &["zh", "yue", "ja", "ko"]),
];

/// `natural` says that runs of digits are to compare by value.
pub(super) fn parse(name: &str, natural: bool) -> Result<Locale, SettingProblem> {
    let refuse = |why: &str, mend: &str| SettingProblem::new("locale", format!("{} {why}", quoted(name)), mend);
    let unknown = || refuse("is not a known locale", "write a language code, as in fr, de-AT or sv_SE");
    let tag = name.replace(['.', '_'], "-").to_ascii_lowercase();
    let tag = tag.strip_suffix("-utf-8").or(tag.strip_suffix("-utf8")).unwrap_or(&tag);
    let locale = Locale::try_from_str(tag).map_err(|_| unknown())?;
    let language = locale.id.language.as_str();
    let regional = locale.id.region.map(|region| format!("{language}-{region}")).unwrap_or_default();
    if !LANGUAGES.split(' ').any(|known| known == language) {
        return Err(unknown());
    }
    if LACKING.split(' ').any(|lacking| lacking == language || lacking == regional) {
        let mend = match language {
            "se" => {
                "se is Northern Sami, so write sv for Swedish, or und for an order that suits no language in particular"
            }
            _ => "write und for an order that suits no language in particular",
        };
        return Err(refuse("has rules of its own, which are not built in", mend));
    }
    let keywords = &locale.extensions.unicode.keywords;
    let is_honoured = |key: &str, value: &str| match (key, value) {
        // Austria has a phone book order of its own.
        ("co", "phonebk") if regional == "de-AT" => false,
        ("co", _) => COLLATIONS.iter().any(|(known, of)| *known == value && (of.is_empty() || of.contains(&language))),
        ("kf", "upper" | "lower" | "false") | ("kn", "" | "true") => true,
        ("kn", "false") => !natural,
        _ => false,
    };
    let mut others = locale.extensions.clone();
    others.unicode.keywords.clear();
    let keyword = keywords.iter().find(|(key, value)| !is_honoured(key.as_str(), &value.to_string()));
    // A variant in digits, such as `1996`, names a spelling and no order.
    let variant = locale.id.variants.iter().map(|variant| variant.as_str()).find(|variant| {
        variant.starts_with(char::is_alphabetic)
            && !matches!((&*regional, *variant), ("en-US", "posix") | (_, "valencia"))
    });
    let ignored = keyword.map(|(key, value)| format!("{key}-{value}")).or(variant.map(String::from));
    let Some(ignored) = ignored.or_else(|| (!others.is_empty()).then(|| others.to_string())) else { return Ok(locale) };
    let mend = "remove it; after -u-, a built-in co such as de-u-co-phonebk counts, and so do kf and kn";
    Err(refuse(&format!("has an option that would be ignored, {}", ignored.trim_matches('-')), mend))
}
