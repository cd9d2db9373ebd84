//! X12 and EDIFACT.

use nestsort::{ErrorKind, Input, InputSettings, Job};

use crate::model::run::{assert_fails, assert_refuses, assert_sorts, files};

/// An `ISA` that declares `*`, `^`, `:` and `~`.
pub const ISA: &str =
    "ISA*00*          *00*          *ZZ*NORTH          *ZZ*SOUTH          *270104*1200*^*00501*000000007*0*T*:~";

fn interchange(messages: &str) -> String {
    format!("{ISA}GS*PO~{messages}GE*1*1~IEA*1*000000007~")
}

#[test]
fn each_interchange_has_its_own_separators_and_its_own_lists() {
    let two = |first: &str, second: &str| {
        interchange(first) + "\r\n" + &interchange(second).replace('*', "§").replace('~', "\n").replace(':', "→")
    };
    let [one, other] = ["ST*1~KK*y:1~SE~", "ST*1~KK*x:2~SE~"];
    let (unsorted, sorted) = (format!("{other}{one}"), format!("{one}{other}"));
    assert_sorts("txt", "--at ST --by KK/#1/#2", two(&unsorted, &unsorted), two(&sorted, &sorted));
    let groups = interchange(&format!("{other}GE~GS~{one}"));
    assert_sorts("txt", "--at ST --by KK/#1/#2", &groups, &groups);
}

#[test]
fn a_release_character_makes_the_next_plain() {
    let message = |lines: &str| format!("UNH+1'{lines}UNT+4+1'");
    let (first, second) = ("LIN+a?+??+1'", "LIN+a?'+2'");
    assert_sorts("edi", "--at UNH/LIN --by #2", message(&[second, first].concat()), message(&[first, second].concat()));
    assert_sorts(
        "edi",
        "--at UNH/LIN --by #1(order=a+?|a')",
        message(&[second, first].concat()),
        message(&[first, second].concat()),
    );
    // A blank in its place means that there is none.
    assert_sorts("txt", "--at UNH/LIN --by #1", "UNA:+.  'UNH'LIN+b?'LIN+a 'UNT'", "UNA:+.  'UNH'LIN+a 'LIN+b?'UNT'");
}

#[test]
fn the_decimal_mark_is_the_interchanges() {
    let lines =
        |advice: &str, first: &str, second: &str| format!("{advice}UNB+UNOA:2'UNH'LIN+{first}'LIN+{second}'UNT'UNZ'");
    for (advice, large, small) in [("UNA:+,? '", "2", "1,250"), ("", "3.9", "3,10"), ("UNA:+.? '", "3.9", "3.10")] {
        assert_sorts("txt", "--at UNH/LIN --by #1", lines(advice, large, small), lines(advice, small, large));
    }
}

#[test]
fn a_repeated_element_has_several_values() {
    let lines = |first, second| interchange(&format!("ST~LX*{first}~LX*{second}~SE~"));
    assert_refuses("txt", "--at ST/LX --by #1", lines("1^9", "5"), &["several"]);
    assert_sorts("txt", "--at ST/LX --by #1(max)", lines("1^9", "5"), lines("5", "1^9"));
    assert_sorts("txt", "--at ST/LX --by #1[#1=b]/#2", lines("a:1^b:9", "b:5"), lines("b:5", "a:1^b:9"));
    let lines = |version, first, second| format!("UNB+UNOC:{version}'UNH'LIN+{first}'LIN+{second}'UNT'UNZ'");
    assert_sorts("txt", "--at UNH/LIN --by #1(max)", lines(4, "a*z", "b"), lines(4, "b", "a*z"));
    assert_sorts("txt", "--at UNH/LIN --by #1(max)", lines(3, "b", "a*z"), lines(3, "a*z", "b"));
}

