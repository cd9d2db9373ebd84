//! Mistakes in a job or a file of rows, which would give a wrong order if they passed.

use nestsort::{Format, Input, InputSettings};

use crate::model::run::{assert_refuses, assert_sorts};

#[test]
fn the_field_of_a_test_in_a_key_must_exist() {
    let table = "net,side\n2,D\n1\n";
    assert_refuses("csv", "--by net(negative-if=[kind|sign=D])", table, &["\"kind\" or \"sign\""]);
    assert_refuses("csv", "--at .[kind|sign!=D] --by net", table, &["\"kind\" or \"sign\""]);
    assert_sorts("csv", "--by net(negative-if=[kind|side=D])", table, table);
    assert_sorts("csv", "--by net(negative-if=[side=D])", "net,side\n2\n1\n", "net,side\n1\n2\n");
    assert_sorts("csv", "--by net(optional,negative-if=[kind|sign=D])", table, "net,side\n1\n2,D\n");

    assert_refuses("txt", "--format fixed --by #1(negative-if=[#9=D])", "2D\n1C\n", &["#9"]);
    assert_sorts("txt", "--format fixed --by #1(negative-if=[#2=D])", "2C\n1C\n", "1C\n2C\n");

    let [one, two] = ["ST*1~AMT*C~SE~", "ST*2~AMT*C~SE~"];
    assert_refuses("edi", "--at ST --by #1(negative-if=[ATM/#1=D])", [two, one].concat(), &["ATM/#1"]);
    assert_refuses("edi", "--at ST --by AMT[#7!=x]/#1", [two, one].concat(), &["#7"]);
    assert_sorts("edi", "--at ST --by #1(negative-if=[AMT/#1=D])", [two, one].concat(), [one, two].concat());
}

#[test]
fn a_key_that_its_test_leaves_with_nothing_is_refused() {
    assert_refuses("csv", "--by .[side=d]/net", "net,side\n2,D\n1,D\n", &["[side=d]"]);
    assert_sorts("csv", "--by .[side=D]/net", "net,side\n2,D\n1,D\n", "net,side\n1,D\n2,D\n");
}

#[test]
fn a_test_in_a_key_does_not_stand_for_that_of_the_path() {
    let flags = "--type-column 1 --at H[D/#2=x] --by #2(negative-if=[#2=2]) --at H/D";
    assert_refuses("csv", flags, "H,2\nD,y\n", &["nothing passes"]);
}

#[test]
fn the_end_of_a_markdown_fence_is_not_sorted() {
    let fenced = "Here it is\n```csv\nitem,bin\nnut,b\ncog,a\n```\n";
    assert_refuses("csv", "--by bin", fenced, &["Markdown", "--footer"]);
    assert_sorts("csv", "--by bin --footer 1", fenced, "Here it is\n```csv\nitem,bin\ncog,a\nnut,b\n```\n");
    assert_refuses("csv", "--no-header --by #1", "```\nnut\ncog\n```\n", &["Markdown"]);
}

#[test]
fn the_hint_never_makes_a_claim_part_of_a_service() {
    let input = "ST*835~CLP*A~SVC*9~DTM*1~CLP*B~NM1~SVC*1~DTM*2~SE~";
    assert_refuses("edi", "--at ST/SVC --by #1", input, &["opens a loop of its own", "--at ST/CLP/SVC"]);
}

#[test]
fn inspect_takes_no_line_of_fixed_width_for_a_header() {
    let lines = format!("{:60}\n{:60}\n", "1 NORTH BANK", "6 0000012500");
    let inspect = |settings: &InputSettings| nestsort::inspect(settings, Input::reader("pay.ach", lines.as_bytes()));
    assert!(inspect(&InputSettings::default()).unwrap_err().to_string().contains("fixed width"));
    let outline = inspect(&InputSettings { format: Some(Format::Fixed), ..Default::default() }).unwrap();
    assert_eq!(outline.transactions()[0].fields[0].path, ".");
}
