//! Runs the programs in `examples/`.

#![expect(dead_code, reason = "each example has its own main")]

#[path = "../../../examples/parts_tree.rs"]
mod parts_tree;
#[path = "../../../examples/sort_file.rs"]
mod sort_file;
#[path = "../../../examples/walk_orders.rs"]
mod walk_orders;

#[test]
fn sort_file_writes_the_sorted_orders() {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("sorted.xml");
    assert_eq!(sort_file::run(&output).unwrap().transactions["Order"].moved, 2);
    let sorted = std::fs::read_to_string(output).unwrap();
    let ids: Vec<_> = sorted.split('"').filter(|part| part.starts_with("104")).collect();
    assert_eq!(ids, ["1043", "1042", "1041"]);
}

#[test]
fn walk_orders_prints_a_picking_list() {
    let mut printed = Vec::new();
    walk_orders::run(&mut printed).unwrap();
    assert!(printed.starts_with(b"1043 for Alder Works\n  100 NUT-8\n   40 BOLT-8\n"));
    assert!(printed.ends_with(b"1041 for Moss & Fern\n   12 SEED-7\n    2 POT-30\n"));
}

#[test]
fn parts_tree_prints_the_hierarchy_and_the_unmatched() {
    let mut printed = Vec::new();
    parts_tree::run(&mut printed).unwrap();
    let expected =
        "Bicycle\n  Frame\n  Wheel\n    Rim\n    Spoke\nBrake pad: missing-parent\nPad screw: unmatched-ancestor\n";
    assert_eq!(printed, expected.as_bytes());
}