#[test]
fn binary_data_may_hold_any_separator() {
    let flags = "--at ST/LX --by #1 --with BIN";
    assert_sorts("edi", flags, "ST*1~LX*2~BIN*5*~SE~\n~LX*1~SE~", "ST*1~LX*1~LX*2~BIN*5*~SE~\n~SE~");
    assert_refuses("edi", flags, "ST*1~LX*2~BIN*2*abc~SE~", &["length"]);
}

#[test]
fn a_message_key_reaches_its_own_segments_and_those_of_no_named_loop() {
    let [late, early] =
        ["DTM+137:2'LIN+1'DTM+2:1'", "DTM+2:9'DTM+137:1'LIN+1'DTM+2:2'"].map(|body| format!("UNH+1'{body}UNT'"));
    let (unsorted, sorted) = (format!("{late}{early}"), format!("{early}{late}"));
    assert_sorts("edi", "--at UNH --by DTM[#1/#1=137]/#1/#2", &unsorted, &sorted);
    assert_sorts("edi", "--at UNH --by DTM[-1]/#1/#2 --at UNH/LIN --with DTM", &unsorted, &sorted);
    assert_sorts("edi", "--at UNH --by DTM[-1]/#1/#2 --at UNH/LIN", &sorted, &unsorted);
    assert_sorts("edi", "--at UNH --by LIN/DTM/#1/#2 --at UNH/LIN --with DTM", &sorted, &unsorted);
    assert_refuses("edi", "--at UNH --by DMT/#1", &sorted, &["DMT", "DTM"]);
    assert_refuses("edi", "--at UNH --by DTM/#7", &sorted, &["DTM/#7"]);
}

#[test]
fn a_segment_after_a_sorted_record_must_be_named() {
    let input = "ST*810~IT1*2~PID*b~REF*b~IT1*1~PID*a~TDS*5~CAD~SE~";
    assert_refuses("edi", "--at ST/IT1 --by #1", input, &["1.edi:1:14", "--with PID|REF,", "--at ST/TDS"]);
    assert_sorts(
        "edi",
        "--at ST/IT1 --by #1 --with PID|REF --at ST/TDS",
        input,
        "ST*810~IT1*1~PID*a~IT1*2~PID*b~REF*b~TDS*5~CAD~SE~",
    );
    assert_sorts("edi", "--at ST/IT1 --by #1 --with none", "ST*1~IT1*2~IT1*1~TDS~SE~", "ST*1~IT1*1~IT1*2~TDS~SE~");
    // It would move with the last claim, although the loop that it is in is not sorted itself.
    assert_refuses("edi", "--at ST/CLP --by #1 --at ST/CLP/SVC", "ST*1~CLP*2~CLP*1~SVC~PLB~SE~", &["PLB"]);
    assert_refuses("edi", "--at ST/P01 --by #1", "ST*1~PO1*2~SE~", &["P01", "PO1"]);
}

#[test]
fn a_sorted_list_is_contiguous() {
    let input = "ST*835~CLP*A~SVC*9~CLP*B~NM1~SVC*1~SE~";
    assert_refuses("edi", "--at ST/SVC --by #1 --at ST/CLP", input, &["--at ST/CLP/SVC"]);
    assert_refuses("edi", "--at ST/SVC --by #1 --with none", input, &["--at ST/CLP/SVC"]);
    assert_refuses("edi", "--at ST/LX --by #1", "ST*1~LX*2~CTT~LX*1~SE~", &["CTT"]);
}

#[test]
fn broken_envelopes_and_wrapped_files_are_refused() {
    for (input, words) in [
        (interchange("ST*1~ST*2~SE~"), "lacks its SE"),
        (interchange("PO1*1~"), "in no message"),
        (interchange("ST*1~SE~SE~"), "has no ST"),
        (interchange("ST*1~PO1*\r\n1~SE~"), "wrapped"),
        (interchange("ST*1~P\nO1*1~SE~"), "wrapped"),
        (interchange("ST*1~SE~").replace("*1200", "\n*1200"), "wrapped"),
        (interchange("ST*1~~SE~"), "no segment"),
        (interchange("ST*1~SE~").replace("*:~", "*~~"), "two separators"),
        (String::new(), "any interchange"),
    ] {
        assert_refuses("txt", "--format x12 --at ST --by #1", input, &[words]);
    }
    assert_refuses("edi", "--at ST --by #1", b"ST*\x83~~SE~", &["--encoding"]);
}

