//! Rust values: sorted in place, and taken through a dataset without loss.

use std::collections::BTreeMap;

use nestsort::{ComplexSettings, Dataset, ErrorCode, Job, sort_slice, sorted_indices};
use proptest::prelude::*;
use serde::Serialize;

fn by(keys: &str) -> Job {
    Job::builder().by(keys).build().unwrap()
}

#[derive(Debug, PartialEq, Serialize)]
struct Order {
    total: Option<f64>,
    #[serde(skip)]
    secret: u8,
}

#[test]
fn what_serde_skips_stays_with_its_value() {
    let mut orders = [(Some(2.5), 1), (None, 2), (Some(-1.0), 3)].map(|(total, secret)| Order { total, secret });
    let report = sort_slice(&by("total(nulls=last)"), &mut orders).unwrap();
    assert_eq!(orders.map(|order| order.secret), [3, 1, 2]);
    assert_eq!(report.transactions["."].moved, 3);
    sort_slice::<Order>(&by("total"), &mut []).unwrap();
}

#[test]
fn a_slice_is_left_alone_where_the_job_cannot_be_done_in_place() {
    let mut lists = [BTreeMap::from([("l", vec![2, 1])]), BTreeMap::from([("l", vec![0])])];
    let before = lists.clone();
    let builder = || Job::builder().by("l(min,number)");
    for job in [builder().unique(), builder().limit(1), builder().at("l").by(".")] {
        assert_eq!(sort_slice(&job.build().unwrap(), &mut lists).unwrap_err().code(), ErrorCode::InvalidCall);
        assert_eq!(lists, before);
    }
    let error = sort_slice(&by(".(number)"), &mut ["2", "1", "many"]).unwrap_err();
    assert_eq!(error.place().unwrap().column, 10);
}

#[test]
fn indices_leave_out_what_is_dropped() {
    let job = Job::builder().by(".(number)").unique().limit(2).build().unwrap();
    assert_eq!(sorted_indices(&job, &[7, 3, 3, 9, 5]).unwrap(), [1, 4]);
}

#[test]
fn linked_values_follow_their_parents() {
    let links = ComplexSettings { id: Some("#1".into()), parent: Some("#2".into()), ..Default::default() };
    let job = Job::complex(links).build().unwrap();
    let mut parts = [(3, 2), (4, 0), (2, 1), (1, 0)];
    sort_slice(&job, &mut parts).unwrap();
    assert_eq!(parts, [(4, 0), (1, 0), (2, 1), (3, 2)]);
    assert_eq!(sort_slice(&job, &mut [(1, 0), (2, 9)]).unwrap_err().kind(), nestsort::ErrorKind::Data);
}

#[test]
fn a_float_that_json_lacks_is_refused_wherever_it_is() {
    #[derive(Serialize)]
    enum Nested {
        Fields { deep: BTreeMap<u8, Option<(f32,)>> },
    }
    let job = by("total(optional)");
    for number in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        let mut orders = [Order { total: Some(number), secret: 0 }];
        let nested = [Nested::Fields { deep: [(1, Some((number as f32,)))].into() }];
        let errors = [
            Dataset::from_value(&job, &orders).unwrap_err(),
            Dataset::from_value(&job, &nested).unwrap_err(),
            Dataset::builder(&job).unwrap().push(".", &orders[0]).unwrap_err(),
            sort_slice(&job, &mut orders).unwrap_err(),
        ];
        assert_eq!(errors.map(|error| error.code()), [ErrorCode::TypeMismatch; 4]);
    }
}

#[test]
fn a_built_record_keeps_the_order_and_the_digits_of_its_fields() {
    #[derive(Serialize)]
    struct Line {
        z: u128,
        a: f32,
    }
    let job = Job::builder().by("z").at("m/lines").by("a").build().unwrap();
    let mut builder = Dataset::builder(&job).unwrap();
    builder.push(".", Line { z: u128::MAX, a: 0.1 }).unwrap();
    builder.push("m/lines", Line { z: 1, a: 2.0 }).unwrap();
    let mut text = Vec::new();
    builder.build().unwrap().write(&mut text).unwrap();
    let expected = format!(r#"[{{"z":{},"a":0.1,"m":{{"lines":[{{"z":1,"a":2.0}}]}}}}]"#, u128::MAX);
    assert_eq!(String::from_utf8(text).unwrap(), expected);
}

#[test]
fn depending_on_nestsort_leaves_the_hosts_maps_as_they_are() {
    assert_eq!(serde_json::json!({"b": 1, "a": 2}).to_string(), r#"{"a":2,"b":1}"#);
    assert_eq!(toml::from_str::<toml::Table>("b = 1\na = 2").unwrap().keys().collect::<Vec<_>>(), ["a", "b"]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_slice_is_sorted_as_the_standard_library_sorts_it(mut pairs: Vec<(i8, u16)>) {
        let mut expected = pairs.clone();
        expected.sort_by_key(|pair| pair.0);
        sort_slice(&by("#1"), &mut pairs).unwrap();
        prop_assert_eq!(pairs, expected);
    }

    #[test]
    fn floats_come_back_to_the_last_bit(numbers in prop::collection::vec(prop::num::f64::NORMAL, 0..20)) {
        let dataset = Dataset::from_value(&by(".(float)"), &numbers).unwrap();
        prop_assert_eq!(dataset.deserialize::<Vec<f64>>().unwrap(), numbers);
    }
}

#[test]
fn a_records_field_may_be_any_path_that_a_key_may_be() {
    let job = Job::builder().at("r/*").by("a|b;#position").at("r/o/k").with("v").by(".").build().unwrap();
    let data = "<r><o><b>2</b><c>x</c><k>z</k><v/><k>y</k><v/></o><p><a>1</a><b>9</b><d>y</d></p></r>";
    let mut dataset = Dataset::read(&job, data).unwrap();
    dataset.sort().unwrap();
    let column = |name| dataset.roots().map(|record| record.field(name).unwrap().unwrap()).collect::<Vec<_>>();
    assert_eq!(["a|b", "c|d", "#name"].map(column), [["1", "2"], ["y", "x"], ["p", "o"]]);

    let record = dataset.roots().last().unwrap();
    assert_eq!(record.field("#position").unwrap_err().code(), ErrorCode::InvalidCall);
    let error = record.field("k").unwrap_err();
    assert_eq!((error.code(), error.record(), error.field()), (ErrorCode::SeveralValues, Some(1), Some("k")));
}

#[test]
fn a_built_job_is_the_same_after_a_trip_through_json() {
    let job = Job::builder().by("n;t(ignore-case);l(count);#position(d)").at("m").members().build().unwrap();
    let sent: Job = serde_json::from_str(&serde_json::to_string(&job).unwrap()).unwrap();
    let data = br#"[{"n":10,"t":"a","l":[1],"m":{"9":0,"10":0}},{"n":9,"t":"B"},{"n":9,"t":"a"},{"n":9,"t":"A"}]"#;
    let mut sorted = Vec::new();
    nestsort::sort(&sent, &data[..], &mut sorted).unwrap();
    assert_eq!(
        sorted,
        br#"[{"n":9,"t":"A"},{"n":9,"t":"a"},{"n":9,"t":"B"},{"n":10,"t":"a","l":[1],"m":{"10":0,"9":0}}]"#
    );
}
