//! The flags and outputs of `complex`.

#![cfg(target_os = "linux")]

use crate::common::Folder;

const LINKS: &str = "--id id --parent up";
const SHUFFLED: &str = "id,up\nb,a\nx,gone\na,\n";
const ORDERED: &str = "id,up\na,\nb,a\n";
const UNMATCHED: &str = "id,up\nx,gone\n";

fn folder() -> Folder {
    Folder::new(&[("in.csv", SHUFFLED), ("old.csv", "old")])
}

#[test]
fn every_output_is_written_and_the_unmatched_are_counted() {
    let folder = folder();
    let outputs = "-o - -o old.csv --errors bad.csv --reasons why.csv --report report.json";
    folder.run(&format!("nestsort complex in.csv {LINKS} {outputs}")).exits(0, &["1 record unmatched"]).prints(ORDERED);
    assert_eq!([folder.read("old.csv"), folder.read("bad.csv")], [ORDERED, UNMATCHED]);
    assert_eq!(folder.read("why.csv"), "record,line,id,parent,reason\n2,3,x,gone,missing-parent\n");
    assert!(folder.read("report.json").contains("\"unmatched\": 1"));
}

#[test]
fn a_failed_run_changes_no_file() {
    let folder = folder();
    for (flags, code, word) in [
        ("-o old.csv --reasons why.csv", 3, "--errors"),
        ("-i", 3, "--errors"),
        ("--errors old.csv --max-errors 0", 3, "--max-errors"),
        ("-i --errors /dev/full", 4, "/dev/full"),
        ("-o old.csv --errors bad.csv --reasons /dev/full", 4, "/dev/full"),
        ("--errors old.csv > /dev/full", 4, "standard output"),
        ("--errors old.csv --schema gone.toml", 4, "gone.toml"),
        ("-i --errors in.csv", 2, "is an input"),
        ("--errors in.csv", 2, "is an input"),
        ("--errors old.csv --reasons old.csv", 2, "one file"),
        ("--errors old.csv --reasons in.csv", 2, "is an input"),
        ("--errors old.csv >> old.csv", 2, "--output"),
        ("--errors -", 2, "standard output"),
        ("--check --errors old.csv", 2, "--check"),
        ("--job job.toml --by id", 2, "--job"),
        ("old.csv", 2, "one input"),
        ("old.csv -i --errors bad.csv", 2, "one input"),
    ] {
        folder.run(&format!("nestsort complex in.csv {LINKS} {flags}")).exits(code, &[word]).prints("");
        assert_eq!(folder.names(), ["in.csv", "old.csv"], "{flags}");
        assert_eq!([folder.read("in.csv"), folder.read("old.csv")], [SHUFFLED, "old"], "{flags}");
    }
}

#[test]
fn in_place_and_check_take_each_input_on_its_own() {
    let folder =
        Folder::new(&[("a.csv", "id,up\nb,a\na,\n"), ("b.csv", ORDERED), ("c.csv", "id,up\na,\nb,a\nx,gone\n")]);
    folder.run(&format!("nestsort complex --check a.csv b.csv {LINKS}")).exits(1, &["a.csv:"]);
    folder.run(&format!("nestsort complex -i a.csv b.csv {LINKS}")).exits(0, &["changed a.csv"]);
    folder.run(&format!("nestsort complex -i c.csv {LINKS} --errors bad.csv")).exits(0, &["unmatched"]);
    folder.run(&format!("nestsort complex --check a.csv b.csv c.csv {LINKS}")).succeeds();
    assert_eq!(["a.csv", "c.csv", "bad.csv"].map(|name| folder.read(name)), [ORDERED, ORDERED, UNMATCHED]);
}

#[test]
fn a_closed_pipe_loses_no_unmatched_record() {
    let children: String = (0..20_000).map(|child| format!("{child:0100},a\n")).collect();
    let folder = Folder::new(&[("in.csv", &format!("{SHUFFLED}{children}"))]);
    let script = format!("nestsort complex in.csv {LINKS} --root none --errors bad.csv | head -n 1");
    folder.run(&script).exits(0, &["unmatched"]).prints("id,up\n");
    assert_eq!(folder.read("bad.csv"), UNMATCHED);
}

#[test]
fn flags_override_a_job_and_each_command_refuses_the_other_kind() {
    let folder = Folder::new(&[
        ("in.csv", "id,up\n0,-1\n"),
        ("links.toml", "[complex]\nid = 'id'\nparent = 'up'\nroot = ['top']\n"),
        ("keys.toml", "transactions.'.'.limit = 1\n"),
    ]);
    folder.run("nestsort complex in.csv --job links.toml").exits(3, &["--errors"]);
    folder.run("nestsort complex in.csv --job links.toml --root -1").succeeds().prints("id,up\n0,-1\n");
    folder.run("nestsort validate links.toml --against in.csv").exits(0, &["1 record unmatched"]);
    folder.run("nestsort complex in.csv --job keys.toml").exits(2, &["transactions"]);
    for command in ["sort", "sort --check", "emit-keys"] {
        folder.run(&format!("nestsort {command} in.csv --job links.toml")).exits(2, &["complex"]);
    }
}

#[test]
fn setting_records_aside_cannot_make_xml_malformed() {
    let folder = Folder::new(&[("in.xml", "<r>]]<i id='1' up='0'/>></r>")]);
    folder.run("nestsort complex in.xml --id @id --parent @up --errors errors.xml").exits(3, &["1:24", "&gt;"]);
}
