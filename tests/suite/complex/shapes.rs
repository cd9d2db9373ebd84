//! Shapes that overflow a recursive walk, or take one pass for each level.

use nestsort::{ComplexSettings, Format, Input};

use crate::complex::model::{Naming, Outcome, Row, Table};
use crate::complex::{in_memory, past, run_on, within};

const COUNT: usize = 15_000;

/// The row of the `nth` record of a shape. The factor shares no divisor with the count, so this shuffles.
fn row_of(nth: usize) -> usize {
    if nth < COUNT { nth * 18_541 % COUNT } else { nth }
}

/// Later records have lower sequences. `order` lists the matched records, and `reason` is asked about the rest.
fn assert_shape(
    parent: impl Fn(usize) -> Option<usize>,
    order: impl IntoIterator<Item = usize>,
    reason: impl Fn(usize) -> Option<&'static str>,
) {
    let mut rows = vec![Row { parent: None, sequence: None, record_type: 0 }; COUNT];
    for nth in 0..COUNT {
        rows[row_of(nth)] = Row { parent: parent(nth).map(row_of), sequence: Some(-(nth as i32)), record_type: 0 };
    }
    let mut unmatched: Vec<_> = (0..COUNT).filter_map(|nth| Some((row_of(nth), reason(nth)?))).collect();
    unmatched.sort_unstable();
    let table = Table { rows: &rows, format: Format::Csv, naming: Naming::Falling };
    let (input, expected) =
        (table.input(), table.expected(&Outcome { order: order.into_iter().map(row_of).collect(), unmatched }));

    // The second budget holds the links, but not the bodies.
    for (resources, spills) in
        [(in_memory(3), false), (within(1_200_000), true), (within(1 << 18), true), (past(2000), true)]
    {
        let job = table.job(ComplexSettings::default(), resources.clone());
        let (report, written) = run_on(&job, Input::reader("in", input.as_bytes()));
        assert_eq!(report.unwrap().spilled_runs > 0, spills, "{resources:?}");
        assert!(written == expected, "{resources:?}");
    }
}

#[test]
fn a_shuffled_chain() {
    assert_shape(|nth| nth.checked_sub(1), 0..COUNT, |_| None);
}

#[test]
fn a_long_cycle_with_tails() {
    let ring = COUNT / 2;
    let parent = |nth| Some(if nth < ring { (nth + 1) % ring } else { nth - ring / 3 });
    assert_shape(parent, [], |nth| Some(if nth < ring { "cycle" } else { "unmatched-ancestor" }));
}

#[test]
fn every_record_its_own_parent() {
    assert_shape(Some, [], |_| Some("cycle"));
}

#[test]
fn one_parent_of_all() {
    assert_shape(|nth| (nth > 0).then_some(0), [0].into_iter().chain((1..COUNT).rev()), |_| None);
}

#[test]
fn many_small_trees() {
    let order = (0..COUNT).step_by(3).rev().flat_map(|root| [root, root + 2, root + 1]);
    assert_shape(|nth| (nth % 3 > 0).then_some(nth - nth % 3), order, |_| None);
}

#[test]
fn a_binary_tree() {
    let (mut order, mut waiting) = (Vec::new(), vec![0]);
    while let Some(nth) = waiting.pop() {
        order.push(nth);
        waiting.extend([2 * nth + 1, 2 * nth + 2].into_iter().filter(|&child| child < COUNT));
    }
    assert_shape(|nth| Some(nth.checked_sub(1)? / 2), order, |_| None);
}

#[test]
fn all_orphans() {
    assert_shape(|nth| Some(COUNT + nth), [], |_| Some("missing-parent"));
}
