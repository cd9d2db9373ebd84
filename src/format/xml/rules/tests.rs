use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn declaring(subset: &str) -> Entities {
    Entities::from_doctype(format!("<!DOCTYPE r [{subset}]>").as_bytes(), false).unwrap()
}

fn attributes(rest: &str, entities: &Entities) -> Result<Vec<Attribute>, usize> {
    let mut found = Vec::new();
    read_attributes(rest.as_bytes(), entities, &mut found).map(|()| found).map_err(|fault| fault.at)
}

/// The value of `raw` as text and as an attribute.
fn values(entities: &Entities, raw: &str, limit: usize) -> [Result<String, String>; 2] {
    [Entities::decode_text, Entities::decode_attribute].map(|decode| {
        let mut out = Vec::new();
        decode(entities, raw.as_bytes(), limit, &mut out).map(|()| String::from_utf8(out).unwrap())
    })
}

/// Declares `e0` as `seed`, and each further entity as `width` uses of the one before.
fn tower(seed: &str, width: usize, height: usize) -> Entities {
    let floors =
        (1..=height).map(|floor| format!("<!ENTITY e{floor} '{}'>", format!("&e{};", floor - 1).repeat(width)));
    declaring(&format!("<!ENTITY e0 '{seed}'>{}", floors.collect::<String>()))
}

#[test]
fn the_first_bad_character_is_found_at_any_offset() {
    assert_eq!(first_bad_character("\t\r\n \x7f\u{85}\u{fffd}\u{10ffff}".repeat(50).as_bytes()), None);
    for bad in ["\0", "\x0b", "\x1f", "\u{fffe}", "\u{ffff}"] {
        for at in 0..300 {
            let text = format!("{}{bad}\u{ffff}\x01{}", "a".repeat(at), "b".repeat(300 - at));
            assert_eq!(first_bad_character(text.as_bytes()).map(|fault| fault.at), Some(at));
        }
    }
}

#[test]
fn a_name_ends_where_xml_says() {
    let cases = [("a-1.b c", "a-1.b"), (":_/", ":_"), ("größe=", "größe"), ("a·×", "a·"), ("名😀", "名😀")];
    for (text, name) in cases.into_iter().chain(["", "1a", "-a", ".a", "·a", "=a", "\u{300}"].map(|text| (text, ""))) {
        assert_eq!(name_length(text.as_bytes()), name.len(), "{text}");
    }
    assert_eq!(name_length(b"a\xc3"), 1);
}

#[test]
fn attributes_are_located() {
    let rest = " a='1\"'\nb = \"a long value, with &amp; in it\" c='\t' d='' ";
    let found = attributes(rest, &Entities::default()).unwrap();
    let found: Vec<_> = found.into_iter().map(|one| (&rest[one.name], &rest[one.value], one.plain)).collect();
    let long = "a long value, with &amp; in it";
    assert_eq!(found, [("a", "1\"", true), ("b", long, false), ("c", "\t", false), ("d", "", true)]);
}

/// Each case has a caret before its fault.
#[track_caller]
fn faults_are_at_the_caret(cases: &[&str], check: impl Fn(&str) -> Option<usize>) {
    for case in cases {
        assert_eq!(check(&case.replace('^', "")), case.find('^'), "{case}");
    }
}

#[test]
fn faults_of_attributes() {
    let cases = [
        "^a='1'",
        " a='1'^b='2'",
        " a^",
        " a=^1",
        " a=^'1",
        " ^1=''",
        " a='^<'",
        " a='^&'",
        " a='^&b;'",
        " a='' ^a='' b",
        " a='' ^/",
        " a=']]>' p:a='' q:a=''",
    ];
    faults_are_at_the_caret(&cases, |rest| attributes(rest, &Entities::default()).err());
    let many: String = (0..100_000).map(|index| format!(" a{index}=''")).collect();
    faults_are_at_the_caret(&[&format!("{many} ^a7=''")], |rest| attributes(rest, &Entities::default()).err());
}

