//! Tests, followers, sections and keys that reach into details.

use nestsort::ErrorKind;

use crate::model::run::{assert_fails, assert_refuses, assert_sorts, files};

/// Rows are written with blanks between them.
#[track_caller]
fn assert_rows(flags: &str, input: &str, output: &str) {
    assert_sorts("csv", flags, input.replace(' ', "\n"), output.replace(' ', "\n"));
}

#[track_caller]
fn assert_typed(flags: &str, input: &str, output: &str) {
    assert_rows(&format!("--type-column 1 {flags}"), input, output);
}

#[test]
fn what_fails_a_test_stays_or_follows() {
    assert_rows("--at .[t] --by t", "t,s b,1 ,2 a,3", "t,s a,3 ,2 b,1");
    assert_rows("--at .[t] --by t --with *", "t,s ,0 b,1  ,2 a,3 ", "t,s ,0 a,3 b,1  ,2 ");
    assert_rows("--at .[s!=2] --by t", "t,s c,1 b,2 a,", "t,s a, b,2 c,1");
    assert_typed("--at H[#3=x] --by #2 --at H/D --by #2", "H,3,x H,2 D,9 D,8 H,1,x D,7", "H,1,x D,7 H,2 D,8 D,9 H,3,x");
    assert_typed("--at H[#3=x] --by #2 --with *", "H,3,x H,2 N H,1,x", "H,1,x H,3,x H,2 N");
    assert_typed("--at H[#2=a]/D --by #2", "H,a D,2 D,1 H,b D,2 D,1", "H,a D,1 D,2 H,b D,2 D,1");
    assert_refuses("csv", "--at .[Titel] --by s", "Title,s\n", &["Titel", "Title"]);
}

#[test]
fn a_test_may_look_at_later_rows() {
    assert_typed("--at H[D/#2=x] --by #2", "H,3 D,y D,x H,2 D,y H,1 D,x", "H,1 D,x H,2 D,y H,3 D,y D,x");
    assert_typed(
        "--at H --by .[T/#2=x]/D/#2(sum) --with T",
        "H D,5 T,x H D,9 T,y H D,1 T,x",
        "H D,9 T,y H D,1 T,x H D,5 T,x",
    );
}

#[test]
fn fields_take_tests_and_positions() {
    assert_rows("--by .[i=D]/a;a", "i,a D,2 C,9 D,1 C,3", "i,a C,3 C,9 D,1 D,2");
    assert_rows("--by a[-1]", "a,a 1,2 2,1", "a,a 2,1 1,2");
    assert_rows("--no-header --by *[-1]", "1,2,9 5,3", "5,3 1,2,9");
    assert_typed("--at H --by D[-1]/#2", "H D,1 D,9 H D,5", "H D,5 H D,1 D,9");
    assert_typed("--at H --by D[-2]/#2", "H D,7 D,1 H D,9 D,6 D,9 H D,9", "H D,9 H D,9 D,6 D,9 H D,7 D,1");
    assert_typed("--at H --by D[2]/#2", "H D,1 D,9 D,0 H D,5 D,6", "H D,5 D,6 H D,1 D,9 D,0");
    assert_typed("--at H --by D[#3!=tax]/#2(sum)", "H D,5 H D,9,tax D,1", "H D,9,tax D,1 H D,5");
    assert_typed("--at H --by //S/#2(max) --at H/D/S", "H D S,4 H D S,1 D S,3", "H D S,1 D S,3 H D S,4");
    assert_typed("--at H --by *[#name!=B]/#2 --with A|B", "H B,1 A,2 H B,3 A,1", "H B,3 A,1 H B,1 A,2");
}

