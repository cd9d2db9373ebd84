//! Currencies and `%`, as they are written beside numbers.

use std::sync::LazyLock;

use foldhash::HashMap;
use iso_currency::Currency;

use super::blank;

/// Signs and usual abbreviations, and the ISO 4217 codes that each may stand for, or a word in their names.
const SPELLINGS: &[(&[&str], &str)] = &[
    (&["%"], "%"),
    (&["$", "＄"], "dollar peso"),
    (&["€", "eur", "Eur", "euro", "Euro", "EURO", "euros", "Euros"], "EUR"),
    (&["£", "￡"], "pound"),
    (&["¥", "￥"], "JPY CNY"),
    (&["kr", "Kr", "kr.", "Kr."], "SEK NOK DKK ISK"),
    (&["zł", "zl", "Zł"], "PLN"),
    (&["R$"], "BRL"),
    (&["US$", "U$S", "$US", "usd"], "USD"),
    (&["gbp"], "GBP"),
    (&["C$", "CA$", "Can$", "CDN$", "$CA"], "CAD"),
    (&["A$", "AU$"], "AUD"),
    (&["NZ$"], "NZD"),
    (&["HK$"], "HKD"),
    (&["S$", "SG$"], "SGD"),
    (&["NT$"], "TWD"),
    (&["MX$", "Mex$"], "MXN"),
    (&["RD$"], "DOP"),
    (&["AR$"], "ARS"),
    (&["Fr", "Fr.", "fr.", "SFr", "SFr.", "sFr.", "chf"], "CHF"),
    (&["Kč", "Kc"], "CZK"),
    (&["Ft"], "HUF"),
    (&["lei", "Lei"], "RON"),
    (&["лв", "лв."], "BGN"),
    (&["kn"], "HRK"),
    (&["дин", "дин.", "din", "din."], "RSD"),
    (&["₽", "руб", "руб.", "р."], "RUB"),
    (&["₴", "грн", "грн."], "UAH"),
    (&["₺", "TL"], "TRY"),
    (&["₹"], "INR"),
    (&["₨", "Rs", "Rs."], "rupee"),
    (&["Rp", "Rp."], "IDR"),
    (&["RM"], "MYR"),
    (&["R"], "ZAR"),
    (&["S/", "S/."], "PEN"),
    (&["KSh", "Ksh"], "KES"),
    (&["円", "JP¥"], "JPY"),
    (&["元", "RMB", "CN¥"], "CNY TWD"),
    (&["₩", "￦", "원"], "KRW KPW"),
    (&["₪"], "ILS"),
    (&["₫", "đ"], "VND"),
    (&["฿"], "THB"),
    (&["₱"], "PHP"),
    (&["₦"], "NGN"),
    (&["₸"], "KZT"),
    (&["₾"], "GEL"),
    (&["¢", "￠"], "¢"),
];

/// Above these, a unit is an ISO 4217 number, and the code point of another currency sign.
const CODES: u32 = 1 << 24;
const SIGNS: u32 = 1 << 25;

/// The most bytes in a unit.
const LONGEST: usize = 8;

/// A place in [`SPELLINGS`], from 1, or one of [`CODES`] or [`SIGNS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Unit(pub u32);

/// A unit at one end of a text.
#[derive(Clone, Copy)]
pub(super) struct Affix<'a> {
    pub unit: Unit,
    pub spelling: &'a [u8],
    pub is_leading: bool,
    /// A blank parts it from the rest.
    pub is_apart: bool,
}

impl Affix<'_> {
    /// Whether it could as well be part of a code or name, as in `CAD 101`.
    pub(super) fn is_word(&self) -> bool {
        self.spelling.iter().all(|byte| byte.is_ascii_alphabetic() || b"./".contains(byte))
    }

    pub(super) fn is_code(&self) -> bool {
        self.unit.0 & CODES != 0
    }
}