#[test]
fn control_counts_stay_true() {
    let input = "ST*1~PO1*2~PO1*1~SE*4*1~";
    for format in ["", "--format x12 "] {
        for flag in ["--limit 1", "--unique", "--with *", "--sections"] {
            let name = flag.split(' ').next().unwrap();
            assert_fails(
                ErrorKind::Job,
                &format!("{format}--at ST/PO1 --by #1(integer) {flag}"),
                &files("edi", &[input]),
                &[name],
            );
        }
    }
    assert_fails(ErrorKind::Job, "--at ST --by #1", &files("edi", &[input, input]), &["control counts"]);
    assert_fails(ErrorKind::Job, "--at ST/PO1 --by #1 --with SE", &files("edi", &[input]), &["envelope"]);
}

#[test]
fn only_edi_is_recognised_as_edi() {
    assert_sorts("txt", "--by UNAME", "UNAME,b\ny\nx\n", "UNAME,b\nx\ny\n");
    assert_sorts("txt", "--by ISA", "ISA,b\ny\nx\n", "ISA,b\nx\ny\n");
    assert_refuses("txt", "--at ST/PO1 --by #1", "ST*1~PO1*1~SE~", &["--format x12"]);
    assert_refuses("csv", "--at UNH --by #1", "UNB+UNOA:2'UNZ'", &["--format edifact"]);
    assert_refuses("edi", "--at PO1 --by #1", "ST*1~PO1*1~SE~", &["--at ST/PO1"]);
}

#[test]
fn inspect_shows_messages_and_segments_and_guesses_no_loop() {
    let input = interchange("ST*850~BEG**7~PO1*1*a:b~PID*x~PO1*2~PID*y~SE~");
    let outline = nestsort::inspect(&InputSettings::default(), Input::reader("in", input.as_bytes())).unwrap();
    let message = &outline.transactions()[0];
    let paths = |fields: &[nestsort::FieldOutline]| fields.iter().map(|field| field.path.clone()).collect::<Vec<_>>();
    assert_eq!((&*message.path, paths(&message.fields)), ("ST", vec!["#1".to_owned(), "BEG/#2".to_owned()]));
    let [lines, descriptions] = &message.transactions[..] else { panic!("{outline}") };
    assert_eq!(
        (&*lines.path, lines.records, paths(&lines.fields).join(" ")),
        ("ST/PO1", 2, "#1 #2/#1 #2/#2".to_owned())
    );
    assert_eq!(descriptions.possible_parents, ["PO1"]);

    let job =
        outline.to_job().replace("\"#1\" = { sort-key = 0", "\"#1\" = { sort-key = 1, direction = \"descending\"");
    assert!(Job::from_toml(&job).is_err());
    let mut sorted = Vec::new();
    let job = Job::from_toml(&job.replace("\nparent = \"?\"", "\nparent = \"PO1\"")).unwrap();
    nestsort::sort(&job, input.as_bytes(), &mut sorted).unwrap();
    assert_eq!(sorted, interchange("ST*850~BEG**7~PO1*2~PID*y~PO1*1*a:b~PID*x~SE~").as_bytes());
}

#[test]
fn every_step_of_a_path_is_checked_for_misspellings() {
    let input = interchange("ST*1~N9*a~REF*2~REF*1~SE~");
    assert_refuses("txt", "--at ST/N8/REF --by #1", &input, &["ST/N8 matches nothing", "N9"]);
    assert_refuses("txt", "--format x12 --at ST/N9[#1=b]/REF --by #1", &input, &["nothing passes the test"]);
    assert_sorts("txt", "--at ST/N8/REF --by #1 --optional", &input, &input);
    assert_sorts("txt", "--at ST/N8/REF --by #1", interchange(""), interchange(""));
}