#[test]
fn faults_of_text() {
    let cases = [
        "&lt;&gt;&amp;&apos;&quot;&#9;&#x10FFFF;&#0000065; ]] > ]>",
        "]^]]>",
        "a ^& b",
        "^&amp",
        "^&nbsp;",
        "^&#;",
        "^&#X41;",
        "^&#0;",
        "^&#xD800;",
        "^&#xFFFE;",
        "^&#4294967361;",
    ];
    faults_are_at_the_caret(&cases, |text| Some(check_text(text.as_bytes(), &Entities::default()).err()?.at));
}

#[test]
fn faults_of_comments_instructions_and_declarations() {
    faults_are_at_the_caret(&["", "-a-b", "a^--b", "a^-"], |inner| Some(check_comment(inner.as_bytes()).err()?.at));
    let cases = ["p", "xml-stylesheet a<b", "^", "^ p", "p^?", "^XmL a"];
    faults_are_at_the_caret(&cases, |inner| Some(check_instruction(inner.as_bytes()).err()?.at));
    let cases = [
        "xml version = '1.1' encoding=\"a_1.-\"\nstandalone='no' ",
        "xml^",
        "xml ^encoding='UTF-8'",
        "xml version='^2.0'",
        "xml version='1.0'^encoding='UTF-8'",
        "xml version='1.0' encoding='^8859'",
        "xml version='1.0' standalone='^YES'",
        "xml version='1.0' standalone='no' ^encoding='UTF-8'",
    ];
    faults_are_at_the_caret(&cases, |inner| Some(check_declaration(inner.as_bytes()).err()?.at));
    assert_eq!(check_declaration(b"xml version='1.0' standalone='yes'").map(|own| own.is_standalone), Ok(true));
    assert_eq!(check_declaration(b"xml version='1.0'"), Ok(Declaration::default()));
}

#[test]
fn faults_of_a_doctype() {
    let cases = [
        "<!DOCTYPE r PUBLIC 'p' ']>' [<!-- ]> ' --><?p ]> ' ?><!ATTLIST r a CDATA ']>'><!ELEMENT r ANY>] >",
        "^<!doctype r>",
        "<!DOCTYPE r [^text]>",
        "<!DOCTYPE r [<!-- ^-- -->]>",
        "<!DOCTYPE r [<!ENTITY a '^&'>]>",
        "<!DOCTYPE r [<!ENTITY a '5^%'>]>",
        "<!DOCTYPE r [<!ATTLIST r a CDATA ^'&b;'>]>",
        "<!DOCTYPE r [^%p;]>",
        "<!DOCTYPE r [<!ENTITY % p '&#37;p;'>^%p;]>",
    ];
    faults_are_at_the_caret(&cases, |whole| Some(Entities::from_doctype(whole.as_bytes(), false).err()?.at));
}

#[test]
fn an_entity_is_judged_where_it_is_used() {
    for (subset, in_text, in_attribute) in [
        ("<!ENTITY a '&b;'><!ENTITY b '&lt;'><!ENTITY b '<'>", true, true),
        ("<!ENTITY a '&b;'><!ENTITY b '&a;'>", false, false),
        ("<!ENTITY a '&b;'>", false, false),
        ("<!ENTITY a '&#38;'>", false, false),
        ("<!ENTITY a ']]>&b;'><!ENTITY b ''>", false, true),
        ("<!ENTITY a '<i k=\"&b;\">&b;</i><!--&a;--><![CDATA[&a;]]>'><!ENTITY b ''>", true, false),
        ("<!ENTITY a '<i k=\"&b;\"/>'><!ENTITY b '<i/>'>", false, false),
        ("<!ENTITY a '<i>&b;'><!ENTITY b '</i>'>", false, false),
        ("<!ENTITY a '&b;'><!ENTITY b SYSTEM 'b'>", true, false),
        ("<!ENTITY a SYSTEM 'a' NDATA gif>", false, false),
        ("<!ENTITY % p SYSTEM 'p'>%p;", true, true),
    ] {
        let entities = declaring(subset);
        let verdicts = (check_text(b"&a;", &entities).is_ok(), attributes(" k='&a;'", &entities).is_ok());
        assert_eq!(verdicts, (in_text, in_attribute), "{subset}");
    }
    for standalone in [false, true] {
        let entities = Entities::from_doctype(b"<!DOCTYPE r SYSTEM 'r.dtd'>", standalone).unwrap();
        assert_eq!(check_text(b"&a;", &entities).is_err(), standalone);
    }
}