impl Unit {
    fn named(spelling: &[u8]) -> Option<Self> {
        // The crate finds a code by comparing it with each in turn.
        static KNOWN: LazyLock<HashMap<&[u8], Unit>> = LazyLock::new(|| {
            let listed = SPELLINGS.iter().zip(1..);
            let listed =
                listed.flat_map(|((known, _), place)| known.iter().map(move |known| (known.as_bytes(), Unit(place))));
            let codes = (0..1000).filter_map(Currency::from_numeric);
            listed.chain(codes.map(|currency| (currency.code().as_bytes(), Unit::of(currency)))).collect()
        });
        if let Some(&unit) = KNOWN.get(spelling) {
            return Some(unit);
        }
        let spelling = str::from_utf8(spelling).ok()?;
        // Two codes can share a number.
        if let Some(currency) = (spelling.len() == 3).then(|| Currency::from_code(spelling)).flatten() {
            return Some(Self::of(currency));
        }
        let sign = spelling.parse::<char>().ok().filter(|&sign| is_currency_sign(sign))?;
        Some(Self(SIGNS | u32::from(sign)))
    }

    fn of(currency: Currency) -> Self {
        Self(CODES | u32::from(currency.numeric()))
    }

    pub(super) fn is_money(self) -> bool {
        self.meanings() != "%"
    }

    fn meanings(self) -> &'static str {
        SPELLINGS.get((self.0 as usize).wrapping_sub(1)).map_or("", |(_, meanings)| meanings)
    }

    fn currency(self) -> Option<Currency> {
        Currency::from_numeric(u16::try_from(self.0 ^ CODES).ok()?)
    }

    fn may_mean(self, currency: Currency) -> bool {
        let fits = |meaning: &str| meaning == currency.code() || currency.name().to_lowercase().contains(meaning);
        self.currency() == Some(currency)
            || self.meanings().split_whitespace().any(fits)
            || currency.symbol().symbol.parse::<char>().is_ok_and(|sign| self.0 == SIGNS | u32::from(sign))
    }

    /// Whether the two may be the same currency.
    pub(super) fn goes_with(self, other: Self) -> bool {
        let is_shared = |unit: Self, other: Self| {
            let listed = unit.meanings().split_whitespace().filter_map(Currency::from_code);
            unit.currency().into_iter().chain(listed).any(|currency| other.may_mean(currency))
        };
        self == other || is_shared(self, other) || is_shared(other, self)
    }
}

fn is_currency_sign(character: char) -> bool {
    matches!(character, '¢'..='¥' | '\u{20a0}'..='\u{20cf}' | '֏' | '\u{60b}' | '৳' | '฿' | '៛' | '\u{fdfc}')
}

fn ends_unit(byte: u8) -> bool {
    byte.is_ascii_digit() || matches!(byte, b' ' | b'\t' | b'+' | b'-' | b'(' | b')' | b',')
}

/// The unit at one end of a trimmed text, and the trimmed rest.
pub(super) fn strip(text: &[u8]) -> Option<(Affix<'_>, &[u8])> {
    const MINUS: &[u8] = "−".as_bytes();
    // A blank outside ASCII or a minus may stand between the unit and the digits.
    let reach = LONGEST + 2 * MINUS.len();
    let leading = || {
        let head = &text[..text.iter().take(reach).position(|&byte| ends_unit(byte))?];
        let head = blank::trim(head.strip_suffix(MINUS).unwrap_or(head));
        // The point belongs to the unit in `Rs.5`, and to the number in `$.5`.
        let (unit, spelling) = [Some(head), head.strip_suffix(b".").map(blank::trim)]
            .into_iter()
            .flatten()
            .filter(|spelling| !spelling.is_empty())
            .find_map(|spelling| Some((Unit::named(spelling)?, spelling)))?;
        Some((unit, spelling, true, text.strip_prefix(spelling)?))
    };
    let trailing = || {
        let tail = &text[text.len() - text.iter().rev().take(reach).position(|&byte| ends_unit(byte))?..];
        let spelling = blank::trim(tail.strip_prefix(MINUS).or_else(|| tail.strip_prefix(b".")).unwrap_or(tail));
        let unit = Some(spelling).filter(|spelling| !matches!(*spelling, [] | b"R")).and_then(Unit::named)?;
        Some((unit, spelling, false, text.strip_suffix(spelling)?))
    };
    let (unit, spelling, is_leading, rest) = leading().or_else(trailing)?;
    let trimmed = blank::trim(rest);
    Some((Affix { unit, spelling, is_leading, is_apart: trimmed.len() < rest.len() }, trimmed))
}