#[test]
fn followers_move_with_the_record_directly_above() {
    assert_typed("--at H --by N/#2 --with N|X", "N,0 H N,2 X H N,1", "N,0 H N,1 H N,2 X");
    assert_typed("--at H --by #2 --with * --at T", "H,2 A B H,1 C T D", "H,1 C H,2 A B T D");
    assert_typed("--at H/D --by #2 --with N --at H/T", "H D,2 N D,1 T N", "H D,1 D,2 N T N");
    assert_refuses(
        "csv",
        "--type-column 1 --at H/D --by #2 --with N",
        "N\nH\nD,1\n",
        &["1.csv:1:1", "belongs to no row"],
    );
    assert_refuses("csv", "--type-column 1 --at H --by #2 --at H/D --with N --at N", "H,2\nD\nH,1\nN\n", &["parent"]);
}

#[test]
fn blank_rows_part_sections() {
    assert_rows("--by k --sections", "k,v d c  b a , z y", "k,v c d  a b , y z");
    assert_rows("--by k(text) --sections --limit 1", "k d c  b a", "k c  a");
    assert_typed("--at H --by #2 --sections --at H/D", "H,4  D H,3  H,2 H,1", "H,3 H,4  D  H,1 H,2");
    assert_typed("--at H --by #2 --at H/D --by #2 --sections", "H,2 D,4 D,3  D,2 D,1 H,1", "H,1 H,2 D,3 D,4  D,1 D,2");
    assert_typed("--at H --by #2 --sections --with N", "H,2 H,1 N  N H,0", "H,1 N H,2  N H,0");
}

#[test]
fn a_row_is_a_record_of_one_transaction() {
    let both = "both match this record";
    assert_refuses("csv", "--at .[a=1] --by b --at .[b=9] --by a", "a,b\n1,3\n1,9\n", &["3:1", both]);
    let flags = "--type-column 1 --at H[D/#2=x] --by #2 --at H[D/#2=y] --by #2";
    assert_refuses("csv", flags, "H,4\nD,y\nH,3\nD,y\n", &[both, "two runs"]);
    assert_rows("--at .[a=1] --by b --at .[a=2] --by b(d)", "a,b 1,5 2,1 1,3 2,9", "a,b 1,3 2,9 1,5 2,1");
    // A path that only names the type does not hide one that sorts some of its rows.
    assert_typed("--at H --at H[#3=x] --by #2", "H,3,x H,2 H,1,x", "H,1,x H,2 H,3,x");
}

#[test]
fn a_test_that_no_row_passes_is_a_misspelling() {
    assert_refuses("csv", "--at .[a=z] --by b", "a,b\n1,9\n1,3\n", &["nothing passes the test [a=z]"]);
    for path in ["H[#2=z]", "H[D/#2=z]", "H[#2=z]/D", "H/D[#2=z]"] {
        let flags = format!("--type-column 1 --at H/D --at {path} --by #2");
        assert_refuses("csv", &flags, "H,b\nD,2\nD,1\nH,a\n", &["nothing passes the test"]);
        assert_typed(&format!("--at H/D --at {path} --by #2 --optional"), "H,b D,2 D,1 H,a", "H,b D,2 D,1 H,a");
    }
    assert_rows("--at .[a=z] --by b", "a,b", "a,b");
    assert_typed("--at H[#2=a]/D --by #2", "H,b D,2 D,1 H,a", "H,b D,2 D,1 H,a");
}

#[test]
fn a_key_may_not_depend_on_what_the_job_does_to_details() {
    for flags in [
        "--at H --by D[1]/#2 --at H/D --by #2",
        "--at H --by *[1]/#2 --at H/D --by #2",
        "--at H --by D/#2(sum) --at H/D --limit 1",
        "--at H --by D/#2(sum) --at H/D[#2!=9] --limit 1",
    ] {
        let input = files("csv", &["H\nD,1\n"]);
        assert_fails(ErrorKind::Job, &format!("--type-column 1 {flags}"), &input, &["a second sort would differ"]);
    }
    assert_typed("--at H --by .(text);*(count) --at H/D --limit 1", "H,b D,2 D,1 H,a", "H,a H,b D,2");
}