#[test]
fn values_are_decoded() {
    let entities =
        declaring("<!ENTITY a '1\r\n&#13;&#38;#9;&b;'><!ENTITY % p \"<!ENTITY b '&amp;'>\">%p;%p;<!ENTITY b 'late'>");
    for (raw, text, attribute) in [
        ("a\r\nb\rc\td\n", "a\nb\nc\td\n", "a b c d "),
        ("&#13;&#10;&#x1F600;&lt;&amp;lt;", "\r\n😀<&lt;", "\r\n😀<&lt;"),
        ("[&a;]", "[1\n\r\t&]", "[1  \t&]"),
    ] {
        assert_eq!(values(&entities, raw, usize::MAX), [Ok(text.to_owned()), Ok(attribute.to_owned())]);
    }
}

#[test]
fn an_entity_without_a_value_is_named() {
    let entities = declaring("<!ENTITY far SYSTEM 'f'><!ENTITY a '&far;'><!ENTITY b '<i/>'>");
    for (raw, says) in [("&a;", "&far;, which is in another"), ("&b;", "&b;, which holds markup"), ("&c;", "&c;")] {
        let [text, _] = values(&entities, raw, 99);
        assert!(text.unwrap_err().starts_with(&format!("uses the entity {says}")));
    }
}

#[test]
fn entities_cannot_multiply_the_work() {
    assert_eq!(values(&tower("", 10, 60), "a&e60;b", 9)[0].as_deref(), Ok("ab"));
    let laughs = tower("ha", 10, 60);
    assert_eq!(check_text(b"&e60;", &laughs), Ok(()));
    assert_eq!(values(&laughs, "&e60;&e60;", 4)[0].as_deref(), Ok("hahah"));
    assert_eq!(values(&laughs, &"\r\n".repeat(99), 2)[0].as_deref(), Ok("\n\n\n"));
    assert!(check_text(b"&e9999;", &tower("x", 1, 9999)).unwrap_err().error().marked_text().contains("64 deep"));
}

#[test]
fn equal_entities_have_the_same_declarations() {
    assert_eq!(declaring("<!ENTITY a '1'><!ENTITY b '&a;'>"), declaring("<!ENTITY b \"&a;\"> <!ENTITY a '1'>"));
    assert_eq!(declaring("<!ELEMENT r ANY>"), Entities::default());
    assert_ne!(declaring("<!ENTITY a '1'>"), declaring("<!ENTITY a '2'>"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn a_fault_lies_within_any_bytes(
        text in "(<!ENTITY |<!--|<\\?|&a;|&#|]]>| a=|[-<>/&%;'\"x1 é?\r]){0,10}",
        cut in 0..3usize,
    ) {
        let bytes = &text.as_bytes()[..text.len().saturating_sub(cut)];
        let doctype = [b"<!DOCTYPE r [<!ENTITY a '", bytes, b"'>]>"].concat();
        let entities = Entities::from_doctype(&doctype, false);
        prop_assert!(entities.as_ref().err().is_none_or(|fault| fault.at <= doctype.len()));
        let entities = entities.unwrap_or_default();
        let faults = [
            read_attributes(bytes, &entities, &mut Vec::new()),
            check_text(bytes, &entities),
            check_comment(bytes),
            check_instruction(bytes),
            check_declaration(bytes).map(drop),
        ];
        prop_assert!(faults.iter().filter_map(|result| result.as_ref().err()).all(|fault| fault.at <= bytes.len()));
        let decoded = entities.decode_text(bytes, 99, &mut Vec::new());
        prop_assert!(decoded.is_ok() || faults[1].is_err() || bytes.contains(&b'<'));
    }
}
