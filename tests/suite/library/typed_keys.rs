//! Keys and fields built from typed parts.

use nestsort::{Aggregate, DecimalMark, ErrorCode, Field, FieldSpec, Invalid, Job, JobBuilder, Key, KeyType, Nulls};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

fn fields(builder: JobBuilder) -> Vec<(String, FieldSpec)> {
    builder.build().unwrap().spec().transactions["."].fields.clone().into_iter().collect()
}

#[test]
fn each_method_is_a_word() {
    let (key, name) = (|| Key::new(Field::name("k")), Field::name);
    for (key, written) in [
        (
            key().text().trim().ignore_case().ignore_accents().locale("de"),
            "k(text,trim,ignore-case,ignore-accents,locale=de)",
        ),
        (key().natural().split("/").order(["a", "b,c"]).descending(), "k(natural,split=/,order=a|'b,c',d)"),
        (key().number().decimal(DecimalMark::Comma).any_unit(), "k(number,decimal=comma,any-unit)"),
        (key().integer().extract("(\\d)").default("5").optional(), "k(integer,extract='(\\d)',default=5,optional)"),
        (key().double().negative_if(name("Ind").equals("DBIT")), "k(double,negative-if=[Ind=DBIT])"),
        (key().float().aggregate(Aggregate::Sum).nulls(Nulls::Last), "k(float,sum,nulls=last)"),
        (key().datetime().format("%d.%m.%Y").zone("UTC"), "k(datetime,format=%d.%m.%Y,zone=UTC)"),
        (key().time().invalid(Invalid::Null), "k(time,invalid=null)"),
        (key().version().descending().ascending(), "k(version)"),
        (key().boolean(), "k(boolean)"),
        (key().of_type(KeyType::Auto), "k(auto)"),
        (Key::new(Field::name("Net (EUR)")), "\"Net (EUR)\""),
    ] {
        assert_eq!(
            fields(Job::builder().by("a").key(key).by("z")),
            fields(Job::builder().by(&format!("a;{written};z")))
        );
    }
}

#[test]
fn each_form_of_a_field_can_be_built() {
    let name = Field::name;
    for (field, written) in [
        (name("a").nth(2).child(Field::attribute("id")), "a[2]/@id"),
        (Field::record().descendant(name("a").nth_from_end(1)), ".//a[-1]"),
        (Field::any().child(Field::index(3)), "*/#3"),
        (Field::record().passing(name("k").differs_from("x]")).child(name("v")), ".[k!=\"x]\"]/v"),
        (name("a").child(Field::record().passing(Field::attribute("b").not_null())), "a[@b]"),
        (name("a").or(name("b")).child(name("c")), "a/c|b/c"),
        (Field::characters(5..=12), "#5-12"),
        (Field::own_name(), "#name"),
        (Field::own_position(), "#position"),
    ] {
        assert_eq!(field.to_string(), written);
    }
}

#[test]
fn parts_that_do_not_go_together_are_a_problem_of_the_job() {
    for field in [Field::index(0), Field::name("a").nth(1).nth(2), Field::attribute("a").child(Field::name("b"))] {
        assert_eq!(Job::builder().key(Key::new(field)).build().unwrap_err().code(), ErrorCode::InvalidJob);
    }
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_name_is_read_as_syntax(name in "[a1 ./;()\\[\\]*|@#=!<'\",-]{0,5}") {
        let record = |number: u32| json!({ "in": [{ &name: &name, "n": number }], &name: number });
        let (input, sorted) = (json!([record(10), record(9)]).to_string(), json!([record(9), record(10)]));
        let tested = Field::name("in").passing(Field::name(&name).equals(&name)).child(Field::name("n"));
        for field in [Field::name(&name), tested] {
            let (job, mut output) = (Job::builder().key(Key::new(field).integer()).build().unwrap(), Vec::new());
            nestsort::sort(&job, input.as_bytes(), &mut output).unwrap();
            prop_assert_eq!(&serde_json::from_slice::<Value>(&output).unwrap(), &sorted);
        }
    }
}
