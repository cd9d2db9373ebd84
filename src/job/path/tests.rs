use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn spellings_of_one_path_agree() {
    for (written, plain) in [
        (" . ", "."),
        (".//item", "//item"),
        ("./a", "a"),
        (" /a / b c // * ", "/a/b c//*"),
        ("'Net (EUR)'", "\"Net (EUR)\""),
        ("'it''s'/O'Brien/.5/a.b-c:d", "it's/O'Brien/.5/a.b-c:d"),
        ("f[ @name = 'qty' ]/@value", "f[@name=qty]/@value"),
        ("link[rel=http://x/y]", "link[rel=\"http://x/y\"]"),
        ("coding[ 2 ]/#3", "coding[2]/#3"),
        ("Dt | a/DtTm|#name", "Dt|a/DtTm|#name"),
        ("n[ -1 ]/#5-12", "n[-1]/#5-12"),
        ("id[ type / code != a|b ]", "id[type/code!=\"a|b\"]"),
        (". [Ind=DBIT] / Amt", ".[Ind=DBIT]/Amt"),
        ("a[.!=x]/b[c[@d]|e]", "a[.!=x]/b[c[@d]|e]"),
        (".//", "//"),
        ("a/b //", "a/b//"),
    ] {
        assert_eq!(Path::parse(written).unwrap().to_string(), plain);
    }
}

#[test]
fn mistakes_are_placed_and_explained() {
    for (written, at, says) in [
        ("", 0, "missing"),
        ("a/", 2, "missing"),
        ("a///b", 3, "missing"),
        ("a/./b", 2, "dot"),
        ("Net (EUR)", 4, "\"Net (EUR)\""),
        ("a*", 1, "\"a*\""),
        ("'a", 0, "not closed"),
        ("#0", 0, "from 1"),
        ("#items", 0, "\"#items\""),
        ("a[0]", 2, "from 1"),
        ("a[1", 3, "] is missing"),
        ("a[last()]", 2, "[name=value]"),
        ("a[@b>=c]", 2, "[name=value]"),
        ("a[b>5]", 2, "[name=value]"),
        ("a[-0]", 2, "from 1"),
        ("a|", 2, "missing"),
        ("a|#position", 0, "of its own"),
        ("a/#name", 2, "alone"),
        ("#2[2]", 2, "one value"),
        (".[1]", 1, "#1"),
        ("#9-3", 0, "#5-12"),
        ("a[1][2]", 4, "only one"),
        ("@a/b", 3, "last step"),
        ("@a[1]", 2, "attribute"),
    ] {
        let fault = Path::parse(written).unwrap_err();
        assert!(fault.at == at && fault.error().marked_text().contains(says), "{written}: {fault:?}");
    }
}

#[test]
fn a_label_is_read_only_with_the_simplest_syntax() {
    for name in
        ["Weight [kg]", "in|out", "#name", "#position", "#5-12", "a[-1]", "a[b!=c]", "a[b/c=d]", ".[a=b]", "a//"]
    {
        assert_eq!(Path::of_label(name), Path::of_name(name));
    }
    for name in ["a/b", "@id", "#3", "a[2]", "a[@b=c]/d", "//a", "."] {
        assert_eq!(Path::of_label(name), Path::parse(name).unwrap());
    }
}

#[test]
fn followers_are_names_or_one_word() {
    let named = |names: &[&str]| Ok(Followers::Named(names.iter().map(|&name| name.to_owned()).collect()));
    assert_eq!(Followers::parse("Note | 'a|b'"), named(&["Note", "a|b"]));
    assert_eq!(Followers::parse("'none'"), named(&["none"]));
    assert_eq!([Followers::parse(" * "), Followers::parse("none")], [Ok(Followers::Any), Ok(Followers::None)]);
    for mistake in ["", "a|", "a|*", "a/b", "a,b", "@a"] {
        assert!(Followers::parse(mistake).is_err(), "{mistake}");
    }
}

#[test]
fn a_test_alone_needs_no_brackets() {
    assert_eq!(Test::parse("Ind = DBIT").unwrap().to_string(), "[Ind=DBIT]");
    assert_eq!(Test::parse("[Debit]").unwrap().condition, Condition::NotNull);
    assert!(Test::parse("[1]").is_err() && Test::parse("[a]b").is_err());
}

const AWKWARD: &str = r#"[a1é ./;()\[\]*|@#'"=!<,-]{0,5}"#;

fn steps() -> impl Strategy<Value = Step> {
    let named = || prop_oneof![AWKWARD.prop_map(Select::Name), (1..20usize).prop_map(Select::Index)];
    let tested = prop_oneof![named(), AWKWARD.prop_map(Select::Attribute)];
    let condition = prop_oneof![
        AWKWARD.prop_map(Condition::Equals),
        AWKWARD.prop_map(Condition::Differs),
        Just(Condition::NotNull)
    ];
    let filter = prop_oneof![
        (1..20usize).prop_map(Filter::Position),
        (1..20usize).prop_map(Filter::FromEnd),
        (tested, condition).prop_map(|(select, condition)| {
            Filter::Test(Box::new(Test { field: Path::of_steps(vec![Step::of(select)]), condition }))
        }),
    ];
    (any::<bool>(), prop_oneof![named(), Just(Select::Any)], prop::option::of(filter)).prop_map(
        |(any_depth, select, filter)| {
            let can_repeat = !matches!(select, Select::Index(_));
            Step { any_depth, select, filter: filter.filter(|filter| can_repeat || matches!(filter, Filter::Test(_))) }
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn a_printed_path_parses_back(
        mut steps in prop::collection::vec(steps(), 0..4),
        attribute in prop::option::of(AWKWARD),
        rooted: bool,
    ) {
        let attribute = attribute.map(Select::Attribute);
        steps.extend(attribute.map(|select| Step { any_depth: false, select, filter: None }));
        let path = Path { rooted: rooted && steps.first().is_some_and(|step| !step.any_depth), ..Path::of_steps(steps) };
        prop_assert_eq!(Path::parse(&path.to_string()), Ok(path));
    }

    #[test]
    fn any_text_is_a_path_or_has_a_fault_inside_it(text in r#"[a1é ./;()\[\]*|@#'"=!-]{0,10}"#) {
        match Path::parse(&text) {
            Ok(path) => prop_assert_eq!(Path::parse(&path.to_string()), Ok(path)),
            Err(fault) => prop_assert!(text.is_char_boundary(fault.at)),
        }
    }
}
