use super::*;

#[test]
fn spellings_of_one_number_tie() {
    for chain in [
        "0 = -0 = 0.000 = 0e99 = (0) = 0,0",
        "5 = +5 = 005 = 5.0 = 5. = 0.5e1 = 50E-1 = $5 = 5 € = €5 = 5% = % 5 = \u{a0}5\t",
        "-5 = −5 = 5- = (5) = -$5 = $-5 = ($5) = $(5) = 5- € = 5 €- = (5%) = -5\u{a0}£",
        "5 = 5.00 USD = 5 USD = CHF 5.00 = CHF5,00 = 5,00 zł = 5zł = R$ 5 = US$5 = $5 CAD = USD $5 = Fr. 5.– = 5,- = \
         kr. 5,00 = 5 kr. = R 5.00 = + $5 = 5.€ = 5円 = 5\u{a0}Kč = $.5e1",
        "-5 = - $5 = - 5 = CHF -5.00 = -CHF 5.00 = CHF 5.00- = (5.00 USD) = 5 EUR- = − 5 € = €−5 = -R$ 5,00 = 5.00 -",
        "0.75 = .75 = ,75 = 0,750",
        "1234.5 = 1,234.50 = 1.234,50 = 1 234,5 = 1\u{202f}234,5 = 1'234.5 = 1234,500",
        "1234567 = 1.234.567 = 1,234,567 = 1 234 567 = 12,34,567 = 1,234567e6",
    ] {
        assert_order("number", chain);
        assert_order("auto", chain);
    }
}

#[test]
fn keys_are_short() {
    assert_eq!(key("number", "803.05"), [0xAD, 0xA1, 0x3D, 0x64]);
    assert_eq!(key("number", "-1000000").len(), 2);
    assert_eq!(key("datetime", "2024-01-31T10:00:00Z").len(), 5);
    assert_eq!(key("auto", "pear"), b"pear\0");
}

#[test]
fn what_only_looks_like_a_number_is_text() {
    let wrong = "617-939-5938|1.2.3|10.20.30|10.0.0.1|12,34,5|1,23,4567|1234,567.8|0,123,456|1,234 567.5|1.234,5,6|1 2|\
                 1.u|00k|0.5s|1-m|-|.|$|()|1e|e5|1e1.5|--5|-5-|(-5)|$5%|$5€|5,|5 USD EUR|5 XYZ|5 R|0x10|1_000|INF|NaN|1.0.9";
    for value in wrong.split('|') {
        assert_refused("number", value, "is not a number");
        assert!(is_null("number;invalid=null", value), "{value}");
        assert_eq!(kind(value), Trait::Text, "{value}");
    }
}

#[test]
fn a_comma_that_could_be_either_needs_a_setting() {
    for words in ["auto", "number", "integer;invalid=null", "double"] {
        assert_refused(words, "1,234", "decimal=comma");
        assert_refused(words, "($123,000)", "decimal=point");
    }
    assert_order("number;decimal=comma", "1,234 < 24,95 < 1.234 = 1234");
    assert_order("number;decimal=point", "1.234 < 24.95 < 1,234 = 1234");
    assert_refused("number;decimal=comma", "1.5", "decimal=comma");
    assert_refused("number;decimal=point", "24,95", "decimal=point");
}

#[test]
fn what_may_be_a_code_is_a_number_only_if_stated() {
    for value in ["CAD 101", "EUR99", "12BBD", "R10.13", "R 5", "Rs. 500", "2E1000000", "1e-1000"] {
        assert_eq!(kind(value), Trait::Text, "{value}");
        assert!(!is_null("number", value));
    }
}

#[test]
fn values_show_their_decimal_mark() {
    for (values, shown) in [
        (["1.234", "1,234,567", "1,234.5"], Trait::Point),
        (["24,95", "1.234.567", "0,234"], Trait::Comma),
        (["12", "1 234", "1e3"], Trait::NoPoint),
    ] {
        assert_eq!(values.map(|value| traits("number", value).each().next()), [Some(shown); 3]);
    }
    assert_eq!(traits("number;decimal=comma", "24,95"), Traits::NONE);
}

#[test]
fn json_literals_are_always_json() {
    let literal = Value { kind: ValueKind::JsonNumber, bytes: b"1.234" };
    for words in ["number", "number;decimal=comma"] {
        assert_eq!(encoded(&encoder(words), literal), Ok((key("number", "1.234"), Traits::NONE)));
    }
}

#[test]
fn exponents_are_exact_or_refused() {
    let far = "9".repeat(18);
    assert_order("number", &format!("-1e{far} < -1e400 < -1e-400 < -1e-{far} < 0 < 1e-{far} < 1e{far} < 2e000{far}"));
    assert_refused("number;invalid=null", format!("1e9{far}"), "18 digits");
}

#[test]
fn an_integer_is_whole() {
    assert_order("integer", "0.0 < 4 = 4.00 < 1.5e3 = 1,500.0 < 1 234 567");
    for value in ["2.5", "15e-1", "1,234.5"] {
        assert_refused("integer", value, "whole");
    }
}

#[test]
fn floats_have_infinities_and_a_null() {
    assert_order("float", "-Infinity = -1e39 < -0 = 0 = 1e-50 < 16777216 = 16,777,217 < inf = +INF");
    assert!(is_null("double", "NaN"));
}

#[test]
fn a_number_among_unknown_bytes_needs_the_encoding() {
    for value in [&b"9 \x80"[..], b"\xa31,234", b"1\xa0234,5"] {
        assert_refused("auto", value, "`encoding =");
        assert_refused("number;invalid=null", value, "`encoding =");
    }
    assert_eq!(encoded(&encoder("auto"), text(b"5 Stra\xdfen")).unwrap().1.each().next(), Some(Trait::Text));
}
