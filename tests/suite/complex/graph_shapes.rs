//! Graphs that overflow a recursive walk, or take quadratic or exponential time.

use std::fmt::Write;

use nestsort::{ComplexSettings, ErrorCode, Job, Resources};

use crate::complex::{Written, in_memory, past, run, within};

const COUNT: usize = 20_000;

fn job(children_first: bool, resources: Resources) -> Job {
    let (id, parent) = (Some("id".into()), Some("up".into()));
    let settings = ComplexSettings { id, parent, graph: true, children_first, ..ComplexSettings::default() };
    Job::complex(settings).resources(resources).build().unwrap()
}

fn line(id: usize, parents: impl IntoIterator<Item = usize>) -> String {
    format!("{{\"id\":{id},\"up\":{:?}}}\n", parents.into_iter().collect::<Vec<_>>())
}

/// The same with the records in memory and on disk.
fn written(children_first: bool, input: &str) -> Written {
    let [resident, spilled] = [in_memory(3), past(2000)].map(|resources| {
        let (report, written) = run(&job(children_first, resources), input);
        report.unwrap();
        written
    });
    assert!(resident == spilled);
    resident
}

/// Each layer must follow the one before it, and keeps its own order. The input has the last layer first.
fn assert_layers(layers: &[String]) {
    let reversed: String = layers.iter().rev().map(String::as_str).collect();
    assert!(written(false, &reversed).sorted == layers.concat());
    assert!(written(true, &layers.concat()).sorted == reversed);
}

#[test]
fn a_chain() {
    assert_layers(&(1..COUNT).map(|id| line(id, [id - 1])).collect::<Vec<_>>());
}

#[test]
fn a_ladder_of_diamonds() {
    let rung = |rung: usize| {
        let above = if rung == 1 { vec![] } else { vec![2 * rung - 2, 2 * rung - 1] };
        line(2 * rung, above.clone()) + &line(2 * rung + 1, above)
    };
    assert_layers(&(1..COUNT / 2).map(rung).collect::<Vec<_>>());
}

#[test]
fn one_record_with_all_others_as_parents() {
    assert_layers(&[(1..COUNT).map(|id| line(id, [])).collect(), line(COUNT, 1..COUNT)]);
}

#[test]
fn many_records_of_one_id_with_as_many_children() {
    assert_layers(&[line(1, []).repeat(COUNT), (2..COUNT).map(|id| line(id, [1])).collect()]);
}

#[test]
fn a_long_cycle_with_a_long_tail() {
    let ring = COUNT / 2;
    let input: String = (1..COUNT).map(|id| line(id, [if id == 1 { ring } else { id - 1 }])).collect();
    let mut expected = format!("record,line,id,parent,reason\n1,1,1,{ring},cycle\n");
    for id in 2..COUNT {
        writeln!(expected, "{id},{id},{id},{},{}", id - 1, if id <= ring { "cycle" } else { "unmatched-ancestor" })
            .unwrap();
    }
    assert!(written(false, &input).reasons == expected);
}

#[test]
fn links_beyond_the_budget_are_refused_with_a_budget_that_holds_them() {
    let input: String = (1..2 * COUNT).map(|id| line(id, [id - 1])).collect();
    let (report, written) = run(&job(false, within(1 << 20)), &input);
    let error = report.unwrap_err();
    assert_eq!((error.code(), written), (ErrorCode::OutOfMemory, Written::default()));

    let digits: String = error.hint().unwrap().chars().filter(char::is_ascii_digit).collect();
    let (report, written) = run(&job(false, within(digits.parse::<u64>().unwrap() << 20)), &input);
    assert!(report.unwrap().spilled_runs > 0 && written.sorted == input);
}
